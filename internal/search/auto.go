package search

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/base/deadline"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search/construct"
	"github.com/slant-nn/slant/internal/search/deep"
)

// Auto picks the search that suits a problem and an activation.
func Auto(ctx context.Context, problem *prover.Problem, options Options) (*Outcome, error) {
	_, polynomial := options.Activation.Formula().Degree()
	oneInput, relu := len(problem.Box) == 1, options.Activation == network.ReLU
	switch {
	case polynomial:
		return Polynomial(ctx, problem, options)
	case oneInput && relu && problem.Where == nil && problem.Norm == 0:
		return piecewiseLinear(ctx, problem, options)
	case oneInput && relu && problem.Norm != 0:
		return Mean(ctx, problem, options)
	case oneInput && !relu && problem.Norm == 0:
		outcome, err := Spaced(ctx, problem, options)
		return orShallow(ctx, problem, options, outcome, err)
	}
	return Shallow(ctx, problem, options)
}

// piecewiseLinear gives each output its own best line, unless fewer units do when the outputs share them.
func piecewiseLinear(ctx context.Context, problem *prover.Problem, options Options) (*Outcome, error) {
	const maxSharedUnits = 64 // past this the general search is slow, and gains little
	apart, err := Optimal(ctx, problem.Targets(), options)
	if obstacle, is := errors.AsType[*construct.Obstacle](err); is && !obstacle.Atomic && options.Tolerances != nil {
		if narrow := withoutMargins(ctx, problem.Targets(), options); narrow != nil {
			return narrow, nil
		}
	}
	if err != nil || len(problem.Formulas) == 1 || options.Pieces > 0 || apart.Network.Units() > maxSharedUnits {
		return apart, err
	}
	if shared, err := Shallow(ctx, problem, options); err == nil && shared.beats(apart, &options) {
		return shared, nil
	}
	return apart, nil
}

// orShallow turns to the general search when a special one has fallen short, unless rounding is what stopped it.
func orShallow(
	ctx context.Context, problem *prover.Problem, options Options, outcome *Outcome, err error,
) (*Outcome, error) {
	shortfall, fellShort := errors.AsType[*Shortfall](err)
	if !fellShort || ctx.Err() != nil || shortfall.Best != nil && shortfall.Best.mostlyRounding() {
		return outcome, err
	}
	if general, generalErr := Shallow(ctx, problem, options); generalErr == nil || shortfall.Best == nil {
		return general, generalErr
	}
	return nil, err
}

func (o *Outcome) beats(other *Outcome, options *Options) bool {
	if options.LP != nil && o.Proof != nil && other.Proof != nil && options.Tolerances != nil {
		if mine, theirs := o.asProgram(options).binaries, other.asProgram(options).binaries; mine != theirs {
			return mine < theirs
		}
	}
	if options.Tolerances != nil {
		return o.Network.Units() < other.Network.Units()
	}
	return o.bound() < other.bound()
}

func (o *Outcome) mostlyRounding() bool {
	proof := prover.Join(o.Results)
	return proof.Rounding > proof.Bound/4
}

// Depth says how many hidden layers a network may have.
type Depth string

// The choices.
const (
	AutoDepth Depth = "auto" // one where that reaches the tolerance, else more
	OneLayer  Depth = "1"
	AnyDepth  Depth = "any" // whatever gives the fewest units
)

// Splitting boxes proves one hidden layer readily up to so many inputs, and with luck up to twice as many.
const easyInputs = 4

// A deep network this small means a tolerance so loose that one layer may reach it, even with fewer units.
const smallDeepUnits, smallDeepLayers = 40, 6

// AtDepth picks between one hidden layer and the formula's own structure.
func AtDepth(ctx context.Context, problem *prover.Problem, depth Depth, options Options) (*Outcome, error) {
	if depth == OneLayer || options.Activation != network.ReLU || problem.Norm != 0 || options.Pieces > 0 {
		return Auto(ctx, problem, options)
	}
	inputs := inputsUsed(problem)
	if depth == AutoDepth && inputs <= easyInputs && len(problem.Box) <= prover.MaxBoxInputs {
		return shallowFirst(ctx, problem, options)
	}

	outcome, err := Deep(ctx, problem, options)
	small := err == nil && len(outcome.Network.Layers) <= smallDeepLayers &&
		(outcome.Network.Units() <= smallDeepUnits || len(problem.Box) == 1)
	hard := inputs > 2*easyInputs || len(problem.Box) > prover.MaxBoxInputs
	if hard || ctx.Err() != nil || err == nil && (!small || outcome.mostlyRounding()) {
		return outcome, err
	}
	limited, cancel := ctx, context.CancelFunc(func() {})
	if err == nil {
		limited, cancel = leavingTime(ctx)
	}
	defer cancel()
	preferred := depth == AutoDepth && options.Tolerances != nil
	switch shallow, shallowErr := Auto(limited, problem, options); {
	case shallowErr == nil && (err != nil || preferred || !outcome.beats(shallow, &options)):
		return shallow, nil
	case err != nil && inputs <= easyInputs:
		return nil, closer(shallowErr, err)
	}
	return outcome, err
}

// shallowFirst goes deep only if one layer falls short of a tolerance.
func shallowFirst(ctx context.Context, problem *prover.Problem, options Options) (*Outcome, error) {
	limited, cancel := deadline.Leaving(ctx, 0.1)
	defer cancel()
	deeper, shallow := &fallback{build: func() (*Outcome, error) { return Deep(ctx, problem, options) }}, options
	if options.Tolerances != nil && len(problem.Box) > 1 {
		shallow.fallback = deeper
	}
	outcome, err := Auto(limited, problem, shallow)
	if err != nil && limited.Err() != nil {
		err = fmt.Errorf("%w: %w", err, limited.Err())
	}
	if err == nil || options.Tolerances == nil || ctx.Err() != nil || isOneChain(problem) {
		return outcome, err
	}
	if deeper.ready() {
		return deeper.outcome, nil
	}
	return nil, closer(err, deeper.err)
}

// isOneChain reports whether a deep network would only be the piecewise-linear function that has just failed.
func isOneChain(problem *prover.Problem) bool {
	return len(problem.Box) == 1 && !slices.ContainsFunc(problem.Formulas, func(f *formula.Formula) bool {
		_, polynomial := f.Degree()
		return polynomial
	})
}

// closer returns the failure of one layer, unless the deep network got closer than that reports.
func closer(shallowErr, deepErr error) error {
	shallow, measured := errors.AsType[*Shortfall](shallowErr)
	deeper, reached := errors.AsType[*Shortfall](deepErr)
	if measured && reached && tighter(shallow.Best, deeper.Best) != shallow.Best {
		return deepErr
	}
	_, stuck := errors.AsType[*deep.Stuck](deepErr)
	_, chooses := errors.AsType[*formula.NoGraph](deepErr)
	if measured && (stuck || chooses) && !errors.Is(deepErr, context.DeadlineExceeded) {
		shallow.Reason = fmt.Errorf("going deep fails too: %w", deepErr)
	}
	return shallowErr
}
