package prover

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/parallel"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/arithmetic"
)

// Options bound a proof's work.
type Options struct {
	Threads     int                 // 0 means every core
	Progress    func(share float64) // told what share of the domain is settled; may be nil
	VerdictOnly bool                // stop as soon as the verdict is known, however loose the bound
	Arithmetic  arithmetic.Kind     // how the network is run

	// Knots, if set, are rows of the one input and the outputs, with no input repeated. The error is then that of
	// interpolating between them, and the network must be close to that. The problem must have no conditions.
	Knots []float64

	Delegate Delegate // if set, it settles the boxes of Worst

	brake *brake // shared by all parts of one proof
}

// The work goes in rounds of tasks, and tasks learn from each other only between rounds,
// so that the result does not depend on the number of threads.
const (
	tasksPerRound = 64
	// More open cells than this (some 60 MB) means that the proof is going nowhere.
	maxOpenCells = 1 << 18
)

// How far the bound may stay above the worst error found: within the budget, and past it without a tolerance.
const tightGap, looseGap = 1e-5, 8e-3

// open is a cell that is not settled yet.
type open struct {
	cell            interval.Interval   // of one input
	box             []interval.Interval // of any number, in place of cell
	error, rounding float64             // what is known to hold on it
}

func byError(a, b open) int { return cmp.Compare(a.error, b.error) }

// findings is what tasks have learnt.
type findings struct {
	bound, approximation float64 // over the settled cells
	worst                point
	verdict              Verdict
	trouble              point
	cells                int
}

type point struct {
	at, error, excess float64
	where             []float64 // for a box, in place of at
}

func (p point) witness() Witness {
	if p.where != nil {
		return Witness{p.where, p.error}
	}
	return Witness{[]float64{p.at}, p.error}
}

func (f *findings) merge(other *findings) {
	f.bound, f.approximation = max(f.bound, other.bound), max(f.approximation, other.approximation)
	f.cells += other.cells
	if other.worst.error > f.worst.error {
		f.worst = other.worst
	}
	f.note(other.verdict, other.trouble)
}

// note keeps the most telling reason against a proof, at the point where it is strongest.
func (f *findings) note(verdict Verdict, at point) {
	stronger := verdict == f.verdict && at.excess > f.trouble.excess
	if verdict != Proved && (f.verdict == Proved || verdict < f.verdict || stronger) {
		f.verdict, f.trouble = verdict, at
	}
}

// settler settles cells depth first, on one goroutine.
type settler interface {
	// run works on one task for a while, and returns what it has learnt and the cells that it leaves open.
	run(task open, known ledger) (findings, []open)
}

// ledger is what a task starts from, and where it keeps its findings. A cell is settled once
// its bound is recorded here. That bound is sound whenever it happens: all else only decides when.
type ledger struct {
	findings
	tolerance  Tolerance
	negligible float64 // an excess of a bound over the truth that is lost among the roundings
	gap        float64 // how far the bound may stay above the worst error found
	overBudget bool    // only the verdict is still worth work
	long       bool    // the proof has taken so much work that sketches are worth making
}

// ceiling is the highest bound on a cell's error that is near enough to the worst error found.
func (l *ledger) ceiling() float64 {
	switch {
	case !l.overBudget:
		return (1+l.gap)*l.worst.error + l.negligible
	case l.tolerance.Given():
		return math.MaxFloat64
	}
	return (1+looseGap)*l.worst.error + l.negligible
}

// deciding reports whether there is a tolerance that could still be proven or refuted.
func (l *ledger) deciding() bool { return l.tolerance.Given() && l.verdict != Refuted }

// enough reports whether a cell can be settled, given how far its error may pass what is allowed in real arithmetic.
func (l *ledger) enough(o *open, excess float64) bool {
	return o.error <= l.ceiling() && (o.within(excess) || l.verdict != Proved && excess <= 0)
}

func (o *open) within(excess float64) bool { return interval.AddUp(excess, o.rounding) <= 0 }

