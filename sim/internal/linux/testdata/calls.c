/* The calls that fewer programs use. Each must do its work, and not only succeed. */
#include "check.h"
#include <grp.h>
#include <linux/capability.h>
#include <mqueue.h>
#include <poll.h>
#include <sched.h>
#include <sys/fsuid.h>
#include <sys/inotify.h>
#include <sys/msg.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/shm.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#define IN_CHILD(...) ({ pid_t child_ = fork(); if (!child_) { __VA_ARGS__; _exit(0); } status_of(child_); })

static void moving_bytes(void) {
  enum { LARGE = 3 << 20 };
  int a[2], b[2], from = open("from", O_RDWR | O_CREAT, 0600), to = open("to", O_RDWR | O_CREAT, 0600);
  char text[8] = "";
  CHECK(ftruncate(from, LARGE) == 0 && sendfile(to, from, NULL, LARGE) == LARGE && pipe(a) == 0 && pipe(b) == 0);
  CHECK(vmsplice(a[1], &(struct iovec){"spliced", 7}, 1, 0) == 7 && tee(a[0], b[1], 5, 0) == 5);
  CHECK(splice(a[0], NULL, to, &(loff_t){0}, 99, 0) == 7 && !strcmp(slurp("to"), "spliced"));
  CHECK(read(b[0], text, 8) == 5 && !strcmp(text, "splic"));
  FAILS(splice(a[0], NULL, to, NULL, 1, SPLICE_F_NONBLOCK), EAGAIN);
  FAILS(splice(from, NULL, to, NULL, 1, 0), EINVAL);
}

static void limits(void) {
  CHECK(IN_CHILD(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, 4}); ftruncate(creat("big", 0600), 5)) == 128 + SIGXFSZ);
  CHECK(IN_CHILD(setrlimit(RLIMIT_NOFILE, &(struct rlimit){50, 60}); execl("/bin/sh", "sh", "-c", "exit $(ulimit -n)", NULL)) == 50);
}

static void priorities(void) {
  CHECK(IN_CHILD(setpriority(PRIO_PROCESS, 0, 19); CHECK(getpriority(PRIO_PROCESS, 0) == 19);
                 execl("/bin/sh", "sh", "-c", "exit $(nice)", NULL)) == 19);
  CHECK(IN_CHILD(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}); _exit(sched_getscheduler(0))) == SCHED_BATCH);
  CHECK(sched_getscheduler(getppid()) >= 0 && sched_getparam(getppid(), &(struct sched_param){0}) == 0);
  FAILS(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){1}), EINVAL);
}

static void users(void) {
  int dir = open(".", O_RDONLY);
  if (geteuid() != 0) return FAILS(setuid(0), EPERM);
  CHECK(IN_CHILD(CHECK(setgroups(0, NULL) == 0 && setgid(65534) == 0 && setuid(65534) == 0);
                 FAILS(openat(dir, "from", O_RDONLY), EACCES); FAILS(setuid(0), EPERM);
                 CHECK(chdir("/") == 0); execl("/bin/sh", "sh", "-c", "test $(id -u) = 65534", NULL)) == 0);
  CHECK(open("from", O_RDONLY) >= 0);
}

static int only_capable_of(unsigned effective, unsigned inheritable) {
  struct __user_cap_data_struct sets[2] = {{effective, effective, inheritable}};
  return syscall(SYS_capset, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3}, sets);
}

