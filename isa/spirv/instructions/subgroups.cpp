// Operations across a subgroup, which is a warp. The lanes that are active take part.
#include <fmt/core.h>

#include <bit>
#include <limits>

#include "isa/lanes.h"
#include "isa/names.h"
#include "isa/spirv/instructions/rules.h"

namespace warpsim::isa::spirv {
namespace {

Scalar active(Translator& t) { return t.word(t.ballot()); }
Scalar own_lane(Translator& t) { return t.word(t.special(Special::laneid)); }
Scalar first_lane_of(In mask) { return mask.with(mask.out().lowest_bit(mask.arg())); }
Scalar last_lane_of(In mask) { return mask.apply(Opcode::bfind); }

Scalar shuffled(In value, Modifier direction, In lane) {
  if (value.type() == Type::pred) return shuffled(value.to(Type::u32), direction, lane).to(Type::pred);
  Arithmetic& out = value.out();
  const Arg limit = out.number(direction == Modifier::up ? 0 : warp_size - 1);
  Arg words = value.arg();
  for (passes::Value& word : words.words())
    word = out.compute(Opcode::shfl, Type::b32, {word, lane.word(), limit}, {direction})[0];
  return value.with(words);
}

Scalar vote(In condition, Modifier rule) {
  const Scalar verdict = Scalar::fresh(condition.out(), Type::pred);
  condition.out().emit({Opcode::vote, {rule}, {}, {passes::zero, verdict.arg()}, {condition.predicate()}});
  return verdict;
}

// In what follows, `first` is the operand that comes after the scope. The older instructions have no scope.
template <size_t first, Modifier direction>
void shuffle(Translator& t) {
  t.define_each(first, [&](In value) { return shuffled(value, direction, t.scalar(first + 1)); });
}

void shuffle_from(Translator& t, size_t operand, In lane) {
  t.define_each(operand, [&](In value) { return shuffled(value, Modifier::idx, lane); });
}

template <size_t first>
void broadcast_first(Translator& t) {
  shuffle_from(t, first, first_lane_of(active(t)));
}

void broadcast_in_quad(Translator& t) { shuffle_from(t, 1, (own_lane(t) & ~3) | (t.word(t.scalar(2).word()) & 3)); }

void swap_in_quad(Translator& t) {
  t.define_each(1, [&](In value) { return shuffled(value, Modifier::bfly, t.word(t.number(t.known(2) + 1))); });
}

void rotate(Translator& t) {
  const Scalar within = t.word(t.number((t.operand_count() > 3 ? t.known(3) : warp_size) - 1));
  shuffle_from(t, 1, (own_lane(t) & ~within) | ((own_lane(t) + t.word(t.scalar(2).word())) & within));
}

template <size_t first, Modifier rule>
void vote_on(Translator& t) {
  t.define({vote(t.scalar(first), rule)});
}

template <size_t first>
void all_equal(Translator& t) {
  const Scalar leader = first_lane_of(active(t));
  Scalar same = t.boolean(passes::truth);
  for (In value : t.scalars(first)) same = same & equal(value, shuffled(value, Modifier::idx, leader));
  t.define({vote(same, Modifier::all)});
}

template <size_t first>
void ballot(Translator& t) {
  const Scalar none = t.word(passes::zero);
  t.define({t.word(t.ballot(t.scalar(first).predicate())), none, none, none});
}

Scalar mask_in(Translator& t, size_t operand) {
  require(!t.scalars(operand).empty(), "a ballot should be a vector");
  return t.scalars(operand)[0].as(Type::u32);
}

Scalar bit_of(In mask, In lane) { return ((mask >> lane) & 1).to(Type::pred); }

void count_ballot(Translator& t) {
  const auto operation = static_cast<spv::GroupOperation>(t.statement()[1]);
  Scalar mask = mask_in(t, 2);
  if (operation == spv::GroupOperation::InclusiveScan) mask = mask & t.word(t.special(Special::lanemask_le));
  if (operation == spv::GroupOperation::ExclusiveScan) mask = mask & t.word(t.special(Special::lanemask_lt));
  t.define({mask.apply(Opcode::popc)});
}

// A reduction or scan with one operation, over the active lanes of each cluster.
class Combination {
 public:
  Combination(Translator& t, Opcode opcode, uint64_t cluster)
      : t_(t),
        opcode_(opcode),
        cluster_(static_cast<unsigned>(std::min<uint64_t>(cluster, warp_size))),
        peers_(active(t)) {
    require(std::has_single_bit(cluster), "a cluster's size should be a power of two");
    is_whole_ = equal(peers_, -1);
    if (cluster_ < warp_size)
      peers_ = peers_ & (peers_.like((1U << cluster_) - 1) << (own_lane(t) & -static_cast<int>(cluster_)));
  }

