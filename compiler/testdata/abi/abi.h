// Each shape crosses a call first, after the registers are nearly used up, and through an ellipsis.
#include <riscv_vector.h>
#include <stdarg.h>
#include <stdio.h>

// X(name, type, initialiser from n, a double that depends on every member of x)
#define SHAPES(X) \
  X(schar, signed char, -n, x) \
  X(ushort, unsigned short, -n, x) \
  X(uint, unsigned, -n, x) \
  X(single, float, n / 4.0, x) \
  X(wide, __int128, -(__int128)n << 70, x) \
  X(bytes3, struct { char c[3]; }, {LIST(n, 2, 3)}, x.c[0] + x.c[1] * 10 + x.c[2] * 100) \
  X(bytes13, struct { char c[13]; }, {{LIST(n, [7] = 2, 3, [12] = 4)}}, x.c[0] + x.c[7] * 10 + x.c[8] * 100 + x.c[12] * 1000) \
  X(float1, struct { float f; }, {n}, x.f) \
  X(float2, struct { float f[2]; }, {LIST(n, 2)}, x.f[0] + x.f[1] * 10) \
  X(float3, struct { float f[3]; }, {LIST(n, 2, 3)}, x.f[0] + x.f[1] * 10 + x.f[2] * 100) \
  X(mixed, struct { char c; struct { double d; }; }, {LIST(n, 2)}, x.c + x.d * 10) \
  X(half_double, struct { _Float16 h; struct {} none; double d; }, {LIST(n, {}, 2)}, x.h + x.d * 10) \
  X(float_bits, struct { float f; int b : 5; }, {LIST(n, -2)}, x.f + x.b * 10) \
  X(float_pointer, struct { float f; char *p; }, {LIST(n, "2")}, x.f + *x.p * 10) \
  X(packed, struct __attribute__((packed)) { char c; double d; }, {LIST(n, 2)}, x.c + x.d * 10) \
  X(float_union, union { float f; }, {n}, x.f) \
  X(aligned, struct { _Alignas(16) long a; long b; }, {LIST(n, 2)}, x.a + x.b * 10) \
  X(large, struct { long a[3]; }, {LIST(n, 2, 3)}, x.a[0] + x.a[1] * 10 + x.a[2]++ * 100) \
  X(empty, struct {}, {}, sizeof x)
#define LIST(...) __VA_ARGS__

#define SEVEN(T, p) T p##1, T p##2, T p##3, T p##4, T p##5, T p##6, T p##7
#define DECLARE(name, type, init, value) \
  typedef type name##_t; \
  name##_t make_##name(int n); \
  double first_##name(name##_t x, int after); \
  double late_##name(SEVEN(long, i), SEVEN(double, d), name##_t a, name##_t b, int between, name##_t c, float after); \
  double variadic_##name(int count, ...);
SHAPES(DECLARE)

vint32m2_t vectors(vbool16_t mask, vint8m1_t a, int n, vint32m8_t b, vint32m2x2_t pair, vint32m8_t in_memory);
