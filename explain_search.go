package slant

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/slant-nn/slant/internal/construct"
	"github.com/slant-nn/slant/internal/network"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/search"
	"github.com/slant-nn/slant/internal/words"
)

// explainFailure words the error of a search, and gives the report its verdict.
func (p *problem) explainFailure(ctx context.Context, err error, wanted search.Options, report *Report) error {
	report.Verdict, report.Precision = Unknown, Precision(wanted.Precision.String())
	if errors.Is(err, context.DeadlineExceeded) { // a search may have had only a share of the time
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 0)
		defer cancel()
	}
	var (
		output    int
		tolerance prove.Tolerance
	)
	if failure, is := errors.AsType[*search.Failure](err); is && wanted.Tolerances != nil {
		output, tolerance = failure.Output, wanted.Tolerances[failure.Output]
	}
	if jump, is := errors.AsType[*search.Jump](err); is {
		report.Verdict = Impossible
		return p.explainJump(output, jump, tolerance, wanted.Activation)
	}
	if outside, is := errors.AsType[*search.OutOfSpan](err); is {
		report.Verdict, report.Floor = Impossible, outside.Floor
		return err
	}
	if shortfall, is := errors.AsType[*search.Shortfall](err); is && !errors.Is(ctx.Err(), context.Canceled) {
		return p.explainShortfall(ctx, shortfall, wanted, report)
	}
	if ctx.Err() != nil {
		return explainStop(ctx, "searching for a network", report)
	}
	reason := p.explainLine(err, tolerance, wanted.Precision)
	if reason == "" {
		return err
	}
	if obstacle, is := errors.AsType[*construct.Obstacle](err); is && wanted.Precision == network.Float32 && !wanted.Lookup && obstacle.Reserved > 0 && !notFinite(obstacle.Reserved) {
		reason += ", or a table (-o FILE.c or FILE.go), which rounds less"
	}
	if len(p.Formulas) > 1 {
		reason = fmt.Sprintf("formula %d: %s", output+1, reason)
	}
	return errors.New(reason + p.bestReached(ctx, output, wanted))
}

// explainLine words the ways in which the search for a broken line fails, and gives "" for any other error.
func (p *problem) explainLine(err error, tolerance prove.Tolerance, precision network.Precision) string {
	if obstacle, is := errors.AsType[*construct.Obstacle](err); is {
		return p.explainObstacle(obstacle, tolerance, precision)
	}
	if tooMany, is := errors.AsType[*construct.TooMany](err); is {
		return p.explainTooMany(tooMany)
	}
	unproven, is := errors.AsType[*search.Unproven](err)
	switch {
	case !is:
		return ""
	case unproven.Verdict == prove.RoundsTooFar:
		return fmt.Sprintf("rounding in %v takes the error past the tolerance near %s", precision, p.place(unproven.Trouble.At...))
	}
	return "the network found could not be proven near " + p.place(unproven.Trouble.At...)
}

func (p *problem) explainJump(output int, jump *search.Jump, tolerance prove.Tolerance, activation network.Activation) error {
	least := jump.Size / 2
	if tolerance.Side != prove.Either {
		least = jump.Size
	}
	return fmt.Errorf("%s has a jump of %s at %s, and a network of %v units is continuous, so its error there is at least %s; "+
		"try a tolerance above that, a range on one side of the jump, or --norm 2",
		words.Shorten(p.Formulas[output].String()), words.About(jump.Size, 4), p.place(jump.At...), activation, words.About(least, 4))
}

// explainShortfall puts the best network reached in the report.
func (p *problem) explainShortfall(ctx context.Context, shortfall *search.Shortfall, wanted search.Options, report *Report) error {
	message, advice := "no network was found within the tolerance", []string{"a larger tolerance", "a smaller domain"}
	if wanted.Tolerances == nil {
		message, advice = "no network that was found could be proven", []string{"fewer units", "a smaller domain"}
		if best := shortfall.Best; best != nil && wanted.Units > 0 && best.Network.Units() > wanted.Units {
			return fmt.Errorf("the smallest deep network found for this formula has %s; allow that many, or try --depth 1", words.Count(best.Network.Units(), "unit"))
		}
	}
	if _, polynomial := wanted.Activation.Formula().Degree(); polynomial {
		advice = append(advice, "an activation that is no polynomial")
	}
	if piecewise := wanted.Activation == network.ReLU || wanted.Activation == network.Step; piecewise && (shortfall.Best == nil || shortfall.Best.Parts == nil) {
		advice = append(advice, "--activation tanh if the formula is smooth")
	}
	if best := shortfall.Best; best != nil && prove.Join(best.Proofs).Bound <= math.MaxFloat64 {
		proof := prove.Join(best.Proofs)
		report.setProof(proof)
		report.Units, report.Shape = best.Network.Units(), best.Network.Shape()
		message += fmt.Sprintf("; the best bound reached is %s, with %s", words.AtMost(proof.Bound, 3), words.Count(report.Units, "unit"))
		if report.Floor = best.Floor; best.Floor > proof.Rounding {
			message += ", and none can be below " + words.AtLeast(best.Floor, 3)
		}
		if proof.Rounding > proof.Bound/4 {
			message += fmt.Sprintf(", and much of it is rounding in %v", wanted.Precision)
		}
	}
	if ctx.Err() != nil {
		message, advice = "time ran out: "+message, append(advice, "a longer --timeout")
	}
	if wanted.Precision == network.Float32 {
		advice = append(advice, "--precision float64")
	}
	last := len(advice) - 1
	return &explained{fmt.Sprintf("%s; try %s or %s", message, strings.Join(advice[:last], ", "), advice[last]), ctx.Err()}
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
	if wanted.Tolerances == nil || p.Formulas == nil || wanted.Activation != network.ReLU || p.Norm != 0 || len(p.Box) > 1 || wanted.Tolerances[output].Absolute == 0 {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	wanted.Tolerances, wanted.Pieces, wanted.Roughly = nil, pieces, true
	best, err := search.Optimal(ctx, p.Targets()[output:output+1], wanted)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("; a quick search (--method auto, up to %s) reached %s with %s",
		words.Count(pieces, "piece"), words.AtMost(best.Proofs[0].Bound*1.02, 2), words.Count(best.Network.Units(), "unit"))
}
