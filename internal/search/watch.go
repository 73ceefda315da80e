package search

import (
	"context"
	"time"

	"github.com/slant-nn/slant/internal/search/multivariate"
)

// watching is what a search keeps for a caller who watches it. It may go by the clock, since it changes no result.
type watching struct {
	began time.Time
	spent time.Duration // on proofs for the watcher alone
	shown int           // the units of the last network shown, or 0
}

// show gives the watcher a fit that is about to be pruned, if it is proven, or can be without doubling the search's time.
func (s *shallowSearch) show(ctx context.Context, fit *multivariate.Fit) {
	const leastAllowed = 300 * time.Millisecond
	if s.options.watch == nil || s.options.stated == nil || fit.Units() <= 1 || s.shown > 0 && fit.Units() >= s.shown {
		return
	}
	outcome, start := s.inHand, time.Now()
	if outcome == nil || outcome.Network.Units() != fit.Units() {
		limited, cancel := context.WithTimeout(ctx, leastAllowed+start.Sub(s.began)-2*s.spent)
		defer cancel()
		outcome = s.check(limited, s.layer.Network(fit), s.options.Tolerances)
		s.spent += time.Since(start)
	}
	if outcome.proven() && outcome.Proof != nil {
		s.shown = fit.Units()
		s.options.watch(outcome)
	}
}
