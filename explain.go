package slant

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/slant-nn/slant/internal/construct"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/network"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/search"
	"github.com/slant-nn/slant/internal/words"
)

// place names a point, with enough digits to tell it within a narrow range far from zero.
func (p *problem) place(at ...float64) string {
	digits := 9
	if whole := p.domain.Outer; whole.Width() < 1e-4*whole.Mag() {
		digits = 17
	}
	parts := make([]string, len(at))
	for i, x := range at {
		if math.Abs(x) < 1e-300*p.domain.Outer.Width() { // the neighbour of a jump or a pole at 0
			x = 0
		}
		parts[i] = p.ranges[i].Name + " = " + words.About(x, digits)
	}
	return strings.Join(parts, ", ")
}

// explainStop words the end of a context.
func explainStop(ctx context.Context, doing string, report *Report) error {
	report.Verdict = Unknown
	if errors.Is(ctx.Err(), context.Canceled) {
		return &explained{"interrupted while " + doing, ctx.Err()}
	}
	reached := ""
	if report.Bound > 0 && report.Worst != nil {
		reached = fmt.Sprintf("; the worst error lies between %s and %s", words.AtLeast(report.Worst.Error, 4), words.AtMost(report.Bound, 4))
	}
	if ctx.Err() == nil {
		return fmt.Errorf("the proof passed its limit on open cells%s; try a narrower range or a larger tolerance", reached)
	}
	return &explained{"time ran out while " + doing + reached + "; try a longer --timeout, a narrower range or a larger tolerance", ctx.Err()}
}

// explained gives an error better words.
type explained struct {
	message string
	cause   error
}

func (e *explained) Error() string { return e.message }
func (e *explained) Unwrap() error { return e.cause }

func (p *problem) explainUndefined(err error, f *formula.Formula, report *Report) error {
	u, isUndefined := errors.AsType[*prove.Undefined](err)
	if !isUndefined {
		report.Verdict = Unknown
		return &explained{"stopped before it was shown that the formula is defined on the whole range: " + err.Error(), err}
	}
	const advice = "choose a range that leaves this point out"
	switch place := p.place(u.At...); {
	case u.Fault == nil:
		return fmt.Errorf("%s is unbounded, or too large for float64, near %s; %s", words.Shorten(f.String()), place, advice)
	case u.Fault.Certain:
		return fmt.Errorf("%s is undefined at %s: %s; %s", u.Fault.Part, place, u.Fault.Reason, advice)
	case u.Unbounded:
		return fmt.Errorf("%s is unbounded near %s, where as far as float64 can tell %s; %s", u.Fault.Part, place, u.Fault.Reason, advice)
	default:
		report.Verdict = Unknown
		return fmt.Errorf("float64 cannot tell whether %s is defined near %s: %s; %s, or hold the argument in bounds with min or max",
			u.Fault.Part, place, u.Fault.Reason, advice)
	}
}

// conclude records a proof in the report, and words it as an error unless it succeeded.
func (p *problem) conclude(ctx context.Context, result prove.Result, report *Report) error {
	report.setProof(result)
	report.Verdict = Unknown
	place, subject := p.place(result.Trouble.At...), "the error"
	if len(report.Tolerance) > 1 {
		subject = fmt.Sprintf("the error of output %d", result.Output+1)
	}
	reached := "no bound was reached"
	if report.Bound > 0 {
		reached = "the best bound is " + words.AtMost(report.Bound, 4)
	}
	switch result.Verdict {
	case prove.Proved:
		report.Verdict = Proved
		return nil
	case prove.Refuted:
		report.Verdict = Refuted
		broken := "more than the tolerance allows"
		if report.Side != "" {
			broken += fmt.Sprintf(" of a network that must stay %s the formula", report.Side)
		}
		return fmt.Errorf("at %s %s is %s, %s", place, subject, words.AtLeast(result.Trouble.Error, 4), broken)
	case prove.RoundsTooFar:
		if report.Bound == 0 {
			return fmt.Errorf("the network may overflow %s near %s, so %s", report.Precision, place, reached)
		}
		return fmt.Errorf("near %s rounding in %s may take %s past the tolerance; %s", place, report.Precision, subject, reached)
	case prove.Unresolved:
		return fmt.Errorf("near %s float64 cannot tell whether %s keeps the tolerance; %s", place, subject, reached)
	default:
		return explainStop(ctx, "proving", report)
	}
}

