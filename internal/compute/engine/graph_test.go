package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/model/network"
)

func TestGraphsAgreeWithTheOracle(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 3))
	for trial := range oracle.Trials(60) {
		g := oracle.RandomGraph(r, network.Float64, 2, true, network.Identity, network.Tanh)
		rows := oracle.Pick(r, 1, 7, 2500)
		src, dst := make([]float64, 2*rows), make([]float64, g.Outputs()*rows)
		for i := range src {
			src[i] = r.NormFloat64()
		}
		ForGraph[float64](g)(dst, src)
		for _, row := range []int{0, rows / 2, rows - 1} {
			x, got := src[2*row:][:2], dst[g.Outputs()*row:][:g.Outputs()]
			wanted := oracle.RealGraph(g, oracle.Number(x[0]), oracle.Number(x[1]))
			for _, y := range [][]float64{got, g.Apply(slices.Clone(x))} {
				for i, want := range wanted {
					if !(oracle.Distance(y[i], want) <= 1e-9*(1+math.Abs(y[i]))) {
						t.Fatalf("trial %d: output %d at %v is %v, not %v", trial, i, x, y[i], want)
					}
				}
			}
		}
	}
}
