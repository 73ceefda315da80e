package lp

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/prove/ranges"
)

// The epigraph is the incremental formulation without its binaries, so the pieces may fill in any order.
// For the same position on the axis, a convex line is least when they fill in order. So a sum of convex lines
// can only be overstated, and the same goes for a rising convex line of such a sum. Filling in order stays feasible.

// ErrNotConvex is the refusal of an epigraph.
var ErrNotConvex = errors.New("an epigraph needs a network that is convex or concave")

// curvature says which way the fills can move a sum, but for its deviation. A linear sum is convex and concave.
type curvature struct{ convex, concave bool }

var straight = curvature{true, true}

// A line counts as convex if it is within so many roundings of one that is, which rounding its knots may take.
const convexRoundings = 64

// curve adds to a sum what some terms of one node lack of being convex, and of being concave.
func (e *encoder) curve(sum *linear, a *axis, terms []ranges.Term) {
	var pieces []slopedPiece
	line, from, last := e.graph.Line(terms), a.points[0], a.points[len(a.points)-1]
	steepest, size := 0.0, max(math.Abs(from), math.Abs(last))
	for from < last {
		end := min(line.MoveTo(from), last)
		pieces = append(pieces, slopedPiece{line.Slope(), interval.AddUp(end, -from)})
		steepest, from = max(steepest, line.Slope().Mag()), end
	}
	// Where the node can be overstated, the line must not turn that the other way; and likewise if understated.
	slopes := interval.Around(0, steepest)
	if !a.curvature.concave {
		slopes.Lo = 0
	}
	if !a.curvature.convex {
		slopes.Hi = 0
	}
	for i, sign := range []float64{1, -1} {
		lack := distanceToConvex(pieces, sign, slopes)
		if !(lack <= convexRoundings*e.roundoff*steepest*size) {
			lack = math.Inf(1)
		}
		sum.lacks[i] = interval.AddUp(sum.lacks[i], lack)
	}
}

// settle gives a sum of some size the curvature that it is nearest to, and adds what it lacks to its deviation.
func (l *linear) settle(size float64) {
	most := min(min(l.lacks[0], l.lacks[1])+negligible*size, math.MaxFloat64)
	l.curvature = curvature{l.lacks[0] <= most, l.lacks[1] <= most}
	worst := 0.0
	for _, lack := range l.lacks {
		if lack <= most {
			worst = max(worst, lack)
		}
	}
	l.miss(2, worst) // once from the fills to the convex lines, and once from those to the true ones
	l.drift.add(2*worst, -1)
}

type slopedPiece struct {
	slope interval.Interval
	width float64 // rounded up
}

// distanceToConvex bounds how far sign times a line is, however its pieces are filled,
// from a convex one whose slopes lie in a range.
func distanceToConvex(pieces []slopedPiece, sign float64, slopes interval.Interval) (distance float64) {
	// Pooling neighbours that are out of order only chooses the convex line.
	type pool struct {
		slope, width float64
		end          int
	}
	var pools []pool
	for i, piece := range pieces {
		next := pool{sign * piece.slope.Mid(), piece.width, i + 1}
		for ; len(pools) > 0 && pools[len(pools)-1].slope > next.slope; pools = pools[:len(pools)-1] {
			before := pools[len(pools)-1]
			next.width += before.width
			next.slope += (before.slope - next.slope) * (before.width / next.width)
		}
		pools = append(pools, next)
	}
	start := 0
	for _, pool := range pools {
		slope := min(max(pool.slope, slopes.Lo), slopes.Hi)
		for _, piece := range pieces[start:pool.end] {
			distance = interval.AddUp(distance, interval.MulUp(piece.slope.Shift(-sign*slope).Mag(), piece.width))
		}
		start = pool.end
	}
	return distance
}

// relation is that of a sum, less its output, to 0. It tells the user of an output that is only bounded.
func (e *encoder) relation(name string, c curvature) (string, error) {
	switch {
	case c == straight:
		return "=", nil
	case c.convex:
		e.bounded[0] = append(e.bounded[0], name)
		return "<=", nil
	case c.concave:
		e.bounded[1] = append(e.bounded[1], name)
		return ">=", nil
	}
	why := fmt.Sprintf("the weights do not show %s to be either", name)
	if len(e.graph.Nodes) == 1 {
		why = name + " is neither"
	}
	return "", fault.Errorf("%w, and %s", ErrNotConvex, why).Tryf("%s", option.Formulation.Set(Incremental)).
		Tryf("compiling a convex formula with %s", option.Formulation.Set(Epigraph))
}

// tellBounded says how to use the outputs of an epigraph.
func (p *program) tellBounded() {
	for i, use := range []string{"at least the convex network, up to the top of its range: minimise it, or bound it above",
		"at most the concave network, down to the bottom of its range: maximise it, or bound it below"} {
		if names := p.bounded[i]; len(names) > 0 {
			each := map[bool]string{true: "each of "}[len(names) > 1]
			p.tell("%s%s is only %s", each, words.Shorten(strings.Join(names, ", ")), use)
		}
	}
}
