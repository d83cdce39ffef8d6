/* BLAS sgemm, C = alpha*A*B + beta*C, for column-major matrices with leading dimensions, four
   columns of C at a time. Prints the number of wrong elements. */
#include <riscv_vector.h>
#include <stddef.h>
#include <stdio.h>

#define M 21
#define N 7
#define K 9
#define LDA 24
#define LDB 10
#define LDC 23
static float a[K * LDA], b[N * LDB], c[N * LDC], want[N * LDC];

static inline void update(float *c, float alpha, vfloat32m4_t sum, float beta, size_t vl) {
  vfloat32m4_t scaled = __riscv_vfmul_vf_f32m4(__riscv_vle32_v_f32m4(c, vl), beta, vl);
  __riscv_vse32_v_f32m4(c, __riscv_vfmacc_vf_f32m4(scaled, alpha, sum, vl), vl);
}

__attribute__((noinline))
void kernel_sgemm(size_t m, size_t n, size_t k, float alpha, const float *a, size_t lda,
                  const float *b, size_t ldb, float beta, float *c, size_t ldc) {
  for (size_t i = 0, vl; i < m; i += vl) {
    vl = __riscv_vsetvl_e32m4(m - i);
    vfloat32m4_t zero = __riscv_vfmv_v_f_f32m4(0, vl);
    size_t j = 0;
    for (; j + 4 <= n; j += 4) {
      vfloat32m4_t s0 = zero, s1 = zero, s2 = zero, s3 = zero;
      for (size_t p = 0; p < k; p++) {
        vfloat32m4_t column = __riscv_vle32_v_f32m4(a + p * lda + i, vl);
        s0 = __riscv_vfmacc_vf_f32m4(s0, b[j * ldb + p], column, vl);
        s1 = __riscv_vfmacc_vf_f32m4(s1, b[(j + 1) * ldb + p], column, vl);
        s2 = __riscv_vfmacc_vf_f32m4(s2, b[(j + 2) * ldb + p], column, vl);
        s3 = __riscv_vfmacc_vf_f32m4(s3, b[(j + 3) * ldb + p], column, vl);
      }
      update(c + j * ldc + i, alpha, s0, beta, vl);
      update(c + (j + 1) * ldc + i, alpha, s1, beta, vl);
      update(c + (j + 2) * ldc + i, alpha, s2, beta, vl);
      update(c + (j + 3) * ldc + i, alpha, s3, beta, vl);
    }
    for (; j < n; j++) {
      vfloat32m4_t sum = zero;
      for (size_t p = 0; p < k; p++)
        sum = __riscv_vfmacc_vf_f32m4(sum, b[j * ldb + p], __riscv_vle32_v_f32m4(a + p * lda + i, vl), vl);
      update(c + j * ldc + i, alpha, sum, beta, vl);
    }
  }
}

int main(void) {
  int wrong = 0;
  for (int i = 0; i < K * LDA; i++)
    a[i] = i % 13 - 6;
  for (int i = 0; i < N * LDB; i++)
    b[i] = i % 7 - 3;
  for (int i = 0; i < N * LDC; i++)
    c[i] = want[i] = i % 10;
  for (int j = 0; j < N; j++)
    for (int i = 0; i < M; i++) {
      want[j * LDC + i] *= 0.25f;
      for (int p = 0; p < K; p++)
        want[j * LDC + i] += 3 * a[p * LDA + i] * b[j * LDB + p];
    }
  kernel_sgemm(M, N, K, 3, a, LDA, b, LDB, 0.25f, c, LDC);
  for (int i = 0; i < N * LDC; i++)
    wrong += c[i] != want[i];
  printf("gemm: %d wrong\n", wrong);
  return wrong != 0;
}
