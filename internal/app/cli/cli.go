// Package cli is the slant command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/flags"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
)

// The exit statuses.
const (
	exitDone        = 0
	exitNo          = 1 // refuted or impossible
	exitBadInput    = 2
	exitUnknown     = 3
	exitInterrupted = 130 // what shells give a command that Ctrl-C ended
)

var errInterrupted = errors.New("interrupted")

// app is one run of the command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	host           *host // nil unless the Python package runs the command

	command  *cobra.Command     // the one that was chosen
	stop     context.CancelFunc // releases its timer
	json     bool
	streamed bool          // the command has written its own JSON
	report   *slant.Report // what the command found, if it got that far

	formulaFiles map[string]string // the path of each text that came from one
}

// Run runs the command with the given arguments, and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, stop: func() {}}
	ctx, args = a.embed(ctx, args)
	root := a.rootCommand()
	root.SetArgs(protectFormulas(root, args))
	a.command = root
	err := a.inFormulaFile(root.ExecuteContext(ctx))
	a.stop()
	a.json = a.json || err != nil && slices.Contains(args, "--json") // an earlier flag may have stopped the parser
	if (a.json || a.host != nil) && !a.streamed && (err != nil || a.report != nil) {
		err = errors.Join(err, a.printJSON(err))
	}
	if err == nil {
		return exitDone
	}
	return a.fail(err)
}

func (a *app) fail(err error) int {
	status, prefix := exitBadInput, ""
	switch kind := fault.KindOf(err); {
	case isInterruption(err):
		status = exitInterrupted
	case kind == fault.Unknown:
		status, prefix = exitUnknown, string(kind)+": "
	case kind != fault.BadInput:
		status, prefix = exitNo, string(kind)+": "
	}
	fmt.Fprintf(a.stderr, "slant: %s%s\n", prefix, printable(fault.Word(err, a.names)))
	return status
}

func isInterruption(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, errInterrupted)
}

// names says options as flags, and offers only those that the command has.
func (a *app) names(s option.Setting) (words string, offered bool) {
	words = a.words(s)
	if s.Name == option.Formulas {
		return words, strings.Contains(a.command.Use, "FORMULA")
	}
	flag, _, _ := strings.Cut(flags.Of(s.Name), " ")
	if name, long := strings.CutPrefix(flag, "--"); long {
		return words, a.command.Flags().Lookup(name) != nil
	}
	return words, a.command.Flags().ShorthandLookup(flag[1:]) != nil
}

// keep makes a report the command's own, with flags in its notes.
func (a *app) keep(report *slant.Report) {
	report.Notes, a.report = report.NotesIn(a.inNotes), report
}

func (a *app) warn(format string, args ...any) {
	text := printable(fault.Textf(format, args...).In(a.names))
	if a.host != nil {
		a.host.send(event{Warning: text})
		return
	}
	fmt.Fprintf(a.stderr, "slant: warning: %s\n", text)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "slant",
		Short: "Small neural networks with a proven error",
		Long: `Slant turns a formula and a tolerance into the smallest neural network that it can find,
with a proof of the worst-case error. It also fits networks to tables.

Exit status: 0 done; 1 refuted or impossible; 2 bad input; 3 unknown; 130 interrupted.`,
		Example: `  slant compile 'gelu(x)' --on x=-8:8 --tol 1e-4 -o gelu.onnx
  slant verify gelu.onnx
  echo 0.5 | slant eval gelu.onnx`,
		Version:          version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(command *cobra.Command, _ []string) { a.command = command },
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		if ours, is := errors.AsType[*fault.Error](err); is {
			return ours
		}
		if a.host != nil {
			return a.host.flagError(err)
		}
		return fmt.Errorf("%w; see '%s --help'", err, command.CommandPath())
	})
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object, on failure too")
	root.AddCommand(a.compileCommand(), a.verifyCommand(), a.rangeCommand(), a.fitCommand(), a.logicCommand(),
		a.evalCommand(), a.showCommand(), a.exportCommand(), a.plotCommand(), a.serveCommand())
	root.AddCommand(a.embeddedCommands()...)
	takeFormulasForNumbers(root)
	return root
}

func version() string {
	if info, known := debug.ReadBuildInfo(); known && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}

// protectFormulas keeps a formula that starts with a minus from being read as a flag, by putting a space before it.
func protectFormulas(root *cobra.Command, args []string) []string {
	args = append([]string{}, args...) // cobra reads os.Args in place of nil
	first := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if first < 0 || args[first] != "compile" && args[first] != "verify" {
		return args
	}
	command, _, _ := root.Find(args[first : first+1])
	for i := first + 1; i < len(args) && args[i] != "--"; i++ {
		name, long := strings.CutPrefix(args[i], "--")
		switch flag := command.Flags().Lookup(name); {
		case long && flag != nil && flag.NoOptDefVal == "", args[i] == "-o":
			i++ // its value
		case !long && strings.HasPrefix(args[i], "-") && args[i] != "-h" && !strings.HasPrefix(args[i], "-o="):
			args[i] = " " + args[i]
		}
	}
	return args
}

// needs refuses no arguments, or too many, and says what they are. A most below 0 is no limit.
func needs(most int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) == 0 || most >= 0 && len(args) > most {
			return fmt.Errorf("%s needs %s; see '%s --help'", command.Name(), what, command.CommandPath())
		}
		return nil
	}
}
