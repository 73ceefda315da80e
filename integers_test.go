package slant_test

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/compute/oracle"
)

func inSteps(tolerance float64, input, output string) slant.CompileOptions {
	return slant.CompileOptions{
		Precision: slant.Int32, Tolerance: tolerance, InputStep: []string{input}, OutputStep: []string{output},
	}
}

func multiple(step string, i int64) *big.Float {
	ratio, _ := new(big.Rat).SetString(step)
	return oracle.Number(0).SetRat(ratio.Mul(ratio, big.NewRat(i, 1)))
}

func TestIntegerModelsOfRandomFormulasKeepTheirClaims(t *testing.T) {
	r, proven := rand.New(rand.NewPCG(15, 1)), 0
	for range oracle.Trials(60) {
		f := oracle.RandomFormula(r, 1, 1+r.IntN(3))
		in, out := oracle.Pick(r, "1", "0.01", "1/3", "1/64", "1/10000000"), oracle.Pick(r, "1", "0.01", "1/4096", "3/7")
		low, step := oracle.Pick(r, 0, 1, -r.Int64N(300), r.Int64N(300)), oracle.Distance(0, multiple(out, 1))
		high := low + 1 + r.Int64N(oracle.Pick[int64](r, 20, 1000, 1000, 1<<14))
		if in == "1/10000000" {
			high = low + 1<<23 + r.Int64N(1<<25)
		}
		o := inSteps(step*oracle.Pick(r, 1.25, 2, 7, 100), in, out)
		o.Precision, o.Relative = oracle.Pick(r, slant.Int32, slant.Int32, slant.Int64), oracle.Pick(r, 0, 0, 1e-3)
		o.Side, o.Monotone = oracle.Pick(r, "", "", slant.Above, slant.Below), oracle.Pick(r, "", "", "", slant.Increasing)
		target := onRange(f.String(), fmt.Sprintf("%d*%s", low, in), fmt.Sprintf("%d*%s", high, in))
		net, report, err := slant.Compile(t.Context(), target, o)
		if err != nil {
			if text := err.Error(); strings.Contains(text, "no integer model") {
				t.Errorf("%v, %+v: %v", target, o, err)
			}
			continue
		}
		proven++
		before := math.Inf(-1)
		for i := low; i <= high; i = max(i+1, min(i+r.Int64N((high-low)/40+1), high)) {
			x, _ := multiple(in, i).Float64()
			y := outputAt(net, x)
			wanted, status := f.At(multiple(in, i))
			if status != oracle.Defined {
				continue
			}
			exact := multiple(out, int64(math.Round(y/step)))
			miss, _ := exact.Sub(exact, wanted).Float64()
			size := math.Abs(miss) - oracle.Slack
			if size > report.Bound || size > o.Tolerance+o.Relative*oracle.Distance(0, wanted) ||
				o.Side == slant.Above && miss < -oracle.Slack || o.Side == slant.Below && miss > oracle.Slack ||
				o.Monotone != "" && y < before || !net.Covers([]float64{x}) {
				t.Fatalf("%v, %+v: at %v it gives %v, off by %v, and the bound is %v", target, o, x, y, miss, report.Bound)
			}
			before = y
		}
	}
	if proven < 25 {
		t.Errorf("only %d were proven", proven)
	}
}

func TestIntegerCurvesAreSmall(t *testing.T) {
	for _, c := range []struct {
		target  slant.Target
		options slant.CompileOptions
		bytes   int
		form    string
	}{
		{onRange("1/(1/298.15+log(x/(4095-x))/3950)-273.15", "100", "4000"), inSteps(0.05, "1", "0.01"), 80, "uneven"},
		{onRange("sin(x)", "0", "2*pi"), inSteps(1e-4, "2*pi/16384", "1/32767"), 70, "folded twice"},
		{onRange("log2(x)", "1", "2^31-1"), inSteps(1e-3, "1", "2^-16"), 600, "uneven"},
		{onRange("x/2", "-1000", "1000"), inSteps(0.5, "1", "1"), 0, "arithmetic"},
		{onRange("floor(10*x)", "0", "10"), inSteps(0.5, "0.01", "1"), 0, "one linear piece"},
		{onRange("100*sin(x^2)", "0", "99"), inSteps(0.6, "1", "1"), 100, "a table of 100 results"},
	} {
		net, report := compile(t, c.target, c.options)
		got := report.Integers
		if got.DataBytes > c.bytes || !strings.Contains(got.Form, c.form) || report.Bound > c.options.Tolerance {
			t.Errorf("%v: %+v within %v", c.target.Formulas, got, report.Bound)
		}
		again, err := slant.Verify(t.Context(), reloaded(t, net, "net.json"), slant.Target{}, slant.VerifyOptions{Threads: 1})
		if err != nil || again.Bound != report.Bound || !reflect.DeepEqual(again.Integers, report.Integers) {
			t.Errorf("%v, saved: %v, %+v", c.target.Formulas, err, again)
		}
	}
}

