// What a program creates on the platform.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/gpu/device.h"
#include "sim/opencl/compiler/compiler.h"
#include "sim/opencl/error.h"

namespace warpsim::opencl {

class Runtime;
struct Event;

struct Context {
  std::vector<cl_context_properties> properties;
  cl_context handle = nullptr;
};

struct Queue {
  static constexpr cl_command_queue_properties known_properties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  // The same for every command of a queue that runs them in order. Otherwise they take turns among a few.
  gpu::StreamId next_stream();
  ~Queue();

  gpu::Device& device;
  std::shared_ptr<Context> context;
  cl_command_queue_properties properties = 0;
  std::vector<gpu::StreamId> streams;
  size_t commands_made = 0;
  std::list<std::shared_ptr<Event>> unfinished;
  std::weak_ptr<Event> barrier;  // What the next command must follow.
  cl_command_queue handle = nullptr;
};

struct Buffer {
  static constexpr size_t alignment = 128;  // The size of the largest type. A sub-buffer starts at a multiple of it.

  struct Mapping {
    std::byte* pointer;
    size_t offset;
    size_t size;
    bool writable;
  };

  // Where its bytes are while they are mapped.
  std::byte* mirror();
  ~Buffer();

  Runtime& runtime;
  std::shared_ptr<Context> context;
  cl_mem_flags flags = 0;
  exec::Address address = 0;
  size_t size = 0;
  std::byte* host_pointer = nullptr;  // With CL_MEM_USE_HOST_PTR.
  std::shared_ptr<Buffer> parent;     // Of a sub-buffer.
  std::unique_ptr<std::byte, decltype(&std::free)> staging{nullptr, std::free};
  std::vector<Mapping> mappings;
  std::vector<std::function<void()>> destructor_callbacks;
  cl_mem handle = nullptr;
};

// A program's code, in the form that clGetProgramInfo hands out.
struct Binary {
  // Nothing if the bytes are not those of a binary.
  static std::optional<Binary> from_bytes(std::string_view bytes);
  [[nodiscard]] std::string bytes() const;

  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::vector<std::string> objects;
};

struct Program {
  std::shared_ptr<Context> context;
  std::optional<std::string> source;
  Binary binary;
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  exec::Module* module = nullptr;  // Once it is an executable.
  std::vector<KernelInfo> kernels;
  bool describes_arguments = false;  // It, or a part of it, was compiled with -cl-kernel-arg-info.
  size_t kernel_objects = 0;         // While there are any, it cannot be built again.
  cl_program handle = nullptr;
};

struct Kernel {
  // One of the three, by the parameter's role.
  struct Argument {
    std::vector<std::byte> value;
    cl_mem buffer = nullptr;
    size_t local_bytes = 0;
  };

  [[nodiscard]] const KernelInfo& info() const { return program->kernels[index]; }
  [[nodiscard]] const isa::Signature& signature() const { return program->module->program().kernels()[index]; }
  [[nodiscard]] const exec::LoadedKernel& loaded() const { return program->module->kernel(index); }
  // The largest work-group that has room on an SM.
  [[nodiscard]] uint32_t most_threads(const config::Config& config) const;
  ~Kernel() { --program->kernel_objects; }

  std::shared_ptr<Program> program;
  size_t index = 0;
  std::vector<std::optional<Argument>> arguments;
  cl_kernel handle = nullptr;
};

// A command, or a user event.
struct Event {
  struct Callback {
    cl_int status;
    std::function<void(cl_int)> call;
  };

  [[nodiscard]] cl_int status() const;
  [[nodiscard]] bool finished() const { return status() <= CL_COMPLETE; }

  std::shared_ptr<Context> context;
  cl_command_type type = CL_COMMAND_USER;
  std::shared_ptr<Queue> queue;
  gpu::StreamId stream = 0;
  std::optional<cl_int> outcome;  // CL_COMPLETE or an error, once it is known.
  std::vector<Callback> callbacks;

  // Until it finishes.
  std::list<std::shared_ptr<Event>>::iterator place_in_queue;
  std::vector<std::shared_ptr<Event>> follows;    // By its queue's order.
  std::vector<std::shared_ptr<Event>> wait_list;  // If one of these fails, so does it.
  std::function<void(gpu::StreamId)> work;
  std::vector<std::shared_ptr<Buffer>> buffers;

  // On the device's clock. The markers are made when it is submitted.
  uint64_t queued = 0;
  uint64_t submitted = 0;
  std::shared_ptr<const gpu::Marker> started;
  std::shared_ptr<const gpu::Marker> ended;
  cl_event handle = nullptr;
};

}  // namespace warpsim::opencl
