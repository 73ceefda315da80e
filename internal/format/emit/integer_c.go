package emit

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/slant-nn/slant/internal/model/integer"
)

// integerC writes freestanding C. Every value is an int32_t or an int64_t, so that the width of int changes nothing,
// and no negative number is shifted, since the standard leaves that open.
type integerC struct {
	code
	*analysis
	called map[string]bool // the helpers
}

func writeIntegerC(w io.Writer, f *Function) error {
	c := &integerC{code{Function: f, syntax: syntax{indent: "    "}}, analysed(f.Program), map[string]bool{}}
	c.linef("%s", f.cSignature("int32_t"))
	c.openf("")
	for i := range c.Ops {
		if c.needed[i] {
			c.operation(integer.Value(i))
		}
	}
	if !strings.Contains(c.text.String(), "in[") {
		c.linef("(void)in;")
	}
	for i, output := range c.Outputs {
		c.linef("out[%d] = %s;", i, c.value(output.Value))
	}
	c.end("")
	function := c.text.String()

	c.text.Reset()
	c.linef("#include <stdint.h>\n")
	if !f.Header {
		c.linef("%s;\n", f.cSignature("int32_t"))
	}
	c.writeTables()
	for _, helper := range cHelpers {
		if c.called[helper.name] {
			c.linef("%s\n", strings.ReplaceAll(helper.text, "@", f.Name+"_"))
		}
	}
	return f.writeC(w, f.aboutProgram("It needs no floating point, division, library or static RAM."),
		c.text.String()+function)
}

func (c *integerC) writeTables() {
	first := true
	for i, table := range c.Tables {
		if !c.uses(integer.Read, i) && !c.uses(integer.Find, i) {
			continue
		}
		if first {
			c.linef("%s\n", strings.ReplaceAll(cFlash, "@", c.Name+"_"))
		}
		first = false
		c.openf("static const %s %s_table%d[%d] %[2]s_FLASH = ", entryType(c.ends(int64(i))), c.Name, i, len(table))
		c.list(len(table), func(k int) string { return cLiteral(int64(table[k])) })
		c.end(";\n")
	}
}

// ends are a table's least and greatest entries, which have its type.
func (c *integerC) ends(table int64) integer.Table {
	return integer.Table{int32(c.tables[table].Low), int32(c.tables[table].High)}
}

func entryType(table integer.Table) string {
	bits, signed := table.Type()
	if signed {
		return fmt.Sprintf("int%d_t", bits)
	}
	return fmt.Sprintf("uint%d_t", bits)
}

func (c *integerC) entry(table int64, index string) string {
	bits, _ := c.ends(table).Type()
	size := map[int]string{8: "byte", 16: "word", 32: "dword"}[bits]
	return fmt.Sprintf("%s_READ(%s, %s, %[1]s_table%[4]d[%s])", c.Name, entryType(c.ends(table)), size, table, index)
}

func cLiteral(n int64) string {
	if n == math.MinInt32 {
		return "INT32_MIN"
	}
	return strconv.FormatInt(n, 10)
}

func (c *integerC) bits(v integer.Value) int {
	if c.Ops[v].Wide {
		return 64
	}
	return 32
}

func (c *integerC) value(v integer.Value) string {
	if n, is := c.analysis.constant(v); is {
		return cLiteral(n)
	}
	return fmt.Sprint("v", v)
}

// typed is a value as an expression of exactly so many bits, which it fits.
func (c *integerC) typed(v integer.Value, bits int) string {
	if _, is := c.analysis.constant(v); is || c.bits(v) != bits {
		return fmt.Sprintf("(int%d_t)%s", bits, c.value(v))
	}
	return c.value(v)
}

func (c *integerC) helper(name string, arguments ...string) string {
	c.called[name] = true
	for _, helper := range cHelpers {
		if helper.name == name && helper.calls != "" {
			c.helper(helper.calls)
		}
	}
	return fmt.Sprintf("%s_%s(%s)", c.Name, name, strings.Join(arguments, ", "))
}

