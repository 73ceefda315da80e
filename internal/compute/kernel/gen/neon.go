package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
)

// spareVector takes an operand that x86 reads from memory.
const spareVector = 31

// Go's assembler has few of NEON's instructions, so these are written as words, with a comment that a test holds
// to a disassembler. Each is in its form for four float32 numbers, or for bytes, with every register 0.
var (
	numberWords = map[string]uint32{
		"fadd": 0x4e20d400, "fsub": 0x4ea0d400, "fmul": 0x6e20dc00, "fdiv": 0x6e20fc00, "fsqrt": 0x6ea1f800,
		"fmax": 0x4e20f400, "fmin": 0x4ea0f400, "fmla": 0x4e20cc00, "fmls": 0x4ea0cc00, "faddp": 0x6e20d400,
		"fcmeq": 0x4e20e400, "fcmge": 0x6e20e400, "fcmgt": 0x6ea0e400, "facgt": 0x6ea0ec00, "cmgt": 0x4ea03400,
		"zip1": 0x4e803800, "zip2": 0x4e807800,
	}
	byteWords = map[string]uint32{
		"and": 0x4e201c00, "bic": 0x4e601c00, "orr": 0x4ea01c00, "eor": 0x6e201c00, "mvn": 0x6e205800,
	}
)

const (
	fmlaByLaneWord                    = 0x4f801000
	loadIndexedWord, storeIndexedWord = 0x3ce06800, 0x3ca06800
	doubleBit                         = 1 << 22
)

// counterparts does the same as an x86 instruction, named without its precision. But fmax and fmin give NaN if either
// operand is, where x86 gives the second: the kernels order their operands so that it passes a NaN on too.
var counterparts = map[string]string{
	"VADD": "fadd", "VSUB": "fsub", "VMUL": "fmul", "VDIV": "fdiv", "VSQRT": "fsqrt", "VMAX": "fmax", "VMIN": "fmin",
	"VFMADD231": "fmla", "VFNMADD231": "fmls", "VHADD": "faddp", "VUNPCKL": "zip1", "VUNPCKH": "zip2",
	"VPCMPGT": "cmgt", "VAND": "and", "VOR": "orr", "VXOR": "eor", "VFACGT": "facgt",
}

// onlyNEON adds an instruction that x86 lacks, named as if it had it. It writes its last operand.
func onlyNEON(opcode string, inputs []op, o ...op) {
	asm.Instruction(&ir.Instruction{Opcode: opcode, Operands: o, Inputs: inputs, Outputs: []op{o[len(o)-1]}})
}

// shape is the lanes of a vector.
type shape struct {
	size                   int
	bit                    uint32
	move                   string // of one lane
	inGo, inGNU, laneInGNU string
}

var (
	singles = shape{4, 0, "FMOVS", "S4", "4s", "s"}
	doubles = shape{8, doubleBit, "FMOVD", "D2", "2d", "d"}
)

// splitOpcode parts an instruction's name from its precision.
func splitOpcode(opcode string) (name string, s shape, scalar bool) {
	name, suffix := opcode[:len(opcode)-2], opcode[len(opcode)-2:]
	if strings.HasPrefix(opcode, "VP") { // on integers
		name, suffix = opcode[:len(opcode)-1], map[byte]string{'D': "PS", 'Q': "PD"}[opcode[len(opcode)-1]]
	}
	if s = singles; suffix[1] == 'D' {
		s = doubles
	}
	return name, s, suffix[0] == 'S'
}

func (t *translator) word(word uint32, comment string, registers ...int) {
	for i, r := range registers {
		word |= uint32(r) << []int{0, 5, 16}[i]
	}
	t.emit("WORD", fmt.Sprintf("$0x%08x // %s", word, comment))
}

// compute takes the registers in Arm's order, with the destination first.
func (t *translator) compute(name string, s shape, registers ...int) {
	word, lanes := numberWords[name]|s.bit, s.inGNU
	if bitwise, ok := byteWords[name]; ok {
		word, lanes = bitwise, "16b"
	}
	var names []string
	for _, r := range registers {
		names = append(names, fmt.Sprintf("v%d.%s", r, lanes))
	}
	t.word(word, name+" "+strings.Join(names, ", "), registers...)
}

func float(r int) string { return fmt.Sprint("F", r) }

func (s shape) of(r int) string { return fmt.Sprintf("V%d.%s", r, s.inGo) }

func (t *translator) copyVector(from, to int) {
	t.emit("VMOV", fmt.Sprintf("V%d.B16", from), fmt.Sprintf("V%d.B16", to))
}

// transfer emits a load, or a store.
func (t *translator) transfer(opcode, address, register string, store bool) {
	if store {
		t.emit(opcode, register, address)
	} else {
		t.emit(opcode, address, register)
	}
}

func (t *translator) transferVector(m mem, r int, store bool) {
	if !isIndexed(m, 1) {
		t.transfer("FMOVQ", t.address(m, 0), float(r), store)
		return
	}
	word, name := uint32(loadIndexedWord), "ldr"
	if store {
		word, name = storeIndexedWord, "str"
	}
	base, index := number(m.Base), number(m.Index)
	t.word(word, fmt.Sprintf("%s q%d, [x%d, x%d]", name, r, base, index), r, base, index)
}

