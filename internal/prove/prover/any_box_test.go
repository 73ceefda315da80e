package prover_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// boxTrial is a random problem of several inputs, on the part of a box where cut is at most 0.
type boxTrial struct {
	tree, cut *oracle.Formula
	net       *network.Chain
	box       []prover.Domain
}

func randomBoxTrial(r *rand.Rand) boxTrial {
	inputs := 1 + r.IntN(3)
	c := boxTrial{tree: oracle.RandomFormula(r, inputs, r.IntN(4)), net: randomNetwork(r, inputs)}
	if inputs == 1 || r.IntN(2) == 0 {
		c.cut = &oracle.Formula{Op: "-", Args: []*oracle.Formula{oracle.RandomFormula(r, inputs, 1),
			oracle.RandomFormula(r, inputs, 1)}}
	}
	for range inputs {
		cell := oracle.RandomCell(r)
		c.box = append(c.box, prover.Domain{Outer: cell, Inner: cell})
	}
	return c
}

func (c boxTrial) define(t *testing.T) (*prover.Problem, error) {
	t.Helper()
	names, problem := oracle.Inputs[:len(c.box)], prover.Problem{Box: c.box}
	var err error
	if c.cut != nil {
		if problem.Where, err = scopeOf(t, names...).Conditions(c.cut.String() + "<=0"); err != nil {
			t.Fatal(err)
		}
	}
	f, err := scopeOf(t, names...).Target(c.tree.String(), problem.Where)
	if err != nil {
		t.Fatal(err)
	}
	problem.Formulas = []*formula.Formula{f}
	return prover.DefineProblem(&impatient{t.Context(), 300}, problem)
}

// at returns the formula's value at x, and x in high precision. The value is nil if x is not surely in the set.
func (c boxTrial) at(x []float64) (want *big.Float, point []*big.Float, outside bool) {
	for i, coordinate := range x {
		point, outside = append(point, oracle.Number(coordinate)), outside || !c.box[i].Inner.Contains(coordinate)
	}
	if c.cut != nil {
		excess, status := c.cut.At(point...)
		if status != oracle.Defined || excess.Sign() > 0 {
			return nil, point, status == oracle.Defined
		}
	}
	if want, status := c.tree.At(point...); status == oracle.Defined {
		return want, point, outside
	}
	return nil, point, outside
}

func (c boxTrial) check(t *testing.T, r *rand.Rand, tolerance prover.Tolerance, result prover.Result) {
	t.Helper()
	for i := range 24 {
		x := make([]float64, len(c.box))
		for v, side := range c.box {
			if x[v] = oracle.RandomPoint(r, side.Inner); i%2 == 0 && r.IntN(3) > 0 {
				x[v] = result.Worst.At[v]
			}
		}
		if want, point, _ := c.at(x); want != nil {
			got, f := oracle.Pick(r, oracle.Runtimes()...).Evaluate(c.net, point...)[0], oracle.Round(network.Float64, want)
			off := max(oracle.Distance(got, want)-oracle.Slack, 0)
			if !(off <= result.Bound) || result.Verdict == prover.Proved && tolerance.Given() &&
				!allows(tolerance, math.Copysign(off, got-f), f) {
				t.Fatalf("%+v, %+v, %+v: off by %v at %v, against %+v", c, c.net, tolerance, off, x, result)
			}
		}
	}
	want, point, outside := c.at(result.Worst.At)
	if outside {
		t.Fatalf("%+v: the witness of %+v is outside the set", c, result)
	}
	if got := oracle.Real(c.net, point...)[0]; want != nil &&
		oracle.Distance(0, got.Sub(got, want))+oracle.Slack < result.Worst.Error {
		t.Fatalf("%+v, %+v: the error is %.20g at the witness of %+v", c, c.net, got, result)
	}
}

func TestNoEvaluationExceedsABoundOnABox(t *testing.T) {
	r, verdicts := rand.New(rand.NewPCG(4, 5)), map[prover.Verdict]int{}
	for range oracle.Trials(120) {
		c := randomBoxTrial(r)
		problem, err := c.define(t)
		if err != nil {
			continue
		}
		run := func(tolerance prover.Tolerance) prover.Result {
			result := prover.Worst(&impatient{t.Context(), 60}, problem, c.net, []prover.Tolerance{tolerance},
				prover.Options{Threads: 1})[0]
			c.check(t, r, tolerance, result)
			return result
		}
		verdicts[run(randomTolerance(r, run(prover.Tolerance{}).Worst.Error)).Verdict]++
	}
	if verdicts[prover.Proved] < 5 || verdicts[prover.Refuted] < 5 {
		t.Errorf("too few verdicts of some kind: %v", verdicts)
	}
}
