# Branches on each side of the reach of each form.
	.macro span branch, distance
	\branch 1f
	.skip \distance
1:
2:	.skip \distance
	\branch 2b
	.endm

	.irp distance, 0, 252, 254, 256, 258, 2044, 2046, 2048, 2050, 4090, 4092, 4094, 4096, 4098
	span "beqz a0,", \distance
	span "bne a5, zero,", \distance
	span "bltu t0, t1,", \distance
	span j, \distance
	.endr

	# The first is pushed out of reach only when the second grows.
	beqz a0, 3f
	beqz a1, 4f
	.skip 250
3:	.skip 8
4:	.balign 64
	bge a0, a1, elsewhere
	beqz a0, elsewhere
	j elsewhere

	.section .text.other, "ax"
elsewhere:
	ret
