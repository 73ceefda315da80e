package search

import (
	"context"
	"errors"

	"github.com/slant-nn/slant/internal/construct"
	"github.com/slant-nn/slant/internal/network"
	"github.com/slant-nn/slant/internal/prove"
)

// Uniform returns the slant-step construction: with the parts that Options.Pieces gives each output or that
// Options.Units allows, or with the fewest found that keep the tolerances. Its error is a *Failure.
func Uniform(ctx context.Context, targets []prove.Target, options Options) (*Outcome, error) {
	goals, tolerances := goalsOf(targets), options.Tolerances
	if tolerances == nil {
		tolerances = make([]prove.Tolerance, len(goals))
	}
	build := func(parts int) (*Outcome, error) {
		net := construct.Uniform(targets, parts, options.Precision)
		proofs, err := proveAll(ctx, goals, net, tolerances, &options)
		return &Outcome{Network: net, Proofs: proofs, Pieces: parts * len(goals)}, err
	}
	var (
		outcome *Outcome
		err     error
	)
	switch {
	case options.Pieces > 0:
		outcome, err = build(options.Pieces)
	case options.Units > 0:
		outcome, err = build(UniformParts(options.Units, len(goals)))
	default:
		outcome, err = fewestParts(ctx, goals, tolerances, build)
	}
	if err != nil {
		return nil, err
	}
	outcome.PiecesLowerBound = lowerBound(ctx, goals, outcome, &options)
	return outcome, nil
}

// UniformParts is the most parts that so many units give each output.
func UniformParts(units, outputs int) int { return (units/outputs - 1) / 2 }

// fewestParts doubles the parts until they suffice, and then bisects.
func fewestParts(ctx context.Context, goals []goal, tolerances []prove.Tolerance, build func(parts int) (*Outcome, error)) (*Outcome, error) {
	most := UniformParts(network.MaxUnits, len(goals))
	for i, g := range goals { // what stops the best line stops this one too, and is found sooner
		if err := g.source.Refine(ctx, tolerances[i], most); err != nil {
			return nil, &Failure{i, err}
		}
	}
	tooFew, enough := 0, 1
	best, err := build(enough)
	for ; err != nil; best, err = build(enough) {
		failure, _ := errors.AsType[*Failure](err)
		unproven, _ := errors.AsType[*Unproven](err)
		if !worthRetrying(err) || unproven.Verdict == prove.RoundsTooFar && unproven.Rounding > unproven.Bound/2 {
			return nil, err
		}
		if enough == most {
			return nil, &Failure{failure.Output, &construct.TooMany{Reached: unproven.Trouble.At[0]}}
		}
		tooFew, enough = enough, min(2*enough, most)
	}
	for enough-tooFew > 1 && ctx.Err() == nil {
		middle := (tooFew + enough) / 2
		if outcome, err := build(middle); err == nil {
			best, enough = outcome, middle
		} else {
			tooFew = middle
		}
	}
	best.Hurried = ctx.Err() != nil
	return best, nil
}
