// Device properties and attributes, from the configuration.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <vector>

#include "isa/abi.h"
#include "isa/lanes.h"
#include "sim/config/device_parameters.h"
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

using namespace config;
using isa::warp_size;

// How cudaDeviceProp holds a fact: as an int, as a size_t, or as an int that toolkit 13 has dropped.
enum class Field : uint8_t { number, size, before_13 };
using enum Field;

struct Fact {
  int attribute;  // A cudaDeviceAttr, or 0.
  uint64_t value;
  Field field = number;
};

constexpr size_t name_bytes = 256;
constexpr size_t first_fact_offset = 288;
// After the last fact are only features that this device lacks, so those fields and attributes are all 0.
constexpr size_t ints_after_last_fact = 71;
constexpr int last_attribute = 147;

std::vector<Fact> launch_facts(const Config& config) {
  const auto threads = static_cast<uint32_t>(config[block::max_threads]);
  return {
      {0, config[dram::size], size},                 // totalGlobalMem
      {8, config[shared::default_limit], size},      // sharedMemPerBlock
      {12, config[sm::registers]},                   // regsPerBlock
      {10, warp_size},                               // warpSize
      {11, INT32_MAX, size},                         // memPitch
      {1, threads},                                  // maxThreadsPerBlock
      {2, std::min(gpu::largest_block.x, threads)},  // maxThreadsDim[0]
      {3, std::min(gpu::largest_block.y, threads)},  // maxThreadsDim[1]
      {4, std::min(gpu::largest_block.z, threads)},  // maxThreadsDim[2]
      {5, gpu::largest_grid.x},                      // maxGridSize[0]
      {6, gpu::largest_grid.y},                      // maxGridSize[1]
      {7, gpu::largest_grid.z},                      // maxGridSize[2]
      {13, config[sm::clock] * 1000, before_13},     // clockRate
      {9, isa::abi::bank_bytes, size},               // totalConstMem
      {75, config[sm::compute_capability] / 10},     // major
      {76, config[sm::compute_capability] % 10},     // minor
      {14, texture_alignment, size},                 // textureAlignment
      {51, texture_pitch_alignment, size},           // texturePitchAlignment
      {15, 1, before_13},                            // deviceOverlap
      {16, config[sm::count]},                       // multiProcessorCount
      {17, 0, before_13},                            // kernelExecTimeoutEnabled
      {18, 0},                                       // integrated
      {19, 1},                                       // canMapHostMemory
      {20, 0, before_13},                            // computeMode
  };
}

// An H100's.
std::vector<Fact> texture_facts() {
  return {
      {21, 131072},                        // maxTexture1D
      {77, 32768},                         // maxTexture1DMipmap
      {69, max_linear_texels, before_13},  // maxTexture1DLinear
      {22, 131072},                        // maxTexture2D[0]
      {23, 65536},                         // maxTexture2D[1]
      {73, 32768},                         // maxTexture2DMipmap[0]
      {74, 32768},                         // maxTexture2DMipmap[1]
      {70, 131072},                        // maxTexture2DLinear[0]
      {71, 65000},                         // maxTexture2DLinear[1]
      {72, 2097120},                       // maxTexture2DLinear[2]
      {45, 32768},                         // maxTexture2DGather[0]
      {46, 32768},                         // maxTexture2DGather[1]
      {24, 16384},                         // maxTexture3D[0]
      {25, 16384},                         // maxTexture3D[1]
      {26, 16384},                         // maxTexture3D[2]
      {47, 8192},                          // maxTexture3DAlt[0]
      {48, 8192},                          // maxTexture3DAlt[1]
      {49, 32768},                         // maxTexture3DAlt[2]
      {52, 32768},                         // maxTextureCubemap
      {42, 32768},                         // maxTexture1DLayered[0]
      {43, 2048},                          // maxTexture1DLayered[1]
      {27, 32768},                         // maxTexture2DLayered[0]
      {28, 32768},                         // maxTexture2DLayered[1]
      {29, 2048},                          // maxTexture2DLayered[2]
      {53, 32768},                         // maxTextureCubemapLayered[0]
      {54, 2046},                          // maxTextureCubemapLayered[1]
      {55, 32768},                         // maxSurface1D
      {56, 131072},                        // maxSurface2D[0]
      {57, 65536},                         // maxSurface2D[1]
      {58, 16384},                         // maxSurface3D[0]
      {59, 16384},                         // maxSurface3D[1]
      {60, 16384},                         // maxSurface3D[2]
      {61, 32768},                         // maxSurface1DLayered[0]
      {62, 2048},                          // maxSurface1DLayered[1]
      {63, 32768},                         // maxSurface2DLayered[0]
      {64, 32768},                         // maxSurface2DLayered[1]
      {65, 2048},                          // maxSurface2DLayered[2]
      {66, 32768},                         // maxSurfaceCubemap
      {67, 32768},                         // maxSurfaceCubemapLayered[0]
      {68, 2046},                          // maxSurfaceCubemapLayered[1]
      {30, texture_alignment, size},       // surfaceAlignment
  };
}

