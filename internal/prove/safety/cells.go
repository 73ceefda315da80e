package safety

import (
	"container/heap"
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/parallel"
	"github.com/slant-nn/slant/internal/formula/interval"
)

// Cells learn from each other only between rounds, so that the result does not depend on the number of threads.
const (
	cellsPerRound  = 32
	maxOpenNumbers = 1 << 23 // 64 MB
)

// cell is a part of a region, with upper bounds on some quantities there.
type cell struct {
	region  *Region
	box     []interval.Interval
	bounds  []float64
	share   float64 // of all regions
	split   int     // the input to halve, or -1 if none can be
	urgency float64
	seen    []float64 // what the bounder saw in it
}

// cover is best-first branch and bound. Its cells always cover the regions, so the greatest of their bounds holds.
// How urgent a cell is decides only how tight that is.
type cover struct {
	open     queue
	settled  []float64 // the greatest bounds of the other cells
	done     float64   // the share of those that were no longer urgent
	visited  int
	bounders []func(*cell) // one for each thread

	newBounder func() func(*cell)  // which lowers a cell's bounds, and chooses its split
	urgency    func(*cell) float64 // is above 0 while a cell is worth splitting
}

// start bounds each region as a whole, and returns those cells.
func (c *cover) start(ctx context.Context, regions []Region, quantities, threads int) []*cell {
	c.settled = slices.Repeat([]float64{math.Inf(-1)}, quantities)
	c.bounders = make([]func(*cell), min(parallel.Threads(threads), cellsPerRound/2))
	cells := make([]*cell, len(regions))
	for i := range regions {
		cells[i] = &cell{
			region: &regions[i], box: regions[i].outer(), share: 1 / float64(len(regions)),
			bounds: slices.Repeat([]float64{math.Inf(1)}, quantities),
		}
	}
	return c.admit(ctx, cells)
}

// round halves the most urgent cells, and returns the halves.
func (c *cover) round(ctx context.Context) []*cell {
	var halves []*cell
	for len(c.open) > 0 && len(halves) < 2*cellsPerRound {
		whole, _ := heap.Pop(&c.open).(*cell)
		if c.settles(whole) {
			continue
		}
		at, _ := whole.box[whole.split].Split()
		for side := range 2 {
			half := &cell{region: whole.region, share: whole.share / 2}
			half.box, half.bounds = slices.Clone(whole.box), slices.Clone(whole.bounds)
			if side == 0 {
				half.box[whole.split].Hi = at
			} else {
				half.box[whole.split].Lo = at
			}
			halves = append(halves, half)
		}
	}
	return c.admit(ctx, halves)
}

func (c *cover) admit(ctx context.Context, cells []*cell) []*cell {
	parallel.For(len(c.bounders), len(cells), func(thread, i int) {
		if cells[i].split = -1; ctx.Err() != nil {
			return
		}
		if c.bounders[thread] == nil {
			c.bounders[thread] = c.newBounder()
		}
		c.bounders[thread](cells[i])
	})
	for _, next := range cells {
		if c.visited++; c.settles(next) {
			continue
		}
		if c.full() { // depth first, which keeps few cells open
			next.urgency = math.Inf(1)
		}
		heap.Push(&c.open, next)
	}
	return cells
}

func (c *cover) full() bool {
	const overhead = 24
	return len(c.open) > 0 && len(c.open)*(3*len(c.open[0].box)+2*len(c.settled)+overhead) > maxOpenNumbers
}

func (c *cover) settles(next *cell) bool {
	if next.urgency = c.urgency(next); next.urgency > 0 && next.split >= 0 {
		return false
	}
	if next.urgency <= 0 {
		c.done += next.share
	}
	raise(c.settled, next.bounds)
	return true
}

// bounds hold on all regions.
func (c *cover) bounds() []float64 {
	bounds := slices.Clone(c.settled)
	for _, open := range c.open {
		raise(bounds, open.bounds)
	}
	return bounds
}

func raise(values, others []float64) {
	for i, other := range others {
		values[i] = max(values[i], other)
	}
}

// choose splits a cell along the input of the highest score. Without one, the relatively widest input wins.
func (c *cell) choose(score func(input int) float64) {
	best, widest := 0.0, 0.0
	for i, side := range c.box {
		whole := c.region.Box[i]
		if _, divisible := side.Split(); !divisible || whole.Inner.IsPoint() {
			continue
		}
		own, width := score(i), c.width(i)
		if !(own <= math.MaxFloat64) {
			own = math.MaxFloat64
		}
		if c.split < 0 || own > best || own == best && width > widest {
			c.split, best, widest = i, own, width
		}
	}
}

// width is relative to the region's.
func (c *cell) width(input int) float64 {
	side, whole := c.box[input], c.region.Box[input].Outer
	return (side.Hi/2 - side.Lo/2) / (whole.Hi/2 - whole.Lo/2)
}

// queue is a heap with the most urgent cell on top, and of those the smallest.
type queue []*cell

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	return q[i].urgency > q[j].urgency || q[i].urgency == q[j].urgency && q[i].share < q[j].share
}
func (q *queue) Push(c any) { *q = append(*q, c.(*cell)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = slices.Delete(*q, len(*q)-1, len(*q))
	return last
}
