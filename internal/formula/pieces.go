package formula

import (
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
)

// Pieces writes a formula of sums, multiples, abs, min and max as the least of some maxima of linear forms in its
// inputs. It is nil for any other formula, or if that would take many forms.
func (f *Formula) Pieces() [][]Form {
	// Each instruction is written so, and so is its negative.
	written, one := make([][2][][]Form, len(f.tape)), interval.Point(1)
	for i := range f.tape {
		var a, b, own [2][][]Form
		in := &f.tape[i]
		if in.op > opInput {
			a, b = written[in.a], written[in.b]
		}
		switch first, second := &f.tape[min(in.a, i)], &f.tape[in.b]; {
		case in.op == opConstant:
			own = [2][][]Form{{{{Constant: in.value}}}, {{{Constant: in.value.Neg()}}}}
		case in.op == opInput:
			own = [2][][]Form{{{{Terms: []Term{{in.a, one}}}}}, {{{Terms: []Term{{in.a, one.Neg()}}}}}}
		case in.op == opNeg:
			own = [2][][]Form{a[1], a[0]}
		case in.op == opAdd:
			own = [2][][]Form{addPieces(a[0], b[0]), addPieces(a[1], b[1])}
		case in.op == opSub:
			own = [2][][]Form{addPieces(a[0], b[1]), addPieces(a[1], b[0])}
		case in.op == opAbs:
			own = [2][][]Form{maxPieces(a[0], a[1]), slices.Concat(a[0], a[1])}
		case in.op == opMax:
			own = [2][][]Form{maxPieces(a[0], b[0]), slices.Concat(a[1], b[1])}
		case in.op == opMin:
			own = [2][][]Form{slices.Concat(a[0], b[0]), maxPieces(a[1], b[1])}
		case in.op == opMul && first.op == opConstant:
			own = scalePieces(b, first.value)
		case in.op == opMul && second.op == opConstant:
			own = scalePieces(a, second.value)
		case in.op == opDiv && second.op == opConstant:
			own = scalePieces(a, second.value.Inverse())
		}
		if written[i] = own; !fewPieces(own[0]) || !fewPieces(own[1]) {
			return nil
		}
	}
	return written[len(f.tape)-1][0]
}

func fewPieces(pieces [][]Form) bool {
	const most = 128
	count := 0
	for _, forms := range pieces {
		count += len(forms)
	}
	return count > 0 && count <= most
}

func maxPieces(a, b [][]Form) [][]Form {
	pieces, _ := Both(a, b)
	return pieces
}

func addPieces(a, b [][]Form) (pieces [][]Form) {
	for _, first := range a {
		for _, second := range b {
			var sums []Form
			for _, x := range first {
				for _, y := range second {
					sums = append(sums, addForms(x, y))
				}
			}
			pieces = append(pieces, sums)
		}
	}
	return pieces
}

func addForms(a, b Form) Form {
	sum := Form{Constant: a.Constant.Add(b.Constant), Terms: slices.Clone(a.Terms)}
	for _, term := range b.Terms {
		if at, shared := slices.BinarySearchFunc(sum.Terms, term, func(s, t Term) int { return s.Value - t.Value }); shared {
			sum.Terms[at].Factor = sum.Terms[at].Factor.Add(term.Factor)
		} else {
			sum.Terms = slices.Insert(sum.Terms, at, term)
		}
	}
	return sum
}

func scalePieces(a [2][][]Form, factor interval.Interval) (scaled [2][][]Form) {
	if factor.Hi < 0 {
		a, factor = [2][][]Form{a[1], a[0]}, factor.Neg()
	}
	for side := 0; side < 2 && factor.Lo >= 0 && factor.Bounded(); side++ {
		for _, forms := range a[side] {
			forms = slices.Clone(forms)
			for i, form := range forms {
				forms[i] = Form{Constant: form.Constant.Mul(factor)}
				for _, term := range form.Terms {
					forms[i].Terms = append(forms[i].Terms, Term{term.Value, term.Factor.Mul(factor)})
				}
			}
			scaled[side] = append(scaled[side], forms)
		}
	}
	return scaled
}
