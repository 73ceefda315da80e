package prover

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

// A proof is shared as tasks. Every point of the box is always either settled or in a task that is out,
// and a task is struck off only by its own answer, whose open cells become new tasks.
const (
	firstTasks = 8
	maxTasks   = 1024
)

// A task goes back with what is left after this long, which is much more than it costs to send one. Tests shorten it.
var taskTime = time.Second

// Delegate has [Work] done on a task, for the very problem and network at hand. It is called concurrently.
type Delegate func(context.Context, Task) (Answer, error)

// Task is some cells on which one output's error is to be settled.
type Task struct {
	Output     int
	Tolerance  Tolerance
	Negligible float64
	Known      Learnt
	Cells      []Cell
}

// Answer is what was learnt on a task's cells, but for the parts of them that are left.
type Answer struct {
	Learnt Learnt
	Left   []Cell
}

// Cell is an open box, with what is known to hold on it.
type Cell struct {
	Box             []interval.Interval
	Error, Rounding float64
}

// Learnt is findings, in a form that can travel.
type Learnt struct {
	Bound, Approximation float64
	Worst, Trouble       Witness
	Excess               float64 // at Trouble
	Verdict              Verdict
	Cells                int
}

func (f *findings) learnt() Learnt {
	return Learnt{f.bound, f.approximation, f.worst.witness(), f.trouble.witness(), f.trouble.excess, f.verdict, f.cells}
}

func (l *Learnt) findings() findings {
	return findings{
		bound: l.Bound, approximation: l.Approximation, verdict: l.Verdict, cells: l.Cells,
		worst:   point{where: l.Worst.At, error: l.Worst.Error},
		trouble: point{where: l.Trouble.At, error: l.Trouble.Error, excess: l.Excess},
	}
}

func (c Cell) open() open { return open{box: c.Box, error: c.Error, rounding: c.Rounding} }

// share is settleAll by a delegate, from the worker that made the survey.
func (w *boxWorker) share(ctx context.Context, options Options) Result {
	type reply struct {
		task   *Task
		answer Answer
		err    error
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	all, whole := w.ledger, open{box: w.problem.Outer()}
	out, replies, cells := map[*Task]bool{}, make(chan reply, maxTasks), 0
	send := func(left []Cell, ways int) {
		ways = min(ways, len(left))
		for way := range ways {
			task := &Task{Output: w.output, Tolerance: all.tolerance, Negligible: all.negligible, Known: all.learnt()}
			task.Known.Cells = 0
			for i := way; i < len(left); i += ways {
				task.Cells = append(task.Cells, left[i])
			}
			if out[task], cells = true, cells+len(task.Cells); all.verdict != Refuted {
				go func() {
					answer, err := options.Delegate(ctx, *task)
					replies <- reply{task, answer, err}
				}()
			}
		}
	}
	unsettled := func() (pending []open) {
		for task := range out {
			for _, cell := range task.Cells {
				pending = append(pending, cell.open())
			}
		}
		return pending
	}
	send(w.halvings(firstTasks), firstTasks)
	for len(out) > 0 && all.verdict != Refuted && (all.verdict == Proved || all.cells <= 4*boxBudget) {
		var next reply
		select {
		case next = <-replies:
		case <-ctx.Done():
		}
		if ctx.Err() != nil || cells > 4*maxOpenCells {
			all.note(OutOfTime, whole.middle())
			break
		}
		if next.err != nil {
			all.note(Unresolved, whole.middle())
			break
		}
		delete(out, next.task)
		cells -= len(next.task.Cells)
		all.merge(new(next.answer.Learnt.findings()))
		send(next.answer.Left, min(2, maxTasks-len(out)))
		if options.Progress != nil {
			settled := 1.0
			for _, o := range unsettled() {
				settled -= o.share(&whole)
			}
			options.Progress(max(settled, 0))
		}
	}
	return all.result(unsettled())
}

// halvings cuts the whole box into so many cells, or fewer if it is that narrow.
func (w *boxWorker) halvings(count int) []Cell {
	cells := []Cell{{Box: w.problem.Outer(), Error: math.Inf(1)}}
	for len(cells) < count {
		w.box = cells[0].Box
		w.scoreWidth()
		input, at, divisible := w.chooseSplit()
		if !divisible {
			break
		}
		low, high := cells[0], cells[0]
		low.Box, high.Box = cutAt(w.box, input, at)
		cells = append(cells[1:], low, high)
	}
	return cells
}

// Work settles a task's cells for a while, on one thread, and stops at a counterexample.
func Work(ctx context.Context, problem *Problem, net network.Net, task *Task, options Options) (Answer, error) {
	w := newBoxWorker(ctx, problem, net, task.Output, options.braked(ctx))
	all := ledger{findings: task.Known.findings(), tolerance: task.Tolerance, negligible: task.Negligible, gap: looseGap}
	var pending []open // the worst last
	add := func(o open) {
		i, _ := slices.BinarySearchFunc(pending, o, byError)
		pending = slices.Insert(pending, i, o)
	}
	for _, cell := range task.Cells {
		add(cell.open())
	}
	for began := time.Now(); len(pending) > 0 && all.verdict != Refuted && ctx.Err() == nil; {
		next, known := pending[len(pending)-1], all
		pending = pending[:len(pending)-1]
		known.cells, known.overBudget = 0, true // a bound is no narrower than that of the hardest task
		known.long = true
		learnt, left := w.run(next, known)
		all.merge(&learnt)
		for _, o := range left {
			add(o)
		}
		if time.Since(began) >= taskTime {
			break
		}
	}
	answer := Answer{Learnt: all.learnt()}
	for _, o := range pending {
		answer.Left = append(answer.Left, Cell{o.box, o.error, o.rounding})
	}
	return answer, ctx.Err()
}
