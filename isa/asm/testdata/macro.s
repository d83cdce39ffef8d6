/* Macros, repeats and conditionals.
 * It's a comment, with "quotes.
 */
	.macro triple rd, rs=a1, shift:req	// a default and a required parameter
	slli \rd, \rs, \shift; add \rd, \rd, \rs
	.endm
	triple a0, a2, 1
	triple a0,, 1
	triple a3 a4 1 + 1
	triple shift=3, rd=t0

	.macro spin n
.Lspin\@:	addi \n, \n, -1
	bnez \n, .Lspin\@
	.byte \+, \+
	.endm
	spin a0
	spin a1

	.macro load width, operands:vararg
	vle\width\().v \operands
	.endm
	load 16, v8, (a0), v0.t

	.macro twice statement
	\statement
	\statement
	.endm
	twice "addi a0, a0, 1"
	twice "nop; ret"

	.macro countdown n
	.if \n == 0
	.exitm
	.endif
	.half \n
	countdown (\n - 1)
	.endm
	countdown 4

	.macro function name
	.macro end
	.size \name, . - \name
	.purgem end
	.endm
\name:
	.endm
	function f
	ret
	end
	function g
	j f
	end

	.set i, 0
	.rept 3
	.rept 2
1:	addi a0, a0, i
	bnez a0, 1b
	beqz a0, 1f
	.set i, i + 1
	.endr
	.endr
1:
	.rept 0
	not an instruction
	.endr
	.irp reg, a0, a1 a2
	.irpc bit, 13
	xori \reg, \reg, 1 << \bit
	.endr
	.endr

	.macro describe a, b
	.ifb \b
	.half 1
	.elseif \a > 5
	.half 2
	.else
	.half 3
	.endif
	.ifc \a, \b
	.half 4
	.endif
	.ifnes "\a", "7"
	.half 5
	.endif
	.endm
	describe 1
	describe 7, 7
	describe 2, 3
	.ifdef missing
	.if also_missing
	.error "skipped"
	.else
	.error "skipped too"
	.endif
	.else
	.ifndef f
	.half 6
	.endif
	.ifle -1
	.half 7
	.endif
	.endif

	.altmacro
	.macro clear n, text
	vmv.v.i v\n, 0
	addi a0, a0, n
	\text
	.endm
	clear %i+2, <add a0, a1, a2>
	.noaltmacro
