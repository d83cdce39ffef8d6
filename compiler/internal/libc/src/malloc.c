// The heap. Small blocks come in classes of size, each with its own free list; large ones are
// mapped and unmapped whole.

#include <bits/system.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// What precedes the memory that a program is given.
typedef struct {
  size_t size;   // of the whole block
  size_t offset; // from the start of the block to that memory
} header;
enum { SMALLEST = 32, LARGEST = 1 << 20, CLASSES = 32 };
extern void *__free_blocks[CLASSES];

void *__free_blocks[CLASSES];

// Rounds size up to 2^n or 3 * 2^n, and returns the list for blocks of that size.
static void **free_list(size_t *size) {
  size_t rounded = SMALLEST;
  int class = 0;
  for (; rounded < *size; class++) rounded += rounded / (class % 2 ? 3 : 2);
  *size = rounded;
  return &__free_blocks[class];
}

static char *map(size_t size) {
  long flags = MAP_PRIVATE | MAP_ANONYMOUS;
  long address = __syscall(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  return address == -1 ? NULL : (char *)address;
}

static char *small_block(size_t *size) {
  static char *arena;
  static size_t left;
  void **list = free_list(size);
  char *block = *list;
  if (block) {
    *list = *(void **)block;
    return block;
  }
  if (left < *size) {
    arena = map(4 * LARGEST);
    left = arena ? 4 * LARGEST : 0;
    if (!arena) return NULL;
  }
  left -= *size;
  arena += *size;
  return arena - *size;
}

void *aligned_alloc(size_t alignment, size_t n) {
  if (alignment & (alignment - 1)) {
    __errno = EINVAL;
    return NULL;
  }
  if (alignment < sizeof(header)) alignment = sizeof(header);
  size_t size = n + alignment;
  char *block = size < n ? NULL : size > LARGEST ? map(size) : small_block(&size);
  if (!block) {
    __errno = ENOMEM;
    return NULL;
  }
  header *h = (header *)(((size_t)block + alignment) & -alignment) - 1;
  h->size = size;
  h->offset = (char *)(h + 1) - block;
  return h + 1;
}

void *malloc(size_t n) { return aligned_alloc(sizeof(header), n); }

void free(void *p) {
  if (!p) return;
  header *h = (header *)p - 1;
  size_t size = h->size;
  char *block = (char *)p - h->offset;
  if (size > LARGEST) {
    __syscall(SYS_munmap, block, size);
    return;
  }
  void **list = free_list(&size);
  *(void **)block = *list;
  *list = block;
}

void *calloc(size_t count, size_t size) {
  size_t n = size && count > -1UL / size ? -1UL : count * size;
  void *p = aligned_alloc(sizeof(header), n);
  // A large block is freshly mapped, and so zero already.
  return p && n <= LARGEST ? memset(p, 0, n) : p;
}

void *realloc(void *p, size_t n) {
  if (!p) return malloc(n);
  header *h = (header *)p - 1;
  size_t room = h->size - h->offset;
  if (n <= room) return p;
  // Growing by at least half keeps a series of small steps linear.
  void *moved = malloc(n < room + room / 2 ? room + room / 2 : n);
  if (!moved) return NULL;
  memcpy(moved, p, room);
  free(p);
  return moved;
}

int posix_memalign(void **result, size_t alignment, size_t n) {
  void *p = aligned_alloc(alignment, n);
  if (!p) return __errno;
  *result = p;
  return 0;
}
