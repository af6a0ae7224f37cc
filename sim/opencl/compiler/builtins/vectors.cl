// What the other files here share. OpenCL C has no templates, so macros make a function for each type and width.
// Whatever these files define replaces libclc's function with the same signature.

#define BUILTIN __attribute__((overloadable, always_inline))

#define EACH_WIDTH(define, ...) \
  define(2, __VA_ARGS__) define(3, __VA_ARGS__) define(4, __VA_ARGS__) define(8, __VA_ARGS__) define(16, __VA_ARGS__)
// The scalar, whose width is empty, and the vectors.
#define EACH_SHAPE(define, ...) define(, __VA_ARGS__) EACH_WIDTH(define, __VA_ARGS__)

#define EACH_INTEGER(define, ...)                                                                             \
  define(char, __VA_ARGS__) define(uchar, __VA_ARGS__) define(short, __VA_ARGS__) define(ushort, __VA_ARGS__) \
  define(int, __VA_ARGS__) define(uint, __VA_ARGS__) define(long, __VA_ARGS__) define(ulong, __VA_ARGS__)

// The body of a function that returns the vector whose member i is `value`.
#define MEMBERWISE(n, T, value)                                      \
  {                                                                  \
    T##n result;                                                     \
    _Pragma("unroll") for (int i = 0; i < n; ++i) result[i] = value; \
    return result;                                                   \
  }

// Vector forms of a scalar function whose result is an R.
#define VECTOR_1(n, R, name, A) BUILTIN R##n name(A##n a) MEMBERWISE(n, R, name(a[i]))
#define VECTOR_2(n, R, name, A, B) BUILTIN R##n name(A##n a, B##n b) MEMBERWISE(n, R, name(a[i], b[i]))
#define VECTOR_3(n, R, name, A) BUILTIN R##n name(A##n a, A##n b, A##n c) MEMBERWISE(n, R, name(a[i], b[i], c[i]))

#define CONVERT_VECTOR(n, R, suffix, T) \
  BUILTIN R##n convert_##R##n##suffix(T##n x) MEMBERWISE(n, R, convert_##R##suffix(x[i]))

// Copies and prefetches of a type S, which are those of a type T of the same size.
#define COPY_BETWEEN(S, T, to, from)                                                                   \
  BUILTIN event_t async_work_group_copy(to S* d, const from S* s, size_t count, event_t event) {       \
    return async_work_group_copy((to T*)d, (const from T*)s, count, event);                            \
  }                                                                                                    \
  BUILTIN event_t async_work_group_strided_copy(to S* d, const from S* s, size_t count, size_t stride, \
                                                event_t event) {                                       \
    return async_work_group_strided_copy((to T*)d, (const from T*)s, count, stride, event);            \
  }
#define MOVE_AS(S, T)               \
  COPY_BETWEEN(S, T, local, global) \
  COPY_BETWEEN(S, T, global, local) \
  BUILTIN void prefetch(const global S* p, size_t count) { prefetch((const global T*)p, count); }
