// Random PTX, dense in what the passes fold, fuse, guard and unroll, against the same lines run one by one on the host.
// Each repeat, with --gtest_repeat, draws new programs.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <optional>
#include <random>

#include "tests/isa/ptx/run.h"

namespace warpsim::isa::ptx {
namespace {

constexpr unsigned registers = 6;  // Of each size.
constexpr unsigned counters = 3;   // The 32-bit registers after those, for loops.
constexpr unsigned memory_bytes = 32;
constexpr uint32_t argument = 5;

struct Thread {
  std::array<std::array<uint64_t, registers + counters + 1>, 4> values{};  // Predicates, then by size.
  std::array<std::array<std::byte, memory_bytes>, 2> memory{};             // Local, then shared.
  size_t next = 0;
};

uint64_t cut(uint64_t value, unsigned bits) { return bits == 64 ? value : value & ((uint64_t{1} << bits) - 1); }
int64_t with_sign(uint64_t value, unsigned bits) { return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits); }
uint64_t extended(uint64_t value, unsigned bits, bool sign) { return sign ? with_sign(value, bits) : cut(value, bits); }

// A register, or a number. A predicate has one bit.
struct Place {
  unsigned bits = 32;
  unsigned index = 0;
  std::optional<uint64_t> number;

  [[nodiscard]] unsigned file() const { return bits == 1 ? 0 : std::countr_zero(bits / 8); }
  [[nodiscard]] std::string text() const {
    return number ? fmt::format("{:#x}", *number) : fmt::format("%{}{}", "phrd"[file()], index);
  }
  [[nodiscard]] uint64_t get(const Thread& thread) const { return number.value_or(thread.values[file()][index]); }
  void set(Thread& thread, uint64_t value) const { thread.values[file()][index] = cut(value, bits); }
};

struct Line {
  std::string ptx;
  std::function<void(Thread&)> run = [](Thread&) {};
};

// The sources are extended to 64 bits by the instruction's type.
struct Inputs {
  uint64_t a, b, c;
  bool sign;

  [[nodiscard]] bool less() const { return sign ? with_sign(a, 64) < with_sign(b, 64) : a < b; }
};

uint64_t shifted_right(Inputs x) {
  const uint64_t places = cut(x.b, 32);
  return x.sign ? with_sign(x.a, 64) >> std::min<uint64_t>(places, 63) : places < 64 ? x.a >> places : 0;
}

struct Operation {
  const char* name;
  std::string_view kinds;    // The letters that its type may start with.
  std::string_view sources;  // Each has the type's size (t), twice that (w), or is a count (n) or a predicate (p).
  uint64_t (*meaning)(Inputs);
};

const std::vector<Operation> operations{
    {"mov", "b", "t", [](Inputs x) { return x.a; }},
    {"add", "su", "tt", [](Inputs x) { return x.a + x.b; }},
    {"add", "su", "tt", [](Inputs x) { return x.a + x.b; }},
    {"sub", "su", "tt", [](Inputs x) { return x.a - x.b; }},
    {"neg", "s", "t", [](Inputs x) { return -x.a; }},
    {"abs", "s", "t", [](Inputs x) { return with_sign(x.a, 64) < 0 ? -x.a : x.a; }},
    {"mul.lo", "su", "tt", [](Inputs x) { return x.a * x.b; }},
    {"mad.lo", "su", "ttt", [](Inputs x) { return x.a * x.b + x.c; }},
    {"mad.wide", "su", "ttw", [](Inputs x) { return x.a * x.b + x.c; }},
    {"min", "su", "tt", [](Inputs x) { return x.less() ? x.a : x.b; }},
    {"max", "su", "tt", [](Inputs x) { return x.less() ? x.b : x.a; }},
    {"div", "u", "tt", [](Inputs x) { return x.b == 0 ? ~uint64_t{0} : x.a / x.b; }},
    {"and", "b", "tt", [](Inputs x) { return x.a & x.b; }},
    {"or", "b", "tt", [](Inputs x) { return x.a | x.b; }},
    {"xor", "b", "tt", [](Inputs x) { return x.a ^ x.b; }},
    {"not", "b", "t", [](Inputs x) { return ~x.a; }},
    {"shl", "b", "tn", [](Inputs x) { return cut(x.b, 32) < 64 ? x.a << cut(x.b, 32) : 0; }},
    {"shr", "sub", "tn", shifted_right},
    {"selp", "b", "ttp", [](Inputs x) { return x.c != 0 ? x.a : x.b; }},
};

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {
    emit(
        ".local .align 16 .b8 own[32]; .shared .align 16 .b8 all[2048]; .reg .b32 %space<2>, %at;"
        "mov.u32 %space0, own; mov.u32 %space1, all; mad.lo.u32 %space1, %t, 32, %space1;");
    for (unsigned at = 0; at < memory_bytes; at += 8)
      emit(fmt::format("st.local.b64 [%space0+{0}], 0; st.shared.b64 [%space1+{0}], 0;", at));
    for (const unsigned bits : {16, 32, 64, 1}) {
      for (unsigned index = 0; index < registers; ++index) start({bits, index});
    }
    sequence(0, 20 + below(30));
    for (const unsigned bits : {16, 32, 64, 1}) {
      for (unsigned index = 0; index < registers; index += 1 + below(2)) digest({bits, index});
    }
    emit(fmt::format("mov.u32 %v, {};", sum.text()));
  }

