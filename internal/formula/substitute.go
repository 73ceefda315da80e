package formula

import (
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
)

// Substitute returns a model of the formula, given one of each input. It is valid until the next call.
func (e *Evaluator) Substitute(inputs []taylor.Model) *taylor.Model {
	for i := range e.tape {
		if in := &e.tape[i]; in.op == opInput {
			e.space.Copy(&e.models[i], &inputs[in.a])
		}
	}
	e.expandFrom(0)
	return &e.models[len(e.tape)-1]
}

// Derivatives encloses a continuous formula of one input on an interval, with its first two derivatives there.
// At a kink the slope holds both sides and the bend is unbounded. Where it may be undefined, all are unbounded.
func (s *Inspector) Derivatives(x interval.Interval) (value, slope, bend interval.Interval) {
	if _, fault := s.Over(x); fault != nil {
		return interval.Entire(), interval.Entire(), interval.Entire()
	}
	last := &s.between[len(s.tape)-1]
	return last.Interval, last.slope, last.bend
}

// Seamless returns a formula of one input with minima and maxima in place of its conditions, or nil if it may jump.
// The two are equal where both are defined.
func (f *Formula) Seamless() *Formula {
	if f.Continuous() {
		return f
	}
	l := (&parser{pool: nodePool{}, known: f.inputs}).lowering()
	d, places := &decomposition{lowering: l, algebra: newAlgebra(l), box: []span{interval.Entire()}}, make([]int, len(f.tape))
	for i, in := range f.tape {
		for _, operand := range in.operands() {
			*operand = places[*operand]
		}
		switch l.source = f.root; {
		case in.exact != nil:
			places[i] = l.constant(in.exact.RatString())
		case in.op == opConstant:
			places[i], l.tape = len(l.tape), append(l.tape, in)
		case in.op == opFloor || in.op == opSolve:
			return nil
		case in.selects():
			var meets bool
			if places[i], meets = d.seamless(in); !meets {
				return nil
			}
		default:
			places[i] = l.emit(in.operation)
		}
	}
	return l.formula(places[len(places)-1])
}
