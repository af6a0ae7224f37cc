// Copies: linear, pitched, three-dimensional, and to and from arrays and variables.
#include <algorithm>
#include <vector>

#include "sim/cuda/api/revised.h"
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

using abi::CopyKind;
using abi::CopyParameters;
using abi::CopySide;
using Home = Region::Home;

// When the host waits is as "API synchronization behavior" in the runtime's manual has it.
void copy_now(Runtime& runtime, const CopyParameters& parameters) {
  const Copy copy(runtime, parameters);
  const gpu::StreamId queue = runtime.streams.uncaptured(nullptr).queue;
  runtime.streams.submit(nullptr, copy);
  if (copy.from.home != Home::device || copy.to.home != Home::device) synchronize(runtime, queue);
}

void copy_async(Runtime& runtime, const CopyParameters& parameters, Stream* handle) {
  Copy copy(runtime, parameters);
  const Stream& stream = runtime.streams[handle];
  const bool queued = !stream.captured.open();
  const bool waits = copy.to.home == Home::pageable || (copy.from.on_host() && copy.to.on_host());
  if (queued && !waits && copy.from.home == Home::pageable) copy.stage(runtime.storage.memory());
  runtime.streams.submit(handle, std::move(copy));
  if (queued && waits) synchronize(runtime, stream.queue);
}

void copy_now(Runtime& runtime, const std::vector<CopyParameters>& parts) {
  for (const CopyParameters& part : parts) copy_now(runtime, part);
}

void copy_async(Runtime& runtime, const std::vector<CopyParameters>& parts, Stream* stream) {
  for (const CopyParameters& part : parts) copy_async(runtime, part, stream);
}

CopySide rows(const void* pointer, size_t pitch, size_t width) {
  require(width <= pitch, Error::invalid_pitch, "the rows are wider than their pitch");
  return pitched_side(pointer, pitch, 0);
}

CopySide in(Array* array, size_t x, size_t y) {
  require(array != nullptr, Error::invalid_handle);
  return {array, {x, y, 0}};
}

CopyParameters rectangle(const CopySide& to, const CopySide& from, size_t width, size_t height, CopyKind kind) {
  return {from, to, {width, height, 1}, kind};
}

// A run of bytes, which wraps at the end of each row of an array.
std::vector<CopyParameters> row_by_row(Runtime& runtime, CopySide to, CopySide from, size_t bytes, CopyKind kind) {
  const auto row_bytes = [&](const CopySide& side) -> size_t {
    if (side.array == nullptr) return SIZE_MAX;
    const exec::Image& image = runtime.objects.arrays[side.array].image;
    const size_t width = size_t{image.size.x} * image.format.bytes();
    require(side.position.x < width && side.position.y < image.size.y, Error::invalid_value,
            "the copy does not fit in the array");
    return width;
  };
  std::vector<CopyParameters> parts;
  while (bytes > 0) {
    const size_t width = std::min({bytes, row_bytes(to) - to.position.x, row_bytes(from) - from.position.x});
    parts.push_back(rectangle(to, from, width, 1, kind));
    for (CopySide* side : {&to, &from}) {
      const bool wraps = side->position.x + width == row_bytes(*side);
      side->position = {wraps ? 0 : side->position.x + width, side->position.y + (wraps ? 1 : 0), 0};
    }
    bytes -= width;
  }
  return parts;
}

CopyParameters without_peers(const abi::PeerCopyParameters& copy) {
  require_device(copy.from_device);
  require_device(copy.to_device);
  return {copy.from, copy.to, copy.extent, CopyKind::device_to_device};
}

}  // namespace

Error copy_batch(void* const* to, const void* const* from, const size_t* bytes, size_t count, Stream* stream) {
  return call(
      [&](Runtime& runtime) {
        require(to != nullptr && from != nullptr && bytes != nullptr && count > 0);
        for (size_t index = 0; index < count; ++index) {
          copy_async(runtime, linear_copy(to[index], from[index], bytes[index], CopyKind::inferred), stream);
        }
      },
      "cudaMemcpyBatchAsync");
}

