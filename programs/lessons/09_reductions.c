// Reductions: add lane by lane inside the loop, and
// across the lanes only once, after it.
//
// A reduction writes lane 0 alone. The running sums need
// _tu, because the last trip is short and the lanes that
// it leaves out still count.
//
// Try: use __riscv_vfadd_vv_f32m1(sums, x, vl) instead.
// What is the sum under each agnostic fill?
#include <riscv_vector.h>
#include <stdio.h>

float a[6] = {0.5, 1, 1.5, 2, 2.5, 3};
size_t count = 6;

int main(void) {
  size_t vlmax = __riscv_vsetvlmax_e32m1();
  vfloat32m1_t zero = __riscv_vfmv_v_f_f32m1(0, vlmax), sums = zero;
  for (size_t i = 0, vl; i < count; i += vl) {
    vl = __riscv_vsetvl_e32m1(count - i);
    vfloat32m1_t x = __riscv_vle32_v_f32m1(a + i, vl);
    sums = __riscv_vfadd_vv_f32m1_tu(sums, sums, x, vl);
  }
  vfloat32m1_t total = __riscv_vfredosum_vs_f32m1_f32m1(sums, zero, vlmax);
  printf("sum: %g\n", __riscv_vfmv_f_s_f32m1_f32(total));
}
