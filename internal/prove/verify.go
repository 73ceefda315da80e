package prove

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// Options bound the work of a proof.
type Options struct {
	prover.Options

	// FindBends looks for the bends that force each output's knots, up to so many. Whatever it finds is checked.
	FindBends func(ctx context.Context, p *Problem, within []prover.Tolerance, most int) [][]prover.Bend

	sharing *sharing
}

// Verify proves a valid model's error afresh. What the Spec leaves out comes from the model's claim, so the zero Spec
// asks for all of that claim. The error is nil just if there is a Proof.
func Verify(ctx context.Context, m *model.Model, asked Spec, options Options) (Finding, error) {
	claim, ownFormulas := m.Claim, len(asked.Formulas) == 0
	moved, remeasured := len(asked.Domain)+len(asked.Where)+len(asked.Definitions) > 0, asked.Norm != 0 || asked.Weight != ""
	switch _, err := m.GraphFor("a proof"); {
	case err != nil && m.Network.Program() == nil:
		return Finding{}, fault.Errorf("%w: its verdict is fitted, which promises no bound", err).
			Advisef("to measure it, use eval, or fit with %s", option.Test)
	case m.Network.Program() != nil && options.Arithmetic == arithmetic.Real:
		return Finding{}, fault.Errorf("an integer model is proven exactly as it runs, so it does not go with %s",
			option.Arithmetic.Set("real"))
	case claim == nil && ownFormulas:
		return Finding{}, fault.Errorf(
			"the model claims nothing: give a formula to check it against, and %s for each input", option.Domain)
	case claim == nil:
		return verify(ctx, m, asked, options)
	case claim.Scope == model.ScopeBits && (ownFormulas || len(asked.Domain) == 0):
		if moved || remeasured || asked.HasTolerance() {
			return Finding{}, errors.New("the model's claim is exact and about bits, " +
				"so a tolerance, a range, a norm or a condition needs both a formula and its ranges")
		}
		return verifyLogic(ctx, m, asked.Formulas, options)
	case claim.OfTable() && ownFormulas && (moved || remeasured):
		return Finding{}, errors.New(
			"the model's claim is about a table, so a range, a condition or a norm needs a formula with it")
	case ownFormulas && !moved && !remeasured && !asked.HasTolerance() && options.Arithmetic != arithmetic.Real:
		return Confirm(ctx, m, claim.Evaluation, options)
	}
	return verify(ctx, m, orClaim(asked, claim), options)
}

// orClaim takes what a Spec leaves out from a claim.
func orClaim(asked Spec, claim *model.Claim) Spec {
	ownFormulas := len(asked.Formulas) == 0
	if ownFormulas {
		asked.Definitions = slices.Concat(claim.Definitions, asked.Definitions)
	} else if len(asked.Domain) == 0 {
		asked.Definitions = slices.Concat(formula.Needed(claim.Definitions, claim.Where), asked.Definitions)
	}
	if ownFormulas && len(asked.Domain)+len(asked.Where) == 0 {
		asked.Shape = claim.Shape
	}
	if len(asked.Domain) == 0 || ownFormulas && len(asked.Where) == 0 {
		asked.Where = slices.Concat(claim.Where, asked.Where)
	}
	if len(asked.Domain) == 0 {
		asked.Domain = claim.Domain
	}
	if !ownFormulas {
		return asked
	}
	asked.Scope, asked.Formulas, asked.Rows, asked.Evaluation = claim.Scope, claim.Formulas, claim.Rows, claim.Evaluation
	if !asked.HasTolerance() && asked.Norm == 0 && asked.Weight == "" {
		asked.Tolerance, asked.Relative, asked.Side = claim.Tolerance, claim.Relative, claim.Side
	}
	if asked.Norm == 0 {
		asked.Norm, asked.Weight = claim.Norm, cmp.Or(asked.Weight, claim.Weight)
	}
	return asked
}

