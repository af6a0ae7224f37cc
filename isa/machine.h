// The interface through which a warp's instructions reach outside its registers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "isa/decoded.h"
#include "isa/rows.h"
#include "isa/violation.h"

namespace warpsim::isa {

enum class Space : uint8_t { global, shared, local, constant, texture };

// The high words of the generic addresses through which shared and local memory are reached.
inline constexpr uint32_t shared_window_high = 0x1f00;
inline constexpr uint32_t local_window_high = 0x1f01;

// What one instruction touches in one space. A constant's address has its bank in the high word.
struct Footprint {
  enum class Kind : uint8_t { load, store, atomic };
  enum class Pattern : uint8_t {
    uniform,    // Every lane is at the same place.
    unit,       // Each lane follows the one before, and the gaps of missing lanes are kept.
    scattered,  // Anything else.
  };

  uint64_t lowest = 0;  // The least address of any lane.
  uint32_t spread = 0;  // From there to the greatest: a multiple of `bytes`, as every lane's offset is.
  LaneMask lanes = 0;
  Space space = Space::global;
  Kind kind = Kind::load;
  Pattern pattern = Pattern::uniform;
  uint8_t bytes = 0;             // Per lane: a power of two.
  const Row* offsets = nullptr;  // If scattered: from `lowest`, and zero in the other lanes.

  [[nodiscard]] uint64_t extent() const { return uint64_t{spread} + bytes; }
  [[nodiscard]] uint32_t offset(unsigned lane) const {
    if (pattern == Pattern::scattered) return offsets->lane[lane];
    return pattern == Pattern::unit ? (lane - first_lane(lanes)) * bytes : 0;
  }
};

// The half of a memory instruction that moves data. `memory` is the byte at the footprint's lowest address. In local
// memory it is the start of the warp's: see local_position.
using Transfer = void (*)(std::byte* memory, const Footprint& footprint, const Row* operands, Row* results);

// A warp's lanes are interleaved by word in local memory, so that one word of them all is a Row.
constexpr size_t local_position(size_t address, size_t lane) {
  return address / 4 * sizeof(Row) + lane * 4 + address % 4;
}

struct Place {
  std::byte* memory = nullptr;  // Null if the lanes have to be taken one at a time.
  bool deferred = false;        // The transfer must go through Machine::defer.
};

// One thread's bulk copy.
struct BulkCopy {
  enum class Kind : uint8_t { from_global, to_global, within_shared };

  Kind kind = Kind::from_global;
  uint64_t global = 0;  // The address of the side that is in global memory.
  uint32_t bytes = 0;
  uint32_t barrier = 0;  // The shared address of the mbarrier that tells of its end, unless it is to global memory.
};

enum class Geometry : uint8_t { d1, d2, d3, a1d, a2d, cube, acube };

constexpr bool has_layer(Geometry geometry) {
  return geometry == Geometry::a1d || geometry == Geometry::a2d || geometry == Geometry::acube;
}

// The coordinates other than the layer.
constexpr unsigned axes_of(Geometry geometry) {
  if (geometry == Geometry::d1 || geometry == Geometry::a1d) return 1;
  return geometry == Geometry::d2 || geometry == Geometry::a2d ? 2 : 3;
}

struct TextureFetch {
  enum class Level : uint8_t { base, given, gradients };
  static constexpr uint8_t no_gather = 0xff;

  const Row* handle = nullptr;
  const Row* coordinates = nullptr;  // The layer first, if there is one.
  const Row* level = nullptr;        // One row, or the gradients along x and then along y.
  const Row* offsets = nullptr;      // Signed texels, four bits for each axis; may be null.
  Geometry geometry = Geometry::d1;
  Level level_kind = Level::base;
  bool integer_coordinates = false;
  uint8_t gather = no_gather;  // The component to take from each of the four texels.
};

enum class TextureQuery : uint8_t { width, height, depth, layers, levels, normalized_coordinates, linear_filter };

struct SurfaceAccess {
  enum class Outside : uint8_t { trap, clamp, zero };

