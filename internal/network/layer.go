package network

import (
	"fmt"
	"math"
)

// Kind says how a layer connects its inputs to its outputs.
type Kind uint8

// The kinds of layer.
const (
	// Dense is σ(W·x + b): each neuron adds its products and its bias in any order, fused or not.
	Dense Kind = iota
)

// Layer is a tuple of neurons with one activation.
type Layer struct {
	Kind            Kind
	Inputs, Outputs int
	Weights         []float64 // one row of Inputs weights per neuron
	Bias            []float64
	Activation      Activation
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

func (l *Layer) validate(precision Precision) error {
	if l.Inputs < 1 || l.Outputs < 1 {
		return fmt.Errorf("it has %d inputs and %d neurons, and needs at least one of each", l.Inputs, l.Outputs)
	}
	if len(l.Bias) != l.Outputs || len(l.Weights)%l.Outputs != 0 || len(l.Weights)/l.Outputs != l.Inputs {
		return fmt.Errorf("%d weights and %d biases do not fit %d inputs and %d neurons",
			len(l.Weights), len(l.Bias), l.Inputs, l.Outputs)
	}
	for _, numbers := range [][]float64{l.Weights, l.Bias} {
		for _, w := range numbers {
			if math.IsInf(w, 0) || precision.Round(w) != w {
				return fmt.Errorf("the weight %v is not a finite %v", w, precision)
			}
		}
	}
	return nil
}

// apply evaluates the layer on one row in float64.
func (l *Layer) apply(x []float64) []float64 {
	y := make([]float64, l.Outputs)
	for i := range y {
		z := l.Bias[i]
		for j, w := range l.Row(i) {
			z += w * x[j]
		}
		y[i] = l.Activation.Apply(z)
	}
	return y
}
