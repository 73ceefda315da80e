package safety

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/property"
	"github.com/slant-nn/slant/internal/prove/linear"
)

// End is one end of an output's range.
type End struct {
	Bound float64 // is proven, and may be infinite
	At    []float64
	Value float64 // the furthest that was seen, in real arithmetic
}

// stage is an aim for each end of a range, as a share of the width that was seen. The early ones leave a fair
// bound if time runs out, and the brief ones at the end make a range sharp where that is cheap.
type stage struct {
	gap   float64
	brief bool
}

var stages = [...]stage{
	{4, true}, {0.5, true}, {0.5, false}, {0.05, false}, {0.004, false}, {0.004, true}, {2e-4, true}, {1e-7, true},
}

// Ranges returns the low and the high end of each output, on the points of a region that meet a case, of which one
// is given. It reports whether it had time to bring them within 1% of what was seen, rounding apart.
func (v *Verifier) Ranges(ctx context.Context, set Region, member []float64) (ranges [][2]End, finished bool) {
	ends, first := make([]extreme, 2*v.outputs), v.firstBounds(&set)
	for i := range ends {
		e := &ends[i]
		*e = extreme{Verifier: v, set: &set, output: i / 2, sign: float64(i%2*2 - 1), bound: first[i], at: member}
		e.seen = e.sign * v.stored.Apply(member)[e.output]
		e.climb(ctx, nil)
	}
	hopeless := !allFinite(first) && v.overflowsAtACorner(&set)
	finished = true
	for s, aim := range stages {
		for i := 0; i < len(ends) && !hopeless; i++ {
			v.report("ranges", (float64(s)+float64(i)/float64(len(ends)))/float64(len(stages)))
			ends[i].narrow(ctx, aim, &ends[i^1])
		}
		finished = finished && (aim.brief || ctx.Err() == nil)
	}
	ranges = make([][2]End, v.outputs)
	for i, e := range ends {
		ranges[i/2][i%2] = End{e.sign*e.bound + 0, e.at, e.sign*e.seen + 0}
	}
	return ranges, finished
}

// overflowsAtACorner tries two corners of a set that is a whole box. No splitting can bound one that does.
func (v *Verifier) overflowsAtACorner(set *Region) bool {
	overflows := func(far float64) bool {
		g := v.rounded()
		g.enter(set.around(set.nearest(slices.Repeat([]float64{far}, v.inputs), network.Float64)))
		return !g.finite
	}
	return len(set.Cases[0]) == 0 && (overflows(math.MaxFloat64) || overflows(-math.MaxFloat64))
}

// firstBounds bounds minus each output, and the output, without splitting.
func (v *Verifier) firstBounds(set *Region) (bounds []float64) {
	g := v.rounded()
	g.enter(set.outer())
	for _, span := range g.spans[v.inputs:] {
		if !g.finite {
			span = interval.Entire()
		}
		bounds = append(bounds, -span.Lo, span.Hi)
	}
	if v.linear() == nil {
		return bounds
	}
	bounder := v.linear().Bounder()
	bounder.Enter(set.outer())
	for i := range bounds {
		row := linear.Row{Outputs: make([]float64, v.outputs)}
		row.Outputs[i/2] = float64(1 - i%2*2)
		bounds[i] = min(bounds[i], -bounder.Below([]linear.Row{row})[0].Least)
	}
	return bounds
}

// extreme is the search for the greatest value of sign·output.
type extreme struct {
	*Verifier
	set         *Region
	output      int
	sign        float64
	bound, seen float64
	at          []float64
	spent       bool // the last stage was brief, and failed
}

// climb looks for a higher value, from a point or from nil.
func (e *extreme) climb(ctx context.Context, from []float64) {
	margin := e.margin(e.set)
	score := func(x, y []float64) float64 {
		if depth := margin(x, y); depth < math.MaxFloat64 {
			return min(depth, outside*0x1p-200)
		}
		return e.sign * y[e.output]
	}
	if at := e.Climb(ctx, e.set.Box, from, score); ctx.Err() == nil || from != nil {
		if value := score(at, e.stored.Apply(at)); value > max(e.seen, outside*0x1p-200) {
			e.at, e.seen = at, value
		}
	}
}

// narrow proves that the value cannot pass what was seen by a gap. Each point that does pass raises the aim.
func (e *extreme) narrow(ctx context.Context, aim stage, other *extreme) {
	const maxFailures = 10
	e.spent = e.spent && aim.brief
	for failures := 0; failures < maxFailures && !e.spent && ctx.Err() == nil; {
		gap := aim.gap*(e.seen+other.seen) + 0x1p-40*math.Abs(e.seen) + 0x1p-900
		if g := e.rounded(); !aim.brief || aim.gap > 0.1 { // only the last stages may find that rounding takes less
			g.enter(e.set.around(e.at))
			gap = math.Ldexp(max(gap, 1.5*g.drifts[e.output]), 2*failures)
		}
		seen, level := e.seen, e.seen+gap
		if !(level < e.bound) {
			return
		}
		passes := Condition{Constraint: property.Constraint{
			Outputs:  []property.Term{{Index: e.output, Factor: interval.Point(-e.sign)}},
			Constant: interval.Point(level), Strict: true,
		}}
		above := Region{Box: e.set.Box}
		for _, all := range e.set.Cases {
			above.Cases = append(above.Cases, append(slices.Clip(all), passes))
		}
		var doubts Result
		job := task{regions: []Region{above}, found: &doubts, brief: aim.brief, ends: func(at []float64) bool {
			at = above.nearest(at, e.net.Precision)
			if e.sign*e.stored.Apply(at)[e.output] > seen+gap/2 {
				e.climb(ctx, at)
			}
			if e.seen > seen+gap/2 {
				return true
			}
			e.replay(ctx, &above, at, false, &doubts)
			return doubts.Doubt != nil
		}}
		switch {
		case e.exclude(ctx, job).excluded:
			e.bound = level
			return
		case aim.brief:
			failures += 2
			e.spent = e.seen <= seen+gap/2 || failures >= maxFailures
		case e.seen <= seen+gap/2: // rounding needs more room
			failures++
		}
	}
}
