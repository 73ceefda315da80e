package fixedpoint

import (
	"context"
	"math"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/prove/lattice"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search/dataflow"
)

// Job is one search for a program. It is for one goroutine.
type Job struct {
	Problem *prove.Lattice
	Inputs  []integer.Input
	Wide    bool

	// Try has a program proven, and keeps the cheapest that is. Without a counterexample it overflows, or time is up.
	Try func(*integer.Program) (proven bool, counterexample []int64)

	judge     *lattice.Judge
	plain     []*formula.Plain // for each output, or nil where floats could take many jumps the wrong way
	row       []float64
	pins      []pin
	sign      int64
	triesEach bool        // the prover does, as there are few enough inputs
	failures  [][][]int64 // of the last Try, for each output
	notes     []fault.Text
	price     float64 // of the cheapest proven program, or 0
}

// pin is a point at which each output is given.
type pin struct {
	at     []int64
	values []float64
}

// Found is the end of a search.
type Found struct {
	prove.Finding
	Network *network.Graph // nil with an error
}

// Search returns the cheapest proven program that it finds for a problem with a tolerance.
func Search(
	ctx context.Context, problem *prove.Lattice, precision network.Precision, train Trainer, options prover.Options,
) (Found, error) {
	found, job := Found{Finding: problem.Unproven()}, newJob(problem, precision)
	var last error
	job.Try = func(program *integer.Program) (bool, []int64) {
		net := network.OfProgram(precision, program)
		finding, failures, err := problem.TryProgram(ctx, net, options)
		job.failures, last = failures, err
		if err == nil && (found.Network == nil || Price(program) < job.price) {
			found, job.price = Found{finding, net}, Price(program)
		}
		for _, points := range failures {
			if len(points) > 0 {
				return false, points[0]
			}
		}
		return err == nil, nil
	}
	err := job.search(ctx, train)
	switch {
	case found.Network != nil:
		if found.Notes = append(found.Notes, job.notes...); ctx.Err() != nil {
			found.Notes = append(found.Notes, fault.Textf("time ran short, so a smaller model may exist"))
		}
		return found, nil
	case ctx.Err() != nil:
		return found, prove.Stopped(ctx, "searching", "")
	case err == nil, last != nil && fault.KindOf(last) == fault.BadInput:
		return found, fault.Errorf("no integer model could be proven: %w", last)
	}
	return found, err
}

func (j *Job) search(ctx context.Context, train Trainer) error {
	if j.Problem.Spec().Scope == model.ScopeRows {
		return atRows(ctx, j, train)
	}
	if err := j.ruleOut(); err != nil {
		return err
	}
	if len(j.Inputs) > 1 {
		return several(ctx, j)
	}
	// Pieces in 32 bits are right to only 16, so a long straight line is better left to arithmetic.
	if graph := dataflow.Of(j.Problem.Geometry().Formulas, make([]bool, 1), false); graph != nil &&
		len(graph.Nodes) == 1 && len(graph.Outputs) > 0 {
		s := newSurvey(j)
		if c := newCircuit(s, inTerms, false); c != nil {
			s.blurred = !j.triesEach
			s.tighten(ctx, c, mostBytes)
		}
		if j.price > 0 && !j.triesEach {
			return nil
		}
	}
	return oneInput(ctx, j)
}

func newJob(problem *prove.Lattice, precision network.Precision) *Job {
	j := &Job{Problem: problem, Wide: precision == network.Int64, judge: problem.Judge(), sign: int64(problem.Shape().Sign)}
	for i, side := range j.judge.Box {
		j.Inputs = append(j.Inputs, integer.Input{Range: side, Step: j.judge.InputSteps[i].Text})
	}
	j.plain, j.row = make([]*formula.Plain, len(j.judge.OutputSteps)), make([]float64, len(j.Inputs)+1)
	j.triesEach = j.judge.Box.Points() <= lattice.MostTried
	for i, f := range problem.Geometry().Formulas {
		if f.Continuous() || !j.triesEach {
			j.plain[i] = f.Plain()
		}
	}
	for _, at := range problem.Through() {
		p := pin{at: at}
		for output := range j.plain {
			low, high := j.Exactly(output, at)
			nearest := math.Round(j.judge.Value(output, at).Mid() / j.judge.OutputSteps[output].Mid())
			p.values = append(p.values, min(max(nearest, low), high))
		}
		j.pins = append(j.pins, p)
	}
	return j
}

// Outputs gives values the problem's steps.
func (j *Job) Outputs(values ...integer.Value) []integer.Output {
	outputs := make([]integer.Output, len(values))
	for i, value := range values {
		outputs[i] = integer.Output{Value: value, Step: j.judge.OutputSteps[i].Text}
	}
	return outputs
}
