package prover

import (
	"context"
	"slices"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

// Problem is some formulas on a compact set, and the norm that errors are measured in.
// The provers take one that DefineProblem has returned.
type Problem struct {
	Formulas []*formula.Formula // one for each output
	Box      []Domain           // one side for each input
	Where    []*formula.Formula // the set is the part of the box where each of these is at most 0

	// Norm is 0 for the worst error. Otherwise it is p ≥ 1, under the probability
	// measure on the set whose density is proportional to Weight, or to 1 if that is nil.
	Norm   float64
	Weight *formula.Formula

	// Grid stands in for Formulas in the problem of a map, which has only a Box besides.
	Grid *Grid

	member []float64 // a point of the set
}

// Outputs is the number of functions to follow.
func (p *Problem) Outputs() int {
	if p.Grid != nil {
		return 1
	}
	return len(p.Formulas)
}

// Outer returns the box with its ends rounded outward.
func (p *Problem) Outer() []interval.Interval {
	box := make([]interval.Interval, len(p.Box))
	for i, side := range p.Box {
		box[i] = side.Outer
	}
	return box
}

// space returns a space of models whose polynomials do not depend on the inputs that are held.
func (p *Problem) space(order int) *taylor.Space {
	space := taylor.NewSpace(len(p.Box), order)
	for input, side := range p.Box {
		if side.Held() {
			space.Hold(input)
		}
	}
	return space
}

// around appends to box the sides of a box that holds the point of the domain that x stands for.
func (p *Problem) around(box []interval.Interval, x []float64) []interval.Interval {
	for input, side := range p.Box {
		if side.Held() {
			box = append(box, side.Outer)
		} else {
			box = append(box, interval.Point(x[input]))
		}
	}
	return box
}

// Targets returns the formulas of a problem of one input, on its whole range.
func (p *Problem) Targets() []Target {
	targets := make([]Target, len(p.Formulas))
	for i, f := range p.Formulas {
		targets[i] = FormulaTarget(f, p.Box[0])
	}
	return targets
}

// Sampler returns a function, for one goroutine, that writes the formulas' values at a point, within a few
// roundings, and reports whether the point lies in the set. Outside it the values mean nothing.
func (p *Problem) Sampler() func(x, values []float64) (inside bool) {
	if p.Grid != nil {
		return p.Grid.sample
	}
	space := taylor.NewSpace(0, 2)
	set, formulas := newSet(p.Where, space), newSet(p.Formulas, space).conditions
	return func(x, values []float64) bool {
		for i, f := range formulas {
			values[i] = f.Enclose(set.pointBox(x)...).Mid()
		}
		return set.holds(x)
	}
}

// set evaluates the conditions that cut a box down.
type set struct {
	conditions []*formula.Evaluator
	scratch    []interval.Interval
}

func newSet(where []*formula.Formula, space *taylor.Space) *set {
	s := &set{}
	for _, condition := range where {
		s.conditions = append(s.conditions, condition.Evaluator(space))
	}
	return s
}

// pointBox is valid until the next call.
func (s *set) pointBox(x []float64) []interval.Interval {
	s.scratch = interval.AppendPoints(s.scratch[:0], x)
	return s.scratch
}

// holds reports whether a point is proven to lie in the set.
func (s *set) holds(x []float64) bool { return s.covers(s.pointBox(x)) }

// covers reports whether all of a box is proven to lie in the set.
func (s *set) covers(box []interval.Interval) bool {
	return !slices.ContainsFunc(s.conditions, func(g *formula.Evaluator) bool { return g.Enclose(box...).Hi > 0 })
}

// misses reports whether no point of a box does.
func (s *set) misses(box []interval.Interval) bool {
	return slices.ContainsFunc(s.conditions, func(g *formula.Evaluator) bool { return g.Expand(box...).Range.Lo > 0 })
}

// Prove bounds the error of each output in the problem's own norm.
func (p *Problem) Prove(ctx context.Context, net network.Net, tolerances []Tolerance, options Options) []Result {
	if p.Grid != nil {
		return []Result{p.Grid.Bound(ctx, net, tolerances[0], options)}
	}
	if p.Norm != 0 {
		return Norm(ctx, p, net, tolerances, options)
	}
	return Worst(ctx, p, net, tolerances, options)
}
