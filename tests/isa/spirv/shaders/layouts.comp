#version 460
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_buffer_reference : require
#include "check.glsl"
// Every buffer holds 64 floats that count up, so a member's value is its offset in words.

struct Pair { vec2 a; float b; };
#define MEMBERS float first; vec3 v; float list[2]; mat2x3 columns; layout(row_major) mat2x3 rows; Pair pairs[2];
layout(binding = 1, std140) uniform A { MEMBERS } padded;
layout(binding = 2, std430) buffer B { MEMBERS vec3 rest[]; } usual;
layout(binding = 3, scalar) buffer C { MEMBERS vec3 rest[]; } tight;
layout(binding = 3) buffer Halves { u16vec4 halves[]; };
layout(binding = 3) buffer Bytes { i8vec4 bytes[]; };
layout(binding = 4) buffer D { float words[]; } several[2];
layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };
layout(set = 1, binding = 0) uniform E { Floats reference; };

void main() {
  CHECK(padded.v == vec3(4, 5, 6) && padded.list[one] == 12 && padded.columns == mat2x3(16, 17, 18, 20, 21, 22))
  CHECK(padded.rows == mat2x3(24, 28, 32, 25, 29, 33) && padded.rows[one][I(2)] == 33 && padded.pairs[one] == Pair(vec2(40, 41), 42))
  CHECK(usual.v == vec3(4, 5, 6) && usual.list[one] == 8 && usual.columns[one] == vec3(16, 17, 18))
  CHECK(usual.rows == mat2x3(20, 22, 24, 21, 23, 25) && usual.rows[one] == vec3(21, 23, 25) && usual.pairs[one].b == 32)
  CHECK(usual.rest.length() == 7 && usual.rest[one] == vec3(40, 41, 42))
  CHECK(tight.v == vec3(1, 2, 3) && tight.list[one] == 5 && tight.columns == mat2x3(6, 7, 8, 9, 10, 11))
  CHECK(tight.rows == mat2x3(12, 14, 16, 13, 15, 17) && tight.pairs[one] == Pair(vec2(21, 22), 23))
  CHECK(tight.rest.length() == 13 && tight.rest[one] == vec3(27, 28, 29))
  // 1.0 is 0x3f800000.
  CHECK(halves[0] == u16vec4(0, 0, 0, 0x3f80) && bytes[one] == i8vec4(0, 0, -128, 63) && int(bytes[one].z) == -128)

  usual.rows[one] = vec3(-1, -2, -3);
  CHECK(usual.rows == mat2x3(20, 22, 24, -1, -2, -3))
  tight.pairs = padded.pairs;
  CHECK(tight.pairs[one] == Pair(vec2(40, 41), 42))
  bytes[0] = i8vec4(0, 0, I(0x80), 0xbf);
  CHECK(tight.first == -1)
  several[one].words[3] = -1;
  CHECK(several[0].words[3] == 3 && several[1].words[3] == -1 && several[one].words.length() == 64)
  CHECK(reference.at[I(5)] == 5 && Floats(uint64_t(reference) + 8).at[1] == 3)
}
