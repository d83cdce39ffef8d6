package parse

import (
	"strings"

	"modernc.org/cc/v4"

	"github.com/rvsim/rvsim/compiler/internal/cfront/diag"
	"github.com/rvsim/rvsim/compiler/internal/cfront/syntax"
)

func (s *session) declaration(n *cc.Declaration) syntax.Stmt {
	switch n.Case {
	case cc.DeclarationAssert:
		return s.staticAssert(n.StaticAssertDeclaration)
	case cc.DeclarationAuto:
		d := s.declarator(n.Declarator)
		d.Init = s.initializer(n.Initializer)
		specs := &syntax.Specs{Pos: s.pos(n.Token), Keywords: []syntax.Ident{s.keyword(n.Token)}}
		return &syntax.Decl{Pos: specs.Pos, Specs: specs, Declarators: []*syntax.Declarator{d}}
	}
	decl := &syntax.Decl{}
	for l := n.InitDeclaratorList; l != nil; l = l.InitDeclaratorList {
		init := l.InitDeclarator
		d := s.declarator(init.Declarator)
		d.Attrs = s.attrs(s.attrs(d.Attrs, l.AttributeSpecifierList), init.AttributeSpecifierList)
		d.Init = s.initializer(init.Initializer)
		if init.Asm != nil {
			d.AsmName = s.stringLiteral(init.Asm.Token3)
		}
		decl.Declarators = append(decl.Declarators, d)
	}
	if decl.Pos = s.pos(n.Token); len(decl.Declarators) > 0 {
		decl.Pos = decl.Declarators[0].Pos
	}
	decl.Specs = s.specs(decl.Pos, n.DeclarationSpecifiers)
	return decl
}

func (s *session) staticAssert(n *cc.StaticAssertDeclaration) syntax.Stmt {
	return &syntax.StaticAssert{Pos: s.pos(n.Token), Cond: s.expr(n.ConstantExpression), Message: s.stringLiteral(n.Token4)}
}

// keyword gives each keyword one spelling: __inline__ becomes inline.
func (s *session) keyword(t cc.Token) syntax.Ident {
	return syntax.Ident{Pos: s.pos(t), Name: strings.Trim(t.Name(), "'")}
}

func (s *session) specs(pos diag.Pos, l *cc.DeclarationSpecifiers) *syntax.Specs {
	specs := &syntax.Specs{Pos: pos}
	for ; l != nil; l = l.DeclarationSpecifiers {
		switch l.Case {
		case cc.DeclarationSpecifiersStorage:
			specs.Keywords = append(specs.Keywords, s.keyword(l.StorageClassSpecifier.Token))
		case cc.DeclarationSpecifiersFunc:
			specs.Keywords = append(specs.Keywords, s.keyword(l.FunctionSpecifier.Token))
		case cc.DeclarationSpecifiersAttr:
			specs.Attrs = s.attrs(specs.Attrs, l.AttributeSpecifierList)
		default:
			s.addSpec(specs, l.TypeSpecifier, l.TypeQualifier, l.AlignmentSpecifier)
		}
	}
	return specs
}

func (s *session) typeSpecs(l *cc.SpecifierQualifierList) *syntax.Specs {
	specs := &syntax.Specs{Pos: s.pos(l)}
	for ; l != nil; l = l.SpecifierQualifierList {
		s.addSpec(specs, l.TypeSpecifier, l.TypeQualifier, l.AlignmentSpecifier)
	}
	return specs
}

// addSpec adds whichever of the three is there.
func (s *session) addSpec(specs *syntax.Specs, t *cc.TypeSpecifier, q *cc.TypeQualifier, a *cc.AlignmentSpecifier) {
	switch {
	case t != nil:
		s.addType(specs, t)
	case q != nil && q.Case == cc.TypeQualifierAttr:
		specs.Attrs = s.attrs(specs.Attrs, q.AttributeSpecifierList)
	case q != nil:
		specs.Keywords = append(specs.Keywords, s.keyword(q.Token))
	default:
		pos, arg := s.pos(a.Token), s.expr(a.ConstantExpression)
		if arg == nil {
			arg = &syntax.Sizeof{Pos: pos, Align: true, Type: s.typeName(a.TypeName)}
		}
		specs.Attrs = append(specs.Attrs, syntax.Attr{Pos: pos, Name: "aligned", Args: []syntax.Expr{arg}})
	}
}

