package fixedpoint

import (
	"math"
	"math/bits"
	"slices"
)

// layout is how a curve finds its piece, and scales the distance into it.
type layout uint8

const (
	scaled layout = iota // uneven pieces, each with a shift of its own
	uneven               // uneven pieces with one shift
	even                 // pieces of 2^shift points
	nodes                // those, as straight lines that share their ends
)

// style is how a curve is laid out. A piece from x₀ with the shift w gives Σ c[k]·((x - x₀)/2^w)^k / 2^guard,
// by Horner's rule, with every quotient rounded down.
type style struct {
	layout layout
	degree int
	guard  int  // bits below the result's
	shift  int  // for scaled pieces, what is added to the bits of the length
	keep   int  // the distance drops its low bits, so that the shift after a product is at most this
	limit  int  // a place in limits
	grain  int  // uneven pieces start at multiples of 2^grain
	wide   bool // products have 64 bits
}

// limits are sizes for the top coefficient and the others but the constant, which keep their tables narrow.
var limits = [...][2]float64{
	{math.MaxInt32, math.MaxInt32}, {65535, 65535}, {32767, 32767}, {255, 65535}, {127, 32767}, {255, 255}, {127, 127},
	{32767, math.MaxInt32},
}

type piece struct {
	first, last int64
	shift       int
	c           [mostDegree + 1]int64
}

// shifts returns those before and after a product.
func (s *style) shifts(p *piece) (before, after int) {
	return max(p.shift-s.keep, 0), min(p.shift, s.keep)
}

// rise is the piece's value at x, without its constant and with the guard bits.
func (s *style) rise(p *piece, x int64) (sum int64) {
	before, after := s.shifts(p)
	t := (x - p.first) >> before
	for k := s.degree; k > 0; k-- {
		sum = (sum + p.c[k]) * t >> after
	}
	return sum
}

func (s *style) value(p *piece, x int64) int64 { return (s.rise(p, x) + p.c[0]) >> s.guard }

// ball is rise as the prover sees it on a cell, where each rounding may lose all that it can.
func (s *style) ball(p *piece, x int64) (centre, radius float64) {
	before, after := s.shifts(p)
	unit, share := 1/float64(int64(1)<<before), 1/float64(int64(1)<<after)
	blur, loss := (1-unit)/2*share, (1-share)/2
	t := float64(x-p.first)*unit*share - blur
	for k := s.degree; k > 0; k-- {
		if centre += float64(p.c[k]); centre != 0 || radius != 0 {
			centre, radius = centre*t-loss, radius*(math.Abs(t)+blur)+math.Abs(centre)*blur+loss
		}
	}
	return centre, radius
}

// overflows reports whether plain ranges leave it open that a product or a sum does, but for the last sum.
func (s *style) overflows(p *piece) bool {
	before, after := s.shifts(p)
	most, low, high := float64(math.MaxInt32), 0.0, 0.0
	if s.wide {
		most = 0x1p62
	}
	t, share := float64((p.last-p.first)>>before), 1/float64(int64(1)<<after)
	for k := s.degree; k > 0; k-- {
		low, high = low+float64(p.c[k]), high+float64(p.c[k])
		if size := max(-low, high); size*t > most || size*max(1, t*share) >= math.MaxInt32 {
			return true
		}
		low, high = math.Floor(min(low*t*share, 0)), max(high*t*share, 0)
	}
	return false
}

// fitter fits pieces to a band.
type fitter struct {
	*band
	style
	thorough bool // it checks every point if it can, and otherwise a sample
	work     *int // counts the fits

	places  []int64
	samples []sample
}

// lobatto has places in [0, 1] that crowd at its ends, where a polynomial's error swings fastest.
var lobatto = [...]float64{0, .01, .04, .085, .146, .2, .25, .31, .4, .5, .6, .69, .75, .8, .854, .915, .96, .99, 1}

// fit returns a piece for some points, if it finds one. A monotone curve gives the piece before.
func (f *fitter) fit(first, last int64, before *piece) (p piece, ok bool) {
	*f.work++
	if f.sample(first, last); len(f.samples) == 0 { // any result will do
		f.samples = append(f.samples, sample{room: 1})
	}
	p = piece{first: first, last: last, shift: f.shift}
	if f.layout == scaled {
		p.shift = min(max(bits.Len64(uint64(last-first))+f.shift, 0), 31)
	}
	for degree := f.degree; degree >= 0; degree-- {
		if f.round(&p, minimax(f.samples, degree)) {
			ok = f.place(&p, before)
			break
		}
	}
	return p, ok
}

