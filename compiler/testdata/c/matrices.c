// Loops whose accesses the optimiser reorders after a test for overlap. Each runs with its operands at every
// distance in one array, so that both sides of every bound are tried.
#include <riscv_vector.h>
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline)) void
enum { SIZE = 256, MIDDLE = SIZE / 2 };
static uint32_t pool[SIZE], sum;

APART pack(long columns, size_t vl, const uint32_t *from, long stride, uint32_t *to) {
  for (long i = 0; i < columns; i++, to += vl)
    __riscv_vse32(to, __riscv_vlse32_v_u32m1(from + i, 4 * stride, vl), vl);
}

APART unpack(long columns, size_t vl, uint32_t *to, long stride, const uint32_t *from) {
  for (long i = 0; i < columns; i++, from -= vl)
    __riscv_vsse32(to + i, 4 * stride, __riscv_vle32_v_u32m2(from, vl), vl);
}

APART update(long columns, size_t vl, uint32_t *matrix, long stride, const uint32_t *factors) {
  for (long i = 0; i < columns; i++) {
    vuint32m1_t column = __riscv_vlse32_v_u32m1(matrix + i, 4 * stride, vl);
    __riscv_vsse32(matrix + i, 4 * stride, __riscv_vmul(column, 2 * factors[i] + 3, vl), vl);
  }
}

APART rows(long count, size_t length, const uint32_t *row, long stride, uint32_t *results) {
  size_t all = __riscv_vsetvlmax_e32m1();
  for (long j = 0; j < count; j++, row++) {
    vuint32m1_t sums = __riscv_vmv_v_x_u32m1(0, all);
    for (size_t i = 0, vl; i < length; i += vl) {
      vl = __riscv_vsetvl_e32m1(length - i);
      sums = __riscv_vadd_tu(sums, sums, __riscv_vlse32_v_u32m1(row + i * stride, 4 * stride, vl), vl);
    }
    results[j / 2] += 3 * __riscv_vmv_x(__riscv_vredsum(sums, __riscv_vmv_s_x_u32m1(0, 1), all));
  }
}

static void restart(void) {
  for (int i = 0; i < SIZE; i++) {
    sum = sum * 31 + pool[i];
    pool[i] = (i + 1) * 2654435761u;
  }
}

#define TRY(kernel)                                                              \
  for (int s = 0; s < 6; s++) {                                                  \
    static const int strides[] = {1, 3, -3, 7, 8, -12};                          \
    for (int distance = -48; distance <= 48; distance++) {                       \
      kernel(8 + s / 2, 3, pool + MIDDLE, strides[s], pool + MIDDLE + distance); \
      restart();                                                                 \
    }                                                                            \
  }                                                                              \
  printf(#kernel " %08x\n", sum)

int main(void) {
  TRY(pack);
  TRY(unpack);
  TRY(update);
  TRY(rows);
}
