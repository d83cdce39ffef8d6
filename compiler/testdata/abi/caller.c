#include "abi.h"

#define CALL(name, type, init, value) { \
    name##_t a = make_##name(1), b = make_##name(5), c = make_##name(9); \
    printf(#name " %.17g", first_##name(a, 1)); \
    printf(" %.17g", late_##name(1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 4, 5, 6, 8, a, b, 11, c, 0.5)); \
    printf(" %.17g\n", variadic_##name(4, a, 1, b, 2, c, 3, a, 4)); \
  }

int main(void) {
  SHAPES(CALL)

  vint32m2_t index = __riscv_vreinterpret_i32m2(__riscv_vid_v_u32m2(4));
  vint32m2_t v = vectors(__riscv_vmsgt(index, 1, 4), __riscv_vmv_v_x_i8m1(-1, 4), 4, __riscv_vmv_v_x_i32m8(20, 4),
                         __riscv_vcreate_v_i32m2x2(__riscv_vmv_v_x_i32m2(0, 4), index), __riscv_vmv_v_x_i32m8(300, 4));
  int32_t out[4];
  __riscv_vse32(out, __riscv_vadd(v, index, 4), 4);
  printf("vectors %d %d %d %d\n", out[0], out[1], out[2], out[3]);
}
