package prover

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/parallel"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

// Rows bounds the error at the rows of a table alone, of which there is at least one.
// Each row is the network's inputs, then its targets. There is a tolerance for each output, which may be zero.
func Rows(ctx context.Context, net network.Net, rows []float64, tolerances []Tolerance, options Options) Result {
	return Join(rowResults(ctx, net, rows, tolerances, options))
}

func rowResults(ctx context.Context, net network.Net, rows []float64, tolerances []Tolerance, options Options) []Result {
	const rowsPerTask = 256
	inputs, width := net.Inputs(), net.Inputs()+net.Outputs()
	options = options.braked(ctx)
	count, threads := len(rows)/width, threadsFor(net, taylor.NewSpace(0, 2), options)
	newEvaluator, evaluators := rowEvaluatorsOf(net, options), make([]rowEvaluator, threads)
	learnt := make([][]findings, (count+rowsPerTask-1)/rowsPerTask)
	parallel.For(threads, len(learnt), func(thread, task int) {
		if evaluators[thread] == nil {
			evaluators[thread] = newEvaluator()
		}
		learnt[task] = make([]findings, net.Outputs())
		for row := task * rowsPerTask; row < min((task+1)*rowsPerTask, count); row++ {
			if ctx.Err() != nil {
				for output := range learnt[task] {
					learnt[task][output].merge(&findings{bound: math.Inf(1), verdict: OutOfTime})
				}
				return
			}
			evaluators[thread](rows[row*width:][:inputs], func(output int, value interval.Interval, rounding float64) {
				if options.brake.stopped() {
					learnt[task][output].merge(&findings{bound: math.Inf(1), verdict: OutOfTime})
					return
				}
				learnt[task][output].addRow(row, value, rounding, rows[row*width+inputs+output], tolerances[output])
			})
		}
	})
	results := make([]Result, net.Outputs())
	for output := range results {
		var all findings
		for _, task := range learnt {
			all.merge(&task[output])
		}
		r := all.result(nil)
		r.Worst.At = slices.Clone(rows[int(all.worst.at)*width:][:inputs])
		r.Trouble.At = slices.Clone(rows[int(all.trouble.at)*width:][:inputs])
		results[output] = r
	}
	return results
}

// addRow records a row under its number, in place of a point.
func (f *findings) addRow(row int, value interval.Interval, rounding, target float64, tolerance Tolerance) {
	wanted := interval.Point(target)
	difference := value.Sub(wanted)
	computed := difference.Add(interval.Around(0, rounding))
	found := point{at: float64(row), error: difference.Mig(), excess: tolerance.excessAt(difference, wanted)}
	f.merge(&findings{bound: computed.Mag(), approximation: difference.Mag(), worst: found})
	switch {
	case tolerance.Given() && found.excess > 0:
		f.note(Refuted, found)
	case !tolerance.admits(computed, wanted.Abs()):
		f.note(RoundsTooFar, found)
	}
}

// rowEvaluator reports each output at a point: an enclosure, and how far rounding can take the result from it.
type rowEvaluator func(x []float64, report func(output int, value interval.Interval, rounding float64))

func rowEvaluatorsOf(net network.Net, options Options) func() rowEvaluator {
	const lineWork = 256 // for each unit
	var makers []func() approximant
	if net.Inputs() == 1 && len(net.Graph().Nodes) == 2 && isPiecewiseLinear(net) { // lines and staircases need no pass
		for output := range net.Outputs() {
			if options.brake.stops(lineWork * widthOf(net)) {
				return func() rowEvaluator { return nil } // time is up, so no row is evaluated
			}
			makers = append(makers, approximantsOf(net, output, options))
		}
	}
	return func() rowEvaluator {
		if makers == nil {
			return newPass(net, everyOutput, taylor.NewSpace(0, 2), options).evaluateRow
		}
		outputs := make([]approximant, len(makers))
		for i, maker := range makers {
			outputs[i] = maker()
		}
		return func(x []float64, report func(int, interval.Interval, float64)) {
			for i, output := range outputs {
				value := output.Over(interval.Point(x[0]))
				report(i, value.At(x[0]), output.Rounding(value.Cell))
			}
		}
	}
}

func (p *pass) evaluateRow(x []float64, report func(int, interval.Interval, float64)) {
	for i, output := range p.run(true, interval.AppendPoints(nil, x)...) {
		report(i, output.Range, output.drift)
	}
}
