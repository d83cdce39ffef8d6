// Reading floating-point numbers, correctly rounded to nearest.

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// No tie between two doubles has more significant digits than KEPT, so later ones matter only if
// they are not zero. Scaling adds fewer than as many again.
enum { KEPT = 780, INTEGER_DIGITS = 18, BEYOND_RANGE = 330 };
// An integer, lowest digit first, times 10^tens * 2^twos.
typedef struct {
  char digit[2 * KEPT];
  long count, tens, twos;
  _Bool inexact;
} number;

static void multiply(number *x, int factor, int carry) {
  for (long i = 0; i < x->count || carry; i++, carry /= 10) {
    if (i == x->count) x->digit[x->count++] = 0;
    carry += x->digit[i] * factor;
    x->digit[i] = carry % 10;
  }
}

// Returns the end of the digits and exponent at s, or s if there is no digit.
static const char *parse(number *x, const char *s, int hex) {
  const char *p = s;
  long *exponent = hex ? &x->twos : &x->tens, place = hex ? 4 : 1;
  int digits = 0, fraction = 0;
  for (; (hex ? isxdigit(*p) : isdigit(*p)) || (*p == '.' && !fraction); p++) {
    if (*p == '.') {
      fraction = 1;
      continue;
    }
    digits = 1;
    *exponent -= fraction * place;
    if (x->count < (hex ? 2 * INTEGER_DIGITS : KEPT)) {
      multiply(x, hex ? 16 : 10, isdigit(*p) ? *p - '0' : (*p | 32) - 'a' + 10);
    } else {
      *exponent += place;
      x->inexact |= *p != '0';
    }
  }
  if (!digits) return s;
  if ((*p | 32) == (hex ? 'p' : 'e') && isdigit(p[1 + (p[1] == '+' || p[1] == '-')])) {
    int sign = *++p == '-' ? -1 : 1;
    long power = 0;
    for (p += !isdigit(*p); isdigit(*p); p++)
      if (power < 100000000) power = power * 10 + *p - '0';
    *exponent += sign * power;
  }
  return p;
}

// Rounds to so many bits, of which the lowest is worth at least 2^least.
static double nearest(number *x, int bits, int least) {
  if (x->count == 0 || x->count + x->tens < -BEYOND_RANGE) return 0;
  if (x->count + x->tens > BEYOND_RANGE) return HUGE_VAL;
  for (; x->count + x->tens > INTEGER_DIGITS; x->twos++, x->tens--) multiply(x, 5, 0);
  for (; x->count + x->tens < INTEGER_DIGITS; x->twos--) multiply(x, 2, 0);

  unsigned long m = 0;
  for (long i = x->count - 1; i >= x->count - INTEGER_DIGITS; i--) m = m * 10 + (i < 0 ? 0 : x->digit[i]);
  for (long i = 0; i < x->count - INTEGER_DIGITS; i++) x->inexact |= x->digit[i];
  // Keep two bits more: a half, and whether anything is below that.
  long e = x->twos + 2;
  for (m |= x->inexact; m > 1 && (m >> (bits + 2) || e < least); e++) m = m >> 1 | (m & 1);
  if (m % 4 && m >> (bits + 1) == 0) errno = ERANGE;
  return scalbn((m + 1 + m / 4 % 2) / 4, e);
}

static double convert(const char *s, char **end, int bits, int least, double overflow) {
  const char *start = s, *p;
  while (isspace(*s)) s++;
  int negative = *s == '-';
  s += negative || *s == '+';
  double value;
  if (strncasecmp(s, "inf", 3) == 0) {
    value = HUGE_VAL;
    p = s + (strncasecmp(s, "infinity", 8) ? 3 : 8);
  } else if (strncasecmp(s, "nan", 3) == 0) {
    value = NAN;
    p = s + 3;
  } else {
    number x;
    x.count = x.tens = x.twos = x.inexact = 0;
    int hex = strncasecmp(s, "0x", 2) == 0 && isxdigit(s[2 + (s[2] == '.')]);
    p = parse(&x, s + 2 * hex, hex);
    value = nearest(&x, bits, least);
    if (value >= overflow || (value == 0 && x.count)) errno = ERANGE;
  }
  if (end) *end = (char *)(p == s ? start : p);
  return negative && p != s ? -value : value;
}

double strtod(const char *s, char **end) { return convert(s, end, 53, -1074, HUGE_VAL); }

float strtof(const char *s, char **end) { return convert(s, end, 24, -149, 0x1p128); }

double atof(const char *s) { return strtod(s, NULL); }
