package multivariate

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/compute/kernel"
	"github.com/slant-nn/slant/internal/compute/vector"
	"github.com/slant-nn/slant/internal/model/network"
)

// tableau is the normal equations of one output under the sweep operator (Goodnight, 1979),
// which takes units into a linear fit and out of it again. Its last column belongs to the residual.
type tableau struct {
	entries, floors []float64
	size            int
}

func (w *worker) tableaus(l *layer) []tableau {
	var all []tableau
	for output := range l.outputs {
		gram, size := w.system(l, output, false)
		t := tableau{slices.Clone(gram), make([]float64, size), size}
		for i := range size {
			t.floors[i] = 1e-13 * gram[i*size+i]
			for j := range i {
				t.entries[i*size+j] = gram[j*size+i]
			}
		}
		t.sweep(l.units(), true)
		all = append(all, t)
	}
	return all
}

func (t *tableau) sweep(k int, in bool) {
	row, sign := t.entries[k*t.size:][:t.size], -1.0
	pivot := row[k]
	if in {
		pivot, sign = max(pivot, t.floors[k]), 1
	}
	for i, entry := range row {
		if i != k {
			kernel.AddScaled(t.entries[i*t.size:][:t.size], row, -entry/pivot)
			t.entries[i*t.size+k] = sign * entry / pivot
		}
	}
	kernel.Affine(row, sign/pivot, 0)
	row[k] = -1 / pivot
}

// worth is what the fit gains with unit k if it is out, or loses without it if it is in and had a weight.
func (t *tableau) worth(k int, weight float64) float64 {
	miss, pivot := t.entries[k*t.size+t.size-1]-weight, t.entries[k*t.size+k]
	if pivot >= 0 {
		return miss * miss / max(pivot, 100*t.floors[k])
	}
	return miss * miss / -pivot
}

// pick returns the unit of the most worth among those allowed, or with sign -1 the least, after a random factor on each.
func (w *worker) pick(l *layer, tableaus []tableau, sign, noise float64, allowed func(unit int) bool) int {
	best, most := -1, 0.0
	for j := range l.units() {
		if !allowed(j) {
			continue
		}
		worth := 0.0
		for output := range tableaus {
			worth += tableaus[output].worth(j, l.row(output)[j])
		}
		if worth *= sign * math.Exp(noise*w.random.NormFloat64()); best < 0 || worth > most {
			best, most = j, worth
		}
	}
	return best
}

// widen adds the units that lower the squared errors most, out of many drawn at random.
func (w *worker) widen(ctx context.Context, count int) {
	if count <= 0 {
		return
	}
	w.start(w.layer, 2)
	w.refit(ctx, w.wider(count), count)
}

// patch adds units to a levelled fit where its errors peak, with no weight as yet.
func (w *worker) patch(fit *Fit, units int) *Fit {
	even := w.at.count()
	w.at.join(&fit.peaks)
	w.start(fit.layer, firstPower)
	patched := *fit
	patched.layer, patched.Error = w.wider(units-fit.Units()), math.Inf(1)
	patched.power /= 2
	w.at = *w.at.part(0, even)
	return &patched
}

// wider returns the current layer with the best of many random units.
func (w *worker) wider(count int) *layer {
	w.pose()
	old := w.layer.units()
	wide := w.layer.with(w.draw(min(24+old, 64) + 2*count))
	tableaus, in := w.tableaus(wide), make([]bool, wide.units())
	for j := range old + count {
		if j >= old {
			j = w.pick(wide, tableaus, 1, 0.2, func(j int) bool { return !in[j] })
		}
		in[j] = true
		for output := range tableaus {
			tableaus[output].sweep(j, true)
		}
	}
	return wide.only(func(j int) bool { return in[j] })
}

// narrow removes the units that the others stand in for best, sparing the first few.
func (w *worker) narrow(ctx context.Context, count, spared int, noise float64) {
	if count <= 0 {
		return
	}
	w.start(w.layer, 2)
	w.pose()
	l := w.layer
	tableaus, out := w.tableaus(l), make([]bool, l.units())
	for output := range tableaus {
		for j := range l.units() {
			tableaus[output].sweep(j, true)
		}
	}
	for range count {
		j := w.pick(l, tableaus, -1, noise, func(j int) bool { return !out[j] && j >= spared })
		out[j] = true
		for output := range tableaus {
			t := &tableaus[output]
			t.entries[j*t.size+t.size-1] -= l.row(output)[j]
			t.sweep(j, false)
		}
	}
	w.refit(ctx, l.only(func(j int) bool { return !out[j] }), count)
}

