package multivariate

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/slant-nn/slant/internal/model/network"
)

func TestTourSumsWhatRowsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	draw := func(count int) (numbers []float64) {
		for range count {
			numbers = append(numbers, 2*random.Float64()-1)
		}
		return numbers
	}
	for trial := range 20 {
		inputs, units, count := 1+trial%5, tourUnits+random.IntN(10+3*trial), 1+random.IntN(600)
		l := &layer{inputs, 2, draw(units * (inputs + 1)), draw(2 * (units + 1))}
		eq := &equations{roots: draw(count), wanted: draw(count)}
		for i := range count {
			eq.points = append(append(eq.points, draw(inputs)...), 1)
			for unit := random.IntN(8 * units); unit < units; unit += 1 + random.IntN(units) {
				eq.pins = append(eq.pins, pin{i, unit, random.Float64()})
			}
		}
		want, size := (&evaluator{activation: network.ReLU}).gram(l, 1, eq, true)
		got := new(tour).equations(l, 1, eq)
		for i := range size - 1 {
			for j := i; j < size; j++ {
				if !(math.Abs(got[i*size+j]-want[i*size+j]) < 1e-9) {
					t.Fatalf("trial %d, entry %d, %d of %d: %g, want %g", trial, i, j, size, got[i*size+j], want[i*size+j])
				}
			}
		}
	}
}
