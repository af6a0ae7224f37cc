// Asynchronous copies, and the barriers in shared memory that go with them.
#include <fmt/core.h>

#include "isa/passes/traits.h"
#include "isa/ptx/instructions/address.h"
#include "isa/ptx/instructions/rules.h"

namespace warpsim::isa::ptx {
namespace {

void copy(Translator& t) {
  const size_t policies = take_cache_hints(t) ? 1 : 0;
  t.expect_operands(3 + policies, 4 + policies);
  while (take_space(t)) {
  }
  const uint32_t bytes = t.read_literal(2);
  if (bytes != 4 && bytes != 8 && bytes != 16) t.fail("it copies 4, 8 or 16 bytes");
  std::vector<Arg> sources{read_address(t, 0, Space::shared).base, zero, read_address(t, 1, Space::global).base, zero};
  if (t.operand_count() - policies == 4) {
    const Expression& last = t.operand(3);
    const Declaration* declaration = last.is_number() ? nullptr : t.bind(last).declaration;
    const bool may_skip = declaration != nullptr && declaration->type == Type::pred;
    sources.push_back(may_skip ? t.number(bytes) : t.read(last, Type::u32));
    if (may_skip) sources.push_back(t.read(last, Type::pred).inverted());
  }
  t.emit_as(Opcode::cp_async, {}, std::move(sources)).types = {passes::bit_type_of(8 * size_t{bytes})};
}

void commit(Translator& t) { t.emit({.opcode = Opcode::cp_commit}); }

void wait_for_groups(Translator& t) { t.emit({.opcode = Opcode::cp_wait, .sources = {t.number(t.read_literal(0))}}); }

void commit_bulk(Translator& t) { t.emit({.opcode = Opcode::cp_commit, .modifiers = {Modifier::bulk}}); }

// On the H100, waiting for the writes takes no longer than waiting for the reads.
void wait_for_bulk_groups(Translator& t) {
  t.take("read");
  t.emit({.opcode = Opcode::cp_wait, .modifiers = {Modifier::bulk}, .sources = {t.number(t.read_literal(0))}});
}

void wait_for_all(Translator& t) {
  commit(t);
  t.emit({.opcode = Opcode::cp_wait, .sources = {zero}});
}

// Returns the result, if there is one.
Arg on_barrier(Translator& t, const Address& address, Modifiers operation, Type result_type,
               const std::vector<Arg>& values) {
  const bool returns = result_type != Type::none;
  Node& node = t.emit({Opcode::mbarrier, operation | address.space, {}, {}, address.followed_by(values)});
  if (returns) node.destinations = {t.fresh(result_type)};
  return returns ? node.result() : zero;
}

// The barrier's address is the first operand after any result.
Arg on_barrier(Translator& t, Modifiers operation, Type result_type, const std::vector<Arg>& values) {
  t.take_one_of({"release", "acquire", "relaxed"});
  t.take_one_of({"cta", "cluster"});
  const Address address = read_shared_address(t, t.operand(0).kind == Expression::Kind::address ? 0 : 1, take_space(t));
  return on_barrier(t, address, operation, result_type, values);
}

void copy_in_bulk(Translator& t) {
  if (t.has("multicast::cluster")) t.fail(fmt::format("it is not supported: {}", refusal::clusters));
  const bool signals = t.take("mbarrier::complete_tx::bytes");
  if (!signals && !t.take("bulk_group")) t.fail("it needs .mbarrier::complete_tx::bytes or .bulk_group");
  t.expect_operands(3 + (signals ? 1 : 0) + (take_cache_hints(t) ? 1 : 0));
  // The destination's space is named first, and only a global one is written without a barrier.
  const bool from_global = t.take("global") && signals;
  while (take_space(t)) {
  }
  const Address to = read_address(t, 0, signals ? Space::shared : Space::global);
  const Address from = read_address(t, 1, from_global ? Space::global : Space::shared);
  const Arg size = t.read(2, Type::u32);
  if (!signals) {
    t.emit({Opcode::cp_bulk, {Modifier::to, Modifier::global}, {}, {}, {to.base, from.base, size}});
    return;
  }
  const Address barrier = read_address(t, 3, Space::shared);
  const Modifiers source = from_global ? Modifiers{Modifier::global} : Modifiers{};
  t.emit({Opcode::cp_bulk, source, {}, {}, {to.base, from.base, size, barrier.base}});
  on_barrier(t, barrier, {Modifier::complete}, Type::none, {size});
}

// Without .noinc, the copies add to the barrier's count what they later take from it.
void arrive_after_copies(Translator& t) {
  t.expect_operands(1);
  wait_for_all(t);
  if (t.take("noinc")) on_barrier(t, {Modifier::arrive}, Type::b64, {t.number(1)});
  take_space(t);
}

template <Modifier operation>
void update(Translator& t) {
  t.expect_operands(2);
  on_barrier(t, {operation}, Type::none, {t.read(1, Type::u32)});
}

void invalidate(Translator& t) { on_barrier(t, {Modifier::inval}, Type::none, {}); }

template <bool drops>
void arrive(Translator& t) {
  t.expect_operands(2, 3);
  Modifiers operation{Modifier::arrive};
  if (drops) operation.add(Modifier::drop);
  if (t.take("noComplete")) operation.add(Modifier::nocomplete);
  if (t.take("expect_tx")) operation.add(Modifier::expect);
  const Arg count = t.operand_count() == 3 ? t.read(2, Type::u32) : t.number(1);
  t.write(0, on_barrier(t, operation, Type::b64, {count}), Type::b64);
}

void test(Translator& t) {
  t.expect_operands(3, 4);
  const bool by_parity = t.take("parity");
  const Modifiers operation = by_parity ? Modifiers{Modifier::test, Modifier::parity} : Modifiers{Modifier::test};
  const Value phase = by_parity ? t.read(2, Type::u32)[0] : t.read(2, Type::b64)[1];
  t.write(0, on_barrier(t, operation, Type::pred, {phase}), Type::pred);
}

void count_pending(Translator& t) {
  t.expect_operands(2);
  const Arg count = t.fresh(Type::u32);
  t.emit({Opcode::mbarrier, {Modifier::pending}, {}, {count}, {t.read(1, Type::b64), zero, zero}});
  t.write(0, count, Type::u32);
}

const Rules rules("Asynchronous copies", {
                                             {"cp.async", copy},
                                             {"cp.async.commit_group", commit},
                                             {"cp.async.wait_group", wait_for_groups},
                                             {"cp.async.wait_all", wait_for_all},
                                             {"cp.async.mbarrier.arrive", arrive_after_copies},
                                             {"cp.async.bulk", copy_in_bulk},
                                             {"cp.async.bulk.commit_group", commit_bulk},
                                             {"cp.async.bulk.wait_group", wait_for_bulk_groups},
                                             {"mbarrier.init", update<Modifier::init>},
                                             {"mbarrier.inval", invalidate},
                                             {"mbarrier.expect_tx", update<Modifier::expect>},
                                             {"mbarrier.complete_tx", update<Modifier::complete>},
                                             {"mbarrier.arrive", arrive<false>},
                                             {"mbarrier.arrive_drop", arrive<true>},
                                             {"mbarrier.test_wait", test},
                                             {"mbarrier.try_wait", test},
                                             {"mbarrier.pending_count", count_pending},
                                         });

}  // namespace
}  // namespace warpsim::isa::ptx
