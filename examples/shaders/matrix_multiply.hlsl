// c = a * b, where a is m by k and b is k by n, all in rows. A group makes one tile of c, and brings the tiles of a and
// b that it needs through shared memory.

#define TILE 16

StructuredBuffer<float> a : register(t0);
StructuredBuffer<float> b : register(t1);
RWStructuredBuffer<float> c : register(u0);
cbuffer Sizes : register(b0) { uint m, n, k; };

groupshared float tile_a[TILE][TILE];
groupshared float tile_b[TILE][TILE];

[numthreads(TILE, TILE, 1)]
void multiply(uint2 own : SV_GroupThreadID, uint2 place : SV_DispatchThreadID) {
  uint column = place.x;
  uint row = place.y;
  float sum = 0;
  for (uint start = 0; start < k; start += TILE) {
    // HLSL's ?: would evaluate both of its sides.
    float from_a = 0, from_b = 0;
    if (row < m && start + own.x < k) from_a = a[row * k + start + own.x];
    if (column < n && start + own.y < k) from_b = b[(start + own.y) * n + column];
    tile_a[own.y][own.x] = from_a;
    tile_b[own.y][own.x] = from_b;
    GroupMemoryBarrierWithGroupSync();
    for (uint i = 0; i < TILE; ++i) sum += tile_a[own.y][i] * tile_b[i][own.x];
    GroupMemoryBarrierWithGroupSync();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}
