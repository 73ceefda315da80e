package ranges

import (
	"math/big"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

// Hinged is Constant + Slope·x + Σ Bends[k]·relu(x - Knots[k]).
type Hinged struct {
	Constant, Slope interval.Interval
	Knots, Bends    []interval.Interval
}

// Hinges writes a formula activation so, with its constants rounded to float64, if it is continuous and piecewise linear.
func Hinges(a network.Activation) (h Hinged, is bool) {
	if a.Named() {
		return h, false
	}
	p := readPolyline(a.Formula().Steps())
	if p == nil {
		return h, false
	}
	start := new(big.Rat).Mul(p.slope(0), p[0].x)
	h.Constant, h.Slope = interval.FromRat(start.Sub(p[0].y, start)), interval.FromRat(p.slope(0))
	for i := 1; i+1 < len(p); i++ {
		h.Knots = append(h.Knots, interval.FromRat(p[i].x))
		h.Bends = append(h.Bends, interval.FromRat(new(big.Rat).Sub(p.slope(i), p.slope(i-1))))
	}
	return h, true
}
