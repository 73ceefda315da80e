package safety

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

var continuous = []network.Activation{
	network.ReLU, network.ReLU, network.Tanh, network.Sigmoid, network.GELU, network.Identity, "abs(x)", "sin(x)",
	"max(x, 0) + 0.1*min(x, 0)", "max(x, 0) + expm1(min(x, 0))", "min(max(x, -1), 0.5)",
	"if(x < 0, exp(x) - 1, x)", "if(x > 1, 2*x - 1, if(x < -1, -1, x))",
}

func randomBox(r *rand.Rand, inputs int) (box []interval.Interval) {
	for range inputs {
		low := oracle.Pick(r, 0, -1, r.NormFloat64(), r.NormFloat64())
		box = append(box, interval.Interval{Lo: low, Hi: low + math.Ldexp(1, 1-r.IntN(9))})
	}
	return box
}

// checkQuotients holds a graph's slopes on a box to the differences between points of it.
func checkQuotients(t *testing.T, r *rand.Rand, net *network.Graph, slack float64, rise func(a, b []float64) []float64) {
	t.Helper()
	tape, err := tapeOf(net)
	if err != nil {
		t.Fatal(err)
	}
	d, box := tape.differentiator(), randomBox(r, net.Inputs())
	if d.symbols.most = oracle.Pick(r, d.symbols.most, d.symbols.most, 1, 4); !d.enter(t.Context(), box) {
		return
	}
	for range 6 {
		from, input := make([]float64, len(box)), r.IntN(len(box))
		for i, side := range box {
			from[i] = oracle.RandomPoint(r, side)
		}
		to := slices.Clone(from)
		to[input] += (box[input].Mid() - from[input]) * oracle.Pick(r, 1e-3, 0.1, 1.9)
		if step := to[input] - from[input]; math.Abs(step) > 1e-7 {
			for output, change := range rise(from, to) {
				allowed := interval.Around(0, slack/math.Abs(step)+1e-14*math.Abs(change/step))
				if slope := d.gradient(output)[input].span; !slope.Add(allowed).Contains(change / step) {
					t.Fatalf("on %v the slope is %v, and from %v to %v it is %v:\n%v",
						box, slope, from, to, change/step, net.Nodes)
				}
			}
		}
	}
}

func TestSlopesOfChainsHoldEveryQuotient(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range oracle.Trials(150) {
		net, width := &network.Chain{}, 1+r.IntN(3)
		for range 1 + r.IntN(4) {
			kind, outputs := oracle.Pick(r, network.Dense, network.Dense, network.Dense, network.Scale, network.Normalize), width
			if kind == network.Dense {
				outputs = 1 + r.IntN(4)
			}
			if kind == network.Dense && r.IntN(3) == 0 { // a block
				outputs = 8 + r.IntN(4)
			}
			layer := oracle.RandomLayer(r, network.Float64, kind, width, outputs, 1)
			layer.Activation = oracle.Pick(r, network.ReLU, network.ReLU, network.Tanh, network.Sigmoid, network.Identity)
			if kind == network.Dense && outputs > 1 && r.IntN(2) == 0 { // two units with one kink
				factor := oracle.Pick(r, 1, -1, 2, -0.5, 3)
				for j, weight := range layer.Row(0) {
					layer.Row(1)[j], layer.Bias[1] = factor*weight, factor*layer.Bias[0]
				}
			}
			net.Layers, width = append(net.Layers, layer), outputs
		}
		exact := func(x []float64) []*big.Float {
			point := make([]*big.Float, len(x))
			for i := range x {
				point[i] = oracle.Number(x[i])
			}
			return oracle.Real(net, point...)
		}
		checkQuotients(t, r, net.Graph(), 1e-40, func(a, b []float64) (changes []float64) {
			before := exact(a)
			for i, after := range exact(b) {
				change, _ := new(big.Float).Sub(after, before[i]).Float64()
				changes = append(changes, change)
			}
			return changes
		})
	}
}

