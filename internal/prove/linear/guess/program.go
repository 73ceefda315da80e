package guess

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear/lanes"
	"github.com/slant-nn/slant/internal/prove/linear/relax"
)

// Program is the linear program that minimises the greatest of some rows on a relaxed piece. The units that are linear
// there are eliminated. Cutting a ReLU at 0 changes only bounds, so it also serves the pieces that such cuts make.
type Program struct {
	simplex
	members []member
	rows    int // of the clause: they are the first sums
	inputs  int

	point, weights []float64
	guides         []relax.Guide
}

// member is a unit that is bent or was cut. A bent ReLU has a variable for its value h, and the sums h - z and
// h - slope·z. Another bent unit has one for h - slope·z. A unit that was cut before has the sum z.
type member struct {
	relax.Bent
	rectifies   bool
	chord       bool    // a bound by substitution took its upper line
	column, row int     // or -1
	constant    float64 // of z
}

func (m *member) hinge() bool { return m.rectifies && m.column >= 0 }

// Size is about how many numbers a program for the piece that was entered has.
func Size(b *relax.Bounder) int {
	return (2*len(b.Bent) + len(b.Piece.Cuts) + 8) * (len(b.Bent) + b.Net.Inputs())
}

// Build sets the program up for the piece that was entered, on which the greatest row is at least least.
// It spoils the frame.
func (p *Program) Build(b *relax.Bounder, f *relax.Frame, rows []relax.Row, least float64) {
	p.rows, p.inputs = len(rows), b.Net.Inputs()
	sums, level := p.enlist(b)
	p.reset(sums, level+1)
	for s, live := range b.Live {
		f.Revive(s, live)
	}
	for first := 0; first <= level; first += lanes.Count {
		p.fill(b.Net, f, rows, first)
	}
	p.low[level], p.high[level] = 2*least-1e-100, math.Inf(1)
	for r := range rows {
		*p.entry(r, level), p.low[level+1+r] = -give(&rows[r]), math.Inf(-1)
	}
	p.bound(b.Piece)
	p.scale()
}

// enlist finds the members, and counts the sums and the variables that they read.
func (p *Program) enlist(b *relax.Bounder) (sums, variables int) {
	p.members, sums, variables = p.members[:0], p.rows, p.inputs
	bent, cuts := b.Bent, slices.Sorted(slices.Values(b.Piece.Cuts))
	for s, live := range b.Live {
		stage := &b.Net.Stages[s]
		for k, j := range live {
			m := member{Bent: relax.Bent{Stage: int32(s), Place: int32(k), Unit: int32(stage.First) + j}, column: -1, row: -1}
			if m.rectifies = stage.Activation == network.ReLU; len(bent) > 0 && bent[0].Unit == m.Unit {
				m.Bent, m.column, bent, variables = bent[0], variables, bent[1:], variables+1
				m.chord = b.Vectors[s][k][0] < 0
			} else if b.Piece.Ranges[m.Unit].Hi > 0 {
				m.Lines[1].Slope = 1
			}
			if _, cut := slices.BinarySearch(cuts, m.Unit); m.hinge() {
				m.row, sums = sums, sums+2
			} else if cut || m.rectifies && b.Piece.Ranges[m.Unit].Hi == 0 {
				m.row, sums = sums, sums+1
			}
			if m.row >= 0 || m.column >= 0 {
				p.members = append(p.members, m)
			}
		}
	}
	return sums, variables
}

// fill carries some columns forward through the network. The last column's lane carries the constants.
func (p *Program) fill(n *relax.Network, f *relax.Frame, rows []relax.Row, first int) {
	level := len(p.columns) - 1
	count, constants := min(lanes.Count, level-first), level-first
	put := func(row int, factor float64, v *lanes.Vector) {
		for lane := range count {
			*p.entry(row, first+lane) += factor * v[lane]
		}
	}
	unit := func(column int) (v lanes.Vector) {
		if lane := column - first; 0 <= lane && lane < count {
			v[lane] = 1
		}
		return v
	}
	f.Clear(len(n.Stages))
	for i := range p.inputs {
		f.Vectors[0][i] = unit(i)
	}
	members := p.members
	for s := 1; s < len(n.Stages); s++ {
		if f.Push(s); constants < lanes.Count {
			for k, j := range f.Live[s] {
				f.Vectors[s][k][constants] += n.Stages[s].Bias[j]
			}
		}
		for ; len(members) > 0 && int(members[0].Stage) == s; members = members[1:] {
			m := &members[0]
			z, value, slope := &f.Vectors[s][m.Place], unit(m.column), m.Lines[1].Slope
			if constants < lanes.Count {
				m.constant = z[constants]
			}
			if m.hinge() {
				put(m.row, 1, &value)
				put(m.row, -1, z)
				put(m.row+1, 1, &value)
				put(m.row+1, -slope, z)
				slope = 0
			} else if m.row >= 0 {
				put(m.row, 1, z)
			}
			for lane := range z {
				z[lane] = value[lane] + slope*z[lane]
			}
		}
	}
	for r := range rows {
		sum := evaluate(f, &rows[r])
		if put(r, 1, &sum); constants < lanes.Count {
			p.high[level+1+r] = -sum[constants] - rows[r].Constant
		}
	}
}

