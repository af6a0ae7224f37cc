// The memory that a program has allocated, and how it did so.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "sim/cuda/abi.h"
#include "sim/exec/texture.h"
#include "sim/gpu/device.h"

namespace warpsim::cuda {

inline exec::Address address_of(const void* pointer) { return std::bit_cast<exec::Address>(pointer); }
inline void* pointer_to(exec::Address address) { return std::bit_cast<void*>(address); }

// cudaMallocPitch rounds rows up to this, and textures ask for it.
inline constexpr size_t texture_alignment = 512;
inline constexpr size_t texture_pitch_alignment = 32;
inline constexpr size_t max_linear_texels = size_t{1} << 28U;

// Stream-ordered allocation takes memory straight from the device, so a pool only keeps count.
struct Pool {
  exec::Allocation::Kind kind = exec::Allocation::Kind::device;
  std::map<int, uint64_t> settings;  // By cudaMemPoolAttr.
  uint64_t max_bytes = 0;            // 0 for no limit.
  uint64_t used_bytes = 0;
  uint64_t most_bytes = 0;
};

struct Array {
  exec::Image image;
  abi::ChannelFormat format{};
  abi::Extent extent{};  // As asked for: a dimension that it lacks is 0.
  unsigned flags = 0;
  bool is_level = false;  // Of a mipmapped array, which owns its memory.
};

struct MipmappedArray {
  Array whole;
  std::vector<Array*> levels;
};

class Storage {
 public:
  using Kind = exec::Allocation::Kind;

  struct Block {
    Kind kind = Kind::device;
    uint64_t bytes = 0;
    unsigned flags = 0;          // Of pinned or registered memory.
    std::shared_ptr<Pool> pool;  // Of a stream-ordered allocation.
    bool in_graph = false;       // A graph's allocation keeps its address for the next launch when it is freed.
  };

  explicit Storage(gpu::Device& device) : device_(device) {}

  [[nodiscard]] exec::Memory& memory() const { return device_.environment().memory; }

  // Null for no bytes. Fails the call if there is no room, even after `make_room`.
  void* allocate(Block block, const std::function<void()>& make_room = {});
  void register_host(void* start, uint64_t bytes, unsigned flags);
  // The block that starts at `pointer`, if any.
  [[nodiscard]] const Block* block_at(const void* pointer) const;
  // The program gives up the block now. Its memory lasts until `release`.
  void disown(const void* pointer);
  void release(const void* pointer) const { memory().free(address_of(pointer)); }
  // Both, for every block. No work may be queued.
  void free_all();
  [[nodiscard]] uint64_t graph_bytes() const;

  // Whether the host could see a kernel's writes without calling the runtime.
  [[nodiscard]] bool shared_with_host() const { return shared_with_host_; }

 private:
  gpu::Device& device_;
  std::map<const void*, Block> blocks_;
  bool shared_with_host_ = false;
};

// Fails the call for a format that textures cannot have.
exec::TexelFormat texel_format(const abi::ChannelFormat& format);

}  // namespace warpsim::cuda
