// The vocabulary of the instruction set: operations, the modifiers and types that follow them, and special registers.
// A name's spelling in the text form is its enumerator, less any trailing underscore.
#pragma once

#include <bitset>
#include <cstdint>
#include <initializer_list>

namespace warpsim::isa {

// Each has a Definition in isa/ops/, which docs/isa.md shows. One that PTX also has means what it means there.
// clang-format off
enum class Opcode : uint8_t {
  // Arithmetic.
  add, add3, mul, mad, lea, fma, div, rem, abs, neg, min, max, sad, dp2a, dp4a, copysign,
  rcp, sqrt, rsqrt, sin, cos, lg2, ex2, tanh, cvt,
  // Bits.
  and_, or_, xor_, lop3, shl, shr, shf, bfe, bfi, bmsk, szext, brev, popc, clz, bfind, fns, prmt,
  // Moves and comparisons.
  mov, selp, setp, set, testp, p2r, r2p, s2r,
  // Across the lanes that are active.
  shfl, vote, match, redux, mma, movmatrix,
  // Memory.
  ld, st, atom, ldmatrix, stmatrix, cp_async, cp_bulk, cp_commit, cp_wait, mbarrier, prefetch, fence, cvta,
  isspacep, tex, tld4, txq, suld, sust, suatom,
  // Control.
  bra, brx, call, ret, exit, bssy, bsync, break_, warpsync, yield, nanosleep, bar, syscall, trap, nop,
};

enum class Type : uint8_t {
  none, pred,
  b1, b8, b16, b32, b64, b128,
  u2, u4, u8, u16, u32, u64, u16x2,
  s2, s4, s8, s16, s32, s64, s16x2,
  f16, f16x2, bf16, bf16x2, tf32, f32, f64, e4m3, e5m2, e4m3x2, e5m2x2,
};

enum class Modifier : uint8_t {
  // Rounding and range.
  rn, rz, rm, rp, rna, rni, rzi, rmi, rpi, approx, full, ftz, sat, satfinite, relu, NaN, xorsign, abs, turns,
  // Parts of a result or an operand.
  lo, hi, wide, x24, ex, pack, byte0, byte1, byte2, byte3, shiftamt, l, r, clamp, wrap,
  f4e, b4e, rc8, ecl, ecr, rc16,
  // Comparisons and classes.
  eq, ne, lt, le, gt, ge, equ, neu, ltu, leu, gtu, geu, num, nan,
  finite, infinite, number, notanumber, normal, subnormal, div,
  // Ways to combine.
  and_, or_, xor_, add, min, max, inc, dec, exch, cas, popc, all, any, uni, up, down, bfly, idx,
  // Spaces, ordering and caching.
  global, shared, local, const_, to, volatile_, relaxed, acquire, release, sc, cta, gpu, sys, nc, cg, cs, lu,
  v2, v4, v8,
  // Matrices.
  x1, x2, x4, trans, m8n8k4, m8n8k16, m8n8k32, m8n8k128, m16n8k4, m16n8k8, m16n8k16, m16n8k32, m16n8k64,
  m16n8k128, m16n8k256, arow, acol, brow, bcol, sp,
  // Textures and surfaces. d1 is spelt 1d.
  d1, d2, d3, a1d, a2d, cube, acube, level, grad, red, green, blue, alpha, zero, trap,
  // Barriers and services.
  sync, arrive, init, inval, drop, nocomplete, test, parity, pending, expect, complete, bulk,
  vprintf, malloc, free, assert_,
};
// clang-format on

class Modifiers {
 public:
  Modifiers() = default;
  Modifiers(std::initializer_list<Modifier> modifiers) {
    for (const Modifier modifier : modifiers) add(modifier);
  }

  [[nodiscard]] bool has(Modifier modifier) const { return bits_[static_cast<size_t>(modifier)]; }
  [[nodiscard]] bool has_any(const Modifiers& others) const { return (bits_ & others.bits_).any(); }
  [[nodiscard]] bool empty() const { return bits_.none(); }
  void add(Modifier modifier) { bits_[static_cast<size_t>(modifier)] = true; }
  [[nodiscard]] Modifiers operator|(Modifiers others) const {
    others.bits_ |= bits_;
    return others;
  }
  void remove(Modifier modifier) { bits_[static_cast<size_t>(modifier)] = false; }
  [[nodiscard]] bool within(const Modifiers& others) const { return (bits_ & ~others.bits_).none(); }
  [[nodiscard]] size_t count_of(const Modifiers& others) const { return (bits_ & others.bits_).count(); }
  bool operator==(const Modifiers&) const = default;

 private:
  std::bitset<256> bits_;
};

// Read by s2r. `clock` is the low word of the SM's cycle count, or all of it into a pair.
enum class Special : uint8_t {
  tid_x,
  tid_y,
  tid_z,
  ctaid_x,
  ctaid_y,
  ctaid_z,
  laneid,
  warpid,
  nwarpid,
  smid,
  nsmid,
  gridid,
  lanemask_eq,
  lanemask_lt,
  lanemask_le,
  lanemask_gt,
  lanemask_ge,
  clock,
  clock_hi,
  globaltimer,
  globaltimer_hi,
  total_smem_size,
  dynamic_smem_size,
  shared_window_hi,
};

}  // namespace warpsim::isa
