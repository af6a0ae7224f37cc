#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#include "check.glsl"
// A whole subgroup, and one of 20.
layout(local_size_x = 52) in;

int value_of(uint lane) { return int(lane * 7 % 13) - 5; }

int sum_over(uint lanes) {
  int sum = 0;
  for (; lanes != 0; lanes &= lanes - 1) sum += value_of(findLSB(lanes));
  return sum;
}

void check_among(uint lanes) {
  uint lane = gl_SubgroupInvocationID;
  int value = value_of(lane);
  uint below = lanes & gl_SubgroupLtMask.x;
  CHECK(subgroupBallot(true) == uvec4(lanes, 0, 0, 0))
  CHECK(subgroupElect() == (below == 0))
  CHECK(subgroupBroadcastFirst(value) == value_of(findLSB(lanes)))
  CHECK(subgroupAdd(value) == sum_over(lanes))
  CHECK(subgroupAdd(vec2(value, 1)) == vec2(sum_over(lanes), bitCount(lanes)))
  CHECK(subgroupAdd(int64_t(value) << 31) == int64_t(sum_over(lanes)) << 31)
  CHECK(subgroupInclusiveAdd(value) == sum_over(below) + value)
  CHECK(subgroupExclusiveAdd(double(value)) == sum_over(below))
  CHECK(subgroupClusteredAdd(value, 8) == sum_over(lanes & 0xffu << (lane & 24)))
  CHECK(subgroupExclusiveMul(2u) == 1u << bitCount(below))
  CHECK(subgroupMin(int8_t(-int(lane))) == int8_t(-findMSB(lanes)))
  CHECK(subgroupExclusiveMax(float(lane)) == (below == 0 ? -1 / F(0) : findMSB(below)))
  CHECK(subgroupExclusiveMin(int(lane)) == (below == 0 ? 0x7fffffff : findLSB(lanes)))
  CHECK(subgroupOr(1u << lane) == lanes)
  CHECK(subgroupExclusiveAnd(false) == (below == 0))
  CHECK(subgroupXor(true) == (bitCount(lanes) % 2 == 1))
  CHECK(bvec3(subgroupAllEqual(vec2(one)), subgroupAllEqual(lane), subgroupAny(below == 0)) == bvec3(true, false, true))
  CHECK(subgroupBallotExclusiveBitCount(subgroupBallot(true)) == bitCount(below))
}

// Each round of these loops takes the lanes that have the first one's key.
uint peers_by_break(uint key) {
  uint peers;
  while (true) {
    if (subgroupBroadcastFirst(key) == key) {
      peers = subgroupBallot(true).x;
      break;
    }
  }
  return peers;
}

uint peers_by_return(uint key) {
  for (int outer = 0; outer < one; ++outer) {
    for (;;) {
      if (subgroupBroadcastFirst(key) == key) return subgroupBallot(true).x;
    }
  }
  return 0;
}

void main() {
  uint lane = gl_SubgroupInvocationID;
  CHECK(gl_SubgroupSize == 32 && gl_NumSubgroups == 2 && gl_SubgroupID * 32 + lane == gl_LocalInvocationIndex)
  uint present = gl_SubgroupID == 0 ? 0xffffffffu : 0xfffffu;
  check_among(present);
  if (subgroupInverseBallot(uvec4(0x9c4b0536u, 0, 0, 0))) {
    check_among(present & 0x9c4b0536u);
  } else {
    check_among(present & ~0x9c4b0536u);
  }
  CHECK(peers_by_break(lane % 4) == (present & 0x11111111u << lane % 4))
  CHECK(peers_by_return(lane % 4) == (present & 0x11111111u << lane % 4))
  subgroupBarrier();
  uvec4 moved = uvec4(subgroupShuffle(lane, lane / 2), subgroupShuffleXor(lane, 3), subgroupQuadSwapVertical(lane), subgroupQuadBroadcast(lane, 1));
  CHECK(moved == uvec4(lane / 2, lane ^ 3, lane ^ 2, lane & 28 | 1))
  uvec2 shifted = uvec2(subgroupShuffleUp(lane, 2), subgroupShuffleDown(lane, 2));
  CHECK(lane < 2 || lane >= 18 || shifted == uvec2(lane - 2, lane + 2))
}
