package surface

import (
	"cmp"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/kernel"
	"github.com/slant-nn/slant/internal/network"
)

// climber looks for the peaks of a layer's error between the samples. It moves all its points at once.
type climber struct {
	*worker
	peaks   samples
	heights []float64
	moved   samples
	movers  []int
	scratch []float64

	gaps, basis []float64
}

// audit climbs from the worst of the samples and of the spare points, for so many rounds, and makes samples of the peaks
// that it reaches. It returns the worst error seen.
func (w *worker) audit(starts, rounds int) float64 {
	c := &w.climber
	c.worker, c.moved.inputs, c.moved.outputs, c.peaks.inputs, c.peaks.outputs = w, w.at.inputs, w.at.outputs, w.at.inputs, w.at.outputs
	c.peaks.empty()
	c.heights = c.heights[:0]
	c.enlist(&w.at, w.residuals, starts/2)
	known := slices.Clone(c.heights)
	c.scratch = w.errors(c.scratch, w.layer, w.pool)
	c.enlist(w.pool, c.scratch, starts/2)

	spacing := 2 * math.Pow(float64(w.at.count()), -1/float64(w.inputs()))
	if creased(w.activation) {
		for planes := w.inputs(); planes > 0; planes-- {
			c.move(0, func() int { return planes })
		}
	}
	for round := range rounds {
		c.move(spacing*math.Pow(0.03, float64(round)/float64(rounds)), func() int { return w.random.IntN(w.inputs() + 1) })
	}

	// Many climbs end on one corner of the creases.
	seen, worst := map[float32]bool{}, largest(w.residuals)
	threshold := min(w.norm*1.05, 0.95*worst)
	for i, height := range c.heights {
		if height > threshold && (i >= len(known) || height > 1.001*known[i]) && !seen[float32(height)] {
			w.at.join(c.peaks.part(i, i+1))
		}
		seen[float32(height)], worst = true, max(worst, height)
	}
	w.start(w.layer, w.power)
	return worst
}

// enlist starts climbs from some of the samples: the worst, and others at random of those that are nearly as bad.
func (c *climber) enlist(from *samples, residuals []float64, count int) {
	height := func(i int) float64 { return largest(residuals[i*from.outputs:][:from.outputs]) }
	type entry struct {
		sample int
		key    float64
	}
	var high []entry
	floor := min(0.7*largest(residuals), 0.8*c.norm)
	for i := range from.count() {
		if h := height(i); h >= floor {
			high = append(high, entry{i, h * (1 - 0.3*c.random.Float64())})
		}
	}
	slices.SortFunc(high, func(a, b entry) int { return cmp.Or(cmp.Compare(b.key, a.key), a.sample-b.sample) })
	c.work += 2000 * float64(len(high))
	for _, e := range high[:min(len(high), count)] {
		c.peaks.join(from.part(e.sample, e.sample+1))
		c.heights = append(c.heights, height(e.sample))
	}
}

// move tries a random step from each peak, onto a number of the nearest creases, and keeps those that lead higher.
func (c *climber) move(step float64, planes func() int) {
	c.moved.empty()
	c.movers = c.movers[:0]
	u, inward := make([]float64, c.inputs()), make([]float64, c.inputs())
	for i := range c.heights {
		for k, x := range c.peaks.point(i) {
			size := step
			// An infinite slope at a face puts peaks very close to it.
			if gap := 1 - math.Abs(x); gap < step && c.random.IntN(2) == 0 {
				size = max(gap, step*math.Pow(1e-6, c.random.Float64()))
			}
			u[k] = clip(x + size*c.random.NormFloat64())
		}
		if creased(c.activation) {
			c.snap(u, planes())
		}
		if !c.probe.visit(u) {
			anchor := c.at.point(c.random.IntN(c.at.count()))
			if !c.probe.visit(mix(inward, c.peaks.point(i), anchor, step)) {
				continue
			}
			c.probe.toEdge(u, inward, 8)
		}
		c.moved.add(c.probe, u, 1)
		c.movers = append(c.movers, i)
	}
	c.work += float64(len(c.heights)) * (1e4 + 100*float64(c.layer.units()))
	c.scratch = c.errors(c.scratch, c.layer, &c.moved)
	outputs := c.moved.outputs
	for j, i := range c.movers {
		if height := largest(c.scratch[j*outputs:][:outputs]); height > c.heights[i] {
			c.heights[i] = height
			copy(c.peaks.point(i), c.moved.point(j))
			copy(c.peaks.centres[i*outputs:], c.moved.centres[j*outputs:][:outputs])
			copy(c.peaks.gains[i*outputs:], c.moved.gains[j*outputs:][:outputs])
		}
	}
}

// snap moves u to where so many of the nearest creases and faces meet. At a step it ends just to one side.
func (c *climber) snap(u []float64, planes int) {
	l, inputs := c.layer, len(u)
	c.gaps, c.basis = c.gaps[:0], resized(c.basis, inputs*inputs)
	for unit := range slices.Chunk(l.hidden, inputs+1) {
		c.gaps = append(c.gaps, math.Abs(dot(u, unit)+unit[inputs]))
	}
	for _, x := range u {
		c.gaps = append(c.gaps, 1-math.Abs(x))
	}
	for met, tries := 0, 0; met < planes && tries < min(planes+2, len(c.gaps)); tries++ {
		j := 0
		for i, gap := range c.gaps {
			if gap < c.gaps[j] {
				j = i
			}
		}
		c.gaps[j] = math.Inf(1)
		normal := c.basis[met*inputs:][:inputs]
		var height float64
		if k := j - l.units(); k >= 0 {
			clear(normal)
			normal[k], height = 1, u[k]-math.Copysign(1, u[k])
		} else {
			copy(normal, l.unit(j))
			if height = dot(u, normal) + l.unit(j)[inputs]; c.activation == network.Step {
				height += 1e-6 * c.random.NormFloat64()
			}
		}
		for earlier := range slices.Chunk(c.basis[:met*inputs], inputs) {
			kernel.AddScaled(normal, earlier, -dot(normal, earlier))
		}
		if size := length(normal); size > 0.05 {
			for k := range normal {
				normal[k] /= size
				u[k] -= height / size * normal[k]
			}
			met++
		}
	}
	for k, x := range u {
		u[k] = clip(x)
	}
}
