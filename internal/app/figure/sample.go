package figure

import (
	"cmp"
	"math"
	"slices"

	"github.com/slant-nn/slant"
)

// cut is the line through a point along one input.
type cut struct {
	side
	input int
	base  []float64
	log   bool // it is sampled and drawn evenly in the logarithm
}

func (c cut) rows(xs []float64) []float64 {
	if len(c.base) == 1 {
		return xs
	}
	rows := slices.Repeat(c.base, len(xs))
	for i, x := range xs {
		rows[i*len(c.base)+c.input] = x
	}
	return rows
}

// spread returns rising points from end to end. They are jittered, so that no period in a network can hide between them.
func (c cut) spread(count int) []float64 {
	xs := make([]float64, count+1)
	for i := range xs {
		share := (float64(i) + float64(uint32(i*i)*2654435769>>16)/(1<<16)*0.9) / float64(count)
		if xs[i] = c.along(min(share, 1)); c.log {
			xs[i] = min(max(math.Exp2(math.Log2(c.low)+share*(math.Log2(c.high)-math.Log2(c.low))), c.low), c.high)
		}
	}
	xs[0], xs[count] = c.low, c.high
	return xs
}

// crossing is where a unit's weighted sum passes 0 along a cut, and how far it takes to change by 1.
type crossing struct{ at, reach float64 }

// crossings lists those of the first units that are not affine, in order.
func (s *subject) crossings(c cut) (found []crossing) {
	layers := s.net.Layers()
	first := slices.IndexFunc(layers, func(l slant.Layer) bool { return l.Activation() != slant.Identity })
	if first < 0 || s.Architecture == slant.Graph {
		return nil
	}
	ends := c.rows([]float64{0, 1})
	if head, err := slant.NewNetwork(layers[:first]...); first > 0 && err == nil {
		rows := ends
		ends = make([]float64, 2*head.Outputs())
		head.EvalBatch(ends, rows)
	}
	neurons := s.neuronsOf(first)
	found = make([]crossing, 0, len(neurons))
	for _, neuron := range neurons {
		offset, slope := neuron.Bias, 0.0
		for i, w := range neuron.Weights {
			offset, slope = offset+w*ends[i], slope+w*(ends[len(ends)/2+i]-ends[i])
		}
		if at := -offset / slope; c.low < at && at < c.high {
			found = append(found, crossing{at, math.Abs(1 / slope)})
		}
	}
	slices.SortFunc(found, func(a, b crossing) int { return cmp.Compare(a.at, b.at) })
	return slices.CompactFunc(found, func(a, b crossing) bool { return a.at == b.at })
}

// isPiecewiseLinear reports whether the crossings are all the network's knots.
func (s *subject) isPiecewiseLinear() bool {
	bends := slices.DeleteFunc(s.net.Layers(), func(l slant.Layer) bool { return l.Activation() == slant.Identity })
	return s.Architecture == "" && len(bends) == 1 && bends[0].Activation() == slant.ReLU && s.net.Inputs() == 1
}

// landmarks are the points that even sampling could miss: each crossing and its surroundings, up to about so many.
func (s *subject) landmarks(c cut, crossings []crossing, most int) (xs []float64) {
	around := []float64{-4, -2, -1, -0.5, 0.5, 1, 2, 4}
	if s.Activation == slant.ReLU || s.Activation == slant.Step {
		around = nil
	}
	stride := 1 + len(crossings)*(2+len(around))/most
	for i := 0; i < len(crossings); i += stride {
		at := crossings[i].at
		if xs = append(xs, at); i+1 < len(crossings) {
			xs = append(xs, at/2+crossings[i+1].at/2)
		}
		for _, steps := range around {
			xs = append(xs, at+steps*crossings[i].reach)
		}
		if nudge := 1e-9*c.high - 1e-9*c.low; s.Activation == slant.Step {
			xs = append(xs, at-nudge, at+nudge)
		}
	}
	if s.Worst != nil && len(c.base) == 1 {
		xs = append(xs, s.Worst.At...)
	}
	return slices.DeleteFunc(xs, func(x float64) bool { return !(c.low < x && x < c.high) })
}

