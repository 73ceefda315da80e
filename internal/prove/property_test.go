package prove_test

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/compute/engine"
	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/property"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/prove/safety"
	"github.com/slant-nn/slant/internal/search/ascent"
)

func numbersOf(x []float64) (point []*big.Float) {
	for _, value := range x {
		point = append(point, oracle.Number(value))
	}
	return point
}

func studying(net *network.Chain, kind arithmetic.Kind) (*model.Model, safety.Options) {
	search := ascent.Network{Eval: engine.Fastest[float64](net), Outputs: net.Outputs(), Precision: net.Precision}
	run := func(at []float64) []float64 { return oracle.Runtime{}.Evaluate(net, numbersOf(at)...) }
	return &model.Model{Network: net.Graph()}, safety.Options{Threads: 1, Arithmetic: kind, Run: run, Climb: search.Climb}
}

// blind keeps a search from finding anything, so that only the bounds stand between a false property and a proof.
func blind(options safety.Options) safety.Options {
	options.Climb = func(_ context.Context, box []property.Side, from []float64, _ func(x, y []float64) float64) []float64 {
		if from == nil {
			return make([]float64, len(box))
		}
		return from
	}
	return options
}

func randomController(r *rand.Rand) *network.Chain {
	net, widths := &network.Chain{Precision: network.Float32}, []int{2, 2 + r.IntN(4), 2 + r.IntN(3), 2}
	activation := oracle.Pick(r, network.ReLU, network.ReLU, network.Tanh)
	for i, width := range widths[1:] {
		layer := network.NewDense(widths[i], width, activation)
		for _, numbers := range [][]float64{layer.Weights, layer.Bias} {
			for k := range numbers {
				numbers[k] = network.Float32.Round(r.NormFloat64())
			}
		}
		net.Layers = append(net.Layers, layer)
	}
	net.Layers[2].Activation = network.Identity
	return net
}

var unitSquare = prove.Spec{Domain: []model.Range{{Name: "x", Low: "-1", High: "1"}, {Name: "v", Low: "-0.9", High: "1.1"}}}

// highestOf returns the highest score on a grid, and where it is.
func highestOf(net *network.Chain, score func(x, v, a, b float64) float64) (highest float64, at []float64) {
	highest = math.Inf(-1)
	for n := range 41 * 41 {
		x := []float64{float64(n%41)/20 - 1, float64(n/41)/20.001 - 0.89999}
		if y := net.Apply(x); score(x[0], x[1], y[0], y[1]) > highest {
			highest, at = score(x[0], x[1], y[0], y[1]), x
		}
	}
	return highest, at
}