  Scalar total(In value) {
    if (cluster_ == warp_size && value.bits() <= 32 && is_integer(value.type()) && opcode_ != Opcode::mul) {
      const Scalar word = value.widened();
      return word.apply(Opcode::redux, {*from_name<Modifier>(isa::name_of(opcode_))}).to(value.type());
    }
    return t_.either(
        is_whole_, [&] { return butterfly(value); },
        [&] { return shuffled(follow_links(value), Modifier::idx, last_lane_of(peers_)); });
  }

  Scalar inclusive(In value) {
    return t_.either(is_whole_, [&] { return climb(value); }, [&] { return follow_links(value); });
  }

  Scalar exclusive(In value) {
    const Scalar before = previous_lane();
    return select(before < 0, identity(value), shuffled(inclusive(value), Modifier::idx, before));
  }

 private:
  [[nodiscard]] Scalar combine(In a, In b) const {
    // clang-format off
    switch (opcode_) {
      case Opcode::add: return a + b;
      case Opcode::mul: return a * b;
      case Opcode::min: return min(a, b);
      case Opcode::max: return max(a, b);
      case Opcode::and_: return a & b;
      case Opcode::or_: return a | b;
      default: return a ^ b;
    }
    // clang-format on
  }

  [[nodiscard]] Scalar identity(In model) const {
    if (opcode_ != Opcode::min && opcode_ != Opcode::max)
      return model.like(opcode_ == Opcode::mul ? 1 : opcode_ == Opcode::and_ ? -1 : 0);
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (is_float(model.type())) return model.like(opcode_ == Opcode::min ? infinity : -infinity);
    const uint64_t lowest = is_signed(model.type()) ? uint64_t{1} << (model.bits() - 1) : 0;
    return model.like_bits(opcode_ == Opcode::min ? ~lowest : lowest);
  }

  // The active lane below this one, or -1.
  Scalar previous_lane() { return last_lane_of(peers_ & t_.word(t_.special(Special::lanemask_lt))).as_signed(); }

  // These two are for a warp whose lanes are all active.
  Scalar butterfly(Scalar value) {
    for (unsigned step = 1; step < cluster_; step *= 2)
      value = combine(value, shuffled(value, Modifier::bfly, peers_.like(step)));
    return value;
  }

  Scalar climb(Scalar value) {
    for (unsigned step = 1; step < cluster_; step *= 2) {
      value = select(own_lane(t_) < step, value, combine(shuffled(value, Modifier::up, peers_.like(step)), value));
    }
    return value;
  }

  // A scan over any lanes. Each has a link to an earlier one, which reaches twice as far after each step.
  Scalar follow_links(Scalar value) {
    Scalar link = previous_lane();
    for (unsigned step = 1; step < cluster_; step *= 2) {
      const Scalar is_first = link < 0;
      value = select(is_first, value, combine(shuffled(value, Modifier::idx, link), value));
      link = select(is_first, link, shuffled(link, Modifier::idx, link));
    }
    return value;
  }

