package prover

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
)

func TestFitsHoldTheirActivations(t *testing.T) {
	r, closest := rand.New(rand.NewPCG(1, 12)), 0.0
	for range oracle.Trials(300) {
		exact, f := oracle.RandomFormula(r, 1, 1+r.IntN(2)), newFits(2+r.IntN(3))
		if r.IntN(2) == 0 {
			exact = &oracle.Formula{Op: oracle.Pick(r, "tanh", "sigmoid", "gelu", "abs"), Args: []*oracle.Formula{{Op: "x"}}}
		}
		activation := network.Activation(exact.String())
		if _, err := formula.Parse(exact.String(), "x"); err != nil {
			continue
		}
		z := interval.Around(3*r.NormFloat64(), oracle.Pick(r, 0, 0.01, 0.3, 1, 10)*r.Float64())
		made := f.on(activation, z)
		for n := 0; made != nil && n < 6; n++ {
			at := oracle.Number(oracle.RandomPoint(r, z))
			wanted, status := exact.At(at)
			if status != oracle.Defined {
				continue
			}
			u, value, slope := new(big.Float).Sub(at, oracle.Number(made.centre)), oracle.Number(0), oracle.Number(0)
			for _, c := range slices.Backward(made.coefficients) {
				slope.Add(slope.Mul(slope, u), value)
				value.Add(value.Mul(value, u), oracle.Number(c))
			}
			off := oracle.Distance(0, value.Sub(value, wanted))
			if off > made.error || oracle.Distance(made.coefficients[1], slope) > made.bend {
				t.Fatalf("%s at %v: off by %v with the slope %v, for %+v", activation, at, off, slope, made)
			}
			closest = max(closest, off/(made.error+1e-9))
		}
	}
	if closest < 0.9 {
		t.Errorf("no point uses more than %v of a fit's error", closest)
	}
}

func randomSketched(r *rand.Rand, inputs int) *network.Graph {
	net := &network.Chain{Precision: oracle.Pick(r, network.Float32, network.Float64)}
	if r.IntN(4) == 0 {
		return oracle.RandomGraph(r, net.Precision, inputs, false, network.ReLU, network.ReLU, network.Identity)
	}
	activations := oracle.Pick(r, []network.Activation{network.ReLU}, []network.Activation{network.Tanh},
		[]network.Activation{network.Tanh, network.Sigmoid, network.ReLU, network.Identity, "abs(x)"},
		[]network.Activation{network.Tanh, network.Step})
	for range 1 + r.IntN(4) {
		kind := oracle.Pick(r, network.Dense, network.Dense, network.Dense, network.Scale, network.Divide, network.Normalize)
		l := oracle.RandomLayer(r, net.Precision, kind, inputs, oracle.Pick(r, 1, 2, 5, 9), oracle.Pick(r, 0, 0, 0, 8))
		l.Activation = oracle.Pick(r, activations...)
		net.Layers, inputs = append(net.Layers, l), l.Outputs
	}
	net.Layers = append(net.Layers, oracle.RandomLayer(r, net.Precision, network.Dense, inputs, 2, 0))
	return net.Graph()
}