extern "C" {

Error cudaMemcpy(void* to, const void* from, size_t bytes, CopyKind kind) {
  return call([&](Runtime& runtime) { copy_now(runtime, linear_copy(to, from, bytes, kind)); });
}
PER_THREAD_TWIN(cudaMemcpy, _ptds);

Error cudaMemcpyAsync(void* to, const void* from, size_t bytes, CopyKind kind, Stream* stream) {
  return call([&](Runtime& runtime) { copy_async(runtime, linear_copy(to, from, bytes, kind), stream); });
}
PER_THREAD_TWIN(cudaMemcpyAsync, _ptsz);

Error cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, CopyKind kind) {
  return call([&](Runtime& runtime) { copy_now(runtime, copy_to_symbol(runtime, symbol, from, bytes, offset, kind)); });
}
PER_THREAD_TWIN(cudaMemcpyToSymbol, _ptds);

Error cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset, CopyKind kind,
                              Stream* stream) {
  return call([&](Runtime& runtime) {
    copy_async(runtime, copy_to_symbol(runtime, symbol, from, bytes, offset, kind), stream);
  });
}
PER_THREAD_TWIN(cudaMemcpyToSymbolAsync, _ptsz);

Error cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, CopyKind kind) {
  return call([&](Runtime& runtime) { copy_now(runtime, copy_from_symbol(runtime, to, symbol, bytes, offset, kind)); });
}
PER_THREAD_TWIN(cudaMemcpyFromSymbol, _ptds);

Error cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, CopyKind kind,
                                Stream* stream) {
  return call([&](Runtime& runtime) {
    copy_async(runtime, copy_from_symbol(runtime, to, symbol, bytes, offset, kind), stream);
  });
}
PER_THREAD_TWIN(cudaMemcpyFromSymbolAsync, _ptsz);

Error cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                   CopyKind kind) {
  return call([&](Runtime& runtime) {
    copy_now(runtime, rectangle(rows(to, to_pitch, width), rows(from, from_pitch, width), width, height, kind));
  });
}
PER_THREAD_TWIN(cudaMemcpy2D, _ptds);

Error cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                        CopyKind kind, Stream* stream) {
  return call([&](Runtime& runtime) {
    copy_async(runtime, rectangle(rows(to, to_pitch, width), rows(from, from_pitch, width), width, height, kind),
               stream);
  });
}
PER_THREAD_TWIN(cudaMemcpy2DAsync, _ptsz);

Error cudaMemcpy2DToArray(Array* to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height,
                          CopyKind kind) {
  return call([&](Runtime& runtime) {
    copy_now(runtime, rectangle(in(to, x, y), rows(from, pitch, width), width, height, kind));
  });
}
PER_THREAD_TWIN(cudaMemcpy2DToArray, _ptds);

Error cudaMemcpy2DToArrayAsync(Array* to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                               size_t height, CopyKind kind, Stream* stream) {
  return call([&](Runtime& runtime) {
    copy_async(runtime, rectangle(in(to, x, y), rows(from, pitch, width), width, height, kind), stream);
  });
}
PER_THREAD_TWIN(cudaMemcpy2DToArrayAsync, _ptsz);

Error cudaMemcpy2DFromArray(void* to, size_t pitch, Array* from, size_t x, size_t y, size_t width, size_t height,
                            CopyKind kind) {
  return call([&](Runtime& runtime) {
    copy_now(runtime, rectangle(rows(to, pitch, width), in(from, x, y), width, height, kind));
  });
}
PER_THREAD_TWIN(cudaMemcpy2DFromArray, _ptds);

Error cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, Array* from, size_t x, size_t y, size_t width, size_t height,
                                 CopyKind kind, Stream* stream) {
  return call([&](Runtime& runtime) {
    copy_async(runtime, rectangle(rows(to, pitch, width), in(from, x, y), width, height, kind), stream);
  });
}
PER_THREAD_TWIN(cudaMemcpy2DFromArrayAsync, _ptsz);

