package arithmetic

import (
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

// This file is how the nodes of a graph that are not layers round.

// Operand is a real value in a range, and how far the computed one may be from it.
type Operand struct {
	Range interval.Interval
	Drift float64
}

func (o Operand) size() float64 { return o.Range.Mag() + o.Drift }

// Combined is the drift of an output of the node, which is a [network.Combine].
func (l *Layer) Combined(operation network.Operation, x, y Operand) float64 {
	a := l.arithmetic
	switch operation {
	case network.Add, network.Subtract:
		size := x.size() + y.size()
		return a.Drift(x.Drift+y.Drift+a.WeightedSum(l.Roundings, size), size)
	case network.Multiply:
		size := x.size() * y.size()
		return a.Drift(x.Range.Mag()*y.Drift+y.size()*x.Drift+a.WeightedSum(1, size), size)
	case network.Quotient: // perhaps as a product with the rounded reciprocal, which must be a normal number
		least := interval.AddDown(y.Range.Mig(), -y.Drift)
		if !(least > 4*a.underflow && y.size()*a.underflow <= 0.25) {
			return math.Inf(1)
		}
		size := x.size() / least
		return a.Drift(x.Drift/least+size*(y.Drift/least)+a.WeightedSum(2, size), size)
	case network.Minimum, network.Maximum:
		return max(x.Drift, y.Drift)
	}
	return math.Inf(1)
}

// Softmax is the drift of an output whose real value lies in y. The inputs have at most a size and a drift.
//
// A runtime subtracts the largest input, so the sum is at least 1. A term exp(-t) is then off by t·exp(-t) < 1/2
// roundoffs for that difference, and by 8 of its own size for exp. So the sum is off by 3n/2 + 8 of its size.
func (a *Arithmetic) Softmax(s *network.Softmax, size, drift float64, y interval.Interval) float64 {
	own := a.WeightedSum(2*s.Width+20, 1)
	if s.Log {
		logarithm := math.Log(float64(s.Width)) + 1
		if a.rewrites { // some versions of ONNX Runtime take it in float32, at any precision
			own += 9 * logarithm * network.Float32.Roundoff()
		}
		return a.Drift(2*drift+own+a.WeightedSum(3, 2*size+logarithm), 2*size)
	}
	// The slopes of y add up to 2y·(1 - y) in size, and y grows by at most exp(2·drift) on the way.
	slope := 0.5
	if drift <= 0.5 {
		slope = min(slope, 2*y.Hi*(1+4*drift))
	}
	return a.Drift(slope*drift+own, 2*size)
}

// LayerNorm returns a function that gives the drift of an output from its real range and its input. Over all the
// inputs, size and drift bound the root mean squares of the computed ones and of their drifts. The real divisor is at
// least spread.
//
// The variance may come from two passes, from Welford's recurrence or, as in ONNX Runtime, from the mean square less
// the squared mean. Each is off by fewer than 3n + 32 roundoffs of the mean square, however small the variance is.
func (a *Arithmetic) LayerNorm(n *network.LayerNorm, size, drift, spread float64) func(interval.Interval, Operand) float64 {
	squares := size*size + n.Epsilon
	variance, centring := a.WeightedSum(n.Width+16, squares), 0.0
	if !n.RMS {
		variance, centring = a.WeightedSum(3*n.Width+32, squares), drift+a.WeightedSum(n.Width+12, size)
	}
	if a.rewrites { // ONNX holds epsilon in float32
		variance += math.Abs(network.Float32.Round(n.Epsilon) - n.Epsilon)
	}
	// Moving the inputs moves the divisor by no more, to at least s. And |√a - √b| is |a - b|/(√a + √b),
	// where one root is at least s, and the other at least s - |a - b|/s.
	s := interval.AddDown(spread, -drift)
	gap, known := interval.Pad(drift+variance/(2*s-variance/s)), drift < spread/4 && variance/s < spread/4
	return func(y interval.Interval, x Operand) float64 {
		if !known {
			return math.Inf(1)
		}
		moved := (x.Drift + centring + a.WeightedSum(4, x.size()) + y.Mag()*gap) / (spread - gap)
		return a.Drift(moved+a.WeightedSum(8, y.Mag()+moved), 8*float64(n.Width)*squares)
	}
}
