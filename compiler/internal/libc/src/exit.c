// Ending a program.

#include <bits/system.h>

typedef void (*handler)(void);
extern handler __fini_array_start[], __fini_array_end[];

_Noreturn void exit(int status) {
  if (__exit_hooks.run_handlers) __exit_hooks.run_handlers();
  for (long n = __fini_array_end - __fini_array_start; n > 0; n--) __fini_array_start[n - 1]();
  if (__exit_hooks.flush_streams) __exit_hooks.flush_streams();
  for (;;) __syscall(SYS_exit_group, status);
}

_Noreturn void _Exit(int status) {
  for (;;) __syscall(SYS_exit_group, status);
}

_Noreturn void _exit(int status) {
  for (;;) __syscall(SYS_exit_group, status);
}

_Noreturn void abort(void) {
  __syscall(SYS_kill, __syscall(SYS_getpid), SIGABRT);
  for (;;) __syscall(SYS_exit_group, 128 + SIGABRT);
}

enum { MAX_HANDLERS = 64 };

static handler handlers[MAX_HANDLERS];

static int handler_count;

static void run_handlers(void) {
  while (handler_count > 0) handlers[--handler_count]();
}

int atexit(handler function) {
  if (handler_count == MAX_HANDLERS) return -1;
  handlers[handler_count++] = function;
  __exit_hooks.run_handlers = run_handlers;
  return 0;
}
