#include "sim/cli/launch/runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <stdexcept>

#include "sim/cli/launch/npy.h"
#include "sim/cli/launch/packing.h"
#include "sim/cli/launch/replay.h"
#include "sim/cli/launch/shader_arguments.h"
#include "sim/cli/launch/shape.h"
#include "sim/config/input.h"
#include "sim/gpu/launch_check.h"
#include "sim/opencl/compiler/launch.h"
#include "sim/report/output_file.h"
#include "sim/report/wording.h"
#include "sim/session/gpu.h"
#include "sim/session/parameters.h"

namespace warpsim::cli {
namespace {

using config::at_place;

constexpr uint64_t values_per_line = 8;

void print(std::FILE* out, const Object& object, std::span<const std::byte> bytes, uint64_t most) {
  const Layout& layout = object.layout;
  const uint64_t row = layout.shape.empty() ? 1 : layout.shape.back();
  const uint64_t count = std::min(layout.count(), most);
  report::say(out, fmt::format("{} ({}):", object.name, layout.text()));
  for (uint64_t i = 0; i < count && std::ferror(out) == 0; ++i) {
    if (i % row % values_per_line == 0 && !layout.shape.empty()) report::say(out, "\n  " + index_text(layout, i));
    report::say(out, " " + layout.element->format(layout.element->load(&bytes[i * layout.element->bytes])));
  }
  report::say(out, count < layout.count() ? " ...\n\n" : "\n\n");
}

class Runner {
 public:
  Runner(const Plan& plan, std::unique_ptr<isa::Program> program, const Simulation& simulation, report::Report& report)
      : plan_(plan),
        report_(report),
        out_(simulation.text_stream(stdout)),
        gpu_(
            simulation.settings, [&report](const report::Report& part) { report.merge(part); }, out_),
        module_(load(std::move(program))),
        storage_(device_.environment(), module_) {}

  void run() {
    set_up_storage();
    std::vector<exec::LaunchRequest> requests;
    for (const LaunchPlan& launch : plan_.launches) {
      requests.push_back(plan_.capture ? prepare_replay(launch) : prepare(launch));
      at_place(launch.place, [&] { gpu::admit(device_.config(), requests.back(), carveout_pct()); });
    }
    check_targets();
    try {
      for (size_t i = 0; i < requests.size(); ++i) enqueue(plan_.launches[i], requests[i]);
      device_.synchronize();
    } catch (const std::exception& error) {
      gpu_.fail(error);
      return gpu_.finish();
    }
    gpu_.finish();
    show_results();
  }

 private:
  exec::Module& load(std::unique_ptr<isa::Program> program) {
    if (!plan_.capture) return device_.load(std::move(program));
    restored_ = at_place(plan_.source.path,
                         [&] { return capture::restore(*plan_.capture, std::move(program), device_.environment()); });
    return *restored_;
  }

  void set_up_storage() {
    for (const NamedData& buffer : plan_.buffers)
      at_place(buffer.place, [&] { storage_.add_buffer(buffer.name, buffer.name, buffer.data); });
    for (const NamedData& symbol : plan_.symbols)
      at_place(symbol.place, [&] { storage_.set_symbol(symbol.name, symbol.data); });
    for (const TexturePlan& texture : plan_.textures)
      at_place(texture.place, [&] { storage_.add_texture(texture.name, texture); });
  }

  exec::LaunchRequest prepare(const LaunchPlan& launch) {
    const std::vector<isa::Signature>& kernels = module_.program().kernels();
    const size_t index = at_place(launch.place, [&] { return session::find_kernel(kernels, launch.kernel); });
    exec::LaunchRequest request{.kernel = &module_.kernel(index), .cooperative = launch.cooperative};
    at_place(launch.place, [&] { set_shape(launch, request); });
    const isa::spirv::Interface* shader = shader_interface(module_.program(), index);
    PackedArguments packed = shader != nullptr ? shader_packer_.pack(launch, *shader)
                                               : pack_arguments(launch, module_.kernel(index).kernel, storage_);
    for (const std::string& doubt : packed.doubts) report_.note(doubt);
    last_arguments_ = packed.objects;
    request.dynamic_shared_bytes = packed.shared_bytes.value_or(launch.shared_bytes);
    request.arguments = std::move(packed.bytes);
    if (extension_of(plan_.source.path) == ".cl")
      request.driver_registers = opencl::driver_registers(launch.dimensions);
    return request;
  }

