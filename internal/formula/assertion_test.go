package formula

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/formula/interval"
)

func waysOf(text string, negated bool) ([][]Comparison, error) {
	scope, _ := NewScope([]string{"x", "y"})
	return scope.Ways(text, negated, nil)
}

func TestWaysAreWhatTheTextSays(t *testing.T) {
	for text, want := range map[string]func(x, y float64) bool{
		"-1 < x <= y":                        func(x, y float64) bool { return -1 < x && x <= y },
		"x > 0 or y >= 1 AND x != y":         func(x, y float64) bool { return x > 0 || y >= 1 && x != y },
		"((x > 0) || (y) >= 1) && 2x == y":   func(x, y float64) bool { return (x > 0 || y >= 1) && 2*x == y },
		"not (x < y or not (x + 1)*y > 0)":   func(x, y float64) bool { return x >= y && (x+1)*y > 0 },
		"(if(x < 0, y, 1)) < 1 and (-y < 2)": func(x, y float64) bool { return x < 0 && y < 1 && -y < 2 },
	} {
		for _, negated := range []bool{false, true} {
			ways, err := waysOf(text, negated)
			if err != nil {
				t.Fatal(err)
			}
			for n := range 25 {
				x, y := float64(n%5-2), float64(n/5-2)
				fails := func(c Comparison) bool {
					value, _ := c.Inspector().At(x, y)
					return value.Lo > 0 || c.Strict && value.Lo == 0
				}
				holds := slices.ContainsFunc(ways, func(way []Comparison) bool { return !slices.ContainsFunc(way, fails) })
				if holds != (want(x, y) != negated) {
					t.Errorf("%s, negated %v, is %v at %v, %v", text, negated, holds, x, y)
				}
			}
		}
	}
}

func TestBadConditionsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"x + y": "compares", "x < 1 and": "expected", "(x < 1": `")"`, "x = 1": "compares", "x < 1)": "operator",
		strings.Repeat("not ", 2000) + "x < 1":                    "nested",
		strings.Repeat("(x < 1 or y < 1) and ", 40) + "x + y < 1": "limit",
	} {
		if _, err := waysOf(text, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gives %v, not %q", text, err, want)
		}
	}
}

func TestPiecesEqualTheirFormula(t *testing.T) {
	for text, linear := range map[string]bool{
		"3 - x/10 + 2*(y - x)": true, "abs(x - y) - max(x, 0.3)*-2": true, "-min(abs(x), y/-3) + relu(y)*pi": true,
		"clamp(x, -y, 1) - abs(abs(y) - 1)": true, "x*y": false, "sin(x)": false, "x/0": false, "1/y": false,
	} {
		random := rand.New(rand.NewPCG(1, 2))
		f, _ := Parse(text, "x", "y")
		pieces := f.Pieces()
		if linear != (pieces != nil) {
			t.Fatalf("%s has the pieces %v", text, pieces)
		}
		for n := 0; linear && n < 200; n++ {
			at, least := []float64{2 * random.NormFloat64(), 2 * random.NormFloat64()}, interval.Point(math.MaxFloat64)
			for _, forms := range pieces {
				most := interval.Point(-math.MaxFloat64)
				for _, form := range forms {
					sum := form.Constant
					for _, term := range form.Terms {
						sum = sum.Add(term.Factor.Scale(at[term.Value]))
					}
					most = most.Max(sum)
				}
				least = least.Min(most)
			}
			if want, _ := f.Inspector().At(at...); !least.Sub(want).Contains(0) || least.Width() > 1e-13 {
				t.Fatalf("%s at %v is %v, and its pieces give %v", text, at, want, least)
			}
		}
	}
}
