package safety

import (
	"context"
	"math"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/property"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// gauge bounds conditions on a box by Taylor models of the outputs as computed. Use one per goroutine.
type gauge struct {
	conditions
	space      *taylor.Space
	encloser   *prover.Encloser
	limits     []interval.Interval
	evaluators map[*formula.Formula]*formula.Evaluator

	models []taylor.Model      // of the inputs and then the outputs
	spans  []interval.Interval // their ranges
	drifts []float64
	finite bool // every output has a value, and nothing overflows

	blend, next, term taylor.Model
	peak              []float64 // where the last case seems deepest, from -1 to 1 along each variable
}

// newGauge returns one whose models have the first inputs as variables. With none, it works in plain intervals.
func (v *Verifier) newGauge(ctx context.Context, variables int, kind arithmetic.Kind) *gauge {
	net, space := v.net, taylor.NewSpace(variables, prover.OrderFor(v.net))
	if kind == arithmetic.Real {
		net = v.stored
	}
	return &gauge{
		conditions: conditions{inputs: v.inputs}, space: space, encloser: prover.NewEncloser(ctx, net, space, kind),
		limits: v.limits, evaluators: map[*formula.Formula]*formula.Evaluator{},
		models: make([]taylor.Model, v.inputs+v.outputs), spans: make([]interval.Interval, v.inputs+v.outputs),
		drifts: make([]float64, v.outputs), blend: space.New(), next: space.New(), term: space.New(),
		peak: make([]float64, variables),
	}
}

func (v *Verifier) waived() bool { return v.Arithmetic == arithmetic.Real }

func (g *gauge) enter(box []interval.Interval) {
	for i, side := range box {
		g.space.Reserve(&g.models[i], 1)
		g.space.Variable(&g.models[i], i, side)
		g.spans[i] = side
	}
	g.finite = true
	for i, output := range g.encloser.Over(box...) {
		m := &g.models[g.inputs+i]
		if g.space.Keep(m, &output.Model, output.Deg); output.Drift > 0 {
			m.Rem = interval.AddUp(m.Rem, output.Drift)
			g.space.Confine(m, m.Range.Add(interval.Around(0, output.Drift)).Meet(g.limits[i]))
		}
		g.spans[g.inputs+i], g.drifts[i] = m.Range, output.Drift
		g.finite = g.finite && output.Drift <= math.MaxFloat64
	}
}

func (g *gauge) middles() (outputs []float64) {
	for _, span := range g.spans[g.inputs:] {
		outputs = append(outputs, span.Mid())
	}
	return outputs
}

// deepest is the greatest depth of some cases, and leaves its peak.
func (g *gauge) deepest(cases [][]Condition) float64 {
	depth, deepest := -1.0, -1
	for i, all := range cases {
		own := g.depth(all)
		if own > depth {
			deepest = i
		}
		depth = max(depth, own)
	}
	if deepest >= 0 && deepest < len(cases)-1 {
		g.depth(cases[deepest])
	}
	return depth
}

// depth is -1 if no point of the box meets all of some conditions, and otherwise about how far one may lie within them.
// Where all hold, minus any one is at least 0, and so is any sum of those with factors that are not negative.
func (g *gauge) depth(all []Condition) float64 {
	depth, blended := math.MaxFloat64, false
	clear(g.peak)
	for i := range all {
		if !g.within(&g.next, &all[i]) {
			continue
		}
		own := g.space.Peak(&g.next, g.peak)
		if own < 0 || own == 0 && all[i].Strict {
			return -1
		}
		if depth = min(depth, own); !blended {
			g.space.Copy(&g.blend, &g.next)
			blended = true
			continue
		}
		share := g.bestShare()
		g.term.Constant(interval.Interval{})
		g.space.AddScaled(&g.term, &g.term, 1-share, &g.blend)
		g.space.AddScaled(&g.blend, &g.term, share, &g.next)
		if g.space.Peak(&g.blend, g.peak) < 0 {
			return -1
		}
	}
	return depth
}

// within makes dst a model of minus a condition. It reports false unless that has a value on all of the box.
func (g *gauge) within(dst *taylor.Model, c *Condition) bool {
	if !g.finite && g.ofOutputs(c) {
		return false
	}
	if f := c.Formula; f != nil {
		if _, fault := g.over(c, g.spans); fault != nil {
			return false
		}
		if g.evaluators[f] == nil {
			g.evaluators[f] = f.Evaluator(g.space)
		}
		g.space.Neg(dst, g.evaluators[f].Substitute(g.models))
		return true
	}
	dst.Constant(c.Constant.Neg())
	for kind, terms := range [2][]property.Term{c.Inputs, c.Outputs} {
		for _, term := range terms {
			g.term.Constant(term.Factor)
			g.space.Mul(&g.term, &g.term, &g.models[kind*g.inputs+term.Index])
			g.space.Sub(dst, dst, &g.term)
		}
	}
	return true
}

// bestShare is the share of next, from 0 to 1, that brings the peak of the blend about lowest. The peak is convex in it.
func (g *gauge) bestShare() float64 {
	low, high := 0.0, 1.0
	for range 30 {
		share, rise := low/2+high/2, g.next.C[0]+g.next.Rem-g.blend.C[0]-g.blend.Rem
		for i := range g.peak {
			slope, bend := g.space.Along(&g.blend, i)
			nextSlope, nextBend := g.space.Along(&g.next, i)
			t, _ := taylor.Vertex(slope+share*(nextSlope-slope), bend+share*(nextBend-bend))
			rise += (nextSlope - slope + (nextBend-bend)*t) * t
		}
		if rise > 0 {
			high = share
		} else {
			low = share
		}
	}
	return low
}
