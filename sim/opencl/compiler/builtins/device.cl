// The work-item functions, atomics and moves of data that libclc lacks or gets wrong for this target.

// As sim/opencl/compiler/launch.cpp fills them: a 64-bit offset for each dimension, then how many dimensions there are.
#define DRIVER_REGISTER(n) uint envreg##n(void) __asm__("llvm.nvvm.read.ptx.sreg.envreg" #n);
DRIVER_REGISTER(3) DRIVER_REGISTER(4) DRIVER_REGISTER(5) DRIVER_REGISTER(6) DRIVER_REGISTER(7) DRIVER_REGISTER(8)
DRIVER_REGISTER(9)

BUILTIN size_t get_global_offset(uint dimension) {
  switch (dimension) {
    case 0: return upsample(envreg4(), envreg3());
    case 1: return upsample(envreg6(), envreg5());
    case 2: return upsample(envreg8(), envreg7());
    default: return 0;
  }
}

BUILTIN uint get_work_dim(void) { return envreg9(); }

// libclc's leaves out the offset, and its sizes are 0 beyond the third dimension, where they should be 1.
BUILTIN size_t get_global_id(uint dimension) {
  return get_group_id(dimension) * get_local_size(dimension) + get_local_id(dimension) + get_global_offset(dimension);
}

#define SIZE(name, special)                                \
  BUILTIN size_t name(uint dimension) {                    \
    switch (dimension) {                                   \
      case 0: return __nvvm_read_ptx_sreg_##special##_x(); \
      case 1: return __nvvm_read_ptx_sreg_##special##_y(); \
      case 2: return __nvvm_read_ptx_sreg_##special##_z(); \
      default: return 1;                                   \
    }                                                      \
  }
SIZE(get_local_size, ntid)
SIZE(get_num_groups, nctaid)

BUILTIN size_t get_global_size(uint dimension) { return get_num_groups(dimension) * get_local_size(dimension); }

#define ATOMIC(T, space, name, operation) \
  BUILTIN T atom_##name(volatile space T* p, T value) { return __atomic_##operation(p, value, __ATOMIC_RELAXED); }
#define ATOMICS(T, space)                                               \
  ATOMIC(T, space, add, fetch_add)                                      \
  ATOMIC(T, space, sub, fetch_sub)                                      \
  ATOMIC(T, space, min, fetch_min)                                      \
  ATOMIC(T, space, max, fetch_max)                                      \
  ATOMIC(T, space, and, fetch_and)                                      \
  ATOMIC(T, space, or, fetch_or)                                        \
  ATOMIC(T, space, xor, fetch_xor)                                      \
  ATOMIC(T, space, xchg, exchange_n)                                    \
  BUILTIN T atom_inc(volatile space T* p) { return atom_add(p, (T)1); } \
  BUILTIN T atom_dec(volatile space T* p) { return atom_sub(p, (T)1); } \
  BUILTIN T atom_cmpxchg(volatile space T* p, T expected, T value) {    \
    return __sync_val_compare_and_swap(p, expected, value);             \
  }
ATOMICS(long, global)
ATOMICS(long, local)
ATOMICS(ulong, global)
ATOMICS(ulong, local)

// A vector of three is moved as one of four.
#define MOVE_THREE(T, unused) MOVE_AS(T##3, T##4)
EACH_INTEGER(MOVE_THREE, )
MOVE_THREE(float, )
MOVE_THREE(double, )

// LLVM 19 loads sixteen chars at once even if they are not aligned.
#define LOAD_16(T, space) \
  BUILTIN T##16 vload16(size_t at, const space T* p) { return (T##16)(vload8(2 * at, p), vload8(2 * at + 1, p)); }
#define LOADS_16(T) LOAD_16(T, private) LOAD_16(T, local) LOAD_16(T, global) LOAD_16(T, constant)
LOADS_16(char)
LOADS_16(uchar)
