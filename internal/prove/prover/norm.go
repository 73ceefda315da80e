package prover

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/parallel"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

const (
	// Past this power the norm is bounded by the worst error, from which it differs by parts in a million.
	maxPower = 1e9
	// More cells than this (about 30 MB) are not kept: those that matter least are summed up for good.
	maxNormCells = 1 << 17
	// How far a bound may stay above the norm found in one input, within the budget, and how close a verdict may be called.
	tightNormGap, closestNormGap = 1e-4, 1e-8
)

// Norm bounds each output's error in the problem's p-norm, by adaptive integration. The density is the positive part
// of the weight, which is the weight itself if CheckWeight is right to accept it. Only absolute tolerances on both
// sides can be proven. Result.Worst holds a lower bound on the norm, and a point where much of it arises.
func Norm(ctx context.Context, problem *Problem, net network.Net, tolerances []Tolerance, options Options) []Result {
	results, options := make([]Result, len(problem.Formulas)), options.braked(ctx)
	options.Arithmetic = options.Arithmetic.OrSummed()
	for output := range results {
		if ctx.Err() != nil {
			results[output] = unreached(problem.landmarks(problem.Outer())[0])
			results[output].Output = output
			continue
		}
		q := &quadrature{
			ctx: ctx, problem: problem, p: min(problem.Norm, maxPower), precision: net.Graph().Precision, options: options,
		}
		if options.Progress != nil {
			q.options.Progress = func(share float64) { options.Progress((float64(output) + share) / float64(len(results))) }
		}
		if tolerances != nil {
			q.tolerance = tolerances[output]
		}
		results[output] = q.run(q.prepare(net, output))
		results[output].Output = output
	}
	return results
}

// quadrature narrows the bracket on one output's norm in rounds. Each splits the cells that keep it widest.
// The bracket is sound whichever cells are split, and sums run in a fixed order whatever the threads.
type quadrature struct {
	ctx       context.Context
	problem   *Problem
	p         float64
	precision network.Precision
	tolerance Tolerance
	options   Options

	workers   []*integrator
	newWorker func() *integrator

	cells          []normCell
	retired, total integrals
	crowded        bool // cells were retired for want of room
	work, budget   int  // in cells

	norm, rounding interval.Interval // by the present cells
	bound, least   float64           // the best of all rounds
	roundingPart   float64
}

// prepare returns the first boxes.
func (q *quadrature) prepare(net network.Net, output int) [][]interval.Interval {
	whole := q.problem.Outer()
	threads := threadsFor(net, taylor.NewSpace(len(whole), normOrder(len(whole))), q.options)
	q.workers, q.budget = make([]*integrator, threads), 4*cellBudget
	if len(whole) > 1 {
		q.newWorker = func() *integrator {
			m := newMeasure(q.problem)
			f, layers := q.problem.Formulas[output].Evaluator(m.space), newPass(net, output, m.space, q.options)
			return newIntegrator(m, q.p, boxError(m.space, f, layers, output))
		}
		return [][]interval.Interval{whole}
	}
	target, newApproximant := q.problem.Targets()[output], approximantsOf(net, output, q.options)
	q.newWorker = func() *integrator {
		m := newMeasure(q.problem)
		return newIntegrator(m, q.p, curveError(m.space, target.NewCurve(), newApproximant()))
	}
	ends := slices.Concat(newApproximant().Knots(whole[0]), target.NewCurve().Knots(whole[0]), []float64{whole[0].Hi})
	slices.Sort(ends)
	boxes, start := make([][]interval.Interval, 0, len(ends)), whole[0].Lo
	for _, end := range slices.Compact(ends) {
		boxes, start = append(boxes, []interval.Interval{{Lo: start, Hi: end}}), end
	}
	q.budget = cellBudget + budgetPerKnot*len(boxes)
	return boxes
}

// each shares tasks among the workers, and skips those for which no time is left.
func (q *quadrature) each(tasks int, do func(g *integrator, task int)) {
	const batch = 8
	parallel.For(len(q.workers), (tasks+batch-1)/batch, func(thread, first int) {
		if q.workers[thread] == nil {
			q.workers[thread] = q.newWorker()
		}
		for task := first * batch; task < min((first+1)*batch, tasks) && q.ctx.Err() == nil; task++ {
			do(q.workers[thread], task)
		}
	})
	q.work += tasks
}

