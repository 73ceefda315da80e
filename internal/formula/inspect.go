package formula

import (
	"math/big"

	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/words"
)

// Fault is a part of a formula that is not known to be defined.
type Fault struct {
	Part    string // the subexpression
	Reason  string
	Certain bool // it is undefined at every point inspected
}

// finding is an instruction's value on the points inspected.
type finding struct {
	jet
	exact   *big.Rat
	defined verdict
	blame   *node // with reason, unless it is defined
	reason  string
}

// Inspector decides where a formula of one input is defined. Use one per goroutine.
type Inspector struct {
	tape                 []instruction
	left, right, between []finding
}

// Inspector returns an inspector for a formula of at most one input.
func (f *Formula) Inspector() *Inspector {
	n := len(f.tape)
	return &Inspector{f.tape, make([]finding, n), make([]finding, n), make([]finding, n)}
}

// At encloses the formula at a finite x, as narrowly as rational arithmetic allows.
func (s *Inspector) At(x float64) (interval.Interval, *Fault) {
	s.atPoint(s.left, x)
	return conclude(s.left)
}

// Between encloses the formula at the points strictly between a and b.
// It uses the values at the ends and the signs of derivatives, so it sees that x - x² is not
// negative next to 0, which plain intervals cannot see however narrow they are.
func (s *Inspector) Between(a, b float64) (interval.Interval, *Fault) {
	s.atPoint(s.left, a)
	s.atPoint(s.right, b)
	cell := interval.Interval{Lo: a, Hi: b}
	for i := range s.tape {
		found := s.tape[i].inspect(s.between, cell)
		if !s.tape[i].jumps && found.defined == holds && s.left[i].defined == holds && s.right[i].defined == holds {
			found.narrow(&s.left[i], &s.right[i], cell.Width())
		}
		s.between[i] = found
	}
	return conclude(s.between)
}

// narrow applies the mean value theorem to a value that is continuous on the closed cell.
func (f *finding) narrow(left, right *finding, width float64) {
	if f.bend.Bounded() {
		f.slope = narrowed(f.slope, left.slope, right.slope, f.bend, width)
	}
	f.Interval = narrowed(f.Interval, left.Interval, right.Interval, f.slope, width)
	if !f.slope.Contains(0) && (f.Lo == 0 || f.Hi == 0) {
		f.avoidsZero = true // a strictly monotone value takes its extremes at the ends alone
	}
}

func conclude(findings []finding) (interval.Interval, *Fault) {
	result := findings[len(findings)-1]
	if result.defined == holds {
		return result.Interval, nil
	}
	return result.Interval, &Fault{words.Shorten(result.blame.String()), result.reason, result.defined == fails}
}

func (s *Inspector) atPoint(findings []finding, x float64) {
	for i := range s.tape {
		in := &s.tape[i]
		found := in.inspect(findings, interval.Point(x))
		if in.op > opInput && !in.selects() {
			found.exact = in.exactly(findings[in.a].exact, findings[in.b].exact)
		}
		if found.exact == nil {
			found.exact = exactIfPoint(found.Interval)
		} else {
			found.Interval, found.avoidsZero = interval.FromRat(found.exact), found.exact.Sign() != 0
		}
		findings[i] = found
	}
}

func (in *instruction) inspect(earlier []finding, x interval.Interval) (found finding) {
	switch {
	case in.op == opConstant:
		found.Interval, found.exact = in.value, in.exact
		return found
	case in.op == opInput:
		found.Interval, found.slope = x, interval.Point(1)
		return found
	case in.selects():
		return in.inspectSelection(&earlier[in.a], &earlier[in.b], &earlier[in.c])
	}
	a, b := &earlier[in.a], &earlier[in.b]
	found.Interval = in.enclose(a.Interval, b.Interval, b.Interval)
	found.avoidsZero = in.avoidsZero(a.operand, b.operand)
	found.slope, found.bend = in.derivatives(a.jet, b.jet, x.IsPoint())
	if found.inherit(a); in.op > opCall {
		found.inherit(b)
	}
	if found.defined == holds {
		found.defined, found.reason = in.admits(a.operand, b.operand)
		found.blame = in.source
	}
	return found
}

// inspectSelection minds a branch only where it may be taken.
func (in *instruction) inspectSelection(test, then, otherwise *finding) (found finding) {
	switch in.chooses(test.operand) {
	case holds:
		found = *then
	case fails:
		found = *otherwise
	default:
		found.Interval, found.avoidsZero = then.Hull(otherwise.Interval), then.nonzero() && otherwise.nonzero()
		found.inherit(then)
		found.inherit(otherwise)
		found.defined = min(found.defined, doubtful)
	}
	found.slope, found.bend = interval.Entire(), interval.Entire()
	found.inherit(test)
	return found
}

func (f *finding) inherit(from *finding) {
	if from.defined > f.defined {
		f.defined, f.blame, f.reason = from.defined, from.blame, from.reason
	}
}
