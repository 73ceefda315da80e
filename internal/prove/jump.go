package prove

import (
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/taylor"
)

// Rounding can blur a jump over a few numbers.
const maxJumpSteps = 64

// Jump looks for a jump of f in or right beside a cell of neighbouring numbers, so large that no value is within the
// tolerance of both its sides. It returns a lower bound on its size.
func Jump(f *formula.Formula, domain Domain, cell interval.Interval, tolerance Tolerance) (size float64, found bool) {
	evaluator := f.Evaluator(taylor.NewSpace(0, 2))
	for range maxJumpSteps {
		// Each side is followed across the whole cell, so a steep but continuous rise is no jump.
		cell = cell.Meet(domain.Inner)
		whole := []interval.Interval{cell}
		low := evaluator.EncloseAs([]interval.Interval{interval.Point(cell.Lo)}, whole)
		high := evaluator.EncloseAs([]interval.Interval{interval.Point(cell.Hi)}, whole)
		if low.Lo > high.Lo {
			low, high = high, low
		}
		if gap := high.Sub(low).Lo; evaluator.SwitchesOnce(cell) && gap > tolerance.Allowed(1, low.Abs()).Add(tolerance.Allowed(-1, high.Abs())).Hi {
			size, found = max(size, gap), true // sign(x) jumps twice
		}
		cell = interval.Interval{Lo: interval.Prev(cell.Lo), Hi: interval.Next(cell.Hi)}
	}
	return size, found
}

// JumpAlong is Jump for one output on the line through a point of the inner box along one input.
// The jump must lie in the set.
func (p *Problem) JumpAlong(output, input int, through []float64, cell interval.Interval, tolerance Tolerance) (size float64, found bool) {
	set := newSet(p.Where, taylor.NewSpace(0, 2))
	box, near := set.pointBox(through), cell
	for range maxJumpSteps {
		near = interval.Interval{Lo: interval.Prev(near.Lo), Hi: interval.Next(near.Hi)}
	}
	if box[input] = near.Meet(p.Box[input].Inner); !set.covers(box) {
		return 0, false
	}
	return Jump(p.Formulas[output].Along(input, through), p.Box[input], cell, tolerance)
}
