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
	inspector, evaluator := f.Inspector(), f.Evaluator(taylor.NewSpace(1, 2))
	for range maxSteps {
		cell = cell.Meet(domain.Inner)
		low, _ := inspector.At(cell.Lo)
		high, _ := inspector.At(cell.Hi)
		if low.Lo > high.Lo {
			low, high = high, low
		}
		size = high.Sub(low).Lo
		if size > tolerance.Allowed(1, low.Abs()).Add(tolerance.Allowed(-1, high.Abs())).Hi {
			return size, evaluator.MayJump(cell)
		}
		cell = interval.Interval{Lo: interval.Prev(cell.Lo), Hi: interval.Next(cell.Hi)}
	}
	return 0, false
}
