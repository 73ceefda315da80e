package search

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/slant-nn/slant/internal/basis"
	"github.com/slant-nn/slant/internal/network"
	"github.com/slant-nn/slant/internal/parallel"
	"github.com/slant-nn/slant/internal/prove"
)

const (
	// Least squares takes time in the cube of the units: seconds, at this many.
	maxSpacedUnits = 1000
	// The work of one refinement, in about milliseconds.
	spacedWork = 40
	// Levelling a least-squares fit lowers its worst error by up to about this factor.
	levellingGain = 3
)

// Spaced returns a network of one input and one hidden layer of any activation, in the max norm: with the
// fewest units found for Options.Tolerances, or the least error found for Options.Units. Its error is a *Failure.
func Spaced(ctx context.Context, problem *prove.Problem, options Options) (*Outcome, error) {
	t, cancel := newTrials(ctx, problem, &options, prove.Worst)
	defer cancel()
	switch halves, straight := basis.HalvesOf(options.Activation); {
	case straight && halves.Jumps():
		return t.stairs(halves)
	case straight && problem.Where == nil:
		return t.hinges(halves)
	}
	s := &spacedSearch{trials: t, random: rand.New(rand.NewPCG(options.Seed, 1)), goal: 0.995}
	tolerances := options.Tolerances
	if tolerances == nil {
		tolerances = t.alike(prove.Tolerance{Absolute: basis.Size(t.late, problem)})
	}
	s.target = basis.NewTarget(problem, tolerances, options.Activation, options.Precision)
	if options.Tolerances == nil {
		return s.leastError(tolerances[0].Absolute)
	}
	return s.fewestUnits()
}

// trials puts the networks of a search before a prover.
type trials struct {
	ctx      context.Context
	optional context.Context // ends the work that only improves a result
	late     context.Context // ends all but the last proof
	problem  *prove.Problem
	options  *Options
	prover   func(context.Context, *prove.Problem, *network.Network, []prove.Tolerance, prove.Options) []prove.Result
}

func newTrials(ctx context.Context, problem *prove.Problem, options *Options,
	prover func(context.Context, *prove.Problem, *network.Network, []prove.Tolerance, prove.Options) []prove.Result,
) (*trials, context.CancelFunc) {
	optional, cancel := leavingTime(ctx)
	t := &trials{ctx, optional, ctx, problem, options, prover}
	options.report("searching", -1)
	deadline, limited := ctx.Deadline()
	if !limited {
		return t, cancel
	}
	late, cancelLate := context.WithTimeout(ctx, time.Until(deadline)/4*3)
	t.late = late
	return t, func() { cancel(); cancelLate() }
}

func (t *trials) alike(tolerance prove.Tolerance) []prove.Tolerance {
	return slices.Repeat([]prove.Tolerance{tolerance}, len(t.problem.Formulas))
}

// prove returns a network's proofs, and whether all hold. Nil tolerances ask only for a bound.
func (t *trials) prove(net *network.Network, tolerances []prove.Tolerance) (outcome *Outcome, proven bool) {
	if net == nil || net.Validate() != nil {
		return nil, false
	}
	if tolerances == nil {
		tolerances = t.alike(prove.Tolerance{})
	}
	proofs := t.prover(t.ctx, t.problem, net, tolerances, t.options.proofOptions())
	t.options.report("searching", -1)
	return &Outcome{Network: net, Proofs: proofs}, prove.Join(proofs).Verdict == prove.Proved
}

// bounded returns a network with a finite bound, however loose for want of time, or nil.
func (t *trials) bounded(net *network.Network) *Outcome {
	outcome, _ := t.prove(net, nil)
	if outcome == nil || !(prove.Join(outcome.Proofs).Bound <= math.MaxFloat64) {
		return nil
	}
	for i := range outcome.Proofs {
		outcome.Proofs[i].Verdict = prove.Proved
	}
	return outcome
}

// finish returns the outcome, or without one a failure that has nothing to show.
func (t *trials) finish(outcome *Outcome) (*Outcome, error) {
	if outcome == nil {
		return nil, t.fallShort(nil)
	}
	outcome.Hurried = t.optional.Err() != nil
	return outcome, nil
}

// fallShort returns the failure whose best network is the one given, which may be nil.
func (t *trials) fallShort(net *network.Network) error {
	failure, best := &Failure{}, t.bounded(net)
	if best != nil {
		best.Hurried = t.optional.Err() != nil
		for i, tolerance := range slices.Backward(t.options.Tolerances) {
			if best.Proofs[i].Bound > tolerance.Absolute {
				failure.Output = i
			}
		}
	}
	failure.Cause = &Shortfall{Best: best}
	return failure
}

