package multivariate

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/compute/kernel"
	"github.com/slant-nn/slant/internal/compute/vector"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/search/univariate"
)

// layer is a network of one hidden layer, in scaled coordinates.
type layer struct {
	inputs, outputs int
	hidden          []float64 // for each unit its weights, then its bias
	out             []float64 // for each output its weights, then its bias
}

func (s *space) blank() *layer {
	return &layer{inputs: s.inputs(), outputs: s.outputs(), out: make([]float64, s.outputs())}
}

func (l *layer) units() int { return len(l.hidden) / (l.inputs + 1) }

func (l *layer) unit(j int) []float64 { return l.hidden[j*(l.inputs+1):][:l.inputs+1] }

func (l *layer) row(output int) []float64 { return l.out[output*(l.units()+1):][:l.units()+1] }

func (l *layer) clone() *layer {
	return &layer{l.inputs, l.outputs, slices.Clone(l.hidden), slices.Clone(l.out)}
}

// with returns a layer that computes the same, and has further units.
func (l *layer) with(hidden []float64) *layer {
	wide := &layer{inputs: l.inputs, outputs: l.outputs, hidden: slices.Concat(l.hidden, hidden)}
	for output := range l.outputs {
		row := l.row(output)
		wide.out = slices.Concat(wide.out, row[:l.units()], make([]float64, wide.units()-l.units()), row[l.units():])
	}
	return wide
}

// only returns a layer of some of the units.
func (l *layer) only(keep func(unit int) bool) *layer {
	narrow := &layer{inputs: l.inputs, outputs: l.outputs}
	for j := range l.units() {
		if keep(j) {
			narrow.hidden = append(narrow.hidden, l.unit(j)...)
		}
	}
	for i, weight := range l.out {
		if j := i % (l.units() + 1); j == l.units() || keep(j) {
			narrow.out = append(narrow.out, weight)
		}
	}
	return narrow
}

// normalise gives each unit's weights the length 1, where the activation allows it.
func (l *layer) normalise(activation network.Activation) {
	if !creased(activation) {
		return
	}
	for j := range l.units() {
		size := vector.Norm(l.unit(j)[:l.inputs])
		if size < 1e-9 {
			continue
		}
		kernel.Affine(l.unit(j), 1/size, 0)
		for output := 0; output < l.outputs && activation == network.ReLU; output++ {
			l.row(output)[j] *= size
		}
	}
}

// creased reports whether a unit is a corner or a jump along a plane, whatever the length of its weights.
func creased(activation network.Activation) bool {
	return activation == network.ReLU || activation == network.Step
}

// activate sets the units' values at some points, a row for each unit and then a row of ones.
// Slopes, which may be nil, gets the derivatives.
func (e *evaluator) activate(l *layer, values, slopes, points []float64) {
	count := len(points) / (l.inputs + 1)
	z := values[:l.units()*count]
	for i := range count {
		values[len(z)+i] = 1
	}
	kernel.Mul(kernel.View(z, l.units(), count), kernel.View(l.hidden, l.units(), l.inputs+1),
		kernel.View(points, count, l.inputs+1).T())
	if slopes != nil {
		slopes = slopes[:len(z)]
	}
	switch {
	case e.activation == network.ReLU:
		kernel.Step(slopes[:copy(slopes, z)])
		kernel.ReLU(z)
	case e.activation == network.Step:
		// Moving a step changes the samples near it, so it gets the slope of a ramp narrower than the gaps between steps.
		steepness := 2 + float64(l.units())/float64(l.inputs)
		for i := range slopes {
			slopes[i] = steepness * max(0, 1-steepness*math.Abs(z[i]))
		}
		kernel.Step(z)
	case e.coarse && e.spline != nil && e.spline.activation == e.activation:
		e.spline.activate(z, slopes)
	default:
		univariate.Activate(e.activation, z, slopes)
	}
}

// network returns the layer in the target's own coordinates.
func (s *space) network(l *layer, activation network.Activation, precision network.Precision) *network.Chain {
	hidden := network.NewDense(len(s.box), l.units(), activation)
	out := network.NewDense(l.units(), l.outputs, network.Identity)
	for j := range l.units() {
		bias := l.unit(j)[l.inputs]
		for k, input := range s.varied {
			weight := precision.Round(l.unit(j)[k] * shrinkage(s.box[input]))
			hidden.Row(j)[input], bias = weight, bias-weight*s.box[input].Mid()
		}
		hidden.Bias[j] = precision.Round(bias)
	}
	for output := range l.outputs {
		for j, weight := range l.row(output)[:l.units()] {
			out.Row(output)[j] = precision.Round(weight * s.span[output])
		}
		out.Bias[output] = precision.Round(l.row(output)[l.units()]*s.span[output] + s.middle[output])
	}
	if activation == network.Identity && l.units() == l.inputs && slices.Equal(l.hidden, axes(l.inputs, 0)) {
		return &network.Chain{Precision: precision, Layers: []network.Layer{merged(&hidden, &out, precision)}}
	}
	return &network.Chain{Precision: precision, Layers: []network.Layer{hidden, out}}
}

// merged returns one layer for two that have no activation between them.
func merged(first, second *network.Layer, precision network.Precision) network.Layer {
	both := network.NewDense(first.Inputs, second.Outputs, network.Identity)
	kernel.Mul(kernel.View(both.Weights, both.Outputs, both.Inputs),
		kernel.View(second.Weights, second.Outputs, second.Inputs),
		kernel.View(first.Weights, first.Outputs, first.Inputs))
	for i, weight := range both.Weights {
		both.Weights[i] = precision.Round(weight)
	}
	for output := range both.Bias {
		both.Bias[output] = precision.Round(second.Bias[output] + vector.Dot(second.Row(output), first.Bias))
	}
	return both
}

// axes returns a unit for each input, which adds a bias to it.
func axes(inputs int, bias float64) []float64 {
	hidden := make([]float64, inputs*(inputs+1))
	for k := range inputs {
		hidden[k*(inputs+1)+k], hidden[k*(inputs+1)+inputs] = 1, bias
	}
	return hidden
}