func TestAssertionsAreProvenJustIfTrue(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	quantities := []struct {
		text  string
		value func(x, v, a, b float64) float64
	}{
		{"out1 - 0.3*out2 + x/3", func(x, _, a, b float64) float64 { return a - 0.3*b + x/3 }},
		{"abs(out1 - v) + min(out2, x)", func(x, v, a, b float64) float64 { return math.Abs(a-v) + min(b, x) }},
		{"out1*(x + 2*v) - sin(out2)", func(x, v, a, b float64) float64 { return a*(x+2*v) - math.Sin(b) }},
	}
	for trial := range oracle.Trials(24) {
		net, q, spec := randomController(r), quantities[trial%3], unitSquare
		inside := func(_, _ float64) bool { return true }
		if where := trial / 3 % 3; where == 1 {
			spec.Where, inside = []string{"x + 2*v > 0.51"}, func(x, v float64) bool { return x+2*v > 0.51 }
		} else if where == 2 {
			spec.Where = []string{"x^2 + v^2 <= 0.7 or x > 0.91"}
			inside = func(x, v float64) bool { return x*x+v*v <= 0.7 || x > 0.91 }
		}
		highest, _ := highestOf(net, func(x, v, a, b float64) float64 {
			if !inside(x, v) {
				return math.Inf(-1)
			}
			return q.value(x, v, a, b)
		})
		m, options := studying(net, oracle.Pick(r, arithmetic.Floating, arithmetic.Real))
		limit := highest - 0.002
		for _, options := range []safety.Options{options, blind(options)} {
			found, err := prove.Assert(t.Context(), m, spec, []string{fmt.Sprint(q.text, " <= ", limit)}, options)
			if found.Proof.Verdict() != "" || fault.KindOf(err) != fault.Refuted {
				t.Fatalf("trial %d: a false assertion gives %v", trial, err)
			}
			at := found.Counterexample.At
			for _, runtime := range oracle.Runtimes() {
				y := runtime.Evaluate(net, numbersOf(at)...)
				if q.value(at[0], at[1], y[0], y[1]) < limit-1e-5 || !inside(at[0], at[1]) ||
					network.Float32.Round(at[1]) != at[1] || math.Abs(at[0]) > 1 || at[1] < -0.9 || at[1] > 1.1 {
					t.Fatalf("trial %d: %v is no counterexample", trial, at)
				}
			}
		}
		limit = highest + 0.5 + 0.2*math.Abs(highest)
		found, err := prove.Assert(t.Context(), m, spec, []string{fmt.Sprint(q.text, " < ", limit)}, options)
		if found.Proof.Verdict() != "proved" || found.Proof.Claim() != nil {
			t.Fatalf("trial %d: a true assertion gives %v", trial, err)
		}
	}
}

func TestRangesAndSlopesHoldAndAreTight(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for trial := range oracle.Trials(6) {
		net := randomController(r)
		m, options := studying(net, arithmetic.Floating)
		if trial%2 == 1 {
			options = blind(options)
		}
		found, err := prove.Range(t.Context(), m, unitSquare, true, options)
		if err != nil {
			t.Fatal(err)
		}
		low, high := found.Ranges[0][0], found.Ranges[0][1]
		for _, sign := range []float64{-1, 1} {
			_, at := highestOf(net, func(_, _, a, _ float64) float64 { return sign * a })
			for _, runtime := range oracle.Runtimes() {
				if y := runtime.Evaluate(net, numbersOf(at)...)[0]; y < low.Bound || y > high.Bound {
					t.Errorf("trial %d: %v at %v is outside %v", trial, y, at, found.Ranges[0])
				}
			}
			steepest, _ := highestOf(net, func(x, v, a, _ float64) float64 {
				step := math.Copysign(1e-5, -x)
				return sign * (net.Apply([]float64{x + step, v})[0] - a) / step
			})
			slopes := found.Slopes.Ranges[0][0]
			if s := sign * steepest; s < slopes.Lo-1e-8 || s > slopes.Hi+1e-8 || math.Abs(s) > found.Slopes.Lipschitz[0]+1e-8 {
				t.Errorf("trial %d: the slope %v is outside %v", trial, s, found.Slopes)
			}
		}
		if seen := net.Apply(high.At)[0] - net.Apply(low.At)[0]; high.Bound-low.Bound > 1.01*seen+1e-4 {
			t.Errorf("trial %d: %v is loose", trial, found.Ranges[0])
		}
		if options.Threads = 2; trial < 2 {
			if again, _ := prove.Range(t.Context(), m, unitSquare, true, options); !reflect.DeepEqual(found, again) {
				t.Errorf("two threads give %v, and one %v", again, found)
			}
		}
	}
}

func line(weight, bias float64, activation network.Activation) network.Layer {
	return network.Layer{Inputs: 1, Outputs: 1, Weights: []float64{weight}, Bias: []float64{bias}, Activation: activation}
}