// toSide moves a network's outputs by their bounds to the side that Options.Side asks for. It may return nil.
func (t *trials) toSide(centred *Outcome) *Outcome {
	if centred == nil || t.options.Side == prove.Either {
		return centred
	}
	for _, spare := range []float64{1.001, 1.05, 2} {
		net, tolerances := &network.Network{Precision: t.options.Precision, Layers: slices.Clone(centred.Network.Layers)}, t.alike(prove.Tolerance{})
		last := &net.Layers[len(net.Layers)-1]
		last.Bias = slices.Clone(last.Bias)
		for k, proof := range centred.Proofs {
			shift := spare*proof.Bound + 2*net.Precision.Roundoff()*math.Abs(last.Bias[k])
			last.Bias[k] = net.Precision.Round(last.Bias[k] + float64(t.options.Side)*shift)
			tolerances[k] = prove.Tolerance{Absolute: 3 * shift, Side: t.options.Side}
		}
		if outcome, proven := t.prove(net, tolerances); proven {
			return outcome
		}
	}
	return nil
}

// spacedSearch grows a fit. At each size it keeps the better of the last fit with units added, and regularly spaced units.
type spacedSearch struct {
	*trials
	target  *basis.Target
	random  *rand.Rand
	layouts []basis.Layout
	goal    float64 // the estimated error at which a proof is tried

	cells      int
	last, best *basis.Fit
	milestone  *basis.Fit // the last fit that gained much on the one before
}

func (s *spacedSearch) effort(work float64, from *basis.Fit) basis.Effort {
	e := basis.Effort{Work: work, Goal: s.goal, Level: max(s.goal, 1e-3)}
	if from != nil {
		e.Level = max(s.goal, from.Error/10)
	}
	if s.optional.Err() != nil || s.options.Roughly {
		e.Work /= 8
	}
	return e
}

// betterOf runs two searches side by side.
func (s *spacedSearch) betterOf(first, second func() *basis.Fit) *basis.Fit {
	var fits [2]*basis.Fit
	parallel.For(parallel.Threads(s.options.Threads), 2, func(_, i int) { fits[i] = []func() *basis.Fit{first, second}[i]() })
	return basis.Better(fits[0], fits[1])
}

// grow moves on to n units, and reports whether still more may help.
func (s *spacedSearch) grow(n int, work float64) bool {
	e := s.effort(work, s.best)
	fit := s.betterOf(
		func() *basis.Fit { return s.target.Grow(s.late, s.last, n, s.random, e) },
		func() (spaced *basis.Fit) {
			spaced, s.layouts = s.target.Spaced(s.late, n, s.layouts, e)
			return spaced
		})
	if fit != nil {
		s.last, s.best = fit, basis.Better(s.best, fit)
		if s.milestone == nil || fit.Error < 0.7*s.milestone.Error {
			s.milestone = fit
		}
	}
	if s.best == nil {
		return n < 16 && s.late.Err() == nil
	}
	patience := 2*s.milestone.Units() + 8
	if s.best.Rounding < s.best.Error/10 { // a wave gains nothing until there are units for all of it
		patience += 2 * s.cells
	}
	return n < min(patience, maxSpacedUnits) && s.late.Err() == nil
}

// nextSize takes longer strides while the end is far off.
func nextSize(n int, far bool) int {
	if far || n > 100 {
		return min(n+max(n/3, 1), maxSpacedUnits)
	}
	return n + max(n/6, 1)
}

func (s *spacedSearch) fewestUnits() (*Outcome, error) {
	s.cells = s.target.Survey(s.late, 1)
	for n, tooFew := 1, 0; ; n, tooFew = nextSize(n, s.best == nil || s.best.Error > 300), n {
		hopeful := s.grow(n, spacedWork)
		if s.last != nil && s.last.Units() == n {
			if fit, outcome := s.attempt(s.late, s.last); outcome != nil {
				return s.finish(s.shrink(fit, outcome, tooFew))
			}
		}
		if !hopeful {
			break
		}
	}
	if s.best == nil {
		return s.finish(nil)
	}
	best := s.target.Level(s.late, s.best, s.effort(2*spacedWork, s.best))
	if outcome, proven := s.prove(s.target.Network(best), s.options.Tolerances); proven { // the estimate of rounding was too high
		return s.finish(outcome)
	}
	return nil, s.fallShort(s.target.Network(best))
}

