package prover

import (
	"math"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

// fit is a polynomial in z - centre that is within error of an activation on some range.
// Its slope there is within bend of that at the centre.
type fit struct {
	coefficients        []float64
	centre, error, bend float64
}

// fits makes them for the ranges of a grid, so that each serves many units and boxes.
type fits struct {
	degree         int
	made           map[fitKey]*fit
	evaluators     map[network.Activation]*formula.Evaluator
	space          *taylor.Space
	x, y, p, shift taylor.Model
	offset         taylor.Model
}

type fitKey struct {
	activation     network.Activation
	centre, radius float64
}

func newFits(degree int) fits {
	space := taylor.NewSpace(1, taylor.Order)
	return fits{
		degree: degree, made: map[fitKey]*fit{}, evaluators: map[network.Activation]*formula.Evaluator{},
		space: space, x: space.New(), y: space.New(), p: space.New(), shift: space.New(),
	}
}

// on returns a fit on a bounded range, or nil if the activation is not bounded near it.
func (f *fits) on(activation network.Activation, z interval.Interval) *fit {
	const maxFits, narrowest, gridBits = 1 << 16, 0x1p-10, 5
	_, exponent := math.Frexp(max(z.Width(), narrowest))
	step := math.Ldexp(1, exponent-gridBits)
	centre := math.Round(z.Mid()/step) * step
	radius := max(math.Ceil(z.Shift(-centre).Mag()/step), 1) * step // exact, as step is a power of two
	key := fitKey{activation, centre, radius}
	made, known := f.made[key]
	if !known {
		if len(f.made) >= maxFits {
			clear(f.made)
		}
		made = f.make(key)
		f.made[key] = made
	}
	return made
}

func (f *fits) make(key fitKey) *fit {
	if f.evaluators[key.activation] == nil {
		f.evaluators[key.activation] = key.activation.Formula().Evaluator(f.space)
	}
	made := &fit{centre: key.centre}
	var about float64
	made.coefficients, about = chebyshev(func(u float64) float64 { return key.activation.Apply(key.centre + u) },
		key.radius, f.degree)
	if !(taylor.SumAbs(made.coefficients) <= hugeFitted) {
		return nil
	}
	for k := f.degree; k > 1; k-- {
		made.bend = interval.Pad((made.bend + float64(k)*math.Abs(made.coefficients[k])) * key.radius)
	}
	const halvings = 6
	made.error = f.miss(f.evaluators[key.activation], made, interval.Around(key.centre, key.radius), about/8, halvings)
	if !(made.error+made.bend <= hugeFitted) {
		return nil
	}
	return made
}

// miss bounds the distance of a fit from its activation, on a cell that is halved until the remainder is small enough.
func (f *fits) miss(activation *formula.Evaluator, made *fit, cell interval.Interval, enough float64, halvings int) float64 {
	f.space.Variable(&f.x, 0, cell)
	activation.Compose(&f.y, &f.x)
	if middle, divisible := cell.Split(); divisible && halvings > 0 && !(f.y.Rem <= enough) {
		lower := f.miss(activation, made, interval.Interval{Lo: cell.Lo, Hi: middle}, enough, halvings-1)
		return max(lower, f.miss(activation, made, interval.Interval{Lo: middle, Hi: cell.Hi}, enough, halvings-1))
	}
	f.apply(f.space, &f.p, made, &f.x)
	f.space.Sub(&f.y, &f.y, &f.p)
	const strips = 8
	whole, most := f.y.Poly(cell), 0.0
	for i, start := 1, cell.Lo; i <= strips; i++ {
		strip := interval.Interval{Lo: start, Hi: max(start, cell.Along(float64(i)/strips))}
		part := whole.Restrict(strip)
		most, start = max(most, part.Range().Mag()), strip.Hi
	}
	return most
}

// apply makes dst the fit's polynomial of z. It must not be z.
func (f *fits) apply(space *taylor.Space, dst *taylor.Model, made *fit, z *taylor.Model) {
	space.Reserve(&f.offset, space.Order())
	f.shift.Constant(interval.Point(made.centre))
	space.Sub(&f.offset, z, &f.shift)
	dst.Constant(interval.Point(made.coefficients[f.degree]))
	for k := f.degree - 1; k >= 0; k-- {
		space.Mul(dst, dst, &f.offset)
		f.shift.Constant(interval.Point(made.coefficients[k]))
		space.Accumulate(dst, 1, &f.shift)
	}
}

// chebyshev returns the coefficients of a polynomial that is near g from -radius to radius, and about how near.
// It cuts Chebyshev's series short. Nothing rests on it.
func chebyshev(g func(float64) float64, radius float64, degree int) (coefficients []float64, about float64) {
	const nodes = 12
	series := make([]float64, degree+3)
	for n := range nodes {
		t := math.Cos(math.Pi * (float64(n) + 0.5) / nodes)
		value, before, now := g(radius*t), t, 1.0
		for k := range series {
			series[k], before, now = series[k]+value*now*2/nodes, now, 2*t*now-before
		}
	}
	series[0] /= 2
	// now has the coefficients of the k-th of Chebyshev's polynomials, and before those of the last.
	coefficients, before, now := make([]float64, degree+1), make([]float64, degree+2), make([]float64, degree+2)
	before[1], now[0] = 1/radius, 1
	for _, weight := range series[:degree+1] {
		for i := range coefficients {
			coefficients[i] += weight * now[i]
		}
		for i := range before {
			if before[i] = -before[i]; i > 0 {
				before[i] += 2 * now[i-1] / radius
			}
		}
		before, now = now, before
	}
	return coefficients, taylor.SumAbs(series[degree+1:]) + 0x1p-40*math.Abs(series[0])
}
