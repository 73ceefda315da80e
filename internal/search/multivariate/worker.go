package multivariate

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// Fit is a layer with what the samples say of it.
type Fit struct {
	layer  *layer
	affine bool // the units only pass the inputs on
	built  bool // it came from Ridges
	// Error is the largest share of a tolerance that was seen used. It is infinite if the fit was dropped unmeasured.
	Error float64

	score float64 // a mean error, which ranks fits of one size long before Error is known
	floor float64 // what Error could at best become by small moves

	// Where levelling stopped, so that it can go on.
	power float64
	peaks samples
}

// Units counts the hidden units.
func (f *Fit) Units() int {
	if f.affine {
		return 0
	}
	return f.layer.units()
}

// worker makes one attempt at a time.
type worker struct {
	fitter
	probe   *probe
	random  *rand.Rand
	pool    *samples // further points, to check on
	climber climber
	finest  float64 // as in Search

	summit  []float64 // the highest peak of the attempt
	highest float64
}

// roughPower is the power of a Fit's score.
// It is high enough to rank like the worst error, and low enough for even samples.
const roughPower = 8

// Levelling raises the power from the first to the last.
const firstPower, lastPower = 12, 128

// pace says how patiently to descend.
type pace struct {
	steps int
	gain  float64 // a share of the norm, for each step
}

// rough fits the current layer to the even samples. It gives up on one that will not come near a rival's score.
func (w *worker) rough(ctx context.Context, pace pace, rival float64) *Fit {
	w.restart()
	if w.Norm > 0 {
		return w.inNorm(ctx, pace, rival)
	}
	fit := &Fit{Error: math.Inf(1)}
	for stage, power := range w.roughPowers() {
		if stage > 0 && !creased(w.activation) {
			w.enrich()
		}
		w.start(w.layer, power)
		w.descend(ctx, pace.steps, pace.gain)
		fit.layer, fit.score, fit.floor = w.layer, w.mean(w.residuals, roughPower), w.floor()
		if fit.score > (1+4/power/power)*rival {
			break
		}
		pace.steps = max(pace.steps/3, 8)
	}
	return fit
}

// roughPowers are the stages of a rough fit. Resizing has already made a few steps of least squares.
func (w *worker) roughPowers() []float64 {
	switch {
	case w.layer.units() <= eagerUnits:
		return []float64{2, 4, roughPower}
	case w.activation == network.ReLU:
		return []float64{6}
	}
	return []float64{2, 6}
}

// enrich makes samples of the spare points that are worse than every sample, since a fit flatters itself on a few.
func (w *worker) enrich() {
	c, outputs, worst := &w.climber, w.outputs(), largest(w.residuals)
	c.scratch = w.errors(c.scratch, w.layer, w.pool)
	for i, room := 0, w.at.count()/8; i < w.pool.count() && room > 0; i++ {
		if largest(c.scratch[i*outputs:][:outputs]) > worst {
			w.at.join(w.pool.part(i, i+1))
			room--
		}
	}
}

// floor is Σ|r|^p / Σ|r|^(p-1). Where the p-norm is least, that bounds the worst error from below, by duality.
func (w *worker) floor() float64 {
	if w.norm == 0 || !finite(w.norm) {
		return w.norm
	}
	return w.norm * math.Pow(w.norm/w.mean(w.residuals, w.power-1), w.power-1)
}

// level raises the power and adds the error's peaks to the samples, until the worst error is within aim or cannot be.
// With an aim of 0 it goes on to the end.
func (w *worker) level(ctx context.Context, fit *Fit, aim float64) *Fit {
	if w.Norm > 0 {
		return fit
	}
	const mostRounds, tolerableSurprise = 30, 3
	best, starts := *fit, min(100+2*(len(fit.layer.hidden)+len(fit.layer.out)), 3000)
	closest, least, measured := fit.layer, math.Inf(1), (*layer)(nil)
	measure := func() bool {
		worst := w.audit(ctx, 2*starts, 6*min(max(w.inputs(), 2), 6))
		if measured, least = w.layer, worst; worst < best.Error {
			best.layer, best.Error = w.layer, worst
		}
		return best.Error <= aim
	}
	reach := 1.0 // the share of the aim under which the floor must end
	if fit.Units() > eagerUnits {
		reach = 0.98
	}
	even := w.at.count()
	defer func() {
		best.power, best.peaks = w.power, w.noSamples()
		best.peaks.join(w.at.part(even, w.at.count()))
	}()
	w.at.join(&fit.peaks)
	w.restart()
	w.start(fit.layer, max(math.Round(fit.power/2), firstPower))
	for round, calm := 0, 0; round < mostRounds && calm < 3 && ctx.Err() == nil; round++ {
		fitted := largest(w.residuals)
		worst := w.audit(ctx, starts, 3)
		if worst < least {
			closest, least = w.layer, worst
		}
		if worst <= aim && measure() {
			return &best
		}
		// A higher power weighs fewer samples, so it waits, with shorter steps, until little rises between them.
		surprised := w.power*math.Log(worst/fitted) > tolerableSurprise
		switch {
		case surprised && round > 0:
			w.method.Least = min(3*max(w.method.Least, 1), 1e4)
		case surprised:
		case w.power < lastPower:
			w.start(w.layer, math.Round(1.5*w.power))
		default:
			calm++
		}
		w.descend(ctx, 3, 1e-3)
		// The floor holds only where the norm is least, which is more than a few steps from a first surprise.
		if best.floor = w.floor(); aim > 0 && best.floor > aim*(reach+1/w.power) && (!surprised || round > 1) {
			if math.IsInf(best.Error, 1) {
				best.layer = w.layer
			}
			return &best
		}
	}
	if closest != measured {
		w.start(closest, w.power)
		measure()
	}
	return &best
}

// inNorm is rough and level in one, for a p-norm.
func (w *worker) inNorm(ctx context.Context, pace pace, rival float64) *Fit {
	count := max(w.at.count(), 1024)
	best, emphasis := &Fit{layer: w.layer, Error: math.Inf(1)}, slices.Repeat([]float64{1}, w.outputs())
	w.power = 2
	for round := range 12 {
		w.integrate(count)
		norms, before := w.norms(), best.Error
		worst := slices.Max(norms)
		if worst < best.Error {
			best.layer, best.Error = w.layer, worst
		}
		if round >= 2 && w.power == w.Norm && (worst > 0.98*before || worst > 2*rival) || worst == 0 || ctx.Err() != nil {
			break
		}
		// Each output has its own tolerance to keep, so those with room to spare yield to the others.
		for output, norm := range norms {
			if round > 0 {
				emphasis[output] = max(emphasis[output]*math.Pow(norm/worst, 1/max(w.Norm, 2)), 0.1)
			}
		}
		for k := range w.at.gains {
			w.at.gains[k] *= emphasis[k%len(emphasis)]
		}
		w.start(w.layer, min(w.Norm, 2*math.Pow(3, float64(round))))
		w.descend(ctx, pace.steps/2, pace.gain)
	}
	best.score, best.floor = best.Error, best.Error
	return best
}
