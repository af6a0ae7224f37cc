// The PTX front end's program, with what OpenCL C says of its parameters.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "isa/ptx/ptx.h"
#include "sim/config/input.h"
#include "sim/opencl/compiler/compiler.h"

namespace warpsim::opencl {
namespace {

using Role = isa::Parameter::Role;

// OpenCL C cannot define a variadic function. LLVM passes the values as vprintf wants them; only the result differs.
constexpr const char* printf_ptx = R"(.version 8.0
.target sm_90
.address_size 64
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
.visible .func (.param .b32 status) printf(.param .b64 format, .param .b64 values) {
  call (status), vprintf, (format, values);
  st.param.b32 [status], 0;
  ret;
})";

isa::Type element_of(const std::string& base_type) {
  using enum isa::Type;
  static const std::map<std::string_view, isa::Type> types{
      {"char", s8},  {"uchar", u8},  {"short", s16}, {"ushort", u16}, {"int", s32},   {"uint", u32},
      {"long", s64}, {"ulong", u64}, {"half", f16},  {"float", f32},  {"double", f64}};
  const auto found = types.find(std::string_view(base_type).substr(0, base_type.find_first_of(" *")));
  return found == types.end() ? none : found->second;
}

void describe(isa::Parameter& parameter, const ArgumentInfo& argument) {
  constexpr std::array<std::pair<Role, std::string_view>, 4> spaces{
      {{Role::value, ""}, {Role::buffer, "global "}, {Role::buffer, "constant "}, {Role::shared, "local "}}};
  const auto& [role, keyword] = spaces.at(static_cast<size_t>(argument.space));
  parameter.name = argument.name;
  parameter.role = role;
  parameter.declared = fmt::format("{}{}", keyword, argument.type);
  parameter.element = element_of(argument.base_type);
}

class LoadedProgram final : public isa::Program {
 public:
  // NVIDIA's compiler too puts constants in global memory, for a program whose kernels take pointers to them.
  LoadedProgram(const Executable& executable, uint32_t max_registers)
      : ptx_(isa::ptx::parse({{executable.ptx, "clang's PTX"}, {printf_ptx, "printf"}},
                             {.max_registers = max_registers, .constants_in_global = true})) {
    const std::vector<isa::Signature>& lowered = ptx_->kernels();
    for (const KernelInfo& kernel : executable.kernels) {
      const auto found = std::ranges::find(lowered, kernel.name, &isa::Signature::name);
      if (found == lowered.end() || found->parameters.size() != kernel.arguments.size())
        throw CompileError(fmt::format("error: clang's PTX does not match the kernel `{}`\n", kernel.name));
      indices_.push_back(found - lowered.begin());
      std::vector<isa::Parameter>& parameters = signatures_.emplace_back(*found).parameters;
      for (size_t i = 0; i < parameters.size(); ++i) describe(parameters[i], kernel.arguments[i]);
    }
  }

  [[nodiscard]] const std::vector<isa::Variable>& variables() const override { return ptx_->variables(); }
  [[nodiscard]] const std::vector<isa::Signature>& kernels() const override { return signatures_; }
  [[nodiscard]] isa::Kernel lower(size_t index) const override {
    isa::Kernel kernel = config::at_place(signatures_.at(index).name, [&] { return ptx_->lower(indices_[index]); });
    kernel.signature = signatures_[index];
    kernel.compiler = "clang-19 with libclc";
    // The PTX calls the variable `tile` of the kernel `multiply` multiply_$_tile.
    for (isa::SharedVariable& variable : kernel.shared_variables) {
      if (const size_t mark = variable.name.find("_$_"); mark != std::string::npos) variable.name.erase(0, mark + 3);
    }
    return kernel;
  }

 private:
  std::unique_ptr<isa::Program> ptx_;
  std::vector<isa::Signature> signatures_;
  std::vector<size_t> indices_;  // Among the PTX's kernels.
};

}  // namespace

std::unique_ptr<isa::Program> load(const Executable& executable, uint32_t max_registers) {
  return std::make_unique<LoadedProgram>(executable, max_registers);
}

}  // namespace warpsim::opencl
