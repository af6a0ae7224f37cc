#include "sim/exec/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "isa/abi.h"
#include "isa/machine.h"

namespace warpsim::exec {
namespace {

namespace abi = isa::abi;

// The widest access. Banks and stacks are multiples of it.
constexpr uint32_t access_bytes = 16;

uint32_t local_bytes(const isa::Kernel& kernel, const Environment& environment) {
  return static_cast<uint32_t>(
      round_up(kernel.stack_bytes + (kernel.recursive ? environment.stack_limit : 0), access_bytes));
}

}  // namespace

Launch::Launch(Environment& environment, LaunchRequest request, uint64_t grid_id)
    : memory_(environment.memory),
      observers_(environment.observers),
      request_(std::move(request)),
      grid_id_(grid_id),
      local_bytes_(local_bytes(kernel(), environment)) {
  fill_launch_bank(environment.sm_count);
  const Module::Symbol constants = loaded().module->constant_bank();
  const std::span<const std::byte> module_bank = memory_.bytes(constants.address, constants.size);
  banks_[abi::module_bank].assign(module_bank.begin(), module_bank.end());
  banks_[abi::kernel_bank] = kernel().kernel_bank;
  banks_[abi::relocation_bank] = loaded().relocation_bank;
  for (std::vector<std::byte>& each : banks_) each.resize(round_up(each.size(), access_bytes));
  fill_pool();
  number_threads();
  notify(observers_, &Observer::launch_started, *this);
}

Launch::~Launch() {
  notify(observers_, &Observer::launch_ended, *this);
  memory_.free(launch_bank_copy_);
  memory_.free(grid_workspace_);
}

uint32_t Launch::shared_end() const {
  return abi::shared_start + kernel().shared_bytes + request_.dynamic_shared_bytes;
}

Module::Symbol Launch::bank_window(uint32_t number) const {
  if (number == abi::module_bank) return loaded().module->constant_bank();
  if (number != abi::launch_bank || launch_bank_copy_ == 0) return {};
  return {launch_bank_copy_, banks_[abi::launch_bank].size()};
}

Address Launch::allocate(uint64_t size, const char* name) {
  const std::optional<Address> address = memory_.allocate(size, Allocation::Kind::device, name);
  if (!address)
    throw std::invalid_argument(fmt::format("{}: the GPU's memory has no room for {}", kernel().signature.name, name));
  memory_.note_written(*address, size);
  return *address;
}

void Launch::fill_launch_bank(uint32_t sm_count) {
  std::vector<std::byte>& bytes = banks_[abi::launch_bank];
  const std::vector<std::byte>& arguments = request_.arguments;
  bytes.resize(
      round_up(abi::arguments + std::max<size_t>(arguments.size(), kernel().signature.argument_bytes()), access_bytes));
  if (loaded().points_to_arguments) launch_bank_copy_ = allocate(bytes.size(), "the kernel's arguments");
  // Cooperative groups keep a size and a counter there.
  if (request_.cooperative) grid_workspace_ = allocate(2 * sizeof(uint32_t), "the grid's barrier");

  const auto put = [&](uint32_t offset, const auto& value) { std::memcpy(&bytes[offset], &value, sizeof value); };
  put(abi::block_size, request_.block);
  put(abi::grid_size, request_.grid);
  put(abi::shared_window, uint64_t{isa::shared_window_high} << 32U);
  put(abi::local_window, uint64_t{isa::local_window_high} << 32U);
  put(abi::stack_top, local_bytes_);
  put(abi::dynamic_shared_bytes, request_.dynamic_shared_bytes);
  put(abi::grid_id, grid_id_);
  put(abi::environment_registers + sizeof(uint32_t), std::rotl(grid_workspace_, 32));
  put(abi::environment_registers + 3 * sizeof(uint32_t), request_.driver_registers);
  put(abi::module_bank_pointer, loaded().module->constant_bank().address);
  put(abi::sm_count, sm_count);
  put(abi::reserved_shared_bytes, abi::shared_start);
  put(abi::arguments_pointer, launch_bank_copy_ + abi::arguments);
  std::ranges::copy(arguments, bytes.begin() + abi::arguments);
  if (launch_bank_copy_ != 0) std::ranges::copy(bytes, memory_.bytes(launch_bank_copy_, bytes.size()).begin());
}

void Launch::fill_pool() {
  pool_ = loaded().decoded.pool;
  for (const isa::PoolConstant& constant : loaded().decoded.constants) {
    const std::span<const std::byte> bytes = bank(constant.bank);
    uint32_t word = 0;
    if (constant.offset < bytes.size()) {
      std::memcpy(&word, &bytes[constant.offset], std::min(sizeof word, bytes.size() - constant.offset));
    }
    pool_[constant.row].lane.fill(word);
  }
}

void Launch::number_threads() {
  const isa::Dim3 block = request_.block;
  thread_indices_.resize((block.count() + isa::warp_size - 1) / isa::warp_size);
  for (uint32_t thread = 0; thread < block.count(); ++thread) {
    const isa::Dim3 position = position_in(block, thread);
    std::array<isa::Row, 3>& rows = thread_indices_[thread / isa::warp_size];
    rows[0].lane[thread % isa::warp_size] = position.x;
    rows[1].lane[thread % isa::warp_size] = position.y;
    rows[2].lane[thread % isa::warp_size] = position.z;
  }
}

isa::Dim3 position_in(isa::Dim3 shape, uint64_t index) {
  return {static_cast<uint32_t>(index % shape.x), static_cast<uint32_t>(index / shape.x % shape.y),
          static_cast<uint32_t>(index / shape.x / shape.y)};
}

}  // namespace warpsim::exec
