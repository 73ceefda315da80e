package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// spread broadcasts a constant over data of shape s. It returns the constant's value at each
// place in a row, and the shape of the result. The data must not grow, and every row must fare alike.
func (im *importer) spread(c *tensor, s shape) ([]float64, shape, error) {
	rank := max(len(s), len(c.shape))
	from, to := c.shape.padded(rank), s.padded(rank)
	for axis, size := range from {
		if size != 1 && (size != to[axis] || im.rows > 1 && axis == rowAxis(to) && !alike(c.floats, int(size))) {
			err := fmt.Errorf("its constant of shape %v does not apply alike to each row of data of shape %v", c.shape, s)
			return nil, nil, im.unlessOneRow(err, size > 1 && to[axis] > anyRows && to[axis]/anyRows == size)
		}
	}
	return picked(c.floats, sources(from, to, im.width)), to, nil
}

func negated(values []float64) []float64 {
	for i := range values {
		values[i] = -values[i]
	}
	return values
}

func (im *importer) elementwise(kind network.Kind) network.Layer {
	return network.NewElementwise(kind, int(im.width))
}

func (im *importer) arithmetic(n *node) (*tensor, error) {
	if a, b := n.inputs[0], n.inputs[1]; n.operator == "Mul" && !a.isData() && !b.isData() &&
		a.kind == im.kind && b.kind == im.kind && len(b.shape) == 0 && b.floats[0] != 0 {
		product := a.reshaped(a.shape)
		product.factor = b.floats[0] // Write gives a Scale layer's beta so
		return product, nil
	}
	if a, b := n.inputs[0], n.inputs[1]; b.isData() && (a.isData() || n.operator == "Div") {
		return im.combine(operations[n.operator], a, b)
	}
	im.grow(n)
	data, err := im.operands(n, 2)
	if err != nil {
		return nil, err
	}
	c := n.inputs[1-data]
	values, s, err := im.spread(c, n.inputs[data].shape)
	if err != nil {
		return nil, err
	}
	if err := checkKept(c.floats, neutralOf(n.operator)); err != nil {
		return nil, err
	}
	l := im.elementwise(network.Scale)
	switch {
	case n.operator == "Mul":
		if err := im.checkFactor(c); err != nil {
			return nil, err
		}
		l.Weights = values
		return im.push(l, s, true)
	case n.operator == "Div":
		l = im.elementwise(network.Divide)
		l.Weights = values
		return im.push(l, s, true)
	case n.operator == "Sub" && data == 0:
		return im.add(negated(values), 0, s)
	case n.operator == "Sub":
		l.Weights, l.Bias = negated(l.Weights), values
		return im.push(l, s, false)
	default:
		return im.add(values, c.factor, s)
	}
}

// grow repeats the data of a node of two inputs within each row, if its constant asks for that.
func (im *importer) grow(n *node) {
	s, err := joint(n.inputs[0].shape, n.inputs[1].shape)
	for i, t := range n.inputs {
		if err == nil && t.isData() && s.size() != t.shape.size() {
			if grown, err := im.broadcast(t, s); err == nil {
				n.inputs[i] = grown
			}
		}
	}
}

// add makes a constant the bias of a layer that has none: that is one of the orders of operations
// that the layer's kind allows. Any other sum is rounded on its own, and gets its own layer.
func (im *importer) add(bias []float64, factor float64, s shape) (*tensor, error) {
	if !im.mayAlter() || !im.usages[im.at].unbiased || factor != 0 && im.last().Kind != network.Scale {
		if _, err := im.push(im.elementwise(network.Scale), s, true); err != nil {
			return nil, err
		}
	}
	im.complete(bias)
	if factor != 0 {
		im.last().Beta = factor
	}
	return im.atHand(s), nil
}

func (im *importer) negate(n *node) (*tensor, error) {
	if c := n.inputs[0]; !c.isData() && c.kind.isFloat() {
		return &tensor{kind: c.kind, shape: c.shape, floats: negated(slices.Clone(c.floats))}, im.spend(c.shape.size())
	}
	if _, err := im.operands(n, 1); err != nil {
		return nil, err
	}
	l := im.elementwise(network.Scale)
	l.Weights = negated(l.Weights)
	return im.push(l, n.inputs[0].shape, true)
}

