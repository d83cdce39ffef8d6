#include <riscv_vector.h>
#include <stdio.h>

double scalars(double, double, double, double, double, double, double, float, float, _Float16, double, int, long, int,
               long, int, float, _Float16, double, int);
double variadic(int, ...);
vuint8m8_t vectors(vuint8m1_t, vbool1_t, vuint8m4_t, vbool1_t, vuint8m2_t, vuint8m8_t, size_t, vuint8m8_t, vuint8m2x3_t);
vbool1_t odd(vuint8m8_t, size_t);

static unsigned char in[1024], out[1024];

int main(void) {
  printf("%g\n", scalars(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, -12, 13, 14, 15, 16, 17, 18, 19, -20));
  printf("%g\n", variadic(6, 1, .5, 2, .25, 3, .125, 4, 4., 5, 5., 6, 6.));
  for (int i = 0; i < 1024; i++)
    in[i] = i * i / 7;
  size_t vl = __riscv_vsetvlmax_e8m8();
  /* These two live across calls in registers that the callee must preserve. */
  vuint8m8_t d = __riscv_vle8_v_u8m8(in, vl);
  vuint8m4_t b = __riscv_vle8_v_u8m4(in + 1, vl / 2);
  vuint8m8_t r = vectors(__riscv_vle8_v_u8m1(in + 2, vl / 8), odd(d, vl), b, __riscv_vlm_v_b1(in + 3, vl),
                         __riscv_vle8_v_u8m2(in + 4, vl / 4), d, vl, __riscv_vle8_v_u8m8(in + 5, vl),
                         __riscv_vlseg3e8_v_u8m2x3(in + 6, vl / 4));
  __riscv_vse8_v_u8m8(out, __riscv_vadd_vv_u8m8(r, d, vl), vl);
  __riscv_vse8_v_u8m4(out + vl, b, vl / 2);
  for (size_t i = 0; i < vl + vl / 2; i++)
    printf("%02x", out[i]);
  return 0;
}
