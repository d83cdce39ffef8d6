// Copying, filling and comparing bytes. It is scalar, so that every vector instruction that a
// program runs is its own.

#include <string.h>

typedef unsigned long __attribute__((may_alias)) word;

static void copy_forward(char *to, const char *from, size_t n) {
  char *end = to + n;
  if (((size_t)to ^ (size_t)from) % sizeof(word) == 0) {
    while (to != end && (size_t)to % sizeof(word)) *to++ = *from++;
    for (; end - to >= 8; to += 8, from += 8) *(word *)to = *(const word *)from;
  }
  while (to != end) *to++ = *from++;
}

void *memcpy(void *to, const void *from, size_t n) {
  copy_forward(to, from, n);
  return to;
}

void *memmove(void *to, const void *from, size_t n) {
  if ((size_t)to - (size_t)from >= n)
    copy_forward(to, from, n);
  else
    while (n--) ((char *)to)[n] = ((const char *)from)[n];
  return to;
}

void *memset(void *to, int c, size_t n) {
  char *p = to, *end = p + n;
  word fill = (unsigned char)c * 0x0101010101010101UL;
  while (p != end && (size_t)p % sizeof(word)) *p++ = c;
  for (; end - p >= 8; p += 8) *(word *)p = fill;
  while (p != end) *p++ = c;
  return to;
}

int memcmp(const void *a, const void *b, size_t n) {
  const unsigned char *p = a, *q = b;
  for (size_t i = 0; i < n; i++)
    if (p[i] != q[i]) return p[i] - q[i];
  return 0;
}

void *memchr(const void *s, int c, size_t n) {
  for (const unsigned char *p = s; n; p++, n--)
    if (*p == (unsigned char)c) return (void *)p;
  return NULL;
}
