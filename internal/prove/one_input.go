package prove

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/network"
	"github.com/slant-nn/slant/internal/parallel"
)

// Options bound a proof's work.
type Options struct {
	Threads  int                 // 0 means every core
	Progress func(share float64) // told what share of the domain is settled; may be nil
}

// The work goes in rounds of tasks, and tasks learn from each other only between rounds,
// so that the result does not depend on the number of threads.
const (
	cellsPerTask  = 1024
	tasksPerRound = 64
	// Effort past this many cells, and this many for each knot, goes to the verdict alone.
	leisureCells, leisurePerKnot = 50_000, 40
	// More open cells than this (32 MB) means that the proof is going nowhere.
	maxOpenCells = 1 << 20
)

// How far the bound may stay above the worst error found: at leisure, and in haste without a tolerance.
const tightGap, looseGap = 1e-5, 8e-3

// open is a cell that is not settled yet.
type open struct {
	cell            interval.Interval
	error, rounding float64 // what is known to hold on it
}

// findings is what tasks have learnt.
type findings struct {
	bound, approximation float64 // over the settled cells
	worst                point
	verdict              Verdict
	trouble              point
	cells                int
}

type point struct{ at, error, excess float64 }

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
	if verdict != Proved && (f.verdict == Proved || verdict < f.verdict || verdict == f.verdict && at.excess > f.trouble.excess) {
		f.verdict, f.trouble = verdict, at
	}
}

// OneInput bounds the error of one output of a network of one input, by splitting the domain into cells.
func OneInput(ctx context.Context, target Target, net *network.Network, output int, tolerance Tolerance, options Options) Result {
	newApproximant := approximantsOf(net, output)
	workers := make([]*worker, min(parallel.Threads(options.Threads), tasksPerRound))
	hire := func(i int) *worker {
		if workers[i] == nil {
			workers[i] = &worker{ctx: ctx, f: target.NewCurve(), net: newApproximant(), inner: target.Domain.Inner, tolerance: tolerance}
		}
		return workers[i]
	}
	first, whole := hire(0), target.Domain.Outer
	scale := first.survey()
	all := first.findings
	leisure := leisureCells + leisurePerKnot*(len(first.net.Knots(whole))+len(first.f.Knots(whole)))

	pending := []open{{whole, math.Inf(1), 0}}
	for len(pending) > 0 {
		hurried := all.cells > leisure
		if ctx.Err() != nil || len(pending) > maxOpenCells {
			all.note(OutOfTime, point{at: pending[0].cell.Mid()})
			break
		}
		if hurried && all.verdict != Proved && (all.verdict == Refuted || all.cells > 8*leisure) {
			break
		}
		tasks := pending[max(len(pending)-tasksPerRound, 0):]
		pending = pending[:len(pending)-len(tasks)]
		learnt, left := make([]findings, len(tasks)), make([][]open, len(tasks))
		parallel.For(len(workers), len(tasks), func(thread, i int) {
			learnt[i], left[i] = hire(thread).run(tasks[i], all, scale, hurried)
		})
		for i := range learnt {
			all.merge(&learnt[i])
			pending = append(pending, left[i]...)
		}
		slices.SortStableFunc(pending, func(a, b open) int { return cmp.Compare(a.error, b.error) }) // the worst go first
		if options.Progress != nil {
			options.Progress(settledShare(whole, pending))
		}
	}
	return all.result(pending)
}

func settledShare(whole interval.Interval, pending []open) float64 {
	share := 1.0
	for _, o := range pending {
		share -= o.cell.Width() / whole.Width()
	}
	return max(share, 0)
}

func (f *findings) result(pending []open) Result {
	for _, o := range pending {
		f.bound, f.approximation = max(f.bound, interval.AddUp(o.error, o.rounding)), max(f.approximation, o.error)
	}
	result := Result{
		Verdict: f.verdict, Bound: f.bound, Rounding: f.bound - max(f.approximation, f.worst.error),
		Worst: Witness{[]float64{f.worst.at}, f.worst.error}, Trouble: Witness{[]float64{f.trouble.at}, f.trouble.error},
	}
	if math.IsNaN(result.Rounding) {
		result.Rounding = 0
	}
	return result
}
