// How a program enters the runtime: from any thread, one at a time, with failures turned into codes and reports.
#pragma once

#include <list>
#include <memory>

#include "sim/cuda/runtime.h"

namespace warpsim::cuda {

// A reference to a lambda. There are hundreds of them, and std::function is slow to compile.
class Body {
 public:
  template <class Lambda>
  Body(const Lambda& lambda)  // NOLINT(google-explicit-constructor)
      : lambda_(&lambda),
        call_([](const void* self, Runtime& runtime) { (*static_cast<const Lambda*>(self))(runtime); }) {}

  void operator()(Runtime& runtime) const { call_(lambda_, runtime); }

 private:
  const void* lambda_;
  void (*call_)(const void*, Runtime&);
};

// Runs the API call `name`, and returns the code of the Failure or fault that it throws. Any other exception stops the
// run with a message.
Error call(Body body, const char* name = __builtin_FUNCTION());
// Likewise, for a call that works even after a fault.
Error query(Body body, const char* name = __builtin_FUNCTION());

// The calling thread's.
Error& last_error();

// For use inside a call. Other threads may make calls while one waits, so what it looked up before may be gone after.
// The first waits for all that has been queued so far.
void synchronize(Runtime& runtime);
void synchronize(Runtime& runtime, gpu::StreamId queue);
void synchronize(Runtime& runtime, const gpu::Marker& marker);
// Freeing waits for all queued work, as it does on a real GPU.
void free_after_queued_work(Runtime& runtime, const void* pointer);

// These start no device, so that a program that never uses CUDA pays nothing.
Binary& register_binary(const abi::FatBinaryWrapper& wrapper);
// Other threads see a binary only once all its kernels and variables are in it.
void publish_binary(Binary& binary);
// Called at exit too, so it finishes all queued work first.
void unregister_binary(const Binary& binary);

// Makes the null stream the calling thread's own for the length of a call.
template <auto function, class... Arguments>
constexpr auto with_per_thread_default(Error (* /*signature*/)(Arguments...)) {
  return +[](Arguments... arguments) {
    Streams::per_thread_default = true;
    const Error error = function(arguments...);
    Streams::per_thread_default = false;
    return error;
  };
}

}  // namespace warpsim::cuda

// Defines the twin of `function` that `nvcc --default-stream per-thread` calls. Only a macro can make its name.
#define PER_THREAD_TWIN(function, suffix)                                                            \
  decltype(&(function)) twin_of_##function() { return with_per_thread_default<function>(function); } \
  decltype(function) function##suffix __attribute__((ifunc("twin_of_" #function)))