// attempt levels a fit until it is proven, and learns from each proof that fails. Without a proof it returns nil.
func (s *spacedSearch) attempt(ctx context.Context, fit *basis.Fit) (*basis.Fit, *Outcome) {
	const maxProofs = 4
	for round := 0; round < maxProofs && fit != nil && fit.Error < levellingGain && ctx.Err() == nil; round++ {
		e := s.effort(2*spacedWork, fit)
		if e.Goal -= 0.02 * float64(round*round); round > 0 || fit.Error > e.Goal {
			fit = s.target.Level(ctx, fit, e)
		}
		if fit.Error > s.goal {
			break
		}
		outcome, proven := s.prove(s.target.Network(fit), s.options.Tolerances)
		if proven {
			return fit, outcome
		}
		if outcome == nil {
			break
		}
		trouble := prove.Join(outcome.Proofs)
		s.target.Mind(trouble.Trouble.At[0])
		if trouble.Verdict != prove.Refuted && fit.Rounding > 0.01 {
			s.target.Caution *= 1.4
		}
	}
	return nil, nil
}

// shrink takes units away from a proven fit for as long as the rest can make up for them.
func (s *spacedSearch) shrink(fit *basis.Fit, outcome *Outcome, tooFew int) *Outcome {
	const maxAttempts, maxFailures, maxPruned = 20, 2, 150
	stride, failures := max((fit.Units()-tooFew)/2, 1), 0
	for range maxAttempts {
		n, e := fit.Units()-stride, s.effort(2*spacedWork, fit)
		if n < 1 || failures == maxFailures || stride < n/100 || s.optional.Err() != nil {
			break
		}
		smaller := s.betterOf(
			func() *basis.Fit { return s.target.Shrink(s.optional, fit, n, 2*failures, e) },
			func() *basis.Fit {
				if n > maxPruned || stride > 1 {
					spaced, _ := s.target.Spaced(s.optional, n, s.layouts, e)
					return spaced
				}
				return s.target.Shrink(s.optional, fit, n, 2*failures+1, e)
			})
		if smaller, proven := s.attempt(s.optional, smaller); proven != nil {
			if fit, outcome, failures = smaller, proven, 0; fit.Error < 0.5 {
				stride = min(2*stride, max(n/4, 1))
			}
		} else if stride > 1 {
			stride /= 2
		} else {
			failures++
		}
	}
	return outcome
}

// leastError measures errors in multiples of the target's size.
func (s *spacedSearch) leastError(size float64) (*Outcome, error) {
	const exchanges, maxProofs = 4, 3
	units, level := min(s.options.Units, maxSpacedUnits), 1e-2
	s.goal = s.options.Precision.Roundoff()
	for n := 1; ; n = min(nextSize(n, 2*n < units), units) {
		s.cells = s.target.Survey(s.late, level)
		if hopeful := s.grow(n, spacedWork); n == units || !hopeful {
			break
		}
		if s.best != nil {
			level = min(level, s.best.Error/10)
		}
	}
	if s.best == nil {
		return s.finish(nil)
	}
	fit := s.best
	for i := 0; i < exchanges && fit.Units() < 100 && fit.Rounding < fit.Error/4 && !s.options.Roughly; i++ {
		e, n := s.effort(2*spacedWork, fit), fit.Units()
		if more := s.target.Grow(s.optional, fit, n+1+i%2, s.random, e); more != nil {
			fit = basis.Better(fit, s.betterOf(
				func() *basis.Fit { return s.target.Shrink(s.optional, more, min(n, units), 0, e) },
				func() *basis.Fit { return s.target.Shrink(s.optional, more, min(n, units), 1, e) }))
		}
	}
	var best *Outcome
	for range maxProofs {
		fit = s.target.Level(s.late, fit, s.effort(6*spacedWork, fit))
		outcome := s.bounded(s.target.Network(fit))
		if outcome == nil {
			break
		}
		proof := prove.Join(outcome.Proofs)
		if best == nil || proof.Bound < prove.Join(best.Proofs).Bound {
			best = outcome
		}
		if proof.Worst.Error < 1.03*size*fit.Error || s.optional.Err() != nil {
			break
		}
		s.target.Mind(proof.Worst.At[0])
	}
	return s.finish(s.toSide(best))
}
