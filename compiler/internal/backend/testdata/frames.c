#include <riscv_vector.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))

APART int large(int x) {
  volatile int near[2], far[100000];
  near[1] = x;
  far[511] = 2 * x;
  far[99999] = 3 * x;
  return near[1] + far[511] + far[99999];
}

APART void aligned(int x) {
  _Alignas(256) volatile char line[3000];
  volatile uintptr_t address = (uintptr_t)line;
  line[2999] = x;
  printf("aligned %d %d\n", (int)(address % 256), line[2999]);
}

APART long ten(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
  return a + b + c + d + e + f + g + h + i + j;
}

/* A spilled vector, an array of variable length and arguments on the stack, in one frame. */
APART long dynamic(int n) {
  volatile long numbers[n];
  vint64m2_t kept = __riscv_vmv_v_x_i64m2(100 * n, 1);
  for (int i = 0; i < n; i++)
    numbers[i] = i;
  long sum = ten(n, n, n, n, n, n, n, n, 30 - n, 210 - n);
  for (int i = 0; i < n; i++)
    sum += numbers[i] + 1;
  return sum + __riscv_vmv_x_s_i64m2_i64(kept);
}

APART double variadic(int n, ...) {
  volatile char padding[4000];
  va_list args;
  va_start(args, n);
  double sum = padding[0] = 0;
  while (n-- > 0)
    sum += va_arg(args, int);
  sum += va_arg(args, double);
  va_end(args);
  return sum;
}

int main(void) {
  printf("large %d\n", large(1));
  aligned(7);
  printf("dynamic %ld\n", dynamic(10));
  printf("variadic %g\n", variadic(12, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0.5));
  return 0;
}
