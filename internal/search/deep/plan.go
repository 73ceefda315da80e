// Package deep compiles the graph of some formulas, step by step, into a deep ReLU network and the
// certificate that proves it by parts. Nothing here is trusted.
package deep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/parallel"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search/construct"
)

// LineFinder returns a float64 network of a piecewise-linear function for a target, with a bound on its error:
// that of the fewest pieces within a tolerance or, if that is 0, roughly the best of so many pieces.
type LineFinder func(
	ctx context.Context, target prover.Target, tolerance float64, pieces int,
) (*network.Chain, float64, error)

// Stuck names a subexpression that no part could be made for.
type Stuck struct {
	Of    string
	Cause error // nil if intervals cannot bound it, or show it to be defined
}

func (s *Stuck) Error() string {
	if s.Cause != nil {
		reason := "it jumps, or rounds by more than its share of the tolerance"
		if _, tooMany := errors.AsType[*construct.TooMany](s.Cause); tooMany {
			reason = "that takes too many units"
		}
		return fmt.Sprintf("no piecewise-linear function follows the part %s closely enough, since %s", s.Of, reason)
	}
	return fmt.Sprintf("a deep network needs the parts of %s defined and bounded on the whole box, whatever the "+
		"conditions, and intervals do not show that; try a smaller box, or a form of the formula in which each "+
		"input appears less often", s.Of)
}

// Is finds a context's error in the cause.
// There is no Unwrap, since the places in other causes are not those of the inputs.
func (s *Stuck) Is(target error) bool { return errors.Is(s.Cause, target) }

// Planner holds what is known of a graph on a box, whatever the tolerance.
type Planner struct {
	MostUnits int // Plan gives up on a line that would take more

	graph   *formula.Graph
	box     []interval.Interval
	fine    bool
	splits  []int
	values  [][]interval.Interval // on each cell
	steps   []step
	find    LineFinder
	threads int
}

// step is one step of the graph, with its latest design.
type step struct {
	*formula.GraphStep
	ranges []interval.Interval // of its arguments
	target prover.Target

	// A sawtooth of m layers has an error of toothError/4^m, and a line of n pieces about lineError/n².
	// Each is 0 where that design does not apply. With neither, the function is itself a piecewise-linear function.
	toothError, lineError float64
	binaries              bool // a design costs those of an LP file, not its units

	part      model.Part
	blueprint *prover.Blueprint
	line      *piecewise.Line
	error     float64
}

// NewPlanner studies a problem on its whole box. Its error is a *formula.NoGraph, a *Stuck or the context's.
func NewPlanner(ctx context.Context, problem *prover.Problem, fine bool, find LineFinder, threads int) (*Planner, error) {
	p, err := newPlanner(ctx, problem, formula.Style{Fine: fine, Balanced: true}, find, threads)
	// The grouping as written may have narrower ranges.
	if _, stuck := errors.AsType[*Stuck](err); stuck && p.graph.Balanced {
		return newPlanner(ctx, problem, formula.Style{Fine: fine}, find, threads)
	}
	return p, err
}

func newPlanner(
	ctx context.Context, problem *prover.Problem, style formula.Style, find LineFinder, threads int,
) (*Planner, error) {
	graph, err := formula.Decompose(problem.Formulas, style, problem.Outer()...)
	if err != nil {
		return nil, err
	}
	p := &Planner{MostUnits: network.MaxUnits, graph: graph, fine: style.Fine, box: problem.Outer(),
		steps: make([]step, len(graph.Steps)), find: find, threads: parallel.Threads(threads)}
	ranger := prover.NewRanger(graph)
	cells, splits := split(ctx, graph, ranger, p.box)
	for _, cell := range cells {
		p.values = append(p.values, ranger.Values(cell))
	}
	p.splits = splits
	return p, cmp.Or(p.each(func(k int) error { return p.study(ctx, k) }), ctx.Err())
}

