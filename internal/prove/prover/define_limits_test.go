package prover

import (
	"errors"
	"testing"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
)

func TestAGapThatFillsASmallRangeHasNoLimit(t *testing.T) {
	for text, flat := range map[string]bool{
		"sin(sqrt(x^2) + x)/(sqrt(x^2) + x)":               true,
		"relu(x)*log(relu(x))":                             true,
		"if(abs(x - 0.3) < 1e-9, sin(0*x)/(0*x), 1)":       true,
		"if(hypot(x - 0.3, y - 0.6) < 1e-6, 0*x/(0*x), 1)": true,
		"relu(abs(x - y) - 1e-7)*log(relu(abs(x-y)-1e-7))": true,
		"y*relu(x)*log(y*relu(x))":                         true,
		"sin(x - y)/(x - y)":                               false,
		"sin(z*hypot(x, y))/(z*hypot(x, y))":               false,
		"sin(x*sqrt(y + x^2))/(x*sqrt(y + x^2))":           false,
		"sin(hypot(x, y) - x)/(hypot(x, y) - x)":           false,
		"(y - z)/(sqrt(y + 1) - sqrt(z + 1))":              false,
		"min(y, z)*log(min(y, z))":                         false,
		"if(x > y, sin(x - y)/(x - y), 1)":                 false,
		"if(x > 0, (1 - cos(sqrt(x)))/sqrt(x)^2, 0.5) + y": false,
		"y*log(y) + (1 - y)*log(1 - y) + sqrt(z)*log(z)":   false,
		"relu(abs(x - y))*log(relu(abs(x - y)))/(1 + x*x)": false,
	} {
		scope, _ := formula.NewScope([]string{"x", "y", "z"})
		f, err := scope.Target(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		x, unit := interval.Interval{Lo: -1e-9, Hi: 1}, interval.Interval{Hi: 1}
		_, err = DefineProblem(t.Context(),
			Problem{Formulas: []*formula.Formula{f}, Box: []Domain{{x, x}, {unit, unit}, {unit, unit}}})
		u, is := errors.AsType[*Undefined](err)
		if (err != nil) != flat || flat && (!is || u.Fault == nil || u.Fault.Reason != formula.NoLimit) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
