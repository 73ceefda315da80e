package prover

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
)

// ErrEmpty is returned for conditions that no point of the box is found to meet.
var ErrEmpty = errors.New("no point of the box was found to meet the conditions")

// DefineProblem proves that the conditions are defined and bounded on the box, and the formulas and the weight on
// the set. It returns the problem with any ends that had to be rounded inward, or an *Undefined, or ErrEmpty.
// A formula that is undefined as it stands gives way to one with its harmless gaps closed.
func DefineProblem(ctx context.Context, given Problem) (*Problem, error) {
	defined, err := defineAsGiven(ctx, given)
	undefined, isUndefined := errors.AsType[*Undefined](err)
	if !isUndefined || undefined.Fault != nil && undefined.Fault.Reason == formula.NoLimit {
		return defined, err
	}
	closed, output := undefined.Formula.WithGapsClosed(), slices.Index(given.Formulas, undefined.Formula)
	switch {
	case closed != nil && output >= 0:
		given.Formulas = slices.Clone(given.Formulas)
		given.Formulas[output] = closed
	case closed != nil && undefined.Formula == given.Weight:
		given.Weight = closed
	default:
		return nil, err
	}
	return DefineProblem(ctx, given)
}

func defineAsGiven(ctx context.Context, given Problem) (*Problem, error) {
	p, asGiven := &given, given.Outer()
	p.Box = slices.Clone(p.Box)
	for _, condition := range p.Where {
		if err := p.define(ctx, condition, nil); err != nil {
			return nil, err
		}
	}
	for _, f := range append(slices.Clone(p.Formulas), p.Weight) {
		if f != nil {
			if err := p.define(ctx, f, p.Where); err != nil {
				return nil, p.clearer(ctx, err)
			}
			if err := p.checkLimits(ctx, f); err != nil {
				return nil, err
			}
		}
	}
	if err := p.checkSlivers(ctx, asGiven); err != nil {
		return nil, err
	}
	return p, p.findMember(ctx)
}

// clearer looks for a point where an equation certainly lacks one root, if an error has only a doubtful one.
// That is often the edge of a whole range of them, as 0 is for y² = x.
func (p *Problem) clearer(ctx context.Context, err error) error {
	const samples = 64
	u, is := errors.AsType[*Undefined](err)
	if !is || u.Fault == nil || u.Fault.Certain || u.Fault.Unknown == "" {
		return err
	}
	inspector, set, random := u.Formula.Inspector(), newSet(p.Where, p.quadraticSpace()), rand.New(rand.NewPCG(1, 2))
	for i := 0; i < samples && ctx.Err() == nil; i++ {
		x := slices.Clone(u.At)
		for input, side := range p.Box { // ever closer to the doubtful point
			x[input] += (side.Inner.Along(random.Float64()) - x[input]) / float64(int64(1)<<(i/2))
		}
		if _, fault := p.inspect(inspector, x); fault != nil && fault.Certain && set.holds(x) {
			return &Undefined{x, u.Formula, fault, false}
		}
	}
	return err
}