  const Row* handle = nullptr;
  const Row* coordinates = nullptr;  // The layer first, if there is one; x is in bytes.
  Geometry geometry = Geometry::d1;
  Outside outside = Outside::trap;
  uint8_t bytes = 0;
};

struct BarrierArrival {
  static constexpr unsigned count = 16;

  uint32_t id = 0;
  uint32_t threads = 0;  // 0 for the whole block.
  LaneMask votes = 0;    // For a reduction.
  bool waits = true;
};

// How lanes go on from a warpsync.
enum class Meeting : uint8_t {
  plain,       // Together with whatever other lanes came with them.
  exclusive,   // Apart from lanes that gave another mask.
  collective,  // As one path, even from different instructions, until Machine::end_collective.
};

enum class Service : uint8_t { vprintf, malloc, free, assert_ };

// `lanes` are always those that execute the instruction. The path's other lanes go on to the next one.
class Machine {
 public:
  // Checks an access and notes it. Throws Violation only for a footprint of one lane.
  virtual Place locate(const Footprint& footprint) = 0;
  // Keeps a copy of the footprint and operands, and makes the transfer later. `results` may be null.
  virtual void defer(std::byte* memory, const Footprint& footprint, Transfer transfer, std::span<const Row> operands,
                     Row* results) = 0;
  // Holds the warp until everything deferred has been done; with `retry`, it then repeats this instruction.
  virtual void drain(bool retry) = 0;
  // The data has moved, through `locate`.
  virtual void note(const BulkCopy& copy) = 0;
  // Whether anything looks at which lanes make each access.
  [[nodiscard]] virtual bool observed() const = 0;
  // A constant bank's copy in global memory, for generic pointers into it.
  struct Window {
    uint64_t start = 0;
    uint64_t size = 0;
  };
  [[nodiscard]] virtual Window constant_window(uint32_t bank) const = 0;

  virtual void sample(const TextureFetch& fetch, LaneMask lanes, std::array<Row, 4>& components) = 0;
  [[nodiscard]] virtual uint32_t query(uint32_t handle, TextureQuery what, unsigned lane) const = 0;
  // Works out global addresses (low and high words), and returns the lanes that have one.
  virtual LaneMask address(const SurfaceAccess& access, LaneMask lanes, std::array<Row, 2>& addresses) const = 0;

  // Those that are the same in every lane, and the thread's index.
  [[nodiscard]] virtual uint64_t special(Special which) const = 0;
  [[nodiscard]] virtual const Row& thread_index(unsigned axis) const = 0;

  // Targets are indices into the kernel's code. `lanes` may be none.
  virtual void branch(LaneMask lanes, uint32_t target) = 0;
  virtual void branch(LaneMask lanes, const Row& targets) = 0;
  [[nodiscard]] virtual uint32_t target_at(uint64_t code_address, unsigned lane) const = 0;
  [[nodiscard]] virtual uint32_t target_of_function(uint64_t pointer, unsigned lane) const = 0;
  virtual void exit(LaneMask lanes) = 0;
  // The lanes that have not exited but are on other paths.
  [[nodiscard]] virtual LaneMask elsewhere() const = 0;

  // `barrier` indexes Registers::masks.
  virtual void converge(LaneMask lanes, unsigned barrier) = 0;
  virtual void leave(LaneMask lanes, unsigned barrier) = 0;
  // Each lane waits for those in its mask.
  virtual void meet(LaneMask lanes, const Row& masks, Meeting meeting) = 0;
  virtual void end_collective() = 0;
  virtual void yield(uint32_t sleep_nanoseconds) = 0;
  virtual void arrive(LaneMask lanes, const BarrierArrival& arrival) = 0;

  virtual void serve(LaneMask lanes, Service service) = 0;

 protected:
  ~Machine() = default;
};

// Gives the lanes that waited at `op`, if it is a reducing barrier, their result: `votes` of the `threads` were true.
void finish_barrier(Registers& registers, const Op& op, LaneMask lanes, uint32_t votes, uint32_t threads);

// Whether an operation may change a warp's path or status, or reads the clock. Others can be run back to back.
bool ends_run(const Instruction& instruction);

}  // namespace warpsim::isa
