// Conversions that libclc gets wrong at the ends of a range, or for NaN, which it expects the hardware to make 0.

#define SATURATE(R, suffix, T, rounded, least, most)                                   \
  BUILTIN R convert_##R##_sat##suffix(T x) {                                           \
    return isnan(x) ? 0 : x <= (T)least ? least : x >= (T)most ? most : (R)rounded(x); \
  }                                                                                    \
  EACH_WIDTH(CONVERT_VECTOR, R, _sat##suffix, T)
#define SATURATE_FROM(R, T, ...)                                                                              \
  SATURATE(R, , T, , __VA_ARGS__) SATURATE(R, _rtz, T, , __VA_ARGS__) SATURATE(R, _rte, T, rint, __VA_ARGS__) \
  SATURATE(R, _rtp, T, ceil, __VA_ARGS__) SATURATE(R, _rtn, T, floor, __VA_ARGS__)
#define SATURATE_TO(R, ...) SATURATE_FROM(R, float, __VA_ARGS__) SATURATE_FROM(R, double, __VA_ARGS__)
SATURATE_TO(char, CHAR_MIN, CHAR_MAX) SATURATE_TO(uchar, 0, UCHAR_MAX)
SATURATE_TO(short, SHRT_MIN, SHRT_MAX) SATURATE_TO(ushort, 0, USHRT_MAX)
SATURATE_TO(int, INT_MIN, INT_MAX) SATURATE_TO(uint, 0, UINT_MAX)
SATURATE_TO(long, LONG_MIN, LONG_MAX) SATURATE_TO(ulong, 0, ULONG_MAX)

// The hardware rounds in any direction. `types` are PTX's, and `out` and `in` are the letters of their registers.
#define ROUND(R, T, suffix, rounding, types, out, in)                    \
  BUILTIN R convert_##R##suffix(T x) {                                   \
    R result;                                                            \
    __asm__("cvt." rounding types " %0, %1;" : "=" out(result) : in(x)); \
    return result;                                                       \
  }                                                                      \
  EACH_WIDTH(CONVERT_VECTOR, R, suffix, T)
#define ROUND_DIRECTED(R, T, ...) \
  ROUND(R, T, _rtz, "rz", __VA_ARGS__) ROUND(R, T, _rtp, "rp", __VA_ARGS__) ROUND(R, T, _rtn, "rm", __VA_ARGS__)
ROUND_DIRECTED(float, int, ".f32.s32", "f", "r")
ROUND_DIRECTED(float, uint, ".f32.u32", "f", "r")
ROUND_DIRECTED(float, long, ".f32.s64", "f", "l")
ROUND_DIRECTED(float, ulong, ".f32.u64", "f", "l")
ROUND_DIRECTED(float, double, ".f32.f64", "f", "d")
ROUND_DIRECTED(double, long, ".f64.s64", "d", "l")
ROUND_DIRECTED(double, ulong, ".f64.u64", "d", "l")
