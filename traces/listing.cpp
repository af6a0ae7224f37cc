// A kernel's instructions with their counts, and the source lines that they come from.
#include <map>
#include <set>

#include "isa/names.h"
#include "isa/text.h"
#include "sim/report/source_text.h"
#include "sim/report/wording.h"
#include "traces/profile.h"

namespace warpsim::traces {
namespace {

using report::Json;

size_t issuer_of(const isa::Kernel& kernel, size_t pc) {
  while (kernel.code[pc].cost.issues == 0 && pc + 1 < kernel.code.size()) ++pc;
  return pc;
}

std::string untabbed(std::string_view line) {
  constexpr size_t tab = 4;
  std::string text;
  for (const char letter : line)
    text.append(letter == '\t' ? tab - text.size() % tab : 1, letter == '\t' ? ' ' : letter);
  return text;
}

// A short file whole, or else a few lines around each that is used.
Json source_json(const std::string& path, const std::set<uint32_t>& used) {
  constexpr size_t short_file = 400;
  constexpr size_t widest = 240;
  const std::vector<std::string> text = report::source_lines(path);
  const size_t context = text.size() <= short_file ? short_file : 4;
  Json lines = Json::array();
  size_t next = 1;
  for (const size_t line : used) {
    next = std::max(next, line - std::min<size_t>(line, context));
    for (; next <= std::min(line + context, text.size()); ++next)
      lines.push_back({next, report::fitted(untabbed(text[next - 1]), widest)});
  }
  return {{"file", path}, {"lines", std::move(lines)}};
}

void add_counts(Json& fields, const Profile& profile, size_t pc) {
  const auto add = [&](const char* name, uint64_t count) {
    if (count != 0) fields[name] = count;
  };
  const stats::InstructionRecord& own = profile.instructions[pc];
  add("executions", profile.executions(pc));
  add("issues", own.stalls[stats::Stall::selected]);
  add("lanes", profile.issued_as(pc).thread_instructions / profile.issues_each(pc));
  if (profile.record.timing && own.stalls.total() != 0) fields["stalls"] = report::to_json(own.stalls, false);
  add("requests", own.requests);
  add("sectors", own.sectors);
  add("ideal_sectors", own.ideal_sectors);
  if (own.highest_atomic == 0 && isa::pipe_of(profile.kernel->code[pc]) != isa::Pipe::constant) {
    add("wavefronts", own.passes);
    add("bank_conflicts", own.passes - own.ideal_passes);
  }
  add("divergent_branches", own.divergent_branches);
}

}  // namespace

const stats::InstructionRecord& Profile::issued_as(size_t pc) const { return instructions[issuer_of(*kernel, pc)]; }

uint64_t Profile::issues_each(size_t pc) const {
  return std::max<uint64_t>(kernel->code[issuer_of(*kernel, pc)].cost.issues, 1);
}

uint64_t Profile::executions(size_t pc) const { return issued_as(pc).stalls[stats::Stall::selected] / issues_each(pc); }

void add_listing(Json& fields, const Profile& profile) {
  const isa::Kernel& kernel = *profile.kernel;
  std::map<uint32_t, std::set<uint32_t>> used;  // Lines, by file.
  for (const isa::Instruction& instruction : kernel.code) {
    if (instruction.source.line != 0) used[instruction.source.file].insert(instruction.source.line);
  }
  Json sources = Json::array();
  for (const auto& [file, lines] : used) sources.push_back(source_json(kernel.files.at(file), lines));

  Json code = Json::array();
  for (size_t pc = 0; pc < kernel.code.size(); ++pc) {
    const isa::Instruction& instruction = kernel.code[pc];
    Json& entry = code.emplace_back();
    entry["text"] = isa::to_text(instruction);
    entry["address"] = instruction.cost.address;
    entry["pipe"] = isa::name_of(isa::pipe_of(instruction));
    if (instruction.source.line != 0) {
      entry["source"] = std::distance(used.begin(), used.find(instruction.source.file));
      entry["line"] = instruction.source.line;
    }
    const auto label = std::ranges::find(instruction.sources, isa::Operand::Kind::label, &isa::Operand::kind);
    if (label != instruction.sources.end()) entry["target"] = label->index;
    add_counts(entry, profile, pc);
  }
  fields["sources"] = std::move(sources);
  fields["code"] = std::move(code);
}

}  // namespace warpsim::traces
