// Package search proposes networks, has the prover check them, and tries again within a budget.
package search

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/deadline"
	"github.com/slant-nn/slant/internal/format"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search/construct"
)

// Options say what to look for. Exactly one of Tolerances, Units and Pieces is set.
type Options struct {
	Tolerances []prover.Tolerance // one per output: the fewest pieces within them
	Units      int                // the least error with so many units
	Pieces     int                // the least error with so many pieces
	Side       prover.Side        // goes with Units and Pieces
	Roughly    bool               // with those, stop within a tenth of the least error

	Activation network.Activation // of the hidden layer; Optimal, Uniform and Table always use ReLU
	Seed       uint64
	Precision  network.Precision
	Lookup     bool // a piecewise-linear function need only keep the tolerance as a table
	Threads    int
	Progress   func(stage string, share float64) // may be nil; a share below 0 is unknown

	LP *format.Options // of the file that the user's network is for, or nil

	curvatures []float64 // for an epigraph: 1 for each output that must be convex, and -1 for concave
	mostUnits  int       // if not 0, a hidden layer that grows past this is given up

	watch    func(*Outcome) // as Request.Watch
	fallback *fallback      // if not nil, one layer in several inputs may give way to it

	// stated is the user's problem, if the search is for that and not for a part of it. Only then are there proofs.
	stated *prove.Problem
}

func (o *Options) report(stage string, share float64) {
	if o.Progress != nil {
		o.Progress(stage, share)
	}
}

func (o *Options) proofOptions() prover.Options {
	options := prover.Options{Threads: o.Threads, Progress: func(share float64) { o.report("proving", share) }}
	if o.Lookup {
		options.Arithmetic = arithmetic.Lookup
	}
	return options
}

// try has the provers look at a valid network, whatever comes of it.
func (o *Options) try(
	ctx context.Context, net *network.Chain, aims []prover.Tolerance, unstated func() []prover.Result,
) *Outcome {
	if o.stated == nil {
		return &Outcome{Network: net, Results: unstated()}
	}
	found, err := o.stated.Try(ctx, net, aims, o.proofOptions())
	if err != nil {
		found.Results = unbounded(len(aims))
	}
	return &Outcome{Network: net, Results: found.Results, Proof: found.Proof, Misshapen: found.Misshapen}
}

func unbounded(outputs int) []prover.Result {
	return slices.Repeat([]prover.Result{{Verdict: prover.RoundsTooFar, Bound: math.Inf(1), Rounding: math.Inf(1)}},
		outputs)
}

// Outcome is a network with what the provers found of it.
type Outcome struct {
	Network   *network.Chain
	Results   []prover.Result // one per output
	Proof     *prove.Proof    // if it meets the user's problem
	Misshapen error           // why it is not proven to have that problem's shape
	Hurried   bool            // time ran short, so a better network may exist

	Pieces int
	Bends  [][]prover.Bend // that force each output's knots, within the tolerances or else the bounds reached

	Floor        float64       // from Polynomial: no hidden layer of the activation has a lower worst error
	Construction *Construction // from Theorem
	Parts        *model.Parts  // from Deep: the certificate that proves it

	program *program // once asProgram has been asked
}

func (o *Outcome) proven() bool   { return prover.Join(o.Results).Verdict == prover.Proved }
func (o *Outcome) bound() float64 { return prover.Join(o.Results).Bound }

// tighter returns the outcome of the lower bound, and the first on a tie. Either may be nil.
func tighter(a, b *Outcome) *Outcome {
	if a == nil || b != nil && b.bound() < a.bound() {
		return b
	}
	return a
}

// Failure says for which output no network was found, and why.
type Failure struct {
	Output int
	Cause  error // a *construct.Obstacle, a *construct.TooMany, an *Unproven, or the context's error
}

func (f *Failure) Error() string { return f.Cause.Error() }
func (f *Failure) Unwrap() error { return f.Cause }

// Unproven is a network that the prover did not accept.
type Unproven struct {
	prover.Result
	Shape error // the reason, if it is only the shape that was not proven
}

