package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/base/words"
)

func (a *app) rangeCommand() *cobra.Command {
	var (
		on      slant.Target
		options slant.RangeOptions
	)
	command := &cobra.Command{
		Use:   "range MODEL [--on NAME=LO:HI...] [--slopes]",
		Short: "Prove the range of each output, and of its slopes",
		Long: `Range proves that each output stays between two numbers, which are within 1% of the
values seen. With --slopes it also bounds each derivative, which shows where an output
is monotone, and gives a Lipschitz constant. An input without --on takes its range
from the model's claim, or from the table that it learned.`,
		Example: `  slant range controller.onnx --on x=-1:1 --on v=-2:2
  slant range controller.onnx --on x=-1:1 --on v=-2:2 --where 'x^2 + v^2 <= 1' --slopes`,
		Args:              needs(1, "one model file"),
		ValidArgsFunction: completeModel,
	}
	addRanges(command, &on.Domain, parseRange, "an input's range, `NAME=LO:HI`, once for each")
	command.Flags().StringArrayVar(&on.Where, "where", nil, "only the part of the box that meets a `CONDITION`; repeatable")
	command.Flags().StringArrayVar(&on.Definitions, "let", nil, "a definition, `NAME=FORMULA`, or @FILE for several; repeatable")
	command.Flags().BoolVar(&options.Slopes, "slopes", false, "bound each output's derivative by each input too")
	addArithmeticFlag(command, &options.Arithmetic)
	work := addWorkFlags(command, time.Minute)
	command.Flags().SortFlags = false

	command.RunE = func(_ *cobra.Command, args []string) error {
		if err := a.readFormulas(&on, nil); err != nil {
			return err
		}
		options.Threads = work.threads
		ranges := func(ctx context.Context, net *slant.Network) (slant.Report, error) {
			return slant.Ranges(ctx, net, on, options)
		}
		report, err := a.study(args[0], work, &options.Progress, ranges)
		if report.Ranges == nil {
			return err
		}
		return errors.Join(err, a.print(rangeLines(&report)))
	}
	return command
}

func rangeLines(r *slant.Report) lines {
	out := headLines(r)
	for i, found := range r.Ranges {
		out.add("proved", "%s", between(found.Low, r.Outputs[i], found.High))
	}
	out = append(out, roundingLine(r))
	for i, found := range r.Ranges {
		for k, seen := range []slant.Seen{found.Least, found.Greatest} {
			at := *r
			at.Worst = &slant.Point{At: seen.At}
			out.add([]string{"least", "greatest"}[k], "%s = %s at %s", r.Outputs[i],
				words.About(seen.Value, digitsFor(found.Low, found.High)), claim.WorstPoint(&at, " = ", 7))
		}
	}
	for i, slopes := range r.Slopes {
		for k, slope := range slopes {
			text := between(slope[0], fmt.Sprintf("d %s/d %s", r.Outputs[i], r.Inputs[k]), slope[1])
			if direction := r.Directions[i][k]; direction != "" {
				text += ": " + string(direction)
			}
			out.add("slope", "%s", text)
		}
		out.add("Lipschitz", "%s changes by at most %s times the Euclidean distance",
			r.Outputs[i], words.AtMost(r.Lipschitz[i], 4))
	}
	if r.Slopes != nil && r.Where != nil {
		out.add("", "in real arithmetic, along any line that keeps to the conditions")
	} else if r.Slopes != nil {
		out.add("", "in real arithmetic")
	}
	return append(out, tailLines(r)...)
}

// between rounds both ends outward.
func between(low float64, name string, high float64) string {
	up := func(x float64, sign string) string {
		if x < 0 {
			return map[string]string{"": "-"}[sign] + words.AtLeast(-x, digitsFor(low, high))
		} else if x == 0 {
			return "0"
		}
		return sign + words.AtMost(x, digitsFor(low, high))
	}
	return up(-low, "-") + " ≤ " + name + " ≤ " + up(high, "")
}

// digitsFor shows a narrow range that is far from zero.
func digitsFor(low, high float64) int {
	if high <= low {
		return 9
	}
	return min(5+int(max(math.Log10(max(-low, high)/(high-low)), 0)), 12)
}
