/* Arithmetic on unevaluated sums of two doubles, which carry about 100 bits. The elementary
   functions work in pairs so that little error is left but that of their last rounding. */
#ifndef _BITS_PAIR_H
#define _BITS_PAIR_H
#include <math.h>

typedef struct { double hi, lo; } pair;

static inline pair exact(double x) { return (pair){x, 0}; }

static inline pair scaled(pair a, double power_of_two) {
  return (pair){a.hi * power_of_two, a.lo * power_of_two};
}

static inline pair sum(double a, double b) {
  double hi = a + b, part_of_b = hi - a;
  return (pair){hi, (a - (hi - part_of_b)) + (b - part_of_b)};
}

static inline pair add(pair a, pair b) {
  pair s = sum(a.hi, b.hi);
  return sum(s.hi, s.lo + (a.lo + b.lo));
}

static inline pair mul(pair a, pair b) {
  double hi = a.hi * b.hi;
  return sum(hi, fma(a.hi, b.hi, -hi) + (a.hi * b.lo + a.lo * b.hi));
}

static inline pair divide(pair a, pair b) {
  double hi = a.hi / b.hi;
  return sum(hi, (fma(-hi, b.hi, a.hi) + (a.lo - hi * b.lo)) / b.hi);
}

static inline pair root(pair a) {
  double hi = sqrt(a.hi);
  return hi == 0 ? a : sum(hi, (fma(-hi, hi, a.hi) + a.lo) / (2 * hi));
}

/* x^0/first + x^1/(first + 2) + ..., to the term with 1/last. */
static inline double odd_series(double x, int first, int last) {
  double s = 0;
  for (int n = last; n >= first; n -= 2) s = s * x + 1.0 / n;
  return s;
}

/* x^0/first! + x^1/(first + step)! + ..., to the term with 1/last!. */
static inline double factorial_series(double x, int first, int step, int last) {
  static const double reciprocal[] = {
      1, 1, 1 / 2., 1 / 6., 1 / 24., 1 / 120., 1 / 720., 1 / 5040., 1 / 40320., 1 / 362880.,
      1 / 3628800., 1 / 39916800., 1 / 479001600., 1 / 6227020800., 1 / 87178291200.,
      1 / 1307674368000., 1 / 20922789888000., 1 / 355687428096000., 1 / 6402373705728000.};
  double s = 0;
  for (int n = last; n >= first; n -= step) s = s * x + reciprocal[n];
  return s;
}
#endif
