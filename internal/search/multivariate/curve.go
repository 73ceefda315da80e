package multivariate

import (
	"github.com/slant-nn/slant/internal/compute/kernel"
	"github.com/slant-nn/slant/internal/compute/vector"
)

// curve corrects a trial for what the equations of its step did not foresee, by solving them again for its residuals.
// Smooth units lie in narrow, bent valleys, which a straight step soon leaves (Transtrum and Sethna, 2012).
func (f *fitter) curve(trial *layer, step []float64) {
	l, s := f.layer, &f.shards[0]
	units, stride, hidden := l.units(), l.inputs+1, len(l.hidden)
	width, move, sums := units+1, make([]float64, len(step)), make([]float64, hidden)
	s.columns, s.slopes = vector.Resized(s.columns, width*chunk), vector.Resized(s.slopes, width*chunk)
	s.factors, s.y = vector.Resized(s.factors, stride*chunk), vector.Resized(s.y, chunk)
	for output, eq := range f.equations {
		own := move[hidden+output*width:][:width]
		clear(sums)
		for first := 0; first < len(eq.roots); first += chunk {
			count := min(chunk, len(eq.roots)-first)
			points, values := eq.points[first*stride:][:count*stride], kernel.View(s.columns, width, count)
			f.activate(trial, s.columns, nil, points)
			kernel.Mul(kernel.View(s.y, 1, count), kernel.View(trial.row(output), 1, width), values)
			for i, root := range eq.roots[first:][:count] {
				s.y[i] = root * root * (s.y[i] - eq.wanted[first+i])
				for k, u := range points[i*stride:][:stride] {
					s.factors[i*stride+k] = s.y[i] * u
				}
			}
			f.activate(l, s.columns, s.slopes, points)
			kernel.MulAdd(kernel.View(own, width, 1), values, kernel.View(s.y, count, 1))
			kernel.MulAdd(kernel.View(sums, units, stride), kernel.View(s.slopes, units, count),
				kernel.View(s.factors, count, stride))
		}
		for j, weight := range l.row(output)[:units] {
			vector.AddScaled(move[j*stride:][:stride], weight, sums[j*stride:][:stride])
			own[j] += f.penalties[output] * trial.row(output)[j]
		}
		f.work += 2 * float64(len(eq.roots)*(width+8)) * f.unitCost()
	}
	for i, scale := range f.normal.Scales {
		move[i] -= f.method.Damping * scale * step[i]
	}
	f.normal.SolveAgain(move)
	// A large correction shows that the step itself is too long.
	if vector.Norm(move[:hidden]) < 0.7*vector.Norm(step[:hidden]) {
		kernel.AddScaled(trial.hidden, move, -1)
		kernel.AddScaled(trial.out, move[hidden:], -1)
	}
}
