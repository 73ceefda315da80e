package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
)

func (a *app) verifyCommand() *cobra.Command {
	var (
		target  slant.Target
		options slant.VerifyOptions
	)
	command := &cobra.Command{
		Use:   "verify MODEL [FORMULA... | FILE.vnnlib] [--on NAME=LO:HI...] [--tol E | --assert CONDITION...]",
		Short: "Prove a model's error or a property, or find a point where it fails",
		Long: `Verify proves the claim saved in a model afresh, trusting no figure in the file.
Given formulas, it checks the model against those instead, and without a tolerance it
brackets the worst error. Given --assert or a VNN-LIB file, it proves that property of
the outputs. The verdict is proved, refuted with a point, or unknown.

` + formulaHelp(),
		Example: `  slant verify gelu.onnx
  slant verify gelu.onnx --on x=-10:10
  slant verify gelu.onnx --certificate proof.sollya
  slant verify gelu.onnx 'x*sigmoid(1.702*x)' --on x=-8:8 --tol 0.05
  slant verify theirs.onnx 'sin(3*x)*y' --on x=-1:1 --on y=-1:1
  slant verify controller.onnx --on x=-1:1 --on v=-1:1 --assert 'abs(out) <= 3'
  slant verify acas.onnx safe.vnnlib --arithmetic real --result result.txt`,
		Args:              needs(-1, "a model file"),
		ValidArgsFunction: completeModel,
	}
	addProblemFlags(command, &target, &options, "prove that the error is at most `E`")
	property := addPropertyFlags(command, &options.Arithmetic)
	command.Flags().StringVar(&options.Certificate, "certificate", "",
		"write the proof to a `FILE` that Rocq (.v) or Sollya (.sollya) can check")
	work := addWorkFlags(command, time.Minute)
	executor := a.host.executor(command)
	command.Flags().SortFlags = false

	command.RunE = func(_ *cobra.Command, args []string) error {
		if property.asked(args) && options.Certificate != "" {
			return fault.Errorf("%s is for a bound on the error, and not for a property", option.Certificate)
		}
		if property.asked(args) {
			if executor() != nil {
				a.warn("a property is proven here: only the error against a formula is shared")
			}
			return a.verifyProperty(args, target, property, options, work)
		}
		if err := a.readFormulas(&target, args[1:]); err != nil {
			return err
		}
		ctx, net, err := a.startOn(args[0], work)
		if err != nil {
			return err
		}
		stop := a.showProgress(&options.Progress)
		options.Threads, options.Executor = work.threads, executor()
		report, err := slant.Verify(ctx, net, target, options)
		stop()
		if a.keep(&report); err != nil {
			return err
		}
		return a.print(reportLines(&report))
	}
	return command
}
