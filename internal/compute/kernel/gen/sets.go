package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// instructionSet is all that the kernels need to know of one. This file holds the instructions that differ.
type instructionSet struct {
	name, arch   string
	narrower     string // the set for work that does not fill a vector, if any
	vectorBytes  int
	panelVectors int  // as many as leave registers for a tile's operands
	registers    int  // for vectors
	masks        bool // comparisons give mask registers
}

var instructionSets = []instructionSet{
	{"neon", "arm64", "", 16, 4, spareVector, false},
	{"avx2", "amd64", "", 32, 2, 16, false},
	{"avx512", "amd64", "avx2", 64, 4, 32, true},
}

func (s instructionSet) isNEON() bool { return s.arch == "arm64" }

func (s instructionSet) holdsConstants() bool { return s.registers > 16 }

func (s instructionSet) file() string { return s.name + "_" + s.arch }

func (s instructionSet) goHeader(pkg string) string {
	return header + "//go:build " + s.arch + " && !noasm\n\npackage " + pkg + "\n"
}

// isa is the set being generated.
var isa instructionSet

func newVector() reg.VecVirtual {
	switch isa.vectorBytes {
	case 64:
		return asm.ZMM()
	case 32:
		return asm.YMM()
	}
	return asm.XMM()
}

func leave() {
	if !isa.isNEON() {
		asm.VZEROUPPER()
	}
	asm.RET()
}

func broadcastDouble(o ...op) {
	if isa.isNEON() { // x86 has no such instruction for 16 bytes
		onlyNEON("VBROADCASTSD", []op{o[0]}, o...)
	} else {
		asm.VBROADCASTSD(o...)
	}
}

// factor loads a number for addMultiple. NEON multiplies by one lane, which spares it a broadcast.
func (p *precision) factor(from mem) reg.VecVirtual {
	if !isa.isNEON() {
		return p.spread(from)
	}
	v := newVector()
	choose(p, asm.VMOVSS, asm.VMOVSD)(from, v)
	return v
}

func (p *precision) addMultiple(v, factor, sum op) {
	if isa.isNEON() {
		onlyNEON(choose(p, "VFMLABYLANEPS", "VFMLABYLANEPD"), []op{factor, v, sum}, factor, v, sum)
	} else {
		p.fma231(v, factor, sum)
	}
}

// zeroBelow returns zero where x is smaller in size than the limit, and otherwise x, also if it is NaN.
func (s *stream) zeroBelow(x value, limit float64) value {
	if isa.isNEON() {
		sizeAbove := func(o ...op) { onlyNEON(choose(s.precision, "VFACGTPS", "VFACGTPD"), []op{o[0], o[1]}, o...) }
		return s.unless(s.apply(sizeAbove, s.number(limit), x), x)
	}
	size := s.apply(asm.VANDPS, x, s.all(s.sizeBits()))
	return s.where(s.test(size, notLess, s.number(limit)), x)
}

// test returns a mask of the lanes in which a stands in the relation to b.
func (p *precision) test(a op, relation operand.U8, b op) op {
	var mask op = newVector()
	if isa.masks {
		mask = asm.K()
	}
	p.compare(relation, b, a, mask)
	return mask
}

// where returns x in the lanes of the mask, and zero in the others.
func (p *precision) where(mask, x op) op {
	v := newVector()
	if isa.masks {
		p.moveOrZero(x, mask, v)
	} else {
		asm.VANDPS(x, mask, v)
	}
	return v
}

// unless returns zero in the lanes of the mask, and x in the others.
func (p *precision) unless(mask, x op) op {
	if isa.masks {
		others := asm.K()
		asm.KNOTW(mask, others)
		return p.where(others, x)
	}
	v := newVector()
	asm.VANDNPS(x, mask, v)
	return v
}

// firstLanes returns a mask of the first count lanes, and spoils count.
func (p *precision) firstLanes(count reg.Register) op {
	const ones = math.MaxUint64
	if isa.isNEON() {
		mask := asm.K()
		asm.KMOVQ(count, mask)
		return mask
	}
	r := asm.GP64()
	if isa.masks {
		mask := asm.K()
		asm.MOVQ(immediate(-1), r)
		asm.BZHIQ(count, r, r)
		asm.KMOVW(r.As32(), mask)
		return mask
	}
	asm.LEAQ(table("onesThenZeros", ones, ones, ones, ones, 0, 0, 0, 0).Offset(isa.vectorBytes), r)
	asm.NEGQ(count)
	return loadVector(mem{Base: r, Index: count, Scale: uint8(p.size)})
}

// loadPart reads only the lanes of the mask. The others are zero.
func (p *precision) loadPart(from mem, mask op) op {
	v := newVector()
	if operand.IsK(mask) {
		p.moveOrZero(from, mask, v)
	} else {
		p.maskedMove(from, mask, v)
	}
	return v
}

func (p *precision) storePart(v, mask op, to mem) {
	if operand.IsK(mask) {
		p.move(v, mask, to)
	} else {
		p.maskedMove(v, mask, to)
	}
}

// loadSegments joins loads of 16 bytes, which is cheaper than shuffles across the segments of a register.
func loadSegments(segment func(i int) mem) reg.VecVirtual {
	v := newVector()
	asm.VMOVUPS(segment(0), v.AsX())
	for i := 1; i < isa.vectorBytes/segmentBytes; i++ {
		if isa.masks {
			asm.VINSERTF32X4(operand.U8(i), segment(i), v, v)
		} else {
			asm.VINSERTF128(operand.U8(i), segment(i), v, v)
		}
	}
	return v
}

// foldTo32Bytes returns a vector of at most that size whose lanes have the same sum as those of v.
func (p *precision) foldTo32Bytes(v reg.VecVirtual) reg.VecVirtual {
	if isa.vectorBytes <= 32 {
		return v
	}
	folded := asm.YMM()
	asm.VEXTRACTF64X4(operand.U8(1), v, folded)
	p.add(v.AsY(), folded, folded)
	return folded
}
