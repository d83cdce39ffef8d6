// What the compiler calls to divide and convert 128-bit integers.

typedef __int128 i128;
typedef unsigned __int128 u128;
extern u128 __udivti3(u128, u128);

static u128 magnitude(i128 x) { return x < 0 ? -(u128)x : (u128)x; }

u128 __udivti3(u128 a, u128 b) {
  if ((a | b) >> 64 == 0) return (unsigned long)a / (unsigned long)b;
  if (b == 0) return -1;
  u128 quotient = 0;
  int shift = 0;
  for (; b < a && b >> 127 == 0; b <<= 1) shift++;
  for (; shift >= 0; shift--, b >>= 1) {
    quotient = quotient << 1 | (a >= b);
    if (a >= b) a -= b;
  }
  return quotient;
}

u128 __umodti3(u128 a, u128 b) { return a - __udivti3(a, b) * b; }

i128 __divti3(i128 a, i128 b) {
  u128 quotient = __udivti3(magnitude(a), magnitude(b));
  return (a < 0) != (b < 0) ? -quotient : quotient;
}

i128 __modti3(i128 a, i128 b) {
  u128 x = magnitude(a), y = magnitude(b), remainder = x - __udivti3(x, y) * y;
  return a < 0 ? -remainder : remainder;
}

// Shortens a number to 63 bits, times *scale. The lowest says whether any was lost, so that
// converting it rounds as the whole would.
static long shorten(u128 x, int negative, float *scale) {
  for (*scale = 1; x >> 63; *scale *= 2) x = x >> 1 | (x & 1);
  return negative ? -(long)x : (long)x;
}

static double to_double(u128 x, int negative) {
  float scale;
  double top = shorten(x, negative, &scale);
  return top * scale;
}

static float to_float(u128 x, int negative) {
  float scale, top = shorten(x, negative, &scale);
  return top * scale;
}

double __floatuntidf(u128 x) { return to_double(x, 0); }

double __floattidf(i128 x) { return to_double(magnitude(x), x < 0); }

float __floatuntisf(u128 x) { return to_float(x, 0); }

float __floattisf(i128 x) { return to_float(magnitude(x), x < 0); }

static u128 truncated(double x) {
  double size = x < 0 ? -x : x;
  unsigned long high = size * 0x1p-64, low = size - high * 0x1p64;
  u128 whole = (u128)high << 64 | low;
  return x < 0 ? -whole : whole;
}

u128 __fixunsdfti(double x) { return truncated(x); }

i128 __fixdfti(double x) { return truncated(x); }

u128 __fixunssfti(float x) { return truncated(x); }

i128 __fixsfti(float x) { return truncated(x); }