// HasFinerSteps reports whether a fine decomposition of a problem has more steps.
func HasFinerSteps(problem *prover.Problem) bool {
	coarse, coarseErr := formula.Decompose(problem.Formulas, formula.Style{}, problem.Outer()...)
	fine, fineErr := formula.Decompose(problem.Formulas, formula.Style{Fine: true}, problem.Outer()...)
	return coarseErr == nil && fineErr == nil && len(fine.Steps) > len(coarse.Steps)
}

func (p *Planner) each(do func(k int) error) error {
	failures := make([]error, len(p.steps))
	parallel.For(p.threads, len(p.steps), func(_, k int) { failures[k] = do(k) })
	return cmp.Or(failures...)
}

func (p *Planner) rangeOf(form formula.Form) interval.Interval {
	span := prover.RangeOf(form, p.values[0])
	for _, values := range p.values[1:] {
		span = span.Hull(prover.RangeOf(form, values))
	}
	return span
}

// Ranges encloses the outputs.
func (p *Planner) Ranges() (ranges []interval.Interval) {
	for _, output := range p.graph.Outputs {
		ranges = append(ranges, p.rangeOf(output))
	}
	return ranges
}

// study finds what each design of a step would cost.
func (p *Planner) study(ctx context.Context, k int) error {
	const pilotPieces = 32
	s := &p.steps[k]
	s.GraphStep = &p.graph.Steps[k]
	for _, argument := range s.Arguments {
		s.ranges = append(s.ranges, p.rangeOf(argument))
	}
	if s.Function != nil && s.ranges[0].Bounded() {
		domain, err := prover.Define(ctx, s.Function, prover.Domain{Outer: s.ranges[0], Inner: s.ranges[0]})
		if err != nil {
			return cmp.Or(ctx.Err(), error(&Stuck{Of: s.Of}))
		}
		s.target = prover.FormulaTarget(s.Function, domain)
	}
	if s.Function == nil || prover.IsQuadratic(s.Function) || !s.ranges[0].Bounded() {
		s.part = model.Part{First: make([]int, 1)}
		if s.setSlack([]float64{0, 0}) != nil {
			return &Stuck{Of: s.Of}
		}
		s.toothError = max(s.bend()/2, 0x1p-1000)
		if s.Function != nil && !s.ranges[0].IsPoint() && s.toothError > 0x1p-500 {
			s.lineError = s.toothError
		}
		return nil
	}
	if err := p.findLine(ctx, s, 0, pilotPieces); err != nil {
		return err
	}
	size := p.rangeOf(formula.Form{Terms: []formula.Term{{Value: p.graph.Inputs + k, Factor: interval.Point(1)}}}).Mag()
	if s.error > 1e-12*size {
		s.lineError = s.error * pilotPieces * pilotPieces
		return nil
	}
	return p.findLine(ctx, s, max(1e-10*size, 0x1p-800), 0)
}

func (s *step) bend() (sum float64) {
	for _, tooth := range s.blueprint.Teeth {
		sum += tooth.Bend.Mag()
	}
	return sum
}

// setSlack completes the part, given how far each argument may be off.
func (s *step) setSlack(slack []float64) (err error) {
	s.part.Of, s.part.Arguments = s.Of, nil
	for i, span := range s.ranges {
		if s.Function == nil { // a product divides by the reach of each argument, which magnifies its rounding
			slack[i] = max(slack[i], 1e-4*span.Mag()-span.Width())
		}
		s.part.Arguments = append(s.part.Arguments, span.Lo, span.Hi, slack[i])
	}
	if s.blueprint, err = prover.BlueprintOf(s.GraphStep, &s.part); err == nil && s.blueprint.Teeth != nil {
		s.error = math.Ldexp(s.bend()/2, -2*len(s.part.First))
	}
	return err
}

