// The tables of SPIR-V's instructions, and how each is translated. Each file here has a family.
#pragma once

#include <span>
#include <string_view>
#include <variant>

#include "isa/spirv/translator.h"

namespace warpsim::isa::spirv {

using In = const Scalar&;

// Either the whole translation, or what each component of the result is, given that of each operand. A scalar operand
// stands for every component.
using Meaning = std::variant<void (*)(Translator&), Scalar (*)(In), Scalar (*)(In, In), Scalar (*)(In, In, In),
                             Scalar (*)(In, In, In, In)>;

template <class Code>
struct Rule {
  Code code;
  Meaning meaning;
};

using Rules = std::span<const Rule<Op>>;

Rules arithmetic_rules();
Rules composite_rules();
Rules memory_rules();
Rules atomic_rules();
Rules subgroup_rules();
Rules image_rules();
std::span<const Rule<uint32_t>> glsl_rules();  // By their numbers in GLSL.std.450.
void print(Translator& t);                     // debugPrintfEXT

// These refuse an instruction that has no rule.
void apply_rule(Translator& t, Op op);
void apply_extended_rule(Translator& t, std::string_view set, uint32_t number);

// The place of a texel in a storage image.
Texel texel_at(Translator& t, const Datum& image, const Scalars& coordinates);

}  // namespace warpsim::isa::spirv
