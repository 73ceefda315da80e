package lattice

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
)

// Surface encloses a function. Use one per goroutine.
type Surface interface {
	Enclose(box ...interval.Interval) interval.Interval
	Expand(box ...interval.Interval) *taylor.Model // valid until the next call
	At(point []formula.Real) formula.Real
}

// Target makes a Surface whose models live in a space.
type Target func(*taylor.Space) Surface

// OfFormula is the target of a formula that is proven to be defined.
func OfFormula(f *formula.Formula) Target {
	return func(space *taylor.Space) Surface { return formulaSurface{f.Evaluator(space), f.Inspector()} }
}

type formulaSurface struct {
	*formula.Evaluator
	inspector *formula.Inspector
}

func (s formulaSurface) At(point []formula.Real) formula.Real {
	if value, fault := s.inspector.AtReals(point...); fault == nil {
		return value
	}
	return formula.Real{Interval: s.Enclose(boxOf(point)...)}
}

func boxOf(point []formula.Real) []interval.Interval {
	box := make([]interval.Interval, len(point))
	for i, x := range point {
		box[i] = x.Interval
	}
	return box
}

// OfTable is the target that interpolates a table along each of its axes, which rise and have two or more places.
// The last axis runs fastest in the values. The end cells reach on, past the digits in which a decimal and a float differ.
func OfTable(axes [][]float64, values []interval.Interval) Target {
	return func(space *taylor.Space) Surface {
		t := &table{axes: axes, values: values, space: space}
		for range 2*len(axes) + 3 {
			t.models = append(t.models, space.New())
		}
		return t
	}
}

type table struct {
	axes   [][]float64
	values []interval.Interval
	space  *taylor.Space
	models []taylor.Model
}

// cells returns the first and the last of some that cover a side.
func cells(axis []float64, side interval.Interval) (first, last int) {
	first, _ = slices.BinarySearch(axis, interval.Next(side.Lo))
	last, _ = slices.BinarySearch(axis, side.Hi)
	first = min(max(first-1, 0), len(axis)-2)
	return first, max(first, min(last-1, len(axis)-2))
}

func (t *table) At(point []formula.Real) formula.Real {
	return formula.Real{Interval: t.Enclose(boxOf(point)...)}
}

func (t *table) Enclose(box ...interval.Interval) interval.Interval { return t.enclose(box, 0, 0) }

// enclose takes the axes from one on, at a place that the earlier ones have fixed.
func (t *table) enclose(box []interval.Interval, input, place int) interval.Interval {
	if input == len(t.axes) {
		return t.values[place]
	}
	axis, all := t.axes[input], interval.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}
	first, last := cells(axis, box[input])
	for k := first; k <= last; k++ {
		part := box[input]
		if k > first {
			part.Lo = axis[k]
		}
		if k < last {
			part.Hi = axis[k+1]
		}
		low, high := t.enclose(box, input+1, place*len(axis)+k), t.enclose(box, input+1, place*len(axis)+k+1)
		share := part.Shift(-axis[k]).Div(interval.Point(axis[k+1]).Shift(-axis[k]))
		all = all.Hull(low.Add(share.Mul(high.Sub(low))))
	}
	return all
}

func (t *table) Expand(box ...interval.Interval) *taylor.Model {
	result := &t.models[0]
	for input, axis := range t.axes {
		if first, last := cells(axis, box[input]); first != last {
			result.Constant(t.Enclose(box...))
			return result
		}
	}
	t.expand(result, box, 0, 0)
	return result
}

// expand is enclose for a box in one cell.
func (t *table) expand(dst *taylor.Model, box []interval.Interval, input, place int) {
	if input == len(t.axes) {
		dst.Constant(t.values[place])
		return
	}
	s, axis := t.space, t.axes[input]
	x, constant, high, part := &t.models[1], &t.models[2], &t.models[3+2*input], &t.models[4+2*input]
	k, _ := cells(axis, box[input])
	t.expand(dst, box, input+1, place*len(axis)+k)
	t.expand(high, box, input+1, place*len(axis)+k+1)
	s.Sub(high, high, dst)
	constant.Constant(interval.Point(axis[k+1]).Shift(-axis[k]).Inverse())
	s.Mul(part, high, constant)
	s.Variable(x, input, box[input])
	constant.Constant(interval.Point(axis[k]))
	s.Sub(x, x, constant)
	s.Mul(high, part, x)
	s.Add(dst, dst, high)
}
