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
			layer := oracle.RandomLayer(r, network.Float64, kind, width, outputs, 1)
			layer.Activation = oracle.Pick(r, network.ReLU, network.ReLU, network.Tanh, network.Sigmoid, network.Identity)
			if kind == network.Dense && outputs > 1 { // two units with one kink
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
	const width = 3
	r := rand.New(rand.NewPCG(3, 4))
	for range oracle.Trials(600) {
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
