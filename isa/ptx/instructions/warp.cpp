// Instructions that several threads execute together: exchanges within a warp, and barriers.
#include "isa/lanes.h"
#include "isa/ptx/instructions/rules.h"
#include "isa/ptx/translator.h"

namespace warpsim::isa::ptx {
namespace {

// Waits for the lanes that the last operand names, and returns their mask. The passes drop the wait where the warp
// cannot be split.
Arg gather_members(Translator& t, size_t other_operands) {
  const bool waits = t.take("sync");
  t.expect_operands(other_operands + (waits ? 1 : 0));
  if (!waits) return t.number(all_lanes);
  const Arg members = t.read(other_operands, Type::b32);
  t.emit({.opcode = Opcode::warpsync, .sources = {members}, .free = true});
  return members;
}

void shuffle(Translator& t) {
  gather_members(t, 4);
  const Arg value = t.fresh(Type::b32);
  const Arg in_range = t.fresh(Type::pred);
  t.emit_as(Opcode::shfl, {value, in_range}, {t.read(1, Type::b32), t.read(2, Type::b32), t.read(3, Type::b32)});
  t.write_pair(0, value, Type::b32, in_range);
}

Arg ballot(Translator& t, const Arg& choice, const Arg& members) {
  const Arg result = t.fresh(Type::b32);
  t.emit({Opcode::vote, {Modifier::any}, {}, {result}, {choice, members}});
  return result;
}

void vote(Translator& t) {
  const Arg members = gather_members(t, 2);
  if (t.take("ballot")) return t.write(0, ballot(t, t.read(1, Type::pred), members), Type::b32);
  const Arg verdict = t.fresh(Type::pred);
  t.emit_as(Opcode::vote, {zero, verdict}, {t.read(1, Type::pred), members}).types = {};
  t.write(0, verdict, Type::pred);
}

void active_mask(Translator& t) {
  t.expect_operands(1);
  t.write(0, ballot(t, truth, t.number(all_lanes)), Type::b32);
}

void match(Translator& t) {
  const Arg members = gather_members(t, 2);
  const Arg peers = t.fresh(Type::b32);
  const Arg all_equal = t.fresh(Type::pred);
  t.emit_as(Opcode::match, {peers, all_equal}, {t.read(1, t.type()), members});
  t.write_pair(0, peers, Type::b32, all_equal);
}

void reduce(Translator& t) {
  const Arg members = gather_members(t, 2);
  const Arg result = t.fresh(Type::b32);
  t.emit_as(Opcode::redux, {result}, {t.read(1, t.type()), members});
  t.write(0, result, t.type());
}

// The lowest of the members is chosen.
void elect(Translator& t) {
  const Arg present = ballot(t, truth, gather_members(t, 1));
  const Arg leader = t.lowest_bit(present);
  t.write_pair(0, leader, Type::b32, t.compare(Modifier::eq, Type::u32, leader, t.special(Special::laneid)));
}

void synchronise_warp(Translator& t) {
  t.expect_operands(1);
  t.emit({.opcode = Opcode::warpsync, .sources = {t.read(0, Type::b32)}});
}

void barrier(Translator& t) {
  t.take("cta");
  t.take("aligned");
  const size_t extra = t.has("red") ? 1 : 0;
  t.expect_operands(1 + 2 * extra, 2 + 2 * extra);
  std::vector<Arg> sources{t.read(extra, Type::u32)};
  if (t.operand_count() == 2 + 2 * extra) sources.push_back(t.read(extra + 1, Type::u32));
  if (extra == 0) {
    t.emit_as(Opcode::bar, {}, std::move(sources));
    return;
  }
  sources.resize(2);
  sources.push_back(t.read(t.operand_count() - 1, Type::pred));
  const Arg result = t.fresh(t.type());
  t.emit_as(Opcode::bar, {result}, std::move(sources)).types = {};
  t.write(0, result, t.type());
}

// Each block is a cluster of its own.
void wait_for_cluster(Translator& t) {
  t.take("acquire");
  t.take("aligned");
  t.emit({.opcode = Opcode::bar, .modifiers = {Modifier::sync}, .sources = {zero}});
}

const Rules rules("Warps and barriers", {
                                            {"shfl", shuffle},
                                            {"vote", vote},
                                            {"activemask", active_mask},
                                            {"match", match},
                                            {"redux", reduce},
                                            {"elect", elect},
                                            {"bar.warp.sync", synchronise_warp},
                                            {"bar", barrier},
                                            {"barrier", barrier},
                                            {"barrier.cluster.wait", wait_for_cluster},
                                        });

}  // namespace
}  // namespace warpsim::isa::ptx
