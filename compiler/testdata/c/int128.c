// __int128: every operator on values around the halves' edges, and conversions.
#include <stdio.h>

typedef unsigned __int128 u128;

static unsigned long hash;
static void mix(u128 x) { hash = (hash * 31 + (unsigned long)(x >> 64)) * 37 + (unsigned long)x; }
static void flush(const char *what) { printf("%s %016lx\n", what, hash), hash = 0; }

static u128 values[] = {1, 7, -1, -9, ~0ul, (u128)1 << 63, (u128)1 << 64, (u128)0x123456789abcdef << 70 | 99, ((u128)1 << 127) - 1};
enum { N = sizeof values / sizeof *values };

#define TRY(T, op) \
  for (int i = 0; i < N; i++) \
    for (int j = 0; j < N; j++) mix((T)values[i] op (T)values[j]); \
  flush(#T " " #op);

static __attribute__((noinline)) __int128 late(int a, int b, int c, int d, int e, int f, int g, __int128 split, int h, __int128 stacked) {
  return a + b + c + d + e + f + g + h + split - stacked;
}

int main(void) {
  TRY(u128, +) TRY(u128, -) TRY(u128, *) TRY(u128, /) TRY(u128, %) TRY(u128, &) TRY(u128, <) TRY(u128, >=) TRY(u128, ==)
  TRY(__int128, /) TRY(__int128, %) TRY(__int128, <=) TRY(__int128, >) TRY(__int128, !=) TRY(__int128, &&)
  for (int i = 0; i < N; i++)
    for (int n = 0; n < 128; n++) mix(values[i] << n), mix(values[i] >> n), mix((__int128)values[i] >> n);
  flush("shifts");
  for (int i = 0; i < N; i++) {
    u128 x = values[i];
    printf("%a %a %d %d\n", (double)x, (float)(__int128)x, (short)x, !x);
    mix(-x), mix(~x), mix(x++), mix(x), mix((__int128)(i * -1e30)), mix((u128)(i * 1e25f));
    switch (x) {
    case 8: mix(1); break;
    case (u128)1 << 64: mix(2); break;
    }
  }
  mix(late(1, 2, 3, 4, 5, 6, 7, values[7], 8, values[6] + 1));
  flush("rest");
}
