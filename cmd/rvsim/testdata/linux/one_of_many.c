/* To stop or kill one process touches no other, and one that is killed does nothing once that can be seen. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : (printf("line %d: %s (errno %d)\n", __LINE__, #c, errno), exit(1)))

struct worker { pthread_mutex_t mutex; _Atomic long pid, count; } *workers;

static void work(struct worker *self) {
  pthread_mutex_lock(&self->mutex);
  for (self->pid = getpid();;) self->count++;
}

static pid_t start(char *program, char *mode, int count) {
  pthread_mutexattr_t robust;
  pthread_mutexattr_init(&robust), pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
  pthread_mutexattr_setpshared(&robust, PTHREAD_PROCESS_SHARED);
  for (int i = 0; i < count; i++) workers[i] = (struct worker){0}, pthread_mutex_init(&workers[i].mutex, &robust);
  pid_t pid = fork();
  if (!pid) execl("/bin/sh", "sh", "-c", "exec $RUN $0 $1 2>/dev/null", program, mode, NULL);
  for (int i = 0; i < count; i++) while (!workers[i].count) usleep(500);
  return pid;
}

static void await_progress(struct worker *w) {
  for (int i = 0; i < 3; i++) for (long before = w->count; w->count == before;) usleep(500);
}

/* It comes to rest while another goes on. */
static void await_rest(struct worker *w, struct worker *other) {
  for (long before = -1; w->count != before; await_progress(other)) before = w->count;
}

int main(int argc, char **argv) {
  int file = open("workers", O_RDWR | O_CREAT, 0600), status;
  ftruncate(file, 4096);
  workers = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (argc > 1) work(workers + (*argv[1] == '2' && !fork()));

  pid_t first = start(argv[0], "1", 1);
  CHECK(kill(first, SIGKILL) == 0 && waitpid(first, &status, 0) == first && WTERMSIG(status) == SIGKILL);
  CHECK(pthread_mutex_trylock(&workers[0].mutex) == EOWNERDEAD);
  pthread_mutex_consistent(&workers[0].mutex), pthread_mutex_unlock(&workers[0].mutex);

  first = start(argv[0], "2", 2);
  pid_t second = workers[1].pid;
  CHECK(kill(first, SIGSTOP) == 0 && waitpid(first, &status, WUNTRACED) == first && WSTOPSIG(status) == SIGSTOP);
  await_rest(workers, workers + 1);
  CHECK(kill(first, SIGCONT) == 0 && kill(second, SIGSTOP) == 0);
  await_rest(workers + 1, workers);
  CHECK(kill(second, SIGCONT) == 0);
  await_progress(workers + 1);

  CHECK(kill(first, SIGKILL) == 0 && waitpid(first, &status, 0) == first && WTERMSIG(status) == SIGKILL);
  long last = workers[0].count;
  CHECK(pthread_mutex_trylock(&workers[0].mutex) == EOWNERDEAD);
  await_progress(workers + 1);
  CHECK(workers[0].count == last && pthread_mutex_trylock(&workers[1].mutex) == EBUSY);
  CHECK(kill(second, SIGKILL) == 0 && pthread_mutex_lock(&workers[1].mutex) == EOWNERDEAD);
  puts("ok");
}
