package linear

import (
	"cmp"
	"container/heap"
	"context"
	"slices"

	"github.com/slant-nn/slant/internal/base/parallel"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/prove/linear/guess"
	"github.com/slant-nn/slant/internal/prove/linear/relax"
)

// Case is an unsafe set: the points of Box that meet every row of some clause.
type Case struct {
	Box     []interval.Interval
	Clauses [][]Row
}

// Options are those of Decide.
type Options struct {
	Threads int // 0 for every core

	// Confirm is given a point of a box, in the network's precision where the box has one, that is unsafe in plain
	// float64 or too close to tell. True ends the search. Calls do not overlap, and the threads do not change them.
	Confirm func(at []float64) bool

	// Progress, unless nil, is called between rounds with the Share and the Boxes so far.
	Progress func(share float64, boxes int)
}

// Result is how a search ended.
type Result struct {
	Excluded bool      // it is proven that no case has a point
	At       []float64 // the point that was confirmed, or nil
	Stuck    bool      // it gave up, where the margin is within the rounding or a run may overflow
	Boxes    int       // how many pieces were bounded

	// Share is how much of the boxes' volume is proven, with each case counting alike.
	// It is Rough if units were cut, which counts as halving.
	Share float64
	Rough bool
}

const (
	maxTasks      = 64       // in a round
	memory        = 64 << 20 // for the pieces that wait their turn, again for those of the tasks, and twice for the workers
	maxBestFirst  = 1 << 13
	expectedDepth = 64
)

// search works in rounds of tasks that learn nothing from each other, so that the threads change no result.
type search struct {
	net     *relax.Network
	cases   []Case
	options Options
	workers []*worker

	started int     // cases
	queue   queue   // of open pieces
	deep    []*node // those that the queue has no room for, which go depth first
	lost    float64 // the share of those that were given up
	work    int

	descents, descent int // how many there were, and the most work that one took
	result            Result
}

// Decide looks for a point of any case, until it has shown that there is none or the context ends.
func (n *Network) Decide(ctx context.Context, cases []Case, options Options) Result {
	s := &search{net: n.relaxed, cases: cases, options: options}
	s.workers = make([]*worker, min(parallel.Threads(options.Threads), max(2*memory/workerBytes(s.net), 2)))
	room := memory / (32 * s.net.Units)
	tasks := make([]task, min(max(room/expectedDepth, 2), maxTasks))
	patience := 0
	for round := 0; s.result.At == nil && ctx.Err() == nil; round++ {
		if s.result.Stuck && s.work > patience {
			break
		}
		taken := s.take(tasks, round)
		if len(taken) == 0 {
			break
		}
		parallel.For(len(s.workers), len(taken), func(thread, t int) {
			if s.workers[thread] == nil {
				s.workers[thread] = newWorker(s.net)
			}
			s.workers[thread].run(ctx, &taken[t])
		})
		if !s.result.Stuck { // after that only a counterexample can be found
			patience = 4*s.work + 1<<28
		}
		s.gather(taken, min(room, maxBestFirst))
		if options.Progress != nil {
			options.Progress(s.share(), s.result.Boxes)
		}
	}
	open := len(s.queue) + len(s.deep) + len(cases) - s.started
	s.result.Excluded = open == 0 && !s.result.Stuck && s.result.At == nil
	s.result.Stuck = s.result.Stuck && s.result.At == nil && ctx.Err() == nil
	s.result.Share = s.share()
	return s.result
}

// take fills tasks with open pieces.
func (s *search) take(tasks []task, round int) []task {
	for t := range tasks {
		var n *node
		switch {
		case len(s.deep) > 0:
			n, s.deep = s.deep[len(s.deep)-1], s.deep[:len(s.deep)-1]
		case s.started < len(s.cases):
			n, s.started = newRoot(s.net, &s.cases[s.started]), s.started+1
		case len(s.queue) > 0:
			n = heap.Pop(&s.queue).(*node)
		default:
			return tasks[:t]
		}
		tasks[t] = task{stack: append(tasks[t].stack[:0], n), seed: uint64(round*maxTasks + t), budget: s.work / (4 * maxTasks)}
		if n.depth == 0 {
			tasks[t].descents = 1
		} else if s.descent > 0 { // the search for counterexamples gets a fifth of the work
			tasks[t].descents = min(max(s.work/4/s.descent-s.descents, 0), 1+maxTasks/(4+t+len(s.queue)))
		}
		s.descents += tasks[t].descents
	}
	return tasks
}

// gather takes back what tasks left open, and has their candidates confirmed.
func (s *search) gather(tasks []task, room int) {
	var candidates []guess.Candidate
	for i := range tasks {
		t := &tasks[i]
		for _, n := range t.stack {
			if len(s.queue) < room {
				heap.Push(&s.queue, n)
			} else {
				s.deep = append(s.deep, n)
			}
		}
		s.work, s.lost, s.result.Boxes = s.work+t.work, s.lost+t.lost, s.result.Boxes+t.boxes
		s.result.Stuck, s.result.Rough = s.result.Stuck || t.stuck, s.result.Rough || t.rough
		s.descent = max(s.descent, t.descent)
		candidates = append(candidates, t.candidates...)
	}
	slices.SortStableFunc(candidates, func(a, b guess.Candidate) int { return cmp.Compare(a.Score, b.Score) })
	for _, c := range candidates {
		if s.options.Confirm(c.At) {
			s.result.At = c.At
			return
		}
	}
}

func (s *search) share() float64 {
	open := s.lost + float64(len(s.cases)-s.started)
	for _, nodes := range [][]*node{s.queue, s.deep} {
		for _, n := range nodes {
			open += n.share
		}
	}
	return max(1-open/float64(max(len(s.cases), 1)), 0)
}

// queue is a heap with the lowest bound first, since a counterexample is likeliest there.
type queue []*node

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].least < q[j].least }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(n any)        { *q = append(*q, n.(*node)) }

func (q *queue) Pop() any {
	last := len(*q) - 1
	n := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return n
}
