package cli

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
)

// The host's arrays are files of little-endian float64s in its folder, row after row.

func decodeArray(data []byte) []float64 {
	numbers := make([]float64, len(data)/8)
	for i := range numbers {
		numbers[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
	}
	return numbers
}

// transform reads the array "rows", and writes the array "values".
func (h *host) transform(inputs, outputs int, apply func(dst, src []float64) error) error {
	data, err := os.ReadFile(filepath.Join(h.folder, "rows"))
	if err != nil {
		return err
	}
	if inputs == 0 || len(data)%(8*inputs) != 0 {
		return errors.New("the array ends within a row")
	}
	src := decodeArray(data)
	dst := make([]float64, len(src)/inputs*outputs)
	if err := apply(dst, src); err != nil {
		return err
	}
	data = data[:0]
	for _, y := range dst {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(y))
	}
	return os.WriteFile(filepath.Join(h.folder, "values"), data, 0o600)
}

// applyCommand is eval for an array.
func (a *app) applyCommand() *cobra.Command {
	command := &cobra.Command{Use: "apply MODEL", Args: cobra.ExactArgs(1)}
	probabilities := command.Flags().Bool("probabilities", false, "")
	command.RunE = func(_ *cobra.Command, args []string) error {
		net, err := a.load(args[0])
		if err != nil {
			return err
		}
		e := a.newEvaluation(net, false, *probabilities)
		return a.host.transform(net.Inputs(), net.Outputs(), func(dst, src []float64) error {
			if e.evaluate(dst, src); *probabilities {
				return net.Probabilities(dst)
			}
			return nil
		})
	}
	return command
}

// valuesCommand encloses formulas at an array of points, as the provers read them: a low and a high end for each.
func (a *app) valuesCommand() *cobra.Command {
	command := &cobra.Command{Use: "values TEXT NAME...", Args: cobra.MinimumNArgs(2)}
	command.RunE = func(_ *cobra.Command, args []string) error {
		var target slant.Target
		if err := a.readFormulas(&target, args[:1]); err != nil {
			return err
		}
		evaluators, err := evaluatorsOf(target.Formulas[0], args[1:])
		if err != nil {
			return err
		}
		return a.host.transform(len(args)-1, 2*len(evaluators), func(dst, src []float64) error {
			for row := range slices.Chunk(src, len(args)-1) {
				for _, f := range evaluators {
					value := f.Enclose(interval.AppendPoints(nil, row)...)
					dst[0], dst[1], dst = value.Lo, value.Hi, dst[2:]
				}
			}
			return nil
		})
	}
	return command
}

func evaluatorsOf(text string, names []string) (evaluators []*formula.Evaluator, err error) {
	scope, err := formula.NewScope(names)
	if err != nil {
		return nil, err
	}
	if err := scope.Read(text); err != nil {
		return nil, err
	}
	outputs, err := scope.Outputs()
	for _, output := range outputs {
		f, err := scope.Target(output, nil)
		if err != nil {
			return nil, err
		}
		evaluators = append(evaluators, f.Evaluator(taylor.NewSpace(0, 2)))
	}
	return evaluators, err
}

// holdsTable reports whether a path is that of a table which the host has written.
func (h *host) holdsTable(path string) bool {
	return h != nil && filepath.Dir(path) == h.folder && filepath.Ext(path) == ".table"
}

// readArrays reads a line of JSON with a table's names, and then its inputs, its targets and any sigmas.
func readArrays(path string) (*slant.Table, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	line, data, _ := bytes.Cut(data, []byte("\n"))
	var header struct {
		Rows                     int
		Inputs, Targets, Classes []string
	}
	if err := json.Unmarshal(line, &header); err != nil {
		return nil, err
	}
	numbers, inputs := decodeArray(data), header.Rows*len(header.Inputs)
	targets := inputs + header.Rows*len(header.Targets)
	if header.Rows < 0 || targets > len(numbers) {
		return nil, errors.New("the array ends within the table")
	}
	table := &slant.Table{
		Inputs: numbers[:inputs:inputs], Targets: numbers[inputs:targets:targets],
		InputNames: header.Inputs, TargetNames: header.Targets, Classes: header.Classes,
	}
	if targets < len(numbers) {
		table.Sigmas = numbers[targets:]
	}
	return table, nil
}
