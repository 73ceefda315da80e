package multivariate

import (
	"context"
	"math"
	"slices"
)

// Levelling a fit costs several times as much as drafting it, and the score of a draft foretells its Error to a few
// per cent. So shrinking goes from draft to draft while their scores pass a mark, and levels only the last.
// Fits of at most this many units are cheap, and too irregular to foretell, so each of them is levelled.
const eagerUnits = 12

const (
	hope     = 0.9 // a wide fit has more room between its samples, so narrower ones level better by this factor
	nearMiss = 1.1 // a draft within this factor of the mark is levelled too
)

// shrinking is what one call of Shrink leaves for the next.
type shrinking struct {
	last    *Fit    // what it returned
	until   float64 // the work at which shrinking ends
	stride  float64 // the share of the units to drop at once
	mark    float64 // the highest score that is taken to level within the aim
	ceiling float64 // on the mark, from drafts that did not
	settled bool    // no narrower draft has passed the mark
}

// Shrink returns a fit of fewer units whose Error is within aim, or nil if it finds none.
func (s *Search) Shrink(ctx context.Context, fit *Fit, aim float64) *Fit {
	if fit.Units() <= 1 || fit.Units() > s.mostUnits() || fit.built && fit.Units() > 2*fittedUnits*s.outputs() {
		return nil
	}
	if fit != s.last {
		s.shrinking = shrinking{until: s.work() + max(shrinkWork, 1.2*s.work()), stride: 0.1, ceiling: math.Inf(1)}
	}
	mark := min(s.markOf(fit, aim), s.ceiling)
	if s.settled && mark < nearMiss*s.mark {
		return nil
	}
	s.mark, s.settled = mark, false
	s.last = s.shrink(ctx, fit, aim)
	return s.last
}

func (s *Search) shrink(ctx context.Context, fit *Fit, aim float64) *Fit {
	drafts := []*Fit{fit} // ever narrower
	for passed := true; passed; {
		var fewer *Fit
		if fewer, passed = s.thin(ctx, drafts[len(drafts)-1], aim); passed && fewer.Error <= aim {
			return fewer
		}
		if passed || fewer != nil && fewer.score < nearMiss*s.mark {
			drafts = append(drafts, fewer)
		}
	}
	s.settled, drafts = true, drafts[1:]
	for len(drafts) > 0 && ctx.Err() == nil {
		tried := drafts[max(len(drafts)-lanes, 0):]
		if !near(tried[0].Units(), tried[len(tried)-1]) {
			tried = tried[1:]
		}
		// Levelling is random, so a lone draft is worth a try in each lane.
		levelled := s.each(lanes, fit.layer, tried[0].Units(), func(w *worker, lane int) *Fit {
			return w.level(ctx, tried[lane%len(tried)], aim)
		})
		for _, narrowest := range slices.Backward(levelled) {
			if narrowest.Error <= aim {
				return narrowest
			}
			s.ceiling = min(s.ceiling, narrowest.score*min(max(aim/narrowest.floor, 0.7), 0.99))
		}
		drafts = slices.DeleteFunc(drafts[:len(drafts)-len(tried)], func(draft *Fit) bool { return draft.score > s.ceiling })
		wider := fit.Units()
		if len(drafts) > 0 {
			wider = drafts[len(drafts)-1].Units()
		}
		// A draft that is a little wider costs less than mending does, and is likelier to hold.
		if !near(wider, tried[0]) || len(drafts) == 0 {
			if mended := s.Mend(ctx, levelled[0], aim, wider-1); mended != nil {
				return mended
			}
		}
	}
	return nil
}

// near reports whether so many units are little more than a fit has.
func near(units int, fit *Fit) bool { return units <= fit.Units()+max(fit.Units()/20, 1) }

// markOf returns the score at which a levelled fit would just keep the aim. Levelling that stopped early, with room
// to spare, shows too low a floor, so the usual ratio of floor to score serves as the least.
func (s *Search) markOf(fit *Fit, aim float64) float64 {
	usual := 1.45
	if creased(s.Activation) {
		usual = 1.76
	}
	return max(aim/max(hope*fit.floor/fit.score, usual), fit.score)
}

