// What a shader must be given, and where each thing goes among the kernel's arguments.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/program.h"

namespace warpsim::isa::spirv {

// The arguments hold one of these for each buffer or image.
struct BufferDescriptor {
  uint64_t address = 0;
  uint64_t bytes = 0;
};

struct ImageDescriptor {
  uint32_t handle = 0;
  uint32_t fetch_handle = 0;  // The same image, but with zeros outside it.
  uint32_t channels = 0;
};

struct TexelFormat {
  Type channel = Type::none;  // None if the shader does not say.
  uint8_t channels = 0;
  bool normalised = false;  // The integers stand for floats from 0, or -1, to 1.
};

struct ImageShape {
  uint8_t axes = 2;
  bool layered = false;
  bool cube = false;
  bool buffer = false;     // A texel buffer: one axis, and no sampler.
  bool storage = false;    // Read and written as it is, and not sampled.
  Type value = Type::f32;  // Of a channel, as the shader sees it.
  TexelFormat format;
};

// A scalar in a block of constants.
struct Field {
  std::string name;  // Of the member that it is, or is part of.
  Type type = Type::none;
  uint32_t offset = 0;
  bool is_address = false;
};

struct Resource {
  enum class Kind : uint8_t {
    buffer,     // A BufferDescriptor.
    constants,  // The contents of a uniform block, or the push constants.
    image,      // An ImageDescriptor.
  };

  Kind kind = Kind::buffer;
  std::string name;
  std::string declaration;  // Such as "binding 0, buffer".
  uint32_t offset = 0;      // From abi::arguments.
  uint32_t size = 0;

  bool written = false;       // Of a buffer: it is not declared read-only.
  Type element = Type::none;  // Of a buffer whose scalars all have one type.
  std::vector<Field> fields;  // Of constants, by offset.
  ImageShape image;
};

struct Interface {
  std::vector<Resource> resources;  // In binding order, and then the push constants.
  Dim3 block;
};

}  // namespace warpsim::isa::spirv