func (im *importer) normalize(n *node) (*tensor, error) {
	if _, err := im.operands(n, 1); err != nil {
		return nil, err
	}
	n.float("momentum", 0) // only training uses it
	if im.opset < 9 && !n.flag("spatial", 1) || im.opset >= 14 && n.flag("training_mode", 0) {
		return nil, errors.New("it is in training mode, or not spatial: export the network for inference")
	}
	s, l := n.inputs[0].shape, im.elementwise(network.Normalize)
	l.Epsilon = n.float("epsilon", 1e-5)
	for i, field := range []*[]float64{&l.Weights, &l.Bias, &l.Mean, &l.Variance} {
		c := n.inputs[i+1]
		if len(s) < 2 || !slices.Equal(c.shape, s[1:2]) {
			return nil, fmt.Errorf("its parameter of shape %v does not fit the channels of data of shape %v", c.shape, s)
		}
		var err error
		if *field, _, err = im.spread(c.reshaped(slices.Concat(c.shape, shape{}.padded(len(s)-2))), s); err != nil {
			return nil, err
		}
	}
	return im.push(l, s, false)
}

func (im *importer) activation(n *node) (*tensor, error) {
	if _, err := im.operands(n, 1); err != nil {
		return nil, err
	}
	for a, operator := range activationOperators {
		if operator == n.operator {
			return im.activate(a, n.inputs[0].shape)
		}
	}
	return nil, errors.New("it is not a known activation")
}

func (im *importer) activate(a network.Activation, s shape) (*tensor, error) {
	if !im.mayAlter() || im.last().Activation != network.Identity {
		if _, err := im.push(im.elementwise(network.Scale), s, false); err != nil {
			return nil, err
		}
	}
	im.last().Activation, im.usages[im.at].unbiased = a, false
	return im.atHand(s), nil
}

// greater reads x > 0, which a Cast then makes a step.
func (im *importer) greater(n *node) (*tensor, error) {
	if _, err := im.operands(n, 1); err != nil {
		return nil, err
	}
	thresholds, s, err := im.spread(n.inputs[1], n.inputs[0].shape)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(thresholds, func(t float64) bool { return t != 0 }) {
		return nil, errors.New("it compares with a number other than 0: subtract that number first")
	}
	result, err := im.activate(network.Step, s)
	if err == nil {
		result.kind = boolElement
	}
	return result, err
}

func (im *importer) cast(n *node) (*tensor, error) {
	from := n.inputs[0]
	result := from.reshaped(from.shape)
	result.kind = element(n.integer("to", 0))
	n.flag("saturate", 1)                 // for 8-bit floats only
	n.attribute("round_mode", stringKind) // likewise
	switch {
	case result.kind == from.kind, from.isData() && result.kind == im.kind:
		return result, nil
	case from.isData():
		return nil, fmt.Errorf("it changes the precision from %v to %v, and a network has one precision",
			im.kind, result.kind)
	case !from.kind.isFloat() && result.kind.isFloat() && !slices.ContainsFunc(from.integers, isLarge):
		result.floats, result.integers = make([]float64, len(from.integers)), nil
		for i, x := range from.integers {
			result.floats[i] = float64(x)
		}
		return result, im.spend(int64(len(from.integers)))
	case from.kind == int32Element && result.kind == int64Element,
		from.kind == float32Element && result.kind == float64Element:
		return result, nil
	case from.kind == float64Element && result.kind == float32Element:
		result.floats = make([]float64, len(from.floats))
		for i, x := range from.floats {
			result.floats[i] = network.Float32.Round(x)
		}
		return result, errors.Join(result.checkFinite(), im.spend(int64(len(from.floats))))
	}
	return nil, fmt.Errorf("a cast from %v to %v is not supported", from.kind, result.kind)
}

// isLarge reports whether float32 may not hold an integer, which may also stand for the number of rows.
func isLarge(x int64) bool { return x < -1<<24 || x > 1<<24 }

// dropout does nothing in inference.
func (im *importer) dropout(n *node) (*tensor, error) {
	n.float("ratio", 0)
	n.integer("seed", 0)
	if training := n.inputs[2]; training != nil && !slices.Equal(training.integers, []int64{0}) {
		return nil, errors.New("it is in training mode: export the network for inference")
	}
	return n.inputs[0], nil
}
