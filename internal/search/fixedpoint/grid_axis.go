package fixedpoint

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/slant-nn/slant/internal/model/integer"
)

// axis is the knots of a grid along an input, which runs from 0 to its side.
type axis struct {
	knots []float64
	side  int64
	even  bool
}

// evenAxis reaches a little past the side, so that its end is in the last cell.
func evenAxis(side int64, cells int) axis {
	a := axis{side: side, even: true}
	before, factor, after := a.stretch(cells)
	for k := range cells + 1 {
		a.knots = append(a.knots, math.Ldexp(float64(k), before+after)/float64(factor))
	}
	return a
}

// stretch gives the cell of x as (x >> before)·factor >> after.
func (a axis) stretch(cells int) (before int, factor int64, after int) {
	before = max(math.Ilogb(float64(a.side+1))-18, 0)
	after = 30 - math.Ilogb(float64(cells))
	return before, (int64(cells)<<after - 1) / max(a.side>>before, 1), after
}

// cell returns the one that holds x, and how far along it x lies.
func (a axis) cell(x int64) (cell int, fraction float64) {
	cell = min(sort.SearchFloat64s(a.knots, math.Nextafter(float64(x), math.Inf(1))), len(a.knots)-1) - 1
	return cell, (float64(x) - a.knots[cell]) / (a.knots[cell+1] - a.knots[cell])
}

// locate is cell in a program, with a fraction of so many bits.
func (a axis) locate(b *Builder, x integer.Value, bits int) (cell, fraction integer.Value) {
	cells := len(a.knots) - 1
	if a.even {
		before, factor, after := a.stretch(cells)
		x = b.With(integer.Multiply, b.With(integer.Right, x, int64(before)), factor)
		fraction = b.With(integer.Right, b.With(integer.LowBits, x, int64(after)), int64(after-bits))
		if cells == 1 {
			return b.Constant(0), fraction
		}
		return b.With(integer.Right, x, int64(after)), fraction
	}
	starts, inverses, widest := make(integer.Table, cells), make(integer.Table, cells), 0.0
	for k := range cells {
		widest = max(widest, a.knots[k+1]-a.knots[k])
	}
	shift := min(math.Ilogb(widest)+1, 30-bits)
	for k := range cells {
		starts[k], inverses[k] = int32(a.knots[k]), int32(math.Ldexp(1, bits+shift)/(a.knots[k+1]-a.knots[k]))
	}
	cell = b.Find(starts, x)
	x = b.Do(integer.Multiply, b.Do(integer.Subtract, x, b.Read(starts, cell)), b.Read(inverses, cell))
	return cell, b.With(integer.Right, x, int64(shift))
}

// place finds the fewest knots, up to a count, between which the chords along an input keep a share of the room.
func (g *grid) place(ctx context.Context, input int, share float64, most int) axis {
	if most < 2 {
		return axis{}
	}
	side, lines := g.side(input), g.lines()
	straight := func(first, last int64) bool {
		for k, line := range lines {
			if !g.straight(line, input, first, last, share) {
				lines[0], lines[k] = line, lines[0] // it is the likeliest to fail next
				return false
			}
		}
		return ctx.Err() == nil
	}
	if g.even {
		for cells := 1; cells < most && int64(cells) <= 2*side+1; cells += 1 + cells/32 {
			a, k := evenAxis(side, cells), 0
			for k < cells && straight(int64(math.Ceil(a.knots[k])), min(int64(a.knots[k+1]), side)) {
				k++
			}
			if k == cells {
				return a
			}
		}
		return axis{}
	}
	a := axis{knots: []float64{0}, side: side}
	for first := int64(0); len(a.knots) < most && side <= math.MaxInt32; {
		width := sort.Search(int(side-first), func(n int) bool { return !straight(first, first+int64(n)+1) })
		if first += int64(max(width, 1)); first >= side {
			a.knots = append(a.knots, float64(first))
			return a
		}
		a.knots = append(a.knots, float64(first))
	}
	return axis{}
}

// lines picks folded points: the corners, some spots, and the latest at which a proof failed.
func (g *grid) lines() (points [][]int64) {
	const some = 48
	for corner := range 1 << len(g.Inputs) {
		at := make([]int64, len(g.Inputs))
		for i := range at {
			at[i] = g.side(i) * int64(corner>>i&1)
		}
		points = append(points, at)
	}
	for k := 0; k < len(g.spots); k += 1 + len(g.spots)/some {
		points = append(points, g.folded(g.spots[k].at))
	}
	for _, p := range g.spots[max(len(g.spots)-some/2, 0):] {
		points = append(points, g.folded(p.at))
	}
	return points
}

// straight reports whether a line's chord from first to last keeps a share of the room, at a few points between.
func (g *grid) straight(line []int64, input int, first, last int64, share float64) bool {
	const probes = 8
	at := slices.Clone(line)
	for output := range g.plain {
		xs, windows := make([]float64, 0, probes+1), make([]window, 0, probes+1)
		for k, parts := int64(0), min(probes, last-first); k <= parts && parts > 1; k++ {
			at[input] = first + (last-first)*k/parts
			if w := g.windowAt(output, at); !w.free() {
				xs, windows = append(xs, float64(at[input])), append(windows, w)
			}
		}
		if end := len(xs) - 1; end > 0 && math.Abs(windows[end].centre()-windows[0].centre()) >
			share*(1<<(mostFractionBits-2))*windows[0].room() {
			return false // the fraction would be too coarse
		}
		for k, end := 1, len(xs)-1; k < end; k++ {
			chord := windows[0].centre() + (windows[end].centre()-windows[0].centre())*(xs[k]-xs[0])/(xs[end]-xs[0])
			if math.Abs(chord-windows[k].centre()) > share*windows[k].room() {
				return false
			}
		}
	}
	return true
}
