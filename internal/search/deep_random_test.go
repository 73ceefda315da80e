package search

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/slant-nn/slant/internal/compute/engine"
	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// graphCase is some formulas on a box, with a deep network for them.
type graphCase struct {
	formulas   []*oracle.Formula
	box        []interval.Interval
	problem    *prover.Problem
	tolerances []prover.Tolerance
	net        *network.Chain
	parts      *model.Parts
	proofs     []prover.Result
}

func (c *graphCase) String() string {
	return fmt.Sprintf("%v on %v within %v in %v", c.formulas, c.box, c.tolerances, c.net.Precision)
}

func operation(op string, args ...*oracle.Formula) *oracle.Formula {
	return &oracle.Formula{Op: op, Args: args}
}

// randomGraph joins random formulas by the operations that a graph takes apart.
func randomGraph(r *rand.Rand, inputs, depth int) *oracle.Formula {
	if depth == 0 {
		return oracle.RandomFormula(r, inputs, r.IntN(3))
	}
	a, b := randomGraph(r, inputs, depth-1), randomGraph(r, inputs, r.IntN(depth))
	switch op := oracle.Pick(r, "+", "-", "*", "*", "min", "max", "/", "^", "square", "sin", "tanh", "abs"); op {
	case "/":
		return operation(op, a, operation("+", operation("1.5"), operation("cos", b)))
	case "^":
		return operation(op, operation("+", operation("0.5"), operation("sigmoid", a)), b)
	case "square":
		return operation("^", operation("-", a, b), operation("2"))
	case "sin", "tanh", "abs":
		return operation(op, operation("+", a, b))
	default:
		return operation(op, a, b)
	}
}

// define reports whether the formulas are plainly defined on the box, and tame enough for a quick test.
func (c *graphCase) define(t *testing.T) (widths []float64, tame bool) {
	t.Helper()
	var problem prover.Problem
	for _, side := range c.box {
		problem.Box = append(problem.Box, prover.Domain{Outer: side, Inner: side})
	}
	for _, tree := range c.formulas {
		scope, _ := formula.NewScope(oracle.Inputs[:len(c.box)])
		f, err := scope.Target(tree.String(), nil)
		if err != nil {
			t.Fatal(err)
		}
		span, fault := f.Inspector().Over(c.box...)
		if fault != nil || span.Mag() > 1e3 {
			return nil, false
		}
		problem.Formulas, widths = append(problem.Formulas, f), append(widths, span.Width()+1e-9*span.Mag()+1e-12)
	}
	graph, err := formula.Decompose(problem.Formulas, formula.Style{})
	if err != nil {
		return nil, false
	}
	values := prover.NewRanger(graph).Values(c.box)
	for _, step := range graph.Steps {
		span := prover.RangeOf(step.Arguments[0], values)
		if span.Mag() > 100 || step.Function != nil &&
			step.Function.Evaluator(taylor.NewSpace(0, 2)).Enclose(span).Mag() > 1e3 {
			return nil, false
		}
	}
	if c.problem, err = prover.DefineProblem(t.Context(), problem); err != nil {
		t.Fatal(err)
	}
	return widths, true
}

// randomGraphCase returns nil where the draw has no deep network.
func randomGraphCase(t *testing.T, r *rand.Rand) *graphCase {
	t.Helper()
	c := &graphCase{}
	for range oracle.Pick(r, 1, 2, 2, 3, 3) {
		c.box = append(c.box, oracle.RandomCell(r))
	}
	for range oracle.Pick(r, 1, 1, 2) {
		c.formulas = append(c.formulas, randomGraph(r, len(c.box), r.IntN(3)))
	}
	widths, tame := c.define(t)
	if !tame {
		return nil
	}
	options := Options{Threads: 1, Precision: oracle.Pick(r, network.Float64, network.Float32),
		Side: oracle.Pick(r, prover.Either, prover.Either, prover.Above, prover.Below)}
	for _, width := range widths {
		c.tolerances = append(c.tolerances,
			prover.Tolerance{Absolute: width * math.Pow(10, -0.5-3*r.Float64()),
				Relative: oracle.Pick(r, 0, 0, 0, 1e-3), Side: options.Side})
	}
	options.Tolerances = c.tolerances
	// A rare draw, such as if(x == x, x, 0), defeats intervals at any width.
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	outcome, err := Deep(ctx, c.problem, options)
	if err != nil {
		return nil
	}
	c.net, c.parts, c.proofs = outcome.Network, outcome.Parts, outcome.Results
	return c
}

