package safety

import (
	"math"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
)

// curve fits lines to a function of one input and to its slope. Use one per goroutine.
type curve struct {
	*formula.Inspector
	fits map[interval.Interval]fit
}

// fit holds on an interval, if the function is smooth there.
type fit struct {
	smooth       bool
	middle       float64
	value, slope band
}

// band says that a function of z lies in span, and in rest + rate·(z - middle).
type band struct {
	rate       float64
	rest, span interval.Interval
}

// around returns a fit on a slightly wider interval, which many units and boxes share.
func (c *curve) around(z interval.Interval) fit {
	const maxFits = 1 << 16
	step := math.Ldexp(1, math.Ilogb(z.Width())-4)
	wider := interval.Interval{Lo: math.Floor(z.Lo/step) * step, Hi: math.Ceil(z.Hi/step) * step}
	if !(wider.Lo <= z.Lo && z.Hi <= wider.Hi && wider.Bounded()) {
		return fit{}
	}
	found, known := c.fits[wider]
	if !known {
		if len(c.fits) == maxFits {
			clear(c.fits)
		}
		found = c.fit(wider)
		c.fits[wider] = found
	}
	return found
}

// fit takes the chords, and bounds what they leave piece by piece, by the mean value theorem.
func (c *curve) fit(z interval.Interval) fit {
	const pieces = 8
	firstValue, firstSlope, _ := c.Derivatives(interval.Point(z.Lo))
	lastValue, lastSlope, _ := c.Derivatives(interval.Point(z.Hi))
	chord := func(first, last interval.Interval) band {
		none := interval.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}
		return band{(last.Mid() - first.Mid()) / z.Width(), none, none}
	}
	f := fit{true, z.Mid(), chord(firstValue, lastValue), chord(firstSlope, lastSlope)}
	piece := interval.Point(z.Lo)
	for k := 1; k <= pieces; k++ {
		if piece = (interval.Interval{Lo: piece.Hi, Hi: z.Hi}); k < pieces {
			piece.Hi = min(piece.Lo+z.Width()/pieces, z.Hi)
		}
		centre := piece.Mid()
		values, slopes, bends := c.Derivatives(piece)
		value, slope, _ := c.Derivatives(interval.Point(centre))
		if !slopes.Bounded() || !bends.Bounded() || !allFinite([]float64{f.value.rate, f.slope.rate}) {
			return fit{}
		}
		offset, place := piece.Shift(-centre), interval.Point(centre).Shift(-f.middle)
		slopes = slopes.Meet(slope.Add(bends.Mul(offset)))
		f.value.cover(values.Meet(value.Add(slopes.Mul(offset))), value, slopes, offset, place)
		f.slope.cover(slopes, slope, bends, offset, place)
	}
	return f
}

// cover widens a band for a piece, given the function's range, its value at the centre, and its derivative.
func (b *band) cover(span, there, derivative, offset, place interval.Interval) {
	b.span = b.span.Hull(span)
	b.rest = b.rest.Hull(there.Sub(place.Scale(b.rate)).Add(derivative.Shift(-b.rate).Mul(offset)))
}

// along makes a the closed value of a band, given z - middle.
func (a *affine) along(b *band, offset *affine) {
	a.set(b.rest)
	a.add(interval.Point(b.rate), offset)
	a.close(b.span)
}
