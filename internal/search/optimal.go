package search

import (
	"context"
	"math"
	"time"

	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search/construct"
)

// Past this many pieces, evening out the error or saving one unit gains less than a part in a thousand.
const maxPolishedPieces = 1000

// Past this many cells, as in a long table, the dozen further searches that those take cost seconds.
const maxPolishedCells = 100_000

// Optimal returns the network of the best piecewise-linear function for each target. Its error is a *Failure.
func Optimal(ctx context.Context, targets []prover.Target, options Options) (*Outcome, error) {
	return optimal(ctx, goalsOf(targets), &options)
}

func optimal(ctx context.Context, goals []goal, options *Options) (*Outcome, error) {
	const maxCaution = 1000
	// A little more is usually enough, and costs fewer pieces.
	for caution := 1.0; ; caution *= min(max(2, caution/2), 16) {
		s := &optimalSearch{ctx: ctx, options: options, goals: goals}
		for i, g := range goals {
			base := prover.Tolerance{Absolute: 1, Side: options.Side}
			if options.Tolerances != nil {
				base = options.Tolerances[i]
			}
			if options.curvatures != nil {
				g.curvature = options.curvatures[i]
			}
			s.fitters = append(s.fitters,
				&fitter{goal: g, base: base, precision: options.Precision, lookup: options.Lookup, caution: caution})
		}
		outcome, err := s.run()
		if caution >= maxCaution || !worthRetrying(err) {
			return outcome, err
		}
	}
}

type optimalSearch struct {
	ctx      context.Context
	optional context.Context // ends early
	options  *Options
	goals    []goal
	fitters  []*fitter
	bends    [][]prover.Bend // that force knots within the tolerances
}

func (s *optimalSearch) run() (*Outcome, error) {
	var cancel context.CancelFunc
	s.optional, cancel = leavingTime(s.ctx)
	defer cancel()
	s.options.report("searching", -1)
	find, tolerances := s.fewestPieces, s.options.Tolerances
	if tolerances == nil {
		find = s.leastError
	}
	drafts, err := find()
	if err != nil {
		return nil, err
	}

	hurried, lines := s.optional.Err() != nil, make([]construct.Line, len(drafts))
	for i, d := range drafts {
		if lines[i] = d.Line; s.options.Tolerances == nil {
			tolerances = append(tolerances, d.tolerance)
		}
	}
	net := construct.HingesWithin(lines, s.options.Precision, tolerances)
	outcome, err := proveAll(s.ctx, s.goals, net, tolerances, s.options)
	if err != nil {
		return nil, err
	}
	if piecesOf(lines) == len(lines) {
		net = construct.Affine(lines, s.options.Precision)
		if affine, err := proveAll(s.ctx, s.goals, net, tolerances, s.options); err == nil {
			outcome = affine
		}
	}
	if outcome.Hurried, outcome.Pieces, outcome.Bends = hurried, piecesOf(lines), s.bends; s.options.Tolerances == nil {
		outcome.findBends(s.ctx, s.goals, s.options)
	}
	return outcome, nil
}

// fewestPieces finds the fewest pieces, then the fewest units for those, then the least error for both.
func (s *optimalSearch) fewestPieces() ([]draft, error) {
	var drafts []draft
	left := network.MaxUnits
	for i, f := range s.fitters {
		bends, err := f.survey(s.ctx, left)
		if err != nil {
			return nil, &Failure{i, err}
		}
		found, err := f.attempt(s.ctx, 1, left, construct.NoneLevel)
		if err != nil {
			return nil, &Failure{i, err}
		}
		left = max(left-found.Pieces(), 1)
		s.bends = append(s.bends, bends)
		best := descent{fitters: []*fitter{f}, maxPieces: found.Pieces(), scale: 1, drafts: []draft{found}}
		if best.maxPieces <= maxPolishedPieces && f.source.Cells() <= maxPolishedCells {
			best.tryLevel(s.optional, best.maxPieces, false)
			best.descend(s.optional, min(1e-4*float64(best.maxPieces+5), 7e-3)) // each attempt costs more, and gains less
		}
		drafts = append(drafts, best.drafts...)
	}
	return drafts, nil
}

// leastError starts from a tolerance that one piece keeps.
func (s *optimalSearch) leastError() ([]draft, error) {
	best := descent{fitters: s.fitters, maxPieces: max(s.options.Units, s.options.Pieces)}
	scale := 0x1p-900
	for _, g := range s.goals {
		f, domain := g.target.NewCurve(), g.target.Domain.Inner
		scale = max(scale, f.At(domain.Lo).Mig(), f.At(domain.Mid()).Mig(), f.At(domain.Hi).Mig())
	}
	if scale == 0x1p-900 {
		scale = 1
	}
	for growth := 4.0; ; scale, growth = scale*growth, min(2*growth, 1e6) {
		err := best.try(s.ctx, scale)
		if err == nil {
			break
		}
		if s.ctx.Err() != nil || scale*growth > math.MaxFloat64/16 {
			return nil, err
		}
	}
	gap := 1e-5
	if s.options.Roughly {
		gap = 0.1
	} else if best.maxPieces > maxPolishedPieces {
		gap = min(float64(best.maxPieces)*1e-7, 1e-2) // each attempt costs more, and gains less
	}
	best.descend(s.optional, gap)
	if s.options.Units > 0 && len(s.fitters) == 1 && best.maxPieces <= maxPolishedPieces {
		if level := best; level.tryLevel(s.optional, best.maxPieces+1, true) {
			if level.descend(s.optional, gap); level.scale < best.scale {
				return level.drafts, nil
			}
		}
	}
	return best.drafts, nil
}

// QuickPieces is the most that Quick gives its piecewise-linear functions.
const QuickPieces = 20_000

// Quick returns about the most accurate piecewise-linear functions that a moment's search finds,
// whatever size or tolerance is asked for.
func Quick(ctx context.Context, targets []prover.Target, options Options) (*Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	options.Tolerances, options.Units, options.Pieces, options.Roughly, options.stated = nil, 0, QuickPieces, true, nil
	return Optimal(ctx, targets, options)
}

// withoutMargins returns the most accurate lines if they keep the tolerances, or nil. The search sets more
// aside for rounding than the prover needs, so a line from a wider tube may keep a tolerance that closes its own.
func withoutMargins(ctx context.Context, targets []prover.Target, options Options) *Outcome {
	best, err := Quick(ctx, targets, options)
	if err != nil {
		return nil
	}
	goals := goalsOf(targets)
	outcome, err := proveAll(ctx, goals, best.Network, options.Tolerances, &options)
	if err != nil {
		return nil
	}
	outcome.Pieces, outcome.Hurried = best.Pieces, best.Hurried
	outcome.findBends(ctx, goals, &options)
	return outcome
}
