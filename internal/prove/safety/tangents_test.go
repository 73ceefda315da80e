package safety

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/property"
)

func TestTangentsKeepEveryUnsafeRunAndExcludeTheRest(t *testing.T) {
	quantities := []struct {
		text  string
		value func(x, v, a, b float64) float64
	}{
		{"a*(x + 2*v) - sin(b)", func(x, v, a, b float64) float64 { return a*(x+2*v) - math.Sin(b) }},
		{"(a - b/3 + 0.1)^2 - x", func(x, _, a, b float64) float64 { return math.Pow(a-b/3+0.1, 2) - x }},
		{"abs(-(x - a)*0.7)*v - (b - v)^2", func(x, v, a, b float64) float64 { return math.Abs(x-a)*0.7*v - (b-v)*(b-v) }},
		{"floor(x + a) + b/(3 + x - v)", func(x, v, a, b float64) float64 { return math.Floor(x+a) + b/(3+x-v) }},
	}
	condition := func(text string) Condition {
		f, err := formula.Parse(text, "x", "v", "a", "b")
		if err != nil {
			t.Fatal(err)
		}
		return Condition{Formula: f}
	}
	r, side := rand.New(rand.NewPCG(1, 2)), interval.Interval{Lo: -1, Hi: 1}
	for trial := range oracle.Trials(24) {
		net, q := &network.Chain{Precision: network.Float32}, quantities[trial%len(quantities)]
		for i, activation := range []network.Activation{oracle.Pick(r, network.ReLU, network.Tanh), network.Identity} {
			net.Layers = append(net.Layers, oracle.RandomLayer(r, net.Precision, network.Dense, 2+2*i, 4-2*i, 1))
			net.Layers[i].Activation = activation
		}
		highest, run := math.Inf(-1), []float64(nil)
		for range 2000 {
			x := []float64{2*r.Float64() - 1, 2*r.Float64() - 1}
			if y := net.Apply(x); x[0]*x[0]+x[1]*x[1] < 0.8 && q.value(x[0], x[1], y[0], y[1]) > highest {
				highest, run = q.value(x[0], x[1], y[0], y[1]), slices.Concat(x, y)
			}
		}
		v, err := New(net.Graph(), Options{Threads: 1, Arithmetic: oracle.Pick(r, arithmetic.Real, arithmetic.Floating)})
		if err != nil {
			t.Fatal(err)
		}
		search := func(level float64, boxes int) (*tangents, bool) {
			all := []Condition{condition("x^2 + v^2 - 0.8"), condition(fmt.Sprintf("%v - (%s)", level, q.text))}
			region := Region{slices.Repeat([]property.Side{{Outer: side, Inner: side}}, 2), [][]Condition{all}}
			s := v.newTangents(task{regions: []Region{region}, found: &Result{}})
			end, over := s.advance(t.Context(), boxes, func(*Region, []float64) bool { return false })
			return s, over && end.excluded
		}
		holds := func(p patch) bool {
			for value, form := range p.forms {
				there := rangeOf(form, interval.AppendPoints(nil, run)).Mid()
				if !p.ranges[value].Add(interval.Around(0, 1e-12)).Contains(there) {
					return false
				}
			}
			return true
		}
		if s, excluded := search(highest-1e-6, 10000); excluded || !s.gaveUp && !slices.ContainsFunc(s.open, holds) {
			t.Errorf("trial %d: the unsafe run %v is lost", trial, run)
		}
		if _, excluded := search(highest+1.5+math.Abs(highest)/2, 1<<20); !excluded {
			t.Errorf("trial %d: a true property is not proven", trial)
		}
	}
}
