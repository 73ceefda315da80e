package prover

import (
	"cmp"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
)

// local is the error on a box: smooth + Σ weight·relu(sum), at the points where every cut is at most 0.
// Keeping the kinks apart, and not in the remainder, makes the bound second order across them.
type local struct {
	smooth   taylor.Model
	target   taylor.Model // kept for a relative tolerance only
	terms    []term
	rounding float64

	// Only a sketch has a spread. The error, as computed, is then within spread + rounding of the above.
	spread   taylor.Model
	sketched bool

	kinkedTarget bool // some terms are the target's, and the network's may cancel them
}

// term is a ReLU that switches inside the box or, with no weight, a condition whose edge crosses it.
type term struct {
	taylor.Model
	weight float64
}

func (t *term) isCut() bool { return t.weight == 0 }

// spare returns a model to fill, of at most some degree, just past the terms.
func (l *local) spare(space *taylor.Space, degree int) *taylor.Model {
	l.terms = slices.Grow(l.terms, 1)
	next := &l.terms[:len(l.terms)+1][len(l.terms)]
	space.Reserve(&next.Model, degree)
	return &next.Model
}

// add admits a copy of a model.
func (l *local) add(space *taylor.Space, m *taylor.Model, weight float64) bool {
	space.Copy(l.spare(space, m.Deg), m)
	return l.admit(space, weight)
}

// numbers is about how much memory the terms take.
func (l *local) numbers(space *taylor.Space) int {
	if len(l.terms) == 0 {
		return 0
	}
	return len(l.terms) * (space.Terms(l.terms[len(l.terms)-1].Deg) + modelOverhead)
}

// admit takes in the model from spare. It reports false for a condition that no point of the box meets.
func (l *local) admit(space *taylor.Space, weight float64) bool {
	terms := l.terms[:len(l.terms)+1]
	next := &terms[len(l.terms)]
	switch next.weight = weight; {
	case next.Range.Hi <= 0:
	case next.isCut() && next.Range.Lo > 0:
		return false
	case !next.isCut() && next.Range.Lo >= 0:
		space.Accumulate(&l.smooth, weight, &next.Model)
	default:
		l.terms = terms
	}
	return true
}

// restrict makes l the parent's error on a part of one side. It reports false if that part misses the set.
func (l *local) restrict(space *taylor.Space, parent *local, input int, side, part interval.Interval, relative bool) bool {
	l.terms, l.rounding, l.kinkedTarget = l.terms[:0], parent.rounding, parent.kinkedTarget
	space.Restrict(&l.smooth, &parent.smooth, input, side, part)
	l.spread.Constant(interval.Interval{})
	if l.sketched = parent.sketched; l.sketched {
		space.Restrict(&l.spread, &parent.spread, input, side, part)
	}
	if relative {
		space.Restrict(&l.target, &parent.target, input, side, part)
	}
	for i := range parent.terms {
		space.Restrict(l.spare(space, parent.terms[i].Deg), &parent.terms[i].Model, input, side, part)
		if !l.admit(space, parent.terms[i].weight) {
			return false
		}
	}
	space.Confine(&l.smooth, l.smooth.Range)
	return true
}

// patience is how many times the usual blur is let stand before evaluating afresh.
func (l *local) patience() float64 {
	if l.sketched {
		return 3
	}
	return 1
}

// blur is the part of a bound that splitting the models cannot remove.
func (l *local) blur() float64 {
	blur := l.smooth.Rem + max(l.spread.Range.Hi, 0)
	for i := range l.terms {
		if t := &l.terms[i]; !t.isCut() {
			blur += math.Abs(t.weight) * t.Rem
		}
	}
	return blur
}

// edge reports whether the set's edge may cross the box, and whether the models are too blurred to place it.
func (l *local) edge() (crosses, blurred bool) {
	for i := range l.terms {
		if t := &l.terms[i]; t.isCut() {
			crosses, blurred = true, blurred || t.Rem >= t.Range.Width()/16
		}
	}
	return crosses, blurred
}

// estimate returns about the error at t, and whether t seems to lie in the set.
func (l *local) estimate(space *taylor.Space, t []float64) (value float64, inside bool) {
	value, inside = space.Estimate(&l.smooth, t), true
	for i := range l.terms {
		sum := space.Estimate(&l.terms[i].Model, t)
		value += l.terms[i].weight * max(sum, 0)
		inside = inside && !(l.terms[i].isCut() && sum > 0)
	}
	return value, inside
}

// pullInside writes to near a place that seems to lie in the set, on the way from t to the corner
// that is deepest in it. Peaks on the set's edge are found from outside, where they prove nothing.
func (l *local) pullInside(space *taylor.Space, t, near []float64) (value float64, inside bool) {
	moveTo := func(share float64) (float64, bool) {
		for v := range near {
			outward := 0.0
			for i := range l.terms {
				if cut := &l.terms[i]; cut.isCut() {
					slope, _ := space.Along(&cut.Model, v)
					outward += slope / cut.Range.Width()
				}
			}
			if near[v] = t[v]; outward != 0 {
				near[v] += share * (math.Copysign(1, -outward) - t[v])
			}
		}
		return l.estimate(space, near)
	}
	for share := 1.0 / 16; share <= 1 && !inside; share *= 2 {
		value, inside = moveTo(share)
	}
	return value, inside
}

