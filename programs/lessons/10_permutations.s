# Permutations: slides, gathers and compress move data
# from one lane to another.
#
# A slide moves every lane the same distance. A gather
# lets each lane name its source, and gives 0 for an index
# of VLMAX or more. Compress packs the lanes that a mask
# chooses.
#
# Try: vslidedown reads past vl, up to VLMAX. What arrives
# in lanes 6 and 7 at VLEN 256?
        .globl main
main:   la      a1, numbers
        li      a2, 99
        vsetivli zero, 8, e16, m1, ta, ma
        vle16.v v1, (a1)
        vslidedown.vi v2, v1, 2
        vslideup.vi v3, v1, 3
        vslide1up.vx v4, v1, a2
        vid.v   v5
        vrsub.vi v5, v5, 7
        vrgather.vv v6, v1, v5          # reverses
        li      a2, 40
        vmsgt.vx v0, v1, a2
        vcompress.vm v7, v1, v0
        li      a0, 0
        ret

        .data
numbers: .half  10, 80, 20, 70, 30, 60, 40, 50
