// Package safety proves what a network's outputs cannot do on a box: be unsafe, leave a range, or change too fast.
package safety

import (
	"context"
	"slices"
	"sync"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
	"github.com/slant-nn/slant/internal/model/property"
	"github.com/slant-nn/slant/internal/prove/linear"
)

// Region is a box, in which a point is unsafe if it meets every condition of any one case.
type Region struct {
	Box   []property.Side
	Cases [][]Condition
}

func (r *Region) outer() []interval.Interval {
	box := make([]interval.Interval, len(r.Box))
	for i, side := range r.Box {
		box[i] = side.Outer
	}
	return box
}

// around returns a box that holds the point which x stands for.
func (r *Region) around(x []float64) []interval.Interval {
	box := interval.AppendPoints(nil, x)
	for i, side := range r.Box {
		if side.Inner.IsPoint() {
			box[i] = side.Outer
		}
	}
	return box
}

func (r *Region) nearest(x []float64, precision network.Precision) []float64 {
	x = slices.Clone(x)
	for i, side := range r.Box {
		x[i] = side.Nearest(x[i], precision)
	}
	return x
}

// Condition is a linear constraint or, if it has a Formula of the inputs and then the outputs, says that
// this is at most 0, or below 0 if it is Strict.
type Condition struct {
	property.Constraint
	Formula *formula.Formula
}

// Options bound the work, and give it what it must not import.
type Options struct {
	Threads    int
	Arithmetic arithmetic.Kind
	Progress   func(stage string, share float64) // may be nil

	// Run evaluates one row in the network's own precision.
	Run func(at []float64) []float64
	// Climb looks for a point of a box with a high score, from a point or from nil. No proof relies on it.
	Climb func(ctx context.Context, box []property.Side, from []float64, score func(x, y []float64) float64) []float64
}

// Verifier proves things of one network. It is for one goroutine.
type Verifier struct {
	Options
	net, stored     *network.Graph // as it is run, and as real arithmetic takes it
	inputs, outputs int
	limits          []interval.Interval    // of the outputs as computed
	linear          func() *linear.Network // nil if the linear bounds do not take the network
	exact, rounded  func() *gauge          // for points, in real arithmetic and in that of the options
	points          conditions
}

// New takes a valid, plain graph.
func New(net *network.Graph, options Options) (*Verifier, error) {
	stored, err := net.AsStored()
	if err != nil {
		return nil, err
	}
	v := &Verifier{Options: options, inputs: net.Inputs(), outputs: net.Outputs(), limits: limitsOf(net)}
	if v.waived() {
		net = stored
	}
	if v.net, err = net.Densified(); err != nil {
		return nil, err
	}
	if v.stored, err = v.net.AsStored(); err != nil {
		return nil, err
	}
	v.points = conditions{inputs: v.inputs}
	v.linear = sync.OnceValue(func() *linear.Network {
		if chain, err := net.Chain(); err == nil && !v.waived() {
			if _, looksUp := piecewise.All(chain); looksUp { // only the Taylor models cover a lookup's rounding
				return nil
			}
		}
		prepared, _ := linear.New(net, options.Arithmetic)
		return prepared
	})
	// Intervals through the layers take little time, and must not be cut short.
	v.exact = sync.OnceValue(func() *gauge { return v.newGauge(context.Background(), 0, arithmetic.Real) })
	v.rounded = sync.OnceValue(func() *gauge { return v.newGauge(context.Background(), 0, options.Arithmetic) })
	return v, nil
}

func (v *Verifier) report(stage string, share float64) {
	if v.Progress != nil {
		v.Progress(stage, share)
	}
}

// Point is an input with the outputs there.
type Point struct {
	At, Outputs []float64
	Case        int // one of its region's that it meets
}

// Result is what is known of some regions.
type Result struct {
	Safe  bool    // it is proven that no point is unsafe
	Share float64 // of the regions' volume, that is proven safe
	Rough bool    // that is an estimate, since units were split and not only inputs

	// Counterexample is proven to be unsafe in real arithmetic, and is unsafe when the network is run, unless
	// OnPaper, which happens only where rounding is waived.
	Counterexample *Point
	OnPaper        bool

	// Doubt is a point that could be shown neither safe nor unsafe, with the cause if a condition is undefined there.
	Doubt     []float64
	Undefined *formula.Fault
	Overflows bool // the network may, there
}

