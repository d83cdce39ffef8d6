/* BLAS saxpy, y += alpha*x, with increments. Prints the number of wrong elements. */
#include <riscv_vector.h>
#include <stddef.h>
#include <stdio.h>

#define SIZE 400
static float x[SIZE], y[SIZE], want[SIZE];

__attribute__((noinline))
void kernel_saxpy(size_t n, float alpha, const float *x, ptrdiff_t incx, float *y, ptrdiff_t incy) {
  ptrdiff_t xstride = incx * (ptrdiff_t)sizeof *x, ystride = incy * (ptrdiff_t)sizeof *y;
  for (size_t vl; n > 0; n -= vl, x += vl * incx, y += vl * incy) {
    vl = __riscv_vsetvl_e32m8(n);
    vfloat32m8_t vx = __riscv_vlse32_v_f32m8(x, xstride, vl);
    vfloat32m8_t vy = __riscv_vlse32_v_f32m8(y, ystride, vl);
    __riscv_vsse32_v_f32m8(y, ystride, __riscv_vfmacc_vf_f32m8(vy, alpha, vx, vl), vl);
  }
}

int main(void) {
  int wrong = 0;
  for (int n = 0; n <= 120; n += 40) {
    int incx = 1 + n % 3, incy = 3 - n % 3;
    for (int i = 0; i < SIZE; i++) {
      x[i] = i % 17 - 8;
      y[i] = want[i] = i % 5;
    }
    for (int i = 0; i < n; i++)
      want[i * incy] += 0.5f * x[i * incx];
    kernel_saxpy(n, 0.5f, x, incx, y, incy);
    for (int i = 0; i < SIZE; i++)
      wrong += y[i] != want[i];
  }
  printf("axpy: %d wrong\n", wrong);
  return wrong != 0;
}
