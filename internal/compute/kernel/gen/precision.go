package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const lineBytes = 64

// Predicates of VCMPPS and VCMPPD.
const (
	equal          = operand.U8(0x00)
	unordered      = operand.U8(0x03) // true only for NaN
	notLess        = operand.U8(0x15) // true for NaN
	less           = operand.U8(0x11) // false for NaN, like the two below
	greaterOrEqual = operand.U8(0x1d)
	greater        = operand.U8(0x1e)
)

type (
	op  = operand.Op
	mem = operand.Mem
)

// precision names the instructions for one size of number. Operands are in Go's order, with the destination last.
type precision struct {
	name, goType                       string
	size, lanes                        int
	add, sub, mul, div, min, max, sqrt func(...op)
	broadcast, compare, shiftLeft      func(...op)
	fma213, fma231, fnma231            func(...op)
	unpackLow, unpackHigh, move        func(...op)
	moveOrZero, maskedMove, addPairs   func(a, b, c op)
}

func precisions() [2]*precision {
	return [2]*precision{{
		"Single", "float32", 4, isa.vectorBytes / 4,
		asm.VADDPS, asm.VSUBPS, asm.VMULPS, asm.VDIVPS, asm.VMINPS, asm.VMAXPS, asm.VSQRTPS,
		asm.VBROADCASTSS, asm.VCMPPS, asm.VPSLLD, asm.VFMADD213PS, asm.VFMADD231PS, asm.VFNMADD231PS,
		asm.VUNPCKLPS, asm.VUNPCKHPS, asm.VMOVUPS, asm.VMOVUPS_Z, asm.VMASKMOVPS, asm.VHADDPS,
	}, {
		"Double", "float64", 8, isa.vectorBytes / 8,
		asm.VADDPD, asm.VSUBPD, asm.VMULPD, asm.VDIVPD, asm.VMINPD, asm.VMAXPD, asm.VSQRTPD,
		broadcastDouble, asm.VCMPPD, asm.VPSLLQ, asm.VFMADD213PD, asm.VFMADD231PD, asm.VFNMADD231PD,
		asm.VUNPCKLPD, asm.VUNPCKHPD, asm.VMOVUPD, asm.VMOVUPD_Z, asm.VMASKMOVPD, asm.VHADDPD,
	}}
}

// choose returns whichever value is meant for p.
func choose[T any](p *precision, single, double T) T {
	if p.size == 4 {
		return single
	}
	return double
}

// kernel defines a routine that has a twin in Go.
func kernel(name, parameters string, body func(p *precision)) {
	define(routine{name, parameters, ""}, body)
}

// define writes a function for each precision.
func define(r routine, body func(p *precision)) {
	routines = append(routines, r)
	for _, p := range precisions() {
		asm.Function(r.symbol(p))
		asm.Attributes(attr.NOSPLIT)
		asm.SignatureExpr("func" + structPointer.ReplaceAllString(r.signature(p), "*byte"))
		held = nil
		load, start := newLabel("constants"), newLabel("start")
		if isa.holdsConstants() { // which constants to load is known only after the body
			asm.JMP(load)
			place(start)
		}
		body(p)
		leave()
		if isa.holdsConstants() {
			place(load)
			for _, c := range held {
				broadcastDouble(c.from, c.vector)
			}
			asm.JMP(start)
		}
	}
}

// structPointer matches the types that avo cannot look up.
var structPointer = regexp.MustCompile(`\*\w+\[\w+\]`)

// parameter is a number, a pointer, or the start of a slice.
func parameter(name string) gotypes.Component {
	if _, err := asm.Param(name).Resolve(); err != nil {
		return asm.Param(name).Base()
	}
	return asm.Param(name)
}

// argument loads a parameter into a new register.
func argument(name string) reg.Register { return asm.Load(parameter(name), asm.GP64()) }

// inFrame is a parameter as an operand in memory, which spares a register.
func inFrame(name string) mem {
	place, err := parameter(name).Resolve()
	if err != nil {
		panic(err)
	}
	return place.Addr
}

// count loads the first parameter, or its length if it is a slice.
func count() reg.Register {
	first := asm.ParamIndex(0)
	if _, err := first.Resolve(); err != nil {
		first = first.Len()
	}
	return asm.Load(first, asm.GP64())
}

// spread returns a vector with the number at from in every lane.
func (p *precision) spread(from mem) reg.VecVirtual {
	v := newVector()
	p.broadcast(from, v)
	return v
}

func clone(r reg.Register) reg.Register {
	c := asm.GP64()
	asm.MOVQ(r, c)
	return c
}

func loadVector(from op) reg.VecVirtual {
	v := newVector()
	asm.VMOVUPS(from, v)
	return v
}

func zeroVector() reg.VecVirtual {
	v := newVector()
	clearVector(v)
	return v
}

func clearVector(v reg.VecVirtual) { asm.VXORPS(v, v, v) }

func immediate(n int) op { return operand.I32(n) }

var labels int

func newLabel(purpose string) operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprintf("%s_%d", purpose, labels))
}

func place(label operand.LabelRef) { asm.Label(string(label)) }

// repeat runs body, and takes step off count, for as long as count is at least step.
func repeat(count reg.Register, step int, body func()) {
	top, done := newLabel("loop"), newLabel("done")
	asm.SUBQ(immediate(step), count)
	asm.JL(done)
	place(top)
	body()
	asm.SUBQ(immediate(step), count)
	asm.JGE(top)
	place(done)
	asm.ADDQ(immediate(step), count)
}

// unlessZero runs body if r is not zero.
func unlessZero(r reg.Register, body func()) {
	skip := newLabel("skip")
	asm.TESTQ(r, r)
	asm.JZ(skip)
	body()
	place(skip)
}

var constants map[string]mem

// table returns read-only data made of these words, and defines it at its first use.
func table(name string, words ...uint64) mem {
	if _, defined := constants[name]; !defined {
		constants[name] = asm.StaticGlobal(name)
		asm.DataAttributes(attr.RODATA | attr.NOPTR)
		for _, word := range words {
			asm.AppendDatum(operand.U64(word))
		}
	}
	return constants[name]
}

type heldConstant struct {
	from   mem
	vector reg.VecVirtual
}

// held is the constants that the current function keeps in registers.
var held []heldConstant

// bits is a vector with this pattern in every lane, which must not be written to. It is in a register where there
// are 32: the linker does not align data to 64 bytes, so in memory it could straddle two cache lines.
func (p *precision) bits(pattern uint64) op {
	word := choose(p, pattern<<32|pattern, pattern)
	from := table(fmt.Sprintf("x%016x", word), word, word, word, word)
	if !isa.holdsConstants() {
		return from
	}
	i := slices.IndexFunc(held, func(c heldConstant) bool { return c.from == from })
	if i < 0 {
		i, held = len(held), append(held, heldConstant{from, newVector()})
	}
	return held[i].vector
}

// inRegister is a constant for a place that takes no operand in memory.
func inRegister(constant op) op {
	if operand.IsMem(constant) {
		return loadVector(constant)
	}
	return constant
}

// constant is a vector with x in every lane.
func (p *precision) constant(x float64) op {
	return p.bits(choose(p, uint64(math.Float32bits(float32(x))), math.Float64bits(x)))
}

func (p *precision) signBit() op { return p.bits(1 << (8*p.size - 1)) }

// sizeBits is all but the sign.
func (p *precision) sizeBits() op { return p.bits(1<<(8*p.size-1) - 1) }
