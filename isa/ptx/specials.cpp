// PTX's special registers.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "isa/abi.h"
#include "isa/names.h"
#include "isa/ptx/translator.h"

namespace warpsim::isa::ptx {
namespace {

constexpr uint32_t environment_count = 32;

std::optional<Arg> read_timer(Translator& t, std::string_view name) {
  const bool is_clock = name.starts_with("clock");
  if (!is_clock && !name.starts_with("globaltimer")) return std::nullopt;
  const std::string_view part = name.substr(is_clock ? 5 : 11);
  const bool whole = part == (is_clock ? "64" : "");
  if (!whole && part != "_hi" && part != (is_clock ? "" : "_lo")) return std::nullopt;
  const Special low = is_clock ? Special::clock : Special::globaltimer;
  const Special high = is_clock ? Special::clock_hi : Special::globaltimer_hi;
  return t.special(part == "_hi" ? high : low, whole ? 2 : 1);
}

// The part of shared memory that the system keeps for itself. The bounds are as an H100 gives them.
std::optional<Arg> read_reserved_shared(Translator& t, std::string_view name) {
  constexpr std::string_view prefix = "reserved_smem_offset_";
  const std::string_view part = name.starts_with(prefix) ? name.substr(prefix.size()) : "";
  if (part == "0" || part == "1")
    return t.constant(abi::launch_bank, abi::reserved_shared_offsets + 4 * (part[0] - '0'));
  if (part == "begin") return zero;
  if (part == "end") return t.number(288);
  return part == "cap" ? std::optional(t.number(abi::shared_start)) : std::nullopt;
}

std::optional<Arg> read_own_width(Translator& t, std::string_view name) {
  // Launches with clusters are refused, so each block is a cluster of its own.
  if (name.starts_with("cluster_")) return t.number(name.starts_with("cluster_n") ? 1 : 0);
  if (name == "is_explicit_cluster") return passes::never;
  if (name.starts_with("clusterid")) return read_own_width(t, fmt::format("ctaid{}", name.substr(9)));
  if (name.starts_with("nclusterid")) return read_own_width(t, fmt::format("nctaid{}", name.substr(10)));
  if (const std::optional<Arg> timer = read_timer(t, name)) return timer;
  if (const std::optional<Arg> offset = read_reserved_shared(t, name)) return offset;
  const size_t axis = name.size() > 2 && name[name.size() - 2] == '.' ? std::string_view("xyz").find(name.back()) : 3;
  const std::string_view vector = axis < 3 ? name.substr(0, name.size() - 2) : "";
  if (vector == "ntid" || vector == "nctaid") {
    return t.constant(abi::launch_bank, (vector == "ntid" ? abi::block_size : abi::grid_size) + 4 * axis);
  }
  if (name == "dynamic_smem_size") return t.constant(abi::launch_bank, abi::dynamic_shared_bytes);
  if (name == "aggr_smem_size") return t.add(t.special(Special::total_smem_size), t.number(abi::shared_start));
  if (name.starts_with("envreg")) {
    uint32_t number = environment_count;
    std::from_chars(name.begin() + 6, name.end(), number);
    if (number < environment_count) return t.constant(abi::launch_bank, abi::environment_registers + 4 * number);
  }
  std::string spelling(name);
  std::ranges::replace(spelling, '.', '_');
  const std::optional<Special> which = from_name<Special>(spelling);
  if (!which) return std::nullopt;
  return t.special(*which);
}

}  // namespace

std::optional<Arg> read_special(Translator& translator, std::string_view name, unsigned width) {
  const std::optional<Arg> value = name.starts_with('%') ? read_own_width(translator, name.substr(1)) : std::nullopt;
  if (!value || translator.function()[(*value)[0]].predicate()) return value;
  return translator.extend(*value, 32 * value->width, false, width);
}

}  // namespace warpsim::isa::ptx