  Translator& t_;
  Opcode opcode_;
  unsigned cluster_;
  Scalar peers_;
  Scalar is_whole_ = peers_;
};

template <Opcode opcode, bool sign = false>
void arithmetic(Translator& t) {
  using enum spv::GroupOperation;
  const auto operation = static_cast<spv::GroupOperation>(t.statement()[1]);
  if (operation > ClusteredReduce)
    fail(fmt::format("{} is not supported", name_in("GroupOperation", t.statement()[1])));
  Combination combination(t, opcode, operation == ClusteredReduce ? t.known(3) : warp_size);
  t.define_each(2, [&](In given) {
    const Scalar value = is_float(given.type())       ? given
                         : given.type() == Type::pred ? given.to(Type::u32)
                                                      : given.as_integer(sign);
    const Scalar result = operation == InclusiveScan   ? combination.inclusive(value)
                          : operation == ExclusiveScan ? combination.exclusive(value)
                                                       : combination.total(value);
    return result.to(given.type());
  });
}

using enum Op;

constexpr Rule<Op> rules[] = {
    {OpGroupNonUniformElect, [](Translator& t) { t.define({equal(own_lane(t), first_lane_of(active(t)))}); }},
    {OpGroupNonUniformAll, vote_on<1, Modifier::all>},
    {OpGroupNonUniformAny, vote_on<1, Modifier::any>},
    {OpGroupNonUniformAllEqual, all_equal<1>},
    {OpGroupNonUniformBallot, ballot<1>},
    {OpGroupNonUniformInverseBallot, [](Translator& t) { t.define({bit_of(mask_in(t, 1), own_lane(t))}); }},
    {OpGroupNonUniformBallotBitExtract, [](Translator& t) { t.define({bit_of(mask_in(t, 1), t.scalar(2))}); }},
    {OpGroupNonUniformBallotBitCount, count_ballot},
    {OpGroupNonUniformBallotFindLSB, [](Translator& t) { t.define({first_lane_of(mask_in(t, 1))}); }},
    {OpGroupNonUniformBallotFindMSB, [](Translator& t) { t.define({last_lane_of(mask_in(t, 1))}); }},

    {OpGroupNonUniformBroadcast, shuffle<1, Modifier::idx>},
    {OpGroupNonUniformBroadcastFirst, broadcast_first<1>},
    {OpGroupNonUniformShuffle, shuffle<1, Modifier::idx>},
    {OpGroupNonUniformShuffleXor, shuffle<1, Modifier::bfly>},
    {OpGroupNonUniformShuffleUp, shuffle<1, Modifier::up>},
    {OpGroupNonUniformShuffleDown, shuffle<1, Modifier::down>},
    {OpGroupNonUniformRotateKHR, rotate},
    {OpGroupNonUniformQuadBroadcast, broadcast_in_quad},
    {OpGroupNonUniformQuadSwap, swap_in_quad},

    {OpGroupNonUniformIAdd, arithmetic<Opcode::add>},
    {OpGroupNonUniformFAdd, arithmetic<Opcode::add>},
    {OpGroupNonUniformIMul, arithmetic<Opcode::mul>},
    {OpGroupNonUniformFMul, arithmetic<Opcode::mul>},
    {OpGroupNonUniformUMin, arithmetic<Opcode::min>},
    {OpGroupNonUniformSMin, arithmetic<Opcode::min, true>},
    {OpGroupNonUniformFMin, arithmetic<Opcode::min>},
    {OpGroupNonUniformUMax, arithmetic<Opcode::max>},
    {OpGroupNonUniformSMax, arithmetic<Opcode::max, true>},
    {OpGroupNonUniformFMax, arithmetic<Opcode::max>},
    {OpGroupNonUniformBitwiseAnd, arithmetic<Opcode::and_>},
    {OpGroupNonUniformBitwiseOr, arithmetic<Opcode::or_>},
    {OpGroupNonUniformBitwiseXor, arithmetic<Opcode::xor_>},
    {OpGroupNonUniformLogicalAnd, arithmetic<Opcode::and_>},
    {OpGroupNonUniformLogicalOr, arithmetic<Opcode::or_>},
    {OpGroupNonUniformLogicalXor, arithmetic<Opcode::xor_>},

    {OpSubgroupAllKHR, vote_on<0, Modifier::all>},
    {OpSubgroupAnyKHR, vote_on<0, Modifier::any>},
    {OpSubgroupAllEqualKHR, all_equal<0>},
    {OpSubgroupBallotKHR, ballot<0>},
    {OpSubgroupFirstInvocationKHR, broadcast_first<0>},
    {OpSubgroupReadInvocationKHR, shuffle<0, Modifier::idx>},
};

}  // namespace

Rules subgroup_rules() { return rules; }

}  // namespace warpsim::isa::spirv
