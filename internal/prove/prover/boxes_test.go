package prover_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

var boxInputs = []string{"x", "y", "z", "u", "v", "w"}

// cubeProblem defines formulas on the cube from -1 to 1.
func cubeProblem(t testing.TB, inputs int, texts []string, where ...string) (*prover.Problem, error) {
	t.Helper()
	side := prover.Domain{}
	side.Outer.Lo, side.Outer.Hi, side.Inner.Lo, side.Inner.Hi = -1, 1, -1, 1
	problem := prover.Problem{Box: slices.Repeat([]prover.Domain{side}, inputs)}
	for _, text := range where {
		conditions, err := scopeOf(t, boxInputs[:inputs]...).Conditions(text)
		if err != nil {
			t.Fatal(err)
		}
		problem.Where = append(problem.Where, conditions...)
	}
	for _, text := range texts {
		f, err := scopeOf(t, boxInputs[:inputs]...).Target(text, problem.Where)
		if err != nil {
			t.Fatal(err)
		}
		problem.Formulas = append(problem.Formulas, f)
	}
	return prover.DefineProblem(&impatient{t.Context(), 50_000}, problem)
}

func worstOnCube(t *testing.T, net *network.Chain, text string, tolerance prover.Tolerance, where ...string) prover.Result {
	t.Helper()
	problem, err := cubeProblem(t, net.Inputs(), []string{text}, where...)
	if err != nil {
		t.Fatalf("%s where %v: %v", text, where, err)
	}
	return prover.Worst(&impatient{t.Context(), 50_000}, problem, net, []prover.Tolerance{tolerance},
		prover.Options{Threads: 1})[0]
}

func zeroOf(inputs int) *network.Chain {
	return &network.Chain{Layers: []network.Layer{network.NewDense(inputs, 1, network.Identity)}}
}

// maxOfTwo is exactly max(x, y).
func maxOfTwo() *network.Chain {
	return &network.Chain{Layers: []network.Layer{
		{Inputs: 2, Outputs: 3, Weights: []float64{1, -1, 0, 1, 0, -1}, Bias: make([]float64, 3), Activation: network.ReLU},
		{Inputs: 3, Outputs: 1, Weights: []float64{1, 1, -1}, Bias: []float64{0}},
	}}
}

func TestKnownWorstErrorsAreBracketed(t *testing.T) {
	for _, c := range []struct {
		text, where string
		want        float64
	}{
		{"2x+y/3", "hypot(x,y)<=0.9", 0.9 * math.Hypot(2, 1.0/3)},
		{"2x+y/3", "abs(x)+abs(y-0.1)<=0.7", 1.4 + 0.1/3},
		{"x+y", "0.999999<=x^2+y^2<=1", math.Sqrt2},
		{"x*y", "1<=x+y<=1", 0.25},
		{"sqrt(1-x^2-y^2)", "x^2+y^2<=1", 1},
		{"asin(x+y)", "-1<=x+y<=0.5", math.Pi / 2},
		{"1/hypot(x,y)", "x^2+y^2>=0.01", 10},
		{"log(x^2-2x*y+y^2+0.001)", "", -math.Log(0.001)},
		{"sqrt(abs(x-y))", "", math.Sqrt2},
		{"step(x-y^2)*y", "", 1},
		{"sin(hypot(x,y))/hypot(x,y)", "", 1},
		{"sin(2x)*sin(3y)/(x*y)", "", 6},
		{"sin(x)/(x*(3+y))", "", 0.5},
	} {
		result := worstOnCube(t, zeroOf(2), c.text, prover.Tolerance{}, strings.Fields(c.where)...)
		if result.Verdict != prover.Proved || result.Worst.Error > c.want+1e-15 || result.Bound < c.want ||
			result.Bound > 1.01*result.Worst.Error {
			t.Errorf("%s where %s: %+v, want %v", c.text, c.where, result, c.want)
		}
	}
}

func TestPolesOnABoxAreRefused(t *testing.T) {
	for _, c := range [][2]string{
		{"sin(x)/(x*y)"}, {"sin(x)*sin(y)/(x*y^2)"}, {"sin(x)/(x*x)+y"}, {"x*y/(x^2+y^2)"}, {"sin(x-y)/(x+y)"},
		{"(1-cos(x*y))/(x*y)^3"},
		{"1/(x-y-0.1)"}, {"log(x^2-2x*y+y^2)"}, {"1/((x-0.3)^2+(y-0.7)^2)"},
		{"sqrt(1-x^2-y^2)", "x^2+y^2<=1.0001"}, {"log(1-x^2-y^2)", "x^2+y^2<=1"}, {"asin(x+y)", "x+y<=1"}, {"sqrt(x-y)", "x<=y"},
	} {
		_, err := cubeProblem(t, 2, c[:1], strings.Fields(c[1])...)
		if _, undefined := errors.AsType[*prover.Undefined](err); !undefined {
			t.Errorf("%v: the error is %v", c, err)
		}
	}
}

