package slant_test

import (
	"math"
	"strings"
	"testing"

	"github.com/slant-nn/slant"
)

func TestIntegerModelsOfTwoInputs(t *testing.T) {
	t.Parallel()
	type options = slant.CompileOptions
	for _, c := range []struct {
		text, where string
		f           func(x, y float64) float64
		low, high   string // of both inputs
		options     options
		form        string
		mostBytes   int
	}{
		{"x*y/64", "", func(x, y float64) float64 { return x * y / 64 }, "-50", "50", options{Tolerance: 0.5}, "arithmetic", 0},
		{"100*atan2(y, x)", "hypot(x, y) >= 8", func(x, y float64) float64 { return 100 * math.Atan2(y, x) }, "-24", "24",
			options{Tolerance: 2}, "2 curves", 100},
		{"9999*x/y", "", func(x, y float64) float64 { return 9999 * x / y }, "1", "90",
			options{Relative: 0.05, Side: slant.Above}, "1 curve", 100},
		{"sqrt(x*y)", "", func(x, y float64) float64 { return math.Sqrt(x * y) }, "0", "100",
			options{Tolerance: 3, Within: [2]string{"0", "100"}, Through: []string{"x=100,y=100", "x=4,y=9"}}, "1 curve", 40},
		{"solve(u = x*y^2/99, u, -9999, 9999)", "", func(x, y float64) float64 { return x * y * y / 99 }, "-20", "20",
			options{Tolerance: 3}, "folded", 40},
		{"max(x - 2^30, (y - 2^30)*1.7)*33.3", "", func(x, y float64) float64 { return max(x-0x1p30, (y-0x1p30)*1.7) * 33.3 },
			"2^30", "2^30 + 40", options{Tolerance: 1}, "arithmetic", 0},
		{"1000*x/y", "y > 0", func(x, y float64) float64 { return 1000 * x / y }, "-20", "20",
			options{Tolerance: 1, Relative: 0.02}, "curve", 200},
		{
			"x*y/1000", "", func(x, y float64) float64 { return x * y / 1000 }, "30000", "30040",
			options{Tolerance: 0.6}, "arithmetic", 0,
		},
		// This has too many inputs to try each, and its pieces meet along circles.
		{"hypot(x, y)", "", math.Hypot, "-1030", "1030", options{Tolerance: 8}, "1 curve", 80},
	} {
		target := slant.Formula(c.text, slant.Range{Name: "x", Low: c.low, High: c.high},
			slant.Range{Name: "y", Low: c.low, High: c.high})
		if c.options.Precision = slant.Int32; c.where != "" {
			target.Where = []string{c.where}
		}
		net, report, err := slant.Compile(t.Context(), target, c.options)
		if err != nil || !strings.Contains(report.Integers.Form, c.form) || report.Integers.DataBytes > c.mostBytes {
			t.Errorf("%s: %+v, %v", c.text, report.Integers, err)
			continue
		}
		side := report.Integers.InputRanges[0]
		rows, values := make([]float64, 2*(side[1]-side[0]+1)), make([]float64, side[1]-side[0]+1)
		for x := float64(side[0]); x <= float64(side[1]); x += float64(1 + len(values)/300) {
			for k := range values {
				rows[2*k], rows[2*k+1] = x, float64(side[0])+float64(k)
			}
			net.EvalBatch(values, rows)
			for k, value := range values {
				y := rows[2*k+1]
				f := c.f(x, y)
				allowed := min(report.Bound, c.options.Tolerance+c.options.Relative*math.Abs(f)) + 1e-9
				pinned := c.options.Through != nil && (x == 100 && y == 100 || x == 4 && y == 9)
				if net.Covers([]float64{x, y}) && math.Abs(value-f) > allowed || pinned && value != f ||
					c.options.Side == slant.Above && value < f-1e-9 || c.options.Through != nil && (value < 0 || value > 100) {
					t.Fatalf("%s at %v, %v is %v, and the model gives %v", c.text, x, y, f, value)
				}
			}
		}
	}
}
