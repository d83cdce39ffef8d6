/* Copies its command line to a file, and the file to the console, through semihosting. */
__asm__(".globl _start; _start: li sp, 0x80100000; call main\n"
        ".balign 16; .option push; .option norvc\n"
        "host: slli zero, zero, 31; ebreak; srai zero, zero, 7; ret; .option pop");

enum { OPEN = 1, CLOSE, WRITEC, WRITE0, WRITE, READ, READC, SEEK = 10, FLEN = 12, REMOVE = 14, ERRNO = 19, CMDLINE = 21, EXIT = 24 };
long host(long operation, const void *block);
#define CALL(operation, ...) host(operation, (long[]){__VA_ARGS__})
#define CHECK(c) if (!(c)) CALL(EXIT, 0x20026, __LINE__)

void main(void) {
  static char line[64], back[64];
  long given[] = {(long)line, sizeof line};
  CHECK(host(CMDLINE, given) == 0);
  CHECK(CALL(OPEN, (long)"f", 0, 1) == -1 && host(ERRNO, 0) == 2);
  long file = CALL(OPEN, (long)"f", 6, 1), console = CALL(OPEN, (long)":tt", 4, 3);
  CHECK(CALL(WRITE, file, (long)line, given[1]) == 0 && CALL(FLEN, file) == given[1] && CALL(SEEK, file, 0) == 0);
  CHECK(CALL(READ, file, (long)back, 64) == 64 - given[1]);
  CHECK(CALL(CLOSE, file) == 0 && CALL(CLOSE, file) == -1 && CALL(REMOVE, (long)"f", 1) == 0);
  CALL(WRITE, console, (long)back, given[1]), host(WRITE0, ": "), CALL(WRITEC, host(READC, 0));
  CALL(EXIT, 0x20026, 100);
}