func TestNeedlesInABoxAreFound(t *testing.T) {
	for _, c := range []struct {
		inputs int
		text   string
	}{
		{2, "exp(-1e20*((x-0.3)^2+(y-0.7)^2))"},
		{2, "relu(1-1e9*(abs(x-1/3)+abs(y+1/7)))"},
		{2, "if(x==0.375,if(y==-0.625,1,0),0)"},
		{3, "1/(1+1e16*((x-0.3)^2+(y+0.1)^2+(z-0.9)^2))"},
		{3, "step(1e-7-max(abs(x-0.1),max(abs(y-0.2),abs(z-0.3))))"},
		{4, "1/(1+1e12*((x-0.3)^2+(y+0.1)^2+(z-0.9)^2+(u+0.77)^2))"},
	} {
		result := worstOnCube(t, zeroOf(c.inputs), c.text, prover.Tolerance{Absolute: 0.5})
		if result.Verdict != prover.Refuted || result.Bound < 1 {
			t.Errorf("%s: %+v", c.text, result)
		}
	}
}

func TestKinksOfAFormulaCancelThoseOfANetwork(t *testing.T) {
	for _, text := range []string{"max(x,y)", "-min(-x,-y)", "(x+y+abs(x-y))/2", "y+relu(0.3x-0.3y)/0.3"} {
		for _, tolerance := range []prover.Tolerance{{}, {Absolute: 1e-13}} {
			if result := worstOnCube(t, maxOfTwo(), text, tolerance); result.Verdict != prover.Proved || result.Bound > 1e-13 {
				t.Errorf("%s: %+v", text, result)
			}
		}
	}
}

func TestRelativeToleranceAcrossAZero(t *testing.T) {
	for relative, want := range map[float64]prover.Verdict{0.0098: prover.Refuted, 0.02: prover.Proved} {
		result := worstOnCube(t, maxOfTwo(), "1.01*max(x,y)", prover.Tolerance{Absolute: 1e-6, Relative: relative})
		if result.Verdict != want {
			t.Errorf("%v: %+v", relative, result)
		}
	}
}

func TestAPeakOnAnEdgeIsWitnessedFromInside(t *testing.T) {
	problem, err := cubeProblem(t, 2, []string{"(2+x+0.7y)*(x+2)"}, "max(1.1x+2.5y,0.6+0.3x+1.4y)<=0.715")
	if err != nil {
		t.Fatal(err)
	}
	// The worst error is at x = 1, y = -0.154.
	result := prover.Worst(&impatient{t.Context(), 300}, problem, zeroOf(2), []prover.Tolerance{{Absolute: 8.67}},
		prover.Options{Threads: 1})[0]
	if result.Verdict != prover.Refuted || result.Bound < 8.6766 || result.Bound > 1.01*result.Worst.Error {
		t.Errorf("%+v", result)
	}
}

func TestBoxesGiveTheSameResultAtAnyThreadCount(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 7))
	problem, err := cubeProblem(t, 2, []string{"sin(60x)*cos(50y)", "abs(sin(40x*y))"}, "hypot(x,y)<=1.1")
	if err != nil {
		t.Fatal(err)
	}
	for _, net := range []*network.Chain{fanNetwork(r, 2, 2), deepNetwork(r, 2, 2)} {
		tolerances := []prover.Tolerance{{}, {Absolute: 1, Relative: 0.5}}
		want := prover.Worst(t.Context(), problem, net, tolerances, prover.Options{Threads: 1})
		if got := prover.Worst(t.Context(), problem, net, tolerances, prover.Options{Threads: 5}); !reflect.DeepEqual(got, want) {
			t.Errorf("five threads give %+v, and one gives %+v", got, want)
		}
	}
}

func TestOutputsThatTimeDoesNotReachStillHaveABound(t *testing.T) {
	problem, err := cubeProblem(t, 2, []string{"x*y"})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result := prover.Worst(ctx, problem, zeroOf(2), make([]prover.Tolerance, 1), prover.Options{})[0]
	if result.Verdict != prover.OutOfTime || result.Bound < 1 || result.Bound > 2 {
		t.Errorf("%+v", result)
	}
}

// ONNX Runtime multiplies by the factor last, and by then the product has underflowed to 0.
func TestAFactorMayMovePastADenseLayer(t *testing.T) {
	scale, dense := network.NewElementwise(network.Scale, 1), network.NewDense(1, 1, network.Identity)
	scale.Weights[0], dense.Weights[0] = 0x1p100, 0x1p-60
	net := &network.Chain{Precision: network.Float32, Layers: []network.Layer{scale, dense}}
	result := prover.Rows(t.Context(), net, []float64{0x1p-100, 0x1p-60}, make([]prover.Tolerance, 1), prover.Options{})
	if result.Bound < 0x1p-60 {
		t.Errorf("%+v", result)
	}
}

func TestAFactorNearOneMayBeDropped(t *testing.T) {
	scale := network.NewElementwise(network.Scale, 1)
	scale.Weights[0] = 1 + 0x1p-26
	net := &network.Chain{Layers: []network.Layer{scale}}
	result := prover.Rows(t.Context(), net, []float64{1, scale.Weights[0]}, make([]prover.Tolerance, 1),
		prover.Options{})
	if result.Bound < 0x1p-26 {
		t.Errorf("%+v", result)
	}
}

func scopeOf(t testing.TB, inputs ...string) *formula.Scope {
	t.Helper()
	scope, err := formula.NewScope(inputs)
	if err != nil {
		t.Fatal(err)
	}
	return scope
}
