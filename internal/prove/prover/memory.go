package prover

import (
	"github.com/slant-nn/slant/internal/base/parallel"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

// The limits on a proof's memory, in numbers of 8 bytes. Only very wide networks meet them.
const (
	maxLayerNumbers  = 1 << 23 // in the models of one layer
	maxLocalNumbers  = 1 << 22 // in the models that a thread keeps while it splits a box
	maxThreadNumbers = 1 << 25 // in all threads together
	maxFittedNumbers = 1 << 19 // in a thread's sketch of all layers
	modelOverhead    = 8       // in a model, beside its coefficients
)

// widthOf is the widest layer of a chain, two of which a pass holds. For a graph it is half of what a pass holds.
func widthOf(net network.Net) (widest int) {
	g := net.Graph()
	for depth := range g.Nodes {
		widest = max(widest, g.Width(network.Value(depth+1)))
	}
	_, widths := g.Slots()
	for _, width := range widths[min(2, len(widths)):] {
		widest += (width + 1) / 2
	}
	return widest
}

// weightsOf is about how many products a pass takes.
func weightsOf(net network.Net) (weights int) {
	const productsOfModels = 30 // for a number of a node that is not linear
	for _, node := range net.Graph().Nodes {
		_, width := node.Operator.Widths()
		if l, is := node.Operator.(*network.Layer); is {
			width = len(l.Weights)
		} else if !isPiecewiseLinearNode(node) {
			width *= productsOfModels
		}
		weights += width
	}
	return weights
}

// keptDegree is the highest degree at which the models of the network's widest layer fit in memory.
func keptDegree(net network.Net, space *taylor.Space) int {
	degree, widest := space.Order(), widthOf(net)
	for degree > 0 && widest*space.Terms(degree) > maxLayerNumbers {
		degree--
	}
	return degree
}

// threadsFor is how many threads may each hold a pass through the network. No result depends on it.
func threadsFor(net network.Net, space *taylor.Space, options Options) int {
	const layersHeld = 4 // two of signals, the last sums, and their kinks
	degree := keptDegree(net, space)
	if isPiecewiseLinear(net) {
		degree = min(degree, 1)
	}
	numbers := layersHeld * widthOf(net) * (space.Terms(degree) + modelOverhead)
	if len(net.Graph().Nodes) > 2 && formsFit(net) {
		numbers += 2 * widthOf(net) * maxFormWidth
	}
	return min(parallel.Threads(options.Threads), max(maxThreadNumbers/numbers, 1))
}

func formsFit(net network.Net) bool { return widthOf(net)*maxFormWidth <= maxLayerNumbers }
