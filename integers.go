package slant

import (
	"math"

	"github.com/slant-nn/slant/internal/model/integer"
)

// The precisions of an integer model, whose values between input and output have at most so many bits.
// It takes and gives 32-bit whole numbers, each of which stands for a multiple of a step.
const (
	Int32 Precision = "int32"
	Int64 Precision = "int64"
)

// Integers describes an integer model. Its bound holds at every whole input in the domain.
type Integers struct {
	Form      string `json:"form"`       // for people: how the search laid it out
	DataBytes int    `json:"data_bytes"` // of its tables

	// The whole number i stands for i times its step, a constant formula.
	InputSteps  []string `json:"input_steps"`
	OutputSteps []string `json:"output_steps"`

	InputRanges [][2]int64 `json:"input_ranges"` // the whole numbers that each input is held to
}

func integersOf(p *integer.Program) *Integers {
	if p == nil {
		return nil
	}
	about := &Integers{Form: p.Form, DataBytes: p.DataBytes()}
	for _, input := range p.Inputs {
		about.InputSteps = append(about.InputSteps, input.Step)
		about.InputRanges = append(about.InputRanges, [2]int64{input.Low, input.High})
	}
	for _, output := range p.Outputs {
		about.OutputSteps = append(about.OutputSteps, output.Step)
	}
	return about
}

// Round moves each input of some rows to the nearest whole one of an integer model, as [Network.EvalBatch] does.
// For any other network it does nothing.
func (n *Network) Round(rows []float64) {
	steps := n.inputSteps()
	for i := range min(len(rows), len(rows)*len(steps)) {
		if step := &steps[i%len(steps)]; !math.IsNaN(rows[i]) {
			rows[i] = step.Float(step.Nearest(rows[i]))
		}
	}
}

func inputStepsOf(p *integer.Program) []integer.Step {
	if p == nil {
		return nil
	}
	steps, _, _ := p.Steps() // the program is valid
	return steps
}

// coversWhole is Covers for an integer model.
func (n *Network) coversWhole(row []float64) bool {
	for i, step := range n.inputSteps() {
		whole, is := step.Whole(row[i])
		// A whole input on the edge may be a rounding away from its float.
		x, side := step.Times(whole), n.model.Claim.Domain[i].Proven
		if !is || x.Hi < side[0] || x.Lo > side[1] {
			return false
		}
	}
	return n.model.Claim.Where == nil || n.meetsConditions()(row)
}
