// Loads, stores, atomics, asynchronous copies and fences.
#include "isa/sass/forms.h"
#include "isa/types.h"

namespace warpsim::isa::sass {
namespace {

using enum Modifier;
using enum Type;

void drop_instruction(Translation& t) {
  t.become(Opcode::nop, none, {});
  t.result.destinations.clear();
}

// .E marks a 64-bit address.
Address address_of(Translation& t) { return t.address(t.take("E")); }

// Eviction priorities and prefetch sizes that we do not model are dropped.
void take_caching(Translation& t) {
  t.choose({{"CONSTANT", nc}});
  t.choose({{"EF", cs}, {"LU", lu}});
  t.ignore({"EL", "EN", "EU", "NA", "LTC64B", "LTC128B", "LTC256B", "PRIVATE"});
  if (t.take("STRONG") || t.take("MMIO")) {
    t.result.modifiers.add(relaxed);
    t.choose({{"SM", cta}, {"CTA", cta}, {"GPU", gpu}, {"SYS", sys}});
  }
}

void load(Translation& t) {
  take_caching(t);
  t.write(t.value(take_size(t)));
  t.read(address_of(t));
}

void store(Translation& t) {
  take_caching(t);
  const Type type = take_size(t);
  t.read(address_of(t));
  t.read({t.value(type)});
}

// For whole words at a fixed place, this is a move from a constant operand.
void load_uniform(Translation& t) {
  load(t);
  const Type type = t.result.type();
  if (!is_zero(t.result.sources.front()) || bytes_of(type) < sizeof(uint32_t)) return;
  const Operand place = t.result.sources.back();
  t.become(Opcode::mov, type, {Operand::constant(place.index, place.value, words_of(type))});
}

struct AtomicType {
  Type element = u32;
  std::optional<Modifier> vector;
  unsigned words = 1;
};

AtomicType take_atomic_type(Translation& t) {
  // Rounding is always to nearest, and whether subnormals are flushed follows from the type and the space.
  t.ignore({"RN", "FTZ"});
  AtomicType type = t.take<AtomicType>({{"S32", {s32}},
                                        {"64", {u64, {}, 2}},
                                        {"S64", {s64, {}, 2}},
                                        {"128", {b128, {}, 4}},
                                        {"F32", {f32}},
                                        {"F32x2", {f32, v2, 2}},
                                        {"F32x4", {f32, v4, 4}},
                                        {"F64", {f64, {}, 2}},
                                        {"F16x2", {f16x2}},
                                        {"F16x4", {f16x2, v2, 2}},
                                        {"F16x8", {f16x2, v4, 4}},
                                        {"BF16x2", {bf16x2}},
                                        {"BF16x4", {bf16x2, v2, 2}},
                                        {"BF16x8", {bf16x2, v4, 4}}})
                        .value_or(AtomicType{});
  if (t.result.modifiers.has_any({and_, or_, xor_, exch, cas}) && type.words <= 2) {
    type.element = type.words == 1 ? b32 : b64;
  }
  return type;
}

// Some generic atomics work only on global memory. They say where they did, and the compiler's code does the rest.
void report_global(Translation& t, const Operand& done, const Address& address) {
  const Operand is_global = t.scratch_predicate();
  t.before({Opcode::isspacep, {global}, {}, {is_global}, {address.base}});
  t.after({Opcode::mov, {}, {pred}, {done}, {is_global}});
  t.narrow_guard(is_global);
}

// CAST.SPIN gives 1 if it stored and 0 if not, in as many words as it compares.
void report_swap(Translation& t) {
  t.result.modifiers.add(test);
  Operand& destination = t.result.destinations.front();
  if (destination.width == 2) t.after({Opcode::mov, {}, {b32}, {word_of(destination, 1)}, {Operand::zero()}});
  destination.width = 1;
}

void atomic_operands(Translation& t, bool returns) {
  take_caching(t);
  const bool counts_lanes = t.take("POPC") && t.take("INC") && t.take("32");
  const bool reports_swap = t.take("CAST") && t.take("SPIN");
  if (counts_lanes || reports_swap) t.result.modifiers.add(counts_lanes ? add : cas);
  t.pass({add, min, max, inc, dec, and_, or_, xor_, exch, cas});
  const unsigned words = set_atomic_type(t);
  const Operand done = t.at_predicate() ? t.predicate() : Operand::always();
  t.write(returns ? t.registers(words) : Operand::zero(static_cast<uint8_t>(words)));
  const Address address = address_of(t);
  t.read(address);
  t.read({counts_lanes ? Operand::immediate(1) : t.registers(words)});
  if (t.result.has(cas)) t.read({t.registers(words)});
  if (!is_true(done)) report_global(t, done, address);
  if (reports_swap) report_swap(t);
}

void atomic(Translation& t) { atomic_operands(t, true); }

void reduction(Translation& t) { atomic_operands(t, false); }

// How many 8 x 8 matrices there are, a register each.
unsigned take_matrices(Translation& t) {
  if (!t.take("M88")) {
    require(t.take("MT88"));
    t.result.modifiers.add(trans);
  }
  t.choose({{"2", x2}, {"4", x4}}, x1);
  return t.result.has(x4) ? 4 : t.result.has(x2) ? 2 : 1;
}

void load_matrices(Translation& t) {
  t.write(t.registers(take_matrices(t)));
  t.read(address_of(t));
}

void store_matrices(Translation& t) {
  t.read(address_of(t));
  t.read({t.registers(take_matrices(t))});
}

Operand base_of(Translation& t, const Address& address) {
  if (is_zero(address.second)) return address.base;
  if (address.base.width == 1) return t.compute(Opcode::add, {}, u32, {address.base, address.second});
  return t.compute(Opcode::mad, {wide}, u64, {address.second, Operand::immediate(1), address.base});
}

void copy_to_shared(Translation& t) {
  take_caching(t);
  t.choose({{"BYPASS", cg}});
  const Operand size = Operand::immediate(bytes_of(take_size(t)));
  const Address target = t.address(false);
  const Address source = address_of(t);
  t.read({base_of(t, target), target.offset});
  if (t.take("ZFILL")) {
    // The low bits of the address count the bytes at the end that are zeros instead.
    const Operand whole = t.compute(Opcode::add, {}, u64, {base_of(t, source), source.offset});
    const Operand low = word_of(whole, 0);
    Operand zeros = t.compute(Opcode::and_, {}, b32, {low, Operand::immediate(size.value - 1)});
    zeros.negate = true;
    t.before({Opcode::add, {}, {u32}, {low}, {low, zeros}});
    t.read({whole, Operand::immediate(0), t.compute(Opcode::add, {}, u32, {size, zeros})});
  } else {
    t.read({base_of(t, source), source.offset, size});
  }
  if (t.at_predicate()) t.read({t.predicate()});
}

// The first modifier and operand are the target's. A shared one is followed by the register of its mbarrier, and the
// size counts 16 bytes. The warp makes one copy, however many lanes are active.
void copy_in_bulk(Translation& t) {
  const bool to_global = t.result.has(to);
  const bool from_global = !to_global && t.take("G");
  require(from_global || t.take("S"));
  if (from_global) t.result.modifiers.add(global);
  const auto register_in = [&](bool wide) {
    const Address address = t.address(wide);
    require(address.offset.value == 0 && is_zero(address.second));
    return address.base;
  };
  const Operand target = register_in(true);
  const Operand source = register_in(from_global);
  const Operand bytes = t.compute(Opcode::shl, {}, b32, {t.value(), Operand::immediate(4)});
  if (t.operands_left() != 0) require(t.text().starts_with("desc["));  // A hint for L2.
  const Operand lane = t.compute(Opcode::s2r, {}, u32, {Operand::special(Special::laneid)});
  t.narrow_guard(t.compute(Opcode::setp, {eq}, u32, {first_active_lane(t), lane}));
  if (to_global) return t.read({target, source, bytes});
  const Operand barrier = word_of(target, 1);
  t.read({word_of(target, 0), source, bytes, barrier});
  t.after({Opcode::mbarrier, {shared, complete}, {b64}, {}, {barrier, Operand::zero(), Operand::immediate(0), bytes}});
}

// Waits until a counter falls to a threshold, and those in a list such as {3,2} to zero. Groups of copies count on the
// first counter. Results that count on another are waited for through their registers, unless the threshold is zero.
void wait_for_counter(Translation& t) {
  std::string_view counter = t.text();
  require(take_prefix(counter, "SB"));
  t.read({t.value()});
  if (counter != "0") {
    if (t.result.sources.front().value == 0) t.wait_for(counter);
    drop_instruction(t);
  }
  while (t.operands_left() != 0) {
    std::string_view listed = t.text();
    take_prefix(listed, "{");
    t.wait_for(take_until(listed, '}'));
  }
}

void fence(Translation& t) {
  if (!t.pass({sc})) {
    require(t.take("ALL"));
    t.result.modifiers = {acquire, release};
  }
  t.choose({{"CTA", cta}, {"SM", cta}, {"GPU", gpu}, {"VC", gpu}, {"SYS", sys}});
}

// Caches hold no data here, so invalidating one changes no result.
void cache_control(Translation& t) {
  if (t.take("IVALL")) return drop_instruction(t);
  t.ignore({"PF1", "PF2", "PML2", "RML2", "DML2"});
  t.read(address_of(t));
}

void proxy_fence(Translation& t) { t.ignore({"ASYNC", "S", "G"}); }

void query_space(Translation& t) {
  t.write(t.predicate());
  require(is_zero(t.value()));
  const Address address = address_of(t);
  const Operand base = base_of(t, address);
  // .D is the shared memory of the whole cluster, which is of one block.
  t.choose({{"G", global}, {"S", shared}, {"D", shared}, {"L", local}});
  t.read({address.offset.value == 0 ? base : t.compute(Opcode::add, {}, u64, {base, address.offset})});
}

// AxTy: x arrivals and y bytes of transactions, where R is the last operand and X its negative.
void arrive_on_barrier(Translation& t) {
  require(t.take("TRANS64"));
  t.ignore({"RED"});
  t.choose({{"OPTOUT", drop}});
  const Operand token = t.value(b64);
  t.read(address_of(t));
  const Operand amount = t.value();
  // Copies are done when they issue, so a barrier need not count them.
  if (t.take("A0T1")) return drop_instruction(t);
  const bool once = t.take("A1T0");
  t.read({once ? Operand::immediate(1) : amount});
  if (const std::optional<Modifier> transaction = t.take<Modifier>({{"A0TR", expect}, {"A0TX", complete}})) {
    require(is_zero(token));
    t.result.modifiers.add(*transaction);
    return;
  }
  t.write(token);
  t.result.modifiers.add(arrive);
  if (!once && !t.take("ART0")) t.result.modifiers.add(expect);
}

void arrive_after_copies(Translation& t) {
  require(t.take("64"));
  t.write(Operand::zero(2));
  t.read(address_of(t));
  t.read({Operand::immediate(1)});
  if (t.take("TRANSCNT")) return drop_instruction(t);
  require(t.take("ARVCNT"));
}

void test_barrier(Translation& t) {
  require(t.take("TRANS64"));
  t.ignore({"TRYWAIT"});
  t.write(t.predicate());
  t.read(address_of(t));
  t.read({t.value()});
}

void initialise_barrier(Translation& t) {
  require(is_zero(t.value()));
  store(t);
}

void invalidate_barrier(Translation& t) {
  require(t.take("IV"));
  t.read(address_of(t));
}

}  // namespace

Type take_size(Translation& t) {
  t.result.types = {
      t.take<Type>({{"U8", u8}, {"S8", s8}, {"U16", u16}, {"S16", s16}, {"64", b64}, {"128", b128}}).value_or(b32)};
  return t.result.type();
}

unsigned set_atomic_type(Translation& t) {
  const AtomicType type = take_atomic_type(t);
  t.result.types = {type.element};
  if (type.vector) t.result.modifiers.add(*type.vector);
  return type.words;
}

Forms memory_forms() {
  return {
      {"LD", Pipe::lsu, Opcode::ld, none, load},
      {"LDG", Pipe::lsu, Opcode::ld, none, load, {global}},
      {"LDS", Pipe::lsu, Opcode::ld, none, load, {shared}},
      {"LDL", Pipe::lsu, Opcode::ld, none, load, {local}},
      {"LDC", Pipe::constant, Opcode::ld, none, load, {const_}},
      {"ULDC", Pipe::uniform, Opcode::ld, none, load_uniform, {const_}},
      {"ST", Pipe::lsu, Opcode::st, none, store},
      {"STG", Pipe::lsu, Opcode::st, none, store, {global}},
      {"STS", Pipe::lsu, Opcode::st, none, store, {shared}},
      {"STL", Pipe::lsu, Opcode::st, none, store, {local}},
      {"ATOM", Pipe::lsu, Opcode::atom, none, atomic},
      {"ATOMG", Pipe::lsu, Opcode::atom, none, atomic, {global}},
      {"ATOMS", Pipe::lsu, Opcode::atom, none, atomic, {shared}},
      {"RED", Pipe::lsu, Opcode::atom, none, reduction},
      {"REDG", Pipe::lsu, Opcode::atom, none, reduction, {global}},
      {"LDSM.16", Pipe::lsu, Opcode::ldmatrix, b16, load_matrices, {shared}},
      {"STSM.16", Pipe::lsu, Opcode::stmatrix, b16, store_matrices, {shared}},
      {"LDGSTS", Pipe::lsu, Opcode::cp_async, none, copy_to_shared},
      {"LDGDEPBAR", {}, Opcode::cp_commit, none, no_operands},
      {"UBLKCP.S", Pipe::lsu, Opcode::cp_bulk, none, copy_in_bulk},
      {"UBLKCP.G", Pipe::lsu, Opcode::cp_bulk, none, copy_in_bulk, {to, global}},
      {"UBLKPF.L2", Pipe::none, Opcode::nop, none, drop_operands},
      {"UTMACMDFLUSH", {}, Opcode::cp_commit, none, no_operands},
      {"DEPBAR.LE", Pipe::none, Opcode::cp_wait, none, wait_for_counter},
      {"MEMBAR", Pipe::lsu, Opcode::fence, none, fence},
      {"FENCE.VIEW", Pipe::none, Opcode::nop, none, proxy_fence},
      {"ERRBAR", Pipe::none, Opcode::nop, none, no_operands},
      {"CGAERRBAR", Pipe::none, Opcode::nop, none, no_operands},
      {"CCTL", Pipe::lsu, Opcode::prefetch, none, cache_control},
      {"CCTLL", Pipe::lsu, Opcode::prefetch, none, cache_control, {local}},
      {"QSPC", Pipe::lsu, Opcode::isspacep, none, query_space},
      {"SYNCS.ARRIVE", Pipe::lsu, Opcode::mbarrier, b64, arrive_on_barrier, {shared}},
      {"SYNCS.PHASECHK", Pipe::lsu, Opcode::mbarrier, b64, test_barrier, {shared, test}},
      {"SYNCS.EXCH", Pipe::lsu, Opcode::st, b64, initialise_barrier, {shared}},
      {"SYNCS.CCTL", Pipe::lsu, Opcode::mbarrier, b64, invalidate_barrier, {shared, inval}},
      {"ARRIVES.LDGSTSBAR", Pipe::lsu, Opcode::mbarrier, b64, arrive_after_copies, {shared, arrive}},
  };
}

}  // namespace warpsim::isa::sass
