package safety

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/parallel"
	"github.com/slant-nn/slant/internal/formula/interval"
)

// Slopes are proven of a network in real arithmetic, on every segment that lies in a set.
type Slopes struct {
	Ranges    [][]interval.Interval // of each output's derivative by each input; they may be unbounded
	Lipschitz []float64             // bounds the length of each output's gradient
	Tight     bool                  // each range is at most about a fifth wider than what was seen
}

// The aims for each end of a slope's range, as shares of the width that was seen: the first within a budget,
// the second within eight, and the last for as long as the bounds improve.
const (
	sharpSlopes, goodSlopes, fairSlopes = 0.005, 0.025, 0.05
	slopeBudget                         = 1 << 30 // about a second, in nanoseconds
)

// slopeSearch maximises, for each output, minus its slope by each input, that slope, and then the gradient's length.
type slopeSearch struct {
	*Verifier
	seen, scales []float64
	gap          float64
}

// Slopes bounds the derivatives on the points of a region that meet a case, whose conditions are on the inputs alone.
func (v *Verifier) Slopes(ctx context.Context, set Region, member []float64) (*Slopes, error) {
	const maxSlopes = 1 << 16
	if v.inputs*v.outputs > maxSlopes {
		return nil, fmt.Errorf("the network has %d slopes, and the limit is %d", v.inputs*v.outputs, maxSlopes)
	}
	t, err := tapeOf(v.stored)
	if err != nil {
		return nil, err
	}
	// An input that is held has a slope from either side.
	set.Box = slices.Clone(set.Box)
	for i, side := range set.Box {
		if side.Inner.IsPoint() {
			reach := 0x1p-50*side.Outer.Mag() + 0x1p-500
			set.Box[i].Outer = side.Outer.Add(interval.Around(0, reach))
		}
	}
	count := v.outputs * (2*v.inputs + 1)
	s := &slopeSearch{v, slices.Repeat([]float64{math.Inf(-1)}, count), make([]float64, count), sharpSlopes}
	s.learn([]*cell{{seen: s.sample(ctx, t.differentiator(), member)}})
	c := &cover{urgency: func(c *cell) float64 { return s.excess(c.bounds) - s.gap }}
	c.newBounder = func() func(*cell) { return s.bounder(ctx, t.differentiator()) }

	const maxThreadNumbers = 1 << 24
	threads := min(parallel.Threads(v.Threads), maxThreadNumbers/(5*(t.inputs+len(t.steps))*(t.symbols()+8))+1)
	budget := slopeBudget / ((1 + v.outputs) * t.work())
	review, excess := 32*cellsPerRound, math.Inf(1)
	for s.learn(c.start(ctx, []Region{set}, count, threads)); len(c.open) > 0 && ctx.Err() == nil && !c.full(); {
		halves := c.round(ctx)
		if s.learn(halves); c.visited > 8*budget {
			s.gap = fairSlopes
		} else if c.visited > budget {
			s.gap = goodSlopes
		}
		if slices.ContainsFunc(halves, (*cell).unbounded) {
			break
		}
		if v.report("slopes", c.done); c.visited > review {
			before := excess
			review, excess = 2*review, s.excess(c.bounds())
			if spent(before, excess, c.visited/(budget+1)) {
				break
			}
		}
	}
	bounds := c.bounds()
	found := &Slopes{Tight: s.excess(bounds) <= 2*fairSlopes}
	for own := range slices.Chunk(bounds, 2*v.inputs+1) {
		ranges := make([]interval.Interval, v.inputs)
		for i := range ranges {
			ranges[i] = interval.Interval{Lo: 0 - own[2*i], Hi: own[2*i+1] + 0}
		}
		found.Ranges, found.Lipschitz = append(found.Ranges, ranges), append(found.Lipschitz, own[2*v.inputs])
	}
	return found, nil
}

// work is about how many nanoseconds one pass takes. On a small box most ReLUs need no symbol.
func (t *tape) work() int {
	curved := 0
	for _, s := range t.steps {
		if s.function != nil || len(s.arguments) == 2 {
			curved++
		}
	}
	return 1 + 150*len(t.steps) + 450*curved + t.weights*(1+min(2*curved+len(t.steps)/8, t.symbols())/32)
}

// spent reports whether to stop, given the excess before and after the work was doubled, and the budgets that it took.
func spent(before, excess float64, budgets int) bool {
	gain := excess / before
	if !(gain < 0.95) { // where kinks of different layers cross, no split helps
		return excess < fairSlopes || budgets >= 2
	}
	// Later on it must be possible to come close within ten times the work.
	return budgets >= 8 && (excess < 1.5*fairSlopes || excess*gain*gain*gain > 4*fairSlopes)
}

