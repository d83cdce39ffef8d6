/* The rounding functions are done in line, in scalar and in vector code. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#define N 20
#define VALUES(below_half, large)                                                                           \
  {0.0, -0.0, below_half, -below_half, 0.5, -0.5, 1.5, -1.5, 2.5, -2.5, 7, -7.25, large - 0.5, 0.5 - large, \
   large + 1, -1e30, 1e-30, -1e-30, INFINITY, NAN}
float singles[N] = VALUES(0x1.fffffep-2f, 0x1p23f), single_results[N];
double doubles[N] = VALUES(0x1.fffffffffffffp-2, 0x1p52), double_results[N];

#define TRY(name)                                                                             \
  for (int i = 0; i < N; i++) single_results[i] = name##f(singles[i]);                        \
  for (int i = 0; i < N; i++) double_results[i] = name(doubles[i]);                           \
  for (int i = 0; i < N; i++)                                                                 \
    printf(#name " %a %a %a\n", single_results[i], double_results[i], name(doubles[i]));

int main(void) {
  TRY(floor) TRY(ceil) TRY(trunc) TRY(round) TRY(rint) TRY(nearbyint)
  for (int i = 0; i < 15; i++) printf("%ld %ld %ld %lld\n", lroundf(singles[i]), lround(doubles[i]), lrintf(singles[i]), llrint(doubles[i]));
  fesetround(FE_DOWNWARD);
  TRY(round) TRY(rint)
  fesetround(FE_UPWARD);
  TRY(round)
}