  exec::LaunchRequest prepare_replay(const LaunchPlan& launch) {
    captured_buffers_ = captured_buffers(plan_, device_.environment().memory);
    for (const std::optional<Object>& buffer : captured_buffers_)
      last_arguments_.push_back(buffer ? &*buffer : nullptr);
    exec::LaunchRequest request = plan_.capture->request;
    request.kernel = at_place(launch.place, [&] { return &module_.kernel(0); });
    request.grid = launch.grid;
    request.block = launch.block;
    request.dynamic_shared_bytes = launch.shared_bytes;
    return request;
  }

  [[nodiscard]] std::optional<uint32_t> carveout_pct() const {
    return plan_.capture ? plan_.capture->preferred_carveout_pct : std::nullopt;
  }

  void enqueue(const LaunchPlan& launch, const exec::LaunchRequest& request) {
    if (!streams_.contains(launch.stream)) streams_[launch.stream] = device_.create_stream();
    for (uint64_t i = 0; i < launch.repeat; ++i) device_.launch(streams_[launch.stream], request, carveout_pct());
  }

  [[nodiscard]] const Object& target(const std::string& name, const std::string& place) const {
    return *at_place(place, [&] {
      const std::optional<uint64_t> number = config::whole(config::parse_number(name));
      if (!number) return &storage_.find(name);
      if (*number >= last_arguments_.size()) {
        throw std::invalid_argument(
            fmt::format("the kernel has {}, counted from 0", report::counted(last_arguments_.size(), "argument")));
      }
      if (last_arguments_[*number] == nullptr)
        throw std::invalid_argument(fmt::format("argument {}, counted from 0, is not a buffer", name));
      return last_arguments_[*number];
    });
  }

  void check_targets() const {
    for (const Printing& printing : plan_.printings) static_cast<void>(target(printing.target, printing.place));
    for (const Saving& saving : plan_.savings) static_cast<void>(target(saving.target, saving.place));
    for (const Expectation& expectation : plan_.expectations) {
      const Object& object = target(expectation.target, expectation.place);
      if (object.layout.count() != expectation.data.layout.count()) {
        throw std::invalid_argument(fmt::format("{}: {} is {}, so it cannot equal {}", expectation.place, object.name,
                                                object.layout.text(), expectation.data.layout.text()));
      }
    }
  }

  void show_results() {
    if (plan_.capture) report_.note(against_original(plan_.capture->original, device_.environment().memory));
    for (const Saving& saving : plan_.savings) {
      const Object& object = target(saving.target, saving.place);
      write_npy(saving.path, object.layout, storage_.contents(object));
    }

    for (const Printing& printing : plan_.printings) {
      const Object& object = target(printing.target, printing.place);
      print(out_, object, storage_.contents(object), printing.count);
    }
    for (const Expectation& expectation : plan_.expectations) {
      const Object& object = target(expectation.target, expectation.place);
      const std::string wrong =
          mismatches(object.layout, storage_.contents(object), expectation.data, expectation.tolerance);
      if (!wrong.empty()) report_.fail_check(fmt::format("{}: {}: {}", expectation.place, object.name, wrong));
      if (wrong.empty() && !gpu_.settings.quiet) report::say(out_, object.name + " is as expected.\n\n");
    }
  }

  const Plan& plan_;
  report::Report& report_;
  std::FILE* out_;
  std::unique_ptr<exec::Module> restored_;  // From a capture. It outlives the device.
  session::Gpu gpu_;
  gpu::Device& device_ = gpu_.device;
  exec::Module& module_;
  Storage storage_;
  ShaderPacker shader_packer_{storage_};
  std::map<uint32_t, gpu::StreamId> streams_{{0, gpu::default_stream}};
  std::vector<std::optional<Object>> captured_buffers_;
  std::vector<const Object*> last_arguments_;
};

}  // namespace

void run_plan(const Plan& plan, std::unique_ptr<isa::Program> program, const Simulation& simulation,
              report::Report& report) {
  Runner(plan, std::move(program), simulation, report).run();
}

}  // namespace warpsim::cli
