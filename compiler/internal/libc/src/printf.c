// The printf family. Floating-point formats are exact, and follow the rounding mode.

#include <bits/stream.h>
#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
  _Bool left, zeros, alternate;
  char sign; // for a number that is not negative
  char conversion;
  int width, precision; // the precision is negative if absent
  int bits;
} spec;

// A magnitude of 0.DIGITS times the base to the power of point. Digits are kept as values, with
// no zeros at the end. A double has at most 767 decimal ones.
typedef struct {
  char digit[792];
  int count, point;
} numeral;

static void repeat(FILE *f, char c, long n) {
  for (; n > 0; n--) __put(f, &c, 1);
}

// Writes what comes before a body of the given length, and returns the spaces that follow it.
static long open_field(FILE *f, const spec *s, char sign, char radix, long length) {
  char prefix[2] = {'0', radix};
  long padding = s->width - length - (sign != 0) - (radix ? 2 : 0);
  if (!s->left && !s->zeros) repeat(f, ' ', padding);
  if (sign) __put(f, &sign, 1);
  if (radix) __put(f, prefix, 2);
  if (s->left) return padding;
  if (s->zeros) repeat(f, '0', padding);
  return 0;
}

static void put_text(FILE *f, spec *s, char sign, const char *text, long length) {
  s->zeros = 0;
  long padding = open_field(f, s, sign, 0, length);
  __put(f, text, length);
  repeat(f, ' ', padding);
}

static const char *alphabet(const spec *s) {
  return s->conversion < 'a' ? "0123456789ABCDEF" : "0123456789abcdef";
}

static void put_integer(FILE *f, spec *s, char sign, unsigned long x) {
  char text[64], c = s->conversion | 32;
  int base = c == 'x' ? 16 : c == 'o' ? 8 : c == 'b' ? 2 : 10, n = 0;
  for (; x; x /= base) text[63 - n++] = alphabet(s)[x % base];
  int length = s->precision < 0 ? 1 : s->precision;
  if (s->precision >= 0) s->zeros = 0;
  if (length <= n) length = n + (s->alternate && base == 8);
  char radix = s->alternate && n && (base == 16 || base == 2) ? s->conversion : 0;
  long padding = open_field(f, s, sign, radix, length);
  repeat(f, '0', length - n);
  __put(f, text + 64 - n, n);
  repeat(f, ' ', padding);
}

static void trim(numeral *d) {
  while (d->count > 0 && !d->digit[d->count - 1]) d->count--;
}

// Spells m * 2^e exactly: as that integer, or as m * 5^-e with the point moved.
static void to_decimal(numeral *d, unsigned long m, int e) {
  for (; m % 2 == 0; m /= 2) e++;
  unsigned limb[88];
  int limbs = 0;
  for (; m; m /= 1000000000) limb[limbs++] = m % 1000000000;
  for (int left = e < 0 ? -e : e; left > 0;) {
    unsigned long factor = 1, carry = 0;
    for (; left > 0 && factor < 200000000; left--) factor *= e < 0 ? 5 : 2;
    for (int i = 0; i < limbs; i++) {
      carry += limb[i] * factor;
      limb[i] = carry % 1000000000;
      carry /= 1000000000;
    }
    if (carry) limb[limbs++] = carry;
  }
  while (limbs--)
    for (unsigned unit = 100000000; unit; unit /= 10) {
      d->digit[d->count] = limb[limbs] / unit % 10;
      if (d->count || d->digit[0]) d->count++;
    }
  d->point = d->count + (e < 0 ? e : 0);
}

static void round_to(numeral *d, long keep, int base, int negative) {
  if (keep >= d->count) return;
  int mode = fegetround(), up = mode == (negative ? FE_DOWNWARD : FE_UPWARD);
  if (mode == FE_TONEAREST && keep >= 0) {
    int breaks_tie = keep + 1 < d->count || (keep > 0 && d->digit[keep - 1] % 2);
    up = d->digit[keep] + breaks_tie > base / 2;
  }
  if (up) {
    while (keep > 0 && d->digit[keep - 1] == base - 1) keep--;
    if (keep > 0) {
      d->digit[keep - 1]++;
    } else {
      d->point += 1 - keep;
      d->digit[0] = keep = 1;
    }
  }
  d->count = keep < 0 ? 0 : keep;
  trim(d);
}

// Writes a numeral with its point after so many digits, and then any exponent.
static void put_numeral(FILE *f, spec *s, char sign, const numeral *d, int point, int exponent) {
  char c = s->conversion, hex = (c | 32) == 'a', suffix[8];
  int n = 0;
  if ((c | 32) != 'f') {
    for (int e = exponent < 0 ? -exponent : exponent; e || n < 2 - hex; e /= 10)
      suffix[7 - n++] = '0' + e % 10;
    suffix[7 - n++] = exponent < 0 ? '-' : '+';
    suffix[7 - n++] = hex ? c + 'p' - 'a' : c;
  }
  long whole = point > 0 ? point : 1, dot = s->precision > 0 || s->alternate;
  long padding = open_field(f, s, sign, hex ? c + 'x' - 'a' : 0, whole + dot + s->precision + n);
  for (long i = point - whole; i < (long)point + s->precision; i++) {
    __put(f, alphabet(s) + (i >= 0 && i < d->count ? d->digit[i] : 0), 1);
    if (i == point - 1 && dot) __put(f, ".", 1);
  }
  __put(f, suffix + 8 - n, n);
  repeat(f, ' ', padding);
}

