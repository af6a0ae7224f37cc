#include "sim/api/warpsim.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>
#include <stdexcept>

#include "sim/cli/simulation.h"
#include "sim/cli/source/source.h"
#include "sim/config/input.h"
#include "sim/report/text.h"
#include "sim/report/wording.h"
#include "sim/session/gpu.h"
#include "sim/session/parameters.h"

namespace warpsim {
namespace {

cli::Arguments parse(const std::vector<std::string>& options) {
  cli::Arguments arguments = cli::parse_command_line(options, cli::simulation_options());
  if (!arguments.operands.empty())
    throw std::invalid_argument(fmt::format("'{}' is not an option", arguments.operands[0]));
  return arguments;
}

std::vector<std::byte> pack(const isa::Signature& signature, const std::vector<std::span<const std::byte>>& arguments) {
  const std::string name = session::signature_text(signature);
  if (arguments.size() != signature.parameters.size()) {
    throw std::invalid_argument(fmt::format(
        "{} takes {}, not {}", name, report::counted(signature.parameters.size(), "argument"), arguments.size()));
  }
  std::vector<std::byte> packed(signature.argument_bytes());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const isa::Parameter& parameter = signature.parameters[i];
    if (arguments[i].size() != parameter.size) {
      throw std::invalid_argument(fmt::format("argument {} of {} needs {}, not {}", i, name,
                                              report::counted(parameter.size, "byte"), arguments[i].size()));
    }
    std::ranges::copy(arguments[i], packed.begin() + parameter.offset);
  }
  return packed;
}

}  // namespace

struct Report::Contents {
  config::Config config;
  report::Report report;
};

double Report::operator[](const std::string& field) const {
  return report::number_of(contents_->report, contents_->config, field);
}
std::string Report::text() const { return report::to_text(contents_->report); }
std::string Report::json() const { return contents_->report.to_line(); }

struct Gpu::State {
  explicit State(const std::vector<std::string>& options) : simulation(parse(options)) {}

  std::span<std::byte> bytes(uint64_t address, size_t size) {
    const std::span<std::byte> found = gpu.device.environment().memory.bytes(address, size);
    if (found.size() != size) throw std::invalid_argument("the buffer is not one of this GPU's");
    return found;
  }

  cli::Simulation simulation;
  report::Report report{simulation.settings.config};
  std::list<cli::SourceProgram> sources;
  session::Gpu gpu{simulation.settings, [this](const report::Report& part) { report.merge(part); }, stdout};
  std::map<std::string, exec::Module*> modules;  // By path, so that a file's kernels share its variables.
  std::vector<const exec::LoadedKernel*> kernels;
};

Gpu::Gpu(const std::vector<std::string>& options) : state_(std::make_unique<State>(options)) {}
Gpu::~Gpu() = default;

Kernel Gpu::load(const std::string& path, const std::string& name) {
  if (const std::string extension = cli::extension_of(path);
      extension != ".ptx" && extension != ".isa" && extension != ".cu")
    throw std::invalid_argument(path + ": the library takes a .ptx, .isa or .cu file");
  exec::Module*& module = state_->modules[path];
  if (module == nullptr) {
    state_->simulation.check_outputs({path});
    cli::SourceProgram& source =
        state_->sources.emplace_back(cli::Source{.path = path}, state_->simulation.settings.code);
    module = &state_->gpu.device.load(std::move(source.program()));
  }
  const size_t index = config::at_place(path, [&] { return session::find_kernel(module->program().kernels(), name); });
  state_->kernels.push_back(&module->kernel(index));
  return {state_->kernels.size() - 1};
}

uint64_t Gpu::allocate_bytes(size_t count, size_t size) {
  exec::Memory& memory = state_->gpu.device.environment().memory;
  const auto address =
      count > memory.capacity() / size ? std::nullopt : memory.allocate(count * size, exec::Allocation::Kind::device);
  if (address) return *address;
  throw std::invalid_argument(fmt::format("{} do not fit in the GPU's {} (dram.size)",
                                          report::counted(count, "element"), config::format_size(memory.capacity())));
}

void Gpu::write(uint64_t address, Bytes bytes) {
  std::ranges::copy(bytes, state_->bytes(address, bytes.size()).begin());
  state_->gpu.device.environment().memory.note_written(address, bytes.size());
}

void Gpu::read(uint64_t address, std::span<std::byte> bytes) {
  std::ranges::copy(state_->bytes(address, bytes.size()), bytes.begin());
}

Report Gpu::run(Kernel kernel, LaunchShape shape, const std::vector<Bytes>& arguments) {
  const exec::LoadedKernel* loaded = state_->kernels.at(kernel.number);
  const auto dim3 = [](Shape sides) { return isa::Dim3{sides.x, sides.y, sides.z}; };
  gpu::Device& device = state_->gpu.device;
  device.launch(gpu::default_stream, {loaded, dim3(shape.grid), dim3(shape.block), shape.shared_bytes,
                                      pack(loaded->kernel.signature, arguments)});
  try {
    device.synchronize();
  } catch (const exec::Fault& fault) {
    state_->gpu.fail(fault);
    throw;
  }
  state_->gpu.flush();

  const session::Settings& settings = state_->simulation.settings;
  auto contents =
      std::make_shared<Report::Contents>(Report::Contents{settings.config, report::Report(settings.config)});
  contents->report.set_mode(settings.device.functional, settings.device.cold_caches);
  contents->report.add({device.launches().back()});
  Report report;
  report.contents_ = std::move(contents);
  return report;
}

int Gpu::finish() {
  state_->gpu.finish();
  return state_->simulation.conclude(state_->report, stdout);
}

}  // namespace warpsim
