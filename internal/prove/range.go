package prove

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/prove/safety"
)

// Range bounds a valid model's outputs on the domain of a Spec, and their slopes if asked. The error is nil just if
// there is a Proof. The figures that come with an error hold too, but are not as tight as was promised.
func Range(ctx context.Context, m *model.Model, spec Spec, slopes bool, options safety.Options) (found Behaviour, err error) {
	v, err := verifierOf(m, options)
	if err != nil {
		return found, err
	}
	set, err := found.readSet(m, spec, nil)
	if err != nil {
		return found, err
	}
	if len(m.Outputs) == len(found.Outputs) {
		found.Outputs = slices.Clone(m.Outputs)
	}
	member, err := found.member(ctx, v, set)
	if err != nil {
		return found, err
	}
	ranges, finished := v.Ranges(ctx, set.Region, member)
	unbounded := slices.IndexFunc(ranges, func(r [2]safety.End) bool {
		return !interval.Interval{Lo: r[0].Bound, Hi: r[1].Bound}.Bounded()
	})
	if unbounded < 0 {
		found.Ranges = ranges
	}
	switch {
	case !finished && unbounded < 0:
		return found, stoppedAt(ctx, "; the ranges hold, but are not yet within 1% of what was seen")
	case !finished:
		return found, stoppedAt(ctx, "")
	case unbounded >= 0 && options.Arithmetic == arithmetic.Real:
		return found, fault.Unknown.Errorf("no bound was found on %s: it may have no value, or pass the limit of float64",
			found.Outputs[unbounded])
	case unbounded >= 0:
		return found, fault.Unknown.Errorf("%s has no bound: the network may overflow %s, or have no value",
			found.Outputs[unbounded], m.Network.Precision)
	case slices.ContainsFunc(ranges, isLoose) && len(found.Spec.Where) > 0:
		found.Notes = append(found.Notes,
			fault.Textf("rounding, or a condition without a value somewhere, keeps a range over 1%% wider than what was seen"))
	case slices.ContainsFunc(ranges, isLoose):
		found.Notes = append(found.Notes, fault.Textf("rounding keeps a range over 1%% wider than what was seen"))
	}
	if slopes {
		if err := found.boundSlopes(ctx, v, set, member); err != nil {
			return found, err
		}
	}
	found.Proof = &Proof{unclaimed: true}
	return found, nil
}

func isLoose(r [2]safety.End) bool {
	seen := r[1].Value - r[0].Value
	return seen > 0 && r[1].Bound-r[0].Bound > 1.01*seen
}

func (b *Behaviour) boundSlopes(ctx context.Context, v *safety.Verifier, set *set, member []float64) error {
	slopes, err := v.Slopes(ctx, set.Region, member)
	if err != nil {
		return fault.Unknown.Errorf("%w", err).In(option.Slopes)
	}
	unbounded := slices.IndexFunc(slopes.Lipschitz, func(length float64) bool { return !(length <= math.MaxFloat64) })
	switch {
	case errors.Is(ctx.Err(), context.Canceled) || unbounded >= 0 && ctx.Err() != nil:
		return stoppedAt(ctx, " the slopes")
	case unbounded >= 0:
		return fault.Unknown.Errorf("no bound was found on the slope of %s", b.Outputs[unbounded]).Tryf("a smaller box")
	case !slopes.Tight && ctx.Err() != nil:
		b.Notes = append(b.Notes, fault.Textf("the slopes hold, and a longer %s may narrow them", option.Deadline))
	case !slopes.Tight:
		b.Notes = append(b.Notes, fault.Textf("the slopes hold, but are wider than any seen: a smaller box may narrow them"))
	}
	b.Slopes = slopes
	return nil
}
