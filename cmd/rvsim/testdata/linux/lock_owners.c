/* Other programs tell the record locks of each process apart, and a deadlock with one is found. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : (printf("line %d: %s (errno %d)\n", __LINE__, #c, errno), exit(1)))

static int file;
static int lock(int command, int byte) { return fcntl(file, command, &(struct flock){F_WRLCK, SEEK_SET, byte, 1}); }

static struct flock holder(int byte) {
  struct flock found = {F_WRLCK, SEEK_SET, byte, 1};
  CHECK(fcntl(file, F_GETLK, &found) == 0);
  return found;
}

/* Of two that wait for each other, one is told so, and gives way. */
static int deadlocks(int own, int wanted) {
  if (lock(F_SETLKW, wanted) == 0) return 0;
  CHECK(errno == EDEADLK && fcntl(file, F_SETLK, &(struct flock){F_UNLCK, SEEK_SET, own, 1}) == 0);
  return 1;
}

static void ignore(int sig) {}

static int other(void) {
  int ready[2], status;
  pipe(ready), lock(F_SETLK, 1);
  pid_t child = fork();
  if (!child) for (lock(F_SETLK, 2), write(ready[1], "", 1);;) pause();
  read(ready[0], &status, 1);
  printf("%d %d\n", getpid(), child), fflush(stdout);
  status = deadlocks(1, 0);
  kill(child, SIGKILL), wait(NULL);
  return status;
}

static int pass_on(char *self) { return lock(F_SETLK, 5) || execl("/bin/sh", "sh", "-c", "exec $RUN $0 keep", self, NULL); }

static int keep(void) {
  int status;
  if (!fork()) close(open("file", O_RDONLY)), _exit(holder(5).l_pid != getppid());
  CHECK(wait(&status) > 0 && status == 0 && holder(5).l_type == F_UNLCK && lock(F_SETLK, 5) == 0);
  return 0;
}

int main(int argc, char **argv) {
  file = open("file", O_RDWR | O_CREAT, 0600);
  if (argc > 1) return *argv[1] == 'o' ? other() : *argv[1] == 'p' ? pass_on(argv[0]) : keep();
  char command[4096];
  int first, second, status;
  CHECK(lock(F_SETLK, 0) == 0);

  /* A program keeps the locks of its process, as its own. */
  if (!fork()) execl("/bin/sh", "sh", "-c", "exec $RUN $0 pass", argv[0], NULL);
  CHECK(wait(&status) > 0 && status == 0 && holder(5).l_type == F_UNLCK);

  if (!fork()) {
    sigaction(SIGALRM, &(struct sigaction){ignore}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    _exit(lock(F_SETLKW, 0) != -1 || errno != EINTR);
  }
  CHECK(wait(&status) > 0 && status == 0);

  snprintf(command, sizeof command, "exec $RUN %s other", argv[0]);
  FILE *f = popen(command, "r");
  CHECK(fscanf(f, "%d %d", &first, &second) == 2);
  CHECK(holder(1).l_pid == first && holder(1).l_len == 1 && holder(2).l_pid == second && holder(2).l_start == 2);
  int told = deadlocks(0, 1);
  CHECK(told + WEXITSTATUS(pclose(f)) == 1 && holder(2).l_type == F_UNLCK);
  puts("ok");
}
