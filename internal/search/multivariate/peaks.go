package multivariate

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/compute/kernel"
	"github.com/slant-nn/slant/internal/compute/vector"
	"github.com/slant-nn/slant/internal/model/network"
)

// climber looks for the peaks of a layer's error between the samples. It moves all its points at once.
type climber struct {
	*worker
	peaks   samples
	heights []float64
	moved   samples
	movers  []int
	scratch []float64

	steps, sums, gaps, basis []float64
}

// audit climbs from the worst of the samples and of the spare points, for so many rounds, and makes samples of the peaks
// that it reaches. It returns the worst error seen.
func (w *worker) audit(ctx context.Context, starts, rounds int) float64 {
	c := &w.climber
	c.peaks.empty()
	c.heights = c.heights[:0]
	// Pins hold for small moves only, so their samples are found anew.
	if w.at.pins != nil {
		plain := w.at.pins[0].sample
		c.peaks.join(w.at.part(plain, w.at.count()))
		c.scratch = w.errors(c.scratch, w.layer, &c.peaks)
		for residuals := range slices.Chunk(c.scratch, w.outputs()) {
			c.heights = append(c.heights, largest(residuals))
		}
		w.at, w.residuals = *w.at.part(0, plain), w.residuals[:plain*w.outputs()]
	}
	riders := len(c.heights)
	c.enlist(&w.at, w.residuals, starts/2)
	known := slices.Clone(c.heights)
	clear(known[:riders])
	c.scratch = w.errors(c.scratch, w.layer, w.pool)
	c.enlist(w.pool, c.scratch, starts/2)

	spacing := 2 * math.Pow(float64(w.at.count()), -1/float64(w.inputs()))
	if creased(w.activation) {
		for planes := w.inputs(); planes > 0; planes-- {
			c.move(0, func() int { return planes })
		}
	}
	for round := 0; round < rounds && ctx.Err() == nil; round++ {
		c.move(spacing*math.Pow(0.03, float64(round)/float64(rounds)), func() int { return w.random.IntN(w.inputs() + 1) })
	}

	worst := max(largest(w.residuals), largest(c.heights))
	// Where ordinary arithmetic cancels, climbs end on its noise.
	if i := slices.Index(c.heights, largest(c.heights)); i >= 0 && w.probe.misled(&c.peaks, i, c.heights[i]) {
		w.start(w.layer, w.power)
		return w.audit(ctx, starts, rounds)
	}
	if i := slices.Index(c.heights, worst); i >= 0 && worst > w.highest {
		w.summit, w.highest = slices.Clone(c.peaks.point(i)), worst
	}
	c.keep(known, min(w.norm*1.05, 0.95*worst))
	w.start(w.layer, w.power)
	return worst
}

// keep makes samples of the peaks that pass a threshold, unless they are still at the height of a known sample.
// Pinned peaks have a lower threshold, since no even sample would hold them down,
// and the highest are kept unpinned as well.
func (c *climber) keep(known []float64, threshold float64) {
	c.scratch = c.errors(c.scratch, c.layer, &c.peaks)
	units := c.layer.units()
	if c.activation == network.ReLU {
		c.sum(c.peaks.points)
	}
	pinned, seen, outputs := c.noSamples(), map[float32]bool{}, c.outputs()
	for i, height := range c.heights {
		// Many climbs end on one corner of the creases.
		if !(height > 0.6*threshold) || seen[float32(height)] {
			continue
		}
		seen[float32(height)] = true
		residuals := c.scratch[i*outputs:][:outputs]
		output := max(slices.IndexFunc(residuals, func(r float64) bool { return math.Abs(r) == largest(residuals) }), 0)
		var pins []pin
		if c.activation == network.ReLU {
			pins = c.pin(c.peaks.point(i), c.sums[i*units:][:units], output, residuals[output],
				c.peaks.centres[i*outputs+output])
		}
		if (len(pins) == 0 && height > threshold || height > 1.3*threshold) &&
			(i >= len(known) || height > 1.001*known[i]) {
			c.at.join(c.peaks.part(i, i+1))
		}
		if len(pins) == 0 {
			continue
		}
		for _, p := range pins {
			pinned.pins = append(pinned.pins, pin{pinned.count(), p.unit, p.slope})
		}
		// The other outputs do not peak here.
		for other := range outputs {
			if other != output {
				c.peaks.gains[i*outputs+other] = 0
			}
		}
		pinned.join(c.peaks.part(i, i+1))
	}
	for _, p := range pinned.pins {
		c.at.pins = append(c.at.pins, pin{c.at.count() + p.sample, p.unit, p.slope})
	}
	c.at.join(&pinned)
}

