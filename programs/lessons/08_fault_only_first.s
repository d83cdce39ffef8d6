# Fault-only-first: a load that may run off the end of
# memory shortens vl instead of trapping.
#
# strlen cannot know how far it is safe to read. Here the
# string ends where its page does, and no page follows.
# Only a fault in lane 0 would trap. A machine may also
# stop early without a fault, so real code reads vl and
# loops.
#
# Try: replace vle8ff.v with vle8.v.
        .globl main
main:   li      a0, 0x40000000          # mmap one page here
        li      a1, 4096
        li      a2, 3                   # to read and write
        li      a3, 0x32                # private, fixed and anonymous
        li      a4, -1
        li      a5, 0
        li      a7, 222
        ecall
        li      t0, 4092
        add     a1, a0, t0
        li      t0, 0x565652            # "RVV" and its zero
        sw      t0, (a1)

        vsetivli zero, 16, e8, m1, ta, ma
        vle8ff.v v1, (a1)
        vmseq.vi v2, v1, 0
        vfirst.m a2, v2                 # the length
        li      a0, 0
        ret
