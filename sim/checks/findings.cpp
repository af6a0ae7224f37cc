#include "sim/checks/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "isa/abi.h"
#include "sim/config/input.h"
#include "sim/exec/core.h"
#include "sim/report/wording.h"

namespace warpsim::checks {
namespace {

// Fixes are written for CUDA. These are OpenCL's, GLSL's and HLSL's words for the same things.
constexpr auto terms = std::to_array<std::array<std::string_view, 4>>({
    {"__syncthreads()", "barrier()", "barrier()", "GroupMemoryBarrierWithGroupSync()"},
    {"__syncwarp()", "a sub-group barrier", "subgroupBarrier()", "a wave intrinsic"},
    {"__threadfence()", "mem_fence()", "memoryBarrier()", "DeviceMemoryBarrier()"},
    {"atomicAdd", "atomic_add", "atomicAdd", "InterlockedAdd"},
    {"cudaStreamWaitEvent", "an event", "an event", "an event"},
    {"cudaMemset, cudaMemcpy", "clEnqueueFillBuffer, clEnqueueWriteBuffer", "initial data", "initial data"},
});

// The column of `terms`.
size_t language_of(const std::string& file) {
  const std::string name = config::lower_case(file);
  if (name.ends_with(".cl")) return 1;
  if (name.ends_with(".comp") || name.ends_with(".glsl")) return 2;
  return name.ends_with(".hlsl") ? 3 : 0;
}

std::string in_language_of(const std::string& file, std::string fix) {
  for (const auto& term : terms) {
    if (const size_t at = fix.find(term[0]); at != std::string::npos)
      fix.replace(at, term[0].size(), term.at(language_of(file)));
  }
  return fix;
}

using Side = report::Finding::Side;

std::string place_text(const Side& side) {
  if (side.line != 0) return fmt::format("{}:{}", side.file, side.line);
  return side.kernel.empty() ? "the program" : fmt::format("code address {:#x}", side.code_address);
}

std::string side_text(const Side& side, std::string_view label, bool with_kernel) {
  std::string text =
      fmt::format("{}: {}: {}{}", place_text(side), label, side.what, exec::quoted_line(side.file, side.line));
  if (!side.thread || !side.block) return text;
  return fmt::format("{}\n  in {}block {}, thread {}", text,
                     with_kernel ? fmt::format("kernel {}, ", exec::demangled(side.kernel)) : "",
                     exec::text_of(*side.block), exec::text_of(*side.thread));
}

std::string describe_shared(const exec::LoadedKernel& kernel, uint64_t address) {
  for (const isa::SharedVariable& variable : kernel.shared_variables()) {
    if (address - variable.address >= variable.size) continue;
    return fmt::format("shared memory at byte {} of {}", address - variable.address, name_of(variable));
  }
  return fmt::format("shared memory at byte {}", static_cast<int64_t>(address - isa::abi::shared_start));
}

}  // namespace

std::string_view name_of(Kind kind) {
  constexpr std::array names{"data_race", "unset_value", "wrong_mask", "out_of_bounds", "leak"};
  return names.at(static_cast<size_t>(kind));
}

std::string name_of(const isa::SharedVariable& variable) {
  const std::string name = exec::demangled(variable.name);
  return name.substr(name.rfind(':') + 1);
}

Thread Thread::of(const exec::Warp& warp, unsigned lane) {
  return of(warp.block(), warp.index() * isa::warp_size + lane);
}

Thread Thread::of(const exec::Block& block, unsigned number) {
  return {block.position(), exec::position_in(block.launch().request().block, number)};
}

Side side_at(Place place, const Thread& thread) {
  const isa::Instruction& instruction = place.kernel->code[place.pc];
  Side side{.kernel = place.kernel->signature.name, .block = thread.block, .thread = thread.position};
  if (instruction.source.line != 0 && instruction.source.file < place.kernel->files.size()) {
    side.file = place.kernel->files[instruction.source.file];
    side.line = instruction.source.line;
  } else {
    side.code_address = instruction.cost.address;
  }
  return side;
}

void Findings::add(Kind kind, Place place, std::optional<Place> other, uint64_t threads, const exec::Warp* running,
                   const std::function<Story()>& tell) {
  const auto [entry, is_new] = index_.try_emplace({kind, place, other});
  if (!is_new) {
    findings_[entry->second].count += threads;
    return;
  }
  const Story story = tell();
  report::Finding finding{.kind = std::string(name_of(kind)), .at = side_at(place, story.thread)};
  finding.fix = in_language_of(finding.at.file, story.fix);
  finding.at.what = story.what;
  if (other && !story.other_what.empty()) {
    finding.other = side_at(*other, story.other_thread.value_or(story.thread));
    finding.other->what = story.other_what;
    if (!story.other_thread) finding.other->block = finding.other->thread = std::nullopt;
  }
  // A line has many instructions.
  const auto same = std::ranges::find_if(findings_, [&](const auto& each) { return each.same_place(finding); });
  entry->second = same - findings_.begin();
  const bool is_first = same == findings_.end();
  if (is_first) findings_.push_back(std::move(finding));
  findings_[entry->second].count += threads;
  if (is_first && running != nullptr)
    exec::notify(running->core().observers(), &exec::Observer::found, *running, to_text(findings_.back()));
}

std::vector<report::Finding> Findings::take_news() {
  std::vector<report::Finding> news;
  for (report::Finding& finding : findings_) {
    if (finding.count != 0) news.push_back(finding);
    finding.count = 0;
  }
  return news;
}

std::string to_text(const report::Finding& finding) {
  std::string text = side_text(finding.at, report::in_words(finding.kind), true);
  if (finding.count > 1)
    text += fmt::format("{}{} times in all", finding.at.thread ? "; " : "\n  ", report::with_commas(finding.count));
  if (finding.other) text += "\n" + side_text(*finding.other, "note", finding.other->kernel != finding.at.kernel);
  text += "\n  Fix: " + finding.fix;
  if (finding.at.line == 0 && !finding.at.kernel.empty()) text += "\n  Compile with -lineinfo to see the source line.";
  return text;
}

std::string describe_address(const exec::Warp& warp, isa::Space space, uint64_t address) {
  if (space == isa::Space::shared) return describe_shared(warp.block().launch().loaded(), address);
  if (space == isa::Space::local) return fmt::format("local memory at byte {} of the thread's stack", address);
  return describe_global(warp.core().environment().memory, address);
}

std::string describe_global(const exec::Memory& memory, uint64_t address) {
  const exec::Allocation* const allocation = memory.nearest(address);
  if (allocation == nullptr) return fmt::format("global memory at {:#x}", address);
  return fmt::format("global memory at byte {} of {} ({} bytes at {:#x})", address - allocation->address,
                     allocation->name.empty() ? "an allocation" : exec::demangled(allocation->name), allocation->size,
                     allocation->address);
}

}  // namespace warpsim::checks
