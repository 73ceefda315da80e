package search

import (
	"context"
	"math"
	"time"

	"github.com/slant-nn/slant/internal/base/deadline"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search/multivariate"
	"github.com/slant-nn/slant/internal/search/sizing"
)

// Shallow searches for one hidden layer of any activation, for any number of inputs and outputs, in the problem's norm.
// It reads Options.Tolerances or Options.Units. Its error is a *Failure whose cause is a *Shortfall.
func Shallow(ctx context.Context, problem *prover.Problem, options Options) (*Outcome, error) {
	t, cancel := newTrials(ctx, problem, &options, "searching")
	defer cancel()
	s := &shallowSearch{trials: t, watching: watching{began: time.Now()}, aim: firstAim(problem),
		wider: map[*multivariate.Fit]int{}}
	if !s.survey(ctx) {
		return nil, &Failure{Cause: &Shortfall{}}
	}
	if options.Tolerances == nil {
		return s.leastError()
	}
	result := sizing.Fewest(ctx, s, sizing.Policy{ProveFirst: s.provesFirst(), Reserve: 0.5})
	if !result.Proven && (s.outgrown(result.Fit) || options.fallback.taken() ||
		result.Fit.Error > 1 && options.fallback.ready()) {
		return nil, &Failure{Cause: &Shortfall{}}
	} else if !result.Proven {
		return s.shortfall(result.Fit)
	}
	s.inHand.Hurried = result.Hurried
	return s.inHand, nil
}

// provesFirst reports whether to prove a grown layer before pruning it. Smooth units in several inputs wait: growth
// that has stalled leaves steep ones, which pruning drops, and which can make a proof a hundred times as long.
// Where rounding or an integral matters, though, only a proof tells what to aim for.
func (s *shallowSearch) provesFirst() bool {
	o := s.options
	return o.Activation == network.ReLU || o.Activation == network.Step || len(s.problem.Box) == 1 ||
		s.problem.Norm > 0 || o.Precision != network.Float64
}

// firstAim is the share of the tolerance that sampled errors may use. The rest eases the proof,
// and is for what samples miss: more in more inputs, and more still of an integral.
func firstAim(problem *prover.Problem) float64 {
	inputs := len(problem.Box)
	aim := 0.993 - 0.012*float64(min(max(inputs-2, 0), 4))
	if problem.Norm > 0 && inputs > 1 {
		aim -= 0.04
	}
	return aim
}

type shallowSearch struct {
	*trials
	watching
	layer   *multivariate.Search
	aim     float64
	refused int      // proofs that failed since one held
	inHand  *Outcome // the last that held

	wider map[*multivariate.Fit]int // for each pruned fit, the units of the one that it came from
}

// survey starts the search on samples, and reports whether it found any.
func (s *shallowSearch) survey(ctx context.Context) bool {
	p, o, tolerances := s.problem, s.options, s.options.Tolerances
	if tolerances == nil {
		tolerances = s.forEach(prover.Tolerance{Absolute: 1})
	}
	settings := multivariate.Settings{Activation: o.Activation, Precision: o.Precision, Seed: o.Seed, Threads: o.Threads,
		Progress: func(units int) { o.report("trying "+words.Count(units, "unit"), -1) }}
	if s.layer = multivariate.New(p, tolerances, nil, settings); s.layer == nil {
		// The set is too thin for sampling, but the prover names a point of it when it refutes a network.
		absurd := network.NewDense(len(p.Box), p.Outputs(), network.Identity)
		absurd.Bias[0] = 0x1p100
		net, within := &network.Chain{Layers: []network.Layer{absurd}}, s.forEach(prover.Tolerance{Absolute: 1})
		refutation := prover.Worst(ctx, p, net, within, prover.Options{Threads: o.Threads, VerdictOnly: true})[0]
		if refutation.Verdict == prover.Refuted {
			s.layer = multivariate.New(p, tolerances, [][]float64{refutation.Trouble.At}, settings)
		}
	}
	return s.layer != nil
}

func (s *shallowSearch) leastError() (*Outcome, error) {
	fit := s.layer.Least(s.optional, s.options.Units, s.options.Roughly)
	return s.tightest(func(peaks [][]float64) (*network.Chain, float64) {
		for _, x := range peaks {
			s.layer.AddSample(x)
		}
		if peaks != nil {
			fit = s.layer.Level(s.optional, fit, 0)
		}
		return s.layer.Network(fit), fit.Error
	})
}

// Past this many refused proofs, or below this aim, samples and the prover are not going to agree.
const maxRefused, leastAim = 40, 0.02

func (s *shallowSearch) stuck() bool {
	return s.refused >= maxRefused || s.aim < leastAim || s.options.fallback.taken()
}

