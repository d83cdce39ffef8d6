// Structures, unions and bit-fields: layout and access.
#include <stdalign.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

struct plain { char c; double d; short s[3]; };
struct bits { char c; int x : 3; unsigned y : 30; long z : 40; _Bool b : 1; int : 0; signed char w : 2; };
struct __attribute__((packed)) tight { char c; unsigned a : 3; long wide : 63; int i; };
struct spaced { char c; alignas(32) char d; int i __attribute__((packed)); } __attribute__((unused, aligned(64), unused));
#pragma pack(push, 2)
struct pragma { char c; long l; int x : 20, y : 20; };
#pragma pack(pop)
struct nested { int tag; union { struct { short low, high; }; int whole; }; long rest[]; };
struct padded { char c; long : 3; };
struct empty {};

static void dump(const void *p, size_t n) {
  for (size_t i = 0; i < n; i++) printf("%02x", ((const unsigned char *)p)[i]);
  puts("");
}

#define LAYOUT(T) printf(#T " %zu %zu\n", sizeof(struct T), alignof(struct T))
#define FILL(T, v, ...) struct T v; memset(&v, 0, sizeof v); __VA_ARGS__; dump(&v, sizeof v)

static struct plain make(int n) { return (struct plain){n, n / 2.0, {n, n + 1, n + 2}}; }

int main(void) {
  LAYOUT(plain), LAYOUT(bits), LAYOUT(tight), LAYOUT(spaced), LAYOUT(pragma), LAYOUT(nested), LAYOUT(padded), LAYOUT(empty);
  printf("%zu %zu %zu\n", offsetof(struct plain, s[2]), offsetof(struct spaced, i), offsetof(struct nested, high));

  FILL(bits, b, b.x = 5, b.y = -1, b.z = -2, b.b = 4, b.w = 1, b.w++);
  printf("%d %d %ld %d %d %d\n", b.x, b.y - 0x40000000 < 0, (long)b.z, b.b, b.w, b.x = 12);
  printf("%d\n", (0, b.y) - 0x40000000 < 0);
  FILL(tight, t, t.c = 1, t.wide = -0x123456789abcdef, t.a = 13, t.i = 77, t.wide += t.a);
  FILL(pragma, p, p.l = 1, p.x = -1, p.y = 0x12345);
  static struct tight constant = {1, 2, -3, 4};
  dump(&constant, sizeof constant);

  struct nested n = {.low = 1, .high = 2};
  struct plain x = make(3), y, z;
  z = y = n.tag ? x : make(8);
  y = (struct plain){y.s[0] + 1, y.c};
  struct spaced aligned;
  printf("%x %d %g %d %d %d\n", n.whole, y.c, y.d, z.s[2], make(5).s[1], (int)((size_t)&aligned % 64));
}
