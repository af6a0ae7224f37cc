#version 460
#include "check.glsl"
layout(local_size_x = 64) in;

// By a constant, and by the same number where the compiler cannot see it.
#define DIVIDES(d) CHECK(u / uint(d) == u / U(d) && u % uint(d) == u % U(d) && s / d == s / I(d) && s % d == s % I(d))

void main() {
  for (uint round = 0; round < U(8); ++round) {
    uint u = round == 0 ? -gl_LocalInvocationIndex : round == 1 ? 0x7fffffe0 + gl_LocalInvocationIndex
                                                                : (gl_LocalInvocationIndex + 64 * round) * 2654435761u;
    int s = int(u);
    DIVIDES(1) DIVIDES(2) DIVIDES(3) DIVIDES(7) DIVIDES(10) DIVIDES(16) DIVIDES(641) DIVIDES(0x40000000) DIVIDES(0x7fffffff)
    CHECK(u / 0xfffffff1u == (u >= 0xfffffff1u ? 1 : 0))
  }
  CHECK(I(-7) / 2 == -3 && I(-7) % 3 == 2 && I(7) % I(-3) == -2)
  CHECK(I(-8) >> 1 == -4 && U(0x80000000) >> 31 == 1 && I(1) << I(4) == 16)
  CHECK(bitfieldExtract(I(0xf0), 4, 4) == -1 && bitfieldExtract(U(0xf0), 4, 4) == 15 && bitfieldExtract(I(-1), 0, 0) == 0)
  CHECK(bitfieldInsert(U(0xffff), U(5), 4, 4) == 0xff5f && bitfieldReverse(U(1)) == 0x80000000u && bitCount(I(-1)) == 32)
  CHECK(findLSB(I(0)) == -1 && findLSB(I(24)) == 3 && findMSB(I(-1)) == -1 && findMSB(I(-256)) == 7 && findMSB(U(256)) == 8)
  CHECK(abs(I(-3)) == 3 && sign(I(-9)) == -1 && clamp(I(-9), -2, 2) == -2 && min(U(-1), 4) == 4)

  uint carry, low, high;
  int signed_low, signed_high;
  CHECK(uaddCarry(U(-1), 2, carry) == 1 && carry == 1)
  CHECK(usubBorrow(U(1), 2, carry) == 0xffffffffu && carry == 1)
  umulExtended(U(-1), 4, high, low);
  imulExtended(I(-1), 4, signed_high, signed_low);
  CHECK(high == 3 && low == 0xfffffffcu && signed_high == -1 && signed_low == -4)

  // Narrow integers wrap.
  CHECK(uint8_t(U(200)) + uint8_t(100) == uint8_t(44) && int8_t(I(127)) + int8_t(1) < int8_t(0))
  CHECK(int(int8_t(I(0x1f0)) / int8_t(4)) == -4 && uint(uint8_t(U(0x1f0)) >> 4) == 15 && int(int16_t(I(0x18000)) >> 15) == -1)
  CHECK(float(int8_t(I(0xff))) == -1.0 && max(uint16_t(U(0x10001)), uint16_t(2)) == uint16_t(2) && abs(int8_t(I(0xfe))) == int8_t(2))
  CHECK(pack32(u8vec4(U(0x101), U(2), U(3), U(4))) == 0x04030201 && unpack16(U(0x20001)) == u16vec2(1, 2))
  CHECK(pack16(u8vec2(U(1), U(2))) == uint16_t(0x201) && pack64(u16vec4(U(1), U(2), U(3), U(4))) == 0x4000300020001ul)

  int64_t wide = int64_t(I(-3)) << 40;
  CHECK(wide / 7 == -471219269046l && wide >> 41 == -2 && uint64_t(wide) % 1000 == 288 && wide < 0)
  CHECK(double(wide) == -3298534883328.0lf && unpack32(wide) == ivec2(0, -768) && uint64_t(U(-1)) * U(-1) == 0xfffffffe00000001ul)
}
