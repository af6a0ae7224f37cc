#version 460
#include "check.glsl"

const float PI = 3.14159265358979;

void main() {
  CHECK(vec4(round(F(2.4)), roundEven(F(2.5)), trunc(F(-1.7)), floor(F(-1.5))) == vec4(2, 2, -1, -2))
  CHECK(vec4(ceil(F(1.25)), fract(F(-0.25)), sign(F(-3)), mod(F(-1), 3)) == vec4(2, 0.75, -1, 2))
  CHECK(F(49) / F(49) == 1 && F(1) / 8 == 0.125 && sqrt(F(6.25)) == 2.5 && int(F(-2.9)) == -2)
  CHECK(isnan(F(0) / F(0)) && isinf(-1 / F(0)) && F(0) / F(0) != F(1) && !(F(0) / F(0) < 1))
  CHECK(vec4(clamp(F(3), 0, 1), mix(F(2), 4, 0.25), step(1, F(1)), smoothstep(0, 4, F(1))) == vec4(1, 2.5, 1, 0.15625))
  NEAR(vec4(sin(F(PI / 6)), cos(F(PI / 3)), tan(F(PI / 4)), radians(F(180))), vec4(0.5, 0.5, 1, PI))
  NEAR(vec4(asin(F(-0.5)), acos(F(-0.5)), atan(F(3)), acos(F(1))), vec4(-PI / 6, 2 * PI / 3, 1.24904577, 0))
  NEAR(vec4(atan(F(1), -1), atan(F(-1), -2), atan(F(1), 0), atan(F(0), -1)), vec4(0.75 * PI, -2.67794504, PI / 2, PI))
  NEAR(vec4(sinh(F(1)), cosh(F(1)), tanh(F(0.5)), asinh(F(-2))), vec4(1.17520119, 1.54308063, 0.46211716, -1.44363548))
  NEAR(vec4(acosh(F(2)), atanh(F(0.5)), exp(F(1)), log(F(10))), vec4(1.31695790, 0.54930614, 2.71828183, 2.30258509))
  NEAR(vec4(pow(F(9), 1.5), exp2(F(-3)), log2(F(32)), inversesqrt(F(16))), vec4(27, 0.125, 5, 0.25))

  int exponent;
  float integer;
  CHECK(frexp(F(-12), exponent) == -0.75 && exponent == 4 && frexp(F(0), exponent) == 0 && exponent == 0)
  CHECK(frexp(uintBitsToFloat(U(1)), exponent) == 0.5 && exponent == -148 && frexp(D(12), exponent) == 0.75lf && exponent == 4)
  CHECK(ldexp(F(0.5), I(128)) == uintBitsToFloat(0x7f000000) && ldexp(D(3), I(-2)) == 0.75lf)
  CHECK(ldexp(F(1e38), I(-400)) == 0 && ldexp(uintBitsToFloat(U(1)), I(276)) == uintBitsToFloat(0x7f000000))
  CHECK(modf(F(-2.25), integer) == -0.25 && integer == -2)

  // 1 + 2^-12, squared, has a last bit that only a fused operation keeps.
  float x = F(1.000244140625);
  precise float apart = x * x - 1;
  CHECK(apart == 0.00048828125 && fma(x, x, -1) == 0.00048828125 + exp2(-24.0))

  CHECK(packUnorm4x8(vec4(F(0), 1, 2, 0.2)) == 0x33ffff00 && packSnorm2x16(vec2(F(-2), 1)) == 0x7fff8001)
  CHECK(unpackSnorm4x8(U(0x007f8180)) == vec4(-1, -1, 1, 0) && unpackUnorm2x16(U(0xffff0000)) == vec2(0, 1))
  for (uint byte = 0; byte < U(256); ++byte) CHECK(unpackUnorm4x8(byte).x == byte / F(255))
  CHECK(packHalf2x16(vec2(F(1), -2)) == 0xc0003c00u && unpackHalf2x16(U(0xc0003c00)) == vec2(1, -2))
  CHECK(unpackDouble2x32(D(1)) == uvec2(0, 0x3ff00000) && packDouble2x32(uvec2(0, U(0x40000000))) == 2.0lf)

  vec3 v = vec3(F(2), 3, 6);
  CHECK(length(v) == 7 && dot(v, v) == 49 && cross(v, vec3(1, 0, 0)) == vec3(0, 6, -3) && v[I(2)] == 6)
  NEAR(normalize(v), v / 7)
  CHECK(reflect(v, vec3(0, 0, 1)) == vec3(2, 3, -6) && faceforward(v, v, v) == -v)
  NEAR(refract(vec2(F(0.6), -0.8), vec2(0, 1), 4.0 / 3), vec2(0.8, -0.6))
  CHECK(refract(vec2(F(0.8), -0.6), vec2(0, 1), 2) == vec2(0))

  mat3x2 m = mat3x2(F(1), 2, 3, 4, 5, 6);
  CHECK(m * v == vec2(41, 52) && vec2(1, -1) * m == vec3(-1) && m * transpose(m) == mat2(35, 44, 44, 56))
  CHECK(outerProduct(vec2(F(1), 2), v) == mat3x2(2, 4, 3, 6, 6, 12))
  mat4 square = mat4(F(1), 2, 0, 1, 0, 1, 3, 0, 2, 0, 1, 1, 0, 1, 0, 1);
  CHECK(determinant(square) == 10 && determinant(mat2(F(1), 2, 3, 4)) == -2)
  NEAR(inverse(square) * (square * vec4(1, 2, 3, 4)), vec4(1, 2, 3, 4))

  CHECK(float16_t(F(2048)) + 1.0hf == 2048.0hf && float16_t(F(1)) / 4.0hf == 0.25hf && floor(float16_t(F(-1.5))) == -2.0hf)
  CHECK(max(-float16_t(F(3)), 2.0hf) == 2.0hf && exp2(float16_t(F(3))) == 8.0hf && int(float16_t(I(-5)) * 0.5hf) == -2)
  CHECK(D(1) / 3 == 0.33333333333333333lf && sqrt(D(2)) == 1.4142135623730951lf && float(D(1) + 1e-10lf) == 1 && fract(D(2.5)) == 0.5lf)
}
