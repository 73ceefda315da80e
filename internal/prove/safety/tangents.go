package safety

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/property"
	"github.com/slant-nn/slant/internal/prove/linear"
)

// tangents gives nonlinear conditions to the linear bounds. It splits the ranges of the few values that the formulas
// read, and on each patch puts a plane that lies below a formula in its place. Every unsafe run stays in an open patch.
type tangents struct {
	*Verifier
	open   []patch
	boxes  int // that the linear bounds took
	gaveUp bool
}

// curved is one case of a region. Its values are the inputs, the outputs, and then the sums that its formulas read.
type curved struct {
	*gauge
	region *Region
	all    []Condition
	forms  []formula.Form // each value, in the inputs and outputs
	read   []int          // the values that the formulas read, which are the variables of the models
	whole  []interval.Interval
}

// patch is the runs of a case whose values lie in some ranges.
type patch struct {
	*curved
	ranges   []interval.Interval
	patience int // in boxes
}

// newTangents gives up at once on a task that does not suit it.
func (v *Verifier) newTangents(job task) *tangents {
	const maxCases, maxValues, maxRead, patience = 64, 1024, 32, 2000
	t, cases := &tangents{Verifier: v, gaveUp: true}, 0
	for _, r := range job.regions {
		cases += len(r.Cases)
	}
	if job.found.Overflows || cases > maxCases || v.inputs+v.outputs > maxValues || v.linear() == nil ||
		!anyCondition(job.regions, func(c *Condition) bool { return c.Formula != nil }) ||
		!anyCondition(job.regions, v.points.ofOutputs) {
		return t
	}
	for i := range job.regions {
		r := &job.regions[i]
		ranges := r.outer()
		for ends := range slices.Chunk(v.firstBounds(r), 2) {
			ranges = append(ranges, interval.Interval{Lo: -ends[0], Hi: ends[1]})
		}
		for _, all := range r.Cases {
			c := v.curvedOf(r, all, ranges)
			if len(c.read) > maxRead || slices.ContainsFunc(c.whole, func(x interval.Interval) bool { return !x.Bounded() }) {
				return t
			}
			t.open = append(t.open, patch{c, slices.Clone(c.whole), patience})
		}
	}
	t.gaveUp = false
	return t
}

func (v *Verifier) curvedOf(r *Region, all []Condition, ranges []interval.Interval) *curved {
	c := &curved{region: r, all: slices.Clone(all), whole: slices.Clone(ranges)}
	for value := range ranges {
		c.forms = append(c.forms, just(value))
	}
	for i, condition := range all {
		if condition.Formula != nil {
			outer, sums := condition.Formula.WithSumsAsInputs(len(c.forms))
			c.all[i].Formula, c.forms, c.read = outer, append(c.forms, sums...), append(c.read, outer.Uses()...)
		}
	}
	for _, sum := range c.forms[len(ranges):] {
		c.whole = append(c.whole, rangeOf(sum, ranges))
	}
	slices.Sort(c.read)
	c.read = slices.Compact(c.read)
	return c
}

func rangeOf(form formula.Form, ranges []interval.Interval) interval.Interval {
	sum := form.Constant
	for _, term := range form.Terms {
		sum = sum.Add(term.Factor.Mul(ranges[term.Value]))
	}
	return sum
}

// advance works until the linear bounds have taken some boxes in all. It reports whether the task is over.
func (t *tangents) advance(ctx context.Context, boxes int, ends func(r *Region, at []float64) bool) (end ending, over bool) {
	const maxOpenNumbers, boxesPerCall = 1 << 22, 30
	for !t.gaveUp && len(t.open) > 0 && t.boxes < boxes && ctx.Err() == nil {
		p := t.open[0]
		t.open, t.boxes = t.open[1:], t.boxes+boxesPerCall
		result := t.decide(ctx, p)
		if t.boxes += result.Boxes; result.Excluded {
			continue
		}
		if result.At == nil {
			p.patience *= 3
		} else if ends(p.region, p.region.nearest(result.At, t.net.Precision)) {
			return ending{}, true
		}
		value := p.loosest(t.net.Apply, result.At)
		if value < 0 && result.At == nil && !result.Stuck { // it only needs more time
			t.open = append(t.open, p)
		} else if t.gaveUp = value < 0 || result.Stuck || len(t.open)*len(p.ranges) > maxOpenNumbers; !t.gaveUp {
			lower, upper := p, p
			upper.ranges = slices.Clone(p.ranges)
			at := p.ranges[value].Mid()
			lower.ranges[value].Hi, upper.ranges[value].Lo = at, at
			t.open = append(t.open, lower, upper)
		}
	}
	over = !t.gaveUp && len(t.open) == 0
	return ending{excluded: over, share: 1}, over
}