// explainFailure words the error of a search, and gives the report its verdict.
func (p *problem) explainFailure(ctx context.Context, err error, wanted search.Options, report *Report) error {
	if ctx.Err() != nil {
		return explainStop(ctx, "searching for a network", report)
	}
	report.Verdict, report.Precision = Unknown, Precision(wanted.Precision.String())
	var (
		output    int
		tolerance prove.Tolerance
		reason    string
	)
	if failure, is := errors.AsType[*search.Failure](err); is && wanted.Tolerances != nil {
		output, tolerance = failure.Output, wanted.Tolerances[failure.Output]
	}
	if obstacle, is := errors.AsType[*construct.Obstacle](err); is {
		if obstacle.Atomic && p.formulas != nil {
			if size, found := prove.Jump(p.formulas[output], p.domain, obstacle.At, tolerance); found {
				report.Verdict = Impossible
				return p.explainJump(output, size, obstacle.At.Hi, tolerance)
			}
		}
		reason = p.explainObstacle(obstacle, tolerance, wanted.Precision)
	} else if tooMany, is := errors.AsType[*construct.TooMany](err); is {
		reason = p.explainTooMany(tooMany)
	} else if unproven, is := errors.AsType[*search.Unproven](err); is {
		reason = "the network found could not be proven near " + p.place(unproven.Trouble.At...)
		if unproven.Verdict == prove.RoundsTooFar {
			reason = fmt.Sprintf("rounding in %v takes the error past the tolerance near %s", wanted.Precision, p.place(unproven.Trouble.At...))
		}
	} else {
		return err
	}
	if len(p.targets) > 1 {
		reason = fmt.Sprintf("formula %d: %s", output+1, reason)
	}
	return errors.New(reason + p.bestReached(ctx, output, wanted))
}

func (p *problem) explainJump(output int, size, at float64, tolerance prove.Tolerance) error {
	least := size / 2
	if tolerance.Side != prove.Either {
		least = size
	}
	return fmt.Errorf("%s has a jump of %s at %s, and a ReLU network is continuous, so its error there is at least %s; "+
		"try a tolerance above that, or a range on one side of the jump",
		words.Shorten(p.formulas[output].String()), words.About(size, 4), p.place(at), words.About(least, 4))
}

func (p *problem) explainObstacle(obstacle *construct.Obstacle, tolerance prove.Tolerance, precision network.Precision) string {
	place, wider := p.place(obstacle.At.Mid()), ""
	if precision == network.Float32 {
		wider = ", or --precision float64"
	}
	switch {
	case math.IsInf(obstacle.Reserved, 1):
		return fmt.Sprintf("the network would overflow %v near %s; try scaling the formula or its input%s", precision, place, wider)
	case tolerance.Absolute == 0 && tolerance.Relative > 1e3*precision.Roundoff():
		return fmt.Sprintf("the formula is so close to 0 near %s that a relative tolerance alone leaves no room for rounding in %v; add an absolute one with --tol", place, precision)
	case obstacle.Atomic:
		return fmt.Sprintf("near %s the formula jumps, or changes between neighbouring float64 numbers, by as much as the tolerance allows; try a larger tolerance or another range", place)
	case obstacle.Reserved > 0:
		return fmt.Sprintf("the tolerance is below what %v can hold: near %s rounding alone may reach %s; try a larger tolerance%s",
			precision, place, words.AtMost(obstacle.Reserved, 2), wider)
	}
	return fmt.Sprintf("the tolerance is below what float64 can hold: near %s it is lost in the rounding of the formula itself; try a larger tolerance", place)
}

func (p *problem) explainTooMany(tooMany *construct.TooMany) string {
	const advice = "try a larger tolerance or a narrower range"
	limit := words.Count(network.MaxUnits, "unit")
	if tooMany.Estimate > network.MaxUnits {
		return fmt.Sprintf("this needs about %s units, and the limit is %s; %s", words.About(tooMany.Estimate, 2), limit, advice)
	}
	return fmt.Sprintf("the limit of %s, or the limit on the formula's detail, was reached near %s; %s", limit, p.place(tooMany.Reached), advice)
}

// bestReached says how well a quick search does, so that the user has a tolerance that works.
func (p *problem) bestReached(ctx context.Context, output int, wanted search.Options) string {
	const pieces, patience = 20_000, 2 * time.Second
	if wanted.Tolerances == nil || p.formulas == nil || wanted.Tolerances[output].Absolute == 0 {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	wanted.Tolerances, wanted.Pieces, wanted.Roughly = nil, pieces, true
	best, err := search.Optimal(ctx, p.targets[output:output+1], wanted)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("; the best bound that a quick search reached is %s, with %s",
		words.AtMost(best.Proofs[0].Bound*1.02, 2), words.Count(best.Network.Units(), "unit"))
}
