package multivariate

import (
	"github.com/slant-nn/slant/internal/base/parallel"
	"github.com/slant-nn/slant/internal/compute/kernel"
	"github.com/slant-nn/slant/internal/compute/vector"
	"github.com/slant-nn/slant/internal/model/network"
)

// chunk is how many samples are handled at once: enough for a fast product, few enough for the cache.
const chunk = 128

// equations ask that one output y makes Σ (root·(y - wanted))² small, over some points.
type equations struct {
	points, roots, wanted []float64
	pins                  []pin
}

// evaluator runs layers on many points, and counts its work in multiplications.
type evaluator struct {
	activation network.Activation
	threads    int
	work       float64
	shards     [4]shard
	alike      bool // the samples weigh about the same, as running sums need
	tour       tour
	spline     *spline // may be nil
	coarse     bool    // errors are far above the spline's
}

// shard is the memory for one part of the points.
type shard struct{ columns, slopes, factors, y, gram []float64 }

// unitCost is about how many multiplications of a matrix product take as long as one unit at one point.
func (e *evaluator) unitCost() float64 {
	switch e.activation {
	case network.ReLU, network.Step, network.Identity:
		return 16
	case network.Tanh, network.Sigmoid:
		return 40
	}
	if e.coarse {
		return 100
	}
	return 300
}

// share has each chunk of count points done, at a cost each. It returns how many shards it used, which
// depends on the work alone, so that sums come out the same on any number of threads.
func (e *evaluator) share(count int, cost float64, prepare func(*shard), do func(s *shard, first, end int)) int {
	const worthAThread = 4e6
	work, shards := float64(count)*cost, 1
	for shards < len(e.shards) && work > worthAThread*float64(shards*shards*shards) {
		shards *= 2
	}
	e.work += work
	parallel.For(e.threads, shards, func(_, i int) {
		prepare(&e.shards[i])
		for first := i * chunk; first < count; first += shards * chunk {
			do(&e.shards[i], first, min(first+chunk, count))
		}
	})
	return shards
}

// errors returns the error of each output at each sample, in the memory of dst.
func (e *evaluator) errors(dst []float64, l *layer, at *samples) []float64 {
	dst = vector.Resized(dst, len(at.centres))
	width := l.units() + 1
	e.share(at.count(), float64(width+8)*e.unitCost(), func(s *shard) {
		s.columns, s.y = vector.Resized(s.columns, width*chunk), vector.Resized(s.y, l.outputs*chunk)
	}, func(s *shard, first, end int) {
		count := end - first
		e.activate(l, s.columns, nil, at.points[first*(l.inputs+1):end*(l.inputs+1)])
		l.ride(at.pins, first, end, s.columns, nil, at.points)
		kernel.Mul(kernel.View(s.y, l.outputs, count), kernel.View(l.out, l.outputs, width),
			kernel.View(s.columns, width, count))
		for output := range l.outputs {
			for i, y := range s.y[output*count:][:count] {
				k := (first+i)*l.outputs + output
				dst[k] = at.gains[k] * (y - at.centres[k])
			}
		}
	})
	return dst
}

func (e *evaluator) tours(l *layer) bool {
	return e.alike && e.activation == network.ReLU && l.units() >= tourUnits
}

// gram returns the upper triangle of AᵀA, and its size. A has a row for each equation: the derivatives by the hidden
// weights if those may move, then by the output's weights and bias, then the residual. It is valid until the next call.
func (e *evaluator) gram(l *layer, output int, eq *equations, moving bool) ([]float64, int) {
	hidden, width, stride := 0, l.units()+1, l.inputs+1
	if moving {
		hidden = len(l.hidden)
	}
	size := hidden + width + 1
	if moving && e.tours(l) {
		gram := e.tour.equations(l, output, eq)
		e.work += float64(len(eq.roots)*(800+6*width) + e.tour.crossings*(500+2*width*e.tour.pairs) + 30*size*size)
		return gram, size
	}
	shards := e.share(len(eq.roots), float64(size*(size/2+24))+float64(width)*e.unitCost(), func(s *shard) {
		s.columns, s.slopes = vector.Resized(s.columns, size*chunk), vector.Resized(s.slopes, width*chunk)
		s.factors = vector.Resized(s.factors, stride*chunk)
		s.gram = vector.Resized(s.gram, size*size)
		clear(s.gram)
	}, func(s *shard, first, end int) {
		count, points, roots := end-first, eq.points[first*stride:end*stride], eq.roots[first:end]
		values, residuals := s.columns[hidden*count:][:width*count], s.columns[(size-1)*count:][:count]
		if moving {
			e.activate(l, values, s.slopes, points)
			l.ride(eq.pins, first, end, values, s.slopes, eq.points)
			s.differentiate(l, output, points, roots)
		} else {
			e.activate(l, values, nil, points)
			l.ride(eq.pins, first, end, values, nil, eq.points)
		}
		kernel.Mul(kernel.View(residuals, 1, count), kernel.View(l.row(output), 1, width),
			kernel.View(values, width, count))
		kernel.AddScaled(residuals, eq.wanted[first:end], -1)
		for j := hidden; j < size; j++ {
			column := s.columns[j*count:][:len(roots)]
			for i, root := range roots {
				column[i] *= root
			}
		}
		kernel.Gram(kernel.View(s.gram, size, size), kernel.View(s.columns, size, count).T())
	})
	for i := 1; i < shards; i++ {
		kernel.AddScaled(e.shards[0].gram, e.shards[i].gram, 1)
	}
	return e.shards[0].gram, size
}

// differentiate fills the columns of the hidden weights from the units' slopes.
func (s *shard) differentiate(l *layer, output int, points, roots []float64) {
	count, stride := len(roots), l.inputs+1
	for i, root := range roots {
		for k, u := range points[i*stride:][:stride] {
			s.factors[k*count+i] = root * u
		}
	}
	for j, weight := range l.row(output)[:l.units()] {
		slopes := s.slopes[j*count:][:count]
		kernel.Affine(slopes, weight, 0)
		for k := range stride {
			column, factors := s.columns[(j*stride+k)*count:][:len(slopes)], s.factors[k*count:][:len(slopes)]
			for i, slope := range slopes {
				column[i] = slope * factors[i]
			}
		}
	}
}
