package lp

import (
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
)

// A solver's tolerances are absolute, so the rows and columns are brought to moderate sizes.
// Every factor is a power of 2, which is exact.

const (
	// HiGHS drops a coefficient at or below the first of these sizes, and refuses one at or above the second.
	tinyNumber, hugeNumber = 1e-9, 1e15

	// An input or output is used as it is if its width is between the first two, and it is within so many widths of 0.
	narrowest, widest, farthest = 0x1p-7, 0x1p14, 0x1p10

	// A row is raised by at most this power of 2 to save a coefficient, so a term below this share of it is past saving.
	mostRaised, negligible = 14, 0x1p-40

	// Numbers this many times the tolerance still round by far less than it.
	headroom = 0x1p44
)

// twin stands for an input or an output in the other rows: that is origin + unit·(first + second).
// With one column in place of two, HiGHS's presolve would put the original back, and then drop its coefficients.
type twin struct {
	first        int // the second column follows it
	origin, unit float64
}

func needsTwin(span interval.Interval) bool {
	width := span.Width()
	return width > 0 && span.Mag() < hugeNumber && (width < narrowest || width > widest || span.Mig() > farthest*width)
}

// originOf is where a twin starts. A switch has that for a coefficient, which must not be tiny.
func (p *program) originOf(span interval.Interval) float64 {
	if p.Switch != "" && math.Abs(span.Lo) < 0x1p-20*span.Width() {
		return 0
	}
	return span.Lo
}

// addTwin returns the rows that tie a new twin to its column.
func (p *program) addTwin(place int, origin float64) []row {
	span := p.columns[place].span
	// The twin may be wider than the column only at an end that the column's own bound keeps.
	p.columns[place].follows = span.Hi > 0
	// The twin's range is near 1, as far as the tie's own coefficient allows. Past that, the two share the rest.
	power := math.Ilogb(span.Width())
	power = min(power, max(24, power*2/3))
	t := twin{len(p.columns), origin, math.Ldexp(1, power)}
	p.twins[place] = t
	both := span.Shift(-origin).Over(t.unit)
	if both.Lo < 0 {
		both = p.cleared(both, 0)
	}
	half := both.Width() / 2
	p.addColumn("scaled", interval.Interval{Lo: both.Lo, Hi: interval.AddUp(both.Hi, -half)}, false, place+1, 1)
	p.addColumn("scaled", interval.Interval{Hi: half}, false, place+1, 2)
	tie := row{label("scale", place+1), []entry{{place, 1}, {t.first, -t.unit}, {t.first + 1, -t.unit}}, "=", origin}
	// This cuts off no sum of the two. It keeps presolve from merging them.
	apart := row{label("apart", place+1), []entry{{t.first, 1}, {t.first + 1, -1}}, "<=", both.Lo + half/2}
	return []row{tie.scaled(min(-power, p.room(span.Mag()))), apart}
}

// addEnd adds a multiple of an input or an output to a sum.
func (p *program) addEnd(sum *linear, place int, factor float64) {
	t, has := p.twins[place]
	if !has {
		sum.entries = append(sum.entries, entry{place, factor})
		return
	}
	scaled, radius := interval.Point(factor).Scale(t.unit).Ball()
	sum.miss(radius, interval.AddUp(p.columns[t.first].span.Mag(), p.columns[t.first+1].span.Mag()))
	sum.entries = append(sum.entries, entry{t.first, scaled}, entry{t.first + 1, scaled})
	sum.constant = sum.constant.Add(interval.Point(factor).Scale(t.origin))
}

// size is the most that an entry adds to its row.
func (p *program) size(e entry) float64 {
	return interval.MulUp(math.Abs(e.factor), p.columns[e.column].span.Mag())
}

// largest is the most by which one of some entries varies.
func (p *program) largest(entries []entry) (varies float64) {
	for _, e := range entries {
		varies = max(varies, math.Abs(e.factor)*p.columns[e.column].span.Width())
	}
	return varies
}

// room is the largest power of 2 by which a row with a number of this size can be scaled.
func (p *program) room(size float64) int {
	return math.Ilogb(p.Tolerance*headroom) - math.Ilogb(max(size, math.SmallestNonzeroFloat64))
}

// addScaled adds a row, scaled so that its terms vary by just under 1 at most: a column that presolve
// rounds to a bound then breaks no row. It returns about how far a solver may miss the row as it was given.
func (p *program) addScaled(r row) (miss float64) {
	largest, varies, smallest := math.Abs(r.side), p.largest(r.entries), math.Inf(1)
	for _, e := range r.entries {
		largest, smallest = max(largest, p.size(e)), min(smallest, math.Abs(e.factor))
	}
	if varies == 0 {
		varies = largest
	}
	power := 0
	if varies > 0 && smallest > 0 && max(largest, varies) <= math.MaxFloat64 {
		power = -1 - math.Ilogb(varies)
		power = min(max(power, math.Ilogb(4*tinyNumber)-math.Ilogb(smallest)), power+mostRaised, p.room(largest))
	}
	p.rows = append(p.rows, r.scaled(power))
	return math.Ldexp(p.Tolerance, -1-power) // the simplex method keeps rows well within the tolerance
}

// scaled is the row times a power of 2, or the row itself if that would round.
func (r row) scaled(power int) row {
	exact := true
	scale := func(x float64) float64 {
		y := math.Ldexp(x, power)
		exact = exact && math.Ldexp(y, -power) == x
		return y
	}
	scaled := row{r.name, make([]entry, len(r.entries)), r.relation, scale(r.side)}
	for i, e := range r.entries {
		scaled.entries[i] = entry{e.column, scale(e.factor)}
	}
	if !exact {
		return r
	}
	return scaled
}
