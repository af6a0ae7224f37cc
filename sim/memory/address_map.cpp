#include "sim/memory/address_map.h"

#include <fmt/core.h>

#include <stdexcept>

#include "sim/config/memory_parameters.h"

namespace warpsim::memory {

AddressMap::AddressMap(const config::Config& config)
    : hash_(config::Policies<AddressHash>::make(config, address_hash)),
      partitions_(config[config::l2::partitions]),
      groups_(config[config::l2::slices] / partitions_),
      channels_(config[config::dram::channels]),
      banks_(config[config::dram::banks]),
      page_lines_(config[config::l2::page] / line_bytes),
      slice_lines_(config[config::l2::interleave] / line_bytes),
      channel_lines_(config[config::dram::interleave] / line_bytes),
      row_lines_(config[config::dram::row_bytes] / line_bytes) {
  if (config[config::l2::slices] % partitions_ != 0) {
    throw std::invalid_argument(fmt::format("{}: l2.slices is {}, but must be a multiple of l2.partitions, which is {}",
                                            config.name(), config[config::l2::slices], partitions_));
  }
}

AddressMap::L2Place AddressMap::in_l2(Line line) const {
  const auto [home, page] = hash_->place(line / page_lines_, partitions_);
  const uint64_t at_home = page * page_lines_ + line % page_lines_;
  const auto [group, round] = hash_->place(at_home / slice_lines_, groups_);
  return {group, home, (round * slice_lines_ + at_home % slice_lines_) * partitions_ + home};
}

AddressMap::DramPlace AddressMap::in_dram(Line line) const {
  const auto [channel, round] = hash_->place(line / channel_lines_, channels_);
  const auto [bank, row] = hash_->place((round * channel_lines_ + line % channel_lines_) / row_lines_, banks_);
  return {channel, bank, static_cast<uint32_t>(row)};
}

}  // namespace warpsim::memory
