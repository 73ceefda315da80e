package fixedpoint

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/model/integer"
)

const (
	mostGridInputs   = 4
	mostFractionBits = 14
	mostGridEntries  = 1 << 15
)

// grid is the design that interpolates a table along each input. It asks nothing of a target but its values.
type grid struct {
	*survey
	mirrors []*mirror // for each input, or nil
	even    bool      // the knots are evenly spaced
}

// mirror says that each output is the same on the two sides of a centre, or else its own negative.
type mirror struct {
	centre int64
	odd    []bool
}

func gridsOf(s *survey) (designs []design) {
	inputs := len(s.Inputs)
	if inputs > mostGridInputs || len(s.spots) == 0 {
		return nil
	}
	mirrors := make([]*mirror, inputs)
	for i := range mirrors {
		mirrors[i] = s.mirrorOf(i)
	}
	for _, even := range []bool{false, true} {
		designs = append(designs, &grid{s, mirrors, even})
	}
	return designs
}

func (s *survey) mirrorOf(input int) *mirror {
	side := s.Inputs[input]
	for _, centre := range []int64{(side.Low + side.High) / 2, 0} {
		if min(centre-side.Low, side.High-centre) <= (side.High-side.Low)/5 {
			continue
		}
		m := &mirror{centre: centre}
		for output := range s.plain {
			if even := s.mirrored(input, output, centre, 1); even || s.mirrored(input, output, centre, -1) {
				m.odd = append(m.odd, !even)
			}
		}
		if len(m.odd) == len(s.plain) {
			return m
		}
	}
	return nil
}

func (s *survey) mirrored(input, output int, centre int64, sign float64) bool {
	return !slices.ContainsFunc(s.spots, func(p spot) bool {
		at, w := slices.Clone(p.at), p.windows[output]
		if at[input] = 2*centre - at[input]; at[input] < s.Inputs[input].Low || at[input] > s.Inputs[input].High {
			return false
		}
		return !(math.Abs(w.centre()-sign*s.window(output, at).centre()) <= w.room()/16)
	})
}

// side is an input's range once it is folded. It starts at 0.
func (g *grid) side(input int) int64 {
	r := g.Inputs[input]
	if m := g.mirrors[input]; m != nil {
		return max(m.centre-r.Low, r.High-m.centre)
	}
	return r.High - r.Low
}

// windowAt is that of an output at a folded point.
func (g *grid) windowAt(output int, folded []int64) window {
	var room [mostGridInputs]int64
	at, negated := room[:len(folded)], false
	for i, x := range folded {
		switch m := g.mirrors[i]; {
		case m == nil:
			at[i] = g.Inputs[i].Low + x
		case m.centre+x <= g.Inputs[i].High:
			at[i] = m.centre + x
		default:
			at[i], negated = m.centre-x, negated != m.odd[output]
		}
	}
	w := g.window(output, at)
	if negated {
		return window{-w.high, -w.low}
	}
	return w
}

func (g *grid) folded(at []int64) []int64 {
	at = slices.Clone(at)
	for i, m := range g.mirrors {
		if m == nil {
			at[i] -= g.Inputs[i].Low
		} else {
			at[i] = max(at[i]-m.centre, m.centre-at[i])
		}
	}
	return at
}

func (g *grid) build(ctx context.Context, share, bar float64, hasty bool) *integer.Program {
	if !hasty {
		return nil // it has no second way
	}
	// A table whose entries may leave the target errs half as much as the chords do, and each input adds its own error.
	code := float64(int(40) << len(g.Inputs)) // about the least bytes of an output's
	axes, most := make([]axis, len(g.Inputs)), min(bar/float64(len(g.plain))-code, mostGridEntries)
	var sizes []string
	for i := range axes {
		knots := min(math.Ldexp(most, i+1-len(axes)), 1024) // each later axis takes two or more
		if axes[i] = g.place(ctx, i, 2*share/float64(len(axes)), int(knots)); axes[i].knots == nil {
			return nil
		}
		most, sizes = most/float64(len(axes[i].knots)), append(sizes, fmt.Sprint(len(axes[i].knots)))
	}
	tables, steepest := make([]*mesh, len(g.plain)), 1.0
	for output := range tables {
		tables[output] = g.fit(output, axes)
		steepest = max(steepest, tables[output].steepest())
	}
	// A fraction's last bit is worth a small part of the room.
	b, bits := NewBuilder(g.Inputs...), min(math.Ilogb(steepest/(share*roundingShare))+1, mostFractionBits)
	cells, fractions, values := make([]integer.Value, len(axes)), make([]integer.Value, len(axes)), []integer.Value{}
	for i := range axes {
		x := b.With(integer.Subtract, b.Load(i), g.Inputs[i].Low)
		if m := g.mirrors[i]; m != nil {
			x = b.Abs(b.With(integer.Subtract, b.Load(i), m.centre))
		}
		cells[i], fractions[i] = axes[i].locate(b, x, bits)
	}
	for output, table := range tables {
		y := table.interpolate(b, cells, fractions, bits, share, g.Wide).rounded(b, share*roundingShare*table.room, g.Wide)
		for i, m := range g.mirrors {
			if m != nil && m.odd[output] {
				y = b.Select(b.With(integer.Subtract, b.Load(i), m.centre), b.Do(integer.Subtract, b.Constant(0), y), y)
			}
		}
		values = append(values, y)
	}
	form := map[bool]string{true: "an even", false: "an uneven"}[g.even] + " grid of " + strings.Join(sizes, " by ")
	if slices.ContainsFunc(g.mirrors, func(m *mirror) bool { return m != nil }) {
		form += ", folded"
	}
	return g.finish(b, form, values)
}