func (s *session) addType(specs *syntax.Specs, n *cc.TypeSpecifier) {
	named := specs.Typedef != nil || specs.Record != nil || specs.Enum != nil || specs.Typeof != nil
	if named {
		diag.Fail(s.pos(n), "cannot combine with previous type specifier; is a ';' missing before it?")
	}
	switch n.Case {
	case cc.TypeSpecifierTypeName:
		specs.Typedef = s.ident(n.Token)
	case cc.TypeSpecifierStructOrUnion:
		specs.Record = s.record(n.StructOrUnionSpecifier)
	case cc.TypeSpecifierEnum:
		specs.Enum = s.enum(n.EnumSpecifier)
	case cc.TypeSpecifierTypeofExpr:
		specs.Typeof = s.expr(n.ExpressionList).(*syntax.Sizeof) // see prelude.h
	case cc.TypeSpecifierAtomic:
		specs.Keywords = append(specs.Keywords, s.keyword(n.AtomicTypeSpecifier.Token))
	default:
		specs.Keywords = append(specs.Keywords, s.keyword(n.Token))
	}
}

func (s *session) attrs(attrs []syntax.Attr, l *cc.AttributeSpecifierList) []syntax.Attr {
	for ; l != nil; l = l.AttributeSpecifierList {
		for v := l.AttributeSpecifier.AttributeValueList; v != nil; v = v.AttributeValueList {
			a := v.AttributeValue
			name := strings.Trim(a.Token.SrcStr(), "_")
			attrs = append(attrs, syntax.Attr{Pos: s.pos(a.Token), Name: name, Args: s.arguments(a.ArgumentExpressionList)})
		}
	}
	return attrs
}

func (s *session) record(n *cc.StructOrUnionSpecifier) *syntax.Record {
	r := &syntax.Record{
		Pos:     s.pos(n.StructOrUnion.Token),
		Union:   n.StructOrUnion.Case == cc.StructOrUnionUnion,
		Defined: n.Case == cc.StructOrUnionSpecifierDef,
		Tag:     n.Token.SrcStr(),
		Attrs:   s.attrs(s.attrs(nil, n.AttributeSpecifierList), n.AttributeSpecifierList2),
	}
	for l := n.StructDeclarationList; l != nil; l = l.StructDeclarationList {
		if m := l.StructDeclaration; m.Case == cc.StructDeclarationAssert {
			r.Members = append(r.Members, s.staticAssert(m.StaticAssertDeclaration))
		} else if m.SpecifierQualifierList != nil {
			r.Members = append(r.Members, s.member(m))
		} else if m.StructDeclaratorList != nil {
			diag.Fail(s.pos(m.StructDeclaratorList), "a member needs a type")
		}
	}
	return r
}

func (s *session) member(n *cc.StructDeclaration) *syntax.Decl {
	decl := &syntax.Decl{Specs: s.typeSpecs(n.SpecifierQualifierList)}
	decl.Pos = decl.Specs.Pos
	for l := n.StructDeclaratorList; l != nil; l = l.StructDeclaratorList {
		d := &syntax.Declarator{Pos: decl.Pos}
		if l.StructDeclarator.Declarator != nil {
			d = s.declarator(l.StructDeclarator.Declarator)
		}
		d.Width = s.expr(l.StructDeclarator.ConstantExpression)
		if l.StructDeclaratorList == nil {
			d.Attrs = s.attrs(d.Attrs, n.AttributeSpecifierList)
		}
		decl.Declarators = append(decl.Declarators, d)
	}
	return decl
}

func (s *session) enum(n *cc.EnumSpecifier) *syntax.Enum {
	e := &syntax.Enum{Pos: s.pos(n.Token), Tag: n.Token2.SrcStr()}
	if n.EnumTypeSpecifier != nil {
		e.Base = s.typeSpecs(n.EnumTypeSpecifier.SpecifierQualifierList)
	}
	for l := n.EnumeratorList; l != nil; l = l.EnumeratorList {
		m := l.Enumerator
		e.Members = append(e.Members, &syntax.Declarator{Pos: s.pos(m.Token), Name: m.Token.SrcStr(), Init: s.expr(m.ConstantExpression)})
	}
	return e
}

