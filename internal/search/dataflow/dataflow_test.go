package dataflow

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/formula"
)

func graphOf(t *testing.T, text string) (*Graph, *formula.Formula) {
	t.Helper()
	scope, _ := formula.NewScope([]string{"x", "y", "z"})
	f, err := scope.Target(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return Of([]*formula.Formula{f}, make([]bool, 3), false), f
}

func TestAGraphIsItsFormulaWithFewCurves(t *testing.T) {
	for text, curves := range map[string]int{
		"hypot(x, y)": 1, "hypot(x, y, z)": 1, "atan(y/x)": 2, "atan2(y, x)": 2, "x*cos(y/200) + 3": 1, "x*y/64 - z": 0,
		"(x - 1)^3*y + max(z, 2*x)": 0, "x/sqrt(x^2 + y^2)": 1, "abs(x)^y": 2, "exp(-x^2)*(1 + exp(-x^2))*y": 1,
		"if(x < y, sin(x), 2 - sin(z))": 1, "7": 0, "sin(x)/x + y": 1,
	} {
		r := rand.New(rand.NewPCG(1, 2))
		g, f := graphOf(t, text)
		values, rooms := make([]float64, len(g.Nodes)), make([]float64, len(g.Nodes))
		used := map[int]bool{}
		for range 50 {
			var want [1]float64
			values[0], values[1], values[2] = r.NormFloat64(), r.NormFloat64(), r.NormFloat64()
			f.Plain().Rows(want[:], values[:3])
			g.Evaluate(values)
			if got := g.Outputs[0].Of(values); !(math.Abs(got-want[0]) <= 1e-12*(1+math.Abs(got))) {
				t.Fatalf("%s at %v is %v, not %v", text, values[:3], want[0], got)
			}
			g.Rooms(rooms, values, []float64{1e-3})
			for i, node := range g.Nodes {
				if node.Kind == Curve && !math.IsInf(rooms[i], 1) {
					used[i] = true
				}
			}
		}
		if len(used) != curves {
			t.Errorf("%s has %d curves, not %d", text, len(used), curves)
		}
	}
}

func TestByLogarithmsThereIsNoProduct(t *testing.T) {
	_, f := graphOf(t, "3*x*y/z")
	g := Of([]*formula.Formula{f}, make([]bool, 3), true)
	values := append([]float64{2, 5, 4}, make([]float64, len(g.Nodes)-3)...)
	g.Evaluate(values)
	if got := g.Outputs[0].Of(values); math.Abs(got-7.5) > 1e-12 ||
		slices.ContainsFunc(g.Nodes, func(n Node) bool { return n.Kind == Product }) {
		t.Errorf("%+v gives %v", g, got)
	}
}

func TestRoomsAreFiniteWhereTheSlopeIsNot(t *testing.T) {
	g, _ := graphOf(t, "sqrt(x + 4*y)")
	values, rooms := make([]float64, len(g.Nodes)), make([]float64, len(g.Nodes))
	g.Evaluate(values)
	if g.Rooms(rooms, values, []float64{0.1}); !(rooms[0] > 0.005 && rooms[0] <= 0.01) || math.Abs(rooms[0]/rooms[1]-4) > 1e-9 {
		t.Errorf("the rooms are %v", rooms)
	}
}
