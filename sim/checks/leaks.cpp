#include "sim/checks/leaks.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <sstream>

#include "isa/binary/tools.h"
#include "isa/library_header.h"
#include "sim/checks/findings.h"
#include "sim/exec/block.h"
#include "sim/report/wording.h"

namespace warpsim::checks {
namespace {

using Side = report::Finding::Side;

const link_map* object_at(const void* address) {
  Dl_info info{};
  void* object = nullptr;
  return dladdr1(address, &info, &object, RTLD_DL_LINKMAP) != 0 ? static_cast<const link_map*>(object) : nullptr;
}

// The innermost of the calls that is in the user's own source, as far as the program has debugging information.
Side host_line(std::span<void* const> calls) {
  const std::optional<std::string> tool = isa::binary::find_tool("addr2line");
  const link_map* const ours = object_at(reinterpret_cast<const void*>(&host_line));
  for (const void* const call : calls) {
    const link_map* const object = object_at(call);
    if (!tool || object == nullptr || object == ours) continue;
    const std::string file = *object->l_name != '\0' ? object->l_name : fmt::format("/proc/{}/exe", getpid());
    const std::string address = fmt::format("{:#x}", reinterpret_cast<uintptr_t>(call) - object->l_addr - 1);
    std::istringstream lines(isa::binary::spawn_tool(*tool, {"--inlines", "--exe", file, address}, "").output);
    for (std::string line; std::getline(lines, line);) {
      const size_t colon = line.rfind(':');
      const auto number = static_cast<uint32_t>(std::strtoul(line.c_str() + colon + 1, nullptr, 10));
      const std::string source = line.substr(0, colon);
      if (number != 0 && !isa::is_library(source) && source.starts_with('/')) return {.file = source, .line = number};
    }
  }
  return {};
}

}  // namespace

// Machine code reaches malloc through a function with no source. A timed run serves the calls of a window together, so
// where a kernel has several, one may be taken for another.
void Leaks::before(const exec::Execution& execution) {
  const isa::Instruction& instruction = *execution.op.instruction;
  const bool calls = instruction.opcode == isa::Opcode::call || instruction.has(isa::Modifier::malloc);
  if (!calls || execution.lanes == 0) return;
  if (instruction.source.line != 0 || instruction.opcode == isa::Opcode::call) {
    last_call_ = side_at({&execution.warp.block().launch().kernel(), execution.pc},
                         Thread::of(execution.warp, isa::first_lane(execution.lanes)));
  }
  if (instruction.has(isa::Modifier::malloc)) last_malloc_ = last_call_;
}

// What warpsim allocates for itself has a name.
void Leaks::allocated(const exec::Allocation& allocation) {
  if (memory_.on_heap(allocation.address)) {
    live_[allocation.serial] = {.bytes = allocation.size, .device_call = last_malloc_};
  } else if (allocation.name.empty() && allocation.kind != exec::Allocation::Kind::registered) {
    std::array<void*, 32> calls{};
    const int depth = backtrace(calls.data(), calls.size());
    live_[allocation.serial] = {allocation.size, std::vector<void*>(calls.begin(), calls.begin() + depth)};
  }
}

std::vector<report::Finding> Leaks::findings() const {
  std::vector<report::Finding> findings;
  std::vector<uint64_t> bytes;
  std::map<std::vector<void*>, Side> host_lines;
  for (const auto& [serial, birth] : live_) {
    if (!birth.device_call && !host_lines.contains(birth.host_calls))
      host_lines[birth.host_calls] = host_line(birth.host_calls);
    const report::Finding leak{.kind = std::string(name_of(Kind::leak)),
                               .at = birth.device_call ? *birth.device_call : host_lines[birth.host_calls]};
    const size_t index =
        std::ranges::find_if(findings, [&](const auto& each) { return each.same_place(leak); }) - findings.begin();
    if (index == findings.size()) findings.push_back(leak);
    bytes.resize(findings.size());
    bytes[index] += birth.bytes;
    ++findings[index].count;
  }
  for (size_t index = 0; index < findings.size(); ++index) {
    report::Finding& leak = findings[index];
    leak.at.what = fmt::format("{} allocated{} and never freed", report::counted(bytes[index], "byte"),
                               leak.at.line != 0 ? " here" : "");
    leak.fix = "Free each allocation before the program ends.";
    if (leak.at.line == 0 && leak.at.kernel.empty()) leak.fix += " Compile with -g to see where it was made.";
  }
  return findings;
}

}  // namespace warpsim::checks
