package search

import (
	"context"
	"errors"
	"slices"

	"github.com/slant-nn/slant/internal/construct"
	"github.com/slant-nn/slant/internal/network"
	"github.com/slant-nn/slant/internal/prove"
)

// Jump is a proven jump of a formula that no continuous network can follow within the tolerance.
type Jump struct {
	At   []float64
	Size float64
}

func (*Jump) Error() string { return "the formula jumps by more than the tolerance allows" }

// FindJump looks along lines parallel to the axes for a jump that rules the search out.
// It returns a *Failure whose cause is a *Jump, or nil.
func FindJump(ctx context.Context, problem *prove.Problem, options *Options) error {
	if options.Tolerances == nil || problem.Norm != 0 || !options.Activation.Formula().Continuous() {
		return nil
	}
	shares := []float64{0.47, 0.09, 0.93}
	if len(problem.Box) == 1 {
		shares = shares[:1]
	}
	for output, f := range problem.Formulas {
		if f.Continuous() {
			continue
		}
		for _, share := range shares {
			through := make([]float64, len(problem.Box))
			for i, side := range problem.Box {
				through[i] = side.Inner.Along(share)
			}
			for _, input := range f.Uses() {
				if jump := jumpAlong(ctx, problem, output, input, slices.Clone(through), options.Tolerances[output]); jump != nil {
					return &Failure{output, jump}
				}
			}
		}
	}
	return nil
}

func jumpAlong(ctx context.Context, problem *prove.Problem, output, input int, through []float64, tolerance prove.Tolerance) *Jump {
	line := prove.FormulaTarget(problem.Formulas[output].Along(input, through), problem.Box[input])
	obstacle, found := errors.AsType[*construct.Obstacle](construct.NewCover(line).Refine(ctx, tolerance, network.MaxUnits))
	if !found || !obstacle.Atomic {
		return nil
	}
	size, found := problem.JumpAlong(output, input, through, obstacle.At, tolerance)
	if through[input] = obstacle.At.Hi; !found {
		return nil
	}
	return &Jump{through, size}
}