  [[nodiscard]] std::string body() const {
    std::string text;
    for (const Line& line : lines_) text += line.ptx + "\n";
    return text;
  }

  [[nodiscard]] uint32_t result(uint32_t index) const {
    Thread thread;
    sum.set(thread, index);
    while (thread.next < lines_.size()) lines_[thread.next++].run(thread);
    return static_cast<uint32_t>(sum.get(thread));
  }

 private:
  static constexpr Place sum{32, registers + counters};  // It starts as the thread's index.

  unsigned below(size_t count) { return static_cast<unsigned>(random_() % count); }
  unsigned any_size() { return std::array{16U, 32U, 32U, 32U, 64U, 64U}[below(6)]; }

  Place number(unsigned bits) {
    const uint64_t power = uint64_t{1} << below(bits);
    const std::array<uint64_t, 9> choices{0, 1, ~uint64_t{0}, power, power - 1, -power, 31, below(70), random_()};
    return {bits, 0, cut(choices[below(choices.size())], bits)};
  }

  Place target(unsigned bits) {
    const Place place{bits, below(registers)};
    return latest_[place.file()] = place;
  }

  // Often the latest result, so that there are chains to fuse.
  Place value(unsigned bits) {
    const Place any{bits, below(registers + (bits == 32 ? loop_depth_ : 0))};
    return below(2) == 0 ? latest_[any.file()] : any;
  }

  Place source(unsigned bits) { return bits != 1 && below(3) == 0 ? number(bits) : value(bits); }

  void emit(std::string ptx) { lines_.push_back({std::move(ptx)}); }

  void assign(const std::string& mnemonic, const Place& to, const std::vector<Place>& from,
              const std::function<uint64_t(uint64_t, uint64_t, uint64_t)>& meaning) {
    std::string ptx = mnemonic + " " + to.text();
    for (const Place& place : from) ptx += ", " + place.text();
    lines_.push_back({ptx + ";", [=](Thread& thread) {
                        const auto at = [&](size_t index) { return index < from.size() ? from[index].get(thread) : 0; };
                        to.set(thread, meaning(at(0), at(1), at(2)));
                      }});
  }

  // A register starts as a constant, as the same in every thread, or as different in each.
  void start(const Place& place) {
    if (place.bits == 1) return compare(place);
    const unsigned kind = below(4);
    const uint64_t factor = kind == 0 ? 0 : *number(place.bits).number;
    const uint64_t addend = *number(place.bits).number;
    lines_.push_back(
        {fmt::format("mov.u32 {4}, %t; cvt.u{0}.u32 {1}, %{5}; mad.lo.u{0} {1}, {1}, {2:#x}, {3:#x};", place.bits,
                     place.text(), factor, addend, sum.text(), kind == 1 ? 'n' : 't'),
         [=](Thread& thread) { place.set(thread, (kind == 1 ? argument : sum.get(thread)) * factor + addend); }});
  }

  void digest(const Place& place) {
    const std::string word = place.bits == 1    ? "selp.b32 %r100, 1, 0, {0};"
                             : place.bits == 64 ? "mov.b64 {{%r100, %r101}}, {0}; mad.lo.u32 %r100, %r101, 7, %r100;"
                                                : "cvt.u32.u{1} %r100, {0};";
    lines_.push_back(
        {fmt::format(fmt::runtime(word + "mad.lo.u32 {2}, {2}, 33, %r100;"), place.text(), place.bits, sum.text()),
         [=](Thread& thread) {
           sum.set(thread, sum.get(thread) * 33 + place.get(thread) + (place.get(thread) >> 32) * 7);
         }});
  }

