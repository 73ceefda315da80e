package slant

import (
	"fmt"
	"slices"
	"sync"

	"github.com/slant-nn/slant/internal/data/table"
	"github.com/slant-nn/slant/internal/format"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/train"
)

// Precision is the format that a network is meant to be evaluated in.
type Precision string

// The precisions. Where one is asked for, "" means Float64.
const (
	Float64 Precision = "float64"
	Float32 Precision = "float32"
)

// Network is layers composed, with whatever is claimed of their error.
// It is immutable, and safe for concurrent use.
type Network struct {
	model           *model.Model
	inputs, outputs int
	proof           *prove.Proof // of its claim, if this process made it
	eval64          func() func(dst, src []float64)
	eval32          func() func(dst, src []float32)
	inputSteps      func() []integer.Step // of an integer model
	meetsConditions func() func(row []float64) bool
}

// wrap takes a valid model.
func wrap(m *model.Model) *Network {
	return &Network{
		model:           m,
		inputs:          m.Network.Inputs(),
		outputs:         m.Network.Outputs(),
		eval64:          sync.OnceValue(func() func(dst, src []float64) { return train.Evaluator[float64](m) }),
		eval32:          sync.OnceValue(func() func(dst, src []float32) { return train.Evaluator[float32](m) }),
		inputSteps:      sync.OnceValue(func() []integer.Step { return inputStepsOf(m.Network.Program()) }),
		meetsConditions: sync.OnceValue(func() func([]float64) bool { return conditionsOf(m) }),
	}
}

func conditionsOf(m *model.Model) (meets func(row []float64) bool) {
	if steps := inputStepsOf(m.Network.Program()); steps != nil {
		return prove.MeetsWhole(&m.Claim.Spec, steps)
	}
	return prove.Meets(&m.Claim.Spec)
}

// proven returns the network of a model with a proof's claim. A nil proof claims nothing.
func proven(m *model.Model, proof *prove.Proof) (*Network, error) {
	signed, err := proof.Sign(m)
	if err != nil {
		return nil, err
	}
	net := wrap(signed)
	net.proof = proof
	return net, nil
}

// Load reads Slant's own .json file or an .onnx file. It does not check the file's claim: [Verify] does.
// It also reads a .csv file of knots, as the line that joins them and is level beyond its ends.
func Load(path string) (*Network, error) {
	m, err := format.Load(path, table.ReadKnots)
	if err != nil {
		return nil, typed(err)
	}
	return wrap(m), nil
}

// Inputs is the length of a row that the network takes.
func (n *Network) Inputs() int { return n.inputs }

// Outputs is the length of a row that the network gives.
func (n *Network) Outputs() int { return n.outputs }

// EvalBatch reads rows of inputs from src and writes their outputs to dst, in order.
// After the first call it does not allocate. A ReLU network of one input and one hidden layer
// is evaluated by lookup, in time nearly independent of its size.
//
// For an [LSTM] or a [DNC], the rows are the steps of one sequence. Each call starts from the resting state,
// and it may allocate.
//
// An integer model takes and gives the formula's own units. It moves each input to the nearest whole one in its range,
// and gives the generated code's outputs times their steps.
//
// It panics if src ends within a row or dst is too short.
func (n *Network) EvalBatch(dst, src []float64) {
	n.eval64()(dst[:n.outputLength(len(dst), len(src))], src)
}

// EvalBatch32 is EvalBatch in float32. The bound of a float64 network does not cover it.
func (n *Network) EvalBatch32(dst, src []float32) {
	n.eval32()(dst[:n.outputLength(len(dst), len(src))], src)
}

func (n *Network) outputLength(room, given int) int {
	length := given / n.Inputs() * n.Outputs()
	if given%n.Inputs() != 0 || room < length {
		panic(fmt.Sprintf("slant: %d numbers in and room for %d out do not fit rows of %d inputs and %d outputs",
			given, room, n.Inputs(), n.Outputs()))
	}
	return length
}

// Covers reports whether a row of inputs lies in the domain of the network's claim. Without a claim, none does.
func (n *Network) Covers(row []float64) bool {
	if n.model.Claim == nil || len(row) != n.Inputs() {
		return false
	}
	if n.inputSteps() != nil {
		return n.coversWhole(row)
	}
	for i, side := range n.model.Claim.Domain {
		inside, isBit := side.Proven[0] <= row[i] && row[i] <= side.Proven[1], row[i] == 0 || row[i] == 1
		if !inside || n.model.Claim.Scope == model.ScopeBits && !isBit {
			return false
		}
	}
	return n.model.Claim.Where == nil || n.meetsConditions()(row)
}

// Describe returns the network's size and names, and the claim saved with it.
// The claim is not checked, so the report of a network that has one has no verdict.
func (n *Network) Describe() Report { return describe(n.model) }

func describe(m *model.Model) Report {
	report := Report{
		Units: m.Network.Units(), Shape: m.Network.Shape(), Precision: Precision(m.Network.Precision.String()),
		Inputs: slices.Clone(m.Inputs), Outputs: slices.Clone(m.Outputs), Classes: slices.Clone(m.Classes),
	}
	report.Categories, report.Integers = model.CloneCategories(m.Categories), integersOf(m.Network.Program())
	if chain, err := m.Network.Chain(); err != nil && report.Integers == nil {
		report.Architecture = Architecture(m.Architecture())
		for _, node := range slices.Backward(m.Network.Nodes) {
			if a := (Layer{operator: node.Operator}).Activation(); a != Identity && report.Architecture == Graph {
				report.Activation = a
			}
		}
		if first, is := m.Network.Nodes[0].Operator.(*network.Convolution); is {
			report.Activation = Activation(first.Activation.String())
		}
	} else if report.Units > 0 {
		i := slices.IndexFunc(chain.Layers, func(l network.Layer) bool { return l.Activation != network.Identity })
		report.Activation = Activation(chain.Layers[max(i, 0)].Activation.String())
	}
	if m.Picture != nil {
		report.Picture = new(PictureShape(*m.Picture))
	}
	claim := m.Claim
	if claim == nil {
		report.Verdict, report.Span, report.EndsHeld = Fitted, rangesOf(m.Span()), m.Knots != nil
		return report
	}
	report.setSpec(claim.Spec)
	report.Parts, report.Bound, report.Rounding = partsOf(claim.Parts), claim.Bound, claim.Rounding
	report.Pieces, report.PiecesLowerBound, report.ShapeRounding = claim.Pieces, claim.PiecesLowerBound, claim.ShapeRounding
	return report
}

// Rows returns the table that the network's claim is about, or nil if it holds none.
// [Fit] with a tolerance saves one, which a .json file keeps.
func (n *Network) Rows() *Table {
	m := n.model
	if m.Claim == nil || len(m.Claim.Rows) == 0 {
		return nil
	}
	rows := &Table{InputNames: slices.Clone(m.Inputs), TargetNames: slices.Clone(m.Outputs)}
	rows.Grid = m.Claim.Scope == model.ScopeGrid
	for row := range slices.Chunk(m.Claim.Rows, n.Inputs()+n.Outputs()) {
		rows.Inputs, rows.Targets = append(rows.Inputs, row[:n.Inputs()]...), append(rows.Targets, row[n.Inputs():]...)
	}
	return rows
}