// refit adopts a layer, and lets its units move briefly to suit those that have come or gone.
func (w *worker) refit(ctx context.Context, l *layer, changed int) {
	steps := 8
	if w.tours(l) && l.units() > eagerUnits { // least squares would undo what a higher power has done for the rest
		steps = min(2+changed/2, steps)
	}
	w.adopt(l)
	w.restart()
	w.descend(ctx, steps, 1e-2)
}

// adopt solves for the output weights of new units, by the equations last posed.
func (w *worker) adopt(l *layer) {
	w.project(l)
	w.start(l, 2)
}

// draw returns random units that bend where the errors are large.
func (w *worker) draw(count int) []float64 {
	l, inputs := w.layer, w.inputs()
	shares, sum := make([]float64, len(w.residuals)), 0.0
	for k, r := range w.residuals {
		sum += w.at.masses[k/l.outputs] * r * r
		shares[k] = sum
	}
	drawn := layer{inputs: inputs, hidden: make([]float64, count*(inputs+1))}
	for j := range count {
		weights := drawn.unit(j)[:inputs]
		w.direct(weights)
		steepness, offset := 1.0, 0.0
		if !creased(w.activation) {
			steepness, offset = math.Exp(w.random.NormFloat64()*0.7+0.2), w.random.NormFloat64()/2
			if w.activation == network.Sigmoid {
				steepness *= 2
			}
			if w.finest < 1 && w.random.IntN(2) == 0 {
				steepness *= math.Pow(w.finest, -w.random.Float64())
			} else if l.units() > 0 && w.random.IntN(3) == 0 {
				steepness *= vector.Norm(l.unit(w.random.IntN(l.units()))[:inputs]) + 0.1
			}
		}
		kernel.Affine(weights, math.Copysign(steepness, w.random.NormFloat64())/vector.Norm(weights), 0)
		k, _ := slices.BinarySearch(shares, w.random.Float64()*sum)
		centre := w.at.point(min(k/l.outputs, w.at.count()-1))
		drawn.unit(j)[inputs] = offset - vector.Dot(weights, centre)
		if w.activation == network.ReLU && w.random.IntN(8) == 0 {
			drawn.unit(j)[inputs] = vector.SumAbs(weights) // on everywhere in the box
		} else if creased(w.activation) {
			// The worst errors lie on the creases, and a second crease just there is of little use.
			shift := w.random.NormFloat64() * math.Pow(min(w.finest, 1e-3), w.random.Float64()*w.random.Float64())
			drawn.unit(j)[inputs] += shift / float64(2+l.units())
		}
	}
	return drawn.hidden
}

// direct sets a direction: any, or that of an input or of a unit in use, since formulas tend to be sums of a few ridges.
func (w *worker) direct(weights []float64) {
	for k := range weights {
		weights[k] = w.random.NormFloat64()
	}
	switch kind := w.random.IntN(5); {
	case kind == 0:
		clear(weights)
		weights[w.random.IntN(len(weights))] = 1
	case kind == 1 && w.layer.units() > 0:
		if used := w.layer.unit(w.random.IntN(w.layer.units()))[:len(weights)]; vector.Norm(used) > 1e-9 {
			copy(weights, used)
		}
	}
}

// resize brings the current layer to a number of units, and trades some more for others on the way.
func (w *worker) resize(ctx context.Context, units, traded int) {
	straight, freed, freeing := 0, 0, 0.6
	if units > eagerUnits { // many units can nearly always be turned to cancel
		freeing = 0.85
	}
	if w.activation == network.ReLU && units > 1 && w.layer.units() > 0 && w.random.Float64() < freeing {
		straight, freed = w.free(), w.inputs()
		if w.random.IntN(3) == 0 {
			straight += 2*w.random.IntN(2) - 1
		}
		straight = min(max(straight, 0), w.inputs(), w.outputs(), units-1)
	}
	wanted, noise := units-straight+freed, 2*w.random.Float64()
	if w.layer.units()-wanted > 1 {
		noise /= 4 // or some of many would be chosen all but blindly
	}
	if w.random.Float64() < 0.5 {
		w.widen(ctx, wanted+traded-w.layer.units())
		w.narrow(ctx, w.layer.units()-wanted, freed, noise/4)
	} else {
		w.narrow(ctx, w.layer.units()-max(wanted-traded, freed), freed, noise)
		w.widen(ctx, wanted-w.layer.units())
	}
	if freed > 0 {
		w.bind(straight)
	}
}
