// Streams and callbacks.
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

using Callback = void (*)(Stream*, Error, void*);

}  // namespace

extern "C" {

Error cudaStreamCreateWithPriority(Stream** stream, unsigned flags, int priority) {
  return call([&](Runtime& runtime) { given(stream) = runtime.streams.create(flags, priority); });
}

Error cudaStreamCreateWithFlags(Stream** stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

Error cudaStreamCreate(Stream** stream) { return cudaStreamCreateWithPriority(stream, 0, 0); }

Error cudaStreamDestroy(Stream* stream) {
  return call([&](Runtime& runtime) { runtime.streams.destroy(stream); });
}

Error cudaStreamSynchronize(Stream* stream) {
  return call([&](Runtime& runtime) { synchronize(runtime, runtime.streams.uncaptured(stream).queue); });
}
PER_THREAD_TWIN(cudaStreamSynchronize, _ptsz);

Error cudaStreamQuery(Stream* stream) {
  return call([&](Runtime& runtime) {
    const gpu::StreamId queue = runtime.streams.uncaptured(stream).queue;
    if (!runtime.device.idle(queue)) runtime.poll();
    require(runtime.device.idle(queue), Error::not_ready);
  });
}
PER_THREAD_TWIN(cudaStreamQuery, _ptsz);

Error cudaLaunchHostFunc(Stream* stream, HostFunction function, void* data) {
  return call([&](Runtime& runtime) {
    require(function != nullptr);
    runtime.streams.submit(stream, abi::HostParameters{function, data});
  });
}
PER_THREAD_TWIN(cudaLaunchHostFunc, _ptsz);

// Its last argument only chooses how the real runtime's thread waits.
Error cudaLaunchHostFunc_v2(Stream* stream, HostFunction function, void* data, unsigned /*mode*/) {
  return cudaLaunchHostFunc(stream, function, data);
}
PER_THREAD_TWIN(cudaLaunchHostFunc_v2, _ptsz);

Error cudaStreamAddCallback(Stream* stream, Callback callback, void* data, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(callback != nullptr && flags == 0);
    runtime.callbacks.enqueue(runtime.streams.uncaptured(stream).queue,
                              [=] { callback(stream, Error::success, data); });
  });
}
PER_THREAD_TWIN(cudaStreamAddCallback, _ptsz);

Error cudaStreamGetFlags(Stream* stream, unsigned* flags) {
  return call([&](Runtime& runtime) { given(flags) = runtime.streams[stream].flags; });
}
PER_THREAD_TWIN(cudaStreamGetFlags, _ptsz);

Error cudaStreamGetPriority(Stream* stream, int* priority) {
  return call([&](Runtime& runtime) { given(priority) = runtime.streams[stream].priority; });
}
PER_THREAD_TWIN(cudaStreamGetPriority, _ptsz);

Error cudaStreamGetId(Stream* stream, unsigned long long* id) {
  return call([&](Runtime& runtime) { given(id) = runtime.streams[stream].id; });
}
PER_THREAD_TWIN(cudaStreamGetId, _ptsz);

Error cudaStreamGetDevice(Stream* stream, int* device) {
  return call([&](Runtime& runtime) {
    runtime.streams[stream];
    given(device) = 0;
  });
}
PER_THREAD_TWIN(cudaStreamGetDevice, _ptsz);

Error cudaStreamSetAttribute(Stream* stream, abi::LaunchAttributeId id, const abi::LaunchAttributeValue* value) {
  return call([&](Runtime& runtime) { runtime.streams[stream].attributes[id] = given(value); });
}
PER_THREAD_TWIN(cudaStreamSetAttribute, _ptsz);

Error cudaStreamGetAttribute(Stream* handle, abi::LaunchAttributeId id, abi::LaunchAttributeValue* value) {
  return call([&](Runtime& runtime) {
    Stream& stream = runtime.streams[handle];
    given(value) =
        id == abi::LaunchAttributeId::priority ? abi::LaunchAttributeValue{{stream.priority}} : stream.attributes[id];
  });
}
PER_THREAD_TWIN(cudaStreamGetAttribute, _ptsz);

Error cudaStreamCopyAttributes(Stream* to, Stream* from) {
  return call([&](Runtime& runtime) { runtime.streams[to].attributes = runtime.streams[from].attributes; });
}
PER_THREAD_TWIN(cudaStreamCopyAttributes, _ptsz);

}  // extern "C"
}  // namespace warpsim::cuda
