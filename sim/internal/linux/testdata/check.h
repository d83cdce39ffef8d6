/* Each test program checks itself, names each case as it passes, and exits 0.
   Cases under ONLY_LINUX are those where QEMU differs from the kernel. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : (dprintf(2, "%s:%d: %s (errno %d)\n", __FILE__, __LINE__, #c, errno), _exit(1)))
#define FAILS(call, error) CHECK((long)(call) == -1 && errno == (error))
#define RUN(test) (test(), dprintf(1, "%s\n", #test))
#define ONLY_LINUX(test) (getenv("QEMU") ? (void)0 : test())

static inline int status_of(pid_t pid) {
  int status;
  CHECK(waitpid(pid, &status, 0) == pid);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static inline long now_ms(void) {
  struct timespec t;
  CHECK(clock_gettime(CLOCK_MONOTONIC, &t) == 0);
  return t.tv_sec * 1000 + t.tv_nsec / 1000000;
}

static inline void handle(int sig, void (*handler)(int, siginfo_t *, void *), int flags) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
  CHECK(sigaction(sig, &action, NULL) == 0);
}

static inline pthread_t spawn(void *(*body)(void *), void *arg) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, body, arg) == 0);
  return thread;
}

static inline void *join(pthread_t thread) {
  void *result;
  CHECK(pthread_join(thread, &result) == 0);
  return result;
}

/* Returns a file's first 64 KiB, in a buffer that the next call reuses. */
static inline char *slurp(const char *path) {
  static char text[65536];
  FILE *f = fopen(path, "r");
  CHECK(f);
  text[fread(text, 1, sizeof text - 1, f)] = 0;
  fclose(f);
  return text;
}