  void operate() {
    const Operation& operation = operations[below(operations.size())];
    const bool widens = operation.sources.ends_with('w');
    const unsigned bits = widens ? std::min(any_size(), 32U) : any_size();
    const char kind = operation.kinds[below(operation.kinds.size())];
    const bool sign = kind == 's';
    std::vector<Place> from;
    for (const char role : operation.sources)
      from.push_back(source(role == 't' ? bits : role == 'w' ? 2 * bits : role == 'n' ? 32 : 1));
    const unsigned second_bits = from.size() > 1 ? from[1].bits : bits;
    assign(fmt::format("{}.{}{}", operation.name, kind, bits), target(widens ? 2 * bits : bits), from,
           [=, meaning = operation.meaning](uint64_t a, uint64_t b, uint64_t c) {
             return meaning({extended(a, bits, sign), extended(b, second_bits, sign), c, sign});
           });
  }

  void convert() {
    const Place from = value(any_size());
    const Place to = target(any_size());
    const unsigned read = std::max(from.bits >> below(3), 8U);
    const unsigned written = std::max(to.bits >> below(2), 8U);
    const bool from_signed = below(2) == 0;
    const bool to_signed = below(2) == 0;
    assign(
        fmt::format("cvt.{}{}.{}{}", "us"[to_signed], written, "us"[from_signed], read), to, {from},
        [=](uint64_t a, uint64_t, uint64_t) { return extended(extended(a, read, from_signed), written, to_signed); });
  }

  void join_words() {
    const std::vector from{source(64), source(64), Place{32, 0, 32}, Place{32, 0, 32}};
    assign("bfi.b64", target(64), from, [](uint64_t a, uint64_t b, uint64_t) { return a << 32U | cut(b, 32); });
  }

  void compare(const Place& to) {
    const unsigned bits = any_size();
    const bool sign = below(2) == 0;
    const unsigned relation = below(6);
    const Place a = value(bits);
    assign(fmt::format("setp.{}.{}{}", std::array{"eq", "ne", "lt", "le", "gt", "ge"}[relation], "us"[sign], bits), to,
           {a, below(4) == 0 ? Place{bits, 0, 0} : source(bits)}, [=](uint64_t x, uint64_t y, uint64_t) {
             const bool less = Inputs{extended(x, bits, sign), extended(y, bits, sign), 0, sign}.less();
             return std::array{x == y, x != y, less, less || x == y, !less && x != y, !less}[relation];
           });
  }

  void combine_predicates() {
    const std::vector from{value(1), value(1)};
    const unsigned which = below(4);
    assign(std::array{"and.pred", "or.pred", "xor.pred", "not.pred"}[which], target(1),
           which == 3 ? std::vector{from[0]} : from,
           [=](uint64_t a, uint64_t b, uint64_t) { return std::array{a & b, a | b, a ^ b, ~a}[which]; });
  }

  // At a constant offset, from a place that may vary, in its own space or through a generic address.
  void access() {
    const unsigned space = below(2);
    const unsigned bits = any_size();
    const unsigned bytes = std::max(bits / 8 >> below(2), 1U);
    const unsigned offset = below(memory_bytes / 2 / bytes) * bytes;
    const unsigned mask = below(2) * (memory_bytes / 2);
    const bool loads = below(2) == 0;
    const bool sign = below(2) == 0;
    const bool generic = below(4) == 0;
    const Place index = value(32);
    const Place data = loads ? target(bits) : value(bits);
    const char* name = space == 0 ? ".local" : ".shared";
    emit(fmt::format("and.b32 %at, {}, {}; add.u32 %at, %at, %space{}; cvt.u64.u32 %d19, %at; cvta{}.u64 %d19, %d19;",
                     index.text(), mask, space, name));
    lines_.push_back(
        {fmt::format(fmt::runtime(loads ? "ld{0}.{1}{2} {3}, [{4}+{5}];" : "st{0}.{1}{2} [{4}+{5}], {3};"),
                     generic ? "" : name, "us"[sign], 8 * bytes, data.text(), generic ? "%d19" : "%at", offset),
         [=](Thread& thread) {
           std::byte* at = &thread.memory[space][(index.get(thread) & mask) + offset];
           uint64_t held = data.get(thread);
           loads ? std::memcpy(&held, at, bytes) : std::memcpy(at, &held, bytes);
           if (loads) data.set(thread, extended(held, 8 * bytes, sign));
         }});
  }

