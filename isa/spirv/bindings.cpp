// Uniform blocks go among the arguments, as push constants do, because hardware reads both from constant banks.
#include "isa/spirv/bindings.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "isa/passes/ir.h"
#include "isa/types.h"

namespace warpsim::isa::spirv {
namespace {

using Kind = Resource::Kind;
using spv::StorageClass;

// Past this a uniform block stays in global memory. The rest of the bank is enough for all else.
constexpr uint64_t most_constant_bytes = 32 << 10;
constexpr uint64_t most_push_bytes = 4 << 10;  // GPUs offer 256.
constexpr size_t most_resources = 1024;
constexpr uint32_t resource_alignment = 16;
constexpr uint32_t unbound = UINT32_MAX;

struct Declaration {
  Id variable = 0;
  StorageClass storage{};
  const DataType* type = nullptr;  // Of one element, if it is an array.
  const DataType* array = nullptr;
  std::string name;
  uint32_t set = unbound;
  uint32_t binding = unbound;
  ptrdiff_t position = 0;  // In the source, where that decides.

  [[nodiscard]] auto number() const { return std::pair(set, binding); }
  [[nodiscard]] uint32_t count() const { return array != nullptr ? array->count : 1; }
  // One buffer may be declared several times, each with its own type.
  [[nodiscard]] bool is_alias_of(const Declaration& other) const {
    return number() == other.number() && set != unbound && binding != unbound && count() == other.count() &&
           type->kind == DataType::Kind::structure && other.type->kind == type->kind;
  }
  [[nodiscard]] bool is_storage_buffer() const { return storage == StorageClass::StorageBuffer || type->buffer_block; }
};

std::optional<Declaration> declaration_of(const Module& module, const Statement& variable) {
  const auto storage = static_cast<StorageClass>(variable[0]);
  if (storage != StorageClass::Uniform && storage != StorageClass::StorageBuffer &&
      storage != StorageClass::UniformConstant && storage != StorageClass::PushConstant) {
    return std::nullopt;
  }
  Declaration result{variable.result, storage, &module.pointee(variable.type), nullptr, module.name(variable.result)};
  if (result.type->kind == DataType::Kind::array) result.type = (result.array = result.type)->element;
  if (result.type->kind == DataType::Kind::nothing) return std::nullopt;
  if (result.name.empty()) result.name = result.type->name;
  if (result.array != nullptr && result.array->count == 0) {
    fail(fmt::format("`{}` is an array of resources with no size, which is not supported", result.name));
  }
  if (result.type->kind !=
      (storage == StorageClass::UniformConstant ? DataType::Kind::image : DataType::Kind::structure)) {
    fail(fmt::format("`{}` is not a block, an image or a sampler, as Vulkan requires", result.name));
  }
  // glslang gathers the uniforms that are in no block into one. They follow the bindings.
  if (result.name == "$Global" || result.name == "gl_DefaultUniformBlock") {
    result.name = "uniforms";
    result.binding = 0;
  } else if (storage != StorageClass::PushConstant) {
    result.set = module.decoration(variable.result, spv::Decoration::DescriptorSet).value_or(0);
    result.binding = module.decoration(variable.result, spv::Decoration::Binding).value_or(unbound);
  }
  return result;
}

// HLSL numbers its b, t and u registers apart, so that t0 and u0 are both binding 0.
bool has_clashes(const std::vector<Declaration>& declarations) {
  std::set<std::pair<uint32_t, uint32_t>> seen;
  return !std::ranges::all_of(declarations, [&](const Declaration& each) { return seen.insert(each.number()).second; });
}

void order_by_source(std::vector<Declaration>& declarations, const std::vector<std::string>& declared) {
  for (Declaration& declaration : declarations) {
    const std::string name = declaration.name.substr(0, declaration.name.find('@'));  // A counter is NAME@count.
    const auto found = std::ranges::find(declared, name);
    declaration.position = declaration.set == unbound ? std::ssize(declared)
                           : found == declared.end()  ? -1
                                                      : found - declared.begin();
  }
  std::ranges::stable_sort(declarations, {}, [](const Declaration& each) {
    return std::tuple(each.position, each.name.ends_with("@count"), each.is_storage_buffer(), each.number());
  });
}

std::vector<Field> fields_of(const DataType& block) {
  std::vector<Field> fields;
  for (const Member& member : block.members) {
    const auto add = [&](const DataType& scalar, uint64_t offset) {
      const std::string name =
          member.name.empty() ? fmt::format("member{}", &member - block.members.data()) : member.name;
      fields.push_back({name, scalar.scalar == Type::pred ? Type::u32 : scalar.scalar, static_cast<uint32_t>(offset),
                        scalar.kind == DataType::Kind::pointer});
    };
    member.layout.each_scalar(add, member.offset);
  }
  std::ranges::stable_sort(fields, {}, &Field::offset);
  return fields;
}

std::string_view keyword_of(const Declaration& declaration) {
  if (declaration.type->kind != DataType::Kind::image) return declaration.is_storage_buffer() ? "buffer" : "uniform";
  return declaration.type->image.buffer ? "texel buffer" : declaration.type->image.storage ? "image" : "texture";
}

std::string describe(const Declaration& declaration, bool numbered) {
  if (declaration.storage == StorageClass::PushConstant) return "push constants";
  const std::string_view keyword = keyword_of(declaration);
  if (!numbered || declaration.binding == unbound || declaration.set == unbound) return std::string(keyword);
  const std::string set = declaration.set == 0 ? "" : fmt::format("set {}, ", declaration.set);
  return fmt::format("{}binding {}, {}", set, declaration.binding, keyword);
}

Resource resource_of(const Module& module, const Declaration& declaration, uint64_t room) {
  const DataType& type = *declaration.type;
  Resource resource{.name = declaration.name.empty() ? fmt::format("id{}", declaration.variable) : declaration.name};
  const uint64_t bytes = Layout{declaration.array != nullptr ? declaration.array : &type}.extent();
  if (type.kind == DataType::Kind::image) {
    resource.kind = Kind::image;
    resource.size = sizeof(ImageDescriptor);
    resource.image = type.image;
  } else if (!declaration.is_storage_buffer() && room != 0 && bytes <= room && type.scalars <= type.bytes &&
             (declaration.array == nullptr || declaration.array->stride >= type.bytes)) {
    resource.kind = Kind::constants;
    resource.size = static_cast<uint32_t>(type.bytes);
    resource.fields = fields_of(type);
  } else {
    if (declaration.storage == StorageClass::PushConstant)
      fail(fmt::format("the push constants may take at most {} bytes", most_push_bytes));
    resource.size = sizeof(BufferDescriptor);
    resource.element = type.scalar == Type::pred ? Type::u32 : type.scalar;
    resource.written = declaration.is_storage_buffer() && !std::ranges::all_of(type.members, &Member::read_only) &&
                       !module.decoration(declaration.variable, spv::Decoration::NonWritable);
  }
  return resource;
}

void merge(Resource& resource, const Resource& alias) {
  resource.written |= alias.written;
  if (resource.element != alias.element) resource.element = Type::none;
}

// Adds each element, and returns where the last ends.
uint64_t append(std::vector<Resource>& resources, const Resource& resource, const Declaration& declaration,
                uint64_t start) {
  if (resources.size() + declaration.count() > most_resources)
    fail(fmt::format("a shader may have at most {} resources", most_resources));
  const uint64_t stride =
      resource.kind == Kind::constants && declaration.array != nullptr ? declaration.array->stride : resource.size;
  for (uint32_t index = 0; index < declaration.count(); ++index) {
    Resource& element = resources.emplace_back(resource);
    element.offset = static_cast<uint32_t>(start + index * stride);
    if (declaration.array != nullptr) element.name += fmt::format("[{}]", index);
  }
  return resources.back().offset + resource.size;
}

}  // namespace

Bindings::Bindings(const Module& module, const Options& options) {
  std::vector<Declaration> declarations;
  for (const Statement* variable : module.globals()) {
    if (auto declaration = declaration_of(module, *variable)) declarations.push_back(std::move(*declaration));
  }
  if (std::ranges::count(declarations, StorageClass::PushConstant, &Declaration::storage) > 1) {
    fail("it has several blocks of push constants, which is not supported");
  }
  std::ranges::stable_sort(declarations, {}, &Declaration::number);
  const bool numbered = !module.is_hlsl() || !has_clashes(declarations);
  if (!numbered) order_by_source(declarations, options.declared);

  uint64_t end = 0;
  const auto are_aliases = [&](size_t a, size_t b) {
    return numbered && b < declarations.size() && declarations[a].is_alias_of(declarations[b]);
  };
  for (size_t index = 0; index < declarations.size(); ++index) {
    const Declaration& declaration = declarations[index];
    const bool repeats = index > 0 && are_aliases(index - 1, index);
    uint64_t room =
        repeats || are_aliases(index, index + 1) ? 0 : most_constant_bytes - std::min(end, most_constant_bytes);
    if (declaration.storage == StorageClass::PushConstant) room = most_push_bytes;
    Resource resource = resource_of(module, declaration, room);
    resource.declaration = describe(declaration, numbered);
    if (repeats) {
      for (Resource& element : std::span(resources_).last(declaration.count())) merge(element, resource);
    } else {
      end = append(resources_, resource, declaration, passes::align_up(end, resource_alignment));
    }
    by_variable_[declaration.variable] = resources_.size() - declaration.count();
  }
}

const Resource* Bindings::find(Id variable) const {
  const auto found = by_variable_.find(variable);
  return found == by_variable_.end() ? nullptr : &resources_[found->second];
}

// These name the arguments in the text form. A block's members are named only if they are all plain scalars.
std::vector<Parameter> Bindings::parameters() const {
  std::vector<Parameter> parameters;
  std::set<std::string> names;
  const auto add = [&](std::string name, Type type, size_t offset, size_t size) {
    while (!names.insert(name).second) name += '_';
    parameters.push_back({std::move(name), type, static_cast<uint32_t>(offset), static_cast<uint32_t>(size)});
  };
  const auto is_part_of = [](const Field& a, const Field& b) {
    return a.name == b.name || b.offset < a.offset + bytes_of(a.type);
  };
  for (const Resource& resource : resources_) {
    if (resource.kind == Kind::buffer) {
      add(resource.name, Type::u64, resource.offset, sizeof(uint64_t));
      add(resource.name + "_bytes", Type::u64, resource.offset + offsetof(BufferDescriptor, bytes), sizeof(uint64_t));
    } else if (resource.kind == Kind::image ||
               std::ranges::adjacent_find(resource.fields, is_part_of) != resource.fields.end()) {
      add(resource.name, Type::b8, resource.offset, resource.size);
    } else {
      for (const Field& field : resource.fields)
        add(field.name, field.type, resource.offset + field.offset, bytes_of(field.type));
    }
  }
  return parameters;
}

}  // namespace warpsim::isa::spirv
