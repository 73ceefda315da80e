package slant_test

import (
	"testing"

	"github.com/slant-nn/slant"
)

func TestAConvexFormulaGetsAnEpigraph(t *testing.T) {
	box := []slant.Range{{Name: "x", Low: "0", High: "1"}, {Name: "y", Low: "0.5", High: "2"}}
	lp := slant.ExportOptions{Formulation: slant.Epigraph}
	for _, c := range []struct {
		formulas []string
		inputs   int
		options  slant.CompileOptions
	}{
		{[]string{"x^2 + 0.002*sin(60*x)"}, 1, slant.CompileOptions{Tolerance: 0.002}},
		{[]string{"x^2", "sqrt(x)"}, 1, slant.CompileOptions{Tolerance: 0.01, Precision: slant.Float32}},
		{[]string{"exp(x^2 + y)"}, 2, slant.CompileOptions{Tolerance: 0.05}},
		{[]string{"x^2 + x*y + y^2"}, 2, slant.CompileOptions{Tolerance: 0.01}},
		{[]string{"x^2/y", "sqrt(x*y)"}, 2, slant.CompileOptions{Tolerance: 0.03, Side: slant.Below}},
		{[]string{"1/((x+1)*y)"}, 2, slant.CompileOptions{Relative: 0.03}},
		{[]string{"hypot(x, y)"}, 2, slant.CompileOptions{Units: 12}},
	} {
		c.options.LP = &lp
		net, _, err := slant.Compile(t.Context(), slant.Target{Formulas: c.formulas, Domain: box[:c.inputs]}, c.options)
		if err != nil {
			t.Errorf("%v: %v", c.formulas, err)
			continue
		}
		rows, report, err := net.Constraints(t.Context(), lp)
		if err != nil || *report.Binaries != 0 || report.Verdict != slant.Proved || rows.Variables[0].Name != "x" {
			t.Errorf("%v: %v, %+v", c.formulas, err, report)
		}
	}
}
