package safety

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
)

// conditions evaluates them in plain intervals. Use one per goroutine.
type conditions struct {
	inputs   int
	formulas map[*formula.Formula]*inspected
}

type inspected struct {
	*formula.Inspector
	ofOutputs bool
}

func (s *conditions) inspected(f *formula.Formula) *inspected {
	if s.formulas == nil {
		s.formulas = map[*formula.Formula]*inspected{}
	}
	if s.formulas[f] == nil {
		s.formulas[f] = &inspected{f.Inspector(), slices.ContainsFunc(f.Uses(), func(i int) bool { return i >= s.inputs })}
	}
	return s.formulas[f]
}

func (s *conditions) ofOutputs(c *Condition) bool {
	return len(c.Outputs) > 0 || c.Formula != nil && s.inspected(c.Formula).ofOutputs
}

// over encloses a condition's sum or formula, given the inputs and then the outputs.
func (s *conditions) over(c *Condition, values []interval.Interval) (interval.Interval, *formula.Fault) {
	if c.Formula != nil {
		return s.inspected(c.Formula).Over(values...)
	}
	return c.Sum(values[:s.inputs], values[s.inputs:]), nil
}

// meets returns a case that certainly holds, or -1. If one would but for a formula without a value, it says why.
func (s *conditions) meets(cases [][]Condition, values []interval.Interval) (met int, undefined *formula.Fault) {
	for k, all := range cases {
		var lacking *formula.Fault
		holds := true
		for i := 0; i < len(all) && holds; i++ {
			value, fault := s.over(&all[i], values)
			if holds = value.Hi < 0 || value.Hi == 0 && !all[i].Strict; fault != nil {
				holds, lacking = true, fault
			}
		}
		if holds && lacking == nil {
			return k, nil
		} else if holds {
			undefined = lacking
		}
	}
	return -1, undefined
}

// margin scores how far into some case a point lies, with no promise. A condition on inputs alone is not rounded by
// the network, so it counts only where it fails, and then above all.
func (v *Verifier) margin(r *Region) func(x, y []float64) float64 {
	var values []interval.Interval
	return func(x, y []float64) float64 {
		values = interval.AppendPoints(interval.AppendPoints(values[:0], x), y)
		deepest := math.Inf(-1)
		if !allFinite(y) {
			return deepest
		}
		for _, all := range r.Cases {
			depth := math.MaxFloat64
			for i := 0; i < len(all) && depth > deepest; i++ {
				switch value, fault := v.points.over(&all[i], values); {
				case fault != nil:
					depth = min(depth, 0)
				case v.points.ofOutputs(&all[i]):
					depth = min(depth, -value.Hi)
				case value.Hi > 0 || value.Hi == 0 && all[i].Strict:
					depth = min(depth, outside*(value.Hi+0x1p-200))
				}
			}
			deepest = max(deepest, depth)
		}
		return deepest
	}
}

// outside scales the margin of a point that fails a condition on the inputs, to below any other.
const outside = -0x1p700

func allFinite(numbers []float64) bool {
	return !slices.ContainsFunc(numbers, func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) })
}

// replay records what a point of a region shows. It may first climb from there, since a point that is
// deep in the unsafe set stays in it on a runtime that rounds another way.
func (v *Verifier) replay(ctx context.Context, r *Region, at []float64, climbs bool, into *Result) {
	if climbs {
		v.replay(ctx, r, r.nearest(v.Climb(ctx, r.Box, at, v.margin(r)), v.net.Precision), false, into)
	}
	if into.Counterexample != nil && !into.OnPaper {
		return
	}
	box, exact, outputs := r.around(at), v.exact(), v.Run(at)
	exact.enter(box)
	met, undefined := v.points.meets(r.Cases, exact.spans)
	unsafe := met >= 0 && exact.finite
	if unsafe && allFinite(outputs) {
		if runs, _ := v.points.meets(r.Cases, interval.AppendPoints(slices.Clone(box), outputs)); runs >= 0 {
			into.Counterexample, into.OnPaper = &Point{at, outputs, runs}, false
			return
		}
	}
	if unsafe && v.waived() && into.Counterexample == nil {
		into.Counterexample, into.OnPaper = &Point{at, exact.middles(), met}, true
	}
	rounded := v.rounded()
	if rounded.enter(box); into.Undefined == nil && rounded.deepest(r.Cases) >= 0 {
		if into.Doubt, into.Overflows = at, !rounded.finite; exact.finite {
			into.Undefined = undefined
		}
	}
}
