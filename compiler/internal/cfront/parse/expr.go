package parse

import (
	"fmt"
	"strings"

	"modernc.org/cc/v4"

	"github.com/rvsim/rvsim/compiler/internal/cfront/diag"
	"github.com/rvsim/rvsim/compiler/internal/cfront/syntax"
)

func (s *session) pos(n cc.Node) diag.Pos {
	p := n.Position()
	return diag.Pos{File: s.file(p.Filename), Line: int32(p.Line), Col: int32(p.Column)}
}

func (s *session) unsupported(n cc.Node, what string) {
	diag.Fail(s.pos(n), "%s not supported", what)
}

// operator returns a token's spelling. The library parses an operator made by ## as its left half.
func (s *session) operator(t cc.Token) string {
	op := t.SrcStr()
	if len(op) > 1 && t.Name() != "'"+op+"'" {
		s.unsupported(t, fmt.Sprintf("forming '%s' with ## is", op))
	}
	return op
}

func (s *session) binary(op cc.Token, x, y cc.ExpressionNode) syntax.Expr {
	return &syntax.Binary{Pos: s.pos(op), Op: s.operator(op), X: s.expr(x), Y: s.expr(y)}
}

func (s *session) expr(n cc.ExpressionNode) syntax.Expr {
	switch n := n.(type) {
	case nil:
		return nil
	case *cc.PrimaryExpression:
		return s.primary(n)
	case *cc.PostfixExpression:
		return s.postfix(n)
	case *cc.UnaryExpression:
		return s.unary(n)
	case *cc.CastExpression:
		return &syntax.Cast{Pos: s.pos(n.Token), Type: s.typeName(n.TypeName), X: s.expr(n.CastExpression)}
	case *cc.MultiplicativeExpression:
		return s.binary(n.Token, n.MultiplicativeExpression, n.CastExpression)
	case *cc.AdditiveExpression:
		return s.binary(n.Token, n.AdditiveExpression, n.MultiplicativeExpression)
	case *cc.ShiftExpression:
		return s.binary(n.Token, n.ShiftExpression, n.AdditiveExpression)
	case *cc.RelationalExpression:
		return s.binary(n.Token, n.RelationalExpression, n.ShiftExpression)
	case *cc.EqualityExpression:
		return s.binary(n.Token, n.EqualityExpression, n.RelationalExpression)
	case *cc.AndExpression:
		return s.binary(n.Token, n.AndExpression, n.EqualityExpression)
	case *cc.ExclusiveOrExpression:
		return s.binary(n.Token, n.ExclusiveOrExpression, n.AndExpression)
	case *cc.InclusiveOrExpression:
		return s.binary(n.Token, n.InclusiveOrExpression, n.ExclusiveOrExpression)
	case *cc.LogicalAndExpression:
		return s.binary(n.Token, n.LogicalAndExpression, n.InclusiveOrExpression)
	case *cc.LogicalOrExpression:
		return s.binary(n.Token, n.LogicalOrExpression, n.LogicalAndExpression)
	case *cc.ConditionalExpression:
		return &syntax.Cond{Pos: s.pos(n.Token), If: s.expr(n.LogicalOrExpression), Then: s.expr(n.ExpressionList), Else: s.expr(n.ConditionalExpression)}
	case *cc.AssignmentExpression:
		op := strings.TrimSuffix(s.operator(n.Token), "=")
		return &syntax.Assign{Pos: s.pos(n.Token), Op: op, X: s.expr(n.UnaryExpression), Y: s.expr(n.AssignmentExpression)}
	case *cc.ConstantExpression:
		return s.expr(n.ConditionalExpression)
	case *cc.ExpressionList:
		return s.commas(n)
	}
	panic(fmt.Sprintf("unknown expression %T", n))
}

// commas builds a balanced tree, as the length of a list is not limited.
func (s *session) commas(n *cc.ExpressionList) syntax.Expr {
	var list []syntax.Expr
	for ; n != nil; n = n.ExpressionList {
		list = append(list, s.expr(n.AssignmentExpression))
	}
	var join func(list []syntax.Expr) syntax.Expr
	join = func(list []syntax.Expr) syntax.Expr {
		if half := len(list) / 2; half > 0 {
			return &syntax.Binary{Pos: list[half].Position(), Op: ",", X: join(list[:half]), Y: join(list[half:])}
		}
		return list[0]
	}
	return join(list)
}

func (s *session) stringLiteral(t cc.Token) *syntax.String {
	return &syntax.String{Pos: s.pos(t), Text: t.SrcStr()}
}

func (s *session) ident(t cc.Token) *syntax.Ident {
	return &syntax.Ident{Pos: s.pos(t), Name: t.SrcStr()}
}

