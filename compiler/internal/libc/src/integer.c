// Integer arithmetic and parsing.

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

int abs(int x) { return x < 0 ? -x : x; }

long labs(long x) { return x < 0 ? -x : x; }

long long llabs(long long x) { return x < 0 ? -x : x; }

div_t div(int a, int b) { return (div_t){a / b, a % b}; }

ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }

static int digit_value(int c) { return isdigit(c) ? c - '0' : isalpha(c) ? (c | 32) - 'a' + 10 : 36; }

static unsigned long parse(const char *s, char **end, int base, int is_signed) {
  if (end) *end = (char *)s;
  if (base < 0 || base == 1 || base > 36) {
    errno = EINVAL;
    return 0;
  }
  while (isspace(*s)) s++;
  int negative = *s == '-';
  if (*s == '-' || *s == '+') s++;
  if ((base == 0 || base == 16) && s[0] == '0' && (s[1] | 32) == 'x' && digit_value(s[2]) < 16) {
    s += 2;
    base = 16;
  }
  if (base == 0) base = *s == '0' ? 8 : 10;

  unsigned long x = 0, limit = is_signed ? (unsigned long)LONG_MAX + negative : ULONG_MAX;
  int overflow = 0;
  for (int digit; (digit = digit_value(*s++)) < base; x = x * base + digit) {
    overflow |= x > (limit - digit) / base;
    if (end) *end = (char *)s;
  }
  if (overflow) errno = ERANGE;
  return overflow ? limit : negative ? -x : x;
}

long strtol(const char *s, char **end, int base) { return parse(s, end, base, 1); }

unsigned long strtoul(const char *s, char **end, int base) { return parse(s, end, base, 0); }

long long strtoll(const char *s, char **end, int base) { return strtol(s, end, base); }

unsigned long long strtoull(const char *s, char **end, int base) { return strtoul(s, end, base); }

int atoi(const char *s) { return strtol(s, NULL, 10); }

long atol(const char *s) { return strtol(s, NULL, 10); }

long long atoll(const char *s) { return strtol(s, NULL, 10); }
