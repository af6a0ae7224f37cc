// Counts triangles in a graph: a thread for each edge merges the sorted neighbours of its two ends.
#include "../workload.h"

__global__ void count(const int* sources, const int* starts, const int* targets, int* triangles, int edges) {
  const int edge = blockIdx.x * blockDim.x + threadIdx.x;
  if (edge >= edges) return;
  const int from = sources[edge], to = targets[edge], a_end = starts[from + 1], b_end = starts[to + 1];
  int found = 0;
  for (int a = starts[from], b = starts[to]; a < a_end && b < b_end;) {
    const int difference = targets[a] - targets[b];
    found += difference == 0;
    a += difference <= 0;
    b += difference >= 0;
  }
  if (found > 0) atomicAdd(&triangles[from], found);
}

int main(int argc, char** argv) {
  const int vertices = is_large(argc, argv) ? 80'000 : 1000;
  std::vector<int> sources, starts = {0}, targets;
  Random random(1);
  for (int v = 0; v < vertices; ++v) {
    for (int left = 2 + random.below(18), to = v; left > 0 && (to += 1 + random.below(12)) < vertices; --left) {
      sources.push_back(v);
      targets.push_back(to);
    }
    starts.push_back(targets.size());
  }
  const int edges = targets.size();
  int* triangles = device_zeros<int>(vertices);
  count<<<(edges + 127) / 128, 128>>>(to_device(sources), to_device(starts), to_device(targets), triangles, edges);
  print_exact("triangles", to_host(triangles, vertices));
}
