// Package convex finds which way formulas bend, and builds networks from their tangent planes. Nothing here is trusted.
package convex

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/prove/prover"
)

// Bends is how far a formula was seen above its chords, which a convex one never is, and below them.
type Bends struct {
	Above, Below Bend
	Size         float64 // of its largest value
}

// Bend is a distance from the middle of a chord.
type Bend struct {
	At []float64
	By float64
}

// Sign is 1 if the formula is nearer to convex, and -1 if it is nearer to concave.
func (b Bends) Sign() float64 { return math.Copysign(1, b.Below.By-b.Above.By) }

// sampler draws points of a problem's set.
type sampler struct {
	box    []prover.Domain
	random *rand.Rand
	values func(x, values []float64) (inside bool)
}

func newSampler(problem *prover.Problem, seed uint64) sampler {
	return sampler{problem.Box, rand.New(rand.NewPCG(seed, 1)), problem.Sampler()}
}

// point lies on each face of the box with a chance.
func (s sampler) point(onFace float64) []float64 {
	x := make([]float64, len(s.box))
	for i, side := range s.box {
		x[i] = side.Inner.Along(min(max(s.random.Float64()*(1+2*onFace)-onFace, 0), 1))
	}
	return x
}

// at reports whether a point is in the set and has finite values.
func (s sampler) at(x, values []float64) bool {
	return s.values(x, values) && !slices.ContainsFunc(values, func(y float64) bool { return math.IsNaN(y - y) })
}

func between(from, to []float64, share float64) []float64 {
	x := make([]float64, len(from))
	for i := range x {
		x[i] = from[i] + share*(to[i]-from[i])
	}
	return x
}

// Survey tries chords of many lengths on each formula.
func Survey(problem *prover.Problem) []Bends {
	const chords = 2000
	s, all := newSampler(problem, 0), make([]Bends, len(problem.Formulas))
	first, middle, last := make([]float64, len(all)), make([]float64, len(all)), make([]float64, len(all))
	for chord := range chords {
		from := s.point(0.1)
		to := between(from, s.point(0.1), math.Ldexp(1, -chord%4))
		at := between(from, to, 0.5)
		if !s.at(from, first) || !s.at(to, last) || !s.at(at, middle) {
			continue
		}
		for i := range all {
			b, above := &all[i], middle[i]-first[i]/2-last[i]/2
			if b.Size = max(b.Size, math.Abs(first[i])); above > b.Above.By {
				b.Above = Bend{at, above}
			} else if -above > b.Below.By {
				b.Below = Bend{at, -above}
			}
		}
	}
	return all
}
