package certificate

import (
	"context"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

// maxIntervalWork is the boxes times the weights that Rocq works through in some minutes.
const maxIntervalWork = 30_000_000

// intervalsSuffice tries Rocq's bisection in several inputs, to see whether it ends in good time. It proves nothing.
func (s *statement) intervalsSuffice(ctx context.Context, output int) bool {
	o, work := &s.outputs[output], 0
	target, spare := o.target.Evaluator(taylor.NewSpace(len(s.sides), 1)), 0.0
	if o.room {
		spare = o.rounding
	}
	activations := map[network.Activation]*formula.Evaluator{}
	for _, layer := range s.chain.Layers {
		activations[layer.Activation] = layer.Activation.Formula().Evaluator(taylor.NewSpace(1, 1))
	}
	var settles func(box []interval.Interval, depth int) bool
	settles = func(box []interval.Interval, depth int) bool {
		values := box
		for i := range s.chain.Layers {
			layer := &s.chain.Layers[i]
			values, work = encloseSums(layer, values), work+len(layer.Weights)+4*layer.Outputs
			for k, z := range values {
				if values[k] = activations[layer.Activation].Enclose(z); layer.Activation == network.ReLU {
					values[k] = z.Add(z.Abs()).Scale(0.5)
				}
			}
		}
		f := target.Enclose(box...)
		miss := values[output].Sub(f)
		if miss.Mag()+spare <= o.tolerance+s.spec.Relative*f.Mig() &&
			(s.spec.Side != "above" || miss.Lo >= spare) && (s.spec.Side != "below" || miss.Hi <= -spare) {
			return true
		}
		parts := halves(box, depth%len(box))
		return work < maxIntervalWork/len(s.outputs) && depth < 50 && ctx.Err() == nil &&
			settles(parts[0], depth+1) && settles(parts[1], depth+1)
	}
	return settles(s.box(), 0)
}

func encloseSums(l *network.Layer, x []interval.Interval) []interval.Interval {
	sums := make([]interval.Interval, l.Outputs)
	if !l.HasNeurons() {
		for i := range sums {
			slope, mean, bias := l.Terms(i)
			sums[i] = slope.Mul(x[i].Shift(-mean)).Add(bias)
		}
		return sums
	}
	for i, neuron := range l.Neurons() {
		sums[i] = interval.Point(l.Bias[i])
		for k, weight := range neuron.Weights {
			sums[i] = sums[i].Add(x[neuron.Column(k)].Scale(weight))
		}
	}
	return sums
}
