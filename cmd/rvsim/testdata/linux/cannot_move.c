/* Where rvsim cannot leave its process, a guest can still fork, and Ctrl-C still reaches the children. */
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc == 1) {
    setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0});
    return execl("/bin/sh", "sh", "-c", "exec $RUN $0 inner", argv[0], NULL);
  }
  signal(SIGINT, SIG_DFL);
  pid_t child = fork();
  if (!child) return sleep(10);
  signal(SIGINT, SIG_IGN);
  if (!fork()) execl("/bin/sh", "sh", "-c", "kill -INT 0", NULL);
  int status;
  puts(waitpid(child, &status, 0) == child && status == SIGINT ? "ok" : "the child had no SIGINT");
}
