// Arithmetic that libclc lacks, cannot compile for this target, gets wrong for subnormal numbers, or does the long way
// where the hardware has an instruction.

#define FLOAT_1(name, value) \
  BUILTIN float name(float x) { return value; } EACH_WIDTH(VECTOR_1, float, name, float)
#define FLOAT_2(name, value) \
  BUILTIN float name(float x, float y) { return value; } EACH_WIDTH(VECTOR_2, float, name, float, float)

FLOAT_1(native_sin, __nvvm_sin_approx_f(x))
FLOAT_1(native_cos, __nvvm_cos_approx_f(x))
FLOAT_1(native_tan, native_divide(native_sin(x), native_cos(x)))
FLOAT_1(native_exp2, __nvvm_ex2_approx_f(x))
FLOAT_1(native_exp, native_exp2(x * M_LOG2E_F))
FLOAT_1(native_exp10, native_exp2(x * (float)(M_LN10 / M_LN2)))
FLOAT_1(native_log2, __nvvm_lg2_approx_f(x))
FLOAT_1(native_log, native_log2(x) * M_LN2_F)
FLOAT_1(native_log10, native_log2(x) * (float)(M_LN2 / M_LN10))
FLOAT_1(native_sqrt, __nvvm_sqrt_approx_f(x))
FLOAT_1(native_rsqrt, __nvvm_rsqrt_approx_f(x))
FLOAT_1(native_recip, native_divide(1.0f, x))
FLOAT_2(native_divide, __nvvm_div_approx_f(x, y))
FLOAT_2(native_powr, native_exp2(y * native_log2(x)))

// The instructions are within 2 units in the last place, which is what OpenCL allows rsqrt. It allows exp2 and exp 3.
FLOAT_1(rsqrt, native_rsqrt(x))
FLOAT_1(exp2, native_exp2(x))

// For n from -126 to 127.
static float power_of_two(int n) { return as_float((n + 127) << 23); }

// e^x = 2^n * 2^(x log2(e) - n), with log2(e) in two parts. 2^n is in two as well, since it may be no normal number.
static float exponential(float x) {
  if (x < -104.0f || x > 89.0f) return x < 0 ? 0 : INFINITY;
  const float n = rint(x * M_LOG2E_F);
  const float rest = fma(x, (float)(M_LOG2E - M_LOG2E_F), fma(x, M_LOG2E_F, -n));
  const int whole = convert_int_sat(n);
  return exp2(rest) * power_of_two(whole >> 1) * power_of_two(whole - (whole >> 1));
}
FLOAT_1(exp, exponential(x))

// The product is exact as a double, so it is rounded once.
BUILTIN float ldexp(float x, int n) { return x * as_double((long)(clamp(n, -300, 300) + 1023) << 52); }
EACH_WIDTH(VECTOR_2, float, ldexp, float, int)
#define LDEXP_BY_SCALAR(n, T) BUILTIN T##n ldexp(T##n x, int power) { return ldexp(x, (int##n)power); }
EACH_WIDTH(LDEXP_BY_SCALAR, float)

#define SMOOTHSTEP_BY_SCALARS(n, T) \
  BUILTIN T##n smoothstep(T low, T high, T##n x) { return smoothstep((T##n)low, (T##n)high, x); }
EACH_WIDTH(SMOOTHSTEP_BY_SCALARS, double)

#define MAD_HI(n, T) BUILTIN T##n mad_hi(T##n a, T##n b, T##n c) { return mul_hi(a, b) + c; }
#define MAD_HI_OF(T, unused) EACH_SHAPE(MAD_HI, T)
EACH_INTEGER(MAD_HI_OF, )
