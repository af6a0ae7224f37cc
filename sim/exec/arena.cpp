#include "sim/exec/arena.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <iterator>
#include <stdexcept>
#include <system_error>

namespace warpsim::exec {
namespace {

std::optional<uint64_t> address_cap() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

void* map(void* at, uint64_t size, int flags) {
  void* const start =
      mmap(at, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  if (start != MAP_FAILED) return start;
  const int error = errno;
  blame_address_cap(size, "the GPU's addresses");
  throw std::system_error(error, std::generic_category(), "cannot reserve the GPU's addresses");
}

}  // namespace

uint64_t reservable(uint64_t wanted, uint64_t parts) {
  return std::min(wanted, round_up(address_cap().value_or(UINT64_MAX) / parts, Mapping::huge_page_bytes));
}

void blame_address_cap(uint64_t bytes, std::string_view purpose) {
  if (const std::optional<uint64_t> cap = address_cap()) {
    throw std::invalid_argument(
        fmt::format("no room for {} bytes of {}: this process may use only {} MiB of addresses. Raise `ulimit -v`",
                    bytes, purpose, *cap >> 20U));
  }
}

Mapping::Mapping(uint64_t size, uint64_t hint)
    : mapped_(map(reinterpret_cast<void*>(hint), size + huge_page_bytes, 0)), mapped_bytes_(size + huge_page_bytes) {
  const auto start = reinterpret_cast<uintptr_t>(mapped_);
  data_ = static_cast<std::byte*>(mapped_) + (round_up(start, huge_page_bytes) - start);
}

Mapping::~Mapping() { munmap(mapped_, mapped_bytes_); }

void Mapping::prefer_huge_pages(uint64_t offset, uint64_t size) { madvise(data_ + offset, size, MADV_HUGEPAGE); }

void Mapping::discard(uint64_t offset, uint64_t size) { map(data_ + offset, size, MAP_FIXED); }

Arena::Arena(uint64_t size, Pages pages, uint64_t hint) : Mapping(size, hint), free_{{0, size}} {
  if (pages == Pages::huge) prefer_huge_pages(0, size);
}

std::optional<uint64_t> Arena::take(uint64_t size, uint64_t alignment) {
  const std::lock_guard lock(mutex_);
  for (const auto& range : free_) {
    const auto [start, length] = range;
    const uint64_t offset = round_up(start, alignment);
    if (size > length || offset - start > length - size) continue;
    free_.erase(start);
    if (offset + size < start + length) free_[offset + size] = start + length - offset - size;
    // The padding goes with the piece, so that it leaves no holes to search through.
    taken_[offset] = {start, offset + size};
    return offset;
  }
  return std::nullopt;
}

bool Arena::take_at(uint64_t offset, uint64_t start, uint64_t end) {
  const std::lock_guard lock(mutex_);
  const auto after = free_.upper_bound(start);
  if (after == free_.begin() || offset < start || offset >= end) return false;
  const auto [first, length] = *std::prev(after);
  if (end > first + length) return false;
  free_.erase(first);
  if (first < start) free_[first] = start - first;
  if (end < first + length) free_[end] = first + length - end;
  taken_[offset] = {start, end};
  return true;
}

void Arena::give(uint64_t offset) {
  const std::lock_guard lock(mutex_);
  auto [start, end] = taken_.extract(offset).mapped();
  if (const auto after = free_.extract(end)) end += after.mapped();
  const auto next = free_.lower_bound(start);
  if (next != free_.begin() && std::prev(next)->first + std::prev(next)->second == start)
    start = std::prev(next)->first;
  free_[start] = end - start;
}

}  // namespace warpsim::exec
