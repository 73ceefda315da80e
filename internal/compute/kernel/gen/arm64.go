package main

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avo knows no arm64. So the kernels are written in x86's instructions for it too, and translated once they have
// their registers. This file translates addresses, integers and jumps, and neon.go the vectors.
// Whatever they do not know stops the generator.

// x86's general registers become R0 to R15, which leaves these free.
const (
	addressRegister = "R16"
	spareRegister   = "R17"
	firstMask       = 19 // a mask register becomes a general one, with a count of lanes
)

var conditions = map[string]string{
	"E": "EQ", "Z": "EQ", "NE": "NE", "NZ": "NE", "L": "LT", "LT": "LT", "LE": "LE", "G": "GT", "GT": "GT", "GE": "GE",
	"S": "MI", "HI": "HI", "CS": "LO", // after a subtraction the two carry flags are opposites
}

// integerMoves has the load, the store and the size.
var integerMoves = map[string]struct {
	load, store string
	size        int
}{"MOVQ": {"MOVD", "MOVD", 8}, "MOVL": {"MOVWU", "MOVW", 4}, "MOVLQSX": {"MOVW", "", 4}, "MOVBQZX": {"MOVBU", "", 1}}

var integerOperations = map[string]string{
	"ADDQ": "ADD", "ADDL": "ADDW", "SUBQ": "SUB", "INCQ": "ADD", "DECQ": "SUB", "ANDQ": "AND", "XORQ": "EOR",
	"SHLQ": "LSL", "SHRQ": "LSR", "SARQ": "ASR", "IMULQ": "MUL",
}

type translator struct {
	ahead []ir.Node // the source after the current instruction
	done  []ir.Node
	sum   mem // the base and index whose sum is in addressRegister
}

// operands is text that avo's printer takes for an operand.
type operands string

func (o operands) Asm() string { return string(o) }

func translate(f *ir.Function) {
	t := translator{ahead: f.Nodes}
	for len(t.ahead) > 0 {
		node := t.ahead[0]
		t.ahead = t.ahead[1:]
		i, ok := node.(*ir.Instruction)
		if !ok {
			t.done, t.sum = append(t.done, node), mem{}
			continue
		}
		if t.flagsWanted() && !setsFlags(i.Opcode) {
			panic("a condition must follow its comparison, not " + i.Opcode)
		}
		if strings.HasPrefix(i.Opcode, "V") {
			t.vector(i.Opcode, i.Operands)
			continue
		}
		t.integer(i.Opcode, i.Operands)
		if n := len(i.Operands); n > 0 && (same(i.Operands[n-1], t.sum.Base) || same(i.Operands[n-1], t.sum.Index)) {
			t.sum = mem{}
		}
	}
	f.Nodes, f.ISA = t.done, nil
	if f.LocalSize == 8 { // only to save x86's frame pointer
		f.LocalSize = 0
	}
}

func same(a op, b reg.Register) bool {
	r, ok := a.(reg.Register)
	return ok && b != nil && r.ID() == b.ID()
}

func setsFlags(opcode string) bool {
	return slices.Contains([]string{"CMPQ", "CMPL", "TESTQ", "SUBQ", "DECQ", "SHLQ"}, opcode)
}

// next is the instruction that follows, or an empty one.
func (t *translator) next() *ir.Instruction {
	if len(t.ahead) > 0 {
		if i, ok := t.ahead[0].(*ir.Instruction); ok {
			return i
		}
	}
	return &ir.Instruction{}
}

func (t *translator) flagsWanted() bool {
	return t.next().IsConditional || strings.HasPrefix(t.next().Opcode, "CMOV")
}

func (t *translator) emit(opcode string, parts ...string) {
	i := &ir.Instruction{Opcode: opcode}
	for _, part := range parts {
		i.Operands = append(i.Operands, operands(part))
	}
	t.done = append(t.done, i)
}

func number(r op) int {
	register, _ := r.(reg.Register)
	n := int(reg.ToPhysical(register).PhysicalIndex())
	if register.Kind() == reg.KindOpmask {
		n += firstMask
	}
	return n
}

// general is a register or a constant.
func general(o op) string {
	if operand.IsRegister(o) {
		return fmt.Sprint("R", number(o))
	}
	return o.Asm()
}

func scaled(m mem) string {
	if m.Scale == 1 {
		return general(m.Index)
	}
	return fmt.Sprintf("%s<<%d", general(m.Index), bits.TrailingZeros8(m.Scale))
}

