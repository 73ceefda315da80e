package fixedpoint

import (
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model/integer"
)

// Curve is a function of one whole number: polynomial pieces, inside some folds.
type Curve struct {
	style
	folds  []fold
	pieces []piece
	price  float64
	sure   bool // its pieces were fitted thoroughly
}

func (c *Curve) String() string {
	degree := c.degree
	for degree > 0 && !slices.ContainsFunc(c.pieces, func(p piece) bool { return p.c[degree] != 0 }) {
		degree--
	}
	kind := [...]string{"level", "linear", "quadratic", "cubic"}[degree] + " piece"
	var parts []string
	switch count := len(c.pieces); {
	case count == 1:
		parts = append(parts, "one "+kind)
	case c.layout == even && c.shift == 0:
		parts = append(parts, "a table of "+words.Count(count, "result"))
	case c.layout == nodes:
		parts = append(parts, "an even table of "+words.Count(count+1, "knot"))
	case c.layout == even:
		parts = append(parts, words.Count(count, "even "+kind))
	default:
		parts = append(parts, words.Count(count, "uneven "+kind))
	}
	if len(c.folds) > 0 {
		parts = append(parts, "folded "+[...]string{"once", "twice", "three times"}[len(c.folds)-1]+" by symmetry")
	}
	return strings.Join(parts, ", ")
}

// Emit writes the curve of a value that lies in its range.
func (c *Curve) Emit(b *Builder, x integer.Value) integer.Value { return c.emitFolded(b, x, c.folds) }

func (c *Curve) emitFolded(b *Builder, x integer.Value, folds []fold) integer.Value {
	if len(folds) > 0 {
		return folds[0].emit(b, x, func(u integer.Value) integer.Value { return c.emitFolded(b, u, folds[1:]) })
	}
	index, t := c.locate(b, x)
	column := func(of func(*piece) int64) integer.Value { return readNarrow(b, c.column(of), index) }
	coefficient := func(k int) integer.Value { return column(func(p *piece) int64 { return p.c[k] }) }
	if c.layout == nodes {
		last := lastOf(c.pieces)
		ends := append(c.column(func(p *piece) int64 { return p.c[0] }), int32(last.c[0]+last.c[1]))
		offset := narrowing(ends)
		ends = less(ends, offset)
		start, end := b.Read(ends, index), b.Read(ends, b.With(integer.Add, index, 1))
		both := [2]integer.Value{b.With(integer.Add, start, offset), b.Do(integer.Subtract, end, start)}
		coefficient = func(k int) integer.Value { return both[k] }
	}
	after := column(func(p *piece) int64 { return int64(p.shift) })
	if slices.ContainsFunc(c.pieces, func(p piece) bool { return p.shift > c.keep }) {
		all := after
		after = b.With(integer.Min, all, int64(c.keep))
		t = b.Do(integer.Right, t, b.Do(integer.Subtract, all, after))
	}
	sum := coefficient(c.degree)
	for k := c.degree - 1; k >= 0; k-- {
		sum = b.Do(integer.Add, b.Do(integer.Right, b.DoWide(integer.Multiply, sum, t, c.wide), after), coefficient(k))
	}
	return b.With(integer.Right, sum, int64(c.guard))
}

// locate returns the place of x's piece, and how far into it x lies.
func (c *Curve) locate(b *Builder, x integer.Value) (index, distance integer.Value) {
	low := c.pieces[0].first
	if len(c.pieces) == 1 {
		return b.Constant(0), b.With(integer.Subtract, x, low)
	}
	if c.layout >= even {
		x = b.With(integer.Subtract, x, low)
		return b.With(integer.Right, x, int64(c.shift)), b.With(integer.LowBits, x, int64(c.shift))
	}
	offset := low
	if c.grain == 0 {
		offset = narrowing(c.column(func(p *piece) int64 { return p.first }))
	}
	knots := c.column(func(p *piece) int64 { return (p.first - offset) >> c.grain })
	x = b.With(integer.Subtract, x, offset)
	index = b.Find(knots, b.With(integer.Right, x, int64(c.grain)))
	return index, b.Do(integer.Subtract, x, b.With(integer.Left, b.Read(knots, index), int64(c.grain)))
}

func (c *Curve) column(of func(*piece) int64) integer.Table {
	table := make(integer.Table, len(c.pieces))
	for i := range c.pieces {
		table[i] = int32(of(&c.pieces[i]))
	}
	return table
}

// readNarrow reads a table from one of a narrower type, where that pays.
func readNarrow(b *Builder, table integer.Table, index integer.Value) integer.Value {
	offset := narrowing(table)
	return b.With(integer.Add, b.Read(less(table, offset), index), offset)
}

// narrowing returns a number to take from each entry that saves more bytes than it takes to add it again, or 0.
func narrowing(table integer.Table) int64 {
	const addition = 8
	low, high := int64(slices.Min(table)), int64(slices.Max(table))
	if high-low < 1<<16 && less(table, low).Bytes()+addition < table.Bytes() {
		return low
	}
	return 0
}

func less(table integer.Table, offset int64) integer.Table {
	moved := make(integer.Table, len(table))
	for i, entry := range table {
		moved[i] = int32(int64(entry) - offset)
	}
	return moved
}
