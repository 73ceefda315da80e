package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/flags"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/files"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/format/vnnlib"
)

// propertyFlags are those of verify that are about a property.
type propertyFlags struct {
	assertions []string
	result     string
}

func addPropertyFlags(command *cobra.Command, arithmetic *slant.Arithmetic) *propertyFlags {
	p := new(propertyFlags)
	command.Flags().StringArrayVar(&p.assertions, "assert", nil,
		"prove a `CONDITION` in the inputs and out (or out1, out2...), such as 'out*x <= 0'; repeatable")
	command.Flags().StringVar(&p.result, "result", "", "write a property's verdict to `FILE`, in the form of VNN-COMP")
	addArithmeticFlag(command, arithmetic)
	return p
}

func addArithmeticFlag(command *cobra.Command, into *slant.Arithmetic) {
	choiceFlag(command, into, "arithmetic", "the `KIND` of proof: rounded covers the model's own rounding, and real waives it",
		string(slant.Rounded), string(slant.Real))
}

// asked reports whether the command is about a property, and not an error.
func (p *propertyFlags) asked(args []string) bool {
	return len(p.assertions) > 0 || p.result != "" || slices.ContainsFunc(args, vnnlib.IsPath)
}

// verifyProperty writes the result file on any failure too, so that an old verdict is never left there.
func (a *app) verifyProperty(args []string, target slant.Target, p *propertyFlags, o slant.VerifyOptions, work *workFlags) error {
	if p.result != "" {
		if err := checkResultPlace(p.result, args); err != nil {
			return err
		}
	}
	report, err := a.proveProperty(args, target, p, o, work)
	if p.result != "" {
		write := func(w io.Writer) error { return slant.WriteResult(w, &report, err) }
		if failed := files.Replace(p.result, write); failed != nil {
			return files.Named(p.result, failed)
		}
	}
	if err != nil {
		return err
	}
	out := headLines(&report)
	for _, assertion := range report.Assertions {
		out.add("proved", "%s", assertion)
	}
	if report.Assertions == nil {
		out.add("proved", "no input is unsafe (unsat)")
	}
	return a.print(append(append(out, roundingLine(&report)), tailLines(&report)...), p.result)
}

func checkResultPlace(path string, args []string) error {
	existing, _ := os.Stat(path)
	isRead := func(arg string) bool { read, _ := os.Stat(arg); return os.SameFile(existing, read) }
	if vnnlib.IsPath(path) || slices.ContainsFunc(args, isRead) {
		return fault.Errorf("%s would replace %s: choose another name", flags.Named("result"), path)
	}
	return files.CheckPlace(path)
}

func (a *app) proveProperty(
	args []string, target slant.Target, p *propertyFlags, o slant.VerifyOptions, work *workFlags,
) (report slant.Report, err error) {
	var property slant.Property
	for _, name := range []string{"tol", "relative", "norm", "weight", "certificate"} {
		if a.command.Flags().Changed(name) {
			return report, fault.Errorf("%s is about the error against a formula, so it does not go with a property",
				flags.Named(name))
		}
	}
	switch {
	case vnnlib.IsPath(args[0]):
		err = errors.New("the model comes first, and then the property")
	case len(args) > 2 || len(args) == 2 && !vnnlib.IsPath(args[1]):
		err = fault.Errorf("a property is one .vnnlib file or %s, and goes with no formula", option.Assertions)
	case len(args) == 2:
		property, err = untilDone(a.command.Context(), "while reading "+args[1], func() (slant.Property, error) {
			return slant.LoadProperty(args[1])
		})
	}
	if err == nil {
		err = a.readFormulas(&target, nil)
	}
	if err != nil {
		return report, err
	}
	property.Assertions, property.Domain = p.assertions, target.Domain
	property.Where, property.Definitions = target.Where, target.Definitions
	options := slant.PropertyOptions{Arithmetic: o.Arithmetic, Threads: work.threads}
	return a.study(args[0], work, &options.Progress, func(ctx context.Context, net *slant.Network) (slant.Report, error) {
		return slant.VerifyProperty(ctx, net, property, options)
	})
}

// study loads a model and works on it, with progress shown, and keeps the report.
func (a *app) study(
	path string, work *workFlags, progress *func(slant.Progress), do func(context.Context, *slant.Network) (slant.Report, error),
) (slant.Report, error) {
	ctx, net, err := a.startOn(path, work)
	if err != nil {
		return slant.Report{}, err
	}
	stop := a.showProgress(progress)
	report, err := do(ctx, net)
	stop()
	a.keep(&report)
	return report, err
}

// roundingLine follows what was proven.
func roundingLine(r *slant.Report) [2]string {
	if r.Arithmetic == slant.Real {
		return [2]string{"", "in real arithmetic: the rounding of " + string(r.Precision) + " is not covered"}
	}
	return [2]string{"", "with the rounding of " + string(r.Precision) + " covered"}
}
