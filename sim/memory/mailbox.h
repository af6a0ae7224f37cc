// Carries messages from one phase of a window to the next. Each host thread posts into boxes of its own, and a
// receiver sorts what it collects, so that no outcome depends on which thread ran what.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace warpsim::memory {

// A host thread.
using Worker = unsigned;

template <class Message>
class Mailbox {
 public:
  Mailbox(size_t receivers, unsigned workers) : boxes_(workers, std::vector<Box>(receivers)) {}

  void post(Worker worker, size_t receiver, const Message& message) { boxes_[worker][receiver].push_back(message); }

  [[nodiscard]] size_t waiting(size_t receiver) const {
    size_t total = 0;
    for (const auto& boxes : boxes_) total += boxes[receiver].size();
    return total;
  }

  // For all the receivers together.
  [[nodiscard]] size_t waiting() const {
    size_t total = 0;
    for (const auto& boxes : boxes_) {
      for (const Box& box : boxes) total += box.size();
    }
    return total;
  }

  // Appends the receiver's messages, in no particular order.
  void collect(size_t receiver, std::vector<Message>& into) {
    for (auto& boxes : boxes_) {
      Box& box = boxes[receiver];
      if (box.empty()) continue;
      into.insert(into.end(), box.begin(), box.end());
      box.clear();
    }
  }

 private:
  using Box = std::vector<Message>;
  std::vector<std::vector<Box>> boxes_;  // By worker and receiver.
};

// A receiver's messages, sorted by their order().
template <class Message>
class Inbox {
 public:
  void collect(Mailbox<Message>& mailbox, size_t receiver);

  [[nodiscard]] bool empty() const { return first_ == messages_.size(); }
  [[nodiscard]] size_t size() const { return messages_.size() - first_; }
  [[nodiscard]] const Message* begin() const { return messages_.data() + first_; }
  [[nodiscard]] const Message* end() const { return messages_.data() + messages_.size(); }
  [[nodiscard]] const Message& front() const { return messages_[first_]; }

  // Removes the message that has `position` others before it.
  Message take(size_t position = 0) {
    Message* first = messages_.data() + first_++;
    const Message message = first[position];
    std::copy_backward(first, first + position, first + position + 1);
    return message;
  }

 private:
  std::vector<Message> messages_;
  size_t first_ = 0;
};

}  // namespace warpsim::memory
