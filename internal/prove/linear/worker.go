package linear

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear/guess"
	"github.com/slant-nn/slant/internal/prove/linear/relax"
)

const (
	thoroughEvery = 16      // levels of splitting
	fewInputs     = 12      // past this, halving inputs gains too little
	someInputs    = 8       // past this, it gains less than cutting a few ReLUs for each
	fewBent       = 36      // up to this, a linear program gains more than halving even a few inputs
	maxTightened  = 1 << 17 // numbers in a program that is solved twice for each unit
	maxProgram    = 1 << 21 // numbers
)

// node is a piece, with the clauses that its runs may still meet.
type node struct {
	relax.Piece
	unsafe *Case
	open   []int32

	share, least float64
	tightened    float64 // the bound before its ranges were last tightened, or 0
	depth        int
	served       bool // by the worker's program
}

func newRoot(net *relax.Network, unsafe *Case) *node {
	n := &node{unsafe: unsafe, share: 1}
	n.Reset(net, unsafe.Box)
	for c := range unsafe.Clauses {
		n.open = append(n.open, int32(c))
	}
	return n
}

// task is a piece to search depth first for a while.
type task struct {
	stack    []*node // what is open
	seed     uint64
	budget   int // of work
	descents int

	boxes, work, descent int
	lost                 float64
	stuck, rough         bool
	candidates           []guess.Candidate
}

// worker runs tasks, and keeps nothing from one to the next but memory.
type worker struct {
	*relax.Bounder
	task     *task
	seeker   *guess.Seeker
	balancer guess.Balancer
	program  guess.Program
	frame    *relax.Frame
	spare    []*node

	clipped, hull []interval.Interval
	point, blame  []float64
	cancelled     float64 // how much the rows in the last plane vary, which it may hide, as with a <= y <= b
}

// workerBytes is about the most that one takes: its frames, its program and its traces.
func workerBytes(net *relax.Network) int {
	return 400*net.Units + 8*min(2*net.Units*net.Units, maxProgram) + 8*min(net.Units*net.Inputs(), maxProgram)
}

func newWorker(net *relax.Network) *worker {
	d := net.Inputs()
	return &worker{
		Bounder: net.Bounder(), seeker: guess.NewSeeker(net), frame: net.Frame(),
		clipped: make([]interval.Interval, d), hull: make([]interval.Interval, d),
		point: make([]float64, d), blame: make([]float64, d),
	}
}

func (w *worker) run(ctx context.Context, t *task) {
	start, first := t.stack[0], 0
	w.task, w.Work = t, 0
	unsafe := start.unsafe
	part := slices.Clone(start.Ranges[:w.Net.Inputs()])
	w.seeker.Begin(unsafe.Box, unsafe.Clauses)
	for len(t.stack) > 0 && ctx.Err() == nil {
		n := t.stack[len(t.stack)-1]
		limit := min(t.budget, 1<<22)
		if n.served { // what is left open will need its program built again
			limit = min(max(t.budget, 16*first), 1<<28)
		}
		if w.Work > limit {
			break
		}
		t.stack, t.boxes = t.stack[:len(t.stack)-1], t.boxes+1
		if w.visit(ctx, n); first == 0 {
			first = w.Work
		}
	}
	w.forget()
	if t.work = w.Work; len(t.stack) == 0 && !t.stuck {
		return
	}
	for k := uint64(0); k < uint64(t.descents) && ctx.Err() == nil; k++ {
		w.seeker.Work = 0
		w.seeker.Descend([][]interval.Interval{unsafe.Box, part}[(t.seed+k)%2], rand.New(rand.NewPCG(t.seed, k)))
		t.descent = 3 * w.seeker.Work // its activations take longer than its sums
	}
	if best := w.seeker.Best(); best.Score <= 0 || t.stuck && best.At != nil {
		t.candidates = append(t.candidates, best)
	}
}

// forget tells the open pieces that the program no longer serves them.
func (w *worker) forget() {
	for _, n := range w.task.stack {
		n.served = false
	}
}

