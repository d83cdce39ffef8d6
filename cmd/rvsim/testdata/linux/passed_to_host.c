/* A program of the host inherits descriptors of the kinds that rvsim keeps to itself. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : (printf("line %d: %s (errno %d)\n", __LINE__, #c, errno), exit(1)))

static int through_socket(int fd) {
  int ends[2];
  struct { struct cmsghdr header; int fd; } rights = {{CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS}, fd};
  struct msghdr message = {.msg_control = &rights, .msg_controllen = sizeof rights};
  CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0 && sendmsg(ends[0], &message, 0) == 0 && recvmsg(ends[1], &message, 0) == 0);
  return rights.fd;
}

int main(void) {
  eventfd_t n;
  int status, ends[2], event = dup2(eventfd(0, 0), 8), poller = dup2(epoll_create1(0), 9);
  CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, event, &(struct epoll_event){EPOLLIN}) == 0);
  CHECK(epoll_wait(poller, &(struct epoll_event){0}, 1, 0) == 0);
  if (!fork()) execl("/bin/sh", "sh", "-c", "test -e /proc/$$/fd/9 && printf '\\5\\0\\0\\0\\0\\0\\0\\0' >&8", NULL);
  CHECK(wait(&status) > 0 && status == 0 && epoll_wait(poller, &(struct epoll_event){0}, 1, 0) == 1);
  CHECK(eventfd_read(event, &n) == 0 && n == 5);

  event = eventfd(2, EFD_SEMAPHORE | EFD_NONBLOCK);
  CHECK(eventfd_read(through_socket(event), &n) == 0 && n == 1);
  CHECK(eventfd_read(event, &n) == 0 && eventfd_read(event, &n) == -1 && errno == EAGAIN);

  pipe(ends);
  if (!fork()) {
    sigset_t set;
    sigemptyset(&set), sigaddset(&set, SIGUSR1), sigprocmask(SIG_BLOCK, &set, NULL), raise(SIGUSR1);
    dup2(signalfd(-1, &set, 0), 0), dup2(ends[1], 1);
    execlp("dd", "dd", "bs=128", "count=1", "status=none", NULL);
  }
  struct signalfd_siginfo info;
  CHECK(close(ends[1]) == 0 && read(ends[0], &info, sizeof info) == sizeof info && info.ssi_signo == SIGUSR1);
  puts("ok");
}
