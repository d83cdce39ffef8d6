/* Runs one instruction at a time under QEMU, from states read on standard input, and writes the
   states that result. state_test.go describes the records and the layout. Every case ends in a
   signal, whose context holds the scalar state; the vector state is still live in the handler. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { CODE = 0x30000000, PADDING = 1 << 21, ARENA = 0x20000000, ARENA_SIZE = 8192 };

static struct {
  uint64_t x[32], f[32], pc, fcsr, vl, vtype, vstart, vcsr, signal, addr, arena_changed;
  uint8_t v[32 * 1024 / 8];
} state;
static size_t state_size;
static uint8_t pristine[ARENA_SIZE], signal_stack[1 << 16];
static uint64_t saved[3]; /* gp, tp and sp, which a case overwrites */

void enter(void), on_signal(int, siginfo_t *, void *);
__asm__(".option arch, +v\n"
        ".option norelax\n"
        ".macro vector_registers op\n"
        "  csrr t2, vlenb\n  slli t2, t2, 3\n  addi t1, t6, 584\n"
        "  .irp n, 0, 8, 16, 24\n  \\op v\\n, (t1)\n  add t1, t1, t2\n  .endr\n"
        ".endm\n"
        "enter:\n"
        "  lla t6, state\n"
        "  vector_registers vl8r.v\n"
        "  ld t0, 528(t6)\n  ld t1, 536(t6)\n  vsetvl zero, t0, t1\n"
        "  ld t0, 544(t6)\n  csrw vstart, t0\n"
        "  ld t0, 552(t6)\n  csrw vcsr, t0\n"
        "  ld t0, 520(t6)\n  fscsr t0\n"
        "  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        "  fld f\\n, 256+8*\\n(t6)\n  .endr\n"
        "  .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29\n"
        "  ld x\\n, 8*\\n(t6)\n  .endr\n"
        "  ld t5, 512(t6)\n  jr -8(t5)\n" /* the slot loads t5 and t6 itself */
        "on_signal:\n"
        "  lla t6, state\n"
        "  csrr t0, vl\n  sd t0, 528(t6)\n"
        "  csrr t0, vtype\n  sd t0, 536(t6)\n"
        "  csrrw t0, vstart, zero\n  sd t0, 544(t6)\n"
        "  csrr t0, vcsr\n  sd t0, 552(t6)\n"
        "  vector_registers vs8r.v\n"
        "  lla t0, saved\n  ld gp, 0(t0)\n  ld tp, 8(t0)\n  ld sp, 16(t0)\n"
        "  tail finish\n");

static void next(void) {
  if (fread(&state, state_size, 1, stdin) != 1)
    exit(0);
  enter();
}

__attribute__((used)) static void finish(int signal, siginfo_t *info, ucontext_t *context) {
  memcpy(state.x, context->uc_mcontext.__gregs, sizeof state.x);
  memcpy(state.f, context->uc_mcontext.__fpregs.__d.__f, sizeof state.f);
  state.pc = state.x[0];
  state.x[0] = 0;
  state.fcsr = context->uc_mcontext.__fpregs.__d.__fcsr;
  state.signal = signal;
  state.addr = signal == SIGSEGV ? (uint64_t)info->si_addr : 0;
  state.arena_changed = memcmp((void *)ARENA, pristine, ARENA_SIZE) != 0;
  fwrite(&state, state_size, 1, stdout);
  if (state.arena_changed) {
    fwrite((void *)ARENA, ARENA_SIZE, 1, stdout);
    memcpy((void *)ARENA, pristine, ARENA_SIZE);
  }
  next();
}

static void *map(uintptr_t addr, size_t size) {
  return mmap((void *)addr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

int main(int argc, char **argv) {
  size_t vlen = atol(argv[1]), code_size = atol(argv[2]);
  state_size = sizeof state - sizeof state.v + 32 * vlen / 8;
  setbuf(stdout, NULL); /* so that the last record shows which case made QEMU abort */
  fread(pristine, ARENA_SIZE, 1, stdin);
  memcpy(map(ARENA, ARENA_SIZE), pristine, ARENA_SIZE);
  char *code = map(CODE - PADDING, code_size + 2 * PADDING);
  fread(code + PADDING, code_size, 1, stdin);
  mprotect(code, code_size + 2 * PADDING, PROT_READ | PROT_EXEC);

  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  sigaction(SIGILL, &action, NULL);
  sigaction(SIGTRAP, &action, NULL);
  sigaction(SIGBUS, &action, NULL);
  sigaction(SIGSEGV, &action, NULL);
  __asm__ volatile("sd gp, 0(%0)\n sd tp, 8(%0)\n sd sp, 16(%0)" : : "r"(saved) : "memory");
  next();
}
