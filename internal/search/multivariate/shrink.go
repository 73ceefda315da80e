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
	floorToError = 1.03 // about how far above its floor levelling leaves a fit
	nearMiss     = 1.1  // a draft within this factor of the mark is levelled too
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
		s.shrinking = shrinking{until: s.work() + max(shrinkWork, 1.5*s.work()), stride: 0.08, ceiling: math.Inf(1)}
	}
	mark := min(fit.score*max(aim/(floorToError*fit.floor), 1), s.ceiling)
	if s.settled && mark < 1.05*s.mark {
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
	tried := drafts[max(len(drafts)-lanes, 1):]
	if len(tried) == 0 || ctx.Err() != nil {
		return nil
	}
	// Levelling is random, so a lone draft is worth a try in each lane.
	levelled := s.each(lanes, fit.layer, tried[0].Units(), func(w *worker, lane int) *Fit {
		return w.level(ctx, tried[lane%len(tried)], aim)
	})
	for _, narrowest := range slices.Backward(levelled) {
		if narrowest.Error <= aim {
			s.settled = narrowest.Units() > tried[len(tried)-1].Units() || narrowest.score <= s.mark
			return narrowest
		}
		s.ceiling = min(s.ceiling, narrowest.score*min(max(aim/(floorToError*narrowest.floor), 0.7), 0.98))
	}
	s.mark = min(s.mark, s.ceiling)
	return s.Mend(ctx, levelled[0], aim, fit.Units()-1)
}

// Mend adds units to a fit that has just missed the aim, up to most. It returns nil if that does not bring it within.
func (s *Search) Mend(ctx context.Context, fit *Fit, aim float64, most int) *Fit {
	for tries := 0; fit.Units() < min(most, s.mostUnits()) && !fit.affine && ctx.Err() == nil; tries++ {
		needed := float64(fit.Units()) * math.Pow(min(max(fit.floor/aim, 1), 1.3), 1/s.order())
		if fit = s.attempt(ctx, fit, min(int(needed)+1+tries, most), aim, aim, s.pace()); fit.Error <= aim {
			s.settled = tries == 0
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
	drafting := func(units int) bool { return units > eagerUnits && s.Norm == 0 && !fit.built }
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
	for ; dropped > 1 && !spent(); dropped, s.stride = dropped/2, s.stride/2 {
		if fewer, excess := try(fit, fit.Units()-dropped); excess <= 1 {
			return fewer, true
		}
	}
	// Patience lasts longer the nearer the aim is and the cheaper an attempt is, and starts anew with each real gain.
	fewer, least, since := fit, math.Inf(1), s.work()
	for idle := 0.0; idle < 24 && s.work()-since < max(leastPatience, 0.15*since) && !spent(); {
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
