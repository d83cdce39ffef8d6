// Package mincut finds the cheapest way to separate two nodes of a small directed graph.
package mincut

import "math"

// The two nodes that every graph starts with.
const (
	Source = iota
	Sink
)

// Graph is a network of weighted arcs. Call Reset before each use.
type Graph struct {
	arcs []arc // arcs[i^1] is the reverse of arcs[i]
	last []int // by node: the last arc that leaves it
	via  []int // by node: the arc by which it reaches the sink
}

type arc struct {
	to, previous int
	spare        int64
}

const none = -1

// Reset leaves only Source and Sink, and keeps the storage.
func (g *Graph) Reset() {
	g.arcs, g.last = g.arcs[:0], append(g.last[:0], none, none)
}

// AddNode returns a new node.
func (g *Graph) AddNode() int {
	g.last = append(g.last, none)
	return len(g.last) - 1
}

// AddArc makes it cost weight to put from on the source's side and to on the sink's.
func (g *Graph) AddArc(from, to int, weight int64) {
	g.arcs = append(g.arcs, arc{to, g.last[from], weight}, arc{from, g.last[to], 0})
	g.last[from], g.last[to] = len(g.arcs)-2, len(g.arcs)-1
}

// Cut finds a cut of least weight and returns that weight. Of several such cuts it takes the one
// nearest the sink.
func (g *Graph) Cut() int64 {
	var total int64
	for g.search(); g.SinkSide(Source); g.search() {
		flow := int64(math.MaxInt64)
		for n := Source; n != Sink; n = g.arcs[g.via[n]].to {
			flow = min(flow, g.arcs[g.via[n]].spare)
		}
		for n := Source; n != Sink; n = g.arcs[g.via[n]].to {
			g.arcs[g.via[n]].spare -= flow
			g.arcs[g.via[n]^1].spare += flow
		}
		total += flow
	}
	return total
}

// SinkSide reports whether the last Cut left node with the sink.
func (g *Graph) SinkSide(node int) bool { return node == Sink || g.via[node] != none }

// search finds each node's shortest path to the sink over arcs that can carry more.
func (g *Graph) search() {
	g.via = g.via[:0]
	for range g.last {
		g.via = append(g.via, none)
	}
	for queue := []int{Sink}; len(queue) > 0 && !g.SinkSide(Source); queue = queue[1:] {
		for a := g.last[queue[0]]; a != none; a = g.arcs[a].previous {
			if from := g.arcs[a].to; g.arcs[a^1].spare > 0 && !g.SinkSide(from) {
				g.via[from] = a ^ 1
				queue = append(queue, from)
			}
		}
	}
}