// check looks for an error above the bound, or past a tolerance that is called proved.
func (c *graphCase) check(t *testing.T, r *rand.Rand, change string) {
	t.Helper()
	dense, err := c.net.Densified()
	if err != nil {
		t.Fatal(err)
	}
	var points [][]float64
	for _, found := range prover.Climb(t.Context(), c.problem, c.net, c.tolerances) {
		points = append(points, found.Worst.At)
		if found.Verdict == prover.Refuted && prover.Join(c.proofs).Verdict == prover.Proved {
			t.Fatalf("%v, %s: both proved and refuted, at %v", c, change, found.Trouble.At)
		}
	}
	for range 6 {
		var x []float64
		for _, side := range c.box {
			x = append(x, oracle.RandomPoint(r, side))
		}
		points = append(points, x)
	}
	fastest := engine.Fastest[float64](c.net)
	for _, x := range points {
		var point []*big.Float
		var rounded []float64
		for i, side := range c.box {
			point = append(point, oracle.Nudge(r, c.net.Precision, x[i], side.Lo, side.Hi))
			rounded = append(rounded, oracle.Round(network.Float64, point[i]))
		}
		results := [][]float64{make([]float64, len(c.formulas))}
		fastest(results[0], rounded)
		for range 3 {
			results = append(results, oracle.Pick(r, oracle.Runtimes()...).Evaluate(dense, point...))
		}
		for i, f := range c.formulas {
			wanted, status := f.At(point...)
			if status != oracle.Defined {
				continue
			}
			value, tolerance, proof := oracle.Round(network.Float64, wanted), c.tolerances[i], c.proofs[i]
			for _, result := range results {
				distance := oracle.Distance(result[i], wanted) - oracle.Slack
				if distance > proof.Bound {
					t.Fatalf("%v, %s: output %d is off by %v at %v, above the bound %v", c, change, i, distance, x,
						proof.Bound)
				}
				sign := float64(oracle.Number(result[i]).Cmp(wanted))
				if proof.Verdict == prover.Proved && distance > tolerance.Allowed(sign, interval.Point(value).Abs()).Hi {
					t.Fatalf("%v, %s: output %d is %v at %v, where the formula is %v", c, change, i, result[i], x, value)
				}
			}
		}
	}
}

// eachGraphCase runs a test on so many cases that have a deep network.
func eachGraphCase(t *testing.T, stream uint64, cases int, test func(*graphCase, *rand.Rand)) {
	t.Helper()
	for seed, done := 0, 0; done < cases; seed++ {
		if seed > 10*cases {
			t.Fatalf("only %d of %d draws had a deep network", done, seed)
		}
		r := rand.New(rand.NewPCG(uint64(seed), stream))
		if c := randomGraphCase(t, r); c != nil {
			done++
			test(c, r)
		}
	}
}

func TestNoErrorOfADeepNetworkPassesItsBound(t *testing.T) {
	eachGraphCase(t, 1, oracle.Trials(30), func(c *graphCase, r *rand.Rand) {
		if prover.Join(c.proofs).Verdict != prover.Proved {
			t.Fatalf("%v: returned without a proof", c)
		}
		c.check(t, r, "as built")
	})
}

func (c *graphCase) clone() *graphCase {
	d := *c
	d.formulas, d.box = slices.Clone(c.formulas), slices.Clone(c.box)
	d.net = &network.Chain{Precision: c.net.Precision, Layers: slices.Clone(c.net.Layers)}
	for i := range d.net.Layers {
		l := &d.net.Layers[i]
		l.Weights, l.Bias, l.Columns = slices.Clone(l.Weights), slices.Clone(l.Bias), slices.Clone(l.Columns)
	}
	d.parts = &model.Parts{Splits: slices.Clone(c.parts.Splits), List: slices.Clone(c.parts.List)}
	for i := range d.parts.List {
		p := &d.parts.List[i]
		p.Arguments, p.First = slices.Clone(p.Arguments), slices.Clone(p.First)
		p.Slopes, p.Biases, p.Weights = slices.Clone(p.Slopes), slices.Clone(p.Biases), slices.Clone(p.Weights)
	}
	return &d
}

func disturbed(r *rand.Rand, x float64) float64 {
	step := r.NormFloat64() * math.Pow(10, -4*r.Float64())
	return oracle.Pick(r, x+step, x+step, x*(1+step), x*(1+step), x/2, -x, 0, x*1e30,
		oracle.Pick(r, 1e308, -1e308, 1e-320))
}

// withOneLeafChanged scales or replaces a leaf, which often leaves the graph's shape as it was.
func withOneLeafChanged(r *rand.Rand, f *oracle.Formula, inputs int) *oracle.Formula {
	if len(f.Args) == 0 {
		factor := operation(strconv.FormatFloat(1+r.Float64()*math.Pow(10, -3*r.Float64()), 'f', 6, 64))
		return oracle.Pick(r, operation("*", factor, f), operation("/", f, factor), operation("", f),
			operation(oracle.Inputs[r.IntN(inputs)]))
	}
	changed, i := operation(f.Op, slices.Clone(f.Args)...), r.IntN(len(f.Args))
	changed.Args[i] = withOneLeafChanged(r, f.Args[i], inputs)
	return changed
}

