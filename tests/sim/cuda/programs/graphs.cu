// Graphs and stream capture.
#include "check.h"

namespace {

__global__ void add_first_two(int* values) { values[2] = values[0] + values[1]; }

cudaGraphExec_t instance_of(cudaGraph_t graph) {
  cudaGraphExec_t instance = nullptr;
  OK(cudaGraphInstantiate(&instance, graph, 0));
  return instance;
}

cudaGraph_t capture(cudaStream_t stream, const std::function<void()>& work) {
  cudaGraph_t graph = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

size_t edge_count(cudaGraph_t graph) {
  size_t count = 0;
#if CUDART_VERSION >= 13000
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
#else
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, &count));
#endif
  return count;
}

const Case built("graph_of_nodes", [] {
  int* number = to_device(iota(1));
  int digit = 2;
  static int copied = 0;
  static int total = 0;
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t fill, kernel, copy, host;
  OK(cudaGraphCreate(&graph, 0));
  const cudaMemsetParams fill_parameters{number, 0, 300, sizeof(int), 1, 1};
  OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &fill_parameters));
  void* arguments[] = {&number, &digit};
  const cudaKernelNodeParams kernel_parameters{reinterpret_cast<void*>(append_digit), 1, 1, 0, arguments, nullptr};
  OK(cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &kernel_parameters));
  OK(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, &copied, number, sizeof(int), cudaMemcpyDeviceToHost));
  cudaGraphNodeParams host_parameters{cudaGraphNodeTypeHost};
  host_parameters.host.fn = [](void*) { total += copied; };
#if CUDART_VERSION >= 13000
  OK(cudaGraphAddNode(&host, graph, &copy, nullptr, 1, &host_parameters));
#else
  OK(cudaGraphAddNode(&host, graph, &copy, 1, &host_parameters));
#endif
  digit = 5;  // The node has its own copy.
  cudaKernelNodeParams read_back{};
  OK(cudaGraphKernelNodeGetParams(kernel, &read_back));
  EQUAL(*static_cast<int*>(read_back.kernelParams[1]), 2);

  cudaGraphExec_t instance = instance_of(graph);
  OK(cudaGraphLaunch(instance, nullptr));
  OK(cudaGraphExecKernelNodeSetParams(instance, kernel, &kernel_parameters));
  OK(cudaGraphLaunch(instance, nullptr));
  OK(cudaGraphNodeSetEnabled(instance, kernel, 0));
  OK(cudaGraphLaunch(instance, nullptr));
  OK(cudaGraphExecDestroy(instance));
  OK(cudaGraphDestroy(graph));
  OK(cudaDeviceSynchronize());
  EQUAL(total, 3002 + 3005 + 300);
});

const Case forked("captured_fork_and_join", [] {
  int* values = to_device(std::vector<int>(3));
  cudaStream_t origin = new_stream();
  cudaStream_t branch = new_stream();
  cudaEvent_t event = new_event();
  cudaGraph_t graph = capture(origin, [&] {
    append_digit<<<1, 1, 0, origin>>>(values, 1);
    OK(cudaEventRecord(event, origin));
    OK(cudaStreamWaitEvent(branch, event));
    append_digit<<<1, 1, 0, origin>>>(values, 2);
    append_digit<<<1, 1, 0, branch>>>(values + 1, 3);
    cudaStreamCaptureStatus status{};
    OK(cudaStreamGetCaptureInfo(branch, &status));
    EQUAL(status, cudaStreamCaptureStatusActive);
    OK(cudaEventRecord(event, branch));
    OK(cudaStreamWaitEvent(origin, event));
    add_first_two<<<1, 1, 0, origin>>>(values);
  });
  size_t nodes = 0;
  OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  EQUAL(nodes, 4);
  EQUAL(edge_count(graph), 4);
  CHECK(to_host(values, 3) == std::vector{0, 0, 0});

  cudaGraph_t parent = nullptr;
  cudaGraphNode_t first, second;
  OK(cudaGraphCreate(&parent, 0));
  OK(cudaGraphAddChildGraphNode(&first, parent, nullptr, 0, graph));
  OK(cudaGraphAddChildGraphNode(&second, parent, &first, 1, graph));
  OK(cudaGraphLaunch(instance_of(parent), branch));
  CHECK(to_host(values, 3) == std::vector{1212, 33, 1245});
});

