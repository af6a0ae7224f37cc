// Counts how often each of 64 letters occurs in a text.
#include "../lesson.h"

constexpr int letters = 64;

__global__ void histogram(const unsigned char* text, int length, int* counts) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x) {
    atomicAdd(&counts[text[i]], 1);
  }
}

int main() {
  const int length = 256 * 1024;
  const auto letter = [](int i) { return i * 2654435761U >> 26; };
  DeviceArray<unsigned char> text(length, letter);
  DeviceArray<int> counts(letters);
  histogram<<<128, 256>>>(text, length, counts);
  int expected[letters] = {};
  for (int i = 0; i < length; ++i) ++expected[letter(i)];
  counts.expect([&](int which) { return expected[which]; });
}
