package formula

import (
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
)

// limit marks a quotient whose top and bottom are smooth functions of
// one subexpression, its operand c, and vanish together at some of its values.
type limit struct{ patches []taylor.Patch }

// Larger tops and bottoms are not searched for a removable 0/0, so that reading a formula takes linear time.
const maxLimitInstructions = 64

// patchFor returns the function of the operand c that stands in for the quotient where c lies in x, or nil.
func (o *operation) patchFor(x interval.Interval) *taylor.Function {
	if o.limit != nil {
		for i := range o.limit.patches {
			if patch := &o.limit.patches[i]; patch.Smooth(x) {
				return &patch.Function
			}
		}
	}
	return nil
}

// Limits describes each 0/0 that may be met on the box and stands for its limit.
func (f *Formula) Limits(box ...interval.Interval) (found []string) {
	if !f.TakesLimits() {
		return nil
	}
	spans := make([]span, len(f.tape))
	encloseAll(spans, f.tape, box...)
	for place, in := range f.tape {
		if in.op == opSolve {
			inputs := gather(f.tape, &in, func(place int) span { return spans[place] })
			inputs[inputUnknown] = spans[place]
			found = append(found, in.equation.Limits(inputs...)...)
		}
		if in.limit != nil && in.mayBeAtLimit(operand{Interval: spans[in.c]}) {
			found = append(found, in.source.String())
		}
	}
	return slices.Compact(found)
}

// mayBeAtLimit reports whether the operand c may be where the top and the bottom vanish.
func (o *operation) mayBeAtLimit(c operand) bool {
	reached := func(p taylor.Patch) bool { return c.Contains(p.At) && !(p.At == 0 && c.avoidsZero) }
	return slices.ContainsFunc(o.limit.patches, reached)
}

// TakesLimits reports whether a 0/0 in the formula may stand for its limit.
func (f *Formula) TakesLimits() bool {
	return slices.ContainsFunc(f.tape, func(in instruction) bool {
		return in.limit != nil || in.op == opSolve && in.equation.TakesLimits()
	})
}

// quotient lowers top/bottom. It looks for a subexpression that the bottom and some factors of the top depend on alone.
func (l *lowering) quotient(top, bottom int) int {
	if l.takesLimits && !l.source.args[1].mayBeFlat(true, 16) {
		if l.gaps != nil {
			if place, found := l.gaps.cancelled(top, bottom); found {
				return place
			}
		}
		if place, found := l.limitOf(l.factors(top, 8), bottom); found {
			return place
		}
		if place, found := l.limitsOfFactors(top, bottom); found {
			return place
		}
	}
	return l.apply(opDiv, top, bottom)
}

func (l *lowering) limitOf(factors []int, bottom int) (place int, found bool) {
	for _, inner := range slices.Backward(l.between(bottom, -1)) {
		if place, found := l.patched(factors, bottom, inner); found {
			return place, true
		}
	}
	return 0, false
}

// limitsOfFactors divides by one factor of the bottom after another, as sin(x)·sin(y)/(x·y) needs.
func (l *lowering) limitsOfFactors(top, bottom int) (place int, found bool) {
	divisors := l.factors(bottom, 3)
	if len(divisors) == 1 {
		return 0, false
	}
	var plain []int
	for _, divisor := range divisors {
		if place, removable := l.limitOf(l.factors(top, 8), divisor); removable {
			top, found = place, true
		} else {
			plain = append(plain, divisor)
		}
	}
	for _, divisor := range plain {
		top = l.apply(opDiv, top, divisor)
	}
	return top, found
}

// mayBeFlat reports whether a bottom has a part that can make it zero on a whole range, where there is no limit to take.
// An abs cannot, unless it is inside a sum.
func (n *node) mayBeFlat(isFactor bool, depth int) bool {
	if n.kind == nodeCall && (lookup(n.text).flat || n.text == "abs" && !isFactor) {
		return true
	}
	isSum := n.binding() == bindsSum
	if depth == 0 || n.text == "-" && n.args[0] == n.args[1] {
		return true
	}
	return slices.ContainsFunc(n.arguments(), func(arg *node) bool { return arg.mayBeFlat(isFactor && !isSum, depth-1) })
}

func (l *lowering) factors(place, depth int) []int {
	if in := l.tape[place]; depth > 0 && in.op == opMul {
		return append(l.factors(in.a, depth-1), l.factors(in.b, depth-1)...)
	} else if depth > 0 && in.op == opNeg {
		return append(l.factors(in.a, depth-1), l.constant("-1"))
	}
	return []int{place}
}

// between lists, in order, the instructions that make one from an inner one, which is left out.
// It returns nil if they are too many, or if an input is reached another way than through a given inner one.
func (l *lowering) between(outer, inner int) []int {
	places := slices.Compact([]int{inner, outer})
	for i := 1; i < len(places); i++ {
		in := &l.tape[places[i]]
		if len(places) > maxLimitInstructions || in.op == opInput && inner >= 0 {
			return nil
		}
		for _, operand := range in.operands() {
			if !slices.Contains(places, *operand) {
				places = append(places, *operand)
			}
		}
	}
	slices.Sort(places[1:])
	return places[1:]
}

