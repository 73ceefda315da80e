package fixedpoint

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/search/dataflow"
)

// roundingShare is how much of its room a value may lose to each rounding. The rest is for the curves.
const roundingShare = 1.0 / 12

// lowering writes a circuit in fixed point.
type lowering struct {
	*circuit
	*Builder
	fit    func(Tube) *Curve
	wide   bool
	share  float64
	done   map[int]quantity
	curves int
	failed bool
}

func (c *circuit) build(ctx context.Context, share, _ float64, hasty bool) *integer.Program {
	if c.studied != len(c.spots) {
		c.study()
	}
	l := &lowering{circuit: c, Builder: NewBuilder(c.Inputs...), share: share, done: map[int]quantity{}}
	l.wide = c.products == in64Bits
	l.fit = func(t Tube) *Curve {
		t.Wide, t.Hasty = l.wide, hasty
		return FitCurve(ctx, t)
	}
	values := make([]integer.Value, len(c.graph.Outputs))
	for output, o := range c.graph.Outputs {
		if _, done := l.done[o.Node]; o.Scale != 0 && c.demands[o.Node] != nil && !done {
			values[output] = l.curve(o, 1, 0.5).value
		} else {
			q, slack := l.operand(o, 1), share*roundingShare*c.spreads[output]
			if terms := l.terms(slack, q); len(terms) > 1 {
				q = l.sum(inOneUnit(l.Builder, terms, 1, need{slack: slack}))
			}
			values[output] = q.rounded(l.Builder, slack, l.wide)
		}
	}
	if l.failed {
		return nil
	}
	form := c.form
	if l.curves > 0 {
		form += ", with " + words.Count(l.curves, "curve") + " of one value"
	}
	return c.finish(l.Builder, form, values)
}

func (l *lowering) slack(o dataflow.Operand) float64 {
	return l.share * roundingShare * l.slacks[o.Node] * math.Abs(o.Scale)
}

// operand works one out. Its unit is best a hinted one, times a power of two; 0 is no hint.
func (l *lowering) operand(o dataflow.Operand, hint float64) quantity {
	if o.Scale == 0 {
		return quantity{value: l.Constant(0), offset: o.Offset}
	}
	if _, done := l.done[o.Node]; !done {
		l.done[o.Node] = l.node(o.Node, math.Abs(hint/o.Scale))
	}
	return l.done[o.Node].times(o.Scale, o.Offset)
}

func (l *lowering) node(i int, hint float64) quantity {
	node, self := l.graph.Nodes[i], dataflow.Operand{Node: i, Scale: 1}
	o, n := node.Operands, need{slack: l.slack(self), zeroed: node.Kind != dataflow.Sum, wide: l.wide}
	switch node.Kind {
	case dataflow.Input:
		side, step, origin := l.Inputs[i], l.judge.InputSteps[i].Mid(), int64(0)
		if max(side.Low, -side.High) > 4*(side.High-side.Low) { // its high bits would only take up room
			origin = side.Low
		}
		x := l.With(integer.Subtract, l.Load(i), origin)
		return quantity{x, float64(side.Low - origin), float64(side.High - origin), step, float64(origin) * step}
	case dataflow.Curve:
		d := l.demands[i]
		if d == nil { // no spot takes this branch
			return quantity{value: l.Constant(0), unit: 1}
		}
		// A coarse unit makes for narrow tables, and a fine one for few pieces.
		hint = cmp.Or(hint, 1)
		span := max(-d.values[0], d.values[1])
		wanted := max(min(l.share*d.weight*l.slacks[i]/2, span/8), span*0x1p-28, 1e-100)
		return l.curve(self, math.Ldexp(hint, math.Ilogb(wanted/hint)), 0)
	case dataflow.Product:
		if l.graph.Nodes[o[0].Node].Kind == dataflow.Curve {
			o = []dataflow.Operand{o[1], o[0]}
		}
		x := l.operand(o[0], 0)
		y := l.operand(o[1], hint/x.unit)
		return multiplied(l.Builder, [2]quantity{x, y}, [2]float64{l.slack(o[0]), l.slack(o[1])}, l.wide)
	case dataflow.Select:
		test := inOneUnit(l.Builder, []quantity{l.operand(o[0], 0)}, 0, need{l.slack(o[0]), true, l.wide})[0]
		p := l.together(o[1:], hint, n)
		value := l.Select(test.value, p[0].value, p[1].value)
		return quantity{value, min(p[0].low, p[1].low), max(p[0].high, p[1].high), p[0].unit, 0}
	}
	p := l.together(o, hint, n)
	if node.Kind == dataflow.Sum {
		return l.sum(p)
	}
	q := p[0]
	for _, other := range p[1:] {
		if node.Kind == dataflow.Min {
			q.value, q.low, q.high = l.Do(integer.Min, q.value, other.value), min(q.low, other.low), min(q.high, other.high)
		} else {
			q.value, q.low, q.high = l.Do(integer.Max, q.value, other.value), max(q.low, other.low), max(q.high, other.high)
		}
	}
	if node.Kind == dataflow.Abs {
		q.value, q.low, q.high = l.Abs(q.value), max(q.low, -q.high, 0), q.size()
	}
	return q
}