// climber bounds a local error from above.
//
// A term that bends upward, a·relu(z) with a > 0, is the larger of 0 and a·z: both cases are tried.
// One that bends downward is at most μ·z for any μ from a to 0, and a cut z ≤ 0 may add μ·z for any μ ≤ 0.
// Any such μ is sound, so they are chosen by plain floating point.
type climber struct {
	space              *taylor.Space
	base, phase, chord taylor.Model
	upward, downward   []*term
	multipliers        []float64
	slopes, bends, t   []float64
	halvings           int // in the search for a multiplier
}

const (
	maxCases      = 3 // upward terms that are tried both ways; the others are bounded by their chords
	maxMultiplied = 6 // downward terms whose multipliers are worth tuning
)

func newClimber(space *taylor.Space, inputs int) *climber {
	return &climber{
		space: space, base: space.New(), phase: space.New(), chord: space.New(),
		slopes: make([]float64, inputs), bends: make([]float64, inputs), t: make([]float64, inputs),
	}
}

// peak bounds sign·error + share·target, and writes to at a place near its maximum.
// It takes less care where the bound is already at most goal.
func (c *climber) peak(l *local, sign, share, goal float64, at []float64) float64 {
	if c.halvings = 12; l.kinkedTarget {
		c.halvings = 53
	}
	c.base.Constant(interval.Interval{})
	c.space.Accumulate(&c.base, sign, &l.smooth)
	c.space.Accumulate(&c.base, share, &l.target)
	if l.sketched {
		c.space.Accumulate(&c.base, 1, &l.spread)
	}
	c.upward, c.downward = c.upward[:0], c.downward[:0]
	for i := range l.terms {
		if t := &l.terms[i]; sign*t.weight > 0 {
			c.upward = append(c.upward, t)
		} else {
			c.downward = append(c.downward, t)
		}
	}
	if len(c.upward) > maxCases {
		slices.SortStableFunc(c.upward, func(a, b *term) int { return cmp.Compare(b.height(), a.height()) })
		for _, t := range c.upward[maxCases:] {
			c.space.ReLU(&c.chord, &t.Model)
			c.space.Accumulate(&c.base, sign*t.weight, &c.chord)
		}
		c.upward = c.upward[:maxCases]
	}
	highest := math.Inf(-1)
	for on := range 1 << len(c.upward) {
		bound := c.peakOfCase(on, sign, false)
		if bound > max(goal, highest) && len(c.downward) > 0 && len(c.downward) <= maxMultiplied {
			bound = min(bound, c.peakOfCase(on, sign, true))
		}
		if bound >= highest {
			highest = bound
			copy(at, c.t)
		}
	}
	return highest
}

// height is about how far the term is from its chord.
func (t *term) height() float64 { return math.Abs(t.weight) * min(t.Range.Hi, -t.Range.Lo) }

// peakOfCase takes the upward terms whose bits are set as on, and the others as off.
func (c *climber) peakOfCase(on int, sign float64, tune bool) float64 {
	c.space.Copy(&c.phase, &c.base)
	for i, t := range c.upward {
		if on>>i&1 == 1 {
			c.space.Accumulate(&c.phase, sign*t.weight, &t.Model)
		}
	}
	c.multipliers = c.multipliers[:0]
	for _, t := range c.downward {
		multiplier := 0.0
		if t.C[0] > 0 {
			multiplier = sign * t.weight
		}
		c.multipliers = append(c.multipliers, multiplier)
	}
	if tune {
		c.tune(sign)
	}
	for i, t := range c.downward {
		c.space.Accumulate(&c.phase, c.multipliers[i], &t.Model)
	}
	return c.space.Peak(&c.phase, c.t)
}

// tune lowers the peak of the parabolas, which is convex in each multiplier, by bisecting on one after another.
func (c *climber) tune(sign float64) {
	for v := range c.slopes {
		c.slopes[v], c.bends[v] = c.space.Along(&c.phase, v)
	}
	for i, t := range c.downward {
		c.shift(t, c.multipliers[i])
	}
	for range min(len(c.downward), 2) {
		for i, t := range c.downward {
			c.shift(t, -c.multipliers[i])
			low, high := c.lowest(t, sign), 0.0
			for range c.halvings {
				if middle := low/2 + high/2; c.sumAtPeak(t, middle) > 0 {
					high = middle
				} else {
					low = middle
				}
			}
			c.multipliers[i] = high
			c.shift(t, high)
		}
	}
}

// lowest is the end of a multiplier's range: for a cut, where its slope outweighs the error's.
func (c *climber) lowest(t *term, sign float64) float64 {
	if !t.isCut() {
		return sign * t.weight
	}
	var own, other float64
	for v, slope := range c.slopes {
		along, _ := c.space.Along(&t.Model, v)
		own, other = own+math.Abs(along), other+math.Abs(slope)+2*math.Abs(c.bends[v])
	}
	if ratio := 2 * other / own; ratio <= math.MaxFloat64 {
		return -ratio
	}
	return 0
}

func (c *climber) shift(t *term, multiplier float64) {
	for v := range c.slopes {
		along, _ := c.space.Along(&t.Model, v)
		c.slopes[v] += multiplier * along
	}
}

func (c *climber) sumAtPeak(t *term, multiplier float64) float64 {
	sum := t.C[0]
	for v, slope := range c.slopes {
		along, _ := c.space.Along(&t.Model, v)
		at, _ := taylor.Vertex(slope+multiplier*along, c.bends[v])
		sum += along * at
	}
	return sum
}
