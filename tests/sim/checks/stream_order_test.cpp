#include "sim/checks/stream_order.h"

#include <gtest/gtest.h>

namespace warpsim::checks {
namespace {

class Streams : public testing::Test {
 protected:
  std::shared_ptr<const Work> launch(gpu::StreamId stream, std::vector<uint64_t> after = {}) {
    order_.queued({.number = next_, .stream = stream, .launch = next_, .after = std::move(after)});
    return order_.launch(next_++);
  }
  uint64_t wait_for_host(gpu::StreamId stream) {
    order_.queued({.number = next_, .stream = stream, .awaits_host = true});
    return next_++;
  }
  void retire(uint64_t number) {
    order_.retiring(number);
    order_.retired(number);
  }

 private:
  StreamOrder order_;
  uint64_t next_ = 0;
};

TEST_F(Streams, WaitsOrderWorkThroughAThirdStream) {
  const auto first = launch(1);
  const auto after_the_event = launch(1, {first->number});
  const auto middle = launch(2, {first->number});
  const auto last = launch(3, {middle->number});
  EXPECT_TRUE(first->precedes(*last));
  EXPECT_FALSE(after_the_event->precedes(*last));
  EXPECT_FALSE(last->precedes(*first));
}

TEST_F(Streams, AnEarlyEndOrdersOnlyWhatIsQueuedLater) {
  const auto first = launch(1);
  const auto queued_before = launch(2);
  retire(first->number);
  EXPECT_FALSE(first->precedes(*queued_before));
  EXPECT_TRUE(first->precedes(*launch(3)));
}

TEST_F(Streams, AHostThatHoldsAStreamBackMayHaveSeenOtherWorkEnd) {
  const uint64_t gate = wait_for_host(1);
  const auto held = launch(1, {gate});
  const auto other = launch(2);
  retire(other->number);
  retire(gate);
  EXPECT_TRUE(other->precedes(*held));
}

}  // namespace
}  // namespace warpsim::checks
