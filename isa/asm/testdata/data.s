# Expressions, symbols, sections and data.
	.data
first:	.byte 1, -1, 255, 'a', '\n', '#', ';', 0b101, 017, 0xFF
	.half 1+2*3, 1+2<<3, 1|2+4&6, ~0, -7/2, -7%2, 5^1, !0, !7, 8 ! -3
	.word 1<2, 2<=1, 3==3, 3!=3, 3<>4, 1&&0, 0||5, 2+1==3, 1U, 0x10UL
	.dword -1>>1, 0xffffffffffffffff, first, last+4, last-first, later*2
	.octa 0x0123456789abcdef0011223344556677, 5
	.ascii "a\tb\\\"\101\x41\0", "#;/* not a comment */"
	.asciz "", "é"
	.string "x"
	.base64 "aGVsbG8="
	.balign 8
	.float 1, -2.5, 1e-45, 0.1, 3.4028236e38, 1.00000005960464477539062500001, 0x1.8p1, inf, -inf, nan, -0.0
	.double 0.1, -1e308, 4.9e-324, 2.2250738585072014e-308, 1e999, +3, .5, nan
	.zero 3
	.space 5, 0xaa
	.skip later, 1
	.p2align 4, 0x55
	.fill 3, 2, 0x1234
	.fill 2, 8, 7
	.fill 2
	.p2align 5,, 3
	.balignw 8, 0xbeef
	.uleb128 0, 127, 128, 624485, last-first
	.sleb128 -1, 63, 64, -64, -65, first-last
	.org 0x200, 0x11
	. = . + 3
	.set count, 1
	.byte count
	.set count, count+1
	.byte count
	.equiv once, count*2
	three = once - 1
	.byte three
	size = . - first
	.half size
"a name": .word "a name" - first
	.pushsection .rodata, "a", @progbits
table:	.word target - table, target - ., first - table
	.dword target - first, .data
	.popsection
	.byte 1
	.section .rodata
	.byte 2
	.previous
	.subsection 2
	.byte 22
	.data 1
	.byte 11
	.data
	.lcomm local, 24
	.local quiet
	.comm quiet, 4, 32
	.dword local, quiet
last:
	.equ later, 6

	.text
	nop
	.balign 16
target:	nop
	.p2align 3
	nop
	.balign 8, 0
