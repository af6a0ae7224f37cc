// NumPy's .npy files: versions 1 to 3, of either byte order and either index order.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "sim/cli/launch/data.h"
#include "sim/report/output_file.h"

namespace warpsim::cli {

inline constexpr report::OutputFormat npy_output{"a NumPy file", "\x93NUMPY"};

// The data comes in C order. Booleans are u8, and a complex number is a last axis of two floats. An array
// of no dimensions has an empty shape. Throws std::invalid_argument.
Data read_npy(const std::string& path);

void write_npy(const std::string& path, const Layout& layout, std::span<const std::byte> bytes);

}  // namespace warpsim::cli
