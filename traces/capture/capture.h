// One launch with all that it can see, so that it can be run again with no host program.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "isa/binary/fat_binary.h"
#include "sim/exec/launch.h"

namespace warpsim::capture {

// A run of bytes in global memory.
struct Extent {
  exec::Address address = 0;
  uint64_t size = 0;
};

// What the launch left in an allocation.
struct Digest {
  Extent extent;
  uint64_t hash = 0;  // XXH3, of 64 bits.
};

// How the launch went when it was captured.
struct Original {
  std::string version;  // Of warpsim.
  std::string gpu;
  uint64_t launch = 0;  // Its number in its process.
  std::optional<uint64_t> cold_cycles;
  std::vector<Digest> results;  // Of each allocation that it changed. None if it failed, or other work overlapped it.
};

struct Capture {
  std::vector<isa::Kernel> kernels;  // The code that ran, and then the same kernel by the other route, if there is one.
  exec::LaunchRequest request;       // With no kernel.
  std::optional<uint32_t> preferred_carveout_pct;
  uint32_t stack_limit = 0;
  uint64_t heap_limit = 0;

  exec::Module::Symbols symbols;
  exec::Module::Symbol constant_bank;
  std::vector<std::optional<exec::Texture>> textures;  // By handle, less one.
  std::vector<exec::Placement> placements;
  std::vector<Extent> extents;  // Memory is zero outside them.
  std::string bytes;            // Theirs, one after another.

  Original original;
};

// Of a launch that is about to start. It has only the code that is to run.
Capture take(const exec::Environment& environment, const exec::LaunchRequest& request);
// The same kernel by the other code route, if it can be had and would see the same variables.
std::optional<isa::Kernel> by_other_route(const exec::LoadedKernel& loaded);

// Of every live allocation, by address.
std::vector<Digest> digests_of(const exec::Memory& memory);
// Whether the memory holds what the digest was made of.
bool holds(const exec::Memory& memory, const Digest& digest);

// The kernel, as a program of its own. `automatic` is the route that ran. Throws std::invalid_argument, with no place.
std::unique_ptr<isa::Program> program_of(const Capture& capture, isa::CodeChoice code);
// Makes a new device's environment what the launch found, and loads `program`, from program_of, on it.
// Throws std::invalid_argument, with no place.
std::unique_ptr<exec::Module> restore(const Capture& capture, std::unique_ptr<isa::Program> program,
                                      exec::Environment& environment);

}  // namespace warpsim::capture
