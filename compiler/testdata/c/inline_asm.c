// Extended inline asm.
#include <riscv_vector.h>
#include <stdio.h>

__asm__(".pushsection .text\nseven: li a0, 7\n ret\n.popsection");
int lucky(void) __asm__("seven");

__attribute__((naked)) static long sum(long a, long b) { __asm__("add a0, a0, a1\n ret"); }

static long write_out(const char *text, long n) {
  register long a0 __asm__("a0") = 1, a2 __asm__("a2") = n, a7 __asm__("a7") = 64;
  register const char *a1 __asm__("a1") = text;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  return a0;
}

static inline int count_down(int n) {
  int steps;
  __asm__("li %0, 0\n.Lloop%=: addi %0, %0, 2\n addi %1, %1, -1\n bnez %1, .Lloop%=" : "=&r"(steps), "+r"(n));
  return steps;
}

int main(void) {
  long written = write_out("direct\n", 7);
  int x, cell = 5, *p = &cell;
  int narrow = -3;
  double d;
  __asm__("addi %[out], %[in], %[k]" : [out] "=r"(x) : [in] "r"(narrow), [k] "I"(-100));
  __asm__("lw t0, %1\n add %0, %0, t0\n sw %z3, %1" : "=r"(x), "+m"(*p) : "0"(x), "rJ"(0) : "t0");
  __asm__("fadd.d %0, %1, %1" : "=f"(d) : "f"(1.25));
  printf("%ld %d %d %g %d %ld %d\n", written, x, cell, d, lucky(), sum(2, 3), count_down(3) + count_down(1));

  // The statement changes vl and vtype, which the code after it must not trust.
  int32_t in[4] = {1, 2, 3, 4}, out[4];
  vint32m1_t v = __riscv_vle32_v_i32m1(in, 4), w;
  __asm__ volatile("vsetivli zero, 4, e32, m1, ta, ma\n vadd.vv %0, %1, %1\n vsetivli zero, 1, e8, mf2, ta, ma"
                   : "=vr"(w) : "vr"(v) : "vl", "vtype");
  __riscv_vse32(out, __riscv_vadd(w, v, 4), 4);
  printf("%d %d\n", out[0], out[3]);
}
