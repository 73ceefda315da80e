package prove

import (
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/interval"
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
}

// Outer returns the box with its ends rounded outward.
func (p *Problem) Outer() []interval.Interval {
	box := make([]interval.Interval, len(p.Box))
	for i, side := range p.Box {
		box[i] = side.Outer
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
