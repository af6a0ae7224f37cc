// Device code as nvcc packs it into a program: PTX and machine code for several GPUs, often compressed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/program.h"

namespace warpsim::isa {

enum class CodeChoice : uint8_t { automatic, ptx, machine };

// The whole of the fat binary whose header is at `start`.
std::span<const std::byte> fat_binary_at(const void* start);

// `images` is one fat binary or, for a program built with -rdc, the linked one and then those it was linked from.
// `name` is for messages. The images must outlive the result.
std::unique_ptr<Program> load_fat_binary(const std::vector<std::span<const std::byte>>& images, const std::string& name,
                                         CodeChoice choice);

// PTX by itself, which takes the machine route through ptxas. The text must outlive the result.
std::unique_ptr<Program> load_ptx(std::string_view text, const std::string& name, CodeChoice choice);

}  // namespace warpsim::isa