// Mend adds units to a fit that has just missed the aim, up to most. It returns nil if that does not bring it within.
func (s *Search) Mend(ctx context.Context, fit *Fit, aim float64, most int) *Fit {
	for tries := 0; fit.Units() < min(most, s.mostUnits()) && !fit.affine && ctx.Err() == nil; tries++ {
		needed := float64(fit.Units()) * math.Pow(min(max(fit.floor/aim, 1), 1.3), 1/s.order())
		units, from := min(int(needed)+1+tries/2, most), fit
		if from.power > 0 && from.Units() > eagerUnits && tries < 3 && from.floor < nearMiss*aim {
			// Drafting anew would lose more of what levelling has won than a unit gains.
			fit = best(aim, s.each(lanes, from.layer, units, func(w *worker, _ int) *Fit {
				return w.level(ctx, w.patch(from, units), aim)
			})...)
		} else {
			fit = s.attempt(ctx, from, units, aim, aim, s.pace())
		}
		if fit.Error <= aim {
			return fit
		}
	}
	return nil
}

// thin returns a fit of fewer units that is within aim or passes the mark.
// Failing that, it returns the best draft of one unit fewer, if it made any.
func (s *Search) thin(ctx context.Context, fit *Fit, aim float64) (fewer *Fit, passed bool) {
	if fit.Units() <= 1 {
		return nil, false
	}
	spent := func() bool { return ctx.Err() != nil || s.work() > s.until }
	// In more inputs, smooth errors peak in corners that a score hardly sees.
	foretold := (creased(s.Activation) || s.inputs() <= 2) && s.Norm == 0 && !fit.built
	drafting := func(units int) bool { return foretold && units > eagerUnits }
	// try returns an attempt, and how many times too large its error seems.
	try := func(from *Fit, units int) (*Fit, float64) {
		if drafting(units) {
			draft := s.attempt(ctx, from, units, 0, 0, s.pace())
			return draft, draft.score / s.mark
		}
		levelled := s.attempt(ctx, from, units, aim, aim, s.pace())
		if levelled.Error <= aim {
			return levelled, 0
		}
		return levelled, max(levelled.floor/aim, 1.01)
	}
	used := fit.score / s.mark
	if fit.Error <= aim {
		used = 1.1 * fit.floor / aim
	}
	spare := 1 - math.Pow(min(used, 1), 1/s.order())
	dropped := min(int(max(spare, s.stride)*float64(fit.Units())), fit.Units()/4)
	// The lanes of a draft would drop much the same units, so each takes a size of its own.
	for ; dropped > 1 && drafting(fit.Units()-dropped) && !spent(); dropped, s.stride = dropped/4, s.stride/4 {
		for lane, fewer := range s.each(lanes, fit.layer, fit.Units()-dropped, func(w *worker, lane int) *Fit {
			w.resize(ctx, fit.Units()-dropped>>lane, 0)
			return w.rough(ctx, s.pace(), math.Inf(1))
		}) {
			if fewer.score <= s.mark {
				s.stride /= float64(1 + lane)
				return fewer, true
			}
		}
	}
	for ; dropped > 1 && !spent(); dropped, s.stride = dropped/2, s.stride/2 {
		if fewer, excess := try(fit, fit.Units()-dropped); excess <= 1 {
			return fewer, true
		}
	}
	// Patience lasts longer the nearer the aim is and the cheaper an attempt is, and starts anew with each real gain.
	fewer, least, since := fit, math.Inf(1), s.work()
	patience := 24.0
	if drafting(fit.Units()-1) && creased(s.Activation) { // one of many is a small share, and the near miss gets levelled
		patience = min(max(500/float64(fit.Units()), 6), patience)
	}
	for idle := 0.0; idle < patience && s.work()-since < max(leastPatience, 0.15*since) && !spent(); {
		next, excess := try(fewer, fit.Units()-1)
		if excess <= 1 {
			return next, true
		}
		if fewer == fit || next.score < 0.98*fewer.score {
			idle, since = 0, s.work()
		}
		if fewer == fit || next.score < fewer.score {
			fewer, least = next, excess
		}
		idle += math.Pow(min(least, 2), 2)
	}
	if fewer == fit || !drafting(fewer.Units()) {
		return nil, false
	}
	return fewer, false
}
