package prover

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
)

func randomGraph(r *rand.Rand, inputs int) *network.Graph {
	precision := oracle.Pick(r, network.Float32, network.Float64)
	if r.IntN(3) == 0 {
		return oracle.RandomGraph(r, precision, inputs, false, network.ReLU, network.ReLU, network.Identity)
	}
	return oracle.RandomGraph(r, precision, inputs, true, network.Identity, network.Identity, network.ReLU, network.Tanh)
}

func randomSides(r *rand.Rand) []interval.Interval {
	box := make([]interval.Interval, 1+r.IntN(3))
	for i := range box {
		low := oracle.Pick(r, 1.0, 1, 1, 100) * r.NormFloat64()
		if box[i] = (interval.Interval{Lo: low, Hi: low + oracle.Pick(r, 2, 0.2, 1e-3)}); r.IntN(8) == 0 {
			box[i] = oracle.RandomCell(r)
		}
	}
	return box
}

func pointIn(r *rand.Rand, box []interval.Interval) (point []*big.Float) {
	for _, side := range box {
		point = append(point, oracle.Number(oracle.RandomPoint(r, side)))
	}
	return point
}

func TestEnclosuresHoldGraphsAndTheirRounding(t *testing.T) {
	r, bounded, closest := rand.New(rand.NewPCG(3, 9)), 0, 0.0
	for trial := range oracle.Trials(600) {
		box := randomSides(r)
		g := randomGraph(r, len(box))
		if err := g.Validate(); err != nil {
			t.Fatal(err)
		}
		got := NewEncloser(t.Context(), g, taylor.NewSpace(len(box), 2+r.IntN(4)), arithmetic.Floating).Over(box...)
		for range 3 {
			point := pointIn(r, box)
			computed := oracle.Pick(r, oracle.Runtimes()...).EvaluateGraph(g, point...)
			wanted := oracle.RealGraph(g, point...)
			for i, want := range wanted {
				y := &got[i]
				if !oracle.Holds(y.Range, want) || math.IsNaN(y.Rem) ||
					!oracle.Holds(interval.Around(0, y.Rem), oracle.LessPolynomial(want, y.C, y.Deg, box, point)) {
					t.Fatalf("trial %d: output %d is %v at %v, outside %+v", trial, i, want, point, y)
				}
				if off := oracle.Distance(computed[i], want); !(off <= y.Drift) {
					t.Fatalf("trial %d: output %d rounds by %v at %v, and %v is allowed", trial, i, off, point, y.Drift)
				} else if y.Drift > 0 && y.Drift <= math.MaxFloat64 {
					bounded, closest = bounded+1, max(closest, off/y.Drift)
				}
			}
		}
	}
	if bounded < 2000 || closest < 0.2 {
		t.Errorf("%d values have a bound, and none uses more than %v of it", bounded, closest)
	}
}

func TestLayerNormCoversAVarianceThatCancels(t *testing.T) {
	g := network.Sequential(network.Float32, 3, &network.LayerNorm{Width: 3, Epsilon: 0x1p-17})
	x := []float64{100.125, 100.5, 101.75}
	point := []*big.Float{oracle.Number(x[0]), oracle.Number(x[1]), oracle.Number(x[2])}
	off := oracle.Distance(oracle.Runtime{Fused: true}.EvaluateGraph(g, point...)[2], oracle.RealGraph(g, point...)[2])
	y := NewEncloser(t.Context(), g, taylor.NewSpace(0, 2), arithmetic.Floating).Over(interval.AppendPoints(nil, x)...)[2]
	if off < 1e-4 || off > y.Drift || y.Drift > 0.1 {
		t.Errorf("one pass is off by %v, and %v is allowed", off, y.Drift)
	}
}

func TestWorstErrorOfGraphs(t *testing.T) {
	r, tight := rand.New(rand.NewPCG(5, 9)), 0
	trials := oracle.Trials(30)
	for trial := range trials {
		names, side := []string{"x", "y"}[:1+trial%2], interval.Interval{Lo: -1, Hi: 1}
		g := randomGraph(r, len(names))
		if slices.ContainsFunc(g.Nodes, func(n network.Node) bool { return n.Operator.Name() == string(network.Quotient) }) {
			continue // it may have a pole
		}
		f, _ := formula.Parse("x^2", names...)
		problem, err := DefineProblem(t.Context(), Problem{
			Formulas: []*formula.Formula{f}, Box: slices.Repeat([]Domain{{side, side}}, len(names)),
		})
		if err != nil {
			t.Fatal(err)
		}
		result := Worst(t.Context(), problem, g, make([]Tolerance, 1), Options{Threads: 1})[0]
		for range 100 {
			point := pointIn(r, problem.Outer())
			y := oracle.Pick(r, oracle.Runtimes()...).EvaluateGraph(g, point...)[0]
			if off := oracle.Distance(y, oracle.Number(0).Mul(point[0], point[0])); off > result.Bound {
				t.Fatalf("trial %d: the error at %v is %v, above the bound %v", trial, point, off, result.Bound)
			}
		}
		if result.Bound <= 1.03*result.Worst.Error {
			tight++
		}
	}
	if tight < trials*2/3 {
		t.Errorf("only %d of %d bounds are tight", tight, trials)
	}
}
