package prover

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
)

// checkLimits refuses a limit that is taken on a whole range. It cuts the box down to where a gap meets a kink,
// and samples each cell on the way.
func (p *Problem) checkLimits(ctx context.Context, f *formula.Formula) error {
	const samples, maxCells, finest = 64, 1 << 12, 0x1p-44
	if !f.TakesLimits() {
		return nil
	}
	whole := p.Outer()
	for input, side := range whole {
		if side.Width() <= 0x1p-40*side.Mag() { // an input that is held at a limit takes it from the numbers around
			whole[input] = interval.Around(side.Mid(), 0x1p-20*cmp.Or(side.Mag(), 1))
		}
	}
	inspector, set, random := f.Inspector(), newSet(p.Where, p.quadraticSpace()), rand.New(rand.NewPCG(1, 2))
	x := make([]float64, len(whole))
	sample := func(box []interval.Interval) error {
		for input, side := range box {
			x[input] = side.Along(random.Float64())
		}
		if fault := inspector.FlatAt(x...); fault != nil && set.holds(x) {
			return &Undefined{x, f, fault, true}
		}
		return ctx.Err()
	}
	for range samples { // these alone see into an equation
		if err := sample(whole); err != nil {
			return err
		}
	}
	for open, cells := [][]interval.Interval{whole}, 0; len(open) > 0; cells++ {
		box := open[len(open)-1]
		open = open[:len(open)-1]
		fault := inspector.MayBeFlat(box...)
		if fault == nil || set.misses(box) {
			continue
		}
		if err := sample(box); err != nil {
			return err
		}
		if cells >= maxCells {
			if !f.Continuous() || f.Solves() || p.Where != nil {
				return nil // a gap may lie all along the edge of a branch or of the set, where no cell settles
			}
			return &Undefined{x, f, fault, false}
		}
		scores, inside := make([]float64, len(box)), set.covers(box)
		for input, side := range box {
			share := side.Width() / whole[input].Width()
			if share > finest && (!inside || slices.Contains(fault.Inputs, input)) {
				scores[input] = share
			}
		}
		if input, at, divisible := bestSplit(box, scores); divisible {
			low, high := cutAt(box, input, at)
			open = append(open, high, low)
		}
	}
	return ctx.Err()
}
