package onnx

import (
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// This file grows the graph. Operators that only move numbers give lists of picks, which become a node when
// something computes with them: so inputs that are joined in their own order need none.

// pick is a number in a row: a place in one of the graph's values, or a constant.
type pick struct {
	value    network.Value
	place    int
	constant float64
}

const noValue network.Value = -1

// usage is what is known of the readers of a value.
type usage struct {
	pending  int  // reads by nodes that are still to come
	shared   bool // a node or a pick has read it
	unbiased bool // its layer is a bare product or quotient, which a sum may complete
}

func (im *importer) define(name string, t *tensor) error {
	if name == "" || im.tensors[name] != nil {
		return fmt.Errorf("the name %.80q is empty or given to two tensors", name)
	}
	if im.tensors[name] = t; t.isData() && t.picks == nil {
		im.usages[t.value].pending += im.uses[name]
	}
	return nil
}

// consume notes that a node has been reached.
func (im *importer) consume(m message) {
	for _, name := range numbersRead(m) {
		if t := im.tensors[name]; t != nil && t.isData() && t.picks == nil {
			im.usages[t.value].pending--
		}
	}
}

// numbersRead names the inputs of a node, unless it reads only a shape.
func numbersRead(m message) []string {
	if m.text(nodeOperator) == "Shape" {
		return nil
	}
	return m.texts(nodeInput)
}

// focus makes some data the data at hand, and returns its value.
func (im *importer) focus(t *tensor) network.Value {
	if t.picks != nil {
		t.value, t.picks = im.gathered(t.picks), nil
	}
	im.at, im.width = t.value, int64(im.graph.Width(t.value))
	return im.at
}

// gathered returns a value that holds some picks.
func (im *importer) gathered(picks []pick) network.Value {
	var operands []network.Value
	g, starts, total, inOrder := &network.Gather{}, map[network.Value]int{}, 0, true
	for i, p := range picks {
		if _, seen := starts[p.value]; !seen && p.value != noValue {
			operands, g.Operands = append(operands, p.value), append(g.Operands, im.graph.Width(p.value))
			starts[p.value], total = total, total+im.graph.Width(p.value)
		}
		inOrder = inOrder && p.place == i && p.value == picks[0].value
	}
	if len(operands) == 1 && inOrder && total == len(picks) {
		return operands[0]
	}
	if operands == nil { // the input gives the rows
		operands, g.Operands, total = []network.Value{0}, im.graph.InputWidths, im.graph.Inputs()
	}
	for _, p := range picks {
		index := starts[p.value] + p.place
		if p.value == noValue {
			index, g.Constants = total+len(g.Constants), append(g.Constants, p.constant)
		}
		g.Indices = append(g.Indices, index)
	}
	return im.node(g, operands...)
}

// node adds one to the graph, and makes its result the data at hand.
func (im *importer) node(operator network.Operator, operands ...network.Value) network.Value {
	for _, operand := range operands {
		im.usages[operand].shared = true
	}
	im.graph.Nodes = append(im.graph.Nodes, network.Node{Operator: operator, Operands: operands})
	im.usages, im.at = append(im.usages, usage{}), network.Value(len(im.graph.Nodes))
	im.width = int64(im.graph.Width(im.at))
	return im.at
}

// push applies a layer to the data at hand, and returns the data that it gives.
func (im *importer) push(l network.Layer, s shape, unbiased bool) (*tensor, error) {
	im.usages[im.node(&l, im.at)].unbiased = unbiased
	return im.atHand(s), im.spend(int64(len(l.Weights) + len(l.Bias) + len(l.Mean) + len(l.Variance)))
}

func (im *importer) atHand(s shape) *tensor {
	return &tensor{kind: im.kind, shape: s, role: dataRole, value: im.at}
}

// last returns the layer that gives the data at hand, or nil.
func (im *importer) last() *network.Layer { return im.graph.LayerOf(im.at) }

// mayAlter reports whether the node being read is the only reader of that layer, and so may become a part of it.
func (im *importer) mayAlter() bool {
	return im.last() != nil && im.usages[im.at].pending == 0 && !im.usages[im.at].shared
}

// complete gives that layer its bias.
func (im *importer) complete(bias []float64) { im.last().Bias, im.usages[im.at].unbiased = bias, false }

// picksOf lists a row of some data.
func (im *importer) picksOf(t *tensor) []pick {
	if t.picks != nil {
		return t.picks
	}
	im.usages[t.value].shared = true
	picks := make([]pick, im.graph.Width(t.value))
	for i := range picks {
		picks[i] = pick{value: t.value, place: i}
	}
	im.spent += int64(len(picks)) // the next spend checks it
	return picks
}

// view returns the data that some picks make.
func (im *importer) view(picks []pick, s shape) (*tensor, error) {
	if len(picks) == 0 || len(picks) > network.MaxUnits {
		return nil, fmt.Errorf("it gives %d numbers for a row, and needs from 1 to %d", len(picks), network.MaxUnits)
	}
	return &tensor{kind: im.kind, shape: s, role: dataRole, picks: slices.Clip(picks)}, im.spend(3 * int64(len(picks)))
}

// widthOf counts the numbers in a row of some data.
func (im *importer) widthOf(t *tensor) int64 {
	if t.picks != nil {
		return int64(len(t.picks))
	}
	return int64(im.graph.Width(t.value))
}

func picked[T any](list []T, places []int) []T {
	result := make([]T, len(places))
	for i, place := range places {
		result[i] = list[place]
	}
	return result
}