// checkSlivers proves every formula bounded on what rounding inward has cut off the box, since the real end lies there.
func (p *Problem) checkSlivers(ctx context.Context, asGiven []interval.Interval) error {
	set := newSet(p.Where, p.quadraticSpace())
	for input, side := range p.Outer() {
		given := asGiven[input]
		for _, sliver := range []interval.Interval{{Lo: given.Lo, Hi: side.Lo}, {Lo: side.Hi, Hi: given.Hi}} {
			slab := slices.Clone(asGiven)
			slab[input] = sliver
			for _, f := range append(slices.Clone(p.Formulas), p.Weight) {
				if f == nil || sliver.IsPoint() {
					continue
				}
				if err := p.checkBounded(ctx, f, set, slab); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (p *Problem) checkBounded(ctx context.Context, f *formula.Formula, set *set, box []interval.Interval) error {
	if f.Evaluator(taylor.NewSpace(0, 2)).Enclose(box...).Bounded() || set.misses(box) {
		return ctx.Err()
	}
	halves := p.halve(box, nil)
	if halves == nil {
		return &Undefined{p.landmarks(box)[0], f, nil, true}
	}
	if err := p.checkBounded(ctx, f, set, halves[0]); err != nil {
		return err
	}
	return p.checkBounded(ctx, f, set, halves[1])
}

func (p *Problem) define(ctx context.Context, f *formula.Formula, where []*formula.Formula) error {
	if len(p.Box) == 1 {
		side, err := Define(ctx, f, p.Box[0])
		if err == nil {
			p.Box[0] = side
		}
		if err == nil || where == nil {
			return err
		}
	}
	inspector := f.Inspector()
	if value, fault := inspector.Over(p.Outer()...); fault == nil && value.Bounded() {
		return nil
	}
	for _, part := range f.Parts() {
		if side, err := Define(ctx, part.Formula, p.Box[part.Input]); err == nil {
			p.Box[part.Input] = side
			inspector.Assure(part)
		}
	}
	space := p.quadraticSpace()
	set, models := newSet(where, space), f.Evaluator(space)
	for open := [][]interval.Interval{p.Outer()}; len(open) > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		box := open[len(open)-1]
		open = open[:len(open)-1]
		value, fault := inspector.Over(box...)
		if fault != nil || !value.Bounded() {
			value, fault = inspector.OverWith(models, box...)
		}
		if fault == nil && value.Bounded() || set.misses(box) {
			continue
		}
		points := p.landmarks(box)
		for _, x := range points {
			// Plain intervals spare most points the rational arithmetic.
			if value, fault := inspector.Over(set.pointBox(x)...); fault == nil && value.Bounded() || !set.holds(x) {
				continue
			}
			if value, fault := p.inspect(inspector, x); fault != nil || !value.Bounded() {
				return &Undefined{x, f, fault, !value.Bounded()}
			}
		}
		inputs := f.Uses()
		if fault != nil {
			inputs = fault.Inputs
		}
		if fault != nil && fault.Certain || !set.covers(box) {
			inputs = nil
		}
		halves := p.halve(box, inputs)
		if halves == nil {
			halves = p.halve(box, nil) // another input may decide a condition
		}
		if halves == nil {
			if fault != nil {
				fault.Certain = false // the box may lie outside the set
			}
			return &Undefined{points[0], f, fault, !value.Bounded()}
		}
		open = append(open, halves[1], halves[0])
	}
	return nil
}

// inspect encloses a formula at the point of the domain that x stands for, since a held input need not be a float.
func (p *Problem) inspect(inspector *formula.Inspector, x []float64) (interval.Interval, *formula.Fault) {
	if box := p.around(nil, x); slices.ContainsFunc(box, func(side interval.Interval) bool { return !side.IsPoint() }) {
		return inspector.Over(box...)
	}
	return inspector.At(x...)
}

// quadraticSpace treats the inputs past the first few as plain intervals, since its size grows with their square.
func (p *Problem) quadraticSpace() *taylor.Space { return taylor.NewSpace(min(len(p.Box), 24), 2) }

// landmarks returns the middle and two opposite corners of a box, each moved into the inner box.
func (p *Problem) landmarks(box []interval.Interval) [3][]float64 {
	var points [3][]float64
	for i, side := range box {
		side = side.Meet(p.Box[i].Inner)
		for k, x := range [...]float64{side.Mid(), side.Lo, side.Hi} {
			points[k] = append(points[k], x)
		}
	}
	return points
}

// halve splits a box along the relatively widest of some inputs, or of all if there are none. It returns nil if it cannot.
func (p *Problem) halve(box []interval.Interval, inputs []int) [][]interval.Interval {
	scores := make([]float64, len(box))
	for i, side := range box {
		if inputs == nil || slices.Contains(inputs, i) {
			scores[i] = max(side.Width()/p.Box[i].Outer.Width(), 0x1p-1074)
		}
	}
	input, at, divisible := bestSplit(box, scores)
	if !divisible {
		return nil
	}
	low, high := cutAt(box, input, at)
	return [][]interval.Interval{low, high}
}

// bestSplit picks the input of highest score above 0 among those whose side can be split.
func bestSplit(box []interval.Interval, scores []float64) (input int, at float64, divisible bool) {
	best := 0.0
	for i, score := range scores {
		if score > best {
			if middle, ok := box[i].Split(); ok {
				input, at, divisible, best = i, middle, true, score
			}
		}
	}
	return input, at, divisible
}

// findMember looks for a point of the set, breadth first, and keeps it.
func (p *Problem) findMember(ctx context.Context) error {
	const patience = 200_000
	set, queue := newSet(p.Where, p.quadraticSpace()), [][]interval.Interval{p.Outer()}
	for tried := 0; len(queue) > 0 && tried < patience && ctx.Err() == nil; tried, queue = tried+1, queue[1:] {
		if set.misses(queue[0]) {
			continue
		}
		for _, x := range p.landmarks(queue[0]) {
			if set.covers(p.around(nil, x)) {
				p.member = x
				return nil
			}
		}
		queue = append(queue, p.halve(queue[0], nil)...)
	}
	return cmp.Or(ctx.Err(), ErrEmpty)
}
