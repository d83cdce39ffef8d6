# Strided, indexed and segment access: three ways to load
# what does not lie side by side.
#
# The pixels are stored as red, green, blue, red, and so
# on. A stride takes one colour, an index takes any bytes,
# and a segment load takes all three colours at once, each
# to its own register. Strides and indices count bytes,
# whatever SEW is.
#
# Try: what does a stride of 0 load? And of -3, from the
# last pixel?
        .globl main
main:   la      a1, pixels
        la      a2, offsets
        li      a3, 3
        vsetivli zero, 4, e8, mf4, ta, ma
        vlse8.v v1, (a1), a3
        vle8.v  v2, (a2)
        vluxei8.v v3, (a1), v2          # offsets in bytes
        vlseg3e8.v v4, (a1)
        vsseg3e8.v v4, (a1)
        li      a0, 0
        ret

        .data
pixels: .byte   10, 20, 30, 11, 21, 31, 12, 22, 32, 13, 23, 33
offsets: .byte  11, 0, 4, 4
