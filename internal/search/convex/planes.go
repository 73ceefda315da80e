package convex

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// Each plane takes a layer, and every sample is compared with it.
const maxPlanes, samplesPerPlane, leastSamples = 4000, 12, 2000

// Planes follows each formula, times its sign, by the greatest of some tangent planes, raised within the tolerance.
// Each new one touches near the sample that is worst served.
type Planes struct {
	sampler
	outputs []output
	points  [][]float64
	scratch []float64
}

type output struct {
	sign         float64
	tolerance    prover.Tolerance
	planes       []plane
	values, gaps []float64 // at each sample: the signed formula, and how far the planes are below it
}

// plane is in the inputs less the box's low corner.
type plane struct {
	slopes   []float64
	constant float64
}

// NewPlanes returns nil if it finds no point of the set. Without tolerances, the planes are not raised.
func NewPlanes(problem *prover.Problem, signs []float64, tolerances []prover.Tolerance, seed uint64) *Planes {
	p := &Planes{sampler: newSampler(problem, seed), scratch: make([]float64, len(signs))}
	for i, sign := range signs {
		if p.outputs = append(p.outputs, output{sign: sign}); tolerances != nil {
			p.outputs[i].tolerance = tolerances[i]
		}
	}
	if p.sample(leastSamples); len(p.points) == 0 {
		return nil
	}
	return p
}

// room is how far the signed network may be above (1) or below (-1) a value of the signed formula.
func (o *output) room(side, value float64) float64 {
	if !o.tolerance.Given() {
		return max(-side, 0)
	}
	return o.tolerance.Allowed(side*o.sign, interval.Point(math.Abs(value))).Lo
}

// use is the share of the whole room that a gap takes, from the top.
func (o *output) use(value, gap float64) float64 {
	above := o.room(1, value)
	return (gap + above) / (above + o.room(-1, value))
}

func (p *Planes) height(l plane, x []float64) float64 {
	sum := l.constant
	for i, slope := range l.slopes {
		sum += slope * (x[i] - p.box[i].Outer.Lo)
	}
	return sum
}

func (p *Planes) gap(o *output, x []float64, value float64) float64 {
	gap := math.Inf(1)
	for _, l := range o.planes {
		gap = min(gap, value-p.height(l, x))
	}
	return gap
}

func (p *Planes) sample(count int) {
	for tries := 20 * count; len(p.points) < count && tries > 0; tries-- {
		p.AddSample(p.point(0.05))
	}
}

// AddSample passes over a point that is not in the set.
func (p *Planes) AddSample(x []float64) {
	if len(x) != len(p.box) || !p.at(x, p.scratch) {
		return
	}
	p.points = append(p.points, x)
	for i := range p.outputs {
		o := &p.outputs[i]
		value := o.sign * p.scratch[i]
		o.values, o.gaps = append(o.values, value), append(o.gaps, p.gap(o, x, value))
	}
}

// tangent finds the plane at a point by differences.
func (p *Planes) tangent(output int, x []float64) (l plane, value float64, found bool) {
	o := &p.outputs[output]
	if !p.at(x, p.scratch) {
		return l, 0, false
	}
	value, l.slopes = o.sign*p.scratch[output], make([]float64, len(x))
	for i, side := range p.box {
		step := 1e-4 * min(x[i]-side.Inner.Lo, side.Inner.Hi-x[i], 0.01*side.Inner.Width())
		if side.Held() {
			continue
		}
		moved, ends := slices.Clone(x), [2]float64{x[i] - step, x[i] + step}
		for k, end := range ends {
			moved[i] = end
			p.values(moved, p.scratch)
			l.slopes[i] += float64(2*k-1) * o.sign * p.scratch[output] / (ends[1] - ends[0])
		}
	}
	l.constant = value - p.height(l, x)
	return l, value, !math.IsNaN(l.constant - l.constant)
}

// add adds a plane that takes at most a share of the room at a sample. It touches as far inside as that allows,
// since on a face half of it would be wasted, and the slope may be infinite.
func (p *Planes) add(output, sample int, most float64) bool {
	const spare = 0.08 // of the room, which eases the proof
	o, x := &p.outputs[output], p.points[sample]
	inside := between(p.points[p.random.IntN(len(p.points))], p.points[p.random.IntN(len(p.points))], 0.5)
	for share := 0.5; share > 1e-12; share /= 2 {
		l, value, found := p.tangent(output, between(x, inside, share))
		if o.tolerance.Given() {
			l.constant += (1-spare)*o.room(1, value) - spare*o.room(-1, value)
		}
		if !found || o.use(o.values[sample], o.values[sample]-p.height(l, x)) > most {
			continue
		}
		o.planes = append(o.planes, l)
		for k, point := range p.points {
			o.gaps[k] = min(o.gaps[k], o.values[k]-p.height(l, point))
		}
		return true
	}
	return false
}

