#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_null_initializer : require
#include "check.glsl"
layout(local_size_x = 8, local_size_y = 3, local_size_z = 2) in;

const int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
struct Tally { bool seen; int8_t small; dvec2 sums[2]; };
int calls = 0;
shared uint zeros[100] = {};

int first_prime_from(int least) {
  ++calls;
  for (int i = 0; i < primes.length(); ++i) {
    if (primes[i] >= least) return primes[i];
  }
  return 0;
}

void swap(inout int a, inout int b) {
  int old = a;
  a = b;
  b = old;
}

int falls_through(int selector) {
  int sum = 0;
  switch (selector) {
    case 0: case 4: sum += 1;
    case 1: sum += 10; break;
    default: sum += 100;
    case 2: sum += 1000;
  }
  return sum;
}

void main() {
  int own = int(gl_LocalInvocationIndex);
  CHECK(gl_LocalInvocationID == uvec3(own % 8, own / 8 % 3, own / 24) && gl_NumWorkGroups == uvec3(2, 1, 1))
  CHECK(gl_GlobalInvocationID == gl_WorkGroupID * uvec3(8, 3, 2) + gl_LocalInvocationID && zeros[own + 52] == 0)
  CHECK(primes[own % 8] == first_prime_from(primes[own % 8]) && first_prime_from(own + 20) == 0 && calls == 2)
  CHECK(own > 0 || first_prime_from(0) == 2)
  CHECK(calls == (own == 0 ? 3 : 2))
  CHECK(falls_through(own % 5) == int[](11, 10, 1000, 1100, 11)[own % 5])

  int values[8];
  for (int i = 0; i < 8; ++i) values[i] = (own + 5 * i) % 8;
  for (int end = 7; end > 0; --end) {
    for (int i = 0; i < end; ++i) {
      if (values[i] > values[i + 1]) swap(values[i], values[i + 1]);
    }
  }
  CHECK(values == int[](0, 1, 2, 3, 4, 5, 6, 7) && values[own % 8] == own % 8)

  Tally tallies[3] = {};
  tallies[own % 3] = Tally(true, int8_t(-own), dvec2[](dvec2(own), dvec2(1, 2)));
  CHECK(tallies[0].seen == (own % 3 == 0) && int(tallies[own % 3].small) == -own && tallies[own % 3].sums[one].y == 2)

  int odd_sum = 0, rolled = 0, steps = 0;
  [[unroll]] for (int i = 0; i < 60; ++i) {
    if (i >= own) break;
    if (i % 2 == 0) continue;
    odd_sum += i;
  }
  [[dont_unroll]] for (int i = 0; i < own; ++i) rolled += i;
  int rest = own;
  do ++steps; while ((rest >>= 1) != 0);
  CHECK(odd_sum == (own / 2) * (own / 2) && rolled == own * (own - 1) / 2 && steps == max(findMSB(own), 0) + 1)
}
