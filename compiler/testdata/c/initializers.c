// Initialisers, once with static storage and once with automatic.
#include <stddef.h>
#include <stdio.h>

struct point { int x, y; };
struct shape { char name[4]; struct point corner[2]; union { int i; char c[4]; } u; };

static void dump(const char *name, const void *p, size_t n) {
  printf("%s:", name);
  for (size_t i = 0; i < n; i++) printf(i % 4 ? "%02x" : " %02x", ((const unsigned char *)p)[i]);
  puts("");
}

#define CASE(type, suffix, ...) do { \
    static type s suffix = __VA_ARGS__; \
    type a suffix = __VA_ARGS__; \
    dump("static", &s, sizeof s), dump("auto  ", &a, sizeof a); \
  } while (0)

static int table[5] = {10, 20, 30};
static int twice(int x) { return 2 * x; }
static const int limit = 3;
int tentative[], tentative[2];
static struct { int *p; const char *s; int (*f)(int); long n; struct point *q; } links[] = {
  {table + 2, "text" + 1, twice, limit * 2, &(struct point){4, 5}},
  {&table[4] - 3, &"abc"[2], &twice, (char *)&table[3] - (char *)table},
};
static struct { int n; short rest[]; } flexible = {3, {7, 8, 9}};

int main(void) {
  CASE(int, [], {1, [3] = 4, 5, [1] = 2});
  CASE(int, [2][3], {1, 2, 3, {4}});
  CASE(short, [6], {[0 ... 4] = 7, [2] = 1});
  CASE(char, [2][2][2], {[0 ... 1][1] = {1, 2}});
  CASE(char, [], "a\0b\x41" "1\u00e9");
  CASE(char, [3], {"abc"});
  CASE(char, [][4], {"ab", "cde", {'f'}});
  CASE(wchar_t, [], L"é€");
  CASE(int, , {3});
  CASE(struct point, , {});
  CASE(struct shape, , {"sq", 1, 2, 3, 4, 5});
  CASE(struct shape, , {.corner[0].y = 1, 2, 3, .u.c = {4, 5}, .name[1] = 'x'});
  CASE(struct shape, , {.corner[1].x = 9, .corner[1] = {.y = 2}});
  CASE(struct shape, , {.u.i = -1, .u.c[1] = 4, .u.c[3] = 5});
  CASE(union { short s[2]; char c; }, [2], {[1].s = {-1, -1}, [0].c = 1, [1].c = 2, [0].s[1] = 3});
  CASE(struct point, [], {[1].y = 1, (struct point){2, 3}, 4});
  for (int i = 0; i < 2; i++) printf("%d %s %d %ld\n", *links[i].p, links[i].s, links[i].f(4), links[i].n);
  printf("%d %d %zu\n", links[0].q->y, flexible.rest[2], sizeof tentative);
  for (int i = 0; i < 2; i++) {
    int *fresh = (int[3]){i};
    printf("%d%d\n", fresh[0], fresh[2]++);
  }
}
