# vill: a setting that the machine lacks does not trap,
# but the next instruction that needs it does.
#
# Half a register need not hold a 64-bit element, so e64,
# mf2 sets vill and makes vl 0. A program can read vtype
# to find out. This one does not, and dies.
#
# Try: what is the smallest LMUL that works for e64? And
# for e16?
        .globl main
main:   vsetivli t0, 2, e64, m1, ta, ma
        vmv.v.i v1, 5
        vsetivli t0, 2, e64, mf2, ta, ma
        vadd.vi v1, v1, 1
        li      a0, 0
        ret