// visit closes a piece, splits it, or gives it up.
func (w *worker) visit(ctx context.Context, n *node) {
	effort := relax.Brisk
	if n.served {
		effort = relax.Idle
	} else if n.depth%thoroughEvery == 0 {
		effort = relax.Thorough
	}
	switch outcome := w.Enter(ctx, &n.Piece, effort); {
	case outcome == relax.Empty || len(n.open) == 0 && outcome == relax.Relaxed:
		w.close(n)
	case ctx.Err() != nil:
		w.task.stack = append(w.task.stack, n)
	case outcome == relax.Unknown && n.depth < expectedDepth:
		clear(w.blame)
		clear(w.point) // which may be another task's
		n.served, n.least = false, math.Inf(-1)
		w.split(n, w.inputCut(n))
	case outcome == relax.Unknown:
		w.giveUp(n)
	case n.served:
		w.solve(ctx, n)
	default:
		w.examine(ctx, n, effort)
	}
}

// examine bounds each open clause by substitution, and narrows the box to where they may be met.
func (w *worker) examine(ctx context.Context, n *node, effort relax.Effort) {
	box, open, hopeless := n.Ranges[:len(w.hull)], n.open[:0], false
	clear(w.blame)
	n.least = 0
	for k, c := range n.open {
		if k > 0 && ctx.Err() != nil {
			n.open, w.task.stack = append(open, n.open[k:]...), append(w.task.stack, n)
			return
		}
		plane := w.bound(ctx, n.unsafe.Clauses[c], box)
		if plane == nil {
			continue
		}
		for i, side := range w.clipped {
			if len(open) > 0 {
				side = side.Hull(w.hull[i])
			}
			w.hull[i] = side
		}
		open, n.least = append(open, c), min(n.least, plane.Least)
		w.seeker.Offer(w.point)
		loose := guess.Blame(w.Bounder, 0, w.blame) + w.cancelled
		for i, slope := range plane.Slopes {
			rise := math.Abs(slope) * (box[i].Hi - box[i].Lo)
			loose, w.blame[i] = loose+rise, w.blame[i]+rise/100
		}
		if effort == relax.Thorough { // is the piece so small that rounding alone keeps it open?
			hopeless = hopeless || loose <= min(w.Slack(), -plane.Least) || math.IsInf(plane.Least, -1)
		}
	}
	switch n.open = open; {
	case len(open) == 0:
		w.close(n)
	case hopeless:
		w.giveUp(n)
	case w.cutsUnits(n) && len(open) > 1:
		other := w.sibling(n)
		other.Copy(&n.Piece)
		other.open, n.open = other.open[len(open)/2:], open[:len(open)/2]
		w.task.stack, w.task.rough = append(w.task.stack, other, n), true
	case w.cutsUnits(n) && (w.Net.Rounds && effort != relax.Thorough || n.depth == 0 && len(w.Bent) > fewBent):
		// It comes round again: with fresh slack, which is kept from here on, or after a first search for a counterexample.
		n.depth += thoroughEvery - n.depth%thoroughEvery
		w.task.stack = append(w.task.stack, n)
	case w.cutsUnits(n):
		w.forget()
		w.program.Build(w.Bounder, w.frame, n.unsafe.Clauses[open[0]], n.least)
		w.solve(ctx, n)
	default:
		for i, side := range w.hull {
			if width := box[i].Width(); width > 0 {
				kept := side.Width() / width
				n.share, w.blame[i], box[i] = n.share*kept, w.blame[i]*kept, side
			}
		}
		w.split(n, w.inputCut(n))
	}
}

// bound returns nil if a clause is excluded. Otherwise it returns the last plane, narrows w.clipped to where the
// clause may be met, and puts w.point where that seems likeliest.
func (w *worker) bound(ctx context.Context, rows []Row, box []interval.Interval) *relax.Plane {
	planes := w.Below(rows)
	copy(w.clipped, box)
	w.cancelled = 0
	for r := range planes {
		if planes[r].Excludes(&rows[r]) || !planes[r].Clip(w.clipped, box) {
			return nil
		}
	}
	if len(rows) == 1 {
		for i, slope := range planes[0].Slopes {
			if w.point[i] = box[i].Lo; slope < 0 {
				w.point[i] = box[i].Hi
			}
		}
		return &planes[0]
	}
	weights, point := w.balancer.Balance(ctx, rows, planes, w.clipped)
	copy(w.point, point)
	nearest, heeded := -1, 0.0 // among the rows that read an output
	for r, weight := range weights {
		if rows[r].Outputs == nil {
			continue
		}
		if heeded += weight; nearest < 0 || planes[r].Least > planes[nearest].Least {
			nearest = r
		}
		for i := 0; i < len(box) && weight > 0; i++ {
			w.cancelled += weight * math.Abs(planes[r].Slopes[i]) * (box[i].Hi - box[i].Lo)
		}
	}
	mixed := w.Mixed(rows, weights, nil)
	switch {
	case !(mixed.Least <= 0 && mixed.Clip(w.clipped, box)):
		return nil
	case nearest >= 0 && heeded < 0.01: // the rows of inputs leave a sliver, and their plane would guide no split
		return &w.Below(rows[nearest:][:1])[0]
	}
	return mixed
}

