package prover

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

// The limits on the inputs of a proof by parts, and on those of any other.
// Splitting boxes is rarely enough past six, unless the error is simple.
const (
	MaxInputs    = 2000
	MaxBoxInputs = 100
)

// Work on boxes is counted in cells of about a microsecond.
const boxCellsPerTask, boxBudget = 2048, 2_000_000

// cellWork is a cell in the brake's unit.
const cellWork = 256

// Worst bounds the worst error of each output of any network, on the problem's set.
func Worst(ctx context.Context, problem *Problem, net network.Net, tolerances []Tolerance, options Options) []Result {
	results, options := make([]Result, len(problem.Formulas)), options.braked(ctx)
	for output, f := range problem.Formulas {
		if options.brake.stops(weightsOf(net)) {
			results[output] = unreached(problem.member)
			continue
		}
		if len(problem.Box) == 1 && problem.Where == nil {
			results[output] = OneInput(ctx, FormulaTarget(f, problem.Box[0]), net, output, tolerances[output], options)
			continue
		}
		newWorker := func() *boxWorker { return newBoxWorker(ctx, problem, net, output, options) }
		first := newWorker()
		first.tolerance, first.gap = tolerances[output], looseGap
		first.survey()
		if options.Threads = threadsFor(net, first.space, options); options.Delegate == nil {
			results[output] = settleAll(ctx, open{box: problem.Outer()}, first.ledger, boxBudget, first, newWorker, options)
		} else if results[output] = first.share(ctx, options); results[output].Verdict == Refuted {
			options.brake.overtime.Store(2 * maxOvertime) // no other output is worth the workers' time
		}
		if result := &results[output]; ctx.Err() != nil && math.IsInf(result.Bound, 1) {
			result.Bound, result.Rounding = first.boundAtOnce()
		}
	}
	for output := range results {
		// Time may have run out while a bound that keeps the tolerance was only being narrowed.
		r, t := &results[output], tolerances[output]
		if r.Verdict == OutOfTime && !errors.Is(ctx.Err(), context.Canceled) && t.Given() && t.Side == Either &&
			r.Bound <= t.Allowed(1, interval.Interval{}).Lo {
			r.Verdict = Proved
		}
	}
	return results
}

// boxWorker is the settler for boxes. It evaluates the error afresh until the remainder is
// small, and from there on splits the models themselves, which costs far less.
type boxWorker struct {
	ledger
	*gauge
	ctx          context.Context
	climber      *climber
	makeSketcher func() sketcher // once
	influence    []float64
	uses         []int // the inputs of the formula
	cutBy        []int // those of the conditions
	formulaCost  int   // in cells
	freshCost    int   // likewise, of the formula or the network, whichever is more

	box           []interval.Interval
	boxRounding   float64  // the allowance on it
	sketcher      sketcher // nil unless this task has one
	level         int      // counts the sketched boxes that hold the one at hand
	locals        []*local // by depth
	left          []open
	near          []float64
	t, other, x   []float64
	scores, gains []float64
}

func newBoxWorker(ctx context.Context, problem *Problem, net network.Net, output int, options Options) *boxWorker {
	inputs := net.Inputs()
	w := &boxWorker{
		gauge: newGauge(problem, net, output, options), ctx: ctx, influence: influence(net, output),
		uses: problem.Formulas[output].Uses(), formulaCost: costOf(problem.Formulas[output]),
	}
	for _, condition := range problem.Where {
		w.cutBy, w.formulaCost = append(w.cutBy, condition.Uses()...), w.formulaCost+costOf(condition)
	}
	w.freshCost = 5 + max(w.formulaCost, net.Graph().Units()+weightsOf(net)/30)
	w.makeSketcher = sync.OnceValue(func() sketcher { return newSketcher(w.gauge, options.Arithmetic) })
	w.climber = newClimber(w.space, inputs)
	for _, scratch := range []*[]float64{&w.t, &w.other, &w.near, &w.x, &w.scores, &w.gains} {
		*scratch = make([]float64, inputs)
	}
	return w
}

// costOf is about how many cells a model of a formula takes: one for each operation.
func costOf(f *formula.Formula) (cells int) {
	for _, step := range f.Steps() {
		cells += min(len(step.Operands), 1)
	}
	return cells
}

// survey looks at the corners and at points spread by Roberts' sequence, so that the proof starts with a fair worst error.
func (w *boxWorker) survey() {
	const points = 128
	w.worst.where = w.problem.member
	w.witnessAt(w.problem.member)
	ratio := 2.0
	for range 30 {
		ratio = math.Pow(1+ratio, 1/float64(len(w.x)+1))
	}
	for n := range points + 1<<min(len(w.x), 6) {
		if w.cells > boxBudget/2 || w.pass.brake.stopped() {
			break
		}
		step := 1.0
		for i, side := range w.problem.Box {
			step /= ratio
			_, share := math.Modf(0.5 + float64(n)*step)
			if n >= points {
				share = float64((n - points) >> (i % 6) & 1)
			}
			w.x[i] = side.Inner.Along(share)
		}
		if f, inside := w.witnessAt(w.x); inside && n%16 == 0 {
			w.negligible = max(w.negligible, 4*interval.Roundoff*f.Mig())
			if rounding := w.roundingAt(w.x); rounding <= math.MaxFloat64 {
				w.negligible = max(w.negligible, rounding/256)
			}
		}
	}
}