Error cudaMemcpy2DArrayToArray(Array* to, size_t to_x, size_t to_y, Array* from, size_t from_x, size_t from_y,
                               size_t width, size_t height, CopyKind kind) {
  return call([&](Runtime& runtime) {
    copy_now(runtime, rectangle(in(to, to_x, to_y), in(from, from_x, from_y), width, height, kind));
  });
}
PER_THREAD_TWIN(cudaMemcpy2DArrayToArray, _ptds);

Error cudaMemcpy3D(const abi::CopyParameters* copy) {
  return call([&](Runtime& runtime) { copy_now(runtime, in_bytes(runtime, given(copy))); });
}
PER_THREAD_TWIN(cudaMemcpy3D, _ptds);

Error cudaMemcpy3DAsync(const abi::CopyParameters* copy, Stream* stream) {
  return call([&](Runtime& runtime) { copy_async(runtime, in_bytes(runtime, given(copy)), stream); });
}
PER_THREAD_TWIN(cudaMemcpy3DAsync, _ptsz);

Error cudaMemcpy3DPeer(const abi::PeerCopyParameters* copy) {
  return call([&](Runtime& runtime) { copy_now(runtime, in_bytes(runtime, without_peers(given(copy)))); });
}
PER_THREAD_TWIN(cudaMemcpy3DPeer, _ptds);

Error cudaMemcpy3DPeerAsync(const abi::PeerCopyParameters* copy, Stream* stream) {
  return call([&](Runtime& runtime) { copy_async(runtime, in_bytes(runtime, without_peers(given(copy))), stream); });
}
PER_THREAD_TWIN(cudaMemcpy3DPeerAsync, _ptsz);

Error cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  return call([&](Runtime& runtime) {
    copy_now(runtime,
             without_peers({pitched_side(from, 0, 0), from_device, pitched_side(to, 0, 0), to_device, {bytes, 1, 1}}));
  });
}

Error cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes, Stream* stream) {
  return call([&](Runtime& runtime) {
    copy_async(runtime,
               without_peers({pitched_side(from, 0, 0), from_device, pitched_side(to, 0, 0), to_device, {bytes, 1, 1}}),
               stream);
  });
}

Error cudaMemcpyToArray(Array* to, size_t x, size_t y, const void* from, size_t bytes, CopyKind kind) {
  return call([&](Runtime& runtime) {
    copy_now(runtime, row_by_row(runtime, in(to, x, y), pitched_side(from, 0, 0), bytes, kind));
  });
}
PER_THREAD_TWIN(cudaMemcpyToArray, _ptds);

Error cudaMemcpyToArrayAsync(Array* to, size_t x, size_t y, const void* from, size_t bytes, CopyKind kind,
                             Stream* stream) {
  return call([&](Runtime& runtime) {
    copy_async(runtime, row_by_row(runtime, in(to, x, y), pitched_side(from, 0, 0), bytes, kind), stream);
  });
}
PER_THREAD_TWIN(cudaMemcpyToArrayAsync, _ptsz);

Error cudaMemcpyFromArray(void* to, Array* from, size_t x, size_t y, size_t bytes, CopyKind kind) {
  return call([&](Runtime& runtime) {
    copy_now(runtime, row_by_row(runtime, pitched_side(to, 0, 0), in(from, x, y), bytes, kind));
  });
}
PER_THREAD_TWIN(cudaMemcpyFromArray, _ptds);

Error cudaMemcpyFromArrayAsync(void* to, Array* from, size_t x, size_t y, size_t bytes, CopyKind kind, Stream* stream) {
  return call([&](Runtime& runtime) {
    copy_async(runtime, row_by_row(runtime, pitched_side(to, 0, 0), in(from, x, y), bytes, kind), stream);
  });
}
PER_THREAD_TWIN(cudaMemcpyFromArrayAsync, _ptsz);

Error cudaMemcpyArrayToArray(Array* to, size_t to_x, size_t to_y, Array* from, size_t from_x, size_t from_y,
                             size_t bytes, CopyKind kind) {
  return call([&](Runtime& runtime) {
    copy_now(runtime, row_by_row(runtime, in(to, to_x, to_y), in(from, from_x, from_y), bytes, kind));
  });
}
PER_THREAD_TWIN(cudaMemcpyArrayToArray, _ptds);

}  // extern "C"
}  // namespace warpsim::cuda
