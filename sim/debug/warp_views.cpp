// Lanes, warps and blocks, and moving the focus between them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/debug/source.h"
#include "sim/debug/views.h"
#include "sim/report/wording.h"

namespace warpsim::debug {
namespace {

using Status = exec::Warp::Status;
using Wait = exec::Warp::Path::Wait;

uint32_t sm_of(const exec::Block& block) { return block.warps().front().core().sm(); }

// Within a window the SMs run one after another, so only the one that is running is at the moment's cycle.
uint64_t cycle_on(const Stop& stop, uint32_t sm) {
  if (stop.position.timed && stop.position.sm == sm) return stop.position.cycle;
  const exec::Warp* const running = stop.moment.thread.resident;
  return running != nullptr && running->core().sm() == sm ? stop.moment.thread.cycle : stop.residents.cycle_of(sm);
}

std::string mask_text(isa::LaneMask lanes, isa::LaneMask all) {
  std::string text;
  isa::for_each_bit(all, [&](unsigned lane) {
    text += fmt::format("{}{}", lane % 8 == 0 && lane != 0 ? " " : "", (lanes >> lane & 1U) != 0 ? '#' : '.');
  });
  return text;
}

std::string wait_text(const exec::Warp& warp, const exec::Warp::Path& path) {
  const std::string whom = warp.awaited(path) == 0 ? "" : " for " + exec::numbered("lane", warp.awaited(path));
  switch (path.wait) {
    case Wait::turn:
      return "wait their turn";
    case Wait::turn_after_yield:
      return "have yielded";
    case Wait::convergence:
      return "wait to reconverge" + (whom.empty() ? "" : "," + whom);
    case Wait::block_barrier:
      return fmt::format("wait at barrier {}{}", path.key, whom);
    default:
      return "wait at a warp sync" + whom;
  }
}

std::string lanes(Stop& stop, std::string_view /*arguments*/) {
  const Thread thread = stop.thread();
  const exec::Warp& warp = thread.warp();
  const auto row = [&](isa::LaneMask mask, const std::string& state) {
    return mask == 0 ? ""
                     : fmt::format("  {}  {:#010x}  {} {}\n", mask_text(mask, thread.warp_lanes()), mask,
                                   exec::numbered("lane", mask), state);
  };
  const auto at = [&](uint32_t pc) {
    if (file_of(thread.kernel(), pc).empty()) return place_of(thread.kernel(), pc);
    return fmt::format("{} ({:#06x})", place_of(thread.kernel(), pc), thread.kernel().code[pc].cost.address);
  };
  std::string text = row(warp.active, "active at " + at(stop.pc()));
  for (auto path = warp.parked().rbegin(); path != warp.parked().rend(); ++path) {
    if (path->wait != Wait::lent)
      text += row(path->lanes, fmt::format("{}, to go on at {}", wait_text(warp, *path), at(path->pc)));
  }
  return text + row(thread.warp_lanes() & ~warp.alive(), "exited");
}

std::string activity_text(const Residents::Activity& activity, const isa::Kernel& kernel) {
  if (!activity.stall) return "ready";
  const stats::StallName& stall = stats::stall_names[static_cast<size_t>(*activity.stall)];
  std::string text = fmt::format("{}: {}", stall.name, stall.meaning);
  if (activity.awaited) text += ", from " + place_of(kernel, *activity.awaited);
  if (activity.until && activity.stall != sm::Stall::selected) text += fmt::format(", until cycle {}", *activity.until);
  return text;
}

std::string status_text(const exec::Warp& warp) {
  if (warp.status == Status::exited) return "exited";
  return warp.status == Status::running || warp.status == Status::held ? "ready"
                                                                       : "waits " + exec::waits_of(warp.block(), warp);
}

std::string warps(Stop& stop, std::string_view arguments) {
  const exec::Warp& focus = stop.thread().warp();
  const bool timed = focus.core().timed();
  if (!timed && !arguments.empty()) throw std::invalid_argument("a launch that is not timed has no SMs");
  const auto sm = static_cast<uint32_t>(
      arguments.empty() ? stop.position.sm
                        : config::parse_integer(arguments, 0, focus.core().environment().sm_count - 1));
  const uint64_t cycle = cycle_on(stop, sm);
  std::string text;
  for (const auto& [key, block] : stop.residents.blocks()) {
    if (sm_of(*block.state) != sm) continue;
    const isa::Kernel& kernel = block.state->launch().kernel();
    for (const exec::Warp& warp : block.state->warps()) {
      std::string state = status_text(warp);
      if (block.timed != nullptr) {
        const sm::ResidentWarp& resident = *block.timed->warps[warp.index()];
        const std::optional<Residents::Activity> activity =
            resident.state == &warp ? stop.residents.activity(resident, cycle) : std::nullopt;
        if (!activity) continue;
        state = fmt::format("{:<8}  {}", resident.sub_core_number, activity_text(*activity, kernel));
      }
      text += fmt::format("{} {:<12} {:>4} {:>6}  {:<22} {}\n", &warp == &focus ? '*' : ' ',
                          exec::text_of(block.state->position()), warp.index(), std::popcount(warp.active),
                          place_of(kernel, stop.pc_of(warp)), state);
    }
  }
  if (text.empty()) return fmt::format("SM {} has no warps now.\n", sm);
  return fmt::format("{}  {:<12} Warp  Lanes  {:<22} {}\n{}",
                     timed ? fmt::format("SM {} in cycle {}:\n", sm, cycle) : "", "Block", "At",
                     timed ? "Sub-core  State" : "State", text);
}

std::string blocks(Stop& stop, std::string_view /*arguments*/) {
  std::string text;
  std::map<std::pair<uint64_t, uint32_t>, std::vector<std::string>> by_sm;
  for (const auto& [key, block] : stop.residents.blocks())
    by_sm[{key.first, sm_of(*block.state)}].push_back(std::to_string(key.second));
  std::optional<uint64_t> last_launch;
  for (const auto& [key, numbers] : by_sm) {
    const Residents::Block& first = stop.residents.blocks().lower_bound({key.first, 0})->second;
    const exec::Launch& launch = first.state->launch();
    if (std::exchange(last_launch, key.first) != key.first) {
      text +=
          fmt::format("Launch {} of {}, with a grid of {} and blocks of {}:\n", key.first, title_of(launch.kernel()),
                      exec::text_of(launch.request().grid), exec::text_of(launch.request().block));
    }
    text += fmt::format("  {}{} {}\n", first.timed != nullptr ? fmt::format("SM {}: ", key.second) : "",
                        numbers.size() == 1 ? "block" : "blocks", fmt::join(numbers, ", "));
  }
  return text.empty() ? "No block is running.\n" : text;
}

// "3", "3,1" or "(3, 1, 0)", as a number with x fastest.
uint64_t number_in(isa::Dim3 shape, std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  const std::vector<std::string> parts = config::split(text, ',');
  if (parts.size() == 1) return config::parse_integer(parts.front(), 0, shape.count() - 1);
  if (parts.size() > 3) throw std::invalid_argument("a position has three numbers at most");
  const auto along = [&](size_t axis, uint32_t size) {
    return axis < parts.size() ? config::parse_integer(parts[axis], 0, size - 1) : 0;
  };
  return along(0, shape.x) + shape.x * (along(1, shape.y) + shape.y * along(2, shape.z));
}

// With no lane, the one in focus stays if it is active.
std::string focus_on(Stop& stop, WarpId id, std::optional<uint64_t> lane = {}) {
  const exec::Warp* const warp = stop.residents.find(id);
  if (warp == nullptr) {
    throw std::invalid_argument(
        fmt::format("block {0} is not running now. `info blocks` lists those that are, and `tbreak *0 block {0}` stops "
                    "at its start",
                    id.block));
  }
  Position& position = stop.position;
  const bool keeps_lane = (warp->active >> position.lane & 1U) != 0;
  position.lane = static_cast<uint32_t>(lane.value_or(keeps_lane          ? position.lane
                                                      : warp->active == 0 ? 0
                                                                          : std::countr_zero(warp->active)));
  position.cycle = cycle_on(stop, warp->core().sm());
  position.warp = id;
  position.timed = warp->core().timed();
  position.sm = warp->core().sm();
  stop.listed_file.clear();
  stop.next_line = 0;
  return location_text(stop);
}

std::string focus_thread(Stop& stop, std::string_view text) {
  if (text.empty()) return location_text(stop);
  const WarpId id = id_of(stop.thread().warp());
  const uint64_t number = number_in(stop.thread().request.block, text);
  return focus_on(stop, {id.launch, id.block, static_cast<uint32_t>(number / isa::warp_size)}, number % isa::warp_size);
}

std::string focus_lane(Stop& stop, std::string_view text) {
  if (text.empty()) return location_text(stop);
  return focus_on(stop, id_of(stop.thread().warp()),
                  config::parse_integer(text, 0, std::popcount(stop.thread().warp_lanes()) - 1));
}

std::string focus_warp(Stop& stop, std::string_view text) {
  if (text.empty()) return location_text(stop);
  WarpId id = id_of(stop.thread().warp());
  id.warp = static_cast<uint32_t>(config::parse_integer(text, 0, stop.thread().warp().block().warps().size() - 1));
  return focus_on(stop, id);
}

std::string focus_block(Stop& stop, std::string_view text) {
  if (text.empty()) return location_text(stop);
  WarpId id = id_of(stop.thread().warp());
  id.block = number_in(stop.thread().request.grid, text);
  return focus_on(stop, id);
}

std::string focus_launch(Stop& stop, std::string_view text) {
  if (text.empty()) return location_text(stop);
  const uint64_t launch = config::parse_integer(text, 0, UINT32_MAX);
  const auto found = stop.residents.blocks().lower_bound({launch, 0});
  if (found == stop.residents.blocks().end() || found->first.first != launch)
    throw std::invalid_argument(fmt::format("launch {} is not running now", launch));
  return focus_on(stop, {launch, found->first.second, 0});
}

constexpr std::array<View, 8> views{{
    {{"info lanes", "l", "", "The warp's active mask, and what each of its other paths waits for"}, lanes},
    {{"info warps", "w threads sm", "[SM]", "Every warp of the SM, and why it cannot issue in this cycle"}, warps},
    {{"info blocks", "", "", "The blocks that are running, by launch and SM"}, blocks},
    {{"thread", "t", "N|X,Y[,Z]", "Focus on a thread of this block"}, focus_thread},
    {{"lane", "", "N", "Focus on a lane of this warp"}, focus_lane},
    {{"warp", "", "N", "Focus on a warp of this block"}, focus_warp},
    {{"block", "", "N|X,Y[,Z]", "Focus on another block that is running"}, focus_block},
    {{"launch", "", "N", "Focus on another launch that is running"}, focus_launch},
}};

}  // namespace

std::span<const View> warp_views() { return views; }

std::string issues_text(const Stop& stop) {
  const Residents& residents = stop.residents;
  if (!residents.following()) return "";
  if (residents.followed().empty()) return "Nothing was issued.\n";
  std::string text;
  for (const Residents::Issued& issue : residents.followed())
    text += fmt::format("Cycle {}: block {}, warp {} issued {}\n", issue.cycle, issue.warp.block, issue.warp.warp,
                        issue.text);
  const uint64_t more = residents.followed_count() - residents.followed().size();
  return more == 0 ? text : text + fmt::format("And {}.\n", report::counted(more, "more issue"));
}

}  // namespace warpsim::debug
