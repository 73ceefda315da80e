package prover

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
)

// A sketch is too blurred to show where the error peaks, so a search in plain floating point proposes the points.

// leastHunted is the share of the domain below which a task leaves the search to its boxes.
const leastHunted = 0x1p-12

// gainAt is about how far the error at a point passes the worst one found, or the tolerance. It is -Inf outside the set.
func (w *boxWorker) gainAt(x []float64) float64 {
	w.cells += 2 + w.freshCost/32
	if !w.set.holds(x) {
		return math.Inf(-1)
	}
	f := w.f.Enclose(w.around(x)...).Mid()
	difference := w.pass.net.Apply(x)[w.output] - f
	gain := math.Abs(difference) - w.worst.error
	if w.deciding() {
		gain = max(gain, w.tolerance.excessAt(interval.Point(difference), interval.Point(f)))
	}
	return gain
}

// consider makes a witness of a point that a local proposes, unless that is a sketch and the point is far from worth it.
func (w *boxWorker) consider(l *local, x []float64) {
	if !l.sketched || w.gainAt(x) > -l.rounding {
		w.witnessAt(x)
	}
}

// hunt climbs from the best of a few points of the box at hand, and goes on for longer if it comes near a gain.
func (w *boxWorker) hunt() {
	const samples, sweeps, steps, furtherSteps = 16, 8, 48, 512
	var seed uint64
	for _, side := range w.box {
		seed = 31*seed + math.Float64bits(side.Lo)>>32 + math.Float64bits(side.Hi)
	}
	random, best, highest := rand.New(rand.NewPCG(seed, 0)), slices.Clone(w.worst.where), math.Inf(-1)
	try := func(x []float64) {
		if w.ctx.Err() != nil || w.cells > w.cellsPerTask()*15/16 { // or the task would come back untouched, for ever
			return
		}
		if gain := w.gainAt(x); gain > highest {
			best, highest = append(best[:0], x...), gain
		}
	}
	for range samples {
		for v := range w.t {
			w.t[v] = min(max(3*random.Float64()-1.5, -1), 1)
		}
		try(w.place(w.t))
	}
	for range sweeps * min(len(w.x), 16) { // errors peak on faces and corners, which small steps seldom reach
		v := random.IntN(len(w.x))
		copy(w.x, best)
		w.x[v] = w.problem.Box[v].Inner.Along(min(max(3*random.Float64()-1, 0), 1))
		try(w.x)
	}
	for n := range steps {
		try(w.problem.propose(random, best, 0.1*float64(n)/steps))
	}
	for n := 0; n < furtherSteps && highest > -w.worst.error/8*(1-float64(n)/furtherSteps); n++ {
		try(w.problem.propose(random, best, 0.05+0.5*float64(n)/furtherSteps))
	}
	if highest > 0 {
		w.witnessAt(best)
	}
}
