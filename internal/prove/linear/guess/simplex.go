package guess

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/prove/linear/lanes"
)

// simplex minimises one variable by the dual simplex method, with bound flipping and Devex pricing, on a dense tableau.
// The first variables are free to choose, and each later one is a weighted sum of those. All have bounds, which may
// change between solves: since each nonbasic variable can go to the bound that its cost favours, any basis is a start.
type simplex struct {
	low, high []float64 // by variable
	duals     []float64 // by variable: the factors of a sum that is the objective, or 0 if there is no solution
	work      int

	columns  [][]lanes.Vector // how each basic variable moves with a nonbasic one
	basic    []int32
	nonbasic []int32
	costs    []float64      // by column
	settings []float64      // by column: the value of its variable
	values   []lanes.Vector // by row
	norms    []float64      // by row: about the square of how far its variable can move
	scales   []float64      // by variable: about how far it can move
	cost     float64

	memory, spare []lanes.Vector
	pivotRow      []float64
	breaks        []breakpoint
}

// breakpoint is where a column's cost changes sign, as the leaving variable's grows.
type breakpoint struct {
	column      int
	ratio, size float64
}

const (
	feasibility = 1e-10 // of a variable's scale
	leastPivot  = 1e-9
)

func resize[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// reset makes an empty problem that minimises the last of the variables that are free to choose.
func (s *simplex) reset(rows, cols int) {
	height := (rows + lanes.Count - 1) / lanes.Count
	s.memory, s.values, s.spare = resize(s.memory, height*cols), resize(s.values, height), resize(s.spare, height)
	s.low, s.high, s.duals = resize(s.low, rows+cols), resize(s.high, rows+cols), resize(s.duals, rows+cols)
	s.costs, s.settings, s.pivotRow = resize(s.costs, cols), resize(s.settings, cols), resize(s.pivotRow, cols)
	s.columns, s.basic, s.nonbasic = s.columns[:0], s.basic[:0], s.nonbasic[:0]
	for c := range cols {
		s.columns, s.nonbasic = append(s.columns, s.memory[c*height:][:height]), append(s.nonbasic, int32(c))
	}
	for r := range rows {
		s.basic = append(s.basic, int32(cols+r))
	}
	s.norms, s.scales, s.costs[cols-1], s.cost = resize(s.norms, rows), resize(s.scales, rows+cols), 1, 0
}

func (s *simplex) entry(row, col int) *float64 { return &lanes.Flat(s.columns[col])[row] }

// scale is called once, when the entries and bounds are there.
func (s *simplex) scale() {
	cols := len(s.columns)
	for c := range cols - 1 {
		s.scales[c] = s.high[c] - s.low[c]
		for r, entry := range lanes.Flat(s.columns[c])[:len(s.basic)] {
			s.scales[cols+r] += math.Abs(entry) * s.scales[c]
		}
	}
	s.scales[cols-1] = -s.low[cols-1]
	for v := range s.scales {
		s.scales[v] = max(s.scales[v], 1e-100)
	}
}

// aim makes the objective a multiple of one variable less another.
func (s *simplex) aim(factor float64, plus, minus int) {
	clear(s.costs)
	s.cost = 0
	for _, v := range [...]int{plus, minus} {
		if c := slices.Index(s.nonbasic, int32(v)); c >= 0 {
			s.costs[c], s.cost = s.costs[c]+factor, s.cost+factor*s.settings[c]
		} else {
			row := slices.Index(s.basic, int32(v))
			for c := range s.costs {
				s.costs[c] += factor * *s.entry(row, c)
			}
			s.cost += factor * lanes.Flat(s.values)[row]
		}
		factor = -factor
	}
}

func (s *simplex) move(col int, to float64) {
	if step := to - s.settings[col]; step != 0 {
		lanes.AddScaled(s.values, s.columns[col], step)
		s.settings[col], s.cost = to, s.cost+step*s.costs[col]
	}
}

// solve goes on until it is done, or the cost passes a cutoff. The cost is infinite if nothing is feasible.
func (s *simplex) solve(ctx context.Context, cutoff float64) (cost float64) {
	for c, v := range s.nonbasic {
		low, high := s.low[v], s.high[v]
		nearLow := s.settings[c]-low <= high-s.settings[c]
		if tie := 1e-12 * s.scales[len(s.columns)-1] / s.scales[v]; s.costs[c] > tie || s.costs[c] >= -tie && nearLow {
			s.move(c, low)
		} else {
			s.move(c, high)
		}
	}
	for r, v := range s.basic {
		s.norms[r] = s.scales[v] * s.scales[v]
	}
	clear(s.duals)
	for limit := 10 * len(s.low); limit > 0 && s.cost <= cutoff && ctx.Err() == nil; limit-- {
		row, target := s.leaving()
		if row < 0 {
			break
		}
		need := target - lanes.Flat(s.values)[row]
		col := s.entering(row, need)
		if col < 0 {
			s.duals[s.basic[row]] = math.Copysign(1, need)
			for c, v := range s.nonbasic {
				s.duals[v] = -math.Copysign(1, need) * s.pivotRow[c]
			}
			return math.Inf(1)
		}
		s.move(col, s.settings[col]+(target-lanes.Flat(s.values)[row])/s.pivotRow[col])
		s.pivot(row, col, target)
	}
	for c, v := range s.nonbasic {
		s.duals[v] = s.costs[c]
	}
	return s.cost
}

// leaving finds the basic variable that is furthest out of bounds, and the bound. The row is -1 if none is.
func (s *simplex) leaving() (row int, target float64) {
	row, worst, values := -1, 0.0, lanes.Flat(s.values)
	for r, v := range s.basic {
		bound := s.low[v]
		if values[r] > s.high[v] {
			bound = s.high[v]
		} else if values[r] >= bound {
			continue
		}
		if off := math.Abs(values[r] - bound); off*off > worst*s.norms[r] && off > feasibility*s.scales[v] {
			row, target, worst = r, bound, off*off/s.norms[r]
		}
	}
	return row, target
}

// entering flips the cheapest columns that move a row as it needs, and returns the one that would move it too far.
// That is -1 if all of them are not enough.
func (s *simplex) entering(row int, need float64) int {
	breaks, scale := s.breaks[:0], s.scales[s.basic[row]]
	for c, v := range s.nonbasic {
		entry := *s.entry(row, c)
		s.pivotRow[c] = entry
		size := math.Abs(entry) * s.scales[v]
		if size > leastPivot*scale && s.low[v] < s.high[v] && (s.settings[c] == s.low[v]) == (entry*need > 0) {
			breaks = append(breaks, breakpoint{c, math.Abs(s.costs[c] / entry), size})
		}
	}
	s.breaks, need = breaks, math.Abs(need)
	for end := len(breaks); end > 0; end-- {
		first := 0
		for k := 1; k < end; k++ {
			if p, q := &breaks[k], &breaks[first]; p.ratio < q.ratio || p.ratio == q.ratio && p.size > q.size {
				first = k
			}
		}
		col := breaks[first].column
		v := s.nonbasic[col]
		if need -= math.Abs(s.pivotRow[col]) * (s.high[v] - s.low[v]); need <= feasibility*scale {
			for _, passed := range breaks[end:] {
				if v := s.nonbasic[passed.column]; s.settings[passed.column] == s.low[v] {
					s.move(passed.column, s.high[v])
				} else {
					s.move(passed.column, s.low[v])
				}
			}
			return col
		}
		breaks[first], breaks[end-1] = breaks[end-1], breaks[first]
	}
	return -1
}

// pivot exchanges a basic variable, which has reached its target, for a nonbasic one.
func (s *simplex) pivot(row, col int, target float64) {
	inverse, column := 1/s.pivotRow[col], s.columns[col]
	clear(s.spare)
	lanes.AddScaled(s.spare, column, inverse)
	copy(column, s.spare)
	s.costs[col] *= inverse
	entries, norm := lanes.Flat(column), s.norms[row]
	entries[row] = inverse
	for c, entry := range s.pivotRow {
		if c != col && entry != 0 {
			*s.entry(row, c) = 0
			lanes.AddScaled(s.columns[c], column, -entry)
			s.costs[c] -= entry * s.costs[col]
		}
	}
	for r, old := range s.norms {
		if grown := entries[r] * entries[r] * norm; grown > old {
			s.norms[r] = grown
		}
	}
	entered := s.nonbasic[col]
	s.norms[row] = max(inverse*inverse*norm, s.scales[entered]*s.scales[entered])
	s.basic[row], s.nonbasic[col] = entered, s.basic[row]
	lanes.Flat(s.values)[row], s.settings[col] = s.settings[col], target
	s.work += 2 * len(s.columns) * (len(column) + 8)
}

// solution writes the value of every variable.
func (s *simplex) solution(values []float64) []float64 {
	values = resize(values, len(s.low))
	for c, v := range s.nonbasic {
		values[v] = s.settings[c]
	}
	for r, v := range s.basic {
		values[v] = lanes.Flat(s.values)[r]
	}
	return values
}
