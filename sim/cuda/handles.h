// Objects that a program creates, refers to by address, and destroys.
#pragma once

#include <memory>
#include <unordered_map>
#include <utility>

#include "sim/cuda/error.h"

namespace warpsim::cuda {

// Ownership is shared, because queued work may use an object after the program has destroyed it.
template <class T>
class Handles {
 public:
  T* add(T object) {
    auto owner = std::make_shared<T>(std::move(object));
    return objects_.emplace(owner.get(), owner).first->first;
  }

  // A handle that is not live fails the call.
  [[nodiscard]] const std::shared_ptr<T>& share(T* handle) const {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), Error::invalid_handle);
    return found->second;
  }
  T& operator[](T* handle) const { return *share(handle); }
  void remove(T* handle) { require(objects_.erase(handle) > 0, Error::invalid_handle); }

  [[nodiscard]] auto begin() const { return objects_.begin(); }
  [[nodiscard]] auto end() const { return objects_.end(); }

 private:
  std::unordered_map<T*, std::shared_ptr<T>> objects_;
};

}  // namespace warpsim::cuda
