package x86

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
)

// disassemble returns what LLVM makes of the code, one instruction to a line.
func disassemble(t *testing.T, a *Assembler) []string {
	t.Helper()
	a.Finish()
	r := oracle.Exec(t, fmt.Appendf(nil, "% #x", a.Code(Hot)), oracle.LLVMMC,
		"--disassemble", "--triple=x86_64", "--output-asm-variant=1")
	require.Empty(t, r.Stderr)
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(r.Stdout, "lock\n", "lock ")) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 0 {
			lines = append(lines, strings.Join(fields, " "))
		}
	}
	return lines
}

func TestForms(t *testing.T) {
	var a Assembler
	m := At(R13, 0).Index(R9, 3)
	cases := []struct {
		want string
		emit func()
	}{
		{"mov rax, qword ptr [rip + 93]", func() { a.Mov(Qword, RAX, Fixed(100)) }},
		{"cmp dword ptr [rip + 83], 1000", func() { a.ArithImm(CMP, Dword, Fixed(100), 1000) }},
		{"mov byte ptr [rsp], sil", func() { a.Mov(Byte, At(RSP, 0), RSI) }},
		{"mov word ptr [r12 - 129], r8w", func() { a.Mov(Word, At(R12, -129), R8) }},
		{"sub r10d, dword ptr [r13 + 8*r9]", func() { a.Arith(SUB, Dword, R10, m) }},
		{"xor qword ptr [rbp + 8], rdi", func() { a.Arith(XOR, Qword, At(RBP, 0).Plus(8), RDI) }},
		{"and rbx, -2", func() { a.ArithImm(AND, Qword, RBX, -2) }},
		{"test byte ptr [rax], 8", func() { a.TestImm(Byte, At(RAX, 0), 8) }},
		{"mov word ptr [rax], 513", func() { a.StoreImm(Word, At(RAX, 0), 513) }},
		{"mov r9d, 4294967295", func() { a.MovImm(R9, 1<<32-1) }},
		{"mov rcx, -1", func() { a.MovImm(RCX, 1<<64-1) }},
		{"movabs r11, 4294967296", func() { a.MovImm(R11, 1<<32) }},
		{"movzx eax, dil", func() { a.Extend(false, Byte, RAX, RDI) }},
		{"movsx r8, word ptr [r13 + 8*r9]", func() { a.Extend(true, Word, R8, m) }},
		{"movsxd rdx, esi", func() { a.Extend(true, Dword, RDX, RSI) }},
		{"lea eax, [r13 + 8*r9]", func() { a.Lea(Dword, RAX, m) }},
		{"lea rax, [4*r9]", func() { a.Lea(Qword, RAX, Scaled(R9, 2)) }},
		{"sar r8, 63", func() { a.Shift(SAR, Qword, R8, 63) }},
		{"btc rax, 5", func() { a.Shift(BTC, Qword, RAX, 5) }},
		{"idiv ecx", func() { a.Unary(IDIV, Dword, RCX) }},
		{"imul rax, r14, -32", func() { a.MultiplyImm(RAX, R14, -32) }},
		{"popcnt r8, r9", func() { a.Binary(POPCNT, Qword, R8, R9) }},
		{"sarx r8, r10, r9", func() { a.BMI(SARX, Qword, R8, R9, R10) }},
		{"mulx r8, rsi, r9", func() { a.BMI(MULX, Qword, R8, RSI, R9) }},
		{"andn eax, ecx, edx", func() { a.BMI(ANDN, Dword, RAX, RCX, RDX) }},
		{"setb sil", func() { a.Set(Below, RSI) }},
		{"cmovge rax, r15", func() { a.Cmov(Less.Not(), RAX, R15) }},
		{"bswap r9", func() { a.Bswap(R9) }},
		{"cqo", func() { a.SignToRDX(Qword) }},
		{"xchg qword ptr [r13 + 8*r9], rax", func() { a.Exchange(Qword, m, RAX) }},
		{"lock xadd dword ptr [rcx], edx", func() { a.Lock(); a.ExchangeAdd(Dword, At(RCX, 0), RDX) }},
		{"cmpxchg qword ptr [rcx], r8", func() { a.CompareExchange(Qword, At(RCX, 0), R8) }},
		{"lock or dword ptr [rsp - 8], 0", a.Fence},
		{"rorx r8d, ecx, 7", func() { a.RotateRight(Dword, R8, RCX, 7) }},
		{"inc dword ptr [rax]", func() { a.Unary(INC, Dword, At(RAX, 0)) }},
		{"call -5", func() { a.Call(a.Mark()) }},
		{"call rcx", func() { a.CallTo(RCX) }},
		{"ret 8", func() { a.RetAndPop(8) }},
		{"jg 0", func() { a.JumpNowhereIf(Greater) }},
		{"push r12", func() { a.Push(R12) }},
		{"pop rbp", func() { a.Pop(RBP) }},
		{"jmp qword ptr [rdx + 8]", func() { a.JumpTo(At(RDX, 8)) }},
		{"jne -2", func() { a.JumpIf(NotEqual, a.Mark()) }},
		{"jmp 0", func() { l := a.NewLabel(); a.Jump(l); a.Bind(l) }},
		{"jmp -1005", func() { a.Jump(a.LabelAt(a.Here() - 1000)) }},
		{"vpaddd ymm8, ymm1, ymm2", func() { a.V3(VPADDD, Y, 8, 1, Vec(2)) }},
		{"vaddsd xmm0, xmm15, qword ptr [r13 + 8*r9]", func() { a.V3(VADDPS.Float(true, true), X, 0, 15, m) }},
		{"vfnmadd231sd xmm0, xmm1, xmm9", func() { a.V3(VFNMADD231PS.Float(true, true), X, 0, 1, Vec(9)) }},
		{"vpsraw ymm9, ymm10, 3", func() { a.VShift(VPSRAW, Y, 9, 10, 3) }},
		{"vpblendvb ymm1, ymm2, ymm3, ymm12", func() { a.VBlend(Y, 1, 2, Vec(3), 12) }},
		{"vextracti128 xmm1, ymm11, 1", func() { a.VExtract(VEXTRACTI128, Y, Vec(1), 11, 1) }},
		{"vcvttsd2si r8, xmm1", func() { a.VToReg(VCVTTSD2SI.Wide(true), X, R8, Vec(1)) }},
		{"vmovq xmm3, r8", func() { a.VLoad(8, 3, R8) }},
		{"vmovdqu ymmword ptr [rax], ymm3", func() { a.VStore(32, At(RAX, 0), 3) }},
		{"vpextrw word ptr [rax], xmm3, 0", func() { a.VStore(2, At(RAX, 0), 3) }},
		{"vldmxcsr dword ptr [rax]", func() { a.LoadMXCSR(At(RAX, 0)) }},
		{"vstmxcsr dword ptr [rax]", func() { a.StoreMXCSR(At(RAX, 0)) }},
		{"vpmullq ymm8, ymm15, ymm9", func() { a.V3(VPMULLQ, Y, 8, 15, Vec(9)) }},
		{"vpminsq xmm1, xmm2, xmmword ptr [r13 + 8*r9 + 32]", func() { a.V3(VPMINSQ, X, 1, 2, m.Plus(32)) }},
		{"vprold ymm9, ymm10, 7", func() { a.VShift(VPROLD, Y, 9, 10, 7) }},
		{"vpaddq ymm17, ymm30, ymm25", func() { a.V3(VPADDQ, Y, 17, 30, Vec(25)) }},
		{"vmulpd zmm1, zmm2, zmmword ptr [r13 + 8*r9]", func() { a.V3(VMULPS.Float(true, false), Z, 1, 2, m) }},
		{"vpsrlq zmm20, zmm9, 3", func() { a.VShift(VPSRLQ, Z, 20, 9, 3) }},
		{"vmovq r9, xmm24", func() { a.VStore(8, R9, 24) }},
		{"vpbroadcastw ymm19, r8d", func() { a.VBroadcast(Word, Y, 19, R8) }},
		{"vzeroupper", a.VZeroUpper},
	}
	var want []string
	for _, c := range cases {
		c.emit()
		want = append(want, c.want)
	}
	assert.Equal(t, want, disassemble(t, &a))
}

