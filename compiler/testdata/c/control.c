// Statements, scopes and the order of evaluation.
#include <stdio.h>

static int trace(int x) { return printf("[%d]", x), x; }
static int counter;
static int bump(void) { return counter += 10; }
static int next(void) { static int n = 5; return n++; }
static int started;
__attribute__((constructor)) static void start(void) { started = 1; }
__attribute__((destructor)) static void stop(void) { puts("stopped"); }
inline __attribute__((always_inline)) int square(int x) { return x * x; }
extern int absent(void) __attribute__((weak));

static const char *kind(long c) {
  switch (c) {
  default: return "other";
  case 'a' ... 'z': return "lower";
  case -1: c++; __attribute__((fallthrough));
  case 0: return c ? "?" : "none";
  case 1L << 40: { return "large"; }
  case '0' ... '9': break;
  }
  return "digit";
}

static void copy(char *to, const char *from, int n) {
  int rounds = (n + 3) / 4;
  switch (n % 4) {
  case 0: do { *to++ = *from++;
  case 3:      *to++ = *from++;
  case 2:      *to++ = *from++;
  case 1:      *to++ = *from++;
          } while (--rounds);
  }
}

static int interpret(const char *code) {
  static void *const ops[] = {&&stop, &&add, &&twice};
  int x = 0;
  goto *ops[(int)*code++];
add: x += 3; goto *ops[(int)*code++];
twice: x *= 2; goto *ops[(int)*code++];
stop: return x;
}

#define FIND(limit) ({ __label__ done; __auto_type i = 0; for (;; i++) if (i * i > limit) goto done; done: i; })

int main(void) {
  printf("%s %s %s %s %s %s\n", kind('q'), kind(-1), kind('5'), kind(1L << 40), kind(300), __func__);
  char text[16] = "";
  copy(text, "duff's device", 13);
  printf("%s %d %d %d\n", text, interpret("\1\2\1\2"), FIND(50), FIND(5));
  printf("%d\n", (trace(0) && trace(1)) || (trace(2) && !trace(0)) ? trace(3) : trace(4));
  counter += bump();
  next();
  printf("%d %d %d %d %d\n", counter, next(), started, square(7), absent ? absent() : -1);
  for (int i = 0; i < 6; i++) {
    switch (i) { case 1: continue; case 3: putchar('x'); [[fallthrough]]; default: /* nothing */ }
    do { if (i == 2) continue; putchar('0' + i); } while (0);
    if (({ if (i == 4) break; 0; })) putchar('!');
  }
  typedef int T;
  { T T = 2; struct T { int T; } s = {T}; printf(" %d", s.T); }
  if (0) inside: return puts(" inside") < 0;
  goto inside;
}
