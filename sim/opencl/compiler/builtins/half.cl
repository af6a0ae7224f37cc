// cl_khr_fp16, of which libclc has nothing for this target. Most functions are those of float, rounded.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Conversions. A float holds every half, and every integer that does not overflow one.
#define TO_HALF(suffix, rounding)                             \
  ROUND(half, float, suffix, rounding, ".f16.f32", "h", "f")  \
  ROUND(half, double, suffix, rounding, ".f16.f64", "h", "d") \
  EACH_INTEGER(TO_HALF_FROM, suffix) TO_HALF_FROM(half, suffix)
#define TO_HALF_FROM(T, suffix) CONVERT_THROUGH_FLOAT(half, suffix, T)
#define CONVERT_THROUGH_FLOAT(R, suffix, T)                                    \
  BUILTIN R convert_##R##suffix(T x) { return convert_##R##suffix((float)x); } \
  EACH_WIDTH(CONVERT_VECTOR, R, suffix, T)
#define FROM_HALF(R, saturate)                   \
  CONVERT_THROUGH_FLOAT(R, saturate, half)       \
  CONVERT_THROUGH_FLOAT(R, saturate##_rte, half) \
  CONVERT_THROUGH_FLOAT(R, saturate##_rtz, half) \
  CONVERT_THROUGH_FLOAT(R, saturate##_rtp, half) \
  CONVERT_THROUGH_FLOAT(R, saturate##_rtn, half)
TO_HALF(, "rn") TO_HALF(_rte, "rn") TO_HALF(_rtz, "rz") TO_HALF(_rtp, "rp") TO_HALF(_rtn, "rm")
EACH_INTEGER(FROM_HALF, ) EACH_INTEGER(FROM_HALF, _sat) FROM_HALF(float, ) FROM_HALF(double, )

#define WIDE(n, x) convert_float##n(x)

// Functions of halves, each for every shape.
#define OF_1(n, name) BUILTIN half##n name(half##n a) { return convert_half##n(name(WIDE(n, a))); }
#define OF_2(n, name) \
  BUILTIN half##n name(half##n a, half##n b) { return convert_half##n(name(WIDE(n, a), WIDE(n, b))); }
#define OF_3(n, name)                                                 \
  BUILTIN half##n name(half##n a, half##n b, half##n c) {             \
    return convert_half##n(name(WIDE(n, a), WIDE(n, b), WIDE(n, c))); \
  }
#define WITH_INT(n, name) BUILTIN half##n name(half##n a, int##n b) { return convert_half##n(name(WIDE(n, a), b)); }
#define ONE(name) EACH_SHAPE(OF_1, name)
#define TWO(name) EACH_SHAPE(OF_2, name)
#define THREE(name) EACH_SHAPE(OF_3, name)
ONE(acos) ONE(acosh) ONE(acospi) ONE(asin) ONE(asinh) ONE(asinpi) ONE(atan) ONE(atanh) ONE(atanpi) ONE(cbrt) ONE(ceil)
ONE(cos) ONE(cosh) ONE(cospi) ONE(degrees) ONE(erf) ONE(erfc) ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) ONE(fabs)
ONE(floor) ONE(lgamma) ONE(log) ONE(log2) ONE(log10) ONE(log1p) ONE(logb) ONE(radians) ONE(rint) ONE(round) ONE(rsqrt)
ONE(sign) ONE(sin) ONE(sinh) ONE(sinpi) ONE(sqrt) ONE(tan) ONE(tanh) ONE(tanpi) ONE(tgamma) ONE(trunc)
TWO(atan2) TWO(atan2pi) TWO(copysign) TWO(fdim) TWO(fmax) TWO(fmin) TWO(fmod) TWO(hypot) TWO(max) TWO(maxmag) TWO(min)
TWO(minmag) TWO(pow) TWO(powr) TWO(remainder) TWO(step)
THREE(clamp) THREE(mix) THREE(smoothstep)
EACH_SHAPE(WITH_INT, ldexp) EACH_SHAPE(WITH_INT, pown) EACH_SHAPE(WITH_INT, rootn)

// Those that depend on the format.
BUILTIN half fma(half a, half b, half c) { return __builtin_fmaf16(a, b, c); }
BUILTIN half mad(half a, half b, half c) { return fma(a, b, c); }
BUILTIN half nan(ushort code) { return as_half((ushort)(code | 0x7e00)); }
BUILTIN int isnormal(half a) { return isfinite(a) && fabs(a) >= HALF_MIN; }
BUILTIN half nextafter(half from, half to) {
  if (isunordered(from, to) || from == to) return isnan(from) ? from : to;
  if (from == 0) return copysign(as_half((short)1), to);
  return as_half((short)(as_short(from) + ((from < to) == (from > 0) ? 1 : -1)));
}
EACH_WIDTH(VECTOR_3, half, fma, half) EACH_WIDTH(VECTOR_3, half, mad, half) EACH_WIDTH(VECTOR_1, half, nan, ushort)
EACH_WIDTH(VECTOR_2, half, nextafter, half, half)

// Tests. A vector's truth is -1.
#define TEST_VECTOR_1(n, name) BUILTIN short##n name(half##n a) MEMBERWISE(n, short, -name(a[i]))
#define TEST_VECTOR_2(n, name) BUILTIN short##n name(half##n a, half##n b) MEMBERWISE(n, short, -name(a[i], b[i]))
#define TEST_1(name) BUILTIN int name(half a) { return name((float)a); } EACH_WIDTH(TEST_VECTOR_1, name)
#define TEST_2(name) \
  BUILTIN int name(half a, half b) { return name((float)a, (float)b); } EACH_WIDTH(TEST_VECTOR_2, name)
TEST_1(isfinite) TEST_1(isinf) TEST_1(isnan) TEST_1(signbit) EACH_WIDTH(TEST_VECTOR_1, isnormal)
TEST_2(isequal) TEST_2(isnotequal) TEST_2(isgreater) TEST_2(isgreaterequal) TEST_2(isless) TEST_2(islessequal)
TEST_2(islessgreater) TEST_2(isordered) TEST_2(isunordered)

// Those with a second result.
#define WITH_HALF_RESULT(n, space, name, most)             \
  BUILTIN half##n name(half##n a, space half##n* second) { \
    float##n wide;                                         \
    const float##n first = name(WIDE(n, a), &wide);        \
    *second = convert_half##n(wide);                       \
    return convert_half##n(first > most ? most : first);   \
  }
#define WITH_RESULTS(n, space)                                                                                    \
  WITH_HALF_RESULT(n, space, fract, 0x1.ffcp-1f)                                                                  \
  WITH_HALF_RESULT(n, space, modf, INFINITY)                                                                      \
  WITH_HALF_RESULT(n, space, sincos, INFINITY)                                                                    \
  BUILTIN half##n frexp(half##n a, space int##n* power) { return convert_half##n(frexp(WIDE(n, a), power)); }     \
  BUILTIN half##n lgamma_r(half##n a, space int##n* sign) { return convert_half##n(lgamma_r(WIDE(n, a), sign)); } \
  BUILTIN half##n remquo(half##n a, half##n b, space int##n* quotient) {                                          \
    return convert_half##n(remquo(WIDE(n, a), WIDE(n, b), quotient));                                             \
  }