// decide excludes a patch, or finds a point that its planes let through, or runs out of patience.
func (t *tangents) decide(ctx context.Context, p patch) linear.Result {
	for value := t.inputs + t.outputs; value < len(p.ranges); value++ {
		p.ranges[value] = p.ranges[value].Meet(rangeOf(p.forms[value], p.ranges))
	}
	if p.gauge == nil {
		space := taylor.NewSpace(len(p.read), 2)
		p.gauge = &gauge{
			conditions: conditions{inputs: t.inputs}, space: space, evaluators: map[*formula.Formula]*formula.Evaluator{},
			models: make([]taylor.Model, len(p.ranges)), finite: true, next: space.New(), term: space.New(),
			blend: space.New(), peak: make([]float64, len(p.read)),
		}
	}
	if p.expand(p.ranges); p.depth(p.all) < 0 {
		return linear.Result{Excluded: true}
	}
	var all []Condition
	atMostZero := func(form formula.Form) {
		all = append(all, Condition{Constraint: ConstraintOf(form, t.inputs)})
	}
	for i, c := range p.all {
		if c.Formula == nil {
			all = append(all, c)
		} else if plane, gap := p.below(&p.all[i]); gap <= math.MaxFloat64 {
			atMostZero(plane)
		}
	}
	for value := t.inputs; value < len(p.ranges); value++ {
		if own := p.ranges[value]; own.Lo > p.whole[value].Lo {
			atMostZero(formula.Form{Constant: interval.Point(own.Lo)}.Plus(interval.Point(-1), p.forms[value]))
		}
		if own := p.ranges[value]; own.Hi < p.whole[value].Hi {
			atMostZero(formula.Form{Constant: interval.Point(-own.Hi)}.Plus(interval.Point(1), p.forms[value]))
		}
	}
	relaxed := Region{Cases: [][]Condition{all}}
	for _, side := range p.ranges[:t.inputs] {
		relaxed.Box = append(relaxed.Box, property.Side{Outer: side, Inner: side})
	}
	unsafe, finite := t.caseOf(&relaxed)
	if !finite {
		return linear.Result{Stuck: true}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return t.linear().Decide(ctx, []linear.Case{unsafe}, linear.Options{
		Threads: t.Threads, Confirm: func([]float64) bool { return true },
		Progress: func(_ float64, boxes int) {
			if boxes > p.patience {
				stop()
			}
		},
	})
}

// ConstraintOf says that a form in the inputs, and then the outputs, is at most 0.
func ConstraintOf(form formula.Form, inputs int) property.Constraint {
	c := property.Constraint{Constant: form.Constant}
	for _, term := range form.Terms {
		if term.Value < inputs {
			c.Inputs = append(c.Inputs, property.Term{Index: term.Value, Factor: term.Factor})
		} else {
			c.Outputs = append(c.Outputs, property.Term{Index: term.Value - inputs, Factor: term.Factor})
		}
	}
	return c
}

// expand makes the models those of values that lie anywhere in some ranges.
func (c *curved) expand(ranges []interval.Interval) {
	c.spans = ranges
	for value, span := range ranges {
		c.space.Reserve(&c.models[value], 1)
		c.models[value].Constant(span)
	}
	for variable, value := range c.read {
		c.space.Variable(&c.models[value], variable, ranges[value])
	}
}

// below returns a plane that is at most a formula, and about how far below it may be. If that is infinite, there is none.
func (c *curved) below(condition *Condition) (plane formula.Form, gap float64) {
	rest := &c.next // the plane less the formula
	if !c.within(rest, condition) {
		return plane, math.Inf(1)
	}
	for variable, value := range c.read {
		rise, _ := c.space.Along(rest, variable)
		if slope := -2 * rise / c.spans[value].Width(); slope != 0 && math.Abs(slope) <= math.MaxFloat64 {
			c.space.AddScaled(rest, rest, slope, &c.models[value])
			plane = plane.Plus(interval.Point(slope), c.forms[value])
		}
	}
	peak := c.space.Peak(rest, c.peak)
	if !(math.Abs(peak) <= math.MaxFloat64) {
		return plane, math.Inf(1)
	}
	plane.Constant = plane.Constant.Shift(-peak)
	return plane, peak - rest.Range.Lo
}

// loosest is the value whose halving would best fit the planes to the formulas that fail at a point, or to all without
// one. It is -1 if none is worth halving.
func (p patch) loosest(apply func([]float64) []float64, at []float64) int {
	const narrowest = 0x1p-24
	var there []interval.Interval
	if at != nil {
		there = interval.AppendPoints(interval.AppendPoints(nil, at), apply(at))
		for _, sum := range p.forms[len(there):] {
			there = append(there, rangeOf(sum, there))
		}
	}
	best, chosen := 0.0, -1
	for i := range p.all {
		c, weight := &p.all[i], 1.0
		if c.Formula == nil {
			continue
		}
		if at != nil {
			if value, fault := p.over(c, there); fault == nil && value.Hi < 0 {
				weight = 0x1p-8
			}
		}
		p.expand(p.ranges)
		_, gap := p.below(c)
		for _, value := range c.Formula.Uses() {
			held := slices.Clone(p.ranges)
			held[value] = interval.Point(held[value].Mid())
			p.expand(held)
			_, less := p.below(c)
			gain, width := 1-less/gap, p.ranges[value].Width()/p.whole[value].Width()
			if !(gain > 0.01) {
				gain = 0.01
			}
			if score := weight * gain * math.Sqrt(width); score > best && width > narrowest {
				best, chosen = score, value
			}
		}
	}
	return chosen
}
