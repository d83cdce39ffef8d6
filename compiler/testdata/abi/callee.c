#include "abi.h"

// Narrow types are promoted on their way through an ellipsis.
#define PROMOTED(T) __typeof__(_Generic((T){}, signed char: 0, unsigned short: 0, float: 0.0, default: (T){}))

#define DEFINE(name, type, init, value) \
  name##_t make_##name(int n) { name##_t x = init; return x; } \
  double first_##name(name##_t x, int after) { return (value) + after; } \
  double late_##name(SEVEN(long, i), SEVEN(double, d), name##_t a, name##_t b, int between, name##_t c, float after) { \
    return first_##name(a, i7) + first_##name(b, d7) * 3 + first_##name(c, between) * 7 + after; \
  } \
  double variadic_##name(int count, ...) { \
    va_list list, copy; \
    va_start(list, count); \
    va_copy(copy, list); \
    double sum = 0; \
    while (count--) { \
      name##_t x = va_arg(copy, PROMOTED(name##_t)); \
      sum = sum * 3 + first_##name(x, va_arg(copy, int)); \
    } \
    va_end(copy), va_end(list); \
    return sum; \
  }
SHAPES(DEFINE)

vint32m2_t vectors(vbool16_t mask, vint8m1_t a, int n, vint32m8_t b, vint32m2x2_t pair, vint32m8_t in_memory) {
  vint32m2_t sum = __riscv_vget_i32m2(__riscv_vadd(b, in_memory, n), 0);
  sum = __riscv_vadd(sum, __riscv_vsext_vf4(__riscv_vlmul_trunc_i8mf2(a), n), n);
  return __riscv_vadd_mu(mask, sum, sum, __riscv_vget_i32m2(pair, 1), n);
}
