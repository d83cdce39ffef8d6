// GNU builtins.
#include <limits.h>
#include <stdio.h>

_Static_assert(__builtin_types_compatible_p(const int, int) && !__builtin_types_compatible_p(long, long long), "types");
_Static_assert(__builtin_constant_p(3 * 4) && __builtin_choose_expr(0, 0.0, 1));
_Static_assert(__builtin_clz(5) == 29 && __builtin_clzll(5) == 61 && __builtin_ctz(48) == 4 && __builtin_popcountl(-1) == 64);
#if !__has_builtin(__builtin_clz) || !__has_builtin(__builtin_expect) || __has_builtin(__builtin_nonesuch)
#error __has_builtin
#endif

static volatile unsigned long samples[] = {1, 6, 0x80000000, 0x00f0000000000100, -1ul};

int main(void) {
  for (int i = 0; i < 5; i++) {
    unsigned long x = samples[i];
    printf("%d %d %d %d %d %d %d %d ", __builtin_clz(x), __builtin_clzll(x), __builtin_ctz(x), __builtin_popcount(x),
           __builtin_popcountl(x), __builtin_ffs(x), __builtin_parityll(x), __builtin_clrsb(x));
    printf("%x %x %lx %x %x\n", __builtin_bswap16(x), __builtin_bswap32(x), __builtin_bswap64(x), __builtin_rotateleft32(x, 5), __builtin_bitreverse16(x));
    int s;
    unsigned long u;
    long l;
    int over[] = {__builtin_add_overflow(x, INT_MAX - 1, &s), __builtin_umull_overflow(x, x, &u), __builtin_sub_overflow(-2, x, &l)};
    printf("%d%d%d %d %lu %ld\n", over[0], over[1], over[2], s, u, l);
  }
  if (__builtin_expect(samples[0] != 1, 0)) __builtin_trap();
  int n = samples[1];
  printf("%g %d %d %g %x\n", __builtin_elementwise_sqrt(n + 3.0), __builtin_elementwise_min(n, -1), __builtin_elementwise_abs(-n),
         __builtin_elementwise_max(0.5f, 1.0f * n), __builtin_bit_cast(unsigned, 1.0f * n));
  char text[8];
  __builtin_prefetch(text, 1, 3);
  __builtin_memcpy(__builtin_assume_aligned(text, 1), "abc", 4);
  printf("%zu %g %d\n", __builtin_strlen(text), __builtin_sqrtf(samples[1] + 3), __builtin_abs(-(int)samples[1]));
}
