package surface

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/kernel"
	"github.com/slant-nn/slant/internal/network"
)

// Fit is a layer with what the samples say of it.
type Fit struct {
	layer  *layer
	affine bool // the units only pass the inputs on
	// Error is the largest share of a tolerance that was seen used. It is infinite if the fit was dropped unmeasured.
	Error float64

	score float64 // a mean error, which ranks fits of one size long before Error is known
	floor float64 // what Error could at best become by small moves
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
}

// roughPower is the power of a Fit's score. It is high enough to rank like the worst error, and low enough for even samples.
const roughPower = 8

// pace says how patiently to descend.
type pace struct {
	steps int
	gain  float64 // a share of the norm, for each step
}

// rough fits the current layer to the even samples. It gives up on one that will not come near a rival's score.
func (w *worker) rough(ctx context.Context, pace pace, rival float64) *Fit {
	w.damping = firstDamping
	if w.Norm > 0 {
		return w.inNorm(ctx, pace, rival)
	}
	fit := &Fit{Error: math.Inf(1)}
	for power, lead := 2.0, tune("lead", 0.5); power <= roughPower; power, lead = 2*power, lead/3 {
		w.start(w.layer, power)
		w.descend(ctx, pace.steps, pace.gain)
		fit.layer, fit.score, fit.floor = w.layer, w.mean(w.residuals, roughPower), w.floor()
		if fit.score > (1+2*lead)*rival {
			break
		}
		pace.steps = max(pace.steps/3, 8)
	}
	return fit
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
	best, starts := *fit, 100+2*(len(fit.layer.hidden)+len(fit.layer.out))
	measure := func() bool {
		if worst := w.audit(2*starts, 24); worst < best.Error {
			best.layer, best.Error = w.layer, worst
		}
		return best.Error <= aim
	}
	w.damping = firstDamping
	w.start(fit.layer, roughPower)
	for _, power := range []float64{12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 256, 256} {
		w.start(w.layer, power)
		if w.audit(starts, int(tune("rounds", 3))) <= aim && measure() || ctx.Err() != nil {
			break
		}
		w.descend(ctx, int(tune("lsteps", 12)), 1e-3)
		if best.floor = w.floor(); aim > 0 && best.floor > aim*(1+tune("hope", 1)/power) {
			return &best
		}
	}
	if best.Error > aim {
		measure()
	}
	return &best
}

// inNorm is rough and level in one, for a p-norm.
func (w *worker) inNorm(ctx context.Context, pace pace, rival float64) *Fit {
	count := max(w.at.count(), 1024)
	best, emphasis := &Fit{layer: w.layer, Error: math.Inf(1)}, slices.Repeat([]float64{1}, w.outputs())
	w.power = 2
	for round := 0; round < 12; round++ {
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

// resize brings the current layer to a number of units, and trades some more for others on the way.
func (w *worker) resize(ctx context.Context, units, traded int) {
	brief := func() {
		w.damping = firstDamping
		w.descend(ctx, int(tune("brief", 8)), 1e-2)
	}
	straight, freed := 0, 0
	if w.activation == network.ReLU && units > 1 && w.layer.units() > 0 && w.random.Float64() < tune("free", 0.6) {
		straight, freed = w.free(), w.inputs()
		if w.random.IntN(3) == 0 {
			straight += 2*w.random.IntN(2) - 1
		}
		straight = min(max(straight, 0), w.inputs(), w.outputs(), units-1)
	}
	// Drawn units join at the end, and the freed ones have to stay there.
	widen := func(count int) {
		if count > 0 {
			old := w.layer.units()
			w.widen(count)
			w.layer.rotate(old-freed, freed)
			brief()
		}
	}
	narrow := func(count int, noise float64) {
		if count > 0 {
			w.narrow(count, freed, noise)
			brief()
		}
	}
	wanted, noise := units-straight+freed, 2*w.random.Float64()
	if w.random.IntN(2) == 0 {
		widen(wanted + traded - w.layer.units())
		narrow(w.layer.units()-wanted, noise/4)
	} else {
		narrow(w.layer.units()-max(wanted-traded, freed), noise)
		widen(wanted - w.layer.units())
	}
	if freed > 0 {
		w.bind(straight)
	}
}

// rotate moves count units, from first on, to the end.
func (l *layer) rotate(first, count int) {
	move := func(values []float64, width int) {
		copy(values, slices.Concat(values[count*width:], values[:count*width]))
	}
	move(l.hidden[first*(l.inputs+1):], l.inputs+1)
	for output := range l.outputs {
		move(l.row(output)[first:l.units()], 1)
	}
}

// shake moves each unit at random, by a share of its size.
func (w *worker) shake(share float64) {
	w.start(w.layer, 2)
	w.pose()
	l := w.layer.clone()
	for j := range l.units() {
		noise := make([]float64, l.inputs+1)
		for k := range noise {
			noise[k] = w.random.NormFloat64()
		}
		kernel.AddScaled(l.unit(j), noise, share*length(l.unit(j)[:l.inputs]))
	}
	w.adopt(l)
}
