// Integer types: literals, promotions, conversions, and the same sums folded and computed.
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define KIND(x) _Generic((x), int: "int", unsigned: "unsigned", long: "long", unsigned long: "ulong", \
  long long: "llong", unsigned long long: "ullong", char: "char", signed char: "schar", default: "other")
#define BOTH(T, U, a, op, b) do { \
    volatile T x = a; volatile U y = b; \
    printf("%s: %s %lld %lld\n", #T " " #op " " #U, KIND(x op y), (long long)(x op y), (long long)((T)(a) op (U)(b))); \
  } while (0)
#define ALL(T, U, a, b) BOTH(T, U, a, +, b); BOTH(T, U, a, *, b); BOTH(T, U, a, /, b); BOTH(T, U, a, %, b); \
  BOTH(T, U, a, <, b); BOTH(T, U, a, >>, 3); BOTH(T, U, a, ^, b)

enum small { A, B = 5, C };
enum negative { D = -1 };
enum __attribute__((packed)) tiny { F = 200 };
_Static_assert(sizeof(enum tiny) == 1, "packed");
enum large { E = 1L << 40 };

int main(void) {
  printf("%s %s %s %s %s\n", KIND(2147483647), KIND(2147483648), KIND(0x80000000), KIND(0x100000000), KIND(1ull));
  printf("%s %s %s %s %s\n", KIND('a'), KIND(1u + 1L), KIND(1ul + 1LL), KIND((enum small)0), KIND((enum negative)0));
  printf("%d %d %d %d %d %d\n", '\xff', '\377', '\e', 'ab', 0b101, 017);
  printf("%d %zu %d %ld\n", C, sizeof E, CHAR_MIN, INT64_MIN);
  ALL(int8_t, uint8_t, -77, 200);
  ALL(int, unsigned, -7, 3);
  ALL(long, unsigned, -7, 4000000000u);
  ALL(uint64_t, short, 0xfedcba9876543210, -9);

  volatile unsigned char u = 250;
  volatile signed char s = -128;
  bool flag = 256;
  u += 10, s -= 1;
  printf("%d %d %d %d %d\n", u, s, ~u, -s, flag);
  flag--, printf("%d", flag), flag--, printf("%d", flag), flag++, printf("%d\n", flag);
  int i = 7;
  i *= 1.5, i <<= 2L, i %= 13u;
  printf("%d %d %d\n", i, i ?: 9, (i - i) ?: 9);
}
