// Textures and surfaces.
#include <algorithm>

#include "isa/machine.h"
#include "isa/sass/forms.h"

namespace warpsim::isa::sass {
namespace {

using enum Modifier;
using enum Type;

struct Geometry {
  std::string_view texture_name;
  std::string_view surface_name;
  Modifier modifier;
  uint8_t dimensions;
  bool layered = false;

  [[nodiscard]] uint8_t words() const { return dimensions + (layered ? 1 : 0); }
};

constexpr auto geometries = std::to_array<Geometry>({
    {"1D", "1D", d1, 1},
    {"2D", "2D", d2, 2},
    {"3D", "3D", d3, 3},
    {"ARRAY_1D", "1D_ARRAY", a1d, 1, true},
    {"ARRAY_2D", "2D_ARRAY", a2d, 2, true},
    {"CUBE", {}, cube, 3},
    {"ARRAY_CUBE", {}, acube, 3, true},
});

// The handle is in a uniform register, and an offset from it follows.
Operand handle_of(Translation& t) {
  const Operand handle = t.value();
  require(handle.kind == Operand::Kind::uniform_reg && t.text() == "0x0");
  return handle;
}

// The components in the mask fill a pair of registers, and then another.
std::array<Operand, 4> components_of(Translation& t, const Operand& first_pair, const Operand& second_pair) {
  const uint64_t mask = t.operands_left() == 0 ? 0xf : t.value().value;
  std::array<Operand, 4> components;
  unsigned filled = 0;
  for (unsigned component = 0; component < components.size(); ++component) {
    if ((mask >> component & 1) == 0) continue;
    components.at(component) = word_of(filled < 2 ? first_pair : second_pair, filled % 2);
    ++filled;
  }
  return components;
}

// Copies the words of a range in a new order.
Operand gather(Translation& t, const Operand& range, const std::vector<unsigned>& order) {
  const Operand copy = t.scratch(order.size());
  for (unsigned word = 0; word < order.size(); ++word) {
    t.before({Opcode::mov, {}, {b32}, {word_of(copy, word)}, {word_of(range, order[word])}});
  }
  return copy;
}

// With gradients, and on surfaces, the machine has the layer last.
Operand with_layer_first(Translation& t, const Operand& coordinates, const Geometry& geometry) {
  if (!geometry.layered) return coordinates;
  return gather(t, coordinates, geometry.dimensions == 1 ? std::vector{1U, 0U} : std::vector{2U, 0U, 1U});
}

// The machine has each axis's two gradients side by side.
Operand gradients_of(Translation& t, const Operand& range, const Geometry& geometry) {
  require(geometry.dimensions <= 2);
  return gather(t, range, geometry.dimensions == 1 ? std::vector{0U, 1U} : std::vector{0U, 2U, 1U, 3U});
}

// A second range of sources holds the level, then the offsets, or else the gradients.
void fetch(Translation& t) {
  t.choose({{"LL", level}});
  t.choose({{"R", red}, {"G", green}, {"B", blue}, {"A", alpha}});
  t.ignore({"LZ", "CL", "NODEP", "SCR"});
  const bool has_offsets = t.take("AOFFI");
  const Operand second_pair = t.value();
  const Operand first_pair = t.value();
  Operand coordinates = t.value();
  const Operand extras = t.peek().starts_with('R') ? t.value() : Operand::zero();
  const Operand handle = handle_of(t);
  const auto* const geometry = std::ranges::find(geometries, t.text(), &Geometry::texture_name);
  require(geometry != geometries.end(), "this geometry");
  for (const Operand& component : components_of(t, first_pair, second_pair)) t.write(component);

  t.result.modifiers.add(geometry->modifier);
  t.result.types = {f32, t.result.type()};
  coordinates.width = geometry->words();
  t.read({handle, t.result.has(grad) ? with_layer_first(t, coordinates, *geometry) : coordinates});
  if (t.result.has(grad)) {
    require(!has_offsets);
    t.read({gradients_of(t, extras, *geometry)});
  } else if (t.result.has(level) || has_offsets) {
    t.read({t.result.has(level) ? extras : Operand::zero()});
    if (has_offsets) t.read({word_of(extras, t.result.has(level) ? 1 : 0)});
  }
}

// The four components are the width, height, depth and number of levels.
void query(Translation& t) {
  const Operand second_pair = t.value();
  const Operand first_pair = t.value();
  t.value();  // The level, which is the first.
  require(t.text() == "TEX_HEADER_DIMENSION");
  const Operand handle = handle_of(t);
  constexpr std::array queries{TextureQuery::width, TextureQuery::height, TextureQuery::depth, TextureQuery::levels};
  const std::array<Operand, 4> components = components_of(t, first_pair, second_pair);
  for (size_t i = 0; i < components.size(); ++i) {
    if (is_zero(components.at(i))) continue;
    if (!t.result.sources.empty()) t.before({Opcode::txq, {}, {b32}, t.result.destinations, t.result.sources});
    t.result.destinations = {components.at(i)};
    t.result.sources = {handle, Operand::immediate(static_cast<uint64_t>(queries.at(i)))};
  }
}

Operand surface_coordinates(Translation& t) {
  require(t.take("BA"), "a formatted access");
  t.choose({{"TRAP", Modifier::trap}, {"IGN", zero}}, clamp);
  t.ignore({"STRONG", "SM", "GPU", "SYS", "EF", "EL", "LU"});
  const auto* const geometry =
      std::ranges::find_if(geometries, [&](const Geometry& g) { return t.take(g.surface_name); });
  require(geometry != geometries.end(), "this geometry");
  t.result.modifiers.add(geometry->modifier);
  Operand coordinates = t.address(false).base;
  coordinates.width = geometry->words();
  return with_layer_first(t, coordinates, *geometry);
}

void load_surface(Translation& t) {
  t.write(t.value(take_size(t)));
  const Operand coordinates = surface_coordinates(t);
  t.read({handle_of(t), coordinates});
}

void finish_surface_write(Translation& t) {
  const Operand coordinates = surface_coordinates(t);
  const Operand data = t.value(t.result.type());
  t.read({handle_of(t), coordinates, data});
}

void store_surface(Translation& t) {
  take_size(t);
  finish_surface_write(t);
}

void reduce_surface(Translation& t) {
  t.pass({add, min, max, and_, or_, xor_});
  t.write(Operand::zero(static_cast<uint8_t>(set_atomic_type(t))));
  finish_surface_write(t);
}

}  // namespace

Forms texture_forms() {
  // A fetch starts with the type of its coordinates.
  return {
      {"TEX", Pipe::tex, Opcode::tex, f32, fetch},
      {"TLD", Pipe::tex, Opcode::tex, s32, fetch},
      {"TXD", Pipe::tex, Opcode::tex, f32, fetch, {grad}},
      {"TLD4", Pipe::tex, Opcode::tld4, f32, fetch},
      {"TXQ", Pipe::tex, Opcode::txq, b32, query},
      {"SULD.D", Pipe::tex, Opcode::suld, none, load_surface},
      {"SUST.D", Pipe::tex, Opcode::sust, none, store_surface},
      {"SURED.D", Pipe::tex, Opcode::suatom, none, reduce_surface},
  };
}

}  // namespace warpsim::isa::sass
