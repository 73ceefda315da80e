package multivariate

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/compute/vector"
	"github.com/slant-nn/slant/internal/model/network"
)

// Fitting finds what ridges miss, such as units that serve several outputs, but only up to about this many for each.
const fittedUnits = 24

// order is the power of the units at which errors are taken to fall, before any trend shows.
func (s *Search) order() float64 {
	switch s.Activation {
	case network.Step:
		return 1
	case network.ReLU:
		return 2
	default:
		return 4
	}
}

// Grow adds units to a fit until its Error is within aim. If the trend shows that
// no layer that can be fitted will do, or work or time runs out, it returns the most promising so far.
func (s *Search) Grow(ctx context.Context, fit *Fit, aim float64) *Fit {
	var ridges *Fit
	most := s.mostUnits()
	if fit.affine {
		if ridges = s.Ridges(ctx, aim); ridges != nil {
			if most = ridges.Units() - 1; most > fittedUnits*s.outputs() || most < 2 || most > s.mostUnits() {
				return ridges
			}
		}
	}
	if fit.affine || fit.Units() > most {
		fit = s.nothing()
	}
	if fit = s.grow(ctx, fit, aim, most); fit.Error > aim && ridges != nil {
		return ridges
	}
	return fit
}

func (s *Search) nothing() *Fit {
	return &Fit{layer: s.blank(), Error: math.Inf(1), score: math.Inf(1), floor: math.Inf(1)}
}

func (s *Search) grow(ctx context.Context, fit *Fit, aim float64, most int) *Fit {
	closest := fit
	var trend []*Fit
	for {
		units := float64(fit.Units())
		needed := units * math.Pow(max(1.15*s.margin(fit.Units())*fit.floor/aim, 1), 1/min(max(seenOrder(trend), 0.5), s.order()))
		if !(needed < 1.4*units) {
			needed = 1.4 * units
		}
		next, margin := min(max(int(math.Ceil(max(needed, 1.06*units))), fit.Units()+1), most), 1.0
		if next < most {
			margin = math.Pow(s.margin(next), 0.7) // or narrowly missing it would cost another size
		}
		fit = s.attempt(ctx, fit, next, aim, aim/margin, s.pace())
		closest = best(aim, fit, closest)
		if fit.Error <= aim || ctx.Err() != nil || fit.Units() >= most || s.work() > growWork {
			return closest
		}
		if trend = append(trend, fit); s.hopeless(trend, aim, most) {
			return closest
		}
	}
}

// margin is how far below the aim a growing fit's floor should be. Levelling is slow and often vain at a narrow one,
// and shrinking will take back what is spare.
func (s *Search) margin(units int) float64 {
	switch {
	case units <= eagerUnits || s.Norm > 0:
		return 1
	case creased(s.Activation):
		return 1.7
	}
	return 1.15
}

// seenOrder is the power at which errors fell while the units last doubled, or 0.
func seenOrder(trend []*Fit) (order float64) {
	for _, earlier := range trend {
		if last := trend[len(trend)-1]; 2*earlier.Units() <= last.Units() && last.score < earlier.score {
			order = math.Log(earlier.score/last.score) / math.Log(float64(last.Units())/float64(earlier.Units()))
		}
	}
	return order
}

// hopeless reports whether errors would miss the aim at the most units, even if they fell faster than they lately have.
func (s *Search) hopeless(trend []*Fit, aim float64, most int) bool {
	last := trend[len(trend)-1]
	// A wavy target yields nothing to the first units, and a broken one everything to a few.
	if last.Units() < min(24, most/2) {
		return false
	}
	order := 2 * seenOrder(trend)
	if last.score > 1e-3*slices.Max(s.gains) && last.Units() < most/3 { // it may be on that plateau still
		order = max(order, s.order())
	}
	if creased(s.Activation) {
		order = max(1.25*seenOrder(trend), s.order())
	}
	return last.floor*math.Pow(float64(last.Units())/float64(most), order) > aim
}

// Least returns a fit of at most so many units, with the least Error that it finds. A rough one takes less work.
func (s *Search) Least(ctx context.Context, units int, roughly bool) *Fit {
	ridges := s.ridgesWithin(ctx, units)
	if ridges != nil && units > s.mostUnits()/2 {
		return ridges
	}
	fit := s.least(ctx, min(units, s.mostUnits()), roughly)
	if ridges != nil && ridges.Error < fit.Error {
		return ridges
	}
	return fit
}

func (s *Search) least(ctx context.Context, units int, roughly bool) *Fit {
	fit := s.nothing()
	for closest := fit; fit.Units() < units; {
		next := min(units, int(1.4*float64(fit.Units()))+1)
		fit = s.attempt(ctx, fit, next, 0, 0, pace{30, 1e-2})
		if closest = best(0, closest, fit); ctx.Err() != nil || s.exact(fit) {
			return s.Level(ctx, closest, 0)
		}
	}
	until := s.work() + tradeWork
	for idle := 0; idle < 16 && !roughly && ctx.Err() == nil && s.work() < until && !s.exact(fit); idle++ {
		next := s.attempt(ctx, fit, units, 0, 0, s.pace())
		if next.score < 0.98*fit.score {
			idle = 0
		}
		fit = best(0, fit, next)
	}
	return s.Level(ctx, fit, 0)
}

// exact reports whether what is left of a fit's error is about its rounding.
func (s *Search) exact(fit *Fit) bool {
	return fit.score < 64*s.Precision.Roundoff()*vector.Norm(s.gains)
}
