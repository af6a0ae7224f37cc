// OpenCL C, and above all the built-in functions that are ours, against the specification and the host's arithmetic.
#include <array>
#include <cmath>
#include <sstream>

#include "tests/sim/opencl/host/platform.h"

namespace warpsim::opencl {
namespace {

class Language : public Platform {
 protected:
  // `zero` is one that the compiler cannot fold, and `wide` is the same in local memory.
  void expect_true(const std::vector<std::string>& conditions, const std::string& before = "",
                   const char* options = "") {
    std::ostringstream source;
    source << "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
           << before
           << "\nkernel void test(global int* results) { const int zero = results[0]; local long wide; wide = zero;\n";
    for (size_t i = 0; i < conditions.size(); ++i) source << "results[" << i << "] = " << conditions[i] << ";\n";
    cl_kernel kernel = build(source.str() + "}", options);
    cl_mem results = buffer_of(Ints(conditions.size()));
    set_arguments(kernel, results);
    launch(kernel, 1);
    const Ints values = read(results);
    for (size_t i = 0; i < conditions.size(); ++i) EXPECT_EQ(values[i], 1) << conditions[i];
  }
};

TEST_F(Language, WorkItemsKnowTheirRange) {
  cl_kernel kernel = build(R"(kernel void test(global ulong* p) {
    if (get_global_id(0) != 15 || get_global_id(1) != (1ul << 40) + 2) return;
    *p++ = get_work_dim();
    for (uint d = 0; d < 4; ++d) *p++ = get_global_offset(d), *p++ = get_global_size(d), *p++ = get_num_groups(d);
  })");
  using Longs = std::vector<cl_ulong>;
  cl_mem facts = buffer_of(Longs(13));
  set_arguments(kernel, facts);
  const std::array<size_t, 6> range{10, 1ULL << 40U, 6, 4, 3, 4};
  EXPECT_OK(clEnqueueNDRangeKernel(queue, kernel, 2, &range[0], &range[2], &range[4], 0, nullptr, nullptr));
  EXPECT_EQ(read<cl_ulong>(facts), (Longs{2, 10, 6, 2, 1ULL << 40U, 4, 1, 0, 1, 1, 0, 1, 1}));
}

TEST_F(Language, TakesEveryKindOfArgument) {
  cl_kernel kernel = build(R"(typedef struct { char c; int4 v; } pair;
    constant int primes[] = {2, 3, 5};
    kernel void test(global int* out, constant int* table, char c, short3 s, pair p, global int* none, local char* a, local int4* b) {
      local int own;
      own = 1, *a = 2, *b = (int4)3;
      barrier(CLK_LOCAL_MEM_FENCE);
      constant int* chosen = c < 0 ? primes : table;
      vstore8((int8)(table[1], chosen[2], c, s.z, p.c, p.v.w, none == 0, own + *a + b->x), 0, out);
    })");
  struct Pair {
    cl_char c;
    cl_int4 v;
  };
  cl_mem out = buffer_of(Ints(8));
  set_arguments(kernel, out, buffer_of(Ints{10, 20, 30}), cl_char{-4}, cl_short3{{1, 2, 3}}, Pair{9, {{5, 6, 7, 8}}},
                cl_mem{});
  EXPECT_OK(clSetKernelArg(kernel, 6, 1, nullptr));
  EXPECT_OK(clSetKernelArg(kernel, 7, 16, nullptr));
  launch(kernel, 1);
  EXPECT_EQ(read(out), (Ints{20, 5, -4, 3, 9, 8, 1, 6}));
}

TEST_F(Language, CallsKernelsAndInlineFunctionsOptimisedOrNot) {
  for (const char* options : {"", "-cl-opt-disable"}) {
    expect_true({"fibonacci(zero + 6) == 8", "(inner(results + 1), results[1])"},
                R"(inline int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
                   kernel __attribute__((noinline)) void inner(global int* p) { *p = 1; })",
                options);
  }
}

TEST_F(Language, HasWhatLibclcLacks) {
  expect_true(
      {"mad_hi(zero + 0x40000000, 16, 3) == 7",
       "all(smoothstep(0.0, 2.0, (double2)(zero + 1.0, 3)) == (double2)(0.5, 1))",
       "ldexp(zero + 3.0f, -150) == 0x1p-148f && ldexp(zero + 0x1p-149f, 149) == 1",
       "atom_add(&wide, 1l << 40) == 0 && atom_min(&wide, -1l) == 1l << 40 && atom_cmpxchg(&wide, -1l, 5l) == -1",
       "fabs(native_exp(zero + 1.0f) - M_E_F) + fabs(native_log10(zero + 100.0f) - 2) < 1e-5f",
       "fabs(native_tan(zero + M_PI_4_F) - 1) + fabs(native_powr(zero + 2.0f, 3.0f) - 8) < 1e-4f",
       "isnan(exp(zero + NAN)) && exp(zero - INFINITY) == 0 && isinf(exp(zero + 88.8f))"});
}

