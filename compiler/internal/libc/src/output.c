// Buffered output. Standard output is line-buffered even when it is no terminal, so that what a
// program printed before a trap is seen.

#include <bits/stream.h>
#include <bits/system.h>
#include <stdio.h>

static char stdout_buffer[BUFSIZ];

static FILE stdout_file = {.fd = 1, .mode = _IOLBF, .buffer = stdout_buffer, .size = BUFSIZ};

FILE *stdout = &stdout_file;

static char stderr_buffer[256];

static FILE stderr_file = {.fd = 2, .mode = _IONBF, .buffer = stderr_buffer, .size = 256};

FILE *stderr = &stderr_file;

static int drain(FILE *f) {
  size_t done = 0, n = f->pending;
  f->pending = 0;
  while (done < n) {
    long written = __syscall(SYS_write, f->fd, f->buffer + done, n - done);
    if (written < 0) {
      f->error = 1;
      return EOF;
    }
    done += written;
  }
  return 0;
}

static void drain_all(void) {
  for (FILE *f = __open_files; f; f = f->older) drain(f);
}

// Readies a file for writing: it gives back what it read ahead, and joins the list.
static void start_writing(FILE *f) {
  if (f->next < f->end) __syscall(SYS_lseek, f->fd, f->next - f->end, SEEK_CUR);
  f->next = f->end = 0;
  if (f->listed) return;
  f->listed = 1;
  f->older = __open_files;
  __open_files = f;
  __exit_hooks.flush_streams = drain_all;
}

void __put(FILE *f, const char *text, size_t n) {
  if (f->fd >= 0 && !f->pending) start_writing(f);
  f->total += n;
  for (size_t i = 0; i < n; i++) {
    if (f->pending == f->size) {
      if (f->fd < 0) return;
      drain(f);
    }
    f->buffer[f->pending++] = text[i];
    if (text[i] == '\n') f->due = 1;
  }
}

int __finish(FILE *f) {
  int total = f->total;
  if (f->mode == _IONBF || (f->mode == _IOLBF && f->due)) drain(f);
  f->total = f->due = 0;
  return f->error ? EOF : total;
}

int fflush(FILE *f) {
  if (f) return drain(f);
  drain_all();
  return 0;
}

static int put_byte(int c, FILE *f) {
  char byte = c;
  __put(f, &byte, 1);
  return __finish(f) == EOF ? EOF : (unsigned char)c;
}

int fputc(int c, FILE *f) { return put_byte(c, f); }

int putc(int c, FILE *f) { return put_byte(c, f); }

int putchar(int c) { return put_byte(c, stdout); }

static void put_string(const char *s, FILE *f) {
  size_t n = 0;
  while (s[n]) n++;
  __put(f, s, n);
}

int fputs(const char *s, FILE *f) {
  put_string(s, f);
  return __finish(f);
}

int puts(const char *s) {
  put_string(s, stdout);
  __put(stdout, "\n", 1);
  return __finish(stdout);
}

size_t fwrite(const void *data, size_t size, size_t count, FILE *f) {
  __put(f, data, size * count);
  return __finish(f) == EOF || size == 0 ? 0 : count;
}
