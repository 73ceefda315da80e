package formula

import (
	"cmp"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula/interval"
)

// A gap has a limit only if it fills no whole range. It fills none where its operand c is analytic and not constant.

// NoLimit is the reason of a fault from FlatAt.
const NoLimit = "it is 0/0 on a whole range, where there is no limit to take"

// FlatAt returns a quotient that needs its limit at a point drawn at random, or nil.
// Its bottom must be zero all around, as that of sin(0*x)/(0*x) is.
func (s *Inspector) FlatAt(x ...float64) *Fault {
	s.generic = true
	defer func() { s.generic = false }()
	if _, fault := s.At(x...); fault != nil && fault.Reason == NoLimit {
		return fault
	}
	return nil
}

// trait is what is proven of an instruction on a box.
type trait struct {
	operand  // where avoidsZero means only that it is zero on no whole range
	analytic bool
	varies   bool   // it is constant on no whole range
	gap      *Fault // that it rests on, and that may fill one
}

// MayBeFlat returns a gap that is not proven to fill no range of a box, with the inputs that decide it, or nil.
func (s *Inspector) MayBeFlat(box ...span) *Fault {
	// Two points on no line that a formula is likely to follow.
	first, second := make([]span, len(box)), make([]span, len(box))
	for i, side := range box {
		share := math.Mod(float64(i+1)*math.Phi, 1)
		first[i], second[i] = interval.Point(side.Along(share)), interval.Point(side.Along(share*share/math.Pi))
	}
	traits := make([]trait, len(s.tape))
	for i := range s.tape {
		in, t := &s.tape[i], &traits[i]
		s.left[i], s.right[i] = s.inspect(i, s.left, first), s.inspect(i, s.right, second)
		s.between[i] = s.inspect(i, s.between, box)
		var used []int
		used, t.analytic = in.usedOn(s.between)
		for _, place := range used {
			t.analytic, t.gap = t.analytic && traits[place].analytic, cmp.Or(t.gap, traits[place].gap)
		}
		t.varies = t.analytic && !s.left[i].Sub(s.right[i].Interval).Contains(0) || s.keepsVarying(in, traits)
		t.operand = s.between[i].operand
		if t.avoidsZero = t.avoidsZero || t.varies; in.op <= opInput {
			continue
		}
		a, b, c := &traits[in.a], &traits[in.b], &traits[in.c]
		t.avoidsZero = t.avoidsZero || in.avoidsZero(a.operand, b.operand) || in.op == opAdd && a.nonzero() && b.zero()
		if in.limit != nil && !c.varies && in.mayBeAtLimit(c.operand) {
			t.gap = &Fault{Reason: "it may be 0/0 on a whole range", Inputs: s.inputsUsed[in.c]}
			t.gap.Part = words.Shorten(in.source.String())
		} else if t.gap != nil && in.selects() && len(used) == 3 {
			t.gap = new(*t.gap)
			t.gap.Inputs = slices.Concat(t.gap.Inputs, s.inputsUsed[in.a])
		}
	}
	return traits[len(s.tape)-1].gap
}

// usedOn lists the operands that may count on a box, and says whether the operation is analytic in them there.
func (in *instruction) usedOn(found []finding) (used []int, analytic bool) {
	for _, operand := range in.operands() {
		used = append(used, *operand)
	}
	if in.op <= opInput {
		return nil, true
	}
	switch a, b := found[in.a].operand, found[in.b].operand; in.op {
	case opNeg, opAdd, opSub, opMul:
		return used, true
	case opAbs:
		return used, a.Lo >= 0 || a.Hi <= 0
	case opMin, opMax:
		return used, a.Lo >= b.Hi || b.Lo >= a.Hi
	case opFloor:
		return used, interval.Floor(a.Interval).IsPoint()
	case opCall:
		return used, in.call.series.Smooth == nil || in.call.series.Smooth(a.Interval)
	case opDiv:
		return used, b.nonzero() || in.patchFor(found[in.c].Interval) != nil
	case opPow:
		n, whole := b.Whole()
		return used, a.Lo > 0 || whole && (n >= 0 || a.nonzero())
	case opIfNegative, opIfZero:
		if choice := in.chooses(a); choice == holds {
			return []int{in.a, in.b}, true
		} else if choice == fails {
			return []int{in.a, in.c}, true
		}
	default:
	}
	return used, false
}

// keepsVarying reports whether an operation varies because an operand does, kinks and all.
func (s *Inspector) keepsVarying(in *instruction, traits []trait) bool {
	if in.op <= opInput {
		return false
	}
	a, b := &traits[in.a], &traits[in.b]
	shared := func(input int) bool { return slices.Contains(s.inputsUsed[in.b], input) }
	apart := b.IsPoint() || !slices.ContainsFunc(s.inputsUsed[in.a], shared) // so neither can undo the other
	switch in.op {
	case opNeg, opAbs, opCall:
		return a.varies
	case opMin, opMax:
		return a.varies && b.varies
	case opAdd, opSub:
		return apart && (a.varies || b.varies)
	case opMul, opDiv:
		return apart && (a.varies && b.nonzero() || a.nonzero() && b.varies)
	case opPow:
		return apart && a.varies && b.nonzero()
	default:
		return false
	}
}
