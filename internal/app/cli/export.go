package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/flags"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/format"
	"github.com/slant-nn/slant/internal/model"
)

func (a *app) exportCommand() *cobra.Command {
	var output outputFlag
	command := &cobra.Command{
		Use:   "export MODEL -o FILE",
		Short: "Write a model in another format, such as ONNX, C or a MILP",
		Long: `Export writes a model in the format that the extension names, with its precision and its claim.

` + formatHelp() + `
The claim is proven afresh first, so that no file repeats a false one.`,
		Example: `  slant export gelu.json -o gelu.onnx
  slant export gelu.json -o gelu.c --name fast_gelu --clamp
  slant export theirs.onnx -o theirs.lp --on x=0:1 --on y=-1:1
  slant export cost.json -o day.lp --formulation epigraph --copies 24 --switch running`,
		Args:              needs(1, "one model file"),
		ValidArgsFunction: completeModel,
	}
	command.Flags().SortFlags = false
	output.add(command)
	addRanges(command, &output.options.Domain, parseRange,
		"an input's range, `NAME=LO:HI`, for --clamp, or for "+takers(option.Domain)+" (default the model's own)")
	work := addWorkFlags(command, time.Minute)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if output.path == "" {
			return errors.New("say where to write it, such as -o FILE.onnx or -o FILE.c")
		}
		ctx, net, err := a.startOn(args[0], work)
		if err != nil {
			return err
		}
		saved := net.Describe()
		if err := output.checkConditions(setOf(&saved)); err != nil {
			return err
		}
		output.options.Threads = work.threads
		report, err := a.write(ctx, &output, net)
		a.keep(&report)
		switch {
		case err != nil:
			return err
		case report.Verdict == slant.Proved || report.Notes != nil || report.Binaries != nil:
			checked := report
			checked.Inputs = nil // which would call it the smallest found
			return a.print(reportLines(&checked), output.path)
		}
		return a.print(nil, output.path)
	}
	return command
}

// outputFlag is where a network is saved, if anywhere, and how.
type outputFlag struct {
	path    string
	options slant.ExportOptions
}

func anyFormat(format.Format) bool { return true }

func taking(name option.Name) func(format.Format) bool {
	return func(f format.Format) bool { return f.Takes(name) }
}

func takers(name option.Name) string { return format.Extensions(taking(name)) }

// extensions lists those of some formats for a shell to complete.
func extensions(chosen func(format.Format) bool) (list []string) {
	for _, f := range format.All() {
		if chosen(f) {
			list = append(list, f.Extension[1:])
		}
	}
	return list
}

func formatHelp() (help string) {
	for _, f := range format.All() {
		help += fmt.Sprintf("  %-7s%s\n", f.Extension, f.About)
	}
	return help
}

func (o *outputFlag) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&o.path, "output", "o", "", "save the network as `FILE`: "+format.Extensions(anyFormat))
	_ = command.MarkFlagFilename("output", extensions(anyFormat)...) // fails only for a flag that does not exist
	flags.StringVar(&o.options.Name, "name", "",
		"the `NAME` of the function or module in "+takers(option.FunctionName)+" (default net, or Net in Go)")
	flags.StringVar(&o.options.Package, "package", "", "the `PACKAGE` of a "+takers(option.Package)+" file (default main)")
	flags.BoolVar(&o.options.Clamp, "clamp", false, "in "+takers(option.Clamp)+", first move each input into its range")
	addProgramFlags(command, &o.options)
}

// format is the zero one if there is no path, or if it is one that check refuses.
func (o *outputFlag) format() format.Format {
	f, _ := format.Of(filepath.Ext(o.path))
	return f
}

// check finds the likely reasons why saving would fail, before the work that it would waste.
// It refuses to write over the files that are read.
func (o *outputFlag) check(read ...string) error {
	given := format.Options{
		Name: o.options.Name, Package: o.options.Package, Clamp: o.options.Clamp,
		SolverTolerance: o.options.SolverTolerance, DropWhere: o.options.DropWhere,
		Formulation: string(o.options.Formulation), Copies: o.options.Copies, Switch: o.options.Switch,
	}
	if o.path == "" {
		if err := o.format().Check(given); err != nil {
			return fault.Errorf("%w: add %s", err, flags.Output.Set("FILE."+extensions(taking(fault.OptionOf(err)))[0]))
		}
		return nil
	}
	if existing, err := os.Stat(o.path); err == nil && slices.ContainsFunc(read, func(path string) bool {
		source, err := os.Stat(path)
		return err == nil && os.SameFile(source, existing)
	}) {
		return fmt.Errorf("%s is the data: give the network another name", o.path)
	}
	if f := o.format(); f.Extension != "" {
		if err := f.Check(given); err != nil {
			return fmt.Errorf("%s: %w", o.path, err)
		}
	}
	return errors.Join(format.CheckPlace(o.path), o.checkHolds(1, slant.ReLU))
}

