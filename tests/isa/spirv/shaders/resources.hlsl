// Bound in this order, because the numbers of the registers are not distinct. Every input counts up from zero.
RWStructuredBuffer<uint> results : register(u0);
struct Particle { float3 place; float mass; float2 spin; float2 padding; };
StructuredBuffer<Particle> particles : register(t0);  // f32x32
ByteAddressBuffer raw : register(t1);                 // u32x8
Texture2D<float> grey : register(t2);                 // f32x4x8
SamplerState plain : register(s0);
RWByteAddressBuffer counters : register(u1);          // u32x2
cbuffer Constants : register(b0) { float2 pair; float single; float2x2 turn; row_major float2x2 rows; };  // f32x20
uint one;

#define CHECK(condition) { results[0] = 1; if (!(condition)) results[1 + __LINE__ % 7] = __LINE__; }

groupshared uint total;

float mass_of(StructuredBuffer<Particle> list, uint index) { return list[index].mass; }

[numthreads(32, 1, 1)]
void check(uint own : SV_GroupIndex) {
  uint count, stride;
  particles.GetDimensions(count, stride);
  CHECK(count == 4 && stride == 32 && mass_of(particles, one) == 11 && all(particles[2].spin == float2(20, 21)))
  // Both sides of these are evaluated, and what is past the end is not used.
  CHECK((own < count ? particles[own].mass : 8 * own + 3) == 8 * own + 3)
  CHECK(own >= 8 || raw.Load(4 * own) == own)
  CHECK(all(raw.Load3(8) == uint3(2, 3, 4)) && all(pair == float2(0, 1)) && single == 2)
  CHECK(all(turn[0] == float2(4, 8)) && all(mul(rows, float2(1, 0)) == float2(12, 16)))
  CHECK(grey[uint2(3, 2)] == 19 && grey.SampleLevel(plain, float2(2.5 / 8, 1.5 / 4), 0) == 10)
  CHECK(WaveGetLaneIndex() == own && WaveActiveSum(own) == 496 && WaveReadLaneAt(own, 5) == 5 && WaveActiveCountBits(own < 3) == 3)

  if (own == 0) total = 0;
  GroupMemoryBarrierWithGroupSync();
  uint old;
  InterlockedAdd(total, own, old);
  counters.InterlockedMax(4, own, old);
  AllMemoryBarrierWithGroupSync();
  CHECK(total == 496 && counters.Load(4) == 31)
}
