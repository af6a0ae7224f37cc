#version 450
// c = a * b, where a is m by k and b is k by n, all in rows. A workgroup makes one tile of c, and brings the tiles of a
// and b that it needs through shared memory.

const uint TILE = 16;
layout(local_size_x = TILE, local_size_y = TILE) in;

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Sizes { uint m, n, k; };

shared float tile_a[TILE][TILE];
shared float tile_b[TILE][TILE];

void main() {
  uvec2 own = gl_LocalInvocationID.xy;
  uint column = gl_GlobalInvocationID.x;
  uint row = gl_GlobalInvocationID.y;
  float sum = 0;
  for (uint start = 0; start < k; start += TILE) {
    tile_a[own.y][own.x] = row < m && start + own.x < k ? a[row * k + start + own.x] : 0;
    tile_b[own.y][own.x] = column < n && start + own.y < k ? b[(start + own.y) * n + column] : 0;
    barrier();
    for (uint i = 0; i < TILE; ++i) sum += tile_a[own.y][i] * tile_b[i][own.x];
    barrier();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}
