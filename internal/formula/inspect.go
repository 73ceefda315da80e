package formula

import (
	"math"
	"math/big"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
)

// Fault is a part of a formula that is not known to be defined.
type Fault struct {
	Part    string // the subexpression
	Reason  string
	Certain bool   // it is undefined at every point inspected
	Inputs  []int  // that the subexpression reads
	Unknown string // if it is a solve
}

// finding is an instruction's value on the points inspected.
type finding struct {
	jet
	exact   *big.Rat
	defined verdict
	blame   int // the instruction at fault, with the reason, unless it is defined
	reason  string
}

// Inspector decides where a formula is defined. Use one per goroutine.
type Inspector struct {
	tape                 []instruction
	inputsUsed           [][]int
	assured              []bool
	left, right, between []finding
	generic              bool // the point is one of a whole range, so a 0/0 there has no limit
}

// Inspector returns an inspector for the formula.
func (f *Formula) Inspector() *Inspector {
	s := &Inspector{tape: f.tape, inputsUsed: f.inputsUsed(), assured: make([]bool, len(f.tape))}
	s.left, s.right, s.between = make([]finding, len(f.tape)), make([]finding, len(f.tape)), make([]finding, len(f.tape))
	return s
}

// Assure records that a part is defined at every point that will be inspected.
func (s *Inspector) Assure(part Part) { s.assured[part.place] = true }

// Over encloses the formula on a closed box, in plain intervals.
func (s *Inspector) Over(box ...interval.Interval) (interval.Interval, *Fault) {
	return s.over(nil, box)
}

// OverWith is Over, narrowed by the Taylor models of an evaluator of the same formula.
// They see the cancellation in a square that is written out, such as x² - 2xy + y².
func (s *Inspector) OverWith(e *Evaluator, box ...interval.Interval) (interval.Interval, *Fault) {
	e.expandPlainly(box)
	return s.over(e.models, box)
}

func (s *Inspector) over(models []taylor.Model, box []interval.Interval) (interval.Interval, *Fault) {
	for i := range s.tape {
		found := &s.between[i]
		if *found = s.inspect(i, s.between, box); s.assured[i] {
			found.defined = holds
		}
		if models != nil && found.defined == holds {
			found.Interval = found.Meet(models[i].Range)
		}
	}
	return s.conclude(s.between)
}

// At encloses the formula at a finite point, as narrowly as rational arithmetic allows.
func (s *Inspector) At(x ...float64) (interval.Interval, *Fault) {
	s.atPoint(s.left, x...)
	return s.conclude(s.left)
}

// Between encloses a formula of one input at the points strictly between a and b.
// It uses the values at the ends and the signs of derivatives, so it sees that x - x² is not
// negative next to 0, which plain intervals cannot see however narrow they are.
func (s *Inspector) Between(a, b float64) (interval.Interval, *Fault) {
	s.atPoint(s.left, a)
	s.atPoint(s.right, b)
	cell := interval.Interval{Lo: a, Hi: b}
	for i := range s.tape {
		found := s.inspect(i, s.between, []interval.Interval{cell})
		if !s.tape[i].jumps && found.defined == holds && s.left[i].defined == holds && s.right[i].defined == holds {
			found.narrow(&s.left[i], &s.right[i], cell.Width())
		}
		if in := &s.tape[i]; in.op == opFloor && !s.tape[in.a].jumps && found.defined == holds {
			found.Hi = s.between[in.a].highestFloor()
		}
		s.between[i] = found
	}
	return s.conclude(s.between)
}

