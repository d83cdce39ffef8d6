# Fractional LMUL and widening: narrow data starts in part
# of a register, so that it has room to grow.
#
# A widening instruction doubles both the element width
# and the group. Settings with the same SEW/LMUL have the
# same VLMAX, so vl can be kept from one to the next.
#
# Try: start from e8, m1, and go on with e16, m2. How many
# registers does the sum take?
        .globl main
main:   la      a1, bytes
        vsetivli zero, 4, e8, mf4, ta, ma
        vle8.v  v1, (a1)
        vwmul.vv v2, v1, v1             # needs 16 bits
        vsetvli zero, zero, e16, mf2, ta, ma
        vwadd.vv v4, v2, v2
        li      a0, 0
        ret

        .data
bytes:  .byte   100, -100, 7, 127
