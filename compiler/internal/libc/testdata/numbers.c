// Parsing, random numbers and 128-bit arithmetic.
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "random.h"

static void parse(const char *s) {
  char *end;
  errno = 0;
  double d = strtod(s, &end);
  printf("%.40s: %a %td %d", s, d, end - s, errno);
  errno = 0;
  float f = strtof(s, &end);
  printf(" %a %d", f, errno);
  for (int base = 0; base <= 32; base += 8) {
    errno = 0;
    long x = strtol(s, &end, base);
    printf(" %ld %td %d", x, end - s, errno);
    printf(" %lu", strtoul(s, NULL, base));
  }
  printf(" %d\n", atoi(s));
}

int main(void) {
  static const char *texts[] = {
      "", "-", " +12x", "-0", "0x", "0x1f", "-0X.8p3", "017", ".", ".5e", "1e+", "1.e-2.", "1e23", "1e400", "1e-400",
      "4.9e-324", "2.4703282292062327e-324", "2.4703282292062328e-324", "1.7976931348623158e308", "3.4028236e38",
      "9007199254740993", "9007199254740993.000000000000000000001", "9223372036854775807", "9223372036854775808",
      "-9223372036854775808", "-9223372036854775809", "18446744073709551616", "INFINITY", "-infix", "nan",
      "0x1p99999999999", "0x1p-99999999999", "0e999999999999", "0x1.00000000000008000000000000000000000000001p0"};
  for (size_t i = 0; i < COUNT(texts); i++) parse(texts[i]);
  for (int i = 0; i < 200; i++) {
    static const char *formats[] = {"%.17g", "%.6e", "%a", "%.900e"};
    char text[1000];
    double x = (long)next();
    sprintf(text, formats[i % 4], ldexp(x, i % 8 < 4 ? -(int)(next() % 200) : (int)(next() % 2100) - 1140));
    parse(text);
  }

  static const unsigned seeds[] = {0, 42, 0xdeadbeef};
  for (size_t i = 0; i < COUNT(seeds); i++) {
    for (int j = 0; j < 40; j++) printf("%d ", rand());
    printf("%a\n", drand48());
    printf("%ld\n", lrand48());
    srand(seeds[i]), srand48(seeds[i]);
  }

  for (int i = 0; i < 300; i++) {
    __int128 pair[2];
    for (int j = 0; j < 2; j++) {
      pair[j] = (unsigned __int128)next() << 64;
      pair[j] |= next();
      pair[j] = pair[j] >> next() % 126 | 1;
    }
    __int128 a = pair[0], b = pair[1];
    unsigned __int128 ua = a, ub = b, results[] = {a / b, a % b, ua / ub, ua % ub, (__int128)(a * 0.9), (__int128)(b * 0.9f)};
    for (size_t j = 0; j < COUNT(results); j++) printf("%lx:%lx ", (long)(results[j] >> 64), (long)results[j]);
    printf("%a %a %a %a\n", (double)a, (float)a, (double)ua, (float)ua);
  }
}
