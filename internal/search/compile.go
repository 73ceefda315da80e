package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/format"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search/construct"
)

// The methods.
const (
	methodAuto    = "auto"
	methodUniform = "uniform"
	methodTheorem = "theorem"
)

// defaultTolerance is what a request for neither a tolerance nor a size gets.
const defaultTolerance = 1e-3

// Request says, in the user's words, what kind of network to look for. Whatever is empty takes its default.
type Request struct {
	Units, Pieces                        int
	Activation, Method, Depth, Precision string
	Steps                                Steps
	Seed                                 uint64
	Threads                              int
	Progress                             func(stage string, share float64)
	LP                                   *format.Options // of the file to aim at, or nil
	Watch                                func(Found)     // is given what is proven on the way; may be nil
}

// Found is the result of a search. With an error it holds what was reached, and no Proof.
type Found struct {
	prove.Finding
	Network      *network.Chain // may be nil with an error
	Program      *network.Graph // of an integer model, in place of Network
	Precision    network.Precision
	Pieces       int
	Floor        float64
	Construction *Construction
}

// Compile builds a network for a problem of formulas, and has it proven.
func Compile(ctx context.Context, spec prove.Spec, request Request) (Found, error) {
	options, err := request.read(&spec)
	if err != nil {
		return Found{}, err
	}
	problem, err := prove.Read(ctx, spec)
	if err != nil && options.Precision.Integer() && spec.Where != nil {
		problem, err = prove.Read(ctx, withoutEdges(spec, request.Steps))
	}
	if err != nil {
		return Found{Finding: prove.Unread(err), Precision: options.Precision}, err
	}
	if options.Precision.Integer() {
		return Integers(ctx, problem, request.Steps, nil, options)
	}
	options.state(problem)
	geometry := problem.Geometry()
	if err := cmp.Or(request.checkApplies(geometry, &options), request.checkShape(geometry, &options)); err != nil {
		return Found{}, err
	}
	if options.forEpigraph() {
		if err := options.findCurvatures(geometry); err != nil {
			return Found{}, err
		}
	}
	var outcome *Outcome
	switch err = FindJump(ctx, geometry, &options); {
	case err != nil:
	case spec.HasShape():
		outcome, err = shaped(ctx, geometry, options)
	case request.Method == methodUniform:
		outcome, err = Uniform(ctx, geometry.Targets(), options)
	case request.Method == methodTheorem:
		outcome, err = Theorem(ctx, geometry, options)
	case options.forEpigraph():
		outcome, err = convexNetwork(ctx, geometry, Depth(request.Depth), options)
		if worded := explainConvex(err, Depth(request.Depth)); worded != nil {
			return Found{Finding: problem.Unproven(), Precision: options.Precision}, worded
		}
	case options.LP != nil:
		outcome, err = fewestBinaries(ctx, geometry, Depth(request.Depth), options)
	default:
		if request.Watch != nil {
			options.watch = func(sofar *Outcome) {
				if found, err := options.conclude(ctx, sofar, nil); err == nil {
					request.Watch(found)
				}
			}
		}
		outcome, err = AtDepth(ctx, geometry, Depth(request.Depth), options)
	}
	return options.conclude(ctx, outcome, err)
}

// state makes the options those of the user's problem.
func (o *Options) state(problem *prove.Problem) {
	spec, tolerances := problem.Spec(), problem.Tolerances()
	o.stated, o.Side, o.Lookup = problem, tolerances[0].Side, spec.Evaluation == model.ByLookup
	if spec.HasTolerance() {
		o.Tolerances = tolerances
	}
}