EACH_SHAPE(WITH_RESULTS, private) EACH_SHAPE(WITH_RESULTS, local) EACH_SHAPE(WITH_RESULTS, global)

// Those that take scalars beside a vector.
#define WITH_SCALARS(n, unused)                                                       \
  BUILTIN half##n fmax(half##n a, half b) { return fmax(a, (half##n)b); }             \
  BUILTIN half##n fmin(half##n a, half b) { return fmin(a, (half##n)b); }             \
  BUILTIN half##n max(half##n a, half b) { return max(a, (half##n)b); }               \
  BUILTIN half##n min(half##n a, half b) { return min(a, (half##n)b); }               \
  BUILTIN half##n step(half edge, half##n a) { return step((half##n)edge, a); }       \
  BUILTIN half##n mix(half##n a, half##n b, half c) { return mix(a, b, (half##n)c); } \
  BUILTIN half##n clamp(half##n a, half low, half high) { return clamp(a, (half##n)low, (half##n)high); }
EACH_WIDTH(WITH_SCALARS, ) EACH_WIDTH(LDEXP_BY_SCALAR, half) EACH_WIDTH(SMOOTHSTEP_BY_SCALARS, half)

#define GEOMETRY(n)                                                                        \
  OF_1(n, normalize)                                                                       \
  BUILTIN half length(half##n a) { return length(WIDE(n, a)); }                            \
  BUILTIN half distance(half##n a, half##n b) { return distance(WIDE(n, a), WIDE(n, b)); } \
  BUILTIN half dot(half##n a, half##n b) { return dot(WIDE(n, a), WIDE(n, b)); }
GEOMETRY() GEOMETRY(2) GEOMETRY(3) GEOMETRY(4) OF_2(3, cross) OF_2(4, cross)

// Those that only move bits, and ilogb.
#define BITS(n, x) as_short##n(x)
#define MOVES(n, unused)                                                                                             \
  MOVE_AS(half##n, short##n)                                                                                         \
  BUILTIN int##n ilogb(half##n a) { return ilogb(WIDE(n, a)); }                                                      \
  BUILTIN half##n bitselect(half##n a, half##n b, half##n c) {                                                       \
    return as_half##n(bitselect(BITS(n, a), BITS(n, b), BITS(n, c)));                                                \
  }                                                                                                                  \
  BUILTIN half##n select(half##n a, half##n b, short##n c) { return as_half##n(select(BITS(n, a), BITS(n, b), c)); } \
  BUILTIN half##n select(half##n a, half##n b, ushort##n c) { return select(a, b, BITS(n, c)); }
EACH_SHAPE(MOVES, )

#define LOAD(n, space) \
  BUILTIN half##n vload##n(size_t at, const space half* p) { return as_half##n(vload##n(at, (const space short*)p)); }
#define LOAD_AND_STORE(n, space) \
  LOAD(n, space)                 \
  BUILTIN void vstore##n(half##n a, size_t at, space half* p) { vstore##n(BITS(n, a), at, (space short*)p); }
EACH_WIDTH(LOAD, constant)
EACH_WIDTH(LOAD_AND_STORE, private) EACH_WIDTH(LOAD_AND_STORE, local) EACH_WIDTH(LOAD_AND_STORE, global)

#define SHUFFLE(m, n)                                                                                  \
  BUILTIN half##n shuffle(half##m a, ushort##n mask) { return as_half##n(shuffle(BITS(m, a), mask)); } \
  BUILTIN half##n shuffle2(half##m a, half##m b, ushort##n mask) {                                     \
    return as_half##n(shuffle2(BITS(m, a), BITS(m, b), mask));                                         \
  }
#define SHUFFLES(m) SHUFFLE(m, 2) SHUFFLE(m, 4) SHUFFLE(m, 8) SHUFFLE(m, 16)
SHUFFLES(2) SHUFFLES(4) SHUFFLES(8) SHUFFLES(16)
