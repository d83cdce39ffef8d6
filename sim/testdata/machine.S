/* Checks machine mode against the privileged specification. Exits through HTIF with 0, or with the
   line of the check that failed. */
#define EXPECT(reg, value) li gp, __LINE__; li t6, value; bne reg, t6, exit
/* The handler leaves mcause in s1, mtval in s2 and mstatus in s3. */
#define TRAPS(cause, ...) li s1, -1; la s0, 9f; __VA_ARGS__; 9: EXPECT(s1, cause)

  .globl _start, tohost, fromhost
_start:
  la t0, handler
  csrw mtvec, t0
  csrr t0, mhartid; EXPECT(t0, 0)
  csrr t0, misa; srli t0, t0, 62; EXPECT(t0, 2)
  li t0, 0xf0; csrw mscratch, t0; csrsi mscratch, 1; csrrc t1, mscratch, t0; EXPECT(t1, 0xf1)
  csrr t0, mscratch; EXPECT(t0, 1)
  csrw minstret, zero; nop; csrr t0, minstret; EXPECT(t0, 1)

  TRAPS(11, ecall)
  TRAPS(3, ebreak)
  TRAPS(2, csrw mhartid, zero); EXPECT(s2, 0xf1401073)
  TRAPS(5, ld t0, 8(zero)); EXPECT(s2, 8)
  TRAPS(7, sd t0, 16(zero))
  TRAPS(1, jr zero)

  /* Each unit is off at reset, and becomes dirty when used. */
  TRAPS(2, fmv.d.x ft0, zero)
  TRAPS(2, frcsr t0)
  TRAPS(2, vsetivli zero, 1, e32, m1, ta, ma)
  li t0, 1 << 9; csrs mstatus, t0
  TRAPS(-1, vsetivli zero, 1, e32, m1, ta, ma; vmv.v.i v1, 1)
  TRAPS(2, vfadd.vv v1, v1, v1)
  li t0, 1 << 13; csrs mstatus, t0
  TRAPS(-1, vfadd.vv v1, v1, v1; fmv.d.x ft0, zero)
  csrr t0, mstatus; li t1, 0x8000000000006600; and t0, t0, t1; EXPECT(t0, 0x8000000000006600)
  li t0, 3 << 9; csrc mstatus, t0
  TRAPS(2, vmv.v.i v1, 1)

  /* mret moves MPIE to MIE, and the trap from user mode moves it back. */
  li t0, 0x80; csrw mstatus, t0
  TRAPS(8, la t0, 1f; csrw mepc, t0; mret; 1: ecall)
  li t0, 0x1888; and t0, s3, t0; EXPECT(t0, 0x80)
  TRAPS(2, la t0, 1f; csrw mepc, t0; mret; 1: csrr t0, mstatus)
  TRAPS(2, la t0, 1f; csrw mepc, t0; mret; 1: mret)

  li a0, 0x0101000000000000 + '>'
  call send
  la a0, request
  call send
  ld t0, request; EXPECT(t0, 3)
  li gp, 0
exit:
  slli a0, gp, 1
  ori a0, a0, 1
  call send
  unimp

send:
  sd a0, tohost, t0
1:ld t0, tohost
  bnez t0, 1b
  ret

  .balign 4
handler:
  csrr s1, mcause
  csrr s2, mtval
  csrr s3, mstatus
  jr s0

  .data
  .balign 64
tohost: .dword 0
  .size tohost, 8
fromhost: .dword 0
  .size fromhost, 8
request: .dword 64, 1, text, 3, 0, 0, 0, 0
text: .ascii "ok\n"
