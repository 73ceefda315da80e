package fixedpoint

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/search/dataflow"
)

// Trainer fits dense ReLU layers to some inputs and targets, row after row, within a tolerance for each target.
type Trainer func(ctx context.Context, inputs, targets, tolerances []float64) (*network.Chain, error)

// atRows fits a function to scattered rows in floats, and follows that in fixed point.
func atRows(ctx context.Context, job *Job, train Trainer) error {
	s, err := surveyOfRows(job)
	if err != nil {
		return err
	}
	inputs, targets, tolerances := s.sample()
	graph, degree := dataflow.Polynomial(ctx, inputs, targets, tolerances, len(s.Inputs))
	if graph != nil && s.follow(ctx, graph, fmt.Sprintf("a polynomial of degree %d", degree)) {
		return nil
	}
	net, err := train(ctx, inputs, targets, tolerances)
	if err == nil && s.follow(ctx, dataflow.OfNetwork(net), "a network of "+words.Count(net.Units(), "ReLU unit")) {
		return nil
	}
	if err != nil && fault.KindOf(err) == fault.BadInput {
		return err
	}
	spec := job.Problem.Spec()
	for row := range slices.Chunk(spec.Rows, len(s.Inputs)+len(s.plain)) {
		for i, step := range job.judge.InputSteps {
			if _, whole := step.Whole(row[i]); !whole {
				return fault.Unknown.Errorf("no integer model was found within the tolerance at every row, with %s rounded "+
					"to steps of %s", spec.Domain[i].Name, step.Text).
					Tryf("a smaller %s", option.InputStep).Tryf("a larger tolerance")
			}
		}
	}
	return job.noModel("no integer model was found within the tolerance at every row")
}

// surveyOfRows has a spot for each whole input that a row falls on.
func surveyOfRows(job *Job) (*survey, error) {
	s, rows := &survey{Job: job}, job.Problem.Rows()
	slices.SortStableFunc(rows, func(a, b prove.WholeRow) int { return slices.Compare(a.At, b.At) })
	for k, row := range rows {
		if k == 0 || !slices.Equal(row.At, rows[k-1].At) {
			s.spots = append(s.spots, spot{row.At, slices.Repeat([]window{{math.Inf(-1), math.Inf(1)}}, len(row.Targets))})
		}
		for output, target := range row.Targets {
			room, step, f := job.judge.Tolerances[output].Absolute, &job.judge.OutputSteps[output], target.Mid()
			reach := room - 0x1p-46*(math.Abs(f)+room)
			own, w := window{(f - reach) / step.Mid(), (f + reach) / step.Mid()}, &s.spots[len(s.spots)-1].windows[output]
			*w = window{max(w.low, own.low), min(w.high, own.high)}
			if own.low > math.MaxInt32 || own.high < math.MinInt32 || isEmpty(own.low, own.high) {
				return nil, fault.Unknown.Errorf("the table is %s at %s, and no 32-bit multiple of the output step, %s, "+
					"is proven to be within the tolerance of that", words.Exact(f), job.place(row.At), step.Text).
					Tryf("%s", option.OutputStep.Set(roundStep(0, room))).Tryf("a larger tolerance")
			}
			if isEmpty(w.low, w.high) {
				return nil, fault.Unknown.Errorf("several rows round to the whole input %s, and no whole output is within "+
					"the tolerance of them all", job.place(row.At)).Tryf("a smaller %s", option.InputStep).
					Tryf("a smaller %s", option.OutputStep).Tryf("a larger tolerance")
			}
		}
	}
	return s, nil
}

// sample gives the spots as a table. What keeps its tolerances, which are in steps, rounds into every window.
func (s *survey) sample() (inputs, targets, tolerances []float64) {
	const share = 0.9 // the rest is for the arithmetic
	rounding := func(w window) window { return window{math.Ceil(w.low) - 0.5, math.Floor(w.high) + 0.5} }
	rooms := slices.Repeat([]float64{math.Inf(1)}, len(s.plain))
	for _, p := range s.spots {
		for output, w := range p.windows {
			rooms[output] = min(rooms[output], (rounding(w).high-rounding(w).low)/2)
		}
	}
	for _, p := range s.spots {
		inputs = append(inputs, s.judge.Floats(p.at)...)
		for output, w := range p.windows {
			targets = append(targets, min(max(w.centre(), rounding(w).low+rooms[output]), rounding(w).high-rooms[output]))
		}
	}
	for _, room := range rooms {
		tolerances = append(tolerances, share*room)
	}
	return inputs, targets, tolerances
}

// follow writes a graph, whose outputs are in steps, with ever more bits until that is proven.
func (s *survey) follow(ctx context.Context, graph *dataflow.Graph, form string) bool {
	for _, products := range s.products() {
		c := &circuit{survey: s, graph: *graph, products: products, form: form}
		for share := 4.0; share > 0.01 && ctx.Err() == nil; share /= 2.5 {
			if program := c.build(ctx, share, 0, false); s.excess(program) <= 1 {
				if proven, _ := s.Try(program); proven {
					return true
				}
			}
		}
	}
	return false
}