// cutsUnits reports whether the piece that was entered is better split by its units than by its inputs.
func (w *worker) cutsUnits(n *node) bool {
	free := 0
	for _, side := range n.Ranges[:len(w.hull)] {
		if side.Lo < side.Hi {
			free++
		}
	}
	curved := func(u relax.Bent) bool { return w.Net.Stages[u.Stage].Activation != network.ReLU }
	few := (len(w.Bent) <= fewBent || free > someInputs && len(w.Bent) <= 8*free) && !slices.ContainsFunc(w.Bent, curved)
	return guess.Size(w.Bounder) <= maxProgram && (free > fewInputs || few)
}

// solve bounds the one open clause with the multipliers of a linear program.
func (w *worker) solve(ctx context.Context, n *node) {
	program, rows := &w.program, n.unsafe.Clauses[n.open[0]]
	for _, cutoff := range [...]float64{0, math.Inf(1)} {
		if n.least = program.Solve(ctx, w.Bounder, cutoff); !(n.least > 0) {
			break
		}
		if weights, guides := program.Multipliers(); w.Mixed(rows, weights, guides).Least > 0 {
			w.close(n)
			return
		}
	}
	w.seeker.Offer(program.Point())
	many := !n.served && len(w.Bent) > fewBent && guess.Size(w.Bounder) <= maxTightened
	if many && n.least < 0 && (n.tightened == 0 || n.least > 0.85*n.tightened) { // for as long as it pays
		program.Tighten(ctx, w.Bounder, func(s relax.Shaving) { w.Shave(rows, s) })
		n.tightened, w.task.stack = n.least, append(w.task.stack, n)
		return
	}
	cut := program.Cut(n.Ranges)
	if n.served = cut.Hinge && !many; cut.Unit < 0 {
		cut = w.inputCut(n)
	} else {
		w.task.rough = true
	}
	w.split(n, cut)
}

// inputCut halves the input with the most blame, or else the one that is widest for its case.
func (w *worker) inputCut(n *node) guess.Cut {
	best, most := guess.Cut{Unit: -1}, -1.0
	for i, side := range n.Ranges[:len(w.blame)] {
		score := w.blame[i]
		if !(score > 0) {
			score = 1e-300 * side.Width() / n.unsafe.Box[i].Width()
		}
		if at := side.Mid(); score > most && side.Lo < at && at < side.Hi {
			best, most = guess.Cut{Unit: i, At: at, UpperFirst: w.point[i] > at}, score
		}
	}
	return best
}

func (w *worker) split(n *node, cut guess.Cut) {
	whole := n.share
	upper := w.sibling(n)
	if cut.Unit < 0 || !n.Split(w.Net, &upper.Piece, cut.Unit, cut.At) {
		n.share = whole
		w.giveUp(n)
	} else if cut.UpperFirst {
		w.task.stack = append(w.task.stack, n, upper)
	} else {
		w.task.stack = append(w.task.stack, upper, n)
	}
}

// sibling takes half of a node's share, and returns a copy of all but its piece.
func (w *worker) sibling(n *node) *node {
	var other *node
	if last := len(w.spare) - 1; last >= 0 {
		other, w.spare = w.spare[last], w.spare[:last]
	} else {
		other = new(node)
	}
	n.share, n.depth = n.share/2, n.depth+1
	piece, open := other.Piece, other.open[:0]
	*other = *n
	open = append(open, n.open...)
	other.Piece, other.open = piece, open
	return other
}

func (w *worker) close(n *node) {
	if len(w.spare)*w.Net.Units < 1<<18 {
		w.spare = append(w.spare, n)
	}
}

func (w *worker) giveUp(n *node) {
	w.task.stuck, w.task.lost = true, w.task.lost+n.share
	w.close(n)
}
