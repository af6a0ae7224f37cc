// Chooses the route by which a binary's kernels reach the instruction set.
#include "isa/binary/fat_binary.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "isa/binary/device_code.h"
#include "isa/binary/machine_code.h"
#include "isa/binary/tools.h"

namespace warpsim::isa {
namespace {

using binary::DeviceCode;

std::unique_ptr<Program> choose_route(const std::shared_ptr<DeviceCode>& code, CodeChoice choice);

// A PTX program that says why it is one.
class PtxProgram final : public Program {
 public:
  PtxProgram(std::shared_ptr<DeviceCode> code, std::string reason)
      : code_(std::move(code)), program_(code_->parse_ptx()), reason_(std::move(reason)) {}

  [[nodiscard]] const std::vector<Variable>& variables() const override { return program_->variables(); }
  [[nodiscard]] const std::vector<Signature>& kernels() const override { return program_->kernels(); }
  [[nodiscard]] Kernel lower(size_t index) const override {
    Kernel kernel = program_->lower(index);
    kernel.route_reason = reason_;
    return kernel;
  }
  [[nodiscard]] std::unique_ptr<Program> by_other_route() const override {
    return code_->needs_one_route() ? nullptr : choose_route(code_, CodeChoice::machine);
  }

 private:
  std::shared_ptr<DeviceCode> code_;
  std::unique_ptr<Program> program_;
  std::string reason_;
};

// The cubin's variables and kernels. A kernel that cannot be translated may come from the PTX instead.
class MachineProgram final : public Program {
 public:
  MachineProgram(std::shared_ptr<DeviceCode> code, std::string nvdisasm, bool may_fall_back)
      : code_(std::move(code)),
        machine_(code_->cubin(), std::move(nvdisasm)),
        variables_(code_->cubin().variables()),
        may_fall_back_(may_fall_back) {}

  [[nodiscard]] const std::vector<Variable>& variables() const override { return variables_; }
  [[nodiscard]] const std::vector<Signature>& kernels() const override { return code_->cubin().kernels(); }

  [[nodiscard]] Kernel lower(size_t index) const override {
    try {
      return machine_.translate(index);
    } catch (const std::invalid_argument& error) {
      if (may_fall_back_) return lower_ptx(kernels()[index].name, error.what());
      throw std::invalid_argument(fmt::format(
          "{}; {}", error.what(), code_->has_ptx() ? "--code ptx may run it" : "there is no PTX to run instead"));
    }
  }

  [[nodiscard]] std::unique_ptr<Program> by_other_route() const override {
    return code_->needs_one_route() ? nullptr : choose_route(code_, CodeChoice::ptx);
  }

  // Why some kernel cannot be translated, if there is one.
  [[nodiscard]] std::optional<std::string> first_obstacle() const {
    try {
      for (size_t index = 0; index < kernels().size(); ++index) machine_.translate(index);
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] Kernel lower_ptx(const std::string& name, const std::string& reason) const {
    if (!ptx_) ptx_ = code_->parse_ptx();
    const auto found = std::ranges::find(ptx_->kernels(), name, &Signature::name);
    if (found == ptx_->kernels().end()) throw std::invalid_argument(reason + "; and the PTX lacks this kernel");
    Kernel kernel = ptx_->lower(found - ptx_->kernels().begin());
    for (const Relocation& relocation : kernel.relocations) {
      if (std::ranges::find(variables_, relocation.symbol, &Variable::name) != variables_.end()) continue;
      throw std::invalid_argument(
          fmt::format("{}; and only the PTX has the variable {}, so use --code ptx", reason, relocation.symbol));
    }
    kernel.route_reason = reason;
    return kernel;
  }

  std::shared_ptr<DeviceCode> code_;
  mutable binary::MachineCode machine_;
  mutable std::unique_ptr<Program> ptx_;
  std::vector<Variable> variables_;
  bool may_fall_back_;
};

std::unique_ptr<Program> choose_route(const std::shared_ptr<DeviceCode>& code, CodeChoice choice) {
  if (choice == CodeChoice::ptx) return std::make_unique<PtxProgram>(code, "--code ptx was given");

  const bool may_fall_back = choice == CodeChoice::automatic && code->has_ptx();
  const std::optional<std::string> nvdisasm = binary::find_tool("nvdisasm");
  std::optional<std::string> obstacle = code->obtain_cubin();
  if (!obstacle && !nvdisasm) obstacle = "nvdisasm, which reads machine code, was not found: run scripts/install-cuda";
  if (!obstacle) {
    auto program = std::make_unique<MachineProgram>(code, nvdisasm.value_or(""), may_fall_back);
    if (may_fall_back && code->needs_one_route()) obstacle = program->first_obstacle();
    if (!obstacle) return program;
  }
  if (!may_fall_back) code->refuse(*obstacle);
  return std::make_unique<PtxProgram>(code, *obstacle);
}

}  // namespace

std::span<const std::byte> fat_binary_at(const void* start) {
  return {static_cast<const std::byte*>(start), binary::container_size(start)};
}

std::unique_ptr<Program> load_fat_binary(const std::vector<std::span<const std::byte>>& images, const std::string& name,
                                         CodeChoice choice) {
  return choose_route(std::make_shared<DeviceCode>(images, name), choice);
}

std::unique_ptr<Program> load_ptx(std::string_view text, const std::string& name, CodeChoice choice) {
  return choose_route(std::make_shared<DeviceCode>(text, name), choice);
}

}  // namespace warpsim::isa
