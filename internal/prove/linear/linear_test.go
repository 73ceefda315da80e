package linear

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
)

func randomLayer(r *rand.Rand, inputs, outputs int, activation network.Activation) *network.Layer {
	l := network.NewDense(inputs, outputs, activation)
	for _, numbers := range [][]float64{l.Weights, l.Bias} {
		for i := range numbers {
			numbers[i] = float64(float32(r.NormFloat64() / math.Sqrt(float64(inputs))))
		}
	}
	return &l
}

func randomChain(r *rand.Rand, activation network.Activation, shape ...int) *network.Graph {
	var layers []network.Operator
	for i := 1; i < len(shape); i++ {
		if i == len(shape)-1 {
			activation = network.Identity
		}
		layers = append(layers, randomLayer(r, shape[i-1], shape[i], activation))
	}
	return network.Sequential(network.Float32, shape[0], layers...)
}

// randomGraph has a divisor, a branch that is joined again, and a concatenation with a constant.
func randomGraph(r *rand.Rand, activation network.Activation) *network.Graph {
	divide := network.NewElementwise(network.Divide, 2)
	divide.Weights, divide.Bias = []float64{3, -0.75}, []float64{0.5, 0}
	operations := []network.Operation{network.Add, network.Subtract, network.Minimum, network.Maximum}
	node := func(operator network.Operator, operands ...network.Value) network.Node {
		return network.Node{Operator: operator, Operands: operands}
	}
	return &network.Graph{Precision: network.Float32, InputWidths: []int{2}, Nodes: []network.Node{
		node(&divide, 0), node(randomLayer(r, 2, 4, activation), 1), node(randomLayer(r, 4, 4, network.ReLU), 2),
		node(&network.Combine{Operation: operations[r.IntN(4)], Width: 4}, 2, 3),
		node(&network.Gather{Operands: []int{4, 2}, Constants: []float64{2}, Indices: []int{0, 0, 3, 5, 6, 2}}, 4, 0),
		node(randomLayer(r, 6, 2, activation), 5),
	}}
}

