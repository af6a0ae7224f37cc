// Reading a module: its annotations, source lines and entry points, and then its declarations in order.
#include "isa/spirv/module.h"

#include <fmt/format.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>

namespace warpsim::isa::spirv {
namespace {

constexpr size_t longest_name = 256;
constexpr uint64_t most_invocations = 1 << 16;  // The GPU's own limit, which is lower, is checked at the launch.

// What says nothing about the code, or has been read by the time that declarations are.
bool is_annotation(Op op) {
  switch (op) {
    case Op::OpNop:
    case Op::OpCapability:
    case Op::OpExtension:
    case Op::OpExtInstImport:
    case Op::OpExtInst:
    case Op::OpMemoryModel:
    case Op::OpEntryPoint:
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId:
    case Op::OpString:
    case Op::OpSource:
    case Op::OpSourceContinued:
    case Op::OpSourceExtension:
    case Op::OpModuleProcessed:
    case Op::OpName:
    case Op::OpMemberName:
    case Op::OpLine:
    case Op::OpNoLine:
    case Op::OpDecorate:
    case Op::OpDecorateId:
    case Op::OpDecorateString:
    case Op::OpMemberDecorate:
    case Op::OpMemberDecorateString:
      return true;
    default:
      return false;
  }
}

bool is_subgroup_operation(Op op) {
  return (op >= Op::OpGroupNonUniformElect && op <= Op::OpGroupNonUniformQuadSwap) ||
         (op >= Op::OpSubgroupBallotKHR && op <= Op::OpSubgroupReadInvocationKHR);
}

// Those that ask for arithmetic other than the usual.
void check_mode(spv::ExecutionMode mode) {
  if (mode != spv::ExecutionMode::DenormFlushToZero && mode != spv::ExecutionMode::RoundingModeRTZ) return;
  fail(fmt::format("the execution mode {} is not supported", name_in("ExecutionMode", static_cast<uint32_t>(mode))));
}

// glslang 12 packs strings as signed characters, so after one that is not ASCII the rest of its word is 0xff, which
// UTF-8 never holds. Those bytes are taken from the shader's own path, or from its folder, as in "FOLDER/./included".
std::string mended(const std::string& name, const std::string& path) {
  const auto starts_like = [&](std::string_view start) {
    return std::ranges::mismatch(name, start, [](char a, char b) { return a == b || a == '\xff'; }).in2 == start.end();
  };
  if (name.size() == path.size() && starts_like(path)) return path;
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  return starts_like(folder + "./") ? folder + name.substr(folder.size() + 2) : name;
}

}  // namespace

Module::Module(const Source& source, const Options& options) : file_(source.file) {
  at(nullptr, [&] {
    words_ = read_words(source.bytes);
    statements_ = read_statements(words_);
    for (const Statement& statement : statements_) annotate(statement);
    find_entry_points();
    give_lines();
    specialise(options);
  });
  for (const Statement& statement : statements_) {
    if (statement.op == Op::OpFunction) break;
    at(&statement, [&] { declare(statement); });
  }
  at(nullptr, [&] {
    for (EntryPoint& entry : entry_points_) size_workgroup(entry);
    find_fixed_variables();
  });
}

void Module::annotate(const Statement& statement) {
  if (statement.result != 0)
    require(definitions_.emplace(statement.result, &statement).second, "an id is defined twice");
  const bool of_member = statement.op == Op::OpMemberName || statement.op == Op::OpMemberDecorate;
  const size_t first = of_member ? 2 : 1;
  const uint32_t member = of_member ? statement[1] : whole;
  if (statement.op == Op::OpName || statement.op == Op::OpMemberName) {
    names_[{statement[0], member}] = statement.text(first).substr(0, longest_name);
  } else if (statement.op == Op::OpDecorate || statement.op == Op::OpMemberDecorate) {
    const auto which = static_cast<spv::Decoration>(statement[first]);
    const uint32_t literal = statement.operands.size() > first + 1 ? statement[first + 1] : 0;
    decorations_[{statement[0], member, which}] = literal;
    if (which == spv::Decoration::BuiltIn && static_cast<spv::BuiltIn>(literal) == spv::BuiltIn::WorkgroupSize) {
      workgroup_size_ = statement[0];
    }
  } else if (statement.op == Op::OpExecutionMode || statement.op == Op::OpExecutionModeId) {
    modes_.push_back(&statement);
  } else if (statement.op == Op::OpSource) {
    is_hlsl_ |= static_cast<spv::SourceLanguage>(statement[0]) == spv::SourceLanguage::HLSL;
  }
  uses_subgroups_ |= is_subgroup_operation(statement.op);
}

void Module::find_entry_points() {
  std::string other;
  for (const Statement& statement : statements_) {
    if (statement.op != Op::OpEntryPoint) continue;
    const auto model = static_cast<spv::ExecutionModel>(statement[0]);
    if (model == spv::ExecutionModel::GLCompute) entry_points_.push_back({statement.text(2), statement[1]});
    other = model == spv::ExecutionModel::Kernel ? "an OpenCL kernel; give its .cl source instead"
                                                 : fmt::format("a {} shader; only compute shaders are simulated",
                                                               name_in("ExecutionModel", statement[0]));
  }
  if (entry_points_.empty()) fail(other.empty() ? "it has no entry point" : "it is " + other);
}

// A line holds until the next, even past the end of its block, because glslang does not repeat it there.
void Module::give_lines() {
  Id debug_info = 0;
  Id file = 0;
  uint32_t line = 0;
  for (Statement& statement : statements_) {
    if (statement.op == Op::OpExtInstImport && statement.text(0) == "NonSemantic.Shader.DebugInfo.100") {
      debug_info = statement.result;
    } else if (statement.op == Op::OpLine) {
      std::tie(file, line) = std::pair(statement[0], statement[1]);
    } else if (statement.op == Op::OpExtInst && statement[0] == debug_info &&
               statement[1] == NonSemanticShaderDebugInfo100DebugLine) {
      std::tie(file, line) =
          std::pair(definition(statement[2], Op::OpExtInst)[2], definition(statement[3], Op::OpConstant)[0]);
    }
    statement.file = file;
    statement.line = line;
    if (statement.op == Op::OpFunctionEnd) file = line = 0;
  }
}

void Module::declare(const Statement& statement) {
  if (statement.op == Op::OpVariable) {
    globals_.push_back(&statement);
  } else if (!is_annotation(statement.op) && !declare_type(statement) && !declare_constant(statement)) {
    fail(name_of(statement.op) + " is not supported");
  }
}

// The constants for the three sides, if they are not literals.
std::vector<Id> Module::workgroup_constants(const EntryPoint& entry) const {
  std::span<const uint32_t> sides;
  for (const Statement* mode : modes_) {
    if ((*mode)[0] == entry.function &&
        static_cast<spv::ExecutionMode>((*mode)[1]) == spv::ExecutionMode::LocalSizeId) {
      sides = mode->from(2);
    }
  }
  for (const Op op : {Op::OpConstantComposite, Op::OpSpecConstantComposite}) {
    if (const Statement* composite = find(workgroup_size_, op)) sides = composite->operands;
  }
  require(sides.empty() || sides.size() == 3, "a workgroup has three sides");
  return {sides.begin(), sides.end()};
}

void Module::size_workgroup(EntryPoint& entry) const {
  for (const Statement* mode : modes_) {
    if ((*mode)[0] != entry.function) continue;
    const auto which = static_cast<spv::ExecutionMode>((*mode)[1]);
    check_mode(which);
    if (which == spv::ExecutionMode::LocalSize) entry.block = {(*mode)[2], (*mode)[3], (*mode)[4]};
  }
  if (const std::vector<Id> sides = workgroup_constants(entry); !sides.empty()) {
    const auto side = [&](size_t axis) { return static_cast<uint32_t>(number(sides[axis])); };
    entry.block = {side(0), side(1), side(2)};
  }
  const auto [x, y, z] = entry.block;
  if (std::max({x, y, z}) > most_invocations || entry.block.count() > most_invocations || entry.block.count() == 0) {
    fail(fmt::format("a workgroup cannot be {},{},{}", x, y, z));
  }
}

// Any word that could be the id of a pointer into a variable counts as a write, unless it is plainly a read.
void Module::find_fixed_variables() {
  std::unordered_map<Id, Id> roots;
  bool in_code = false;
  for (const Statement& statement : statements_) {
    in_code |= statement.op == Op::OpFunction;
    if (statement.op == Op::OpVariable) {
      roots[statement.result] = statement.result;
      if (statement.operands.size() > 1) fixed_[statement.result] = statement[1];
    } else if (statement.op == Op::OpAccessChain || statement.op == Op::OpInBoundsAccessChain) {
      if (const auto root = roots.find(statement[0]); root != roots.end())
        roots.emplace(statement.result, root->second);
    } else if (in_code && statement.op != Op::OpLoad && statement.op != Op::OpLine) {
      for (const uint32_t word : statement.operands) {
        const auto root = roots.find(word);
        if (root == roots.end()) continue;
        const bool fills = statement.op == Op::OpStore && statement[0] == root->second && !fixed_.contains(word);
        fixed_[root->second] = fills ? statement[1] : 0;
      }
    }
  }
}

const Constant* Module::fixed_contents(Id variable) const {
  const auto found = fixed_.find(variable);
  return found == fixed_.end() ? nullptr : find_constant(found->second);
}

std::string Module::file_of(const Statement& statement) const {
  const Statement* name = find(statement.file, Op::OpString);
  return name != nullptr && statement.line != 0 ? mended(name->text(0), file_) : file_;
}

std::string Module::place_of(const Statement* statement) const {
  return statement == nullptr || statement->line == 0 ? file_
                                                      : fmt::format("{}:{}", file_of(*statement), statement->line);
}

const Statement* Module::find(Id id, Op op) const {
  const auto found = definitions_.find(id);
  return found != definitions_.end() && found->second->op == op ? found->second : nullptr;
}

const Statement& Module::definition(Id id, Op op) const {
  const Statement* statement = find(id, op);
  if (statement == nullptr) require(false, fmt::format("%{} is not an {}", id, name_of(op)));
  return *statement;
}

const DataType& Module::type_of(Id id) const {
  const auto found = definitions_.find(id);
  return type(found == definitions_.end() ? 0 : found->second->type);
}

std::span<const Statement> Module::function(Id id) const {
  const std::span<const Statement> rest(&definition(id, Op::OpFunction), statements_.data() + statements_.size());
  const auto end = std::ranges::find(rest, Op::OpFunctionEnd, &Statement::op);
  require(end != rest.end(), "it is cut short");
  return {rest.begin(), end};
}

std::string Module::name(Id id) const {
  const auto found = names_.find({id, whole});
  return found == names_.end() ? "" : found->second;
}

std::optional<uint32_t> Module::decoration(Id id, spv::Decoration which, uint32_t member) const {
  const auto found = decorations_.find({id, member, which});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

Modifiers Module::ordering(Id id, uint32_t member) const {
  if (decoration(id, spv::Decoration::Volatile, member)) return {Modifier::volatile_};
  return decoration(id, spv::Decoration::Coherent, member) ? Modifiers{Modifier::relaxed, Modifier::gpu} : Modifiers{};
}

}  // namespace warpsim::isa::spirv
