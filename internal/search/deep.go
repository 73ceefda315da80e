package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/compute/vector"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search/construct"
	"github.com/slant-nn/slant/internal/search/deep"
)

// ErrNoRoom is returned when a relative tolerance alone allows a deep network no error somewhere.
var ErrNoRoom = fault.Errorf("a deep network has one absolute error, and the formula may come so close to 0 "+
	"that a relative tolerance allows none").Advisef(addAbsolute, option.Tolerance)

// Deep returns a ReLU network that follows the structure of the problem's formulas, proven by parts on the whole box.
// It reads Options.Tolerances or Options.Units. Where rounding stops it, the cause of its *Failure is a *Shortfall.
func Deep(ctx context.Context, problem *prover.Problem, options Options) (*Outcome, error) {
	options.report("studying the formula's parts", -1)
	fine, most := deep.HasFinerSteps(problem), network.MaxUnits
	outcome, err := deepFrom(ctx, problem, fine, most, &options)
	if fine { // Merged chains win where their lines are short.
		if err == nil {
			most = 2 * outcome.Network.Units()
		}
		coarse, coarseErr := deepFrom(ctx, problem, false, most, &options)
		if coarseErr == nil && (err != nil || coarse.beats(outcome, &options)) {
			outcome, err = coarse, nil
		}
	}
	if err != nil {
		return nil, &Failure{Cause: err}
	}
	for i, found := range prover.Climb(ctx, problem, outcome.Network, make([]prover.Tolerance, len(problem.Formulas))) {
		outcome.Results[i].Worst = found.Worst
	}
	return outcome, nil
}

func deepFrom(ctx context.Context, problem *prover.Problem, fine bool, mostUnits int, options *Options) (*Outcome, error) {
	planner, err := deep.NewPlanner(ctx, problem, fine, findLine, options.Threads)
	if err != nil {
		return nil, err
	}
	if planner.MostUnits = mostUnits; options.forEpigraph() {
		planner.OnlyLines()
	} else if options.LP != nil && options.Tolerances != nil {
		planner.CountBinaries()
	}
	s := &deepSearch{planner: planner, problem: problem, options: options, stray: 2048 * options.Precision.Roundoff()}
	if options.Tolerances == nil {
		planner.MostUnits = 4 * options.Units
		return s.leastError(ctx)
	}
	return s.fewestUnits(ctx)
}

func findLine(ctx context.Context, target prover.Target, tolerance float64, pieces int) (*network.Chain, float64, error) {
	options := Options{Pieces: pieces, Roughly: true, Threads: 1}
	if tolerance > 0 {
		options.Tolerances = []prover.Tolerance{{Absolute: tolerance}}
	}
	outcome, err := Optimal(ctx, []prover.Target{target}, options)
	if err != nil {
		return nil, 0, err
	}
	return outcome.Network, outcome.Results[0].Bound, nil
}

type deepSearch struct {
	planner *deep.Planner
	problem *prover.Problem
	options *Options
	stray   float64
}

// proven builds a network whose errors, rounding apart, are within a share of the given ones. To stay on one side,
// it is moved by those errors. Its proof need not keep the tolerances.
func (s *deepSearch) proven(
	ctx context.Context, allowed []float64, share float64, tolerances []prover.Tolerance,
) (*Outcome, error) {
	aims, shifts := vector.Scaled(share, allowed), vector.Scaled(float64(s.options.Side), allowed)
	for {
		s.options.report("sharing out the tolerance", -1)
		if err := s.planner.Plan(ctx, aims, s.stray); err != nil {
			return nil, err
		}
		net, parts := s.planner.Build(s.options.Precision, aims, shifts)
		if net.Units() > network.MaxUnits {
			return nil, &construct.TooMany{Estimate: float64(net.Units())}
		}
		if net.Validate() != nil {
			return nil, &Shortfall{}
		}
		s.options.report("proving the parts", -1)
		outcome, err := s.tryParts(ctx, net, parts, tolerances)
		if err == nil {
			return outcome, nil
		}
		if s.stray *= 16; !errors.Is(err, prover.ErrStrays) || s.stray > 1 {
			return nil, cmp.Or(ctx.Err(), error(&Shortfall{}))
		}
	}
}

func (s *deepSearch) tryParts(
	ctx context.Context, net *network.Chain, parts *model.Parts, aims []prover.Tolerance,
) (*Outcome, error) {
	if s.options.stated == nil {
		results, err := prover.ByParts(ctx, s.problem, net, parts, aims, s.options.proofOptions())
		return &Outcome{Network: net, Parts: parts, Results: results}, err
	}
	found, err := s.options.stated.TryParts(ctx, net, parts, aims, s.options.proofOptions())
	return &Outcome{Network: net, Parts: parts, Results: found.Results, Proof: found.Proof}, err
}

func (s *deepSearch) fewestUnits(ctx context.Context) (*Outcome, error) {
	const maxRounds = 5
	var allowed []float64
	for i, span := range s.planner.Ranges() {
		tolerance := s.options.Tolerances[i]
		room := (tolerance.Allowed(1, span.Abs()).Lo + tolerance.Allowed(-1, span.Abs()).Lo) / 2
		if allowed = append(allowed, room); room == 0 {
			return nil, ErrNoRoom
		}
	}
	var best *Outcome
	for round, share := 0, 0.9999; round < maxRounds; round++ {
		outcome, err := s.proven(ctx, allowed, share, s.options.Tolerances)
		if err != nil && best == nil {
			return nil, err
		} else if err != nil {
			break
		}
		if outcome.proven() {
			return outcome, nil
		}
		best = tighter(best, outcome)
		rounding := 0.0
		for i, proof := range outcome.Results {
			rounding = max(rounding, proof.Rounding/allowed[i])
		}
		if share = min(1-1.2*rounding, 0.95*share); share <= 0 {
			if share = 0.1; rounding > 1 {
				break
			}
		}
	}
	return nil, &Shortfall{Best: best}
}

// leastError bisects on one error for all outputs.
func (s *deepSearch) leastError(ctx context.Context) (*Outcome, error) {
	optional, cancel := leavingTime(ctx)
	defer cancel()
	outputs, size, width := len(s.problem.Formulas), 0x1p-800, 0x1p-800
	for _, span := range s.planner.Ranges() {
		size, width = max(size, span.Mag()), max(width, span.Width())
	}
	fits := func(ctx context.Context, bound float64) (*Outcome, bool) {
		tolerances := make([]prover.Tolerance, outputs)
		if s.options.Side != prover.Either {
			tolerances = slices.Repeat([]prover.Tolerance{{Absolute: 4 * bound, Side: s.options.Side}}, outputs)
		}
		outcome, err := s.proven(ctx, slices.Repeat([]float64{bound}, outputs), 0.99, tolerances)
		return outcome, err == nil && outcome.Network.Units() <= s.options.Units && outcome.proven()
	}
	best, found := fits(ctx, width)
	if !found {
		return nil, cmp.Or(ctx.Err(), error(&Shortfall{Best: best}))
	}
	floor := size * s.options.Precision.Roundoff()
	for reached, failed := width, 0.0; reached > max(1.05*failed, floor) && optional.Err() == nil; {
		bound := max(math.Sqrt(reached)*math.Sqrt(failed), reached/16)
		if outcome, found := fits(optional, bound); found && outcome.bound() <= max(2*bound, best.bound()) {
			if reached = bound; outcome.beats(best, s.options) {
				best = outcome
			}
		} else {
			failed = bound
		}
	}
	best.Hurried = optional.Err() != nil
	return best, nil
}
