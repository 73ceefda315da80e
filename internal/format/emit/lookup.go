package emit

import (
	"fmt"
	"math"
	"strconv"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
)

type entry = piecewise.Entry[float64]

// entriesOf returns the table whose rounding the prover has bounded.
func entriesOf(line *piecewise.Line, precision network.Precision) (entries []entry) {
	if precision == network.Float64 {
		return piecewise.Table[float64](line)
	}
	for _, e := range piecewise.Table[float32](line) {
		if !math.IsInf(float64(e.Start), 1) { // no number reaches such a piece
			entries = append(entries, entry{
				Start: float64(e.Start), Anchor: float64(e.Anchor), Value: float64(e.Value), Slope: float64(e.Slope),
			})
		}
	}
	return entries
}

// lookup writes piecewise-linear functions as tables, and says so.
func (c *code) lookup(lines []*piecewise.Line) (method string) {
	precision := c.Network.Graph().Precision
	grids, pieces := make([]grid, len(lines)), 0
	name := func(table string, output int) string {
		if len(lines) > 1 {
			table += strconv.Itoa(output)
		}
		return c.global(table)
	}
	for output, line := range lines {
		entries := entriesOf(line, precision)
		entries[0].Start = -precision.Max() // it is never read
		knots := make([]float64, len(entries)-1)
		for i := range knots {
			knots[i] = entries[i+1].Start
		}
		grids[output], pieces = gridFor(knots, precision), pieces+len(entries)
		c.pieceTable(name("pieces", output), entries)
		if first := grids[output].first; first != nil {
			c.linef(c.note, "For each of these equal buckets, the first piece that may hold an x in it.")
			c.indexTable(name("buckets", output), first)
		}
	}

	c.function(c)
	c.linef(c.declare, "x", "in[0]")
	c.clamp("x", 0)
	for output, g := range grids {
		if len(grids) > 1 {
			c.openf("")
		}
		c.search(name("pieces", output), name("buckets", output), &g, output)
		if len(grids) > 1 {
			c.end("")
		}
	}
	c.end("")
	return "evaluates a piecewise-linear function from a table of " + words.Count(pieces, "piece")
}

func (c *code) pieceTable(name string, entries []entry) {
	c.linef(c.note, "From its start up to the next, a piece is value + slope*(x - anchor).")
	c.openf(c.table, name, fmt.Sprintf("[%d]", len(entries)), c.piece)
	for _, e := range entries {
		c.linef("{%s, %s, %s, %s},", c.number(e.Start), c.number(e.Anchor), c.number(e.Value), c.number(e.Slope))
	}
	c.endTable()
}

// search finds the piece in the same steps for every x, NaN included, and evaluates it.
func (c *code) search(pieces, buckets string, g *grid, output int) {
	first := "0"
	if g.first != nil {
		c.linef(c.declare, "position", fmt.Sprintf("(%s) * %s", c.plus("x", -g.low), c.number(g.scale)))
		first = c.bucket(c, buckets, len(g.first)-1)
	}
	c.linef(c.declareIndex, "i", first)
	for window := g.window; window > 1; window -= window / 2 {
		c.advance(c, fmt.Sprintf("x >= %s[i+%d].start", pieces, window/2), window/2)
	}
	c.statementf("out[%d] = %[2]s[i].value + %[2]s[i].slope*(x-%[2]s[i].anchor)", output, pieces)
}

func (c *code) plus(variable string, constant float64) string {
	if constant <= 0 {
		return variable + " - " + c.number(math.Abs(constant))
	}
	return variable + " + " + c.number(constant)
}