// conclude gives the end of a search for the user's problem its words.
func (o *Options) conclude(ctx context.Context, outcome *Outcome, err error) (Found, error) {
	found := Found{Finding: o.stated.Unproven(), Precision: o.Precision}
	found.Spec.Evaluation = ""
	switch {
	case err != nil:
		x := explainer{Problem: o.stated.Geometry(), options: o, place: o.stated.Place, subject: "formula"}
		if found.Spec.OfTable() {
			x.subject = "table"
		}
		if outcome, err = x.explain(ctx, err); outcome == nil {
			return found, err
		}
	case outcome.Proof == nil:
		return found, fault.Unknown.Errorf("the network found could not be proven")
	default:
		found.Proof = outcome.Proof.WithPieces(outcome.Pieces, outcome.Bends, o.Threads)
		found.Construction = outcome.Construction
		if outcome.Hurried {
			found.Notes = append(found.Notes,
				fault.Textf("time ran short, so a smaller or more accurate network may exist"))
		}
	}
	found.Network, found.Results, found.Floor = outcome.Network, outcome.Results, outcome.Floor
	return found, err
}

// Sample runs the usual search on a function's values in place of enclosures, and so has no Proof.
func Sample(ctx context.Context, spec prove.Spec, f func(inputs []float64) float64, request Request) (Found, error) {
	if len(spec.Formulas) > 0 {
		return Found{}, errors.New("a target has formulas or a Func, not both")
	}
	if spec.HasShape() {
		return Found{}, errors.New("a Go function can only be sampled, so no shape can be proven of it: give a formula")
	}
	spec.Formulas = []string{"0"}
	options, err := request.read(&spec)
	if err != nil {
		return Found{}, err
	}
	if options.Precision.Integer() {
		return Found{}, errors.New("a Go function can only be sampled, and an integer model must be proven: give a formula")
	}
	if len(spec.Domain) > 1 || spec.Where != nil || spec.Norm != 0 || spec.Weight != "" ||
		options.Activation != network.ReLU || request.Method == methodTheorem {
		return Found{}, errors.New("a Func is approximated by a piecewise-linear function: " +
			"it takes one input, relu, the max norm and no condition")
	}
	problem, err := prove.Read(ctx, spec)
	if err != nil {
		return Found{}, err
	}
	options.state(problem)
	options.stated, options.Threads = nil, 1
	box, find, row := problem.Geometry().Box, Optimal, make([]float64, 1)
	if request.Method == methodUniform {
		find = Uniform
	}
	sampled := construct.NewSampled(box[0].Inner, func(x float64) float64 {
		row[0] = x
		return f(row)
	})
	domain := prover.Domain{Outer: box[0].Inner, Inner: box[0].Inner}
	outcome, err := find(ctx, []prover.Target{{Domain: domain, NewCurve: func() prover.Curve { return sampled }}}, options)
	if x, value, found := sampled.NotFinite(); found {
		return Found{}, fmt.Errorf("the function gives %v at %s", value, problem.Place(x))
	}
	if err != nil {
		x := explainer{Problem: &prover.Problem{Box: box}, options: &options, place: problem.Place, subject: "function"}
		_, err = x.explain(ctx, err)
		return Found{}, err
	}
	found := Found{Network: outcome.Network, Pieces: outcome.Pieces}
	found.Spec.Domain, found.Results = spec.Domain, []prover.Result{{Worst: outcome.Results[0].Worst}}
	found.Notes = fault.Plain("the error is sampled, not proven: a Go function can hide a spike between samples")
	return found, nil
}

// read checks a request, and gives both it and the problem their defaults.
func (r *Request) read(spec *prove.Spec) (o Options, err error) {
	o = Options{Units: r.Units, Pieces: r.Pieces, Seed: r.Seed, Threads: r.Threads, Progress: r.Progress, LP: r.LP}
	if r.LP != nil {
		if err := format.Program().Check(*r.LP); err != nil {
			return o, err
		}
	}
	r.Method, r.Depth = cmp.Or(r.Method, methodAuto), cmp.Or(r.Depth, string(AutoDepth))
	if o.Precision, err = network.ParsePrecision(cmp.Or(r.Precision, "float64")); err != nil {
		return o, fault.Errorf("%w", err).In(option.Precision)
	}
	if o.Activation, err = network.ParseActivation(cmp.Or(r.Activation, "relu")); err != nil {
		return o, fault.Errorf("%w", err).In(option.Activation)
	}
	switch err := r.checkIntegers(&o); {
	case err != nil:
		return o, err
	case !slices.Contains([]Depth{AutoDepth, OneLayer, AnyDepth}, Depth(r.Depth)):
		return o, fault.Errorf("unknown depth %q: use 1, any or auto", r.Depth).In(option.Depth)
	case !slices.Contains([]string{methodAuto, methodUniform, methodTheorem}, r.Method):
		return o, fault.Errorf("unknown method %q: use auto, uniform or theorem", r.Method).In(option.Method)
	case r.Method == methodUniform && spec.Side != "":
		return o, fault.Errorf("the uniform method passes through the function's values, so it cannot keep to one side").
			In(option.Side)
	case r.Units == 0 && r.Pieces == 0:
		if !spec.HasTolerance() {
			spec.Tolerance = []float64{defaultTolerance}
		}
		return o, nil
	case spec.HasTolerance() || r.Units != 0 && r.Pieces != 0:
		return o, fault.Errorf("give just one of a tolerance (for the fewest units), units or pieces " +
			"(for the least error)").In(option.Units)
	}
	printed, _ := prove.Printed(*spec) // reading the problem will report a fault
	return o, r.checkSize(max(len(printed.Formulas), 1))
}

