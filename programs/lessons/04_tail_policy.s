# Tail policy: the lanes from vl on are kept under tu, and
# are the machine's to spoil under ta.
#
# An agnostic lane ends up with its old value or with all
# ones. Which one is up to the machine, lane by lane, so a
# program that reads it works only by luck.
#
# Try: set the agnostic fill to "undisturbed". Can you
# still tell v1 from v2?
        .globl main
main:   vsetivli zero, 4, e32, m1, ta, ma
        vmv.v.i v1, 7
        vmv.v.i v2, 7
        vsetivli zero, 2, e32, m1, tu, ma
        vadd.vi v1, v1, 1
        vsetivli zero, 2, e32, m1, ta, ma
        vadd.vi v2, v2, 1
        li      a0, 0
        ret
