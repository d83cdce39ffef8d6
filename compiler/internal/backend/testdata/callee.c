#include <riscv_vector.h>
#include <stdarg.h>

/* Floats overflow into integer registers, and then both onto the stack. */
double scalars(double a, double b, double c, double d, double e, double f, double g, float h, float i, _Float16 j,
               double k, int l, long m, int n, long o, int p, float q, _Float16 r, double s, int t) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * (float)j + 11 * k + 12 * l + 13 * m +
         14 * n + 15 * o + 16 * p + 17 * q + 18 * (float)r + 19 * s + 20 * t;
}

double variadic(int pairs, ...) {
  va_list args;
  va_start(args, pairs);
  double sum = 0;
  while (pairs-- > 0) {
    sum = 2 * sum + va_arg(args, int);
    sum += va_arg(args, double);
  }
  va_end(args);
  return sum;
}

/* The second mask and c fill the gap after a; e and the tuple go by reference. */
vuint8m8_t vectors(vuint8m1_t a, vbool1_t first, vuint8m4_t b, vbool1_t second, vuint8m2_t c, vuint8m8_t d, size_t vl,
                   vuint8m8_t e, vuint8m2x3_t tuple) {
  vuint8m8_t parts = __riscv_vset_v_u8m4_u8m8(e, 1, b);
  parts = __riscv_vset_v_u8m2_u8m8(parts, 1, __riscv_vadd_vv_u8m2(c, __riscv_vget_v_u8m2x3_u8m2(tuple, 2), vl / 4));
  parts = __riscv_vset_v_u8m1_u8m8(parts, 1, a);
  vuint8m8_t sum = __riscv_vadd_vv_u8m8_mu(first, d, d, parts, vl);
  return __riscv_vxor_vv_u8m8(__riscv_vsub_vv_u8m8_mu(second, sum, sum, e, vl), __riscv_vmul_vv_u8m8(d, parts, vl), vl);
}

vbool1_t odd(vuint8m8_t v, size_t vl) { return __riscv_vmsne_vx_u8m8_b1(__riscv_vand_vx_u8m8(v, 1, vl), 0, vl); }