func (l *lowering) patched(factors []int, bottom, inner int) (place int, found bool) {
	if l.tape[inner].op == opConstant || l.between(bottom, inner) == nil {
		return 0, false
	}
	top, others := l.constant("1"), []int(nil)
	for _, factor := range factors {
		if l.between(factor, inner) == nil {
			others = append(others, factor)
		} else {
			top = l.apply(opMul, top, factor)
		}
	}
	above := l.between(top, inner)
	if above == nil {
		return 0, false
	}
	steps := slices.Compact(slices.Sorted(slices.Values(append(above, l.between(bottom, inner)...))))
	expand := func(x interval.Interval, terms int) (_, _ taylor.Series, smooth bool) {
		series, smooth := l.series(steps, inner, x, terms)
		return series[top], series[bottom], smooth
	}
	var patches []taylor.Patch
	for _, at := range l.likelyZeros(steps) {
		if a, b, smooth := expand(interval.Point(at), 3); smooth && a[0] == b[0] && b[0] == (interval.Interval{}) {
			if patch, removable := taylor.NewPatch(at, expand); removable {
				patches = append(patches, patch)
			}
		}
	}
	if patches == nil {
		return 0, false
	}
	place = l.emit(operation{op: opDiv, a: top, b: bottom, c: inner, limit: &limit{patches}})
	for _, factor := range others {
		place = l.apply(opMul, factor, place)
	}
	return place, true
}

// likelyZeros lists 0, ±1 and the constants that the steps use, of either sign.
func (l *lowering) likelyZeros(steps []int) []float64 {
	zeros := []float64{0, 1, -1}
	for _, place := range steps {
		if in := &l.tape[place]; in.op == opConstant && in.value.IsPoint() {
			zeros = append(zeros, in.value.Lo, -in.value.Lo)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(zeros)))
}

// series runs some steps on Taylor series in an inner instruction's value.
func (l *lowering) series(steps []int, inner int, x span, terms int) (series map[int]taylor.Series, smooth bool) {
	zero := make(taylor.Series, terms)
	series = map[int]taylor.Series{inner: append(taylor.Series{x, interval.Point(1)}, zero[2:]...)}
	for _, place := range steps {
		in := &l.tape[place]
		a, b, result, smooth := series[in.a], series[in.b], taylor.Series(nil), true
		switch {
		case in.op == opConstant:
			result = append(taylor.Series{in.value}, zero[1:]...)
		case in.op == opNeg:
			result = zero.Add(-1, a)
		case in.op == opAdd:
			result = a.Add(1, b)
		case in.op == opSub:
			result = a.Add(-1, b)
		case in.op == opMul:
			result = a.Mul(b)
		case in.op == opDiv:
			result, smooth = a.Div(b)
		case in.op == opCall:
			result, smooth = a.Through(*in.call.series)
		case in.op == opPow && l.tape[in.b].op == opConstant:
			result, smooth = a.Through(taylor.Pow(b[0]))
		case in.op == opPow && l.tape[in.a].op == opConstant && a[0].Lo > 0:
			result, smooth = b.Mul(append(taylor.Series{interval.Log(a[0])}, zero[1:]...)).Through(taylor.Exp)
		default:
			smooth = false
		}
		if !smooth {
			return nil, false
		}
		series[place] = result
	}
	return series, true
}

// product lowers a·b, where b may be the logarithm of one of a's factors.
func (l *lowering) product(a, b int) int {
	for depth := 0; l.gaps != nil && depth < 4; depth++ {
		if place, found := l.gaps.tamedLogarithm(append(l.factors(a, depth), l.factors(b, depth)...)); found {
			return place
		}
	}
	logarithm := l.tape[b]
	if !l.takesLimits || logarithm.op != opCall {
		return l.apply(opMul, a, b)
	}
	factors := l.factors(a, 8)
	own := slices.Index(factors, logarithm.a)
	if logarithm.call.base == "" || own < 0 {
		return l.apply(opMul, a, b)
	}
	place := l.function("xlogx", logarithm.a)
	if base := logarithm.call.base; base != "e" {
		place = l.apply(opDiv, place, l.function("log", l.constant(base)))
	}
	for _, factor := range slices.Delete(factors, own, own+1) {
		place = l.apply(opMul, factor, place)
	}
	return place
}

// power lowers a^b.
func (l *lowering) power(a, b int) int {
	if l.takesLimits && a == b && l.tape[a].op != opConstant {
		return l.function("selfpower", a)
	}
	if _, whole := l.tape[b].value.Whole(); !whole || l.tape[b].op != opConstant {
		a = l.assumeNotNegative(a)
	}
	return l.apply(opPow, a, b)
}
