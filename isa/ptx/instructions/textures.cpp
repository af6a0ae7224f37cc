// Textures and surfaces, through the handles of their objects.
#include <array>

#include "isa/passes/traits.h"
#include "isa/ptx/instructions/rules.h"
#include "isa/ptx/translator.h"

namespace warpsim::isa::ptx {
namespace {

struct Layout {
  Modifier geometry;
  unsigned axes;
  bool layered;
};

Layout take_layout(Translator& t) {
  using enum Modifier;
  constexpr std::array<Layout, 7> layouts{{{d1, 1, false},
                                           {d2, 2, false},
                                           {d3, 3, false},
                                           {a1d, 1, true},
                                           {a2d, 2, true},
                                           {cube, 3, false},
                                           {acube, 3, true}}};
  const std::optional<size_t> which = t.take_one_of({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
  if (!which) t.fail("it needs one of .1d, .2d, .3d, .a1d, .a2d, .cube and .acube; multisampling is not simulated");
  return layouts[*which];
}

// The first `count` members of a vector, which PTX pads to a power of two. A layer is always an integer.
std::vector<Value> leading_words(Translator& t, const Expression& vector, size_t count, Type type,
                                 bool layered = false) {
  const std::vector<Expression> members = t.elements(vector);
  if (members.size() < count) t.fail("a vector has too few members for this geometry");
  std::vector<Value> words;
  for (size_t index = 0; index < count; ++index) {
    words.push_back(t.read(members[index], layered && index == 0 ? Type::u32 : type)[0]);
  }
  return words;
}

Arg handle_in(Translator& t, size_t operand, size_t parts) {
  const Expression& brackets = t.operand(operand);
  if (brackets.kind != Expression::Kind::address || brackets.parts.size() != parts) {
    t.fail("it needs an object's handle in brackets; separate samplers are not simulated");
  }
  return t.read_address(brackets.parts[0], 1);
}

std::vector<Arg> handle_and_coordinates(Translator& t, size_t operand, const Layout& layout, Type type) {
  const Arg handle = handle_in(t, operand, 2);
  const size_t count = layout.axes + (layout.layered ? 1 : 0);
  return {handle, Arg(leading_words(t, t.operand(operand).parts[1], count, type, layout.layered))};
}

Arg level_of_detail(Translator& t, const Layout& layout, size_t& next) {
  if (t.has("level")) return t.read(next++, t.type(1));
  if (!t.has("grad")) return zero;
  std::vector<Value> gradients = leading_words(t, t.operand(next++), layout.axes, Type::f32);
  for (const Value word : leading_words(t, t.operand(next++), layout.axes, Type::f32)) gradients.push_back(word);
  return Arg(gradients);
}

void write_channels(Translator& t, const Expression& vector, const std::vector<Arg>& channels) {
  std::vector<Value> words;
  for (size_t index = 0; index < channels.size(); ++index) {
    if (!is_half(t.type())) words.push_back(channels[index][0]);
    if (!is_half(t.type()) || index % 2 == 0) continue;
    words.push_back(t.function().fresh());
    t.emit({Opcode::cvt,
            {Modifier::rn},
            {Type::f16x2, Type::f32},
            {words.back()},
            {channels[index], channels[index - 1]}});
  }
  t.write_packed(vector, Arg(words), t.type(), t.type() == Type::f16x2 ? 2 : 4);
}

void fetch(Translator& t, Opcode opcode, Modifiers modifiers) {
  const Layout layout = take_layout(t);
  modifiers.add(layout.geometry);
  t.take_one_of({"v4", "v2"});
  t.take("base");
  std::vector<Arg> sources = handle_and_coordinates(t, 1, layout, t.type(1));
  size_t next = 2;
  const Arg level = level_of_detail(t, layout, next);
  if (next > 2 || next < t.operand_count()) sources.push_back(level);
  if (next < t.operand_count() && t.operand(next).kind == Expression::Kind::vector) {
    sources.push_back(t.texel_offsets(leading_words(t, t.operand(next++), layout.axes, Type::s32)));
  }
  if (next < t.operand_count()) t.fail("depth comparison is not simulated");

  std::vector<Arg> channels(4);
  for (Arg& channel : channels) channel = t.fresh(Type::b32);
  Node& node = t.emit_as(opcode, channels, std::move(sources), modifiers);
  if (is_half(t.type())) node.types[0] = Type::f32;
  const Expression& result = t.operand(0);
  const bool asks_if_resident = result.kind == Expression::Kind::pair;
  write_channels(t, asks_if_resident ? result.parts[0] : result, channels);
  if (asks_if_resident) t.write(result.parts[1], truth, Type::pred);
}

void sample(Translator& t) { fetch(t, Opcode::tex, {}); }

void gather(Translator& t) {
  constexpr std::array channels{Modifier::red, Modifier::green, Modifier::blue, Modifier::alpha};
  const std::optional<size_t> channel = t.take_one_of({"r", "g", "b", "a"});
  if (!channel) t.fail("it needs one of .r, .g, .b and .a");
  fetch(t, Opcode::tld4, {channels[*channel]});
}

void query(Translator& t) {
  const bool at_level = t.take("level");
  t.expect_operands(at_level ? 3 : 2);
  // In the order of TextureQuery.
  const std::optional<size_t> what = t.take_one_of(
      {"width", "height", "depth", "array_size", "num_mipmap_levels", "normalized_coords", "filter_mode"});
  if (!what) t.fail("this query is not simulated; ask on the host, with cudaGetTextureObjectTextureDesc");
  Arg answer = t.fresh(Type::b32);
  t.emit({Opcode::txq, {}, {}, {answer}, {handle_in(t, 1, 1), t.number(*what)}});
  if (at_level) {
    const Arg halved = t.compute(Opcode::shr, Type::u32, {answer, t.read(2, Type::u32)});
    answer = t.compute(Opcode::max, Type::u32, {halved, t.number(1)});
  }
  t.write(0, answer, Type::b32);
}

template <Opcode opcode>
void access_surface(Translator& t) {
  t.expect_operands(2);
  if (!t.take("b")) t.fail("formatted surface access (.p) is not simulated; use .b, as CUDA C++ does");
  t.take_one_of({"ca", "cg", "cs", "cv", "wb", "wt"});
  const Layout layout = take_layout(t);
  const std::optional<size_t> vector = t.take_one_of({"v2", "v4"});
  const unsigned count = vector ? 2U << *vector : 1;
  const unsigned bits = count * bits_of(t.type());
  if (bits < 8 || bits > 128) t.fail("it moves from 8 to 128 bits at a time");

  const bool loads = opcode == Opcode::suld;
  std::vector<Arg> sources = handle_and_coordinates(t, loads ? 1 : 0, layout, Type::s32);
  if (!loads) sources.push_back(t.read_packed(t.operand(1), t.type(), count));
  Node& node = t.emit_as(opcode, {}, std::move(sources), {layout.geometry});
  if (opcode != Opcode::suatom) node.types = {passes::bit_type_of(bits)};
  if (opcode != Opcode::sust) node.destinations = {t.function().fresh_words((bits + 31) / 32)};
  if (loads) t.write_packed(t.operand(0), node.result(), t.type(), count);
}

const Rules rules("Textures and surfaces", {
                                               {"tex", sample},
                                               {"tld4", gather},
                                               {"txq", query},
                                               {"suq", query},
                                               {"suld", access_surface<Opcode::suld>},
                                               {"sust", access_surface<Opcode::sust>},
                                               {"sured", access_surface<Opcode::suatom>},
                                           });

}  // namespace
}  // namespace warpsim::isa::ptx
