/* BLAS dsdot: a dot product of floats, summed as doubles. Prints the number of wrong results. */
#include <riscv_vector.h>
#include <stddef.h>
#include <stdio.h>

#define SIZE 400
static float x[SIZE], y[SIZE];

__attribute__((noinline))
double kernel_dsdot(size_t n, const float *x, ptrdiff_t incx, const float *y, ptrdiff_t incy) {
  size_t vlmax = __riscv_vsetvlmax_e64m8();
  vfloat64m8_t sums = __riscv_vfmv_v_f_f64m8(0, vlmax);
  for (size_t vl; n > 0; n -= vl, x += vl * incx, y += vl * incy) {
    vl = __riscv_vsetvl_e32m4(n);
    vfloat32m4_t vx = __riscv_vlse32_v_f32m4(x, incx * (ptrdiff_t)sizeof *x, vl);
    vfloat32m4_t vy = __riscv_vlse32_v_f32m4(y, incy * (ptrdiff_t)sizeof *y, vl);
    sums = __riscv_vfwmacc_vv_f64m8_tu(sums, vx, vy, vl);
  }
  vfloat64m1_t total = __riscv_vfredusum_vs_f64m8_f64m1(sums, __riscv_vfmv_s_f_f64m1(0, 1), vlmax);
  return __riscv_vfmv_f_s_f64m1_f64(total);
}

int main(void) {
  int wrong = 0;
  for (int i = 0; i < SIZE; i++) {
    x[i] = i % 17 - 8;
    y[i] = i % 11 * 0.25f;
  }
  for (int n = 0; n <= 130; n += 13) {
    int incx = 1 + n % 3, incy = 1 + n % 2;
    double want = 0;
    for (int i = 0; i < n; i++)
      want += (double)x[i * incx] * y[i * incy];
    wrong += kernel_dsdot(n, x, incx, y, incy) != want;
  }
  printf("dot: %d wrong\n", wrong);
  return wrong != 0;
}
