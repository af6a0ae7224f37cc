// Random programs with no races give the same results timed, functional, and worked out on the host.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <functional>
#include <random>

#include "isa/ptx/ptx.h"
#include "tests/sim/gpu/rig.h"

namespace warpsim::gpu {
namespace {

constexpr uint32_t values = 20;  // A thread's live registers: enough to spill, under the least limit.
constexpr uint32_t block_threads = 96;
constexpr uint32_t blocks = 3;
constexpr uint32_t threads = block_threads * blocks;
constexpr uint32_t bins = 8;

struct Thread {
  std::array<uint32_t, values> value;
  std::array<uint32_t, 4> local;
  uint32_t own_word;
};

struct State {
  std::array<Thread, threads> thread;
  std::array<uint32_t, bins> sums{};
};

// The threads that run a statement.
using Active = std::vector<uint32_t>;

struct Statement {
  std::string ptx;
  std::function<void(State&, const Active&)> run;
};

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  // `together`: every thread of a block gets here, so it may have barriers and shuffles.
  Statement sequence(int depth, bool together) {
    std::vector<Statement> parts;
    std::string ptx;
    for (uint32_t count = (depth == 0 ? 16 : 1) + below(4); count-- > 0;) {
      ptx += parts.emplace_back(statement(depth, together)).ptx;
    }
    return {ptx, [parts](State& state, const Active& active) {
              for (const Statement& part : parts) part.run(state, active);
            }};
  }

 private:
  uint32_t below(uint32_t bound) { return random_() % bound; }

  static Statement for_each(std::string ptx, const std::function<void(Thread&, State&)>& run) {
    return {std::move(ptx), [run](State& state, const Active& active) {
              for (const uint32_t id : active) run(state.thread[id], state);
            }};
  }

  Statement statement(int depth, bool together) {
    const uint32_t kind = below(12);
    if (kind < 2 && depth < 3) return branch(depth);
    if (kind == 2 && depth < 3) return loop(depth, together && below(2) == 0);
    if (kind < 5 && together) return exchange();
    return kind < 8 ? access() : arithmetic();
  }

  Statement arithmetic() {
    using Operation = std::pair<const char*, uint32_t (*)(uint32_t, uint32_t)>;
    static constexpr std::array<Operation, 6> operations{{
        {"add.u32", [](uint32_t a, uint32_t b) { return a + b; }},
        {"sub.u32", [](uint32_t a, uint32_t b) { return a - b; }},
        {"xor.b32", [](uint32_t a, uint32_t b) { return a ^ b; }},
        {"max.u32", [](uint32_t a, uint32_t b) { return std::max(a, b); }},
        {"mul.lo.u32", [](uint32_t a, uint32_t b) { return a * b; }},
        {"mul.hi.u32", [](uint32_t a, uint32_t b) { return static_cast<uint32_t>(uint64_t{a} * b >> 32U); }},
    }};
    const Operation operation = operations[below(operations.size())];
    const uint32_t to = below(values);
    const uint32_t a = below(values);
    const uint32_t b = below(values);
    return for_each(fmt::format("{0} %t, %v{1}, %v{2}; add.u32 %v{3}, %v{3}, %t;\n", operation.first, a, b, to),
                    [=](Thread& t, State&) { t.value[to] += operation.second(t.value[a], t.value[b]); });
  }

  // Swaps a value with a word of the thread's own, or adds it to a sum, whose order does not matter.
  Statement access() {
    const uint32_t v = below(values);
    const uint32_t index = below(values);
    switch (below(3)) {
      case 0:
        return for_each(fmt::format("ld.global.u32 %t, [%own]; st.global.u32 [%own], %v{0}; mov.u32 %v{0}, %t;\n", v),
                        [=](Thread& t, State&) { std::swap(t.value[v], t.own_word); });
      case 1:
        return for_each(fmt::format("and.b32 %t, %v{1}, 3; mad.wide.u32 %a, %t, 4, %array; ld.local.u32 %t, [%a];\n"
                                    "st.local.u32 [%a], %v{0}; mov.u32 %v{0}, %t;\n",
                                    v, index),
                        [=](Thread& t, State&) { std::swap(t.value[v], t.local[t.value[index] % 4]); });
      default:
        return for_each(
            fmt::format("and.b32 %t, %v{}, {}; mad.wide.u32 %a, %t, 4, %out; red.global.add.u32 [%a], %v{};\n", index,
                        bins - 1, v),
            [=](Thread& t, State& state) { state.sums[t.value[index] % bins] += t.value[v]; });
    }
  }

  // Each thread takes a value from another, by a shuffle or through shared memory.
  Statement exchange() {
    const uint32_t v = below(values);
    const uint32_t flip = below(32);
    const bool shuffle = below(2) == 0;
    return {shuffle
                ? fmt::format("shfl.sync.bfly.b32 %v{0}, %v{0}, {1}, 31, -1;\n", v, flip)
                : fmt::format(
                      "mad.lo.u32 %t, %lane, 4, %tile; st.shared.u32 [%t], %v{0}; bar.sync 0;\n"
                      "sub.u32 %t, {1}, %lane; mad.lo.u32 %t, %t, 4, %tile; ld.shared.u32 %v{0}, [%t]; bar.sync 0;\n",
                      v, block_threads - 1),
            [=](State& state, const Active& active) {
              const State before = state;
              for (const uint32_t id : active) {
                const uint32_t mirror = id - id % block_threads + (block_threads - 1 - id % block_threads);
                state.thread[id].value[v] = before.thread[shuffle ? id ^ flip : mirror].value[v];
              }
            }};
  }

