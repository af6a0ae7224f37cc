#include "isa/binary/device_code.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "isa/binary/tools.h"
#include "isa/ptx/ptx.h"
#include "isa/sass/listing.h"

namespace warpsim::isa::binary {

DeviceCode::DeviceCode(const std::vector<std::span<const std::byte>>& images, std::string name)
    : name_(std::move(name)), linked_(images.size() > 1) {
  try {
    read(images);
  } catch (const std::invalid_argument& error) {
    refuse(error.what());
  }
}

DeviceCode::DeviceCode(std::string_view ptx, std::string name)
    : name_(std::move(name)), ptx_{{.payload = Bytes(ptx), .size = ptx.size()}} {}

void DeviceCode::read(const std::vector<std::span<const std::byte>>& images) {
  std::set<std::string> targets;
  bool all_have_ptx = true;
  for (const std::span<const std::byte>& image : images) {
    const std::vector<Entry> entries = read_entries(Bytes({reinterpret_cast<const char*>(image.data()), image.size()}));
    for (const Entry& entry : entries) targets.insert(entry.target());
    const bool first = &image == &images.front();
    if (const std::vector<Entry> cubins = best_entries(entries, Entry::Kind::cubin); first && !cubins.empty()) {
      cubin_ = std::make_unique<Cubin>(cubins.front().contents());
    }
    if (first && linked_) continue;
    const std::vector<Entry> ptx = best_entries(entries, Entry::Kind::ptx);
    all_have_ptx = all_have_ptx && !ptx.empty();
    ptx_.insert(ptx_.end(), ptx.begin(), ptx.end());
  }
  if (!all_have_ptx) ptx_.clear();
  if (!has_ptx() && !cubin_) {
    throw std::invalid_argument(fmt::format("it has no code that an sm_90 GPU can run{}{}: build it with -arch=sm_90",
                                            targets.empty() ? "" : ", only ", fmt::join(targets, ", ")));
  }
}

void DeviceCode::refuse(std::string_view problem) const {
  throw std::invalid_argument(fmt::format("{}: {}", name_, problem));
}

std::string DeviceCode::text_of(const Entry& ptx) const {
  try {
    return ptx.contents();
  } catch (const std::invalid_argument& error) {
    refuse(error.what());
  }
}

std::unique_ptr<Program> DeviceCode::parse_ptx() const {
  if (!has_ptx()) {
    refuse(fmt::format("{} has no PTX that an sm_90 GPU can run: build that with -arch=sm_90, or use --code machine",
                       linked_ ? "a file or library that it was linked from" : "it"));
  }
  std::vector<ptx::Source> sources;
  sources.reserve(ptx_.size());
  for (const Entry& entry : ptx_) sources.push_back({text_of(entry), name_ + " (its PTX)"});
  ptx::Options options;
  if (cubin_) {
    for (size_t index = 0; index < cubin_->kernels().size(); ++index) {
      options.kernel_registers[cubin_->kernels()[index].name] = cubin_->registers(index);
    }
    for (const Variable& variable : cubin_->variables()) {
      if (variable.space == Variable::Space::constant) options.bank_offsets[variable.name] = variable.bank_offset;
    }
  }
  return ptx::parse(std::move(sources), std::move(options));
}

std::optional<std::string> DeviceCode::obtain_cubin() {
  if (cubin_) return std::nullopt;
  if (linked_ || ptx_.size() > 1) return "it was linked with no sm_90 machine code: build it with -arch=sm_90";
  const std::optional<std::string> ptxas = find_tool("ptxas");
  if (!ptxas) return "it has no sm_90 machine code, and ptxas was not found: run scripts/install-cuda";

  const Entry& ptx = ptx_.front();
  std::vector<std::string> arguments{ptx.specific ? "-arch=sm_90a" : "-arch=sm_90", tool_input, "-o", tool_output};
  for (std::string_view options = ptx.assembler_options; !(options = sass::trim(options)).empty();) {
    arguments.emplace_back(sass::take_until(options, ' '));
  }
  try {
    cubin_ = std::make_unique<Cubin>(run_tool(*ptxas, arguments, ptx.contents()));
  } catch (const std::invalid_argument& error) {
    return fmt::format("it has no sm_90 machine code, and {}", error.what());
  }
  return std::nullopt;
}

bool DeviceCode::needs_one_route() const {
  return linked_ || std::ranges::any_of(ptx_, [this](const Entry& entry) {
           const std::string text = text_of(entry);
           return text.find(".callprototype") != std::string::npos || text.find(".calltargets") != std::string::npos;
         });
}

}  // namespace warpsim::isa::binary
