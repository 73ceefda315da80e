package prover

import (
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
)

// shapeRoundings is how many times its own rounding a network may miss a shape by. Its weights are rounded too,
// and a range that holds with rounding included keeps it off a point on the range's edge.
const shapeRoundings = 32

// Miss is how far an output is from a shape that can only hold but for rounding.
type Miss struct {
	Least   float64 // in real arithmetic it is at least this
	Most    float64 // as computed it is at most this
	Allowed float64 // what still counts as rounding
	From    float64 // where a fall begins
	To      float64 // and where it ends
}

// Holds reports whether the miss is finite, and no more than rounding.
func (m Miss) Holds() bool { return m.Most <= m.Allowed && m.Allowed <= math.MaxFloat64 }

// Contains reports whether all of a box is proven to lie in the set, with its ends rounded outward.
func (p *Problem) Contains(box []interval.Interval) bool {
	for i, side := range p.Box {
		if !side.Outer.Contains(box[i].Lo) || !side.Outer.Contains(box[i].Hi) {
			return false
		}
	}
	return newSet(p.Where, taylor.NewSpace(0, 2)).covers(box)
}

// Value encloses a formula on a box within the set.
func (p *Problem) Value(output int, box []interval.Interval) interval.Interval {
	return p.Formulas[output].Evaluator(taylor.NewSpace(0, 2)).Enclose(box...)
}

// MissAt compares an output with its formula at a point of the set, which a box encloses.
func (p *Problem) MissAt(net network.Net, output int, point []interval.Interval, options Options) Miss {
	var value interval.Interval
	var rounding, scale float64
	if len(point) == 1 {
		curve := approximantsOf(net, output, options)()
		value, scale = curve.At(point[0].Lo), p.widestRounding(net, output, options)
		for _, cell := range cutAtKnots(curve, point[0]) {
			over := curve.Over(cell)
			value, rounding = value.Hull(over.Range()), max(rounding, curve.Rounding(cell))
		}
	} else {
		result := &newPass(net, output, taylor.NewSpace(len(point), 2), options).run(true, point...)[output]
		value, rounding = result.Range, result.drift
	}
	apart := value.Sub(p.Value(output, point))
	if !apart.Bounded() {
		return Miss{Most: math.Inf(1)}
	}
	// The enclosure's own width counts only so far, since at a jump it is the jump.
	own := max(scale, rounding)
	return Miss{Least: apart.Mig(), Most: interval.AddUp(apart.Mag(), rounding),
		Allowed: min(shapeRoundings*(own+min(apart.Width(), 64*own)), p.MostMiss(output))}
}

// MostMiss is the most that counts as rounding at a point, whatever the network: a small share of the formula's size.
func (p *Problem) MostMiss(output int) float64 {
	return 0x1p-12*p.Value(output, p.Outer()).Mag() + 0x1p-100
}

// Fall bounds how far sign·output can drop from any input to a greater one.
// It reports false unless the network is a piecewise-linear function of one input.
func (p *Problem) Fall(net network.Net, output int, sign float64, options Options) (Miss, bool) {
	if !isLine(net, output) {
		return Miss{}, false
	}
	curve := approximantsOf(net, output, options)()
	miss := Miss{Allowed: shapeRoundings * p.widestRounding(net, output, options)}
	computedPeak, realPeak, peakAt := math.Inf(-1), math.Inf(-1), 0.0
	for _, cell := range cutAtKnots(curve, p.Box[0].Outer) {
		// What is computed lies within the remainder and the rounding of a straight line, whose extremes are its ends.
		piece, rounding := curve.Over(cell), curve.Rounding(cell)
		first, last := piece.At(cell.Lo).Scale(sign), piece.At(cell.Hi).Scale(sign)
		computed := first.Hull(last).Add(interval.Around(0, rounding))
		if !computed.Bounded() {
			return Miss{Most: math.Inf(1)}, true
		}
		inside := interval.AddUp(max(first.Sub(last).Hi, 0), 2*interval.AddUp(piece.Rem, rounding))
		if miss.Most = max(miss.Most, inside); computedPeak > computed.Lo {
			miss.Most = max(miss.Most, interval.AddUp(computedPeak, -computed.Lo))
		}
		if computedPeak = max(computedPeak, computed.Hi); first.Lo > realPeak {
			realPeak, peakAt = first.Lo, cell.Lo
		}
		if fall := interval.AddDown(realPeak, -last.Hi); fall > miss.Least {
			miss.Least, miss.From, miss.To = fall, peakAt, cell.Hi
		}
	}
	return miss, true
}

// isLine reports whether an output is a piecewise-linear or an affine function of one input.
func isLine(net network.Net, output int) bool {
	chain, err := net.Chain()
	if err != nil {
		return false
	}
	first := &chain.Layers[0]
	_, bends := piecewise.Of(chain, output)
	return bends ||
		len(chain.Layers) == 1 && first.Inputs == 1 && first.Kind == network.Dense && first.Activation == network.Identity
}

// widestRounding is that of a piecewise-linear output on the whole range, and 0 for any other.
func (p *Problem) widestRounding(net network.Net, output int, options Options) float64 {
	if !isLine(net, output) {
		return 0
	}
	options.Arithmetic = options.Arithmetic.OrSummed()
	return approximantsOf(net, output, options)().Rounding(p.Box[0].Outer)
}

// cutAtKnots cuts an interval at a curve's knots.
func cutAtKnots(curve Curve, whole interval.Interval) (cells []interval.Interval) {
	for _, knot := range curve.Knots(whole) {
		cells, whole.Lo = append(cells, interval.Interval{Lo: whole.Lo, Hi: knot}), knot
	}
	return append(cells, whole)
}
