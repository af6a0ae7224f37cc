#include "sim/cli/launch/shader_arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "isa/names.h"
#include "isa/spirv/spirv.h"
#include "isa/types.h"
#include "sim/cli/launch/shader_images.h"
#include "sim/report/wording.h"

namespace warpsim::cli {
namespace {

using isa::spirv::Field;
using isa::spirv::Resource;
using Kind = Argument::Kind;
using Fields = std::span<const Field>;

constexpr uint64_t block_alignment = 16;  // To which std140 rounds a block up.

const Element& as_element(isa::Type type) { return Element::named(isa::name_of(type)); }

std::string example_buffer(isa::Type element) {
  return fmt::format("{}x1024=0", element == isa::Type::none ? "u32" : as_element(element).name);
}

// The first of the fields, and those after it that have the same member and type.
Fields first_member(Fields fields) {
  const auto differs = [&](const Field& field) {
    return field.name != fields[0].name || field.type != fields[0].type || field.is_address;
  };
  return {fields.begin(), std::find_if(fields.begin() + 1, fields.end(), differs)};
}

std::string example_member(Fields member) {
  if (member[0].is_address) return example_buffer(isa::Type::none);
  return fmt::format("{}{}=1", as_element(member[0].type).name,
                     member.size() > 1 ? fmt::format("x{}", member.size()) : "");
}

bool may_hold(const Element& given, isa::Type wanted) { return may_stand_for(given, as_element(wanted)); }

// One launch's arguments, taken in turn by the resources.
class Packing {
 public:
  Packing(const LaunchPlan& launch, const isa::spirv::Interface& interface, Storage& storage)
      : launch_(launch), interface_(interface), storage_(storage) {}

  PackedArguments run() {
    for (const Resource& resource : interface_.resources) {
      packed_.bytes.resize(resource.offset + resource.size);
      if (resource.kind == Resource::Kind::constants) {
        for (Fields rest = resource.fields; !rest.empty();)
          take(resource, [&](const Argument& next) { return fill(resource, next, rest); });
      } else {
        take(resource, [&](const Argument& next) {
          return resource.kind == Resource::Kind::image ? bind_texels(resource, next) : bind_buffer(resource, next);
        });
      }
    }
    if (packed_.objects.size() < launch_.arguments.size()) miscount("too many");
    return std::move(packed_);
  }

  std::vector<const Object*> written;
  std::vector<const Object*> copied;  // Into constants, now and not when the launch starts.

 private:
  [[noreturn]] void miscount(std::string_view problem) const {
    const size_t count = launch_.arguments.size();
    throw std::invalid_argument(fmt::format("{}: {} {} {}; {}", launch_.place, report::counted(count, "argument"),
                                            count == 1 ? "is" : "are", problem, describe(interface_)));
  }

  [[nodiscard]] std::string name() const { return fmt::format("argument {}", packed_.objects.size()); }

  template <class Use>
  void take(const Resource& resource, const Use& use) {
    if (packed_.objects.size() == launch_.arguments.size()) miscount("too few");
    const Argument& argument = launch_.arguments[packed_.objects.size()];
    place_ = fmt::format("{}: {}, for {} `{}`", argument.place, name(), resource.declaration, resource.name);
    try {
      packed_.objects.push_back(use(argument));
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(fmt::format("{}: {}. In all, {}", place_, error.what(), describe(interface_)));
    }
  }

  template <class T>
  void put(size_t offset, const T& value) {
    std::memcpy(&packed_.bytes[offset], &value, sizeof value);
  }

  std::pair<const Object*, isa::spirv::BufferDescriptor> buffer_of(const Argument& argument, isa::Type element) {
    const Object* object = argument.kind == Kind::reference ? &storage_.find(argument.text)
                           : argument.kind == Kind::buffer  ? &storage_.add_buffer("", name(), argument.data)
                                                            : nullptr;
    if (object == nullptr || object->image)
      throw std::invalid_argument("it needs a buffer, such as " + example_buffer(element));
    const exec::Address start = address_in(*object, argument.first_element);
    return {object, {start, object->address + object->layout.bytes() - start}};
  }

  const Object* bind_buffer(const Resource& resource, const Argument& argument) {
    const auto [object, descriptor] = buffer_of(argument, resource.element);
    put(resource.offset, descriptor);
    if (resource.written) written.push_back(object);
    // Words are how a shader reads anything that it unpacks for itself.
    const bool is_typed = resource.element != isa::Type::none && resource.element != isa::Type::u32;
    if (is_typed && isa::bytes_of(resource.element) > 1) doubt_unless_holds(*object, resource.element);
    return object;
  }

  const Object* bind_texels(const Resource& resource, const Argument& argument) {
    const BoundImage image = bind_image(argument, name(), resource.image, launch_.sampler, storage_);
    put(resource.offset, image.descriptor);
    return image.object;
  }

  // Bytes may stand for anything.
  void doubt_unless_holds(const Object& object, isa::Type type) {
    const Element& given = *object.layout.element;
    if (given.bytes == 1 || may_hold(given, type)) return;
    packed_.doubts.push_back(fmt::format("{}: the buffer holds {}, but the shader reads its bytes as {}", place_,
                                         given.name, as_element(type).name));
  }