static void put_float(FILE *f, spec *s, unsigned long bits) {
  int negative = bits >> 63, e = bits >> 52 & 0x7ff;
  unsigned long m = bits << 12 >> 12;
  char sign = negative ? '-' : s->sign, c = s->conversion | 32;
  if (e == 0x7ff) {
    put_text(f, s, sign, &"infINFnanNAN"[(m ? 6 : 0) + (c == s->conversion ? 0 : 3)], 3);
    return;
  }
  if (e) m |= 1UL << 52;
  e = (e ? e : 1) - 1023;

  numeral d;
  d.count = 0;
  d.point = 1;
  if (c == 'a')
    for (; d.count < 14; d.count++) d.digit[d.count] = m >> (52 - 4 * d.count) & 15;
  else if (m)
    to_decimal(&d, m, e - 52);
  trim(&d);

  if (s->precision < 0) s->precision = c != 'a' ? 6 : m ? d.count - 1 : 0;
  if (c == 'g' && s->precision > 0) s->precision--;
  round_to(&d, (long)s->precision + (c == 'f' ? d.point : 1), c == 'a' ? 16 : 10, negative);
  if (c == 'g') {
    if (d.point > -4 && d.point <= s->precision + 1) c = 'f';
    if (!s->alternate) s->precision = d.count - 1;
    if (c == 'f') s->precision += 1 - d.point;
    if (s->precision < 0) s->precision = 0;
    s->conversion -= c == 'f' ? 'g' - 'f' : 'g' - 'e';
  }
  put_numeral(f, s, sign, &d, c == 'f' ? d.point : 1, c != 'a' ? d.point - 1 : m ? e : 0);
}

static int parse_count(const char **p, va_list *args) {
  if (**p == '*') {
    ++*p;
    return va_arg(*args, int);
  }
  int n = 0;
  for (; **p >= '0' && **p <= '9'; ++*p) n = n * 10 + **p - '0';
  return n;
}

static const char *parse_spec(spec *s, const char *p, va_list *args) {
  s->left = s->zeros = s->alternate = s->sign = 0;
  for (;; p++) {
    if (*p == '-') s->left = 1;
    else if (*p == '0') s->zeros = 1;
    else if (*p == '#') s->alternate = 1;
    else if (*p == '+' || *p == ' ') s->sign = s->sign == '+' ? '+' : *p;
    else if (*p != '\'') break;
  }
  s->width = parse_count(&p, args);
  if (s->width < 0) s->left = 1, s->width = -s->width;
  s->precision = *p == '.' ? (p++, parse_count(&p, args)) : -1;
  for (s->bits = 32; *p == 'h'; p++) s->bits /= 2;
  for (; *p == 'l' || *p == 'z' || *p == 'j' || *p == 't'; p++) s->bits = 64;
  s->conversion = *p;
  return *p ? p + 1 : p;
}

// Writes one argument. Whatever its type, it came in 64 bits of an integer register or the stack.
static int convert(FILE *f, spec *s, va_list *args) {
  int shift = 64 - s->bits;
  unsigned long x = va_arg(*args, unsigned long);
  char c = s->conversion;
  if (c == 'd' || c == 'i') {
    long value = (long)(x << shift) >> shift;
    put_integer(f, s, value < 0 ? '-' : s->sign, value < 0 ? -(unsigned long)value : value);
  } else if (c == 'u' || c == 'o' || (c | 32) == 'x' || (c | 32) == 'b') {
    put_integer(f, s, 0, x << shift >> shift);
  } else if ((c | 32) == 'a' || ((c | 32) >= 'e' && (c | 32) <= 'g')) {
    put_float(f, s, x);
  } else if (c == 'p' && x) {
    s->conversion = 'x';
    s->alternate = 1;
    put_integer(f, s, 0, x);
  } else if (c == 's' || c == 'p') {
    const char *text = x ? (const char *)x : c == 's' ? "(null)" : "(nil)";
    long n = 0;
    while (n != s->precision && text[n]) n++;
    put_text(f, s, 0, text, n);
  } else if (c == 'c') {
    c = x;
    put_text(f, s, 0, &c, 1);
  } else if (c == 'n') {
    for (int i = 0; i < s->bits / 8; i++) ((char *)x)[i] = f->total >> 8 * i;
  } else {
    return 0;
  }
  return 1;
}

int vfprintf(FILE *f, const char *p, va_list args) {
  while (*p) {
    const char *start = p;
    spec s;
    if (*p != '%') {
      while (*p && *p != '%') p++;
    } else if (p[1] == '%') {
      p += 2;
      start++;
    } else {
      p = parse_spec(&s, p + 1, &args);
      if (convert(f, &s, &args)) continue;
    }
    __put(f, start, p - start);
  }
  return __finish(f);
}

int vprintf(const char *format, va_list args) { return vfprintf(stdout, format, args); }

int vsnprintf(char *s, size_t size, const char *format, va_list args) {
  FILE f = {.fd = -1, .buffer = s, .size = size ? size - 1 : 0};
  int n = vfprintf(&f, format, args);
  if (size) s[f.pending] = 0;
  return n;
}

int vsprintf(char *s, const char *format, va_list args) { return vsnprintf(s, -1, format, args); }

#define WITH_ARGS(call)   \
  va_list args;           \
  va_start(args, format); \
  int n = call;           \
  va_end(args);           \
  return n

int printf(const char *format, ...) { WITH_ARGS(vfprintf(stdout, format, args)); }

int fprintf(FILE *f, const char *format, ...) { WITH_ARGS(vfprintf(f, format, args)); }

int sprintf(char *s, const char *format, ...) { WITH_ARGS(vsnprintf(s, -1, format, args)); }

int snprintf(char *s, size_t size, const char *format, ...) {
  WITH_ARGS(vsnprintf(s, size, format, args));
}
