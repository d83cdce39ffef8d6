#include <stdio.h>

int main(int argc, char **argv) {
  long vlenb;
  __asm__("csrr %0, vlenb" : "=r"(vlenb));
  printf("VLEN=%ld", 8 * vlenb);
  return argc - 1;
}
