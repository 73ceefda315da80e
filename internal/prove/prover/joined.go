package prover

import (
	"cmp"
	"context"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

// Joined is the line that joins the rows of a table of one input.
// Where an input repeats, the line passes midway between its least and greatest target.
type Joined struct {
	X       []float64           // distinct and rising
	Targets []interval.Interval // the span of the targets at each
}

// JoinRows joins at least one row. Each has the given width: the input, then the targets.
func JoinRows(rows []float64, width, output int) *Joined {
	pairs := make([][2]float64, len(rows)/width)
	for i := range pairs {
		pairs[i] = [2]float64{rows[i*width], rows[i*width+1+output]}
	}
	slices.SortFunc(pairs, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	j := &Joined{make([]float64, 0, len(pairs)), make([]interval.Interval, 0, len(pairs))}
	for _, pair := range pairs {
		if last := len(j.X) - 1; last >= 0 && j.X[last] == pair[0] {
			j.Targets[last] = j.Targets[last].Hull(interval.Point(pair[1]))
		} else {
			j.X, j.Targets = append(j.X, pair[0]), append(j.Targets, interval.Point(pair[1]))
		}
	}
	return j
}

// Target returns the line as a target, from its first row to its last.
func (j *Joined) Target() Target {
	ends := interval.Interval{Lo: j.X[0], Hi: j.X[len(j.X)-1]}
	return Target{Domain{ends, ends}, func() Curve { return j }}
}

// Knots implements Curve.
func (j *Joined) Knots(cell interval.Interval) []float64 { return cell.Inside(j.X) }

// Over implements Curve.
func (j *Joined) Over(cell interval.Interval) taylor.Poly {
	value, slope := j.along(cell.Lo, cell.Mid())
	return taylor.Line(cell, value, slope)
}

// At implements Curve.
func (j *Joined) At(x float64) interval.Interval {
	value, _ := j.along(x, x)
	return value
}

// along encloses, at x, the segment that runs to the right of from.
func (j *Joined) along(from, x float64) (value, slope interval.Interval) {
	next, _ := slices.BinarySearch(j.X, interval.Next(from))
	value = j.middle(next - 1)
	if next < len(j.X) {
		slope = j.middle(next).Sub(value).Div(interval.Point(j.X[next]).Shift(-j.X[next-1]))
	}
	return value.Add(slope.Mul(interval.Point(x).Shift(-j.X[next-1]))), slope
}

func (j *Joined) middle(i int) interval.Interval {
	span := j.Targets[i]
	return interval.Point(span.Hi).Shift(-span.Lo).Scale(0.5).Shift(span.Lo)
}

// Line bounds the error at the rows of a table of one input, and on the line that joins them.
func Line(ctx context.Context, net network.Net, rows []float64, tolerances []Tolerance, options Options) Result {
	results, options := make([]Result, net.Outputs()), options.braked(ctx)
	atRows := rowResults(ctx, net, rows, tolerances, options)
	for output := range results {
		if options.brake.stops(weightsOf(net) + len(rows)) {
			results[output] = Join([]Result{atRows[output], unreached([]float64{rows[0]})})
			continue
		}
		target := JoinRows(rows, 1+len(results), output).Target()
		results[output] = Join([]Result{atRows[output], OneInput(ctx, target, net, output, tolerances[output], options)})
	}
	return Join(results)
}
