// What clang, GCC and glibc's headers put in place of standard calls, so that the assembly and
// objects that they make link here.

#include <math.h>
#include <string.h>

int bcmp(const void *a, const void *b, size_t n) { return memcmp(a, b, n); }

void *mempcpy(void *to, const void *from, size_t n) { return (char *)memcpy(to, from, n) + n; }

char *stpcpy(char *to, const char *from) {
  while ((*to = *from++)) to++;
  return to;
}

void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }

void sincosf(float x, float *sine, float *cosine) { *sine = sin(x), *cosine = cos(x); }
