package prover_test

import (
	"context"
	"math"
	"testing"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// A formula that is continuous must be enclosed narrowly on a narrow cell, whatever it is made of.
func TestContinuousFormulasDoNotSeemToJump(t *testing.T) {
	for _, c := range []struct {
		text     string
		at, want float64
	}{
		{"abs(x - floor(x + 0.5))", 0.5, 0.5},
		{"step(x-1)*x + (1 - step(x-1))*x^2", 1, 1},
		{"if(x > 0, -x*log2(x), 0)", 0, 0},
		{"x^x", 0, 1},
	} {
		f, err := scopeOf(t, "x").Target(c.text, nil)
		if err != nil {
			t.Fatal(err)
		}
		domain, err := prover.Define(context.Background(), f, prover.Between(interval.Point(0), interval.Point(2)))
		if err != nil {
			t.Fatalf("%s: %v", c.text, err)
		}
		model := prover.FormulaTarget(f, domain).NewCurve().Over(interval.Interval{Lo: max(c.at-1e-12, 0), Hi: c.at + 1e-12})
		if got := model.Range(); !got.Contains(c.want) || got.Width() > 1e-9 {
			t.Errorf("%s around %v: %v", c.text, c.at, got)
		}
	}
}

func TestEntropyTermsAreEnclosed(t *testing.T) {
	for text, exact := range map[string]func(float64) float64{
		"-x*log2(x)":   func(x float64) float64 { return -x * math.Log2(x) },
		"3*x*log10(x)": func(x float64) float64 { return 3 * x * math.Log10(x) },
		"x*x*ln(x)":    func(x float64) float64 { return x * x * math.Log(x) },
		"x^x":          func(x float64) float64 { return math.Pow(x, x) },
	} {
		f, err := scopeOf(t, "x").Target(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		curve := prover.FormulaTarget(f, prover.Domain{}).NewCurve()
		for _, cell := range []interval.Interval{{Hi: 1}, {Hi: 1e-3}, {Lo: 0.3, Hi: 0.4}, {Lo: 0.36, Hi: 0.37},
			{Lo: 2, Hi: 2.2}} {
			model := curve.Over(cell)
			for i := 1; i <= 50; i++ {
				x := cell.Along(float64(i) / 50)
				if got := model.At(x); !got.Add(interval.Around(0, 1e-14)).Contains(exact(x)) {
					t.Errorf("%s at %v: %v misses %v", text, x, got, exact(x))
				}
			}
		}
	}
}