// boundAtOnce bounds the error without splitting, for an output that time did not reach.
func (w *boxWorker) boundAtOnce() (bound, rounding float64) {
	l := w.localAt(0)
	w.expand(l, w.problem.Outer())
	return interval.AddUp(w.peak(l), l.rounding), l.rounding
}

// witnessAt learns from the error at a point of the inner box, if that lies in the set.
func (w *boxWorker) witnessAt(x []float64) (f interval.Interval, inside bool) {
	if !w.set.covers(w.around(x)) {
		return f, false
	}
	w.cells += w.freshCost / 4
	difference, f := w.at(x)
	at := point{where: slices.Clone(x), error: difference.Mig()}
	w.witness(at, difference, f)
	if w.deciding() {
		// Only a point that comes close is worth the second pass.
		if excess := w.tolerance.excessAt(difference, f); excess > -max(512*w.negligible, w.boxRounding) {
			if at.excess = excess + w.roundingAt(x); at.excess > 0 {
				w.note(RoundsTooFar, at)
			}
		}
	}
	return f, true
}

// place returns the point of the inner box nearest to the place t in the box at hand.
func (w *boxWorker) place(t []float64) []float64 {
	for i, side := range w.box {
		w.x[i] = side.Meet(w.problem.Box[i].Inner).Along(t[i]/2 + 0.5)
	}
	return w.x
}

func (w *boxWorker) run(task open, known ledger) (findings, []open) {
	w.ledger, w.left, w.box = known, nil, slices.Clone(task.box)
	task.box, w.sketcher, w.boxRounding = w.box, nil, 0
	if w.long {
		if w.sketcher = w.makeSketcher(); w.sketcher != nil && task.share(&open{box: w.problem.Outer()}) >= leastHunted {
			w.hunt()
		}
	}
	w.visitFresh(task, 0, math.Inf(1))
	return w.findings, w.left
}

func (w *boxWorker) localAt(depth int) *local {
	if depth == len(w.locals) {
		w.locals = append(w.locals, &local{smooth: w.space.New(), target: w.space.New(), spread: w.space.New()})
	}
	return w.locals[depth]
}

func (w *boxWorker) cellsPerTask() int { return max(boxCellsPerTask, 48*w.freshCost) }

// postpones leaves the box at hand for the next round if the task has had its share of work, or time is up.
func (w *boxWorker) postpones(o open) bool {
	if w.cells < w.cellsPerTask() && !w.pass.brake.stopped() {
		return false
	}
	o.box = slices.Clone(w.box)
	w.left = append(w.left, o)
	return true
}

func (w *boxWorker) visitFresh(o open, depth int, parentBlur float64) {
	if w.ctx.Err() != nil {
		w.cells = math.MaxInt32
	}
	if w.postpones(o) {
		return
	}
	if w.sketcher == nil || !w.visitSketch(o, depth) {
		w.visitPass(o, depth, parentBlur)
	}
}

func (w *boxWorker) visitPass(o open, depth int, parentBlur float64) {
	w.cells += w.freshCost
	w.overBudget = w.overBudget || w.cells > boxBudget // on a large network, one task outlasts the budget
	if !w.expand(w.localAt(depth), w.box) || w.pass.brake.stopped() && w.postpones(o) {
		return
	}
	w.examine(o, depth, true, parentBlur)
}

// examine bounds the error on the box at hand from its local, and settles or splits it.
func (w *boxWorker) examine(o open, depth int, fresh bool, parentBlur float64) {
	l := w.locals[depth]
	w.cells += 1 + len(l.terms)
	w.pass.brake.charge((1 + len(l.terms)) * cellWork)
	blur := l.blur()
	if w.deciding() && l.kinkedTarget && w.tolerance.Relative > 0 {
		// The allowance comes from the target as a whole, whose kinks are blurred.
		share := w.tolerance.Relative * l.target.Rem
		blur, w.targetRem = blur+share, w.targetRem+share
	}
	o.error, o.rounding, w.boxRounding = w.peak(l), l.rounding, l.rounding
	seen, inside := l.estimate(w.space, w.t)
	seen = math.Abs(seen)
	blind := fresh && blur > seen && !l.sketched
	if o.error > w.ceiling() && (inside && seen > w.worst.error || blind) {
		w.consider(l, w.place(w.t))
	}
	if !inside && o.error > w.ceiling() {
		if near, found := l.pullInside(w.space, w.t, w.near); found && math.Abs(near) > w.worst.error {
			w.consider(l, w.place(w.near))
		}
	}
	// room is how much blur would still let the boxes around the peak be settled.
	room := max((w.ceiling()-w.worst.error)/2, l.patience()*(w.ceiling()-seen)/8)
	excess := math.Inf(-1)
	if w.deciding() {
		var toleranceRoom float64
		excess, toleranceRoom = w.excess(l, &o, blind)
		room = min(room, toleranceRoom)
	}
	crosses, blurredEdge := l.edge()
	// Where the remainder is all rounding, the bound may still be far above what any point of the set shows.
	loose := o.error-seen > 4*blur || crosses && o.error-w.ceiling() > 4*blur || w.undecided(excess, o.rounding) > 4*blur
	switch {
	case w.enough(&o, excess):
		w.settle(&o, excess, 0)
	case blur < room && !blurredEdge && o.rounding <= math.MaxFloat64 && w.scoreLooseness(l):
		w.split(o, depth, excess, (depth+2)*l.numbers(w.space) > maxLocalNumbers, blur)
	case !fresh:
		w.visitFresh(o, depth, math.Inf(1))
	case l.sketched && w.sketchSpent(l, blur):
		w.visitUnsketched(o, depth)
	case l.sketched:
		w.scoreSketch(l, blur, blurredEdge)
		w.split(o, depth, excess, true, blur)
	case blurredEdge:
		w.scoreWidth()
		w.split(o, depth, excess, true, blur)
	case !Stalled(blur, parentBlur, func() float64 { return w.noise(w.box) }):
		w.scoreBlur(blur)
		w.split(o, depth, excess, true, blur)
	case loose:
		if !w.scoreLooseness(l) {
			w.scoreWidth()
		}
		w.split(o, depth, excess, true, blur)
	default:
		w.settle(&o, excess, 2*blur)
	}
}

