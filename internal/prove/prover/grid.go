package prover

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

// MaxGridPoints limits a Grid, whose cells are proven one by one.
const MaxGridPoints = 100_000

// Grid is the surface that bilinear interpolation gives a two-way map.
type Grid struct {
	axes   [2][]float64 // distinct and rising
	values []float64    // the second axis runs fastest
}

// NewGrid takes finite rows of two inputs and a target, in any order, with every pair of the inputs' values once.
func NewGrid(rows []float64) (*Grid, error) {
	g, count := &Grid{}, len(rows)/3
	if count > MaxGridPoints {
		return nil, fmt.Errorf("the map has %d values, and the limit for a proof is %d", count, MaxGridPoints)
	}
	for input := range g.axes {
		var axis []float64
		for row := range slices.Chunk(rows, 3) {
			axis = append(axis, row[input])
		}
		slices.Sort(axis)
		if g.axes[input] = slices.Compact(axis); len(g.axes[input]) < 2 {
			return nil, fmt.Errorf("a map needs two or more values of each input, and input %d has one", input+1)
		}
	}
	if down, along := len(g.axes[0]), len(g.axes[1]); int64(down)*int64(along) != int64(count) {
		return nil, fmt.Errorf("a map has a row for each pair of its inputs' values: %d rows do not make %d by %d",
			count, down, along)
	}
	g.values = slices.Repeat([]float64{math.NaN()}, count)
	for row := range slices.Chunk(rows, 3) {
		i, _ := slices.BinarySearch(g.axes[0], row[0])
		j, _ := slices.BinarySearch(g.axes[1], row[1])
		value := &g.values[i*len(g.axes[1])+j]
		if !math.IsNaN(*value) {
			return nil, fmt.Errorf("the map has two values at %v, %v", row[0], row[1])
		}
		*value = row[2]
	}
	return g, nil
}

// cellAt returns the ends and the corner values of the last cell that starts at or before a point.
func (g *Grid) cellAt(x, y float64) (cell [2]interval.Interval, corners [4]float64) {
	var at [2]int
	for input, from := range [2]float64{x, y} {
		axis := g.axes[input]
		next, onLine := slices.BinarySearch(axis, from)
		if !onLine {
			next--
		}
		at[input] = min(max(next, 0), len(axis)-2)
		cell[input] = interval.Interval{Lo: axis[at[input]], Hi: axis[at[input]+1]}
	}
	low := g.values[at[0]*len(g.axes[1])+at[1]:]
	high := low[len(g.axes[1]):]
	return cell, [4]float64{low[0], low[1], high[0], high[1]}
}

// sample is the surface at a point, within a few roundings. No proof reads it.
func (g *Grid) sample(x, values []float64) (inside bool) {
	cell, z := g.cellAt(x[0], x[1])
	s, t := (x[0]-cell[0].Lo)/cell[0].Width(), (x[1]-cell[1].Lo)/cell[1].Width()
	values[0] = (1-s)*((1-t)*z[0]+t*z[1]) + s*((1-t)*z[2]+t*z[3])
	return true
}

// bilinear returns the formula of a cell. It is a polynomial, and so defined everywhere.
func bilinear(cell [2]interval.Interval, z [4]float64) (*formula.Formula, error) {
	share := func(name string, side interval.Interval) string {
		return fmt.Sprintf("((%s-%s)/(%s-%[2]s))", name, inFull(side.Lo), inFull(side.Hi))
	}
	return formula.Parse(fmt.Sprintf("%[3]s + %[2]s*(%[4]s-%[3]s) + %[1]s*(%[5]s-%[3]s + %[2]s*(%[6]s-%[5]s-(%[4]s-%[3]s)))",
		share("x", cell[0]), share("y", cell[1]), inFull(z[0]), inFull(z[1]), inFull(z[2]), inFull(z[3])), "x", "y")
}

// inFull writes every digit of a float64, since a formula's numbers mean just what they say.
func inFull(x float64) string {
	const mostDigits = 767
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', mostDigits, 64), "e")
	return "(" + strings.TrimRight(digits, "0") + "0e" + exponent + ")"
}

// Bound bounds the error of a network of two inputs and one output, on the grid's whole rectangle.
func (g *Grid) Bound(ctx context.Context, net network.Net, tolerance Tolerance, options Options) Result {
	options = options.braked(ctx)
	problem := &Problem{member: []float64{g.axes[0][0], g.axes[1][0]}}
	for _, axis := range g.axes {
		whole := interval.Interval{Lo: axis[0], Hi: axis[len(axis)-1]}
		problem.Box = append(problem.Box, Domain{whole, whole})
	}
	cell, corners := g.cellAt(g.axes[0][0], g.axes[1][0])
	f, err := bilinear(cell, corners)
	if problem.Formulas = []*formula.Formula{f}; err != nil {
		return unreached(problem.member)
	}
	newWorker := func() *gridWorker {
		w := &gridWorker{newBoxWorker(ctx, problem, net, 0, options), g, cell}
		w.uses = []int{0, 1} // as other cells may
		return w
	}
	first := newWorker()
	first.tolerance, first.gap, first.worst.where = tolerance, looseGap, problem.member
	first.negligible = 4 * interval.Roundoff * max(slices.Max(g.values), -slices.Min(g.values))
	if rounding := first.roundingAt(problem.member); rounding <= math.MaxFloat64 {
		first.negligible = max(first.negligible, rounding/256)
	}
	options.Threads = threadsFor(net, first.space, options)
	return settleAll(ctx, open{box: problem.Outer()}, first.ledger, boxBudget, first, newWorker, options)
}

// gridWorker is the settler for a Grid. It cuts boxes at the grid's lines, and hands a boxWorker only those within
// one cell, together with that cell's formula.
type gridWorker struct {
	*boxWorker
	grid *Grid
	cell [2]interval.Interval // that the formula is of
}

func (w *gridWorker) run(task open, known ledger) (findings, []open) {
	for input, side := range task.box {
		if lines := side.Inside(w.grid.axes[input]); len(lines) > 0 {
			low, high := task, task
			low.box, high.box = slices.Clone(task.box), slices.Clone(task.box)
			low.box[input].Hi, high.box[input].Lo = lines[len(lines)/2], lines[len(lines)/2]
			return known.findings, []open{low, high}
		}
	}
	if cell, corners := w.grid.cellAt(task.box[0].Lo, task.box[1].Lo); cell != w.cell {
		f, err := bilinear(cell, corners)
		if err != nil {
			known.merge(&findings{bound: math.Inf(1), verdict: Unresolved, trouble: task.middle()})
			return known.findings, nil
		}
		w.cell, w.f = cell, f.KinkFinder(w.space)
	}
	return w.boxWorker.run(task, known)
}
