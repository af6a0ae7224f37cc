// Placing variables. A built-in is a local like any other, which the passes drop if nothing reads it.
#include "isa/spirv/variables.h"

#include <fmt/core.h>

#include <cstring>

#include "isa/abi.h"
#include "isa/lanes.h"

namespace warpsim::isa::spirv {
namespace {

using passes::align_up;
using spv::StorageClass;

constexpr uint64_t most_local_bytes = 1U << 28;  // Counting those that will be in registers, at every call.

}  // namespace

Scalars Variables::scalars_of(const Constant& constant) {
  Scalars scalars;
  Layout{constant.type}.each_scalar([&](const DataType& part, uint64_t) {
    scalars.push_back(Scalar::from_bits(out_, constant.scalars[scalars.size()], part.scalar));
  });
  return scalars;
}

void Variables::initialise() {
  bool cleared = false;
  for (const Statement* variable : module_.globals()) {
    const auto storage = static_cast<StorageClass>((*variable)[0]);
    const bool clears = storage == StorageClass::Workgroup && variable->operands.size() > 1;
    const auto which = module_.decoration(variable->result, spv::Decoration::BuiltIn);
    // What belongs to another stage in the same module is refused only if it is used.
    const Scalars value =
        which && storage == StorageClass::Input ? built_in(static_cast<spv::BuiltIn>(*which)) : Scalars{};
    if (!value.empty() || storage == StorageClass::Private) {
      const Pointer& local = globals_[variable->result] = declare_local(*variable);
      // A lane mask has four words, or in older extensions is one 64-bit integer.
      const bool is_wide = local.layout.type->scalar == Type::u64 && value.size() == 4;
      if (!value.empty()) local.store(out_, is_wide ? Scalars{value[0].to(Type::u64)} : value);
    } else if (clears) {
      clear_shared(globals_[variable->result] = place(*variable));
    } else if (bindings_.find(variable->result) != nullptr) {
      globals_[variable->result] = place_resource(*variable);
    } else {
      unplaced_[variable->result] = variable;
    }
    cleared |= clears;
  }
  if (cleared) out_.emit({.opcode = Opcode::bar, .modifiers = {Modifier::sync}, .sources = {passes::zero}});
}

const Pointer* Variables::global(Id id) {
  if (const auto found = globals_.find(id); found != globals_.end()) return &found->second;
  const auto unplaced = unplaced_.find(id);
  return unplaced == unplaced_.end() ? nullptr : &(globals_[id] = place(*unplaced->second));
}

Pointer Variables::place(const Statement& variable) {
  const auto storage = static_cast<StorageClass>(variable[0]);
  if (storage == StorageClass::Workgroup) return place_shared(variable);
  if (storage == StorageClass::UniformConstant)
    return {.layout = {&module_.pointee(variable.type)}, .space = Modifier::const_};
  if (const auto which = module_.decoration(variable.result, spv::Decoration::BuiltIn)) {
    fail(fmt::format("the built-in {} is not supported", name_in("BuiltIn", *which)));
  }
  fail(fmt::format("a compute shader cannot use the {} variable `{}`", name_in("StorageClass", variable[0]),
                   module_.name(variable.result)));
}

Pointer Variables::place_resource(const Statement& variable) {
  const Resource& resource = *bindings_.find(variable.result);
  Pointer pointer{.layout = {&module_.pointee(variable.type)},
                  .space = Modifier::const_,
                  .offset = abi::arguments + resource.offset,
                  .bank = abi::launch_bank,
                  .ordering = module_.ordering(variable.result)};
  if (resource.kind != Resource::Kind::buffer) return pointer;
  pointer.to_descriptors = pointer.layout.type->has_elements();
  return pointer.to_descriptors ? pointer : pointer.through_descriptor(out_);
}

// Blocks, which have an explicit layout, all start at the same place.
Pointer Variables::place_shared(const Statement& variable) {
  const Layout layout{&module_.pointee(variable.type)};
  const uint32_t alignment =
      layout.extent() >= Pointer::widest_access ? Pointer::widest_access : std::max(layout.type->alignment, 4U);
  const uint64_t start = layout.type->block ? 0 : align_up(kernel_.shared_bytes, alignment);
  const uint64_t end = align_up(start + layout.extent(), sizeof(uint32_t));
  if (end > passes::most_shared_bytes) {
    fail(fmt::format("with `{}`, shared memory takes {} bytes, which no GPU has", module_.name(variable.result), end));
  }
  kernel_.shared_bytes = std::max(kernel_.shared_bytes, static_cast<uint32_t>(end));
  const uint32_t address = abi::shared_start + static_cast<uint32_t>(start);
  kernel_.shared_variables.push_back({module_.name(variable.result), address, static_cast<uint32_t>(layout.extent())});
  return {
      .layout = layout, .space = Modifier::shared, .offset = address, .ordering = module_.ordering(variable.result)};
}

// The only initialiser that shared memory may have is zero. The invocations take a word each, in turn.
void Variables::clear_shared(const Pointer& variable) {
  const Scalar at(out_, out_.function().fresh(), Type::u32);
  out_.copy(at.arg(), (built_in(spv::BuiltIn::LocalInvocationIndex)[0] * 4).arg());
  const passes::BlockId test = out_.function().add_block();
  const passes::BlockId done = out_.function().add_block();
  out_.continue_in(test);
  out_.jump_if((~(at < static_cast<double>(variable.layout.extent()))).arg(), done);
  out_.emit({Opcode::st,
             {Modifier::shared},
             {Type::b32},
             {},
             {at.arg(), passes::zero, out_.number(variable.offset), passes::zero}});
  out_.copy(at.arg(), (at + 4 * static_cast<double>(block_.count())).arg());
  out_.jump(test);
  out_.continue_in(done);
}

Pointer Variables::declare_local(const Statement& variable) {
  const Layout layout{&module_.pointee(variable.type)};
  const Constant* fixed = module_.fixed_contents(variable.result);
  if (fixed != nullptr && fixed->type == layout.type && layout.type->kind == DataType::Kind::array) {
    if (const std::optional<Pointer> table = place_table(*fixed)) return *table;
  }
  local_bytes_ += layout.extent();
  if (local_bytes_ > most_local_bytes) {
    fail(fmt::format("with `{}`, an invocation's variables take {} bytes, and may take {}",
                     module_.name(variable.result), local_bytes_, passes::most_frame_bytes));
  }
  std::vector<passes::Local>& locals = out_.function().locals;
  locals.push_back({static_cast<uint32_t>(layout.extent()), layout.type->alignment});
  const Pointer pointer{.layout = layout,
                        .space = Modifier::local,
                        .base = passes::stack_pointer,
                        .local = static_cast<uint32_t>(locals.size() - 1)};
  if (variable.operands.size() > 1) pointer.store(out_, scalars_of(module_.constant(variable[1])));
  return pointer;
}

// glslang copies a constant array to a variable wherever it is indexed. A driver reads it from constant memory instead.
std::optional<Pointer> Variables::place_table(const Constant& contents) {
  const Layout layout{contents.type};
  std::vector<std::byte>& bank = kernel_.kernel_bank;
  if (!tables_.contains(&contents)) {
    const uint64_t start = align_up(bank.size(), Pointer::widest_access);
    if (start + layout.extent() > abi::bank_bytes) return std::nullopt;
    tables_[&contents] = start;
    bank.resize(start + layout.extent());
    const uint64_t* next = contents.scalars.data();
    layout.each_scalar(
        [&](const DataType& part, uint64_t offset) { std::memcpy(&bank[offset], next++, stored_bytes(part.scalar)); },
        start);
  }
  return Pointer{.layout = layout, .space = Modifier::const_, .offset = tables_[&contents], .bank = abi::kernel_bank};
}

// Empty if there is no such built-in here. A subgroup is a warp.
Scalars Variables::built_in(spv::BuiltIn which) {
  const std::array sides{block_.x, block_.y, block_.z};
  const auto word = [&](const Arg& arg) { return Scalar(out_, arg, Type::u32); };
  const auto number = [&](uint64_t value) { return word(out_.number(value)); };
  const auto special = [&](Special first, unsigned axis = 0) {
    return word(out_.special(static_cast<Special>(static_cast<unsigned>(first) + axis)));
  };
  const auto thread = [&](unsigned axis) { return sides[axis] == 1 ? number(0) : special(Special::tid_x, axis); };
  const auto index = [&] { return (thread(2) * sides[1] + thread(1)) * sides[0] + thread(0); };
  const auto by_axis = [](const auto& component) { return Scalars{component(0), component(1), component(2)}; };
  const auto mask = [&](Special lanes) { return Scalars{special(lanes), number(0), number(0), number(0)}; };

  using enum spv::BuiltIn;
  // clang-format off
  switch (which) {
    case LocalInvocationId: return by_axis(thread);
    case LocalInvocationIndex: return {index()};
    case WorkgroupId: return by_axis([&](unsigned axis) { return special(Special::ctaid_x, axis); });
    case GlobalInvocationId:
      return by_axis([&](unsigned axis) { return special(Special::ctaid_x, axis) * sides[axis] + thread(axis); });
    case WorkgroupSize: return by_axis([&](unsigned axis) { return number(sides[axis]); });
    case NumWorkgroups:
      return by_axis([&](unsigned axis) { return word(out_.constant(abi::launch_bank, abi::grid_size + 4 * axis)); });
    case SubgroupSize: return {number(warp_size)};
    case NumSubgroups: return {number(align_up(block_.count(), warp_size) / warp_size)};
    case SubgroupId: return {index() / warp_size};
    case SubgroupLocalInvocationId: return {special(Special::laneid)};
    case SubgroupEqMask: return mask(Special::lanemask_eq);
    case SubgroupLtMask: return mask(Special::lanemask_lt);
    case SubgroupLeMask: return mask(Special::lanemask_le);
    case SubgroupGtMask: return mask(Special::lanemask_gt);
    case SubgroupGeMask: return mask(Special::lanemask_ge);
    case SMIDNV: return {special(Special::smid)};
    case SMCountNV: return {special(Special::nsmid)};
    case WarpIDNV: return {special(Special::warpid)};
    case WarpsPerSMNV: return {special(Special::nwarpid)};
    case DeviceIndex: return {number(0)};
    default: return {};
  }
  // clang-format on
}

}  // namespace warpsim::isa::spirv
