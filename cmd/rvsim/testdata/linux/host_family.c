/* A program of the host has the id, parent and children of the process that starts it. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : (printf("line %d: %s (errno %d)\n", __LINE__, #c, errno), exit(1)))

int main(int argc, char **argv) {
  if (argc > 1) {
    pid_t self = getpid();
    CHECK(execl("./not-a-program", "", NULL) == -1 && errno == ENOEXEC && getpid() == self);
    return execl("/bin/sh", "sh", "-c", "echo $$ $PPID; exit 3", NULL);
  }
  int status, pid, parent, shell;
  CHECK(write(creat("not-a-program", 0700), "text", 4) == 4 && close(3) == 0);
  if (fork()) return wait(&status) < 0 || status;

  char command[4096];
  snprintf(command, sizeof command, "echo $$; exec $RUN %s inner", argv[0]);
  FILE *f = popen(command, "r");
  CHECK(fscanf(f, "%d %d %d", &shell, &pid, &parent) == 3 && pid == shell && parent == getpid());
  CHECK(pclose(f) == 3 << 8);

  /* It can wait for a child that was started before it. */
  if (!(pid = fork())) {
    if (!fork()) _exit(0);
    execl("/bin/sh", "sh", "-c", "exec grep -qs \"^PPid:.$$\\$\" /proc/[0-9]*/status", NULL);
  }
  CHECK(waitpid(pid, &status, 0) == pid && status == 0 && kill(pid, 0) == -1);

  CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
  f = popen("(while kill -0 $$; do sleep 0.01; done; exit 5) >/dev/null 2>&1 & echo $!", "r");
  CHECK(fscanf(f, "%d", &pid) == 1 && pclose(f) == 0);
  while (waitpid(pid, &status, 0) != pid) usleep(1000);
  CHECK(status == 5 << 8);
  puts("ok");
}
