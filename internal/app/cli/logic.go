package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
)

func (a *app) logicCommand() *cobra.Command {
	var (
		output   outputFlag
		function slant.Logic
		options  slant.LogicOptions
	)
	command := &cobra.Command{
		Use:   "logic (FILE.pla | TABLE.csv | EXPRESSION...) [-o FILE]",
		Short: "Build a network for a Boolean function, and prove it exact",
		Long: `Logic builds a network of step units for a Boolean function, and proves that it is right on
every row of 0s and 1s. The function is an Espresso PLA file, a truth table, whose missing
rows are free, or an expression for each output. A table's outputs are each --target, or else
the columns after a bar or an empty column, or else the last.

An expression has not, and, xor, or (also ! & ^ |), binding in that order, and brackets.
"name =" before it names the output. The inputs are in order of first appearance.`,
		Example: `  slant logic 'a xor b' -o xor.json
  slant logic 'sum = a ^ b ^ c' 'carry = a & b | c & (a ^ b)'
  slant logic decoder.pla -o decoder.onnx
  slant logic adder.csv --target sum --target carry --method theorem`,
		Args: needs(-1, "a PLA file, a truth table or an expression"),
	}
	command.Flags().StringArrayVar(&function.Targets, "target", nil,
		"a truth table's output `COLUMN`, by name or number from 1; repeatable")
	command.Flags().StringArrayVar(&function.Ignore, "ignore", nil, "leave out a truth table's `COLUMN`; repeatable")
	addSourceFlags(command, &function.Sheet, &function.Skip, &function.Encoding)
	choiceFlag(command, &options.Method, "method",
		"the `METHOD`: auto, or theorem (a unit for each true row)", "auto", "theorem")
	output.add(command)
	work := addWorkFlags(command, time.Minute)
	command.Flags().SortFlags = false

	command.RunE = func(command *cobra.Command, args []string) error {
		if err := cmp.Or(output.check(args...), output.checkPrecision("")); err != nil {
			return err
		}
		if output.format().OneInput {
			return output.checkHolds(1, slant.Step)
		}
		file, err := openLogic(args, &function)
		if err != nil {
			return err
		}
		defer file.Close()
		ctx, err := a.start(work)
		if err != nil {
			return err
		}
		stop := a.showProgress(&options.Progress)
		options.Seed = work.seed
		net, report, err := slant.CompileLogic(ctx, function, options)
		stop()
		switch a.keep(&report); {
		case err != nil && file != nil:
			return fmt.Errorf("%s: %w", args[0], err)
		case err != nil:
			return err
		case command.Context().Err() != nil:
			return errInterrupted
		}
		if err := a.save(command.Context(), &output, net); err != nil {
			return err
		}
		return a.print(reportLines(&report), output.path)
	}
	return command
}

// openLogic fills in the function. No expression has a dot or a slash, so an argument with one is a file.
// Otherwise the file is nil.
func openLogic(args []string, function *slant.Logic) (*os.File, error) {
	isPath := func(arg string) bool { return strings.ContainsAny(arg, `./\`) }
	if !slices.ContainsFunc(args, isPath) {
		if info, err := os.Stat(args[0]); err == nil && info.Mode().IsRegular() && len(args) == 1 {
			return nil, fmt.Errorf("%s may be a file or an expression: write ./%[1]s or '(%[1]s)'", args[0])
		}
		function.Expressions = args
		return nil, nil
	}
	if len(args) > 1 {
		return nil, errors.New("give one file, or expressions, which have no dot or slash")
	}
	file, err := os.Open(args[0])
	if err != nil {
		return nil, err
	}
	// Espresso's own examples have no extension.
	if extension := strings.ToLower(filepath.Ext(args[0])); extension == ".pla" || extension == "" {
		function.PLA = file
	} else {
		function.Table = file
	}
	return file, nil
}
