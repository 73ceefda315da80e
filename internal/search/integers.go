package search

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/search/fixedpoint"
)

// Steps are what the whole number 1 stands for in an integer model's inputs and outputs: one for all, or one for each.
// None means 1.
type Steps struct{ Inputs, Outputs []string }

// Check refuses steps for a precision that has none.
func (s Steps) Check(precision network.Precision) error {
	name := option.InputStep
	if len(s.Inputs) == 0 {
		name = option.OutputStep
	}
	if len(s.Inputs)+len(s.Outputs) > 0 && !precision.Integer() {
		return fault.Errorf("%s is for an integer model: add %s", name, option.Precision.Set("int32"))
	}
	return nil
}

// checkIntegers refuses the options that are for a network of neurons.
func (r *Request) checkIntegers(o *Options) error {
	names := []option.Name{option.Units, option.Pieces, option.Activation, option.Method, option.Depth}
	given := []bool{
		r.Units != 0, r.Pieces != 0, o.Activation != network.ReLU, r.Method != methodAuto, Depth(r.Depth) != AutoDepth,
	}
	if i := slices.Index(given, true); i >= 0 && o.Precision.Integer() {
		return fault.Errorf("an integer model takes the form of fewest bytes within %s, so it does not go with %s",
			option.Tolerance, names[i]).In(names[i])
	}
	if r.LP != nil && o.Precision.Integer() {
		return fault.Errorf("an LP file cannot hold an integer model").In(option.Precision)
	}
	return r.Steps.Check(o.Precision)
}

// Graph is the network of either kind that was found.
func (f *Found) Graph() *network.Graph {
	if f.Program != nil {
		return f.Program
	}
	return f.Network.Graph()
}

// Integers builds an integer model for a problem with a tolerance, and has it proven. Only scattered rows need a trainer.
func Integers(
	ctx context.Context, problem *prove.Problem, steps Steps, train fixedpoint.Trainer, options Options,
) (Found, error) {
	unproven := Found{Finding: problem.Unproven(), Precision: options.Precision}
	unproven.Spec.Evaluation = ""
	inputs, err := readSteps(steps.Inputs, len(unproven.Spec.Domain), option.InputStep)
	if err != nil {
		return unproven, err
	}
	outputs, err := readSteps(steps.Outputs, len(problem.Tolerances()), option.OutputStep)
	if err != nil {
		return unproven, err
	}
	lattice, err := problem.OnLattice(inputs, outputs)
	if err != nil {
		return unproven, err
	}
	options.report("searching", -1)
	found, err := fixedpoint.Search(ctx, lattice, options.Precision, train, options.proofOptions())
	if err != nil {
		return unproven, err
	}
	found.Notes = append(found.Notes, coarseInputs(&found.Spec, lattice, len(steps.Inputs) > 0)...)
	return Found{Finding: found.Finding, Program: found.Network, Precision: options.Precision}, nil
}

// withoutEdges restates strict conditions for the same whole inputs, since a formula must be defined on their edges too.
// It leaves a problem that it cannot read as it is.
func withoutEdges(spec prove.Spec, steps Steps) prove.Spec {
	printed, unprinted := prove.Printed(spec)
	scope, unscoped := formula.NewScope(spec.Names(), printed.Definitions...)
	inputs, unread := readSteps(steps.Inputs, len(spec.Domain), option.InputStep)
	if cmp.Or(unprinted, unscoped, unread) != nil || len(inputs) != len(spec.Domain) {
		return spec
	}
	var exact []*big.Rat
	for _, step := range inputs {
		exact = append(exact, step.Exact)
	}
	printed.Where = nil
	for _, text := range spec.Where {
		conditions, err := scope.Conditions(text)
		if err != nil {
			return spec
		}
		for _, condition := range conditions {
			printed.Where = append(printed.Where, condition.OnMultiples(exact))
		}
	}
	return printed
}

// coarseInputs tells of each input whose step may leave out more than the user expects.
func coarseInputs(spec *prove.Spec, lattice *prove.Lattice, chosen bool) (notes []fault.Text) {
	const few = 16
	steps, outputs := lattice.Steps()
	for i, side := range lattice.Box() {
		r, between := spec.Domain[i], false
		for row := range slices.Chunk(spec.Rows, len(steps)+len(outputs)) {
			_, whole := steps[i].Whole(row[i])
			between = between || !whole
		}
		if count := int(min(side.High-side.Low+1, few)); between && spec.Scope != model.ScopeRows {
			notes = append(notes, fault.Textf("some rows lie between the whole values of %s, where the bound does not hold: "+
				"%s sets those", r.Name, option.InputStep))
		} else if !chosen && count < few && r.Low != r.High {
			notes = append(notes, fault.Textf("%s takes just %s: for more, give %s",
				r.Name, words.Count(count, "whole value"), option.InputStep))
		}
	}
	return notes
}

func readSteps(texts []string, count int, name option.Name) (steps []integer.Step, err error) {
	if len(texts) == 0 {
		texts = []string{"1"}
	}
	for _, text := range texts {
		step, err := integer.ReadStep(text)
		if err != nil {
			return nil, fault.Errorf("%s takes a constant such as 0.01, or 2^-15 for Q15: %w", name, err)
		}
		steps = append(steps, step)
	}
	if len(steps) == 1 {
		return slices.Repeat(steps, count), nil
	}
	return steps, nil
}
