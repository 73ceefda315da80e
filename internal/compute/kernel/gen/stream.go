package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// stream writes elementwise arithmetic once for several vectors. It interleaves their
// instructions, so that one vector's latency is hidden by the work on the others.
type stream struct {
	*precision
	width  int
	offset reg.Register
	mask   op // not nil in the last, partial vector
}

// value has an operand for each vector of a stream.
type value []op

// elementwise runs body over the count() numbers of a kernel's arrays, width vectors at a time while it can.
func elementwise(p *precision, width int, body func(s *stream)) {
	n, offset := count(), asm.GP64()
	asm.XORQ(offset, offset)
	for _, vectors := range []int{width, 1} {
		repeat(n, vectors*p.lanes, func() {
			body(&stream{p, vectors, offset, nil})
			asm.ADDQ(immediate(vectors*isa.vectorBytes), offset)
		})
	}
	unlessZero(n, func() { body(&stream{p, 1, offset, p.firstLanes(n)}) })
}

func (s *stream) at(array reg.Register, i int) mem {
	return mem{Base: array, Index: s.offset, Scale: 1, Disp: i * isa.vectorBytes}
}

func (s *stream) load(array reg.Register) value {
	v := make(value, s.width)
	for i := range v {
		if s.mask == nil {
			v[i] = loadVector(s.at(array, i))
		} else {
			v[i] = s.loadPart(s.at(array, i), s.mask)
		}
	}
	return v
}

func (s *stream) store(array reg.Register, v value) {
	for i := range v {
		if s.mask == nil {
			asm.VMOVUPS(v[i], s.at(array, i))
		} else {
			s.storePart(v[i], s.mask, s.at(array, i))
		}
	}
}

// all is the same operand for every vector.
func (s *stream) all(o op) value {
	v := make(value, s.width)
	for i := range v {
		v[i] = o
	}
	return v
}

func (s *stream) number(x float64) value { return s.all(s.constant(x)) }

// into emits an instruction for each vector, with operands in Go's order, and returns the last of them.
func (s *stream) into(instruction func(...op), operands ...value) value {
	for i := range s.width {
		var ops []op
		for _, v := range operands {
			ops = append(ops, v[i])
		}
		instruction(ops...)
	}
	return operands[len(operands)-1]
}

// apply returns a ∘ b, or ∘a, in new registers. Only the last operand may be in memory.
func (s *stream) apply(instruction func(...op), operands ...value) value {
	result := make(value, s.width)
	for i := range s.width {
		result[i] = newVector()
		ops := []op{result[i]}
		for _, v := range operands {
			ops = append([]op{v[i]}, ops...)
		}
		instruction(ops...)
	}
	return result
}

// each returns f of each vector of a and b.
func each(a, b value, f func(a, b op) op) value {
	result := make(value, len(a))
	for i := range a {
		result[i] = f(a[i], b[i])
	}
	return result
}

func (s *stream) test(a value, relation operand.U8, b value) value {
	return each(a, b, func(a, b op) op { return s.precision.test(a, relation, b) })
}

func (s *stream) where(mask, x value) value { return each(mask, x, s.precision.where) }

func (s *stream) unless(mask, x value) value { return each(mask, x, s.precision.unless) }

// orNaN returns y, or NaN where x is. A NaN stays one whatever other bits are set.
func (s *stream) orNaN(y, x value) value {
	return s.apply(asm.VORPS, y, s.where(s.test(x, unordered, x), x))
}

// plusProduct adds a·b to sum, in place.
func (s *stream) plusProduct(sum, a, b value) value { return s.into(s.fma231, b, a, sum) }

// minusProduct takes a·b from sum, in place.
func (s *stream) minusProduct(sum, a, b value) value { return s.into(s.fnma231, b, a, sum) }

// polynomial evaluates by Horner's rule, with the coefficients from the highest power down.
func (s *stream) polynomial(x value, coefficients ...float64) value {
	var sum value
	if coefficients[0] == 1 {
		sum, coefficients = s.apply(s.add, x, s.number(coefficients[1])), coefficients[2:]
	} else {
		sum, coefficients = s.apply(asm.VMOVUPS, s.number(coefficients[0])), coefficients[1:]
	}
	for _, c := range coefficients {
		s.into(s.fma213, s.number(c), x, sum)
	}
	return sum
}

// tiny is kernel.Tiny.
func (p *precision) tiny() float64 { return choose(p, 0x1p-50, 0x1p-400) }

// flush returns zero where x is tiny, and otherwise x, also if it is NaN.
func (s *stream) flush(x value) value { return s.zeroBelow(x, s.tiny()) }
