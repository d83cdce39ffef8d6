// Pointers, arrays of variable length, and declarators.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static double trace(int n, int m, double a[n][m]) {
  double sum = 0;
  for (int i = 0; i < n && i < m; i++) sum += a[i][i];
  return sum + sizeof *a;
}

static int add(int a, int b) { return a + b; }
static int (*pick(int))(int, int);
static int (*pick(int which))(int, int) { return which ? add : NULL; }
static int first(const int a[static restrict 1], int f(int, int)) { return (**f)(*a, 0[a + 1]); }

int main(void) {
  int n = 3, m = 5;
  double a[n][m];
  typedef char row[m++];
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 5; j++) a[i][j] = i * 10 + j;
  double (*p)[m - 1] = a;
  p += 2;
  printf("%g %zu %zu %zu %g %td\n", trace(3, 5, a), sizeof a, sizeof(row), sizeof(int[m]), (*p)[1], p - a);

  // A million arrays fit on the stack only if each is freed.
  long total = 0;
  for (int i = 0; i < 1000000; i += 50) {
    volatile int outer[1000 + i % 3];
    outer[999] = i;
    if (i % 100) continue;
    _Alignas(64) volatile char inner[n];
    inner[2] = 1;
    total += outer[999] + inner[2] + (uintptr_t)inner % 64;
  }
  printf("%ld %g\n", total, a[2][4]);

  int (*heap)[n] = malloc(sizeof(int[2][n]));
  heap[1][2] = 42;
  char *kept[3];
  for (int i = 0; i < 3; i++) *(kept[i] = __builtin_alloca(n)) = 'a' + i;
  struct { char c[3]; } odd[4];
  __typeof__(const int *) q = (int[]){4, 5};
  printf("%d %c%c %td %d %d\n", ((int *)heap)[5], *kept[0], *kept[2], odd - &odd[3], first(q, pick(1)), q < q + 1u);
}
