// Strings. Plain char is unsigned on RISC-V, as the comparisons need.

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

size_t strlen(const char *s) {
  const char *end = s;
  while (*end) end++;
  return end - s;
}

size_t strnlen(const char *s, size_t limit) {
  size_t n = 0;
  while (n < limit && s[n]) n++;
  return n;
}

char *strcpy(char *to, const char *from) {
  for (char *p = to; (*p++ = *from++);) {}
  return to;
}

char *strncpy(char *to, const char *from, size_t n) {
  for (size_t i = 0; i < n; i++) to[i] = *from ? *from++ : 0;
  return to;
}

char *strcat(char *to, const char *from) { return strncat(to, from, -1); }

char *strncat(char *to, const char *from, size_t n) {
  char *p = to + strlen(to);
  for (; n && *from; n--) *p++ = *from++;
  *p = 0;
  return to;
}

int strcmp(const char *a, const char *b) {
  while (*a && *a == *b) a++, b++;
  return *a - *b;
}

int strncmp(const char *a, const char *b, size_t n) {
  while (n && *a && *a == *b) a++, b++, n--;
  return n ? *a - *b : 0;
}

int strcasecmp(const char *a, const char *b) { return strncasecmp(a, b, -1); }

int strncasecmp(const char *a, const char *b, size_t n) {
  while (n && *a && tolower(*a) == tolower(*b)) a++, b++, n--;
  return n ? tolower(*a) - tolower(*b) : 0;
}

char *strchr(const char *s, int c) {
  for (; *s != (char)c; s++)
    if (!*s) return NULL;
  return (char *)s;
}

char *strrchr(const char *s, int c) {
  const char *last = NULL;
  do {
    if (*s == (char)c) last = s;
  } while (*s++);
  return (char *)last;
}

char *strstr(const char *s, const char *part) {
  for (size_t n = strlen(part); strncmp(s, part, n); s++)
    if (!*s) return NULL;
  return (char *)s;
}

size_t strspn(const char *s, const char *set) {
  size_t n = 0;
  while (s[n] && strchr(set, s[n])) n++;
  return n;
}

size_t strcspn(const char *s, const char *set) {
  size_t n = 0;
  while (!strchr(set, s[n])) n++;
  return n;
}

char *strpbrk(const char *s, const char *set) {
  s += strcspn(s, set);
  return *s ? (char *)s : NULL;
}

char *strtok_r(char *s, const char *separators, char **rest) {
  if (!s) s = *rest;
  s += strspn(s, separators);
  *rest = s + strcspn(s, separators);
  if (**rest) *(*rest)++ = 0;
  return *s ? s : NULL;
}

char *strtok(char *s, const char *separators) {
  static char *rest = "";
  return strtok_r(s, separators, &rest);
}

char *strdup(const char *s) { return strndup(s, -1); }

char *strndup(const char *s, size_t limit) {
  size_t n = strnlen(s, limit);
  char *copy = calloc(n + 1, 1);
  return copy ? memcpy(copy, s, n) : NULL;
}