std::vector<Fact> memory_facts(const Config& config) {
  return {
      {31, 1},                                                                   // concurrentKernels
      {32, 0},                                                                   // ECCEnabled
      {33, 0},                                                                   // pciBusID
      {34, 0},                                                                   // pciDeviceID
      {50, 0},                                                                   // pciDomainID
      {35, 0},                                                                   // tccDriver
      {40, 2},                                                                   // asyncEngineCount
      {41, 1},                                                                   // unifiedAddressing
      {36, config[dram::clock] * 1000, before_13},                               // memoryClockRate
      {37, config[dram::channels] * config[dram::bus_bits]},                     // memoryBusWidth
      {38, config[l2::size]},                                                    // l2CacheSize
      {108, 0},                                                                  // persistingL2CacheMaxSize
      {39, config[sm::sub_cores] * config[sm::warps_per_sub_core] * warp_size},  // maxThreadsPerMultiProcessor
      {78, 1},                                                                   // streamPrioritiesSupported
      {79, 1},                                                                   // globalL1CacheSupported
      {80, 1},                                                                   // localL1CacheSupported
      {81, std::ranges::max(config[shared::carveouts]), size},                   // sharedMemPerMultiprocessor
      {82, config[sm::registers]},                                               // regsPerMultiprocessor
      {83, 1},                                                                   // managedMemory
      {84, 0},                                                                   // isMultiGpuBoard
      {85, 0},                                                                   // multiGpuBoardGroupID
      {86, 0},                                                                   // hostNativeAtomicSupported
      {87, 2, before_13},                                                        // singleToDoublePrecisionPerfRatio
      {88, 0},                                                                   // pageableMemoryAccess
      {89, 1},                                                                   // concurrentManagedAccess
      {90, 1},                                                                   // computePreemptionSupported
      {91, 1},                                                                   // canUseHostPointerForRegisteredMem
      {95, 1},                                                                   // cooperativeLaunch
      {96, 0, before_13},                                                        // cooperativeMultiDeviceLaunch
      {97, max_shared_bytes_per_block(config), size},                            // sharedMemPerBlockOptin
      {100, 0},                               // pageableMemoryAccessUsesHostPageTables
      {101, 0},                               // directManagedMemAccessFromHost
      {106, config[sm::max_blocks]},          // maxBlocksPerMultiProcessor
      {109, 0},                               // accessPolicyMaxWindowSize
      {111, config[shared::reserved], size},  // reservedSharedMemPerBlock
      {99, 1},                                // hostRegisterSupported
      {112, 0},                               // sparseCudaArraySupported
      {113, 1},                               // hostRegisterReadOnlySupported
      {114, 0},                               // timelineSemaphoreInteropSupported
      {115, 1},                               // memoryPoolsSupported
  };
}

// In the order of cudaDeviceProp.
std::vector<Fact> facts_of(const Config& config) {
  std::vector<Fact> facts;
  for (const auto& part : {launch_facts(config), texture_facts(), memory_facts(config)}) {
    facts.insert(facts.end(), part.begin(), part.end());
  }
  return facts;
}

int as_int(uint64_t value) { return static_cast<int>(std::min<uint64_t>(value, INT32_MAX)); }

template <class T>
void append(std::vector<char>& bytes, T value) {
  const size_t offset = (bytes.size() + sizeof value - 1) / sizeof value * sizeof value;
  bytes.resize(offset + sizeof value);
  std::memcpy(&bytes[offset], &value, sizeof value);
}

std::vector<char> properties_of(const Config& config) {
  std::vector<char> bytes(first_fact_offset);
  std::snprintf(bytes.data(), name_bytes, "warpsim %s", config.name().c_str());
  for (const Fact& fact : facts_of(config)) {
    if (fact.field == size) {
      append(bytes, size_t{fact.value});
    } else if (fact.field == number || toolkit.version < 13000) {
      append(bytes, as_int(fact.value));
    }
  }
  bytes.resize(bytes.size() + (ints_after_last_fact * sizeof(int)));
  return bytes;
}

}  // namespace

extern "C" {

Error cudaGetDeviceProperties(char* properties, int device) {
  return query([&](Runtime& runtime) {
    require_device(device);
    std::ranges::copy(properties_of(runtime.device.config()), &given(properties));
  });
}

Error cudaGetDeviceProperties_v2(char* properties, int device) { return cudaGetDeviceProperties(properties, device); }

Error cudaDeviceGetAttribute(int* value, int attribute, int device) {
  return query([&](Runtime& runtime) {
    require_device(device);
    require(attribute > 0 && attribute <= last_attribute);
    const std::vector<Fact> facts = facts_of(runtime.device.config());
    const auto fact = std::ranges::find(facts, attribute, &Fact::attribute);
    given(value) = fact == facts.end() ? 0 : as_int(fact->value);
  });
}

}  // extern "C"
}  // namespace warpsim::cuda
