#include "tests/sim/exec/bench.h"

#include <cstring>

#include "isa/text.h"
#include "isa/vector_targets.h"
#include "sim/exec/functional.h"

// After the choice of targets.
#include <hwy/targets.h>

namespace warpsim::exec::test {

Words words_of(uint32_t count, const std::function<uint32_t(uint32_t)>& value) {
  Words words(count);
  for (uint32_t i = 0; i < count; ++i) words[i] = value(i);
  return words;
}

void on_each_target(const std::function<void()>& body) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

Bench::Bench(Core::Mode mode) : mode_(mode) {
  environment.print = [this](std::string_view text) { printed += text; };
}

Address Bench::upload(const Words& words, const std::string& name) {
  const size_t bytes = words.size() * sizeof(uint32_t);
  const Address address = environment.memory.allocate(bytes, Allocation::Kind::device, name).value();
  std::memcpy(environment.memory.bytes(address, bytes).data(), words.data(), bytes);
  return address;
}

Words Bench::download(Address address) const {
  const Allocation& allocation = *environment.memory.find(address);
  Words words(allocation.size / sizeof(uint32_t));
  std::memcpy(words.data(), allocation.host, allocation.size);
  return words;
}

void Bench::launch(const std::string& text, const Shape& shape, const std::vector<uint64_t>& arguments) {
  Module module(isa::parse_text(text + "\n exit", "test.isa"), environment.memory);
  const std::span bytes = std::as_bytes(std::span(arguments));
  Launch launch(environment,
                {&module.kernel(0), shape.grid, shape.block, 0, {bytes.begin(), bytes.end()}, shape.cooperative}, 1);
  if (mode_ == Core::Mode::timed) return run_timed(launch);
  if (!FunctionalRun(environment, launch, shape.grid.count(), 0).advance(instruction_limit))
    throw Fault(Fault::Kind::limit, "limit");
}

void Bench::run_timed(Launch& launch) {
  constexpr uint64_t window = 16;
  std::deque<Core> storage;
  std::vector<Core*> cores;
  for (uint32_t sm = 0; sm < launch.request().grid.count(); ++sm) {
    cores.push_back(&storage.emplace_back(environment, sm));
    cores.back()->start_block(launch, sm, {});
  }
  const auto finished = [](const Core* core) { return core->blocks()[0]->live_warps() == 0; };
  uint64_t instructions = 0;
  for (uint64_t start = 0; !std::ranges::all_of(cores, finished); start += window) {
    const uint64_t before = instructions;
    for (size_t i = 0; i < cores.size(); ++i) {
      Core& core = *cores[last_sm_first ? cores.size() - 1 - i : i];
      for (uint64_t cycle = start; cycle < start + window; ++cycle) {
        for (Warp& warp : core.blocks()[0]->warps()) {
          if (warp.status != Warp::Status::running) continue;
          core.step(warp, cycle);
          ++instructions;
          const Step& step = core.record();
          accesses.insert(accesses.end(), step.accesses.begin(), step.accesses.begin() + step.access_count);
          if (step.deferred && warp.status == Warp::Status::running) core.hold(warp);  // In place of a scoreboard.
          core.record().clear();
        }
      }
    }
    if (instructions == before) throw deadlock(cores);
    if (instructions > instruction_limit) throw Fault(Fault::Kind::limit, "limit");
    apply_logs(cores);
  }
}

Words Bench::run(const std::string& body, const Shape& shape, Address data) {
  const Address out = upload(Words(shape.grid.count() * shape.block.count()), "out");
  const std::string start = R"(.kernel _Z4testPjS_(u64 out, u64 data) .shared 4096
    s2r r0, tid_x
    s2r r1, ctaid_x
    mad.lo.u32 r0, r1, ntid_x, r0
    mad.wide.u32 r62:63, r0, 4, out
    mov.b32 r1, c[0][0x28]
    mov.b64 r2:3, data
    mov.b32 r4, 0
    bra body_
    end: st.global.b32 [r62:63], r4
    exit
    body_:
)";
  launch(start + body + "\n bra end", shape, {out, data});
  return download(out);
}

std::optional<Fault> Bench::fault_of(const std::string& body, const Shape& shape, Address data) {
  try {
    run(body, shape, data);
  } catch (const Fault& fault) {
    return fault;
  }
  return std::nullopt;
}

}  // namespace warpsim::exec::test
