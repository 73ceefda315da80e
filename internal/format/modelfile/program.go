package modelfile

import (
	"math"
	"strconv"

	"github.com/slant-nn/slant/internal/model/integer"
)

func program(p *integer.Program) []field {
	return []field{
		optional("form", text(&p.Form)),
		required("inputs", list(&p.Inputs, func(input *integer.Input) value {
			return object([]field{
				required("low", whole(&input.Low)), required("high", whole(&input.High)), required("step", text(&input.Step)),
			})
		}, true)),
		optional("tables", list(&p.Tables, table, true)),
		required("operations", list(&p.Ops, operation, true)),
		required("outputs", list(&p.Outputs, func(output *integer.Output) value {
			return object([]field{required("value", place(&output.Value)), required("step", text(&output.Step))})
		}, true)),
	}
}

func place(v *integer.Value) value { return count((*int)(v)) }

func whole(v *int64) value {
	read := func(s *scanner) int64 { return s.whole(-integer.MaxConstant, integer.MaxConstant) }
	return bind(v, *v == 0, read, (*printer).whole)
}

func (s *scanner) whole(least, most int64) int64 {
	x := s.number()
	if x < float64(least) || x > float64(most) || x != math.Floor(x) {
		s.failf("expected a whole number from %d to %d, found %v", least, most, x)
		return 0
	}
	return int64(x)
}

func (p *printer) whole(n int64) { p.put(strconv.FormatInt(n, 10)) }

func table(t *integer.Table) value {
	return bind(t, false, func(s *scanner) (entries integer.Table) {
		for first := true; s.more(first, '[', ']'); first = false {
			entries = append(entries, int32(s.whole(math.MinInt32, math.MaxInt32)))
		}
		return entries
	}, func(p *printer, entries integer.Table) {
		p.sequence('[', ']', len(entries), false, func(i int) { p.whole(int64(entries[i])) })
	})
}

func operation(op *integer.Op) value {
	operands := op.Operands()
	return checked(object([]field{
		required("do", named(&op.Code, integer.ParseCode)),
		optional("of", list(&operands, place, false)),
		optional("number", whole(&op.N)),
		optional("type", style(&op.Wide, "type", "int64")),
	}), func(s *scanner) {
		if len(operands) != op.Code.Operands() {
			s.failf("the %v that ends here is of %d values, and needs %d", op.Code, len(operands), op.Code.Operands())
		}
		operands = append(operands, 0, 0, 0)
		op.A, op.B, op.C = operands[0], operands[1], operands[2]
	})
}
