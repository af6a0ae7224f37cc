#include "sim/cli/launch/packing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/exec/arena.h"
#include "sim/opencl/compiler/launch.h"
#include "sim/report/wording.h"
#include "sim/session/parameters.h"

namespace warpsim::cli {
namespace {

using Kind = Argument::Kind;
using Role = isa::Parameter::Role;

struct Value {
  std::vector<std::byte> bytes;
  size_t alignment = 1;
  const Element* scalar = nullptr;
  const Object* object = nullptr;
};

Value scalar_value(const Data& data) { return {data.contents(), data.layout.element->bytes, data.layout.element}; }

Value reference_value(const Object& object, uint64_t first_element) {
  const exec::Address address = address_in(object, first_element);
  Value value{std::vector<std::byte>(sizeof(uint64_t)), sizeof(uint64_t), nullptr, &object};
  Element::named("u64").store(value.bytes.data(), object.image ? object.handle : address);
  return value;
}

// A number with no type takes its parameter's. PTX calls every integer unsigned, so a negative one is signed.
Value number_value(const Argument& argument, const session::ParameterType& type) {
  const std::string& text = argument.text;
  if (argument.data.layout.element != nullptr && (type.is_pointer || type.element == nullptr))
    return scalar_value(argument.data);
  if (type.is_pointer) return scalar_value(data_from({&Element::named("u64")}, {text}));
  if (type.element == nullptr)
    throw std::invalid_argument(fmt::format("give its type, as in i32={0} or f32={0}", text));
  const bool as_signed = !type.element->is_float() && text.starts_with('-');
  return scalar_value(
      data_from({as_signed ? &Element::named(fmt::format("i{}", type.element->bytes * 8)) : type.element}, {text}));
}

void pad(std::vector<std::byte>& bytes, size_t alignment) { bytes.resize(exec::round_up(bytes.size(), alignment)); }

Value evaluate(const Argument& argument, const session::ParameterType& type, const std::string& name, Storage& storage);

// Laid out as C does it.
Value structure_value(const std::vector<Argument>& members, const std::string& name, Storage& storage) {
  Value whole;
  for (const Argument& member : members) {
    const Value value = evaluate(member, {}, name, storage);
    pad(whole.bytes, value.alignment);
    whole.bytes.insert(whole.bytes.end(), value.bytes.begin(), value.bytes.end());
    whole.alignment = std::max(whole.alignment, value.alignment);
  }
  pad(whole.bytes, whole.alignment);
  return whole;
}

Value evaluate(const Argument& argument, const session::ParameterType& type, const std::string& name,
               Storage& storage) {
  switch (argument.kind) {
    case Kind::scalar:
      return scalar_value(argument.data);
    case Kind::number:
      return number_value(argument, type);
    case Kind::buffer:
      return reference_value(storage.add_buffer("", name, argument.data), 0);
    case Kind::reference:
      return reference_value(storage.find(argument.text), argument.first_element);
    case Kind::local:
      throw std::invalid_argument("it is not a pointer to local memory");
    case Kind::structure:
      break;
  }
  return structure_value(argument.members, name, storage);
}

// Where there is no C++ name to say.
bool may_be_pointer(const session::ParameterType& type) { return type.text == "u64" || type.text == "8 bytes"; }

// "f32", or "f32x4" for a vector.
std::string value_type(const session::ParameterType& type, uint32_t size) {
  const uint32_t count = size / type.element->bytes;
  return count > 1 ? fmt::format("{}x{}", type.element->name, count) : std::string(type.element->name);
}

[[noreturn]] void refuse_value(const session::ParameterType& type, uint32_t size, uint64_t given_bytes) {
  if (type.is_pointer || type.element == nullptr)
    throw std::invalid_argument(fmt::format("it needs {}, not {}", report::counted(size, "byte"), given_bytes));
  throw std::invalid_argument(fmt::format("it needs {}a {}, {}=VALUE", may_be_pointer(type) ? "a buffer or " : "",
                                          size > type.element->bytes ? "vector" : "scalar", value_type(type, size)));
}

// Whether data is itself the parameter's value, since that cannot be, or was not meant to be, its address.
bool goes_by_value(const Data& data, const isa::Parameter& parameter, const session::ParameterType& type) {
  if (parameter.role == Role::value) return true;
  const bool is_one_number = data.layout.shape.empty() && type.element != nullptr && !may_be_pointer(type);
  return !type.is_pointer && (parameter.size != sizeof(exec::Address) || is_one_number);
}

// Such as f32x4=1,2,3,4 for a float4. A vector of three takes the room of four.
Value vector_value(const Data& data, const session::ParameterType& type, uint32_t size) {
  if (data.layout.bytes() > size) refuse_value(type, size, data.layout.bytes());
  Value value = scalar_value(data);
  if (data.layout.count() == 3 && std::bit_ceil(value.bytes.size()) == size) value.bytes.resize(size);
  return value;
}

Value local_value(const Argument& argument, const isa::Kernel& kernel, std::optional<uint32_t>& shared_bytes) {
  if (argument.kind != Kind::local && argument.kind != Kind::number && argument.kind != Kind::buffer)
    throw std::invalid_argument("it needs a size, such as local=1024");
  const uint64_t bytes =
      argument.kind == Kind::buffer ? argument.data.layout.bytes() : parse_shared_bytes(argument.text);
  shared_bytes = shared_bytes.value_or(0);
  const auto address = std::bit_cast<std::array<std::byte, 8>>(opencl::place_local(kernel, *shared_bytes, bytes));
  return {{address.begin(), address.end()}};
}

// A launch may give a lone `local` pointer's size as its shared memory, and leave the argument out.
std::vector<Argument> all_arguments(const LaunchPlan& launch, const std::vector<isa::Parameter>& parameters) {
  std::vector<Argument> arguments = launch.arguments;
  const auto local = std::ranges::find(parameters, Role::shared, &isa::Parameter::role);
  if (launch.shared_bytes == 0 || local == parameters.end()) return arguments;
  if (arguments.size() + 1 != parameters.size())
    throw std::invalid_argument(launch.place +
                                ": give each local pointer its size, as in local=1024, and no other shared memory");
  arguments.insert(arguments.begin() + (local - parameters.begin()),
                   {Kind::local, launch.place, std::to_string(launch.shared_bytes)});
  return arguments;
}

void check_fit(const Value& value, const session::ParameterType& type, uint32_t size) {
  const bool is_null = std::ranges::count(value.bytes, std::byte{0}) == sizeof(uint64_t);
  if (type.is_pointer && (value.object == nullptr ? !is_null : value.object->image.has_value())) {
    throw std::invalid_argument(
        fmt::format("it needs a buffer, such as {}x1024=0", type.element != nullptr ? type.element->name : "f32"));
  }
  const bool is_float = value.scalar != nullptr && value.scalar->is_float();
  const bool is_other_kind = !type.is_pointer && type.element != nullptr && is_float != type.element->is_float();
  if (value.bytes.size() != size || is_other_kind) refuse_value(type, size, value.bytes.size());
}

// What is allowed, but probably a mistake. Empty if nothing is.
std::string doubt_about(const Argument& argument, const Value& value, const isa::Parameter& parameter,
                        const session::ParameterType& type) {
  if (parameter.role == Role::shared && argument.kind == Kind::buffer)
    return "local memory starts unset, so only the size counts";
  if (value.object == nullptr || value.object->image || type.element == nullptr) return "";
  if (!type.is_pointer) return may_be_pointer(type) ? "" : "it is an integer, so it gets the buffer's address";
  // Such as NumPy's default float64 for a float*. Bytes may stand for anything.
  const Element& given = *value.object->layout.element;
  if (given.bytes == 1 || type.element->bytes == 1 || may_stand_for(given, *type.element)) return "";
  return fmt::format("the buffer holds {}, but the kernel reads its bytes as {}", given.name, type.element->name);
}

}  // namespace

bool may_stand_for(const Element& given, const Element& wanted) {
  return given.is_float() || wanted.is_float() ? &given == &wanted : given.bytes == wanted.bytes;
}

PackedArguments pack_arguments(const LaunchPlan& launch, const isa::Kernel& kernel, Storage& storage) {
  const isa::Signature& signature = kernel.signature;
  const std::vector<Argument> arguments = all_arguments(launch, signature.parameters);
  const std::vector<session::ParameterType> types = session::parameter_types(signature);
  if (arguments.size() != types.size()) {
    throw std::invalid_argument(fmt::format("{}: {} takes {}, not {}", launch.place, session::signature_text(signature),
                                            report::counted(types.size(), "argument"), launch.arguments.size()));
  }
  PackedArguments packed{std::vector<std::byte>(signature.argument_bytes())};
  for (size_t i = 0; i < types.size(); ++i) {
    const isa::Parameter& parameter = signature.parameters[i];
    const std::string name = fmt::format("argument {}", i);
    const std::string place = fmt::format("{}: {} of {}", arguments[i].place, name, session::signature_text(signature));
    const Value value = config::at_place(place, [&] {
      if (parameter.role == Role::shared) return local_value(arguments[i], kernel, packed.shared_bytes);
      const Data& data = arguments[i].data;
      Value result = arguments[i].kind == Kind::buffer && goes_by_value(data, parameter, types[i])
                         ? vector_value(data, types[i], parameter.size)
                         : evaluate(arguments[i], types[i], name, storage);
      check_fit(result, types[i], parameter.size);
      return result;
    });
    std::ranges::copy(value.bytes, packed.bytes.begin() + parameter.offset);
    packed.objects.push_back(value.object);
    if (const std::string doubt = doubt_about(arguments[i], value, parameter, types[i]); !doubt.empty())
      packed.doubts.push_back(fmt::format("{}: {}", place, doubt));
  }
  return packed;
}

std::string example_arguments(const isa::Signature& signature) {
  std::string text;
  for (size_t i = 0; const session::ParameterType& type : session::parameter_types(signature)) {
    const isa::Parameter& parameter = signature.parameters[i++];
    if (parameter.role == Role::shared) {
      text += " --arg local=1024";
    } else if (type.is_pointer || may_be_pointer(type)) {
      text +=
          fmt::format(" --arg {}x1024=iota", type.is_pointer && type.element != nullptr ? type.element->name : "f32");
    } else if (type.element != nullptr) {
      text += fmt::format(" --arg {}={}", value_type(type, parameter.size),
                          type.element->is_float() || type.element->bytes == 1 ? 1 : 1024);
    } else {
      text += " --arg TYPE=VALUE";
    }
  }
  return text;
}

}  // namespace warpsim::cli
