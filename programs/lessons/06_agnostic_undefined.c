// Agnostic against undefined: an intrinsic without _tu
// promises less than the hardware's ta does.
//
// An agnostic lane is its old value or all ones. But a
// plain intrinsic has no old value: the compiler picks
// any register for the result, so its tail is undefined
// and may hold anything.
//
// Try: the first tail is neither x's 7 nor -1. Whose
// value is it? What is it under naive vsetvli placement?
#include <riscv_vector.h>
#include <stdio.h>

int sevens[4] = {7, 7, 7, 7}, plain[4], kept[4];

int main(void) {
  vint32m1_t x = __riscv_vle32_v_i32m1(sevens, 4);
  vint32m1_t y = __riscv_vadd_vx_i32m1(x, 1, 2);
  __riscv_vse32_v_i32m1(plain, y, 4);  // wrong
  vint32m1_t z = __riscv_vadd_vx_i32m1_tu(x, x, 1, 2);
  __riscv_vse32_v_i32m1(kept, z, 4);
  printf("undefined tail: %d\n", plain[3]);
  printf("undisturbed tail: %d\n", kept[3]);
}
