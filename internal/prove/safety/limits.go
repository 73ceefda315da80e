package safety

import (
	"slices"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

// limitsOf encloses the outputs as any runtime computes them, short of overflow, by their last minima and maxima.
// Those do not round, so a clipped output keeps its limit exactly.
func limitsOf(net *network.Graph) []interval.Interval {
	values := [][]interval.Interval{slices.Repeat([]interval.Interval{interval.Entire()}, net.Inputs())}
	for i, node := range net.Nodes {
		y := slices.Repeat([]interval.Interval{interval.Entire()}, net.Width(network.Value(i+1)))
		switch x := network.Read(node, values); o := node.Operator.(type) {
		case *network.Layer:
			y = slices.Repeat([]interval.Interval{clipOf(o.Activation, net.Precision)}, len(y))
		case *network.Gather:
			for k := range y {
				if operand, place := o.Source(k); operand < len(x) {
					y[k] = x[operand][place]
				} else {
					y[k] = flushed(interval.Point(o.Constants[place]), net.Precision)
				}
			}
		case *network.Combine:
			for k := range y {
				if o.Operation == network.Minimum {
					y[k] = x[0][k].Min(x[1][k])
				} else if o.Operation == network.Maximum {
					y[k] = x[0][k].Max(x[1][k])
				}
			}
		}
		values = append(values, y)
	}
	return values[len(net.Nodes)]
}

// clipOf encloses an activation that only takes minima and maxima. Its ends are constants, rounded to the precision.
func clipOf(activation network.Activation, precision network.Precision) interval.Interval {
	f := activation.Formula()
	rounds := func(s formula.Step) bool {
		return !slices.Contains([]string{"input", "constant", "min", "max", "abs", "neg"}, s.Op)
	}
	if slices.ContainsFunc(f.Steps(), rounds) {
		return interval.Entire()
	}
	span := f.Evaluator(taylor.NewSpace(0, 2)).Enclose(interval.Entire())
	return flushed(interval.Interval{Lo: precision.Round(span.Lo), Hi: precision.Round(span.Hi)}, precision)
}

func flushed(x interval.Interval, precision network.Precision) interval.Interval {
	if x.Mig() < precision.Underflow() {
		return x.Hull(interval.Interval{})
	}
	return x
}
