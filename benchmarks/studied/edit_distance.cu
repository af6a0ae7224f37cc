// The edit distance from a query to each word of a dictionary: a thread keeps one row of the table in local memory.
#include "../workload.h"

constexpr int kLongest = 24;
constexpr int kQueryLength = 12;
__constant__ char kQuery[kQueryLength + 1] = "abcadbecfdab";

__global__ void compare(const char* words, const unsigned char* lengths, int* distances, int n) {
  const int w = blockIdx.x * blockDim.x + threadIdx.x;
  if (w >= n) return;
  const char* word = words + w * kLongest;
  const int length = lengths[w];
  int row[kLongest + 1];
  for (int j = 0; j <= length; ++j) row[j] = j;
#pragma unroll 1
  for (int i = 0; i < kQueryLength; ++i) {
    int diagonal = row[0], left = ++row[0];
    for (int j = 1; j <= length; ++j) {
      const int above = row[j];
      row[j] = left = min(diagonal + (word[j - 1] != kQuery[i]), min(above, left) + 1);
      diagonal = above;
    }
  }
  distances[w] = row[length];
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 60'000 : 1000;
  std::vector<char> letters(n * kLongest);
  Random random(1);
  for (char& letter : letters) letter = 'a' + random.below(6);
  char* words = to_device(letters);
  unsigned char* lengths = to_device(random_ints<unsigned char>(n, 2, kLongest + 1));
  int* distances = device_zeros<int>(n);
  compare<<<(n + 95) / 96, 96>>>(words, lengths, distances, n);
  print_exact("distances", to_host(distances, n));
}