func (r *Request) checkSize(outputs int) error {
	size, noun, name, least, most := r.Units+r.Pieces, "unit", option.Units, outputs, network.MaxUnits
	if r.Pieces != 0 {
		noun, name = "piece", option.Pieces
	}
	if r.Method == methodUniform && r.Pieces != 0 {
		least, most = 1, UniformParts(network.MaxUnits, outputs)
	} else if r.Method == methodUniform {
		least *= 3
	}
	if size < least || size > most {
		return fault.Errorf("%d %ss is out of range: this takes from %d to %s", size, noun, least,
			words.Count(most, noun)).In(name)
	}
	return nil
}

// checkApplies refuses the options that are for another kind of network.
func (r *Request) checkApplies(p *prover.Problem, o *Options) error {
	relu := o.Activation == network.ReLU
	stairs := r.Method == methodUniform && isRiser(o.Activation)
	switch piecewise := len(p.Box) == 1 && p.Where == nil && (relu || stairs); {
	case r.Method == methodUniform && (!piecewise || p.Norm != 0):
		return fault.Errorf("the uniform method builds slant steps of relu, or a staircase of step or sigmoid: " +
			"it takes one input, the max norm and no condition").In(option.Method)
	case r.Pieces != 0 && (!piecewise || r.Method == methodTheorem):
		return fault.Errorf("only a piecewise-linear function (one input, relu, no condition) has " +
			"pieces: give units instead").In(option.Pieces)
	case len(p.Box) > prover.MaxBoxInputs &&
		(Depth(r.Depth) == OneLayer || r.Method == methodTheorem || !relu || p.Norm != 0):
		return fault.Errorf("there are %d inputs, and past %d only a deep relu network in the max norm can be proven",
			len(p.Box), prover.MaxBoxInputs).In(option.Domain)
	}
	return nil
}

// Table returns the piecewise-linear network of fewest pieces that keeps a table's tolerances at its rows and on
// the line that joins them. The rows hold at least two different values of the one input.
func Table(ctx context.Context, problem *prove.Problem, options Options) (Found, error) {
	spec := problem.Spec()
	options.state(problem)
	for i, tolerance := range options.Tolerances {
		for _, span := range prover.JoinRows(spec.Rows, 1+len(spec.Tolerance), i).Targets {
			if floor := span.Hi/2 - span.Lo/2; floor > tolerance.Absolute {
				return Found{}, fault.Unknown.Errorf("rows with the same input set a floor of %s, which leaves "+
					"no room for rounding", words.About(floor, 6)).Tryf("a larger tolerance")
			}
		}
	}
	outcome, err := optimal(ctx, goalsOfRows(spec.Rows, len(spec.Tolerance)), &options)
	return options.conclude(ctx, outcome, err)
}

func goalsOfRows(rows []float64, targets int) []goal {
	goals := make([]goal, targets)
	for i := range goals {
		joined := prover.JoinRows(rows, 1+targets, i)
		goals[i] = goal{target: joined.Target(), source: construct.FromRows(joined)}
	}
	return goals
}
