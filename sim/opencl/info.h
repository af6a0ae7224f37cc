// The answers of the clGet...Info calls.
#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "sim/opencl/process.h"

namespace warpsim::opencl {

// A value's bytes. Its type must be the one that the specification gives.
struct Info {
  template <class T>
    requires std::is_trivially_copyable_v<T>
  static Info of(const T& value) {
    return {{reinterpret_cast<const char*>(&value), sizeof value}};  // NOLINT(bugprone-sizeof-expression): handles too
  }
  template <class T>
  static Info of(const std::vector<T>& values) {
    return {{reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}};
  }
  static Info text(std::string_view text) { return {std::string(text) + '\0'}; }

  std::string bytes;
};

// Where a program wants an answer.
struct Reply {
  void give(const Info& info) const {
    require(value == nullptr || capacity >= info.bytes.size());
    if (value != nullptr) std::memcpy(value, info.bytes.data(), info.bytes.size());
    if (size != nullptr) *size = info.bytes.size();
  }

  size_t capacity;
  void* value;
  size_t* size;
};

// An API call that gives the Info that `find` returns.
template <class Find>
cl_int answer(const Reply& reply, const Find& find, const char* name = __builtin_FUNCTION()) {
  return call([&](Runtime& runtime) { reply.give(find(runtime)); }, name);
}

}  // namespace warpsim::opencl
