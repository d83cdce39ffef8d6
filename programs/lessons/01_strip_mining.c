// Strip-mining: a loop asks how many elements it may
// take, and takes that many.
//
// vsetvli is told how many are left (the AVL) and answers
// with vl. The last trip is shorter, so no scalar loop is
// needed for the remainder, and the same code runs at any
// VLEN.
//
// Try: how many trips does it make at VLEN 256? Back at
// 128, what does the vl policy "half" change?
#include <riscv_vector.h>
#include <stdio.h>

int a[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
size_t count = 10;

int main(void) {
  for (size_t i = 0, vl; i < count; i += vl) {
    vl = __riscv_vsetvl_e32m1(count - i);
    vint32m1_t x = __riscv_vle32_v_i32m1(a + i, vl);
    x = __riscv_vmul_vx_i32m1(x, 10, vl);
    __riscv_vse32_v_i32m1(a + i, x, vl);
  }
  printf("%d ... %d\n", a[0], a[9]);
}
