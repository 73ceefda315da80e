// Package guess proposes: where to cut a piece, which multipliers to try, and where a counterexample may be.
// No proof rests on it, since package relax is right whatever it is advised.
package guess

import (
	"context"
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/prove/linear/relax"
)

// gap is about what the lines of a unit cost a bound that gave its value a factor.
func gap(u *relax.Bent, z interval.Interval, factor float64) float64 {
	below, above := u.Lines[0], u.Lines[1]
	if below.Slope == above.Slope {
		return math.Abs(factor) * (above.Offset - below.Offset)
	}
	if factor < 0 {
		return -factor * above.Offset
	}
	return factor * min(-z.Lo, z.Hi) / 2
}

// Blame adds to each input's share of what the lines cost the last bound in a lane, and returns the whole cost.
// A unit's part is shared as the inputs widen its range.
func Blame(b *relax.Bounder, lane int, shares []float64) (cost float64) {
	box := b.Piece.Ranges[:len(shares)]
	for k := range b.Bent {
		u := &b.Bent[k]
		own := gap(u, b.Piece.Ranges[u.Unit], b.Vectors[u.Stage][u.Place][lane])
		if cost += own; b.Traces == nil || own == 0 {
			continue
		}
		trace, total := b.Traces[int(u.Unit)*len(box):][:len(box)], 1e-300
		for i, side := range box {
			total += trace[i] * (side.Hi - side.Lo)
		}
		own /= total
		for i, side := range box {
			shares[i] += own * trace[i] * (side.Hi - side.Lo)
		}
	}
	return cost
}

// give is how far a row may pass 0, for each unit of the level that is minimised. A row of the inputs alone all but
// confines the point: it would otherwise take all the weight whenever it is the smaller, and hide the network.
func give(row *relax.Row) float64 {
	if row.Outputs == nil {
		return 0x1p-12
	}
	return 1
}

// Balancer weighs the rows of a conjunction. Use one per goroutine.
type Balancer struct {
	simplex
	weights, point []float64
}

// Balance returns the weights at which a sum of planes has the greatest least value on a box, and a point where the
// greatest plane is least. They are valid until the next call.
func (w *Balancer) Balance(
	ctx context.Context, rows []relax.Row, planes []relax.Plane, box []interval.Interval,
) (weights, point []float64) {
	level := len(box)
	w.reset(len(planes), level+1)
	for i, side := range box {
		w.low[i], w.high[i] = side.Lo, side.Hi
	}
	w.low[level], w.high[level] = math.Inf(-1), math.Inf(1)
	for r := range planes {
		for i, slope := range planes[r].Slopes {
			*w.entry(r, i) = slope
		}
		*w.entry(r, level) = -give(&rows[r])
		w.low[level+1+r], w.high[level+1+r] = math.Inf(-1), -planes[r].Constant
		w.low[level] = max(w.low[level], 2*planes[r].Least/give(&rows[r])-1e-100)
	}
	w.scale()
	w.solve(ctx, math.Inf(1))
	w.weights, w.point = w.weights[:0], w.solution(w.point)
	for _, dual := range w.duals[level+1:] {
		w.weights = append(w.weights, -dual)
	}
	return w.weights, w.point[:level]
}
