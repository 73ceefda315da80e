package formula

import (
	"maps"
	"math/big"
	"slices"
)

// Conditions reads A <= B, A >= B or a chain of them, such as 0 <= x + y <= 1. Each formula returned
// is at most 0 where its condition holds, and prints as the condition. A set must be closed, so < means <=.
func (s *Scope) Conditions(text string) ([]*Formula, error) {
	p := s.p
	var comparisons, typed []*node
	p.begin(text, false)
	for left := p.sum(); p.sees("<", "<=", ">", ">="); {
		operator := p.advance().text
		right := p.sum()
		typed = append(typed, p.pool.make(nodeBinary, operator, left, right))
		comparisons, left = append(comparisons, p.pool.make(nodeBinary, operator[:1]+"=", left, right)), right
	}
	if comparisons == nil || p.next.kind != tokenEnd {
		p.fail(p.next.start, "a condition compares with <= or >=, as in x^2 + y^2 <= 1")
	}
	if p.endFormula(); p.err != nil {
		return nil, p.err
	}
	conditions := make([]*Formula, len(comparisons))
	for i, comparison := range comparisons {
		tape, err := p.lowering().finish(excessOf(comparison, p.pool))
		if err != nil {
			return nil, err
		}
		conditions[i] = &Formula{root: comparison, tape: tape, typed: typed[i]}
	}
	return conditions, nil
}

// AsTyped returns a condition with its < or > kept, for whole inputs, whose set need not be closed.
func (f *Formula) AsTyped() Comparison {
	return Comparison{&Formula{root: f.typed, tape: f.tape}, f.typed.text != f.root.text}
}

func excessOf(comparison *node, pool nodePool) *node {
	if comparison.text == ">=" {
		return pool.make(nodeBinary, "-", comparison.args[1], comparison.args[0])
	}
	return pool.make(nodeBinary, "-", comparison.args[0], comparison.args[1])
}

// assumeNotNegative returns max(a, 0) in place of a if a condition of the set shows that the two are equal.
// Intervals alone cannot see that 1 - x^2 - y^2 has a root wherever x^2 + y^2 <= 1.
func (l *lowering) assumeNotNegative(a int) int {
	for _, excess := range l.conditions {
		if form, limit := l.linear(a, 0), l.linear(excess, 0); form.followsFrom(limit) {
			return l.apply(opMax, a, l.constant("0"))
		}
	}
	return a
}

// assumeWithinUnit does the same for the argument of asin or acos.
func (l *lowering) assumeWithinUnit(a int) int {
	if l.conditions == nil {
		return a
	}
	one, held := l.constant("1"), a
	if below := l.apply(opSub, one, a); l.assumeNotNegative(below) != below {
		held = l.apply(opMin, held, one)
	}
	if above := l.apply(opAdd, one, a); l.assumeNotNegative(above) != above {
		held = l.apply(opMax, held, l.constant("-1"))
	}
	return held
}

// linearForm is a sum of rational multiples of instructions. The key of the constant term is -1.
type linearForm map[int]*big.Rat

// linear writes an instruction as a linear form, down to a depth that keeps this quick.
func (l *lowering) linear(place, depth int) linearForm {
	const maxDepth = 12
	in, form := &l.tape[place], linearForm{}
	add := func(place int, factor *big.Rat) {
		for key, c := range l.linear(place, depth+1) {
			form[key] = new(big.Rat).Add(form.at(key), new(big.Rat).Mul(c, factor))
		}
	}
	one, minusOne := big.NewRat(1, 1), big.NewRat(-1, 1)
	switch {
	case in.op == opConstant && in.exact != nil:
		form[-1] = in.exact
	case depth == maxDepth || in.op <= opInput:
		form[place] = one
	case in.op == opNeg:
		add(in.a, minusOne)
	case in.op == opAdd:
		add(in.a, one)
		add(in.b, one)
	case in.op == opSub:
		add(in.a, one)
		add(in.b, minusOne)
	case in.op == opMul && l.tape[in.a].exact != nil:
		add(in.b, l.tape[in.a].exact)
	case in.op == opMul && l.tape[in.b].exact != nil:
		add(in.a, l.tape[in.b].exact)
	case in.op == opDiv && l.tape[in.b].exact != nil && l.tape[in.b].exact.Sign() != 0:
		add(in.a, new(big.Rat).Inv(l.tape[in.b].exact))
	default:
		form[place] = one
	}
	return form
}

func (f linearForm) at(key int) *big.Rat {
	if f[key] == nil {
		return new(big.Rat)
	}
	return f[key]
}

// followsFrom reports whether f is a negative multiple of excess, plus a constant of at least 0.
func (f linearForm) followsFrom(excess linearForm) bool {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(f)), maps.Keys(excess))
	slices.Sort(keys)
	lead := slices.IndexFunc(keys, func(key int) bool { return key >= 0 && excess.at(key).Sign() != 0 })
	if lead < 0 {
		return false
	}
	multiple := new(big.Rat).Quo(f.at(keys[lead]), excess.at(keys[lead]))
	for _, key := range keys {
		if rest := f.at(key).Cmp(new(big.Rat).Mul(multiple, excess.at(key))); rest < 0 || rest > 0 && key >= 0 {
			return false
		}
	}
	return multiple.Sign() < 0
}