  // Gives values to the first of the block's remaining fields, and drops those from the list.
  const Object* fill(const Resource& block, const Argument& argument, Fields& rest) {
    const Field& field = rest.front();
    if (argument.kind == Kind::structure) {
      for (const Argument& member : argument.members) {
        if (rest.empty()) throw std::invalid_argument("the list has too many members");
        fill(block, member, rest);
      }
      return nullptr;
    }
    if (argument.kind == Kind::number || (argument.kind == Kind::scalar && !field.is_address)) {
      const Data data =
          argument.kind == Kind::number ? data_from({&as_element(field.type)}, {argument.text}) : argument.data;
      fill_fields(block, data.layout, data.contents(), rest);
      return nullptr;
    }
    return fill_from_buffer(block, argument, rest);
  }

  // The buffer gives the next field its address, or the next fields their values, or the whole block its bytes.
  const Object* fill_from_buffer(const Resource& block, const Argument& argument, Fields& rest) {
    const Field& field = rest.front();
    const auto [object, range] = buffer_of(argument, field.is_address ? isa::Type::none : field.type);
    const bool covers_block = rest.size() == block.fields.size() && range.bytes >= block.size;
    // Shaders also keep addresses in 64-bit integers. A buffer that just fits the block is its contents.
    const bool just_fits = covers_block && range.bytes <= exec::round_up(block.size, block_alignment);
    const bool is_list = argument.kind == Kind::buffer && may_hold(*object->layout.element, field.type) &&
                         object->layout.count() <= rest.size();
    if (field.is_address || (field.type == isa::Type::u64 && !just_fits && !is_list)) {
      put(block.offset + field.offset, range.address);
      written.push_back(object);
      rest = rest.subspan(1);
      return object;
    }
    copied.push_back(object);
    const std::span<const std::byte> bytes = storage_.contents(*object).last(range.bytes);
    if (!covers_block) {
      fill_fields(block, object->layout, bytes, rest);
      return object;
    }
    std::ranges::copy(bytes.first(block.size), packed_.bytes.begin() + block.offset);
    const Element& given = *object->layout.element;
    const auto misfit = std::ranges::find_if(rest, [&](const Field& each) { return !may_hold(given, each.type); });
    if (misfit != rest.end() && given.name != "u32") doubt_unless_holds(*object, misfit->type);
    rest = {};
    return object;
  }

  void fill_fields(const Resource& block, const Layout& layout, std::span<const std::byte> bytes, Fields& rest) {
    const size_t size = layout.element->bytes;
    for (; !bytes.empty(); bytes = bytes.subspan(size), rest = rest.subspan(1)) {
      if (rest.empty()) throw std::invalid_argument("it has more values than the block has members left");
      const Field& field = rest.front();
      if (!may_hold(*layout.element, field.type)) {
        throw std::invalid_argument(
            fmt::format("`{}` needs {}, not {}", field.name, as_element(field.type).name, layout.element->name));
      }
      std::ranges::copy(bytes.first(size), packed_.bytes.begin() + block.offset + field.offset);
    }
  }

  const LaunchPlan& launch_;
  const isa::spirv::Interface& interface_;
  Storage& storage_;
  PackedArguments packed_;
  std::string place_;  // Of the argument that is being taken.
};

}  // namespace

PackedArguments ShaderPacker::pack(const LaunchPlan& launch, const isa::spirv::Interface& interface) {
  Packing packing(launch, interface, storage_);
  PackedArguments packed = packing.run();
  written_.insert(packing.written.begin(), packing.written.end());
  for (const Object* object : packing.copied) {
    if (!written_.contains(object)) continue;
    throw std::invalid_argument(fmt::format(
        "{}: '{}' is a uniform block here, and a launch may write it, which is not supported. Declare the block a "
        "`readonly buffer`",
        launch.place, object->name));
  }
  return packed;
}

const isa::spirv::Interface* shader_interface(const isa::Program& program, size_t kernel) {
  const auto* shaders = dynamic_cast<const isa::spirv::Shaders*>(&program);
  return shaders == nullptr ? nullptr : &shaders->interface(kernel);
}

std::string describe(const isa::spirv::Interface& interface) {
  constexpr size_t most_lines = 64;
  std::vector<std::string> lines;
  for (const Resource& resource : interface.resources) {
    const auto add = [&](const std::string& example, std::string_view member = "") {
      lines.push_back(fmt::format("--arg {:<22} {} {}{}{}", example, resource.declaration, resource.name,
                                  member.empty() ? "" : ".", member));
    };
    if (resource.kind == Resource::Kind::buffer) add(example_buffer(resource.element));
    if (resource.kind == Resource::Kind::image) add(example_image(resource.image));
    for (Fields rest = resource.fields; !rest.empty(); rest = rest.subspan(first_member(rest).size())) {
      add(example_member(first_member(rest)), rest.front().name);
    }
  }
  if (lines.empty()) return "the shader takes none";
  if (lines.size() > most_lines) {
    lines[most_lines] = fmt::format("and {} more; one buffer of a block's bytes will do for all its members",
                                    lines.size() - most_lines);
    lines.resize(most_lines + 1);
  }
  return fmt::format("the shader takes, in order, the like of:\n  {}", fmt::join(lines, "\n  "));
}

}  // namespace warpsim::cli
