package oracle

import (
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
)

// RunProgram works out an integer program's values in unbounded numbers, and reports whether every one is allowed.
func RunProgram(p *integer.Program, inputs []int64) (values []int64, ok bool) {
	values = make([]int64, len(p.Ops))
	for i, op := range p.Ops {
		result := operate(p, op, values[op.A], values[op.B], values[op.C], inputs)
		if result == nil || !result.IsInt64() || !op.Wide && result.Int64() != int64(int32(result.Int64())) {
			return nil, false
		}
		values[i] = result.Int64()
	}
	return values, true
}

func operate(p *integer.Program, op integer.Op, a, b, c int64, inputs []int64) *big.Int {
	x, y := big.NewInt(a), big.NewInt(b)
	switch op.Code {
	case integer.Load:
		return big.NewInt(max(min(inputs[op.N], p.Inputs[op.N].High), p.Inputs[op.N].Low))
	case integer.Constant:
		return big.NewInt(op.N)
	case integer.Add:
		return x.Add(x, y)
	case integer.Subtract:
		return x.Sub(x, y)
	case integer.Multiply:
		return x.Mul(x, y)
	case integer.Abs:
		return x.Abs(x)
	case integer.Min:
		return big.NewInt(min(a, b))
	case integer.Max:
		return big.NewInt(max(a, b))
	case integer.Select:
		return big.NewInt(map[bool]int64{true: b, false: c}[a < 0])
	case integer.Read:
		if a < 0 || a >= int64(len(p.Tables[op.N])) {
			return nil
		}
		return big.NewInt(int64(p.Tables[op.N][a]))
	case integer.Find:
		last := 0
		for place, entry := range p.Tables[op.N] {
			if int64(entry) <= a {
				last = place
			}
		}
		return big.NewInt(int64(last))
	}
	wide := map[bool]bool{true: op.Wide, false: p.Ops[op.A].Wide}[op.Code == integer.Left]
	if b < 0 || b > 63 || b > 31 && !wide {
		return nil
	}
	power := y.Exp(big.NewInt(2), y, nil)
	return map[integer.Code]func(x, y *big.Int) *big.Int{
		integer.Right: x.Div, integer.Left: x.Mul, integer.LowBits: x.Mod,
	}[op.Code](x, power)
}

// RandomProgram returns a valid program of one output, which often goes wrong somewhere in its inputs' ranges.
func RandomProgram(r *rand.Rand, inputs []integer.Input, outputStep string) *integer.Program {
	p := &integer.Program{Inputs: inputs, Tables: []integer.Table{nil, nil}}
	for range 1 + r.IntN(8) {
		p.Tables[0] = append(p.Tables[0], int32(inputs[0].Low+r.Int64N(inputs[0].High-inputs[0].Low+1)))
		p.Tables[1] = append(p.Tables[1], r.Int32N(200)-100)
	}
	slices.Sort(p.Tables[0])
	add := func(op integer.Op) integer.Value {
		p.Ops = append(p.Ops, op)
		return integer.Value(len(p.Ops) - 1)
	}
	for i := range inputs {
		add(integer.Op{Code: integer.Load, N: int64(i)})
	}
	earlier := func() integer.Value { return integer.Value(max(r.IntN(len(p.Ops)), Pick(r, 0, len(p.Ops)-1))) }
	for range 1 + r.IntN(7) {
		op := integer.Op{Code: integer.Add + integer.Code(r.IntN(int(integer.Find-integer.Add)+1)), Wide: r.IntN(3) == 0}
		for _, operand := range []*integer.Value{&op.A, &op.B, &op.C}[:op.Code.Operands()] {
			*operand = earlier()
		}
		switch code := op.Code; {
		case code == integer.Read:
			if op.N = 1; r.IntN(4) > 0 {
				op.A = add(integer.Op{Code: integer.Find, A: op.A})
			}
		case code >= integer.Right && code <= integer.LowBits && r.IntN(4) > 0:
			op.B = add(integer.Op{Code: integer.Constant, N: Pick(r, 0, 1, 3, r.Int64N(12), r.Int64N(66), 31, 63)})
		case code >= integer.Right && code <= integer.LowBits:
			op.B = add(integer.Op{Code: integer.Find, A: op.B})
		case code.Operands() > 1 && r.IntN(2) == 0:
			op.B = add(integer.Op{Code: integer.Constant, N: Pick[int64](r, -1, 1) * r.Int64N(1<<r.IntN(53)+1), Wide: true})
		}
		add(op)
	}
	last := integer.Value(len(p.Ops) - 1)
	p.Outputs = []integer.Output{{Value: add(integer.Op{Code: integer.Max, A: last, B: last}), Step: outputStep}}
	return p
}
