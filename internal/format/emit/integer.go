package emit

import (
	"fmt"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
)

// analysis is an integer model with what its two writers need to know of it.
// They rely on its proof: no value overflows, no shift is too long, and no index is outside its table.
type analysis struct {
	integer.Program
	ranges []integer.Range // each holds all that a value can be
	tables []integer.Range // of the entries of each
	needed []bool          // an output depends on the value
	used   map[use]bool
}

// use is a kind of operation with its input or its table.
type use struct {
	code integer.Code
	n    int64
}

func analysed(p *integer.Program) *analysis {
	a := &analysis{Program: *p, needed: make([]bool, len(p.Ops)), used: map[use]bool{}}
	a.Ops = slices.Clone(p.Ops)
	for _, table := range p.Tables {
		a.tables = append(a.tables, integer.Range{Low: int64(slices.Min(table)), High: int64(slices.Max(table))})
	}
	for i := range a.Ops {
		op, whole := &a.Ops[i], integer.Int32()
		if a.settle(op); op.Wide {
			whole = integer.Range{Low: math.MinInt64, High: math.MaxInt64}
		}
		if r, known := a.rangeOf(op); known {
			whole = integer.Range{Low: max(r.Low, whole.Low), High: min(r.High, whole.High)}
		}
		a.ranges = append(a.ranges, whole)
	}
	for _, output := range p.Outputs {
		a.needed[output.Value] = true
	}
	for i, op := range slices.Backward(a.Ops) {
		if !a.needed[i] {
			continue
		}
		a.used[use{op.Code, op.N}] = true
		for _, operand := range op.Operands() {
			a.needed[operand] = true
		}
	}
	return a
}

// settle gives a Min or Max whose outcome is known that value for both operands. Compilers warn of such comparisons.
func (p *analysis) settle(op *integer.Op) {
	if op.Code != integer.Min && op.Code != integer.Max {
		return
	}
	for _, pair := range [][2]integer.Value{{op.A, op.B}, {op.B, op.A}} {
		if lesser, greater := pair[0], pair[1]; p.ranges[lesser].High <= p.ranges[greater].Low {
			if op.A, op.B = lesser, lesser; op.Code == integer.Max {
				op.A, op.B = greater, greater
			}
			return
		}
	}
}

// rangeOf encloses a result, given the ranges of the values before it.
func (p *analysis) rangeOf(op *integer.Op) (r integer.Range, known bool) {
	switch op.Code {
	case integer.Load:
		return p.Inputs[op.N].Range, true
	case integer.Constant:
		return integer.Range{Low: op.N, High: op.N}, true
	case integer.Read:
		return p.tables[op.N], true
	case integer.Find:
		return integer.Range{High: int64(len(p.Tables[op.N]) - 1)}, true
	}
	a, b, c := p.ranges[op.A], p.ranges[op.B], p.ranges[op.C]
	switch op.Code {
	case integer.Select:
		return integer.Range{Low: min(b.Low, c.Low), High: max(b.High, c.High)}, true
	case integer.Abs:
		return integer.Range{High: max(a.High, -a.Low)}, a.Low > math.MinInt64
	case integer.LowBits:
		return integer.Range{High: math.MaxInt64 >> (63 - min(b.High, p.MostBits(*op)))}, true
	case integer.Left, integer.Right:
		b = integer.Range{Low: max(b.Low, 0), High: min(b.High, p.MostBits(*op))}
	}
	// What is left is monotone in each operand while the other is held, so its extremes are at corners.
	r = integer.Range{Low: math.MaxInt64, High: math.MinInt64}
	for _, corner := range [][2]int64{{a.Low, b.Low}, {a.Low, b.High}, {a.High, b.Low}, {a.High, b.High}} {
		value, fits := p.Apply(op, corner[0], corner[1])
		if !fits {
			return r, false
		}
		r = integer.Range{Low: min(r.Low, value), High: max(r.High, value)}
	}
	return r, true
}

func (p *analysis) constant(v integer.Value) (n int64, is bool) {
	return p.Ops[v].N, p.Ops[v].Code == integer.Constant
}

func (p *analysis) uses(code integer.Code, table int) bool { return p.used[use{code, int64(table)}] }

// aboutProgram is the comment of a file in either language.
func (f *Function) aboutProgram(more ...string) []string {
	about := []string{fmt.Sprintf("%s works in whole numbers: %s.", f.Name, f.Program.Form), ""}
	about = append(append(about, f.About...), "",
		"An input outside its range is moved to the nearer end. No input makes anything overflow.")
	return commentLines(append(about, more...))
}
