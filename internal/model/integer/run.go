package integer

import (
	"math"
	"math/bits"
)

// Run works out every value of a valid program, one for each op, from any inputs. It returns -1, or the place of the
// first op that overflows, shifts too far or reads outside its table, from which on the values mean nothing.
func (p *Program) Run(values, inputs []int64) (fault int) {
	for i := range p.Ops {
		op := &p.Ops[i]
		value, ok := p.apply(op, values[op.A], values[op.B], values[op.C], inputs)
		if !ok || !op.Wide && value != int64(int32(value)) {
			return i
		}
		values[i] = value
	}
	return -1
}

// Apply returns an op's result in 64 bits, given its operands, or false if it has none. A Load has no operands to give.
func (p *Program) Apply(op *Op, a, b int64) (result int64, ok bool) { return p.apply(op, a, b, 0, nil) }

func (p *Program) apply(op *Op, a, b, c int64, inputs []int64) (result int64, ok bool) {
	switch op.Code {
	case Load:
		return min(max(inputs[op.N], p.Inputs[op.N].Low), p.Inputs[op.N].High), true
	case Constant:
		return op.N, true
	case Add:
		return a + b, (a+b > a) == (b > 0)
	case Subtract:
		return a - b, (a-b < a) == (b > 0)
	case Multiply:
		high, low := bits.Mul64(uint64(a), uint64(b))
		return int64(low), int64(high)-a>>63&b-b>>63&a == int64(low)>>63 // the signed product's high half
	case Abs:
		return max(a, -a), a != math.MinInt64
	case Min:
		return min(a, b), true
	case Max:
		return max(a, b), true
	case Select:
		if a < 0 {
			return b, true
		}
		return c, true
	case Read:
		if table := p.Tables[op.N]; a >= 0 && a < int64(len(table)) {
			return int64(table[a]), true
		}
		return 0, false
	case Find:
		return p.Tables[op.N].find(a), true
	}
	switch {
	case b < 0 || b > p.MostBits(*op):
		return 0, false
	case op.Code == Right:
		return a >> b, true
	case op.Code == Left:
		return a << b, a<<b>>b == a
	}
	return a - a>>b<<b, true
}

func (t Table) find(x int64) int64 {
	low, high := 0, len(t)
	for high-low > 1 {
		if middle := (low + high) / 2; int64(t[middle]) <= x {
			low = middle
		} else {
			high = middle
		}
	}
	return int64(low)
}
