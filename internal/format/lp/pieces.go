package lp

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/prove/ranges"
)

// The incremental formulation cuts a node's range at its knots. Each piece has a fill from
// 0 to 1, and a binary at each knot lets a piece start only when the one before is full. Any piecewise-linear
// function in the node is then linear in the fills, and the relaxation is the convex hull of them all.

// A sum reads a node through its running totals once such reads would cost this many entries for each term.
const maxEntriesPerTerm = 32

var errOverflow = errors.New("the network's values are too large to bound on these ranges: narrow them")

// axis is a node in the program. It stands for the first point plus each fill times the distance between two points.
type axis struct {
	live         bool
	points       []float64
	reads, terms int // how many sums read it, and their terms in it

	fills, totals int       // the first of their columns, or 0
	scales        []float64 // of each total: what 1 in its column stands for
	excess        float64   // of the rounded widths over the true ones, in all
	deviation     float64   // bounds its distance from the node
	drift         drift
	curvature     curvature
}

type encoder struct {
	*program
	graph *ranges.Graph
	axes  []axis
}

// linear is a sum of columns and a constant that is within a deviation of a sum of terms.
type linear struct {
	entries   []entry
	constant  interval.Interval
	deviation float64
	drift     drift
	curvature curvature  // straight unless the formulation is the epigraph
	lacks     [2]float64 // how far it is from convex, and from concave
}

func (p *program) addGraph(ctx context.Context, g *ranges.Graph) error {
	e := &encoder{p, g, make([]axis, len(g.Nodes))}
	for _, output := range g.Outputs {
		e.mark(output.Terms)
	}
	for i, node := range slices.Backward(g.Nodes) {
		if e.axes[i].live {
			e.mark(node.Terms)
		}
	}
	for i, node := range g.Nodes {
		if err := ctx.Err(); err != nil {
			return err
		}
		var err error
		if i < g.Inputs && len(e.axes[i].points) > 0 {
			input := linear{drift: drift{p.inputDrift(i), math.Inf(1), i}, curvature: straight}
			e.addInput(&input, i, 1)
			err = e.addAxis(i, input)
		} else if i >= g.Inputs && e.axes[i].live {
			err = e.addAxis(i, e.express(node.Terms, 0))
		}
		if err != nil {
			return err
		}
	}
	for i, output := range g.Outputs {
		if err := errors.Join(ctx.Err(), e.addOutput(p.inputs+i, output)); err != nil {
			return err
		}
	}
	return nil
}

// mark notes the nodes and knots that a sum needs.
func (e *encoder) mark(terms []ranges.Term) {
	for node, line := range e.graph.ByNode(terms) {
		a := &e.axes[node]
		a.live, a.reads, a.terms = true, a.reads+1, a.terms+len(line)
		for _, term := range line {
			f, latest := e.graph.Features[term.Feature], a.points[max(len(a.points)-2, 0):]
			if f.Side != ranges.Straight && !slices.Contains(latest, f.Knot) {
				a.points = append(a.points, f.Knot)
			}
		}
	}
}

func (e *encoder) addOutput(place int, output ranges.Output) error {
	sum, c := e.express(output.Terms, output.Constant), &e.columns[place]
	name, varies, origin := c.name, len(sum.entries) > 0, 0.0
	relation, err := e.relation(name, sum.curvature)
	if err != nil {
		return err
	}
	reach := output.Range
	if varies { // presolve finds a value that is within its tolerance of a bound infeasible now and then
		reach = reach.Add(interval.Around(0, max(reach.Width()/1024, 100*e.Tolerance, reach.Mag()/headroom)))
	}
	twinned := varies && needsTwin(reach)
	if twinned {
		origin = e.originOf(reach)
	}
	constant, radius := sum.constant.Shift(-origin).Ball()
	if e.below(math.Abs(constant), max(e.largest(sum.entries), reach.Width())) == 0 {
		constant, radius = 0, interval.AddUp(radius, math.Abs(constant))
	}
	deviation := interval.AddUp(sum.deviation, radius)
	c.follows = relation == "="
	if c.span = reach.Add(interval.Around(0, deviation)); !c.span.Bounded() {
		return errOverflow
	}
	e.deviation = max(e.deviation, interval.AddUp(deviation, output.Slack))
	var ties []row
	if twinned {
		ties = e.addTwin(place, origin)
	}
	e.addEnd(&sum, place, -1) // exact, and its constant is counted above
	miss := e.addScaled(row{"is_" + name, sum.entries, relation, -constant})
	e.rows = append(e.rows, ties...)
	if sum.drift.add(max(miss, e.Tolerance, reach.Mag()/headroom/100), -1); !varies {
		sum.drift = drift{input: -1}
	}
	sum.drift.add(e.switchDrift(reach), -1)
	e.results = append(e.results, result{output.Range, output.Spread, sum.drift})
	return nil
}

