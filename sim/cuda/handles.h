// Objects that a program creates, refers to by address, and destroys.
#pragma once

#include <memory>
#include <unordered_map>
#include <unordered_set>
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

// For objects that have other owners: a member called `liveness`, by which `given` knows whether they still exist.
class Liveness {
 public:
  Liveness() { all().insert(this); }
  ~Liveness() { all().erase(this); }
  Liveness(const Liveness&) = delete;
  Liveness& operator=(const Liveness&) = delete;

  static bool exists(const Liveness* address) { return all().contains(address); }

 private:
  // Never destroyed, as a program may make calls while it exits.
  static std::unordered_set<const Liveness*>& all() {
    static auto* const living = new std::unordered_set<const Liveness*>;
    return *living;
  }
};

template <class T>
  requires requires(T& object) { object.liveness; }
T& given(T* handle) {
  require(handle != nullptr);
  require(Liveness::exists(&handle->liveness), Error::invalid_value, "the handle was destroyed, or never made");
  return *handle;
}

}  // namespace warpsim::cuda
