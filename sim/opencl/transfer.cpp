#include "sim/opencl/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace warpsim::opencl {
namespace {

using Path = gpu::Task::Path;

constexpr size_t most_staged_bytes = 4U << 20U;  // Of one write. Hundreds may be queued.

// a * b + c, which fails the call where no memory could be so large.
size_t checked(size_t a, size_t b, size_t c) {
  size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result));
  return result;
}

size_t rows_in(const Box& box) { return box[1] * box[2]; }

size_t row_offset(const End& end, const Box& box, size_t row) {
  return end.offset + row / box[1] * end.slice_pitch + row % box[1] * end.row_pitch;
}

// The rows of each end are in the order of their addresses.
bool overlap(const End& a, const End& b, const Box& box) {
  for (size_t row_a = 0, row_b = 0; row_a < rows_in(box) && row_b < rows_in(box);) {
    const exec::Address start_a = a.buffer->address + row_offset(a, box, row_a);
    const exec::Address start_b = b.buffer->address + row_offset(b, box, row_b);
    if (start_a < start_b + box[0] && start_b < start_a + box[0]) return true;
    ++(start_a < start_b ? row_a : row_b);
  }
  return false;
}

void copy(const exec::Memory& memory, const End& to, const End& from, const Box& box) {
  const auto start = [&](const End& end) {
    return end.buffer ? memory.bytes(end.buffer->address, end.buffer->size).data() : end.host;
  };
  for (size_t row = 0; row < rows_in(box); ++row) {
    const size_t to_offset = row_offset(to, box, row);
    const size_t from_offset = row_offset(from, box, row);
    std::memcpy(start(to) + to_offset, start(from) + from_offset, box[0]);
    if (from.buffer) {
      memory.note_copied(to.buffer ? to.buffer->address + to_offset : 0, from.buffer->address + from_offset, box[0]);
    } else if (to.buffer) {
      memory.note_written(to.buffer->address + to_offset, box[0]);
    }
  }
}

}  // namespace

Box box_from(const size_t* region) {
  require(region != nullptr && region[0] != 0 && region[1] != 0 && region[2] != 0);
  return {region[0], region[1], region[2]};
}

End End::on_host(const void* pointer) {
  require(pointer != nullptr);
  return {nullptr, static_cast<std::byte*>(const_cast<void*>(pointer))};
}

End End::at(const size_t* origin, const Box& box, size_t row, size_t slice) const {
  if (row == 0) row = box[0];
  if (slice == 0) slice = checked(box[1], row, 0);
  require(origin != nullptr && row >= box[0] && slice >= checked(box[1], row, 0));
  return {buffer, host, checked(origin[2], slice, checked(origin[1], row, origin[0])), row, slice};
}

void End::check(const Box& box) const {
  const size_t end = checked(box[2] - 1, slice_pitch, checked(box[1] - 1, row_pitch, checked(box[0], 1, offset)));
  require(box[0] != 0);
  if (buffer && end > buffer->size) {
    throw Failure{CL_INVALID_VALUE, fmt::format("it reaches {} bytes into a buffer of {}", end, buffer->size)};
  }
}

Command copy_command(Runtime& runtime, cl_command_type type, const End& to, const End& from, const Box& box,
                     bool blocking) {
  Command command{.type = type, .blocking = blocking};
  for (const End* end : {&to, &from}) {
    end->check(box);
    if (end->buffer) command.buffers.push_back(end->buffer);
  }
  const Path path = !to.buffer ? Path::to_host : !from.buffer ? Path::to_device : Path::within_device;
  require(path != Path::within_device || !overlap(to, from, box), CL_MEM_COPY_OVERLAP);

  command.work = [=, &runtime](gpu::StreamId stream) {
    gpu::Task task{
        .path = path, .bytes = box[0] * rows_in(box), .written = to.buffer ? to.buffer->address + to.offset : 0};
    // A real driver reads pageable memory at once, and programs come to count on that by reusing it too soon.
    std::shared_ptr<std::byte[]> staged;
    End source = from;
    if (path == Path::to_device && !blocking && task.bytes <= most_staged_bytes &&
        !runtime.scheduler.will_write_host()) {
      staged = std::make_shared_for_overwrite<std::byte[]>(task.bytes);
      source = {nullptr, staged.get(), 0, box[0], box[0] * box[1]};
      copy(runtime.memory(), source, from, box);
    }
    task.effect = [=, &runtime] {
      if (!runtime.exiting || staged || path == Path::within_device) copy(runtime.memory(), to, source, box);
    };
    runtime.device.enqueue(stream, std::move(task));
  };
  return command;
}

}  // namespace warpsim::opencl