func (*Unproven) Error() string { return "the network found could not be proven" }

// goal is one output to approximate.
type goal struct {
	target prover.Target
	source construct.Source
	shape  *construct.Shape // may be nil

	curvature float64 // 1 if its line must be convex, -1 if concave, or else 0
}

func goalsOf(targets []prover.Target) []goal {
	goals := make([]goal, len(targets))
	for i, target := range targets {
		goals[i] = goal{target: target, source: construct.NewCover(target)}
	}
	return goals
}

// leavingTime returns a context for work that is not a must, which ends while there is still time to prove its result.
func leavingTime(ctx context.Context) (context.Context, context.CancelFunc) {
	return deadline.Leaving(ctx, 0.5)
}

// proveAll proves each output within its tolerance, and returns a *Failure for the first that is not.
func proveAll(
	ctx context.Context, goals []goal, net *network.Chain, tolerances []prover.Tolerance, options *Options,
) (*Outcome, error) {
	if net.Validate() != nil {
		if net.Units() > network.MaxUnits {
			return nil, &Failure{Cause: &construct.TooMany{Reached: goals[0].target.Domain.Inner.Hi,
				Estimate: float64(net.Units())}}
		}
		return nil, &Failure{Cause: overflow(goals[0].target.Domain.Inner.Hi)}
	}
	outcome := options.try(ctx, net, tolerances, func() (results []prover.Result) {
		for i, g := range goals {
			results = append(results, prover.OneInput(ctx, g.target, net, i, tolerances[i], options.proofOptions()))
		}
		return results
	})
	for i, result := range outcome.Results {
		if result.Verdict != prover.Proved {
			return nil, &Failure{max(i, result.Output), &Unproven{Result: result}}
		}
	}
	if outcome.Misshapen != nil {
		return nil, &Failure{Cause: &Unproven{Shape: outcome.Misshapen}}
	}
	return outcome, nil
}

// worthRetrying reports whether a failed proof could succeed with a more cautious or a larger network.
func worthRetrying(err error) bool {
	unproven, is := errors.AsType[*Unproven](err)
	return is && unproven.Verdict != prover.OutOfTime
}

// findBends looks for the bends that force knots, within the tolerances or else the bounds reached.
func (o *Outcome) findBends(ctx context.Context, goals []goal, options *Options) {
	if options.stated == nil {
		return
	}
	options.report("bounding the pieces from below", -1)
	within := options.Tolerances
	for _, result := range o.Results {
		if options.Tolerances == nil {
			within = append(within, prover.Tolerance{Absolute: result.Bound, Side: options.Side})
		}
	}
	o.Bends = bendsOf(ctx, goals, within, o.Pieces)
}

// FindBends is for [prove.Options].
func FindBends(ctx context.Context, problem *prove.Problem, within []prover.Tolerance, most int) [][]prover.Bend {
	if spec := problem.Spec(); spec.OfTable() {
		return bendsOf(ctx, goalsOfRows(spec.Rows, len(within)), within, most)
	}
	return bendsOf(ctx, goalsOf(problem.Targets()), within, most)
}

func bendsOf(ctx context.Context, goals []goal, within []prover.Tolerance, most int) [][]prover.Bend {
	all := make([][]prover.Bend, len(goals))
	for i, g := range goals {
		_, all[i], _ = g.forced(ctx, within[i], most) // the bends found before an error count too
	}
	return all
}

// forced runs a tolerance with the benefit of the doubt, and returns the bends that even then force a knot.
func (g goal) forced(ctx context.Context, within prover.Tolerance, most int) (construct.Line, []prover.Bend, error) {
	tube, inner := construct.Tube{Source: g.source, Tolerance: within, Caution: -1}, g.target.Domain.Inner
	line, bends, err := construct.Fewest(ctx, tube, most, construct.NoneLevel)
	for i := range bends { // a tube reaches past a domain's rounded ends
		bends[i].At[0], bends[i].At[2] = max(bends[i].At[0], inner.Lo), min(bends[i].At[2], inner.Hi)
	}
	return line, bends, err
}
