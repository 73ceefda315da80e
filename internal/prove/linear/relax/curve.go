package relax

import (
	"math"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear/lanes"
)

// aroundReLU has the chord above a range that holds 0, and below it whichever side leaves less area.
func aroundReLU(z interval.Interval) (lines lanes.Lines) {
	slope := z.Hi / (z.Hi - z.Lo)
	if slope > 0.5 {
		lines[0].Slope = 1
	}
	lines[1] = lanes.Line{Slope: slope, Offset: interval.Pad(max(-slope*z.Lo, (1-slope)*z.Hi))}
	return lines
}

// curve is any other activation.
type curve struct {
	activation         network.Activation
	arithmetic         *arithmetic.Arithmetic
	drifter, inFloat64 arithmetic.Activation
	space              *taylor.Space
	evaluator          *formula.Evaluator
	x, y               taylor.Model
}

func (b *Bounder) curve(a network.Activation) *curve {
	if b.curves[a] == nil {
		space := taylor.NewSpace(1, 4)
		b.curves[a] = &curve{
			activation: a, arithmetic: b.Net.arithmetic,
			drifter: b.Net.arithmetic.Activation(a), inFloat64: arithmetic.Floating.In(network.Float64).Activation(a),
			space: space, evaluator: a.Formula().Evaluator(space), x: space.New(), y: space.New(),
		}
	}
	b.Work += 1000
	return b.curves[a]
}

// drift bounds how far a computed value is from the activation of its computed argument.
func (c *curve) drift(z interval.Interval) float64 {
	switch c.activation {
	case network.Tanh, network.Sigmoid:
		return c.arithmetic.Saturating()
	case network.Step:
		return 0
	default:
		return c.drifter(z, 0).Drift
	}
}

// computed encloses the values. They are unbounded if one may be undefined.
func (c *curve) computed(z interval.Interval) formula.Computed {
	var exact interval.Interval
	switch c.activation {
	case network.Tanh:
		exact = interval.Tanh(z)
	case network.Sigmoid:
		exact = interval.Sigmoid(z)
	case network.Step:
		exact = interval.Interval{Lo: c.activation.Apply(z.Lo), Hi: c.activation.Apply(z.Hi)}
	default:
		if result := c.drifter(z, 0); result.Drift <= math.MaxFloat64 {
			return result
		}
		return formula.Computed{Range: interval.Entire(), Drift: math.Inf(1)}
	}
	return formula.Computed{Range: exact.Add(interval.Around(0, c.drift(z))), Drift: c.drift(z)}
}

// around returns two lines that are parallel to the chord.
func (c *curve) around(z interval.Interval) lanes.Lines {
	var slope float64
	var offsets interval.Interval
	switch c.activation {
	case network.Tanh:
		slope, offsets = aroundTanh(z)
	case network.Sigmoid: // which is 1/2 + tanh(z/2)/2
		slope, offsets = aroundTanh(z.Scale(0.5))
		slope, offsets = slope/4, offsets.Shift(1).Scale(0.5)
	case network.Step:
		offsets = c.computed(z).Range
	default:
		low, high := c.activation.Apply(z.Lo), c.activation.Apply(z.Hi)
		if slope = (high - low) / (z.Hi - z.Lo); !(math.Abs(slope) <= huge) {
			slope = 0
		}
		sag := math.Abs(c.activation.Apply(z.Mid()) - (low+high)/2)
		offsets = c.offsets(z, slope, sag/16+0x1p-40*(math.Abs(low)+math.Abs(high)), 6)
	}
	offsets = offsets.Add(interval.Around(0, c.drift(z)))
	return lanes.Lines{{Slope: slope, Offset: offsets.Lo}, {Slope: slope, Offset: offsets.Hi}}
}

// offsets encloses σ(z) - slope·z by Taylor models, on cells that are halved some times until they are close enough.
func (c *curve) offsets(z interval.Interval, slope, enough float64, halvings int) interval.Interval {
	c.space.Variable(&c.x, 0, z)
	c.evaluator.Compose(&c.y, &c.x)
	if at := z.Mid(); halvings > 0 && !(c.y.Rem+taylor.SumAbs(c.y.C[min(3, c.y.Deg+1):c.y.Deg+1]) <= enough) {
		if z.Lo < 0 && 0 < z.Hi {
			at = 0 // where most kinks are
		}
		lower := c.offsets(interval.Interval{Lo: z.Lo, Hi: at}, slope, enough, halvings-1)
		return lower.Hull(c.offsets(interval.Interval{Lo: at, Hi: z.Hi}, slope, enough, halvings-1))
	}
	var where [1]float64
	c.space.AddScaled(&c.y, &c.y, -slope, &c.x)
	high := c.space.Peak(&c.y, where[:])
	c.space.Neg(&c.y, &c.y)
	return interval.Interval{Lo: -c.space.Peak(&c.y, where[:]), Hi: high}
}

// aroundTanh returns a slope, which is 0 or normal when quartered, and encloses tanh(z) - slope·z.
func aroundTanh(z interval.Interval) (slope float64, offsets interval.Interval) {
	low, high := interval.Tanh(interval.Point(z.Lo)), interval.Tanh(interval.Point(z.Hi))
	if slope = min((high.Hi-low.Hi)/(z.Hi-z.Lo), 1); !(slope > tiny) {
		return 0, low.Hull(high)
	}
	offsets = low.Sub(interval.Point(z.Lo).Scale(slope)).Hull(high.Sub(interval.Point(z.Hi).Scale(slope)))
	// Where tanh is concave the least is at an end, and the greatest below any tangent. It is odd.
	touch := math.Atanh(math.Sqrt(1 - slope))
	greatest := func(side interval.Interval) float64 {
		at := min(max(touch, side.Lo), side.Hi)
		value := interval.Tanh(interval.Point(at))
		rise := value.Sqr().Neg().Shift(1).Shift(-slope).Mul(side.Shift(-at))
		return value.Sub(interval.Point(at).Scale(slope)).Add(rise).Hi
	}
	if z.Hi > 0 {
		offsets.Hi = max(offsets.Hi, greatest(interval.Interval{Lo: max(z.Lo, 0), Hi: z.Hi}))
	}
	if z.Lo < 0 {
		offsets.Lo = min(offsets.Lo, -greatest(interval.Interval{Lo: max(-z.Hi, 0), Hi: -z.Lo}))
	}
	return slope, offsets
}
