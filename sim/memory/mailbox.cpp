#include "sim/memory/mailbox.h"

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <utility>

#include "sim/memory/fabric.h"

namespace warpsim::memory {

template <class Message>
void Inbox<Message>::collect(Mailbox<Message>& mailbox, size_t receiver) {
  if (mailbox.waiting(receiver) == 0) return;
  messages_.erase(messages_.begin(), messages_.begin() + static_cast<ptrdiff_t>(std::exchange(first_, 0)));
  const auto kept = static_cast<ptrdiff_t>(messages_.size());
  mailbox.collect(receiver, messages_);

  const auto earlier = [](const Message& a, const Message& b) { return a.order() < b.order(); };
  const auto fresh = messages_.begin() + kept;
  boost::sort::pdqsort_branchless(fresh, messages_.end(), earlier);
  std::inplace_merge(std::upper_bound(messages_.begin(), fresh, *fresh, earlier), fresh, messages_.end(), earlier);
}

template class Inbox<Request>;
template class Inbox<Reply>;
template class Inbox<DramAccess>;

}  // namespace warpsim::memory