func TestAnIntegerModelsErrorIsBracketedOnALargeBox(t *testing.T) {
	target := onRange("1000*log2(x)", "1", "2^30")
	net, _ := compile(t, target, inSteps(2, "1", "1"))
	report, err := slant.Verify(t.Context(), net, target, slant.VerifyOptions{})
	if err != nil || report.Worst.Error < 1.9 || report.Bound < report.Worst.Error || report.Bound > 2.7 {
		t.Errorf("%v: from %v to %v", err, report.Worst, report.Bound)
	}
}

func TestIntegerShapesHoldExactly(t *testing.T) {
	o := inSteps(3, "1", "1")
	o.Through, o.Monotone, o.Within = []string{"x=0", "x=4095"}, slant.Increasing, [2]string{"0", "4095"}
	net, _ := compile(t, onRange("4095*(x/4095)^2.2", "0", "4095"), o)
	var outputs []float64
	for x := -2.0; x < 4100; x++ {
		outputs = append(outputs, outputAt(net, x))
	}
	if outputs[0] != 0 || outputs[len(outputs)-1] != 4095 || !slices.IsSorted(outputs) {
		t.Errorf("the outputs run from %v to %v, sorted %v", outputs[0], outputs[len(outputs)-1], slices.IsSorted(outputs))
	}
}

func TestAnIntegerModelTakesRowsInItsUnits(t *testing.T) {
	target := onRange("3*x", "0.1", "0.7")
	target.Where = []string{"x <= 0.6"}
	net, _ := compile(t, target, inSteps(0.001, "0.01", "0.01"))
	for x, want := range map[float64]float64{0.1: 0.3, 0.29: 0.87, 0.2949: 0.87, 0.57: 1.71, -1e300: 0.3} {
		if got := outputAt(net, x); got != want {
			t.Errorf("at %v it gives %v, not %v", x, got, want)
		}
	}
	for x, want := range map[float64]bool{0.1: true, 0.29: true, 0.295: false, 0.09: false, 0.65: false, math.NaN(): false} {
		if net.Covers([]float64{x}) != want {
			t.Errorf("it should cover %v: %v", x, want)
		}
	}
	if got := outputAt(net, math.NaN()); !math.IsNaN(got) {
		t.Errorf("NaN gives %v", got)
	}
}

func TestFalseIntegerClaimsAreRefuted(t *testing.T) {
	const file = `{"format": "slant", "version": 1, "precision": "int32",
	"claim": {"scope": "domain", "formulas": ["x^2/4"], "tolerance": [0.3], "bound": 0.26, "rounding": 0,
		"domain": [{"name": "x", "low": "-5", "high": "100", "proven": [-5, 100]}]},
	"layers": [{"kind": "integer", "inputs": 1, "outputs": 1, "program": {
		"inputs": [{"low": -5, "high": 100, "step": "1"}],
		"operations": [{"do": "load"}, {"do": "multiply", "of": [0, 0]},
			{"do": "constant", "number": 2}, {"do": "right", "of": [1, 2]}],
		"outputs": [{"value": 3, "step": "1"}]}}]}`
	if _, err := slant.Verify(t.Context(), loadEdited(t, file), slant.Target{}, slant.VerifyOptions{}); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{`[0.3]`, `[0.24]`, "more than the tolerance"},
		{`0.26`, `0.2`, "above the saved bound"},
		{`"high": 100,`, `"high": 99,`, "at x = 100"},
		{`"high": 100,`, `"high": 46341,`, "overflows"},
		{`"number": 2`, `"number": 32`, "out of its range"},
		{`"rounding": 0`, `"rounding": 0, "side": "above"`, "must stay above"},
		{`"rounding": 0`, `"rounding": 0, "monotone": "increasing"`, "falls at x = -4"},
		{`"rounding": 0`, `"rounding": 0, "within": ["0", "2499.5"]`, "does not at x = 100"},
	} {
		net := loadEdited(t, file, c[0], c[1])
		report, err := slant.Verify(t.Context(), net, slant.Target{}, slant.VerifyOptions{})
		if report.Verdict != slant.Refuted || !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%s: %s, %v", c[1], report.Verdict, err)
		}
		if _, err := net.Export(t.Context(), new(bytes.Buffer), ".c", slant.ExportOptions{}); err == nil {
			t.Errorf("%s was exported", c[1])
		}
	}
}

