// Turns a launch's arguments into the bytes that its kernel reads, checking each against its parameter.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "sim/cli/launch/plan.h"
#include "sim/cli/launch/storage.h"

namespace warpsim::cli {

struct PackedArguments {
  std::vector<std::byte> bytes;
  std::vector<const Object*> objects;    // What each argument points to, or null.
  std::vector<std::string> doubts;       // What is allowed, but probably a mistake.
  std::optional<uint32_t> shared_bytes;  // The dynamic shared memory that `local` pointers take, if there are any.
};

// Floats must be of one type, and integers of one size.
bool may_stand_for(const Element& given, const Element& wanted);

// Adds to `storage` the buffers that are written in place. Throws std::invalid_argument, showing the signature.
PackedArguments pack_arguments(const LaunchPlan& launch, const isa::Kernel& kernel, Storage& storage);

// Such as " --arg f32x1024=iota --arg i32=1024".
std::string example_arguments(const isa::Signature& signature);

}  // namespace warpsim::cli