func TestSketchesHoldNetworksOnNestedBoxes(t *testing.T) {
	t.Cleanup(SketchAtOnce())
	r, counts, closest := rand.New(rand.NewPCG(2, 12)), map[string]int{}, map[string]float64{}
	for trial := range oracle.Trials(150) {
		names := []string{"x", "y", "z", "u", "v", "w"}[:4+r.IntN(3)]
		zero, _ := formula.Parse("0", names...)
		g, problem := randomSketched(r, len(names)), &Problem{}
		for range names {
			side := interval.Around(oracle.Pick(r, 1.0, 1, 1, 30)*r.NormFloat64(), oracle.Pick(r, 1, 1, 0.1, 1e-6))
			inner := oracle.Pick(r, side, side, side, side, side, interval.Point(side.Mid())) // a point is held
			problem.Box = append(problem.Box, Domain{Outer: side, Inner: inner})
		}
		problem.Formulas = slices.Repeat([]*formula.Formula{zero}, g.Outputs())
		output, kind := r.IntN(g.Outputs()), oracle.Pick(r, arithmetic.Floating, arithmetic.Floating, arithmetic.Real)
		w := newBoxWorker(t.Context(), problem, g, output, Options{Arithmetic: kind})
		s, l, box := w.makeSketcher(), w.localAt(0), problem.Outer()
		for level := 0; s != nil && level < 11 && w.expandTarget(l, box) && s.add(t.Context(), l, box, level); level++ {
			point, name := pointIn(r, box), fmt.Sprintf("%T", s)
			polynomial := func(m *taylor.Model) *big.Float {
				less := oracle.LessPolynomial(oracle.Number(0), m.C, m.Deg, box, point)
				return less.Neg(less)
			}
			value := oracle.RealGraph(g, point...)[output]
			if kind == arithmetic.Floating && r.IntN(3) > 0 {
				value = oracle.Number(oracle.Pick(r, oracle.Runtimes()...).EvaluateGraph(g, point...)[output])
			}
			spread, _ := polynomial(&l.spread).Float64()
			off := oracle.Distance(0, value.Sub(value, polynomial(&l.smooth)))
			allowed := spread + l.spread.Rem + l.smooth.Rem + l.rounding
			if !(off <= allowed*(1+1e-15)) {
				t.Fatalf("trial %d, level %d: %s is off by %v at %v, and %v is allowed", trial, level, name, off, point, allowed)
			}
			counts[name], closest[name] = counts[name]+1, math.Max(closest[name], off/(allowed+1e-300))
			for range 2 {
				lower, upper := Halves(box, r.IntN(len(box)))
				box = oracle.Pick(r, lower, upper)
			}
		}
	}
	for _, name := range []string{"*prover.planes", "*prover.fitted"} {
		if counts[name] < 200 || closest[name] < 0.7 {
			t.Errorf("%s bounded %d boxes, and no point uses more than %v of its room", name, counts[name], closest[name])
		}
	}
}

// longWorker has surveyed a network of one hidden layer, against a formula on the cube.
func longWorker(t *testing.T, inputs, units int, text string) *boxWorker {
	t.Helper()
	r, side := rand.New(rand.NewPCG(3, 12)), interval.Around(0, 1)
	net := &network.Chain{Precision: network.Float32, Layers: []network.Layer{
		oracle.RandomLayer(r, network.Float32, network.Dense, inputs, units, 0),
		oracle.RandomLayer(r, network.Float32, network.Dense, units, 1, 0),
	}}
	net.Layers[0].Activation = network.Tanh
	f, err := formula.Parse(text, "x")
	if err != nil {
		t.Fatal(err)
	}
	w := newBoxWorker(t.Context(), &Problem{
		Formulas: []*formula.Formula{f}, Box: slices.Repeat([]Domain{{side, side}}, inputs), member: make([]float64, inputs),
	}, net, 0, Options{}.braked(t.Context()))
	w.survey()
	w.long, w.gap, w.cells = true, looseGap, 0
	return w
}

func TestAHuntLeavesTimeForItsBox(t *testing.T) {
	w := longWorker(t, 16, 18, "0")
	whole := open{box: w.problem.Outer(), error: math.Inf(1)}
	if _, left := w.run(whole, w.ledger); len(left) == 1 && slices.Equal(left[0].box, whole.box) {
		t.Error("the task came back as it was")
	}
}

func TestAHuntOwesNothingToTheTaskBefore(t *testing.T) {
	after := func(boxRounding float64) findings {
		w, middle := longWorker(t, 5, 4, "0"), open{box: slices.Repeat([]interval.Interval{interval.Around(0, 0.25)}, 5)}
		known := w.ledger
		known.worst.error, known.negligible = 0, 0
		found, _ := w.run(middle, known)
		// The hunt's point keeps this tolerance, but for rounding.
		known.tolerance.Absolute, w.boxRounding = found.worst.error+w.roundingAt(found.worst.where)/2, boxRounding
		found, _ = w.run(middle, known)
		return found
	}
	if one, other := after(0), after(1); !reflect.DeepEqual(one, other) {
		t.Errorf("%+v after one task, and %+v after another", one, other)
	}
}

func TestAHeavyFormulaCountsAsWork(t *testing.T) {
	light, heavy := longWorker(t, 4, 2, "x"), longWorker(t, 4, 2, strings.Repeat("sin(", 100)+"x"+strings.Repeat(")", 100))
	if light.freshCost > 10 || heavy.freshCost < 100 {
		t.Errorf("a box costs %d cells with one operation, and %d with a hundred", light.freshCost, heavy.freshCost)
	}
}
