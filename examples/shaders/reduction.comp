#version 450
// Each workgroup adds up its part of the values in shared memory, halving the number of sums at each step.

layout(constant_id = 0) const uint SIZE = 256;  // A power of two.
layout(local_size_x = 256, local_size_x_id = 0) in;

layout(binding = 0) readonly buffer Values { int values[]; };
layout(binding = 1) writeonly buffer Sums { int sums[]; };

shared int partial[SIZE];

void main() {
  uint own = gl_LocalInvocationID.x;
  uint i = gl_GlobalInvocationID.x;
  partial[own] = i < values.length() ? values[i] : 0;
  barrier();
  for (uint apart = SIZE / 2; apart > 0; apart /= 2) {
    if (own < apart) partial[own] += partial[own + apart];
    barrier();
  }
  if (own == 0) sums[gl_WorkGroupID.x] = partial[0];
}
