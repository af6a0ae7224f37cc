// A program made of PTX modules.
#include "isa/ptx/ptx.h"

#include <utility>

#include "isa/ptx/lowering.h"

namespace warpsim::isa::ptx {
namespace {

class PtxProgram final : public Program {
 public:
  PtxProgram(std::vector<Source> sources, Options options)
      : options_(std::move(options)), linker_(std::move(sources), options_) {
    for (const Symbol* kernel : linker_.kernels()) signatures_.push_back(signature_of(*kernel->routine));
  }

  [[nodiscard]] const std::vector<Variable>& variables() const override { return linker_.variables(); }
  [[nodiscard]] const std::vector<Signature>& kernels() const override { return signatures_; }
  [[nodiscard]] Kernel lower(size_t index) const override {
    return Lowering(linker_, options_, *linker_.kernels().at(index)).run();
  }

 private:
  Options options_;
  Linker linker_;
  std::vector<Signature> signatures_;
};

}  // namespace

std::unique_ptr<Program> parse(std::vector<Source> sources, Options options) {
  return std::make_unique<PtxProgram>(std::move(sources), std::move(options));
}

}  // namespace warpsim::isa::ptx
