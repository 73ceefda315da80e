package slant

import (
	"context"
	"time"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/prove"
)

// RangeOptions say what to bound.
type RangeOptions struct {
	Slopes bool // the derivatives too

	// These are as in [PropertyOptions]. Slopes are always those of real arithmetic, since rounding makes steps.
	Arithmetic Arithmetic
	Threads    int
	Progress   func(Progress)
}

// OutputRange is proven to hold an output. Least and Greatest are the furthest values that were seen.
type OutputRange struct {
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
	Least    Seen    `json:"least"`
	Greatest Seen    `json:"greatest"`
}

// Seen is an output's value at an input, in real arithmetic.
type Seen struct {
	At    []float64 `json:"at"`
	Value float64   `json:"value"`
}

// Level is the direction of an output along an input that does not change it.
const Level Direction = "constant"

// Ranges proves the range of each output, within 1% of what is seen, on the domain of a target that has no formula.
// An input without a range takes that of the network's claim, or of the table that it learned.
// The error is nil only if the verdict is [Proved]. If time runs out, the report may still have wider ranges, which hold.
func Ranges(ctx context.Context, net *Network, on Target, options RangeOptions) (report Report, err error) {
	defer report.finish(&err, time.Now())
	work, err := net.safetyOptions(&report, PropertyOptions{options.Arithmetic, options.Threads, options.Progress})
	if err != nil {
		return report, err
	}
	if len(on.Formulas) > 0 || on.Func != nil {
		return report, fault.Errorf("the ranges are those of the network's outputs, so they take no formula").In(option.Formulas)
	}
	found, err := prove.Range(ctx, net.model, on.spec(), options.Slopes, work)
	report.setBehaviour(&found)
	for _, ends := range found.Ranges {
		low, high := ends[0], ends[1]
		report.Ranges = append(report.Ranges,
			OutputRange{low.Bound, high.Bound, Seen{low.At, low.Value}, Seen{high.At, high.Value}})
	}
	if found.Slopes == nil {
		return report, err
	}
	report.Lipschitz = found.Slopes.Lipschitz
	for _, ranges := range found.Slopes.Ranges {
		slopes, directions := make([][2]float64, len(ranges)), make([]Direction, len(ranges))
		for i, slope := range ranges {
			slopes[i], directions[i] = [2]float64{slope.Lo, slope.Hi}, directionOf(slope)
		}
		report.Slopes, report.Directions = append(report.Slopes, slopes), append(report.Directions, directions)
	}
	return report, err
}

func directionOf(slope interval.Interval) Direction {
	switch {
	case slope == interval.Interval{}:
		return Level
	case slope.Lo >= 0:
		return Increasing
	case slope.Hi <= 0:
		return Decreasing
	}
	return ""
}