func (p *Planner) findLine(ctx context.Context, s *step, tolerance float64, pieces int) error {
	start := s.ranges[0].Lo
	var bound float64
	net := &network.Chain{Layers: []network.Layer{network.NewDense(1, 1, network.Identity)}}
	if s.ranges[0].IsPoint() {
		net.Layers[0].Bias[0], bound = s.target.NewCurve().At(start).Ball()
	} else {
		var err error
		if net, bound, err = p.find(ctx, s.target, tolerance, pieces); err != nil {
			return &Stuck{s.Of, err}
		}
	}
	if len(net.Layers) == 1 { // a part needs a unit, even for a straight line
		hidden, last := network.NewDense(1, 1, network.ReLU), net.Layers[0]
		hidden.Weights[0], hidden.Bias[0], last.Bias = 1, -start, []float64{math.FMA(last.Weights[0], start, last.Bias[0])}
		net = &network.Chain{Layers: []network.Layer{hidden, last}}
	}
	hidden, last := net.Layers[0], net.Layers[1]
	s.part = model.Part{First: make([]int, 1), Slopes: hidden.Weights, Biases: hidden.Bias, Weights: last.Weights,
		Constant: last.Bias[0]}
	line, ok := piecewise.Of(net, 0)
	if s.line, s.error = line, bound; !ok {
		return &Stuck{Of: s.Of}
	}
	return s.setSlack([]float64{0})
}

// Plan designs every part so that each output's error, rounding apart, is just within its allowance.
// Stray is the share of an argument's size by which rounding may move it.
func (p *Planner) Plan(ctx context.Context, allowed []float64, stray float64) error {
	const maxRounds, nearEnough = 8, 0.96
	var (
		best           []step
		fewest         int
		budget         = 1.0
		within, beyond = 0.0, math.Inf(1) // the largest budget that kept the allowances, and the least that did not
	)
	for round := 0; round < maxRounds || best == nil && round < 4*maxRounds; round++ {
		ratio, err := p.design(ctx, allowed, budget, stray)
		if err != nil && best == nil {
			return err
		}
		if err != nil || ratio > 1 {
			beyond = budget
		} else if within = budget; best == nil || p.cost() < fewest {
			best, fewest = slices.Clone(p.steps), p.cost()
		}
		if ratio <= 1 && ratio > nearEnough || beyond < within/nearEnough || ctx.Err() != nil {
			break
		}
		if budget *= min(max(0.985/ratio, 1.0/16), 8); err != nil || within > 0 && !(within < budget && budget < beyond) {
			budget = math.Sqrt(within * min(beyond, 64*within))
		}
	}
	if best == nil {
		return cmp.Or(ctx.Err(), error(&Stuck{Of: p.steps[len(p.steps)-1].Of}))
	}
	p.steps = best
	return nil
}

// CountBinaries aims plans at the fewest binaries of an LP file. A tooth takes one, and a carried value none.
func (p *Planner) CountBinaries() {
	for k := range p.steps {
		p.steps[k].binaries = true
	}
}

// OnlyLines leaves sawteeth to products, since their weights hide that a square is convex.
func (p *Planner) OnlyLines() {
	for k := range p.steps {
		if p.steps[k].lineError > 0 {
			p.steps[k].toothError = 0
		}
	}
}

func (p *Planner) cost() (cost int) {
	for k := range p.steps {
		if s := &p.steps[k]; s.binaries && s.line == nil {
			cost += len(s.part.First) * len(s.Arguments)
		} else {
			cost += s.part.Units()
		}
	}
	return cost
}

// design shares out a budget, finds the lines, and returns the worst share of an allowance that they use.
func (p *Planner) design(ctx context.Context, allowed []float64, budget, stray float64) (float64, error) {
	choices := share(p.steps, p.sensitivities(allowed), budget)
	err := p.each(func(k int) error {
		switch s, choice := &p.steps[k], choices[k]; {
		case choice.layers > 0:
			s.part, s.line = model.Part{First: make([]int, choice.layers)}, nil
			return s.setSlack([]float64{0, 0})
		case choice.units > float64(p.MostUnits):
			return &Stuck{s.Of, &construct.TooMany{Estimate: choice.units}}
		case s.lineError > 0:
			return p.findLine(ctx, s, choice.error, 0)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return p.forward(allowed, stray)
}
