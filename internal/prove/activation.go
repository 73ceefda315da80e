package prove

import (
	"math"

	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/network"
	"github.com/slant-nn/slant/internal/taylor"
)

// activationScratch is the memory that a pass keeps for its activations.
type activationScratch struct{}

func (p *pass) activate(z *signal, activation network.Activation, rounded bool) {
	if !rounded {
		z.drift = 0
	}
	computed, overflows := z.Range.Add(interval.Around(0, z.drift)), z.drift > math.MaxFloat64
	switch activation {
	case network.ReLU:
		p.space.ReLU(&z.Model, &z.Model)
		if computed.Hi <= 0 {
			z.drift = 0
		}
	case network.Step:
		z.Constant(interval.Interval{Lo: activation.Apply(computed.Lo), Hi: activation.Apply(computed.Hi)})
		z.drift = 0
	case network.Tanh:
		p.smooth(z, taylor.Tanh, min(1, 4*interval.Exp(interval.Point(-2).Scale(computed.Mig())).Hi))
	case network.Sigmoid:
		p.smooth(z, taylor.Sigmoid, min(0.25, interval.Exp(interval.Point(-computed.Mig())).Hi))
	case network.Identity:
	default:
		z.Constant(interval.Entire())
		z.drift = math.Inf(1)
	}
	if overflows {
		z.drift = math.Inf(1)
	}
}

// smooth applies a function whose slope is at most steepest wherever rounding can take its argument.
func (p *pass) smooth(z *signal, g taylor.Function, steepest float64) {
	p.space.Compose(&z.Model, g, &z.Model)
	z.drift = interval.Pad(steepest*z.drift + network.ActivationRoundoffs*p.net.Precision.Roundoff())
}