// highestFloor bounds the floor of a continuous value on an open cell, where a strictly monotone one never reaches its top.
func (f *finding) highestFloor() float64 {
	if _, whole := interval.Point(f.Hi).Whole(); whole && f.Lo < f.Hi && !f.slope.Contains(0) {
		return interval.AddUp(f.Hi, -1)
	}
	return math.Floor(f.Hi)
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

func (s *Inspector) conclude(findings []finding) (interval.Interval, *Fault) {
	result := findings[len(findings)-1]
	if result.defined == holds {
		return result.Interval, nil
	}
	source := s.tape[result.blame].source
	if g := lookup(source.text); source.kind == nodeCall && g != nil && g.needs != "" {
		result.reason = g.needs
	}
	part := words.Shorten(source.String())
	fault := &Fault{Part: part, Reason: result.reason, Certain: result.defined == fails, Inputs: s.inputsUsed[result.blame]}
	if e := s.tape[result.blame].equation; e != nil {
		fault.Unknown = words.Shorten(e.unknown)
	}
	return result.Interval, fault
}

func (s *Inspector) atPoint(findings []finding, x ...float64) {
	s.atEnclosed(findings, interval.AppendPoints(nil, x), nil)
}

// atEnclosed works out the formula at one point of a box, whose exact place may be given.
func (s *Inspector) atEnclosed(findings []finding, box []interval.Interval, point []Real) {
	for i := range s.tape {
		in := &s.tape[i]
		found := s.inspect(i, findings, box)
		if in.op == opInput && point != nil {
			found.exact = point[in.a].Exact
		}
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

// inspect works out one instruction. Its derivatives mean something only where there is one input.
func (s *Inspector) inspect(place int, earlier []finding, box []interval.Interval) (found finding) {
	in := &s.tape[place]
	switch {
	case in.op == opConstant:
		found.Interval, found.exact = in.value, in.exact
		return found
	case in.op == opInput:
		found.Interval, found.slope = box[in.a], interval.Point(1)
		return found
	case in.op == opSolve:
		return s.inspectSolve(place, earlier)
	case in.selects():
		return in.inspectSelection(&earlier[in.a], &earlier[in.b], &earlier[in.c])
	}
	a, b, c := &earlier[in.a], &earlier[in.b], &earlier[in.c]
	if patch := in.patchFor(c.Interval); patch != nil {
		found.jet = c.through(*patch)
		if found.inherit(c); s.generic && found.defined == holds && in.mayBeAtLimit(c.operand) {
			found.defined, found.blame, found.reason = doubtful, place, NoLimit
		}
		return found
	}
	found.Interval = in.enclose(a.Interval, b.Interval, c.Interval)
	found.avoidsZero = in.avoidsZero(a.operand, b.operand)
	found.whole = in.staysWhole(a.operand, b.operand)
	found.slope, found.bend = in.derivatives(a.jet, b.jet, box[0].IsPoint())
	if found.inherit(a); in.op > opCall {
		found.inherit(b)
	}
	if found.defined == holds {
		found.defined, found.reason = in.admits(a.operand, b.operand)
		found.blame = place
	}
	return found
}

// inspectSelection counts a branch only where it may be taken.
func (in *instruction) inspectSelection(test, then, otherwise *finding) (found finding) {
	switch in.chooses(test.operand) {
	case holds:
		found = *then
	case fails:
		found = *otherwise
	default:
		found.Interval, found.avoidsZero = then.Hull(otherwise.Interval), then.nonzero() && otherwise.nonzero()
		found.whole = then.isWhole() && otherwise.isWhole()
		found.inherit(then)
		found.inherit(otherwise)
		found.defined = min(found.defined, doubtful)
	}
	found.slope, found.bend = interval.Entire(), interval.Entire()
	found.inherit(test)
	return found
}

// OutOfRange names the part whose size float64 cannot hold at a point, if that is why the formula is not bounded
// there or not known to be defined. Otherwise the part is "".
func (s *Inspector) OutOfRange(x ...float64) (part string, underflows bool) {
	s.atPoint(s.left, x...)
	place := len(s.tape) - 1
	if result := &s.left[place]; result.defined != holds {
		place = result.blame
	}
	for {
		in, cause := &s.tape[place], -1
		for _, operand := range in.operands() {
			skipped := in.selects() && (*operand == in.c && in.chooses(s.left[in.a].operand) == holds ||
				*operand == in.b && in.chooses(s.left[in.a].operand) == fails)
			if !s.left[*operand].Bounded() && !skipped {
				cause = *operand
			}
		}
		if cause >= 0 {
			place = cause
			continue
		}
		if s.left[place].Bounded() || s.left[place].defined != holds || in.source == nil {
			return "", false
		}
		for _, operand := range in.operands() {
			found, source := &s.left[*operand], s.tape[*operand].source
			if found.avoidsZero && found.Contains(0) && source != nil {
				return words.Shorten(source.String()), true
			}
		}
		return words.Shorten(in.source.String()), false
	}
}

func (f *finding) inherit(from *finding) {
	if from.defined > f.defined {
		f.defined, f.blame, f.reason = from.defined, from.blame, from.reason
	}
}