func (q *quadrature) run(boxes [][]interval.Interval) Result {
	q.bound, q.cells = math.Inf(1), make([]normCell, len(boxes))
	q.each(len(boxes), func(g *integrator, i int) { q.cells[i] = g.integrate(boxes[i]) })
	if q.ctx.Err() != nil {
		q.cells = nil
		return q.result(OutOfTime)
	}
	for {
		q.sum()
		verdict, gap := q.verdict(), q.gap()
		decided := verdict == Proved || verdict == Refuted
		switch overBudget := q.work > q.budget; {
		case decided && q.tolerance.Given() && (overBudget || q.options.VerdictOnly || q.ctx.Err() != nil),
			decided && gap <= looseGap && (overBudget || len(q.problem.Box) > 1 || q.ctx.Err() != nil),
			decided && gap <= tightNormGap,
			verdict == RoundsTooFar && gap <= looseGap && q.norm.Lo+q.rounding.Lo > q.tolerance.Absolute,
			gap <= closestNormGap,
			q.lostInRounding() && (overBudget || decided && q.work > q.budget/16),
			q.bound > math.MaxFloat64 && q.work > 8*q.budget:
			return q.result(verdict)
		case q.ctx.Err() != nil:
			return q.result(OutOfTime)
		}
		if q.options.Progress != nil {
			q.options.Progress(min(max(math.Log(gap)/math.Log(looseGap), 0), 1))
		}
		if !q.refine(decided) || q.options.brake.stopped() {
			if (q.crowded || q.options.brake.stopped()) && !(decided && (q.tolerance.Given() || gap <= looseGap)) {
				verdict = OutOfTime
			}
			return q.result(verdict)
		}
	}
}

// sum brackets the norm. By Minkowski's inequality, rounding adds at most the norm of its allowance.
func (q *quadrature) sum() {
	q.total = q.retired
	for i := range q.cells {
		q.total.add(&q.cells[i].integrals)
	}
	q.norm, q.rounding = q.total.power.rootOver(q.total.mass, q.p), q.total.rounding.rootOver(q.total.mass, q.p)
	if q.total.mass.Lo == 0 { // there may be no measure at all
		q.norm.Hi = math.Inf(1)
		return
	}
	bound := q.total.peak
	if q.problem.Norm <= maxPower {
		bound = min(bound, interval.Pad(q.norm.Hi+q.rounding.Hi))
	}
	if q.least = max(q.least, q.norm.Lo); bound < q.bound {
		q.bound, q.roundingPart = bound, min(q.rounding.Hi, bound)
	}
}

// gap estimates the share of the bound that more work could remove. The allowance for rounding counts less.
func (q *quadrature) gap() float64 {
	if q.bound > math.MaxFloat64 {
		return 1
	}
	return (q.bound - q.least - q.roundingPart + max(q.roundingPart-q.rounding.Lo, 0)*roundingPriority) / q.bound
}

// lostInRounding reports whether the bracket is as narrow as the prover's own float64 arithmetic is likely to get it.
func (q *quadrature) lostInRounding() bool {
	return q.norm.Hi-q.least <= 4*q.rounding.Lo*(interval.Roundoff/q.precision.Roundoff())
}

const roundingPriority = 0.125

func (q *quadrature) verdict() Verdict {
	allowed := asTyped(q.tolerance.Absolute)
	switch given := q.tolerance.Given(); {
	case given && (q.tolerance.Relative > 0 || q.tolerance.Side != Either):
		return Unresolved
	case given && q.least > allowed.Hi:
		return Refuted
	case q.bound <= allowed.Lo, !given && q.bound <= math.MaxFloat64:
		return Proved
	case q.norm.Hi <= allowed.Lo, q.norm.Bounded() && (!q.rounding.Bounded() || q.least+q.rounding.Lo > allowed.Hi):
		return RoundsTooFar
	}
	return Unresolved
}

// doubt estimates how much of the bracket's width is due to some integrals: to the error's, and to the others.
func (q *quadrature) doubt(part *integrals) (ofError, ofRest float64) {
	share := 0.5 // of the bound, that is due to rounding
	if sum := q.norm.Hi + q.rounding.Hi; sum > 0 && sum <= math.MaxFloat64 {
		share = q.rounding.Hi / sum
	}
	return (1 - share) * part.power.doubt(q.total.power),
		part.mass.doubt(q.total.mass) + share*roundingPriority*part.rounding.doubt(q.total.rounding)
}

