// A round of Bellman-Ford over a list of edges that is sorted by source, with atomic minima.
#include "../workload.h"

__global__ void relax(const int2* edges, const short* weights, const int* distances, int* next, int* changed, int n) {
  const int e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e >= n) return;
  const int2 edge = edges[e];
  const int through = distances[edge.x] + weights[e];
  if (through >= distances[edge.y]) return;
  atomicMin(&next[edge.y], through);
  *changed = 1;
}

int main(int argc, char** argv) {
  const int vertices = is_large(argc, argv) ? 400'000 : 12'000, n = 8 * vertices;
  std::vector<int2> edges(n);
  Random random(1);
  for (int e = 0; e < n; ++e) edges[e] = {e / 8, static_cast<int>((e / 8 + random.below(3000)) % vertices)};
  const std::vector<int> known = random_ints(vertices, 2, 200);
  int* next = to_device(known);
  relax<<<(n + 255) / 256, 256>>>(to_device(edges), to_device(random_ints<short>(n, 3, 150)), to_device(known), next,
                                  device_zeros<int>(1), n);
  print_exact("distances", to_host(next, vertices));
}
