package slant

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/slant-nn/slant/internal/construct"
	"github.com/slant-nn/slant/internal/network"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/search"
	"github.com/slant-nn/slant/internal/words"
)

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
		if obstacle.Atomic && p.Formulas != nil {
			if size, found := prove.Jump(p.Formulas[output], p.Box[0], obstacle.At, tolerance); found {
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
	if len(p.Formulas) > 1 {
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
		words.Shorten(p.Formulas[output].String()), words.About(size, 4), p.place(at), words.About(least, 4))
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
	if wanted.Tolerances == nil || p.Formulas == nil || wanted.Tolerances[output].Absolute == 0 {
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
