// Least recently used, with nothing added.
#include "sim/memory/lru.h"

namespace warpsim::memory {
namespace {

const config::Registered<CachePolicy, LeastRecentlyUsed> registered{"lru"};

}  // namespace
}  // namespace warpsim::memory
