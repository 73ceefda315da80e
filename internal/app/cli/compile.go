package cli

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/formula"
)

// formulaHelp lists the functions from their records.
func formulaHelp() string {
	const width = 88
	text, line := "A formula has + - * / ^, the constants pi and e, if(a < b, then, else), and\n", " "
	for _, g := range formula.Functions() {
		if len(line)+1+len(g.Name) > width {
			text, line = text+line+"\n", " "
		}
		if g.Name != "if" {
			line += " " + g.Name
		}
	}
	return text + line + "\nPut it in quotes, so that the shell leaves it alone. Definitions may come first, as in\n" +
		"'r = hypot(x, y); sin(r)/r', and @FILE stands for a file of them."
}

func parseWithin(text string) (ends [2]string, err error) {
	low, high, found := strings.Cut(text, ":")
	if ends = [2]string{strings.TrimSpace(low), strings.TrimSpace(high)}; !found || ends == [2]string{} {
		return ends, errors.New("write LO:HI, such as 0:1; one end may be left out")
	}
	return ends, nil
}

func (a *app) compileCommand() *cobra.Command {
	var (
		target  slant.Target
		output  outputFlag
		plot    plotFlag
		allowed slant.VerifyOptions
		options slant.CompileOptions
	)
	command := &cobra.Command{
		Use:   "compile FORMULA... --on NAME=LO:HI... (--tol E | --units N) [-o FILE]",
		Short: "Build a network for a formula, and prove its error",
		Long: `Compile builds a network for a formula, and proves its worst-case error,
rounding included. Each formula is one output, and the inputs are in the order of their ranges.

` + formulaHelp(),
		Example: `  slant compile 'gelu(x)' --on x=-8:8 --tol 1e-4 -o gelu.onnx
  slant compile 'sin(x)' --on x=1:4 --units 9
  slant compile 'exp(x)' --on x=-5:5 --relative 1e-3 --side above
  slant compile 'x^2.2' --on x=0:1 --tol 0.002 --through x=0 --through x=1 --monotone increasing
  slant compile 'sin(x)' --on x=0:2*pi --method uniform --pieces 4 -o steps.json
  slant compile 'sin(x)*cos(y)' --on x=-pi:pi --on y=-pi:pi --activation tanh --units 32
  slant compile 'x*y' --on x=-1:1 --on y=-1:1 --tol 1e-6 --depth any
  slant compile 'sqrt(x)' --on x=0:65535 --tol 0.05 --precision int32 --output-step 2^-7 -o root.h
  slant compile 'floor(x)' --on x=0.5:1.5 --norm 2 --tol 0.01`,
		Args:              needs(-1, "a formula"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	addProblemFlags(command, &target, &allowed, "find the fewest units whose error is at most `E`")
	command.Flags().IntVar(&options.Units, "units", 0, "find the least error with at most `N` units")
	command.Flags().IntVar(&options.Pieces, "pieces", 0,
		"find the least error with a piecewise-linear function of `N` pieces")
	choiceFlag(command, &options.Side, "side",
		"keep the network on one `SIDE` of the formula: above or below", "", "above", "below")
	command.Flags().StringArrayVar(&options.Through, "through", nil,
		"meet the formula, but for rounding, at a `POINT` such as x=0; repeatable")
	parsedFlag(command, &options.Within, "within", "keep the output in the range `LO:HI`; 0: has no high end", parseWithin)
	choiceFlag(command, &options.Monotone, "monotone",
		"keep the output going one `WAY`, but for rounding: increasing or decreasing", "", "increasing", "decreasing")
	command.Flags().StringVar((*string)(&options.Activation), "activation", "relu",
		"the hidden layer's `FUNCTION`: relu, tanh, sigmoid, step, identity, softplus, gelu, silu or a formula in x")
	choiceFlag(command, &options.Method, "method",
		"the `METHOD`: auto, uniform (evenly spaced slant steps) or theorem (the textbook proof)",
		"auto", "uniform", "theorem")
	choiceFlag(command, &options.Depth, "depth",
		"the hidden `LAYERS`: 1; any, for the fewest units; or auto, one where that reaches the tolerance",
		"auto", "1", "any")
	choiceFlag(command, &options.Precision, "precision",
		"the `TYPE` that the network runs in: float64, float32, or int32 or int64 for firmware",
		"float64", "float32", "int32", "int64")
	addStepFlags(command, &options.InputStep, &options.OutputStep)
	output.add(command)
	plot.add(command)
	work := addWorkFlags(command, time.Minute)
	command.Flags().SortFlags = false

	command.RunE = func(command *cobra.Command, args []string) error {
		if err := a.readFormulas(&target, args); err != nil {
			return err
		}
		options.Tolerances, options.Relative = allowed.Tolerances, allowed.Relative
		options.Norm, options.Weight = allowed.Norm, allowed.Weight
		if options.Tolerances == nil && options.Relative == 0 && options.Units == 0 && options.Pieces == 0 {
			return fault.Errorf("say how close or how large the network should be: %s, or %s",
				option.Tolerance.Set("1e-3"), option.Units.Set("20"))
		}
		options.LP = output.aim()
		if err := cmp.Or(output.check(), output.checkHolds(len(target.Domain), options.Activation),
			output.checkPrecision(options.Precision), output.checkConditions(target), plot.check()); err != nil {
			return err
		}
		ctx, err := a.start(work)
		if err != nil {
			return err
		}
		stop := a.showProgress(&options.Progress)
		options.Threads, options.Seed, options.Lookup = work.threads, work.seed, output.format().Lookup
		net, report, err := slant.Compile(ctx, target, options)
		stop()
		if a.keep(&report); err != nil {
			return err
		}
		if command.Context().Err() != nil {
			return errInterrupted
		}
		if err := a.save(command.Context(), &output, net); err != nil {
			return err
		}
		if err := a.draw(&plot, net, nil); err != nil {
			return err
		}
		return a.print(reportLines(&report), output.path, plot.path)
	}
	return command
}