// addAxis cuts a node into pieces, and ties them to its sum.
func (e *encoder) addAxis(node int, sum linear) error {
	a := &e.axes[node]
	constant, radius := sum.constant.Ball()
	deviation := interval.AddUp(sum.deviation, radius)
	span := e.graph.Nodes[node].Range.Add(interval.Around(0, deviation))
	span = e.cleared(span, constant)
	a.points = append(a.points, span.Lo, span.Hi)
	slices.Sort(a.points)
	a.points = slices.Clone(slices.Compact(a.points))

	// The start is rounded down and the widths up, so that the fills can reach every value of the sum.
	start := interval.Point(a.points[0]).Shift(-constant)
	start.Lo = e.below(start.Lo, max(span.Width(), e.largest(sum.entries)))
	entries, pieces := sum.entries, len(a.points)-1
	a.fills, a.curvature = len(e.columns), sum.curvature
	for i := range pieces {
		width := a.width(i)
		rounded := a.rounded(i)
		if i == pieces-1 {
			rounded = interval.AddUp(rounded, start.Width())
		}
		a.excess = interval.AddUp(a.excess, interval.AddUp(rounded, -width.Lo))
		entries = append(entries, entry{e.addColumn("fill", unit, false, node+1, i+1), -rounded})
	}
	a.deviation = interval.AddUp(deviation, interval.AddUp(a.excess, start.Width()))
	if !(a.deviation <= math.MaxFloat64) || !span.Bounded() {
		return errOverflow
	}
	if pieces > 0 { // a constant needs no row
		miss := e.addScaled(row{label("sum", node+1), entries, "=", start.Lo})
		own := max(miss, e.Tolerance*span.Width())
		if a.drift = sum.drift; node < e.inputs {
			a.drift.size = max(a.drift.size, own)
		} else {
			a.drift.size, e.coupled = math.Hypot(a.drift.size, own), e.coupled || pieces > 1
		}
	}
	for i := 1; i < pieces && e.Formulation != Epigraph; i++ {
		past := e.addColumn("past", unit, true, node+1, i)
		e.columns[past].follows, e.columns[a.fills+i].follows = true, true
		e.rows = append(e.rows,
			row{label("full", node+1, i), []entry{{past, 1}, {a.fills + i - 1, -1}}, "<=", 0},
			row{label("wait", node+1, i), []entry{{a.fills + i, 1}, {past, -1}}, "<=", 0})
	}
	if a.reads*pieces > maxEntriesPerTerm*(a.terms+pieces) {
		e.addTotals(node)
	}
	return nil
}

func (a *axis) width(piece int) interval.Interval {
	return interval.Point(a.points[piece+1]).Shift(-a.points[piece])
}

// rounded is a piece's width in the rows, which is never so small that a solver drops it.
func (a *axis) rounded(piece int) float64 {
	return max(a.width(piece).Hi, negligible*a.points[len(a.points)-1]-negligible*a.points[0])
}

