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

// Past this a uniform block stays in global memory. What remains of the bank is enough for `most_resources`.
constexpr uint64_t most_constant_bytes = 32 << 10;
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
  } else if (!declaration.is_storage_buffer() && bytes <= room && type.scalars <= type.bytes &&
             (declaration.array == nullptr || declaration.array->stride >= type.bytes)) {
    resource.kind = Kind::constants;
    resource.size = static_cast<uint32_t>(type.bytes);
    resource.fields = fields_of(type);
  } else {
    if (declaration.storage == StorageClass::PushConstant) fail("the push constants are too large");
    resource.size = sizeof(BufferDescriptor);
    resource.element = type.scalar == Type::pred ? Type::u32 : type.scalar;
    resource.written = declaration.is_storage_buffer() && !std::ranges::all_of(type.members, &Member::read_only) &&
                       !module.decoration(declaration.variable, spv::Decoration::NonWritable);
  }
  return resource;
}

}  // namespace

Bindings::Bindings(const Module& module, const Options& options) {
  std::vector<Declaration> declarations;
  for (const Statement* variable : module.globals()) {
    if (auto declaration = declaration_of(module, *variable)) declarations.push_back(std::move(*declaration));
  }
  std::ranges::stable_sort(declarations, {}, &Declaration::number);
  const bool numbered = !module.is_hlsl() || !has_clashes(declarations);
  if (!numbered) order_by_source(declarations, options.declared);

  uint64_t end = 0;
  const Declaration* previous = nullptr;
  for (const Declaration& declaration : declarations) {
    Resource resource = resource_of(module, declaration, most_constant_bytes - std::min(end, most_constant_bytes));
    // Several declarations of one buffer, each with its own type.
    if (numbered && previous != nullptr && previous->number() == declaration.number() &&
        declaration.binding != unbound && resource.kind == Kind::buffer && resources_.back().kind == Kind::buffer &&
        previous->array == nullptr && declaration.array == nullptr) {
      by_variable_[declaration.variable] = resources_.size() - 1;
      resources_.back().written |= resource.written;
      if (resources_.back().element != resource.element) resources_.back().element = Type::none;
      continue;
    }
    previous = &declaration;
    by_variable_[declaration.variable] = resources_.size();
    resource.declaration = describe(declaration, numbered);
    const uint64_t start = passes::align_up(end, resource_alignment);
    const uint32_t count = declaration.array != nullptr ? declaration.array->count : 1;
    if (resources_.size() + count > most_resources)
      fail(fmt::format("a shader may have at most {} resources", most_resources));
    for (uint32_t index = 0; index < count; ++index) {
      Resource& element = resources_.emplace_back(resource);
      const bool by_type = resource.kind == Kind::constants && index > 0;
      element.offset = static_cast<uint32_t>(start + index * (by_type ? declaration.array->stride : resource.size));
      if (declaration.array != nullptr) element.name += fmt::format("[{}]", index);
      end = element.offset + element.size;
    }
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
