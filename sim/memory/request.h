// What travels between the SMs and L2. A request is one 128-byte line with a mask of its 32-byte sectors.
#pragma once

#include <cstdint>

#include "sim/memory/time.h"

namespace warpsim::memory {

inline constexpr uint32_t sector_bytes = 32;
inline constexpr uint32_t line_bytes = 128;
inline constexpr uint32_t sectors_per_line = line_bytes / sector_bytes;

using Line = uint64_t;  // An address divided by line_bytes. Never 0.

// Memory that has no address in the program lies above all that has.
inline constexpr Line local_space = Line{4} << 38U;
inline constexpr Line code_space = Line{5} << 38U;
inline constexpr Line constant_space = Line{6} << 38U;

using Sectors = uint8_t;  // A bit for each sector of a line.
inline constexpr Sectors all_sectors = 0xf;

// How many sectors there are. The constant is a table with a digit for each mask.
constexpr uint32_t count(Sectors sectors) { return (0x4332322132212110ULL >> (4U * sectors)) & 7U; }

// Tells apart the launches that are running, so that each has its own counters.
using LaunchSlot = uint8_t;

// Who in an SM gets the reply.
enum class Client : uint8_t { l1_read, l1_write, read_only, bulk_read };

// The part of a warp's access that falls in one line.
struct LineAccess {
  Line line = 0;
  Sectors sectors = 0;
  Sectors whole = 0;          // Those of them that a write covers completely.
  uint8_t partial_bytes = 0;  // What it writes to the others.
  uint8_t passes = 0;         // For an atomic: over its sectors, the sum of the most lanes on one word.
  bool merged = false;        // A write that rides on an earlier one.
};

struct Request {
  // A `merged_write` rides on an earlier write to the same sectors: it takes no time, and gets no reply.
  enum class Kind : uint8_t { read, write, merged_write, atomic, reduction, fence };

  Cycle time = 0;
  LineAccess access;
  uint16_t sm = 0;
  Kind kind = Kind::read;
  bool floating = false;  // An atomic's type.
  LaunchSlot launch = 0;
  Client client = Client::l1_read;
  uint16_t id = 0;  // The client's own.

  // What it takes of the crossbar, as the `l2.store` and `l2.atomic` probes measure. A flit carries one sector.
  [[nodiscard]] uint32_t flits() const {
    if (kind == Kind::read || kind == Kind::fence) return 1;
    if (kind == Kind::write) return count(access.sectors) + (access.whole != access.sectors ? 1 : 0);
    return access.passes == 1 ? 1 : access.passes + (count(access.sectors) > 1 ? 1 : 0);
  }

  // By time, then SM. Unique, since an SM sends at most one request a cycle, and numbers its merged writes.
  [[nodiscard]] uint64_t order() const {
    return time << 24U | uint64_t{sm} << 12U | (kind == Kind::merged_write ? 0x800U | (id & 0x7ffU) : 0);
  }
};

// One word, so that replies sort quickly, by arrival. From the top: the cycle, the sectors of data, the client, its id.
class Reply {
 public:
  Reply() = default;
  Reply(const Request& request, Cycle arrival, uint32_t data_sectors)
      : bits_(arrival << 24U | data_sectors << 21U | static_cast<uint32_t>(request.client) << 19U | request.id) {}

  [[nodiscard]] Cycle time() const { return bits_ >> 24U; }
  [[nodiscard]] uint32_t data_sectors() const { return (bits_ >> 21U) & 7U; }
  [[nodiscard]] Client client() const { return static_cast<Client>((bits_ >> 19U) & 3U); }
  [[nodiscard]] uint32_t id() const { return bits_ & 0x7ffffU; }
  [[nodiscard]] uint64_t order() const { return bits_; }

 private:
  uint64_t bits_ = 0;
};

}  // namespace warpsim::memory
