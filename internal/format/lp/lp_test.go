package lp

import (
	"context"
	"errors"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
)

func dense(activation network.Activation, bias []float64, weights ...float64) network.Layer {
	return network.Layer{Inputs: len(weights) / len(bias), Outputs: len(bias), Weights: weights, Bias: bias,
		Activation: activation}
}

func modelOf(layers ...network.Layer) *model.Model {
	return &model.Model{Network: (&network.Chain{Layers: layers}).Graph()}
}

func cube(inputs int, lo, hi float64) []interval.Interval {
	return slices.Repeat([]interval.Interval{{Lo: lo, Hi: hi}}, inputs)
}

// written is the file, even one that a solver could not be trusted with.
func written(t testing.TB, m *model.Model, box []interval.Interval, about ...string) string {
	t.Helper()
	return writtenWith(t, Options{}, m, box, about...)
}

func writtenWith(t testing.TB, options Options, m *model.Model, box []interval.Interval, about ...string) string {
	t.Helper()
	options.Tolerance, options.DropWhere = DefaultTolerance, true
	p, err := formulate(t.Context(), m, box, options)
	if err != nil && !errors.Is(err, ErrBeyondSolver) {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := p.write(t.Context(), &text, about); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// refusal is the error under default options, after which nothing may have been written.
func refusal(t testing.TB, m *model.Model, box []interval.Interval) error {
	t.Helper()
	var text strings.Builder
	_, err := Write(t.Context(), &text, m, box, nil, Options{})
	if err != nil && text.Len() > 0 {
		t.Errorf("%v, after writing\n%s", err, &text)
	}
	return err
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
	if on := slices.IndexFunc(p.columns, func(c column) bool { return c.name == "on" }); on >= 0 {
		values[on] = rat(1)
		for _, r := range p.rows { // a switch's rows are the true bounds
			if span := &p.columns[r.entries[0].column].span; strings.HasPrefix(r.name, "low_") {
				span.Lo = max(span.Lo, -r.entries[1].factor/r.entries[0].factor)
			} else if strings.HasPrefix(r.name, "high_") {
				span.Hi = min(span.Hi, -r.entries[1].factor/r.entries[0].factor)
			}
		}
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
	return checkText(t, r, m, box, written(t, m, box))
}

func checkText(t *testing.T, r *rand.Rand, m *model.Model, box []interval.Interval, text string) float64 {
	t.Helper()
	p, deviation := read(t, text), statedDeviation(text)
	for range 8 {
		var inputs []float64
		var point []*big.Float
		for i, side := range box {
			inputs = append(inputs, oracle.RandomPoint(r, side))
			point = append(point, oracle.Number(inputs[i]))
		}
		values := p.solve(t, inputs)
		for i, wanted := range oracle.Real(chainOf(m), point...) {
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
		checkAgainstOracle(t, r, &model.Model{Network: net.Graph()}, box)
	}
}

func TestScalingCutsOffNoPoint(t *testing.T) {
	for seed := range oracle.Trials(100) {
		r := rand.New(rand.NewPCG(uint64(seed), 7))
		p := randomProblem(r, seed%4)
		checkAgainstOracle(t, r, p.Model, p.box)
	}
}

// The equations alone leave a twin's two columns free to trade, so the row that keeps them apart is tried here.
func TestATwinsColumnsReachEverySum(t *testing.T) {
	p := read(t, written(t, modelOf(dense(network.Identity, []float64{0}, 1e-9)), cube(1, -1e9, 3e9)))
	first, second, apart := p.columns[2].span, p.columns[3].span, p.rows[1]
	if apart.name != "apart_1:" || first.Lo-second.Lo > apart.side || first.Hi-second.Hi > apart.side {
		t.Errorf("%v cuts off an end of %v + %v", apart, first, second)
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
\ Note: a solver with tolerances of 1e-6 may add about 2e-5 to the error.
Minimize
 obj: + 0 x1 + 0 x2 + 0 out
Subject To
 sum_1: + 0.25 x1 - 0.25 fill_1_1 - 0.5 fill_1_2 = -0.25
 full_1_1: + past_1_1 - fill_1_1 <= 0
 wait_1_1: + fill_1_2 - past_1_1 <= 0
 sum_3: + 0.125 x1 + 0.125 x2 - 0.75 fill_3_1 = -0.25
 is_out: - 0.125 fill_1_1 + 0.25 fill_1_2 + 0.75 fill_3_1 - 0.125 out = -0.25
Bounds
 -1 <= x1 <= 2
 -1 <= x2 <= 2
 1.9931640624999978 <= out <= 9.006835937500002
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
	m.Inputs, m.Claim = names, &model.Claim{
		Spec: model.Spec{
			Scope:     scope,
			Tolerance: []float64{0.01},
		},
		Bound: 0.01,
	}
	for _, name := range names {
		m.Claim.Domain = append(m.Claim.Domain, model.Range{Name: name})
	}
	return m
}

func TestConditions(t *testing.T) {
	m := claimed(modelOf(dense(network.Identity, []float64{0}, 1, 1)), model.ScopeDomain, "x", "y")
	m.Claim.Where = []string{"1 <= 2*(x - y/4) + 3 <= -y + 8", "x^2 + y^2 <= 1"}
	text := written(t, m, cube(2, -1, 1))
	for _, wanted := range []string{"where_1: - 0.25 x + 0.0625 y <= 0.25\n",
		"where_2: + 0.25 x + 0.0625 y <= 0.625\n", "does not enforce x^2 + y^2 <= 1,"} {
		if !strings.Contains(text, wanted) || strings.Contains(text, "where_3") {
			t.Errorf("%q is not in\n%s", wanted, text)
		}
	}
	if err := refusal(t, m, cube(2, -1, 1)); !errors.Is(err, ErrNonlinear) {
		t.Error("a condition is dropped unasked:", err)
	}
	if m.Claim.Where = []string{"x <= z"}; refusal(t, m, cube(2, -1, 1)) == nil {
		t.Error("a condition on an unknown input is taken")
	}
}

func TestAConditionInLargeUnitsOrOnAHeldInput(t *testing.T) {
	m := claimed(modelOf(dense(network.Identity, []float64{0}, 1e-9)), model.ScopeDomain, "x")
	m.Claim.Where = []string{"x <= 2e9"}
	p := read(t, written(t, m, cube(1, 1e9, 3e9)))
	for x, inside := range map[float64]bool{2e9: true, 2e9 + 1: false} {
		values, sum, r := p.solve(t, []float64{x}), rat(0), p.rows[2]
		for _, e := range r.entries {
			sum.Add(sum, new(big.Rat).Mul(rat(e.factor), values[e.column]))
		}
		if r.name != "where_1:" || sum.Cmp(rat(r.side)) <= 0 != inside {
			t.Errorf("%v misjudges %v", r, x)
		}
	}
	if refusal(t, m, cube(1, 1e9, 1e9)) != nil || refusal(t, m, cube(1, 3e9, 3e9)) == nil {
		t.Error("the condition is misjudged where x is held")
	}
}

func TestAConditionsRowCutsOffNoPoint(t *testing.T) {
	for condition, edge := range map[string]*big.Rat{
		"x <= 0.3": big.NewRat(3, 10), "0.1*x <= 0.5": big.NewRat(5, 1), "x/3 >= -1": big.NewRat(-3, 1),
		"x + 1e17 - 1e17 <= 0.5": big.NewRat(1, 2),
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
		extend(m, l)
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
				if solutions++; !slices.Equal(values[3:5], chainOf(m).Apply(values[:3])) {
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
		"too large": modelOf(dense(network.ReLU, []float64{0}, 1e300),
			dense(network.ReLU, []float64{0}, 1e300)),
		"1 ranges for 2 inputs": modelOf(dense(network.ReLU, []float64{0}, 1, 1)),
	} {
		if err := refusal(t, m, cube(1, -1, 1)); err == nil || !strings.Contains(err.Error(), wanted) {
			t.Errorf("wanted %q, and got %v", wanted, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Write(ctx, &strings.Builder{}, fan(3), cube(1, 0, 1), nil, Options{}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestWhatASolverWouldGetWrongIsRefusedWithAdvice(t *testing.T) {
	within := func(tolerance float64, m *model.Model) *model.Model {
		claimed(m, model.ScopeDomain, "x").Claim.Tolerance[0], m.Claim.Bound = tolerance, tolerance
		return m
	}
	scaled := func(width, height float64) *model.Model {
		return joinedAt(func(x float64) float64 { return height * math.Sin(3*x/width) }, 0, width/2, width)
	}
	for _, c := range []struct {
		m          *model.Model
		lo, hi     float64
		advice     string
		tighterMay bool
	}{
		{within(0.01, joinedAt(math.Log, 1, 2, 1e3, 1e6)), 1, 1e6, "write 10^log_x for x, with log_x from 0 to 6", true},
		{within(0.01, joinedAt(func(x float64) float64 { return min(x, 1) }, 0, 1, 1e12)), 0, 1e12,
			"steep for so wide a range of x", false},
		{within(1e-9, scaled(3, 1e-7)), 0, 3, "out varies by only 1e-7", false},
		{scaled(3, 1e-7), 0, 3, "out varies by only 1e-7", false},
		{within(0.01, scaled(1e-5, 1)), 0, 1e-5, "Measure x in a smaller unit", true},
		{within(1e-7, scaled(3, 1)), 0, 3, "Allow a larger error", true},
		{within(0.01, scaled(1e16, 1)), 0, 1e16, "Measure it in a larger unit", false},
	} {
		err := refusal(t, c.m, cube(1, c.lo, c.hi))
		tighter := fault.OptionOf(err) == option.SolverTolerance
		if !errors.Is(err, ErrBeyondSolver) || !strings.Contains(err.Error(), c.advice) || tighter != c.tighterMay {
			t.Errorf("wanted %q, and got %v", c.advice, err)
		}
		_, err = Write(t.Context(), io.Discard, c.m, cube(1, c.lo, c.hi), nil, Options{Tolerance: 1e-9})
		if (err == nil) != c.tighterMay {
			t.Errorf("%s, tightened: %v", c.advice, err)
		}
	}
	raised := claimed(modelOf(dense(network.ReLU, []float64{0}, 1, -1), dense(network.Identity, []float64{1e4}, 1)),
		model.ScopeDomain, "x", "y")
	if err := refusal(t, raised, cube(2, 0, 1)); err == nil || !strings.Contains(err.Error(), "Subtract a constant") {
		t.Error("an output that lies within the solver's gap:", err)
	}
	wide := claimed(modelOf(dense(network.Step, []float64{-1e6}, 1e6, 1)), model.ScopeBits, "a", "b")
	if err := refusal(t, wide, cube(2, 0, 1)); !errors.Is(err, ErrBeyondSolver) {
		t.Error("a gate that may misfire:", err)
	}
}

func BenchmarkWriteLine(b *testing.B) {
	const width = 100_000
	m := fan(width)
	extend(m, dense(network.Identity, []float64{0}, slices.Repeat([]float64{1}, width)...))
	for b.Loop() {
		written(b, m, cube(1, 0, 1))
	}
}

func chainOf(m *model.Model) *network.Chain {
	chain, _ := m.Network.Chain()
	return chain
}

func extend(m *model.Model, l network.Layer) {
	m.Network = modelOf(append(chainOf(m).Layers, l)...).Network
}
