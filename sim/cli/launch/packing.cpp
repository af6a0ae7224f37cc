#include "sim/cli/launch/packing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

#include "sim/config/input.h"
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
Value number_value(const std::string& text, const session::ParameterType& type) {
  if (type.is_pointer) return scalar_value(data_from({&Element::named("u64")}, {text}));
  if (type.element == nullptr)
    throw std::invalid_argument(fmt::format("give its type, as in i32={0} or f32={0}", text));
  const bool as_signed = !type.element->is_float() && text.starts_with('-');
  return scalar_value(
      data_from({as_signed ? &Element::named(fmt::format("i{}", type.element->bytes * 8)) : type.element}, {text}));
}

void pad(std::vector<std::byte>& bytes, size_t alignment) {
  bytes.resize((bytes.size() + alignment - 1) / alignment * alignment);
}

Value evaluate(const Argument& argument, const session::ParameterType& type, const std::string& name,
               Storage& storage) {
  switch (argument.kind) {
    case Kind::scalar:
      return scalar_value(argument.data);
    case Kind::number:
      return number_value(argument.text, type);
    case Kind::buffer:
      return reference_value(storage.add_buffer("", name, argument.data), 0);
    case Kind::reference:
      return reference_value(storage.find(argument.text), argument.first_element);
    case Kind::local:
      throw std::invalid_argument("it is not a pointer to local memory");
    case Kind::structure:
      break;
  }
  Value whole;  // Laid out as C does it.
  for (const Argument& member : argument.members) {
    const Value value = evaluate(member, {}, name, storage);
    pad(whole.bytes, value.alignment);
    whole.bytes.insert(whole.bytes.end(), value.bytes.begin(), value.bytes.end());
    whole.alignment = std::max(whole.alignment, value.alignment);
  }
  pad(whole.bytes, whole.alignment);
  return whole;
}

// Such as f32x4=1,2,3,4 for a float4. A vector of three takes the room of four.
Value vector_value(const Data& data, uint32_t size) {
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

// Where there is no C++ name to say.
bool may_be_pointer(const session::ParameterType& type) { return type.text == "u64" || type.text == "8 bytes"; }

// "f32", or "f32x4" for a vector.
std::string value_type(const session::ParameterType& type, uint32_t size) {
  const uint32_t count = size / type.element->bytes;
  return count > 1 ? fmt::format("{}x{}", type.element->name, count) : std::string(type.element->name);
}

void check_fit(const Value& value, const session::ParameterType& type, uint32_t size) {
  const bool is_null = std::ranges::count(value.bytes, std::byte{0}) == sizeof(uint64_t);
  if (type.is_pointer && (value.object == nullptr ? !is_null : value.object->image.has_value())) {
    throw std::invalid_argument(
        fmt::format("it needs a buffer, such as {}x1024=0", type.element != nullptr ? type.element->name : "f32"));
  }
  if (!type.is_pointer && type.element != nullptr) {
    const bool is_float = value.scalar != nullptr && value.scalar->is_float();
    if (value.bytes.size() != size || is_float != type.element->is_float()) {
      throw std::invalid_argument(fmt::format("it needs {}a {}, {}=VALUE", may_be_pointer(type) ? "a buffer or " : "",
                                              size > type.element->bytes ? "vector" : "scalar",
                                              value_type(type, size)));
    }
  }
  if (value.bytes.size() != size) {
    throw std::invalid_argument(fmt::format("it needs {}, not {}", report::counted(size, "byte"), value.bytes.size()));
  }
}

// Such as NumPy's default float64 for a float*. Bytes may stand for anything.
bool reinterprets(const Value& value, const session::ParameterType& type) {
  if (!type.is_pointer || type.element == nullptr || value.object == nullptr) return false;
  const Element& given = *value.object->layout.element;
  if (given.bytes == 1 || type.element->bytes == 1) return false;
  return given.is_float() || type.element->is_float() ? &given != type.element : given.bytes != type.element->bytes;
}

}  // namespace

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
      const bool is_vector = parameter.role == Role::value && arguments[i].kind == Kind::buffer;
      Value result =
          is_vector ? vector_value(arguments[i].data, parameter.size) : evaluate(arguments[i], types[i], name, storage);
      check_fit(result, types[i], parameter.size);
      return result;
    });
    std::ranges::copy(value.bytes, packed.bytes.begin() + parameter.offset);
    packed.objects.push_back(value.object);
    if (parameter.role == Role::shared && arguments[i].kind == Kind::buffer)
      packed.doubts.push_back(place + ": local memory starts unset, so only the size counts");
    if (reinterprets(value, types[i])) {
      packed.doubts.push_back(fmt::format("{}: the buffer holds {}, but the kernel reads its bytes as {}", place,
                                          value.object->layout.element->name, types[i].element->name));
    }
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
