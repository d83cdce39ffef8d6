#include "check.h"
#include <dlfcn.h>

int main(int argc, char **argv) {
  for (int i = 0; i < 2; i++) {
    void *plugin = dlopen(argv[1], RTLD_LAZY);
    CHECK(plugin);
    int (*call)(void) = dlsym(plugin, argv[2]);
    CHECK(call() == 41 && call() == 42 && dlclose(plugin) == 0);
  }
  puts("answered");
}