// isIndexed reports whether m is a register plus a register, which an access of this size can add by itself.
func isIndexed(m mem, size int) bool {
	return m.Index != nil && m.Disp == 0 && m.Base != reg.StackPointer && (m.Scale == 1 || int(m.Scale) == size)
}

// baseOf gives m as a register and an offset.
func (t *translator) baseOf(m mem) (base string, offset int) {
	if m.Base == reg.StackPointer {
		base, offset = "RSP", 8+m.Disp // above the return address
	} else {
		base, offset = general(m.Base), m.Disp
	}
	if m.Index == nil {
		return base, offset
	}
	if m.Disp = 0; m != t.sum {
		t.emit("ADD", scaled(m), base, addressRegister)
		t.sum = m
	}
	return addressRegister, offset
}

// address is m for an access of this size, or for one that takes no index if that is 0.
func (t *translator) address(m mem, size int) string {
	switch {
	case m.Symbol.Name != "":
		return m.Asm()
	case size > 0 && isIndexed(m, size):
		return fmt.Sprintf("(%s)(%s)", general(m.Base), scaled(m))
	}
	base, offset := t.baseOf(m)
	return fmt.Sprintf("%d(%s)", offset, base)
}

// fetch is general, but first loads an operand in memory, in the size that the opcode's last letter names.
func (t *translator) fetch(o op, opcode string) string {
	m, ok := o.(mem)
	if !ok {
		return general(o)
	}
	move := integerMoves["MOV"+opcode[len(opcode)-1:]]
	t.emit(move.load, t.address(m, move.size), spareRegister)
	return spareRegister
}

func (t *translator) integer(opcode string, o []op) {
	if move, ok := integerMoves[opcode]; ok {
		if to, ok := o[1].(mem); ok {
			t.emit(move.store, general(o[0]), t.address(to, move.size))
		} else if from, ok := o[0].(mem); ok {
			t.emit(move.load, t.address(from, move.size), general(o[1]))
		} else {
			t.emit(move.load, general(o[0]), general(o[1]))
		}
		return
	}
	if _, ok := integerOperations[opcode]; ok {
		t.operation(opcode, o)
		return
	}
	if condition, ok := conditions[strings.TrimPrefix(opcode, "J")]; ok {
		t.emit("B"+condition, o[0].Asm())
		return
	}
	if condition, ok := conditions[strings.TrimPrefix(opcode, "CMOVQ")]; ok {
		t.emit("CSEL", condition, t.fetch(o[0], "Q"), general(o[1]), general(o[1]))
		return
	}
	switch opcode {
	case "RET":
		t.emit(opcode)
	case "JMP":
		t.emit(opcode, o[0].Asm())
	case "CMPQ", "CMPL":
		t.emit(map[string]string{"CMPQ": "CMP", "CMPL": "CMPW"}[opcode], t.fetch(o[1], opcode), general(o[0]))
	case "TESTQ":
		t.emit("TST", general(o[0]), general(o[1]))
	case "NOTQ":
		t.emit("MVN", general(o[0]), general(o[0]))
	case "KMOVQ":
		t.emit("MOVD", general(o[0]), general(o[1]))
	case "SHRXQ":
		t.emit("LSR", general(o[0]), general(o[1]), general(o[2]))
	case "IMUL3Q":
		t.emit("MOVD", general(o[0]), spareRegister)
		t.emit("MUL", spareRegister, general(o[1]), general(o[2]))
	case "LEAQ":
		t.loadAddress(o[0], general(o[1]))
	case "PREFETCHT1":
		m, _ := o[0].(mem)
		t.emit("PRFM", t.address(m, 0), "PLDL2KEEP")
	default:
		panic("no translation of " + opcode)
	}
}

func (t *translator) loadAddress(o op, to string) {
	m, _ := o.(mem)
	base, offset := t.baseOf(m)
	t.emit("ADD", fmt.Sprint("$", offset), base, to)
}

// operation changes its last operand. It sets the flags only if the next instruction reads them.
func (t *translator) operation(opcode string, o []op) {
	name, source, target := integerOperations[opcode], "$1", o[len(o)-1]
	if len(o) == 2 {
		source = t.fetch(o[0], opcode)
	}
	result := t.fetch(target, opcode)
	if name == "SUB" && t.flagsWanted() {
		t.emit("SUBS", source, result)
	} else if t.emit(name, source, result); t.flagsWanted() {
		t.emit("TST", result, result)
	}
	if m, ok := target.(mem); ok {
		move := integerMoves["MOV"+opcode[len(opcode)-1:]]
		t.emit(move.store, result, t.address(m, move.size))
	}
}