// settle records a cell's bound, of which blur is the prover's own rounding.
func (l *ledger) settle(o *open, excess, blur float64) {
	bound := interval.AddUp(o.error, o.rounding)
	if o.error > (1+looseGap)*l.worst.error {
		blur += l.negligible
	}
	l.bound, l.approximation = max(l.bound, bound), max(l.approximation, o.error-blur)
	switch {
	case o.rounding > math.MaxFloat64:
		l.note(RoundsTooFar, o.middle())
	case !o.within(excess) || bound > math.MaxFloat64:
		l.note(Unresolved, o.middle())
	}
}

// witness learns from enclosures of the error and of the target at a point of the domain.
func (l *ledger) witness(at point, difference, f interval.Interval) {
	if at.error = difference.Mig(); at.error > l.worst.error {
		l.worst = at
	}
	if l.tolerance.Given() {
		if at.excess = l.tolerance.excessAt(difference, f); at.excess > 0 {
			l.note(Refuted, at)
		}
	}
}

func (o *open) middle() point {
	middle := point{at: o.cell.Mid()}
	for _, side := range o.box {
		middle.where = append(middle.where, side.Mid())
	}
	return middle
}

// share is the part of another cell's volume that this one fills.
func (o *open) share(whole *open) float64 {
	if o.box == nil {
		return o.cell.Width() / whole.cell.Width()
	}
	share := 1.0
	for i, side := range o.box {
		if side != whole.box[i] {
			share *= side.Width() / whole.box[i].Width()
		}
	}
	return share
}

// settleAll settles the whole domain. Effort past a budget of cells goes to the verdict alone.
func settleAll[S settler](
	ctx context.Context, whole open, all ledger, budget int, first S, newSettler func() S, options Options,
) Result {
	settlers := make([]settler, min(parallel.Threads(options.Threads), tasksPerRound))
	settlers[0], whole.error = first, math.Inf(1)
	pending := []open{whole}
	for len(pending) > 0 {
		all.overBudget, all.long = all.cells > budget || options.VerdictOnly, all.cells > sketchAfter
		if ctx.Err() != nil || len(pending) > maxOpenCells {
			all.note(OutOfTime, pending[len(pending)-1].middle())
			break
		}
		if all.overBudget && all.verdict != Proved &&
			(all.verdict == Refuted || all.cells > 4*budget || options.VerdictOnly) {
			break
		}
		tasks := pending[max(len(pending)-tasksPerRound, 0):]
		pending = pending[:len(pending)-len(tasks)]
		learnt, left, known := make([]findings, len(tasks)), make([][]open, len(tasks)), all
		known.cells = 0
		parallel.For(len(settlers), len(tasks), func(thread, i int) {
			if settlers[thread] == nil {
				settlers[thread] = newSettler()
			}
			learnt[i], left[i] = settlers[thread].run(tasks[i], known)
		})
		for i := range learnt {
			all.merge(&learnt[i])
			pending = append(pending, left[i]...)
		}
		slices.SortStableFunc(pending, byError) // the worst go first
		if options.Progress != nil {
			settled := 1.0
			for i := range pending {
				settled -= pending[i].share(&whole)
			}
			options.Progress(max(settled, 0))
		}
	}
	if options.brake.stopped() && all.verdict > Refuted { // a pass that was stopped looks like one that overflows
		all.verdict = OutOfTime
	}
	return all.result(pending)
}

// unreached is the result for an output that time did not reach. It names a point of the domain.
func unreached(at []float64) Result {
	return Result{Verdict: OutOfTime, Bound: math.Inf(1), Worst: Witness{At: at}, Trouble: Witness{At: at}}
}

func (f *findings) result(pending []open) Result {
	for _, o := range pending {
		f.bound, f.approximation = max(f.bound, interval.AddUp(o.error, o.rounding)), max(f.approximation, o.error)
	}
	result := Result{
		Verdict: f.verdict, Bound: f.bound, Rounding: f.bound - max(f.approximation, f.worst.error),
		Worst: f.worst.witness(), Trouble: f.trouble.witness(),
	}
	if math.IsNaN(result.Rounding) {
		result.Rounding = 0
	}
	return result
}
