package slant_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant"
)

func TestAStrictConditionLeavesOutWholeInputs(t *testing.T) {
	target := onRange("if(x > 0.3, if(x < 0.9, x, 0.05), 0.05)", "0", "1")
	target.Where = []string{"0.3 < x < 0.9"}
	net, report := compile(t, target, inSteps(0.01, "0.1", "0.1"))
	if want := []string{"0.3 < x", "x < 0.9"}; !slices.Equal(report.Where, want) {
		t.Errorf("the conditions are %q", report.Where)
	}
	for x, want := range map[float64]bool{0.3: false, 0.4: true, 0.8: true, 0.9: false} {
		if net.Covers([]float64{x}) != want {
			t.Errorf("it should cover %v: %v", x, want)
		}
	}
	if _, err := slant.Verify(t.Context(), net, slant.Target{}, slant.VerifyOptions{}); err != nil {
		t.Error(err)
	}
	target.Where = []string{"0.3 < x <= 0.9"}
	tight := slant.VerifyOptions{Tolerance: 0.01}
	if report, err := slant.Verify(t.Context(), net, target, tight); report.Verdict != slant.Refuted {
		t.Errorf("with its edge: %q, %v", report.Verdict, err)
	}
}

func TestALargeWholeInputIsNamedInFull(t *testing.T) {
	net, _ := compile(t, onRange("1", "0", "2^31 - 1"), inSteps(0.1, "1", "1"))
	other := onRange("if(x > 2147483646, 5, 1)", "0", "2^31 - 1")
	_, err := slant.Verify(t.Context(), net, other, slant.VerifyOptions{Tolerance: 1})
	if !strings.Contains(fmt.Sprint(err), "x = 2147483647 ") {
		t.Error(err)
	}
	if net.Covers([]float64{math.Inf(1)}) {
		t.Error("it covers infinity")
	}
}

func TestAJumpThatFloat64CannotPlaceIsNotRefuted(t *testing.T) {
	_, report, err := slant.Compile(t.Context(), onRange("floor(x/pi)", "0", "4*pi"), inSteps(0.1, "pi/4", "1"))
	if report.Verdict != slant.Unknown || !strings.Contains(fmt.Sprint(err), "cannot tell") {
		t.Errorf("%q, %v", report.Verdict, err)
	}
	const file = `{"format": "slant", "version": 1, "precision": "int32",
	"claim": {"scope": "domain", "formulas": ["floor(x/pi)"], "tolerance": [2], "bound": 2, "rounding": 0,
		"through": ["x=pi"], "domain": [{"name": "x", "low": "1", "high": "4", "proven": [1, 4]}]},
	"layers": [{"kind": "integer", "inputs": 1, "outputs": 1, "program": {
		"inputs": [{"low": 1, "high": 1, "step": "pi"}], "operations": [{"do": "load"}],
		"outputs": [{"value": 0, "step": "1"}]}}]}`
	report, err = slant.Verify(t.Context(), loadEdited(t, file), slant.Target{}, slant.VerifyOptions{})
	if report.Verdict != slant.Unknown {
		t.Errorf("through the jump: %q, %v", report.Verdict, err)
	}
}

func TestARepeatedRowBlamesItsOwnOutput(t *testing.T) {
	data := &slant.Table{
		InputNames: []string{"x"}, TargetNames: []string{"a", "b"},
		Inputs: []float64{0, 1, 1, 2}, Targets: []float64{0, 0, 0.6, 1, 1.4, 1, 2, 2},
	}
	net, _, err := slant.Fit(t.Context(), data, slant.FitOptions{Precision: slant.Int32, Tolerance: 0.45})
	if err != nil {
		t.Fatal(err)
	}
	_, err = slant.Verify(t.Context(), net, slant.Target{}, slant.VerifyOptions{Tolerance: 0.1})
	if !strings.Contains(fmt.Sprint(err), "output 1 is 0.") {
		t.Error(err)
	}
}

func TestReorderedWholeInputsAreNoted(t *testing.T) {
	x, y := slant.Range{Name: "x", Low: "0", High: "20"}, slant.Range{Name: "y", Low: "0", High: "20"}
	net, _ := compile(t, slant.Target{Formulas: []string{"x + y"}, Domain: []slant.Range{x, y}}, inSteps(0.1, "1", "1"))
	report, err := slant.Verify(t.Context(), net, slant.Target{Domain: []slant.Range{y, x}}, slant.VerifyOptions{})
	if err != nil || !strings.Contains(fmt.Sprint(report.Notes), "in the order of their ranges") {
		t.Error(err, report.Notes)
	}
}