static void capabilities(void) {
  if (geteuid() != 0) return FAILS(only_capable_of(1 << CAP_SETGID, 0), EPERM);
  const unsigned wanted = 1 << CAP_SETGID | 1 << CAP_DAC_OVERRIDE;
  CHECK(close(creat("closed", 0)) == 0);
  CHECK(IN_CHILD(CHECK(only_capable_of(0, 0) == 0); FAILS(open("closed", O_RDONLY), EACCES); FAILS(setuid(1), EPERM)) == 0);
  CHECK(IN_CHILD(CHECK(setuid(65534) == 0); FAILS(only_capable_of(wanted, 0), EPERM)) == 0);
  CHECK(IN_CHILD(CHECK(setresuid(65534, 0, 0) == 0); FAILS(access("closed", R_OK), EACCES);
                 CHECK(setresuid(0, 65534, 0) == 0 && access("closed", R_OK) == 0); FAILS(open("closed", O_RDONLY), EACCES)) == 0);
  CHECK(IN_CHILD(CHECK(setfsuid(65534) == 0); FAILS(open("closed", O_RDONLY), EACCES);
                 CHECK(setfsuid(0) == 65534 && open("closed", O_RDONLY) >= 0)) == 0);
  CHECK(IN_CHILD(CHECK(prctl(PR_SET_KEEPCAPS, 1) == 0 && setuid(65534) == 0); FAILS(setgid(1), EPERM);
                 CHECK(only_capable_of(wanted, wanted) == 0 && setgid(1) == 0 && open("closed", O_RDONLY) >= 0);
                 CHECK(prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_OVERRIDE, 0, 0) == 0);
                 execl("/bin/sh", "sh", "-c", "cat closed && grep -q 'CapEff:.0*2$' /proc/self/status", NULL)) == 0);
}

static void files_in_proc_stay_current(void) {
  char name[16] = "";
  int fd = open("/proc/self/comm", O_RDONLY);
  CHECK(read(fd, name, sizeof name) > 0 && prctl(PR_SET_NAME, "renamed") == 0);
  CHECK(pread(fd, name, sizeof name, 0) == 8 && !memcmp(name, "renamed\n", 8) && prctl(PR_SET_NAME, "again") == 0);
  CHECK(lseek(fd, 0, SEEK_SET) == 0 && read(fd, name, sizeof name) == 6 && read(fd, name, sizeof name) == 0);
}

static void watching(void) {
  char events[256], value[4] = "";
  int fd = inotify_init1(0);
  CHECK(inotify_add_watch(fd, ".", IN_CREATE) >= 0 && poll(&(struct pollfd){fd, POLLIN}, 1, 0) == 0 && creat("new", 0600) >= 0);
  CHECK(read(fd, events, sizeof events) > 0 && !strcmp(((struct inotify_event *)events)->name, "new"));
  if (setxattr("new", "user.key", "val", 3, 0)) return CHECK(errno == EOPNOTSUPP);
  CHECK(getxattr("new", "user.key", value, 3) == 3 && !strcmp(value, "val") && removexattr("new", "user.key") == 0);
}

static volatile int noticed;
static void notice(int sig) { noticed = 1; }

static void asynchronous_input(void) {
  int ends[2];
  signal(SIGIO, notice);
  CHECK(pipe(ends) == 0 && fcntl(ends[0], F_SETOWN, getpid()) == 0 && fcntl(ends[0], F_SETFL, O_ASYNC) == 0);
  CHECK(write(ends[1], "x", 1) == 1 && fcntl(ends[0], F_GETOWN) == getpid());
  while (!noticed) usleep(1000);
  close(ends[0]);
}

static void system_v(void) {
  struct { long type; char text[4]; } message = {5, "hi"};
  struct semid_ds set;
  int queue = msgget(IPC_PRIVATE, 0600), sem = semget(IPC_PRIVATE, 2, 0600), segment = shmget(IPC_PRIVATE, 8192, 0600);
  char *p = shmat(segment, NULL, 0);
  CHECK(p != (void *)-1 && shmctl(segment, IPC_RMID, NULL) == 0);
  pid_t child = fork();
  if (!child) p[4096] = 9, _exit(msgsnd(queue, &message, 3, 0) || semop(sem, &(struct sembuf){1, 2}, 1));
  CHECK(semop(sem, &(struct sembuf){1, -1}, 1) == 0 && p[4096] == 9 && status_of(child) == 0 && shmdt(p) == 0);
  CHECK(msgrcv(queue, &message, 4, 5, 0) == 3 && semctl(sem, 1, GETVAL) == 1);
  CHECK(getenv("QEMU") || (semctl(sem, 0, IPC_STAT, &set) == 0 && set.sem_nsems == 2));
  CHECK(msgctl(queue, IPC_RMID, NULL) == 0 && semctl(sem, 0, IPC_RMID) == 0);
}

