package prover

import (
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
)

// Table returns the line's one axis, and its value at each place.
func (j *Joined) Table() (axes [][]float64, values []interval.Interval) {
	for i := range j.X {
		values = append(values, j.middle(i))
	}
	return [][]float64{slices.Clone(j.X)}, values
}

// Table returns the map's axes, and its values with the second axis running fastest.
func (g *Grid) Table() (axes [][]float64, values []interval.Interval) {
	return [][]float64{slices.Clone(g.axes[0]), slices.Clone(g.axes[1])}, interval.AppendPoints(nil, g.values)
}
