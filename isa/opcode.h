// The vocabulary of the instruction set: operations, the modifiers and types that follow them, and special registers.
// A name's spelling in the text form is its enumerator, less any trailing underscore.
#pragma once

#include <bitset>
#include <cstdint>
#include <initializer_list>

namespace warpsim::isa {

// Operands are given as `destinations <- sources`; trailing ones in brackets may be left out. p, q, x and y are
// predicates. ADDR is three sources: a 32- or 64-bit base, a second register (or zero), and an immediate offset.
// An operation that PTX also has means what it means there, with the same modifiers and types.
enum class Opcode : uint8_t {
  // Arithmetic. Subtraction is addition with a negated operand.
  add,       // d <- a, b
  add3,      // d [p, q] <- a, b, c [x, y]: 32 bits, with two carries in and out. A negated source adds ~a + 1
  mul,       // d <- a, b: the low half, .hi or .wide; .x24 multiplies 24-bit values
  mad,       // d [p] <- a, b, c [x]: integers, with carries; .wide.hi adds a 64-bit c and keeps the high word
  lea,       // d [p] <- a, b, c, n [x]: (a << n) + b; with .hi, the high word of (c:a << n), plus b
  fma,       // d <- a, b, c
  div,       // d <- a, b
  rem,       // d <- a, b
  abs,       // d <- a
  neg,       // d <- a
  min,       // d <- a, b [p]: the maximum instead where p is false
  max,       // d <- a, b
  sad,       // d <- a, b, c
  dp2a,      // d <- a, b, c
  dp4a,      // d <- a, b, c
  copysign,  // d <- a, b
  rcp,       // d <- a
  sqrt,
  rsqrt,
  sin,
  cos,
  lg2,
  ex2,
  tanh,
  cvt,  // d <- a [b, c]: two sources for the packed forms, three for .pack

  // Bits. The logical operations also take .pred. Complement is `mov` with an inverted operand.
  and_,   // d <- a, b
  or_,    // d <- a, b
  xor_,   // d <- a, b
  lop3,   // d [p] <- a, b, c, table [q]: p is (d != 0) or q
  shl,    // d <- a, n
  shr,    // d <- a, n
  shf,    // d <- low, high, n: .l or .r, .clamp or .wrap; with .u64 or .s64, n reaches 63 and .hi picks the word
  bfe,    // d <- a, position, length
  bfi,    // d <- a, b, position, length
  bmsk,   // d <- position, length
  szext,  // d <- a, length
  brev,   // d <- a
  popc,
  clz,
  bfind,
  fns,   // d <- mask, base, offset
  prmt,  // d <- a, b, selector

  // Moves and comparisons.
  mov,    // d <- a: also convergence barriers to and from registers; a uniform d takes the first active lane's a
  selp,   // d <- a, b, p
  setp,   // p [q] <- a, b [x, y]: .and, .or or .xor with x; .ex extends a comparison whose low words gave y
  set,    // d <- a, b [x]
  testp,  // p <- a [b]: .div is true where a / b needs the slow path of the hardware's division
  p2r,    // d <- a, mask: a, with the masked bits of a byte (.byte0 to .byte3) replaced by predicates p0 to p6
  r2p,    // <- a, mask: the reverse
  s2r,    // d <- special register

  // Across the lanes that are active.
  shfl,       // d [p] <- a, lane, clamp
  vote,       // d [p] <- x: d is the ballot, p the .all, .any or .uni verdict
  match,      // d [p] <- a
  redux,      // d <- a
  mma,        // d <- a, b, c: register ranges
  movmatrix,  // d <- a

  // Memory. An operation with no space is generic. Vectors are register ranges of type .b64 or .b128.
  ld,         // d <- ADDR: for .const the offset is a constant operand, which names the bank
  st,         // <- ADDR, a
  atom,       // d <- ADDR, a [b]: with the zero register as d, a reduction that returns nothing
  ldmatrix,   // d <- ADDR: .x1, .x2 or .x4, and .trans
  stmatrix,   // <- ADDR, a
  cp_async,   // <- shared base, offset, global base, offset [bytes to read, p]: .b32 to .b128; zeros unless p
  cp_commit,  // closes a group of copies
  cp_wait,    // <- n: until at most n groups are pending
  mbarrier,   // [d] <- ADDR [a]
  prefetch,   // <- ADDR
  fence,      // .cta, .gpu or .sys
  cvta,       // d <- a: an address in a space to a generic one, or with .to the reverse
  isspacep,   // p <- a
  tex,        // r, g, b, a <- handle, coordinates [level, offsets]: a range, the layer first; .s32 ones fetch a texel
  tld4,       // as tex: one component of the four texels
  txq,        // d <- handle, query
  suld,       // d <- handle, coordinates
  sust,       // <- handle, coordinates, a
  suatom,     // d <- handle, coordinates, a

