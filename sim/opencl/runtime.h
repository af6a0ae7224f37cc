// The state behind the API: one platform with one simulated GPU, and all that the program has created on it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/opencl/objects.h"
#include "sim/opencl/scheduler.h"
#include "sim/opencl/table.h"
#include "sim/session/host.h"

namespace warpsim::opencl {

cl_platform_id the_platform();
cl_device_id the_device();

inline void require_device(cl_device_id device) { require(device == the_device(), CL_INVALID_DEVICE); }

// The events that a command is to wait for, and where the program wants the command's own.
struct Events {
  cl_uint count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* result = nullptr;
};

struct Command {
  cl_command_type type = 0;
  std::function<void(gpu::StreamId)> work;       // Queues it on the device.
  std::vector<std::shared_ptr<Buffer>> buffers;  // Those that it uses.
  bool blocking = false;
};

class Runtime {
 public:
  explicit Runtime(session::Host& holder) : host(holder), device(host.gpu().device), scheduler(device) {}

  [[nodiscard]] exec::Memory& memory() const { return device.environment().memory; }
  [[nodiscard]] uint64_t largest_buffer() const { return memory().capacity() / 4; }

  // For a host that asks how far an event has got. A fault then fails events, and not the call.
  void poll();
  // Fails every command that has not finished. The device can still be used.
  void fail(const exec::Fault& fault);
  void enqueue(cl_command_queue queue, const Events& given, Command command);
  // Fails the call if one of them failed.
  void wait_for(const std::vector<std::shared_ptr<Event>>& awaited);

  session::Host& host;
  gpu::Device& device;
  Scheduler scheduler;
  Table<Context, CL_INVALID_CONTEXT> contexts;
  Table<Queue, CL_INVALID_COMMAND_QUEUE> queues;
  Table<Buffer, CL_INVALID_MEM_OBJECT> buffers;
  Table<Program, CL_INVALID_PROGRAM> programs;
  Table<Kernel, CL_INVALID_KERNEL> kernels;
  Table<Event, CL_INVALID_EVENT> events;
  size_t buffers_made = 0;
  bool exiting = false;  // Work left at exit is running. The program's memory may be gone, so copies skip it.
};

}  // namespace warpsim::opencl
