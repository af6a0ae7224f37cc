// For shaders that check themselves. Each check that fails leaves its line in a slot of `failures`.
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(binding = 0) buffer Results { uint checks; uint failures[7]; };
// Multiplying by it hides a constant from the compilers.
layout(push_constant) uniform Opaque { int one; };

#define CHECK(condition) { checks = 1; if (!(condition)) failures[__LINE__ % 7] = __LINE__; }
#define NEAR(a, b) CHECK(distance(a, b) <= 2e-6 * max(1.0, length(b)))
#define F(x) (float(x) * one)
#define D(x) (double(x) * one)
#define I(x) (int(x) * one)
#define U(x) (uint(x) * uint(one))
