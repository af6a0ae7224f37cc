#include "sim/report/launch_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/config/device_parameters.h"
#include "sim/config/input.h"
#include "sim/exec/fault.h"
#include "sim/memory/request.h"
#include "sim/report/advice_text.h"
#include "sim/report/source_text.h"
#include "sim/report/wording.h"
#include "sim/stats/counters.h"

namespace warpsim::report {
namespace {

using stats::percent;

constexpr size_t most_stall_rows = 6;
constexpr size_t most_source_lines = 3;
constexpr double bar_width = 20;

template <class... Values>
std::string row(std::string_view label, fmt::format_string<Values...> text, Values&&... values) {
  return fmt::format("{:<12}{}\n", label, fmt::format(text, std::forward<Values>(values)...));
}

uint64_t volume(const Json& shape) {
  return shape.at(0).get<uint64_t>() * shape.at(1).get<uint64_t>() * shape.at(2).get<uint64_t>();
}

// "256 threads" or "16 x 16 threads".
std::string shape_text(const Json& shape, std::string_view noun) {
  std::vector<uint64_t> sides = shape;
  while (sides.size() > 1 && sides.back() == 1) sides.pop_back();
  return sides.size() == 1 ? counted(sides[0], noun) : fmt::format("{} {}s", fmt::join(sides, " x "), noun);
}

std::string bar(double pct) {
  constexpr std::array eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto length = static_cast<size_t>(std::lround(pct / 100 * bar_width * 8));
  std::string text;
  for (size_t i = 0; i < length / 8; ++i) text += "█";
  return text + eighths[length % 8] + std::string(static_cast<size_t>(bar_width) - (length + 7) / 8, ' ');
}

// Empty if the file is not on this machine.
std::string source_line(const std::string& path, uint32_t number) {
  const std::vector<std::string> lines = source_lines(path);
  return number - 1 < lines.size() ? std::string(config::trim(lines[number - 1])) : "";
}

class LaunchText {
 public:
  LaunchText(const Json& launch, const Json& head, Style style) : launch_(launch), head_(head), style_(style) {}

  [[nodiscard]] std::string text() const {
    const std::string title = style_.strong(fitted(exec::demangled(launch_.at("kernel")), screen_width)) + "\n";
    if (!timed() || integer("cycles") == 0) return title + shape() + code() + work() + occupancy() + spills();
    return title + shape() + code() + time() + work() + occupancy() + stalls() + "\n" + branches() + coalescing() +
           conflicts() + spills() + hit_rates() + bandwidth() + lines() + advice_text(launch_, style_);
  }

 private:
  [[nodiscard]] bool timed() const { return launch_.contains("cycles"); }
  [[nodiscard]] uint64_t integer(const char* name) const { return launch_.at(name); }
  [[nodiscard]] double real(const char* name) const { return launch_.at(name); }
  [[nodiscard]] double peak(const char* name) const { return launch_.at("peak").at(name); }
  [[nodiscard]] uint64_t count(const stats::Counter& counter) const { return launch_.at("counters").at(counter.name); }
  [[nodiscard]] double metric(const stats::Metric& figure) const { return launch_.at("counters").at(figure.name); }

  [[nodiscard]] std::string shape() const {
    const std::string gpu = head_.at("gpu");
    const std::vector<std::string> changes = head_.at("changes");
    const bool finished = launch_.at("finished");
    const std::string text = row("Launch", "{} of {} on {}{}", shape_text(launch_.at("grid"), "block"),
                                 shape_text(launch_.at("block"), "thread"), gpu,
                                 finished ? "" : "; it did not finish, so these figures are partial");
    return changes.empty() ? text : text + row("Changes", "{}", fmt::join(changes, ", "));
  }

  [[nodiscard]] std::string code() const {
    std::string_view origin = "as written";
    if (launch_.at("code") == "machine") origin = "machine code";
    if (launch_.at("code") == "ptx") origin = "lowered from PTX";
    if (launch_.at("code") == "spirv") origin = "lowered from SPIR-V";
    const std::string text = row("Code", "{}; {} a thread, {} of shared memory a block, with what is reserved", origin,
                                 counted(integer("registers_per_thread"), "register"),
                                 config::format_size(integer("shared_bytes_per_block")));
    const std::string reason = launch_.at("code_reason");
    return reason.empty() ? text : text + row("", "{}", reason);
  }

