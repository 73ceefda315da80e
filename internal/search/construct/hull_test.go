package construct

import (
	"slices"
	"testing"
)

func TestHullKeepsTheKnotsThatBendItsWay(t *testing.T) {
	line := Line{X: []float64{0, 1, 2, 3, 4}, Y: []float64{0, 1, 3, -1, 0}}
	if convex, concave := line.Hull(1), line.Hull(-1); !slices.Equal(convex.X, []float64{0, 3, 4}) ||
		!slices.Equal(concave.Y, []float64{0, 3, 0}) {
		t.Error(convex, concave)
	}
}
