package network

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Kind says how a layer connects its inputs to its outputs.
type Kind uint8

// The kinds of layer. All but Dense and Sparse are elementwise: output i depends on input i alone, and
// Weights holds one number per output. They keep an imported file's operators apart, because
// folding one into its neighbour would hide its rounding from a proof. Package arithmetic
// covers every order of operations named here.
const (
	// Dense is σ(W·x + b): each neuron adds its products and its bias in any order, fused or not.
	Dense Kind = iota

	// Scale is σ(Weights[i]·x[i] + Beta·Bias[i]), fused or not. It holds a product with a
	// constant, a sum with one, an activation on its own, or a Gemm's alpha and beta.
	Scale

	// Divide is σ(x[i]/Weights[i] + Bias[i]). A runtime may multiply by the rounded reciprocal.
	Divide

	// Normalize is batch normalisation, σ((x[i] − Mean[i])·s + Bias[i]) with
	// s = Weights[i]/√(Variance[i] + Epsilon). A runtime may work out s in any order, and may
	// compute x[i]·s + (Bias[i] − Mean[i]·s), as ONNX Runtime does: so the rounding error
	// grows with |x[i]·s| + |Mean[i]·s|, even where x[i] is near the mean.
	Normalize

	// Sparse is Dense with its zero weights left out. It is not elementwise.
	Sparse
)

var kindNames = []string{"dense", "scale", "divide", "normalize", "sparse"}

// ParseKind reads a kind's name.
func ParseKind(name string) (Kind, error) {
	if i := slices.Index(kindNames, name); i >= 0 {
		return Kind(i), nil
	}
	return 0, fmt.Errorf("unknown layer kind %q: this version knows %s", name, strings.Join(kindNames, ", "))
}

func (k Kind) String() string { return kindNames[k] }

// Layer is a tuple of neurons with one activation.
type Layer struct {
	Kind            Kind
	Inputs, Outputs int
	Weights         []float64 // Dense: one row of Inputs weights per neuron
	Bias            []float64
	Activation      Activation

	Beta           float64   // Scale only, and never 0 there
	Mean, Variance []float64 // Normalize only
	Epsilon        float64   // Normalize only

	// Sparse only: how many of the Weights each neuron has, and the input that each applies to.
	Counts, Columns []int
}

// NewDense returns a dense layer whose weights are all zero.
func NewDense(inputs, outputs int, activation Activation) Layer {
	return Layer{
		Inputs: inputs, Outputs: outputs, Activation: activation,
		Weights: make([]float64, inputs*outputs), Bias: make([]float64, outputs),
	}
}

// Row returns the weights of one neuron of a dense layer.
func (l *Layer) Row(neuron int) []float64 {
	return l.Weights[neuron*l.Inputs : (neuron+1)*l.Inputs]
}

// Name is that of the layer's kind.
func (l *Layer) Name() string { return l.Kind.String() }

func (l *Layer) String() string {
	return fmt.Sprintf("%v, %d → %d, %v", l.Kind, l.Inputs, l.Outputs, l.Activation)
}

// Widths is that of an [Operator].
func (l *Layer) Widths() ([]int, int) { return []int{l.Inputs}, l.Outputs }

func (l *Layer) units() int {
	if l.HasNeurons() {
		return l.Outputs
	}
	return 0
}

func (l *Layer) validate(precision Precision) error {
	if l.Inputs < 1 || l.Outputs < 1 {
		return fmt.Errorf("it has %d inputs and %d neurons, and needs at least one of each", l.Inputs, l.Outputs)
	}
	if int(l.Kind) >= len(kindNames) || !l.Activation.valid() {
		return errors.New("its kind or its activation is unknown")
	}
	rowLength := l.Inputs
	if l.Kind != Dense {
		rowLength = 1
	}
	if l.Kind == Sparse {
		if err := l.validateSparse(); err != nil {
			return err
		}
	} else if len(l.Counts)+len(l.Columns) > 0 {
		return errors.New("only a sparse layer has counts and columns")
	} else if len(l.Bias) != l.Outputs || len(l.Weights)%l.Outputs != 0 || len(l.Weights)/l.Outputs != rowLength {
		return fmt.Errorf("%d weights and %d biases do not fit %d inputs and %d neurons",
			len(l.Weights), len(l.Bias), l.Inputs, l.Outputs)
	}
	return cmp.Or(holds(precision, "weight", l.Weights...), holds(precision, "bias", l.Bias...),
		holds(precision, "mean", l.Mean...), holds(precision, "variance", l.Variance...),
		holds(precision, "constant", l.Beta, l.Epsilon), l.validateKind(precision))
}

// Apply is that of [Plain].
func (l *Layer) Apply(y []float64, operands ...[]float64) {
	x := operands[0]
	if !l.HasNeurons() {
		for i := range y {
			slope, offset := l.Line(i)
			y[i] = l.Activation.Apply(slope*x[i] + offset)
		}
		return
	}
	for i, neuron := range l.Neurons() {
		z := l.Bias[i]
		for k, w := range neuron.Weights {
			z += w * x[neuron.Column(k)]
		}
		y[i] = l.Activation.Apply(z)
	}
}