// access tells the place and the register of a move, if it touches memory.
func access(o []op) (m mem, r int, store, ok bool) {
	if m, ok = o[0].(mem); ok {
		return m, number(o[len(o)-1]), false, true
	}
	m, ok = o[len(o)-1].(mem)
	return m, number(o[0]), true, ok
}

func (t *translator) move(opcode string, s shape, o []op) {
	m, r, store, ok := access(o)
	switch {
	case !ok:
		t.copyVector(r, number(o[1]))
		return
	case len(o) == 3:
		t.transferPart(m, r, general(o[1]), s, store)
		return
	}
	if next := t.next(); next.Opcode == opcode && len(next.Operands) == 2 { // neighbours go as a pair
		if m2, r2, store2, ok := access(next.Operands); ok && store2 == store && r2 != r && m2 == m.Offset(isa.vectorBytes) {
			t.ahead = t.ahead[1:]
			pair := map[bool]string{false: "FLDPQ", true: "FSTPQ"}[store]
			t.transfer(pair, t.address(m, 0), fmt.Sprintf("(F%d, F%d)", r, r2), store)
			return
		}
	}
	t.transferVector(m, r, store)
}

// transferPart moves the first count lanes, which are some but not all. A load clears the others.
func (t *translator) transferPart(m mem, r int, count string, s shape, store bool) {
	if s == doubles {
		t.transfer(s.move, t.address(m, s.size), float(r), store)
		return
	}
	const at = "(" + spareRegister + ")"
	t.loadAddress(m, spareRegister)
	t.transfer("FMOVS", at, float(r), store)
	t.emit("TBZ", "$1", count, "5(PC)")
	t.transfer("FMOVD", at, float(r), store)
	t.emit("TBZ", "$0", count, "3(PC)")
	t.emit("ADD", "$8", spareRegister)
	t.transfer(map[bool]string{false: "VLD1", true: "VST1"}[store], at, fmt.Sprintf("V%d.S[2]", r), store)
}

// registers gives the vectors among o in Arm's order, which is the reverse of Go's. It loads one that is in memory.
func (t *translator) registers(o []op, s shape, scalar bool) (r []int) {
	for i := len(o) - 1; i >= 0; i-- {
		m, inMemory := o[i].(mem)
		switch {
		case operand.IsRegister(o[i]):
			r = append(r, number(o[i]))
		case inMemory && scalar:
			t.emit(s.move, t.address(m, s.size), float(spareVector))
		case inMemory:
			t.transferVector(m, spareVector, false)
		}
		if inMemory {
			r = append(r, spareVector)
		}
	}
	return r
}

func (t *translator) vector(opcode string, o []op) {
	name, s, scalar := splitOpcode(opcode)
	switch name {
	case "VMOVU", "VMOVA":
		t.move(opcode, s, o)
		return
	case "VMOV":
		m, r, store, _ := access(o)
		t.transfer(s.move, t.address(m, s.size), float(r), store)
		return
	}
	r := t.registers(o, s, scalar)
	switch counterpart, ok := counterparts[name]; {
	case name == "VXOR" && r[1] == r[2]:
		t.emit("VMOVI", "$0", fmt.Sprintf("V%d.B16", r[0]))
	case ok:
		t.compute(counterpart, s, r...)
	case name == "VANDN":
		t.compute("bic", s, r[0], r[2], r[1])
	case name == "VBROADCAST":
		t.emit("VDUP", fmt.Sprintf("V%d.%c[0]", r[1], s.inGo[0]), s.of(r[0]))
	case name == "VPSLL":
		t.emit("VSHL", o[0].Asm(), s.of(r[1]), s.of(r[0]))
	case name == "VCMP":
		t.compare(o[0], s, r[0], r[1], r[2])
	case name == "VFMADD213" && r[1] != spareVector:
		if r[2] != spareVector {
			t.copyVector(r[2], spareVector)
		}
		t.compute("fmla", s, spareVector, r[0], r[1])
		t.copyVector(spareVector, r[0])
	case name == "VFMLABYLANE":
		comment := fmt.Sprintf("fmla v%d.%s, v%d.%[2]s, v%[4]d.%s[0]", r[0], s.inGNU, r[1], r[2], s.laneInGNU)
		t.word(fmlaByLaneWord|s.bit, comment, r...)
	default:
		panic("no translation of " + opcode)
	}
}

func (t *translator) compare(relation op, s shape, mask, a, b int) {
	switch {
	case relation == equal:
		t.compute("fcmeq", s, mask, a, b)
	case relation == greater:
		t.compute("fcmgt", s, mask, a, b)
	case relation == greaterOrEqual:
		t.compute("fcmge", s, mask, a, b)
	case relation == less:
		t.compute("fcmgt", s, mask, b, a)
	case relation == unordered && a == b:
		t.compute("fcmeq", s, mask, a, a)
		t.compute("mvn", s, mask, mask)
	default:
		panic("no translation of the comparison " + relation.Asm())
	}
}