// bound gives each variable the range that it has on a piece.
func (p *Program) bound(piece *relax.Piece) {
	set := func(variable int, low, high, shift float64) {
		p.low[variable], p.high[variable] = low+shift, high+shift
	}
	for i, side := range piece.Ranges[:p.inputs] {
		set(i, side.Lo, side.Hi, 0)
	}
	for k := range p.members {
		m := &p.members[k]
		z, sum, slope := piece.Ranges[m.Unit], len(p.columns)+m.row, m.Lines[1].Slope
		if m.hinge() {
			left, right := min(z.Lo, 0), max(z.Hi, 0)
			set(m.column, 0, right, 0)
			set(sum, 0, -left, m.constant)
			set(sum+1, 0, max(-slope*left, (1-slope)*right), slope*m.constant)
			continue
		}
		if m.column >= 0 {
			set(m.column, m.Lines[0].Offset, m.Lines[1].Offset, 0)
		}
		if m.row >= 0 {
			set(sum, z.Lo, z.Hi, -m.constant)
		}
	}
}

// Solve returns the least on a piece with the same live units, or a value on the way that is past a cutoff.
func (p *Program) Solve(ctx context.Context, b *relax.Bounder, cutoff float64) float64 {
	p.bound(b.Piece)
	least := p.solve(ctx, cutoff)
	p.point = p.solution(p.point)
	b.Work, p.work = b.Work+p.work, 0
	return least
}

// Tighten proposes to shave the ranges of the ReLUs whose chords matter down to what the program allows where every
// row is met. It spoils the program.
func (p *Program) Tighten(ctx context.Context, b *relax.Bounder, propose func(relax.Shaving)) {
	level := len(p.columns) - 1
	p.low[level], p.high[level] = 0, 0
	for v := level + 1; v <= level+p.rows; v++ {
		p.low[v] = p.high[v] - 2*p.scales[v] // out of reach
	}
	for _, sign := range [...]float64{1, -1} {
		for k := range p.members {
			m := &p.members[k]
			z, sum := b.Piece.Ranges[m.Unit], len(p.columns)+m.row
			if !m.hinge() || !m.chord || z.Lo >= 0 || z.Hi <= 0 || ctx.Err() != nil {
				continue
			}
			p.aim(sign, m.column, sum)
			margin := 1e-4 * (z.Hi - z.Lo)
			least := p.Solve(ctx, b, 2*margin-sign*m.constant) + sign*m.constant
			if !math.IsInf(least, 1) {
				p.duals[m.column], p.duals[sum] = p.duals[m.column]-sign, p.duals[sum]+sign
			}
			weights, guides := p.Multipliers()
			at := sign * min(least-margin, 0)
			propose(relax.Shaving{Unit: int(m.Unit), At: at, Above: sign < 0, Weights: weights, Guides: guides})
		}
	}
}

// Point is the input of the last solution.
func (p *Program) Point() []float64 { return p.point[:p.inputs] }

// Multipliers returns those of the last solution, for relax.Bounder.Mixed.
func (p *Program) Multipliers() (weights []float64, guides []relax.Guide) {
	duals := p.duals[len(p.columns):]
	p.weights, p.guides = p.weights[:0], p.guides[:0]
	for _, dual := range duals[:p.rows] {
		p.weights = append(p.weights, -dual)
	}
	for k := range p.members {
		if m := &p.members[k]; m.hinge() {
			extra := duals[m.row] + m.Lines[1].Slope*duals[m.row+1]
			p.guides = append(p.guides, relax.Guide{Stage: m.Stage, Place: m.Place, Extra: extra})
		} else if m.row >= 0 {
			guide := relax.Guide{Stage: m.Stage, Place: m.Place, Slope: m.Lines[1].Slope, Extra: -duals[m.row]}
			p.guides = append(p.guides, guide)
		}
	}
	return p.weights, p.guides
}

// Cut is a place to split a piece.
type Cut struct {
	Unit       int // or -1 if nothing is worth cutting
	At         float64
	UpperFirst bool // the upper side is the likelier to hold a counterexample
	Hinge      bool // the program serves both sides
}

// Cut chooses the unit whose lines cost the last solution most.
func (p *Program) Cut(ranges []interval.Interval) Cut {
	best, most := Cut{Unit: -1}, -1.0
	for k := range p.members {
		m := &p.members[k]
		z, sum := ranges[m.Unit], len(p.columns)+m.row
		if m.hinge() && z.Lo < 0 && z.Hi > 0 {
			value, above := p.point[m.column], p.point[sum]-m.constant
			off := max(min(value, above), 0)
			dual := math.Abs(p.duals[sum+1])
			if score := dual*math.Sqrt(off*m.Lines[1].Offset) + 1e-9*off; score > most {
				best, most = Cut{int(m.Unit), 0, value > above, true}, score
			}
		} else if m.column >= 0 && !m.rectifies {
			if score := math.Abs(p.duals[m.column]) * (m.Lines[1].Offset - m.Lines[0].Offset); score > most {
				best, most = Cut{Unit: int(m.Unit), At: z.Mid()}, score
			}
		}
	}
	return best
}
