package onnx

import (
	"errors"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// The operators here join two branches, or a branch and a constant that no layer can hold.

var operations = map[string]network.Operation{
	"Add": network.Add, "Sum": network.Add, "Sub": network.Subtract, "Mul": network.Multiply, "Div": network.Quotient,
	"Min": network.Minimum, "Max": network.Maximum,
}

func (im *importer) combine(operation network.Operation, a, b *tensor) (*tensor, error) {
	if !a.isData() && !b.isData() || a.factor != 0 || b.factor != 0 {
		return nil, errConstants
	}
	s, err := joint(a.shape, b.shape)
	if err != nil {
		return nil, err
	}
	var operands []network.Value
	for _, t := range []*tensor{a, b} {
		if t, err = im.broadcast(t, s); err != nil {
			return nil, err
		}
		operands = append(operands, im.focus(t))
	}
	im.node(&network.Combine{Operation: operation, Width: int(im.width)}, operands...)
	return im.atHand(s), nil
}

// extreme reads Min and Max.
func (im *importer) extreme(n *node) (result *tensor, err error) {
	data := slices.IndexFunc(n.inputs, func(t *tensor) bool { return t != nil && t.isData() })
	if data < 0 {
		return nil, errConstants
	}
	result = n.inputs[data]
	for i, t := range n.inputs {
		if t != nil && i != data && err == nil {
			result, err = im.combine(operations[n.operator], result, t)
		}
	}
	return result, err
}

// clip reads limits that are not the same for all neurons.
func (im *importer) clip(n *node) (result *tensor, err error) {
	result = n.inputs[0]
	for i, operation := range []network.Operation{network.Maximum, network.Minimum} {
		if limit := n.inputs[i+1]; limit != nil && err == nil {
			result, err = im.combine(operation, result, limit)
		}
	}
	return result, err
}

// prelu reads a slope for each neuron, as max(x, slope·x) if none is above 1, and else as relu(x) - slope·relu(-x).
// Either rounds the one product that the operator does.
func (im *importer) prelu(n *node) (*tensor, error) {
	if _, err := im.operands(n, 1); err != nil {
		return nil, err
	}
	slopes, s, err := im.spread(n.inputs[1], n.inputs[0].shape)
	if err != nil {
		return nil, err
	}
	scaled := func(from *tensor, weights []float64, a network.Activation) *tensor {
		im.focus(from)
		l := im.elementwise(network.Scale)
		copy(l.Weights, weights)
		l.Activation = a
		result, failure := im.push(l, s, false)
		err = errors.Join(err, failure)
		return result
	}
	x := im.atHand(s)
	operation, first, second := network.Maximum, x, x
	if slices.Max(slopes) > 1 {
		operation, first = network.Subtract, scaled(x, nil, network.ReLU)
		second = scaled(x, slices.Repeat([]float64{-1}, len(slopes)), network.ReLU)
	}
	if second = scaled(second, slopes, network.Identity); err != nil {
		return nil, err
	}
	return im.combine(operation, first, second)
}
