// A warp's address spaces: where an access lands, and what is wrong with one that cannot.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "isa/abi.h"
#include "sim/exec/core.h"

namespace warpsim::exec {

using isa::Footprint;
using isa::Violation;

namespace {

bool is_aligned(const Footprint& footprint) { return (footprint.lowest & (footprint.bytes - 1U)) == 0; }

// The next warps most often want what follows. The host cannot tell, since other places are touched in between.
// Unless this is inlined, GCC takes it for a function that does nothing.
[[gnu::always_inline]] inline void fetch_ahead(const std::byte* memory, const Footprint& footprint) {
  constexpr size_t host_line_bytes = 64;
  constexpr size_t warps_ahead = 2;
  if (footprint.pattern != Footprint::Pattern::unit) return;
  const size_t bytes = size_t{footprint.bytes} * isa::warp_size;
  for (size_t line = 0; line < bytes; line += host_line_bytes)
    __builtin_prefetch(memory + warps_ahead * bytes + line, 0, 2);
}

std::string text_of(const Footprint& footprint) {
  constexpr std::array spaces{"global", "shared", "local", "constant", "texture"};
  constexpr std::array kinds{"load", "store", "atomic"};
  return fmt::format("{}-byte {} {}", footprint.bytes, spaces.at(static_cast<size_t>(footprint.space)),
                     kinds.at(static_cast<size_t>(footprint.kind)));
}

// Where an access lies, as seen from something that starts at 0.
std::string relation(int64_t offset, uint64_t bytes, uint64_t size) {
  if (offset < 0) return fmt::format("{} bytes before", -offset);
  const auto start = static_cast<uint64_t>(offset);
  if (start == size) return "just past the end of";
  if (start > size) return fmt::format("{} bytes past the end of", start - size);
  return start + bytes > size ? "across the end of" : fmt::format("{} bytes into", start);
}

// Whether the process has a page there.
bool is_the_hosts(Address address) {
  const auto page_bytes = static_cast<uint64_t>(getpagesize());
  unsigned char resident = 0;
  return mincore(reinterpret_cast<void*>(address / page_bytes * page_bytes), 1, &resident) == 0;
}

Violation global_violation(const Memory& memory, const Footprint& footprint, unsigned lane) {
  constexpr uint64_t null_page = 1U << 20U;
  constexpr uint64_t far = 1ULL << 36U;  // More than a 32-bit index reaches.
  const Address address = footprint.lowest;
  const std::string access = fmt::format("{} at {:#x}", text_of(footprint), address);
  if (address < null_page) return {Violation::Kind::out_of_bounds, lane, access + ", through a null pointer"};
  const Allocation* const nearest = memory.nearest(address);
  const bool is_near = nearest != nullptr &&
                       (memory.in_device_range(address) ||
                        (nearest->kind != Allocation::Kind::registered && address - nearest->address + far < 2 * far) ||
                        address - nearest->address + null_page < nearest->size + 2 * null_page);
  if (!is_near) {
    if (is_the_hosts(address)) return {Violation::Kind::host_pointer, lane, access + ", which is in the host's memory"};
    return {Violation::Kind::out_of_bounds, lane, access + ", which is far from any allocation"};
  }
  const auto offset = static_cast<int64_t>(address - nearest->address);
  const bool inside = address - nearest->address < nearest->size;
  const std::string text =
      fmt::format("{}, {} {} ({} bytes at {:#x}){}", access, relation(offset, footprint.bytes, nearest->size),
                  nearest->name.empty() ? "an allocation" : nearest->name, nearest->size, nearest->address,
                  nearest->live ? "" : ", which has been freed");
  if (inside && !nearest->live) return {Violation::Kind::use_after_free, lane, text};
  return {inside && !is_aligned(footprint) ? Violation::Kind::misaligned : Violation::Kind::out_of_bounds, lane, text};
}

// What a message measures an address from, in a space that has no allocations.
struct Landmark {
  std::string name;
  int64_t start = 0;
  uint64_t size = 0;