// sample takes every point of a short piece with its whole bounds, and some of a long one with what is sure of any point.
func (f *fitter) sample(first, last int64) {
	const short, mostMarks, boundless = 24, 12, 1 << 30
	f.places, f.samples = f.places[:0], f.samples[:0]
	if last-first < short {
		for x := first; x <= last; x++ {
			f.places = append(f.places, x)
		}
	} else {
		for _, s := range lobatto {
			f.places = append(f.places, first+int64(s*float64(last-first)+0.5))
		}
		for marks, stride := f.marksIn(first, last, mostMarks); len(marks) > 0; marks = marks[min(stride, len(marks)):] {
			f.places = append(f.places, marks[0])
		}
		slices.Sort(f.places)
	}
	for _, x := range slices.Compact(f.places) {
		low, high := f.at(x)
		room := max((high-low-1)/2, 0.1)
		if last-first < short || low == high {
			low, high = math.Ceil(low), math.Floor(high)
			room = max(high-low+1, 1) / 2
		}
		if room < boundless {
			f.samples = append(f.samples, sample{float64(x-first) / float64(max(last-first, 1)), (low + high) / 2, room})
		}
	}
}

// round gives a piece the whole coefficients, but for the constant, of a polynomial on [0, 1], unless they overflow.
func (f *fitter) round(p *piece, exact polynomial) bool {
	const mostCuts = 3
	for cuts := 0; ; cuts++ {
		q, reach := exact, float64(max(p.last-p.first, 1))/float64(int64(1)<<p.shift)
		for k := f.degree; k > 0; k-- {
			unit, limit := 1/float64(int64(1)<<f.guard), limits[f.limit][min(f.degree-k, 1)]
			for range k {
				unit *= reach
			}
			c := min(max(math.Round(q[k]/unit), -limit), limit)
			if f.degree == 1 && c*float64(f.Sign) < 0 || math.IsNaN(c) {
				c = 0
			}
			p.c[k] = int64(c)
			q.set(k, c*unit)
		}
		if !f.overflows(p) {
			return true
		}
		if f.layout != scaled || p.shift == 0 || cuts == mostCuts {
			return false
		}
		p.shift--
	}
}

// place gives a piece a constant that keeps it in the band, if there is one.
func (f *fitter) place(p *piece, before *piece) bool {
	const glance, look = 48, 2048
	low, high := f.constants(p, glance)
	if f.thorough && low <= high && p.last-p.first >= glance {
		points := int64(look)
		if f.list != nil {
			points = mostListed
		}
		lower, upper := f.constants(p, points)
		low, high = max(low, lower), min(high, upper)
	}
	if before != nil && f.Sign > 0 {
		low = max(low, f.value(before, before.last)<<f.guard)
	} else if before != nil && f.Sign < 0 {
		high = min(high, (f.value(before, before.last)+1)<<f.guard-1)
	}
	if p.c[0] = (low + high) >> 1; low > high {
		return false
	}
	if f.Sign == 0 || f.degree < 2 {
		return true
	}
	stride := int64(1)
	if !f.thorough {
		stride += (p.last - p.first) / glance
	}
	for x := p.first; x < p.last; x += stride {
		if f.Sign*(f.value(p, x+1)-f.value(p, x)) < 0 {
			return false
		}
	}
	return true
}

// constants returns the range of those that keep a piece in the band at about so many points, and at its marks.
func (f *fitter) constants(p *piece, points int64) (least, most int64) {
	const longestTried, usualCaution = 2048, 0.002
	low, high, scale := float64(math.MinInt32), float64(math.MaxInt32), float64(int64(1)<<f.guard)
	// Where only some points are seen, a piece must not rest on how each of them happens to round.
	wary := f.degree > 0 && p.last-p.first >= longestTried && f.list == nil
	visit := func(x int64) {
		lower, upper := f.at(x)
		var rise float64
		if wary && lower != upper {
			var radius float64
			rise, radius = f.ball(p, x)
			radius += min(upper-lower, 0x1p24) * scale * (usualCaution + f.caution)
			lower, upper = lower*scale+scale-1+radius, upper*scale-radius
		} else {
			rise = float64(f.rise(p, x))
			lower, upper = math.Ceil(lower)*scale, math.Floor(upper)*scale+scale-1
		}
		if lower = max(lower, math.MinInt32) - rise; lower > low {
			low = lower
		}
		if upper = min(upper, math.MaxInt32) - rise; upper < high {
			high = upper
		}
	}
	visit(p.last)
	for x, stride := p.first, (p.last-p.first)/points|1; x < p.last && low <= high; x += stride {
		visit(x)
	}
	for marks, stride := f.marksIn(p.first, p.last, int(points)); len(marks) > 0 && low <= high; {
		visit(marks[0])
		marks = marks[min(stride, len(marks)):]
	}
	return int64(math.Ceil(low)), int64(math.Floor(high))
}
