# Pseudo-instructions, modifiers and the looser ways to write operands.
	.text
start:	la a0, value
	lla a1, value+8
	lga a2, value
	la a3, 0x1234
	.option push
	.option pic
	la a4, value
	.option pop
	lb a0, value
	ld a0, value+(2*4)
	sw a0, value, t0
	fld fa0, value, t1
	fsw fa0, value, t2
	lui a0, %hi(value+4)
	addi a0, a0, %lo(value+4)
	lw a1, %lo(value)(a0)
	sd a1, %lo(value)(a0)
	lui a0, %hi(0x12345abc)
	addi a0, a0, %lo(0x12345abc)
1:	auipc a0, %pcrel_hi(value)
	ld a1, %pcrel_lo(1b)(a0)
	fsd fa1, %pcrel_lo(1b)(a0)
	call start
	call t0, start
	call start@plt
	call s1			# a symbol, though named like a register
	tail start
	jump start, t3
s1:	jal start
	jal t0, start
	j .+8
	beq a0, a1, 16
	bgtu a0, a1, start
	c.j start
	c.beqz a0, start
	jalr a0
	jalr a0, a1, 8
	jalr ra, 8(a1)
	jr 4(t0)
	ret
	lw a0, (a1)
	lw a0, (4+4)*2(a1)
	lw a0, - 4 ( sp )
	add a0, a0, 5
	sext.b a0, a1
	sext.h a0, a1
	zext.h a0, a1
	zext.w a0, a1
	.option push
	.option arch, +zba, +zbb, +zcb, +zicbop
	sext.b a0, a0
	zext.h a0, a1
	zext.w a0, a0
	lbu a0, 1(a1)
	prefetch.r 64(a0)
	prefetch.w -32(a0)
	.option norvc
	.option arch, -zcb, -c, -zcd, -zca
	unimp
	mv a0, a1
	.option pop
	unimp
	csrr a0, vlenb
	csrw 0x00a, a0
	csrs fflags, 1
	frsr a0
	fssr a0, a1
	fence rw, w
	lr.w.aq a0, (a1)
	amoadd.d.aqrl a0, a1, 0(a2)
	sc.d.rl a0, a1, (a2)
	fadd.s fa0, fa1, fa2, rtz

	vsetvli a0, a1, e32
	vsetvli a0, a1, e16, mf2
	vsetvli a0, a1, e8, ta, ma
	vsetvli a0, a1, e64, m8, tu, ma
	vsetivli zero, 31, 0xd0
	vle32.v v8, 0(a0), v0.t
	vmslt.vi v1, v2, 16
	vmsge.vi v1, v2, -15, v0.t
	vmsltu.vi v1, v2, 0
	vmsltu.vi v1, v2, 5
	vmsgeu.vi v1, v2, 0, v0.t
	vmsge.vx v1, v2, a0
	vmsgeu.vx v1, v2, a0, v0.t
	vmsge.vx v0, v2, a0, v0.t, v3
	vmsgeu.vx v1, v2, a0, v0.t, v3

	.option push
	.option norvc
	.insn r 0x33, 0, 0x20, a0, a1, a2
	.insn r OP_FP, 7, 1, fa0, fa1, fa2
	.insn r4 MADD, 7, 1, fa0, fa1, fa2, fa3
	.insn i CUSTOM_0, 3, a0, a1, -5
	.insn i LOAD, 2, a0, 12(a1)
	.insn s STORE, 3, a0, %lo(value)(a1)
	.insn b BRANCH, 1, a0, a1, start
	.insn u LUI, a0, 0xfffff
	.insn j JAL, ra, start
	.insn 0x00000013
	.option pop
	.insn 2, 0x0001

	.data
value:	.dword 1, 2
