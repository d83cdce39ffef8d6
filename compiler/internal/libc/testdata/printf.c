// Every conversion under many flags, on edge cases and seeded bit patterns.
#include <fenv.h>
#include <stdio.h>
#include <string.h>

#include "random.h"

static const char *flags[] = {"", "#", "+", " 012", "-14", ".0", "#.0", ".1", ".3", "+020.9", ".17", ".60"};

static void each(const char *conversions, const char *length, unsigned long bits, int real) {
  double x;
  memcpy(&x, &bits, sizeof x);
  for (; *conversions; conversions++) {
    for (size_t i = 0; i < COUNT(flags); i++) {
      char format[32];
      sprintf(format, "%%%s%s%c|", flags[i], length, *conversions);
      printf("%d ", real ? printf(format, x) : printf(format, bits));
    }
    putchar('\n');
  }
}

static void real(double x) {
  unsigned long bits;
  memcpy(&bits, &x, sizeof x);
  each("feEgGaA", "", bits, 1);
}

int main(void) {
  static const double edges[] = {0, 0.5, 1.5, 2.5, 0.05, 0.0004, 9.5, 99.9996, 1e-4, 1e-5, 123456, 1234567,
                                 1e5, 1e22, 1e23, 5e-324, 0x1.fffffffffffffp-1022, 0x1.fffffffffffffp1023};
  for (int mode = FE_UPWARD; mode >= FE_TONEAREST; mode--) {
    fesetround(mode);
    for (size_t i = 0; i < COUNT(edges); i++) real(edges[i]), real(-edges[i]);
  }
  each("fFgA", "", 0x7ffUL << 52, 1);
  each("fFeG", "", -1, 1);
  for (int i = 0; i < 30; i++) {
    each("fega", "l", next(), 1);
    real((long)next() % 2000000 / 1000.0);
  }
  static const char *lengths[] = {"hh", "h", "", "l", "ll", "z"};
  for (int i = 0; i < 6; i++) {
    each("duoxXb", lengths[i], 0, 0);
    each("i", lengths[i], 1UL << 63, 0);
    for (int j = 0; j < 4; j++) each("duoxXb", lengths[i], (long)next() >> j * 18, 0);
  }

  int n;
  char small[6];
  printf("%s|%8s|%-8s|%.2s|%*d|%.*f|%c%3c|%%|%p|%p%n\n", "a", "bc", "d", "efg", -4, 5, -1, 2.0, 'x', 'y',
         (void *)0x1234, (void *)0, &n);
  printf("%d %d %s %d\n", n, snprintf(small, sizeof small, "%d", 123456789), small, snprintf(NULL, 0, "abc"));
  fputs("no newline at the end", stdout);
  return 3;
}
