# SEW, LMUL and VLMAX: the element width and the size of a
# group decide how many lanes there are.
#
# VLMAX = VLEN * LMUL / SEW. A group of LMUL registers
# acts as one long register, and is named by its first,
# whose number must be a multiple of LMUL.
#
# Try: which other setting has as many lanes as e8, m1?
# What happens if v8 becomes v9?
        .globl main
main:   vsetvli t0, zero, e8, m1, ta, ma
        vid.v   v1
        vsetvli t0, zero, e32, m1, ta, ma
        vid.v   v2
        vsetvli t0, zero, e32, m2, ta, ma
        vid.v   v4
        vsetvli t0, zero, e64, m4, ta, ma
        vid.v   v8
        li      a0, 0
        ret
