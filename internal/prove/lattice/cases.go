package lattice

import (
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/integer"
)

// mostAssumptions limits the forks within one cell.
const mostAssumptions = 6

// assumption is that a value is on one side of a limit, or at it.
// Where pieces meet along a curve, no cut of the box parts them. Each is then proven on the points of its own side.
type assumption struct {
	value integer.Value
	sign  int64 // 1 if it is at least the limit, and -1 if at most
	limit int64
}

// assume narrows a value's range to the points that meet the assumptions. It may become empty.
func (s *spanner) assume(value integer.Value, r *integer.Range) {
	for _, a := range s.assumed {
		if a.value == value && a.sign > 0 {
			r.Low = max(r.Low, a.limit)
		} else if a.value == value {
			r.High = min(r.High, a.limit)
		}
	}
}

// fork proposes a value and a number in its range, above the low end, at which the program changes its piece.
// Any such choice is sound.
func (s *spanner) fork() (value integer.Value, number int64, found bool) {
	for i, op := range s.Ops[:s.reached] {
		if op.Code == integer.Read && s.Ops[op.A].Code == integer.Right { // its index changes where the low bits wrap
			op = s.Ops[op.A]
			op.Code = integer.LowBits
		}
		own, a, b := s.spans[i], s.spans[op.A], s.spans[op.B]
		switch {
		case op.Code == integer.Find && own.High-own.Low == 1:
			number = int64(s.Tables[op.N][own.High])
		case op.Code == integer.LowBits && b.fixed() && a.High>>b.Low-a.Low>>b.Low == 1:
			number = a.High >> b.Low << b.Low
		case op.Code == integer.Select, op.Code == integer.Abs && a.High > 0:
			number = 0
		case (op.Code == integer.Min || op.Code == integer.Max) && b.fixed() && a.High > b.Low:
			number = b.Low
		default:
			continue
		}
		if a.Low < number && number <= a.High {
			return op.A, number, true
		}
	}
	return 0, 0, false
}

// inCases reports whether a test passes on each of some sets of assumptions, which between them cover a cell.
func (s *spanner) inCases(cell Box, test func() bool) bool {
	safe := s.over(cell)
	if s.vacuous {
		return true
	}
	value, number, found := s.fork()
	if !found || len(cell) == 1 || len(s.assumed) == mostAssumptions {
		return safe && test()
	}
	depth := len(s.assumed)
	defer func() { s.assumed = s.assumed[:depth] }()
	for _, a := range [2]assumption{{value, 1, number}, {value, -1, number - 1}} {
		if s.assumed = append(s.assumed[:depth], a); !s.inCases(cell, test) {
			return false
		}
	}
	return true
}

// peak bounds a function from above where the assumptions hold, and spoils its model. Each assumption gives something
// that is not negative there, so adding any positive multiple of it is sound; Lagrange's takes out the most slope.
func (m *modeller) peak(f *taylor.Model, place []float64) float64 {
	s := m.space
	least := s.Peak(f, place)
	for _, a := range m.assumed {
		m.k.Constant(enclosing(integer.Range{Low: a.limit, High: a.limit}))
		s.Sub(&m.x, &m.models[a.value], &m.k)
		var along, length float64
		for input := range place {
			slope, _ := s.Along(f, input)
			own, _ := s.Along(&m.x, input)
			along, length = along+slope*own, length+own*own
		}
		if multiple := -along / length; multiple*float64(a.sign) > 0 && interval.Point(multiple).Bounded() {
			s.AddScaled(f, f, multiple, &m.x)
			least = min(least, s.Peak(f, place))
		}
	}
	return least
}
