package safety

import (
	"context"
	"math"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
)

// differentiator encloses a tape's derivatives on a box, by backpropagation in affine arithmetic. Use one per goroutine.
//
// At a kink the slope is any between those of its sides. Along a segment of the box the chain rule then holds almost
// everywhere, so every difference quotient is enclosed.
type differentiator struct {
	*tape
	curves  map[*formula.Formula]*curve
	symbols symbols
	forward int // the symbols that the values use

	values, adjoints  []affine
	partials          [][2]affine // of each step by its arguments; the second of a function is its argument
	carried           []affine    // for each step, the derivative by its argument
	sum, spare, outer affine
	multiplier        multiplier
	units, reads      []*affine // of the block in hand
	blame             []float64 // how much of the slopes' widths is due to each input; it only guides splitting
}

// The limits on symbols, and on the numbers in one differentiator.
const maxSymbols, maxAffineNumbers = 600, 1 << 22

func (t *tape) symbols() int {
	return min(t.inputs+2*len(t.steps), maxSymbols, maxAffineNumbers/5/(t.inputs+len(t.steps)))
}

func (t *tape) differentiator() *differentiator {
	count := t.inputs + len(t.steps)
	return &differentiator{
		tape: t, curves: map[*formula.Formula]*curve{}, symbols: symbols{most: t.symbols()},
		values: make([]affine, count), adjoints: make([]affine, count), partials: make([][2]affine, len(t.steps)),
		carried: make([]affine, len(t.steps)), blame: make([]float64, t.inputs),
	}
}

// enter works out the values on a box. It reports false if one may be undefined or unbounded, or time is up.
func (d *differentiator) enter(ctx context.Context, box []interval.Interval) bool {
	clear(d.blame)
	for i, side := range box {
		d.symbols.used = min(i, d.symbols.most) // each input has its own place, which blame relies on
		d.values[i].set(side)
		d.symbols.name(&d.values[i])
	}
	d.symbols.used = min(len(box), d.symbols.most)
	for i := range d.steps {
		s, value, partial := &d.steps[i], &d.values[d.inputs+i], &d.partials[i]
		z := &partial[1]
		if s.block == nil {
			d.evaluate(z, s.arguments[0])
		} else if s.block.first == i {
			d.evaluateBlock(s.block)
		}
		switch {
		case len(s.arguments) == 2:
			d.evaluate(&partial[0], s.arguments[1])
			value.product(z, &partial[0], &d.spare)
		case s.function != nil:
			d.apply(value, &partial[0], s.function, z)
		default:
			d.rectify(value, &partial[0], s.relu, z)
		}
		if d.symbols.name(value); !value.span.Bounded() || i%256 == 255 && ctx.Err() != nil {
			return false
		}
	}
	d.forward = d.symbols.used
	return true
}

func (d *differentiator) evaluate(sum *affine, form formula.Form) {
	sum.set(form.Constant)
	for _, term := range form.Terms {
		sum.add(term.Factor, &d.values[term.Value])
	}
	sum.close(interval.Entire())
}

func (d *differentiator) evaluateBlock(b *block) {
	d.units, d.reads = d.units[:0], d.reads[:0]
	for i := b.first; i < b.first+len(b.forward.rows); i++ {
		d.partials[i][1].set(d.steps[i].arguments[0].Constant)
		d.units = append(d.units, &d.partials[i][1])
	}
	for _, value := range b.reads {
		d.reads = append(d.reads, &d.values[value])
	}
	d.multiplier.add(d.units, b.forward, d.reads)
	for _, z := range d.units {
		z.close(interval.Entire())
	}
}

// rectify applies ReLU, or the identity. Across zero, ReLU is a multiple of z plus whatever that leaves.
func (d *differentiator) rectify(value, slope *affine, relu bool, z *affine) {
	switch span := z.span; {
	case !relu || span.Lo >= 0:
		value.copy(z)
		slope.set(interval.Point(1))
	case span.Hi <= 0:
		value.set(interval.Interval{})
		slope.set(interval.Interval{})
	case span.Width() > math.MaxFloat64:
		value.set(interval.Entire())
	default:
		chord := span.Hi / (span.Hi - span.Lo)
		value.set(interval.Interval{Hi: max(interval.MulUp(chord, -span.Lo), interval.MulUp(interval.AddUp(1, -chord), span.Hi))})
		value.add(interval.Point(chord), z)
		value.close(interval.Interval{Hi: span.Hi})
		slope.set(interval.Interval{Hi: 1})
	}
}

