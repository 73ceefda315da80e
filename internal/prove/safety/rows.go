package safety

import (
	"context"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/property"
	"github.com/slant-nn/slant/internal/prove/linear"
)

// byRows gives a task to the linear bounds. It reports false if they do not take it, or the network.
func (v *Verifier) byRows(ctx context.Context, job task) (end ending, took bool) {
	const briefBoxes, maxNumbers = 3000, 1 << 24
	numbers := 0
	unfit := func(c *Condition) bool {
		numbers += v.outputs + v.inputs
		return c.Formula != nil || numbers > maxNumbers
	}
	if len(job.regions) == 0 {
		return ending{excluded: true, share: 1}, true
	}
	if job.found.Overflows || anyCondition(job.regions, unfit) || v.linear() == nil {
		return end, false
	}
	cases := make([]linear.Case, len(job.regions))
	for i := range job.regions {
		if cases[i], took = v.caseOf(&job.regions[i]); !took {
			return end, false
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	result := v.linear().Decide(ctx, cases, linear.Options{
		Threads: v.Threads, Confirm: job.ends,
		Progress: func(share float64, boxes int) {
			if job.progress != nil {
				job.progress(share)
			}
			if job.brief && boxes > briefBoxes {
				stop()
			}
		},
	})
	return ending{result.Excluded, result.Share, result.Rough, result.Stuck}, true
}

// caseOf writes a region in exact floats. Each row is at most its condition, so it holds wherever that does.
func (v *Verifier) caseOf(r *Region) (c linear.Case, finite bool) {
	c.Box, finite = r.outer(), true
	var spans []interval.Interval // worked out if a factor is no float
	for _, all := range r.Cases {
		rows := make([]linear.Row, len(all))
		for i, condition := range all {
			constant := condition.Constant
			dense := func(terms []property.Term, first, count int) (factors []float64) {
				if len(terms) > 0 {
					factors = make([]float64, count)
				}
				for _, term := range terms {
					if factors[term.Index] = term.Factor.Mid(); term.Factor.IsPoint() {
						continue
					}
					if g := v.rounded(); spans == nil {
						g.enter(c.Box)
						spans = g.spans
					}
					constant = constant.Add(term.Factor.Shift(-term.Factor.Mid()).Mul(spans[first+term.Index]))
				}
				return factors
			}
			rows[i].Inputs, rows[i].Outputs = dense(condition.Inputs, 0, v.inputs), dense(condition.Outputs, v.inputs, v.outputs)
			rows[i].Constant, rows[i].Strict, finite = constant.Lo, condition.Strict, finite && constant.Bounded()
		}
		c.Clauses = append(c.Clauses, rows)
	}
	return c, finite
}
