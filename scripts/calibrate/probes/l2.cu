// The throughput of L2 and of the way to it, with warm caches, in cycles for each warp instruction of one SM.
#include "traffic.cuh"

namespace {

constexpr u32 footprint = 8 * mebi;

template <Access Kind, class T = u32>
void one_and_all(const Name& name, Shape shape, int rounds, int warps = 32) {
  probe({"%s.one_sm", name.c_str()}, [&] { return cycles_per_access<Kind, T>(1, 32, 8 * rounds, shape, 1); });
  probe({"%s.all_sms", name.c_str()}, [&] { return cycles_per_access<Kind, T>(sm_count(), warps, rounds, shape, 1); });
}

template <Access Kind>
void by_shape(const char* kind) {
  one_and_all<Kind>({"l2.%s.dense_4", kind}, Shape::dense(footprint, 4), 16);
  one_and_all<Kind, uint4>({"l2.%s.dense_16", kind}, Shape::dense(footprint, 16), 4);
  for (const int stride : {8, 32, 64, 128}) {
    one_and_all<Kind>({"l2.%s.word_every_%d", kind, stride}, Shape::strided(footprint, stride),
                      std::max(32 / stride, 1));
  }
  one_and_all<Kind>({"l2.%s.random_words", kind}, Shape::scattered(footprint, sector_bytes), 1);
  one_and_all<Kind>({"l2.%s.random_sectors", kind}, Shape::scattered(footprint, sector_bytes, 8), 8);
  one_and_all<Kind>({"l2.%s.random_half_lines", kind}, Shape::scattered(footprint, 64, 16), 8);
  one_and_all<Kind>({"l2.%s.columns", kind}, Shape{footprint, 1, 8 * kibi, 4}, 1);
  one_and_all<Kind>({"l2.%s.eight_lines", kind}, Shape::dense(8 * line_bytes, 4), 4);
}

void reads() {
  by_shape<Access::load_past_l1>("load");
  for (const int sms : {8, 32, 64}) {
    probe({"l2.load.dense_16.sms_%d", sms},
          [&] { return cycles_per_access<Access::load_past_l1, uint4>(sms, 32, 8, Shape::dense(footprint, 16), 1); });
    probe({"l2.store.dense_16.sms_%d", sms},
          [&] { return cycles_per_access<Access::store, uint4>(sms, 32, 8, Shape::dense(footprint, 16), 1); });
  }
  for (const int size : {1, 8, 64}) {
    probe({"l2.load.shared_%dk", size},
          [&] { return cycles_per_access<Access::load_past_l1>(sm_count(), 32, 8, Shape::dense(size * kibi, 4), 1); });
  }
  for (const int warps : {1, 4, 8, 16, 32}) {
    probe({"l2.loaded_latency.warps_%d", warps}, [&] {
      const Shape shape = Shape::dense(footprint, 16);
      return warps * cycles_per_access<Access::load_past_l1, uint4, 1>(sm_count(), warps, 32, shape, 1);
    });
  }
}

template <Access Kind>
void by_contention(const char* kind) {
  one_and_all<Kind>({"l2.%s.dense", kind}, Shape::dense(footprint, 4), 4);
  one_and_all<Kind>({"l2.%s.word_every_32", kind}, Shape::strided(footprint, sector_bytes), 1, 16);
  for (const int bytes : {4, 128, 4 * kibi, 16 * kibi, 8 * mebi}) {
    one_and_all<Kind>({"l2.%s.random_in_%d", kind, bytes}, Shape::scattered(bytes, 4), 1, bytes < kibi ? 1 : 16);
  }
  one_and_all<Kind>({"l2.%s.dense_in_1024", kind}, Shape::dense(kibi, 4), 1, 16);
}

}  // namespace

void take_readings() {
  reads();
  by_shape<Access::store>("store");
  by_contention<Access::reduce>("reduce");
  by_contention<Access::reduce_float>("reduce_float");
  by_contention<Access::atomic>("atomic");
}
