package prover

import (
	"context"
	"slices"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
)

// Enclosure is an output on a box.
type Enclosure struct {
	taylor.Model         // in real arithmetic
	Drift        float64 // how far the computed value can be from that; infinite if either may be undefined or overflow
}

// Encloser encloses a network's outputs on boxes. Use one per goroutine.
type Encloser struct {
	pass       *pass
	outputs    []Enclosure
	inspectors map[network.Activation]*formula.Inspector
}

// NewEncloser takes a network with no sparse layer. Soon after the context ends, it encloses every number.
func NewEncloser(ctx context.Context, net network.Net, space *taylor.Space, kind arithmetic.Kind) *Encloser {
	p := newPass(net, everyOutput, space, Options{Arithmetic: kind}.braked(ctx))
	if formsFit(net) && space.Terms(1) == 1+net.Inputs() {
		p.forms = newForms(net, space)
	}
	return &Encloser{p, make([]Enclosure, net.Outputs()), map[network.Activation]*formula.Inspector{}}
}

// Over returns the outputs on a box. They are valid until the next call.
func (e *Encloser) Over(box ...interval.Interval) []Enclosure {
	for i, output := range e.pass.run(true, box...) {
		e.outputs[i] = Enclosure{output.Model, output.drift}
	}
	return e.outputs
}

// gradient encloses a value's derivatives by each input.
type gradient []interval.Interval

// plus returns g + factor·h, in g's memory.
func (g gradient) plus(factor interval.Interval, h gradient) gradient {
	for v := range g {
		g[v] = g[v].Add(factor.Mul(h[v]))
	}
	return g
}

// Slopes encloses each output's derivative by each input on a box, from either side, in real arithmetic.
// It is the whole line where the output may jump.
func (e *Encloser) Slopes(box ...interval.Interval) [][]interval.Interval {
	p, values := e.pass, [][]gradient{zeroGradients(len(box), len(box))}
	for v := range box {
		values[0][v][v] = interval.Point(1)
	}
	p.sums = make([]interval.Interval, slices.Max(p.widths))
	p.visit = func(depth int) {
		y := zeroGradients(p.widths[depth+1], len(box))
		e.differentiate(y, depth, network.Read(p.net.Nodes[depth], values))
		values = append(values, y)
	}
	p.run(true, box...)
	p.sums, p.visit = nil, nil
	slopes := make([][]interval.Interval, len(e.outputs))
	for i := range slopes {
		if slopes[i] = slices.Repeat([]interval.Interval{interval.Entire()}, len(box)); len(values) > len(p.net.Nodes) {
			slopes[i] = values[len(p.net.Nodes)][i]
		}
	}
	return slopes
}

func zeroGradients(count, inputs int) []gradient {
	return slices.Collect(slices.Chunk(make(gradient, count*inputs), inputs))
}

// differentiate applies the chain rule to a node that the pass has just worked out.
func (e *Encloser) differentiate(dy []gradient, depth int, operands [][]gradient) {
	p, node := e.pass, e.pass.net.Nodes[depth]
	y := p.of(network.Value(depth + 1))
	switch o := node.Operator.(type) {
	case *network.Layer:
		e.layerSlopes(dy, o, operands[0])
	case *network.Gather:
		for i := range dy {
			if operand, place := o.Source(i); operand < len(operands) {
				copy(dy[i], operands[operand][place])
			}
		}
	case *network.Combine:
		a, b := p.of(node.Operands[0]), p.of(node.Operands[1])
		for i := range dy {
			combinedSlopes(dy[i], o.Operation, a[i].Range, b[i].Range, operands[0][i], operands[1][i])
		}
	case *network.Softmax: // y·(dx - Σ y·dx), and its logarithm lacks the first factor
		share := func(i int) interval.Interval { return y[i].Range }
		if o.Log {
			share = func(i int) interval.Interval { return interval.Exp(y[i].Range) }
		}
		mean := make(gradient, len(dy[0]))
		for j, dx := range operands[0] {
			mean.plus(share(j), dx)
		}
		for i, dx := range operands[0] {
			factor := share(i)
			if o.Log {
				factor = interval.Point(1)
			}
			dy[i].plus(factor, slices.Clone(dx).plus(interval.Point(-1), mean))
		}
	case *network.LayerNorm: // (dx - mean(dx) - y·mean(y·dx)) / spread
		mean, along := make(gradient, len(dy[0])), make(gradient, len(dy[0]))
		for j, dx := range operands[0] {
			if along.plus(y[j].Range.Over(float64(o.Width)), dx); !o.RMS {
				mean.plus(interval.Point(-1).Over(float64(o.Width)), dx)
			}
		}
		for i, dx := range operands[0] {
			dy[i].plus(p.spread.Inverse(), slices.Clone(dx).plus(interval.Point(1), mean).plus(y[i].Range.Neg(), along))
		}
	}
}

func (e *Encloser) layerSlopes(dy []gradient, l *network.Layer, dx []gradient) {
	for i := range dy {
		if l.Kind == network.Dense {
			for j, w := range l.Row(i) {
				dy[i].plus(interval.Point(w), dx[j])
			}
		} else {
			slope, _, _ := l.Terms(i)
			dy[i].plus(slope, dx[i])
		}
		if l.Activation == network.Identity {
			continue
		}
		if e.inspectors[l.Activation] == nil {
			e.inspectors[l.Activation] = l.Activation.Formula().Inspector()
		}
		slope := e.inspectors[l.Activation].Slope(e.pass.sums[i])
		for v := range dy[i] {
			dy[i][v] = dy[i][v].Mul(slope)
		}
	}
}

func combinedSlopes(dy gradient, operation network.Operation, a, b interval.Interval, da, db gradient) {
	one := interval.Point(1)
	switch {
	case operation.Sign() != 0:
		dy.plus(one, da).plus(interval.Point(operation.Sign()), db)
	case operation == network.Multiply:
		dy.plus(b, da).plus(a, db)
	case operation == network.Quotient:
		inverse := b.Inverse()
		if b.Contains(0) {
			inverse = interval.Entire()
		}
		dy.plus(inverse, da).plus(a.Mul(inverse).Mul(inverse).Neg(), db)
	case a.Hi >= b.Lo && b.Hi >= a.Lo:
		for v := range dy {
			dy[v] = da[v].Hull(db[v])
		}
	case (a.Lo > b.Hi) == (operation == network.Maximum):
		copy(dy, da)
	default:
		copy(dy, db)
	}
}
