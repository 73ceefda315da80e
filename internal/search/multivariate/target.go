// Package multivariate fits one hidden layer to functions of several inputs, in the worst error or a p-norm.
// It only samples, so nothing here is trusted: the prover checks what it finds.
//
// Inside the package the box is [-1, 1] in every input, and each output is scaled to about that range too.
package multivariate

import (
	"math"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search/construct"
)

// mostGain keeps squared errors finite under a tolerance of nearly nothing.
const mostGain = 1e18

// space is a problem with its scaling. Errors are measured as shares of the tolerances.
type space struct {
	*prover.Problem
	box          []interval.Interval
	tolerances   []prover.Tolerance
	varied       []int     // the inputs that matter; the others stay in the middle of their range
	middle, span []float64 // of each output
	gains        []float64 // of each output at a typical point
}

func (s *space) inputs() int  { return len(s.varied) }
func (s *space) outputs() int { return len(s.tolerances) }

func radius(side interval.Interval) float64 { return side.Hi/2 - side.Lo/2 }

// shrinkage is the factor that scales a side to [-1, 1], or 0 for a point.
func shrinkage(side interval.Interval) float64 {
	if radius(side) == 0 {
		return 0
	}
	return 1 / radius(side)
}

// scaled returns a point of the box in the package's coordinates.
func (s *space) scaled(x []float64) []float64 {
	u := make([]float64, s.inputs())
	for k, input := range s.varied {
		u[k] = clip((x[input] - s.box[input].Mid()) * shrinkage(s.box[input]))
	}
	return u
}

func clip(u float64) float64 { return min(max(u, -1), 1) }

// band returns the middle of what an output may be where the target has a value, and one over the room on either side.
func (s *space) band(output int, value float64) (centre, gain float64) {
	t := s.tolerances[output]
	room := construct.HalfWidth(t, math.Abs(value))
	value += float64(t.Side) * room
	return (value - s.middle[output]) / s.span[output], min(max(s.span[output]/room, 1/mostGain), mostGain)
}

// probe evaluates a target on one goroutine.
type probe struct {
	*space
	sample    func(x, values []float64) bool
	density   func(x, value []float64) bool
	mass      [1]float64
	x, values []float64 // of the last visit, unscaled

	// The formulas and conditions in ordinary arithmetic, which is many times as fast as enclosures.
	// They are nil once that has been seen to cancel.
	plain, conditions []*formula.Plain
}

func (s *space) probe() *probe {
	p := &probe{space: s, sample: s.Sampler(), x: make([]float64, len(s.box)), values: make([]float64, s.outputs())}
	if s.Weight != nil {
		p.density = (&prover.Problem{Formulas: []*formula.Formula{s.Weight}}).Sampler()
	}
	if s.Grid == nil {
		p.plain, p.conditions = plainly(s.Formulas), plainly(s.Where)
	}
	for i, side := range s.box {
		p.x[i] = side.Mid()
	}
	return p
}

func plainly(formulas []*formula.Formula) (plain []*formula.Plain) {
	for _, f := range formulas {
		plain = append(plain, f.Plain())
	}
	return plain
}

// locate sets p.x to the point u, which may lie outside the box.
func (p *probe) locate(u []float64) {
	for k, input := range p.varied {
		side, share := p.box[input], (1+u[k])/2
		if p.x[input] = (1-share)*side.Lo + share*side.Hi; math.Abs(u[k]) < 1+1e-9 {
			p.x[input] = min(max(p.x[input], side.Lo), side.Hi)
		}
	}
}

// visit evaluates the target at u, and reports whether that is a point of the set with finite values.
func (p *probe) visit(u []float64) bool {
	if p.locate(u); !p.sample(p.x, p.values) {
		return false
	}
	for _, value := range p.values {
		if !finite(value) {
			return false
		}
	}
	return true
}

// glance is visit in ordinary arithmetic, wherever that gives numbers.
func (p *probe) glance(u []float64) bool {
	if p.plain == nil {
		return p.visit(u)
	}
	p.locate(u)
	for _, condition := range p.conditions {
		if condition.Rows(p.values[:1], p.x); !(p.values[0] < 0) {
			return p.visit(u)
		}
	}
	for output, f := range p.plain {
		if f.Rows(p.values[output:][:1], p.x); !finite(p.values[output]) {
			return p.visit(u)
		}
	}
	return true
}

// misled reports whether a glance gave a sample a value that is wrong by more than a trifle of its error.
// If so, all later ones are visits.
func (p *probe) misled(s *samples, i int, height float64) bool {
	if p.plain == nil || !p.visit(s.point(i)) {
		return false
	}
	for output, value := range p.values {
		k := i*s.outputs + output
		if centre, _ := p.band(output, value); math.Abs(centre-s.centres[k])*s.gains[k] > 1e-3*height {
			p.plain = nil
		}
	}
	return p.plain == nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// weight is the density at the point last visited.
func (p *probe) weight() float64 {
	if p.density == nil {
		return 1
	}
	if p.density(p.x, p.mass[:]) && p.mass[0] > 0 && finite(p.mass[0]) {
		return p.mass[0]
	}
	return 0
}

// toEdge moves u, which is outside the set, towards a point inside until it is just within the set's edge, and visits it.
func (p *probe) toEdge(u, inside []float64, halvings int) {
	in, out, between := 1.0, 0.0, make([]float64, len(u))
	for range halvings {
		if share := (in + out) / 2; p.visit(mix(between, u, inside, share)) {
			in = share
		} else {
			out = share
		}
	}
	p.visit(mix(u, u, inside, in))
}

// mix sets dst to the point that lies a share of the way from a to b.
func mix(dst, a, b []float64, share float64) []float64 {
	for k := range dst {
		dst[k] = (1-share)*a[k] + share*b[k]
	}
	return dst
}
