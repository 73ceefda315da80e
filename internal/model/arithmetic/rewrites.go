package arithmetic

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// This file is what a runtime's optimiser may do to layers, as ONNX Runtime was seen to.
// What it may do inside an activation's formula is in formula.Drifter.

// foldElementwise charges each layer of a run the roundings of all. A runtime may fold into a dense layer the
// elementwise ones after it, up to the first activation: it scales the weights or the partial sums, and adds the
// constants in among the products. ONNX Runtime does so for a Gemm's alpha and beta, and for a MatMul or Conv
// followed by BatchNormalization, Mul or Div.
//
// It also adds another branch in among the products (MatMulAddFusion, GemmSumFusion), or before a bias
// (SkipLayerNormFusion). So a sum of two branches is charged their runs' roundings, and they one more.
func foldElementwise(g *network.Graph, layers []Layer) {
	heads, totals := map[*Layer]*Layer{}, map[*Layer]int{} // each run's first layer, and its roundings by that
	terms := make([][]*Layer, len(layers))                 // the runs that each sum reads
	for i, node := range g.Nodes {
		l := &layers[i]
		if heads[l] = l; l.follows != nil && !l.layer.HasNeurons() {
			heads[l] = heads[l.follows]
		}
		totals[heads[l]] += l.Roundings
		if c, is := node.Operator.(*network.Combine); is && c.Operation == network.Add {
			for _, operand := range node.Operands {
				if term := linear(layers, operand); term != nil {
					terms[i] = append(terms[i], heads[term])
					totals[heads[term]]++
					term.Roundings++
				}
			}
		}
	}
	for i := range layers {
		l := &layers[i]
		if head := heads[l]; head.layer != nil && head.layer.HasNeurons() {
			l.Roundings = totals[head]
		}
		for _, head := range terms[i] {
			l.Roundings += totals[head]
		}
	}
}

// mergeConstants finds the layers whose constants a runtime may multiply together. ONNX Runtime also moves
// a factor from before a dense layer to after it, so the sums may underflow or overflow without it.
func mergeConstants(layers []Layer) {
	products := map[*Layer]float64{}
	for i := range layers {
		l := &layers[i]
		if l.layer == nil {
			continue
		}
		elementwise := !l.layer.HasNeurons()
		products[l] = largestConstant(l.layer)
		if l.merged = l.follows != nil && (elementwise || !l.follows.layer.HasNeurons()); l.merged {
			products[l] *= products[l.follows]
		}
		if l.merged || elementwise {
			l.factor = products[l]
		}
	}
}

// largestConstant is at least 1.
func largestConstant(l *network.Layer) float64 {
	largest := max(1, slices.Max(l.Bias), -slices.Min(l.Bias))
	for i, weight := range l.Weights {
		if largest = max(largest, math.Abs(weight)); !l.HasNeurons() {
			slope, offset := l.Line(i)
			largest = max(largest, math.Abs(slope), math.Abs(offset))
		}
	}
	return largest
}

// Carried is what the layer keeps of the sizes that were carried into the one that it reads.
func (l *Layer) Carried(before float64) float64 {
	if l.merged {
		return before
	}
	return 0
}

// rescaled adds to a drift the underflow and the overflow of sums that are taken at another scale.
func (l *Layer) rescaled(drift, carried float64) float64 {
	if l.factor == 0 {
		return drift
	}
	reach := l.factor * max(carried, 1)
	return l.arithmetic.Drift(drift+4*float64(l.Roundings)*l.arithmetic.underflow*reach, reach)
}

// withDropped adds to the error of an elementwise output, whose input has a size, what ONNX Runtime leaves out:
// a factor that is 1, or a term that is 0, once rounded to float32.
func withDropped(own float64, l *network.Layer, i int, size float64) float64 {
	if l.Kind == network.Normalize {
		return own
	}
	slope, _, bias := l.Terms(i)
	if float32(l.Weights[i]) == 1 {
		own += slope.Shift(-1).Mag() * size
	}
	if float32(bias.Mig()) == 0 {
		own += bias.Mag()
	}
	return own
}
