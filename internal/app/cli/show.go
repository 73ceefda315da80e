package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/base/words"
)

// A network with more weights than this is not written out neuron by neuron.
const maxShownWeights = 100

// Of a large network with many layers, this many at each end are listed.
const endLayers = 4

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show MODEL",
		Short: "Describe a model: its claim, its layers and, if they are few, its neurons",
		Long: `Show describes a model: its claim, its layers and, if they are few, its neurons.
It repeats the claim without checking it; verify does that.`,
		Example:           "  slant show gelu.onnx\n  slant show steps.json --json",
		Args:              needs(1, "one model file"),
		ValidArgsFunction: completeModel,
		RunE: func(_ *cobra.Command, args []string) error {
			net, err := a.load(args[0])
			if err != nil {
				return err
			}
			report := net.Describe()
			a.report = &report
			return a.print(slices.Concat(reportLines(&report),
				spanLines(&report), partLines(&report), layerLines(net, &report)))
		},
	}
}

// spanLines gives the ranges of the inputs in the table that a network learned.
func spanLines(report *slant.Report) (out lines) {
	const maxShownRanges = 8
	label, beyond := "learned on", ""
	if report.EndsHeld {
		label, beyond = "knots", ", and level beyond"
	}
	for i, name := range namesOr(report.Inputs, "x", len(report.Span)) {
		if i == maxShownRanges && len(report.Span) > i+1 {
			out.add("", "%d more inputs", len(report.Span)-i)
			break
		}
		out.add(label, "%s from %s to %s%s", name, report.Span[i].Low, report.Span[i].High, beyond)
		label = ""
	}
	return out
}

// partLines says which parts of the formula cost how many units, and how much of the error.
func partLines(report *slant.Report) (out lines) {
	const maxShownParts = 12
	if report.Parts == nil {
		return nil
	}
	out.add("parts", "%6s  %-8s  %-11s  %s", "units", "error", "method", "of")
	carrying, rest := report.Units, slant.Part{}
	for i, part := range report.Parts {
		if carrying -= part.Units; i < maxShownParts {
			out.add("", "%6d  %-8s  %-11s  %s", part.Units, words.About(part.Error, 2), part.Method, part.Of)
		} else {
			rest.Units, rest.Error = rest.Units+part.Units, rest.Error+part.Error
		}
	}
	if more := len(report.Parts) - maxShownParts; more > 0 {
		out.add("", "%6d  %-8s  %s", rest.Units, words.About(rest.Error, 2), words.Count(more, "more part"))
	}
	out.add("", "%6d  %-8s  %s", carrying, "0", "carry values between parts")
	return out
}

const maxShownNodes = 60

func layerLines(net *slant.Network, report *slant.Report) (out lines) {
	weights := 0
	for i, width := range report.Shape[1:] {
		weights += width * report.Shape[i]
	}
	layers, inputs := net.Layers(), namesOr(report.Inputs, "x", net.Inputs())
	skipped := len(layers) - 2*endLayers
	if report.Architecture == slant.Graph && len(layers) <= maxShownNodes { // its wiring needs them all
		skipped = 0
	}
	for depth, layer := range layers {
		if weights > maxShownWeights && skipped > 1 && depth >= endLayers && depth < endLayers+skipped {
			if depth == endLayers {
				out.add("", "%d more layers", skipped)
			}
			continue
		}
		out.add(fmt.Sprintf("layer %d", depth+1), "%v", layer)
		if weights > maxShownWeights || report.Architecture == slant.Graph {
			continue
		}
		neurons := layer.Neurons()
		if neurons == nil { // the next layer's inputs have no names now
			weights = math.MaxInt
		}
		names := namesOr(nil, string(rune('a'+depth%23)), len(neurons))
		if depth == len(layers)-1 {
			names = namesOr(report.Outputs, "out", len(neurons))
		}
		for i, neuron := range neurons {
			out.add("", "%s = %s", names[i], neuronText(neuron, layer.Activation(), inputs))
		}
		inputs = names
	}
	return out
}

// namesOr returns the names if there are enough, and otherwise numbers a stem.
func namesOr(names []string, stem string, count int) []string {
	if len(names) == count {
		return names
	}
	return words.Numbered(stem, count)
}

func neuronText(neuron slant.Neuron, activation slant.Activation, inputs []string) string {
	var terms []string
	for i, weight := range neuron.Weights {
		if factor := words.About(weight, 6); factor == "1" || factor == "-1" {
			terms = append(terms, strings.TrimSuffix(factor, "1")+inputs[i])
		} else if weight != 0 {
			terms = append(terms, factor+"*"+inputs[i])
		}
	}
	if neuron.Bias != 0 || len(terms) == 0 {
		terms = append(terms, words.About(neuron.Bias, 6))
	}
	sum := strings.ReplaceAll(strings.Join(terms, " + "), "+ -", "- ")
	if activation == slant.Identity {
		return sum
	}
	if strings.ContainsFunc(string(activation), func(r rune) bool { return r < 'a' || r > 'z' }) {
		activation = "σ" // a formula, which the layer's own line gives
	}
	return fmt.Sprintf("%s(%s)", activation, sum)
}
