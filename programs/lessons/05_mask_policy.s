# Mask policy: v0 turns lanes off, and mu or ma says what
# becomes of them.
#
# This is "if (x < 0) x = -x" without a branch. It needs
# mu, as the lanes that are off hold half of the answer.
#
# Try: the second negation runs under ma. Under which
# agnostic fill does it look right?
        .globl main
main:   la      a1, numbers
        vsetivli zero, 8, e16, m1, ta, mu
        vle16.v v1, (a1)
        vle16.v v2, (a1)
        vmslt.vx v0, v1, zero
        vneg.v  v1, v1, v0.t
        vsetivli zero, 8, e16, m1, ta, ma
        vneg.v  v2, v2, v0.t
        li      a0, 0
        ret

        .data
numbers: .half  3, -4, 5, -6, -7, 8, 9, -10
