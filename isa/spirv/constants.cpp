// Constants, and their specialisation. Array sizes depend on them, so they are worked out as the module is read.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "isa/float_formats.h"
#include "isa/names.h"
#include "isa/spirv/module.h"
#include "isa/text/scanner.h"
#include "isa/types.h"

namespace warpsim::isa::spirv {
namespace {

constexpr uint64_t most_constant_scalars = 1 << 22;

uint64_t truncated(uint64_t bits, Type type) {
  return bits_of(type) < 64 ? bits & ((1ULL << bits_of(type)) - 1) : bits;
}

int64_t with_sign(uint64_t bits, Type type) {
  const unsigned unused = 64 - std::max(bits_of(type), 1U);
  return static_cast<int64_t>(bits << unused) >> unused;
}

std::optional<uint64_t> parse_value(const std::string& text, Type type) {
  if (type == Type::pred && (text == "true" || text == "false")) return text == "true" ? 1 : 0;
  if (!is_float(type) && !text.starts_with("0x") && text.find_first_of(".e") != std::string::npos) return std::nullopt;
  try {
    text::Scanner scanner(text);
    const uint64_t bits = scanner.literal(type == Type::pred ? Type::u32 : type);
    const bool fits = is_signed(type) && !text.starts_with("0x") ? with_sign(bits, type) == static_cast<int64_t>(bits)
                                                                 : truncated(bits, type) == bits;
    return scanner.at_end() && fits ? std::optional(bits) : std::nullopt;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

uint64_t converted(uint64_t bits, Type from, Type to) {
  const double value = from == Type::f64   ? std::bit_cast<double>(bits)
                       : from == Type::f32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                           : widen<f16_format>(static_cast<uint32_t>(bits));
  if (to == Type::f64) return std::bit_cast<uint64_t>(value);
  return narrow(value, to == Type::f32 ? f32_format : f16_format, Rounding::nearest_even);
}

// A quotient that SPIR-V leaves undefined is zero here.
uint64_t divided(Op op, int64_t a, int64_t b) {
  if (b == 0 || b == -1) return op == Op::OpSDiv ? static_cast<uint64_t>(a) * static_cast<uint64_t>(b) : 0;
  if (op == Op::OpSDiv) return a / b;
  return op == Op::OpSMod && a % b != 0 && (a < 0) != (b < 0) ? a % b + b : a % b;
}

// `from` is the type of `a`.
uint64_t evaluate(Op op, uint64_t a, uint64_t b, Type from, Type to) {
  const int64_t signed_a = with_sign(a, from);
  const int64_t signed_b = with_sign(b, from);
  // clang-format off
  switch (op) {
    case Op::OpUConvert: return a;
    case Op::OpSConvert: return signed_a;
    case Op::OpFConvert: return converted(a, from, to);
    case Op::OpQuantizeToF16: return converted(f16_format.flushed(converted(a, from, Type::f16)), Type::f16, to);
    case Op::OpSNegate: return -a;
    case Op::OpNot: case Op::OpLogicalNot: return ~a;
    case Op::OpIAdd: return a + b;
    case Op::OpISub: return a - b;
    case Op::OpIMul: return a * b;
    case Op::OpUDiv: return b == 0 ? 0 : a / b;
    case Op::OpUMod: return b == 0 ? 0 : a % b;
    case Op::OpSDiv: case Op::OpSRem: case Op::OpSMod: return divided(op, signed_a, signed_b);
    case Op::OpShiftLeftLogical: return a << (b % 64);
    case Op::OpShiftRightLogical: return a >> (b % 64);
    case Op::OpShiftRightArithmetic: return signed_a >> (b % 64);
    case Op::OpBitwiseAnd: case Op::OpLogicalAnd: return a & b;
    case Op::OpBitwiseOr: case Op::OpLogicalOr: return a | b;
    case Op::OpBitwiseXor: return a ^ b;
    case Op::OpIEqual: case Op::OpLogicalEqual: return a == b;
    case Op::OpINotEqual: case Op::OpLogicalNotEqual: return a != b;
    case Op::OpULessThan: return a < b;
    case Op::OpUGreaterThan: return a > b;
    case Op::OpULessThanEqual: return a <= b;
    case Op::OpUGreaterThanEqual: return a >= b;
    case Op::OpSLessThan: return signed_a < signed_b;
    case Op::OpSGreaterThan: return signed_a > signed_b;
    case Op::OpSLessThanEqual: return signed_a <= signed_b;
    case Op::OpSGreaterThanEqual: return signed_a >= signed_b;
    default: fail(name_of(op) + " is not supported on specialisation constants");
  }
  // clang-format on
}

// A scalar stands for all of a vector's components.
uint64_t component(const Constant& constant, size_t index) {
  if (constant.scalars.size() == 1) return constant.scalars[0];
  require(index < constant.scalars.size(), "a constant has too few components");
  return constant.scalars[index];
}

}  // namespace

const Constant* Module::find_constant(Id id) const {
  const auto found = constants_.find(id);
  return found == constants_.end() ? nullptr : &found->second;
}

const Constant& Module::constant(Id id) const {
  const Constant* found = find_constant(id);
  require(found != nullptr, "an operand should be a constant");
  return *found;
}

uint64_t Module::number(Id id) const { return component(constant(id), 0); }

void Module::specialise(const Options& options) {
  for (const EntryPoint& entry : entry_points_) {
    const std::array sides{options.block.x, options.block.y, options.block.z};
    for (size_t axis = 0; const Id side : workgroup_constants(entry)) {
      const std::optional<uint32_t> id = decoration(side, spv::Decoration::SpecId);
      if (const uint32_t size = sides[axis++]; id && size != 0) specialisations_[*id] = std::to_string(size);
    }
  }

  std::map<uint32_t, std::vector<std::string>> names;  // By SpecId.
  for (const auto& [key, id] : decorations_) {
    if (std::get<spv::Decoration>(key) == spv::Decoration::SpecId) names[id].push_back(name(std::get<0>(key)));
  }
  for (const auto& specialisation : options.specialisations) {
    const auto found = std::ranges::find_if(names, [&](const auto& entry) {
      return std::to_string(entry.first) == specialisation.first ||
             std::ranges::count(entry.second, specialisation.first) != 0;
    });
    if (found != names.end()) {
      specialisations_[found->first] = specialisation.second;
      continue;
    }
    std::vector<std::string> known;
    for (const auto& [id, all] : names) {
      const std::string& best = *std::ranges::max_element(all);
      known.push_back(best.empty() ? std::to_string(id) : fmt::format("{} ({})", id, best));
    }
    fail(fmt::format("there is no specialisation constant '{}'; the shader has {}", specialisation.first,
                     known.empty() ? "none" : fmt::to_string(fmt::join(known, ", "))));
  }
}

bool Module::declare_constant(const Statement& statement) {
  std::vector<uint64_t> scalars;
  const auto expected = [&] {
    if (type(statement.type).scalars > most_scalars)
      fail(fmt::format("a constant may have at most {} scalars", most_scalars));
    return type(statement.type).scalars;
  };
  switch (statement.op) {
    case Op::OpConstantTrue:
    case Op::OpConstantFalse:
    case Op::OpConstant:
    case Op::OpSpecConstantTrue:
    case Op::OpSpecConstantFalse:
    case Op::OpSpecConstant:
      scalars = {scalar_constant(statement)};
      break;
    case Op::OpConstantNull:
    case Op::OpUndef:
      scalars.resize(expected());
      break;
    case Op::OpConstantComposite:
    case Op::OpSpecConstantComposite:
      for (const Id part : statement.operands) {
        if (scalars.size() <= most_scalars) std::ranges::copy(constant(part).scalars, std::back_inserter(scalars));
      }
      break;
    case Op::OpSpecConstantOp:
      scalars = operate(statement);
      break;
    default:
      return false;
  }
  require(scalars.size() == expected(), "a constant does not fit its type");
  constant_scalars_ += scalars.size();
  if (constant_scalars_ > most_constant_scalars)
    fail(fmt::format("the constants may have at most {} scalars in all", most_constant_scalars));
  auto next = scalars.begin();
  Layout{&type(statement.type)}.each_scalar([&](const DataType& part, uint64_t) {
    *next = truncated(*next, part.scalar);
    ++next;
  });
  constants_[statement.result] = {&type(statement.type), std::move(scalars)};
  return true;
}

uint64_t Module::scalar_constant(const Statement& statement) const {
  const Type scalar = type(statement.type).scalar;
  require(type(statement.type).kind == DataType::Kind::scalar, "a constant does not fit its type");
  const std::optional<uint32_t> id = decoration(statement.result, spv::Decoration::SpecId);
  if (const auto given = id ? specialisations_.find(*id) : specialisations_.end(); given != specialisations_.end()) {
    if (const std::optional<uint64_t> bits = parse_value(given->second, scalar)) return *bits;
    fail(fmt::format("specialisation constant {} is {}, and cannot be '{}'", *id,
                     scalar == Type::pred ? "true or false" : "of type " + std::string(isa::name_of(scalar)),
                     given->second));
  }
  if (statement.op == Op::OpConstant || statement.op == Op::OpSpecConstant) {
    return statement[0] | (bits_of(scalar) == 64 ? uint64_t{statement[1]} << 32U : 0);
  }
  return statement.op == Op::OpConstantTrue || statement.op == Op::OpSpecConstantTrue ? 1 : 0;
}

std::vector<uint64_t> Module::operate(const Statement& statement) const {
  const auto op = static_cast<Op>(statement[0]);
  const DataType& result = type(statement.type);
  const Constant& a = constant(statement[1]);
  if (op == Op::OpCompositeExtract) {
    const Part part = part_of(*a.type, statement.from(2));
    const auto scalars = std::span(a.scalars).subspan(part.first_scalar, part.type->scalars);
    return {scalars.begin(), scalars.end()};
  }

  const Constant& b = statement.operands.size() > 2 ? constant(statement[2]) : a;
  std::vector<uint64_t> scalars;
  if (op == Op::OpCompositeInsert) {
    const Part part = part_of(*b.type, statement.from(3));
    require(part.type->scalars == a.scalars.size(), "a part does not fit its place");
    scalars = b.scalars;
    std::ranges::copy(a.scalars, std::span(scalars).subspan(part.first_scalar).begin());
  } else if (op == Op::OpVectorShuffle) {
    for (const uint32_t index : statement.from(3)) {
      const size_t count = a.scalars.size();
      scalars.push_back(index == UINT32_MAX ? 0 : index < count ? component(a, index) : component(b, index - count));
    }
  } else {
    for (size_t index = 0; index < result.scalars; ++index) {
      scalars.push_back(op == Op::OpSelect
                            ? component(component(a, index) != 0 ? b : constant(statement[3]), index)
                            : evaluate(op, component(a, index), component(b, index), a.type->scalar, result.scalar));
    }
  }
  return scalars;
}

}  // namespace warpsim::isa::spirv
