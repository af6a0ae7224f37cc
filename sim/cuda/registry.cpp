// Loads registered device code, and finds its kernels and variables.
#include "sim/cuda/registry.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <utility>

#include "sim/cuda/toolkit.h"

namespace warpsim::cuda {
namespace {

// The program or library that holds it.
std::string file_of(const Binary& binary) {
  Dl_info info{};
  return dladdr(binary.wrapper, &info) != 0 ? info.dli_fname : program_invocation_name;
}

std::vector<std::span<const std::byte>> images_of(const abi::FatBinaryWrapper& wrapper) {
  constexpr int linked_version = 2;
  std::vector images{isa::fat_binary_at(wrapper.image)};
  if (wrapper.version == linked_version && wrapper.linked_from != nullptr) {
    for (const auto* part = wrapper.linked_from; *part != nullptr; ++part) images.push_back(isa::fat_binary_at(*part));
  }
  return images;
}

exec::Module::Symbol symbol_of(const exec::Module& module, const char* name) {
  const auto symbol = module.symbol(name);
  if (!symbol) throw Failure{Error::invalid_symbol, fmt::format("the device code has no variable {}", name)};
  return *symbol;
}

}  // namespace

exec::Module& Loader::load(Binary& binary) {
  if (binary.module == nullptr) {
    binary.module = &device_.load(isa::load_fat_binary(images_of(*binary.wrapper), file_of(binary), code_));
    has_managed_ |= !binary.managed.empty();
    for (const auto& [pointer, name] : binary.managed) {
      if (const auto symbol = binary.module->symbol(name)) *pointer = std::bit_cast<void*>(symbol->address);
    }
  }
  return *binary.module;
}

Function& Loader::function(const void* host) {
  if (const auto known = functions_.find(host); known != functions_.end()) return known->second;
  for (Binary& binary : binaries_) {
    if (!binary.complete) continue;
    const auto entry = std::ranges::find(binary.kernels, host, &Binary::Entry::host);
    if (entry == binary.kernels.end()) continue;
    exec::Module& module = load(binary);
    const auto& kernels = module.program().kernels();
    const auto kernel = std::ranges::find(kernels, std::string_view(entry->name), &isa::Signature::name);
    if (kernel == kernels.end()) continue;
    return functions_[host] = Function{&module, static_cast<size_t>(kernel - kernels.begin())};
  }
  throw Failure{host == nullptr ? Error::invalid_device_function : toolkit.not_a_kernel,
                "the function is not a kernel of this program"};
}

exec::Module::Symbol Loader::variable(const void* host) {
  require(host != nullptr, Error::invalid_symbol);
  for (Binary& binary : binaries_) {
    if (!binary.complete) continue;
    for (const auto& [address, name] : binary.variables) {
      if (address == host) return symbol_of(load(binary), name);
    }
    for (const auto& [pointer, name] : binary.managed) {
      if (*pointer == host) return symbol_of(load(binary), name);
    }
  }
  throw Failure{Error::invalid_symbol,
                "the symbol is not a __device__ or __constant__ variable; pass the variable itself"};
}

void Loader::forget(const Binary& binary) {
  std::erase_if(functions_, [&](const auto& entry) { return entry.second.module == binary.module; });
}

void Loader::reset() {
  functions_.clear();
  for (Binary& binary : binaries_) {
    // Host code asks only once for its managed variables to be loaded.
    if (std::exchange(binary.module, nullptr) != nullptr && !binary.managed.empty()) load(binary);
  }
}

}  // namespace warpsim::cuda
