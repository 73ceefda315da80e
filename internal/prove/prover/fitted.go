package prover

import (
	"context"
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear/lanes"
)

// fitted sketches a curved chain of layers. Like a pass, it carries polynomials forward. But each activation is
// replaced by a close fit on its range, and what the fits leave out is substituted backward, so that it can cancel.
//
// A unit's real value is its polynomial, plus its slope times the weighted sum of what the polynomials of the layer
// before leave out, plus at most own.
type fitted struct {
	*gauge
	chain    *network.Chain
	fits     fits
	units    [][]fittedUnit // the inputs, then each layer
	sum      fittedUnit
	value    taylor.Model
	cells    int     // that a box costs
	rounding float64 // on the box at level 0
	widest   float64 // of the ranges of the last box
}

// hugeFitted limits every number, so that none overflows and underflow matters little.
const hugeFitted = 0x1p100

type fittedUnit struct {
	taylor.Model                // of the polynomial itself, with every coefficient set
	vectors      []lanes.Vector // the memory of those
	size         float64        // Σ|coefficient|
	own, left    float64        // left bounds all that the polynomial leaves out
	slope        float64
	factor       float64   // of left, in the output
	shares       []float64 // of the width of its sum, by input
}

// newFitted returns nil unless the network is a chain with a curved activation, of a size that fits in memory.
func newFitted(g *gauge) *fitted {
	chain, err := g.pass.net.Chain()
	if err != nil || isPiecewiseLinear(chain) {
		return nil
	}
	terms, inputs := g.space.Terms(g.space.Order()), chain.Inputs()
	widths, units := []int{inputs}, inputs
	for i := range chain.Layers {
		widths, units = append(widths, chain.Layers[i].Outputs), units+chain.Layers[i].Outputs
	}
	if units*terms > maxFittedNumbers {
		return nil
	}
	newUnit := func() fittedUnit {
		vectors := make([]lanes.Vector, (terms+lanes.Count-1)/lanes.Count)
		return fittedUnit{Model: taylor.Model{C: lanes.Flat(vectors)}, vectors: vectors, shares: make([]float64, inputs)}
	}
	f := &fitted{gauge: g, chain: chain, fits: newFits(g.space.Order()), sum: newUnit(), value: g.space.New()}
	f.cells = 10 + units*(1+terms/64) + weightsOf(chain)/64
	for _, width := range widths {
		layer := make([]fittedUnit, width)
		for i := range layer {
			layer[i] = newUnit()
		}
		f.units = append(f.units, layer)
	}
	return f
}

func (f *fitted) add(ctx context.Context, l *local, box []interval.Interval, level int) bool {
	if level == 0 {
		if f.rounding = f.pass.run(true, box...)[f.output].drift; f.pass.straddles {
			return false
		}
	}
	if !(f.rounding <= math.MaxFloat64) {
		return false
	}
	for v, side := range box {
		f.space.Variable(&f.value, v, side)
		if !f.units[0][v].set(f.space, &f.value, 0, 0, 0) {
			return false
		}
	}
	f.widest = 0
	for depth := range f.chain.Layers {
		if ctx.Err() != nil {
			return false
		}
		for i, end := f.wanted(depth); i < end; i++ {
			if !f.forward(depth, i) {
				return false
			}
		}
	}
	f.space.Copy(&f.value, &f.units[len(f.units)-1][f.output].Model)
	if f.value.Rem = f.backward(); !(f.value.Rem <= math.MaxFloat64) {
		return false
	}
	f.value.Range = interval.Entire()
	f.space.Accumulate(&l.smooth, 1, &f.value)
	l.rounding = f.rounding
	return true
}

func (f *fitted) wanted(depth int) (first, end int) {
	if depth == len(f.chain.Layers)-1 {
		return f.output, f.output + 1
	}
	return 0, f.chain.Layers[depth].Outputs
}

// set takes the polynomial of a model, and counts its remainder as the unit's own. It reports whether that is in reach.
func (u *fittedUnit) set(space *taylor.Space, m *taylor.Model, own, slope, inherited float64) bool {
	terms := copy(u.C, m.C[:space.Terms(m.Deg)])
	clear(u.C[terms:])
	u.Deg, u.size, u.slope, u.own = m.Deg, taylor.SumAbs(u.C[:terms]), slope, interval.Pad(own+m.Rem)
	u.left = interval.Pad(u.own + math.Abs(slope)*inherited)
	return u.size+u.left <= hugeFitted
}

