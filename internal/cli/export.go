package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/files"
)

func (a *app) exportCommand() *cobra.Command {
	var output outputFlag
	command := &cobra.Command{
		Use:               "export MODEL -o FILE",
		Short:             "Write a model in another format",
		Long:              "Export writes a model in the format that the extension names, with its precision and its claim.",
		Example:           "  slant export gelu.json -o gelu.onnx\n  slant export theirs.onnx -o theirs.json",
		Args:              needs(1, "one model file"),
		ValidArgsFunction: completeModel,
		RunE: func(command *cobra.Command, args []string) error {
			if output.path == "" {
				return errors.New("say where to write it: -o FILE.onnx or -o FILE.json")
			}
			net, err := slant.Load(args[0])
			if err != nil {
				return err
			}
			if err := a.save(command.Context(), &output, net); err != nil {
				return err
			}
			report := net.Describe()
			a.report = &report
			return a.print(lines{}.withSaved(output.path))
		},
	}
	output.add(command)
	return command
}

// outputFlag is where a network is saved, if anywhere.
type outputFlag struct{ path string }

func (o *outputFlag) add(command *cobra.Command) {
	command.Flags().StringVarP(&o.path, "output", "o", "", "save the network as `FILE`.json or FILE.onnx")
	_ = command.MarkFlagFilename("output", modelExtensions...) // fails only for a flag that does not exist
}

// isTable reports whether the format holds a broken line as a table.
func (o *outputFlag) isTable() bool {
	return slices.Contains([]string{".c", ".go", ".csv"}, strings.ToLower(filepath.Ext(o.path)))
}

func (o *outputFlag) check() error {
	if o.path == "" {
		return nil
	}
	return files.CheckDestination(o.path)
}

func (a *app) save(_ context.Context, o *outputFlag, net *slant.Network) error {
	if o.path == "" {
		return nil
	}
	return net.Save(o.path)
}
