package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/flags"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/format"
)

// parsedFlag adds a flag whose text is parsed straight into a field of the library's options.
func parsedFlag[T any](command *cobra.Command, into *T, name, usage string, parse func(string) (T, error)) {
	command.Flags().Func(name, usage, func(text string) (err error) {
		if *into, err = parse(text); err != nil {
			return fault.Errorf("%s: %w", flags.Named(name).Set(text), err)
		}
		return nil
	})
}

// choiceFlag adds a flag that takes one of a few words in any letter case, the first by default.
// The library refuses any other word.
func choiceFlag[T ~string](command *cobra.Command, into *T, name, usage string, choices ...string) {
	parsedFlag(command, into, name, usage, func(text string) (T, error) { return T(strings.ToLower(text)), nil })
	*into = T(choices[0])
	suggest(command, name, choices...)
}

// suggest gives a flag its completions. Help calls the first the default, unless it is empty.
func suggest(command *cobra.Command, name string, choices ...string) {
	if choices[0] != "" {
		command.Flag(name).Usage += fmt.Sprintf(" (default %q)", choices[0])
	}
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc(name, complete) // fails only for a flag that does not exist
}

// workFlags bound a command's work.
type workFlags struct {
	threads int
	seed    uint64
	timeout time.Duration
}

func addWorkFlags(command *cobra.Command, timeout time.Duration) *workFlags {
	w := new(workFlags)
	command.Flags().IntVar(&w.threads, "threads", 0, "use at most `N` threads (default every core)")
	command.Flags().Uint64Var(&w.seed, "seed", 0, "the seed `N` of any random choices")
	command.Flags().DurationVar(&w.timeout, "timeout", timeout, "stop after this `TIME`, such as 90s; 0 is no limit")
	return w
}

// start applies the limits.
func (a *app) start(w *workFlags) (context.Context, error) {
	if w.threads < 0 || w.timeout < 0 {
		return nil, fault.Errorf("%s and %s cannot be negative", flags.Named("threads"), option.Deadline)
	}
	if w.threads > 0 && w.threads < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(w.threads)
	}
	ctx := a.command.Context()
	if w.timeout > 0 {
		ctx, a.stop = context.WithTimeout(ctx, w.timeout)
	}
	return ctx, nil
}

// startOn loads a model, which does not count against the timeout, and then applies the limits.
func (a *app) startOn(path string, w *workFlags) (context.Context, *slant.Network, error) {
	net, err := a.load(path)
	if err != nil {
		return nil, nil, err
	}
	ctx, err := a.start(w)
	return ctx, net, err
}

// addProblemFlags adds those that give the box and the error allowed on it.
func addProblemFlags(command *cobra.Command, target *slant.Target, o *slant.VerifyOptions, toleranceUsage string) {
	flags := command.Flags()
	addRanges(command, &target.Domain, parseRange,
		"an input's range, `NAME=LO:HI`, once for each; the ends may be formulas: x=-pi:2*pi")
	flags.StringArrayVar(&target.Definitions, "let", nil, "a definition, `NAME=FORMULA`, or @FILE for several; repeatable")
	parsedFlag(command, &o.Tolerances, "tol", toleranceUsage+"; E1,E2,... gives one per output", parseTolerances)
	flags.Float64Var(&o.Relative, "relative", 0, "allow an error of E + `R`·|f|, where E is --tol or 0")
	flags.StringArrayVar(&target.Where, "where", nil,
		"only the part of the box that meets a `CONDITION` such as 'x^2+y^2 <= 1'; repeatable")
	parsedFlag(command, &o.Norm, "norm",
		"measure the error in the `P`-norm, for P of at least 1, or max (the default)", parseNorm)
	flags.StringVar(&o.Weight, "weight", "", "with --norm, a `FORMULA` for how much each point counts")
}

func addRanges(command *cobra.Command, into *[]slant.Range, parse func(string) (slant.Range, error), usage string) {
	parsedFlag(command, into, "on", usage, func(text string) ([]slant.Range, error) {
		side, err := parse(text)
		return append(*into, side), err
	})
}

func parseRange(text string) (slant.Range, error) {
	name, ends, _ := strings.Cut(text, "=")
	low, high, found := strings.Cut(ends, ":")
	if !found {
		return slant.Range{}, errors.New("write NAME=LO:HI, such as x=0:1")
	}
	return slant.Range{Name: strings.TrimSpace(name), Low: strings.TrimSpace(low), High: strings.TrimSpace(high)}, nil
}

func parseNorm(text string) (float64, error) {
	if strings.EqualFold(text, "max") {
		return math.Inf(1), nil
	}
	if p, err := parseNumber(text); err == nil && p >= 1 {
		return p, nil
	}
	return 0, errors.New("use max, or a number of at least 1")
}

func parseTolerances(list string) (tolerances []float64, err error) {
	if list == "" {
		return nil, nil
	}
	for _, text := range splitList(list) {
		tolerance, err := parseNumber(text)
		if err != nil {
			return nil, err
		}
		tolerances = append(tolerances, tolerance)
	}
	return tolerances, nil
}

// addSourceFlags adds those that find a table in its file. They are all that a truth table needs.
func addSourceFlags(command *cobra.Command, sheet *string, skip *int, encoding *string) {
	command.Flags().StringVar(sheet, "sheet", "", "the workbook's sheet, by `NAME` or by number")
	parsedFlag(command, skip, "skip", "pass over the table's first `N` lines", func(text string) (int, error) {
		if lines, err := parseWhole(text); err == nil && lines >= 0 {
			return lines, nil
		}
		return 0, errors.New("write a number of lines, which cannot be negative")
	})
	command.Flags().StringVar(encoding, "encoding", "",
		"the `NAME` of the table's encoding, such as windows-1252 (default UTF-8)")
}

// addTableFlags adds the choices that a table cannot make for itself.
func addTableFlags(command *cobra.Command, o *slant.TableOptions) {
	addSourceFlags(command, &o.Sheet, &o.Skip, &o.Encoding)
	command.Flags().BoolVar(&o.DropBadRows, "drop-bad-rows", false, "skip rows with a bad or empty cell, and say how many")
	parsedFlag(command, &o.DecimalMark, "decimal",
		"the decimal `MARK`, point or comma, where the table leaves it in doubt", parseMark)
	suggest(command, "decimal", "", "point", "comma")
}

func parseMark(text string) (byte, error) {
	mark, known := map[string]byte{"": 0, "point": '.', ".": '.', "comma": ',', ",": ','}[strings.ToLower(text)]
	if !known {
		return 0, errors.New("unknown decimal mark: use point or comma")
	}
	return mark, nil
}

// completeModel offers model files for the first argument.
func completeModel(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return extensions(format.Format.IsModel), cobra.ShellCompDirectiveFilterFileExt
	}
	return nil, cobra.ShellCompDirectiveDefault
}
