#include "sim/sm/resident.h"

#include "sim/sm/observer.h"

namespace warpsim::sm {

void ResidentWarp::tell_wait(Stall why, Cycle cycles) const {
  if (cycles == 0) return;
  for (Observer* observer : block->observers) observer->waits(*this, why, charged, charged + cycles);
}

}  // namespace warpsim::sm
