// A program made of SPIR-V modules.
#include "isa/spirv/spirv.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "isa/passes/compile.h"
#include "isa/spirv/translator.h"

namespace warpsim::isa::spirv {
namespace {

constexpr size_t most_entry_points = 64;

class ShaderProgram final : public Shaders {
 public:
  ShaderProgram(const std::vector<Source>& sources, const Options& options) : options_(options) {
    for (const Source& source : sources) {
      const Module& module = modules_.emplace_back(source, options);
      module.at(nullptr, [&] { add_entry_points(module, bindings_.emplace_back(module, options)); });
    }
  }

  [[nodiscard]] const std::vector<Variable>& variables() const override { return variables_; }
  [[nodiscard]] const std::vector<Signature>& kernels() const override { return signatures_; }
  [[nodiscard]] const Interface& interface(size_t kernel) const override { return shaders_.at(kernel).interface; }

  [[nodiscard]] Kernel lower(size_t index) const override {
    const Shader& shader = shaders_.at(index);
    const Dim3 block = shader.entry->block;
    Kernel kernel{.signature = signatures_[index], .route = Route::spirv, .compiler = options_.compiler};
    kernel.required_block = block;
    passes::Unit unit;
    const uint32_t limit = passes::registers_within_bounds(static_cast<uint32_t>(block.count()), 1);
    unit.max_registers =
        std::clamp(std::min(options_.max_registers, limit), passes::fewest_registers, passes::hardware_registers);
    passes::Function& function = unit.functions.emplace_back();
    function.kernel = true;

    shader.module->at(nullptr, [&] {
      Translator(*shader.module, *shader.bindings, *shader.entry, kernel, function).run();
      passes::refine(function);
      if (function.frame_bytes > passes::most_frame_bytes) {
        fail(fmt::format("an invocation's arrays take {} bytes, and may take {}", function.frame_bytes,
                         passes::most_frame_bytes));
      }
      passes::compile(unit, kernel);
    });
    return kernel;
  }

 private:
  struct Shader {
    const Module* module;
    const Bindings* bindings;
    const EntryPoint* entry;
    Interface interface;
  };

  void add_entry_points(const Module& module, const Bindings& bindings) {
    if (module.entry_points().size() > most_entry_points)
      fail(fmt::format("a module may have at most {} entry points", most_entry_points));
    for (const EntryPoint& entry : module.entry_points()) {
      signatures_.push_back({entry.name, bindings.parameters()});
      shaders_.push_back({&module, &bindings, &entry, {bindings.resources(), entry.block}});
    }
  }

  Options options_;
  std::deque<Module> modules_;
  std::deque<Bindings> bindings_;
  std::vector<Shader> shaders_;
  std::vector<Signature> signatures_;
  std::vector<Variable> variables_;  // A shader has none.
};

}  // namespace

std::unique_ptr<Shaders> parse(const std::vector<Source>& sources, const Options& options) {
  return std::make_unique<ShaderProgram>(sources, options);
}

}  // namespace warpsim::isa::spirv