func TestWhatAVX512TakesSeveralInstructionsFor(t *testing.T) {
	a, m := Assembler{AVX512: true}, At(RAX, 0)
	cases := []struct {
		want string
		emit func()
	}{
		{"vmovdqu32 ymm13, ymm18; vmovdqu32 ymm12, ymm17; vpcmpeqb ymm12, ymm12, ymm13; vmovdqu32 ymm16, ymm12",
			func() { a.V3(VPCMPEQB, Y, 16, 17, Vec(18)) }},
		{"vmovdqu32 xmm12, xmm20; vptest xmm12, xmm1", func() { a.V2(VPTEST, X, 20, Vec(1)) }},
		{"vptestmq k1, zmm20, zmm1; kortestq k1, k1", func() { a.V2(VPTEST, Z, 20, Vec(1)) }},
		{"vpcmpgtq k1, zmm1, zmm2; vpmovm2q zmm3, k1; kmovq rdx, k1",
			func() { a.V3(VPCMPGTQ, Z, 3, 1, Vec(2)); a.VToBits(Qword, RDX, 3) }},
		{"vpmovw2m k1, ymm4; vmovdqu16 ymmword ptr [rax] {k1}, ymm3", func() { a.VStoreMasked(Word, Y, m, 3, 4) }},
		{"kmovw k1, word ptr [rax]; vpmovm2d zmm5, k1", func() { a.VFromBits(Dword, 5, m) }},
		{"kmovq k1, rax; vmovdqu32 zmm1, zmm2; vpcompressb zmm1 {k1}, zmm1", func() { a.VCompress(Byte, Z, 1, 2, RAX) }},
		{"vcmpunordpd k1, ymm1, ymm2; kortestq k1, k1", func() { a.VTestUnordered(true, Y, 1, 2) }},
		{"vmovdqu ymm1, ymm4; vpternlogd ymm1, ymm2, ymm3, 172", func() { a.VBlend(Y, 1, 2, Vec(3), 4) }},
	}
	for _, c := range cases {
		a.Reset([Sections]int{})
		c.emit()
		assert.Equal(t, c.want, strings.Join(disassemble(t, &a), "; "))
	}
}

