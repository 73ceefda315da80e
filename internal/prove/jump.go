package prove

import (
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/taylor"
)

// Jump looks for a jump of f in or right beside a cell of neighbouring numbers, so large that no value is within the
// tolerance of both its sides. It returns a lower bound on its size.
func Jump(f *formula.Formula, domain Domain, cell interval.Interval, tolerance Tolerance) (size float64, found bool) {
	const maxSteps = 64 // rounding can blur a jump over a few numbers
	evaluator := f.Evaluator(taylor.NewSpace(0, 2))
	for range maxSteps {
		// Each side is followed across the whole cell, so a steep but continuous rise is no jump.
		cell = cell.Meet(domain.Inner)
		whole := []interval.Interval{cell}
		low := evaluator.EncloseAs([]interval.Interval{interval.Point(cell.Lo)}, whole)
		high := evaluator.EncloseAs([]interval.Interval{interval.Point(cell.Hi)}, whole)
		if low.Lo > high.Lo {
			low, high = high, low
		}
		if gap := high.Sub(low).Lo; gap > tolerance.Allowed(1, low.Abs()).Add(tolerance.Allowed(-1, high.Abs())).Hi {
			size, found = max(size, gap), true // sign(x) jumps twice
		}
		cell = interval.Interval{Lo: interval.Prev(cell.Lo), Hi: interval.Next(cell.Hi)}
	}
	return size, found
}
