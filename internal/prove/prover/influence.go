package prover

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// influence estimates how much each input moves the output, from the sizes of the weights alone.
func influence(net network.Net, output int) []float64 {
	g := net.Graph()
	weights := make([][]float64, 1+len(g.Nodes))
	for value := range weights {
		weights[value] = make([]float64, g.Width(network.Value(value)))
	}
	weights[len(g.Nodes)][output] = 1
	_, branches := net.Chain()
	for depth, node := range slices.Backward(g.Nodes) {
		passBack(node.Operator, weights[depth+1], network.Read(node, weights))
		if branches == nil { // a deep chain would overflow, and only ratios matter
			scaleToOne(weights[depth])
		}
	}
	if branches != nil {
		scaleToOne(weights[0])
	}
	return weights[0]
}

func scaleToOne(weights []float64) {
	total := max(0x1p-1000, slices.Max(weights))
	for j := range weights {
		weights[j] /= total
	}
}

// passBack adds the weights of an operator's outputs to those of its operands.
func passBack(operator network.Operator, after []float64, before [][]float64) {
	const most = 0x1p400 // keeps products finite
	for i := range after {
		after[i] = min(after[i], most)
	}
	switch o := operator.(type) {
	case *network.Layer:
		for i, weight := range after {
			if o.Kind != network.Dense {
				slope, _ := o.Line(i)
				before[0][i] += weight * min(math.Abs(slope), most)
				continue
			}
			for j, w := range o.Row(i) {
				before[0][j] += weight * min(math.Abs(w), most)
			}
		}
	case *network.Gather:
		for i, weight := range after {
			if operand, place := o.Source(i); operand < len(before) {
				before[operand][place] += weight
			}
		}
	case *network.Combine:
		for i, weight := range after {
			before[0][i] += weight
			before[1][i] += weight
		}
	default: // every input moves every output
		weight := slices.Max(after)
		for j := range before[0] {
			before[0][j] += weight
		}
	}
}
