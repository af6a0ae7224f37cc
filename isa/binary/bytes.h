// Bounds-checked reading of little-endian binary data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace warpsim::isa::binary {

// A view of untrusted bytes. Reading past its end throws std::invalid_argument.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::string_view data) : data_(data) {}

  [[nodiscard]] std::string_view view() const { return data_; }
  [[nodiscard]] uint64_t size() const { return data_.size(); }

  [[nodiscard]] Bytes slice(uint64_t offset, uint64_t length) const {
    if (offset > size() || length > size() - offset) {
      throw std::invalid_argument("the device code is truncated or corrupt: it refers to " + std::to_string(length) +
                                  " bytes at offset " + std::to_string(offset) + " of " + std::to_string(size()));
    }
    return Bytes(data_.substr(offset, length));
  }

  template <typename T>
  [[nodiscard]] T read(uint64_t offset) const {
    T value;
    std::memcpy(static_cast<void*>(&value), slice(offset, sizeof(T)).data_.data(), sizeof(T));
    return value;
  }

  // Up to the first zero byte, or the end.
  [[nodiscard]] std::string_view string_at(uint64_t offset) const {
    const std::string_view rest = slice(offset, size() - offset).data_;
    return rest.substr(0, rest.find('\0'));
  }

 private:
  std::string_view data_;
};

}  // namespace warpsim::isa::binary
