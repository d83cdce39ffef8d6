// Sorting and searching.

#include <stdlib.h>
#include <string.h>

typedef int (*comparison)(const void *, const void *);

static void merge_sort(char *base, size_t n, size_t size, comparison compare, char *spare) {
  if (n < 2) return;
  char *middle = base + n / 2 * size, *end = base + n * size;
  merge_sort(base, n / 2, size, compare, spare);
  merge_sort(middle, n - n / 2, size, compare, spare);
  char *left = base, *right = middle, *out = spare;
  for (; left < middle; out += size) {
    char **from = right == end || compare(left, right) <= 0 ? &left : &right;
    memcpy(out, *from, size);
    *from += size;
  }
  memcpy(base, spare, out - spare);
}

// It is stable, as glibc's is, so equal elements end up in the same order under both.
void qsort(void *base, size_t n, size_t size, comparison compare) {
  char *spare = malloc(n * size);
  if (!spare) abort();
  merge_sort(base, n, size, compare, spare);
  free(spare);
}

void *bsearch(const void *key, const void *base, size_t n, size_t size, comparison compare) {
  for (size_t low = 0; low < n;) {
    size_t middle = (low + n) / 2;
    char *element = (char *)base + middle * size;
    int order = compare(key, element);
    if (order == 0) return element;
    if (order < 0) n = middle;
    else low = middle + 1;
  }
  return NULL;
}
