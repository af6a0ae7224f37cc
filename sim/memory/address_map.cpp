#include "sim/memory/address_map.h"

#include "sim/config/memory_parameters.h"

namespace warpsim::memory {

AddressMap::AddressMap(const config::Config& config)
    : hash_(config::Policies<AddressHash>::make(config, address_hash)),
      partitions_(config[config::l2::partitions]),
      groups_(config[config::l2::slices] / partitions()),
      channels_(config[config::dram::channels]),
      banks_(config[config::dram::banks]),
      page_lines_(config[config::l2::page] / line_bytes),
      slice_lines_(config[config::l2::interleave] / line_bytes),
      channel_lines_(config[config::dram::interleave] / line_bytes),
      row_lines_(config[config::dram::row_bytes] / line_bytes) {}

inline Placed AddressMap::hash(uint64_t number, const Divisor& bins) const {
  const Placed placed = hash_->place(number, bins);
  if (placed.bin >= bins.value()) config::broken_policy("l2.hash chose a bin that does not exist");
  return placed;
}

inline Placed AddressMap::deal(uint64_t number, const Divisor& run, const Divisor& bins) const {
  const auto [within, runs] = run.divide(number);
  const auto [bin, round] = hash(runs, bins);
  return {bin, round * run.value() + within};
}

AddressMap::L2Place AddressMap::in_l2(Line line) const {
  const auto [home, at_home] = deal(line, page_lines_, partitions_);
  const auto [group, in_group] = deal(at_home, slice_lines_, groups_);
  return {group, home, in_group * partitions() + home};
}

AddressMap::DramPlace AddressMap::in_dram(Line line) const {
  const auto [channel, in_channel] = deal(line, channel_lines_, channels_);
  const auto [bank, row] = hash(row_lines_.divide(in_channel).round, banks_);
  return {channel, bank, static_cast<uint32_t>(row)};
}

}  // namespace warpsim::memory
