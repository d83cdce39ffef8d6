package parse

import (
	"modernc.org/cc/v4"

	"github.com/rvsim/rvsim/compiler/internal/cfront/diag"
	"github.com/rvsim/rvsim/compiler/internal/cfront/syntax"
)

func (s *session) unit(l *cc.TranslationUnit) (unit []syntax.Stmt) {
	for ; l != nil; l = l.TranslationUnit {
		switch n := l.ExternalDeclaration; n.Case {
		case cc.ExternalDeclarationFuncDef:
			unit = append(unit, s.funcDef(n.FunctionDefinition))
		case cc.ExternalDeclarationDecl:
			unit = append(unit, s.declaration(n.Declaration))
		case cc.ExternalDeclarationAsmStmt:
			unit = append(unit, s.asm(n.AsmStatement.Asm))
		}
	}
	return unit
}

func (s *session) funcDef(n *cc.FunctionDefinition) *syntax.FuncDef {
	if n.DeclarationList != nil {
		s.unsupported(n.Declarator.NameTok(), "function definitions without a prototype are")
	}
	d := s.declarator(n.Declarator)
	body := s.block(n.CompoundStatement)
	body.Items = body.Items[1:] // the library's own declaration of __func__
	return &syntax.FuncDef{Pos: d.Pos, Specs: s.specs(d.Pos, n.DeclarationSpecifiers), Declarator: d, Body: body}
}

func (s *session) block(n *cc.CompoundStatement) *syntax.Block {
	b := &syntax.Block{Pos: s.pos(n.Token), End: s.pos(n.Token2)}
	for l := n.BlockItemList; l != nil; l = l.BlockItemList {
		switch item := l.BlockItem; item.Case {
		case cc.BlockItemDecl:
			b.Items = append(b.Items, s.declaration(item.Declaration))
		case cc.BlockItemStmt:
			if stmt := s.stmt(item.Statement); stmt != nil {
				b.Items = append(b.Items, stmt)
			}
		case cc.BlockItemLabel:
			for l := item.LabelDeclaration.IdentifierList; l != nil; l = l.IdentifierList {
				b.LocalLabels = append(b.LocalLabels, l.Token2.SrcStr())
			}
		case cc.BlockItemFuncDef:
			diag.Fail(s.pos(item.CompoundStatement.Token), "function definition is not allowed here")
		}
	}
	return b
}

func (s *session) stmt(n *cc.Statement) syntax.Stmt {
	if n == nil {
		return nil
	}
	switch n.Case {
	case cc.StatementCompound:
		return s.block(n.CompoundStatement)
	case cc.StatementLabeled:
		return s.labeled(n.LabeledStatement)
	case cc.StatementSelection:
		return s.selection(n.SelectionStatement)
	case cc.StatementIteration:
		return s.loop(n.IterationStatement)
	case cc.StatementAsm:
		return s.asm(n.AsmStatement.Asm)
	case cc.StatementJump:
		j := n.JumpStatement
		jump := &syntax.Jump{Pos: s.pos(j.Token), Keyword: j.Token.SrcStr(), X: s.expr(j.ExpressionList)}
		if j.Case == cc.JumpStatementGoto {
			jump.Label = j.Token2.SrcStr()
		}
		return jump
	}
	// An attribute that stands alone is dropped here, so a pack pragma would be too.
	if e := n.ExpressionStatement; e.ExpressionList == nil && isPackPragma(s.pos(e.Token)) {
		s.unsupported(e.Token, "#pragma pack inside a function is")
	}
	return s.exprStmt(n.ExpressionStatement.ExpressionList)
}

func isPackPragma(pos diag.Pos) bool {
	return int(pos.Col) > len("__attribute((pragma_pack") && packPragma().MatchString(pos.LineText())
}

func (s *session) exprStmt(n cc.ExpressionNode) syntax.Stmt {
	if x := s.expr(n); x != nil {
		return &syntax.ExprStmt{Pos: x.Position(), X: x}
	}
	return nil
}

func (s *session) labeled(n *cc.LabeledStatement) syntax.Stmt {
	pos, body := s.pos(n.Token), s.stmt(n.Statement)
	if n.Case == cc.LabeledStatementLabel {
		return &syntax.Label{Pos: pos, Name: n.Token.SrcStr(), Body: body}
	}
	return &syntax.Case{Pos: pos, Low: s.expr(n.ConstantExpression), High: s.expr(n.ConstantExpression2), Body: body}
}

func (s *session) selection(n *cc.SelectionStatement) syntax.Stmt {
	pos, x, body := s.pos(n.Token), s.expr(n.ExpressionList), s.stmt(n.Statement)
	if n.Case == cc.SelectionStatementSwitch {
		return &syntax.Switch{Pos: pos, X: x, Body: body}
	}
	return &syntax.If{Pos: pos, Cond: x, Then: body, Else: s.stmt(n.Statement2)}
}

func (s *session) loop(n *cc.IterationStatement) syntax.Stmt {
	loop := &syntax.Loop{Pos: s.pos(n.Token), Body: s.stmt(n.Statement), BodyFirst: n.Case == cc.IterationStatementDo}
	switch n.Case {
	case cc.IterationStatementFor:
		loop.Init, loop.Cond, loop.Step = s.exprStmt(n.ExpressionList), s.expr(n.ExpressionList2), s.expr(n.ExpressionList3)
	case cc.IterationStatementForDecl:
		loop.Init, loop.Cond, loop.Step = s.declaration(n.Declaration), s.expr(n.ExpressionList), s.expr(n.ExpressionList2)
	default:
		loop.Cond = s.expr(n.ExpressionList)
	}
	return loop
}

func (s *session) asm(n *cc.Asm) *syntax.Asm {
	a := &syntax.Asm{Pos: s.pos(n.Token), Template: s.stringLiteral(n.Token3), Extended: n.AsmArgList != nil}
	for l := n.AsmQualifierList; l != nil; l = l.AsmQualifierList {
		if l.AsmQualifier.Case == cc.AsmQualifierGoto {
			s.unsupported(l.AsmQualifier.Token, "asm goto is")
		}
	}
	for part, l := 0, n.AsmArgList; l != nil; part, l = part+1, l.AsmArgList {
		for e := l.AsmExpressionList; e != nil; e = e.AsmExpressionList {
			x := s.expr(e.AssignmentExpression)
			clobber, isString := x.(*syntax.String)
			switch {
			case part == 0:
				a.Outputs = append(a.Outputs, s.asmOperand(e.AsmIndex, x))
			case part == 1:
				a.Inputs = append(a.Inputs, s.asmOperand(e.AsmIndex, x))
			case part == 2 && isString:
				a.Clobbers = append(a.Clobbers, clobber)
			default:
				diag.Fail(x.Position(), "expected string literal in 'asm'")
			}
		}
	}
	return a
}

// asmOperand takes apart an operand, which the library reads as a call of its constraint.
func (s *session) asmOperand(index *cc.AsmIndex, x syntax.Expr) (op syntax.AsmOperand) {
	if call, ok := x.(*syntax.Call); ok && len(call.Args) == 1 {
		op.Constraint, _ = call.Func.(*syntax.String)
		op.X = call.Args[0]
	}
	if op.Constraint == nil {
		diag.Fail(x.Position(), `expected an asm operand such as "r"(x)`)
	}
	if index != nil {
		op.Name = cc.NodeSource(index.ExpressionList)
	}
	return op
}
