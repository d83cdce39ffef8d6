// Random numbers, in the same sequences as glibc's.

#include <stdlib.h>

// An additive generator: each word is the sum of those 31 and 3 places before it.
enum { LONG_LAG = 31, SHORT_LAG = 3 };
typedef struct {
  unsigned word[LONG_LAG];
  int next;
  _Bool seeded;
} generator;
extern generator __rand;
extern unsigned long __rand48;

generator __rand;

static int step(void) {
  int i = __rand.next;
  __rand.next = (i + 1) % LONG_LAG;
  return (__rand.word[(i + SHORT_LAG) % LONG_LAG] += __rand.word[i]) >> 1;
}

static void seed_with(unsigned seed) {
  long x = seed ? (int)seed : 1;
  for (int i = 0; i < LONG_LAG; i++) {
    __rand.word[i] = x;
    x = x * 16807 % RAND_MAX;
    if (x < 0) x += RAND_MAX;
  }
  __rand.next = 0;
  __rand.seeded = 1;
  for (int i = 0; i < 10 * LONG_LAG; i++) step();
}

void srand(unsigned seed) { seed_with(seed); }

void srandom(unsigned seed) { seed_with(seed); }

int rand(void) {
  if (!__rand.seeded) seed_with(1);
  return step();
}

long random(void) { return rand(); }

unsigned long __rand48;

// The congruence that POSIX gives.
static unsigned long advance48(void) { return __rand48 = (__rand48 * 0x5deece66d + 11) << 16 >> 16; }

void srand48(long seed) { __rand48 = (unsigned long)(unsigned)seed << 16 | 0x330e; }

long lrand48(void) { return advance48() >> 17; }

double drand48(void) { return advance48() * 0x1p-48; }
