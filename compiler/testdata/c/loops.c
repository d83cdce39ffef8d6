// Loops at the edges of what may be vectorised. Each runs with p inside a, and with p beyond it.
#include <math.h>
#include <stdio.h>

enum { N = 256 };
static union { int i[N]; unsigned char c[4 * N]; } memory;
static int small[N]; // from -2 to 2

#define EACH for (int i = 0; i < n; i++)
#define BYTES ((unsigned char *)a)
#define KERNELS(X) \
  /* Accesses of one stride and two widths. */ \
  X(byte_ahead, EACH BYTES[4 * i + 5] = a[i] >> 8) \
  X(byte_far_ahead, EACH BYTES[4 * i + 21] = a[i] >> 8) \
  X(word_ahead, EACH a[i + 2] = BYTES[4 * i + 3] + 1) \
  X(word_far_ahead, EACH a[i + 5] = BYTES[4 * i + 2]) \
  X(byte_behind, EACH BYTES[4 * (n - i) + 2] = a[n - i + 1] >> 16) \
  X(word_behind, EACH a[n - i] = BYTES[4 * (n - i) + 21]) \
  /* What only a switch looks at. */ \
  X(switch_on_sum, EACH { switch (m) { case 0: a[i] = 1; break; case 1: a[i] = 2; } m += b[i]; }) \
  X(switch_on_last, EACH { switch (m) { case 1: r += 5; break; case 2: r += 9; } if (b[i]) m = b[i]; }) \
  X(switch_on_previous, EACH { switch (m) { case 0: a[i] = 1; break; case 2: a[i] = 7; } m = b[i]; }) \
  /* Stores to one place. */ \
  X(sum_in_memory, EACH *p ^= a[i]) \
  X(partial_sum_stored, EACH { *p = m; m += b[i]; }) \
  X(part_stored, EACH { *(char *)p = b[i]; a[i] = *p; }) \
  X(neighbour_read, EACH { *p = a[i]; m ^= p[1]; }) \
  /* Tables. */ \
  X(table, EACH a[i] = p[b[i] & 3] ^ 1) \
  X(signed_table, EACH a[i] = p[(signed char)b[i]]) \
  /* Reductions. */ \
  X(product, unsigned x = 3; EACH if (b[i]) x *= b[i] | 1; r = x) \
  X(short_product, short x = 3; EACH x *= (short)a[i] | 1; r = x) \
  X(narrow_and, m = -1; EACH m &= BYTES[i] | 0x41) \
  X(sum_seen_wide, unsigned char x = 0; EACH { m = x + BYTES[i]; x = m; }) \
  X(sum_reset, EACH if (b[i] > 0) m = 0; else m += 3) \
  /* Delayed values, counters and rounding. */ \
  X(delayed_twice, int t = 4; EACH { a[i] = m; m = t; t = i * b[i]; } r = t) \
  X(swapped, int t = 4; EACH { int old = m; m = t; t = old; a[i] = m; }) \
  X(short_counter, for (short i = 0; i <= n; i++) a[i] = i) \
  X(rounding, EACH a[i] = 3 * roundf(b[i] * 1.25f) + 5 * floorf(b[i] * 0.3f) + rintf(i * 0.5f))

#define DEFINE(name, ...) \
  __attribute__((noinline)) long name(int *a, const int *restrict b, int *p, int n) { \
    int m = 0; \
    long r = 0; \
    __VA_ARGS__; \
    return m + r; \
  }
KERNELS(DEFINE)

static void run(const char *name, long kernel(int *, const int *, int *, int), int p, int n) {
  unsigned seed = 1;
  for (int i = 0; i < N; i++) {
    memory.i[i] = seed = seed * 1103515245 + 12345;
    small[i] = (int)(seed >> 16) % 5 - 2;
  }
  long result = kernel(memory.i, small, memory.i + p, n);
  unsigned long digest = 0;
  for (int i = 0; i < 4 * N; i++) digest = digest * 31 + memory.c[i];
  printf("%s %ld %lx\n", name, result, digest);
}

#define RUN(name, ...) run(#name, name, 50, 150), run(#name, name, 220, 37);
int main(void) { KERNELS(RUN) }
