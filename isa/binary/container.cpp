// The container's layout is unpublished. This follows what nvcc 12 and 13 write.
#include "isa/binary/container.h"

#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace warpsim::isa::binary {
namespace {

struct Header {
  static constexpr uint32_t expected_magic = 0xba55ed50;

  uint32_t magic;
  uint16_t version;
  uint16_t header_size;
  uint64_t entries_size;
};

struct EntryHeader {
  static constexpr uint64_t lz4_flag = 0x2000;
  static constexpr uint64_t zstd_flag = 0x8000;
  static constexpr uint64_t specific_flag = 0x100000;

  Entry::Kind kind;
  uint16_t version;
  uint32_t header_size;
  uint64_t padded_size;
  uint32_t compressed_size;
  uint32_t options_at;  // Where in this header a Range gives ptxas's options; 0 for none.
  uint32_t code_version;
  uint32_t architecture;
  uint32_t name_offset;
  uint32_t name_size;
  uint64_t flags;
  uint64_t reserved;
  uint64_t decompressed_size;
};

struct Range {
  uint32_t offset;
  uint32_t size;
};

Header read_header(Bytes container) {
  const auto header = container.read<Header>(0);
  if (header.magic != Header::expected_magic) {
    throw std::invalid_argument(fmt::format("not a CUDA fat binary: it starts with {:#010x}", header.magic));
  }
  return header;
}

Entry read_entry(Bytes header_bytes, Bytes payload) {
  const auto header = header_bytes.read<EntryHeader>(0);
  Entry entry{.kind = header.kind,
              .architecture = header.architecture,
              .specific = (header.flags & EntryHeader::specific_flag) != 0,
              .payload = payload,
              .size = payload.size()};
  if (header.kind == Entry::Kind::ptx && header.options_at != 0) {
    const auto options = header_bytes.read<Range>(header.options_at);
    entry.assembler_options = header_bytes.slice(options.offset, options.size).string_at(0);
  }
  if ((header.flags & (EntryHeader::lz4_flag | EntryHeader::zstd_flag)) != 0) {
    const bool lz4 = (header.flags & EntryHeader::lz4_flag) != 0;
    entry.compression = lz4 ? Entry::Compression::lz4 : Entry::Compression::zstd;
    entry.payload = payload.slice(0, header.compressed_size);
    entry.size = header.decompressed_size;
  }
  return entry;
}

// Whether the payload could hold as much as the header says, so that a damaged header is refused before it costs
// memory.
bool has_credible_size(const Entry& entry) {
  constexpr uint64_t limit = std::numeric_limits<int>::max();
  // A byte of LZ4 adds at most 255 to a match, and a zstd block of 4 bytes repeats one at most 128 Ki times.
  constexpr uint64_t best_lz4_ratio = 255;
  constexpr uint64_t best_zstd_ratio = ZSTD_BLOCKSIZE_MAX / 4;
  const std::string_view packed = entry.payload.view();
  const uint64_t ratio = entry.compression == Entry::Compression::lz4 ? best_lz4_ratio : best_zstd_ratio;
  return packed.size() <= limit && entry.size <= std::min(limit, ratio * packed.size());
}

std::string decompress(const Entry& entry) {
  const std::string_view packed = entry.payload.view();
  if (!has_credible_size(entry)) {
    throw std::invalid_argument(
        fmt::format("the {} code is corrupt: its {} bytes cannot hold {}", entry.target(), packed.size(), entry.size));
  }
  std::string data(entry.size, '\0');
  const size_t written = entry.compression == Entry::Compression::zstd
                             ? ZSTD_decompress(data.data(), data.size(), packed.data(), packed.size())
                             : LZ4_decompress_safe(packed.data(), data.data(), static_cast<int>(packed.size()),
                                                   static_cast<int>(data.size()));
  if (written == data.size()) return data;
  throw std::invalid_argument(fmt::format("the {} code is corrupt: it does not decompress", entry.target()));
}

// PTX runs on any later GPU, unless it is specific to its own. Machine code runs only on its own.
bool runs(const Entry& entry) {
  return entry.architecture == simulated_architecture ||
         (entry.kind == Entry::Kind::ptx && entry.architecture < simulated_architecture && !entry.specific);
}

}  // namespace

std::string Entry::contents() const {
  std::string data = compression == Compression::none ? std::string(payload.view()) : decompress(*this);
  if (kind == Kind::ptx) data.resize(Bytes(data).string_at(0).size());
  return data;
}

std::string Entry::target() const {
  const char* prefix = kind == Kind::ptx ? "compute" : kind == Kind::cubin ? "sm" : "lto";
  return fmt::format("{}_{}{}", prefix, architecture, specific ? "a" : "");
}

uint64_t container_size(const void* header) {
  const Header fields = read_header(Bytes({static_cast<const char*>(header), sizeof(Header)}));
  return fields.header_size + fields.entries_size;
}

std::vector<Entry> read_entries(Bytes container) {
  const Header header = read_header(container);
  const Bytes body = container.slice(header.header_size, header.entries_size);
  std::vector<Entry> entries;
  for (uint64_t offset = 0; offset < body.size();) {
    const auto sizes = body.read<EntryHeader>(offset);
    const Bytes entry_header = body.slice(offset, sizes.header_size);
    entries.push_back(read_entry(entry_header, body.slice(offset + sizes.header_size, sizes.padded_size)));
    offset += sizes.header_size + sizes.padded_size;
  }
  return entries;
}

std::vector<Entry> best_entries(const std::vector<Entry>& entries, Entry::Kind kind) {
  const auto rank = [](const Entry& entry) { return std::pair(entry.architecture, entry.specific); };
  std::vector<Entry> best;
  for (const Entry& entry : entries) {
    if (entry.kind != kind || !runs(entry)) continue;
    if (!best.empty() && rank(best.front()) < rank(entry)) best.clear();
    if (best.empty() || rank(best.front()) == rank(entry)) best.push_back(entry);
  }
  return best;
}

}  // namespace warpsim::isa::binary
