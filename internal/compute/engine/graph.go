package engine

import (
	"sync"

	"github.com/slant-nn/slant/internal/compute/kernel"
	"github.com/slant-nn/slant/internal/model/network"
)

// graphEvaluator takes blocks of rows through a graph, node by node. Values have a row for each row of the batch.
type graphEvaluator[T kernel.Float] struct {
	*network.Graph
	layers         []*Evaluator[T] // by node, or nil
	slots, widthOf []int           // of each value
	widths         []int           // of each slot
	blockRows      int
	memories       sync.Pool // of *graphMemory[T]
}

type graphMemory[T kernel.Float] struct {
	slots    [][]T
	row      [][]float64 // one row of each slot
	operands [][]float64
}

// ForGraph returns an evaluator, safe for concurrent use, of a valid plain graph.
// Nodes other than layers work in float64, and round once.
func ForGraph[T kernel.Float](g *network.Graph) func(dst, src []T) {
	const mostRows = 1024
	e, numbers := &graphEvaluator[T]{Graph: g, layers: make([]*Evaluator[T], len(g.Nodes))}, 0
	for i := range g.Nodes {
		if l := g.LayerOf(network.Value(i + 1)); l != nil {
			e.layers[i] = New[T](&network.Chain{Precision: g.Precision, Layers: []network.Layer{*l}})
		}
	}
	for value := range network.Value(1 + len(g.Nodes)) {
		e.widthOf = append(e.widthOf, g.Width(value))
	}
	e.slots, e.widths = g.Slots()
	for _, width := range e.widths {
		numbers += width
	}
	e.blockRows = min(max(blockNumbers/numbers, 1), mostRows)
	return e.eval
}

func (e *graphEvaluator[T]) eval(dst, src []T) {
	m, _ := e.memories.Get().(*graphMemory[T])
	if m == nil {
		m = &graphMemory[T]{}
		for _, width := range e.widths {
			m.slots, m.row = append(m.slots, make([]T, width*e.blockRows)), append(m.row, make([]float64, width))
		}
	}
	for inputs := e.widthOf[0]; len(src) > 0; {
		rows := min(len(src)/inputs, e.blockRows)
		src = src[copy(m.slots[0], src[:rows*inputs]):]
		for i := range e.Nodes {
			e.node(m, i, rows)
		}
		dst = dst[copy(dst, m.slots[e.slots[len(e.Nodes)]][:rows*e.widthOf[len(e.Nodes)]]):]
	}
	e.memories.Put(m)
}

func (e *graphEvaluator[T]) node(m *graphMemory[T], i, rows int) {
	node, slot, width := e.Nodes[i], e.slots[i+1], e.widthOf[i+1]
	if layer := e.layers[i]; layer != nil {
		layer.Eval(m.slots[slot], m.slots[e.slots[node.Operands[0]]][:rows*layer.inputs])
		return
	}
	operator, _ := node.Operator.(network.Plain)
	m.operands = m.operands[:0]
	for _, value := range node.Operands {
		m.operands = append(m.operands, m.row[e.slots[value]][:e.widthOf[value]])
	}
	for row := range rows {
		for k, x := range m.operands {
			convert(x, m.slots[e.slots[node.Operands[k]]][row*len(x):])
		}
		operator.Apply(m.row[slot][:width], m.operands...)
		convert(m.slots[slot][row*width:][:width], m.row[slot])
	}
}

func convert[To, From kernel.Float](dst []To, src []From) {
	for i := range dst {
		dst[i] = To(src[i])
	}
}
