// Objects that a program creates, retains and releases by their handles.
#pragma once

#include <memory>
#include <unordered_map>
#include <utility>

#include "sim/opencl/error.h"

namespace warpsim::opencl {

// What a loader needs of a handle: that it points to a pointer to our dispatch table. It is never freed or used again,
// so a stale one gets an error code.
void* new_handle();

// An object lives, and its handle is valid, while the program, another object or a queued command refers to it.
template <class T, cl_int invalid>
class Table {
 public:
  using Handle = decltype(T::handle);

  // The program has the one reference.
  template <class... Arguments>
  std::shared_ptr<T> create(Arguments&&... arguments) {
    const std::shared_ptr<T> object(new T{std::forward<Arguments>(arguments)...}, [this](T* dead) {
      entries_.erase(dead->handle);
      delete dead;
    });
    object->handle = static_cast<Handle>(new_handle());
    entries_[object->handle] = {object, object, 1};
    return object;
  }

  [[nodiscard]] bool contains(Handle handle) const { return entries_.contains(handle); }
  // These fail the call if the handle is not valid.
  void check(Handle handle) { entry(handle); }
  std::shared_ptr<T> share(Handle handle) { return entry(handle).object.lock(); }
  T& operator[](Handle handle) { return *share(handle); }
  cl_uint references(Handle handle) { return entry(handle).references; }

  void retain(Handle handle) {
    Entry& found = entry(handle);
    found.held = found.object.lock();
    ++found.references;
  }

  void release(Handle handle) {
    Entry& found = entry(handle);
    require(found.references != 0, invalid);
    // The entry goes with the object, so that must outlive the exchange.
    if (--found.references == 0) const std::shared_ptr<T> last = std::exchange(found.held, nullptr);
  }

 private:
  struct Entry {
    std::weak_ptr<T> object;
    std::shared_ptr<T> held;  // While the program has references.
    cl_uint references = 0;
  };

  Entry& entry(Handle handle) {
    const auto found = entries_.find(handle);
    require(found != entries_.end(), invalid);
    return found->second;
  }

  std::unordered_map<Handle, Entry> entries_;
};

}  // namespace warpsim::opencl
