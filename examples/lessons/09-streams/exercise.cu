// Four long jobs that have nothing to do with one another. Each is one block, so it keeps only one SM busy.
#include "../lesson.h"

constexpr int jobs = 4;
constexpr int job_size = 32;

__host__ __device__ unsigned iterate(unsigned x) {
  for (int round = 0; round < 30000; ++round) x = x * x + round;
  return x;
}

__global__ void run_job(unsigned* values) { values[threadIdx.x] = iterate(values[threadIdx.x]); }

void run_all(unsigned* values, const cudaStream_t* streams) {
  for (int job = 0; job < jobs; ++job) {
    run_job<<<1, job_size>>>(values + job * job_size);
    check(cudaDeviceSynchronize());
  }
}

int main() {
  cudaStream_t streams[jobs];
  for (cudaStream_t& stream : streams) check(cudaStreamCreate(&stream));
  DeviceArray<unsigned> values(jobs * job_size, [](int i) { return i; }), spare(job_size);
  run_job<<<1, job_size>>>(spare);  // A first launch loads the code, so it is not timed.
  const float one = microseconds([&] { run_job<<<1, job_size>>>(spare); });
  const float all = microseconds([&] { run_all(values, streams); });
  values.expect([](int i) { return iterate(i); });
  std::printf("One job takes %.0f us, and all four %.0f us: %s\n\n", one, all, all < 2 * one ? "good" : "too slow");
  return all < 2 * one ? 0 : 1;
}
