// Vector types as values: variables, arguments, results, pointers and selections.
#include <riscv_vector.h>
#include <stdio.h>

typedef vint32m2_t lanes;
enum { N = 8 };

static void show(lanes v) {
  int32_t out[N];
  __riscv_vse32(out, v, N);
  for (int i = 0; i < N; i++) printf("%d%c", out[i], i + 1 < N ? ' ' : '\n');
}

static __attribute__((noinline)) void divide(lanes v, vbool16_t mask, lanes *quotient, lanes *rest) {
  *quotient = __riscv_vdiv_mu(mask, v, v, 3, N);
  *rest = __riscv_vrem(v, 3, N);
}

static __attribute__((noinline)) vint32m2x2_t swap(vint32m2x2_t pair) {
  return __riscv_vcreate_v_i32m2x2(__riscv_vget_i32m2(pair, 1), __riscv_vget_i32m2(pair, 0));
}

#define ADD(a, b) _Generic((a), vint32m2_t: __riscv_vadd_vv_i32m2(a, b, N), default: 0)
#define TWICE(v) ({ __typeof__(v) t = (v); ADD(t, t); })

int main(int argc, char **argv) {
  const lanes index = __riscv_vreinterpret_i32m2(__riscv_vid_v_u32m2(N));
  lanes a, b = {TWICE(index)};
  divide(b, __riscv_vmsgt(index, 3, N), &a, &b);
  show(a), show(argc > 1 ? a : b);
  vint32m2x2_t (*function)(vint32m2x2_t) = swap;
  show(__riscv_vget_i32m2(function(__riscv_vcreate_v_i32m2x2(a, index)), 0));
  show(__riscv_vaadd(a, 1, __RISCV_VXRM_RDN, N));

  _Float16 halves[N] = {1.5, 2.25};
  vfloat16m1_t h = __riscv_vfmul(__riscv_vle16_v_f16m1(halves, N), 2, N);
  show(__riscv_vfwcvt_x(h, __RISCV_FRM_RUP, N));
}