  [[nodiscard]] std::string time() const {
    const uint64_t fixed = integer("launch_cycles");
    const std::string share = fmt::format(", of which {} are the fixed cost of a launch", counted(fixed, "cycle"));
    return row("Time", "{} = {}{}", counted(integer("cycles"), "cycle"), duration(real("nanoseconds")),
               fixed == 0 ? "" : share);
  }

  [[nodiscard]] std::string work() const {
    const uint64_t instructions = integer("warp_instructions");
    const double lanes = percent(integer("thread_instructions"), instructions) / 100;
    const std::string ipc = timed() ? fmt::format("; IPC {:.2f} of a peak {:g}", real("ipc"), peak("ipc")) : "";
    return row("Work", "{}, with {:.1f} of 32 lanes active{}", counted(instructions, "warp instruction"), lanes, ipc);
  }

  [[nodiscard]] std::string occupancy() const {
    const Json& fields = launch_.at("occupancy");
    const uint64_t blocks = fields.at("blocks_per_sm");
    const double possible = fields.at("theoretical_pct");
    const std::string achieved =
        timed() ? fmt::format("{:.1f}% achieved, ", fields.at("achieved_pct").get<double>()) : "";
    std::string text =
        row("Occupancy", "{}{:.1f}% possible: {} ({}) an SM, limited by {}", achieved, possible,
            counted(blocks, "block"), counted(fields.at("warps_per_sm"), "warp"), in_words(fields.at("limiter")));
    const uint64_t room = blocks * head_.at("config").at(config::sm::count.key).get<uint64_t>();
    if (volume(launch_.at("grid")) < room) {
      text += row("", "the grid is too small to fill the GPU, which has room for {}", counted(room, "block"));
    }
    return text;
  }

  [[nodiscard]] std::string stalls() const {
    const stats::Stalls stalls = stalls_from(launch_.at("stalls"));
    std::vector<size_t> reasons(stalls.cycles.size());
    std::iota(reasons.begin(), reasons.end(), 0);
    std::ranges::stable_sort(reasons, std::greater{}, [&](size_t reason) { return stalls.cycles[reason]; });

    const auto stall_row = [&](const stats::StallName& reason, uint64_t cycles) {
      const double pct = percent(cycles, stalls.total());
      return fmt::format("  {:<18} {} {:5.1f}%  {}\n", reason.name,
                         reason.name == "selected" ? style_.good(bar(pct)) : style_.accent(bar(pct)), pct,
                         reason.meaning);
    };
    std::string text =
        fmt::format("\n{} ({})\n", style_.strong("Where the warps' time went"), counted(stalls.total(), "warp-cycle"));
    uint64_t rest = 0;
    for (size_t rank = 0; rank < reasons.size() && stalls.cycles[reasons[rank]] != 0; ++rank) {
      const size_t reason = reasons[rank];
      if (rank < most_stall_rows - 1 || static_cast<stats::Stall>(reason) == stats::Stall::selected) {
        text += stall_row(stats::stall_names[reason], stalls.cycles[reason]);
      } else {
        rest += stalls.cycles[reason];
      }
    }
    return rest == 0 ? text : text + stall_row({"the rest", "--json lists every reason"}, rest);
  }

  [[nodiscard]] std::string branches() const {
    if (count(stats::branches) == 0) return row("Branches", "none");
    return row("Branches", "{:.1f}% efficient: {} of {} split their warp", metric(stats::branch_efficiency_pct),
               with_commas(count(stats::divergent_branches)), with_commas(count(stats::branches)));
  }