  Statement branch(int depth) {
    const uint32_t a = below(values);
    const uint32_t b = below(values);
    const Statement then = sequence(depth + 1, false);
    const Statement otherwise = sequence(depth + 1, false);
    return {fmt::format("setp.ge.u32 %p, %v{0}, %v{1}; @%p bra ELSE{2};\n{3}bra END{2};\nELSE{2}:\n{4}END{2}:\n", a, b,
                        ++labels_, then.ptx, otherwise.ptx),
            [=](State& state, const Active& active) {
              std::array<Active, 2> sides;
              for (const uint32_t id : active)
                sides[state.thread[id].value[a] < state.thread[id].value[b] ? 0 : 1].push_back(id);
              then.run(state, sides[0]);
              otherwise.run(state, sides[1]);
            }};
  }

  // Three turns, or from none to three by a thread's own value.
  Statement loop(int depth, bool together) {
    const uint32_t v = below(values);
    const Statement body = sequence(depth + 1, together);
    return {fmt::format("and.b32 %n{0}, {1}, 3;\nTOP{2}: setp.eq.u32 %p, %n{0}, 0; @%p bra END{2};\n{3}sub.u32 %n{0}, "
                        "%n{0}, 1; bra TOP{2};\nEND{2}:\n",
                        depth, together ? "3" : fmt::format("%v{}", v), ++labels_, body.ptx),
            [=](State& state, Active active) {
              const State before = state;
              for (uint32_t turn = 0; turn < 3; ++turn) {
                std::erase_if(active, [&](uint32_t id) { return !together && before.thread[id].value[v] % 4 <= turn; });
                body.run(state, active);
              }
            }};
  }

  std::mt19937 random_;
  unsigned labels_ = 0;
};

uint32_t factor(uint32_t v) { return 2654435761U * (2 * v + 1); }

// The output is the sums, and then each thread's values.
std::string kernel_around(const std::string& body) {
  std::string start;
  std::string end;
  for (uint32_t v = 0; v < values; ++v) {
    start += fmt::format("mad.lo.u32 %v{0}, %id, {1}, {0};\n", v, factor(v));
    end += fmt::format("st.global.u32 [%a + {}], %v{};\n", 4 * (bins + v), v);
  }
  return fmt::format(R"(.version 8.0
.target sm_90
.address_size 64
.entry test(.param .u64 out, .param .u64 in) {{
.reg .b32 %v<{0}>, %n<3>, %t, %id, %lane, %tile; .reg .b64 %a, %out, %own, %array; .reg .pred %p;
.shared .u32 tile[{1}]; .local .align 16 .u32 array[4];
ld.param.u64 %out, [out]; ld.param.u64 %own, [in]; mov.u32 %tile, tile; mov.u64 %array, array;
mov.u32 %lane, %tid.x; mov.u32 %t, %ctaid.x; mad.lo.u32 %id, %t, {1}, %lane; mad.wide.u32 %own, %id, 4, %own;
st.local.v4.u32 [%array], {{%id, %id, %id, %id}};
{2}{3}mad.wide.u32 %a, %id, {4}, %out;
{5}}})",
                     values, block_threads, start, body, 4 * values, end);
}

std::vector<uint32_t> on_the_host(const Statement& body) {
  State state;
  Active all;
  for (uint32_t id = 0; id < threads; ++id) {
    state.thread[id] = {.local = {id, id, id, id}};
    for (uint32_t v = 0; v < values; ++v) state.thread[id].value[v] = id * factor(v) + v;
    all.push_back(id);
  }
  body.run(state, all);
  std::vector<uint32_t> output(state.sums.begin(), state.sums.end());
  for (const Thread& thread : state.thread) output.insert(output.end(), thread.value.begin(), thread.value.end());
  return output;
}

std::vector<uint32_t> simulated(Rig&& rig, const std::string& ptx, uint32_t registers) {
  exec::Module& module = rig.device.load(isa::ptx::parse({{ptx, "random.ptx"}}, {.max_registers = registers}));
  exec::LaunchRequest request = rig.request("", block_threads, blocks);
  request.kernel = &module.kernel(0);
  rig.run(request);
  return rig.output(bins + threads * values);
}

// --gtest_repeat draws more.
TEST(RandomPrograms, GiveTheSameResultsEveryWay) {
  static unsigned seed = 0;
  for (int count = 0; count < 25; ++count) {
    const Statement body = Generator(++seed).sequence(0, true);
    const std::string ptx = kernel_around(body.ptx);
    const std::vector<uint32_t> expected = on_the_host(body);
    ASSERT_TRUE(simulated(Rig({}, {.functional = true}), ptx, 255) == expected) << "functional, seed " << seed << "\n"
                                                                                << ptx;
    ASSERT_TRUE(simulated(Rig({}, {.threads = 1}, "h100"), ptx, 255) == expected) << "timed, seed " << seed << "\n"
                                                                                  << ptx;
    ASSERT_TRUE(simulated(Rig({"sm.divergence=stack"}), ptx, 16) == expected) << "spilling, seed " << seed << "\n"
                                                                              << ptx;
  }
}

}  // namespace
}  // namespace warpsim::gpu