func (s *session) typeName(n *cc.TypeName) *syntax.TypeName {
	if n == nil {
		return nil
	}
	specs := s.typeSpecs(n.SpecifierQualifierList)
	return &syntax.TypeName{Specs: specs, Declarator: s.abstract(specs.Pos, n.AbstractDeclarator)}
}

func (s *session) declarator(n *cc.Declarator) *syntax.Declarator {
	d := &syntax.Declarator{}
	s.pointers(d, n.Pointer)
	for direct := n.DirectDeclarator; ; {
		pos := s.pos(direct.Token)
		switch direct.Case {
		case cc.DirectDeclaratorIdent:
			d.Pos, d.Name = pos, direct.Token.SrcStr()
			return d
		case cc.DirectDeclaratorDecl:
			s.pointers(d, direct.Declarator.Pointer)
			direct = direct.Declarator.DirectDeclarator
			continue
		case cc.DirectDeclaratorFuncIdent:
			first := direct.IdentifierList.Token2
			diag.Fail(s.pos(first), "unknown type name '%s'", first.SrcStr())
		case cc.DirectDeclaratorFuncParam:
			d.Steps = append(d.Steps, s.parameters(pos, direct.ParameterTypeList))
		default:
			d.Steps = append(d.Steps, s.array(d, pos, direct.TypeQualifiers, direct.AssignmentExpression))
		}
		direct = direct.DirectDeclarator
	}
}

func (s *session) abstract(pos diag.Pos, n *cc.AbstractDeclarator) *syntax.Declarator {
	d := &syntax.Declarator{Pos: pos}
	for n != nil {
		s.pointers(d, n.Pointer)
		direct := n.DirectAbstractDeclarator
		for n = nil; direct != nil; direct = direct.DirectAbstractDeclarator {
			switch pos := s.pos(direct.Token); direct.Case {
			case cc.DirectAbstractDeclaratorDecl:
				n = direct.AbstractDeclarator
			case cc.DirectAbstractDeclaratorFunc:
				d.Steps = append(d.Steps, s.parameters(pos, direct.ParameterTypeList))
			default:
				d.Steps = append(d.Steps, s.array(d, pos, direct.TypeQualifiers, direct.AssignmentExpression))
			}
		}
	}
	return d
}

func (s *session) array(d *syntax.Declarator, pos diag.Pos, quals *cc.TypeQualifiers, length cc.ExpressionNode) syntax.Step {
	return syntax.Step{Pos: pos, Kind: syntax.ArrayOf, Quals: s.qualifiers(d, quals), Len: s.expr(length)}
}

func (s *session) pointers(d *syntax.Declarator, n *cc.Pointer) {
	for ; n != nil; n = n.Pointer {
		if n.Case == cc.PointerBlock {
			s.unsupported(n.Token, "blocks are")
		}
		d.Steps = append(d.Steps, syntax.Step{Pos: s.pos(n.Token), Kind: syntax.PointerTo, Quals: s.qualifiers(d, n.TypeQualifiers)})
	}
}

// qualifiers returns the keywords of a list and gives its attributes to d.
func (s *session) qualifiers(d *syntax.Declarator, l *cc.TypeQualifiers) []syntax.Ident {
	var specs syntax.Specs
	for ; l != nil; l = l.TypeQualifiers {
		s.addSpec(&specs, nil, l.TypeQualifier, nil)
	}
	d.Attrs = append(d.Attrs, specs.Attrs...)
	return specs.Keywords
}

func (s *session) parameters(pos diag.Pos, n *cc.ParameterTypeList) syntax.Step {
	step := syntax.Step{Pos: pos, Kind: syntax.FuncReturning}
	if n == nil {
		return step
	}
	step.Variadic = n.Case == cc.ParameterTypeListVar
	for l := n.ParameterList; l != nil; l = l.ParameterList {
		p := l.ParameterDeclaration
		var d *syntax.Declarator
		if p.Declarator != nil {
			d = s.declarator(p.Declarator)
		} else {
			d = s.abstract(s.pos(p), p.AbstractDeclarator)
		}
		d.Attrs = s.attrs(d.Attrs, p.AttributeSpecifierList)
		step.Params = append(step.Params, &syntax.TypeName{Specs: s.specs(d.Pos, p.DeclarationSpecifiers), Declarator: d})
	}
	return step
}
