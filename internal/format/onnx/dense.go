package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// dense pushes a layer without bias, from a row of weights per neuron.
func (im *importer) dense(weights []float64, s shape) (*tensor, error) {
	outputs := len(weights) / int(im.width)
	if outputs == 0 {
		return nil, errors.New("it has no weights")
	}
	l := network.Layer{Inputs: int(im.width), Outputs: outputs, Weights: weights, Bias: make([]float64, outputs)}
	result, err := im.push(l, s, true)
	if err == nil && !im.holdsRows(result) {
		err = fmt.Errorf("it gives the shape %v, which does not keep the rows apart", s)
	}
	return result, err
}

// product multiplies two matrices, of which inputs[data] is data. turned says which are transposed first.
func (im *importer) product(matrices [2]*tensor, data int, turned [2]bool) (*tensor, error) {
	var shapes [2]shape
	for i, t := range matrices {
		if shapes[i] = slices.Clone(t.shape); len(t.shape) != 2 {
			return nil, fmt.Errorf("its operand of shape %v is not a matrix", t.shape)
		}
		if turned[i] {
			slices.Reverse(shapes[i])
		}
	}
	// The sum must run over exactly one row of the data, and along it.
	alongRows := turned[data] == (data == 1) || im.rows == 1 || im.width == 1
	if shapes[0][1] != im.width || shapes[1][0] != im.width || !alongRows {
		err := fmt.Errorf("the product of shapes %v and %v is not a dense layer on rows of %d",
			shapes[0], shapes[1], im.width)
		inner := [2]int64{shapes[0][1], shapes[1][0]}
		return nil, im.unlessOneRow(err, inner[data] == anyRows*im.width && inner[1-data] == im.width)
	}
	// With the data on the right the result has a column per row, which only one row or one neuron can make up for.
	if data == 1 && im.rows != 1 && shapes[0][0] != 1 {
		return nil, errors.New("it has the weights on the left, which Slant reads only for an input of one row")
	}
	weights, s := matrices[1-data], shape{shapes[0][0], shapes[1][1]}
	if turned[1-data] == (data == 1) {
		return im.dense(transposed(weights.floats, int(weights.shape[0])), s)
	}
	return im.dense(im.own(weights.floats), s)
}

// own gives a constant's numbers to a layer. They are copied only if another layer has them.
func (im *importer) own(numbers []float64) []float64 {
	if len(numbers) == 0 || im.owned[&numbers[0]] {
		return slices.Clone(numbers)
	}
	im.owned[&numbers[0]] = true
	return numbers
}

func (im *importer) gemm(n *node) (*tensor, error) {
	alpha, beta := n.float("alpha", 1), n.float("beta", 1)
	turned := [2]bool{n.flag("transA", 0), n.flag("transB", 0)}
	data, err := im.operands(n, 2)
	if err != nil {
		return nil, err
	}
	result, err := im.product([2]*tensor(n.inputs), data, turned)
	if err != nil {
		return nil, err
	}
	bias := make([]float64, im.width)
	if c := n.inputs[2]; c == nil || beta == 0 {
		beta = 1
	} else if bias, _, err = im.spread(c, result.shape); err != nil {
		return nil, err
	} else if len(c.shape) > 2 {
		return nil, fmt.Errorf("its bias has the shape %v", c.shape)
	}
	if alpha == 1 && beta == 1 {
		im.last().Bias, im.usages[im.at].unbiased = bias, n.inputs[2] == nil
		return result, nil
	}
	l := network.NewElementwise(network.Scale, len(bias))
	l.Weights, l.Beta, l.Bias = slices.Repeat([]float64{alpha}, len(bias)), beta, bias
	return im.push(l, result.shape, false)
}

// matMul follows numpy.matmul: a vector becomes a matrix for the product, and axes before the last two are a stack.
func (im *importer) matMul(n *node) (*tensor, error) {
	data, err := im.operands(n, 2)
	if err != nil {
		return nil, err
	}
	a, b := n.inputs[0].shape, n.inputs[1].shape
	if len(a) == 0 || len(b) == 0 || len(b) > 2 || data == 1 && len(a) > 2 {
		return nil, fmt.Errorf("the product of shapes %v and %v is not a dense layer", a, b)
	}
	stack := a[:len(a)-1]
	left, right := shape{stack.size(), a[len(a)-1]}, shape{b[0], b[1:].size()}
	result, err := im.product([2]*tensor{n.inputs[0].reshaped(left), n.inputs[1].reshaped(right)}, data, [2]bool{})
	if err != nil {
		return nil, err
	}
	return result.reshaped(slices.Concat(stack, b[1:])), nil
}

// conv reads a kernel that covers its whole input, which is how MATLAB writes a dense layer on an image.
func (im *importer) conv(n *node) (*tensor, error) {
	if _, err := im.operands(n, 1); err != nil {
		return nil, err
	}
	x, kernel, bias := n.inputs[0].shape, n.inputs[1].shape, n.inputs[2]
	if len(x) < 3 || len(kernel) != len(x) || x[0] != im.rows || !slices.Equal(x[1:], kernel[1:]) {
		return nil, errors.New("its kernel does not cover its whole input, so it is not a dense layer")
	}
	padding := n.text("auto_pad", "NOTSET")
	n.integers("strides", nil) // the kernel has one place to be
	all := func(name string, want int64) bool {
		return !slices.ContainsFunc(n.integers(name, nil), func(v int64) bool { return v != want })
	}
	if padding != "NOTSET" && padding != "VALID" || !all("pads", 0) || !all("dilations", 1) ||
		n.integer("group", 1) != 1 || !slices.Equal(n.integers("kernel_shape", kernel[2:]), kernel[2:]) {
		return nil, errors.New("it has padding, dilation, groups or another kernel shape, so it is not a dense layer")
	}
	if bias != nil && !slices.Equal(bias.shape, kernel[:1]) {
		return nil, fmt.Errorf("its bias has the shape %v", bias.shape)
	}
	result, err := im.dense(im.own(n.inputs[1].floats), append(shape{x[0], kernel[0]}, shape{}.padded(len(x)-2)...))
	if err == nil && bias != nil {
		im.complete(slices.Clone(bias.floats))
	}
	return result, err
}
