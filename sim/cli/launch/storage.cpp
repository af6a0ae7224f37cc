#include "sim/cli/launch/storage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/exec/fault.h"
#include "sim/exec/host_memory.h"
#include "sim/report/kernel_name.h"
#include "sim/report/wording.h"

namespace warpsim::cli {
namespace {

exec::TexelFormat format_of(const Element& element, const TexturePlan& plan) {
  using Kind = exec::TexelFormat::Kind;
  if (element.bytes > sizeof(float) || element.name == "bf16") {
    throw std::invalid_argument(fmt::format("a texture cannot hold {}", element.name));
  }
  if (plan.sampler.normalized_values && (element.is_float() || element.bytes > 2)) {
    throw std::invalid_argument("normalized_values needs 8- or 16-bit integers");
  }
  if (plan.sampler.linear_filter && !element.is_float() && !plan.sampler.normalized_values) {
    throw std::invalid_argument("linear filtering needs floats, or normalized_values");
  }
  const Kind integer = element.kind == Element::Kind::signed_integer ? Kind::signed_int : Kind::unsigned_int;
  return {element.is_float() ? Kind::floating : integer, static_cast<uint8_t>(element.bytes * 8), plan.channels};
}

// The data's shape is [depth or layers,] [height,] width, and then the channels if there are several.
exec::Image image_of(const Layout& layout, const TexturePlan& plan) {
  std::vector<uint64_t> sides = layout.shape;
  if (plan.channels > 1) {
    if (sides.empty() || sides.back() != plan.channels) {
      throw std::invalid_argument(
          fmt::format("the last axis of {} is not the {} channels", layout.text(), plan.channels));
    }
    sides.pop_back();
  }
  const size_t least_axes = plan.layered ? 2 : 1;
  const size_t most_axes = plan.data ? 3 : 2;
  if (sides.size() < least_axes || sides.size() > most_axes || std::ranges::max(sides) > INT32_MAX) {
    throw std::invalid_argument(fmt::format("this texture needs {} to {} axes, and {} has {}", least_axes, most_axes,
                                            layout.text(), sides.size()));
  }

  exec::Image image{.format = format_of(*layout.element, plan), .layered = plan.layered};
  image.layout = sides.size() == 1 ? exec::Image::Layout::linear : exec::Image::Layout::pitched;
  if (plan.data) image.layout = exec::Image::Layout::tiled;
  sides.insert(sides.begin() + (plan.layered ? 1 : 0), 3 - sides.size(), 1);
  image.size = {static_cast<uint32_t>(sides[2]), static_cast<uint32_t>(sides[1]), static_cast<uint32_t>(sides[0])};
  if (!plan.data) image.pitch = sides[2] * image.format.bytes();
  return image;
}

// Gives each row's y and z, and its offset and length in C order.
template <class Visitor>
void for_each_row(const exec::Image& image, const Visitor& visit) {
  const uint64_t length = uint64_t{image.size.x} * image.format.bytes();
  for (uint32_t z = 0; z < image.size.z; ++z) {
    for (uint32_t y = 0; y < image.size.y; ++y) visit(y, z, (uint64_t{z} * image.size.y + y) * length, length);
  }
}

}  // namespace

exec::Address address_in(const Object& buffer, uint64_t element) {
  if (element > (buffer.image ? 0 : buffer.layout.count()))
    throw std::invalid_argument(fmt::format("there is no element {} in '{}' to point to", element, buffer.name));
  return buffer.address + element * buffer.layout.element->bytes;
}

const Object& Storage::add_buffer(const std::string& key, const std::string& name, const Data& data) {
  const exec::Address address = allocate(data.layout.bytes(), name);
  if (data.fill) {
    claim_host_memory(data.layout.bytes());
    data.fill(environment_.memory.bytes(address, data.layout.bytes()));
  }
  environment_.memory.note_written(address, data.layout.bytes());
  return add(key, {name, data.layout, address});
}

void Storage::set_symbol(const std::string& key, const Data& data) {
  std::vector<std::string> names;
  std::vector<exec::Module::Symbol> matches;
  for (const isa::Variable& variable : module_.program().variables()) {
    names.push_back(exec::demangled(variable.name));
    const auto symbol = module_.symbol(variable.name);
    if (symbol && report::names_kernel(key, variable.name)) matches.push_back(*symbol);
  }
  if (matches.size() != 1) {
    throw std::invalid_argument(fmt::format("{} __constant__ or __device__ variable is called '{}'; the program has {}",
                                            matches.empty() ? "no" : "more than one", key,
                                            names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
  }
  const auto [address, size] = matches.front();
  if (data.layout.bytes() > size) {
    throw std::invalid_argument(fmt::format("'{}' has {}, and {} needs {}", key, report::counted(size, "byte"),
                                            data.layout.text(), report::with_commas(data.layout.bytes())));
  }
  std::ranges::copy(data.contents(), environment_.memory.bytes(address, size).begin());
  add(key, {key, data.layout, address});
}

const Object& Storage::add_texture(const std::string& key, const TexturePlan& plan) {
  Object texture = plan.data ? Object{.layout = plan.data->layout} : find(plan.buffer);
  if (texture.image) throw std::invalid_argument(fmt::format("'{}' is a texture, not a buffer", plan.buffer));
  texture.name = plan.name;
  exec::Image image = image_of(texture.layout, plan);
  if (plan.data) texture.address = allocate(image.storage_bytes(), "texture " + plan.name);
  image.address = texture.address;
  if (plan.data) write_texels(image, *plan.data);
  texture.image = image;
  texture.handle = environment_.textures.create(image, plan.sampler);
  return add(key, texture);
}

const Object& Storage::find(const std::string& key) const {
  if (const auto found = by_key_.find(key); found != by_key_.end()) return *found->second;
  std::vector<std::string> keys;
  for (const auto& entry : by_key_) keys.push_back(entry.first);
  throw std::invalid_argument(
      fmt::format("no buffer, symbol or texture is called '{}'{}", key, config::did_you_mean(key, keys)));
}

std::span<const std::byte> Storage::contents(const Object& object) {
  if (!object.image) return environment_.memory.bytes(object.address, object.layout.bytes());
  texels_.resize(object.layout.bytes());
  for_each_row(*object.image, [&](uint32_t y, uint32_t z, uint64_t offset, uint64_t length) {
    object.image->read_row(environment_.memory, 0, y, z, &texels_[offset], length);
  });
  return texels_;
}

const Object& Storage::add(const std::string& key, Object object) {
  const Object& added = objects_.emplace_back(std::move(object));
  if (!key.empty() && !by_key_.emplace(key, &added).second)
    throw std::invalid_argument(fmt::format("the name '{}' is used twice", key));
  return added;
}

void Storage::write_texels(const exec::Image& image, const Data& data) {
  claim_host_memory(image.storage_bytes());
  environment_.memory.note_written(image.address, image.storage_bytes());
  const std::vector<std::byte> texels = data.contents();
  for_each_row(image, [&](uint32_t y, uint32_t z, uint64_t offset, uint64_t length) {
    image.write_row(environment_.memory, 0, y, z, &texels[offset], length);
  });
}

// Linux would grant the memory, and kill the process while it was being filled.
void Storage::claim_host_memory(uint64_t bytes) {
  static const uint64_t most = exec::host_memory_bytes();
  filled_bytes_ += bytes;
  if (filled_bytes_ > most) {
    throw std::invalid_argument(fmt::format("the data so far needs {}, and this process can have {} of memory",
                                            report::counted(filled_bytes_, "byte"), report::with_commas(most)));
  }
}

exec::Address Storage::allocate(uint64_t bytes, const std::string& name) {
  exec::Memory& memory = environment_.memory;
  if (const auto address = memory.allocate(bytes, exec::Allocation::Kind::device, name)) return *address;
  throw std::invalid_argument(fmt::format("{} do not fit in the GPU's {} (dram.size)", report::counted(bytes, "byte"),
                                          config::format_size(memory.capacity())));
}

}  // namespace warpsim::cli
