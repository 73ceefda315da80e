package prove

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// Place names a point, with enough digits to tell it within a narrow range far from zero.
func (p *Problem) Place(at ...float64) string {
	parts := make([]string, len(at))
	for i, x := range at {
		side, digits := p.geometry.Box[i].Outer, 9
		if p.integers {
			digits = integer.Digits
		}
		if side.Width() < 1e-4*side.Mag() && side.Width() > 0 {
			digits = 17
		}
		if side.Contains(0) && math.Abs(x) < 1e-100*side.Width() { // the neighbour of a jump or a pole at 0
			x = 0
		}
		parts[i] = p.spec.Domain[i].Name + " = " + words.About(x, digits)
	}
	return words.Shorten(strings.Join(parts, ", "))
}

// Stopped words the end of a context. What was reached may be "".
func Stopped(ctx context.Context, doing, reached string) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return fault.Unknown.Errorf("interrupted while %s", doing).Because(ctx.Err())
	}
	return fault.Unknown.Errorf("time ran out while %s%s", doing, reached).Because(context.DeadlineExceeded).
		Tryf("a longer %s", option.Deadline).Tryf("a narrower range").Tryf("a larger tolerance")
}

// undefined is the error of a problem that was parsed, and not shown to be defined.
type undefined struct {
	error
	spec Spec
}

func (u *undefined) Unwrap() error { return u.error }

// Unread is the Finding that goes with an error from [Read]: the problem, if it was parsed.
func Unread(err error) Finding {
	if u, parsed := errors.AsType[*undefined](err); parsed {
		return Finding{Spec: u.spec}
	}
	return Finding{}
}

func (p *Problem) explainUndefined(err error) error {
	if errors.Is(err, prover.ErrEmpty) || errors.Is(err, prover.ErrNoMass) {
		return err
	}
	if negative, is := errors.AsType[*prover.NegativeWeight](err); is {
		return fault.Errorf("the weight is a density, so it cannot be negative, and it is at %s",
			p.Place(negative.At...)).In(option.Weight).Advisef("write max(0, ...) to leave that part out")
	}
	if undefined, is := errors.AsType[*prover.Undefined](err); is {
		return wordUndefined(undefined, p.Place(undefined.At...)).In(option.Formulas)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.Unknown.Errorf("time ran out before it was shown that the formula is defined on the whole range").
			Because(err).Tryf("a longer %s", option.Deadline)
	}
	return fault.Unknown.Errorf("stopped before it was shown that the formula is defined on the whole range: %w", err)
}

func wordUndefined(u *prover.Undefined, place string) *fault.Error {
	const avoid = "choose a range that leaves this point out"
	whole, why := words.Shorten(u.Formula.String()), u.Fault
	switch part, underflows := u.Formula.Inspector().OutOfRange(u.At...); {
	case why != nil && why.Unknown != "" && why.Certain:
		return fault.Errorf("%s is undefined at %s: %s", why.Part, place, why.Reason).
			Advisef("change the range of %s, or leave this point out", why.Unknown)
	case why != nil && why.Unknown != "" && why.Reason != formula.NoLimit:
		return fault.Unknown.Errorf("float64 cannot tell whether %s is defined near %s: %s", why.Part, place, why.Reason).
			Advisef("change the range of %s, or leave this point out", why.Unknown)
	case why != nil && why.Certain:
		return fault.Errorf("%s is undefined at %s: %s", why.Part, place, why.Reason).Advisef(avoid)
	case why != nil && why.Reason == formula.NoLimit:
		return fault.Errorf("%s is undefined around %s: as far as float64 can tell %s", why.Part, place, why.Reason).
			Advisef("give it a value there with if()")
	case part == whole:
		return fault.Errorf("%s is too large for float64 at %s", part, place).Advisef(avoid + ", or scale the formula")
	case part != "":
		passes := map[bool]string{false: "overflows", true: "underflows"}[underflows]
		return fault.Errorf("the part %s %s float64 at %s", part, passes, place).
			Advisef("narrow the range, or write the formula without that part, " +
				"as softplus(x) does for log(1 + exp(x)) and sigmoid(x) for exp(x)/(1 + exp(x))")
	case why == nil:
		return fault.Errorf("float64 cannot bound %s near %s: a part of it is too large there, or too close to 0/0",
			whole, place).Advisef(avoid)
	case u.Unbounded:
		return fault.Errorf("as far as float64 can tell, %s is undefined near %s: %s", why.Part, place, why.Reason).
			Advisef(avoid)
	}
	return fault.Unknown.Errorf("float64 cannot tell whether %s is defined near %s: %s", why.Part, place, why.Reason).
		Advisef(avoid + ", or hold the argument in bounds with min or max")
}

// explain words a proof that failed.
func (p *Problem) explain(ctx context.Context, result prover.Result, precision network.Precision) error {
	place, subject := p.Place(result.Trouble.At...), "the error"
	if len(p.spec.Tolerance) > 1 {
		subject = fmt.Sprintf("the error of output %d", result.Output+1)
	}
	reached, bracket := fault.Textf("no bound was reached"), ""
	bounded := result.Bound > 0 && result.Bound <= math.MaxFloat64
	if bound := words.AtMost(result.Bound, 4); bounded {
		bracket = fmt.Sprintf("; the error lies between %s and %s", words.AtLeast(result.Worst.Error, 4), bound)
		if reached = fault.Textf("the best bound is %s", bound); errors.Is(ctx.Err(), context.DeadlineExceeded) {
			reached = fault.Textf("time ran out too, at a bound of %s, which a longer %s may lower",
				bound, option.Deadline)
		}
	}
	switch verdict := result.Verdict; {
	case verdict == prover.Refuted && p.spec.Norm != 0:
		return fault.Refuted.Errorf("%s is at least %s in the %v-norm, more than the tolerance allows",
			subject, words.AtLeast(result.Worst.Error, 4), p.spec.Norm)
	case verdict == prover.Refuted:
		side := ""
		if p.spec.Side != "" {
			side = fmt.Sprintf(" of a network that must stay %s the formula", p.spec.Side)
		}
		return fault.Refuted.Errorf("at %s %s is %s, more than the tolerance allows%s",
			place, subject, words.AtLeast(result.Trouble.Error, 4), side)
	case verdict == prover.RoundsTooFar && !bounded:
		return fault.Unknown.Errorf("the network may overflow %s near %s, so %s", precision, place, reached)
	case verdict == prover.RoundsTooFar:
		return fault.Unknown.Errorf("near %s rounding in %s may take %s past the tolerance; %s",
			place, precision, subject, reached)
	case verdict != prover.OutOfTime:
		return fault.Unknown.Errorf("near %s float64 cannot tell whether %s keeps the tolerance; %s",
			place, subject, reached)
	case ctx.Err() != nil:
		return Stopped(ctx, "proving", bracket)
	}
	return fault.Unknown.Errorf("the proof passed its limit on open cells%s", bracket).
		Tryf("a narrower range").Tryf("a larger tolerance")
}
