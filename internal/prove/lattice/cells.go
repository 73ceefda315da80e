// Package lattice proves things of an integer program at every whole input of a box.
package lattice

import (
	"context"
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
)

// MaxInputs is the most that a proof takes.
const MaxInputs = 32

// fewPoints is the size of a cell whose points are quicker to try than it is to split.
const fewPoints = 128

// Box is a range of whole numbers for each input.
type Box []integer.Range

// inputSet has a bit for each input.
type inputSet uint32

// Points counts them, exactly up to 2^53.
func (b Box) Points() float64 {
	points := 1.0
	for _, side := range b {
		points *= float64(side.High - side.Low + 1)
	}
	return points
}

func (b Box) middle() []int64 {
	at := make([]int64, len(b))
	for i, side := range b {
		at[i] = (side.Low + side.High) >> 1
	}
	return at
}

// All yields each point, with the first input running fastest. The slice is used again.
func (b Box) All(yield func(at []int64) bool) {
	at := make([]int64, len(b))
	for i, side := range b {
		at[i] = side.Low
	}
	for yield(at) {
		i := 0
		for ; i < len(b) && at[i] == b[i].High; i++ {
			at[i] = b[i].Low
		}
		if i == len(b) {
			return
		}
		at[i]++
	}
}

// halves cuts a cell of several points across the side that is the largest share of the whole box's,
// among some inputs if one of them has a choice of values.
func (b Box) halves(whole Box, among inputSet) (low, high Box) {
	cut, best := 0, 0.0
	for i, side := range b {
		share := float64(side.High-side.Low) / float64(whole[i].High-whole[i].Low+1)
		if share > 0 && among>>i&1 == 1 {
			share++
		}
		if share > best {
			cut, best = i, share
		}
	}
	low, high = slices.Clone(b), slices.Clone(b)
	low[cut].High = (b[cut].Low + b[cut].High) >> 1
	high[cut].Low = low[cut].High + 1
	return low, high
}

// outcome is what became of a cell.
type outcome struct {
	settled, failed bool
	blame           inputSet // the inputs to cut, if it is neither
}

// walk cuts a part of a box until every cell is settled, as one of few points must be unless it fails.
// It returns false once one fails, or the context ends.
func walk(ctx context.Context, whole, cell Box, settle func(Box) outcome) bool {
	if ctx.Err() != nil {
		return false
	}
	o := settle(cell)
	if o.settled || o.failed {
		return !o.failed
	}
	low, high := cell.halves(whole, o.blame)
	return walk(ctx, whole, low, settle) && walk(ctx, whole, high, settle)
}
