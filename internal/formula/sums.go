package formula

import (
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
)

// WithSumsAsInputs returns a formula that reads a new input, numbered from first, wherever this one takes a nonlinear
// function of a sum of several inputs. Given the values of those sums, the two are equal.
func (f *Formula) WithSumsAsInputs(first int) (outer *Formula, sums []Form) {
	if slices.ContainsFunc(f.tape, func(in instruction) bool { return in.limit != nil || in.op == opSolve }) {
		return f, nil
	}
	outer = &Formula{root: f.root, tape: slices.Clone(f.tape)}
	forms := make([]*Form, len(f.tape))
	for i, in := range f.tape {
		if forms[i] = in.linear(forms); forms[i] != nil {
			continue
		}
		for _, operand := range in.operands() {
			if sum := forms[*operand]; sum != nil && len(sum.Terms) > 1 && outer.tape[*operand].op != opInput {
				outer.tape[*operand] = instruction{
					operation: operation{op: opInput, a: first + len(sums)}, source: f.tape[*operand].source,
				}
				sums = append(sums, *sum)
			}
		}
	}
	return outer, sums
}

// linear returns an instruction as a form in the inputs, given those of the earlier ones, or nil if it is none.
func (in *instruction) linear(forms []*Form) *Form {
	switch in.op {
	case opConstant:
		return &Form{Constant: in.value}
	case opInput:
		return &Form{Terms: []Term{{in.a, interval.Point(1)}}}
	}
	switch a, b := forms[in.a], forms[in.b]; {
	case a != nil && in.op == opNeg:
		return new(Form{}.Plus(interval.Point(-1), *a))
	case a == nil || b == nil:
	case in.op == opAdd:
		return new(addForms(*a, *b))
	case in.op == opSub:
		return new(a.Plus(interval.Point(-1), *b))
	case in.op == opMul && len(a.Terms) == 0:
		return new(Form{}.Plus(a.Constant, *b))
	case in.op == opMul && len(b.Terms) == 0:
		return new(Form{}.Plus(b.Constant, *a))
	case in.op == opDiv && len(b.Terms) == 0 && !b.Constant.Contains(0):
		return new(Form{}.Plus(b.Constant.Inverse(), *a))
	}
	return nil
}

// Plus returns the sum of a form and a multiple of another.
func (f Form) Plus(factor interval.Interval, other Form) Form {
	scaled := Form{Constant: other.Constant.Mul(factor)}
	for _, term := range other.Terms {
		scaled.Terms = append(scaled.Terms, Term{term.Value, term.Factor.Mul(factor)})
	}
	return addForms(f, scaled)
}
