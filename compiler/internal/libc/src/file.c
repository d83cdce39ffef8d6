// Opening, positioning and reading streams.

#include <bits/stream.h>
#include <bits/system.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char stdin_buffer[BUFSIZ];

static FILE stdin_file = {.fd = 0, .buffer = stdin_buffer, .size = BUFSIZ};

FILE *stdin = &stdin_file;

FILE *fopen(const char *path, const char *mode) {
  int flags = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
  if (*mode == 'w') flags |= O_CREAT | O_TRUNC | (strchr(mode, 'x') ? O_EXCL : 0);
  else if (*mode == 'a') flags |= O_CREAT | O_APPEND;
  else if (*mode != 'r') return __errno = EINVAL, NULL;
  FILE *f = malloc(sizeof(FILE) + BUFSIZ);
  if (!f) return NULL;
  *f = (FILE){.buffer = (char *)(f + 1), .size = BUFSIZ, .allocated = 1};
  f->fd = __syscall(SYS_openat, AT_FDCWD, path, flags, 0666);
  if (f->fd >= 0) return f;
  free(f);
  return NULL;
}

int fclose(FILE *f) {
  int status = fflush(f) | __syscall(SYS_close, f->fd);
  for (FILE **link = &__open_files; *link; link = &(*link)->older)
    if (*link == f) {
      *link = f->older;
      break;
    }
  if (f->allocated) free(f);
  return status;
}

int remove(const char *path) { return __syscall(SYS_unlinkat, AT_FDCWD, path, 0); }

int feof(FILE *f) { return f->eof; }

int ferror(FILE *f) { return f->error; }

int fileno(FILE *f) { return f->fd; }

void clearerr(FILE *f) { f->eof = f->error = 0; }

int setvbuf(FILE *f, char *buffer, int mode, size_t size) {
  f->mode = mode;
  return 0;
}

void setbuf(FILE *f, char *buffer) { f->mode = buffer ? _IOFBF : _IONBF; }

long ftell(FILE *f) {
  long position = fflush(f) ? -1 : __syscall(SYS_lseek, f->fd, 0, SEEK_CUR);
  return position < 0 ? -1 : position - (f->end - f->next);
}

int fseek(FILE *f, long offset, int whence) {
  if (whence == SEEK_CUR) offset -= f->end - f->next;
  if (fflush(f) || __syscall(SYS_lseek, f->fd, offset, whence) < 0) return -1;
  f->next = f->end = f->eof = 0;
  return 0;
}

void rewind(FILE *f) {
  fseek(f, 0, SEEK_SET);
  f->error = 0;
}

// Leaves the buffer's first byte free for ungetc. Pending output, such as a prompt, goes first.
static int refill(FILE *f) {
  if (f->fd < 0 || f->eof) return 0;
  fflush(f == stdin ? stdout : f);
  long n = __syscall(SYS_read, f->fd, f->buffer + 1, f->size - 1);
  if (n < 0) f->error = 1;
  if (n == 0) f->eof = 1;
  if (n <= 0) return 0;
  f->next = 1;
  f->end = 1 + n;
  return 1;
}

int fgetc(FILE *f) { return f->next < f->end || refill(f) ? f->buffer[f->next++] : EOF; }

int getc(FILE *f) { return fgetc(f); }

int getchar(void) { return fgetc(stdin); }

int ungetc(int c, FILE *f) {
  if (f->end == 0) f->next = f->end = 1;
  if (c == EOF || f->next == 0) return EOF;
  f->next--;
  if (f->fd >= 0) f->buffer[f->next] = c;
  f->eof = 0;
  return (unsigned char)c;
}

char *fgets(char *s, int size, FILE *f) {
  int n = 0;
  for (int c = 0; n < size - 1 && c != '\n' && (c = fgetc(f)) != EOF;) s[n++] = c;
  if (n == 0 && size != 1) return NULL;
  s[n] = 0;
  return s;
}

ssize_t getline(char **line, size_t *size, FILE *f) {
  size_t n = 0;
  for (int c = 0; c != '\n' && (c = fgetc(f)) != EOF;) {
    if (!*line || n + 2 > *size) {
      char *larger = realloc(*line, 2 * n + 120);
      if (!larger) return -1;
      *line = larger;
      *size = 2 * n + 120;
    }
    (*line)[n++] = c;
    (*line)[n] = 0;
  }
  return n ? n : -1;
}

size_t fread(void *data, size_t size, size_t count, FILE *f) {
  size_t n = 0, wanted = size * count;
  while (n < wanted && (f->next < f->end || refill(f))) ((char *)data)[n++] = f->buffer[f->next++];
  return size ? n / size : 0;
}