static void message_queues(void) {
  char name[32], text[8];
  unsigned priority;
  sprintf(name, "/rvsim-test-%d", getpid());
  mqd_t queue = mq_open(name, O_RDWR | O_CREAT, 0600, &(struct mq_attr){.mq_maxmsg = 2, .mq_msgsize = 8});
  if (queue < 0) return CHECK(errno == ENOSYS); /* the host's kernel has none */
  CHECK(mq_unlink(name) == 0);
  pid_t child = fork();
  if (!child) _exit(mq_send(queue, "post", 5, 3));
  CHECK(mq_receive(queue, text, 8, &priority) == 5 && priority == 3 && status_of(child) == 0);
}

static void packets(void) {
  int ends[2];
  char text[8];
  CHECK(pipe2(ends, O_DIRECT) == 0 && write(ends[1], "ab", 2) == 2 && write(ends[1], "c", 1) == 1);
  CHECK(read(ends[0], text, 8) == 2 && read(ends[0], text, 8) == 1);
}

static void scheduling_attributes(void) {
  struct { uint32_t size, policy; uint64_t flags; int32_t nice, level; uint64_t times[3]; } set = {48, SCHED_BATCH, 0, 19}, got;
  CHECK(IN_CHILD(CHECK(syscall(SYS_sched_setattr, 0, &set, 0) == 0 && syscall(SYS_sched_getattr, 0, &got, 48, 0) == 0);
                 CHECK(got.policy == SCHED_BATCH && got.nice == 19 && sched_getscheduler(0) == SCHED_BATCH)) == 0);
}

/* Neighbours may come from one file of the host's. */
static void shared_neighbours(void) {
  char *page[3];
  for (int i = 0; i < 3; i++) *(page[i] = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) = 1 + i;
  CHECK(IN_CHILD(munmap(page[0], 4096), ++*page[2]) == 0 && munmap(page[1], 4096) == 0 && *page[0] == 1 && *page[2] == 4);
  char *grown = mremap(page[2], 4096, 3 * 4096, MREMAP_MAYMOVE);
  CHECK(grown == MAP_FAILED || IN_CHILD(grown[2 * 4096] = 9) == 128 + SIGBUS);
}

static void orphans(void) {
  CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && IN_CHILD(if (!fork()) usleep(1000), _exit(6)) == 0);
  int status;
  CHECK(wait(&status) > 0 && WEXITSTATUS(status) == 6);
}

static void process_descriptors(void) {
  static int value = 1;
  siginfo_t info;
  pid_t child = fork();
  if (!child) for (;;) pause();
  int fd = syscall(SYS_pidfd_open, child, 0), copy = 0;
  value = 2;
  CHECK(process_vm_readv(child, &(struct iovec){&copy, 4}, 1, &(struct iovec){&value, 4}, 1, 0) == 4 && copy == 1);
  CHECK(poll(&(struct pollfd){fd, POLLIN}, 1, 0) == 0 && syscall(SYS_pidfd_send_signal, fd, SIGTERM, NULL, 0) == 0);
  CHECK(poll(&(struct pollfd){fd, POLLIN}, 1, -1) == 1 && waitid(P_PIDFD, fd, &info, WEXITED) == 0 && info.si_status == SIGTERM);
}

int main(int argc, char **argv) {
  CHECK(chdir(argv[1]) == 0);
  RUN(moving_bytes), RUN(limits), RUN(priorities), RUN(users), RUN(capabilities), RUN(watching), RUN(asynchronous_input);
  RUN(system_v), RUN(message_queues);
  RUN(files_in_proc_stay_current), RUN(packets), RUN(scheduling_attributes), RUN(shared_neighbours);
  ONLY_LINUX(orphans), ONLY_LINUX(process_descriptors);
}