// apply encloses a function and its slope.
func (d *differentiator) apply(value, slope *affine, f *formula.Formula, z *affine) {
	if d.curves[f] == nil {
		d.curves[f] = &curve{f.Inspector(), map[interval.Interval]fit{}}
	}
	c, offset, wide := d.curves[f], &d.spare, z.span.Width() > 0x1p-30*z.span.Mag()
	if wide {
		if fit := c.around(z.span); fit.smooth {
			offset.shifted(z, fit.middle)
			value.along(&fit.value, offset)
			slope.along(&fit.slope, offset)
			return
		}
	}
	values, slopes, bends := c.Derivatives(z.span)
	if !bends.Bounded() && z.span.Lo < 0 && z.span.Hi > 0 { // each side of a kink at 0 has one slope of min and of max
		_, left, _ := c.Derivatives(interval.Interval{Lo: z.span.Lo})
		_, right, _ := c.Derivatives(interval.Interval{Hi: z.span.Hi})
		slopes = left.Hull(right)
	}
	value.set(values)
	if slope.set(slopes); wide && slopes.Bounded() {
		there, _, _ := c.Derivatives(interval.Point(z.span.Mid()))
		offset.shifted(z, z.span.Mid())
		value.set(there)
		value.add(slopes, offset)
		value.close(values)
	}
}

// gradient returns an output's derivative by each input, on the box that was entered. It is valid until the next call.
func (d *differentiator) gradient(output int) []affine {
	for i := range d.adjoints {
		d.adjoints[i].set(interval.Interval{})
	}
	d.symbols.used = d.forward
	d.seed(d.outputs[output])
	for i := len(d.steps) - 1; i >= 0; i-- {
		s, adjoint, partials, carried := &d.steps[i], &d.adjoints[d.inputs+i], &d.partials[i], &d.carried[i]
		adjoint.close(interval.Entire())
		carried.set(interval.Interval{})
		for k, argument := range s.arguments {
			if adjoint.isZero() || partials[k].isZero() {
				continue
			}
			carried.product(&partials[k], adjoint, &d.spare)
			d.symbols.name(carried)
			for j := 0; j < len(argument.Terms) && s.block == nil; j++ {
				d.adjoints[argument.Terms[j].Value].add(argument.Terms[j].Factor, carried)
			}
			d.accuse(adjoint, &partials[k], &partials[1-k])
		}
		if s.block != nil && s.block.first == i {
			d.carryBlock(s.block)
		}
	}
	for i := range d.inputs {
		d.adjoints[i].close(interval.Entire())
		d.sum.product(&d.outer, &d.adjoints[i], &d.spare)
		d.adjoints[i], d.sum = d.sum, d.adjoints[i]
	}
	return d.adjoints[:d.inputs]
}

func (d *differentiator) carryBlock(b *block) {
	d.units, d.reads = d.units[:0], d.reads[:0]
	for i := range b.forward.rows {
		d.units = append(d.units, &d.carried[b.first+i])
	}
	for _, value := range b.reads {
		d.reads = append(d.reads, &d.adjoints[value])
	}
	d.multiplier.add(d.reads, b.backward, d.units)
}

// seed starts the adjoints below the last functions of a value. Their slope is kept apart as the outer factor,
// so that a clipped output keeps the sign of its slope.
func (d *differentiator) seed(value int) {
	d.outer.set(interval.Point(1))
	form := just(value)
	for len(form.Terms) == 1 && form.Terms[0].Value >= d.inputs {
		last := form.Terms[0].Value - d.inputs
		if len(d.steps[last].arguments) == 2 {
			break
		}
		d.accuse(&d.outer, &d.partials[last][0], &d.partials[last][1])
		d.sum.product(&d.partials[last][0], &d.outer, &d.spare)
		d.outer.set(interval.Interval{})
		d.outer.add(form.Terms[0].Factor, &d.sum)
		d.outer.close(interval.Entire())
		form = d.steps[last].arguments[0]
	}
	d.sum.set(interval.Point(1))
	for _, term := range form.Terms {
		d.adjoints[term.Value].add(term.Factor, &d.sum)
	}
}

// accuse shares the width of a step's slope among the inputs that move its argument.
func (d *differentiator) accuse(adjoint, slope, argument *affine) {
	if weight := adjoint.span.Mag() * slope.span.Width(); weight > 0 {
		for input, c := range argument.c[1:min(len(argument.c), 1+d.inputs)] {
			d.blame[input] += weight * math.Abs(c)
		}
	}
}