const Case updated("graph_update", [] {
  int* number = to_device(iota(1));
  cudaStream_t stream = new_stream();
  const auto appending = [&](int digit, int times) {
    return capture(stream, [&] {
      for (int count = 0; count < times; ++count) append_digit<<<1, 1, 0, stream>>>(number, digit);
    });
  };
  cudaGraphExec_t instance = instance_of(appending(1, 2));
  OK(cudaGraphLaunch(instance, stream));
  cudaGraphExecUpdateResultInfo result{};
  OK(cudaGraphExecUpdate(instance, appending(2, 2), &result));
  OK(cudaGraphLaunch(instance, stream));
  FAILS(cudaGraphExecUpdate(instance, appending(3, 3), &result), cudaErrorGraphExecUpdateFailure);
  EQUAL(result.result, cudaGraphExecUpdateErrorTopologyChanged);
  EQUAL(to_host(number, 1)[0], 1122);
});

const Case owned("graph_memory_and_user_objects", [] {
  int* result = to_device(iota(1));
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = capture(stream, [&] {
    int* scratch = nullptr;
    OK(cudaMallocAsync(&scratch, sizeof(int), stream));
    OK(cudaMemcpyAsync(scratch, result, sizeof(int), cudaMemcpyDeviceToDevice, stream));
    append_digit<<<1, 1, 0, stream>>>(scratch, 4);
    OK(cudaMemcpyAsync(result, scratch, sizeof(int), cudaMemcpyDeviceToDevice, stream));
    OK(cudaFreeAsync(scratch, stream));
  });
  static volatile bool destroyed = false;
  cudaUserObject_t object = nullptr;
  OK(cudaUserObjectCreate(&object, result, [](void*) { destroyed = true; }, 1, cudaUserObjectNoDestructorSync));
  OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  cudaGraphExec_t instance = instance_of(graph);
  OK(cudaGraphDestroy(graph));
  OK(cudaGraphLaunch(instance, stream));
  OK(cudaGraphLaunch(instance, stream));
  EQUAL(to_host(result, 1)[0], 44);
  CHECK(!destroyed);
  OK(cudaGraphExecDestroy(instance));
  while (!destroyed) OK(cudaDeviceSynchronize());
});

const Case misused("capture_errors", [] {
  int* number = to_device(iota(1));
  append_digit<<<1, 1>>>(number, 0);
  cudaStream_t stream = new_stream();
  cudaStream_t other = new_stream();
  cudaEvent_t event = new_event();
  cudaGraph_t graph = nullptr;
  const auto spoils = [&](cudaError_t at_end, const std::function<void()>& work) {
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    FAILS(cudaStreamEndCapture(stream, &graph), at_end);
    CHECK(graph == nullptr);
  };
  const cudaError_t invalidated = cudaErrorStreamCaptureInvalidated;
  spoils(invalidated, [&] { FAILS(cudaStreamSynchronize(stream), cudaErrorStreamCaptureUnsupported); });
  spoils(invalidated, [&] { FAILS(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported); });
  spoils(invalidated, [&] { FAILS(cudaMemsetAsync(number, 0, 4), cudaErrorStreamCaptureImplicit); });
  spoils(invalidated, [&] {
    void* pointer = nullptr;
    FAILS(cudaMalloc(&pointer, 4), cudaErrorStreamCaptureUnsupported);
    FAILS(cudaMemsetAsync(number, 0, 4, stream), invalidated);
  });
  spoils(cudaErrorStreamCaptureUnjoined, [&] {
    OK(cudaEventRecord(event, stream));
    OK(cudaStreamWaitEvent(other, event));
    append_digit<<<1, 1, 0, other>>>(number, 1);
  });
  FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorIllegalState);
  FAILS(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
});

}  // namespace