func (o *output) worst() (sample int, use float64) {
	use = math.Inf(-1)
	for k, gap := range o.gaps {
		if here := o.use(o.values[k], gap); here > use {
			sample, use = k, here
		}
	}
	return sample, use
}

// climb adds samples in the corners between planes, where the gaps are widest.
func (p *Planes) climb(output int, aim float64) {
	const steps = 24
	o := &p.outputs[output]
	reach := 0.3 * math.Pow(float64(len(o.planes)), -1/float64(len(p.box)))
	for k, x := range p.points {
		use := o.use(o.values[k], o.gaps[k])
		if use < 0.8*aim {
			continue
		}
		for step := range steps {
			next := slices.Clone(x)
			for i, side := range p.box {
				next[i] += reach * math.Exp2(-float64(step)/6) * side.Inner.Width() * (p.random.Float64() - 0.5)
				next[i] = min(max(next[i], side.Inner.Lo), side.Inner.Hi)
			}
			if p.at(next, p.scratch) {
				value := o.sign * p.scratch[output]
				if here := o.use(value, p.gap(o, next, value)); here > use {
					x, use = next, here
				}
			}
		}
		if use > aim {
			p.AddSample(x)
		}
	}
}

// Cover adds planes until no sample takes more than a share of the room, and reports whether it got there.
func (p *Planes) Cover(ctx context.Context, aim float64) bool {
	const climbs, maxFailures = 2, 20
	for i := range p.outputs {
		o := &p.outputs[i]
		for climbed, failures := 0, 0; ; {
			switch sample, use := o.worst(); {
			case ctx.Err() != nil || len(o.planes) >= maxPlanes || failures > maxFailures:
				return false
			case use > aim:
				if !p.add(i, sample, 0.1) {
					failures++
				}
				p.sample(samplesPerPlane * len(p.box) * len(o.planes))
				continue
			case climbed < climbs:
				p.climb(i, aim)
				climbed++
				continue
			}
			break
		}
	}
	return true
}

// Least returns the network of at most so many units, centred on its samples, and its error there.
func (p *Planes) Least(ctx context.Context, units int, precision network.Precision) (*network.Chain, float64) {
	count, worst := min(units/(len(p.box)+len(p.outputs))+1, maxPlanes), 0.0
	p.sample(samplesPerPlane * len(p.box) * count)
	for i := range p.outputs {
		o := &p.outputs[i]
		for tries := 2 * count; len(o.planes) < count && tries > 0 && (ctx.Err() == nil || o.planes == nil); tries-- {
			sample, gap := o.worst()
			p.add(i, sample, gap/8)
		}
		if o.planes == nil {
			return nil, 0
		}
		lift := (slices.Max(o.gaps) + slices.Min(o.gaps)) / 2
		for k := range o.planes {
			o.planes[k].constant += lift
		}
		for k := range o.gaps {
			o.gaps[k] -= lift
		}
		worst = max(worst, slices.Max(o.gaps))
	}
	return p.Network(precision), worst
}

// Network takes the planes one layer at a time, as max(m, next) = next + relu(m − next). Each such unit is a rising
// convex function of the one before, so the weights show the curvature. Other units carry the inputs.
func (p *Planes) Network(precision network.Precision) *network.Chain {
	inputs, depth := len(p.box), 0
	for _, o := range p.outputs {
		depth = max(depth, len(o.planes)-1)
	}
	origins, carried := make([]float64, inputs), make([]float64, inputs) // what a layer's inputs are measured from
	for i, side := range p.box {
		carried[i] = precision.Round(side.Outer.Lo - side.Outer.Width()/16)
	}
	net, width := &network.Chain{Precision: precision}, inputs
	for k := 0; k <= depth; k++ {
		layer, first := network.NewDense(width, inputs+len(p.outputs), network.ReLU), inputs
		if k == depth {
			layer, first = network.NewDense(width, len(p.outputs), network.Identity), 0
		}
		for i := range first {
			layer.Row(i)[i], layer.Bias[i] = 1, origins[i]-carried[i]
		}
		for j, o := range p.outputs {
			this, next, sign := o.planes[min(k, len(o.planes)-1)], o.planes[min(k+1, len(o.planes)-1)], 1.0
			if k == depth {
				next, sign = plane{slopes: make([]float64, inputs)}, o.sign
			}
			row := layer.Row(first + j)
			for i := range inputs {
				row[i] = precision.Round(sign * (this.slopes[i] - next.slopes[i]))
			}
			if layer.Bias[first+j] = precision.Round(sign * (p.height(this, origins) - p.height(next, origins))); k > 0 {
				row[inputs+j] = sign
			}
		}
		net.Layers, width, origins = append(net.Layers, layer), layer.Outputs, carried
	}
	return net
}
