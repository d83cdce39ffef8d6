// The fixed part of the programs that lanes_test.go writes.
#include <riscv_vector.h>
#include <stdio.h>

// Inputs are read from the pool, and vector stores go to the middle of memory.
// They start on a page because QEMU aborts when a fault-only-first segment load crosses one.
_Alignas(4096) unsigned char pool[16384], memory[16384], result[1024];
static unsigned long digest;

static void mix(unsigned long x) { digest = (digest ^ x ^ digest >> 31) * 0x100000001b3; }

// Half of the bytes are ones that make extremes, ties and floats of moderate size.
static void fill_pool(unsigned long state) {
  for (size_t i = 0; i < sizeof pool; i++) {
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    pool[i] = state >> 63 ? state >> 40 : "\0\0\1\x3c\x40\x7f\x80\xff"[state >> 40 & 7];
  }
}

static int bit(const unsigned char *mask, size_t i) { return mask[i / 8] >> i % 8 & 1; }

static size_t count(const unsigned char *mask, size_t vl) {
  size_t n = 0;
  for (size_t i = 0; i < vl; i++) n += bit(mask, i);
  return n;
}

// Mixes in the defined lanes of the result: the active ones of the body, and any kept tail.
static void lanes(size_t bits, size_t vlmax, size_t body, const unsigned char *active, int keeps_tail) {
  for (size_t i = 0; i < vlmax; i++) {
    if (i < body ? active && !bit(active, i) : !keeps_tail) continue;
    if (bits == 1) mix(bit(result, i));
    for (size_t byte = 0; byte < bits / 8; byte++) mix(result[i * bits / 8 + byte]);
  }
}

static void scalar(const void *x, size_t size) {
  for (size_t i = 0; i < size; i++) mix(((const unsigned char *)x)[i]);
}

static void stored(void) {
  for (size_t i = 0; i < sizeof memory / 8; i++) {
    mix(((unsigned long *)memory)[i]);
    ((unsigned long *)memory)[i] = 0;
  }
}

static void report(const char *name) {
  printf("%s %lx\n", name, digest);
  digest = 0;
}