func (s *session) primary(n *cc.PrimaryExpression) syntax.Expr {
	switch n.Case {
	case cc.PrimaryExpressionIdent:
		return s.ident(n.Token)
	case cc.PrimaryExpressionInt, cc.PrimaryExpressionFloat:
		return &syntax.Number{Pos: s.pos(n.Token), Text: n.Token.SrcStr()}
	case cc.PrimaryExpressionChar, cc.PrimaryExpressionLChar:
		return &syntax.Char{Pos: s.pos(n.Token), Text: n.Token.SrcStr()}
	case cc.PrimaryExpressionString, cc.PrimaryExpressionLString:
		return s.stringLiteral(n.Token)
	case cc.PrimaryExpressionStmt:
		return &syntax.StmtExpr{Pos: s.pos(n.Token), Body: s.block(n.CompoundStatement)}
	case cc.PrimaryExpressionGeneric:
		return s.generic(n.GenericSelection)
	}
	return s.expr(n.ExpressionList)
}

func (s *session) generic(n *cc.GenericSelection) syntax.Expr {
	g := &syntax.Generic{Pos: s.pos(n.Token), X: s.expr(n.AssignmentExpression)}
	for l := n.GenericAssociationList; l != nil; l = l.GenericAssociationList {
		a := l.GenericAssociation
		g.Choices = append(g.Choices, syntax.Choice{Type: s.typeName(a.TypeName), X: s.expr(a.AssignmentExpression)})
	}
	return g
}

func (s *session) postfix(n *cc.PostfixExpression) syntax.Expr {
	pos := s.pos(n.Token)
	if n.Case == cc.PostfixExpressionComplit {
		return &syntax.Cast{Pos: pos, Type: s.typeName(n.TypeName), X: s.initList(n.Token3, n.InitializerList)}
	}
	x := s.expr(n.PostfixExpression)
	switch n.Case {
	case cc.PostfixExpressionIndex:
		return &syntax.Index{Pos: pos, X: x, At: s.expr(n.ExpressionList)}
	case cc.PostfixExpressionCall:
		return &syntax.Call{Pos: x.Position(), Func: x, Args: s.arguments(n.ArgumentExpressionList), End: s.pos(n.Token2)}
	case cc.PostfixExpressionSelect, cc.PostfixExpressionPSelect:
		return &syntax.Member{Pos: s.pos(n.Token2), X: x, Name: n.Token2.SrcStr(), Arrow: n.Case == cc.PostfixExpressionPSelect}
	}
	return &syntax.Unary{Pos: pos, Op: n.Token.SrcStr(), X: x, Postfix: true}
}

func (s *session) arguments(l *cc.ArgumentExpressionList) (args []syntax.Expr) {
	for ; l != nil; l = l.ArgumentExpressionList {
		args = append(args, s.expr(l.AssignmentExpression))
	}
	return args
}

func (s *session) unary(n *cc.UnaryExpression) syntax.Expr {
	pos := s.pos(n.Token)
	switch n.Case {
	case cc.UnaryExpressionSizeofExpr, cc.UnaryExpressionSizeofType:
		return &syntax.Sizeof{Pos: pos, Type: s.typeName(n.TypeName), X: s.expr(n.UnaryExpression)}
	case cc.UnaryExpressionAlignofExpr, cc.UnaryExpressionAlignofType:
		return &syntax.Sizeof{Pos: pos, Align: true, Type: s.typeName(n.TypeName), X: s.expr(n.UnaryExpression)}
	case cc.UnaryExpressionLabelAddr:
		return &syntax.LabelAddr{Pos: pos, Name: n.Token2.SrcStr()}
	case cc.UnaryExpressionReal, cc.UnaryExpressionImag:
		s.unsupported(n.Token, "complex numbers are")
	case cc.UnaryExpressionInc, cc.UnaryExpressionDec:
		return &syntax.Unary{Pos: pos, Op: n.Token.SrcStr(), X: s.expr(n.UnaryExpression)}
	}
	return &syntax.Unary{Pos: pos, Op: s.operator(n.Token), X: s.expr(n.CastExpression)}
}

func (s *session) initializer(n *cc.Initializer) syntax.Expr {
	switch {
	case n == nil:
		return nil
	case n.Case == cc.InitializerInitList:
		return s.initList(n.Token, n.InitializerList)
	}
	return s.expr(n.AssignmentExpression)
}

func (s *session) initList(brace cc.Token, l *cc.InitializerList) *syntax.InitList {
	list := &syntax.InitList{Pos: s.pos(brace)}
	for ; l != nil; l = l.InitializerList {
		item := syntax.InitItem{Value: s.initializer(l.Initializer)}
		if l.Designation != nil {
			for d := l.Designation.DesignatorList; d != nil; d = d.DesignatorList {
				item.Designators = append(item.Designators, s.designator(d.Designator))
			}
		}
		list.Items = append(list.Items, item)
	}
	return list
}

func (s *session) designator(n *cc.Designator) syntax.Designator {
	switch n.Case {
	case cc.DesignatorField:
		return syntax.Designator{Pos: s.pos(n.Token2), Field: n.Token2.SrcStr()}
	case cc.DesignatorField2:
		return syntax.Designator{Pos: s.pos(n.Token), Field: n.Token.SrcStr()}
	}
	return syntax.Designator{Pos: s.pos(n.Token), Low: s.expr(n.ConstantExpression), High: s.expr(n.ConstantExpression2)}
}
