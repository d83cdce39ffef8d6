#include "check.h"
#include <limits.h>
#include <spawn.h>

static char self[PATH_MAX];
static volatile int children;

static void count(int sig, siginfo_t *info, void *context) { children += info->si_status; }

static void forking(void) {
  int value = 1;
  handle(SIGCHLD, count, SA_RESTART);
  pid_t parent = getpid(), child = fork();
  if (child == 0) value = 2, _exit(getppid() == parent ? 40 + value : 0);
  CHECK(status_of(child) == 42 && value == 1 && children == 42);
  signal(SIGCHLD, SIG_DFL);
  FAILS(wait(NULL), ECHILD);
  if ((child = vfork()) == 0) _exit(3);
  CHECK(status_of(child) == 3);
}

static void job_control(void) {
  int status;
  siginfo_t info;
  pid_t child = fork();
  if (child == 0) for (;;) pause();
  CHECK(waitpid(child, &status, WNOHANG) == 0 && setpgid(child, 0) == 0 && getpgid(child) == child);
  CHECK(kill(child, SIGSTOP) == 0 && waitpid(child, &status, WUNTRACED) == child && WSTOPSIG(status) == SIGSTOP);
  CHECK(kill(child, SIGCONT) == 0 && waitpid(child, &status, WCONTINUED) == child && WIFCONTINUED(status));
  CHECK(kill(-child, SIGTERM) == 0 && waitid(P_PID, child, &info, WEXITED | WNOWAIT) == 0 && info.si_code == CLD_KILLED);
  CHECK(status_of(child) == 128 + SIGTERM);
  FAILS(kill(child, 0), ESRCH);
}

static void watchdog(void) {
  timer_t first, second;
  pid_t child = fork();
  if (child == 0) {
    CHECK(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGKILL}, &first) == 0);
    CHECK(timer_create(CLOCK_MONOTONIC, NULL, &second) == 0);
    CHECK(timer_settime(first, 0, &(struct itimerspec){.it_value = {0, 1000000}}, NULL) == 0);
    for (;;) pause();
  }
  CHECK(status_of(child) == 128 + SIGKILL);
}

static void host_programs(void) {
  char line[16];
  CHECK(WEXITSTATUS(system("echo from the shell >note; exit 7")) == 7 && !strcmp(slurp("note"), "from the shell\n"));
  CHECK(WTERMSIG(system("kill -TERM $$")) == SIGTERM);
  FILE *f = popen("tr a-z A-Z >note", "w");
  CHECK(fputs("piped\n", f) >= 0 && pclose(f) == 0 && (f = popen("cat note", "r")));
  CHECK(fgets(line, sizeof line, f) && !strcmp(line, "PIPED\n") && pclose(f) == 0);
  FAILS(execl("missing", "missing", NULL), ENOENT);
  FAILS(execl("note", "note", NULL), EACCES);
  CHECK(chmod("note", 0700) == 0);
  FAILS(execl("note", "note", NULL), ENOEXEC);
}

static void *exec_self(void *unused) { return (void *)(long)execle("/proc/self/exe", "renamed", "x", "y", NULL, (char *[]){"K=v", NULL}); }

static void guest_programs(void) {
  pid_t child;
  CHECK(dup2(1, 20) == 20 && dup3(1, 21, O_CLOEXEC) == 21);
  if ((child = fork()) == 0) join(spawn(exec_self, NULL));
  CHECK(status_of(child) == 3);
  FILE *script = fopen("script", "w");
  CHECK(fprintf(script, "#!%s x\n", self) > 0 && fclose(script) == 0 && chmod("script", 0700) == 0);
  CHECK(posix_spawn(&child, "script", NULL, NULL, (char *[]){"script", "z", NULL}, (char *[]){"K=v", NULL}) == 0);
  CHECK(status_of(child) == 4 && posix_spawn(&child, "missing", NULL, NULL, (char *[]){"", NULL}, NULL) == ENOENT);
}

int main(int argc, char **argv) {
  if (argc > 2) {
    CHECK(!strcmp(argv[1], "x") && !strcmp(getenv("K"), "v") && fcntl(20, F_GETFD) == 0 && gettid() == getpid());
    FAILS(fcntl(21, F_GETFD), EBADF);
    return argc;
  }
  char real[PATH_MAX];
  CHECK(readlink("/proc/self/exe", self, sizeof self) > 0 && !strcmp(self, realpath(argv[0], real)));
  CHECK(!strcmp(slurp("/proc/self/cmdline"), argv[0]) && chdir(argv[1]) == 0);
  RUN(forking), RUN(job_control), RUN(watchdog), RUN(host_programs);
  ONLY_LINUX(guest_programs);
}
