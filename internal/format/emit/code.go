// Package emit writes a network as C, as Go, as Verilog, as a table of knots or as NumPy arrays.
// A bound holds for the code as it runs, so each operation here must be one that the prover allows for.
package emit

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
)

// Past these a compiler runs for minutes, or the layers overflow a thread's stack.
const maxCodeWeights, maxCodeWidth = 5_000_000, 30_000

// Function is what to generate.
type Function struct {
	Network network.Net
	Program *integer.Program // in its place, for C and Verilog; it must be proven
	Name    string
	Package string              // for Go
	Header  bool                // for C: several files may include it
	Clamp   []interval.Interval // if not nil, each input is first held in its range
	About   []string            // lines of any text, for the comment
}

// syntax is the formats of a language's simple lines.
type syntax struct {
	indent, terminator string
	note               string // of a comment's text
	unread             string // of an array that nothing else may read, where compilers mind that
	loop               string // of a counter, its start and its limit

	float, index, piece string // types; an index's is of its bits
	table               string // of a name, its lengths in brackets, and a type
	scratch             string // of a name and a length

	declare, declareIndex, assign string // of a name and a value; assign is for an activation's steps
}

// language is what differs more between C and Go. Its methods append to the code that they are given.
type language interface {
	// file writes everything around the tables and functions of body.
	file(w io.Writer, c *code, about []string, body string) error
	global(name string) string
	number(x float64) string

	function(c *code)
	// bucket cuts position to a whole number from 0 to last, and gives the table's entry there.
	bucket(c *code, table string, last int) string
	advance(c *code, condition string, step int) // adds to the index i
	when(c *code, condition, statement string)

	// activation writes the function that applies one, and returns the call's name. The rest are for its steps.
	activation(c *code, name string, a network.Activation) (string, error)
	constant(x float64) string
	form(formula.Forms) string
	call(name string, arguments ...string) string            // to a function of the language's library
	choose(c *code, name, condition, then, otherwise string) // declares a variable
}

// code is a source file being written.
type code struct {
	*Function
	syntax
	language
	text  strings.Builder
	depth int
}

func (c *code) linef(format string, args ...any) {
	c.text.WriteString(strings.Repeat(c.indent, c.depth))
	fmt.Fprintf(&c.text, format, args...)
	c.text.WriteByte('\n')
}

func (c *code) statementf(format string, args ...any) { c.linef(format+c.terminator, args...) }

func (c *code) openf(format string, args ...any) {
	c.linef(format+"{", args...)
	c.depth++
}

func (c *code) end(suffix string) {
	c.depth--
	c.linef("}%s", suffix)
}

// list writes items with commas, a few to a line.
func (c *code) list(count int, item func(i int) string) {
	const width = 100
	var line strings.Builder
	for i := range count {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		if line.WriteString(item(i) + ","); line.Len() > width-20 || i == count-1 {
			c.linef("%s", line.String())
			line.Reset()
		}
	}
}

func (c *code) endTable() { c.end(c.terminator + "\n") }

func (c *code) numberTable(name string, numbers []float64) {
	c.openf(c.table, name, fmt.Sprintf("[%d]", len(numbers)), c.float)
	c.list(len(numbers), func(i int) string { return c.number(numbers[i]) })
	c.endTable()
}

// indexTable takes the smallest unsigned type that holds them.
func (c *code) indexTable(name string, indices []int) {
	bits := 8
	for slices.Max(indices)>>bits > 0 {
		bits *= 2
	}
	c.openf(c.table, name, fmt.Sprintf("[%d]", len(indices)), fmt.Sprintf(c.index, bits))
	c.list(len(indices), func(i int) string { return strconv.Itoa(indices[i]) })
	c.endTable()
}

// clamp holds a copy of an input in its range, if that was asked for.
func (c *code) clamp(target string, input int) {
	if c.Clamp == nil {
		return
	}
	// Rounding is monotone, so the result is that for the nearest real point of the range.
	precision := c.Network.Graph().Precision
	within := func(x float64) string {
		return c.number(precision.Round(min(max(x, -precision.Max()), precision.Max())))
	}
	low, high := within(c.Clamp[input].Lo), within(c.Clamp[input].Hi)
	c.when(c, target+" < "+low, target+" = "+low)
	c.when(c, target+" > "+high, target+" = "+high)
}

func (c *code) write(w io.Writer) (err error) {
	var method string
	if lines, isTable := linesOf(c.Network); isTable {
		method = c.lookup(lines)
	} else if method, err = c.layers(); err != nil {
		return err
	}
	about := []string{fmt.Sprintf("%s %s, in %v.", c.Name, method, c.Network.Graph().Precision)}
	if c.About != nil {
		about = append(append(about, ""), c.About...)
	}
	outside := "Inputs are not checked. Outside the ranges that the network was made for, nothing is proven: " +
		"it extrapolates, and may be far off or overflow. Exported with clamping, it holds each input in its range."
	if c.Clamp != nil {
		outside = "An input outside its range is moved to the nearer end, so the result is that for the end. " +
			"Nothing else is checked: where a point fails a condition, nothing is proven."
	}
	about = append(about, "", outside, "An output that depends on an input that is NaN is NaN.")
	body := c.text.String()
	c.text.Reset()
	return c.file(w, c, commentLines(about), body)
}

func linesOf(net network.Net) ([]*piecewise.Line, bool) {
	if chain, err := net.Chain(); err == nil {
		return piecewise.All(chain)
	}
	return nil, false
}

func checkSize(g *network.Graph) error {
	weights := 0
	for i, node := range g.Nodes {
		operands, width := node.Operator.Widths()
		if layer, is := node.Operator.(*network.Layer); is {
			weights += len(layer.Weights)
		} else {
			weights += width
		}
		if weights > maxCodeWeights {
			return fmt.Errorf("generated code holds at most %s: export to .onnx instead",
				words.Count(maxCodeWeights, "weight"))
		}
		if width = max(slices.Max(operands), width); width > maxCodeWidth {
			return fmt.Errorf("layer %d is %d wide, and generated code keeps at most %d numbers a layer on the stack: "+
				"export to .onnx instead", i+1, width, maxCodeWidth)
		}
	}
	if _, widths := g.Slots(); len(widths)*slices.Max(widths) > 4*maxCodeWidth {
		return fmt.Errorf("the graph keeps %d values at once, which are too many for the stack: export to .onnx instead",
			len(widths))
	}
	return nil
}

// decimal writes the fewest digits that give x back, as a floating-point literal.
func decimal(x float64, bits int) string {
	text := strconv.FormatFloat(x+0, 'g', -1, bits)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}