func (s *shallowSearch) outgrown(fit *multivariate.Fit) bool {
	return s.options.mostUnits > 0 && fit.Units() > s.options.mostUnits
}

// Grow starts with no hidden layer, and leaves half of the time for what follows.
func (s *shallowSearch) Grow(_ context.Context, fit *multivariate.Fit) (*multivariate.Fit, bool) {
	switch {
	case fit == nil:
		return s.layer.Affine(s.optional, s.aim), true
	case s.stuck() || s.optional.Err() != nil:
		return fit, false
	}
	fit = s.layer.Grow(s.optional, fit, s.aim)
	return fit, fit.Error <= s.aim && !s.outgrown(fit)
}

func (s *shallowSearch) Prune(ctx context.Context, fit *multivariate.Fit) (*multivariate.Fit, bool) {
	s.show(ctx, fit)
	fewer := s.layer.Shrink(ctx, fit, s.aim)
	s.wider[fewer] = fit.Units()
	return fewer, fewer != nil
}

// Certify widens a pruned fit that cannot be proven, since the next in line may be much wider.
func (s *shallowSearch) Certify(ctx context.Context, fit *multivariate.Fit) (*multivariate.Fit, bool) {
	most := s.wider[fit] - 1
	fit, proven := s.prove(ctx, fit)
	for !proven && !s.stuck() {
		mended := s.layer.Mend(ctx, fit, s.aim, most)
		if mended == nil {
			break
		}
		fit, proven = s.prove(ctx, mended)
	}
	return fit, proven
}

// prove levels a fit again wherever the prover objects, until it is proven or misses the aim.
func (s *shallowSearch) prove(ctx context.Context, fit *multivariate.Fit) (*multivariate.Fit, bool) {
	mending := s.optional
	if s.inHand != nil {
		if mending = ctx; s.stuck() || ctx.Err() != nil {
			return fit, false
		}
	}
	if fit.Error > s.aim && !math.IsInf(fit.Error, 1) {
		fit = s.layer.Level(mending, fit, s.aim)
	}
	for fit.Error <= s.aim {
		outcome := s.checkOrFallBack(ctx, s.layer.Network(fit), s.options.Tolerances)
		if outcome.proven() {
			s.inHand, s.refused = outcome, 0
			return fit, true
		}
		if s.learn(fit, outcome.Results); s.stuck() || mending.Err() != nil {
			break
		}
		fit = s.layer.Level(mending, fit, s.aim)
	}
	return fit, false
}

// learn takes from failed proofs where to look, and how much room to leave.
func (s *shallowSearch) learn(fit *multivariate.Fit, results []prover.Result) {
	s.refused++
	aim := s.aim
	for i, result := range results {
		if result.Verdict == prover.Proved {
			continue
		}
		s.culprit = i
		s.layer.AddSample(result.Trouble.At)
		s.layer.AddSample(result.Worst.At)
		allowed := s.options.Tolerances[i].Absolute
		switch {
		case result.Verdict == prover.OutOfTime:
			s.refused += maxRefused / 3
			aim = min(aim, 0.7*s.aim)
		case result.Verdict != prover.Refuted:
			s.layer.Tighten()
			s.refused += maxRefused / 10
			// More units round more, so smaller weights are tried before a much lower aim.
			room := firstAim(s.problem) - 1.1*result.Rounding/(allowed+s.options.Tolerances[i].Relative)
			aim = min(aim, max(min(0.97*fit.Error, room), 0.8*s.aim))
		case s.problem.Norm > 0:
			aim = min(aim, max(0.995*fit.Error*allowed/result.Bound, 0.8*s.aim))
		default:
			aim = min(aim, s.aim*(1-0.001*float64(s.refused)))
		}
	}
	s.aim = aim
}

// shortfall proves the closest fit, in a small part of the time that is left, since the caller may have another way.
func (s *shallowSearch) shortfall(closest *multivariate.Fit) (*Outcome, error) {
	hurried := s.optional.Err() != nil
	ctx, cancel := deadline.Leaving(s.ctx, 0.75)
	defer cancel()
	if closest.Units() > 0 && !hurried {
		levelling, cancel := leavingTime(ctx)
		defer cancel()
		closest = s.layer.Level(levelling, closest, 0)
	}
	best := s.bracket(ctx, s.layer.Network(closest))
	if s.keeps(best) { // though it missed the aim
		if outcome := s.check(ctx, best.Network, s.options.Tolerances); outcome.proven() {
			outcome.Hurried = hurried
			return outcome, nil
		}
	}
	return nil, s.shortOf(best, hurried || ctx.Err() != nil && (best == nil || s.keeps(best)))
}