// addTotals adds a column for each piece: how much of it and of those before is filled.
// Each runs from 0 to 1, since a solver takes a narrow column for a fixed one.
func (e *encoder) addTotals(node int) {
	a, most := &e.axes[node], 0.0
	a.totals = len(e.columns)
	for i := range len(a.points) - 1 {
		most = interval.AddUp(most, a.rounded(i))
		a.scales = append(a.scales, most)
		total := e.addColumn("total", unit, false, node+1, i+1)
		e.columns[total].follows = true
		entries := []entry{{total, -most}, {a.fills + i, a.rounded(i)}}
		if i > 0 {
			entries = append(entries, entry{total - 1, a.scales[i-1]})
		}
		e.addScaled(row{label("add", node+1, i+1), entries, "=", 0})
	}
}

// express writes a constant plus some terms in the program's columns.
func (e *encoder) express(terms []ranges.Term, constant float64) linear {
	sum := linear{constant: interval.Point(constant), drift: drift{input: -1}}
	for node, line := range e.graph.ByNode(terms) {
		a := &e.axes[node]
		switch {
		case node < e.inputs && len(line) == 1 && e.graph.Features[line[0].Feature].Side == ranges.Straight:
			e.addInput(&sum, node, line[0].Weight)
			sum.drift.add(math.Abs(line[0].Weight)*e.inputDrift(node), node)
			continue
		case a.totals > 0:
			e.readTotals(&sum, a, line)
		default:
			e.readFills(&sum, a, line)
		}
		if sum.drift.add(e.lineDrift(a, line), a.drift.input); e.Formulation == Epigraph {
			e.curve(&sum, a, line)
		}
	}
	largest := e.largest(sum.entries) // an input may be far from 0, and its term much larger than the row
	sum.settle(largest)
	sum.entries = slices.DeleteFunc(sum.entries, func(term entry) bool {
		size := e.size(term)
		if size > negligible*largest && term.factor != 0 {
			return false
		}
		sum.miss(1, size)
		return true
	})
	return sum
}

// addInput adds a multiple of an input, which is a constant if it is held at one value.
func (p *program) addInput(sum *linear, input int, factor float64) {
	if span := p.columns[input].span; span.IsPoint() {
		sum.constant = sum.constant.Add(span.Scale(factor))
	} else {
		p.addEnd(sum, input, factor)
	}
}

func (l *linear) miss(factor, distance float64) {
	l.deviation = interval.AddUp(l.deviation, interval.MulUp(factor, distance))
}

// add adds a multiple of a column that runs from 0 to 1.
func (l *linear) add(column int, factor interval.Interval) {
	centre, radius := factor.Ball()
	l.entries = append(l.entries, entry{column, centre})
	l.miss(1, radius)
}

// readFills writes a piecewise-linear function as its first value, and its rise on each piece.
func (e *encoder) readFills(sum *linear, a *axis, terms []ranges.Term) {
	line, steepest := e.graph.Line(terms), 0.0
	line.MoveTo(a.points[0])
	sum.constant = sum.constant.Add(line.At(a.points[0]))
	for i, at := range a.points[:len(a.points)-1] {
		line.MoveTo(at)
		slope := line.Slope()
		steepest = max(steepest, slope.Mag())
		sum.add(a.fills+i, slope.Mul(a.width(i)))
	}
	sum.miss(steepest, a.deviation)
}

// readTotals does the same with an entry for each knot of the line, however many the axis has.
func (e *encoder) readTotals(sum *linear, a *axis, terms []ranges.Term) {
	line, from := e.graph.Line(terms), a.points[0]
	end := line.MoveTo(from)
	sum.constant = sum.constant.Add(line.At(from))
	for last := len(a.points) - 1; ; {
		// The line rises by its slope times the difference of the totals at the two ends of each of its pieces.
		point, _ := slices.BinarySearch(a.points, min(end, a.points[last]))
		factor := line.Slope()
		sum.miss(factor.Mag(), a.deviation)
		if point < last {
			end = line.MoveTo(end)
			factor = factor.Sub(line.Slope())
		}
		sum.add(a.totals+point-1, factor.Scale(a.scales[point-1]))
		if sum.miss(factor.Mag(), a.excess); point == last {
			return
		}
	}
}
