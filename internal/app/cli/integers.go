package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
)

func addStepFlags(command *cobra.Command, inputs, outputs *[]string) {
	split := func(list string) ([]string, error) { return splitList(list), nil }
	parsedFlag(command, inputs, "input-step",
		"in integers, the input i stands for i times `S`; S1,S2,... gives one per input (default 1)", split)
	parsedFlag(command, outputs, "output-step",
		"in integers, the output i stands for i times `S`; S1,S2,... gives one per output (default 1)", split)
}

// integerLines stand in for the size of a network.
func integerLines(r *slant.Report) (out lines) {
	out.add("model", "%s, %s", r.Precision, claim.DataBytes(r))
	if r.Integers.Form != "" {
		out.add("form", "%s", r.Integers.Form)
	}
	var inputs []string
	for i, name := range namesOr(r.Inputs, "x", len(r.Integers.InputSteps)) {
		if i < len(r.Domain) {
			name = r.Domain[i].Name
		}
		ends := r.Integers.InputRanges[i]
		inputs = append(inputs, fmt.Sprintf("%s from %d to %d in steps of %s", name, ends[0], ends[1], r.Integers.InputSteps[i]))
	}
	for i, input := range inputs {
		out.add(map[bool]string{true: "integers"}[i == 0], "%s", input)
	}
	out.add("", "%s in steps of %s", map[bool]string{true: "outputs", false: "output"}[len(r.Integers.OutputSteps) > 1],
		claim.List(r.Integers.OutputSteps))
	return out
}

// coversRounded reports whether the proof covers the whole input nearest a row, and warns of the first such row.
func (e *evaluation) coversRounded(row []float64) bool {
	whole := slices.Clone(row)
	if e.net.Round(whole); !e.net.Covers(whole) {
		return false
	}
	if !e.rounded {
		e.warn("the input %v is not a multiple of its step, so %v was taken; later ones are not reported",
			strings.Trim(fmt.Sprint(row), "[]"), strings.Trim(fmt.Sprint(whole), "[]"))
	}
	e.rounded = true
	return true
}