func TestWhatIntegersCannotDoIsRefused(t *testing.T) {
	between := onRange("x", "0", "9")
	between.Where = []string{"2.2 <= x <= 2.8"}
	for _, c := range []struct {
		target  slant.Target
		change  func(*slant.CompileOptions)
		verdict slant.Verdict
		says    string
	}{
		{onRange("sin(x)", "0", "99"), func(o *slant.CompileOptions) { o.Tolerance = 0.02 }, slant.Impossible, "Step = 0.01"},
		{onRange("exp(x)", "0", "30"), nil, slant.Impossible, "32-bit"},
		{onRange("x", "0.2", "0.8"), nil, "", "no multiple of the input step"},
		{onRange("1", "0", "2^31"), nil, "", "does not fit 32 bits"},
		{onRange("x", "0", "9"), func(o *slant.CompileOptions) { o.InputStep = []string{"-1"} }, "", "above 0"},
		{onRange("x", "0", "9"), func(o *slant.CompileOptions) { o.OutputStep = []string{"1", "2"} }, "", "2 steps for 1 output"},
		{onRange("x", "0", "9"), func(o *slant.CompileOptions) { o.Precision = slant.Float32 }, "", "for an integer model"},
		{onRange("x", "0", "9"), func(o *slant.CompileOptions) { o.Activation = slant.Tanh }, "", "Activation"},
		{onRange("x", "0", "9"), func(o *slant.CompileOptions) { o.Norm = 2 }, "", "max norm"},
		{onRange("x", "0", "9"), func(o *slant.CompileOptions) { o.Through = []string{"x=0.5"} }, "", "not a whole input"},
		{onRange("x", "0", "9"), func(o *slant.CompileOptions) { o.Monotone = slant.Decreasing }, slant.Impossible, "rises by"},
		{onRange("x", "0", "9"), func(o *slant.CompileOptions) { o.Within = [2]string{"", "5"} }, slant.Impossible, "Within"},
		{between, nil, "", "no whole input"},
	} {
		o := inSteps(1, "1", "1")
		if c.change != nil {
			c.change(&o)
		}
		_, report, err := slant.Compile(t.Context(), c.target, o)
		if report.Verdict != c.verdict || !strings.Contains(fmt.Sprint(err), c.says) {
			t.Errorf("%v, %+v: %q, %v", c.target, o, report.Verdict, err)
		}
	}
}

func TestAnIntegerFitKeepsToRepeatedRows(t *testing.T) {
	data := &slant.Table{
		InputNames: []string{"adc"}, TargetNames: []string{"level"},
		Inputs: []float64{0, 100, 100, 250.5, 400}, Targets: []float64{1, 5.45, 5.75, 9, 9.2},
	}
	o := slant.FitOptions{Precision: slant.Int32, Tolerance: 0.16, OutputStep: []string{"0.01"}}
	net, report, err := slant.Fit(t.Context(), data, o)
	if err != nil || report.Verdict != slant.Proved || !strings.Contains(fmt.Sprint(report.Notes), "between the whole values") {
		t.Fatal(err, report)
	}
	for _, row := range [][2]float64{{0, 1}, {50, 3.3}, {100, 5.45}, {100, 5.75}, {400, 9.2}} {
		if got := outputAt(net, row[0]); math.Abs(got-row[1]) > report.Bound+1e-12 || report.Bound > o.Tolerance {
			t.Errorf("at %v it gives %v, and the bound is %v", row, got, report.Bound)
		}
	}
	o.Tolerance = 0
	if _, _, err := slant.Fit(t.Context(), data, o); !strings.Contains(fmt.Sprint(err), "needs Tolerance") {
		t.Error(err)
	}
}
