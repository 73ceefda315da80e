package multivariate

import (
	"math"

	"github.com/slant-nn/slant/internal/model/network"
)

// The cells of a spline, and the most that one may be off at its middle.
const splineReach, cellsPerUnit, splineError = 24, 128, 1e-10

// spline stands in for an activation that has no kernel, at a tenth of the cost of its formula.
// It has Hermite's cubic for each cell, or NaN where that misses, as at a kink.
type spline struct {
	activation network.Activation
	cubics     [2 * splineReach * cellsPerUnit][4]float64
}

// newSpline returns nil for an activation that is fast as it is.
func newSpline(activation network.Activation) *spline {
	if creased(activation) || activation == network.Tanh || activation == network.Sigmoid {
		return nil
	}
	s := &spline{activation: activation}
	values, slopes := make([]float64, 2*len(s.cubics)+1), make([]float64, 2*len(s.cubics)+1)
	for i := range values {
		values[i] = float64(i)/(2*cellsPerUnit) - splineReach
	}
	activation.Values(values, slopes, values)
	for cell := range s.cubics {
		y, rise := values[2*cell], values[2*cell+2]-values[2*cell]
		first, last := slopes[2*cell]/cellsPerUnit, slopes[2*cell+2]/cellsPerUnit
		c := [4]float64{y, first, 3*rise - 2*first - last, first + last - 2*rise}
		miss, turn := c[0]+c[1]/2+c[2]/4+c[3]/8-values[2*cell+1], c[1]+c[2]+0.75*c[3]-slopes[2*cell+1]/cellsPerUnit
		if !(math.Abs(miss)+math.Abs(turn) <= splineError) {
			c[0] = math.NaN()
		}
		s.cubics[cell] = c
	}
	return s
}

// activate works in place, and sets the slopes unless they are nil.
func (s *spline) activate(values, slopes []float64) {
	for i, z := range values {
		place := (z + splineReach) * cellsPerUnit
		if place >= 0 && place < float64(len(s.cubics)) {
			cell := int(place)
			if c, t := &s.cubics[cell], place-float64(cell); !math.IsNaN(c[0]) {
				if values[i] = c[0] + t*(c[1]+t*(c[2]+t*c[3])); slopes != nil {
					slopes[i] = cellsPerUnit * (c[1] + t*(2*c[2]+3*t*c[3]))
				}
				continue
			}
		}
		var slope []float64
		if slopes != nil {
			slope = slopes[i:][:1]
		}
		s.activation.Values(values[i:][:1], slope, values[i:][:1])
	}
}
