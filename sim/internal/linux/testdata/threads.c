#include "check.h"
#include <linux/futex.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { THREADS = 4, ROUNDS = 5000 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static long locked, turn;
static atomic_long swapped, flag;
static __thread long own = 7;

static void *count(void *id) {
  own += (long)id;
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < ROUNDS; i++) {
    pthread_mutex_lock(&lock), locked++, pthread_mutex_unlock(&lock);
    for (long old = swapped; !atomic_compare_exchange_weak(&swapped, &old, old + 1);) {}
  }
  pthread_mutex_lock(&lock);
  while (turn != (long)id) pthread_cond_wait(&changed, &lock);
  turn++, pthread_cond_broadcast(&changed), pthread_mutex_unlock(&lock);
  return (void *)own;
}

static void counting(void) {
  pthread_t all[THREADS];
  pthread_barrier_init(&barrier, NULL, THREADS);
  for (long i = 0; i < THREADS; i++) all[i] = spawn(count, (void *)i);
  for (long i = 0; i < THREADS; i++) CHECK(join(all[i]) == (void *)(7 + i));
  CHECK(locked == THREADS * ROUNDS && swapped == locked && own == 7);
}

static void *raise_flag(void *unused) { return usleep(1000), flag = 1, NULL; }

static void spinning_does_not_starve(void) {
  pthread_t other = spawn(raise_flag, NULL);
  while (!flag) {}
  join(other);
}

static void *read_forever(void *fd) { return (void *)read(*(int *)fd, &(char){0}, 1); }

static void cancelling_a_blocked_thread(void) {
  int ends[2];
  CHECK(pipe(ends) == 0);
  pthread_t reader = spawn(read_forever, ends);
  usleep(2000);
  CHECK(pthread_cancel(reader) == 0 && join(reader) == PTHREAD_CANCELED);
}

static int words[2];

static long futex(int *word, int op, int value, void *extra, int *second, int third) {
  return syscall(SYS_futex, word, op, value, extra, second, third);
}

static void *wait_on_first(void *unused) { return (void *)futex(words, FUTEX_WAIT, 0, NULL, NULL, 0); }

static void futexes(void) {
  FAILS(futex(words, FUTEX_WAIT, 1, NULL, NULL, 0), EAGAIN);
  FAILS(futex(words, FUTEX_WAIT, 0, &(struct timespec){0, 1000}, NULL, 0), ETIMEDOUT);
  FAILS(futex((int *)((char *)words + 1), FUTEX_WAKE, 1, NULL, NULL, 0), EINVAL);
  pthread_t waiter = spawn(wait_on_first, NULL);
  while (futex(words, FUTEX_CMP_REQUEUE, 0, (void *)1, words + 1, 0) == 0) usleep(100);
  CHECK(futex(words, FUTEX_WAKE, 1, NULL, NULL, 0) == 0);
  CHECK(futex(words, FUTEX_WAKE_OP, 1, (void *)1, words + 1, FUTEX_OP(FUTEX_OP_ADD, 5, FUTEX_OP_CMP_EQ, 0)) == 1);
  CHECK(join(waiter) == 0 && words[1] == 5);
}

static void *take(void *mutex) { return (void *)(long)pthread_mutex_lock(mutex); }

static void priority_inheritance(void) {
  pthread_mutex_t m;
  pthread_mutexattr_t attr;
  pthread_mutexattr_init(&attr), pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
  CHECK(pthread_mutex_init(&m, &attr) == 0 && pthread_mutex_lock(&m) == 0);
  pthread_t other = spawn(take, &m);
  CHECK(usleep(1000) == 0 && pthread_mutex_unlock(&m) == 0 && join(other) == 0);
}

static void robust_mutexes(void) {
  pthread_mutex_t m;
  pthread_mutexattr_t attr;
  pthread_mutexattr_init(&attr), pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST);
  CHECK(pthread_mutex_init(&m, &attr) == 0 && join(spawn(take, &m)) == 0 && pthread_mutex_lock(&m) == EOWNERDEAD);
  CHECK(pthread_mutex_consistent(&m) == 0 && pthread_mutex_unlock(&m) == 0);
}

static void between_processes(void) {
  sem_t *s = mmap(NULL, sizeof *s, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(sem_init(s, 1, 0) == 0);
  pid_t child = fork();
  if (child == 0) usleep(1000), _exit(sem_post(s));
  CHECK(sem_wait(s) == 0 && status_of(child) == 0);
}

static void *outlive(void *first) { return join((pthread_t)first), dprintf(1, "outlived main\n"), NULL; }

static volatile int half, stop_cycling;

/* Each half of its loop takes 512 instructions. */
static void *cycle(void *unused) {
  asm volatile("1: sw %2, %0; li t0, 255; 2: addi t0, t0, -1; bnez t0, 2b\n"
               "sw zero, %0; li t0, 254; 3: addi t0, t0, -1; bnez t0, 3b; lw t0, %1; beqz t0, 1b"
               : "=m"(half) : "m"(stop_cycling), "r"(1) : "t0");
  return unused;
}

static void turns_do_not_keep_step_with_a_loop(void) {
  pthread_t other = spawn(cycle, NULL);
  int seen[2] = {0};
  for (int i = 0; i < 200; i++) sched_yield(), seen[half]++;
  stop_cycling = 1, pthread_join(other, NULL);
  CHECK(seen[0] > 20 && seen[1] > 20);
}

int main(void) {
  RUN(counting), RUN(spinning_does_not_starve), RUN(cancelling_a_blocked_thread), RUN(futexes);
  RUN(priority_inheritance), RUN(between_processes);
  ONLY_LINUX(robust_mutexes), ONLY_LINUX(turns_do_not_keep_step_with_a_loop);
  spawn(outlive, (void *)pthread_self());
  pthread_exit(NULL);
}
