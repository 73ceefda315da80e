package search

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// task is formulas, separated by ";", of x, y, z and w on ranges such as "0:1 -pi:pi".
type task struct {
	formulas, ranges, activation string
	tolerance                    prover.Tolerance
	units                        int
	where                        string
	precision                    network.Precision
	side                         prover.Side
	norm                         float64
}

func (k task) String() string {
	return fmt.Sprintf("%s on %s by %s", k.formulas, k.ranges, k.activation)
}

func (k task) read(t testing.TB) (*prover.Problem, Options) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%v: %v", k, err)
		}
	}
	given, options := prover.Problem{Norm: k.norm}, Options{Units: k.units, Precision: k.precision, Side: k.side}
	var names []string
	for i, side := range strings.Fields(k.ranges) {
		from, to, _ := strings.Cut(side, ":")
		low, err := formula.Constant(from)
		must(err)
		high, err := formula.Constant(to)
		must(err)
		given.Box, names = append(given.Box, prover.Between(low, high)), append(names, "xyzwuvst"[i:i+1])
	}
	for text := range strings.SplitSeq(k.formulas, ";") {
		f, err := formula.Parse(text, names...)
		must(err)
		if given.Formulas = append(given.Formulas, f); k.units == 0 {
			options.Tolerances = append(options.Tolerances, k.tolerance)
		}
	}
	var err error
	if k.where != "" {
		scope, _ := formula.NewScope(names)
		given.Where, err = scope.Conditions(k.where)
		must(err)
	}
	options.Activation, err = network.ParseActivation(k.activation)
	must(err)
	problem, err := prover.DefineProblem(t.Context(), given)
	must(err)
	return problem, options
}

func upTo(absolute float64) prover.Tolerance { return prover.Tolerance{Absolute: absolute} }

// checkBound holds a network against samples of the set, each output within its own proof's bound.
func checkBound(t *testing.T, k task, problem *prover.Problem, outcome *Outcome) {
	t.Helper()
	random, at := rand.New(rand.NewPCG(4, 5)), problem.Sampler()
	x, values := make([]float64, len(problem.Box)), make([]float64, len(problem.Formulas))
	for range 500 {
		for v, side := range problem.Box {
			x[v] = side.Inner.Lo + random.Float64()*(side.Inner.Hi-side.Inner.Lo)
		}
		if !at(x, values) {
			continue
		}
		for o, y := range outcome.Network.Apply(x) {
			miss, allowed := y-values[o], outcome.Results[o].Bound
			if k.units == 0 {
				allowed = min(allowed, k.tolerance.Absolute+k.tolerance.Relative*math.Abs(values[o]))
			}
			if math.Abs(miss) > allowed || miss*float64(k.tolerance.Side+k.side) < 0 {
				t.Fatalf("%v: output %d is %g off at %v, and %g is allowed", k, o, miss, x, allowed)
			}
		}
	}
}

func TestTheoremKeepsTolerances(t *testing.T) {
	const square = "-1:1 -1:1"
	for _, c := range []struct {
		task
		most, degree, directions int
		smoothed                 bool
	}{
		{task{formulas: "x^3-x", ranges: "-1:1", activation: "sigmoid", tolerance: upTo(1e-3)}, 2, 3, 1, false},
		{task{formulas: "x*y", ranges: square, activation: "tanh", tolerance: upTo(1e-3)}, 4, 2, 2, false},
		{task{formulas: "x*y*z", ranges: square + " -1:1", activation: "tanh", tolerance: upTo(1e-3)}, 8, 3, 4, false},
		{task{formulas: "sin(x)+cos(y)", ranges: square + " 0:1", activation: "gelu", tolerance: upTo(1e-3)}, 8, 4, 2,
			false},
		{task{formulas: "sin(x);cos(x)", ranges: "-1:1", activation: "exp(-x^2)", tolerance: upTo(1e-4)}, 6, 5, 1, false},
		{task{formulas: "log(x)", ranges: "1000:1001", activation: "x/(1+abs(x))", tolerance: upTo(1e-8)}, 3, 2, 1, false},
		{task{formulas: "sqrt(1.5-x^2-y^2)", ranges: square, where: "x^2+y^2<=1", activation: "tanh",
			tolerance: upTo(0.01)}, 20, 4, 0, false},
		{task{formulas: "exp(x)", ranges: "-1:1", activation: "tanh", tolerance: upTo(0.01),
			precision: network.Float32}, 4, 3, 1, false},
		{task{formulas: "exp(x)", ranges: "-1:1", activation: "tanh", tolerance: prover.Tolerance{Relative: 1e-4}}, 6,
			5, 1, false},
		{task{formulas: "exp(x)", ranges: "-1:1", activation: "tanh",
			tolerance: prover.Tolerance{Absolute: 2e-4, Side: prover.Above}}, 6, 5, 1, false},
		{task{formulas: "3", ranges: "0:1", activation: "tanh", tolerance: upTo(1e-9)}, 1, 0, 0, false},
		{task{formulas: "2*x+1", ranges: "0:1", activation: "relu", tolerance: upTo(1e-9)}, 1, 1, 1, false},
		{task{formulas: "sin(x)", ranges: "-1:1", activation: "relu", tolerance: upTo(0.02)}, 10, 3, 1, true},
		{task{formulas: "x^2", ranges: "-1:1", activation: "sign(x-0.3)", tolerance: upTo(0.1)}, 30, 2, 1, true},
		{task{formulas: "x*y", ranges: square, activation: "relu", tolerance: upTo(0.03)}, 40, 2, 2, true},
	} {
		problem, options := c.read(t)
		outcome, err := Theorem(t.Context(), problem, options)
		if err != nil {
			t.Errorf("%v: %v", c.task, err)
			continue
		}
		checkBound(t, c.task, problem, outcome)
		steps := outcome.Construction
		if outcome.Network.Units() > c.most || steps.Degree != c.degree || steps.Smoothed != c.smoothed ||
			c.directions > 0 && steps.Directions != c.directions || (c.degree > 0) != (steps.Step > 0) {
			t.Errorf("%v: %d units by %+v", c.task, outcome.Network.Units(), *steps)
		}
	}
}

