/* BLAS dgemv, y = alpha*A*x + beta*y, for a column-major A whose columns lie lda apart.
   Prints the number of wrong elements. */
#include <riscv_vector.h>
#include <stddef.h>
#include <stdio.h>

#define M 37
#define N 11
#define MAX_LDA 45
static double a[N * MAX_LDA], x[2 * N], y[M + 1], want[M + 1];

__attribute__((noinline))
void kernel_dgemv(size_t m, size_t n, double alpha, const double *a, size_t lda,
                  const double *x, size_t incx, double beta, double *y) {
  for (size_t i = 0, vl; i < m; i += vl) {
    vl = __riscv_vsetvl_e64m8(m - i);
    vfloat64m8_t scaled = __riscv_vfmul_vf_f64m8(__riscv_vle64_v_f64m8(y + i, vl), beta, vl);
    vfloat64m8_t sum = __riscv_vfmv_v_f_f64m8(0, vl);
    for (size_t j = 0; j < n; j++)
      sum = __riscv_vfmacc_vf_f64m8(sum, x[j * incx], __riscv_vle64_v_f64m8(a + j * lda + i, vl), vl);
    __riscv_vse64_v_f64m8(y + i, __riscv_vfmacc_vf_f64m8(scaled, alpha, sum, vl), vl);
  }
}

int main(void) {
  int wrong = 0;
  for (int i = 0; i < N * MAX_LDA; i++)
    a[i] = i % 23 - 11;
  for (int j = 0; j < 2 * N; j++)
    x[j] = j % 7 - 2;
  for (int lda = M; lda <= MAX_LDA; lda += 4) {
    for (int i = 0; i <= M; i++)
      y[i] = want[i] = i % 9;
    for (int i = 0; i < M; i++) {
      want[i] *= 0.5;
      for (int j = 0; j < N; j++)
        want[i] += 2 * a[j * lda + i] * x[2 * j];
    }
    kernel_dgemv(M, N, 2, a, lda, x, 2, 0.5, y);
    for (int i = 0; i <= M; i++)
      wrong += y[i] != want[i];
  }
  printf("gemv: %d wrong\n", wrong);
  return wrong != 0;
}
