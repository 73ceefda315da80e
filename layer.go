package slant

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/search/construct"
)

// Activation is the function σ that a neuron applies to its weighted sum:
// one of the constants, or a formula in x such as "x/(1+abs(x))".
type Activation string

// The activations.
const (
	Identity Activation = "identity"
	Step     Activation = "step" // 1 above 0, and 0 at 0 and below
	Sigmoid  Activation = "sigmoid"
	Tanh     Activation = "tanh"
	ReLU     Activation = "relu"
	Softplus Activation = "softplus"
	GELU     Activation = "gelu" // the exact one, by erf
	SiLU     Activation = "silu"
)

// Neuron is σ(Weights·x + Bias). Its layer gives σ.
type Neuron struct {
	Weights []float64
	Bias    float64
}

// Layer is a tuple of neurons that take the same inputs.
type Layer struct {
	operator network.Operator // nil for a layer of no neurons
	from     []network.Value  // nil if it reads just the layer before
	err      error
}

// Dense returns the layer of the given neurons. [NewNetwork] reports a fault in them.
func Dense(activation Activation, neurons ...Neuron) Layer {
	parsed, err := network.ParseActivation(string(activation))
	if err != nil || len(neurons) == 0 {
		return Layer{err: err}
	}
	layer := network.NewDense(len(neurons[0].Weights), len(neurons), parsed)
	for i, neuron := range neurons {
		if len(neuron.Weights) != layer.Inputs {
			return Layer{err: fmt.Errorf("neuron %d has %s, and neuron 1 has %d",
				i+1, words.Count(len(neuron.Weights), "weight"), layer.Inputs)}
		}
		copy(layer.Row(i), neuron.Weights)
		layer.Bias[i] = neuron.Bias
	}
	return Layer{operator: &layer}
}

// inside returns the operator. That of the zero Layer is dense, with no neurons.
func (l Layer) inside() network.Operator {
	if l.operator == nil {
		return &network.Layer{}
	}
	return l.operator
}

// Activation returns the layer's σ.
func (l Layer) Activation() Activation {
	switch o := l.operator.(type) {
	case *network.Layer:
		return Activation(o.Activation.String())
	case *network.Convolution:
		return Activation(o.Activation.String())
	}
	return Identity
}

// Filters returns a copy of the filters of a convolution layer, and the shape of one: its weights
// are laid out as a picture's pixels are. It returns nil for a layer of another kind.
func (l Layer) Filters() ([]Neuron, PictureShape) {
	c, is := l.operator.(*network.Convolution)
	if !is {
		return nil, PictureShape{}
	}
	return neuronsOf(c.Weights, c.Bias), PictureShape{c.Picture.Channels, c.Window.Height, c.Window.Width}
}

func neuronsOf(weights, bias []float64) []Neuron {
	neurons := make([]Neuron, len(bias))
	for i := range neurons {
		length := len(weights) / len(bias)
		neurons[i] = Neuron{slices.Clone(weights[i*length:][:length]), bias[i]}
	}
	return neurons
}

// Neurons returns a copy of the neurons of a dense or sparse layer. It returns nil for a layer
// of another kind, and for a sparse one whose zeros would make 60 million weights or more.
func (l Layer) Neurons() []Neuron {
	plain, is := l.inside().(*network.Layer)
	if !is || !plain.HasNeurons() {
		return nil
	}
	dense, err := (&network.Chain{Layers: []network.Layer{*plain}}).Densified()
	if err != nil {
		return nil
	}
	return neuronsOf(dense.Layers[0].Weights, plain.Bias)
}

// String describes the layer for people.
func (l Layer) String() string {
	var sources []string
	for _, value := range l.from {
		if sources = append(sources, fmt.Sprint("layer ", value)); value == 0 {
			sources[len(sources)-1] = "the inputs"
		}
	}
	return strings.TrimSuffix(l.inside().String()+", from "+strings.Join(sources, " and "), ", from ")
}

// From lists the layers that one of a [Graph] reads, counted from 1, with 0 for the network's inputs.
// It returns nil for a layer that reads just what comes before it.
func (l Layer) From() (layers []int) {
	for _, value := range l.from {
		layers = append(layers, int(value))
	}
	return layers
}

// NewNetwork composes layers, the first of which takes the inputs, into a float64 network with no claim.
func NewNetwork(layers ...Layer) (*Network, error) {
	net, err := chainOf(layers)
	if err != nil {
		return nil, err
	}
	return unclaimed(net)
}

func chainOf(layers []Layer) (*network.Chain, error) {
	net := &network.Chain{}
	for i, l := range layers {
		if l.err != nil {
			return nil, fmt.Errorf("layer %d: %w", i+1, l.err)
		}
		plain, is := l.inside().(*network.Layer)
		if l.from != nil {
			return nil, fmt.Errorf("layer %d is from a graph in which it reads more than the layer before", i+1)
		}
		if !is {
			return nil, fmt.Errorf("layer %d is of the kind %s, which only Fit or Load can put in a network",
				i+1, l.operator.Name())
		}
		net.Layers = append(net.Layers, *plain)
	}
	return net, nil
}

func unclaimed(net *network.Chain) (*Network, error) {
	if err := net.Validate(); err != nil {
		return nil, err
	}
	return wrap(&model.Model{Network: net.Graph()}), nil
}

// Graph is the architecture of a loaded network that has branches, a softmax or a layer norm. [Fit] makes none.
const Graph Architecture = model.Graph

// Layers returns the layers in order.
func (n *Network) Layers() []Layer {
	var layers []Layer
	for i, node := range n.model.Network.Nodes {
		layer := Layer{operator: node.Operator}
		if !slices.Equal(node.Operands, []network.Value{network.Value(i)}) {
			layer.from = node.Operands
		}
		layers = append(layers, layer)
	}
	return layers
}

// Constant returns the network of one input and one ReLU unit that always gives a finite value.
func Constant(value float64) (*Network, error) { return unclaimed(construct.Constant(value)) }

// SlantStep returns slope·(relu(x - start) - relu(x - stop)): a network of one input and two units
// that is 0 up to start, rises at the slope up to stop, and is level from there on.
func SlantStep(start, stop, slope float64) (*Network, error) {
	if start > stop {
		return nil, errors.New("a slant step cannot stop before it starts")
	}
	return unclaimed(construct.SlantStep(start, stop, slope))
}

// Sum returns the network that gives the sum of two others, with their hidden units side by side and no claim.
// They must agree in inputs, outputs, depth, activations and precision, and end in an Identity layer.
func Sum(a, b *Network) (*Network, error) {
	first, errA := a.model.ChainFor("a sum")
	second, errB := b.model.ChainFor("a sum")
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	net, err := construct.Add(first, second)
	if err != nil {
		return nil, err
	}
	return unclaimed(net)
}
