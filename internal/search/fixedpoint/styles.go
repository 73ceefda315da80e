package fixedpoint

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
)

const (
	mostFolds = 3
	// mostBytes limits a curve.
	mostBytes = 1 << 21
	// fitBudget is the count of fits after which no style is varied any more.
	fitBudget = 200_000
)

// contest tries styles on a tube.
type contest struct {
	bands  []*band // the tube's own, and then after each fold
	folds  []fold
	work   int
	budget int
	tried  map[entry]*Curve
	curves []*Curve // those that cover the band, by a glance at each piece
	bar    float64  // the least of their prices, or else the most that is worth paying
}

type entry struct {
	folds int
	style
}

// FitCurve returns the cheapest curve that it finds in a tube, or nil.
func FitCurve(ctx context.Context, tube Tube) *Curve {
	c := &contest{budget: fitBudget}
	if tube.Hasty {
		c.budget /= 16
	}
	for b := newBand(ctx, tube, mostListed); b != nil; {
		c.bands = append(c.bands, b)
		f, found := bestFold(b)
		if !found || len(c.folds) == mostFolds {
			break
		}
		c.folds, b = append(c.folds, f), b.folded(ctx, f)
	}
	// Small curves are quick to rule out, and the first that fits cuts short the work on all others.
	for bar := 512.0; c.bands != nil && bar <= mostBytes && ctx.Err() == nil; bar *= 8 {
		c.bar, c.tried, c.curves = bar, map[entry]*Curve{}, nil
		c.search(ctx)
		if best := c.confirmed(ctx, 2*bar); best != nil {
			return best
		}
	}
	return nil
}

// again fits a curve's style to a tube that has changed a little.
func (c *Curve) again(ctx context.Context, tube Tube) *Curve {
	b := newBand(ctx, tube, mostListed)
	for _, f := range c.folds {
		if b != nil {
			b = b.folded(ctx, f)
		}
	}
	if b != nil {
		f := fitter{band: b, style: c.style, thorough: true, work: new(int)}
		if curve := f.curve(ctx, tube.Range, c.folds, 1.5*c.price); curve != nil {
			return curve
		}
	}
	return FitCurve(ctx, tube)
}

// curve covers the band, unless the price would be far above a bar.
func (f *fitter) curve(ctx context.Context, whole integer.Range, folds []fold, bar float64) *Curve {
	const leastCode = 40
	perPiece := [...]int{scaled: 3 + 3*f.degree/2, uneven: 2 + 3*f.degree/2, even: 1 + f.degree, nodes: 1}[f.layout]
	c := &Curve{style: f.style, folds: folds, sure: f.thorough, pieces: f.cover(ctx, max(1, int(bar-leastCode)/perPiece))}
	if c.pieces == nil {
		return nil
	}
	b := NewBuilder(integer.Input{Range: whole})
	c.price = Price(b.Program("", integer.Output{Value: c.Emit(b, b.Load(0))}))
	c.price += float64(len(folds)+f.degree) / 1024 // the plainer of two styles that come to the same
	return c
}

func (c *contest) try(ctx context.Context, e entry) *Curve {
	curve, known := c.tried[e]
	if known || ctx.Err() != nil || e.guard < 0 || e.guard > 24 || e.layout != scaled && (e.shift < 0 || e.shift > 30) {
		return curve
	}
	f := fitter{band: c.bands[e.folds], style: e.style, work: &c.work}
	curve = f.curve(ctx, c.bands[0].Range, c.folds[:e.folds], 1.3*c.bar)
	// A glance is too kind to a style that only just fits, so a contender gets a full look where that is quick.
	if curve != nil && curve.price < 1.1*c.bar && f.High-f.Low < quickToList && !f.Hasty {
		f.thorough = true
		curve = f.curve(ctx, c.bands[0].Range, c.folds[:e.folds], 1.3*c.bar)
	}
	if curve != nil {
		c.curves, c.bar = append(c.curves, curve), min(c.bar, curve.price)
	}
	c.tried[e] = curve
	return curve
}

func cheaper(a, b *Curve) *Curve {
	if a == nil || b != nil && b.price < a.price {
		return b
	}
	return a
}

func byPrice(a, b *Curve) int { return cmp.Compare(a.price, b.price) }

