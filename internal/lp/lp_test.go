package lp

import (
	"context"
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/network"
	"github.com/slant-nn/slant/internal/oracle"
)

func dense(activation network.Activation, bias []float64, weights ...float64) network.Layer {
	return network.Layer{Inputs: len(weights) / len(bias), Outputs: len(bias), Weights: weights, Bias: bias, Activation: activation}
}

func modelOf(layers ...network.Layer) *model.Model {
	return &model.Model{Network: &network.Network{Layers: layers}}
}

func cube(inputs int, lo, hi float64) []interval.Interval {
	return slices.Repeat([]interval.Interval{{Lo: lo, Hi: hi}}, inputs)
}

func written(t testing.TB, m *model.Model, box []interval.Interval, about ...string) string {
	t.Helper()
	var text strings.Builder
	if err := Write(t.Context(), &text, m, box, about); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// read parses what write wrote, so that the tests judge the file's own digits.
func read(t testing.TB, text string) *program {
	t.Helper()
	p, places := &program{}, map[string]int{}
	place := func(name string) int {
		if _, known := places[name]; !known {
			places[name], p.columns = len(p.columns), append(p.columns, column{name: name, span: interval.Entire()})
		}
		return places[name]
	}
	parse := func(word string) float64 {
		x, err := strconv.ParseFloat(word, 64)
		if err != nil {
			t.Fatal(err)
		}
		return x
	}
	section := ""
	for line := range strings.Lines(strings.ReplaceAll(text, "\n  ", " ")) {
		switch words := strings.Fields(line); {
		case line[0] == '\\':
		case line[0] != ' ':
			section = words[0]
		case section == "Bounds":
			i := place(words[2])
			p.columns[i].span = interval.Interval{Lo: parse(words[0]), Hi: parse(words[4])}
		case section == "Binaries":
			for _, name := range words {
				i := place(name)
				p.columns[i].span, p.columns[i].binary = unit, true
			}
		default:
			r := row{name: words[0]}
			for words = words[1:]; len(words) > 0 && (words[0] == "+" || words[0] == "-"); words = words[2:] {
				factor := parse(words[0] + "1")
				if isDigit(rune(words[1][0])) {
					factor, words = factor*parse(words[1]), words[1:]
				}
				r.entries = append(r.entries, entry{place(words[1]), factor})
			}
			if section != "Minimize" {
				r.relation, r.side = words[0], parse(words[1])
				p.rows = append(p.rows, r)
			}
		}
	}
	if section != "End" || slices.ContainsFunc(p.columns, func(c column) bool { return !c.span.Bounded() }) {
		t.Fatalf("there is no end, or a variable has no bounds:\n%s", text)
	}
	return p
}

func rat(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// solve finds the other variables from the inputs in exact arithmetic, filling each equation's new ones in order.
// It fails the test unless that meets every equation and bound.
func (p *program) solve(t testing.TB, inputs []float64) []*big.Rat {
	t.Helper()
	values := make([]*big.Rat, len(p.columns))
	for i, x := range inputs {
		values[i] = rat(x)
	}
	for _, r := range p.rows {
		if r.relation != "=" {
			continue
		}
		rest := rat(r.side)
		for _, e := range r.entries {
			if values[e.column] != nil {
				rest.Sub(rest, new(big.Rat).Mul(rat(e.factor), values[e.column]))
			}
		}
		for _, e := range r.entries {
			if values[e.column] == nil {
				value, span := new(big.Rat).Quo(rest, rat(e.factor)), p.columns[e.column].span
				value = slices.MinFunc([]*big.Rat{value, rat(span.Hi)}, (*big.Rat).Cmp)
				value = slices.MaxFunc([]*big.Rat{value, rat(span.Lo)}, (*big.Rat).Cmp)
				values[e.column] = value
				rest.Sub(rest, new(big.Rat).Mul(rat(e.factor), value))
			}
		}
		if rest.Sign() != 0 {
			t.Fatalf("%v is cut off by the row %s", inputs, r.name)
		}
	}
	return values
}

// checkAgainstOracle returns the deviation that the header states.
func checkAgainstOracle(t *testing.T, r *rand.Rand, m *model.Model, box []interval.Interval) float64 {
	t.Helper()
	text, deviation := written(t, m, box), 0.0
	if _, rest, inexact := strings.Cut(text, "each output within "); inexact {
		deviation, _ = strconv.ParseFloat(strings.Fields(rest)[0], 64)
	}
	p := read(t, text)
	for range 8 {
		var inputs []float64
		var point []*big.Float
		for i, side := range box {
			inputs = append(inputs, oracle.RandomPoint(r, side))
			point = append(point, oracle.Number(inputs[i]))
		}
		values := p.solve(t, inputs)
		for i, wanted := range oracle.Real(m.Network, point...) {
			gap := oracle.Number(0).SetRat(values[len(box)+i])
			if !oracle.Holds(interval.Around(0, deviation), gap.Sub(gap, wanted)) {
				t.Fatalf("at %v output %d is %g off:\n%s", inputs, i+1, gap, text)
			}
		}
	}
	return deviation
}

func TestEveryPointIsFeasibleAndWithinTheStatedDeviation(t *testing.T) {
	for seed := range oracle.Trials(150) {
		r := rand.New(rand.NewPCG(uint64(seed), 2))
		net, box := oracle.RandomPiecewise(r)
		checkAgainstOracle(t, r, &model.Model{Network: net}, box)
	}
}

// fan has a hinge of its one input for each output.
func fan(width int) *model.Model {
	l := network.NewDense(1, width, network.ReLU)
	for i := range width {
		l.Weights[i] = float64(i%2*2-1) * 0.3
		l.Bias[i] = -l.Weights[i] * float64(i+1) / float64(width+1)
	}
	return modelOf(l)
}

func TestManyReadersOfOneLineStayLinear(t *testing.T) {
	const width = 300
	if deviation := checkAgainstOracle(t, rand.New(rand.NewPCG(1, 1)), fan(width), cube(1, -0.1, 1)); deviation > 1e-14 {
		t.Error("the deviation is", deviation)
	}
	if size := len(written(t, fan(width), cube(1, -0.1, 1))); size > 1000*width {
		t.Errorf("%d bytes", size)
	}
}

func TestOnlyLiveKnotsHaveBinaries(t *testing.T) {
	// Two units share a knot; then one is always on, one always off, and one is not read.
	text := written(t, modelOf(
		dense(network.ReLU, []float64{0, 0, 5, -5, 0}, 1, 0, -1, 0, 1, 1, 1, -1, 2, 1),
		dense(network.Identity, []float64{-2}, 1, 1, 1, 1, 0)), cube(2, -1, 2), "about")
	const wanted = `\ about
\
\ 7 variables (1 binary) and 5 rows. The objective is 0: replace it with your own.
\ In exact arithmetic, the rows make each output equal to the network's.
\ A solver's feasibility and integrality tolerances add to that.
Minimize
 obj: + 0 x1 + 0 x2 + 0 out
Subject To
 sum_1: + x1 - fill_1_1 - 2 fill_1_2 = -1
 full_1_1: + past_1_1 - fill_1_1 <= 0
 wait_1_1: + fill_1_2 - past_1_1 <= 0
 sum_3: + x1 + x2 - 6 fill_3_1 = -2
 is_out: - fill_1_1 + 2 fill_1_2 + 6 fill_3_1 - out = -2
Bounds
 -1 <= x1 <= 2
 -1 <= x2 <= 2
 1.999999999999998 <= out <= 9
 0 <= fill_1_1 <= 1
 0 <= fill_1_2 <= 1
 0 <= fill_3_1 <= 1
Binaries
 past_1_1
End
`
	if text != wanted {
		t.Error(text)
	}
}

func claimed(m *model.Model, scope string, names ...string) *model.Model {
	m.Inputs, m.Claim = names, &model.Claim{Scope: scope}
	for _, name := range names {
		m.Claim.Domain = append(m.Claim.Domain, model.Range{Name: name})
	}
	return m
}

func TestConditions(t *testing.T) {
	m := claimed(modelOf(dense(network.Identity, []float64{0}, 1, 1)), model.ScopeDomain, "x", "y")
	m.Claim.Where = []string{"1 <= 2*(x - y/4) + 3 <= -y + 8", "x^2 + y^2 <= 1"}
	text := written(t, m, cube(2, -1, 1))
	for _, wanted := range []string{"where_1: - 2 x + 0.5 y <= 2\n", "where_2: + 2 x + 0.5 y <= 5\n", "holds only where x^2 + y^2 <= 1."} {
		if !strings.Contains(text, wanted) || strings.Contains(text, "where_3") {
			t.Errorf("%q is not in\n%s", wanted, text)
		}
	}
	if m.Claim.Where[0] = "x <= z"; Write(t.Context(), &strings.Builder{}, m, cube(2, -1, 1), nil) == nil {
		t.Error("a condition on an unknown input is taken")
	}
}

func TestAConditionsRowCutsOffNoPoint(t *testing.T) {
	for condition, edge := range map[string]*big.Rat{
		"x <= 0.3": big.NewRat(3, 10), "0.1*x <= 0.5": big.NewRat(5, 1), "x/3 >= -1": big.NewRat(-3, 1), "x + 1e17 - 1e17 <= 0.5": big.NewRat(1, 2),
	} {
		m := claimed(modelOf(dense(network.Identity, []float64{0}, 1)), model.ScopeDomain, "x")
		m.Claim.Where = []string{condition}
		r := read(t, written(t, m, cube(1, -6, 6))).rows[0]
		if r.name != "where_1:" || edge.Mul(edge, rat(r.entries[0].factor)).Cmp(rat(r.side)) > 0 {
			t.Errorf("%s became %v", condition, r)
		}
	}
}

func randomLogic(r *rand.Rand) *model.Model {
	m := claimed(modelOf(), model.ScopeBits, "a", "b", "c")
	for _, size := range [][2]int{{3, 4}, {4, 2}} {
		l := network.NewDense(size[0], size[1], network.Step)
		for k := range l.Weights {
			l.Weights[k], l.Bias[k%size[1]] = float64(r.IntN(5)-2), float64(r.IntN(9)-4)/2
		}
		m.Network.Layers = append(m.Network.Layers, l)
	}
	return m
}

func (p *program) admits(values []float64) bool {
	for _, r := range p.rows {
		sum := 0.0
		for _, e := range r.entries {
			sum += e.factor * values[e.column]
		}
		if sum > r.side && r.relation != ">=" || sum < r.side && r.relation != "<=" {
			return false
		}
	}
	return true
}

func TestLogicHasExactlyTheNetworksSolutions(t *testing.T) {
	for seed := range 200 {
		m := randomLogic(rand.New(rand.NewPCG(uint64(seed), 3)))
		p, solutions := read(t, written(t, m, cube(3, 0, 1))), 0
		for bits := range 1 << len(p.columns) {
			values := make([]float64, len(p.columns))
			for i := range values {
				values[i] = float64(bits >> i & 1)
			}
			if p.admits(values) {
				if solutions++; !slices.Equal(values[3:5], m.Network.Apply(values[:3])) {
					t.Fatalf("seed %d: %v is a solution", seed, values)
				}
			}
		}
		if solutions != 8 || !p.columns[0].binary {
			t.Fatalf("seed %d: %d solutions", seed, solutions)
		}
	}
}

func TestRefusalsGiveTheReasonAndWriteNothing(t *testing.T) {
	for wanted, m := range map[string]*model.Model{
		"layer 1: the activation tanh is not": modelOf(dense(network.Tanh, []float64{0}, 1)),
		"with the activation relu":            modelOf(dense(network.GELU, []float64{0}, 1)),
		"no strict inequality":                modelOf(dense(network.Step, []float64{0}, 1)),
		"too large":                           modelOf(dense(network.ReLU, []float64{0}, 1e300), dense(network.ReLU, []float64{0}, 1e300)),
		"1 ranges for 2 inputs":               modelOf(dense(network.ReLU, []float64{0}, 1, 1)),
	} {
		var text strings.Builder
		if err := Write(t.Context(), &text, m, cube(1, -1, 1), nil); err == nil || !strings.Contains(err.Error(), wanted) || text.Len() > 0 {
			t.Errorf("wanted %q, and got %v", wanted, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Write(ctx, &strings.Builder{}, fan(3), cube(1, 0, 1), nil); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestNumbersThatSolversLoseAreScaledOrNamed(t *testing.T) {
	knotAt := func(knot float64) *model.Model { return modelOf(dense(network.ReLU, []float64{-knot}, 1)) }
	for _, c := range []struct {
		knot, end float64
		warning   string
	}{{1e-12, 1, ""}, {5e-13, 1e-12, "for fixed"}, {5e11, 1e12, ""}, {1e-18, 1, "may drop"}, {5e19, 1e20, "may refuse"}} {
		text := written(t, knotAt(c.knot), cube(1, 0, c.end))
		if !strings.Contains(text, c.warning) || strings.Contains(text, "Warning") != (c.warning != "") {
			t.Error(text)
		}
	}
}

func BenchmarkWriteLine(b *testing.B) {
	const width = 100_000
	m := fan(width)
	m.Network.Layers = append(m.Network.Layers, dense(network.Identity, []float64{0}, slices.Repeat([]float64{1}, width)...))
	for b.Loop() {
		written(b, m, cube(1, 0, 1))
	}
}
