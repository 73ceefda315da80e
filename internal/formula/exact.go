package formula

import "math/big"

// Rational arithmetic settles what rounding leaves open, such as the sign of 1 - 0.01·x² at 10.
// It gives up on numbers longer than this, where it would be slow.
const maxExactBits = 8192

func bits(r *big.Rat) int { return r.Num().BitLen() + r.Denom().BitLen() }

// exactly applies an arithmetic operation to rationals. Nil, in or out, is a value not known exactly.
func (o *operation) exactly(a, b *big.Rat) *big.Rat {
	if a == nil || o.op > opCall && b == nil {
		return nil
	}
	result := new(big.Rat)
	switch {
	case o.op == opNeg:
		result.Neg(a)
	case o.op == opAbs:
		result.Abs(a)
	case o.op == opFloor:
		result.SetInt(new(big.Int).Div(a.Num(), a.Denom())) // Euclidean, so it rounds down
	case o.op == opAdd:
		result.Add(a, b)
	case o.op == opSub:
		result.Sub(a, b)
	case o.op == opMul:
		result.Mul(a, b)
	case o.op == opDiv && b.Sign() != 0:
		result.Quo(a, b)
	case o.op == opPow:
		return exactPower(a, b)
	case o.op == opMin || o.op == opMax:
		if (a.Cmp(b) < 0) == (o.op == opMin) {
			return a
		}
		return b
	default:
		return nil
	}
	if bits(result) > maxExactBits {
		return nil
	}
	return result
}

func exactPower(base, exponent *big.Rat) *big.Rat {
	n := new(big.Int).Abs(exponent.Num())
	if !exponent.IsInt() || n.BitLen() > 16 || int(n.Int64())*bits(base) > maxExactBits {
		return nil
	}
	top, bottom := new(big.Int).Exp(base.Num(), n, nil), new(big.Int).Exp(base.Denom(), n, nil)
	if exponent.Sign() < 0 {
		top, bottom = bottom, top
	}
	if bottom.Sign() == 0 {
		return nil
	}
	return new(big.Rat).SetFrac(top, bottom)
}
