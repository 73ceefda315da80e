package fixedpoint

import "math"

const mostDegree = 3

// polynomial has its coefficients from the constant up.
type polynomial [mostDegree + 1]float64

func (p *polynomial) at(s float64) float64 { return p[0] + s*(p[1]+s*(p[2]+s*p[3])) }

// sample asks for a polynomial to be near a value at s. The error counts in units of the room.
type sample struct{ s, value, room float64 }

// minimax returns the polynomial of least worst error at samples that rise in s, by Remez's exchange.
func minimax(samples []sample, degree int) polynomial {
	degree = min(degree, len(samples)-1)
	var places [mostDegree + 2]int
	reference := places[:min(degree+2, len(samples))]
	for k := range reference {
		reference[k] = k * (len(samples) - 1) / max(len(reference)-1, 1)
	}
	const mostExchanges = 12
	for exchange := 0; ; exchange++ {
		p, level := levelled(samples, reference, degree)
		worst, miss := 0, 0.0
		for i := range samples {
			if e := (samples[i].value - p.at(samples[i].s)) / samples[i].room; math.Abs(e) > math.Abs(miss) {
				worst, miss = i, e
			}
		}
		if math.Abs(miss) <= 1.002*math.Abs(level)+1e-6 || exchange == mostExchanges ||
			!swap(reference, worst, (miss > 0) == (level > 0)) {
			return p
		}
	}
}

// levelled returns the polynomial whose errors at the reference are the level, with signs that alternate.
func levelled(samples []sample, reference []int, degree int) (p polynomial, level float64) {
	var values, rooms [mostDegree + 2]float64 // become divided differences
	for k, i := range reference {
		values[k], rooms[k] = samples[i].value, samples[i].room*float64(1-k%2*2)
	}
	last := len(reference) - 1
	for order := 1; order <= last; order++ {
		for k := last; k >= order; k-- {
			gap := samples[reference[k]].s - samples[reference[k-order]].s
			values[k], rooms[k] = (values[k]-values[k-1])/gap, (rooms[k]-rooms[k-1])/gap
		}
	}
	if last > degree {
		level = values[last] / rooms[last]
	}
	for k := degree; k >= 0; k-- {
		s := samples[reference[k]].s
		p = polynomial{values[k] - level*rooms[k] - s*p[0], p[0] - s*p[1], p[1] - s*p[2], p[2] - s*p[3]}
	}
	return p, level
}

// swap puts a sample into the reference so that the signs still alternate, unless it is there already.
func swap(reference []int, sample int, signOfFirst bool) bool {
	k, last := 0, len(reference)-1
	for k <= last && reference[k] < sample {
		k++
	}
	switch signOfNext := signOfFirst == (k%2 == 0); {
	case k <= last && reference[k] == sample:
		return false
	case k <= last && signOfNext:
		reference[k] = sample
	case k == 0:
		copy(reference[1:], reference)
		reference[0] = sample
	case !signOfNext:
		reference[k-1] = sample
	default:
		copy(reference, reference[1:])
		reference[last] = sample
	}
	return true
}

// chebyshev has, for each degree, the monic polynomial that is least on [0, 1].
var chebyshev = [mostDegree + 1]polynomial{{1}, {-0.5, 1}, {0.125, -1, 1}, {-1.0 / 32, 9.0 / 16, -1.5, 1}}

// set changes a coefficient, and has the lower ones make up for it as well as they can.
func (p *polynomial) set(k int, value float64) {
	change := value - p[k]
	for i, c := range chebyshev[k][:k+1] {
		p[i] += change * c
	}
}
