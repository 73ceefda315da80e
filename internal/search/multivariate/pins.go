package multivariate

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/compute/kernel"
	"github.com/slant-nn/slant/internal/compute/vector"
)

// pin ties a sample to the crease of a ReLU. Errors peak on creases, and a fit to fixed samples would only slide
// the creases off them. A peak that rides along changes, to first order, as if the unit were linear there with
// the slope between 0 and 1 that makes the error level (Danskin, 1966). So at a pinned sample the unit is just that.
type pin struct {
	sample, unit int
	slope        float64
}

// ride corrects what activate gave for the samples from first up to end. Pins are in their samples' order.
func (l *layer) ride(pins []pin, first, end int, values, slopes, points []float64) {
	i, _ := slices.BinarySearchFunc(pins, first, func(p pin, sample int) int { return p.sample - sample })
	for _, p := range pins[i:] {
		if p.sample >= end {
			return
		}
		at := p.unit*(end-first) + p.sample - first
		if values[at] = p.slope * vector.Dot(l.unit(p.unit), points[p.sample*(l.inputs+1):]); slopes != nil {
			slopes[at] = p.slope
		}
	}
}

// pin returns the pins of a peak at u, given the units' sums, an output's error and its centre there.
// Their samples are not set.
func (c *climber) pin(u, sums []float64, output int, residual, centre float64) []pin {
	const onCrease, delta = 1e-9, 1e-6
	l, row := c.layer, c.layer.row(output)
	var pins []pin
	gradient := make([]float64, len(u))
	for j, z := range sums {
		if math.Abs(z) < onCrease && row[j]*residual < 0 {
			pins = append(pins, pin{unit: j})
		} else if z > 0 {
			for k, weight := range l.hidden[j*(len(u)+1):][:len(gradient)] {
				gradient[k] += row[j] * weight
			}
		}
	}
	if pins == nil {
		return nil
	}
	// Only moves that stay in the set count.
	free, beside := make([]float64, len(u)), slices.Clone(u)
	for k, x := range u {
		if beside[k] = x + delta; math.Abs(x) < 1-delta && c.probe.glance(beside) {
			next, _ := c.band(output, c.probe.values[output])
			free[k], gradient[k] = 1, gradient[k]-(next-centre)/delta
		}
		beside[k] = x
	}
	c.work += float64(len(u)) * 3e3
	for range 4 * len(pins) * len(pins) {
		for i := range pins {
			p := &pins[i]
			for k := range beside {
				beside[k] = free[k] * row[p.unit] * l.unit(p.unit)[k]
			}
			slope := min(max(p.slope-vector.Dot(beside, gradient)/(vector.Dot(beside, beside)+1e-300), 0), 1)
			kernel.AddScaled(gradient, beside, slope-p.slope)
			p.slope = slope
		}
	}
	return slices.DeleteFunc(pins, func(p pin) bool { return !(p.slope > 0 && p.slope < 1) })
}