  [[nodiscard]] bool holds(int64_t address) const { return static_cast<uint64_t>(address - start) < size; }
};

// The last variable that starts at or before the address, or else the whole bank.
Landmark constant_landmark(Launch& launch, uint64_t bank, int64_t address) {
  const Module& module = *launch.loaded().module;
  std::optional<Landmark> nearest;
  for (const auto& [name, symbol] : module.symbols()) {
    const uint64_t offset = symbol.address - module.constant_bank().address;
    if (bank != isa::abi::module_bank || offset >= module.constant_bank().size) continue;
    const auto start = static_cast<int64_t>(offset);
    if (start > std::max<int64_t>(address, 0) || (nearest && start < nearest->start)) continue;
    nearest = Landmark{demangled(name), start, symbol.size};
  }
  return nearest.value_or(Landmark{fmt::format("constant bank {}", bank), 0, launch.bank(bank).size()});
}

}  // namespace

isa::Place Warp::locate(const Footprint& footprint) {
  if (core_->observed()) [[unlikely]]
    return locate_observed(footprint);
  return find_place(footprint);
}

[[gnu::noinline]] isa::Place Warp::locate_observed(const Footprint& footprint) {
  const isa::Place place = find_place(footprint);
  if (place.memory != nullptr) core_->observe(footprint, place);
  return place;
}

[[gnu::always_inline]] inline isa::Place Warp::find_place(const Footprint& footprint) {
  if (!is_aligned(footprint)) [[unlikely]]
    return refuse(footprint);
  if (footprint.space == Space::global) return locate_global(footprint);
  std::byte* const memory = locate_on_chip(footprint);
  if (memory == nullptr) [[unlikely]]
    return refuse(footprint);
  if (core_->timed()) {
    const uint64_t bank = footprint.lowest >> 32U;
    core_->record().add(footprint, bank * isa::abi::bank_bytes - (bank << 32U));
  }
  return {memory};
}

inline std::byte* Warp::locate_on_chip(const Footprint& footprint) const {
  const uint64_t start = static_cast<uint32_t>(footprint.lowest);
  const uint64_t end = start + footprint.extent();
  if (footprint.space == Space::shared) return start >= shared_begin_ && end <= shared_end_ ? shared_ + start : nullptr;
  Launch& launch = block_->launch();
  if (footprint.space == Space::local) {
    return end <= launch.local_bytes_per_thread() && footprint.kind != Footprint::Kind::atomic ? local_ : nullptr;
  }
  const std::span<std::byte> bank = launch.bank(footprint.lowest >> 32U);
  return end <= bank.size() ? &bank[start] : nullptr;
}

[[gnu::always_inline]] inline isa::Place Warp::locate_global(const Footprint& footprint) {
  const Allocation* const allocation = core_->environment().memory.find(footprint.lowest);
  if (allocation == nullptr) [[unlikely]]
    return refuse(footprint);
  const uint64_t offset = footprint.lowest - allocation->address;
  if (offset + footprint.extent() > allocation->size) [[unlikely]]
    return refuse(footprint);
  isa::Place place{allocation->host + offset};
  fetch_ahead(place.memory, footprint);
  if (!core_->timed()) return place;
  if (footprint.kind == Footprint::Kind::load) {
    place = core_->log().read_through(place.memory, footprint, *allocation);
    if (place.memory == nullptr) return place;
  } else {
    core_->log().note_written(*allocation);
    place.deferred = true;
  }
  core_->record().add(footprint, allocation->physical - allocation->address);
  return place;
}

void Warp::defer(std::byte* memory, const Footprint& footprint, isa::Transfer transfer,
                 std::span<const isa::Row> operands, isa::Row* results) {
  core_->log().add(core_->cycle(), memory, footprint, transfer, operands, results);
  if (results != nullptr) core_->record().deferred = true;
  if (core_->observed()) [[unlikely]]
    core_->log().follow_last(*this);
}

void Warp::drain(bool retry) {
  if (core_->timed()) core_->hold(*this);
  if (retry) --pc;
}

void Warp::note(const isa::BulkCopy& copy) {
  if (!core_->timed() || copy.bytes == 0) return;
  Step& step = core_->record();
  isa::BulkCopy& noted = step.bulk_copies.at(step.bulk_count++) = copy;
  if (copy.kind == isa::BulkCopy::Kind::within_shared) return;
  const Allocation& allocation = *core_->environment().memory.find(copy.global);
  noted.global += allocation.physical - allocation.address;
}

bool Warp::observed() const { return core_->observed(); }

isa::Machine::Window Warp::constant_window(uint32_t bank) const {
  const Module::Symbol window = block_->launch().bank_window(bank);
  return {window.address, window.size};
}

std::byte Warp::peek(uint64_t address, unsigned lane) const {
  Footprint footprint{.lowest = address, .lanes = 1U << lane, .bytes = 1};
  const uint64_t window = address >> 32U;
  if (window != isa::shared_window_high && window != isa::local_window_high) {
    const std::span<const std::byte> bytes = core_->environment().memory.bytes(address, 1);
    if (bytes.empty()) throw violation_of(footprint);
    return bytes[0];
  }
  footprint.space = window == isa::shared_window_high ? Space::shared : Space::local;
  footprint.lowest = static_cast<uint32_t>(address);
  const std::byte* const memory = locate_on_chip(footprint);
  if (memory == nullptr) throw violation_of(footprint);
  return memory[footprint.space == Space::local ? isa::local_position(footprint.lowest, lane) : 0];
}

std::optional<std::byte> Warp::peek_through_log(uint64_t address, unsigned lane) const {
  const Allocation* const allocation = core_->environment().memory.find(address);
  if (allocation == nullptr) return peek(address, lane);
  const isa::Place place = core_->log().read_through(allocation->host + (address - allocation->address),
                                                     {.lowest = address, .lanes = 1, .bytes = 1}, *allocation);
  return place.deferred ? std::nullopt : std::optional(*place.memory);
}

[[gnu::noinline]] isa::Place Warp::refuse(const Footprint& footprint) const {
  if (std::has_single_bit(footprint.lanes)) throw violation_of(footprint);
  return {};
}

Violation Warp::violation_of(const Footprint& footprint) const {
  const unsigned lane = isa::first_lane(footprint.lanes);
  if (footprint.space == Space::global) return global_violation(core_->environment().memory, footprint, lane);

  Launch& launch = block_->launch();
  const int64_t address = static_cast<int32_t>(footprint.lowest);
  Landmark near{"the thread's local memory", 0, launch.local_bytes_per_thread()};
  if (footprint.space == Space::shared) {
    near = {"the block's shared memory", shared_begin_, shared_end_ - shared_begin_};
  } else if (footprint.space == Space::constant) {
    near = constant_landmark(launch, footprint.lowest >> 32U, address);
  } else if (footprint.kind == Footprint::Kind::atomic) {
    return {Violation::Kind::illegal_instruction, lane, "an atomic on local memory"};
  } else if (address < 0 && launch.loaded().decoded.warp_rows > isa::abi::stack_pointer &&
             static_cast<int32_t>(registers.files[0][isa::abi::stack_pointer].lane[lane]) < 0) {
    return {Violation::Kind::stack_overflow, lane, fmt::format("the thread's stack has only {} bytes", near.size)};
  }
  const bool misaligned = near.holds(address) && !is_aligned(footprint);
  return {misaligned ? Violation::Kind::misaligned : Violation::Kind::out_of_bounds, lane,
          fmt::format("{}, {} {} ({} bytes)", text_of(footprint),
                      relation(address - near.start, footprint.bytes, near.size), near.name, near.size)};
}

}  // namespace warpsim::exec
