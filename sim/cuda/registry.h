// The device code that a program and its libraries register as they start, and load only when they use it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "isa/binary/fat_binary.h"
#include "sim/cuda/abi.h"
#include "sim/gpu/device.h"

namespace warpsim::cuda {

// The device code of one translation unit or, with -rdc, of all that were linked together.
struct Binary {
  struct Entry {
    const void* host;  // What stands for it in host code.
    const char* name;
  };
  struct Managed {
    void** pointer;  // Host code reaches the variable through this.
    const char* name;
  };

  const abi::FatBinaryWrapper* wrapper = nullptr;
  std::vector<Entry> kernels;
  std::vector<Entry> variables;
  std::vector<Managed> managed;
  bool complete = false;
  exec::Module* module = nullptr;  // Once loaded.
};

// A kernel, with what the program has set for it.
struct Function {
  exec::Module* module = nullptr;
  size_t index = 0;
  std::optional<uint32_t> max_dynamic_shared_bytes;
  std::optional<uint32_t> preferred_carveout_pct;
  std::optional<uint32_t> cache_carveout_pct;  // From cudaFuncSetCacheConfig, which the other overrides.

  [[nodiscard]] const isa::Signature& signature() const { return module->program().kernels()[index]; }
  // Lowers it, the first time.
  [[nodiscard]] const exec::LoadedKernel& loaded() const { return module->kernel(index); }
};

// Finds kernels and variables by their host addresses.
class Loader {
 public:
  Loader(std::list<Binary>& binaries, gpu::Device& device, isa::CodeChoice code)
      : binaries_(binaries), device_(device), code_(code) {}

  exec::Module& load(Binary& binary);
  // An address that was not registered fails the call.
  Function& function(const void* host);
  exec::Module::Symbol variable(const void* host);

  [[nodiscard]] bool has_managed() const { return has_managed_; }

  // For a library that is being unloaded: another may take its addresses.
  void forget(const Binary& binary);
  // Variables get their initial values again.
  void reset();

 private:
  std::list<Binary>& binaries_;
  gpu::Device& device_;
  isa::CodeChoice code_;
  std::unordered_map<const void*, Function> functions_;
  bool has_managed_ = false;
};

}  // namespace warpsim::cuda
