#version 460
#extension GL_EXT_samplerless_texture_functions : require
#include "check.glsl"
// Every image counts up from zero. Textures are filtered, and wrap.

layout(binding = 1) uniform sampler2D grey;     // f32x4x8
layout(binding = 2) uniform texture2D colours;  // u8x2x2x3
layout(binding = 3) uniform sampler plain;
layout(binding = 4) uniform isampler2DArray layers;         // i16x3x2x2
layout(binding = 5) uniform samplerCube sky;                // f32x6x1x1
layout(binding = 6, rgba8) uniform image2D bytes;           // u8x2x2x4
layout(binding = 7, r32ui) uniform uimage3D counts;         // u32x2x2x2
layout(binding = 8, rg16f) uniform imageBuffer half_pairs;  // f16x8

void main() {
  CHECK(textureSize(grey, 0) == ivec2(8, 4) && textureSize(layers, 0) == ivec3(2, 2, 3) && imageSize(half_pairs) == 4)
  CHECK(texelFetch(grey, ivec2(3, 2), 0) == vec4(19, 0, 0, 1) && texelFetch(grey, ivec2(8, 2), 0).x == 0)
  CHECK(texture(grey, vec2(2.0 / 8, 1.5 / 4)).x == 9.5 && textureLod(grey, vec2(-0.5 / 8, 0.5 / 4), 0).x == 7)
  CHECK(textureLodOffset(grey, vec2(0.5 / 8, 0.5 / 4), 0, ivec2(2, 1)).x == 10)
  CHECK(textureGather(grey, vec2(2.0 / 8, 1.0 / 4)) == vec4(9, 10, 2, 1))
  CHECK(textureGatherOffset(grey, vec2(2.0 / 8, 1.0 / 4), ivec2(I(9), 1)) == vec4(18, 19, 11, 10))
  NEAR(texture(sampler2D(colours, plain), vec2(0.75)), vec4(9, 10, 11, 255) / 255)
  CHECK(texture(layers, vec3(0.75, 0.25, 1.9)).x == 9 && texture(sky, vec3(0, -1, 0)).x == 3)

  NEAR(imageLoad(bytes, ivec2(1, 1)), vec4(12, 13, 14, 15) / 255)
  CHECK(imageLoad(bytes, ivec2(-1, 0)) == vec4(0) && imageLoad(bytes, ivec2(I(0x40000001), 0)) == vec4(0))
  imageStore(bytes, ivec2(0, 1), vec4(-1, 0.2, 1, 7));
  CHECK(imageLoad(bytes, ivec2(0, 1)) == vec4(0, 0.2, 1, 1))
  CHECK(imageAtomicAdd(counts, ivec3(1, 0, 1), 10) == 5 && imageLoad(counts, ivec3(1, 0, 1)) == uvec4(15, 0, 0, 1))
  CHECK(imageLoad(half_pairs, 3) == vec4(6, 7, 0, 1))
}
