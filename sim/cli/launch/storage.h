// A plan's buffers, symbols and textures, on the device. Bad ones are a std::invalid_argument with no place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/cli/launch/plan.h"
#include "sim/exec/launch.h"

namespace warpsim::cli {

struct Object {
  std::string name;  // For messages.
  Layout layout;
  exec::Address address = 0;
  std::optional<exec::Image> image;  // A texture has this, and a handle.
  uint32_t handle = 0;
};

// Of one of a buffer's elements, or of its end.
exec::Address address_in(const Object& buffer, uint64_t element);

class Storage {
 public:
  Storage(exec::Environment& environment, const exec::Module& module) : environment_(environment), module_(module) {}

  // One with no `key` cannot be found again.
  const Object& add_buffer(const std::string& key, const std::string& name, const Data& data);
  void set_symbol(const std::string& key, const Data& data);
  const Object& add_texture(const std::string& key, const TexturePlan& plan);
  [[nodiscard]] exec::Textures& textures() const { return environment_.textures; }

  [[nodiscard]] const Object& find(const std::string& key) const;
  // In C order. Valid until the next call.
  std::span<const std::byte> contents(const Object& object);

 private:
  const Object& add(const std::string& key, Object object);
  exec::Address allocate(uint64_t bytes, const std::string& name);
  void claim_host_memory(uint64_t bytes);
  void write_texels(const exec::Image& image, const Data& data);

  exec::Environment& environment_;
  const exec::Module& module_;
  std::deque<Object> objects_;
  std::map<std::string, const Object*> by_key_;
  std::vector<std::byte> texels_;
  uint64_t filled_bytes_ = 0;
};

}  // namespace warpsim::cli