func TestVerdictsAtTheEdges(t *testing.T) {
	same := []network.Layer{line(1, 0, network.Identity)}
	coarse := []network.Layer{line(1, 1<<19, network.ReLU), line(1, -1<<19, network.Identity)} // x, in steps of 1/16
	clipped := []network.Layer{line(3, 0, "min(max(x, -1), 1)")}
	capped := []network.Layer{line(1, 0, "min(x, 0.1)")} // at 0.1000000015
	for _, c := range []struct {
		layers               []network.Layer
		on, where, assertion string
		rounded, real        string
	}{
		{coarse, "0:0.04", "", "out <= 0.05", "rounding", "proved"},
		{coarse, "0:0.02", "", "out <= 0.01", "rounding", "may hide it"},
		{clipped, "-1:1", "", "abs(out) <= 1", "proved", "proved"},
		{clipped, "-1:1", "", "abs(out) < 1", "refuted", "refuted"},
		{capped, "0:1", "", "out <= 0.100000001", "refuted", "refuted"},
		{capped, "0:1", "", "out <= 0.100000002", "proved", "proved"},
		{same, "-1:1", "", "(0*out)/(0*out) <= 2", "undefined", "undefined"},
		{same, "-1:1", "x > 0", "out + x > -1e-3", "proved", "proved"},
		{same, "-1:1", "x >= 0", "out > 0", "", ""},
		{same, "0.1:0.1", "", "out >= 0.2", "x = 0.1 ", "x = 0.1 "},
		{same, "-1:1", "x > 2", "out <= 0", "no point", "no point"},
		{same, "-1:1", "", "sqrt(out) <= 2", "undefined", "undefined"},
		{same, "-1:1", "x >= 0", "sqrt(x) + 0.01 >= out", "proved", "proved"},
		{same, "-1:1", "", "x <= 0.5 or log(out) > -1", "proved", "proved"},
		{[]network.Layer{line(0x1p127, 0, network.ReLU)}, "1:4", "", "out >= 0", "overflow", "proved"},
		{[]network.Layer{line(1, 0, "sqrt(x)")}, "-1:1", "", "out >= -1", "no value", "no value"},
	} {
		low, high, _ := strings.Cut(c.on, ":")
		spec := prove.Spec{Domain: []model.Range{{Name: "x", Low: low, High: high}}}
		spec.Where = slices.DeleteFunc([]string{c.where}, func(text string) bool { return text == "" })
		for kind, want := range map[arithmetic.Kind]string{arithmetic.Floating: c.rounded, arithmetic.Real: c.real} {
			net := &network.Chain{Precision: network.Float32, Layers: c.layers}
			m, options := studying(net, kind)
			options.Run = func(at []float64) []float64 {
				y := make([]float32, 1)
				engine.New[float32](net).Eval(y, []float32{float32(at[0])})
				return []float64{float64(y[0])}
			}
			found, err := prove.Assert(t.Context(), m, spec, []string{c.assertion}, options)
			got := found.Proof.Verdict()
			if err != nil {
				got = fmt.Sprint(fault.KindOf(err), ": ", err)
			}
			if !strings.Contains(got, want) || (got == "proved") != (want == "proved") {
				t.Errorf("%s on %s, in arithmetic %d, gives %q, not %q", c.assertion, c.on, kind, got, want)
			}
		}
	}
}

func TestRealArithmeticTakesTheConstantsThatFloat32Holds(t *testing.T) {
	net := &network.Chain{Precision: network.Float32, Layers: []network.Layer{line(1, 0, "min(x*(1 - 1.7), 0.7)")}}
	spec, held := prove.Spec{Domain: []model.Range{{Name: "x", Low: "-2", High: "0"}}}, float64(float32(0.7))
	m, options := studying(net, arithmetic.Floating)
	found, err := prove.Range(t.Context(), m, spec, true, options)
	if err != nil {
		t.Fatal(err)
	}
	if high, slope := found.Ranges[0][1], found.Slopes.Ranges[0][0]; high.Value != held || high.Bound < held ||
		math.Abs(slope.Lo+held) > 1e-9 {
		t.Errorf("the range ends at %v, and the slope is in %v", high, slope)
	}
	spec.Domain[0].High, spec.Formulas = "-1.5", []string{"0.7"}
	var work prove.Options
	work.Arithmetic = arithmetic.Real
	if worst, err := prove.Verify(t.Context(), m, spec, work); err != nil || worst.Results[0].Bound < 1.19e-8 {
		t.Errorf("an error of 1.19e-8 gives %+v, %v", worst.Results, err)
	}
}

