// The preprocessor.
#include <stdio.h>

#define STRING(...) #__VA_ARGS__
#define EXPANDED(...) STRING(__VA_ARGS__)
#define JOIN(a, b) a##b
#define LOG(format, ...) printf(format "\n", ##__VA_ARGS__)
#define OPTIONAL(format, ...) printf(format __VA_OPT__(,) __VA_ARGS__)
#define TIGHT(format,...) printf(format,##__VA_ARGS__)
#define NAMED(format, args...) printf("args " format , ## args)
#define COLOURS(X) X(red) X(green)
#define ENUMERATOR(name) JOIN(colour_, name),
#define self self + 1
#define f(a) a *g
#define g(a) f(a)
#define LONG(a, \
             b) a + \
  b

#if 0
Prose isn't C, and "neither is this.
#nonsense
#elifdef JOIN
enum { COLOURS(ENUMERATOR) };
#endif

#if defined(__riscv_vector) && __riscv_xlen == 64 && __has_include(<stdio.h>) && !__has_include("nonesuch.h") && -1 > 0u
#define TARGET "rvv"
#endif

int main(void) {
  LOG("%s %d %d", TARGET, colour_green, JOIN(0x, 1f) + LONG(1, 2));
  LOG("none"), TIGHT("a"), TIGHT("%d%d", 1, 2), NAMED("b"), NAMED("%d%d\n", 3, 4);
  puts(STRING(  a   "b\n"  'c' ));
  puts(EXPANDED(self; f(2)(9); JOIN(, x); __LINE__));
  OPTIONAL("alone\n"), OPTIONAL("%d\n", 1);
  _Pragma("GCC unroll 2") for (int i = 0; i < 2; i++) LOG("%d", __COUNTER__ + i);
#line 500 "elsewhere.c"
  LOG("%s:%d", __FILE__, __LINE__);
}
