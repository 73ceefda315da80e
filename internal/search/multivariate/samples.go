package multivariate

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// samples are points of the set, with what is wanted of each output there.
type samples struct {
	inputs, outputs int
	points          []float64 // each followed by a 1, which the biases multiply
	centres, gains  []float64 // the error of an output y is gain·(y - centre)
	masses          []float64
	pins            []pin // of the last samples
}

func (s *space) noSamples() samples { return samples{inputs: s.inputs(), outputs: s.outputs()} }

func (s *samples) count() int { return len(s.masses) }

func (s *samples) point(i int) []float64 { return s.points[i*(s.inputs+1):][:s.inputs] }

// add records the point u, which p has just visited.
func (s *samples) add(p *probe, u []float64, mass float64) {
	s.points, s.masses = append(append(s.points, u...), 1), append(s.masses, mass)
	for output, value := range p.values {
		centre, gain := p.band(output, value)
		s.centres, s.gains = append(s.centres, centre), append(s.gains, gain)
	}
}

// part is a view of the samples from first up to end, or up to the last.
func (s *samples) part(first, end int) *samples {
	end = min(end, s.count())
	first = min(first, end)
	return &samples{s.inputs, s.outputs, s.points[first*(s.inputs+1) : end*(s.inputs+1)],
		s.centres[first*s.outputs : end*s.outputs], s.gains[first*s.outputs : end*s.outputs], s.masses[first:end], nil}
}

func (s *samples) join(more *samples) {
	s.points, s.masses = append(s.points, more.points...), append(s.masses, more.masses...)
	s.centres, s.gains = append(s.centres, more.centres...), append(s.gains, more.gains...)
}

func (s *samples) empty() {
	s.points, s.centres, s.gains, s.masses = s.points[:0], s.centres[:0], s.gains[:0], s.masses[:0]
}

// spreader draws points of the set so that any number of the first lie evenly, and closer towards the edges,
// where errors peak.
type spreader struct {
	*probe
	samples      samples
	strides, now []float64
	random       *rand.Rand
	crowding     float64 // from 0 for uniform points to 1 for Chebyshev's
}

func newSpreader(s *space, settings *Settings) *spreader {
	p := &spreader{probe: s.probe(), samples: s.noSamples(), random: rand.New(rand.NewPCG(settings.Seed, 0)),
		crowding: 0.9}
	// Smooth units act like polynomials, whose errors Chebyshev's points pin down. Creases need the middle as much.
	if creased(settings.Activation) {
		p.crowding = 0.5
	}
	// Kronecker's sequence, with the powers of the root of x^(d+1) = x + 1 as strides.
	root := 2.0
	for range 60 {
		root = math.Pow(1+root, 1/float64(s.inputs()+1))
	}
	for k := range s.inputs() {
		p.strides, p.now = append(p.strides, math.Pow(root, -float64(k+1))), append(p.now, p.random.Float64())
	}
	return p
}

// next sets u to the next point of the box. Stretching it a little puts some points on the faces.
func (p *spreader) next(u []float64) {
	for k := range u {
		_, p.now[k] = math.Modf(p.now[k] + p.strides[k])
		t := 2*p.now[k] - 1
		u[k] = clip(1.02 * ((1-p.crowding)*t + p.crowding*math.Sin(t*math.Pi/2)))
	}
}

// corners adds those of the box, if they are few. Errors peak there, and in many inputs no even point comes near.
func (p *spreader) corners() {
	u := make([]float64, p.inputs())
	for corner := 0; len(u) <= 6 && p.Norm == 0 && corner < 1<<len(u); corner++ {
		for k := range u {
			u[k] = float64(corner>>k&1*2 - 1)
		}
		if p.visit(u) {
			p.samples.add(p.probe, u, 1)
		}
	}
}

// extend draws until there are so many samples. It leaves none if it cannot find the set.
func (p *spreader) extend(count int) {
	const blindTries, halvings = 200_000, 24
	u := make([]float64, p.inputs())
	for misses := 0; p.samples.count() < count && misses < blindTries; {
		if p.next(u); !p.visit(u) {
			// Every few points outside are drawn in, to the edge or, for the sake of a thin set, some way further.
			if misses++; p.samples.count() == 0 || misses < 8 {
				continue
			}
			inside := p.samples.point(p.random.IntN(p.samples.count()))
			if p.toEdge(u, inside, halvings); p.random.IntN(3) == 0 {
				mix(u, u, inside, p.random.Float64())
			}
			if !p.visit(u) {
				continue
			}
		}
		p.samples.add(p.probe, u, 1)
		misses = 0
	}
}

// survey scales a target by a first look at it. Known are points that lie in the set, if any.
// It returns nil if it finds no point of the set.
func survey(problem *prover.Problem, tolerances []prover.Tolerance, known [][]float64, settings *Settings) *spreader {
	const glance = 1024
	outputs := len(tolerances)
	s := &space{Problem: problem, tolerances: tolerances, middle: make([]float64, outputs),
		span: slices.Repeat([]float64{1}, outputs), gains: make([]float64, outputs)}
	for input, domain := range problem.Box {
		side := interval.Interval{Lo: min(domain.Inner.Lo, domain.Inner.Hi), Hi: domain.Inner.Hi}
		s.box = append(s.box, side)
		if radius(side) > 0 {
			s.varied = append(s.varied, input)
		}
	}
	if s.varied == nil { // a single point
		s.varied = []int{0}
	}
	spread := func() *spreader {
		p := newSpreader(s, settings)
		for _, x := range known {
			if u := s.scaled(x); p.visit(u) {
				p.samples.add(p.probe, u, 1)
			}
		}
		p.corners()
		p.extend(glance)
		return p
	}
	first := spread()
	if first.samples.count() == 0 {
		return nil
	}
	for output := range outputs {
		values := make([]float64, first.samples.count())
		for i := range values {
			values[i] = first.samples.centres[i*outputs+output]
		}
		slices.Sort(values)
		low, high := values[0], values[len(values)-1]
		if s.middle[output] = low/2 + high/2; high/2 > low/2 {
			s.span[output] = high/2 - low/2
		}
		_, s.gains[output] = s.band(output, max(math.Abs(values[len(values)/4]), math.Abs(values[len(values)*3/4])))
	}
	var matter []int
	for k, input := range s.varied {
		if first.matters(k) {
			matter = append(matter, input)
		}
	}
	if len(matter) > 0 {
		s.varied = matter
	}
	return spread()
}

// matters reports whether moving an input to its middle changes anything at some sample.
func (p *spreader) matters(k int) bool {
	for i := range p.samples.count() {
		u := slices.Clone(p.samples.point(i))
		p.visit(u)
		values, weight := slices.Clone(p.values), p.weight()
		if u[k] = 0; !p.visit(u) || !slices.Equal(values, p.values) || weight != p.weight() {
			return true
		}
	}
	return false
}