// reads returns the units that a neuron reads, its weights and its bias.
// The true sum is within doubt of that which they give.
func (f *fitted) reads(depth, i int) (x []fittedUnit, weights []float64, bias, doubt float64) {
	layer, x := &f.chain.Layers[depth], f.units[depth]
	if layer.Kind == network.Dense {
		return x, layer.Row(i), layer.Bias[i], 0
	}
	slope, mean, shift := layer.Terms(i)
	weight, weightDoubt := slope.Ball()
	bias, doubt = shift.Sub(slope.Scale(mean)).Ball()
	return x[i : i+1], []float64{weight}, bias, interval.Pad(doubt + weightDoubt*(x[i].size+x[i].left))
}

// forward works out a unit, and reports whether it is in reach.
func (f *fitted) forward(depth, i int) bool {
	x, weights, bias, doubt := f.reads(depth, i)
	z, y, terms, inherited := &f.sum, &f.units[depth+1][i], math.Abs(bias), 0.0
	clear(z.C)
	z.C[0], z.Deg = bias, 1
	for j := range x {
		z.Deg = max(z.Deg, x[j].Deg)
		terms, inherited = terms+math.Abs(weights[j])*x[j].size, inherited+math.Abs(weights[j])*x[j].left
	}
	vectors := z.vectors[:(f.space.Terms(z.Deg)+lanes.Count-1)/lanes.Count]
	for j := range x {
		lanes.AddScaled(vectors, x[j].vectors, weights[j])
	}
	// This covers the rounding of the sum, and that of the factors in backward, each of which is a sum over this layer.
	gamma := network.Float64.Gamma(float64(max(len(x), len(f.units[depth+1])) + 2))
	doubt, inherited = interval.Pad(doubt+gamma*(terms+inherited)), interval.Pad(inherited)
	if !(terms+inherited+doubt <= hugeFitted) {
		return false
	}
	activation := f.chain.Layers[depth].Activation
	if z.Rem = 0; activation == network.Identity {
		return y.set(f.space, &z.Model, doubt, 1, inherited)
	}
	spread := interval.Pad(taylor.SumAbs(z.C[1:f.space.Terms(z.Deg)]))
	reach := interval.Pad(spread + inherited + doubt)
	for v := range y.shares {
		y.shares[v] = math.Abs(z.C[1+v]) / spread
	}
	fit := f.fits.on(activation, interval.Around(z.C[0], reach))
	if f.widest = max(f.widest, reach); fit == nil {
		return false
	}
	z.Range = interval.Around(z.C[0], spread)
	f.fits.apply(f.space, &f.value, fit, &z.Model)
	// By the mean value theorem, the fit passes on what the sum leaves out with a slope within bend of its own.
	slope := fit.coefficients[1]
	return y.set(f.space, &f.value, fit.error+fit.bend*(inherited+doubt)+math.Abs(slope)*doubt, slope, inherited)
}

// backward bounds what the polynomial of the output leaves out.
func (f *fitted) backward() (left float64) {
	last := len(f.units) - 1
	f.units[last][f.output].factor = 1
	for depth := last - 1; depth >= 0; depth-- {
		for j := range f.units[depth] {
			f.units[depth][j].factor = 0
		}
		for i, end := f.wanted(depth); i < end; i++ {
			y := &f.units[depth+1][i]
			x, weights, _, _ := f.reads(depth, i)
			for j, w := range weights {
				x[j].factor += y.factor * y.slope * w
			}
			left += math.Abs(y.factor) * y.own
		}
	}
	for _, x := range f.units[0] {
		left += math.Abs(x.factor) * x.own
	}
	return interval.Pad(left + 0x1p-600) // which is more than factors that underflow can lose
}

// spent is true of ranges so narrow that a fit is seldom used twice, and Taylor's formula is close enough.
func (f *fitted) spent() bool { return f.widest < 0x1p-6 }

func (f *fitted) blame(scores []float64) {
	for depth, layer := range f.units[1:] {
		for i, end := f.wanted(depth); i < end; i++ {
			for v, share := range layer[i].shares {
				scores[v] += share * math.Abs(layer[i].factor) * layer[i].own
			}
		}
	}
}

func (f *fitted) cost() int { return f.cells }
