#include "traces/capture/capture.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <stdexcept>

#include "sim/config/input.h"

namespace warpsim::capture {
namespace {

class OneKernel final : public isa::Program {
 public:
  explicit OneKernel(isa::Kernel kernel) : kernel_(std::move(kernel)), signatures_{kernel_.signature} {}

  [[nodiscard]] const std::vector<isa::Variable>& variables() const override { return variables_; }
  [[nodiscard]] const std::vector<isa::Signature>& kernels() const override { return signatures_; }
  [[nodiscard]] isa::Kernel lower(size_t /*index*/) const override { return kernel_; }

 private:
  isa::Kernel kernel_;
  std::vector<isa::Signature> signatures_;
  std::vector<isa::Variable> variables_;
};

// Leaving out the zeros keeps a large allocation that is barely used from costing its size, here and in a replay.
void add_extents(const exec::Allocation& allocation, std::vector<Extent>& extents) {
  constexpr uint64_t piece_bytes = 64U << 10U;
  for (uint64_t offset = 0; offset < allocation.size; offset += piece_bytes) {
    const char* const piece = reinterpret_cast<const char*>(allocation.host + offset);
    const uint64_t size = std::min(piece_bytes, allocation.size - offset);
    if (piece[0] == 0 && std::memcmp(piece, piece + 1, size - 1) == 0) continue;
    if (offset == 0 || extents.empty() || extents.back().address + extents.back().size != allocation.address + offset)
      extents.push_back({allocation.address + offset});
    extents.back().size += size;
  }
}

// Code finds a constant by its offset, and anything else by its name.
bool sees_same_variables(const isa::Program& other, const isa::Kernel& kernel, const exec::Module& module) {
  const auto is_in_place = [&](const isa::Variable& variable) {
    const std::optional<exec::Module::Symbol> symbol = module.symbol(variable.name);
    return variable.space != isa::Variable::Space::constant ||
           (symbol && symbol->address == module.constant_bank().address + variable.bank_offset);
  };
  const auto is_defined = [&](const isa::Relocation& relocation) {
    return module.symbol(relocation.symbol).has_value();
  };
  return std::ranges::all_of(other.variables(), is_in_place) && std::ranges::all_of(kernel.relocations, is_defined);
}

[[noreturn]] void refuse_layout(exec::Address address) {
  throw std::invalid_argument(
      fmt::format("the capture is damaged: its memory at {:#x} is not laid out as a GPU's can be", address));
}

void restore_memory(const Capture& capture, exec::Memory& memory) {
  double needed = 0;
  for (const auto& [allocation, before, after] : capture.placements) {
    const bool in_dram =
        allocation.kind == exec::Allocation::Kind::device || allocation.kind == exec::Allocation::Kind::managed;
    if (allocation.live && in_dram && !memory.on_heap(allocation.address))
      needed += static_cast<double>(allocation.size);
  }
  if (needed > static_cast<double>(memory.capacity())) {
    throw std::invalid_argument(fmt::format("its {:.0f} bytes do not fit in the GPU's {} (dram.size)", needed,
                                            config::format_size(memory.capacity())));
  }
  for (const exec::Placement& placement : capture.placements) {
    const exec::Allocation& allocation = placement.allocation;
    if (!memory.restore(placement)) refuse_layout(allocation.address);
    if (allocation.live) memory.note_written(allocation.address, allocation.size);
  }
  const char* from = capture.bytes.data();
  for (const auto& [address, size] : capture.extents) {
    const std::span<std::byte> to = memory.bytes(address, size);
    if (to.empty()) refuse_layout(address);
    std::memcpy(to.data(), from, size);
    from += size;
  }
  const auto [address, size] = capture.constant_bank;
  if (memory.bytes(address, size).size() != size) refuse_layout(address);
}

// A new table gives out its handles in order.
void restore_textures(const Capture& capture, exec::Textures& textures) {
  for (const std::optional<exec::Texture>& texture : capture.textures) {
    const auto [image, sampler] = texture.value_or(exec::Texture{});
    textures.create(image, sampler);
  }
  for (size_t index = 0; index < capture.textures.size(); ++index) {
    if (!capture.textures[index]) textures.destroy(index + 1);
  }
}

}  // namespace

Capture take(const exec::Environment& environment, const exec::LaunchRequest& request) {
  const exec::Module& module = *request.kernel->module;
  Capture capture{.kernels = {request.kernel->kernel},
                  .request = request,
                  .stack_limit = environment.stack_limit,
                  .heap_limit = environment.heap_limit,
                  .symbols = module.symbols(),
                  .constant_bank = module.constant_bank(),
                  .textures = environment.textures.all(),
                  .placements = environment.memory.placements()};
  capture.request.kernel = nullptr;
  for (const exec::Placement& placement : capture.placements) {
    if (placement.allocation.live) add_extents(placement.allocation, capture.extents);
  }
  capture.bytes.reserve(std::transform_reduce(capture.extents.begin(), capture.extents.end(), uint64_t{0}, std::plus(),
                                              std::mem_fn(&Extent::size)));
  for (const auto& [address, size] : capture.extents)
    capture.bytes.append(reinterpret_cast<const char*>(environment.memory.bytes(address, size).data()), size);
  return capture;
}

std::optional<isa::Kernel> by_other_route(const exec::LoadedKernel& loaded) try {
  const std::unique_ptr<isa::Program> other = loaded.module->program().by_other_route();
  if (!other) return std::nullopt;
  const auto found = std::ranges::find(other->kernels(), loaded.kernel.signature.name, &isa::Signature::name);
  if (found == other->kernels().end()) return std::nullopt;
  isa::Kernel kernel = other->lower(found - other->kernels().begin());
  if (kernel.route == loaded.kernel.route || !sees_same_variables(*other, kernel, *loaded.module)) return std::nullopt;
  return kernel;
} catch (const std::invalid_argument&) {
  return std::nullopt;  // The binary lacks that code, or a tool to read it is missing.
}

std::vector<Digest> digests_of(const exec::Memory& memory) {
  std::vector<Digest> digests;
  for (const exec::Placement& placement : memory.placements()) {
    const exec::Allocation& allocation = placement.allocation;
    if (allocation.live)
      digests.push_back({{allocation.address, allocation.size}, XXH3_64bits(allocation.host, allocation.size)});
  }
  return digests;
}

bool holds(const exec::Memory& memory, const Digest& digest) {
  const std::span<const std::byte> bytes = memory.bytes(digest.extent.address, digest.extent.size);
  return XXH3_64bits(bytes.data(), bytes.size()) == digest.hash;
}

std::unique_ptr<isa::Program> program_of(const Capture& capture, isa::CodeChoice code) {
  const isa::Kernel& ran = capture.kernels.front();
  const bool has_routes = ran.route == isa::Route::ptx || ran.route == isa::Route::machine;
  if (code == isa::CodeChoice::automatic || !has_routes) return std::make_unique<OneKernel>(ran);
  const bool machine = code == isa::CodeChoice::machine;
  const auto found =
      std::ranges::find(capture.kernels, machine ? isa::Route::machine : isa::Route::ptx, &isa::Kernel::route);
  if (found == capture.kernels.end()) {
    throw std::invalid_argument(fmt::format("the capture has no {}; capture the launch again with --code {}",
                                            machine ? "machine code" : "code from PTX", machine ? "machine" : "ptx"));
  }
  return std::make_unique<OneKernel>(*found);
}

std::unique_ptr<exec::Module> restore(const Capture& capture, std::unique_ptr<isa::Program> program,
                                      exec::Environment& environment) {
  environment.stack_limit = capture.stack_limit;
  environment.heap_limit = capture.heap_limit;
  restore_memory(capture, environment.memory);
  restore_textures(capture, environment.textures);
  return std::make_unique<exec::Module>(std::move(program), capture.symbols, capture.constant_bank);
}

}  // namespace warpsim::capture