// checkHolds exports a tiny network of the kind that is asked for, to see whether the format refuses it.
func (o *outputFlag) checkHolds(inputs int, activation slant.Activation) error {
	sum := func(count int) slant.Neuron { return slant.Neuron{Weights: slices.Repeat([]float64{1}, count)} }
	trial, err := slant.NewNetwork(slant.Dense(activation, sum(inputs)), slant.Dense(slant.Identity, sum(1)))
	if err != nil || o.path == "" || activation == slant.Identity {
		return nil //nolint:nilerr // the command itself says what is wrong with the inputs or the activation
	}
	options := o.options
	options.Formulation, options.Copies, options.Switch = "", 0, "" // these depend on the weights and the names
	for i := 0; i < inputs && (options.Clamp || o.format().Takes(option.Domain)); i++ {
		options.Domain = append(options.Domain, slant.Range{Name: fmt.Sprint("x", i), Low: "-1", High: "1"})
	}
	_, err = trial.Export(context.Background(), io.Discard, filepath.Ext(o.path), options)
	if err != nil && !errors.Is(err, format.ErrBeyondSolver) && !errors.Is(err, format.ErrNeedsIntegers) {
		return fmt.Errorf("%s: %w", o.path, err)
	}
	return nil
}

// checkPrecision refuses a format that is only for integer models, or not for them.
func (o *outputFlag) checkPrecision(precision slant.Precision) error {
	if err := o.format().CheckPrecision(strings.HasPrefix(string(precision), "int")); err != nil && o.path != "" {
		return fmt.Errorf("%s: %w", o.path, err)
	}
	return nil
}

// droppedConditions warns of each condition that an LP file leaves out, or refuses it.
func (o *outputFlag) droppedConditions(target slant.Target) (warnings []string, err error) {
	spec := model.Spec{Definitions: target.Definitions, Formulas: target.Formulas, Where: target.Where}
	for _, side := range target.Domain {
		spec.Domain = append(spec.Domain, model.Range{Name: side.Name})
	}
	if warnings, err = o.format().Dropped(spec, o.options.DropWhere); err != nil {
		return nil, fmt.Errorf("%s: %w", o.path, err)
	}
	return warnings, nil
}

func (o *outputFlag) checkConditions(target slant.Target) error {
	_, err := o.droppedConditions(target)
	return err
}

func setOf(r *slant.Report) slant.Target {
	return slant.Target{Definitions: r.Definitions, Domain: r.Domain, Where: r.Where}
}

func (a *app) write(ctx context.Context, o *outputFlag, net *slant.Network) (report slant.Report, err error) {
	err = format.Replace(o.path, func(w io.Writer) (err error) {
		report, err = net.Export(ctx, w, filepath.Ext(o.path), o.options)
		return err
	})
	if err != nil {
		return report, err
	}
	return report, a.warnDropped(o, &report)
}

func (a *app) warnDropped(o *outputFlag, report *slant.Report) error {
	warnings, err := o.droppedConditions(setOf(report))
	for _, warning := range warnings {
		a.warn("%s", warning)
	}
	return err
}

// save writes a network that the command has just made, and puts the bound of what was written in the report.
// If the format turns out not to hold it, the work is kept as a model file beside the path.
func (a *app) save(ctx context.Context, o *outputFlag, net *slant.Network) error {
	if err := a.host.keep(net); err != nil || o.path == "" {
		return err
	}
	written, err := a.write(ctx, o, net)
	if err == nil {
		a.report.Bound, a.report.Rounding, a.report.Binaries = written.Bound, written.Rounding, written.Binaries
		a.report.Notes = append(a.report.Notes, written.NotesIn(a.inNotes)...)
		return nil
	}
	const worthKeeping = 1 // second
	kept := o.path + ".json"
	if a.report.Seconds > worthKeeping && !exists(kept) && net.Save(kept) == nil {
		return fmt.Errorf("%w; the network was saved as %s", err, kept)
	}
	return err
}
