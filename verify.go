package slant

import (
	"context"
	"errors"
	"time"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/format/certificate"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/search"
)

// VerifyOptions say what error to prove.
type VerifyOptions struct {
	// The error allowed is Tolerance + Relative·|f|. Tolerances, in place of Tolerance, gives each output its own.
	Tolerance  float64
	Tolerances []float64
	Relative   float64

	// Norm and Weight are as in CompileOptions. Since 0 takes the claim's norm, +Inf asks for the worst error.
	Norm   float64
	Weight string

	Arithmetic Arithmetic // [Real] waives the network's rounding

	// Certificate names a file to write if the verdict is [Proved]: the proof for Rocq (.v) or for Sollya (.sollya).
	Certificate string

	// Executor, if set, shares out the boxes of a proof. The bound is then not narrowed below the tolerance.
	Executor Executor

	Threads  int            // 0 uses every core; the result does not depend on it
	Progress func(Progress) // may be nil
}

// Verify proves a network's error afresh, trusting no figure saved with it. The error is nil only if the verdict is [Proved].
//
// What the target and the options leave out comes from the network's claim, so with zero values for both it proves
// that claim. Given formulas or a norm, and no tolerance, it brackets the worst error between Report.Worst and
// Report.Bound. For a network from [CompileLogic], formulas without a domain are Boolean expressions.
func Verify(ctx context.Context, net *Network, target Target, options VerifyOptions) (report Report, err error) {
	defer report.finish(&err, time.Now())
	saved := net.Describe()
	report = Report{Units: saved.Units, Shape: saved.Shape, Activation: saved.Activation, Precision: saved.Precision}
	report.Integers = saved.Integers
	if target.Func != nil {
		return report, errors.New("a Go function can only be sampled, so nothing can be proven of it: give a formula")
	}
	if options.Certificate != "" {
		if err := certificate.CheckPlace(options.Certificate); err != nil {
			return report, err
		}
	}
	spec := target.spec()
	spec.Tolerance, spec.Relative = tolerancesOf(options.Tolerance, options.Tolerances), options.Relative
	spec.Norm, spec.Weight = options.Norm, options.Weight
	work := proofOptions(options.Threads, options.Progress)
	if work.Arithmetic, err = options.Arithmetic.kind(&report); err != nil {
		return report, err
	}
	found, err := prove.Shared(options.Executor, work,
		func(limits prove.Options) (prove.Finding, error) { return prove.Verify(ctx, net.model, spec, limits) })
	if report.setFinding(&found); report.Domain == nil && report.Scope != "" { // bits have names, and no ranges
		report.Inputs, report.Outputs = saved.Inputs, saved.Outputs
	}
	if err == nil && options.Certificate != "" {
		var note fault.Text
		if note, err = certificate.Save(ctx, options.Certificate, net.model, &found, work); err == nil {
			report.addNotes(note)
		}
	}
	return report, err
}

func proofOptions(threads int, progress func(Progress)) prove.Options {
	options, tell := prove.Options{FindBends: search.FindBends}, stageReporter(progress)
	options.Threads, options.Progress = threads, func(share float64) { tell("proving", share) }
	return options
}
