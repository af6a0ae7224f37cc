// Allocates and frees a program's memory.
#include "sim/cuda/storage.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/cuda/error.h"

namespace warpsim::cuda {

void* Storage::allocate(Block block, const std::function<void()>& make_room) {
  if (block.bytes == 0) return nullptr;
  Pool* pool = block.pool.get();
  require(pool == nullptr || pool->max_bytes == 0 || block.bytes <= pool->max_bytes - pool->used_bytes,
          Error::out_of_memory, "the pool is full");
  auto address = memory().allocate(block.bytes, block.kind);
  if (!address && make_room) {
    make_room();
    address = memory().allocate(block.bytes, block.kind);
  }
  if (!address) {
    throw Failure{Error::out_of_memory, fmt::format("{} bytes do not fit in what is left of dram.size", block.bytes)};
  }
  if (pool != nullptr) {
    pool->used_bytes += block.bytes;
    pool->most_bytes = std::max(pool->most_bytes, pool->used_bytes);
  }
  shared_with_host_ |= block.kind != Kind::device;
  blocks_[pointer_to(*address)] = std::move(block);
  return pointer_to(*address);
}

void Storage::register_host(void* start, uint64_t bytes, unsigned flags) {
  require(start != nullptr && bytes > 0);
  const exec::Allocation* known = memory().find(address_of(start));
  require(known == nullptr || known->kind == Kind::registered);
  require(memory().register_host(start, bytes), Error::already_registered);
  shared_with_host_ = true;
  blocks_[start] = {Kind::registered, bytes, flags};
}

const Storage::Block* Storage::block_at(const void* pointer) const {
  const auto found = blocks_.find(pointer);
  return found == blocks_.end() ? nullptr : &found->second;
}

void Storage::disown(const void* pointer) {
  const Block& block = given(block_at(pointer));
  if (block.pool) block.pool->used_bytes -= block.bytes;
  blocks_.erase(pointer);
}

void Storage::free_all() {
  while (!blocks_.empty()) {
    const void* pointer = blocks_.begin()->first;
    disown(pointer);
    release(pointer);
  }
}

uint64_t Storage::graph_bytes() const {
  uint64_t bytes = 0;
  for (const auto& [pointer, block] : blocks_) bytes += block.in_graph ? block.bytes : 0;
  return bytes;
}

exec::TexelFormat texel_format(const abi::ChannelFormat& format) {
  using Kind = abi::ChannelFormat::Kind;
  if (format.kind > Kind::none) refuse("packed, planar or block-compressed texture formats");
  const int bits = format.bits[0];
  const auto channels = std::ranges::find(format.bits, 0) - format.bits.begin();
  const bool floating = format.kind == Kind::floating;
  require(format.kind != Kind::none && (bits == 32 || bits == 16 || (bits == 8 && !floating)) && channels != 3 &&
              std::ranges::count(format.bits, bits) == channels && std::ranges::count(format.bits, 0) == 4 - channels,
          Error::invalid_channel_descriptor, "a texel has 1, 2 or 4 equal channels of 8, 16 or 32 bits");
  using Texel = exec::TexelFormat::Kind;
  const auto integer = format.kind == Kind::signed_int ? Texel::signed_int : Texel::unsigned_int;
  return {floating ? Texel::floating : integer, static_cast<uint8_t>(bits), static_cast<uint8_t>(channels)};
}

}  // namespace warpsim::cuda
