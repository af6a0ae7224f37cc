// Texture fetches, and loads, stores and atomics on surfaces.
#include <algorithm>

#include "isa/ops/access.h"
#include "isa/types.h"

namespace warpsim::isa {
namespace {

using enum Modifier;

// In the order of Geometry.
constexpr std::array geometry_modifiers{d1, d2, d3, a1d, a2d, cube, acube};

Modifiers with_geometries(std::initializer_list<Modifier> others) {
  Modifiers modifiers(others);
  for (const Modifier geometry : geometry_modifiers) modifiers.add(geometry);
  return modifiers;
}

std::optional<Geometry> geometry_of(const Instruction& instruction) {
  if (instruction.modifiers.count_of(with_geometries({})) != 1) return std::nullopt;
  const auto* const found =
      std::ranges::find_if(geometry_modifiers, [&](Modifier each) { return instruction.has(each); });
  return static_cast<Geometry>(found - geometry_modifiers.begin());
}

unsigned coordinate_count(Geometry geometry) { return axes_of(geometry) + (has_layer(geometry) ? 1 : 0); }

// Kept in Op::detail.
struct FetchForm {
  Geometry geometry = Geometry::d1;
  TextureFetch::Level level = TextureFetch::Level::base;
  bool integer_coordinates = false;
  uint8_t gather = TextureFetch::no_gather;
};

void fetch(Registers& registers, const Op& op, LaneMask lanes) {
  const auto form = std::bit_cast<FetchForm>(op.detail);
  const Instruction& instruction = *op.instruction;
  const TextureFetch request{
      .handle = registers.row(op.sources[0]),
      .coordinates = registers.row(op.sources[1]),
      .level = registers.row(op.sources[2]),
      .offsets = instruction.sources.size() > 3 ? registers.row(op.sources[3]) : nullptr,
      .geometry = form.geometry,
      .level_kind = form.level,
      .integer_coordinates = form.integer_coordinates,
      .gather = form.gather,
  };
  std::array<Row, 4> components;
  registers.machine->sample(request, lanes, components);
  for (size_t i = 0; i < components.size(); ++i) {
    if (instruction.destinations[i].index != Operand::hardwired) {
      copy_lanes(components[i], *registers.row(op.destinations[i]), lanes);
    }
  }
}

Handler select_fetch(const Instruction& instruction, Op& op) {
  const std::optional<Geometry> geometry = geometry_of(instruction);
  if (!geometry || bits_of(instruction.type()) != 32 || is_pair(instruction.type())) return nullptr;
  FetchForm form{.geometry = *geometry, .integer_coordinates = is_integer(instruction.types[1])};
  if (instruction.has(level)) form.level = TextureFetch::Level::given;
  if (instruction.has(grad)) form.level = TextureFetch::Level::gradients;
  if (instruction.opcode == Opcode::tld4) {
    form.gather = instruction.has(alpha) ? 3 : instruction.has(blue) ? 2 : instruction.has(green) ? 1 : 0;
  }
  expect_widths(instruction, {1, 1, 1, 1},
                {0, coordinate_count(*geometry), instruction.has(grad) ? 2 * axes_of(*geometry) : 1, 1});
  op.detail = std::bit_cast<uint32_t>(form);
  return fetch;
}

void query(Registers& registers, const Op& op, LaneMask lanes) {
  for_each_bit(lanes, [&](unsigned lane) {
    const auto what = static_cast<TextureQuery>(registers.row(op.sources[1])->lane[lane]);
    registers.row(op.destinations[0])->lane[lane] =
        registers.machine->query(registers.row(op.sources[0])->lane[lane], what, lane);
  });
}

// Returns the lanes that were inside the surface.
LaneMask access_surface(Registers& registers, const Op& op, LaneMask lanes, const Request& request) {
  const Instruction& instruction = *op.instruction;
  const AddressForm form = AddressForm::of(op);
  SurfaceAccess surface{.handle = registers.row(op.sources[0]),
                        .coordinates = registers.row(op.sources[1]),
                        .geometry = geometry_of(instruction).value_or(Geometry::d1),
                        .bytes = form.bytes};
  if (instruction.has(clamp)) surface.outside = SurfaceAccess::Outside::clamp;
  if (instruction.has(zero)) surface.outside = SurfaceAccess::Outside::zero;
  std::array<Row, 2> addresses{};
  const LaneMask inside = registers.machine->address(surface, lanes, addresses);
  if (inside != 0) access(*registers.machine, {addresses.data(), &addresses[1], 0, form}, inside, request);
  return inside;
}

// Lanes outside the surface read zeros.
void read_surface(Registers& registers, const Op& op, LaneMask lanes, const Request& request) {
  const LaneMask outside = lanes & ~access_surface(registers, op, lanes, request);
  for (Row& row : std::span(registers.row(op.destinations[0]), words_for(AddressForm::of(op).bytes))) {
    copy_lanes({}, row, outside);
  }
}

void load_surface(Registers& registers, const Op& op, LaneMask lanes) {
  const Transfer load = moves_of(AddressForm::of(op).bytes, is_signed(op.instruction->type())).load;
  read_surface(registers, op, lanes, {Footprint::Kind::load, load, {}, registers.row(op.destinations[0])});
}

void store_surface(Registers& registers, const Op& op, LaneMask lanes) {
  const unsigned bytes = AddressForm::of(op).bytes;
  access_surface(registers, op, lanes,
                 {Footprint::Kind::store, moves_of(bytes).store, {registers.row(op.sources[2]), words_for(bytes)}});
}

void modify_surface(Registers& registers, const Op& op, LaneMask lanes) {
  std::array<Row, 8> scratch;
  read_surface(registers, op, lanes, atomic_request(registers, op, 2, scratch));
}

Handler select_surface(const Instruction& instruction, Op& op) {
  const std::optional<Geometry> geometry = geometry_of(instruction);
  std::optional<AddressForm> form = AddressForm{.bytes = static_cast<uint8_t>(bits_of(instruction.type()) / 8)};
  if (instruction.opcode == Opcode::suatom) form = decode_atomic(instruction, 2);
  if (!geometry || *geometry >= Geometry::cube || !form || form->bytes == 0) return nullptr;
  const unsigned words = words_for(form->bytes);
  expect_widths(instruction, {words}, {0, coordinate_count(*geometry), words, words});
  op.detail = std::bit_cast<uint32_t>(*form);
  if (instruction.opcode == Opcode::suatom) return modify_surface;
  return instruction.opcode == Opcode::suld ? load_surface : store_surface;
}

const Family family{
    "Textures and surfaces",
    {
        {Opcode::tex, "r, g, b, a <- handle, coordinates [level, offsets]",
         "Samples a texture. The coordinates are a range, with the layer first; `.s32` ones fetch a texel. With "
         "`.grad`, `level` is the gradients along x and then along y. `offsets` has four bits for each axis.",
         with_geometries({level, grad}), on<Pipe::tex>, select_fetch},
        {Opcode::tld4, "r, g, b, a <- handle, coordinates [level, offsets]",
         "One component of each of the four texels that a bilinear sample would blend.",
         with_geometries({red, green, blue, alpha}), on<Pipe::tex>, select_fetch},
        {Opcode::txq,
         "d <- handle, query",
         "By `query`, from 0: a texture's width, height, depth, layers or levels, or whether its coordinates are "
         "normalised, or it is filtered.",
         {},
         on<Pipe::tex>,
         [](const Instruction&, Op&) -> Handler { return query; }},
        {Opcode::suld, "d <- handle, coordinates",
         "Loads from a surface. The layer comes first, and x is in bytes. Outside the surface it faults, or with "
         "`.clamp` takes the nearest place, or with `.zero` reads zeros.",
         with_geometries({trap, clamp, zero, cg, cs}), on<Pipe::tex>, select_surface},
        {Opcode::sust, "<- handle, coordinates, a", "Stores to a surface. With `.zero`, a store outside it is dropped.",
         with_geometries({trap, clamp, zero, cg, cs}), on<Pipe::tex>, select_surface},
        {Opcode::suatom, "d <- handle, coordinates, a [b]", "`atom`, on a surface.",
         with_geometries({trap, clamp, zero, add, min, max, inc, dec, and_, or_, xor_, exch, cas}), on<Pipe::tex>,
         select_surface},
    }};

}  // namespace
}  // namespace warpsim::isa
