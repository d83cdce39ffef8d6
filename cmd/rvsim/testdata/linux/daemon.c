/* A daemon outlives the command that started it. It keeps what it had, its locks without a break, and it
   and its workers, old and new, can be signalled by their ids. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : (printf("line %d: %s (errno %d)\n", __LINE__, #c, errno), exit(1)))

static int lock(int fd, int type) { return fcntl(fd, F_SETLK, &(struct flock){type}); }

static struct flock holder(int fd) {
  struct flock found = {F_WRLCK};
  CHECK(fcntl(fd, F_GETLK, &found) == 0);
  return found;
}

static int event;
static void *relay(void *set) {
  int sig;
  sigwait(set, &sig);
  eventfd_write(event, sig);
  return NULL;
}

static int serve(void) {
  int ready[2], pidfile = open("pid", O_RDWR | O_CREAT, 0600);
  char c;
  pipe(ready);
  if (fork()) return read(ready[0], &c, 1) != 1;
  setsid(), close(0), close(1), close(2);
  sigset_t term;
  sigemptyset(&term), sigaddset(&term, SIGTERM), sigprocmask(SIG_BLOCK, &term, NULL);
  int poller = epoll_create1(0), *shared = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  epoll_ctl(poller, EPOLL_CTL_ADD, event = eventfd(0, 0), &(struct epoll_event){EPOLLIN});
  pid_t worker = fork();
  if (!worker) for (*shared = 7;;) pause();
  pthread_create(&(pthread_t){0}, NULL, relay, &term);
  lock(pidfile, F_WRLCK), flock(pidfile, LOCK_EX), dprintf(pidfile, "%d %d", getpid(), worker);
  lock(open("data", O_RDONLY), F_RDLCK);
  write(ready[1], "", 1);

  eventfd_t sig;
  int status;
  epoll_wait(poller, &(struct epoll_event){0}, 1, -1), eventfd_read(event, &sig);
  wait(&status);
  int upgraded = lock(open("data", O_RDWR), F_WRLCK), sees = holder(pidfile).l_type;
  close(open("pid", O_RDONLY));
  if (!(worker = fork())) for (close(pidfile);;) pause();
  int log = open("log", O_WRONLY);
  dprintf(log, "%d %d %d %d %d %d\n", (int)sig, *shared, WTERMSIG(status), upgraded, sees, worker);
  for (;;) pause();
}

int main(int argc, char **argv) {
  if (argc > 1) return serve();
  char command[4096];
  int data = open("data", O_RDWR | O_CREAT, 0600), pid, worker, sig, shared, status, upgraded, sees;
  mkfifo("log", 0600);
  snprintf(command, sizeof command, "$RUN %s serve | cat", argv[0]);
  CHECK(system(command) == 0);
  int pidfile = open("pid", O_RDWR);
  CHECK(lock(pidfile, F_WRLCK) == -1 && flock(pidfile, LOCK_EX | LOCK_NB) == -1 && holder(data).l_type == F_RDLCK);
  CHECK(fscanf(fopen("pid", "r"), "%d %d", &pid, &worker) == 2 && holder(pidfile).l_pid == pid);

  CHECK(kill(pid, SIGTERM) == 0 && kill(worker, SIGUSR1) == 0);
  CHECK(fscanf(fopen("log", "r"), "%d %d %d %d %d %d", &sig, &shared, &status, &upgraded, &sees, &worker) == 6);
  CHECK(kill(worker, SIGKILL) == 0);
  CHECK(sig == SIGTERM && shared == 7 && status == SIGUSR1 && upgraded == 0 && sees == F_UNLCK);
  CHECK(holder(pidfile).l_type == F_UNLCK && holder(data).l_type == F_WRLCK);

  CHECK(kill(holder(data).l_pid, SIGKILL) == 0);
  CHECK(fcntl(data, F_SETLKW, &(struct flock){F_WRLCK}) == 0 && flock(pidfile, LOCK_EX) == 0);
  puts("ok");
}
