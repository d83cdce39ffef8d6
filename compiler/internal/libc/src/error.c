// Reporting errors.

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *strerror(int code) {
  switch (code) {
  case 0: return "Success";
  case EPERM: return "Operation not permitted";
  case ENOENT: return "No such file or directory";
  case EIO: return "Input/output error";
  case EBADF: return "Bad file descriptor";
  case ENOMEM: return "Cannot allocate memory";
  case EACCES: return "Permission denied";
  case EFAULT: return "Bad address";
  case EEXIST: return "File exists";
  case ENOTDIR: return "Not a directory";
  case EISDIR: return "Is a directory";
  case EINVAL: return "Invalid argument";
  case ENOSPC: return "No space left on device";
  case ESPIPE: return "Illegal seek";
  case EDOM: return "Numerical argument out of domain";
  case ERANGE: return "Numerical result out of range";
  case ENOSYS: return "Function not implemented";
  }
  static char text[32];
  sprintf(text, "Unknown error %d", code);
  return text;
}

void perror(const char *what) {
  if (!what) what = "";
  fprintf(stderr, "%s%s%s\n", what, *what ? ": " : "", strerror(errno));
}

_Noreturn void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
  fflush(NULL);
  fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
  abort();
}
