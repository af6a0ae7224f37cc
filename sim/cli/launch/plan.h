// What `warpsim run` is to do, whether the command line or a launch file said it.
// A `place` is what a message about that part starts with: an option, or a file and line.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "isa/program.h"
#include "sim/cli/launch/compare.h"
#include "sim/cli/launch/data.h"
#include "sim/cli/source/source.h"
#include "sim/exec/texture.h"

namespace warpsim::cli {

struct NamedData {
  std::string place;
  std::string name;
  Data data;
};

struct TexturePlan {
  std::string place;
  std::string name;
  std::optional<Data> data;  // For a CUDA array. Otherwise the texture views `buffer`.
  std::string buffer;
  uint8_t channels = 1;
  bool layered = false;
  exec::Sampler sampler;
};

struct Argument {
  enum class Kind : uint8_t {
    scalar,     // `data`
    number,     // `text`, to be read as the parameter's type. A boolean has `data` for where that is unknown
    buffer,     // `data`, in a buffer of its own
    reference,  // `text` names a buffer, symbol or texture
    local,      // `text` is a size, for a pointer to OpenCL's local memory
    structure,  // `members`
  };

  // Any kind but a structure. Throws std::invalid_argument.
  static Argument parse(const std::string& text, const std::string& place, const std::string& folder, uint64_t seed);

  Kind kind = Kind::scalar;
  std::string place;
  std::string text;
  Data data;
  uint64_t first_element = 0;  // Of a reference, as in "input[128]".
  std::vector<Argument> members;
};

struct LaunchPlan {
  // Changes a grid of blocks of a given size too, so that it has no fewer threads in any direction.
  void resize_blocks(isa::Dim3 to);

  std::string place;
  std::string kernel;  // As typed. Empty for the only one.
  // Zeros where they are not given.
  isa::Dim3 grid{0, 0, 0};
  isa::Dim3 block{0, 0, 0};
  isa::Dim3 global{0, 0, 0};  // Threads, in place of `grid`.
  uint32_t dimensions = 1;    // The most sides that any of those was written with.
  uint32_t shared_bytes = 0;
  uint32_t stream = 0;
  uint64_t repeat = 1;
  bool cooperative = false;
  std::vector<Argument> arguments;
  exec::Sampler sampler;  // For a shader's textures, other than those that a launch file declares.
};

// A `target` is the name of a buffer, symbol or texture, or the number of an argument of the last launch.
struct Expectation {
  std::string place;
  std::string target;
  Data data;
  Tolerance tolerance;
};

struct Printing {
  // "TARGET" or "TARGET:COUNT".
  static Printing parse(const std::string& text, const std::string& place);

  std::string place;
  std::string target;
  uint64_t count = UINT64_MAX;
};

struct Saving {
  std::string place;
  std::string target;
  std::string path;
};

struct Plan {
  void note_input(const Data& data) {
    if (!data.file.empty()) input_files.push_back(data.file);
  }

  void add(LaunchPlan launch) {
    source.kernels.push_back(launch.kernel);
    if (launches.empty()) source.block = launch.block;
    launches.push_back(std::move(launch));
  }

  Source source;
  std::shared_ptr<const capture::Capture> capture;  // Then it has the storage, and the arguments of the one launch.
  std::vector<NamedData> buffers;
  std::vector<NamedData> symbols;
  std::vector<TexturePlan> textures;
  std::vector<LaunchPlan> launches;
  std::vector<Expectation> expectations;
  std::vector<Printing> printings;
  std::vector<Saving> savings;
  std::vector<std::string> input_files;  // The NumPy files that buffers, symbols and textures start from.
};

// The sides of "256", "16,16" or "16x16x2", as they were written.
std::vector<std::string> split_shape(const std::string& text);
// Both throw std::invalid_argument, with no place.
isa::Dim3 parse_shape(const std::string& text);
uint32_t parse_shared_bytes(const std::string& text);

}  // namespace warpsim::cli
