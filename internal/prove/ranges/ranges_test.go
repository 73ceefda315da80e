package ranges

import (
	"context"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

func prove(t testing.TB, net network.Net, box ...interval.Interval) *Graph {
	t.Helper()
	g, err := Prove(t.Context(), net, box)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// sum evaluates some terms in the oracle's precision.
func (g *Graph) sum(terms []Term, nodes []*big.Float) *big.Float {
	total := oracle.Number(0)
	for _, term := range terms {
		f := g.Features[term.Feature]
		value := oracle.Number(-f.Knot)
		if value.Add(value, nodes[f.Node]); f.Side == Left {
			value.Neg(value)
		}
		if f.Side == Straight || value.Sign() > 0 {
			total.Add(total, value.Mul(value, oracle.Number(term.Weight)))
		}
	}
	return total
}

func TestRangesHoldTheRealValues(t *testing.T) {
	for seed := range oracle.Trials(350) {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		chain, box := oracle.RandomPiecewise(r)
		net := chain.Graph()
		if seed%7 >= 5 {
			net = oracle.RandomGraph(r, network.Float64, len(box), false, network.ReLU, network.Identity)
		}
		g := prove(t, net, box...)
		for range 25 {
			var nodes []*big.Float
			for _, side := range box {
				nodes = append(nodes, oracle.Number(oracle.RandomPoint(r, side)))
			}
			wanted := oracle.RealGraph(net, nodes...)
			for i, node := range g.Nodes[len(box):] {
				value := g.sum(node.Terms, nodes)
				if nodes = append(nodes, value); !oracle.Holds(node.Range, value) {
					t.Fatalf("seed %d: sum %d is %v, outside %v", seed, i, value, node.Range)
				}
			}
			for i, output := range g.Outputs {
				gap := g.sum(output.Terms, nodes)
				gap.Sub(gap.Add(gap, oracle.Number(output.Constant)), wanted[i])
				if !oracle.Holds(output.Range, wanted[i]) || !oracle.Holds(interval.Around(0, output.Slack), gap) {
					t.Fatalf("seed %d: output %d is %v in %v, and the graph is %v off with slack %v",
						seed, i, wanted[i], output.Range, gap, output.Slack)
				}
			}
		}
	}
}

func dense(activation network.Activation, bias []float64, weights ...float64) network.Layer {
	return network.Layer{Inputs: len(weights) / len(bias), Outputs: len(bias), Weights: weights, Bias: bias,
		Activation: activation}
}

func layers(list ...network.Layer) *network.Chain { return &network.Chain{Layers: list} }

func span(lo, hi float64) interval.Interval { return interval.Interval{Lo: lo, Hi: hi} }

func TestSumsOfPiecewiseLinearFunctionsAreExact(t *testing.T) {
	// A tent of height 1 in x, written with three different slopes, plus |y|.
	g := prove(t, layers(
		dense(network.ReLU, []float64{0, -2, -8, 0, 0}, 1, 0, 2, 0, 4, 0, 0, 1, 0, -1),
		dense(network.Identity, []float64{0}, 1, -1, 0.25, 1, 1)), span(-5, 7), span(-2, 3))
	if got := g.Outputs[0]; got.Range != span(0, 4) || got.Slack != 0 || len(g.Nodes) != 2 {
		t.Errorf("%d nodes, and the output is %+v", len(g.Nodes), got)
	}
}

func TestRowsThatAreRoundedMultiplesShareANode(t *testing.T) {
	a, b, c := 0.1, 0.7, -1/3.0
	g := prove(t, layers(dense(network.ReLU, []float64{0.01, 0.02}, a, b, a*c, b*c)), span(-1, 1), span(-1, 1))
	if len(g.Nodes) != 3 || g.Nodes[2].Range.Hi > 0.8+1e-15 {
		t.Errorf("%+v", g.Nodes)
	}
}

func TestUnitsThatNeverSwitchHaveNoHinge(t *testing.T) {
	// The last two have their knots at the ends, one of them only but for rounding.
	g := prove(t, layers(dense(network.ReLU, []float64{5, -5, -0.30000000000000004, 1}, 1, 1, 3, -1)), span(0.1, 1))
	if slices.ContainsFunc(g.Features, func(f Feature) bool { return f.Side != Straight }) || len(g.Outputs[1].Terms) > 0 {
		t.Errorf("%+v", g)
	}
}

// squares is the sum of the squares of inputs from -1 to 1, less a constant, each by a sawtooth beside a carrier.
func squares(inputs, depth int) *network.Chain {
	net, weight := layers(), 0.5
	for level := range depth {
		l, cut := network.NewSparse(3*inputs, network.ReLU), math.Ldexp(1, -level)
		for i := range inputs {
			if level == 0 {
				l.Inputs = inputs
				l.AddNeuron([]int{i}, []float64{1}, 0)
				l.AddNeuron([]int{i}, []float64{-1}, 0)
				l.AddNeuron(nil, nil, 0)
				continue
			}
			l.AddNeuron([]int{3 * i, 3*i + 1}, []float64{1, 1}, -cut)
			l.AddNeuron([]int{3 * i, 3*i + 1}, []float64{-1, -1}, cut)
			l.AddNeuron([]int{3 * i, 3*i + 1, 3*i + 2}, []float64{2 * weight, 2 * weight, 1}, 0)
		}
		if net.Layers = append(net.Layers, l); level > 0 {
			weight /= 2
		}
	}
	last := network.NewDense(3*inputs, 1, network.Identity)
	for i := range inputs {
		last.Weights[3*i+2] = 1
	}
	net.Layers = append(net.Layers, last)
	return net
}

func TestSawteethDoNotExplode(t *testing.T) {
	for _, inputs := range []int{1, 100} {
		net := squares(inputs, 16)
		got := prove(t, net, slices.Repeat([]interval.Interval{span(-1, 1)}, inputs)...).Outputs[0].Range
		least, most := net.Apply(make([]float64, inputs))[0], net.Apply(slices.Repeat([]float64{1}, inputs))[0]
		if math.Abs(most-least-float64(inputs)) > 0.01 || got.Width() > 1.001*(most-least) || !got.Contains(least+1e-9) {
			t.Errorf("%d inputs: the range is %v, and the network runs from %v to %v", inputs, got, least, most)
		}
	}
}

func randomDense(widths ...int) (*network.Chain, []interval.Interval) {
	r, net := rand.New(rand.NewPCG(1, 2)), layers()
	for i, width := range widths[1:] {
		l := network.NewDense(widths[i], width, network.ReLU)
		for k := range l.Weights {
			l.Weights[k] = r.NormFloat64() * math.Sqrt(2/float64(widths[i]))
			l.Bias[k%width] = r.NormFloat64() / 4
		}
		net.Layers = append(net.Layers, l)
	}
	net.Layers[len(net.Layers)-1].Activation = network.Identity
	return net, slices.Repeat([]interval.Interval{span(-1, 1)}, widths[0])
}

func TestDenseLayersInFewInputsAreTight(t *testing.T) {
	net, box := randomDense(2, 12, 12, 12, 1)
	sampled := interval.Point(net.Apply([]float64{0, 0})[0])
	for i := range 101 * 101 {
		sampled = sampled.Hull(interval.Point(net.Apply([]float64{float64(i/101)/50 - 1, float64(i%101)/50 - 1})[0]))
	}
	if got := prove(t, net, box...).Outputs[0].Range; got.Width() > 1.1*sampled.Width() {
		t.Errorf("proven %v, sampled %v", got, sampled)
	}
}

func TestOnlyContinuousPiecewiseLinearFunctionsAreRead(t *testing.T) {
	for text, wanted := range map[string]bool{
		"abs(x)": true, "if(x < 0, x/8, x)": true, "2*x+1": true, "relu(x)-relu(x-6)": true, "max(x, pi*x)": true,
		"tanh": false, "step": false, "x*x": false, "sign(x)": false, "floor(x)": false, "1/x": false,
		"if(x < 1, 0, x)": false, "if(-abs(x) < 0, 0, 5)": false,
	} {
		activation, err := network.ParseActivation(text)
		if err != nil {
			t.Fatal(err)
		}
		_, err = Prove(t.Context(), layers(dense(activation, []float64{0.1}, 3)), []interval.Interval{span(-3, 3)})
		if refused := new(NotLinear); wanted && err != nil || !wanted && !errors.As(err, &refused) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestOverflowIsAnErrorOrSound(t *testing.T) {
	for seed := range oracle.Trials(300) {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		net := layers()
		for range 3 {
			l := oracle.RandomLayer(r, network.Float64, network.Dense, 2, 2, 1000)
			l.Activation = network.ReLU
			net.Layers = append(net.Layers, l)
		}
		g, err := Prove(t.Context(), net, []interval.Interval{span(-1, 1), span(0, 2)})
		if errors.Is(err, errOverflow) {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		for i, value := range oracle.Real(net, oracle.Number(0.5), oracle.Number(2)) {
			if !oracle.Holds(g.Outputs[i].Range, value) {
				t.Fatalf("seed %d: %v is outside %v", seed, value, g.Outputs[i].Range)
			}
		}
	}
}

func TestBadBoxesAndCancelling(t *testing.T) {
	net, box := randomDense(1, 4, 1)
	for _, bad := range [][]interval.Interval{nil, {span(1, 0)}, {interval.Entire()}, {span(math.NaN(), 1)}} {
		if _, err := Prove(t.Context(), net, bad); err == nil {
			t.Errorf("%v is taken for a box", bad)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Prove(ctx, net, box); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func BenchmarkProve(b *testing.B) {
	for name, widths := range map[string][]int{"line": {1, 100_000, 1}, "small": {2, 32, 32, 1}, "wide": {784, 1024, 1024, 10}} {
		net, box := randomDense(widths...)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				prove(b, net, box...)
			}
		})
	}
}
