// Programs: creating, compiling, linking and building them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "sim/config/input.h"
#include "sim/opencl/info.h"

namespace warpsim::opencl {
namespace {

using Notify = void (*)(cl_program, void*);

void require_devices(cl_uint count, const cl_device_id* devices) {
  require((count == 0) == (devices == nullptr));
  std::ranges::for_each(std::span(devices, count), require_device);
}

// Throws CompileError.
void set_binary(Runtime& runtime, Program& program, Binary binary, const BuildOptions& options) {
  if (binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
    Executable executable = link(binary.objects);
    program.module = &runtime.device.load(load(executable, options.max_registers));
    program.kernels = std::move(executable.kernels);
  }
  program.binary = std::move(binary);
}

// A call that builds, compiles or links, with what it has in common with the other two.
class Build {
 public:
  Build(cl_uint count, const cl_device_id* devices, const char* options, Notify notify, void* data, cl_int bad_options)
      : text_(options == nullptr ? "" : options), notify_(notify), data_(data) {
    require_devices(count, devices);
    require(notify != nullptr || data == nullptr);
    try {
      options_ = BuildOptions::from_text(text_);
    } catch (const std::invalid_argument& error) {
      bad_options_ = {bad_options, error.what()};
    }
  }

  [[nodiscard]] const BuildOptions& options() const { return options_; }
  void check_options() const {
    if (bad_options_) throw Failure(*bad_options_);
  }

  // `make` gives the program's binary. If it or the link fails, so does the call, with `failure`.
  void run(Runtime& runtime, const std::shared_ptr<Program>& program, cl_int failure,
           const std::function<Binary()>& make) const {
    require(program->kernel_objects == 0, CL_INVALID_OPERATION);
    program->status = CL_BUILD_ERROR;
    program->options = text_;
    program->log = bad_options_ ? bad_options_->reason + '\n' : "";
    program->module = nullptr;
    if (program->source) program->binary = {};
    check_options();
    if (notify_ != nullptr)
      runtime.scheduler.call_back([program, notify = notify_, data = data_] { notify(program->handle, data); });
    try {
      set_binary(runtime, *program, make(), options_);
      program->status = CL_BUILD_SUCCESS;
    } catch (const CompileError& error) {
      program->log += error.what();
      throw Failure{failure, fmt::format("the log is\n{}", config::trim(program->log))};
    }
  }

 private:
  std::string text_;
  BuildOptions options_;
  std::optional<Failure> bad_options_;
  Notify notify_;
  void* data_;
};

std::string compile(Program& program, const BuildOptions& options, const std::vector<Header>& headers = {}) {
  Compiled compiled = compile_text(*program.source, options, headers);
  program.log = std::move(compiled.warnings);
  program.describes_arguments = options.describe_arguments;
  return std::move(compiled.object);
}

Info kernel_names(const Program& program) {
  std::vector<std::string_view> names;
  for (const KernelInfo& kernel : program.kernels) names.emplace_back(kernel.name);
  return Info::text(fmt::format("{}", fmt::join(names, ";")));
}

// The answer is the program's own pointer, to where it wants the bytes.
Info copy_binary(const Program& program, size_t capacity, void* value) {
  char* target = value != nullptr && capacity >= sizeof(char*) ? *static_cast<char**>(value) : nullptr;
  if (target != nullptr) std::ranges::copy(program.binary.bytes(), target);
  return Info::of(target);
}

}  // namespace

extern "C" {

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* error) {
  return create(error, [&](Runtime& runtime) {
    const std::shared_ptr<Context> owner = runtime.contexts.share(context);
    require(count != 0 && strings != nullptr);
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      require(strings[i] != nullptr);
      // Many programs count a string's zero in its length.
      source.append(strings[i], strnlen(strings[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : SSIZE_MAX));
    }
    return runtime.programs.create(owner, source)->handle;
  });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* error) {
  return create(error, [&](Runtime& runtime) {
    const std::shared_ptr<Context> owner = runtime.contexts.share(context);
    require_devices(count, devices);
    require(count != 0 && lengths != nullptr && binaries != nullptr);
    const bool given = lengths[0] != 0 && binaries[0] != nullptr;
    const auto binary =
        given ? Binary::from_bytes({reinterpret_cast<const char*>(binaries[0]), lengths[0]}) : std::nullopt;
    if (statuses != nullptr)
      std::fill_n(statuses, count, binary ? CL_SUCCESS : given ? CL_INVALID_BINARY : CL_INVALID_VALUE);
    require(given);
    if (!binary) throw Failure{CL_INVALID_BINARY, "the binary is not one that warpsim made; build from source"};
    // An executable is ready at once, since some programs never build it.
    Program program{owner};
    try {
      set_binary(runtime, program, *binary, {});
    } catch (const CompileError& damage) {
      throw Failure{CL_INVALID_BINARY, damage.what()};
    }
    return runtime.programs.create(std::move(program))->handle;
  });
}

// The device has none, so any name is a wrong one.
cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count, const cl_device_id* devices,
                                             const char* /*names*/, cl_int* error) {
  return create(error, [&](Runtime& runtime) -> cl_program {
    runtime.contexts.check(context);
    require_devices(count, devices);
    throw Failure{CL_INVALID_VALUE};
  });
}