  [[nodiscard]] std::string coalescing() const {
    const uint64_t touched = count(stats::global_load_sectors) + count(stats::global_store_sectors);
    if (touched == 0) return row("Coalescing", "no global loads or stores");
    return row("Coalescing", "{:.1f}% efficient: global loads and stores touched {}, and needed {}",
               metric(stats::coalescing_efficiency_pct), counted(touched, "sector"),
               with_commas(count(stats::global_ideal_sectors)));
  }

  [[nodiscard]] std::string conflicts() const {
    const uint64_t requests = count(stats::shared_requests);
    const std::string shared =
        counted(count(stats::shared_bank_conflicts), "conflict") + " in " + counted(requests, "access");
    return row("Banks", "shared memory: {}; registers: {}", requests == 0 ? "not used" : shared,
               counted(count(stats::register_bank_conflicts), "conflict"));
  }

  [[nodiscard]] std::string spills() const {
    if (integer("stack_bytes") == 0) return row("Spills", "none");
    return row("Spills", "{} of each thread's {} of local memory", with_commas(integer("spill_bytes")),
               counted(integer("stack_bytes"), "byte"));
  }

  [[nodiscard]] std::string hit_rates() const {
    std::vector<std::string> rates;
    const auto add = [&](std::string_view cache, const stats::Metric& rate, uint64_t uses) {
      if (uses != 0) rates.push_back(fmt::format("{} {:.1f}%", cache, metric(rate)));
    };
    add("L1", stats::l1_hit_pct, count(stats::l1_hits) + count(stats::l1_misses));
    add("L2", stats::l2_hit_pct, count(stats::l2_hits) + count(stats::l2_misses));
    add("constant", stats::constant_hit_pct, count(stats::constant_requests));
    add("texture", stats::texture_hit_pct, count(stats::texture_sectors));
    return rates.empty() ? row("Hit rates", "no cache was used") : row("Hit rates", "{}", fmt::join(rates, ", "));
  }

  [[nodiscard]] std::string bandwidth() const {
    const auto rate = [&](uint64_t bytes, double most_per_cycle) -> std::string {
      if (bytes == 0) return "idle";
      return fmt::format("{:.1f} GB/s ({:.1f}% of peak)", static_cast<double>(bytes) / real("nanoseconds"),
                         percent(bytes, integer("cycles")) / most_per_cycle);
    };
    const uint64_t dram_bytes = count(stats::dram_read_bytes) + count(stats::dram_write_bytes);
    const uint64_t l2_bytes = (count(stats::l2_hits) + count(stats::l2_misses)) * memory::sector_bytes;
    return row("Bandwidth", "DRAM {}, L2 {}", rate(dram_bytes, peak("dram_bytes_per_cycle")),
               rate(l2_bytes, peak("l2_bytes_per_cycle")));
  }

  [[nodiscard]] std::string lines() const {
    const Json& lines = launch_.at("lines");
    if (lines.empty()) return "";
    std::vector<std::string> places;
    for (size_t i = 0; i < std::min(lines.size(), most_source_lines); ++i)
      places.push_back(place(lines[i].at("file"), lines[i].at("line")));
    const size_t place_width = std::ranges::max(places, {}, &std::string::size).size();

    std::string text = "\n" + style_.strong("Lines where warps wait most") + "\n";
    for (size_t i = 0; i < places.size(); ++i) {
      const stats::Stalls stalls = stalls_from(lines[i].at("stalls"));
      const std::string line = fmt::format("  {:<{}} {:5.1f}%  {:<18} {}", places[i], place_width,
                                           percent(stalls.total(), integer("warp_cycles")), top_stall(stalls),
                                           source_line(lines[i].at("file"), lines[i].at("line")));
      text += fitted(line.substr(0, line.find_last_not_of(' ') + 1), screen_width) + "\n";
    }
    return text;
  }

  const Json& launch_;
  const Json& head_;
  Style style_;
};

}  // namespace

std::string launch_text(const Json& launch, const Json& head, Style style) {
  return LaunchText(launch, head, style).text();
}

std::string_view top_stall(const stats::Stalls& stalls) {
  return stats::stall_names[static_cast<size_t>(std::ranges::max_element(stalls.cycles) - stalls.cycles.begin())].name;
}

}  // namespace warpsim::report
