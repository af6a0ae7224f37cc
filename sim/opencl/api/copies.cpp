// The commands that read, write, copy, fill and map buffers.
#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "sim/opencl/process.h"
#include "sim/opencl/transfer.h"

namespace warpsim::opencl {
namespace {

constexpr cl_mem_flags no_host_reads = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags no_host_writes = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;

// Fails the call if the buffer has one of the flags.
End place_in(Runtime& runtime, cl_mem handle, size_t offset, cl_mem_flags forbidding = 0) {
  const std::shared_ptr<Buffer> buffer = runtime.buffers.share(handle);
  require((buffer->flags & forbidding) == 0, CL_INVALID_OPERATION);
  return {buffer, nullptr, offset};
}

Box run_of(size_t bytes) { return {bytes, 1, 1}; }

}  // namespace

extern "C" {

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void* pointer, cl_uint count, const cl_event* wait_list, cl_event* event) {
  return call([&](Runtime& runtime) {
    const End from = place_in(runtime, buffer, offset, no_host_reads);
    runtime.enqueue(queue, {count, wait_list, event},
                    copy_command(runtime, CL_COMMAND_READ_BUFFER, End::on_host(pointer), from, run_of(size), blocking));
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void* pointer, cl_uint count, const cl_event* wait_list, cl_event* event) {
  return call([&](Runtime& runtime) {
    const End to = place_in(runtime, buffer, offset, no_host_writes);
    runtime.enqueue(queue, {count, wait_list, event},
                    copy_command(runtime, CL_COMMAND_WRITE_BUFFER, to, End::on_host(pointer), run_of(size), blocking));
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t source_offset,
                           size_t target_offset, size_t size, cl_uint count, const cl_event* wait_list,
                           cl_event* event) {
  return call([&](Runtime& runtime) {
    const End from = place_in(runtime, source, source_offset);
    const End to = place_in(runtime, target, target_offset);
    runtime.enqueue(queue, {count, wait_list, event},
                    copy_command(runtime, CL_COMMAND_COPY_BUFFER, to, from, run_of(size)));
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* buffer_origin,
                               const size_t* host_origin, const size_t* region, size_t buffer_row, size_t buffer_slice,
                               size_t host_row, size_t host_slice, void* pointer, cl_uint count,
                               const cl_event* wait_list, cl_event* event) {
  return call([&](Runtime& runtime) {
    const Box box = box_from(region);
    const End from = place_in(runtime, buffer, 0, no_host_reads).at(buffer_origin, box, buffer_row, buffer_slice);
    const End to = End::on_host(pointer).at(host_origin, box, host_row, host_slice);
    runtime.enqueue(queue, {count, wait_list, event},
                    copy_command(runtime, CL_COMMAND_READ_BUFFER_RECT, to, from, box, blocking));
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* buffer_origin,
                                const size_t* host_origin, const size_t* region, size_t buffer_row, size_t buffer_slice,
                                size_t host_row, size_t host_slice, const void* pointer, cl_uint count,
                                const cl_event* wait_list, cl_event* event) {
  return call([&](Runtime& runtime) {
    const Box box = box_from(region);
    const End to = place_in(runtime, buffer, 0, no_host_writes).at(buffer_origin, box, buffer_row, buffer_slice);
    const End from = End::on_host(pointer).at(host_origin, box, host_row, host_slice);
    runtime.enqueue(queue, {count, wait_list, event},
                    copy_command(runtime, CL_COMMAND_WRITE_BUFFER_RECT, to, from, box, blocking));
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* source_origin,
                               const size_t* target_origin, const size_t* region, size_t source_row,
                               size_t source_slice, size_t target_row, size_t target_slice, cl_uint count,
                               const cl_event* wait_list, cl_event* event) {
  return call([&](Runtime& runtime) {
    const Box box = box_from(region);
    const End from = place_in(runtime, source, 0).at(source_origin, box, source_row, source_slice);
    const End to = place_in(runtime, target, 0).at(target_origin, box, target_row, target_slice);
    require(source != target || from.row_pitch == to.row_pitch || from.slice_pitch == to.slice_pitch);
    runtime.enqueue(queue, {count, wait_list, event},
                    copy_command(runtime, CL_COMMAND_COPY_BUFFER_RECT, to, from, box));
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint count, const cl_event* wait_list, cl_event* event) {
  return call([&](Runtime& runtime) {
    const End to = place_in(runtime, buffer, offset);
    to.check(run_of(size));
    require(pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= Buffer::alignment);
    require(offset % pattern_size == 0 && size % pattern_size == 0);
    const exec::Address start = to.buffer->address + offset;
    const auto fill = [=, &runtime, unit = std::string(static_cast<const char*>(pattern), pattern_size)] {
      std::byte* bytes = runtime.memory().bytes(start, size).data();
      std::memcpy(bytes, unit.data(), unit.size());
      for (size_t done = unit.size(); done < size; done *= 2)
        std::memcpy(bytes + done, bytes, std::min(done, size - done));
      runtime.memory().note_written(start, size);
    };
    const gpu::Task task{fill, gpu::Task::Path::within_device, size, start};
    const auto work = [task, &runtime](gpu::StreamId stream) { runtime.device.enqueue(stream, task); };
    runtime.enqueue(queue, {count, wait_list, event}, {CL_COMMAND_FILL_BUFFER, work, {to.buffer}});
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint count, const cl_event* wait_list, cl_event* event, cl_int* error) {
  return create(error, [&](Runtime& runtime) -> void* {
    const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
    require(discards || (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0);
    const bool writable = flags != CL_MAP_READ;
    const End from = place_in(runtime, buffer, offset,
                              ((flags & CL_MAP_READ) != 0 ? no_host_reads : 0) | (writable ? no_host_writes : 0));
    from.check(run_of(size));
    std::byte* pointer = from.buffer->mirror() + offset;
    Command command = copy_command(runtime, CL_COMMAND_MAP_BUFFER, End::on_host(pointer), from, run_of(size), blocking);
    if (discards) command.work = nullptr;
    runtime.enqueue(queue, {count, wait_list, event}, std::move(command));
    from.buffer->mappings.push_back({pointer, offset, size, writable});
    return pointer;
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint count,
                               const cl_event* wait_list, cl_event* event) {
  return call([&](Runtime& runtime) {
    const std::shared_ptr<Buffer> buffer = runtime.buffers.share(handle);
    const auto mapping = std::ranges::find(buffer->mappings, pointer, &Buffer::Mapping::pointer);
    require(mapping != buffer->mappings.end());
    Command command = copy_command(runtime, CL_COMMAND_UNMAP_MEM_OBJECT, {buffer, nullptr, mapping->offset},
                                   End::on_host(pointer), run_of(mapping->size));
    if (!mapping->writable) command.work = nullptr;
    runtime.enqueue(queue, {count, wait_list, event}, std::move(command));
    buffer->mappings.erase(mapping);
  });
}

// Buffers are always on the device.
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint buffer_count, const cl_mem* buffers,
                                  cl_mem_migration_flags flags, cl_uint count, const cl_event* wait_list,
                                  cl_event* event) {
  return call([&](Runtime& runtime) {
    constexpr cl_mem_migration_flags known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    require(buffer_count != 0 && buffers != nullptr && (flags & ~known) == 0);
    Command command{CL_COMMAND_MIGRATE_MEM_OBJECTS};
    for (cl_mem buffer : std::span(buffers, buffer_count)) command.buffers.push_back(runtime.buffers.share(buffer));
    runtime.enqueue(queue, {count, wait_list, event}, std::move(command));
  });
}

}  // extern "C"
}  // namespace warpsim::opencl