func TestAModelsOwnNamesAreNeverMisread(t *testing.T) {
	layer := network.Layer{Inputs: 1, Outputs: 2, Weights: []float64{1, 10}, Bias: []float64{0, 0}}
	for _, c := range []struct{ names, assertion, want string }{
		{"x out0 out1", "out1 <= 3", "breaks"},
		{"x out2 out1", "out1 <= 3", "breaks"},
		{"x out1 y", "y <= out1 + 3", "breaks"},
		{"x y e", "e <= 3", "write out2"},
		{"e y z", "e >= 2", "write x"},
	} {
		m, options := studying(&network.Chain{Layers: []network.Layer{layer}}, arithmetic.Floating)
		m.Inputs, m.Outputs = strings.Fields(c.names)[:1], strings.Fields(c.names)[1:]
		spec := prove.Spec{Domain: []model.Range{{Name: "x", Low: "0", High: "1"}}}
		_, err := prove.Assert(t.Context(), m, spec, []string{c.assertion}, options)
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("with the names %s, %s gives %v", c.names, c.assertion, err)
		}
	}
}

func TestARangeCoversALookup(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	number := func(scale float64) float64 { return network.Float32.Round(scale * r.NormFloat64()) }
	for range oracle.Trials(200) {
		net := &network.Chain{Precision: network.Float32, Layers: []network.Layer{
			line(number(1), number(oracle.Pick(r, 1.0, 100)), network.ReLU), line(number(1), number(0.01), network.Identity),
		}}
		x, y := number(oracle.Pick(r, 1.0, 100)), make([]float32, 1)
		engine.Fastest[float32](net)(y, []float32{float32(x)})
		m, options := studying(net, arithmetic.Floating)
		held := prove.Spec{Domain: []model.Range{{Name: "x", Low: fmt.Sprint(x), High: fmt.Sprint(x)}}}
		found, err := prove.Range(t.Context(), m, held, false, blind(options))
		if err != nil || float64(y[0]) < found.Ranges[0][0].Bound || float64(y[0]) > found.Ranges[0][1].Bound {
			t.Fatalf("%+v gives %v at %v, and the range is %v: %v", net, y, x, found.Ranges, err)
		}
	}
}

func TestAStoppedProofSaysHowFarItGot(t *testing.T) {
	net := randomController(rand.New(rand.NewPCG(5, 6)))
	m, options := studying(net, arithmetic.Real)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	options.Progress = func(_ string, share float64) {
		if share > 0.3 {
			stop()
		}
	}
	found, err := prove.Assert(ctx, m, unitSquare, []string{"abs(sin(99*x)) <= abs(sin(99*x))*1.01 + 1e-3"}, options)
	if fault.KindOf(err) != fault.Unknown || found.Proof != nil || !(*found.Share > 0.3 && *found.Share < 1) {
		t.Errorf("it gives %v, and %+v", err, found)
	}
}

func TestUnboundedSlopesAreReportedWithoutWaiting(t *testing.T) {
	layer := network.NewDense(2, 1, "cbrt(x)")
	copy(layer.Weights, []float64{1, 0.75})
	m, options := studying(&network.Chain{Layers: []network.Layer{layer}}, arithmetic.Real)
	if _, err := prove.Range(t.Context(), m, unitSquare, true, options); !strings.Contains(fmt.Sprint(err), "no bound was") {
		t.Errorf("the slope of a cube root gives %v", err)
	}
}