// sum adds quantities of one unit.
func (l *lowering) sum(parts []quantity) quantity {
	q := parts[0]
	for _, other := range parts[1:] {
		q.value, q.low, q.high = l.Do(integer.Add, q.value, other.value), q.low+other.low, q.high+other.high
		q.offset += other.offset
	}
	return q
}

// terms returns quantities with the same sum as some others. In a circuit of terms, each can be taken to a power of two
// in 32 bits and within the slack: it has only as many digits of the unit as the value leaves room for.
func (l *lowering) terms(slack float64, parts ...quantity) (terms []quantity) {
	slack /= float64(2 * len(parts))
	for _, q := range parts {
		for l.products == inTerms && math.Abs(q.unit)*q.size() > 0x1p16*slack {
			digits := max(30-math.Ilogb(min(q.size(), math.Abs(q.unit)*q.size()/slack)), 1)
			last := math.Ldexp(1, math.Ilogb(q.unit)+1-digits)
			head := quantity{q.value, q.low, q.high, math.Trunc(q.unit/last) * last, 0} // all of one sign, to stay monotone
			if head.unit == q.unit {
				break
			}
			terms, q.unit = append(terms, head), q.unit-head.unit
		}
		terms = append(terms, q)
	}
	return terms
}

// together works out some operands in one unit.
func (l *lowering) together(operands []dataflow.Operand, hint float64, n need) []quantity {
	parts := make([]quantity, len(operands))
	for k, o := range operands {
		parts[k] = l.operand(o, hint)
		hint = cmp.Or(hint, math.Abs(parts[k].unit))
	}
	if terms := l.terms(n.slack, parts...); !n.zeroed && len(terms) > len(parts) { // they are to be added
		parts, hint = terms, 1
	}
	return inOneUnit(l.Builder, parts, cmp.Or(hint, math.Ldexp(1, math.Ilogb(max(n.slack, 1e-100)))), n)
}

// curve fits an operand whose node is a curve, in a unit, with some units of room besides its share.
func (l *lowering) curve(o dataflow.Operand, unit, besides float64) quantity {
	node, d := l.graph.Nodes[o.Node], l.demands[o.Node]
	x := l.argument(node.Operands[0], d)
	scale, span := o.Scale/unit, d.values[1]-d.values[0]
	q := quantity{low: math.Inf(1), high: math.Inf(-1), unit: unit}
	ends := func(y, room float64) (low, high float64) {
		y = y*scale + o.Offset/unit
		room = max(min(l.share*d.weight*room, span/4+l.slacks[o.Node])*math.Abs(scale)+besides, 0.5+1e-6)
		return y - room, y + room
	}
	for _, y := range d.values {
		low, high := ends(y, slices.Max(d.rooms))
		q.low, q.high = min(q.low, math.Floor(low)), max(q.high, math.Ceil(high))
	}
	tube := Tube{Range: integer.Range{Low: int64(x.low), High: int64(x.high)}}
	tube.At = func(i int64) (low, high float64) {
		u := min(max(float64(i)*x.unit+x.offset, d.ends[0]), d.ends[len(d.ends)-1])
		y := node.At(u)
		if !(y >= d.values[0]-span/64 && y <= d.values[1]+span/64) {
			return q.low, q.high
		}
		low, high = ends(y, d.room(u))
		return min(max(low, q.low), q.high), max(min(high, q.high), q.low)
	}
	for _, end := range d.ends {
		tube.Marks = append(tube.Marks, min(max(int64((end-x.offset)/x.unit), tube.Low), tube.High))
	}
	slices.Sort(tube.Marks)
	tube.Marks = slices.Compact(tube.Marks)
	var curve *Curve
	if !l.failed {
		curve = l.fit(tube)
	}
	if l.curves++; curve == nil {
		l.failed = true
		return q
	}
	q.value = curve.Emit(l.Builder, x.value)
	return q
}

// argument gives a curve's, without the bits that it does not need, and held near the values that are met.
func (l *lowering) argument(o dataflow.Operand, d *demand) quantity {
	x := l.operand(o, 0)
	if spare := math.Ilogb(max(2*l.slack(o)/math.Abs(x.unit), 1)); spare > 0 && x.high-x.low > 1<<12 {
		x = x.coarser(l.Builder, min(spare, math.Ilogb(x.high-x.low)-11))
	}
	a, b := (d.ends[0]-x.offset)/x.unit, (d.ends[len(d.ends)-1]-x.offset)/x.unit
	// The curves before it may move the argument by about its room.
	beyond := 2 + 2*l.slacks[o.Node]/math.Abs(x.unit)
	low := min(max(math.Floor(min(a, b)-beyond), x.low), x.high)
	high := max(min(math.Ceil(max(a, b)+beyond), x.high), low)
	if low-x.low > (high-low)/16 {
		x.value, x.low = l.With(integer.Max, x.value, int64(low)), low
	}
	if x.high-high > (high-low)/16 {
		x.value, x.high = l.With(integer.Min, x.value, int64(high)), high
	}
	return x
}
