package emit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slant-nn/slant/internal/model/network"
)

// This file writes the nodes of a graph that are not layers. They keep their sums in the array s.

// The functions that they call are written as activations are.
const (
	exponential network.Activation = "exp(x)"
	logarithm   network.Activation = "log(x)"
	squareRoot  network.Activation = "sqrt(x)"
)

// functionsOf lists those that an operator calls.
func functionsOf(operator network.Operator) []network.Activation {
	switch o := operator.(type) {
	case *network.Layer:
		if o.Activation != network.Identity {
			return []network.Activation{o.Activation}
		}
	case *network.Softmax:
		if o.Log {
			return []network.Activation{exponential, logarithm}
		}
		return []network.Activation{exponential}
	case *network.LayerNorm:
		return []network.Activation{squareRoot}
	}
	return nil
}

// each writes a loop of i over some statements.
func (c *code) each(count int, statements ...string) {
	c.openf(c.loop, "i", "0", strconv.Itoa(count))
	for _, statement := range statements {
		c.statementf("%s", statement)
	}
	c.end("")
}

// gather copies each run of neighbours, or of one number repeated, in a loop.
func (c *code) gather(g *network.Gather, from []string, to string) {
	plusI := func(start int) string { return strings.TrimSuffix(fmt.Sprint("i+", start), "+0") }
	unread := slices.Clone(from)
	for i := range g.Indices {
		if operand, _ := g.Source(i); operand < len(from) {
			unread[operand] = ""
		}
	}
	for _, name := range unread {
		if name != "" && c.unread != "" {
			c.linef(c.unread, name)
		}
	}
	for end := 0; end < len(g.Indices); {
		start := end
		operand, place := g.Source(start)
		if end++; operand == len(from) {
			c.statementf("%s[%d] = %s", to, start, c.number(g.Constants[place]))
			continue
		}
		stride := 1
		if end < len(g.Indices) && g.Indices[end] == g.Indices[start] {
			stride = 0
		}
		for end < len(g.Indices) && g.Indices[end] == g.Indices[end-1]+stride && place+(end-start)*stride < g.Operands[operand] {
			end++
		}
		switch {
		case end == start+1:
			c.statementf("%s[%d] = %s[%d]", to, start, from[operand], place)
		case stride == 0:
			c.each(end-start, fmt.Sprintf("%s[%s] = %s[%d]", to, plusI(start), from[operand], place))
		default:
			c.each(end-start, fmt.Sprintf("%s[%s] = %s[%s]", to, plusI(start), from[operand], plusI(place)))
		}
	}
}

func (c *code) combine(o *network.Combine, from []string, to string) {
	a, b, y := from[0]+"[i]", from[1]+"[i]", to+"[i]"
	sign := map[network.Operation]string{
		network.Add: " + ", network.Subtract: " - ", network.Multiply: " * ", network.Quotient: " / ",
		network.Minimum: " < ", network.Maximum: " > ",
	}[o.Operation]
	if !o.Operation.Chooses() {
		c.each(o.Width, y+" = "+a+sign+b)
		return
	}
	c.openf(c.loop, "i", "0", strconv.Itoa(o.Width))
	c.linef(c.declare, "chosen", a)
	c.when(c, b+sign+"chosen || "+b+" != "+b, "chosen = "+b) // either NaN is kept
	c.statementf("%s = chosen", y)
	c.end("")
}

func (c *code) softmax(o *network.Softmax, from, to string, calls map[network.Activation]string) {
	x, y := from+"[i]", to+"[i]"
	c.statementf("s[0] = %s[0]", from)
	c.openf(c.loop, "i", "0", strconv.Itoa(o.Width))
	c.when(c, x+" > s[0]", "s[0] = "+x)
	c.end("")
	c.statementf("s[1] = %s", c.number(0))
	if o.Log {
		c.each(o.Width, y+" = "+x+" - s[0]", "s[1] += "+calls[exponential]+"("+y+")")
		c.statementf("s[1] = %s(s[1])", calls[logarithm])
		c.each(o.Width, y+" -= s[1]")
		return
	}
	c.each(o.Width, y+" = "+calls[exponential]+"("+x+" - s[0])", "s[1] += "+y)
	c.each(o.Width, y+" /= s[1]")
}

func (c *code) layerNorm(o *network.LayerNorm, from, to, root string) {
	x, y, count := from+"[i]", to+"[i]", c.number(float64(o.Width))
	if !o.RMS {
		c.statementf("s[0] = %s", c.number(0))
		c.each(o.Width, "s[0] += "+x)
		c.statementf("s[0] /= %s", count)
		x += " - s[0]"
	}
	c.statementf("s[1] = %s", c.number(0))
	c.each(o.Width, y+" = "+x, "s[1] += "+y+" * "+y)
	c.statementf("s[1] /= %s", count)
	c.statementf("s[1] = %s(s[1] + %s)", root, c.number(o.Epsilon))
	c.each(o.Width, y+" /= s[1]")
}