// unbounded reports whether a cell has no bound on its slopes, though it is too small to be worth splitting.
func (c *cell) unbounded() bool {
	for i := range c.box {
		if _, divisible := c.box[i].Split(); divisible && c.width(i) > 0x1p-60 && !c.region.Box[i].Inner.IsPoint() {
			return false
		}
	}
	return slices.Contains(c.bounds, math.Inf(1))
}

// bounder returns that of one goroutine.
func (s *slopeSearch) bounder(ctx context.Context, d *differentiator) func(*cell) {
	where, spans := conditions{inputs: s.inputs}, make([]interval.Interval, s.inputs+s.outputs)
	fails := func(c Condition) bool {
		value, fault := where.over(&c, spans)
		return fault == nil && value.Lo > 0
	}
	return func(c *cell) {
		copy(spans, c.box)
		if !slices.ContainsFunc(c.region.Cases, func(all []Condition) bool { return !slices.ContainsFunc(all, fails) }) {
			c.bounds = slices.Repeat([]float64{math.Inf(-1)}, len(c.bounds))
			return
		}
		inside, _ := where.meets(c.region.Cases, spans)
		at, furthest, entered := make([]float64, s.inputs), s.gap, d.enter(ctx, c.box)
		for i, side := range c.box { // off any kink that lies at a round number
			_, share := math.Modf(float64(i+1) * math.Phi)
			at[i] = side.Along(share)
		}
		for output := 0; output < s.outputs && entered && ctx.Err() == nil; output++ {
			gradient, first := d.gradient(output), output*(2*s.inputs+1)
			for k, quantity := range quantities(gradient) {
				c.bounds[first+k] = min(c.bounds[first+k], quantity.Hi)
				if excess := s.excessOf(first+k, quantity.Hi); excess > furthest && k < 2*s.inputs {
					furthest = excess
					toCorner(at, c.box, float64(k%2*2-1), &gradient[k/2])
				}
			}
		}
		c.choose(func(i int) float64 {
			if !entered || inside < 0 {
				return 0
			}
			return d.blame[i]
		})
		if math.Ilogb(c.share)%3 != 0 { // a point costs nearly as much as a box
			return
		}
		interval.AppendPoints(spans[:0], at)
		if member, _ := where.meets(c.region.Cases, spans); member >= 0 && s.excess(c.bounds) > s.gap {
			c.seen = s.sample(ctx, d, at)
		}
	}
}

// toCorner moves a point near the corner of a box at which sign·value seems greatest.
func toCorner(at []float64, box []interval.Interval, sign float64, value *affine) {
	for i, c := range value.c[1:min(len(value.c), 1+len(at))] {
		if c != 0 {
			at[i] = box[i].Along(0.5 + math.Copysign(0.499, sign*c))
		}
	}
}

func quantities(gradient []affine) (all []interval.Interval) {
	var squares interval.Interval
	for _, slope := range gradient {
		all, squares = append(all, slope.span.Neg(), slope.span), squares.Add(slope.span.Sqr())
	}
	return append(all, interval.Sqrt(squares))
}

// sample returns values that the quantities reach at a point, or nil.
func (s *slopeSearch) sample(ctx context.Context, d *differentiator, at []float64) (seen []float64) {
	for output := 0; output < s.outputs && (output > 0 || d.enter(ctx, interval.AppendPoints(nil, at))); output++ {
		for _, quantity := range quantities(d.gradient(output)) {
			seen = append(seen, quantity.Lo)
		}
	}
	return seen
}

// learn takes in what was seen, and sets the scale on which each bound is judged.
func (s *slopeSearch) learn(cells []*cell) {
	for _, c := range cells {
		raise(s.seen, c.seen)
	}
	stride := 2*s.inputs + 1
	for k, seen := range s.seen {
		own := k % stride
		length := s.seen[k-own+stride-1]
		if s.scales[k] = 2 * length; own < stride-1 {
			s.scales[k] = max(seen+s.seen[k-own+(own^1)], 0x1p-30*length)
		}
	}
}

// excess is how far the loosest bound lies from what was seen, on its scale.
func (s *slopeSearch) excess(bounds []float64) (excess float64) {
	for k, bound := range bounds {
		excess = max(excess, s.excessOf(k, bound))
	}
	return excess
}

func (s *slopeSearch) excessOf(k int, bound float64) float64 {
	if bound <= s.seen[k]+0x1p-400 {
		return 0
	}
	excess := (bound - s.seen[k]) / s.scales[k]
	if !(excess > 0 && excess <= math.MaxFloat64) {
		return math.MaxFloat64
	}
	if s.seen[k] <= 0 && bound > 0x1p-30*s.scales[k] { // a slope that seems to keep its sign is worth proving so
		return excess + fairSlopes
	}
	return excess
}
