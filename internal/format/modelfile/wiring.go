package modelfile

import (
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// This file is the kinds of layer that only a graph with branches has.

// graphForm returns the fields of such a kind.
func graphForm(kind string) (f form, known bool) {
	switch kind {
	case "gather":
		return form{"indices", "constants"}, true
	case "layer_norm", "rms_norm":
		return form{"epsilon", ""}, true
	}
	return form{}, kind == "softmax" || kind == "log_softmax" || network.Operation(kind).Known()
}

// graphOperator leaves the widths of a gather's operands to wire.
func (r *record) graphOperator() network.Operator {
	switch r.kind {
	case "gather":
		return &network.Gather{Constants: r.constants, Indices: r.indices}
	case "layer_norm", "rms_norm":
		return &network.LayerNorm{Width: r.Outputs, Epsilon: r.Epsilon, RMS: r.kind == "rms_norm"}
	case "softmax", "log_softmax":
		return &network.Softmax{Width: r.Outputs, Log: r.kind == "log_softmax"}
	}
	return &network.Combine{Operation: network.Operation(r.kind), Width: r.Outputs}
}

// wire joins layers into a graph, which is still to be validated.
func wire(precision network.Precision, layers []layer) *network.Graph {
	inputs := 0
	if len(layers) > 0 { // the first can read nothing else
		inputs = layers[0].inputs / max(len(layers[0].from), 1)
	}
	g, widths := &network.Graph{Precision: precision, InputWidths: []int{inputs}}, []int{inputs}
	for i, l := range layers {
		node := network.Node{Operator: l.Operator, Operands: []network.Value{network.Value(i)}}
		if l.from != nil {
			node.Operands = make([]network.Value, len(l.from))
			for k, value := range l.from {
				node.Operands[k] = network.Value(value)
			}
		}
		if gather, is := l.Operator.(*network.Gather); is && !slices.ContainsFunc(l.from, func(v int) bool { return v > i }) {
			gather.Operands = network.Read(node, widths)
		}
		g.Nodes, widths = append(g.Nodes, node), append(widths, l.outputs)
	}
	return g
}