  void instruction() {
    const unsigned kind = below(20);
    if (kind < 11) return operate();
    if (kind < 13) return compare({1, latest_[0].index = below(registers)});
    if (kind < 15) return convert();
    if (kind < 18) return access();
    return kind == 18 || below(2) == 0 ? combine_predicates() : join_words();
  }

  unsigned new_label() {
    labels_.push_back(0);
    return static_cast<unsigned>(labels_.size() - 1);
  }

  void place_label(unsigned label) {
    labels_[label] = lines_.size();
    emit(fmt::format("L{}:", label));
  }

  void jump(unsigned label, const Place& condition, bool when) {
    const std::string guard = condition.number ? "" : fmt::format("@{}{} ", when ? "" : "!", condition.text());
    lines_.push_back({fmt::format("{}bra L{};", guard, label), [=, this](Thread& thread) {
                        if ((condition.get(thread) != 0) == when) thread.next = labels_[label];
                      }});
  }

  void choose(unsigned depth) {
    const unsigned otherwise = new_label();
    const unsigned after = new_label();
    const Place condition = value(1);
    jump(otherwise, condition, below(2) == 0);
    exits_.push_back(after);
    sequence(depth + 1, 1 + below(4));
    const bool has_second_arm = below(2) == 0;
    if (has_second_arm) jump(after, {1, 0, 1}, true);
    place_label(otherwise);
    if (has_second_arm) sequence(depth + 1, 1 + below(4));
    exits_.pop_back();
    place_label(after);
  }

  // The counter goes from near zero, up or down, for up to 8 rounds.
  void loop(unsigned depth) {
    const Place counter{32, registers + loop_depth_};
    const Place bound{32, 0, cut(below(8) - uint64_t{4}, 32)};
    const int64_t step = std::array{1, 1, 2, -1, -3}[below(5)];
    const Place rounds = source(32);
    const Place again{1, registers};
    const unsigned top = new_label();
    const unsigned after = new_label();
    assign("and.b32", counter, {rounds, {32, 0, 7}}, [](uint64_t a, uint64_t b, uint64_t) { return a & b; });
    assign("mad.lo.s32", counter, {counter, {32, 0, cut(-step, 32)}, bound},
           [](uint64_t a, uint64_t b, uint64_t c) { return a * b + c; });
    place_label(top);
    exits_.push_back(after);
    ++loop_depth_;
    sequence(depth + 1 + below(3), 1 + below(5));
    --loop_depth_;
    exits_.pop_back();
    assign("add.s32", counter, {counter, {32, 0, cut(step, 32)}},
           [](uint64_t a, uint64_t b, uint64_t) { return a + b; });
    assign(step > 0 ? "setp.lt.s32" : "setp.gt.s32", again, {counter, bound},
           [=](uint64_t a, uint64_t b, uint64_t) { return (with_sign(b, 32) - with_sign(a, 32)) * step > 0; });
    jump(top, again, true);
    place_label(after);
  }

  void sequence(unsigned depth, unsigned length) {
    for (unsigned count = 0; count < length; ++count) {
      const unsigned kind = depth < counters ? below(16) : 15;
      if (kind < 2) {
        choose(depth);
      } else if (kind == 2) {
        loop(depth);
      } else if (kind == 3 && !exits_.empty()) {
        const unsigned label = exits_[below(exits_.size())];
        jump(label, value(1), true);
      } else {
        instruction();
      }
    }
  }

  std::mt19937_64 random_;
  std::vector<Line> lines_;
  std::vector<size_t> labels_;   // Where each is among the lines.
  std::vector<unsigned> exits_;  // The labels after the statements that are open.
  std::array<Place, 4> latest_{Place{1}, Place{16}, Place{32}, Place{64}};
  unsigned loop_depth_ = 0;
};

TEST(RandomPtx, ComputesWhatItsLinesSay) {
  static uint32_t seed = 0;
  for (int count = 0; count < 300 && !HasFailure(); ++count) {
    const Generator program(++seed);
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, program.body()));
    expect_results({{kernel_around(program.body()), "test.ptx"}},
                   [&](uint32_t thread) { return program.result(thread); }, argument,
                   {.max_registers = seed % 4 == 0 ? 16U : 255U});
  }
}

}  // namespace
}  // namespace warpsim::isa::ptx
