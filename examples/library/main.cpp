// Adds two vectors under three warp schedulers, one of them this project's own. Usage: compare_schedulers vec_add.ptx
#include <warpsim.h>

#include <iostream>
#include <numeric>

namespace {

void simulate(const std::string& path, const std::string& scheduler) {
  constexpr unsigned count = 65536;
  std::vector<float> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0.0F);

  warpsim::Gpu gpu({"--set", "sm.count=4", "--set", "sm.scheduler=" + scheduler});
  const warpsim::Kernel kernel = gpu.load(path);
  const warpsim::Buffer<float> input = gpu.upload(numbers);
  const warpsim::Buffer<float> sums = gpu.allocate<float>(count);
  const warpsim::Report report = gpu.launch(kernel, {.grid = {count / 256}, .block = {256}}, input, input, sums, count);

  std::cout << scheduler << ": " << report["cycles"] << " cycles; the last sum is " << gpu.download(sums).back()
            << "\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: compare_schedulers vec_add.ptx");
  for (const char* scheduler : {"gto", "lrr", "furthest_behind"}) simulate(argv[1], scheduler);
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
