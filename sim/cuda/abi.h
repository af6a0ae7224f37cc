// The structures of the CUDA runtime's binary interface, laid out as NVIDIA's headers have them.
// Where toolkit 13 has added reserved space at the end of one, it is left out, so that either's is safe to write.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "isa/program.h"

namespace warpsim::cuda {

// A program's handles are pointers to these.
struct Array;
struct Event;
struct Graph;
struct MipmappedArray;
struct Node;
struct Pool;
struct Stream;

using isa::Dim3;
using HostFunction = void (*)(void*);

namespace abi {

struct FatBinaryWrapper {
  int magic;
  int version;
  const void* image;
  const void* const* linked_from;  // In version 2: the images that -rdc linked, and then a null.
};

struct Extent {
  size_t width;
  size_t height;
  size_t depth;
};

struct Position {
  size_t x;
  size_t y;
  size_t z;
};

struct PitchedPointer {
  void* pointer;
  size_t pitch;
  size_t width;
  size_t height;
};

enum class CopyKind : int { host_to_host, host_to_device, device_to_host, device_to_device, inferred };

// Either an array or a pointer. Widths and x count an array's elements, or else bytes.
struct CopySide {
  Array* array;
  Position position;
  PitchedPointer memory;
};

struct CopyParameters {
  CopySide from;
  CopySide to;
  Extent extent;
  CopyKind kind;
};

struct PeerCopyParameters {
  CopySide from;
  int from_device;
  CopySide to;
  int to_device;
  Extent extent;
};

struct FillParameters {
  void* to;
  size_t pitch;
  unsigned value;
  unsigned element_bytes;
  size_t width;
  size_t height;
};

enum class MemoryType : int { unregistered, host, device, managed };

struct PointerAttributes {
  MemoryType type;
  int device;
  const void* device_pointer;
  const void* host_pointer;
};

struct Location {
  enum class Type : int { none, device, host, host_numa, host_numa_current };

  Type type;
  int id;
};

struct PoolProperties {
  int allocation_type;
  int handle_types;
  Location location;
  void* security;
  size_t max_bytes;
  std::array<char, 56> reserved;
};

struct ChannelFormat {
  enum class Kind : int { signed_int, unsigned_int, floating, none };

  std::array<int, 4> bits;
  Kind kind;
};

struct Resource {
  enum class Type : int { array, mipmapped_array, linear, pitched };

  Type type;
  void* storage;  // An Array, a MipmappedArray or device memory.
  ChannelFormat format;
  size_t width;  // In bytes if linear, in texels if pitched.
  size_t height;
  size_t pitch;
};

struct ResourceView {
  int format;
  Extent extent;
  unsigned first_level;
  unsigned last_level;
  unsigned first_layer;
  unsigned last_layer;
};

struct TextureDescription {
  std::array<int, 3> address_modes;
  int linear_filter;
  int normalized_values;
  int srgb;
  std::array<float, 4> border;
  int normalized_coordinates;
  unsigned max_anisotropy;
  int linear_between_levels;
  float level_bias;
  float min_level;
  float max_level;
  int disable_trilinear_optimization;
  int seamless_cube;
};

struct FunctionAttributes {
  size_t shared_bytes;
  size_t constant_bytes;
  size_t local_bytes;
  int max_threads;
  int registers;
  int ptx_version;
  int binary_version;
  int caches_in_l1;
  int max_dynamic_shared_bytes;
  int preferred_carveout_pct;
  std::array<int, 22> clusters_and_reserved;
};

enum class LaunchAttributeId : int {
  cooperative = 2,
  cluster_size = 4,
  programmatic_event = 7,
  priority = 8,
  completion_event = 12,
  device_updatable = 13,
  preferred_carveout = 14,
};

// A union, whose members are read from its first words.
struct alignas(8) LaunchAttributeValue {
  std::array<int, 16> words;
};

struct LaunchAttribute {
  LaunchAttributeId id;
  LaunchAttributeValue value;
};

struct LaunchConfiguration {
  Dim3 grid;
  Dim3 block;
  size_t shared_bytes;
  Stream* stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

struct KernelParameters {
  const void* function;
  Dim3 grid;
  Dim3 block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;
};

struct HostParameters {
  HostFunction function;
  void* data;
};

struct AllocationParameters {
  PoolProperties pool;
  const void* access;
  size_t access_count;
  size_t bytes;
  void* pointer;
};

struct CopyNodeParameters {
  std::array<int, 4> flags_and_reserved;
  CopyParameters parameters;
};

enum class NodeType : int { kernel, copy, fill, host, graph, empty, wait, record, allocate = 10, free };

struct NodeParameters {
  NodeType type;
  std::array<int, 3> reserved;
  union {
    KernelParameters kernel;
    CopyNodeParameters copy;
    FillParameters fill;
    HostParameters host;
    const Graph* graph;
    Event* event;
    AllocationParameters allocation;
    void* pointer;
  };
};

struct EdgeData {
  std::array<unsigned char, 8> ports_and_type;  // All zero for an ordinary edge.
};

struct InstantiateParameters {
  unsigned long long flags;
  Stream* upload_stream;
  Node* error_node;
  int result;
};

struct UpdateResult {
  enum class Code : int { success, error, topology_changed, node_type_changed };

  Code code;
  Node* node;
  Node* from_node;
};

enum class CaptureMode : int { global, this_thread, relaxed };
enum class CaptureStatus : int { none, active, invalidated };

}  // namespace abi
}  // namespace warpsim::cuda
