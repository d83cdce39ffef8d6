// Floating types: constants, conversions, contraction and classification.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const _Float16 halves[] = {1, -0.0, 0.1f16, 65504, 65520., 0x1p-24, 0x1p-25, 0x1.8p-24, 2049, 1 / 3.0, INFINITY};
static const double folded[] = {1 / 3.0f, 0.1f + 0.2f, 16777217 + 0.0f, (float)0xffffff7fffffffff, -0.0 * 1, FLT_EPSILON, DBL_TRUE_MIN};

int main(void) {
  for (unsigned i = 0; i < sizeof halves / sizeof *halves; i++) {
    unsigned short bits;
    memcpy(&bits, &halves[i], 2);
    printf("%04x ", bits);
  }
  for (unsigned i = 0; i < sizeof folded / sizeof *folded; i++) printf("%a ", folded[i]);
  volatile _Float16 h = 0.1f16;
  h = h * 3, h += 1.0f, h++;
  printf("\n%a %d %zu\n", (double)h, (int)-h, sizeof(h + h));

  volatile double a = 1 + 0x1p-30, b = 1 - 0x1p-30, one = 1, zero = 0;
  double product = a * b, sum = -1;
  sum += fabs(a) * b;
  printf("%a %a %a %a %a\n", a * b - one, product - one, one - a * b, -(a * b) + one, sum);

  double nan = zero / zero;
  printf("%d%d%d%d%d%d\n", nan == nan, nan != nan, nan < one, nan >= one, !nan, (_Bool)(one / 4));
  printf("%d%d%d%d%d\n", isnan(nan), isinf(one / zero), isfinite(a), !!signbit(-zero), __builtin_isnormal(zero));
  printf("%d %u %lu %d %a\n", (int)(-2.9 * one), (unsigned)(4e9 * one), (unsigned long)(1e19 * one), (signed char)(-100 * one), (double)(-1ul - (int)zero));
  printf("%a %a %a %a\n", sqrt(2 * one), sqrtf(2 * one), fmin(nan, a), copysign(a, -zero));
}
