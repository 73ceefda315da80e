package linear_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear"
)

func TestAFurtherRowDoesNotStallAProof(t *testing.T) {
	r, net := rand.New(rand.NewPCG(1, 2)), &network.Chain{Precision: network.Float32}
	for i, widths := 0, []int{3, 12, 12, 1}; i < 3; i++ {
		net.Layers = append(net.Layers, oracle.RandomLayer(r, net.Precision, network.Dense, widths[i], widths[i+1], 1))
		net.Layers[i].Activation = network.Tanh
	}
	net.Layers[2].Activation = network.Identity
	var seen []float64
	for range 20000 {
		seen = append(seen, net.Apply([]float64{2*r.Float64() - 1, 2*r.Float64() - 1, 2*r.Float64() - 1})[0])
	}
	level := 1.05*slices.Max(seen) - 0.05*slices.Min(seen)
	prepared, err := linear.New(net.Graph(), arithmetic.Floating)
	if err != nil {
		t.Fatal(err)
	}
	box := slices.Repeat([]interval.Interval{{Lo: -1, Hi: 1}}, 3)
	above, limit := linear.Row{Outputs: []float64{-1}, Constant: level}, 1<<20
	for i, rows := range [][]linear.Row{
		{above},
		{above, {Inputs: []float64{1e-3, 0, 0}, Constant: -2e-3}},
		{above, {Inputs: []float64{1, 1, 0}, Constant: 2}},
		{above, {Inputs: []float64{1e-3, 1e-3, 1e-3}}},
		{above, {Outputs: []float64{1}, Constant: -level - 0.01}},
	} {
		ctx, stop := context.WithCancel(t.Context())
		result := prepared.Decide(ctx, []linear.Case{{Box: box, Clauses: [][]linear.Row{rows}}}, linear.Options{
			Confirm: func([]float64) bool { return true },
			Progress: func(_ float64, boxes int) {
				if boxes > limit {
					stop()
				}
			},
		})
		if stop(); !result.Excluded {
			t.Errorf("%v gives %+v", rows, result)
		}
		if i == 0 {
			limit = 4 * result.Boxes
		}
	}
}
