package search

import (
	"context"
	"errors"

	"github.com/slant-nn/slant/internal/base/deadline"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/format"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search/convex"
)

func (o *Options) forEpigraph() bool { return o.LP != nil && o.LP.Formulation == format.Epigraph }

// findCurvatures notes which outputs are to be convex and which concave. It refuses a formula that is clearly neither.
func (o *Options) findCurvatures(problem *prover.Problem) error {
	for i, bends := range convex.Survey(problem) {
		room := 1e-6 * bends.Size
		if o.Tolerances != nil {
			size := interval.Point(bends.Size)
			room = o.Tolerances[i].Allowed(1, size).Hi + o.Tolerances[i].Allowed(-1, size).Hi
		}
		if above, below := bends.Above, bends.Below; problem.Norm == 0 && min(above.By, below.By) > room {
			return fault.Errorf("an epigraph needs a formula that is convex or concave, and %s is neither: "+
				"it is %s above a chord at %s, and %s below one at %s", words.Shorten(problem.Formulas[i].String()),
				words.About(above.By, 2), o.stated.Place(above.At...), words.About(below.By, 2), o.stated.Place(below.At...)).
				Tryf("%s", option.Formulation.Set(format.Incremental)).Tryf("a range on which it bends one way")
		}
		o.curvatures = append(o.curvatures, bends.Sign())
	}
	return nil
}

// convexNetwork returns a network whose weights show each output to be convex or concave. It tries first the ways
// that give small ones, and ends with one that suits any convex formula.
func convexNetwork(ctx context.Context, problem *prover.Problem, depth Depth, options Options) (*Outcome, error) {
	if isPiecewise(problem, &options) {
		return Optimal(ctx, problem.Targets(), options)
	}
	type search func(context.Context, *prover.Problem, Options) (*Outcome, error)
	var searches []search
	goesDeep, boxed := depth != OneLayer && options.Activation == network.ReLU, len(problem.Box) <= prover.MaxBoxInputs
	if goesDeep && problem.Norm == 0 {
		searches = append(searches, Deep)
	}
	if boxed && options.Tolerances != nil {
		searches = append(searches, sumOfRidges)
	}
	switch {
	case !boxed:
	case !goesDeep:
		searches = append(searches, Auto)
	case problem.Norm != 0:
		searches = append(searches, Auto, tangentPlanes)
	default:
		searches = append(searches, tangentPlanes, Auto)
	}
	var failure error
	for i, find := range searches {
		limited, cancel := deadline.Leaving(ctx, 0.4*float64(min(len(searches)-1-i, 1)))
		outcome, err := find(limited, problem, options)
		if cancel(); err == nil && outcome.isConvex(&options) {
			return outcome, nil
		}
		if shortfall, is := errors.AsType[*Shortfall](err); is && shortfall.Hurried {
			failure = err
		}
	}
	if failure != nil || ctx.Err() != nil {
		return nil, errors.Join(failure, ctx.Err())
	}
	return nil, errNoConvex
}

var errNoConvex = errors.New("no network was found whose weights show it to be convex or concave")

// explainConvex words the failures of a search for an epigraph that another search would not have had.
func explainConvex(err error, depth Depth) error {
	unproven, refused := errors.AsType[*Unproven](err)
	if !errors.Is(err, errNoConvex) && (!refused || unproven.Verdict != prover.Refuted) {
		return nil
	}
	e := fault.Unknown.Errorf("%w", errNoConvex).Tryf("a larger tolerance")
	if depth == OneLayer {
		e = e.Tryf("%s", option.Depth.Set("any"))
	}
	return e.Tryf("%s", option.Formulation.Set(format.Incremental))
}

// sumOfRidges builds one layer from a line for each ridge. Those of a convex quadratic are convex, until they are fitted.
func sumOfRidges(ctx context.Context, problem *prover.Problem, options Options) (*Outcome, error) {
	t, cancel := newTrials(ctx, problem, &options, "searching")
	defer cancel()
	s := &shallowSearch{trials: t, aim: firstAim(problem)}
	if s.survey(ctx) {
		if fit := s.layer.Ridges(ctx, s.aim); fit != nil {
			if outcome := s.check(ctx, s.layer.Network(fit), options.Tolerances); outcome.proven() {
				return outcome, nil
			}
		}
	}
	return nil, t.shortOf(nil, ctx.Err() != nil)
}

// tangentPlanes searches for the greatest, or for a concave output the least, of some planes.
func tangentPlanes(ctx context.Context, problem *prover.Problem, options Options) (*Outcome, error) {
	const maxRounds = 12
	t, cancel := newTrials(ctx, problem, &options, "adding tangent planes")
	defer cancel()
	planes := convex.NewPlanes(problem, options.curvatures, options.Tolerances, options.Seed)
	if planes == nil {
		return nil, t.fallShort(nil)
	}
	if options.Tolerances == nil {
		return t.tightest(func([][]float64) (*network.Chain, float64) {
			return planes.Least(t.optional, options.Units, options.Precision)
		})
	}
	aim := 0.9
	for range maxRounds {
		if !planes.Cover(t.late, aim) {
			break
		}
		outcome := t.check(ctx, planes.Network(options.Precision), options.Tolerances)
		if outcome.proven() {
			return outcome, nil
		}
		for _, result := range outcome.Results {
			planes.AddSample(result.Trouble.At)
		}
		aim *= 0.95
	}
	return nil, t.shortOf(nil, t.late.Err() != nil)
}
