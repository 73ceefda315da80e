package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search"
	"github.com/slant-nn/slant/internal/train/descent"
	"github.com/slant-nn/slant/internal/train/mlp"
)

// within finds a network that is proven to keep the tolerance, and gives the model its claim.
func (f *fitting) within(ctx context.Context) error {
	spec, find := f.spec(), f.atRows
	if f.data.Grid {
		spec.Scope, find = model.ScopeGrid, f.onGrid
	} else if f.rows.Inputs == 1 && (f.options.Activation == nil || *f.options.Activation == network.ReLU) {
		spec.Scope, spec.Evaluation, find = model.ScopeLine, f.request.Evaluation, f.onLine
	}
	if f.options.Precision.Integer() {
		find = f.inIntegers
	}
	problem, err := prove.ReadTable(spec, f.rows.Targets)
	if err != nil {
		return err
	}
	spec = problem.Spec()
	f.Tolerance = spec.Tolerance
	if err := f.checkFloors(); err != nil {
		return err
	}
	if !slices.ContainsFunc(spec.Domain, func(r model.Range) bool { return r.Proven[0] < r.Proven[1] }) {
		return mlp.ErrSameInputs
	}
	found, err := find(ctx, problem)
	if err != nil {
		if spec.Scope != model.ScopeRows {
			f.Found = &found
		}
		return err
	}
	f.Model.Network = found.Graph()
	if f.Model, err = found.Proof.Sign(f.Model); err != nil {
		return err
	}
	found.Spec, f.Found = f.Model.Claim.Spec, &found
	return nil
}

// checkFloors refuses a tolerance that rows with the same inputs rule out.
func (f *fitting) checkFloors() error {
	for target, floor := range mlp.Floors(f.rows) {
		if floor.Error <= f.Tolerance[target] {
			continue
		}
		at := place(f.Model.Inputs, f.rows.X[floor.Row*f.rows.Inputs:][:f.rows.Inputs], words.Exact)
		return fault.Impossible.Errorf("the rows at %s differ in %q by %s, so no function has an error below %s at all of them",
			at, f.Model.Outputs[target], words.About(2*floor.Error, 6), words.About(floor.Error, 6)).
			In(option.Tolerance).Tryf("a tolerance above that, or leave it out for a least-squares fit")
	}
	return nil
}

// spec states the problem of the table's rows.
func (f *fitting) spec() prove.Spec {
	t := f.rows
	spec := prove.Spec{Scope: model.ScopeRows, Tolerance: f.request.Tolerance}
	for _, name := range f.Model.Inputs {
		spec.Domain = append(spec.Domain, model.Range{Name: name})
	}
	spec.Rows = make([]float64, 0, len(t.X)+len(t.Y))
	for row := range t.Rows() {
		spec.Rows = append(append(spec.Rows, t.X[row*t.Inputs:][:t.Inputs]...), t.Y[row*t.Targets:][:t.Targets]...)
	}
	return spec
}

// onLine finds the piecewise-linear function of fewest pieces near the line that joins the rows.
func (f *fitting) onLine(ctx context.Context, problem *prove.Problem) (search.Found, error) {
	return search.Table(ctx, problem, search.Options{
		Precision: f.options.Precision, Threads: f.options.Threads, Progress: f.request.stage,
	})
}

// inIntegers finds the integer model of fewest bytes near the line, the map or the rows.
func (f *fitting) inIntegers(ctx context.Context, problem *prove.Problem) (search.Found, error) {
	return search.Integers(ctx, problem, f.request.Steps, f.inFloats, search.Options{
		Precision: f.options.Precision, Threads: f.options.Threads, Progress: f.request.stage,
	})
}

// inFloats finds a ReLU network for an integer model to follow, at the rows as that model sees them.
func (f *fitting) inFloats(ctx context.Context, inputs, targets, tolerances []float64) (*network.Chain, error) {
	own, options := *f, *f.options
	options.Precision, options.Activation = network.Float64, new(network.ReLU)
	own.options, own.Tolerance = &options, tolerances
	own.rows = &mlp.Table{Inputs: f.rows.Inputs, Targets: f.rows.Targets, X: inputs, Y: targets}
	spec := own.spec()
	spec.Tolerance = tolerances
	problem, err := prove.ReadTable(spec, len(tolerances))
	if err != nil {
		return nil, err
	}
	found, err := own.atRows(ctx, problem)
	return found.Network, err
}

