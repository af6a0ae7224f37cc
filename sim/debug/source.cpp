#include "sim/debug/source.h"

#include <fmt/core.h>

#include <map>

#include "isa/text.h"
#include "sim/config/input.h"
#include "sim/exec/fault.h"
#include "sim/report/kernel_name.h"
#include "sim/report/source_text.h"
#include "sim/report/wording.h"

namespace warpsim::debug {
namespace {

constexpr size_t widest_line = 160;

}  // namespace

const std::vector<std::string>& lines_of(const std::string& path) {
  static std::map<std::string, std::vector<std::string>> files;
  const auto [file, is_new] = files.try_emplace(path);
  if (is_new) file->second = report::source_lines(path);
  return file->second;
}

std::string file_of(const isa::Kernel& kernel, uint32_t pc) {
  const isa::SourceLine source = kernel.code[pc].source;
  return source.line != 0 && source.file < kernel.files.size() ? kernel.files[source.file] : "";
}

std::string place_of(const isa::Kernel& kernel, uint32_t pc) {
  const std::string file = file_of(kernel, pc);
  if (file.empty()) return fmt::format("{:#06x}", kernel.code[pc].cost.address);
  return report::place(file, kernel.code[pc].source.line);
}

std::string line_text(const isa::Kernel& kernel, uint32_t pc) {
  const std::string file = file_of(kernel, pc);
  if (file.empty())
    return kernel.files.empty() ? "(no source line; nvcc gives them with -lineinfo)" : "(no source line)";
  const std::vector<std::string>& lines = lines_of(file);
  const uint32_t line = kernel.code[pc].source.line;
  if (line > lines.size()) return place_of(kernel, pc);
  return fmt::format("{}  {}", place_of(kernel, pc), report::fitted(config::trim(lines[line - 1]), widest_line));
}

std::string instruction_text(const isa::Kernel& kernel, uint32_t pc) {
  return fmt::format("{:#06x}  {}", kernel.code[pc].cost.address, isa::to_text(kernel.code[pc]));
}

bool names_file(std::string_view typed, std::string_view path) {
  if (typed.starts_with("./")) typed.remove_prefix(2);
  return path == typed || path.ends_with("/" + std::string(typed));
}

std::string title_of(const isa::Kernel& kernel) {
  constexpr size_t longest = 60;
  const std::string name = report::short_name(kernel.signature.name);
  const size_t arguments = name.find('<');
  return name.size() <= longest || arguments == std::string::npos ? name : name.substr(0, arguments) + "<...>";
}

std::string plain_name(const std::string& mangled) {
  const std::string name = exec::demangled(mangled);
  return name.substr(name.rfind(':') + 1);
}

}  // namespace warpsim::debug