// mutate changes one thing, and names it.
func (c *graphCase) mutate(r *rand.Rand) string {
	layer, part := &c.net.Layers[r.IntN(len(c.net.Layers))], &model.Part{}
	if len(c.parts.List) > 0 {
		part = &c.parts.List[r.IntN(len(c.parts.List))]
	}
	number := func(list []float64, precision network.Precision) {
		if len(list) > 0 {
			i := r.IntN(len(list))
			list[i] = precision.Round(disturbed(r, list[i]))
		}
	}
	index := func(list []int) {
		if len(list) > 0 {
			list[r.IntN(len(list))] += oracle.Pick(r, 1, -1, 2, -2, 1<<30)
		}
	}
	changes := []struct {
		name string
		make func()
	}{
		{"a weight", func() { number(layer.Weights, c.net.Precision) }},
		{"a bias", func() { number(layer.Bias, c.net.Precision) }},
		{"a column", func() { index(layer.Columns) }},
		{"an argument's range", func() { number(part.Arguments, network.Float64) }},
		{"a line", func() { number(oracle.Pick(r, part.Slopes, part.Biases, part.Weights), network.Float64) }},
		{"a line's constant", func() { part.Constant = disturbed(r, part.Constant) }},
		{"a part's layer", func() { part.Layer += oracle.Pick(r, 1, -1) }},
		{"a part's neurons", func() { index(part.First) }},
		{"a part's depth", func() { part.First = part.First[:max(len(part.First)-1, 0)] }},
		{"a part's kind", func() { part.Weights = nil }},
		{"a split", func() { index(c.parts.Splits) }},
		{"the number of splits", func() { c.parts.Splits = c.parts.Splits[:r.IntN(len(c.parts.Splits)+1)] }},
		{"the box", func() {
			side := &c.box[r.IntN(len(c.box))]
			*side = side.Shift(side.Width() * r.NormFloat64() * math.Pow(10, -3*r.Float64()))
		}},
		{"a formula", func() {
			i := r.IntN(len(c.formulas))
			c.formulas[i] = withOneLeafChanged(r, c.formulas[i], len(c.box))
		}},
	}
	change := oracle.Pick(r, changes...)
	change.make()
	return change.name
}

func TestAChangedDeepModelIsRefusedOrStillBounded(t *testing.T) {
	refused, bounded := 0, 0
	eachGraphCase(t, 2, oracle.Trials(10), func(built *graphCase, r *rand.Rand) {
		for range 12 {
			c := built.clone()
			change := "after changing " + c.mutate(r)
			if r.IntN(3) == 0 {
				change += " and " + c.mutate(r)
			}
			if _, tame := c.define(t); !tame || c.net.Validate() != nil {
				continue
			}
			var err error
			c.proofs, err = prover.ByParts(t.Context(), c.problem, c.net, c.parts, c.tolerances,
				prover.Options{Threads: 1})
			if err != nil {
				refused++
			} else if !slices.EqualFunc(c.proofs, built.proofs,
				func(a, b prover.Result) bool { return a.Bound == b.Bound }) || r.IntN(3) == 0 {
				bounded++
				c.check(t, r, change)
			}
		}
	})
	if refused == 0 || bounded == 0 {
		t.Errorf("%d changes were refused and %d bounded, so one outcome is not tested", refused, bounded)
	}
}

func smallGraphCase(t *testing.T, f *oracle.Formula, tolerance float64, box ...interval.Interval) *graphCase {
	t.Helper()
	c := &graphCase{formulas: []*oracle.Formula{f}, box: box, tolerances: []prover.Tolerance{{Absolute: tolerance}}}
	c.define(t)
	outcome, err := Deep(t.Context(), c.problem, Options{Tolerances: c.tolerances})
	if err != nil {
		t.Fatal(err)
	}
	c.net, c.parts, c.proofs = outcome.Network, outcome.Parts, outcome.Results
	return c
}

// Another release or processor may enclose a range a last digit wider than the one that saved it.
func TestPartsOutliveTheLastDigitOfARange(t *testing.T) {
	unit := interval.Interval{Hi: 1}
	c := smallGraphCase(t, operation("exp", operation("+", operation("sin", operation("x")), operation("y"))), 0.01,
		unit, unit)
	outer := c.parts.List[1].Arguments
	outer[1] = interval.Prev(outer[1])
	proofs, err := prover.ByParts(t.Context(), c.problem, c.net, c.parts, c.tolerances, prover.Options{})
	if err != nil || proofs[0].Verdict != prover.Proved {
		t.Error(proofs, err)
	}
}

func TestPartsCoverEvaluationByLookup(t *testing.T) {
	c := smallGraphCase(t, operation("abs", operation("x")), 1e-9, interval.Interval{Lo: -1, Hi: 1})
	line, isLine := piecewise.Of(c.net, 0)
	if !isLine || c.proofs[0].Rounding < line.Rounding(c.box[0]) {
		t.Fatalf("the rounding %v of the shape %v leaves out the table's", c.proofs[0].Rounding, c.net.Shape())
	}
}
