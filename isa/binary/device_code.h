// The code in a binary that the simulated GPU can use: PTX, an sm_90 cubin, or both.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/binary/container.h"
#include "isa/binary/cubin.h"

namespace warpsim::isa::binary {

class DeviceCode {
 public:
  // As `load_fat_binary` takes them. Throws std::invalid_argument, with the fix, if there is neither kind.
  DeviceCode(const std::vector<std::span<const std::byte>>& images, std::string name);
  DeviceCode(std::string_view ptx, std::string name);

  [[nodiscard]] bool has_ptx() const { return !ptx_.empty(); }
  // With the register counts and the constant bank's layout of the cubin, if there is one.
  [[nodiscard]] std::unique_ptr<Program> parse_ptx() const;

  // Where the binary has no cubin, assembles its PTX, as the driver would. If that cannot be done, says why.
  [[nodiscard]] std::optional<std::string> obtain_cubin();
  [[nodiscard]] const Cubin& cubin() const { return *cubin_; }

  // Whether kernels from the two routes would disagree: on pointers to functions, or on linked files' private names.
  [[nodiscard]] bool needs_one_route() const;

  // Throws std::invalid_argument, with the binary's name as the place.
  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  void read(const std::vector<std::span<const std::byte>>& images);
  [[nodiscard]] std::string text_of(const Entry& ptx) const;

  std::string name_;
  std::vector<Entry> ptx_;
  std::unique_ptr<Cubin> cubin_;
  bool linked_ = false;
};

}  // namespace warpsim::isa::binary
