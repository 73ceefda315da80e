package lattice

import (
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
)

// trend has the ways in which a value may move as an input rises.
type trend uint8

const (
	rises trend = 1 << iota
	falls
)

// times is the trend of a function with the trend t, of a value with another.
func (t trend) times(other trend) (product trend) {
	if t&rises != 0 {
		product = other
	}
	if t&falls != 0 {
		product |= other&rises<<1 | other&falls>>1
	}
	return product
}

// span is what is known of a value on a cell.
type span struct {
	integer.Range
	trend trend
	reads inputSet
}

func (s span) fixed() bool { return s.Low == s.High }

// sign is the trend of multiplying by the value.
func (s span) sign() (t trend) {
	if s.High > 0 {
		t = rises
	}
	if s.Low < 0 {
		t |= falls
	}
	return t
}

func hull(a, b integer.Range) integer.Range {
	return integer.Range{Low: min(a.Low, b.Low), High: max(a.High, b.High)}
}

// spanner runs a program on ranges.
type spanner struct {
	*integer.Program
	spans  []span
	tables []integer.Range

	// breaks has the inputs behind the first value that takes several branches, entries or shifts on the cell.
	breaks inputSet

	assumed []assumption // the spans are of just the points that meet these
	vacuous bool         // none does
	reached int          // the count of spans that are filled in
}

func newSpanner(p *integer.Program) *spanner {
	s := &spanner{Program: p, spans: make([]span, len(p.Ops))}
	for _, table := range p.Tables {
		s.tables = append(s.tables, rangeOf(table))
	}
	return s
}

func rangeOf(t integer.Table) integer.Range {
	return integer.Range{Low: int64(slices.Min(t)), High: int64(slices.Max(t))}
}

// over fills in the spans, and returns true only if no operation can go wrong on the cell.
func (s *spanner) over(cell Box) (safe bool) {
	s.breaks, s.vacuous, s.reached = 0, false, 0
	for i := range s.Ops {
		op := &s.Ops[i]
		result, ok := s.apply(op, cell)
		for _, operand := range op.Operands() {
			result.reads |= s.spans[operand].reads
		}
		if !ok || !op.Wide && !integer.Int32().Holds(result.Range) {
			s.breaksOn(result.reads)
			return false
		}
		if s.assume(integer.Value(i), &result.Range); result.Low > result.High {
			s.vacuous = true
			return false
		}
		if result.fixed() {
			result.trend, result.reads = 0, 0
		}
		s.spans[i], s.reached = result, i+1
	}
	return true
}

func (s *spanner) breaksOn(inputs inputSet) {
	if s.breaks == 0 {
		s.breaks = inputs
	}
}

func (s *spanner) apply(op *integer.Op, cell Box) (result span, ok bool) {
	a, b, c := s.spans[op.A], s.spans[op.B], s.spans[op.C]
	switch op.Code {
	case integer.Load:
		held, side := s.Inputs[op.N], cell[op.N]
		result.Low, result.High = min(max(side.Low, held.Low), held.High), min(max(side.High, held.Low), held.High)
		return span{result.Range, rises, 1 << op.N}, true
	case integer.Constant:
		return span{Range: integer.Range{Low: op.N, High: op.N}}, true
	case integer.Select:
		if a.High < 0 {
			return b, true
		}
		if a.Low >= 0 {
			return c, true
		}
		s.breaksOn(a.reads)
		return span{Range: hull(b.Range, c.Range), trend: rises | falls}, true
	}
	// All the rest but three are monotone in each operand while the other is fixed, so their extremes are at the corners.
	if op.Code.Operands() == 1 {
		b = span{}
	}
	for corner := range 4 {
		value, ok := s.Apply(op, [2]int64{a.Low, a.High}[corner&1], [2]int64{b.Low, b.High}[corner>>1])
		if !ok {
			return result, false
		}
		if point := (integer.Range{Low: value, High: value}); corner == 0 {
			result.Range = point
		} else {
			result.Range = hull(result.Range, point)
		}
	}
	inA, inB := rises, rises
	switch op.Code {
	case integer.Subtract:
		inB = falls
	case integer.Multiply:
		inA, inB = b.sign(), a.sign()
	case integer.Abs:
		if inA = a.sign(); inA == rises|falls {
			result.Low = 0
		}
	case integer.Right, integer.Left:
		inB = rises | falls
		s.breaksOn(b.reads)
	case integer.LowBits:
		if wraps(a, b) {
			result.Range, inA, inB = integer.Range{High: 1<<b.High - 1}, rises|falls, rises|falls
			s.breaksOn(a.reads | b.reads)
		}
	case integer.Read:
		const mostScanned = 1024
		if result.Range, inA = s.tables[op.N], rises|falls; a.High-a.Low < mostScanned {
			result.Range = rangeOf(s.Tables[op.N][a.Low : a.High+1])
		}
		s.breaksOn(a.reads)
	}
	result.trend = inA.times(a.trend) | inB.times(b.trend)
	return result, true
}

// wraps reports whether the low bits of a, so many as b counts, may be other than a less a constant.
func wraps(a, b span) bool { return !b.fixed() || a.Low>>b.Low != a.High>>b.Low }
