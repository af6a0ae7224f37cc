// What the SMs' ports, the L2 slices and the DRAM channels share: the address map, the link and the mailboxes.
//
// Times on the memory side leave out the way there: a request reaches its slice in the cycle in which it was sent, and
// the whole round trip is added to its reply. So every phase of a window covers the same span of cycles.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/memory/address_map.h"
#include "sim/memory/mailbox.h"
#include "sim/memory/partition_link.h"
#include "sim/memory/request.h"
#include "sim/stats/counter.h"

namespace warpsim::memory {

struct DramAccess {
  Cycle time = 0;
  uint32_t row = 0;
  uint32_t fetch = 0;  // The slice's id for a read that something waits for; else no_id.
  uint16_t sequence = 0;
  uint16_t group = 0;
  uint16_t bank = 0;
  uint8_t sectors : 3 = 0;  // How many.
  bool write : 1 = false;
  LaunchSlot launch = 0;

  // By time, then by the slices that sent it, then as they sent them.
  [[nodiscard]] uint64_t order() const { return time << 24U | uint64_t{group} << 14U | (sequence & 0x3fffU); }
};

// Tells a slice that an access has left its channel's queue, and when the data will be there.
struct DramDone {
  Cycle time = 0;
  uint32_t fetch = 0;
};

// The cycles that a window covers.
struct Window {
  Cycle begin = 0;
  Cycle end = 0;
};

struct Fabric {
  Fabric(const config::Config& config, uint32_t sm_count, unsigned workers)
      : map(config),
        link(config),
        requests(map.groups(), workers),
        replies(sm_count, workers),
        accesses(map.channels(), workers),
        done(map.groups(), workers),
        counts(workers) {}

  AddressMap map;
  PartitionLink link;
  Mailbox<Request> requests;
  Mailbox<Reply> replies;
  Mailbox<DramAccess> accesses;
  Mailbox<DramDone> done;
  std::vector<std::vector<stats::Counts>> counts;  // Of L2 and DRAM, by worker and launch slot.
};

}  // namespace warpsim::memory
