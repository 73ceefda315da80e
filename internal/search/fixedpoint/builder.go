// Package fixedpoint searches for integer programs of the fewest bytes. Nothing in it is trusted.
package fixedpoint

import (
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
)

// Builder writes a program. It shares equal operations and tables, and leaves out those that do nothing.
type Builder struct {
	program integer.Program
	known   map[integer.Op]integer.Value
}

// NewBuilder starts a program of some inputs.
func NewBuilder(inputs ...integer.Input) *Builder {
	return &Builder{integer.Program{Inputs: inputs}, map[integer.Op]integer.Value{}}
}

// Emit adds an operation as it stands.
func (b *Builder) Emit(op integer.Op) integer.Value {
	value, known := b.known[op]
	if !known {
		value = integer.Value(len(b.program.Ops))
		b.program.Ops, b.known[op] = append(b.program.Ops, op), value
	}
	return value
}

// Load is an input, held to its range.
func (b *Builder) Load(input int) integer.Value {
	return b.Emit(integer.Op{Code: integer.Load, N: int64(input)})
}

// Constant is a number.
func (b *Builder) Constant(n int64) integer.Value {
	return b.Emit(integer.Op{Code: integer.Constant, N: n, Wide: n != int64(int32(n))})
}

func (b *Builder) constant(v integer.Value) (n int64, is bool) {
	return b.program.Ops[v].N, b.program.Ops[v].Code == integer.Constant
}

// Do is an operation on two values, whose result fits 32 bits.
func (b *Builder) Do(code integer.Code, x, y integer.Value) integer.Value {
	return b.DoWide(code, x, y, false)
}

// With is Do with a constant for the second value.
func (b *Builder) With(code integer.Code, x integer.Value, n int64) integer.Value {
	return b.Do(code, x, b.Constant(n))
}

// DoWide is Do for a result that may need 64 bits.
func (b *Builder) DoWide(code integer.Code, x, y integer.Value, wide bool) integer.Value {
	op := integer.Op{Code: code, A: x, B: y, Wide: wide}
	m, fixedX := b.constant(x)
	n, fixedY := b.constant(y)
	switch {
	case fixedX && fixedY:
		if result, ok := b.program.Apply(&op, m, n); ok && max(result, -result) <= integer.MaxConstant {
			return b.Constant(result)
		}
	case fixedX && (code == integer.Add || code == integer.Multiply):
		return b.DoWide(code, y, x, wide)
	case !fixedY || b.program.Ops[x].Wide != wide:
	case n == 0 && (code == integer.Multiply || code == integer.LowBits):
		return y
	case n == 1 && code == integer.Multiply,
		n == 0 && (code == integer.Add || code == integer.Subtract || code == integer.Right || code == integer.Left):
		return x
	}
	return b.Emit(op)
}

// Abs is |x|.
func (b *Builder) Abs(x integer.Value) integer.Value {
	return b.Emit(integer.Op{Code: integer.Abs, A: x})
}

// Select is one value if test is negative, and otherwise another.
func (b *Builder) Select(test, negative, otherwise integer.Value) integer.Value {
	return b.Emit(integer.Op{Code: integer.Select, A: test, B: negative, C: otherwise})
}

// Read is an entry of a table.
func (b *Builder) Read(table integer.Table, index integer.Value) integer.Value {
	if slices.Min(table) == slices.Max(table) {
		return b.Constant(int64(table[0]))
	}
	return b.Emit(integer.Op{Code: integer.Read, A: index, N: b.table(table)})
}

// Find is the last place in a rising table whose entry is at most x, or 0.
func (b *Builder) Find(table integer.Table, x integer.Value) integer.Value {
	if len(table) == 1 {
		return b.Constant(0)
	}
	return b.Emit(integer.Op{Code: integer.Find, A: x, N: b.table(table)})
}

func (b *Builder) table(table integer.Table) int64 {
	place := slices.IndexFunc(b.program.Tables, func(t integer.Table) bool { return slices.Equal(t, table) })
	if place < 0 {
		place, b.program.Tables = len(b.program.Tables), append(b.program.Tables, table)
	}
	return int64(place)
}

// Program returns the program of some outputs, without what they do not need.
func (b *Builder) Program(form string, outputs ...integer.Output) *integer.Program {
	ops, needed := b.program.Ops, make([]bool, len(b.program.Ops))
	for _, output := range outputs {
		needed[output.Value] = true
	}
	for i, op := range slices.Backward(ops) {
		for _, operand := range op.Operands() {
			needed[operand] = needed[operand] || needed[i]
		}
	}
	kept, moved := NewBuilder(b.program.Inputs...), make([]integer.Value, len(ops))
	for i, op := range ops {
		if !needed[i] {
			continue
		}
		for _, operand := range []*integer.Value{&op.A, &op.B, &op.C}[:op.Code.Operands()] {
			*operand = moved[*operand]
		}
		if op.Code == integer.Read || op.Code == integer.Find {
			op.N = kept.table(b.program.Tables[op.N])
		}
		moved[i] = kept.Emit(op)
	}
	for _, output := range outputs {
		kept.program.Outputs = append(kept.program.Outputs, integer.Output{Value: moved[output.Value], Step: output.Step})
	}
	kept.program.Form = form
	return &kept.program
}
