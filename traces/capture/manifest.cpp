// Each field is named once, for writing and reading alike. One that a file lacks keeps its default, so fields may be
// added; none may be renamed, or change its meaning.
#include "traces/capture/manifest.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "isa/abi.h"
#include "isa/text.h"

namespace warpsim::capture {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string_view>;

Names names_of(exec::Allocation::Kind /*kind*/) { return {"device", "pinned", "managed", "registered"}; }
Names names_of(exec::TexelFormat::Kind /*kind*/) { return {"unsigned", "signed", "float"}; }
Names names_of(exec::Image::Layout /*layout*/) { return {"linear", "pitched", "tiled"}; }
Names names_of(exec::Sampler::AddressMode /*mode*/) { return {"wrap", "clamp", "mirror", "border"}; }

// `T` with or without const.
template <class Given, class T>
concept Is = std::same_as<std::remove_const_t<Given>, T>;

void fields(Is<isa::Dim3> auto& size, auto field) {
  field("x", size.x);
  field("y", size.y);
  field("z", size.z);
}

template <class Range>
  requires Is<Range, Extent> || Is<Range, exec::Module::Symbol>
void fields(Range& range, auto field) {
  field("address", range.address);
  field("size", range.size);
}

void fields(Is<Digest> auto& digest, auto field) {
  fields(digest.extent, field);
  field("xxh3", digest.hash);
}

void fields(Is<exec::Placement> auto& placement, auto field) {
  field("address", placement.allocation.address);
  field("size", placement.allocation.size);
  field("kind", placement.allocation.kind);
  field("name", placement.allocation.name);
  field("physical", placement.allocation.physical);
  field("live", placement.allocation.live);
  field("before", placement.before);
  field("after", placement.after);
}

void fields(Is<exec::Texture> auto& texture, auto field) {
  field("address", texture.image.address);
  field("layout", texture.image.layout);
  field("kind", texture.image.format.kind);
  field("bits", texture.image.format.bits);
  field("channels", texture.image.format.channels);
  field("size", texture.image.size);
  field("pitch", texture.image.pitch);
  field("layered", texture.image.layered);
  field("cube", texture.image.cube);
  field("levels", texture.image.levels);
  field("address_modes", texture.sampler.address_modes);
  field("linear_filter", texture.sampler.linear_filter);
  field("linear_between_levels", texture.sampler.linear_between_levels);
  field("normalized_coordinates", texture.sampler.normalized_coordinates);
  field("normalized_values", texture.sampler.normalized_values);
  field("border", texture.sampler.border);
  field("level_bias", texture.sampler.level_bias);
  field("min_level", texture.sampler.min_level);
  field("max_level", texture.sampler.max_level);
}

void fields(Is<Original> auto& original, auto field) {
  field("version", original.version);
  field("gpu", original.gpu);
  field("launch", original.launch);
  field("cold_cycles", original.cold_cycles);
  field("results", original.results);
}

void fields(Is<Capture> auto& capture, auto field) {
  field("kernels", capture.kernels);
  field("grid", capture.request.grid);
  field("block", capture.request.block);
  field("dynamic_shared_bytes", capture.request.dynamic_shared_bytes);
  field("arguments", capture.request.arguments);
  field("cooperative", capture.request.cooperative);
  field("driver_registers", capture.request.driver_registers);
  field("preferred_carveout_pct", capture.preferred_carveout_pct);
  field("stack_limit", capture.stack_limit);
  field("heap_limit", capture.heap_limit);
  field("symbols", capture.symbols);
  field("constant_bank", capture.constant_bank);
  field("textures", capture.textures);
  field("allocations", capture.placements);
  field("extents", capture.extents);
  field("original", capture.original);
}

template <class T>
concept Optional = requires(T value) { value.has_value(); };
template <class T>
concept List = std::ranges::range<T> && !std::same_as<T, std::string> && !std::same_as<T, exec::Module::Symbols>;

// Code is in the instruction set's text form, and a float is its bits.
template <class T>
Json encode(const T& value) {
  Json json;
  if constexpr (std::same_as<T, isa::Kernel>) {
    json = isa::to_text(value);
  } else if constexpr (std::same_as<T, float> || std::same_as<T, std::byte>) {
    json = std::bit_cast<std::conditional_t<sizeof(T) == 1, uint8_t, uint32_t>>(value);
  } else if constexpr (std::is_enum_v<T>) {
    json = names_of(value).at(static_cast<size_t>(value));
  } else if constexpr (std::integral<T> || std::same_as<T, std::string>) {
    json = value;
  } else if constexpr (Optional<T>) {
    if (value) json = encode(*value);
  } else if constexpr (List<T>) {
    json = Json::array();
    for (const auto& item : value) json.push_back(encode(item));
  } else if constexpr (std::ranges::range<T>) {
    json = Json::object();
    for (const auto& [name, item] : value) json[name] = encode(item);
  } else {
    fields(value, [&](const char* name, const auto& field) { json[name] = encode(field); });
  }
  return json;
}

void require(bool condition, std::string_view what) {
  if (!condition) throw std::invalid_argument(fmt::format("the capture is damaged: {}", what));
}

template <std::unsigned_integral T>
T number_from(const Json& json) {
  require(json.is_number_unsigned() && json.get<uint64_t>() <= std::numeric_limits<T>::max(),
          "a number is out of range");
  return json.get<T>();
}

isa::Kernel kernel_from(const std::string& text) {
  const std::string name = "its code";
  const std::unique_ptr<isa::Program> program = isa::parse_text(text, name);
  require(program->kernels().size() == 1, "its code is not one kernel");
  isa::Kernel kernel = program->lower(0);
  // Code with no source lines has been given those of the text, which no one can look at.
  if (kernel.files == std::vector{name}) {
    kernel.files.clear();
    for (isa::Instruction& instruction : kernel.code) instruction.source = {};
  }
  return kernel;
}

template <class T>
void decode(const Json& json, T& value) {
  if constexpr (std::same_as<T, isa::Kernel>) {
    value = kernel_from(json.get<std::string>());
  } else if constexpr (std::same_as<T, float> || std::same_as<T, std::byte>) {
    value = std::bit_cast<T>(number_from<std::conditional_t<sizeof(T) == 1, uint8_t, uint32_t>>(json));
  } else if constexpr (std::is_enum_v<T>) {
    const Names names = names_of(value);
    const auto found = std::ranges::find(names, json.get<std::string>());
    require(found != names.end(), "a kind of memory or texture is unknown");
    value = static_cast<T>(found - names.begin());
  } else if constexpr (std::same_as<T, bool> || std::same_as<T, std::string>) {
    value = json.get<T>();
  } else if constexpr (std::integral<T>) {
    value = number_from<T>(json);
  } else if constexpr (Optional<T>) {
    if (!json.is_null()) decode(json, value.emplace());
  } else if constexpr (List<T>) {
    if constexpr (requires { value.resize(0); }) value.resize(json.size());
    for (size_t index = 0; auto& item : value) decode(json.at(index++), item);
  } else if constexpr (std::ranges::range<T>) {
    for (const auto& [name, item] : json.get_ref<const Json::object_t&>()) decode(item, value[name]);
  } else {
    require(json.is_object(), "an object is missing");
    fields(value, [&](const char* name, auto& field) {
      if (json.contains(name)) decode(json[name], field);
    });
  }
}

// The sampler trusts an image, once it has found that its bytes are allocated.
bool is_sound(const exec::Image& image) {
  const auto [kind, bits, channels] = image.format;
  const auto [x, y, z] = image.size;
  const uint64_t row = std::max<uint64_t>(uint64_t{x} * image.format.bytes(), image.pitch);
  return (bits == 32 || bits == 16 || (bits == 8 && kind != exec::TexelFormat::Kind::floating)) &&
         (channels == 1 || channels == 2 || channels == 4) && std::min({x, y, z, image.levels}) > 0 &&
         image.levels <= 32 && x <= INT32_MAX && y <= 1U << 20U && z <= 1U << 16U &&
         row <= (y == 1 && z == 1 ? 1ULL << 36U : 1U << 24U) &&
         (image.layout != exec::Image::Layout::pitched || (image.pitch == row && image.levels == 1)) &&
         (!image.cube || z % exec::Image::cube_faces == 0);
}

void check(const Capture& capture) {
  constexpr uint32_t largest_stack = 512U << 10U;  // CUDA's.
  require(!capture.kernels.empty(), "it has no code");
  require(
      capture.request.arguments.size() <= isa::abi::bank_bytes && capture.constant_bank.size <= isa::abi::bank_bytes,
      "a constant bank is too large");
  require(capture.stack_limit <= largest_stack, "its stack is too large");
  for (const std::optional<exec::Texture>& texture : capture.textures)
    require(!texture || is_sound(texture->image), "a texture has an impossible shape");
}

}  // namespace

std::string to_manifest(const Capture& capture) {
  return encode(capture).dump(-1, ' ', false, Json::error_handler_t::replace);
}

Capture from_manifest(std::string_view text) {
  Capture capture;
  try {
    decode(Json::parse(text), capture);
  } catch (const Json::exception& error) {
    require(false, error.what());
  }
  check(capture);
  return capture;
}

}  // namespace warpsim::capture
