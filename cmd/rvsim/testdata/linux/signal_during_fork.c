/* No child escapes a signal to its group by being forked just then. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int breed(void) {
  setpgid(0, 0), dprintf(1, "%d\n", getpid());
  for (int i = 0; i < 100 && fork(); i++) {}
  sleep(10);
  return puts("escaped");
}

int main(int argc, char **argv) {
  if (argc > 1) return breed();
  char line[4096];
  for (int i = 0, group; i < 5; i++) {
    snprintf(line, sizeof line, "exec $RUN %s breed 2>/dev/null", argv[0]);
    FILE *f = popen(line, "r");
    if (!fgets(line, sizeof line, f) || sscanf(line, "%d", &group) != 1 || group <= 1) return puts("it did not start");
    usleep(1000 * i), kill(-group, SIGTERM);
    if (fgets(line, sizeof line, f)) return puts(line);
    pclose(f);
  }
  puts("ok");
}
