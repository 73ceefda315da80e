package network

import (
	"fmt"
	"slices"
)

// Plain is an operator that the provers know: a *[Layer], *[Gather], *[Combine], *[Softmax] or *[LayerNorm].
type Plain interface {
	Operator
	// Apply evaluates one row in float64. The result must not share memory with an operand.
	Apply(result []float64, operands ...[]float64)
}

// Net is a *[Chain], or a *[Graph] that [Graph.IsPlain].
type Net interface {
	Graph() *Graph
	Chain() (*Chain, error)
	Inputs() int
	Outputs() int
}

// Graph is that of a [Net].
func (g *Graph) Graph() *Graph { return g }

// Chain is that of a [Net].
func (n *Chain) Chain() (*Chain, error) { return n, nil }

// IsPlain reports whether the graph has one input, and only [Plain] operators. Node i then gives the value i + 1.
func (g *Graph) IsPlain() bool {
	return len(g.InputWidths) == 1 && !slices.ContainsFunc(g.Nodes, func(node Node) bool {
		_, plain := node.Operator.(Plain)
		return !plain
	})
}

// Width counts the numbers in a value.
func (g *Graph) Width(value Value) int {
	if int(value) < len(g.InputWidths) {
		return g.InputWidths[value]
	}
	_, width := g.Nodes[int(value)-len(g.InputWidths)].Operator.Widths()
	return width
}

// LayerOf returns the layer that gives a value of a plain graph, or nil.
func (g *Graph) LayerOf(value Value) *Layer {
	if value == 0 {
		return nil
	}
	layer, _ := g.Nodes[value-1].Operator.(*Layer)
	return layer
}

// Slots gives each value of a plain graph a place in memory, which it takes over from one that is no longer read.
// It also returns the widest value in each slot. The input has slot 0, and a chain takes 0 and 1 in turn.
func (g *Graph) Slots() (slots, widths []int) {
	lastReader := make([]int, 1+len(g.Nodes))
	for i, node := range g.Nodes {
		for _, operand := range node.Operands {
			lastReader[operand] = i
		}
	}
	slots, widths = []int{0}, []int{g.Inputs()}
	var free []int
	for i, node := range g.Nodes {
		if len(free) == 0 {
			free, widths = append(free, len(widths)), append(widths, 0)
		}
		slot := free[len(free)-1]
		slots, free, widths[slot] = append(slots, slot), free[:len(free)-1], max(widths[slot], g.Width(Value(i+1)))
		for _, operand := range node.Operands {
			if lastReader[operand] == i {
				free, lastReader[operand] = append(free, slots[operand]), -1
			}
		}
	}
	return slots, widths
}

// Apply evaluates one row of a plain graph in float64, plainly and slowly.
func (g *Graph) Apply(row []float64) []float64 {
	values := [][]float64{row}
	for i, node := range g.Nodes {
		row = make([]float64, g.Width(Value(i+1)))
		if operator, plain := node.Operator.(Plain); plain {
			operator.Apply(row, Read(node, values)...)
		}
		values = append(values, row)
	}
	return row
}

// Read picks a node's operands from a list with an entry for each value.
func Read[T any](node Node, values []T) []T {
	operands := make([]T, len(node.Operands))
	for k, value := range node.Operands {
		operands[k] = values[value]
	}
	return operands
}

// Pruned returns a plain graph without the nodes that its last does not depend on.
func (g *Graph) Pruned() *Graph {
	needed := make([]bool, 1+len(g.Nodes))
	needed[len(g.Nodes)] = true
	for i, node := range slices.Backward(g.Nodes) {
		for _, operand := range node.Operands {
			needed[operand] = needed[operand] || needed[i+1]
		}
	}
	pruned, renumbered := &Graph{Precision: g.Precision, InputWidths: g.InputWidths}, make([]Value, len(needed))
	for i, node := range g.Nodes {
		if needed[i+1] {
			pruned.Nodes = append(pruned.Nodes, Node{node.Operator, Read(node, renumbered)})
			renumbered[i+1] = Value(len(pruned.Nodes))
		}
	}
	return pruned
}

// Densified returns the same network with no sparse layer.
func (g *Graph) Densified() (*Graph, error) {
	dense, weights := &Graph{Precision: g.Precision, InputWidths: g.InputWidths, Nodes: slices.Clone(g.Nodes)}, 0
	for _, node := range g.Nodes {
		if l, is := node.Operator.(*Layer); is && l.Kind == Sparse {
			if weights += min(l.Inputs, maxDensified) * l.Outputs; weights >= maxDensified {
				return nil, fmt.Errorf("with its zeros written out the network has more than %d weights, which is the limit",
					maxDensified)
			}
		}
	}
	for i, node := range g.Nodes {
		if l, is := node.Operator.(*Layer); is && l.Kind == Sparse {
			dense.Nodes[i].Operator = new(l.Densified())
		}
	}
	return dense, nil
}
