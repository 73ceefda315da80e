package formula

import "math/big"

// OnMultiples words a condition so that it needs no < or >, and yet holds at just the same multiples of a step for
// each input: x > 0 is x >= 1 in steps of 1. If it knows no such words, it gives those typed. A step may be nil.
func (f *Formula) OnMultiples(steps []*big.Rat) string {
	// A value is a whole multiple of its grain, and either 0 or at least its gap in size. Both are nil if unknown.
	grains, gaps := make([]*big.Rat, len(f.tape)), make([]*big.Rat, len(f.tape))
	for i, in := range f.tape {
		switch {
		case in.op == opConstant && in.exact != nil:
			grains[i] = new(big.Rat).Abs(in.exact)
		case in.op == opInput:
			grains[i] = steps[in.a]
		case in.op == opNeg, in.op == opAbs, in.op == opSub && isNought(f.tape[in.b].exact):
			grains[i], gaps[i] = grains[in.a], gaps[in.a]
		case in.op == opSub && isNought(f.tape[in.a].exact):
			grains[i], gaps[i] = grains[in.b], gaps[in.b]
		case in.op == opCall && in.call.Name == "sqrt" && gaps[in.a] != nil:
			if gaps[i] = big.NewRat(1, 1); gaps[in.a].Cmp(gaps[i]) < 0 {
				gaps[i] = gaps[in.a]
			}
		case in.op < opAdd || grains[in.a] == nil || grains[in.b] == nil:
		case in.op == opAdd, in.op == opSub, in.op == opMin, in.op == opMax:
			grains[i] = commonDivisor(grains[in.a], grains[in.b])
		case in.op == opMul, in.op == opPow && f.tape[in.b].exact != nil && f.tape[in.b].exact.RatString() == "2":
			grains[i] = new(big.Rat).Mul(grains[in.a], grains[map[opcode]int{opMul: in.b, opPow: in.a}[in.op]])
		}
		if grain := grains[i]; grain != nil && grain.Num().BitLen()+grain.Denom().BitLen() > 256 {
			grains[i] = nil
		} else if grain != nil && grain.Sign() > 0 {
			gaps[i] = grain
		}
	}
	gap, left, right := gaps[len(gaps)-1], f.root.args[0].String(), f.root.args[1].String()
	switch {
	case gap == nil || !f.AsTyped().Strict:
		return f.typed.String()
	case f.root.text == "<=":
		return left + " <= " + right + " - " + gap.RatString()
	case right == "0":
		return left + " >= " + gap.RatString()
	}
	return left + " >= " + right + " + " + gap.RatString()
}

func isNought(x *big.Rat) bool { return x != nil && x.Sign() == 0 }

func commonDivisor(a, b *big.Rat) *big.Rat {
	top := new(big.Int).GCD(nil, nil, new(big.Int).Mul(a.Num(), b.Denom()), new(big.Int).Mul(b.Num(), a.Denom()))
	return new(big.Rat).SetFrac(top, new(big.Int).Mul(a.Denom(), b.Denom()))
}
