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

// Only the last product can be rounded: a step down leaves 53 binades spare.
BUILTIN double ldexp(double x, int n) {
  for (n = clamp(n, -2200, 2200); n > 1023; n -= 1023) x *= 0x1p1023;
  for (; n < -1022; n += 969) x *= 0x1p-969;
  return x * as_double((long)(n + 1023) << 52);
}
BUILTIN float ldexp(float x, int n) { return ldexp((double)x, clamp(n, -300, 300)); }
EACH_WIDTH(VECTOR_2, float, ldexp, float, int) EACH_WIDTH(VECTOR_2, double, ldexp, double, int)
#define LDEXP_BY_SCALAR(n, T) BUILTIN T##n ldexp(T##n x, int power) { return ldexp(x, (int##n)power); }
EACH_WIDTH(LDEXP_BY_SCALAR, float) EACH_WIDTH(LDEXP_BY_SCALAR, double)

// libclc's are far off for some floats, or flush subnormal ones.
FLOAT_1(erfc, erfc((double)x))
FLOAT_1(lgamma, lgamma((double)x))
FLOAT_1(tgamma, tgamma((double)x))
FLOAT_2(fmod, fmod((double)x, (double)y))
FLOAT_2(remainder, remainder((double)x, (double)y))
#define REMQUO(n, space)                                                                   \
  BUILTIN float##n remquo(float##n x, float##n y, space int##n* quotient) {                \
    return convert_float##n(remquo(convert_double##n(x), convert_double##n(y), quotient)); \
  }
EACH_SHAPE(REMQUO, private) EACH_SHAPE(REMQUO, local) EACH_SHAPE(REMQUO, global)

#define DOUBLE_1(name, value) \
  BUILTIN double name(double x) { return value; } EACH_WIDTH(VECTOR_1, double, name, double)

// For NaN, libclc's read far outside their tables. Above 709, e^x overflows though half of it may not.
static double half_of_exp(double x) { return x < 709 ? exp(x) / 2 : exp(x / 2) / 2 * exp(x / 2); }
static double sinh_from_expm1(double e) { return (e + e / (e + 1)) / 2; }
DOUBLE_1(cosh, half_of_exp(fabs(x)) + 0.25 / half_of_exp(fabs(x)))
DOUBLE_1(sinh, copysign(fabs(x) < 709 ? sinh_from_expm1(expm1(fabs(x))) : half_of_exp(fabs(x)), x))

// libclc's is exp(lgamma(x)), which is accurate only where lgamma is small. From 12 up this is Stirling's series, and
// below that the recurrence leads to between 1 and 2.
static double gamma_of_positive(double x) {
  if (x < 12) {
    double product = x < 1 ? 1 / x++ : 1;
    while (x > 2) product *= --x;
    return product * exp(lgamma(x));
  }
  if (x > 172) return INFINITY;
  const double w = 1 / (x * x);
  const double series =
      1 / 12.0 - w * (1 / 360.0 - w * (1 / 1260.0 - w * (1 / 1680.0 - w * (1 / 1188.0 - w * 691 / 360360))));
  const double root = pow(x, x / 2 - 0.25);
  return root * exp(-x) * sqrt(2 * M_PI) * exp(series / x) * root;
}
static double gamma_of_negative(double x) {
  return x == floor(x) ? NAN : M_PI / sinpi(x) / -x / gamma_of_positive(-x);
}
DOUBLE_1(tgamma, fabs(x) < 0x1p-60 ? 1 / x : x < 0 ? gamma_of_negative(x) : gamma_of_positive(x))

#define SMOOTHSTEP_BY_SCALARS(n, T) \
  BUILTIN T##n smoothstep(T low, T high, T##n x) { return smoothstep((T##n)low, (T##n)high, x); }
EACH_WIDTH(SMOOTHSTEP_BY_SCALARS, double)

#define MAD_HI(n, T) BUILTIN T##n mad_hi(T##n a, T##n b, T##n c) { return mul_hi(a, b) + c; }
#define MAD_HI_OF(T, unused) EACH_SHAPE(MAD_HI, T)
EACH_INTEGER(MAD_HI_OF, )
