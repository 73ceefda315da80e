package slant_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slant-nn/slant"
)

func TestIntegerModelsOfScatteredRows(t *testing.T) {
	t.Parallel()
	for form, f := range map[string]func(x, y float64) float64{
		"degree 1": func(x, y float64) float64 { return 3*x - y + 100 },
		"degree 3": func(x, y float64) float64 { return x*x*y - 2*y*y },
		"ReLU":     func(x, y float64) float64 { return math.Abs(x - y) },
	} {
		r := rand.New(rand.NewPCG(15, 2)) // its own, since a map's order varies
		data := &slant.Table{InputNames: []string{"x", "y"}, TargetNames: []string{"f", "g"}}
		for range 80 {
			x, y := 4*r.Float64()-1, 3*r.Float64()
			data.Inputs, data.Targets = append(data.Inputs, x, y), append(data.Targets, f(x, y), y+r.Float64()/50)
		}
		o := slant.FitOptions{Tolerance: 0.03, Precision: slant.Int32}
		o.InputStep, o.OutputStep = []string{"0.001", "2^-12"}, []string{"0.01"}
		net, report, err := slant.Fit(t.Context(), data, o)
		if err != nil || report.Scope != "rows" || !strings.Contains(report.Integers.Form, form) {
			t.Fatalf("%s: %+v, %v", form, report.Integers, err)
		}
		values, worst := make([]float64, len(data.Targets)), 0.0
		net.EvalBatch(values, data.Inputs)
		for i, value := range values {
			worst = max(worst, math.Abs(value-data.Targets[i]))
		}
		if math.Abs(worst-report.Bound) > 1e-9 || worst > o.Tolerance {
			t.Errorf("%s: the worst error is %v, and the bound %v", form, worst, report.Bound)
		}
		// No claim is made here, and yet a user needs it. The rows are about 0.4 apart, so a kink may be missed by half that.
		for x := 0.0; x < 2; x += 0.125 {
			if net.EvalBatch(values[:2], []float64{x, 1.5}); math.Abs(values[0]-f(x, 1.5)) > 0.2 {
				t.Errorf("%s: between the rows, at %v, it gives %v", form, x, values[0])
			}
		}
		path := filepath.Join(t.TempDir(), "rows.json")
		if err := net.Save(path); err != nil {
			t.Fatal(err)
		}
		file, _ := os.ReadFile(path)
		target := fmt.Sprint(data.Targets[2*r.IntN(80)])
		for text, verdict := range map[string]slant.Verdict{
			string(file): slant.Proved, strings.Replace(string(file), target, "77", 1): slant.Refuted,
		} {
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			saved, err := slant.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			if report, err := slant.Verify(t.Context(), saved, slant.Target{}, slant.VerifyOptions{}); report.Verdict != verdict {
				t.Errorf("%s: %v, not %v: %v", form, report.Verdict, verdict, err)
			}
		}
		o.InputStep = nil
		if _, _, err := slant.Fit(t.Context(), data, o); err == nil || !strings.Contains(err.Error(), "several rows round") {
			t.Errorf("%s in steps of 1: %v", form, err)
		}
	}
}

func TestARelativeToleranceAtScatteredRows(t *testing.T) {
	t.Parallel()
	data := &slant.Table{InputNames: []string{"x", "y"}, TargetNames: []string{"f"}}
	for i := range 20 {
		x, y := float64(i), float64(i*i%7)
		data.Inputs, data.Targets = append(data.Inputs, x, y), append(data.Targets, -100.25-3*x-y)
	}
	o := slant.FitOptions{Tolerance: 0.5, Precision: slant.Int32, OutputStep: []string{"1"}}
	net, _, err := slant.Fit(t.Context(), data, o)
	if err != nil {
		t.Fatal(err)
	}
	// Each whole output misses by 0.25, and the least target in size is 100.25.
	for relative, verdict := range map[float64]slant.Verdict{0.002494: slant.Proved, 0.002493: slant.Refuted} {
		report, err := slant.Verify(t.Context(), net, slant.Target{}, slant.VerifyOptions{Relative: relative})
		if report.Verdict != verdict {
			t.Errorf("within %v: %v, not %v: %v", relative, report.Verdict, verdict, err)
		}
	}
}

func TestLongIntegerLinesNeedNoTable(t *testing.T) {
	t.Parallel()
	for _, divisor := range []float64{1000, 72, 3.3554432} {
		o := slant.CompileOptions{Tolerance: 0.75 + 100/divisor/divisor, Precision: slant.Int32, Monotone: slant.Increasing}
		net, report, err := slant.Compile(t.Context(), onRange(fmt.Sprint("x/", divisor), "-2^31", "2^31-1"), o)
		if err != nil || report.Integers.DataBytes > 0 {
			t.Fatalf("x/%v: %+v, %v", divisor, report.Integers, err)
		}
		for x := -0x1p31; x < 0x1p31; x += 1_000_003 {
			if y := outputAt(net, x); math.Abs(y-x/divisor) > report.Bound {
				t.Fatalf("%v/%v is not %v", x, divisor, y)
			}
		}
	}
}
