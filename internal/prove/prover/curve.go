package prover

import (
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
)

// Curve is a real function of one input. It holds scratch memory: use one per goroutine.
type Curve interface {
	// Knots lists, in order, the known corners strictly inside a cell.
	Knots(cell interval.Interval) []float64
	// Over encloses the function on a cell that has no knots.
	Over(cell interval.Interval) taylor.Poly
	// At encloses it at a point.
	At(x float64) interval.Interval
}

// Target is a function that is defined on its domain, and makes a Curve for each goroutine.
type Target struct {
	Domain   Domain
	NewCurve func() Curve
}

// FormulaTarget returns the target of a formula, on a domain that Define has returned for it.
func FormulaTarget(f *formula.Formula, domain Domain) Target {
	return Target{domain, func() Curve { return formulaCurve{f.Evaluator(taylor.NewSpace(1, taylor.Order))} }}
}

type formulaCurve struct{ evaluator *formula.Evaluator }

func (formulaCurve) Knots(interval.Interval) []float64 { return nil }

func (c formulaCurve) Over(cell interval.Interval) taylor.Poly {
	return c.evaluator.Expand(cell).Poly(cell)
}

func (c formulaCurve) At(x float64) interval.Interval { return c.evaluator.Enclose(interval.Point(x)) }

var irregularShares = [2]float64{0.381966011250105, 0.707106781186548}

// Noise estimates the width below which splitting a cell cannot narrow the curve's enclosure.
// It tries two irregular points: round ones are computed exactly, and one alone may sit on a jump.
func Noise(c Curve, cell interval.Interval) float64 {
	at := func(share float64) float64 {
		value := c.At(cell.Along(share))
		return value.Width() + interval.Roundoff*value.Mig()
	}
	return min(at(irregularShares[0]), at(irregularShares[1])) + 0x1p-1000
}

// Stalled reports whether a remainder has stopped shrinking because it is all rounding.
func Stalled(rem, parentRem float64, noise func() float64) bool {
	return rem > 0.7*parentRem && rem <= 512*noise()
}

// approximant is one output of a network of one input.
type approximant interface {
	Curve
	// Rounding bounds how far a computed result can be from what Over encloses on the same cell.
	Rounding(cell interval.Interval) float64
}

// approximantsOf returns a maker of approximants, one for each goroutine.
func approximantsOf(net network.Net, output int, options Options) func() approximant {
	if rows := options.Knots; rows != nil {
		options.Knots = nil
		joined, newNetwork := JoinRows(rows, 1+net.Outputs(), output), approximantsOf(net, output, options)
		return func() approximant { return interpolated{joined, newNetwork()} }
	}
	layered := func() approximant {
		return &layeredOutput{pass: newPass(net, output, taylor.NewSpace(1, taylor.Order), options), output: output}
	}
	chain, err := net.Chain()
	if err != nil {
		return layered
	}
	if line, ok := piecewise.Of(chain, output); ok {
		kind := options.Arithmetic
		if kind == arithmetic.Lookup && net.Outputs() > 1 {
			if _, allAreLines := piecewise.All(chain); !allAreLines {
				kind = kind.OrSummed()
			}
		}
		line = line.In(kind)
		return func() approximant { return lineOutput{line} }
	}
	if stairs, ok := staircaseOf(chain, output, options.Arithmetic.In(chain.Precision)); ok {
		return func() approximant { return stairs }
	}
	return layered
}

type lineOutput struct{ *piecewise.Line }

func (l lineOutput) At(x float64) interval.Interval {
	value := l.Over(interval.Point(x))
	return value.At(x)
}

type layeredOutput struct {
	pass   *pass
	output int

	known bool // of the last cell
	model taylor.Poly
	drift float64
}

func (*layeredOutput) Knots(interval.Interval) []float64 { return nil }

func (l *layeredOutput) Over(cell interval.Interval) taylor.Poly {
	if !l.known || l.model.Cell != cell {
		result := &l.pass.run(true, cell)[l.output]
		l.known, l.model, l.drift = true, result.Poly(cell), result.drift
	}
	return l.model
}

func (l *layeredOutput) Rounding(cell interval.Interval) float64 {
	l.Over(cell)
	return l.drift
}

func (l *layeredOutput) At(x float64) interval.Interval {
	return l.pass.run(false, interval.Point(x))[l.output].Range
}
