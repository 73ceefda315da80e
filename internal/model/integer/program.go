// Package integer says what an integer model is: a straight-line [Program] on whole numbers.
// The evaluator, the prover and the writers all read just that, and know nothing of the form that a search gave it.
package integer

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// The limits of a program.
const (
	MaxOps      = 100_000
	MaxEntries  = 1 << 22 // of all tables together
	MaxConstant = 1<<53 - 1
)

// Program computes whole outputs from whole inputs. It is not changed once it is validated.
type Program struct {
	Inputs  []Input
	Tables  []Table
	Ops     []Op // each reads only earlier ones
	Outputs []Output
	Form    string // for people: how the search laid it out
}

// Range is the whole numbers from Low to High.
type Range struct{ Low, High int64 }

// Holds reports whether all of another range lies in r.
func (r Range) Holds(other Range) bool { return r.Low <= other.Low && other.High <= r.High }

// Int32 is the range of inputs, outputs, entries and every value that is not wide.
func Int32() Range { return Range{math.MinInt32, math.MaxInt32} }

// Input is held to its range before it is used. The whole number i stands for i·Step, a constant formula.
type Input struct {
	Range
	Step string
}

// Output is a value that is not wide. The whole number i stands for i·Step.
type Output struct {
	Value Value
	Step  string
}

// Value is the result of the op at this place in Program.Ops.
type Value int

// Op is one operation, exact in the integers. A proof shows that its result fits 32 bits, or 64 if it is Wide.
type Op struct {
	Code    Code
	A, B, C Value // its operands, as many as Code.Operands says; the others are 0
	N       int64 // the constant, or the place of the input or the table; otherwise 0
	Wide    bool
}

// Code is a kind of operation.
type Code uint8

// The operations. A proof shows that each count of bits is from 0 to [Program.MostBits], and each index in its table.
const (
	Load     Code = iota // input N, held to its range
	Constant             // N
	Add                  // A + B
	Subtract             // A - B
	Multiply             // A · B
	Right                // A / 2^B, rounded down
	Left                 // A · 2^B
	LowBits              // A mod 2^B, which is never negative
	Abs                  // |A|
	Min                  // the lesser of A and B
	Max                  // the greater
	Select               // B if A < 0, and otherwise C
	Read                 // entry A of table N
	Find                 // the last place in the rising table N whose entry is at most A, or 0 if there is none
)

var codes = [...]struct {
	name     string
	operands int
}{
	Load: {"load", 0}, Constant: {"constant", 0}, Add: {"add", 2}, Subtract: {"subtract", 2}, Multiply: {"multiply", 2},
	Right: {"right", 2}, Left: {"left", 2}, LowBits: {"low_bits", 2}, Abs: {"abs", 1}, Min: {"min", 2}, Max: {"max", 2},
	Select: {"select", 3}, Read: {"read", 1}, Find: {"find", 1},
}

func (c Code) String() string { return codes[c].name }

// Operands counts the values that it reads.
func (c Code) Operands() int { return codes[c].operands }

// ParseCode reads the name of an operation.
func ParseCode(name string) (Code, error) {
	for c, code := range codes {
		if code.name == name {
			return Code(c), nil
		}
	}
	return 0, fmt.Errorf("unknown operation %q", name)
}

// Operands lists the values that it reads.
func (o Op) Operands() []Value { return []Value{o.A, o.B, o.C}[:o.Code.Operands()] }

// MostBits is the greatest B of a Right, Left or LowBits: below the width of the number whose bits are meant.
func (p *Program) MostBits(o Op) int64 {
	if o.Code == Left && o.Wide || o.Code != Left && p.Ops[o.A].Wide {
		return 63
	}
	return 31
}

// Table is constant data.
type Table []int32

// Type is the narrowest type that holds the entries: of 8, 16 or 32 bits, and signed if it has 32.
func (t Table) Type() (bits int, signed bool) {
	low, high := slices.Min(t), slices.Max(t)
	for _, bits := range []int{8, 16} {
		if low >= 0 && high < 1<<bits || low >= -1<<(bits-1) && high < 1<<(bits-1) {
			return bits, low < 0
		}
	}
	return 32, true
}

// Bytes is its size in that type.
func (t Table) Bytes() int {
	bits, _ := t.Type()
	return len(t) * bits / 8
}

// DataBytes is the size of all tables.
func (p *Program) DataBytes() (bytes int) {
	for _, table := range p.Tables {
		bytes += table.Bytes()
	}
	return bytes
}

// Wide reports whether any value has 64 bits.
func (p *Program) Wide() bool { return slices.ContainsFunc(p.Ops, func(o Op) bool { return o.Wide }) }

// Validate checks that the parts fit together. That nothing overflows is for a proof to show.
func (p *Program) Validate() error {
	if len(p.Inputs) == 0 || len(p.Outputs) == 0 || len(p.Ops) > MaxOps {
		return fmt.Errorf("it needs an input, an output and at most %d operations", MaxOps)
	}
	for i, input := range p.Inputs {
		if input.Low > input.High || !Int32().Holds(input.Range) {
			return fmt.Errorf("input %d runs from %d to %d, which is empty or beyond 32 bits", i+1, input.Low, input.High)
		}
	}
	entries, rising := 0, make([]bool, len(p.Tables))
	for i, table := range p.Tables {
		if entries += len(table); len(table) == 0 || entries > MaxEntries {
			return fmt.Errorf("table %d is empty, or takes the tables past their limit of %d entries", i, MaxEntries)
		}
		rising[i] = slices.IsSorted(table)
	}
	for i, op := range p.Ops {
		if err := p.validateOp(op, Value(i), rising); err != nil {
			return fmt.Errorf("operation %d %w", i, err)
		}
	}
	for i, output := range p.Outputs {
		if output.Value < 0 || int(output.Value) >= len(p.Ops) || p.Ops[output.Value].Wide {
			return fmt.Errorf("output %d is not the result of an operation of 32 bits", i+1)
		}
	}
	_, _, err := p.Steps()
	return err
}

func (p *Program) validateOp(op Op, place Value, rising []bool) error {
	if int(op.Code) >= len(codes) {
		return errors.New("is of no known kind")
	}
	for k, value := range []Value{op.A, op.B, op.C} {
		if used := k < op.Code.Operands(); used && (value < 0 || value >= place) || !used && value != 0 {
			return fmt.Errorf("must read %d of the values that come before it", op.Code.Operands())
		}
	}
	var allowed Range
	switch op.Code {
	case Load:
		allowed.High = int64(len(p.Inputs)) - 1
	case Read, Find:
		allowed.High = int64(len(p.Tables)) - 1
	case Constant:
		if allowed = Int32(); op.Wide {
			allowed = Range{-MaxConstant, MaxConstant}
		}
	}
	if !allowed.Holds(Range{op.N, op.N}) {
		return fmt.Errorf("has the number %d, which must be from %d to %d", op.N, allowed.Low, allowed.High)
	}
	if op.Code == Find && !rising[op.N] {
		return fmt.Errorf("searches table %d, which does not rise", op.N)
	}
	return nil
}
