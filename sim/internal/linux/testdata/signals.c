#include "check.h"
#include <fenv.h>
#include <setjmp.h>
#include <sys/time.h>
#include <ucontext.h>

static volatile int calls;
static siginfo_t last;
static char *volatile handler_stack;
static int ends[2];
static sigjmp_buf escape;

static void note(int sig, siginfo_t *info, void *context) {
  calls++, last = *info, handler_stack = (char *)&sig;
  fesetround(FE_UPWARD);
}

static sigset_t only(int sig) {
  sigset_t set;
  sigemptyset(&set), sigaddset(&set, sig);
  return set;
}

static void masks_and_queues(void) {
  sigset_t usr = only(SIGUSR1), rt = only(SIGRTMIN), none, now;
  sigemptyset(&none);
  handle(SIGUSR1, note, 0), handle(SIGRTMIN, note, 0);
  sigprocmask(SIG_BLOCK, &usr, NULL), sigprocmask(SIG_BLOCK, &rt, NULL);
  for (int i = 1; i <= 3; i++) kill(getpid(), SIGUSR1), sigqueue(getpid(), SIGRTMIN, (union sigval){i});
  CHECK(calls == 0 && sigpending(&now) == 0 && sigismember(&now, SIGUSR1));
  CHECK(sigwaitinfo(&rt, &last) == SIGRTMIN && last.si_value.sival_int == 1);
  CHECK(sigprocmask(SIG_UNBLOCK, &rt, NULL) == 0 && calls == 2 && last.si_value.sival_int == 3);
  FAILS(sigsuspend(&none), EINTR);
  CHECK(calls == 3 && last.si_code == SI_USER && last.si_pid == getpid() && fegetround() == FE_TONEAREST);
  CHECK(sigprocmask(SIG_SETMASK, &none, &now) == 0 && sigismember(&now, SIGUSR1));
  FAILS(sigtimedwait(&rt, NULL, &(struct timespec){0, 1000}), EAGAIN);
  FAILS(sigaction(SIGKILL, &(struct sigaction){0}, NULL), EINVAL);
  handle(SIGUSR1, note, SA_RESETHAND), raise(SIGUSR1);
  CHECK(signal(SIGUSR1, SIG_DFL) == SIG_DFL);
}

static void feed(int sig, siginfo_t *info, void *context) { CHECK(write(ends[1], "x", 1) == 1); }

static void interruption_and_restart(void) {
  char c;
  struct timespec left;
  struct itimerval often = {{0, 2000}, {0, 2000}}, never = {0};
  CHECK(pipe(ends) == 0);
  handle(SIGALRM, note, 0), setitimer(ITIMER_REAL, &often, NULL);
  FAILS(read(ends[0], &c, 1), EINTR);
  handle(SIGALRM, feed, SA_RESTART);
  CHECK(read(ends[0], &c, 1) == 1);
  FAILS(nanosleep(&(struct timespec){100, 0}, &left), EINTR);
  CHECK(left.tv_sec > 90 && setitimer(ITIMER_REAL, &never, &often) == 0 && often.it_interval.tv_usec == 2000);
}

static void timers(void) {
  timer_t timer;
  handle(SIGUSR2, note, 0), handle(SIGPROF, note, 0);
  CHECK(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGUSR2, .sigev_value = {42}}, &timer) == 0);
  calls = 0;
  CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000000}}, NULL) == 0);
  while (!calls) {}
  CHECK(last.si_code == SI_TIMER && last.si_value.sival_int == 42 && timer_delete(timer) == 0);
  CHECK(setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 1000}}, NULL) == 0);
  while (calls == 1) {}
  CHECK(last.si_signo == SIGPROF && clock() > 0 && time(NULL) > 1700000000);
  FAILS(nanosleep(&(struct timespec){0, 1000000000}, NULL), EINVAL);
}

static void unprotect(int sig, siginfo_t *info, void *context) {
  last = *info;
  CHECK(mprotect((void *)((long)info->si_addr & -4096), 4096, PROT_READ | PROT_WRITE) == 0);
}

static void leave(int sig, siginfo_t *info, void *context) { note(sig, info, context), siglongjmp(escape, 1); }

static int recurse(volatile char *caller) {
  volatile char frame[4000];
  frame[0] = *caller;
  return recurse(frame) + frame[0];
}

static void faults(void) {
  static char stack[65536];
  volatile char *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  handle(SIGSEGV, unprotect, 0);
  page[5] = 1;
  __asm__ volatile("" ::: "memory");
  CHECK(page[5] == 1 && last.si_addr == page + 5 && last.si_code == SEGV_ACCERR);
  CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
  handle(SIGSEGV, leave, SA_ONSTACK);
  if (!sigsetjmp(escape, 1)) recurse(page);
  CHECK(handler_stack > stack && handler_stack < stack + sizeof stack);
  FAILS(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = 16}, NULL), ENOMEM);
}

#ifdef __riscv
static void skip(int sig, siginfo_t *info, void *context) {
  unsigned long *regs = ((ucontext_t *)context)->uc_mcontext.__gregs;
  CHECK(info->si_addr == (void *)regs[REG_PC]);
  regs[REG_PC] += 4, regs[REG_A0] = sig;
}

static void editing_the_context(void) {
  handle(SIGILL, skip, 0);
  register long a0 __asm__("a0");
  __asm__ volatile(".word 0xc0001073" : "=r"(a0));
  CHECK(a0 == SIGILL);
}

static void clobber(int sig, siginfo_t *info, void *context) {
  __asm__ volatile("vsetvli t0, zero, e8, m8, ta, ma; vmv.v.i v8, 0; csrwi vxrm, 0" ::: "t0");
  unprotect(sig, info, context);
}

/* The store faults halfway, so the handler must give back vstart as well. */
static void vector_state(void) {
  char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int *out = (int *)(pages + 4096) - 2;
  long vl, vxrm;
  mprotect(pages + 4096, 4096, PROT_NONE), handle(SIGSEGV, clobber, SA_ONSTACK);
  __asm__ volatile("vsetivli zero, 4, e32, m1, ta, ma; vid.v v8; csrwi vxrm, 2; vse32.v v8, (%2); csrr %0, vl; csrr %1, vxrm"
                   : "=r"(vl), "=r"(vxrm) : "r"(out) : "memory");
  CHECK(out[1] == 1 && out[2] == 2 && out[3] == 3 && vl == 4 && vxrm == 2);
}
#else
static void editing_the_context(void) {}
static void vector_state(void) {}
#endif

int main(void) {
  RUN(masks_and_queues), RUN(interruption_and_restart), RUN(timers), RUN(faults), RUN(editing_the_context);
  ONLY_LINUX(vector_state);
}
