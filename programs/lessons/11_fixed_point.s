# Fixed point: results saturate instead of wrapping, and
# vxrm says how dropped bits round.
#
# Read as Q7, a byte is a fraction of 128: 64 is one half.
# vsmul multiplies two of them and shifts the product
# back.
#
# Try: set vxrm to 2, which rounds down. Which lanes
# change?
        .globl main
main:   la      a1, samples
        li      a2, 64
        csrwi   vxrm, 0
        vsetivli zero, 4, e8, mf4, ta, ma
        vle8.v  v1, (a1)
        vadd.vx v2, v1, a2              # wraps
        vsadd.vx v3, v1, a2             # saturates
        vsmul.vx v4, v1, a2             # halves
        li      a0, 0
        ret

        .data
samples: .byte  100, 3, -3, -128
