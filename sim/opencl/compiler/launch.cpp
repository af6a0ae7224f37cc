#include "sim/opencl/compiler/launch.h"

#include <algorithm>
#include <bit>

#include "isa/abi.h"
#include "isa/lanes.h"

namespace warpsim::opencl {
namespace {

// 0 if there is none.
uint32_t largest_divisor(uint64_t size, uint32_t most, uint32_t multiple_of) {
  uint32_t divisor = most / multiple_of * multiple_of;
  while (divisor != 0 && size % divisor != 0) divisor -= multiple_of;
  return divisor;
}

}  // namespace

std::array<uint32_t, 7> driver_registers(uint32_t dimensions, const Sizes& offset) {
  std::array<uint32_t, 7> registers{};
  std::ranges::copy(std::bit_cast<std::array<uint32_t, 6>>(offset), registers.begin());
  registers.back() = dimensions;
  return registers;
}

isa::Dim3 choose_block(const Sizes& global, uint32_t most_threads) {
  constexpr uint32_t usual_threads = 256;
  constexpr uint32_t deepest_block = 64;
  const uint32_t most = std::clamp(most_threads, 1U, usual_threads);
  isa::Dim3 block{largest_divisor(global[0], most, isa::warp_size)};
  if (block.x == 0) block.x = largest_divisor(global[0], most, 1);
  block.y = largest_divisor(global[1], most / block.x, 1);
  block.z = largest_divisor(global[2], std::min(most / block.x / block.y, deepest_block), 1);
  return block;
}

uint64_t place_local(const isa::Kernel& kernel, uint32_t& dynamic_bytes, uint64_t bytes) {
  // An array's size is a multiple of its type's alignment. Kernels also cast to the widest access, of 16 bytes.
  constexpr uint64_t widest_access = 16;
  constexpr uint64_t largest_type = 128;
  constexpr uint64_t beyond_any_gpu = 1U << 30U;
  const uint64_t alignment = std::clamp(bytes & -bytes, widest_access, largest_type);
  const uint64_t start = isa::abi::shared_start + kernel.shared_bytes;
  const uint64_t address = (start + dynamic_bytes + alignment - 1) / alignment * alignment;
  dynamic_bytes = static_cast<uint32_t>(std::min(address - start + std::min(bytes, beyond_any_gpu), beyond_any_gpu));
  return address;
}

}  // namespace warpsim::opencl
