package network

import (
	"errors"
	"fmt"
	"iter"
)

// NewSparse returns a sparse layer with no neurons yet.
func NewSparse(inputs int, activation Activation) Layer {
	return Layer{Kind: Sparse, Inputs: inputs, Activation: activation}
}

// AddNeuron appends a neuron to a sparse layer. Its columns must rise.
func (l *Layer) AddNeuron(columns []int, weights []float64, bias float64) {
	l.Columns, l.Weights = append(l.Columns, columns...), append(l.Weights, weights...)
	l.Counts, l.Bias, l.Outputs = append(l.Counts, len(columns)), append(l.Bias, bias), l.Outputs+1
}

// HasNeurons reports whether the layer is dense or sparse, and not elementwise.
func (l *Layer) HasNeurons() bool { return l.Kind == Dense || l.Kind == Sparse }

// Neuron is the weights of one neuron. Columns is nil where there is a weight for every input.
type Neuron struct {
	Columns []int
	Weights []float64
}

// Column is the input that a weight applies to.
func (n Neuron) Column(weight int) int {
	if n.Columns == nil {
		return weight
	}
	return n.Columns[weight]
}

// Neurons lists the neurons of a dense or sparse layer, in order.
func (l *Layer) Neurons() iter.Seq2[int, Neuron] {
	return func(yield func(int, Neuron) bool) {
		start := 0
		for i := range l.Outputs {
			neuron, end := Neuron{}, start+l.Inputs
			if l.Kind == Sparse {
				end = start + l.Counts[i]
				neuron.Columns = l.Columns[start:end]
			}
			if neuron.Weights, start = l.Weights[start:end], end; !yield(i, neuron) {
				return
			}
		}
	}
}

// Densified returns a sparse layer as a dense one, and any other as it is.
func (l *Layer) Densified() Layer {
	if l.Kind != Sparse {
		return *l
	}
	dense := NewDense(l.Inputs, l.Outputs, l.Activation)
	copy(dense.Bias, l.Bias)
	for i, neuron := range l.Neurons() {
		for k, w := range neuron.Weights {
			dense.Row(i)[neuron.Columns[k]] = w
		}
	}
	return dense
}

func (l *Layer) validateSparse() error {
	if l.Inputs > MaxUnits { // no list of weights has to be as long
		return fmt.Errorf("it has %d inputs, and the limit is %d", l.Inputs, MaxUnits)
	}
	if len(l.Counts) != l.Outputs || len(l.Bias) != l.Outputs || len(l.Columns) != len(l.Weights) {
		return fmt.Errorf("%d counts and %d biases for %d neurons, or %d columns for %d weights, do not fit",
			len(l.Counts), len(l.Bias), l.Outputs, len(l.Columns), len(l.Weights))
	}
	rest := l.Columns
	for i, count := range l.Counts {
		if count < 0 || count > len(rest) {
			return errors.New("the counts add up to more than the weights")
		}
		for k, column := range rest[:count] {
			if column < 0 || column >= l.Inputs || k > 0 && column <= rest[k-1] {
				return fmt.Errorf("the columns of neuron %d must rise, and lie below %d", i+1, l.Inputs)
			}
		}
		rest = rest[count:]
	}
	if len(rest) > 0 {
		return errors.New("the counts add up to less than the weights")
	}
	return nil
}

// maxDensified limits the weights that sparse layers may grow to: 512 MB, and well under what protobuf allows.
const maxDensified = 60_000_000

// Densified returns the same network with no sparse layer.
func (n *Chain) Densified() (*Chain, error) {
	dense, err := n.Graph().Densified()
	if err != nil {
		return nil, err
	}
	return dense.Chain()
}