// undecided is how far a bound on the excess is from what would settle the box.
func (w *boxWorker) undecided(excess, rounding float64) float64 {
	if w.verdict == Proved && w.deciding() {
		return excess + rounding
	}
	return excess
}

// peak bounds the size of the error, and leaves in t a place near its maximum.
func (w *boxWorker) peak(l *local) float64 {
	goal := w.ceiling()
	if w.deciding() {
		goal = min(goal, w.tolerance.Absolute-l.rounding)
	}
	above := w.climber.peak(l, 1, 0, goal, w.t)
	below := w.climber.peak(l, -1, 0, max(goal, above), w.other)
	if below > above {
		copy(w.t, w.other)
	}
	return max(above, below)
}

// excess bounds how far the error, in real arithmetic, passes what is allowed on the box.
// It also returns how much blur would still let the tolerance be proven.
func (w *boxWorker) excess(l *local, o *open, blind bool) (excess, room float64) {
	excess, room = math.Inf(-1), math.Inf(1)
	for _, sign := range signs {
		allowed, share := w.tolerance.Allowed(sign, interval.Interval{}).Lo, 0.0
		if size := l.target.Range; w.tolerance.Relative > 0 && !size.Contains(0) && float64(w.tolerance.Side) != -sign {
			share = -math.Copysign(asTyped(w.tolerance.Relative).Lo, size.Lo)
		}
		over := interval.AddUp(o.error, -allowed)
		if !o.within(over) {
			over = interval.AddUp(w.climber.peak(l, sign, share, allowed-o.rounding, w.other), -allowed)
		}
		if excess = max(excess, over); o.within(over) || w.verdict != Proved && over <= 0 {
			continue
		}
		seen, inside := l.estimate(w.space, w.other)
		spare := allowed - sign*seen
		if share != 0 {
			spare -= share * w.space.Estimate(&l.target, w.other)
		}
		if w.verdict == Proved {
			spare -= o.rounding
		}
		if spare <= 0 && inside || blind {
			w.consider(l, w.place(w.other))
		}
		if spare <= 0 && !inside {
			if _, found := l.pullInside(w.space, w.other, w.near); found {
				w.consider(l, w.place(w.near))
			}
			spare = allowed - w.worst.error
		}
		room = min(room, l.patience()*spare/4)
	}
	return excess, room
}

// chooseSplit is bestSplit for the box at hand, where a held input scores nothing.
func (w *boxWorker) chooseSplit() (input int, at float64, divisible bool) {
	for v, side := range w.problem.Box {
		if side.Held() {
			w.scores[v] = 0
		}
	}
	return bestSplit(w.box, w.scores)
}

// split halves the box at hand along the input of the best score, and visits first the half with the peak.
func (w *boxWorker) split(o open, depth int, excess float64, fresh bool, blur float64) {
	input, at, divisible := w.chooseSplit()
	if !divisible {
		corners := w.problem.landmarks(w.box)
		w.witnessAt(corners[1])
		w.witnessAt(corners[2])
		w.settle(&o, excess, 0)
		return
	}
	side, relative := w.box[input], w.tolerance.Relative > 0
	halves := [2]interval.Interval{{Lo: side.Lo, Hi: at}, {Lo: at, Hi: side.Hi}}
	if w.t[input] > 0 {
		halves[0], halves[1] = halves[1], halves[0]
	}
	for _, half := range halves {
		switch w.box[input] = half; {
		case fresh:
			w.visitFresh(o, depth, blur)
		case !w.postpones(o) && w.localAt(depth+1).restrict(w.space, w.locals[depth], input, side, half, relative):
			w.examine(o, depth+1, false, blur)
		}
	}
	w.box[input] = side
}
