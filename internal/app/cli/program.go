package cli

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/base/option"
)

// addProgramFlags adds those that shape an LP file.
func addProgramFlags(command *cobra.Command, options *slant.ExportOptions) {
	lp := takers(option.Formulation)
	choiceFlag(command, &options.Formulation, "formulation", "the `FORM` of "+lp+
		": incremental (the default), or epigraph, with no binaries, for a convex or concave network",
		"", "incremental", "epigraph")
	parsedFlag(command, &options.Copies, "copies", "put `N` copies in "+lp+", with the variables x_1, out_1, x_2, ...",
		func(text string) (int, error) {
			copies, err := strconv.Atoi(text)
			if copies < 1 || err != nil && !errors.Is(err, strconv.ErrRange) {
				return 0, errors.New("write a whole number of copies, from 1 up")
			}
			return copies, nil
		})
	parsedFlag(command, &options.Switch, "switch", "add to "+lp+" a binary `NAME`: at 0 the inputs and outputs are 0",
		func(name string) (string, error) {
			if name == "" {
				return "", errors.New("give the switch a name, such as running")
			}
			return name, nil
		})
	command.Flags().Float64Var(&options.SolverTolerance, "solver-tolerance", 0, "for "+lp+
		", the tolerance `T` that you will set in the solver, on rows and whole numbers (default 1e-6)")
	command.Flags().BoolVar(&options.DropWhere, "drop-where", false, "write "+lp+" without the conditions that are not linear")
}

// aim returns the options of the LP file that a search is for, or nil.
// A formulation also aims a network that is only kept as a model, to be exported later.
func (o *outputFlag) aim() *slant.ExportOptions {
	switch f := o.format(); {
	case f.Takes(option.Formulation):
		return &o.options
	case o.options.Formulation != "" && (o.path == "" || f.IsModel()):
		later := &slant.ExportOptions{Formulation: o.options.Formulation}
		o.options.Formulation = ""
		return later
	}
	return nil
}

// constraintsCommand leaves the host an LP file's rows as data.
func (a *app) constraintsCommand() *cobra.Command {
	var options slant.ExportOptions
	command := &cobra.Command{Use: "constraints MODEL", Args: cobra.ExactArgs(1)}
	addProgramFlags(command, &options)
	addRanges(command, &options.Domain, parseRange, "")
	work := addWorkFlags(command, time.Minute)
	command.RunE = func(_ *cobra.Command, args []string) error {
		ctx, net, err := a.startOn(args[0], work)
		if err != nil {
			return err
		}
		options.Threads = work.threads
		constraints, report, err := net.Constraints(ctx, options)
		if a.keep(&report); err != nil {
			return err
		}
		if err := a.warnDropped(&outputFlag{"block.lp", options}, &report); err != nil {
			return err
		}
		text, err := json.Marshal(constraints)
		return errors.Join(err, os.WriteFile(filepath.Join(a.host.folder, "constraints.json"), text, 0o600))
	}
	return command
}
