package formula

import "github.com/slant-nn/slant/internal/formula/interval"

// Slope encloses the derivatives, from either side, of a formula of one input on a closed range.
// It is the whole line where the formula may jump or be undefined.
func (s *Inspector) Slope(x interval.Interval) interval.Interval {
	if _, fault := s.Over(interval.Interval{Lo: interval.Prev(x.Lo), Hi: interval.Next(x.Hi)}); fault != nil {
		return interval.Entire()
	}
	for i := range s.tape {
		in := &s.tape[i]
		if in.op == opFloor && !s.between[i].IsPoint() || in.selects() && in.chooses(s.between[in.a].operand) == doubtful {
			return interval.Entire()
		}
	}
	return s.between[len(s.tape)-1].slope
}
