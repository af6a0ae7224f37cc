// The fat binary container: a list of entries, each PTX or a cubin for one GPU architecture.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/binary/bytes.h"

namespace warpsim::isa::binary {

inline constexpr uint32_t simulated_architecture = 90;

struct Entry {
  enum class Kind : uint16_t { ptx = 1, cubin = 2 };
  enum class Compression : uint8_t { none, lz4, zstd };

  Kind kind = Kind::ptx;
  uint32_t architecture = 0;  // 90 for sm_90 and compute_90.
  bool specific = false;      // For that architecture alone, as with sm_90a.
  std::string_view assembler_options;
  Compression compression = Compression::none;
  Bytes payload;
  uint64_t size = 0;  // Once decompressed.

  [[nodiscard]] std::string contents() const;
  [[nodiscard]] std::string target() const;  // As nvcc spells it.
};

// The length of the whole container, from its header alone.
uint64_t container_size(const void* header);

std::vector<Entry> read_entries(Bytes container);

// The entries of a kind that the simulated GPU would take: all those of the best target. A container has several when
// it was linked from several files.
std::vector<Entry> best_entries(const std::vector<Entry>& entries, Entry::Kind kind);

}  // namespace warpsim::isa::binary
