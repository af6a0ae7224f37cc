#include "sim/cli/launch/packing.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/report/wording.h"
#include "sim/session/parameters.h"

namespace warpsim::cli {
namespace {

using Kind = Argument::Kind;

struct Value {
  std::vector<std::byte> bytes;
  size_t alignment = 1;
  const Element* scalar = nullptr;
  const Object* object = nullptr;
};

Value scalar_value(const Data& data) { return {data.contents(), data.layout.element->bytes, data.layout.element}; }

Value reference_value(const Object& object, uint64_t first_element) {
  if (first_element > (object.image ? 0 : object.layout.count())) {
    throw std::invalid_argument(fmt::format("there is no element {} in '{}' to point to", first_element, object.name));
  }
  Value value{std::vector<std::byte>(sizeof(uint64_t)), sizeof(uint64_t), nullptr, &object};
  Element::named("u64").store(
      value.bytes.data(), object.image ? object.handle : object.address + first_element * object.layout.element->bytes);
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

// Where there is no C++ name to say.
bool may_be_pointer(const session::ParameterType& type) { return type.text == "u64" || type.text == "8 bytes"; }

void check_fit(const Value& value, const session::ParameterType& type, uint32_t size) {
  const bool is_null = std::ranges::count(value.bytes, std::byte{0}) == sizeof(uint64_t);
  if (type.is_pointer && (value.object == nullptr ? !is_null : value.object->image.has_value())) {
    throw std::invalid_argument(
        fmt::format("it needs a buffer, such as {}x1024=0", type.element != nullptr ? type.element->name : "f32"));
  }
  if (!type.is_pointer && type.element != nullptr) {
    const bool is_float = value.scalar != nullptr && value.scalar->is_float();
    if (value.bytes.size() != size || is_float != type.element->is_float()) {
      throw std::invalid_argument(
          fmt::format("it needs {}a scalar, {}=VALUE", may_be_pointer(type) ? "a buffer or " : "", type.element->name));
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

PackedArguments pack_arguments(const LaunchPlan& launch, const isa::Signature& signature, Storage& storage) {
  const std::vector<session::ParameterType> types = session::parameter_types(signature);
  if (launch.arguments.size() != types.size()) {
    throw std::invalid_argument(fmt::format("{}: {} takes {}, not {}", launch.place, session::signature_text(signature),
                                            report::counted(types.size(), "argument"), launch.arguments.size()));
  }
  PackedArguments packed{std::vector<std::byte>(signature.argument_bytes())};
  for (size_t i = 0; i < types.size(); ++i) {
    const std::string name = fmt::format("argument {}", i);
    const std::string place =
        fmt::format("{}: {} of {}", launch.arguments[i].place, name, session::signature_text(signature));
    const Value value = config::at_place(place, [&] {
      Value result = evaluate(launch.arguments[i], types[i], name, storage);
      check_fit(result, types[i], signature.parameters[i].size);
      return result;
    });
    std::ranges::copy(value.bytes, packed.bytes.begin() + signature.parameters[i].offset);
    packed.objects.push_back(value.object);
    if (reinterprets(value, types[i])) {
      packed.doubts.push_back(fmt::format("{}: the buffer holds {}, but the kernel reads its bytes as {}", place,
                                          value.object->layout.element->name, types[i].element->name));
    }
  }
  return packed;
}

std::string example_arguments(const isa::Signature& signature) {
  std::string text;
  for (const session::ParameterType& type : session::parameter_types(signature)) {
    if (type.is_pointer || may_be_pointer(type)) {
      text +=
          fmt::format(" --arg {}x1024=iota", type.is_pointer && type.element != nullptr ? type.element->name : "f32");
    } else if (type.element != nullptr) {
      text += fmt::format(" --arg {}={}", type.element->name,
                          type.element->is_float() || type.element->bytes == 1 ? 1 : 1024);
    } else {
      text += " --arg TYPE=VALUE";
    }
  }
  return text;
}

}  // namespace warpsim::cli