func (c *integerC) operation(v integer.Value) {
	op, name := c.Ops[v], c.value(v)
	switch op.Code {
	case integer.Constant:
	case integer.Load:
		c.linef("int%d_t %s = in[%d];", c.bits(v), name, op.N)
		if low := c.Inputs[op.N].Low; low > math.MinInt32 {
			c.linef("if (%s < %d) %[1]s = %[2]d;", name, low)
		}
		if high := c.Inputs[op.N].High; high < math.MaxInt32 {
			c.linef("if (%s > %s) %[1]s = %[2]s;", name, cLiteral(high))
		}
	case integer.Find:
		c.find(v)
	case integer.Read:
		c.linef("const int%d_t %s = %s;", c.bits(v), name, c.entry(op.N, c.value(op.A)))
	default:
		bits := c.bits(v)
		for _, operand := range op.Operands() {
			bits = max(bits, c.bits(operand))
		}
		expression := c.expression(op, bits)
		if bits > c.bits(v) {
			expression = "(int32_t)(" + expression + ")"
		}
		c.linef("const int%d_t %s = %s;", c.bits(v), name, expression)
	}
}

// find bisects. Its first step leaves a power of two of entries, so that no later one can pass the end.
func (c *integerC) find(v integer.Value) {
	op, name := c.Ops[v], c.value(v)
	count, span := len(c.Tables[op.N]), 1
	for 2*span < count {
		span *= 2
	}
	c.linef("int%d_t %s_key = %s;", c.bits(op.A), name, c.value(op.A))
	c.linef("int%d_t %s = 0;", c.bits(v), name)
	c.linef("if (%s <= %s_key) %[2]s = %d;", c.entry(op.N, strconv.Itoa(count-span)), name, count-span)
	c.openf("for (int32_t step = %d; (step >>= 1) != 0;) ", span)
	c.linef("if (%s <= %s_key) %[2]s += step;", c.entry(op.N, name+" + step"), name)
	c.end("")
}

// expression works an operation out in so many bits, which hold its operands and its result.
func (c *integerC) expression(op integer.Op, bits int) string {
	a, b := c.typed(op.A, bits), c.value(op.B) // a's type carries b along
	switch op.Code {
	case integer.Add:
		return a + " + " + b
	case integer.Subtract:
		return a + " - " + b
	case integer.Multiply:
		if bits == 64 {
			return c.helper("multiply64", a, b)
		}
		return a + " * " + b
	case integer.Abs:
		return fmt.Sprintf("%s < 0 ? -%[1]s : %[1]s", a)
	case integer.Min, integer.Max:
		if op.A == op.B {
			return a
		}
		return fmt.Sprintf("%s %s %s ? %[1]s : %[3]s", a, map[bool]string{true: "<", false: ">"}[op.Code == integer.Min], b)
	case integer.Select:
		return fmt.Sprintf("%s < 0 ? %s : %s", a, c.typed(op.B, bits), c.typed(op.C, bits))
	}
	return c.shift(op, bits)
}

func (c *integerC) shift(op integer.Op, bits int) string {
	a, count, natural := c.typed(op.A, bits), c.typed(op.B, 32), c.ranges[op.A].Low >= 0
	n, fixed := c.analysis.constant(op.B)
	if fixed {
		count = c.value(op.B)
	}
	unsigned, signed := fmt.Sprintf("(uint%d_t)", bits), fmt.Sprint("signed", bits)
	byHalves := bits == 64 && !fixed
	left := func(x string) string {
		if byHalves {
			return c.helper("left64", unsigned+x, count)
		}
		return unsigned + x + " << " + count
	}
	switch {
	case op.Code == integer.LowBits && fixed:
		return fmt.Sprintf("%s & %d", a, int64(math.MaxInt64)>>(63-n))
	case op.Code == integer.LowBits:
		return fmt.Sprintf("%s & (int%d_t)((%s) - 1)", a, bits, left("1"))
	case op.Code == integer.Left && natural && !byHalves:
		return a + " << " + count
	case op.Code == integer.Left:
		return c.helper(signed, left(a))
	case byHalves:
		return c.helper("right64", a, count)
	case natural:
		return a + " >> " + count
	case bits == 64:
		return fmt.Sprintf("%s < 0 ? ~(~%[1]s >> %[2]s) : %[1]s >> %[2]s", a, count)
	}
	return c.helper("right", a, count)
}
