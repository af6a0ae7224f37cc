#include "sim/opencl/objects.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "isa/lanes.h"
#include "sim/config/device_parameters.h"
#include "sim/gpu/occupancy.h"
#include "sim/opencl/runtime.h"

namespace warpsim::opencl {
namespace {

// A binary is this, a digit for its type, and each object with a zero after it.
constexpr std::string_view binary_mark = "warpsim OpenCL binary, format 1, type ";

}  // namespace

gpu::StreamId Queue::next_stream() {
  constexpr size_t hardware_queues = 8;  // As many as NVIDIA's driver opens, unless it is told otherwise.
  const size_t turn =
      (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0 ? commands_made++ % hardware_queues : 0;
  if (turn == streams.size()) streams.push_back(device.create_stream(false));
  return streams[turn];
}

Queue::~Queue() {
  for (const gpu::StreamId stream : streams) device.destroy_stream(stream);
}

std::byte* Buffer::mirror() {
  if (host_pointer != nullptr) return host_pointer;
  if (parent) return parent->mirror() + (address - parent->address);
  if (!staging) staging.reset(static_cast<std::byte*>(std::aligned_alloc(alignment, exec::round_up(size, alignment))));
  require(staging != nullptr, CL_MAP_FAILURE);
  return staging.get();
}

Buffer::~Buffer() {
  if (!parent) runtime.memory().free(address);
  for (auto callback = destructor_callbacks.rbegin(); callback != destructor_callbacks.rend(); ++callback)
    runtime.scheduler.call_back(std::move(*callback));
}

std::optional<Binary> Binary::from_bytes(std::string_view bytes) {
  if (!bytes.starts_with(binary_mark) || !bytes.ends_with('\0')) return std::nullopt;
  bytes.remove_prefix(binary_mark.size());
  Binary binary;
  std::from_chars(bytes.begin(), bytes.begin() + 1, binary.type);
  for (bytes.remove_prefix(1); !bytes.empty(); bytes.remove_prefix(binary.objects.back().size() + 1))
    binary.objects.emplace_back(bytes.data());
  if (binary.type == CL_PROGRAM_BINARY_TYPE_NONE || binary.objects.empty()) return std::nullopt;
  return binary;
}

std::string Binary::bytes() const {
  if (type == CL_PROGRAM_BINARY_TYPE_NONE) return {};
  std::string result = fmt::format("{}{}", binary_mark, type);
  for (const std::string& object : objects) result += object + '\0';
  return result;
}

uint32_t Kernel::most_threads(const config::Config& config) const { return gpu::max_threads(config, loaded().kernel); }

cl_int Event::status() const {
  if (outcome) return *outcome;
  if (!ended) return queue ? CL_QUEUED : CL_SUBMITTED;
  if (ended->cycle) return CL_COMPLETE;
  return started->cycle ? CL_RUNNING : CL_SUBMITTED;
}

}  // namespace warpsim::opencl