func TestTheoremWithinUnits(t *testing.T) {
	for k, want := range map[task]float64{
		{formulas: "exp(x)", ranges: "-1:1", activation: "tanh", units: 1}:                     0.29,
		{formulas: "exp(x)", ranges: "-1:1", activation: "tanh", units: 6, side: prover.Below}: 2e-5,
		{formulas: "exp(x)", ranges: "-1:1", activation: "relu", units: 100}:                   2e-3,
	} {
		problem, options := k.read(t)
		outcome, err := Theorem(t.Context(), problem, options)
		if err != nil {
			t.Fatalf("%v: %v", k, err)
		}
		checkBound(t, k, problem, outcome)
		if outcome.Network.Units() > k.units || outcome.Results[0].Bound > want {
			t.Errorf("%v: %d units reach %g, want %g", k, outcome.Network.Units(), outcome.Results[0].Bound, want)
		}
	}
}

func TestTheoremSaysWhereItStops(t *testing.T) {
	for k, phrases := range map[task][]string{
		{formulas: "exp(x)", ranges: "-1:1", activation: "tanh", tolerance: upTo(1e-6), precision: network.Float32}: {
			"cancellation", "degree 7", "step", "weights up to", "proven bound", `Precision = "float64"`},
		{formulas: "abs(x)", ranges: "-1:1", activation: "tanh", tolerance: upTo(1e-3)}: {
			"first step", "degree 24"},
		{formulas: "exp(x)", ranges: "-1:1", activation: "relu", tolerance: upTo(1e-10)}: {
			"smoothing relu", `Activation = "tanh"`},
		{formulas: "exp(x)", ranges: "-1:1", activation: "abs(x)^2", tolerance: upTo(1e-2)}: {
			"in disguise"},
		{formulas: "x^2", ranges: "0:1", activation: "tanh", tolerance: prover.Tolerance{Relative: 0.01}}: {
			"add an absolute one"},
	} {
		problem, options := k.read(t)
		_, err := Theorem(t.Context(), problem, options)
		if err == nil || !strings.Contains(err.Error(), "its proven bound is") {
			t.Fatalf("%v: got %v, want a breakdown with a network", k, err)
		}
		for _, phrase := range phrases {
			if !strings.Contains(err.Error(), phrase) {
				t.Errorf("%v: no %q in %q", k, phrase, err)
			}
		}
	}
}

func TestTheoremIsTheSameAtAnyThreadCount(t *testing.T) {
	problem, options := task{formulas: "sin(x)*y", ranges: "0:1 0:1", activation: "sigmoid", tolerance: upTo(1e-3)}.read(t)
	var networks []*network.Chain
	for _, options.Threads = range []int{1, 3} {
		outcome, err := Theorem(t.Context(), problem, options)
		if err != nil {
			t.Fatal(err)
		}
		networks = append(networks, outcome.Network)
	}
	if !reflect.DeepEqual(networks[0], networks[1]) {
		t.Error("the networks differ")
	}
}

func TestTheoremStopsWhenCancelled(t *testing.T) {
	problem, options := task{formulas: "sin(x)", ranges: "0:1", activation: "relu", tolerance: upTo(1e-3)}.read(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Theorem(ctx, problem, options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
