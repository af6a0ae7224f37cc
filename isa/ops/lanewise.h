// Turns a body, a function of one lane's values, into the selector of a form. Only families include this: it is heavy.
#pragma once

#include "isa/ops/binding.h"
#include "isa/ops/float_rules.h"
#include "isa/types.h"
#include "isa/vector_targets.h"

#define HWY_TARGET_INCLUDE "isa/ops/lane_loop-inl.h"
#include <hwy/foreach_target.h>

#include "isa/ops/lane_loop-inl.h"

namespace warpsim::isa::ops {

// Compiles a body for each target, and picks the best for this host.
template <auto body>
Handler vectorised(const Op& op) {
#if HWY_TARGETS & HWY_AVX3
  if ((vector_targets() & HWY_AVX3) != 0) return N_AVX3::handler_of<body>(op);
#endif
#if HWY_TARGETS & HWY_AVX2
  if ((vector_targets() & HWY_AVX2) != 0) return N_AVX2::handler_of<body>(op);
#endif
  return HWY_STATIC_DISPATCH(handler_of)<body>(op);
}

// For a common form. Its body should have no branches.
template <auto body>
Handler common(const Instruction& instruction, Op& op) {
  return bind_operands(instruction, op, ShapeOf<body>::results, ShapeOf<body>::sources) ? vectorised<body>(op)
                                                                                        : nullptr;
}

// For a rare form, which is compiled only once, for any host.
template <auto body>
Handler rare(const Instruction& instruction, Op& op) {
  const bool bound = bind_operands(instruction, op, ShapeOf<body>::results, ShapeOf<body>::sources);
  return bound ? HWY_STATIC_DISPATCH(handler_of)<body>(op) : nullptr;
}

// The types whose values fit one register, or a pair, where the sign makes no difference.
inline constexpr Types integers_16{Type::b16, Type::u16, Type::s16};
inline constexpr Types integers_32{Type::b32, Type::u32, Type::s32};
inline constexpr Types integers_64{Type::b64, Type::u64, Type::s64};
inline constexpr Types f16_types{Type::f16, Type::f16x2};
inline constexpr Types bf16_types{Type::bf16, Type::bf16x2};

// The pipe of a floating-point operation's type, or else `integer_pipe`.
template <Pipe integer_pipe, Pipe f32_pipe = Pipe::fma>
Pipe by_type(const Instruction& instruction) {
  if (instruction.type() == Type::f32) return f32_pipe;
  if (instruction.type() == Type::f64) return Pipe::fp64;
  return is_half(instruction.type()) ? Pipe::fp16 : integer_pipe;
}

}  // namespace warpsim::isa::ops
