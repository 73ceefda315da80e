package lattice

import (
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/integer"
)

// modeller runs a program on Taylor models in the target's own variables. They hold at the whole inputs of a cell.
type modeller struct {
	*spanner
	space  *taylor.Space
	models []taylor.Model
	x, k   taylor.Model // scratch
}

func newModeller(p *integer.Program, space *taylor.Space) *modeller {
	m := &modeller{spanner: newSpanner(p), space: space, x: space.New(), k: space.New()}
	for range p.Ops {
		m.models = append(m.models, space.New())
	}
	return m
}

// enclosing rounds a range outward.
func enclosing(r integer.Range) interval.Interval {
	x := interval.Interval{Lo: float64(r.Low), Hi: float64(r.High)}
	if x.Mag() >= 0x1p53 {
		x.Lo, x.Hi = interval.Prev(x.Lo), interval.Next(x.Hi)
	}
	return x
}

// expand fills in the models on a cell, whose inputs stand for numbers in a real box. It fails where spans do.
func (m *modeller) expand(cell Box, box []interval.Interval, steps []integer.Step) bool {
	if !m.over(cell) {
		return false
	}
	for i := range m.Ops {
		op, dst, known := &m.Ops[i], &m.models[i], enclosing(m.spans[i].Range)
		switch dst.Constant(known); {
		case m.spans[i].fixed():
		case op.Code != integer.Load:
			m.follow(dst, op, known)
		case m.Inputs[op.N].Holds(cell[op.N]):
			m.space.Variable(&m.x, int(op.N), box[op.N])
			m.scale(dst, &m.x, steps[op.N].Inverse())
		}
		m.space.Confine(dst, known)
	}
	return true
}

func (m *modeller) scale(dst, a *taylor.Model, factor interval.Interval) {
	m.k.Constant(factor)
	m.space.Mul(dst, a, &m.k)
}

// follow works out an operation from its operands, or leaves dst as the constant that it is.
func (m *modeller) follow(dst *taylor.Model, op *integer.Op, known interval.Interval) {
	s, a, b, c := m.space, &m.models[op.A], &m.models[op.B], &m.models[op.C]
	first, bits := m.spans[op.A], m.spans[op.B]
	switch code := op.Code; {
	case code == integer.Add:
		s.Add(dst, a, b)
	case code == integer.Subtract:
		s.Sub(dst, a, b)
	case code == integer.Multiply:
		s.Mul(dst, a, b)
	case code == integer.Abs:
		s.Abs(dst, a)
	case code == integer.Min:
		s.Min(dst, a, b)
	case code == integer.Max:
		s.Max(dst, a, b)
	case code == integer.Select && first.High < 0:
		s.Copy(dst, b)
	case code == integer.Select && first.Low >= 0:
		s.Copy(dst, c)
	case code == integer.Select:
		s.Either(dst, b, c, known)
	case code == integer.Left && bits.fixed():
		m.scale(dst, a, interval.Point(math.Ldexp(1, int(bits.Low))))
	case code == integer.Right && bits.fixed():
		share := math.Ldexp(1, -int(bits.Low))
		m.k.Constant(interval.Interval{Lo: interval.AddDown(share, -1)}) // what rounding down loses
		s.AddScaled(dst, &m.k, share, a)
	case code == integer.LowBits && !wraps(first, bits):
		high := first.Low >> bits.Low << bits.Low
		m.k.Constant(enclosing(integer.Range{Low: high, High: high}))
		s.Sub(dst, a, &m.k)
	}
}
