package onnx

import (
	"fmt"
	"strconv"

	"github.com/slant-nn/slant/internal/model/network"
)

var operationNames = map[network.Operation]string{
	network.Add: "Add", network.Subtract: "Sub", network.Multiply: "Mul", network.Quotient: "Div",
	network.Minimum: "Min", network.Maximum: "Max",
}

// plain writes a plain graph.
func (b *builder) plain(g *network.Graph) error {
	g, err := g.Densified()
	if err != nil {
		return fmt.Errorf("%w: save it as .json", err)
	}
	names := []string{b.current}
	for i, node := range g.Nodes {
		operands := network.Read(node, names)
		b.suffix, b.current = strconv.Itoa(i), operands[0]
		switch o := node.Operator.(type) {
		case *network.Layer:
			if err := b.layer(o); err != nil {
				return fmt.Errorf("layer %d: %w", i+1, err)
			}
		case *network.Gather:
			b.gather(o, operands)
		case *network.Combine:
			b.apply(operationNames[o.Operation], operands[1:])
		case *network.Softmax:
			b.apply(map[bool]string{false: "Softmax", true: "LogSoftmax"}[o.Log], nil, intAttribute("axis", 1))
		case *network.LayerNorm:
			b.layerNorm(o)
		}
		names = append(names, b.current)
	}
	return nil
}

// aside adds a node that has a name of its own, and returns that.
func (b *builder) aside(name, operator string, inputs []string, attributes ...encoded) string {
	b.steps = append(b.steps, step{operator: operator, output: name + b.suffix, inputs: inputs, attributes: attributes})
	return name + b.suffix
}

func (b *builder) integers(name string, values ...int) string {
	t := encoded{}.text(tensorName, name+b.suffix).integer(tensorType, int64(int64Element))
	t = t.integer(tensorDims, int64(len(values)))
	for _, v := range values {
		t = t.integer(tensorInt64s, int64(v))
	}
	b.graph = b.graph.bytes(graphInitializer, t)
	return name + b.suffix
}

func (b *builder) gather(g *network.Gather, operands []string) {
	if count := len(g.Constants); count > 0 {
		rows := b.aside("rows", "Gather", []string{b.aside("shape", "Shape", operands[:1]), b.integers("first", 0)})
		sizes := b.aside("sizes", "Concat", []string{rows, b.integers("count", count)}, intAttribute("axis", 0))
		operands = append(operands, b.aside("constants", "Expand", []string{b.constant("row", g.Constants, 1, count), sizes}))
	}
	if len(operands) > 1 {
		b.apply("Concat", operands[1:], intAttribute("axis", 1))
	}
	b.apply("Gather", []string{b.integers("indices", g.Indices...)}, intAttribute("axis", 1))
}

// layerNorm squares with a product: ONNX Runtime would fuse a power, and in float64 lose the epsilon.
func (b *builder) layerNorm(n *network.LayerNorm) {
	axes := intsAttribute("axes", 1)
	if !n.RMS {
		b.apply("Sub", []string{b.aside("mean", "ReduceMean", []string{b.current}, axes)})
	}
	variance := b.aside("variance", "ReduceMean", []string{b.aside("squares", "Mul", []string{b.current, b.current})}, axes)
	shifted := b.aside("shifted", "Add", []string{variance, b.constant("epsilon", []float64{n.Epsilon})})
	b.apply("Div", []string{b.aside("spread", "Sqrt", []string{shifted})})
}
