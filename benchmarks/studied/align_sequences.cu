// Needleman-Wunsch alignment of pairs of sequences: dynamic programming by tiles, a launch for each diagonal of tiles.
#include "warm.h"

constexpr int kTile = 32;
constexpr int kGap = 2;

// A pair's scores are a square of side length + 1, whose first row and column are set.
__global__ void align_diagonal(const char* letters, int* scores, int length, int diagonal, int first_tile) {
  __shared__ int tile[kTile + 1][kTile + 2];
  __shared__ char across[kTile];
  const int t = threadIdx.x, side = length + 1;
  const int top = (first_tile + blockIdx.x) * kTile, left = diagonal * kTile - top;
  const char* pair = letters + blockIdx.y * 2 * length;
  int* corner = scores + (blockIdx.y * side + top) * side + left;
  const char mine = pair[top + t];
  across[t] = pair[length + left + t];
  if (t == 0) tile[0][0] = corner[0];
  tile[0][t + 1] = corner[t + 1];
  tile[t + 1][0] = corner[(t + 1) * side];
  __syncthreads();
  for (int step = 0; step < 2 * kTile - 1; ++step) {
    const int col = step - t;
    if (col >= 0 && col < kTile) {
      const int match = tile[t][col] + (mine == across[col] ? 2 : -1);
      tile[t + 1][col + 1] = max(match, max(tile[t][col + 1], tile[t + 1][col]) - kGap);
    }
    __syncthreads();
  }
  for (int row = 1; row <= kTile; ++row) corner[row * side + t + 1] = tile[row][t + 1];
}

int main(int argc, char** argv) {
  const bool warm = is_warm(argc, argv), large = is_large(argc, argv);
  const int tiles = warm ? 24 : 3, pairs = warm ? 4 : large ? 600 : 8;
  const int length = tiles * kTile, side = length + 1;
  std::vector<int> borders(pairs * side * side);
  for (int pair = 0; pair < pairs; ++pair) {
    for (int i = 0; i < side; ++i) borders[pair * side * side + i] = borders[(pair * side + i) * side] = -kGap * i;
  }
  char* letters = to_device(random_ints<char>(pairs * 2 * length, 1, 4));
  int* scores = to_device(borders);
  run(warm, [&] {
    for (int diagonal = 0; diagonal < 2 * tiles - 1; ++diagonal) {
      const int first = diagonal < tiles ? 0 : diagonal - tiles + 1;
      align_diagonal<<<dim3(diagonal + 1 - 2 * first, pairs), kTile>>>(letters, scores, length, diagonal, first);
    }
  });
  print_exact("scores", to_host(scores, borders.size()));
}
