// Each function on edge cases and seeded arguments. A result after "~" may be inexact.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "random.h"

static const double edges[] = {0, 0x1p-1074, 0x1p-1022, 1e-20, 0.5, 1, 2, 2.5, 3, 10, 27, 1000, M_PI, 709.7, 745,
                               1e22, 0x1p849, 0x1.fffffffffffffp1023, INFINITY, NAN};
enum { EDGES = 2 * COUNT(edges), SAMPLES = 300 };

static double edge(int i) { return i % 2 ? -edges[i / 2] : edges[i / 2]; }

static double sample(void) {
  static const int spans[] = {1, 4, 12, 60, 1000};
  int span = spans[next() % COUNT(spans)];
  double x = (long)next() * 0x1p-63;
  return ldexp(x, (int)(next() % (2 * span)) - span);
}

// Prints a result's bits. Zeros, infinities and NaNs must always be exact.
static void show(const char *name, double x, double y, double result) {
  unsigned long bits;
  float narrow = result;
  unsigned narrow_bits;
  memcpy(&bits, &result, sizeof bits);
  memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
  if (name[strlen(name) - 1] == 'F') bits = narrow_bits;
  int approximate = *name == '~' && result != 0 && isfinite(result);
  printf("%s %a %a %s%lx\n", name + 1, x, y, approximate ? "~" : "", isnan(result) ? 0x7ffUL : bits);
}

static void unary(const char *name, const char *narrow_name, double f(double), float narrow(float)) {
  for (int i = 0; i < EDGES + SAMPLES; i++) {
    double x = i < EDGES ? edge(i) : sample();
    show(name, x, 0, f(x));
    if (i % 4 == 0) show(narrow_name, x, 0, narrow(x));
  }
}

static void binary(const char *name, const char *narrow_name, double f(double, double), float narrow(float, float)) {
  for (int i = 0; i < EDGES * EDGES + SAMPLES; i++) {
    double x = i < EDGES * EDGES ? edge(i / EDGES) : sample(), y = i < EDGES * EDGES ? edge(i % EDGES) : sample();
    show(name, x, y, f(x, y));
    if (i % 7 == 0) show(narrow_name, x, y, narrow(x, y));
  }
}

#define EXACT(arity, function) arity("=" #function, "=" #function "F", function, function##f)
#define CLOSE(arity, function) arity("~" #function, "~" #function "F", function, function##f)

int main(void) {
  EXACT(unary, floor), EXACT(unary, ceil), EXACT(unary, trunc), EXACT(unary, round), EXACT(unary, rint);
  EXACT(unary, sqrt), EXACT(binary, fmod), EXACT(binary, remainder), EXACT(binary, nextafter), EXACT(binary, fdim);
  CLOSE(unary, exp), CLOSE(unary, exp2), CLOSE(unary, expm1), CLOSE(unary, log), CLOSE(unary, log2);
  CLOSE(unary, log10), CLOSE(unary, log1p), CLOSE(unary, erf);
  CLOSE(unary, sin), CLOSE(unary, cos), CLOSE(unary, tan), CLOSE(unary, asin), CLOSE(unary, acos), CLOSE(unary, atan);
  CLOSE(unary, sinh), CLOSE(unary, cosh), CLOSE(unary, tanh);
  CLOSE(binary, pow), CLOSE(binary, atan2), CLOSE(binary, hypot);
  for (int i = 0; i < SAMPLES; i++) {
    double x = sample(), near_one = 1 + (long)next() * 0x1p-65, y = 700 / log(near_one), whole;
    int e = (int)(next() % 2400) - 1200;
    show("~pow", near_one, (float)y, pow(near_one, (float)y));
    show("=ldexp", x, e, ldexp(x, e));
    double fraction = frexp(x, &e);
    show("=frexp", x, e, fraction);
    fraction = modf(x, &whole);
    show("=modf", x, whole, fraction);
    printf("%d %d %ld\n", fpclassify(x), fpclassify((float)x), lround(fmod(x, 1e9)));
  }
  // glibc's cube roots are less accurate than an ulp.
  for (int i = 0; i < EDGES; i++) printf("%.13g\n", fabs(cbrt(edge(i))));
  for (int i = 0; i <= 22; i++) printf("%a %a %a\n", pow(10, i), log10(pow(10, i)), log2(exp2(i - 1060)));
}