func TestSlopesOfGraphsHoldEveryQuotient(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range oracle.Trials(600) {
		width := oracle.Pick(r, 3, 3, 9)
		net := &network.Graph{InputWidths: []int{width}}
		for i := range 1 + r.IntN(5) {
			layer := oracle.RandomLayer(r, network.Float64, network.Dense, width, width, 1)
			layer.Activation = oracle.Pick(r, continuous...)
			node := network.Node{Operands: []network.Value{network.Value(i), network.Value(r.IntN(i + 1))}}
			node.Operator = oracle.Pick[network.Operator](r, &layer, &layer,
				&network.Combine{Width: width, Operation: oracle.Pick(r, network.Add, network.Subtract, network.Multiply)},
				&network.Combine{Width: width, Operation: oracle.Pick(r, network.Quotient, network.Minimum, network.Maximum)},
				&network.Gather{Operands: []int{width, width}, Constants: []float64{2}, Indices: r.Perm(2*width + 1)[:width]},
				&network.Softmax{Width: width, Log: r.IntN(2) == 0},
				&network.LayerNorm{Width: width, Epsilon: 0.01, RMS: r.IntN(2) == 0})
			operands, _ := node.Operator.Widths()
			node.Operands = node.Operands[:len(operands)]
			net.Nodes = append(net.Nodes, node)
		}
		checkQuotients(t, r, net, 1e-11, func(a, b []float64) []float64 {
			changes := net.Apply(b)
			for i, before := range net.Apply(a) {
				changes[i] -= before
			}
			return changes
		})
	}
}

func TestFitsHoldAFunctionAndItsSlope(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range oracle.Trials(600) {
		f := oracle.Pick(r, append(continuous, "x^-0.5", "x^2", "1/x", "sin(40*x)")...).Formula().Seamless()
		c, z := &curve{f.Inspector(), map[interval.Interval]fit{}}, randomBox(r, 1)[0]
		for k, fit := 0, c.around(z); k < 20 && fit.smooth; k++ {
			x := interval.Point(oracle.RandomPoint(r, z))
			value, slope, _ := c.Derivatives(x)
			for b, want := range map[*band]interval.Interval{&fit.value: value, &fit.slope: slope} {
				for _, got := range []interval.Interval{b.span, b.rest.Add(x.Shift(-fit.middle).Scale(b.rate))} {
					if got.Hi < want.Lo || got.Lo > want.Hi {
						t.Fatalf("%v on %v: at %v the band %v misses %v", f, z, x, *b, want)
					}
				}
			}
		}
	}
}

func TestMultiplierHoldsTheExactSum(t *testing.T) {
	const rows, cols = 3, 5
	r := rand.New(rand.NewPCG(7, 8))
	for range oracle.Trials(300) {
		weights, x, sums, values := make([]float64, rows*cols), make([]float64, cols), []*affine{}, []*affine{}
		for i := range weights {
			weights[i] = r.NormFloat64() * oracle.Pick(r, 0, 1, 1, 1, 0x1p-300)
		}
		for i := range x {
			x[i], values = r.NormFloat64()*oracle.Pick(r, 0, 1, 1, 1, 0x1p-300, 0x1p-900), append(values, &affine{})
			values[i].set(interval.Point(x[i]))
		}
		for i := range rows {
			sums = append(sums, &affine{})
			sums[i].set(interval.Interval{})
		}
		new(multiplier).add(sums, matrixOf(weights, rows), values)
		for i, sum := range sums {
			want := new(big.Rat)
			for k := range x {
				term := new(big.Rat).SetFloat64(x[k])
				want.Add(want, term.Mul(term, new(big.Rat).SetFloat64(weights[i*cols+k])))
			}
			if sum.close(interval.Entire()); sum.span.Hull(interval.FromRat(want)) != sum.span {
				t.Fatalf("row %d of %v times %v is not in %v", i, weights, x, sum.span)
			}
		}
	}
}