// TestVectorOpsAreWhatTheirNamesSay reads the constants from the source, so that none is missed.
func TestVectorOpsAreWhatTheirNamesSay(t *testing.T) {
	files := token.NewFileSet()
	ops, err := parser.ParseFile(files, "vector_ops.go", nil, parser.ParseComments)
	require.NoError(t, err)
	encode, err := parser.ParseFile(files, "encode.go", nil, 0)
	require.NoError(t, err)
	constantsOnly := types.Config{Error: func(error) {}}
	pkg, _ := constantsOnly.Check("x86", files, []*ast.File{ops, encode}, nil)

	var a Assembler
	forms := map[string]func(Op, Length){
		"for V3.":       func(op Op, l Length) { a.V3(op, l, 1, 2, At(RAX, 0)) },
		"for V3,":       func(op Op, l Length) { a.V3(op, l, 1, 2, At(RAX, 0)) },
		"for V3Imm.":    func(op Op, l Length) { a.V3Imm(op, l, 1, 2, At(RAX, 0), 32) },
		"for V2.":       func(op Op, l Length) { a.V2(op, l, 1, At(RAX, 0)) },
		"for V2Imm.":    func(op Op, l Length) { a.V2Imm(op, l, 1, At(RAX, 0), 1) },
		"for VShift.":   func(op Op, l Length) { a.VShift(op, l, 1, 2, 3) },
		"for VExtract.": func(op Op, l Length) { a.VExtract(op, l, At(RAX, 0), 1, 0) },
		"for VNarrow.":  func(op Op, l Length) { a.VNarrow(op, l, 1, 2) },
		"for VToReg.":   func(op Op, l Length) { a.VToReg(op, l, RAX, Vec(1)) },
	}
	var want []string
	for _, decl := range ops.Decls {
		group := decl.(*ast.GenDecl)
		for form, emit := range forms {
			if !strings.Contains(group.Doc.Text(), form) {
				continue
			}
			for _, spec := range group.Specs {
				name := spec.(*ast.ValueSpec).Names[0].Name
				op, _ := constant.Uint64Val(pkg.Scope().Lookup(name).(*types.Const).Val())
				length := X
				if name == "VPERMD" || strings.HasPrefix(name, "VPERMQ") || strings.HasSuffix(name, "128") {
					length = Y
				} else if strings.HasSuffix(name, "64X4") {
					length = Z
				}
				emit(Op(op), length)
				want = append(want, strings.ToLower(strings.TrimSuffix(name, "By")))
			}
		}
	}
	var got []string
	for _, line := range disassemble(t, &a) {
		got = append(got, strings.Fields(line)[0])
	}
	require.Greater(t, len(want), 100)
	assert.Equal(t, want, got)
}

func TestAlignPadsWithNops(t *testing.T) {
	var a Assembler
	for n := range 16 {
		for range n {
			a.Ret()
		}
		a.Align(16)
		require.Zero(t, a.Here()%16)
	}
	for _, line := range disassemble(t, &a) {
		assert.Regexp(t, "^(ret|nop)", line)
	}
}

func TestJumpsCrossSections(t *testing.T) {
	var a Assembler
	a.Reset([Sections]int{Hot: 0x1000, Warm: 0x2000, Cold: 0x3000})
	cold := a.NewLabel()
	a.Jump(cold)
	back := a.Mark()
	a.Switch(Cold)
	a.Bind(cold)
	a.Jump(back)
	a.Finish()
	assert.Equal(t, []byte{0xe9, 0xfb, 0x1f, 0, 0}, a.Code(Hot))
	assert.Equal(t, []byte{0xe9, 0x00, 0xe0, 0xff, 0xff}, a.Code(Cold))
}

func TestHaltIfAboveEqualJumpsToAHalt(t *testing.T) {
	var a Assembler
	a.HaltIfAboveEqual(R9, At(RBP, 0x1200+Halt))
	assert.Equal(t, []string{"cmp r9, qword ptr [rbp + 4852]", "jae -6"}, disassemble(t, &a))
	a.code = a.code[len(a.code)-6:][:1]
	assert.Equal(t, []string{"hlt"}, disassemble(t, &a))
}
