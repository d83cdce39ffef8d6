// Why vsetvlis can be removed: few instructions care
// about all of vl and vtype.
//
// A load or a store carries its own element width, and
// needs only the right SEW/LMUL. So three widths get by
// here with fewer settings than the naive build's one for
// each instruction.
//
// Try: compare naive placement, or the two sides of the
// compiler view. Why must each one that is left stay?
#include <riscv_vector.h>
#include <stdio.h>

int8_t in[6] = {1, -2, 3, -4, 5, -6};
int32_t out[6];
size_t count = 6;

int main(void) {
  for (size_t i = 0, vl; i < count; i += vl) {
    vl = __riscv_vsetvl_e8mf4(count - i);
    vint8mf4_t x = __riscv_vle8_v_i8mf4(in + i, vl);
    vint16mf2_t square = __riscv_vwmul_vv_i16mf2(x, x, vl);
    vint32m1_t fourth = __riscv_vwmul_vv_i32m1(square, square, vl);
    __riscv_vse32_v_i32m1(out + i, fourth, vl);
  }
  printf("%d ... %d\n", out[0], out[5]);
}