// Decide proves that no point of any region is unsafe, or finds one that is.
func (v *Verifier) Decide(ctx context.Context, regions []Region) Result {
	const patience = 256 // doubtful points, after the first of which only a counterexample can still be found
	var result Result
	tried, doubts := 0, 0
	job := task{regions: v.withoutPlainCases(ctx, regions, &result), found: &result}
	job.progress = func(share float64) { v.report("proving", share) }
	job.ends = func(at []float64) bool {
		tried++
		for i := range regions {
			if r := &regions[i]; r.holds(at) {
				v.replay(ctx, r, r.nearest(at, v.net.Precision), tried <= 8 || tried&(tried-1) == 0, &result)
			}
		}
		if result.Doubt != nil {
			doubts++
		}
		return result.Counterexample != nil && !result.OnPaper || doubts > patience
	}
	end := v.exclude(ctx, job)
	result.Safe, result.Share, result.Rough = end.excluded, end.share, end.rough
	if result.Safe && result.Counterexample != nil {
		panic("safety: a property is both proven and refuted")
	}
	return result
}

func (r *Region) holds(x []float64) bool {
	for i, side := range r.Box {
		if !side.Outer.Contains(x[i]) {
			return false
		}
	}
	return true
}

func anyCondition(regions []Region, is func(*Condition) bool) bool {
	for _, r := range regions {
		for _, all := range r.Cases {
			for i := range all {
				if is(&all[i]) {
					return true
				}
			}
		}
	}
	return false
}

// withoutPlainCases drops the cases that intervals rule out, such as that a clipped output passes its limit.
// Where they see an overflow, it tries two corners, since no splitting can prove a box that has one.
func (v *Verifier) withoutPlainCases(ctx context.Context, regions []Region, found *Result) []Region {
	regions = slices.Clone(regions)
	for i := 0; i < len(regions) && ctx.Err() == nil; i++ {
		if r := &regions[i]; anyCondition(regions[i:i+1], func(c *Condition) bool { return c.Strict }) {
			g := v.rounded()
			g.enter(r.outer())
			r.Cases = slices.DeleteFunc(slices.Clone(r.Cases), func(all []Condition) bool { return g.depth(all) < 0 })
			for corner, finite := 0, g.finite; corner < 2 && !finite; corner++ {
				far := slices.Repeat([]float64{float64(1-2*corner) * 0x1p1023}, v.inputs)
				v.replay(ctx, r, r.nearest(far, v.net.Precision), false, found)
			}
		}
	}
	return slices.DeleteFunc(regions, func(r Region) bool { return len(r.Cases) == 0 })
}

// task is some regions for a prover to exclude.
type task struct {
	regions  []Region
	ends     func(at []float64) bool // is given points that seem unsafe, and may end the work
	found    *Result                 // where that keeps what it learns
	brief    bool                    // it is worth only a moment's work
	progress func(share float64)     // may be nil
}

// ending is how a task ended.
type ending struct {
	excluded     bool
	share        float64
	rough, stuck bool
}

// exclude tries rows first. Where they are stuck, Taylor models may still see an output just reach its limit.
func (v *Verifier) exclude(ctx context.Context, job task) ending {
	end, tookRows := v.byRows(ctx, job)
	if !tookRows || end.stuck && !job.brief && job.found.Doubt == nil {
		return v.bySplitting(ctx, job)
	}
	return end
}

// Member looks for a point that meets a case of a region. Without one, it reports whether it is proven that there is none.
func (v *Verifier) Member(ctx context.Context, r Region) (at []float64, empty bool) {
	var found Result
	meets := func(x []float64) bool {
		v.replay(ctx, &r, r.nearest(x, v.net.Precision), false, &found)
		return found.Counterexample != nil
	}
	if !meets(v.Climb(ctx, r.Box, nil, v.margin(&r))) {
		empty = v.exclude(ctx, task{regions: []Region{r}, ends: meets, found: &found, brief: true}).excluded
	}
	if found.Counterexample == nil {
		return nil, empty
	}
	return found.Counterexample.At, false
}
