package slant

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/words"
)

// VerifyOptions say what error to prove.
type VerifyOptions struct {
	// The error allowed is Tolerance + Relative·|f|. Tolerances, in place of Tolerance, gives each output its own.
	Tolerance  float64
	Tolerances []float64
	Relative   float64

	Threads  int            // 0 uses every core; the result does not depend on it
	Progress func(Progress) // may be nil
}

// Verify proves a network's error afresh, trusting no figure saved with it. The error is nil only if the verdict is [Proved].
//
// What the target and the options leave out comes from the network's claim, so with zero values for both it
// proves that claim. Given formulas and no tolerance, it brackets the worst error between Report.Worst and Report.Bound.
func Verify(ctx context.Context, net *Network, target Target, options VerifyOptions) (report Report, err error) {
	defer report.timeSince(time.Now())
	saved, claim := net.Describe(), net.model.Claim
	report = Report{Units: saved.Units, Shape: saved.Shape, Precision: saved.Precision}
	allowed := newAllowance(options.Tolerance, options.Tolerances, options.Relative, "")
	switch {
	case target.Func != nil:
		return report, errors.New("a Go function can only be sampled, so nothing can be proven of it: give a formula")
	case len(target.Formulas) == 0 && claim == nil:
		return report, errors.New("the model claims nothing: give a formula to check it against, and --on for each input")
	case len(target.Formulas) == 0 && !allowed.given():
		allowed = allowance{claim.Tolerance, claim.Relative, Side(claim.Side)}
	}
	tolerances := make([]prove.Tolerance, net.Outputs())
	if allowed.given() {
		if tolerances, err = allowed.read(net.Outputs(), &report); err != nil {
			return report, err
		}
	}
	progress := stageReporter(options.Progress)
	limits := prove.Options{Threads: options.Threads, Progress: func(share float64) { progress("proving", share) }}

	if len(target.Formulas) == 0 && claim.Scope != model.ScopeDomain {
		err = verifyTable(ctx, net, target, tolerances, limits, &report)
		return report, err
	}
	if len(target.Formulas) == 0 {
		target.Formulas = saved.Formulas
	}
	if len(target.Domain) == 0 {
		target.Domain = saved.Domain
	}
	err = verifyFormulas(ctx, net, target, tolerances, limits, &report)
	return report, err
}

func verifyFormulas(ctx context.Context, net *Network, target Target, tolerances []prove.Tolerance, limits prove.Options, report *Report) error {
	if len(target.Domain) != net.Inputs() || len(target.Formulas) != net.Outputs() {
		return fmt.Errorf("the model has %s and %s, so it needs a range (--on) for each input and a formula for each output: it has %d and %d",
			words.Count(net.Inputs(), "input"), words.Count(net.Outputs(), "output"), len(target.Domain), len(target.Formulas))
	}
	p, err := readProblem(ctx, target, report)
	if err != nil {
		return err
	}
	results := make([]prove.Result, len(p.targets))
	for i, t := range p.targets {
		results[i] = prove.OneInput(ctx, t, net.model.Network, i, tolerances[i], limits)
	}
	return p.conclude(ctx, prove.Join(results), report)
}

func verifyTable(ctx context.Context, net *Network, target Target, tolerances []prove.Tolerance, limits prove.Options, report *Report) error {
	claim := net.model.Claim
	switch {
	case len(target.Domain) > 0:
		return errors.New("the model's claim is about a table, so a range (--on) needs a formula with it")
	case len(claim.Rows) == 0:
		return errors.New("the model's claim is about a table whose rows this file does not hold: verify the .json file")
	}
	p := &problem{ranges: rangesOf(claim.Domain)}
	report.Scope = claim.Scope
	if claim.Scope == model.ScopeLine {
		return p.conclude(ctx, prove.Line(ctx, net.model.Network, claim.Rows, tolerances, limits), report)
	}
	return p.conclude(ctx, prove.Rows(ctx, net.model.Network, claim.Rows, tolerances, limits), report)
}
