#include "check.h"
#include <netinet/in.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

static int ends[2];
static char big[300000];

static void *flood(void *unused) {
  CHECK(write(ends[1], big, sizeof big) == sizeof big && close(ends[1]) == 0);
  return NULL;
}

static void pipes(void) {
  char b[5000];
  long total = 0, n;
  CHECK(pipe(ends) == 0);
  pthread_t writer = spawn(flood, NULL);
  while ((n = read(ends[0], b, sizeof b)) > 0) total += n;
  join(writer);
  CHECK(total == sizeof big && pipe2(ends, O_NONBLOCK) == 0);
  FAILS(read(ends[0], b, 1), EAGAIN);
  FAILS(lseek(ends[0], 0, SEEK_CUR), ESPIPE);
  int unread;
  CHECK(write(ends[1], big, sizeof big) == 65536 && ioctl(ends[0], FIONREAD, &unread) == 0 && unread == 65536);
  signal(SIGPIPE, SIG_IGN);
  close(ends[0]);
  FAILS(write(ends[1], "x", 1), EPIPE);
}

static void poll_and_select(void) {
  CHECK(pipe(ends) == 0);
  struct pollfd fds[] = {{ends[0], POLLIN}, {-1, POLLIN}, {ends[1], POLLOUT}, {999, POLLIN}};
  long start = now_ms();
  CHECK(poll(fds, 2, 10) == 0 && now_ms() - start >= 10);
  CHECK(poll(fds, 4, -1) == 2 && fds[2].revents == POLLOUT && fds[3].revents == POLLNVAL);
  fd_set set;
  FD_ZERO(&set);
  FD_SET(ends[0], &set);
  CHECK(select(ends[0] + 1, &set, NULL, NULL, &(struct timeval){0, 1000}) == 0 && !FD_ISSET(ends[0], &set));
  FD_SET(ends[0], &set);
  CHECK(write(ends[1], "x", 1) == 1 && select(ends[0] + 1, &set, NULL, NULL, NULL) == 1 && FD_ISSET(ends[0], &set));
  CHECK(close(ends[1]) == 0 && poll(fds, 1, -1) == 1 && fds[0].revents == (POLLIN | POLLHUP));
}

static void epoll(void) {
  char c;
  struct epoll_event got[2], level = {EPOLLIN, {.u64 = 1ul << 40}}, edge = {EPOLLIN | EPOLLET}, once = {EPOLLIN | EPOLLONESHOT};
  int ep = epoll_create1(0), outer = epoll_create1(0);
  CHECK(pipe(ends) == 0 && epoll_ctl(ep, EPOLL_CTL_ADD, ends[0], &level) == 0 && epoll_wait(ep, got, 2, 1) == 0);
  FAILS(epoll_ctl(ep, EPOLL_CTL_ADD, ends[0], &level), EEXIST);
  FAILS(epoll_ctl(ep, EPOLL_CTL_DEL, ends[1], NULL), ENOENT);
  CHECK(write(ends[1], "ab", 2) == 2 && epoll_wait(ep, got, 2, -1) == 1 && epoll_wait(ep, got, 2, -1) == 1);
  CHECK(got[0].events == EPOLLIN && got[0].data.u64 == 1ul << 40);
  CHECK(epoll_ctl(outer, EPOLL_CTL_ADD, ep, &level) == 0 && epoll_wait(outer, got, 2, 0) == 1);
  FAILS(epoll_ctl(ep, EPOLL_CTL_ADD, outer, &level), ELOOP);
  CHECK(epoll_ctl(ep, EPOLL_CTL_MOD, ends[0], &edge) == 0 && epoll_wait(ep, got, 2, 0) == 1);
  CHECK(read(ends[0], &c, 1) == 1 && epoll_wait(ep, got, 2, 0) == 0);
  CHECK(write(ends[1], "c", 1) == 1 && epoll_wait(ep, got, 2, 0) == 1);
  CHECK(epoll_ctl(ep, EPOLL_CTL_MOD, ends[0], &once) == 0 && epoll_wait(ep, got, 2, 0) == 1 && epoll_wait(ep, got, 2, 0) == 0);
}

static void counters(void) {
  uint64_t n;
  int fd = eventfd(2, EFD_NONBLOCK);
  CHECK(eventfd_write(fd, 3) == 0 && eventfd_read(fd, &n) == 0 && n == 5);
  FAILS(eventfd_read(fd, &n), EAGAIN);
  fd = timerfd_create(CLOCK_MONOTONIC, 0);
  CHECK(timerfd_settime(fd, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL) == 0);
  CHECK(read(fd, &n, 8) == 8 && usleep(5000) == 0 && read(fd, &n, 8) == 8 && n >= 4);
  sigset_t set;
  struct signalfd_siginfo info;
  sigemptyset(&set), sigaddset(&set, SIGUSR1), sigprocmask(SIG_BLOCK, &set, NULL);
  fd = signalfd(-1, &set, 0);
  CHECK(kill(getpid(), SIGUSR1) == 0 && read(fd, &info, sizeof info) == 128 && info.ssi_signo == SIGUSR1 && info.ssi_pid == getpid());
}

static void socket_pairs(void) {
  int passed[2];
  char c, control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(8)));
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && socketpair(AF_UNIX, SOCK_DGRAM, 0, passed) == 0);
  struct msghdr m = {.msg_iov = &(struct iovec){&c, 1}, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  *CMSG_FIRSTHDR(&m) = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  int *fd = (int *)CMSG_DATA(CMSG_FIRSTHDR(&m));
  *fd = passed[1];
  CHECK(sendmsg(ends[0], &m, 0) == 1 && recvmsg(ends[1], &m, 0) == 1 && *fd > passed[1]);
  CHECK(write(*fd, "xyz", 3) == 3 && recv(passed[0], &c, 1, MSG_TRUNC) == 3 && c == 'x');
  CHECK(setsockopt(passed[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1000}, sizeof(struct timeval)) == 0);
  FAILS(read(passed[0], &c, 1), EAGAIN);
  pthread_t writer = spawn(flood, NULL);
  CHECK(recv(ends[0], big, sizeof big, MSG_WAITALL) == sizeof big);
  join(writer);
}

static void nothing(int sig, siginfo_t *info, void *context) {}

static void receiving_cut_short(void) {
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  handle(SIGALRM, nothing, 0), ualarm(2000, 2000);
  CHECK(write(ends[1], "abc", 3) == 3 && recv(ends[0], big, 10, MSG_WAITALL) == 3);
  ualarm(0, 0);
  CHECK(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1000}, sizeof(struct timeval)) == 0);
  CHECK(write(ends[1], "ab", 2) == 2 && recv(ends[0], big, 10, MSG_WAITALL) == 2);
}

static void loopback(void) {
  char c;
  struct sockaddr_in at = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof at;
  int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
  CHECK(bind(server, (void *)&at, size) == 0 && listen(server, 1) == 0 && getsockname(server, (void *)&at, &size) == 0);
  CHECK(connect(client, (void *)&at, size) == 0 && write(client, "z", 1) == 1 && shutdown(client, SHUT_WR) == 0);
  int peer = accept(server, (void *)&at, &size);
  CHECK(size == sizeof at && read(peer, &c, 1) == 1 && c == 'z' && read(peer, &c, 1) == 0);
}

int main(int argc, char **argv) {
  RUN(pipes), RUN(poll_and_select), RUN(epoll), RUN(counters);
  if (argc > 1) RUN(socket_pairs), RUN(loopback), ONLY_LINUX(receiving_cut_short);
}
