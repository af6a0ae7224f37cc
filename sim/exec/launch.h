// What all the blocks of one kernel launch share.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "sim/exec/divergence.h"
#include "sim/exec/memory.h"
#include "sim/exec/module.h"
#include "sim/exec/texture.h"

namespace warpsim::exec {

// The device, as far as running code can tell.
struct Environment {
  explicit Environment(uint64_t memory_bytes) : memory(memory_bytes, &observers) {}

  Observers observers;
  Memory memory;
  Textures textures;
  uint32_t sm_count = 1;
  uint32_t warps_per_sm = 64;
  double cycles_per_nanosecond = 1;
  uint32_t stack_limit = 1024;        // Per thread, for kernels that recurse.
  uint64_t heap_limit = 8ULL << 20U;  // For device-side malloc.
  bool divergent_barriers = false;    // Threads may skip a __syncthreads() or meet at different ones, as on hardware.
  std::unique_ptr<DivergencePolicy> divergence = std::make_unique<DivergencePolicy>();
  // Whether the program has threads besides the one that waits for the device. Empty for no.
  std::function<bool()> host_may_act;
  std::function<void(std::string_view)> print;  // Takes device printf's output.

  // The resident blocks' registers and shared memory, which are densely used, and their stacks, which are not.
  Arena block_storage{reservable(1ULL << 36U, 16), Arena::Pages::huge};
  Arena stack_storage{reservable(1ULL << 38U, 16), Arena::Pages::small};
};

struct LaunchRequest {
  const LoadedKernel* kernel = nullptr;
  isa::Dim3 grid;
  isa::Dim3 block;
  uint32_t dynamic_shared_bytes = 0;
  std::vector<std::byte> arguments;
  bool cooperative = false;  // Its blocks may synchronise as a grid.
  // %envreg3 and those after it, in which OpenCL's driver says more about the grid.
  std::array<uint32_t, 7> driver_registers{};
};

// Where the thread or block with this number is: x runs fastest.
isa::Dim3 position_in(isa::Dim3 shape, uint64_t index);

// Made when the launch starts to run: it takes its copy of the constant banks then.
class Launch {
 public:
  Launch(Environment& environment, LaunchRequest request, uint64_t grid_id);
  ~Launch();
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  [[nodiscard]] const LaunchRequest& request() const { return request_; }
  [[nodiscard]] const LoadedKernel& loaded() const { return *request_.kernel; }
  [[nodiscard]] const isa::Kernel& kernel() const { return loaded().kernel; }
  [[nodiscard]] uint64_t grid_id() const { return grid_id_; }
  [[nodiscard]] uint32_t warps_per_block() const { return static_cast<uint32_t>(thread_indices_.size()); }
  [[nodiscard]] uint32_t local_bytes_per_thread() const { return local_bytes_; }
  // One past the last valid shared address.
  [[nodiscard]] uint32_t shared_end() const;

  // Empty if there is no such bank.
  [[nodiscard]] std::span<std::byte> bank(uint64_t number) {
    return number < banks_.size() ? std::span<std::byte>(banks_[number]) : std::span<std::byte>();
  }
  // Where a bank's copy in global memory is, if it has one.
  [[nodiscard]] Module::Symbol bank_window(uint32_t number) const;
  [[nodiscard]] isa::Row* pool() { return pool_.data(); }
  [[nodiscard]] const std::array<isa::Row, 3>& thread_indices(uint32_t warp) const { return thread_indices_[warp]; }

 private:
  void fill_launch_bank(uint32_t sm_count);
  void fill_pool();
  void number_threads();
  Address allocate(uint64_t size, const char* name);

  Memory& memory_;
  const Observers& observers_;
  LaunchRequest request_;
  uint64_t grid_id_;
  uint32_t local_bytes_;
  Address launch_bank_copy_ = 0;
  Address grid_workspace_ = 0;
  std::array<std::vector<std::byte>, 5> banks_;
  std::vector<isa::Row> pool_;
  std::vector<std::array<isa::Row, 3>> thread_indices_;
};

}  // namespace warpsim::exec