// gain is the doubt that splitting a cell may remove, and the doubt that it cannot.
func (q *quadrature) gain(cell *normCell) (open, fixed float64) {
	switch ofError, ofRest := q.doubt(&cell.integrals); {
	case cell.atomic:
		return 0, ofError + ofRest
	case cell.noisy:
		return ofRest, ofError
	default:
		return ofError + ofRest, 0
	}
}

// refine splits the cells of most doubt, and reports false if that is no longer worth it.
func (q *quadrature) refine(decided bool) bool {
	if len(q.cells) > maxNormCells {
		q.retire()
	}
	ofError, ofRest := q.doubt(&q.retired)
	gains, open, squares, fixed := make([]float64, len(q.cells)), 0.0, 0.0, ofError+ofRest
	for i := range q.cells {
		gain, lost := q.gain(&q.cells[i])
		gains[i], open, squares, fixed = gain, open+gain, squares+gain*gain, fixed+lost
	}
	if open <= closestNormGap || open <= fixed/64 || decided && open <= fixed/8 ||
		!q.total.power.Bounded() && fixed >= 0.5 {
		return false
	}
	var chosen []int
	for i, gain := range gains {
		if gain >= squares/open/2 && len(chosen) < maxNormCells/2 {
			chosen = append(chosen, i)
		}
	}
	others := make([]normCell, len(chosen))
	q.each(len(chosen), func(g *integrator, i int) {
		cell := &q.cells[chosen[i]]
		*cell, others[i] = q.split(g, cell)
	})
	q.work += len(chosen)
	q.cells = slices.DeleteFunc(append(q.cells, others...), func(cell normCell) bool { return cell.mass.Hi == 0 })
	return true
}

// retire sums up for good the cells of least doubt.
func (q *quadrature) retire() {
	gains := make([]float64, len(q.cells))
	for i := range q.cells {
		gains[i], _ = q.gain(&q.cells[i])
	}
	sorted := slices.Sorted(slices.Values(gains))
	excess := len(q.cells) - maxNormCells*3/4
	kept, limit := q.cells[:0], sorted[excess]
	for i := range q.cells {
		if gains[i] < limit || gains[i] == limit && i-len(kept) < excess {
			q.retired.add(&q.cells[i].integrals)
		} else {
			kept = append(kept, q.cells[i])
		}
	}
	q.cells, q.crowded = kept, true
}

// split halves a cell's widest side. If that gains little, as it does along a jump, it tries the other sides.
func (q *quadrature) split(g *integrator, cell *normCell) (left, right normCell) {
	before, _ := q.gain(cell)
	best := math.Inf(1)
	for _, side := range widestFirst(cell.box, q.problem.Box) {
		at, divisible := cell.box[side].Split()
		if !divisible {
			continue
		}
		low, high := cutAt(cell.box, side, at)
		a, b := g.integrate(low), g.integrate(high)
		first, _ := q.gain(&a)
		second, _ := q.gain(&b)
		if after := first + second; math.IsInf(best, 1) || after < 0.7*before {
			left, right, best = a, b, after
		}
		if best < 0.8*before {
			break
		}
	}
	if math.IsInf(best, 1) {
		left, left.atomic = *cell, true
		return left, right
	}
	g.markNoise(&left, cell.remainder)
	g.markNoise(&right, cell.remainder)
	return left, right
}

// widestFirst orders a box's sides by their share of the domain's, and leaves out those that are held.
func widestFirst(box []interval.Interval, whole []Domain) []int {
	sides := make([]int, 0, len(box))
	for i := range box {
		if !whole[i].Held() {
			sides = append(sides, i)
		}
	}
	share := func(i int) float64 { return (box[i].Hi/2 - box[i].Lo/2) / (whole[i].Outer.Hi/2 - whole[i].Outer.Lo/2) }
	slices.SortStableFunc(sides, func(a, b int) int { return cmp.Compare(share(b), share(a)) })
	return sides
}

func (q *quadrature) result(verdict Verdict) Result {
	heaviest, most := q.problem.Outer(), 0.0
	for i := range q.cells {
		power := q.cells[i].power
		power.Lo = 0
		if share := power.doubt(q.total.power); share > most {
			heaviest, most = q.cells[i].box, share
		}
	}
	worst := Witness{At: make([]float64, len(heaviest)), Error: q.least}
	for i, side := range heaviest {
		worst.At[i] = min(max(side.Mid(), q.problem.Box[i].Inner.Lo), q.problem.Box[i].Inner.Hi)
	}
	return Result{Verdict: verdict, Bound: q.bound, Rounding: q.roundingPart, Worst: worst, Trouble: worst}
}