// onGrid finds one hidden layer that follows the surface through a map's rows.
func (f *fitting) onGrid(ctx context.Context, problem *prove.Problem) (search.Found, error) {
	o := f.options
	return search.Grid(ctx, problem, search.Options{
		Activation: *cmp.Or(o.Activation, new(network.ReLU)), Seed: o.Seed,
		Precision: o.Precision, Threads: o.Threads, Progress: f.request.stage,
	})
}

// atRows grows a network until it is proven at every row.
func (f *fitting) atRows(ctx context.Context, problem *prove.Problem) (found search.Found, err error) {
	// A proof takes one pass over the rows, and a network in hand deserves it even when time is up.
	try := func(net *network.Chain) prove.Finding {
		limits := prover.Options{Threads: f.options.Threads}
		found, _ := problem.Try(context.WithoutCancel(ctx), net, problem.Tolerances(), limits)
		return found // the network is dense, and fits the table
	}
	judge := func(proof prover.Result) mlp.Judgement {
		switch {
		case proof.Verdict == prover.Proved:
			return mlp.Proved
		case notFinite(proof.Bound),
			proof.Verdict == prover.RoundsTooFar && proof.Rounding > slices.Min(f.Tolerance),
			proof.Rounding > max(slices.Max(f.Tolerance), proof.Bound/4):
			return mlp.TooCoarse
		}
		return mlp.Short
	}
	search := func(rows *mlp.Table) (*network.Chain, descent.Stop, error) {
		return mlp.Within(ctx, rows, f.Tolerance, *f.options, func(net *network.Chain) mlp.Judgement {
			return judge(try(net).Results[0])
		})
	}
	net, stop, err := search(f.rows)
	if err != nil {
		return found, err
	}
	if stop == descent.Converged {
		net = f.steadied(ctx, net, search)
	}
	found.Network, found.Finding = net, try(net)
	proof := found.Results[0]
	if found.Proof != nil {
		if ctx.Err() != nil {
			found.Notes = fault.Plain("time ran short, so a smaller network may exist")
		}
		return found, nil
	}
	if notFinite(proof.Bound) {
		return found, fault.Unknown.Errorf("no finite bound could be proven for %v units in %v",
			net.Layers[0].Activation, f.options.Precision).Tryf("relu or tanh, and units nearer 1")
	}
	const larger = "a larger tolerance"
	reached := fmt.Sprintf("the best bound at the rows is %s, with %s",
		words.AtMost(proof.Bound, 3), words.Count(net.Units(), "unit"))
	switch {
	case stop == descent.Interrupted:
		return found, fault.Unknown.Errorf("interrupted; %s", reached).Because(ctx.Err())
	case stop == descent.Timeout:
		return found, fault.Unknown.Errorf("time ran out; %s", reached).Because(ctx.Err()).
			Tryf("a longer %s", option.Deadline).Tryf(larger)
	case proof.Verdict == prover.RoundsTooFar || judge(proof) == mlp.TooCoarse:
		return found, fault.Unknown.Errorf("rounding in %v may take the error past the tolerance; %s",
			f.options.Precision, reached).Tryf(larger)
	}
	return found, fault.Unknown.Errorf("the search reached its limit of work; %s", reached).
		Tryf(larger + ", or leave it out if the rows are noisy")
}

// steadied searches again while a proven network swings between the rows, each time with more guides
// on the lines that join them. It returns the first that does not, or else the network that it was given.
func (f *fitting) steadied(ctx context.Context, net *network.Chain,
	search func(*mlp.Table) (*network.Chain, descent.Stop, error),
) *network.Chain {
	const rounds, mostSwings = 4, 30
	guided := *f.rows
	guided.X, guided.Y = slices.Clip(guided.X), slices.Clip(guided.Y)
	for round, latest := 0, net; ctx.Err() == nil; round++ {
		swings := mlp.Swings(ctx, latest, f.rows, f.Tolerance)
		if swings == nil && ctx.Err() == nil {
			return latest
		}
		if round == rounds || len(swings) > mostSwings { // so many mean that the network follows noise
			break
		}
		for _, swing := range swings {
			guided.X, guided.Y = append(guided.X, swing.Line.X...), append(guided.Y, swing.Line.Y...)
		}
		guided.Guides = guided.Rows() - f.rows.Rows()
		var stop descent.Stop
		if latest, stop, _ = search(&guided); stop != descent.Converged {
			break
		}
	}
	return net
}
