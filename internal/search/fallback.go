package search

import (
	"context"

	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// A deep network is tried in place of one layer once that has had so many rounds of boxes in its proof,
// or a share of them with next to none of the domain settled. Neither the threads nor the clock change this count.
const patientRounds, stalledRounds, stalledShare = 150, 20, 1e-3

// fallback is a deep network that is built when one layer first looks hopeless.
type fallback struct {
	build   func() (*Outcome, error)
	outcome *Outcome
	err     error
}

// ready builds the network if that has not been tried, and reports whether it has several layers and is proven.
func (f *fallback) ready() bool {
	if f != nil && f.outcome == nil && f.err == nil {
		f.outcome, f.err = f.build()
	}
	return f.taken()
}

func (f *fallback) taken() bool {
	return f != nil && f.err == nil && f.outcome != nil && len(f.outcome.Parts.List) > 0
}

// checkOrFallBack stops a first proof that drags on, as along a kink across the inputs, if going deep works.
func (s *shallowSearch) checkOrFallBack(ctx context.Context, net *network.Chain, within []prover.Tolerance) *Outcome {
	if s.options.fallback == nil || s.inHand != nil {
		return s.check(ctx, net, within)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	counting, options, rounds, stalled := *s.trials, *s.options, 0, 0
	counting.options, options.Progress = &options, func(stage string, share float64) {
		s.options.report(stage, share)
		if rounds++; share < 0 {
			return
		} else if stalled++; share >= stalledShare {
			stalled = 0
		}
		if (rounds >= patientRounds*len(within) || stalled >= stalledRounds) && s.options.fallback.ready() {
			stop()
		}
	}
	return counting.check(ctx, net, within)
}
