package formula

import (
	"math/big"

	"github.com/slant-nn/slant/internal/formula/interval"
)

// Real encloses a number.
type Real struct {
	interval.Interval
	Exact *big.Rat // the number, or nil if it is not known to be rational; it is never changed
}

// RealConstant is [Constant], with the exact value if there is one.
func RealConstant(text string) (Real, error) {
	value, err := Constant(text)
	if err != nil {
		return Real{}, err
	}
	f, _ := Parse(text)
	return Real{value, f.tape[len(f.tape)-1].exact}, nil
}

// AtReals is At for a point that float64 may not hold, such as 0.1.
func (s *Inspector) AtReals(x ...Real) (Real, *Fault) {
	box := make([]interval.Interval, len(x))
	for i := range x {
		box[i] = x[i].Interval
	}
	s.atEnclosed(s.left, box, x)
	value, fault := s.conclude(s.left)
	return Real{value, s.left[len(s.left)-1].exact}, fault
}