TEST_F(Language, MendsWhatLibclcAndLlvmGetWrong) {
  expect_true({"convert_long_sat(zero + NAN) == 0 && convert_int_sat_rtp(zero + (double)NAN) == 0",
               "convert_char_sat_rtn(zero - 0.5f) == -1 && convert_int_sat(zero + 0x1p31f) == INT_MAX",
               "convert_float_rtz(zero + INT_MAX) == 0x1.fffffep30f && convert_float_rtp(zero + 1e-60) == 0x1p-149f",
               "isnan(cosh(zero + (double)NAN)) && isnan(ldexp(zero + (double)NAN, 1))",
               "fabs(sinh(zero - M_LN2) + 0.75) + fabs(cosh(zero + M_LN2) - 1.25) < 1e-15",
               "fabs(tgamma(zero + 21.0) / 2432902008176640000 - 1) < 16 * DBL_EPSILON",
               "fabs(tgamma(zero - 0.5) + 2 * sqrt(M_PI)) < 1e-14 && tgamma(zero - 100.5f) == 0",
               "fmod(zero + 0x5p-149f, 0x3p-149f) == 0x2p-149f",
               "fabs(sin(zero + 1e22) + 0.8522008497671888) < 1e-15 && fabs(cos(zero + 0x1p48)) <= 1",
               "vload16(0, text + zero + 1).sf == 'g'"},
              R"(constant char text[] = "0123456789abcdefg";)");
}

// A half has 11 significant bits, so above 2048 only even integers are halves.
TEST_F(Language, HasHalves) {
  expect_true({"convert_half(zero + 2049) == 2048 && convert_half_rtp(zero + 2049.0) == 2050",
               "convert_half_rtz(zero + 1e6f) == HALF_MAX && convert_uchar_sat((half)(zero + 300)) == 255",
               "nextafter((half)(zero + 2048), 0.0h) == 2047 && nextafter((half)zero, -1.0h) == -0x1p-24h",
               "fma((half)(zero + 1025), 3.0h, -3072.0h) == 3",
               "all(isnormal((half2)(zero + 0x1p-14h, 0x1p-15h)) == (short2)(-1, 0))",
               "all(clamp(sqrt((half3)(zero + 1, 4, 16)), 1.5h, 3.0h) == (half3)(1.5h, 2, 3))",
               "length((half2)(zero + 3, 4)) == 5"});
}

TEST_F(Language, ExponentialIsWithinThreeUnitsDownToSubnormals) {
  std::vector<float> inputs(4096);
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = -104.0F + 0.04705F * static_cast<float>(i);
  cl_kernel kernel = build("kernel void test(global float4* p) { p += get_global_id(0); *p = exp(*p); }");
  cl_mem buffer = buffer_of(inputs);
  set_arguments(kernel, buffer);
  launch(kernel, inputs.size() / 4);
  const std::vector<float> results = read<float>(buffer);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const double exact = std::exp(double{inputs[i]});
    ASSERT_NEAR(results[i], exact, 3 * std::ldexp(1, std::max(std::ilogb(exact), -126) - 23)) << inputs[i];
  }
}

TEST_F(Language, CopiesVectorsOfThreeForAWorkGroup) {
  cl_kernel kernel = build(R"(kernel void test(global int3* p) {
    local int3 staged[2];
    event_t copied = async_work_group_copy(staged, p, 2, 0);
    wait_group_events(1, &copied);
    p[get_local_id(0)].x = staged[1 - get_local_id(0)].z;
  })");
  cl_mem buffer = buffer_of(Ints{0, 1, 2, 3, 4, 5, 6, 7});
  set_arguments(kernel, buffer);
  launch(kernel, 2);
  const Ints values = read(buffer);
  EXPECT_EQ((Ints{values[0], values[4]}), (Ints{6, 2}));
}

// The first two lines are the specification's own examples.
TEST_F(Language, PrintsScalarsAndVectors) {
  testing::internal::CaptureStdout();
  expect_true(
      {R"(printf("f4 = %2.2v4hlf\n", (float4)(1, 2, 3, 4)) == 0)",
       R"(printf("uc = %#v4hhx\n", (uchar4)(0xFA, 0xFB, 0xFC, 0xFD)) == 0)",
       R"(printf("%c %v3hd %s %v2lg %.1f %ld\n", 'a', (short3)(-1, 2, 3), "text", (double2)(0.5, 8), 2.5f, -1l << 40) == 0)"});
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "f4 = 1.00,2.00,3.00,4.00\nuc = 0xfa,0xfb,0xfc,0xfd\na -1,2,3 text 0.5,8 2.5 -1099511627776\n");
}

}  // namespace
}  // namespace warpsim::opencl
