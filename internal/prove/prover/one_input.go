package prover

import (
	"context"
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

const (
	cellsPerTask              = 1024
	cellBudget, budgetPerKnot = 50_000, 40
)

// OneInput bounds the error of one output of a network of one input, by splitting the domain into cells.
func OneInput(
	ctx context.Context, target Target, net network.Net, output int, tolerance Tolerance, options Options,
) Result {
	options = options.braked(ctx)
	newApproximant := approximantsOf(net, output, options)
	whole, inner := target.Domain.Outer, target.Domain.Inner
	newWorker := func() *worker {
		return &worker{ctx: ctx, brake: options.brake, f: target.NewCurve(), net: newApproximant(), inner: inner}
	}
	first := newWorker()
	first.tolerance, first.gap = tolerance, tightGap
	first.negligible = first.survey()
	if layered, is := first.net.(*layeredOutput); is {
		options.Threads = threadsFor(net, layered.pass.space, options)
	}
	budget := cellBudget + budgetPerKnot*(len(first.net.Knots(whole))+len(first.f.Knots(whole)))
	return settleAll(ctx, open{cell: whole}, first.ledger, budget, first, newWorker, options)
}

// worker is the settler for one input.
type worker struct {
	ledger
	ctx   context.Context
	brake *brake
	f     Curve
	net   approximant
	inner interval.Interval
	left  []open
}

// survey looks at a few points, and returns a size of error that is lost among the roundings.
func (w *worker) survey() (negligible float64) {
	const points = 16
	w.worst.at = w.inner.Lo
	for i := range points + 1 {
		x := w.inner.Along(float64(i) / points)
		w.witnessAt(x)
		negligible = max(negligible, 2*interval.Roundoff*w.f.At(x).Mig())
		if rounding := w.net.Rounding(interval.Point(x)); rounding <= math.MaxFloat64 {
			negligible = max(negligible, rounding/256)
		}
	}
	return negligible
}

func (w *worker) run(task open, known ledger) (findings, []open) {
	w.ledger, w.left = known, nil
	w.visit(task, nil, math.Inf(1))
	return w.findings, w.left
}

// visit settles a cell or leaves it for the next round. The target's model on a larger cell may be at hand.
func (w *worker) visit(o open, model *taylor.Poly, parentRem float64) {
	if w.cells++; w.cells > cellsPerTask || w.cells%16 == 0 && w.ctx.Err() != nil {
		w.cells = cellsPerTask
		w.left = append(w.left, o)
		return
	}
	if knots := w.f.Knots(o.cell); len(knots) > 0 {
		w.split(o, knots[len(knots)/2], nil, parentRem)
		return
	}
	knots := w.net.Knots(o.cell)
	if model == nil || len(knots) > 0 && model.Rem > 1e-7*w.worst.error+16*w.negligible {
		fresh := w.f.Over(o.cell)
		model = &fresh
	}
	if len(knots) > 0 {
		w.split(o, knots[len(knots)/2], model, parentRem)
		return
	}
	w.examine(o, model, parentRem)
}

func (w *worker) split(o open, at float64, model *taylor.Poly, rem float64) {
	left, right := o, o
	left.cell.Hi, right.cell.Lo = at, at
	w.visit(left, model, rem)
	w.visit(right, model, rem)
}

// examine bounds the error on a cell where neither the target nor the network has a known corner.
func (w *worker) examine(o open, model *taylor.Poly, parentRem float64) {
	f, net := model.Restrict(o.cell), w.net.Over(o.cell)
	if w.brake.stopped() { // what was known of the cell says more
		w.left = append(w.left, o)
		return
	}
	difference := net.AddScaled(-1, &f)
	above, highest := difference.Peak(1)
	below, lowest := difference.Peak(-1)
	o.error, o.rounding = max(above, below), w.net.Rounding(o.cell)
	peak := highest
	if below > above {
		peak = lowest
	}
	overshoot := o.error - w.witnessIn(&difference, &f, peak)

	excess := math.Inf(-1)
	if w.deciding() {
		var at float64
		if excess, at = w.excess(&difference, &f); !o.within(excess) {
			w.witnessIn(&difference, &f, at)
			overshoot = max(overshoot, w.checkRounding(&difference, &f, at, excess))
		}
	}
	if w.enough(&o, excess) {
		w.settle(&o, excess, 0)
		return
	}

	blurred := !(difference.Rem < overshoot/8) // it is the remainder that keeps the bound high
	if blurred && model.Cell != o.cell && f.Rem > net.Rem {
		w.visit(o, nil, parentRem)
		return
	}
	at, divisible := o.cell.Split()
	noise := func() float64 { return Noise(w.f, o.cell) + Noise(w.net, o.cell) }
	stalled := divisible && blurred && Stalled(difference.Rem, parentRem, noise)
	switch {
	case !divisible:
		w.witnessAt(o.cell.Lo)
		w.witnessAt(o.cell.Hi)
		w.settle(&o, excess, 0)
	case stalled && (o.within(excess) || difference.Rem <= 16*noise() || w.overBudget):
		w.settle(&o, excess, 2*difference.Rem)
	case blurred:
		w.witnessAt(at)
		w.split(o, at, nil, difference.Rem)
	default:
		w.split(o, at, model, difference.Rem)
	}
}

// excess bounds how far the error, in real arithmetic, passes what is allowed on the cell, and says where.
func (w *worker) excess(difference, f *taylor.Poly) (excess, at float64) {
	var size interval.Interval
	if w.tolerance.Relative > 0 {
		size = f.Range()
	}
	excess = math.Inf(-1)
	for _, sign := range signs {
		over, allowed := *difference, w.tolerance.Allowed(sign, interval.Interval{}).Lo
		if !size.Contains(0) && float64(w.tolerance.Side) != -sign { // the allowance is a multiple of f
			over = difference.AddScaled(-sign*math.Copysign(asTyped(w.tolerance.Relative).Lo, size.Lo), f)
		}
		peak, where := over.Peak(sign)
		if peak = interval.AddUp(peak, -allowed); peak >= excess {
			excess, at = peak, where
		}
	}
	return excess, at
}

// checkRounding notes if rounding rules out a proof at x, and returns how far the cell's excess overshoots that at x.
func (w *worker) checkRounding(difference, f *taylor.Poly, x, cellExcess float64) float64 {
	there := difference.At(x)
	excess := w.tolerance.excessAt(there, f.At(x))
	if total := excess + w.net.Rounding(interval.Point(x)); total > 0 {
		w.note(RoundsTooFar, point{at: x, error: there.Mig(), excess: total})
	}
	return cellExcess - excess
}

// witnessIn learns from the models' values at x, and returns the least error there.
func (w *worker) witnessIn(difference, f *taylor.Poly, x float64) float64 {
	there := difference.At(x)
	w.witness(x, there, f.At(x))
	return there.Mig()
}

func (w *worker) witnessAt(x float64) {
	value := w.f.At(x)
	w.witness(x, w.net.At(x).Sub(value), value)
}

func (w *worker) witness(x float64, difference, f interval.Interval) {
	if w.inner.Contains(x) {
		w.ledger.witness(point{at: x}, difference, f)
	}
}
