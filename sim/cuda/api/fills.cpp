// Fills: linear, pitched and three-dimensional.
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

Fill bytes_of(Runtime& runtime, const abi::PitchedPointer& to, int value, const abi::Extent& extent) {
  return {runtime,
          {to.pointer, to.pitch, static_cast<unsigned char>(value), 1, extent.width, extent.height},
          extent.depth,
          to.height};
}

void fill_async(Runtime& runtime, const Fill& fill, Stream* stream) { runtime.streams.submit(stream, fill); }

// The host waits only if it could see the memory.
void fill_now(Runtime& runtime, const Fill& fill) {
  const gpu::StreamId queue = runtime.streams.uncaptured(nullptr).queue;
  fill_async(runtime, fill, nullptr);
  if (fill.to.home != Region::Home::device) synchronize(runtime, queue);
}

}  // namespace

extern "C" {

Error cudaMemset(void* to, int value, size_t bytes) {
  return call([&](Runtime& runtime) { fill_now(runtime, bytes_of(runtime, {to, bytes}, value, {bytes, 1, 1})); });
}
PER_THREAD_TWIN(cudaMemset, _ptds);

Error cudaMemsetAsync(void* to, int value, size_t bytes, Stream* stream) {
  return call(
      [&](Runtime& runtime) { fill_async(runtime, bytes_of(runtime, {to, bytes}, value, {bytes, 1, 1}), stream); });
}
PER_THREAD_TWIN(cudaMemsetAsync, _ptsz);

Error cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return call([&](Runtime& runtime) { fill_now(runtime, bytes_of(runtime, {to, pitch}, value, {width, height, 1})); });
}
PER_THREAD_TWIN(cudaMemset2D, _ptds);

Error cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, Stream* stream) {
  return call([&](Runtime& runtime) {
    fill_async(runtime, bytes_of(runtime, {to, pitch}, value, {width, height, 1}), stream);
  });
}
PER_THREAD_TWIN(cudaMemset2DAsync, _ptsz);

Error cudaMemset3D(abi::PitchedPointer to, int value, abi::Extent extent) {
  return call([&](Runtime& runtime) { fill_now(runtime, bytes_of(runtime, to, value, extent)); });
}
PER_THREAD_TWIN(cudaMemset3D, _ptds);

Error cudaMemset3DAsync(abi::PitchedPointer to, int value, abi::Extent extent, Stream* stream) {
  return call([&](Runtime& runtime) { fill_async(runtime, bytes_of(runtime, to, value, extent), stream); });
}
PER_THREAD_TWIN(cudaMemset3DAsync, _ptsz);

}  // extern "C"
}  // namespace warpsim::cuda
