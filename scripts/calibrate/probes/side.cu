// Traffic that keeps to the SM's own L2 partition, or to the other: the cycles for each warp instruction of an SM.
#include "traffic.cuh"

namespace {

constexpr int page_words = kibi;  // a page lies in one partition
constexpr int page_count = 2 * kibi;
constexpr int max_sms = 1024;

// An atomic always goes to the line's home. The first of these leaves no copy elsewhere.
__device__ u32 time_atomics(u32* page) {
  __shared__ volatile u32 arrived;
  u32 cycles = 0;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    const u32 start = now();
#pragma unroll 1
    for (int line = 0; line < 32; line += 5) arrived = atomicExch(page + line * warp_size, 0);
    cycles = now() - start;
  }
  return cycles;
}

__global__ void time_pages(u32* cycles, u32* words) {
  for (int page = threadIdx.y; page < page_count; page += blockDim.y) {
    if (threadIdx.x == 0) cycles[page] = time_atomics(words + page * page_words);
  }
}

__global__ void time_sms(u32* cycles, u32* sms, u32* words) {
  wait_until(now() + blockIdx.x * 50);
  cycles[blockIdx.x] = time_atomics(words + blockIdx.x % warp_size);
  sms[blockIdx.x] = sm_number();
}

// Which of the times are the long ones.
std::vector<u32> far_ones(std::vector<u32> cycles) {
  const double threshold = (percentile(cycles, 10) + percentile(cycles, 90)) / 2;
  for (u32& each : cycles) each = each > threshold;
  return cycles;
}

// The partitions are numbered so that page 0 is in partition 0.
struct Sides {
  std::vector<u32> of_sm = std::vector<u32>(max_sms);
  std::vector<u32> pages = std::vector<u32>(2 * page_count);  // partition 1's begin at page_count

  explicit Sides(u32* words) {
    const Buffer<u32> by_block(sm_count()), sms(sm_count()), by_page(page_count);
    time_sms<<<sm_count(), 1>>>(by_block, sms, words);
    const std::vector<u32> of_block = far_ones(by_block.read()), sm_of_block = sms.read();
    for (size_t block = 0; block < of_block.size(); ++block) of_sm[sm_of_block[block]] = of_block[block];
    trace("side.of_block", of_block);

    time_pages<<<1, dim3(warp_size, 8)>>>(by_page, words);
    const std::vector<u32> far = far_ones(by_page.read());
    int counts[2] = {};
    for (int page = 0; page < page_count; ++page) {
      const int side = far[page] != far[0];
      pages[side * page_count + counts[side]++] = page;
    }
  }
};

struct Target {
  u32 far;
  u32 pages;      // of the partition's, that are used
  u32 word_mask;  // of the words of a page
  u32 lane_step;  // in words, between groups of lanes
  u32 group;      // lanes on adjacent words
};

// Each warp makes 8 accesses in a page, and moves on.
template <Access Kind>
__global__ void visit_pages(Stopwatch watch, u32* words, const u32* side_of_sm, const u32* pages, Target target) {
  const u32 lane = threadIdx.x % warp_size, noise = scramble(threadIdx.x);
  const u32 within = lane / target.group * target.lane_step + lane % target.group;
  const u32* mine = pages + (side_of_sm[sm_number()] ^ target.far) * page_count;
  u32 seen = 0, visit = scramble(blockIdx.x * 32 + threadIdx.x / warp_size);
  wait_for_block();
  const u32 start = now();
#pragma unroll 1
  for (int round = 0; round < watch.rounds; ++round, visit = scramble(visit)) {
    u32* page = words + mine[visit % target.pages] * page_words;
    for (int i = 0; i < 8; ++i) {
      const u32 word = within + (visit >> 20) * warp_size + i * 4 * warp_size + i % 4 * warp_size;
      seen |= touch<Kind>(page + (word & target.word_mask), noise);
    }
  }
  watch.keep(seen);
  __threadfence();
  wait_for_block();
  if (threadIdx.x == 0) watch.cycles[blockIdx.x] = now() - start;
}

template <Access Kind>
void near_and_far(const Name& name, u32* words, const Sides& sides, int rounds, Target target) {
  for (const u32 far : {0, 1}) {
    probe({"%s.%s", name.c_str(), far ? "far" : "near"}, [&] {
      const Buffer<u32> cycles(sm_count());
      target.far = far;
      visit_pages<Kind><<<sm_count(), 512>>>(Stopwatch{cycles, rounds, 0}, words, Buffer<u32>(sides.of_sm),
                                             Buffer<u32>(sides.pages), target);
      return percentile(cycles.read(), 90) / (rounds * 16 * 8);
    });
  }
}

template <Access Kind>
void by_target(const char* kind, u32* words, const Sides& sides) {
  constexpr u32 pages = page_count * 7 / 16, page = page_words - 1, line = warp_size - 1;
  near_and_far<Kind>({"side.%s.lines", kind}, words, sides, 16, {0, pages, page, 0, warp_size});
  near_and_far<Kind>({"side.%s.sectors", kind}, words, sides, 8, {0, pages, page, 8 * warp_size, 8});
  near_and_far<Kind>({"side.%s.words", kind}, words, sides, 1, {0, pages, page, warp_size, 1});
  near_and_far<Kind>({"side.%s.lines_of_one_page", kind}, words, sides, 2, {0, 1, page, 0, warp_size});
  near_and_far<Kind>({"side.%s.words_of_one_page", kind}, words, sides, 1, {0, 1, page, warp_size, 1});
  near_and_far<Kind>({"side.%s.one_line", kind}, words, sides, 1, {0, 1, line, 0, warp_size});
}

}  // namespace

void take_readings() {
  const Buffer<u32> words(page_count * page_words);
  const Sides sides(words);
  by_target<Access::store>("store", words, sides);
  by_target<Access::reduce>("reduce", words, sides);
}
