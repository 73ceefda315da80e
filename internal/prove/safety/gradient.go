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
	inspectors map[*formula.Formula]*formula.Inspector
	symbols    symbols
	forward    int // the symbols that the values use

	values, adjoints  []affine
	partials          [][2]affine // of each step by its arguments; the second of a function is its argument
	sum, spare, outer affine
	blame             []float64 // how much of the slopes' widths is due to each input; it only guides splitting
}

// The limits on symbols, and on the numbers in one differentiator.
const maxSymbols, maxAffineNumbers = 600, 1 << 22

func (t *tape) symbols() int {
	return min(t.inputs+2*len(t.steps), maxSymbols, maxAffineNumbers/4/(t.inputs+len(t.steps)))
}

func (t *tape) differentiator() *differentiator {
	count := t.inputs + len(t.steps)
	return &differentiator{
		tape: t, inspectors: map[*formula.Formula]*formula.Inspector{}, symbols: symbols{most: t.symbols()},
		values: make([]affine, count), adjoints: make([]affine, count), partials: make([][2]affine, len(t.steps)),
		blame: make([]float64, t.inputs),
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
		switch d.evaluate(z, s.arguments[0]); {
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

// rectify applies ReLU, or the identity. Across zero, ReLU is a multiple of z plus whatever that leaves.
func (d *differentiator) rectify(value, slope *affine, relu bool, z *affine) {
	switch span := z.span; {
	case !relu || span.Lo >= 0:
		value.shifted(z, 0)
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

// apply expands a function and its slope around the middle of z, by Taylor's formula.
func (d *differentiator) apply(value, slope *affine, f *formula.Formula, z *affine) {
	if d.inspectors[f] == nil {
		d.inspectors[f] = f.Inspector()
	}
	inspector, middle := d.inspectors[f], z.span.Mid()
	values, slopes, bends := inspector.Derivatives(z.span)
	if !bends.Bounded() && z.span.Lo < 0 && z.span.Hi > 0 { // each side of a kink at 0 has one slope of min and of max
		_, left, _ := inspector.Derivatives(interval.Interval{Lo: z.span.Lo})
		_, right, _ := inspector.Derivatives(interval.Interval{Hi: z.span.Hi})
		slopes = left.Hull(right)
	}
	value.set(values)
	if slope.set(slopes); z.span.Width() <= 0x1p-30*z.span.Mag() || !slopes.Bounded() {
		return
	}
	valueThere, slopeThere, _ := inspector.Derivatives(interval.Point(middle))
	offset := &d.spare
	if offset.shifted(z, middle); bends.Bounded() {
		value.set(valueThere.Add(bends.Scale(0.5).Mul(offset.span.Sqr())))
		value.add(slopeThere, offset)
		slope.set(slopeThere)
		slope.add(bends, offset)
		slope.close(slopes)
	} else {
		value.set(valueThere)
		value.add(slopes, offset)
	}
	value.close(values)
}

// gradient returns an output's derivative by each input, on the box that was entered. It is valid until the next call.
func (d *differentiator) gradient(output int) []affine {
	for i := range d.adjoints {
		d.adjoints[i].set(interval.Interval{})
	}
	d.symbols.used = d.forward
	d.seed(d.outputs[output])
	for i := len(d.adjoints) - 1; i >= 0; i-- {
		adjoint := &d.adjoints[i]
		if adjoint.close(interval.Entire()); i < d.inputs || adjoint.isZero() {
			continue
		}
		for k, argument := range d.steps[i-d.inputs].arguments {
			partials := &d.partials[i-d.inputs]
			if partials[k].isZero() {
				continue
			}
			d.sum.product(&partials[k], adjoint, &d.spare)
			d.symbols.name(&d.sum)
			for _, term := range argument.Terms {
				d.adjoints[term.Value].add(term.Factor, &d.sum)
			}
			d.accuse(adjoint, &partials[k], &partials[1-k])
		}
	}
	for i := range d.inputs {
		d.sum.product(&d.outer, &d.adjoints[i], &d.spare)
		d.adjoints[i], d.sum = d.sum, d.adjoints[i]
	}
	return d.adjoints[:d.inputs]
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
