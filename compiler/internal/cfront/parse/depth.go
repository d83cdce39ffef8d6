package parse

import "github.com/rvsim/rvsim/compiler/internal/cfront/diag"

// depthGauge reads the preprocessor's output, which comes one token a call, and fails
// before the parser's recursion could exhaust the stack.
type depthGauge struct {
	file  *diag.File
	outer []chain // one for each open bracket
	chain chain
	total int  // over outer and chain
	ended bool // a statement has just ended, unless an else follows
}

// chain counts the tokens that may each add a level of recursion within one pair of brackets.
type chain struct{ expression, statement int }

func (g *depthGauge) Write(token []byte) (int, error) {
	if len(token) > 0 && token[0] != ' ' && token[0] != '\n' {
		g.see(token)
	}
	return len(token), nil
}

func (g *depthGauge) see(token []byte) {
	if g.ended && string(token) != "else" {
		g.reset(&g.chain.statement)
		g.reset(&g.chain.expression)
	}
	g.ended = string(token) == ";" || string(token) == "}"
	switch string(token) {
	case "(", "[", "{":
		g.count(&g.chain.expression)
		g.outer, g.chain = append(g.outer, g.chain), chain{}
		if len(g.outer) > maxNesting {
			diag.Fail(diag.Pos{File: g.file}, "brackets nest deeper than the limit of %d", maxNesting)
		}
	case ")", "]", "}":
		if n := len(g.outer); n > 0 {
			g.total -= g.chain.expression + g.chain.statement
			g.outer, g.chain = g.outer[:n-1], g.outer[n-1]
		}
	case ",", "else":
		g.reset(&g.chain.expression)
	case "if", "while", "for", "do", "switch", ":":
		g.count(&g.chain.statement)
	default:
		g.count(&g.chain.expression)
	}
}

func (g *depthGauge) count(n *int) {
	*n++
	if g.total++; g.total > maxChain {
		diag.Fail(diag.Pos{File: g.file}, "an expression or a chain of statements is longer than the limit of %d tokens", maxChain)
	}
}

func (g *depthGauge) reset(n *int) {
	g.total -= *n
	*n = 0
}