// verify proves a Spec that leaves nothing out.
func verify(ctx context.Context, m *model.Model, spec Spec, options Options) (Finding, error) {
	if m.Network.Program() != nil {
		return verifyIntegers(ctx, m, spec, options)
	}
	net, err := m.GraphFor("a proof")
	if err == nil && options.Arithmetic == arithmetic.Real {
		net, err = net.AsStored()
	}
	if err != nil {
		return Finding{}, err
	}
	if options.Knots = m.Knots; m.Knots != nil {
		spec.Evaluation = model.ByLookup
		if err := checkKnots(m, &spec); err != nil {
			return Finding{}, err
		}
	}
	p, err := readFor(ctx, net, spec)
	if err != nil {
		return Unread(err), err
	}
	p.sharing, p.waived = options.sharing, options.Arithmetic == arithmetic.Real
	p.noteOrder(m.Inputs)
	if m.Knots != nil {
		p.noteKnots(m.Least[0], m.Greatest[0])
	}
	if chain, err := net.Chain(); err == nil && m.Claim != nil && m.Claim.Parts != nil && p.spec.Norm == 0 && !p.spec.OfTable() {
		options.Arithmetic = p.arithmeticOf(net)
		results, settled := prover.Certified(ctx, &p.geometry, chain, m.Claim.Parts, p.tolerances, options.Options)
		if settled {
			return p.judged(ctx, net, p.conclude(ctx, net, m.Claim.Parts, p.tolerances, results, options.Options))
		}
		if ctx.Err() != nil {
			return p.Unproven(), Stopped(ctx, "proving", "")
		}
		p.notes = append(p.notes, fault.Textf("the saved parts do not prove this, so the box was split instead"))
	}
	found, err := p.Try(ctx, net, p.tolerances, options.Options)
	if err != nil {
		return found, err
	}
	return p.judged(ctx, net, found)
}

// checkKnots refuses a table of knots that cannot be proven as asked, or whose columns seem to be in another order.
func checkKnots(m *model.Model, spec *Spec) error {
	if len(spec.Where) > 0 {
		return fault.Errorf("a table of knots is verified on a range, so it does not go with %s", option.Where)
	}
	if names := spec.Names(); len(names) == 1 && slices.Contains(m.Outputs, names[0]) && m.Inputs[0] != names[0] {
		return fault.Errorf("the input of a table of knots is its first column, %q, and %q is an output: "+
			"reorder the columns, or give the range another name", words.Shorten(m.Inputs[0]), words.Shorten(names[0]))
	}
	return nil
}

func (p *Problem) noteOrder(own []string) {
	given := p.spec.Names()
	if !slices.Equal(own, given) && slices.Equal(slices.Sorted(slices.Values(own)), slices.Sorted(slices.Values(given))) {
		p.notes = append(p.notes, fault.Textf(
			"the inputs were taken in the order of their ranges, though the model lists them as %s",
			words.Shorten(strings.Join(own, ", "))))
	}
}

func (p *Problem) noteKnots(first, last float64) {
	beyond := ""
	if side := p.geometry.Box[0].Inner; side.Lo < first || side.Hi > last {
		beyond = ", and the end values held beyond them"
	}
	p.notes = append(p.notes, fault.Textf("this is for straight lines between the table's knots, from %s to %s%s",
		words.Exact(first), words.Exact(last), beyond))
}

func readFor(ctx context.Context, net network.Net, spec Spec) (*Problem, error) {
	if spec.OfTable() {
		return ReadTable(spec, net.Outputs())
	}
	printed, err := Printed(spec)
	if err != nil && len(spec.Domain) == net.Inputs() {
		return nil, err
	}
	if err := checkEnds(net, len(spec.Domain), len(printed.Formulas)); err != nil {
		return nil, err
	}
	return Read(ctx, spec)
}

func (p *Problem) fits(net network.Net) error {
	return checkEnds(net, len(p.spec.Domain), len(p.tolerances))
}

func checkEnds(net network.Net, inputs, outputs int) error {
	if inputs == net.Inputs() && outputs == net.Outputs() {
		return nil
	}
	return fault.Errorf("the model has %s and %s, so it needs a range (%s) for each input "+
		"and a formula for each output: it has %d and %d",
		words.Count(net.Inputs(), "input"), words.Count(net.Outputs(), "output"), option.Domain, inputs, outputs)
}

// judged gives a finding its error. A bracket that was not finished has a true bound, but is not what was asked for.
func (p *Problem) judged(ctx context.Context, net network.Net, found Finding) (Finding, error) {
	all := prover.Join(found.Results)
	if all.Verdict == prover.Proved && found.Proof != nil {
		return found, nil
	}
	if found.Proof = nil; found.Misshapen != nil {
		return found, found.Misshapen
	}
	return found, p.explain(ctx, all, net.Graph().Precision)
}
