package arithmetic

import (
	"math"

	"github.com/slant-nn/slant/internal/model/network"
)

// Layer is how one node of a network is run, up to its activation.
//
// Its methods take carried: what Carried keeps from the layer that it reads, plus the size of each of this layer's inputs.
type Layer struct {
	// Roundings is the most that one term of its sum can meet, so that the sum is off by at most
	// γ(Roundings)·Σ|terms|, underflow apart. The terms are
	//
	//	Dense      each W[i][j]·x[j], and Bias[i]
	//	Scale      Weights[i]·x[i] and Beta·Bias[i]
	//	Divide     x[i]/Weights[i] and Bias[i]
	//	Normalize  x[i]·s, Mean[i]·s and Bias[i]
	//	Combine    the two operands of a sum or a difference
	Roundings int

	arithmetic *Arithmetic
	layer      *network.Layer // or nil for a node of another kind
	follows    *Layer         // the layer that it reads, if no activation comes between
	merged     bool           // with that layer
	factor     float64        // bounds the constants that a runtime may work out for it, or is 0 if it uses them as they are
}

// Layers returns how each node of a network is run.
func (a *Arithmetic) Layers(net network.Net) []Layer {
	g := net.Graph()
	layers := make([]Layer, len(g.Nodes))
	for i, node := range g.Nodes {
		layers[i] = Layer{Roundings: 1, arithmetic: a}
		if l, is := node.Operator.(*network.Layer); is {
			layers[i].Roundings, layers[i].layer, layers[i].follows = roundingsOf(l), l, linear(layers, node.Operands[0])
		}
	}
	if a.rewrites {
		foldElementwise(g, layers)
		mergeConstants(layers)
	}
	return layers
}

// linear returns the layer that gives a value, if it has no activation.
func linear(layers []Layer, value network.Value) *Layer {
	if value > 0 && layers[value-1].layer != nil && layers[value-1].layer.Activation == network.Identity {
		return &layers[value-1]
	}
	return nil
}

func roundingsOf(l *network.Layer) int {
	switch l.Kind {
	case network.Scale:
		return 2 // a product and a sum
	case network.Divide:
		return 3 // and a reciprocal
	case network.Normalize:
		return 7 // a sum, a root, a reciprocal and a product make s; then a product and two sums
	default:
		return l.Inputs + 1
	}
}

// Neuron is the drift of a weighted sum, given Σ|weight|·drift over its inputs, Σ|term|, and how many terms are
// exactly zero.
func (l *Layer) Neuron(inherited, size float64, zeros int, carried float64) float64 {
	a := l.arithmetic
	return l.rescaled(a.Drift(inherited+a.WeightedSum(l.Roundings-zeros, size), size), carried)
}

// Elementwise is the drift of output i, given the size and the drift of its computed input.
// Where a merged weight underflows, all that is carried multiplies its error.
func (l *Layer) Elementwise(i int, size, drift, carried float64) float64 {
	a, roundings := l.arithmetic, float64(l.Roundings)
	slope, mean, bias := l.layer.Terms(i)
	terms := slope.Mag()*(size+math.Abs(mean)) + bias.Mag()
	own := a.gamma(roundings)*terms + 4*roundings*(1+carried+math.Abs(mean))*a.underflow
	if a.rewrites {
		own = withDropped(own, l.layer, i, size)
	}
	return l.rescaled(a.Drift(slope.Mag()*drift+own, max(terms, slope.Mag(), size+math.Abs(mean))), carried)
}
