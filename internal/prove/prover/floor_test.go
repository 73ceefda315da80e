package prover

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
)

// floorProblem is a formula of x and y on [-1, 1]², cut by a condition unless that is empty.
func floorProblem(t *testing.T, text, where string) *Problem {
	t.Helper()
	f, err := formula.Parse(text, "x", "y")
	if err != nil {
		t.Fatal(err)
	}
	side := Between(interval.Point(-1), interval.Point(1))
	p := &Problem{Formulas: []*formula.Formula{f}, Box: []Domain{side, side}}
	if where != "" {
		scope, _ := formula.NewScope([]string{"x", "y"})
		if p.Where, err = scope.Conditions(where); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func onAxis(xs ...float64) (points [][]float64) {
	for _, x := range xs {
		points = append(points, []float64{x, 0})
	}
	return points
}

func TestPolynomialFloor(t *testing.T) {
	corners := [][]float64{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}}
	for _, c := range []struct {
		name, text, where string
		degree            int
		points            [][]float64
		want              float64
	}{
		{"a constant", "x", "", 0, onAxis(-1, 1), 1},
		{"Chebyshev's points", "x^3", "", 2, onAxis(-1, -0.5, 0.5, 1), 0.25},
		{"two inputs", "x*y", "", 1, corners, 1},
		{"far from zero", "1e6+x^2", "", 1, onAxis(-1, 0, 1), 0.5},
		{"a polynomial", "0.1*x^2-x", "", 2, onAxis(-1, -0.3, 0.6, 1), 0},
		{"zero", "0", "", 0, onAxis(-1, 1), 0},
		{"too few points", "x^3", "", 2, onAxis(-1, 0.5, 1), 0},
		{"too many", "x^3", "", 1, onAxis(-1, -0.5, 0.5, 1), 0},
		{"none", "x", "", 0, nil, 0},
		{"a huge degree", "x", "", 1 << 40, onAxis(-1, 1), 0},
		{"one point four times", "x^3", "", 2, onAxis(1, 1, 1, 1), 0},
		{"a repeated point", "x^3", "", 2, onAxis(-1, 0, 1, 1), 0},
		{"outside the box", "x^2", "", 1, onAxis(-1, 0, 1.001), 0},
		{"not a number", "x^2", "", 1, onAxis(-1, 0, math.NaN()), 0},
		{"outside the set", "x*y", "x^2+y^2<=1.99", 1, corners, 0},
		{"where the condition has no value", "x^2", "sqrt(x)<=2", 1, onAxis(-1, 0, 1), 0},
		{"where the formula has none", "0*log(x)+1", "", 1, onAxis(-1, 0.5, 1), 0},
	} {
		floor, breaks := PolynomialFloor(floorProblem(t, c.text, c.where), 0, c.degree, c.points, Tolerance{Absolute: 1e-300})
		if floor > c.want || floor < c.want*(1-1e-8) || breaks != (c.want > 0) {
			t.Errorf("%s: got %v, %v; want %v", c.name, floor, breaks, c.want)
		}
	}
}

// The best line misses x² + 1 by 1/2, by 1 from one side, and by a third of its value.
func TestPolynomialFloorRespectsTheTolerance(t *testing.T) {
	for tolerance, want := range map[Tolerance]bool{
		{}:                  false,
		{Absolute: 0.49999}: true, {Absolute: 0.5}: false,
		{Absolute: 0.999, Side: Above}: true, {Absolute: 1, Side: Above}: false,
		{Absolute: 0.999, Side: Below}: true, {Absolute: 1, Side: Below}: false,
		{Relative: 0.333}: true, {Relative: 0.334}: false,
		{Relative: 0.999, Side: Above}: true, {Relative: 1, Side: Above}: false,
		{Relative: 0.499, Side: Below}: true, {Relative: 0.5, Side: Below}: false,
	} {
		if _, breaks := PolynomialFloor(floorProblem(t, "x^2+1", ""), 0, 1, onAxis(-1, 0, 1), tolerance); breaks != want {
			t.Errorf("%+v: got %v", tolerance, breaks)
		}
	}
}

// Each formula is a polynomial plus at most a known amount, so no points may show a floor above that.
func TestNoPointsRaiseAFloorAboveAKnownError(t *testing.T) {
	random, positive := rand.New(rand.NewPCG(1, 2)), 0
	const trials = 160
	for trial := range trials {
		degree, amount := random.IntN(6), math.Ldexp(1, -random.IntN(60))
		text := fmt.Sprintf("%.60f*sign(sin(40*x+17*y))", amount)
		var points [][]float64
		spread := math.Pow(10, -float64(trial%4*random.IntN(4))) // crowded points make the system nearly singular
		for i := range degree + 1 {
			for j := range degree + 1 - i {
				text += fmt.Sprintf("+%.3f*x^%d*y^%d", random.Float64(), i, j)
				points = append(points, []float64{2*random.Float64() - 1, spread * (2*random.Float64() - 1)})
			}
		}
		points = append(points, []float64{random.Float64(), spread * random.Float64()})
		floor, breaks := PolynomialFloor(floorProblem(t, text, ""), 0, degree, points, Tolerance{Absolute: amount})
		if floor > amount || breaks {
			t.Fatalf("%s: floor %g at %v", text, floor, points)
		}
		if floor > 0 {
			positive++
		}
	}
	if positive < trials/2 {
		t.Errorf("only %d of %d floors were above 0", positive, trials)
	}
}
