// Loops that are cut into strips, copied or unrolled, at each count and distance where that could go wrong.
#include <riscv_vector.h>
#include <stdint.h>
#include <stdio.h>
#define KERNEL __attribute__((noinline)) static uint32_t

// The pointers may lie at any distance.
KERNEL bytes(uint8_t *p, uint8_t *q, int n) { for (int i = 0; i < n; i++) p[i] = q[i] + 3; return 0; }
KERNEL down(uint8_t *p, uint8_t *q, int n) { while (n--) p[n] ^= q[n] >> 1; return 0; }
KERNEL thirds(uint8_t *p, uint8_t *q, int n) { for (int i = 0; i < n; i++) p[3 * i] = q[3 * i] + q[3 * i + 7]; return 0; }
KERNEL summed(uint8_t *p, uint8_t *q, int n) { uint32_t s = 5; for (int i = 0; i < n; i++) s += p[i] = q[i] * 3; return s; }
KERNEL apart(uint8_t *p, uint8_t *q, int n) { for (int i = 0; i < n; i++) p[i] = q[2 * i] + 1; return 0; }

// These have instructions of their own.
KERNEL mean(uint8_t *p, uint8_t *q, int n) { for (int i = 0; i < n; i++) p[i] = (p[i] + q[i] + 1) >> 1; return 0; }
KERNEL signed_mean(uint8_t *p, uint8_t *q, int n) {
  uint32_t s = 0;
  for (int i = 0; i < n; i++) s += ((int8_t)p[i] + (int8_t)q[i]) >> 1;
  return s;
}
KERNEL logical_mean(uint8_t *p, uint8_t *q, int n) {
  uint32_t s = 0;
  for (int i = 0; i < n; i++) s ^= (uint32_t)((int8_t)p[i] + (int8_t)q[i]) >> 1;
  return s;
}
KERNEL absolute(uint8_t *p, uint8_t *q, int n) {
  uint32_t s = 0;
  for (int i = 0; i < n; i++) { int d = p[i] - q[i]; s += d < 0 ? -d : d; }
  return s;
}
KERNEL clamps(uint8_t *p, uint8_t *q, int n) {
  uint32_t s = 0;
  for (int i = 0; i < n; i++) {
    int x = p[i] - q[i];
    s += (x > 90 ? 90 : x < -70 ? -70 : x) + 3 * (x < -5 ? -5 : x > 8 ? 8 : x) + 7 * (x > 3 ? 3 : x < 20 ? 20 : x);
  }
  return s;
}
KERNEL dot(uint8_t *p, uint8_t *q, int n) { uint16_t s = 1; for (int i = 0; i < n; i++) s += p[i] * q[i]; return s; }

// These are unrolled.
KERNEL prefix(uint8_t *p, uint8_t *q, int n) { for (int i = 0; i < n; i++) p[i + 1] += p[i]; return *q; }
KERNEL lagging(uint8_t *p, uint8_t *q, int n) {
  uint32_t a = 1, b = 2, before = 3, last = 4;
  for (int i = 0; i < n; i++) { before = a; last = p[q[i]]; a = b; b = before ^ last; }
  return a + 3 * b + 5 * before + 7 * last;
}
KERNEL rows(uint8_t *p, uint8_t *q, int n) {
  for (int i = 0; i < n; i++, p += 3) __riscv_vse8(p + 2, __riscv_vadd(__riscv_vle8_v_u8m1(p, 2), 9, 2), 2);
  return *q;
}

// These become two loops.
KERNEL below(uint8_t *p, uint8_t *q, int n) {
  int k = *q % 80 - 5, i, s = 0;
  for (i = 1; i < n; i++) s += i < k ? q[i] : p[i]++;
  return s + 100 * i;
}
KERNEL beyond(uint8_t *p, uint8_t *q, int n) {
  unsigned k = *q % 80 - 5, last = 9;
  for (unsigned i = 0; i < n; i++)
    if (i >= k) last = p[i] += last;
  return last;
}
KERNEL either(uint8_t *p, uint8_t *q, int n) {
  int mode = *q % 3, s = 0;
  for (int i = 0; i < n; i++) {
    if (mode == 0) p[i] += q[i];
    else if (mode == 1) s += p[i];
    else if (q[i] < 9) break;
  }
  return s;
}
KERNEL into_memory(uint8_t *p, uint8_t *q, int n) {
  float *sum = (float *)((uintptr_t)p & -4), *terms = (float *)q;
  for (int i = -18; i < 75; i++) terms[i] = ((uint8_t *)terms)[4 * i + 1] & 15;
  for (int i = 0; i < n; i++) *sum += terms[i];
  return 0;
}

// Lane 0 holds the last iteration of a strip.
KERNEL counted_down(uint8_t *p, uint8_t *q, int n) {
  uint32_t last = 0, s = 0;
  for (int i = n - 1; i >= 0; i--) s += p[i] = last = (uint8_t)(q[i] ^ 3 * i);
  return last + 256 * s;
}

// This keeps its vl, and the next computes its addresses a strip ahead.
KERNEL kept(uint8_t *p, uint8_t *q, int n) {
  for (long vl, left = n; left > 0; left -= vl, p += vl) {
    vl = __riscv_vsetvl_e8mf2(left);
    __riscv_vse8(p, __riscv_vadd(__riscv_vle8_v_u8mf2(p, vl), 7, vl), vl);
  }
  return *q;
}
KERNEL found(uint8_t *p, uint8_t *q, int n) {
  for (size_t i = 0, vl; i < n; i += vl) {
    vl = __riscv_vsetvl_e8mf4(n - i);
    long at = __riscv_vfirst(__riscv_vmsltu(__riscv_vle8_v_u8mf4(p + i, vl), 9, vl), vl);
    if (at >= 0) return i + at;
  }
  return *q;
}

#define EACH(F) F(bytes) F(down) F(thirds) F(summed) F(apart) F(mean) F(signed_mean) F(logical_mean) F(absolute) F(clamps) \
  F(dot) F(prefix) F(lagging) F(rows) F(below) F(beyond) F(either) F(into_memory) F(counted_down) F(kept) F(found)

static void try(const char *name, uint32_t kernel(uint8_t *, uint8_t *, int)) {
  static const int counts[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 33, 70}, distances[] = {-70, -9, -1, 0, 1, 2, 4, 5, 8, 17, 24, 31, 69, 70};
  static union { uint8_t bytes[512]; uint64_t words[64]; } data;
  uint64_t hash = 1;
  for (int c = 0; c < 11; c++)
    for (int d = counts[c] < 9 ? c : 0; d < 14; d += counts[c] < 9 ? 14 : 1) {
      for (int i = 0; i < 64; i++) data.words[i] = (hash + i) * 0x9e3779b97f4a7c15;
      hash += kernel(data.bytes + 100 + distances[d], data.bytes + 100, counts[c]);
      for (int i = 0; i < 64; i++) hash = (hash ^ hash >> 29) * 31 + data.words[i];
    }
  printf("%s %llx\n", name, (unsigned long long)hash);
}

int main(void) {
#define TRY(kernel) try(#kernel, kernel);
  EACH(TRY)
}