// search starts from a few styles of each kind, and improves the promising ones.
func (c *contest) search(ctx context.Context) {
	var leaders []*Curve
	for _, layout := range []layout{scaled, even, nodes, uneven} {
		for folds, b := range slices.Backward(c.bands) {
			for _, degree := range []int{2, 3, 1, 0} {
				for _, wide := range []bool{false, true} {
					if wide && (!b.Wide || degree == 0) || layout == nodes && degree != 1 || layout == scaled && degree == 0 ||
						degree > 1 && b.Sign != 0 && b.list == nil { // only lines are plainly monotone
						continue
					}
					kind := style{layout: layout, degree: degree, keep: 31, wide: wide}
					if leader := c.start(ctx, entry{folds, kind}); leader != nil {
						leaders = append(leaders, leader)
					}
				}
			}
		}
	}
	slices.SortStableFunc(leaders, byPrice)
	for i, leader := range leaders {
		if i == 0 { // the best is worth some work, whatever the rest took
			c.budget = max(c.budget, c.work*5/4)
		}
		if i == 0 || leader.price < 1.4*c.bar {
			c.improve(ctx, leader)
		}
	}
}

// start returns the best of the likeliest styles of a kind.
func (c *contest) start(ctx context.Context, e entry) (best *Curve) {
	b := c.bands[e.folds]
	length := bits.Len64(uint64(b.High - b.Low))
	low, high := b.at((b.Low + b.High) / 2)
	guards, keeps := []int{0}, []int{31}
	if guard := 4 - math.Ilogb(max(high-low-1, 0.5)); e.degree > 0 && guard > 0 {
		guards = []int{guard, 0}
	}
	if length > 16 && e.degree > 0 && !e.wide {
		keeps = append(keeps, 14)
	}
	for _, e.guard = range guards {
		for _, e.keep = range keeps {
			switch {
			case e.layout == scaled || e.layout == uneven && e.degree == 0:
				best = cheaper(best, c.try(ctx, e))
			case e.layout == uneven && !b.Hasty:
				for e.shift = min(length, 30); e.shift > -3 && c.work < c.budget; e.shift -= 3 {
					best = cheaper(best, c.try(ctx, entry{e.folds, e.withShift(max(e.shift, 0))}))
				}
			case e.layout >= even:
				var first *Curve
				for e.shift = min(length, 30); e.shift >= min(e.degree, 1) && first == nil; e.shift-- {
					first = c.try(ctx, e)
				}
				best = cheaper(best, first)
			}
		}
	}
	return best
}

func (s style) withShift(shift int) style {
	s.shift = shift
	return s
}

// improve moves to a cheaper neighbour while there is one.
func (c *contest) improve(ctx context.Context, curve *Curve) {
	for last := (*Curve)(nil); curve != last; {
		last = curve
		for _, s := range neighbours(curve.style, c.bands[len(curve.folds)]) {
			if c.work < c.budget {
				curve = cheaper(curve, c.try(ctx, entry{len(curve.folds), s}))
			}
		}
	}
}

func neighbours(s style, b *band) (near []style) {
	vary := func(change func(*style)) {
		near = append(near, s)
		change(&near[len(near)-1])
	}
	length := bits.Len64(uint64(b.High - b.Low))
	for _, kept := range []int{8, 16, length} {
		if s.layout < even && length >= kept {
			vary(func(s *style) { s.grain = length - kept })
		}
	}
	if s.degree == 0 {
		return near
	}
	for _, by := range []int{-1, 1, -2, 2} {
		vary(func(s *style) { s.guard += by })
		vary(func(s *style) { s.shift += by })
		vary(func(s *style) { s.guard, s.shift = s.guard+by, s.shift-by })
		if s.keep < length {
			vary(func(s *style) { s.keep = max(s.keep+by, 1) })
		}
	}
	for limit := range limits {
		vary(func(s *style) { s.limit = limit })
	}
	for _, keep := range []int{31, 16, 12, 8} {
		if keep == 31 || keep < length && !s.wide {
			vary(func(s *style) { s.keep = keep })
		}
	}
	return near
}

// confirmed fits the cheapest styles again, thoroughly. That seldom lowers a price.
func (c *contest) confirmed(ctx context.Context, bar float64) (best *Curve) {
	const mostOfKind = 4
	slices.SortStableFunc(c.curves, byPrice)
	kinds := map[entry]int{}
	for _, curve := range c.curves {
		if best != nil && (curve.price >= 0.99*best.price || c.bands[0].Hasty) {
			break
		}
		kind := entry{len(curve.folds), style{layout: curve.layout, degree: curve.degree}}
		if kinds[kind]++; kinds[kind] > mostOfKind {
			continue
		}
		f := fitter{band: c.bands[len(curve.folds)], style: curve.style, thorough: true, work: &c.work}
		if !curve.sure {
			curve = f.curve(ctx, c.bands[0].Range, curve.folds, bar)
		}
		if best = cheaper(best, curve); best != nil {
			bar = best.price
		}
	}
	return best
}