// profile is a model along a cut.
type profile struct {
	x       []float64
	outputs []comparison
	knots   []float64 // of a piecewise-linear network
	jumps   []float64 // the last x before each jump of a formula
}

// profile samples a few points for each pixel, and many more where the error swings too fast for those.
func (d *drawing) profile(s *subject, c cut, crossings []crossing) profile {
	sparse, dense := 2*int(d.width()), 200*int(d.width())
	if d.Live {
		sparse, dense = int(d.width()), 12*int(d.width())
	}
	const fewest = 200
	most := max(fewest, d.affordable(s)/len(d.sliced()))
	var p profile
	if s.isPiecewiseLinear() {
		for _, crossing := range crossings {
			p.knots = append(p.knots, crossing.at)
		}
	}
	if d.Live {
		most = min(most, dense)
	}
	marks := s.landmarks(c, crossings, most)
	sample := func(count int) {
		p.x = append(c.spread(min(count, most)), marks...)
		slices.Sort(p.x)
		p.outputs = s.compare(c.rows(p.x))
	}
	sample(sparse)
	before := len(marks)
	for output, o := range p.outputs {
		if o.wanted != nil && !s.formulas[output].Continuous() {
			for _, jump := range s.jumps(c, output, p.x, o.wanted) {
				marks, p.jumps = append(marks, jump[:]...), append(p.jumps, jump[0])
			}
		}
	}
	swings := func(o comparison) bool {
		return turns(o.network) > sparse/8 || d.shows(Error) && turns(o.errors) > sparse/8
	}
	if len(p.knots) < sparse/8 && slices.ContainsFunc(p.outputs, swings) {
		// Many knots and their midpoints find the peaks anyway.
		sample(dense / len(d.sliced()))
	} else if len(marks) > before {
		sample(sparse)
	}
	return p
}

// turns counts the changes of direction that are large enough to see.
func turns(values []float64) (count int) {
	visible := largest(values) / 500
	for i := 2; i < len(values); i++ {
		if a, b := values[i-1]-values[i-2], values[i]-values[i-1]; (a < 0) != (b < 0) &&
			min(math.Abs(a), math.Abs(b)) > visible {
			count++
		}
	}
	return count
}

// jumps closes in on the large steps between samples of a formula, and returns both sides of those that stay large.
func (s *subject) jumps(c cut, output int, xs, values []float64) (found [][2]float64) {
	const mostTries, halvings = 200, 40
	plain, visible, tries := s.formulas[output].Plain(), largest(values)/100, 0
	for i := 1; i < len(xs) && tries < mostTries; i++ {
		ends, at := [2]float64{xs[i-1], xs[i]}, [2]float64{values[i-1], values[i]}
		for halving := 0; math.Abs(at[1]-at[0]) > visible; halving++ {
			if halving == halvings {
				found, tries = append(found, ends), tries+1
				break
			}
			middle, value, moved := ends[0]/2+ends[1]/2, []float64{0}, 0
			if plain.Rows(value, c.rows([]float64{middle})); math.Abs(value[0]-at[0]) > math.Abs(value[0]-at[1]) {
				moved = 1
			}
			ends[moved], at[moved] = middle, value[0]
		}
	}
	return found
}

// broken returns a formula's line with a gap at each jump.
func (p profile) broken(values []float64) (xs, ys []float64) {
	if p.jumps == nil {
		return p.x, values
	}
	for i, x := range p.x {
		if xs, ys = append(xs, x), append(ys, values[i]); slices.Contains(p.jumps, x) {
			xs, ys = append(xs, x), append(ys, math.NaN())
		}
	}
	return xs, ys
}