cl_int clRetainProgram(cl_program program) {
  return call([&](Runtime& runtime) { runtime.programs.retain(program); });
}

cl_int clReleaseProgram(cl_program program) {
  return call([&](Runtime& runtime) { runtime.programs.release(program); });
}

cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options, Notify notify,
                      void* data) {
  return call([&](Runtime& runtime) {
    const std::shared_ptr<Program> program = runtime.programs.share(handle);
    const Build build(count, devices, options, notify, data, CL_INVALID_BUILD_OPTIONS);
    require(program->source || !program->binary.objects.empty(), CL_INVALID_OPERATION);
    build.run(runtime, program, CL_BUILD_PROGRAM_FAILURE, [&] {
      return Binary{CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                    program->source ? std::vector{compile(*program, build.options())} : program->binary.objects};
    });
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint header_count, const cl_program* header_programs, const char** header_names,
                        Notify notify, void* data) {
  return call([&](Runtime& runtime) {
    const std::shared_ptr<Program> program = runtime.programs.share(handle);
    const Build build(count, devices, options, notify, data, CL_INVALID_COMPILER_OPTIONS);
    require((header_count == 0) == (header_programs == nullptr) && (header_count == 0) == (header_names == nullptr));
    require(program->source.has_value(), CL_INVALID_OPERATION);
    std::vector<Header> headers;
    for (cl_uint i = 0; i < header_count; ++i) {
      const std::optional<std::string>& text = runtime.programs[header_programs[i]].source;
      require(text && header_names[i] != nullptr);
      headers.push_back({header_names[i], *text});
    }
    build.run(runtime, program, CL_COMPILE_PROGRAM_FAILURE, [&] {
      return Binary{CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, {compile(*program, build.options(), headers)}};
    });
  });
}

// A link that begins gives a program even if it fails, so that its log can be read.
cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                         cl_uint input_count, const cl_program* inputs, Notify notify, void* data, cl_int* error) {
  cl_program linked = nullptr;
  const cl_int code = call([&](Runtime& runtime) {
    const std::shared_ptr<Context> owner = runtime.contexts.share(context);
    const Build build(count, devices, options, notify, data, CL_INVALID_LINKER_OPTIONS);
    require(input_count != 0 && inputs != nullptr);
    build.check_options();
    Binary whole{CL_PROGRAM_BINARY_TYPE_EXECUTABLE};
    if (build.options().create_library) whole.type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
    bool describes_arguments = false;
    for (cl_program input : std::span(inputs, input_count)) {
      describes_arguments |= runtime.programs[input].describes_arguments;
      const Binary& part = runtime.programs[input].binary;
      require(part.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || part.type == CL_PROGRAM_BINARY_TYPE_LIBRARY,
              CL_INVALID_OPERATION);
      whole.objects.insert(whole.objects.end(), part.objects.begin(), part.objects.end());
    }
    const std::shared_ptr<Program> program = runtime.programs.create(owner);
    linked = program->handle;
    program->describes_arguments = describes_arguments;
    build.run(runtime, program, CL_LINK_PROGRAM_FAILURE, [&] { return whole; });
  });
  if (error != nullptr) *error = code;
  return linked;
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void* value, size_t* size) {
  return answer({capacity, value, size}, [&](Runtime& runtime) {
    const Program& program = runtime.programs[handle];
    if (name == CL_PROGRAM_NUM_KERNELS || name == CL_PROGRAM_KERNEL_NAMES)
      require(program.module != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
    switch (name) {
      case CL_PROGRAM_REFERENCE_COUNT:
        return Info::of(runtime.programs.references(handle));
      case CL_PROGRAM_CONTEXT:
        return Info::of(program.context->handle);
      case CL_PROGRAM_NUM_DEVICES:
        return Info::of<cl_uint>(1);
      case CL_PROGRAM_DEVICES:
        return Info::of(the_device());
      case CL_PROGRAM_SOURCE:
        return Info::text(program.source.value_or(""));
      case CL_PROGRAM_BINARY_SIZES:
        return Info::of(program.binary.bytes().size());
      case CL_PROGRAM_BINARIES:
        return copy_binary(program, capacity, value);
      case CL_PROGRAM_NUM_KERNELS:
        return Info::of(program.kernels.size());
      case CL_PROGRAM_KERNEL_NAMES:
        return kernel_names(program);
      default:
        throw Failure{CL_INVALID_VALUE};
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, size_t capacity,
                             void* value, size_t* size) {
  return answer({capacity, value, size}, [&](Runtime& runtime) {
    const Program& program = runtime.programs[handle];
    require_device(device);
    switch (name) {
      case CL_PROGRAM_BUILD_STATUS:
        return Info::of(program.status);
      case CL_PROGRAM_BUILD_OPTIONS:
        return Info::text(program.options);
      case CL_PROGRAM_BUILD_LOG:
        return Info::text(program.log);
      case CL_PROGRAM_BINARY_TYPE:
        return Info::of(program.binary.type);
      default:
        throw Failure{CL_INVALID_VALUE};
    }
  });
}

}  // extern "C"
}  // namespace warpsim::opencl
