package prover

import (
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
)

// This file is the steps of a pass through the nodes that are not layers.

// keep makes y a model, with a drift.
func (p *pass) keep(y *signal, m *taylor.Model, drift float64) {
	p.space.Keep(&y.Model, m, p.degree)
	y.drift = drift
}

func (p *pass) gather(y []signal, depth int, g *network.Gather, followed bool) {
	operands := p.net.Nodes[depth].Operands
	for i := range y {
		operand, place := g.Source(i)
		if operand == len(operands) {
			p.constant.Constant(interval.Point(g.Constants[place]))
			p.keep(&y[i], &p.constant, 0)
			if followed {
				p.forms.seed(&p.forms.results(depth)[i], &y[i].Model)
			}
			continue
		}
		x := &p.of(operands[operand])[place]
		if p.keep(&y[i], &x.Model, x.drift); followed {
			p.forms.results(depth)[i].set(&p.forms.of(operands[operand])[place])
		}
	}
}

func (p *pass) combine(y []signal, depth int, operation network.Operation, followed bool) {
	operands, z := p.net.Nodes[depth].Operands, &p.neuron.Model
	first, second := p.of(operands[0]), p.of(operands[1])
	for i := range y {
		a, b := &first[i], &second[i]
		switch sign := operation.Sign(); {
		case sign != 0 && followed:
			sum := p.forms.start(depth, i, 0)
			sum.add(1, &p.forms.of(operands[0])[i], a.Range)
			sum.add(sign, &p.forms.of(operands[1])[i], b.Range)
			p.forms.finish(&sum, z, network.Identity)
		case sign != 0:
			p.space.AddScaled(z, &a.Model, sign, &b.Model)
		case operation == network.Multiply:
			p.space.Mul(z, &a.Model, &b.Model)
		case operation == network.Quotient:
			p.space.Div(z, &a.Model, &b.Model)
		default:
			p.choose(z, &a.Model, &b.Model, operation)
		}
		p.keep(&y[i], z, p.layers[depth].Combined(operation, a.operand(), b.operand()))
		if followed && operation.Sign() == 0 {
			p.forms.seed(&p.forms.results(depth)[i], &y[i].Model)
		}
	}
}

// choose makes z the larger of a and b, as b + relu(a - b), or the smaller, as a - relu(a - b).
func (p *pass) choose(z, a, b *taylor.Model, operation network.Operation) {
	ifMore, ifLess, sign, span := a, b, 1.0, a.Range.Max(b.Range)
	if operation == network.Minimum {
		ifMore, ifLess, sign, span = b, a, -1, a.Range.Min(b.Range)
	}
	if p.space.Sub(z, a, b); z.Range.Lo >= 0 {
		p.space.Copy(z, ifMore)
		return
	}
	p.space.ReLU(z, z)
	p.space.AddScaled(z, ifLess, sign, z)
	p.space.Confine(z, span.Meet(z.Range))
}

// softmax first subtracts the input that is surely largest, so that the sum is at least 1 and nothing overflows.
func (p *pass) softmax(y, x []signal, s *network.Softmax) {
	top, size, drift := &x[0].Model, 0.0, 0.0
	for i := range x {
		if size, drift = max(size, x[i].size()), max(drift, x[i].drift); x[i].Range.Lo > top.Range.Lo {
			top = &x[i].Model
		}
	}
	z, total := &p.neuron.Model, &p.constant
	total.Constant(interval.Interval{})
	for i := range x {
		if p.space.Sub(z, &x[i].Model, top); top == &x[i].Model {
			z.Constant(interval.Interval{})
		}
		if s.Log {
			p.keep(&y[i], z, 0)
		}
		if p.space.Compose(z, taylor.Exp, z); !s.Log {
			p.keep(&y[i], z, 0)
		}
		p.space.Add(total, total, z)
	}
	if s.Log {
		p.space.Compose(total, taylor.Log, total)
	} else {
		p.space.Compose(total, taylor.PowInt(-1), total)
	}
	for i := range y {
		span := interval.Interval{Hi: 1}
		if s.Log {
			p.space.Sub(z, &y[i].Model, total)
			span = interval.Interval{Lo: math.Inf(-1)}
		} else {
			p.space.Mul(z, &y[i].Model, total)
		}
		p.space.Confine(z, span.Meet(z.Range))
		p.keep(&y[i], z, p.arithmetic.Softmax(s, size, drift, z.Range))
	}
}

func (p *pass) layerNorm(y, x []signal, n *network.LayerNorm) {
	z, total, count := &p.neuron.Model, &p.constant, interval.Point(float64(n.Width))
	mean := func() { // of what was added up
		z.Constant(count.Inverse())
		p.space.Mul(total, total, z)
	}
	var squares, drifts float64
	total.Constant(interval.Interval{})
	for i := range x {
		if squares, drifts = squares+x[i].size()*x[i].size(), drifts+x[i].drift*x[i].drift; !n.RMS {
			p.space.Add(total, total, &x[i].Model)
		}
	}
	mean()
	for i := range x {
		p.space.Sub(z, &x[i].Model, total)
		p.keep(&y[i], z, 0)
	}
	total.Constant(count.Scale(n.Epsilon))
	for i := range y {
		p.space.Mul(z, &y[i].Model, &y[i].Model)
		p.space.Add(total, total, z)
	}
	mean()
	rms := func(sum float64) float64 { return interval.Pad(math.Sqrt(interval.Pad(sum / count.Lo))) }
	driftOf := p.arithmetic.LayerNorm(n, rms(squares), rms(drifts), interval.Sqrt(total.Range).Lo)
	p.space.Compose(total, taylor.Pow(interval.Point(-0.5)), total)
	span := interval.Around(0, interval.Sqrt(count).Hi) // the squares add up to less than the count
	for i := range y {
		p.space.Mul(z, &y[i].Model, total)
		p.space.Confine(z, span.Meet(z.Range))
		p.keep(&y[i], z, driftOf(z.Range, x[i].operand()))
	}
}

func (s *signal) operand() arithmetic.Operand {
	return arithmetic.Operand{Range: s.Range, Drift: s.drift}
}
