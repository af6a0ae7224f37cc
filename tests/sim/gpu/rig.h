// Runs kernels in the ISA's text form on a device, for tests.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "isa/text.h"
#include "sim/gpu/device.h"

namespace warpsim::gpu {

// A kernel's parameters are `out` and `in`: the addresses of two zeroed buffers.
class Rig {
 public:
  static constexpr uint64_t buffer_bytes = 1U << 20U;

  explicit Rig(const std::vector<std::string>& changes = {}, Options options = {}, const std::string& gpu = "tiny")
      : device(config::Config::load(gpu, changes), std::move(options)), out(allocate()), in(allocate()) {}

  // `head` goes before the kernel.
  exec::LaunchRequest request(const std::string& body, uint32_t threads = 32, uint32_t blocks = 1,
                              const std::string& head = "") {
    const std::string text = head + "\n.kernel test(u64 out, u64 in) .shared 4096\n" + body + "\nexit\n";
    exec::LaunchRequest made{&device.load(isa::parse_text(text, "test.isa")).kernel(0), {blocks}, {threads}};
    const std::array arguments{out, in};
    const auto bytes = std::as_bytes(std::span(arguments));
    made.arguments.assign(bytes.begin(), bytes.end());
    return made;
  }

  stats::LaunchRecord run(const exec::LaunchRequest& launch) {
    device.launch(default_stream, launch);
    device.synchronize();
    return device.launches().back();
  }

  stats::Timing time(const std::string& body, uint32_t threads = 32, uint32_t blocks = 1,
                     const std::string& head = "") {
    return run(request(body, threads, blocks, head)).timing.value();
  }

  // A second run, which finds its data in L2.
  stats::Timing time_warm(const std::string& body, uint32_t threads = 32) {
    const exec::LaunchRequest launch = request(body, threads);
    run(launch);
    return run(launch).timing.value();
  }

  std::vector<uint32_t> output(size_t words) {
    std::vector<uint32_t> values(words);
    std::memcpy(values.data(), device.environment().memory.bytes(out, words * 4).data(), words * 4);
    return values;
  }

  Device device;
  exec::Address out;
  exec::Address in;

 private:
  exec::Address allocate() {
    return device.environment().memory.allocate(buffer_bytes, exec::Allocation::Kind::device).value();
  }
};

// Without the fixed cost of the launch.
inline uint64_t body_cycles(const stats::Timing& timing) { return timing.cycles - timing.launch_cycles; }

inline std::string repeated(const std::string& lines, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += lines + "\n";
  return text;
}

}  // namespace warpsim::gpu
