package prover

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

// Which input to split decides how long a proof takes, and has no bearing on whether it is right.

// scoreLooseness scores each input by what it adds to a bound on the models, and reports whether a split can help.
func (w *boxWorker) scoreLooseness(l *local) bool {
	clear(w.scores)
	w.space.Looseness(&l.smooth, w.scores)
	steepness := 0.0
	for v := range w.scores {
		slope, bend := w.space.Along(&l.smooth, v)
		steepness += math.Abs(slope) + math.Abs(bend)
		if w.tolerance.Relative > 0 && l.target.Range.Contains(0) {
			slope, bend = w.space.Along(&l.target, v)
			w.scores[v] += w.tolerance.Relative * (math.Abs(slope) + math.Abs(bend))
		}
	}
	for i := range l.terms {
		t := &l.terms[i]
		weight := math.Abs(t.weight)
		if t.isCut() {
			weight = steepness / t.Range.Width()
		}
		for v := range w.scores {
			slope, bend := w.space.Along(&t.Model, v)
			w.scores[v] += weight * (math.Abs(slope) + math.Abs(bend))
		}
	}
	_, _, divisible := bestSplit(w.box, w.scores)
	return divisible
}

// scoreWidth scores the inputs that matter at all by their share of the whole range.
func (w *boxWorker) scoreWidth() {
	for v, side := range w.box {
		if w.scores[v] = 0; w.influence[v] > 0 || slices.Contains(w.uses, v) || slices.Contains(w.cutBy, v) {
			w.scores[v] = max(side.Width()/w.problem.Box[v].Outer.Width(), 0x1p-1074)
		}
	}
}

// scoreBlur scores each input by how much it adds to the remainder, or to the allowance for rounding.
func (w *boxWorker) scoreBlur(blur float64) {
	targetRem := w.targetRem
	if targetRem < blur/2 && w.scoreChords() {
		return
	}
	for v, side := range w.box {
		w.scores[v] = 0x1p-500 * side.Width() / w.problem.Box[v].Outer.Width()
	}
	if targetRem < blur/2 || !w.scoreTarget(targetRem) {
		for v, side := range w.box {
			if w.scores[v] *= 0x1p-400; w.influence[v] > 0 && targetRem < blur/2 {
				w.scores[v] = max(w.influence[v]*side.Width(), 0x1p-1074)
			}
		}
	}
}

// scoreSketch scores each input by how much it adds to the blur of a sketch, or to a bound on its polynomial.
func (w *boxWorker) scoreSketch(l *local, blur float64, blurredEdge bool) {
	if w.targetRem >= blur/2 {
		w.scoreBlur(blur)
		return
	}
	w.scoreWidth()
	for v := range w.scores {
		w.scores[v] *= 0x1p-400
		if blurredEdge && slices.Contains(w.cutBy, v) {
			w.scores[v] *= 0x1p400 * blur / 16
		}
	}
	w.space.Looseness(&l.smooth, w.scores)
	w.sketcher.blame(w.scores)
}

// scoreChords scores each input by how much of the chords' errors in a deep ReLU network it causes.
func (w *boxWorker) scoreChords() bool {
	f, last := w.pass.forms, network.Value(len(w.pass.net.Nodes))
	if f == nil || f.restarts && w.pass.net.LayerOf(last).Kind != network.Dense {
		return false
	}
	clear(w.scores)
	f.blame(&f.of(last)[w.output], w.scores)
	_, _, divisible := bestSplit(w.box, w.scores)
	return divisible
}

// scoreTarget flattens the box along each input of the formula in turn, to see which the remainder comes from.
// Among those that matter, or among all of them if none stands out, the relatively widest wins.
func (w *boxWorker) scoreTarget(rem float64) bool {
	best := 0.0
	for _, v := range w.uses {
		side := w.box[v]
		w.box[v] = interval.Point(side.Along(irregularShares[0]))
		w.gains[v] = 0
		if flat := w.f.Expand(w.box...).Rem; flat < rem {
			w.gains[v] = 1 - flat/rem
		}
		w.box[v], best = side, max(best, w.gains[v])
	}
	for _, v := range w.uses {
		if w.gains[v] >= best/2 {
			w.scores[v] = max(w.box[v].Width()/w.problem.Box[v].Outer.Width(), 0x1p-400)
		}
	}
	return len(w.uses) > 0
}
