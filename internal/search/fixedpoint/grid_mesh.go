package fixedpoint

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/prove/lattice"
)

// mesh is one output's values at the knots of a grid, in its steps. The first axis runs fastest.
type mesh struct {
	strides []int
	values  []float64
	room    float64 // the least anywhere
}

// probe is a point that a mesh must pass near.
type probe struct {
	corner       int // of its cell
	fractions    [mostGridInputs]float64
	centre, room float64
}

// corners fills in the places and the weights of those of a probe's cell.
func (m *mesh) corners(p *probe, places []int, weights []float64) {
	places[0], weights[0] = p.corner, 1
	for i, stride := range m.strides {
		for k := range 1 << i {
			places[k+1<<i], weights[k+1<<i] = places[k]+stride, weights[k]*p.fractions[i]
			weights[k] *= 1 - p.fractions[i]
		}
	}
}

// probesOf lays some through each cell, and adds the survey's.
func (g *grid) probesOf(output int, axes []axis, m *mesh) (probes []probe) {
	add := func(at []int64) {
		w := g.windowAt(output, at)
		if w.free() {
			return
		}
		p := probe{centre: w.centre(), room: w.room()}
		for i, a := range axes {
			cell, fraction := a.cell(at[i])
			p.corner, p.fractions[i] = p.corner+cell*m.strides[i], fraction
		}
		probes, m.room = append(probes, p), min(m.room, p.room)
	}
	parts := 2
	if len(m.values)<<(2*len(axes)) < 1<<18 {
		parts = 4
	}
	places, at := make(lattice.Box, len(axes)), make([]int64, len(axes))
	for i, a := range axes {
		places[i].High = int64(parts * (len(a.knots) - 1))
	}
	for place := range places.All {
		for i, a := range axes {
			cell := min(int(place[i])/parts, len(a.knots)-2)
			x := a.knots[cell] + (a.knots[cell+1]-a.knots[cell])*float64(int(place[i])-cell*parts)/float64(parts)
			at[i] = min(int64(math.Round(x)), a.side)
		}
		add(at)
	}
	for _, p := range g.spots {
		add(g.folded(p.at))
	}
	return probes
}

// fit makes the worst error small, as a share of the room, by a power of it that rises.
func (g *grid) fit(output int, axes []axis) *mesh {
	m, count := &mesh{room: math.Inf(1)}, 1
	for _, a := range axes {
		m.strides, count = append(m.strides, count), count*len(a.knots)
	}
	m.values = make([]float64, count)
	probes := g.probesOf(output, axes, m)
	places, weights := make([]int, 1<<len(axes)), make([]float64, 1<<len(axes))
	pull, stiffness := make([]float64, count), make([]float64, count)
	// It starts from the probe nearest each knot. A knot that has none keeps a value that does not widen the table.
	for k := range m.values {
		m.values[k] = probes[0].centre
	}
	for k := range probes {
		m.corners(&probes[k], places, weights)
		for c, place := range places {
			if weights[c] > stiffness[place] {
				m.values[place], stiffness[place] = probes[k].centre, weights[c]
			}
		}
	}
	for round := range 60 {
		squarings := round / 15 // the power is 2, 4, 10 and 34
		power := 2 + math.Ldexp(float64(min(squarings, 1)), 2*squarings-1)
		clear(pull)
		clear(stiffness)
		for k := range probes {
			p := &probes[k]
			m.corners(p, places, weights)
			miss := p.centre
			for c, place := range places {
				miss -= weights[c] * m.values[place]
			}
			force := 1.0
			if squarings > 0 {
				force = min(math.Abs(miss)/p.room, 1e6) + 1e-6
				for range 2*squarings - 1 {
					force *= force
				}
			}
			force /= p.room * p.room
			for c, place := range places {
				pull[place] += weights[c] * force * miss
				stiffness[place] += weights[c] * force
			}
		}
		for k, s := range stiffness {
			if s > 0 {
				m.values[k] += 1.8 * pull[k] / s / (power - 1)
			}
		}
	}
	return m
}

// steepest bounds the step between neighbours, in rooms.
func (m *mesh) steepest() (step float64) {
	for i, stride := range m.strides {
		block := append(m.strides[i+1:len(m.strides):len(m.strides)], len(m.values))[0]
		for k := range m.values {
			if k%block+stride < block {
				step = max(step, math.Abs(m.values[k+stride]-m.values[k]))
			}
		}
	}
	return step / m.room
}

// interpolate reads a cell's corners from the narrowest table that will do, and joins them along one axis after another.
func (m *mesh) interpolate(b *Builder, cells, fractions []integer.Value, bits int, share float64, wide bool) quantity {
	low, span := slices.Min(m.values), slices.Max(m.values)-slices.Min(m.values)
	q := quantity{offset: low}
	for _, q.high = range []float64{1<<8 - 1, 1<<16 - 1, 1<<29 - 1} {
		if q.unit = span / q.high; q.unit <= 0.8*m.room {
			break
		}
	}
	// A power of two, if there is room for one, is turned into steps by a shift alone.
	if q.unit = max(q.unit, share*roundingShare*m.room/4); math.Ldexp(2, math.Ilogb(q.unit)) <= 0.8*m.room {
		q.unit = math.Ldexp(2, math.Ilogb(q.unit))
	}
	table := make(integer.Table, len(m.values))
	for k, value := range m.values {
		table[k] = int32(math.Round((value - low) / q.unit))
	}
	first := b.Constant(0)
	for i, stride := range m.strides {
		first = b.Do(integer.Add, first, b.With(integer.Multiply, cells[i], int64(stride)))
	}
	places := make([]int, 1<<len(cells))
	m.corners(&probe{}, places, make([]float64, len(places)))
	corners := make([]integer.Value, len(places))
	for c, place := range places {
		corners[c] = b.Read(table, b.With(integer.Add, first, int64(place)))
	}
	q.high = float64(max(slices.Max(table), 1))
	steepest := m.steepest()*m.room + 2*q.unit
	for _, fraction := range fractions {
		// Each join keeps the bits that a fraction adds, as far as they fit.
		kept := min(bits, 28-math.Ilogb(q.high))
		spare := max(math.Ilogb(steepest/q.unit+1)+bits-29, 0)
		long, before := wide && spare > 0, spare
		if long {
			before = 0
		}
		kept = min(kept, bits-spare)
		if next := math.Ldexp(steepest/q.unit, kept+bits); len(corners) > 2 && next > 1<<29 {
			kept = max(kept-(math.Ilogb(next)-28), 0)
		}
		kept = max(kept, 0)
		for c := range len(corners) / 2 {
			rise := b.With(integer.Right, b.Do(integer.Subtract, corners[2*c+1], corners[2*c]), int64(before))
			rise = b.With(integer.Right, b.DoWide(integer.Multiply, rise, fraction, long), int64(bits-before-kept))
			corners[c] = b.Do(integer.Add, b.With(integer.Left, corners[2*c], int64(kept)), rise)
		}
		corners, q.unit, q.high = corners[:len(corners)/2], math.Ldexp(q.unit, -kept), math.Ldexp(q.high, kept)
	}
	q.value, q.low, q.high = corners[0], -q.high/64-4, q.high+q.high/64+4
	return q
}
