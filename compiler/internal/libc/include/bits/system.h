#ifndef _BITS_SYSTEM_H
#define _BITS_SYSTEM_H
/* What the library asks of Linux, and what start.s defines. */
enum {
  SYS_unlinkat = 35, SYS_openat = 56, SYS_close = 57, SYS_lseek = 62, SYS_read = 63,
  SYS_write = 64, SYS_exit_group = 94, SYS_clock_gettime = 113, SYS_kill = 129,
  SYS_getpid = 172, SYS_munmap = 215, SYS_mmap = 222, SYS_mprotect = 226
};
enum { AT_FDCWD = -100, SIGABRT = 6, PAGE = 4096 };

long __syscall(long number, ...);
extern int __errno;
extern char **__environ;
extern struct {
  void (*run_handlers)(void);
  void (*flush_streams)(void);
} __exit_hooks;
#endif