func cube(inputs int) (box []interval.Interval) {
	for range inputs {
		box = append(box, interval.Interval{Lo: -1, Hi: 1})
	}
	return box
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func prepared(t *testing.T, g *network.Graph, kind arithmetic.Kind) *Network {
	t.Helper()
	if err := g.Validate(); err != nil {
		t.Fatal(err)
	}
	n, err := New(g, kind)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestPlanesLieBelowTheRows(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, text := range []string{
		"relu", "tanh", "sigmoid", "step", "gelu", "softplus", "sin", "max(x, 0.1*x)", "min(max(x, -0.3), 0.2)",
	} {
		activation, err := network.ParseActivation(text)
		if err != nil {
			t.Fatal(err)
		}
		for trial := range oracle.Trials(30) {
			g := randomChain(r, activation, 2, 6, 5, 2)
			if trial%2 == 0 {
				g = randomGraph(r, activation)
			}
			radius, b := math.Ldexp(4, -r.IntN(12)), prepared(t, g, arithmetic.Real).Bounder()
			box := []interval.Interval{interval.Around(r.NormFloat64(), radius), interval.Around(r.NormFloat64(), radius)}
			rows := make([]Row, 10)
			for i := range rows {
				outputs := []float64{r.NormFloat64(), r.NormFloat64()}
				rows[i] = Row{Inputs: []float64{r.NormFloat64(), 0}, Outputs: outputs, Constant: 1}
			}
			b.Enter(box)
			planes := b.Below(rows)
			for range 100 {
				x := []float64{box[0].Along(float64(r.IntN(33)) / 32), box[1].Along(float64(r.IntN(5)) / 4)}
				y := g.Apply(x)
				for i, p := range planes {
					value := rows[i].Constant + dot(rows[i].Inputs, x) + dot(rows[i].Outputs, y)
					gap := value - p.Constant - dot(p.Slopes, x)
					if !(gap >= -1e-14) || value < p.Least || text != "step" && gap > 50*radius {
						t.Fatalf("%s, trial %d: at %v the row is %v, and its plane is %+v", text, trial, x, value, p)
					}
				}
			}
		}
	}
}

// exactGreatest is the greatest value on the cube of a network with one hidden layer of ReLUs, whose outer weights are
// positive or whose inputs are two. It is at a corner or, in two inputs, where two creases or sides cross.
func exactGreatest(g *network.Graph) float64 {
	greatest, inputs := math.Inf(-1), g.Inputs()
	for corner := range 1 << inputs {
		x := make([]float64, inputs)
		for i := range x {
			x[i] = float64(corner>>i&1*2 - 1)
		}
		greatest = max(greatest, g.Apply(x)[0])
	}
	lines, hidden := [][3]float64{{1, 0, 1}, {1, 0, -1}, {0, 1, 1}, {0, 1, -1}}, g.Nodes[0].Operator.(*network.Layer)
	for j := 0; inputs == 2 && j < hidden.Outputs; j++ {
		q := [3]float64{hidden.Row(j)[0], hidden.Row(j)[1], hidden.Bias[j]}
		for _, p := range lines {
			det := p[0]*q[1] - p[1]*q[0]
			x := []float64{(p[1]*q[2] - p[2]*q[1]) / det, (p[2]*q[0] - p[0]*q[2]) / det}
			greatest = max(greatest, g.Apply([]float64{min(max(x[0], -1), 1), min(max(x[1], -1), 1)})[0])
		}
		lines = append(lines, q)
	}
	return greatest
}

// reaches asks whether the first output can be at least a level on the cube.
func reaches(n *Network, g *network.Graph, level float64, threads int) Result {
	row := Row{Outputs: make([]float64, g.Outputs()), Constant: level}
	row.Outputs[0] = -1
	return n.Decide(context.Background(), []Case{{cube(g.Inputs()), [][]Row{{row}}}}, Options{
		Threads: threads, Confirm: func(at []float64) bool { return g.Apply(at)[0] >= level },
	})
}

func TestVerdictsTurnAtTheExactMaximum(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for trial := range oracle.Trials(24) {
		g := randomChain(r, network.ReLU, 2, 60, 1)
		if trial%4 == 0 {
			g = randomChain(r, network.ReLU, 13, 12, 1)
			for j, w := range g.Nodes[1].Operator.(*network.Layer).Weights {
				g.Nodes[1].Operator.(*network.Layer).Weights[j] = math.Abs(w)
			}
		}
		n, greatest := prepared(t, g, arithmetic.Real), exactGreatest(g)
		above, below := reaches(n, g, greatest+1e-7, 1), reaches(n, g, greatest-1e-5, 1)
		if !above.Excluded || above.Share != 1 || below.Excluded || below.At == nil {
			t.Fatalf("trial %d: %+v above the maximum, and %+v below", trial, above, below)
		}
		if shared := reaches(n, g, greatest+1e-7, 0); !reflect.DeepEqual(shared, above) {
			t.Fatalf("trial %d: %+v on every core, and %+v on one", trial, shared, above)
		}
	}
}

// With no help from the search for counterexamples, a set that barely holds a point must stay open.
func TestAPointOfAConjunctionIsNeverExcluded(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for trial := range oracle.Trials(40) {
		activation := []network.Activation{network.ReLU, network.ReLU, network.Tanh}[trial%3]
		g := randomChain(r, activation, []int{3, 14}[trial%2], 7, 7, 2)
		if trial%5 == 0 {
			g = randomGraph(r, network.ReLU)
		}
		x := make([]float64, g.Inputs())
		for i := range x {
			x[i] = min(max(r.NormFloat64(), -1), 1)
		}
		var rows []Row // they hold every input near the point, but no box says so
		for k := range 2*len(x) + 2 {
			row := Row{Inputs: make([]float64, len(x)), Outputs: []float64{r.NormFloat64(), r.NormFloat64()}}
			row.Inputs[k/2%len(x)] = float64(k%2*20 - 10)
			row.Constant = -dot(row.Inputs, x) - dot(row.Outputs, g.Apply(x)) - 1e-13
			rows = append(rows, row)
		}
		ctx, cancel := context.WithCancel(context.Background())
		result := prepared(t, g, arithmetic.Real).Decide(ctx, []Case{{cube(len(x)), [][]Row{{{Constant: 1}}, rows}}}, Options{
			Confirm: func([]float64) bool { return false },
			Progress: func(_ float64, boxes int) {
				if boxes > 200 {
					cancel()
				}
			},
		})
		if cancel(); result.Excluded {
			t.Fatalf("trial %d: %v was excluded", trial, x)
		}
	}
}

func TestItsOwnRoundingIsCovered(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range oracle.Trials(200) {
		g := randomChain(r, network.Identity, 3, 4, 4, 1)
		x := []float64{r.NormFloat64(), 1e9 * r.NormFloat64(), 1e-320}
		values := []*big.Rat{new(big.Rat).SetFloat64(x[0]), new(big.Rat).SetFloat64(x[1]), new(big.Rat).SetFloat64(x[2])}
		for _, node := range g.Nodes {
			var sums []*big.Rat
			for j, l := 0, node.Operator.(*network.Layer); j < l.Outputs; j++ {
				sums = append(sums, new(big.Rat).SetFloat64(l.Bias[j]))
				for i, w := range l.Row(j) {
					sums[j].Add(sums[j], new(big.Rat).Mul(new(big.Rat).SetFloat64(w), values[i]))
				}
			}
			values = sums
		}
		b := prepared(t, g, arithmetic.Real).Bounder()
		b.Enter(interval.AppendPoints(nil, x))
		planes, exact := b.Below([]Row{{Outputs: []float64{1}}, {Outputs: []float64{-1}}}), interval.FromRat(values[0])
		if planes[0].Least > exact.Lo || -planes[1].Least < exact.Hi {
			t.Fatalf("%+v do not hold %v", planes, exact)
		}
	}
}

func TestLimits(t *testing.T) {
	line := func(weight, bias float64, activation network.Activation) *network.Layer {
		return &network.Layer{Inputs: 1, Outputs: 1, Weights: []float64{weight}, Bias: []float64{bias}, Activation: activation}
	}
	chain := func(layers ...network.Operator) *network.Graph {
		return network.Sequential(network.Float32, 1, layers...)
	}
	cancels := chain(line(1, 0x1p24, network.ReLU), line(1, -0x1p24, ""))
	overflows := chain(line(0x1p127, 0x1p127, ""), line(0, 0, ""))
	root, _ := network.ParseActivation("sqrt(x)")
	for name, c := range map[string]struct {
		g            *network.Graph
		row          Row
		real, rounds bool
	}{
		"rounding":  {cancels, Row{Inputs: []float64{1}, Outputs: []float64{-1}, Constant: 0.01}, true, false},
		"overflow":  {overflows, Row{Outputs: []float64{1}, Constant: 1}, true, false},
		"undefined": {chain(line(1, 0, root)), Row{Outputs: []float64{1}, Constant: 1}, false, false},
		"NaN":       {cancels, Row{Outputs: []float64{math.NaN()}, Constant: 1}, false, false},
		"strict":    {chain(line(1, 0, network.ReLU)), Row{Outputs: []float64{1}, Strict: true}, true, true},
		"touching":  {chain(line(1, 0, network.ReLU)), Row{Outputs: []float64{1}}, false, false},
	} {
		for kind, want := range map[arithmetic.Kind]bool{arithmetic.Real: c.real, arithmetic.Floating: c.rounds} {
			ctx, cancel := context.WithCancel(context.Background())
			result := prepared(t, c.g, kind).Decide(ctx, []Case{{cube(1), [][]Row{{c.row}}}}, Options{
				Confirm: func([]float64) bool { return false },
				Progress: func(_ float64, boxes int) {
					if boxes > 500 {
						cancel()
					}
				},
			})
			if cancel(); result.Excluded != want {
				t.Errorf("%s, in arithmetic %d: %+v", name, kind, result)
			}
		}
	}
}