// enlist starts climbs from some of the samples: the worst, and others at random of those that are nearly as bad.
func (c *climber) enlist(from *samples, residuals []float64, count int) {
	height := func(i int) float64 { return largest(residuals[i*from.outputs:][:from.outputs]) }
	var high []uint64 // a key, then the sample, since plain numbers sort fastest
	floor := min(0.7*largest(residuals), 0.7*c.norm)
	for i := range from.count() {
		if h := height(i); h >= floor {
			high = append(high, uint64(math.Float32bits(float32(h*(1-0.3*c.random.Float64()))))<<32|uint64(i))
		}
	}
	slices.Sort(high)
	c.work += 1000 * float64(len(high))
	for _, entry := range slices.Backward(high[max(len(high)-count, 0):]) {
		i := int(uint32(entry))
		c.peaks.join(from.part(i, i+1))
		c.heights = append(c.heights, height(i))
	}
}

// move tries a random step from each peak, onto a number of the nearest creases, and keeps those that lead higher.
func (c *climber) move(step float64, planes func() int) {
	c.moved.empty()
	c.movers = c.movers[:0]
	inputs, units := c.inputs(), c.layer.units()
	inward := make([]float64, inputs)
	c.steps = append(c.steps[:0], c.peaks.points...)
	for i := 0; i < len(c.heights) && step > 0; i++ {
		u := c.steps[i*(inputs+1):][:inputs]
		for k, x := range u {
			size := step
			// An infinite slope at a face puts peaks very close to it.
			if gap := 1 - math.Abs(x); gap < step && c.random.IntN(2) == 0 {
				size = max(gap, step*math.Exp(-14*c.random.Float64()))
			}
			u[k] = clip(x + size*c.random.NormFloat64())
		}
	}
	if creased(c.activation) {
		c.sum(c.steps)
	}
	for i := range c.heights {
		u := c.steps[i*(inputs+1):][:inputs]
		if creased(c.activation) {
			c.snap(u, c.sums[i*units:][:units], planes())
		}
		if !c.probe.glance(u) {
			anchor := c.at.point(c.random.IntN(c.at.count()))
			if !c.probe.visit(mix(inward, c.peaks.point(i), anchor, step)) {
				continue
			}
			c.probe.toEdge(u, inward, 8)
		}
		c.moved.add(c.probe, u, 1)
		c.movers = append(c.movers, i)
	}
	c.work += float64(len(c.heights)) * float64(5000+40*units)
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

// sum sets c.sums to what the units take in, a row for each point.
func (c *climber) sum(points []float64) {
	units, stride := c.layer.units(), c.inputs()+1
	c.sums = vector.Resized(c.sums, len(points)/stride*units)
	kernel.Mul(kernel.View(c.sums, len(points)/stride, units), kernel.View(points, len(points)/stride, stride),
		kernel.View(c.layer.hidden, units, stride).T())
}

// nearest returns the place of the least size. With the place in the last bits of each, it needs no branch.
func nearest(gaps []float64) int {
	const places = 1<<20 - 1
	least := uint64(math.MaxUint64)
	for i, gap := range gaps {
		least = min(least, math.Float64bits(gap)<<1&^places|uint64(i))
	}
	return int(least & places)
}

// snap moves u, given the units' sums there, to where so many of the nearest creases and faces meet.
// At a step it ends just to one side.
func (c *climber) snap(u, sums []float64, planes int) {
	l, inputs := c.layer, len(u)
	c.gaps, c.basis = append(c.gaps[:0], sums...), vector.Resized(c.basis, inputs*inputs)
	for _, x := range u {
		c.gaps = append(c.gaps, 1-math.Abs(x))
	}
	for met, tries := 0, 0; met < planes && tries < min(planes+2, len(c.gaps)); tries++ {
		j := nearest(c.gaps)
		c.gaps[j] = math.Inf(1)
		normal := c.basis[met*inputs:][:inputs]
		var height float64
		if k := j - len(sums); k >= 0 {
			clear(normal)
			normal[k], height = 1, u[k]-math.Copysign(1, u[k])
		} else {
			copy(normal, l.unit(j))
			if height = vector.Dot(u, normal) + l.unit(j)[inputs]; c.activation == network.Step {
				height += 1e-6 * c.random.NormFloat64()
			}
		}
		for i := range met {
			earlier := c.basis[i*inputs:][:inputs]
			vector.AddScaled(normal, -vector.Dot(normal, earlier), earlier)
		}
		if size := vector.Norm(normal); size > 0.05 {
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