  // Control.
  bra,   // <- label [p]: with .div, taken only if the lanes in a mask p are not all active
  brx,   // <- a: jumps to a code address
  call,  // [d] <- label or register: d receives the return address
  ret,   // <- a: returns to a code address
  exit,
  bssy,       // b <- label: the active lanes will meet again at b's bsync
  bsync,      // <- b
  break_,     // <- b [p]: leaves b's lanes
  warpsync,   // <- mask: waits until the lanes in the mask are here, and goes on with them together
  yield,      // lets another path of the warp run
  nanosleep,  // <- nanoseconds
  bar,        // [d] <- id [threads, p]: .sync, .arrive, or .red with .popc, .and or .or. Zero threads means all
  syscall,    // .vprintf, .malloc, .free or .assert: arguments from r4, the result in r4 and r5
  trap,
  nop,
};

enum class Type : uint8_t {
  none,
  pred,
  b1,
  b8,
  b16,
  b32,
  b64,
  b128,
  u2,
  u4,
  u8,
  u16,
  u32,
  u64,
  u16x2,
  s2,
  s4,
  s8,
  s16,
  s32,
  s64,
  s16x2,
  f16,
  f16x2,
  bf16,
  bf16x2,
  tf32,
  f32,
  f64,
  e4m3,
  e5m2,
  e4m3x2,
  e5m2x2,
};

enum class Modifier : uint8_t {
  // Rounding and range.
  rn,
  rz,
  rm,
  rp,
  rna,
  rni,
  rzi,
  rmi,
  rpi,
  approx,
  full,
  ftz,
  sat,
  satfinite,
  relu,
  NaN,
  xorsign,
  abs,
  turns,
  // Parts of a result or an operand.
  lo,
  hi,
  wide,
  x24,
  ex,
  pack,
  byte0,
  byte1,
  byte2,
  byte3,
  shiftamt,
  l,
  r,
  clamp,
  wrap,
  f4e,
  b4e,
  rc8,
  ecl,
  ecr,
  rc16,
  // Comparisons and classes.
  eq,
  ne,
  lt,
  le,
  gt,
  ge,
  equ,
  neu,
  ltu,
  leu,
  gtu,
  geu,
  num,
  nan,
  finite,
  infinite,
  number,
  notanumber,
  normal,
  subnormal,
  div,
  // Ways to combine.
  and_,
  or_,
  xor_,
  add,
  min,
  max,
  inc,
  dec,
  exch,
  cas,
  popc,
  all,
  any,
  uni,
  up,
  down,
  bfly,
  idx,
  // Spaces, ordering and caching.
  global,
  shared,
  local,
  const_,
  to,
  volatile_,
  relaxed,
  acquire,
  release,
  sc,
  cta,
  gpu,
  sys,
  nc,
  cg,
  cs,
  lu,
  v2,
  v4,
  v8,
  // Matrices.
  x1,
  x2,
  x4,
  trans,
  m8n8k4,
  m8n8k16,
  m8n8k32,
  m8n8k128,
  m16n8k4,
  m16n8k8,
  m16n8k16,
  m16n8k32,
  m16n8k64,
  m16n8k128,
  m16n8k256,
  arow,
  acol,
  brow,
  bcol,
  // Textures and surfaces. d1 is spelt 1d.
  d1,
  d2,
  d3,
  a1d,
  a2d,
  cube,
  acube,
  level,
  grad,
  red,
  green,
  blue,
  alpha,
  zero,
  trap,
  // Barriers and services.
  sync,
  arrive,
  init,
  inval,
  drop,
  nocomplete,
  test,
  parity,
  pending,
  expect,
  complete,
  vprintf,
  malloc,
  free,
  assert_,
};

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
