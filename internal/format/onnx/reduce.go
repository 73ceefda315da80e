package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// The operators here work on groups of numbers in a row: those that differ only along some axes.

// groups lists the places in each group, and returns the shape with those axes cut down to 1.
func (im *importer) groups(t *tensor, axes []bool) (groups [][]int, reduced shape, err error) {
	if !t.isData() {
		return nil, nil, errConstants
	}
	reduced = slices.Clone(t.shape)
	for axis, marked := range axes {
		if marked && reduced[axis] > 1 {
			reduced[axis], err = 1, errors.Join(err, im.checkAxis(t.shape, axis))
		}
	}
	if err != nil {
		return nil, nil, errAcrossRows
	}
	groups = make([][]int, reduced.size()/im.rows)
	for place, group := range sources(reduced, t.shape, im.widthOf(t)) {
		groups[group] = append(groups[group], place)
	}
	return groups, reduced, im.spend(im.widthOf(t))
}

// eachGroup applies an operator that keeps its width to each group.
func (im *importer) eachGroup(t *tensor, axes []bool, operator func(width int) network.Operator) (*tensor, error) {
	groups, _, err := im.groups(t, axes)
	if err != nil {
		return nil, err
	}
	from := im.picksOf(t)
	results := make([]pick, len(from))
	for _, group := range groups {
		value := im.node(operator(len(group)), im.gathered(picked(from, group)))
		for i, place := range group {
			results[place] = pick{value: value, place: i}
		}
	}
	return im.view(results, t.shape)
}

// fromAxis marks the axis that an attribute names, and all after it.
func (n *node) fromAxis(otherwise int64) []bool {
	axes := make([]bool, len(n.inputs[0].shape))
	first, _ := n.place(n.integer("axis", otherwise), len(axes))
	for axis := range axes {
		axes[axis] = axis >= first
	}
	return axes
}

func (im *importer) softmax(n *node) (*tensor, error) {
	var axes []bool
	if im.opset < 13 {
		axes = n.fromAxis(1)
	} else {
		axes = n.marked([]int64{n.integer("axis", -1)}, len(n.inputs[0].shape))
	}
	return im.eachGroup(n.inputs[0], axes, func(width int) network.Operator {
		return &network.Softmax{Width: width, Log: n.operator == "LogSoftmax"}
	})
}

// reducedAxes reads what was an attribute, and is an input in later opsets. No axes stand for all.
func (n *node) reducedAxes() (axes []int64, keeps bool) {
	if n.inputs[1] != nil {
		axes = n.list(1)
	} else {
		axes = n.integers("axes", nil)
	}
	if n.flag("noop_with_empty_axes", 0) && len(axes) == 0 {
		n.fail(errors.New("it names no axes"))
	}
	return axes, n.flag("keepdims", 1)
}

func (im *importer) reduce(n *node) (*tensor, error) {
	t := n.inputs[0]
	axes, keeps := n.reducedAxes()
	marks := n.marked(axes, len(t.shape))
	if len(axes) == 0 {
		marks = slices.Repeat([]bool{true}, len(marks))
	}
	groups, s, err := im.groups(t, marks)
	if err != nil {
		return nil, err
	}
	for axis, marked := range slices.Backward(marks) {
		if marked && !keeps {
			s = slices.Delete(s, axis, axis+1)
		}
	}
	switch n.operator {
	case "ReduceMax":
		return im.tournament(network.Maximum, im.picksOf(t), groups, s)
	case "ReduceMin":
		return im.tournament(network.Minimum, im.picksOf(t), groups, s)
	case "ReduceL2", "ReduceSumSquare":
		if t, err = im.combine(network.Multiply, t, t); err != nil {
			return nil, err
		}
	}
	return im.addUp(n.operator, t, groups, s)
}

// addUp is a dense layer of ones and zeros, which covers any order of adding.
func (im *importer) addUp(operator string, t *tensor, groups [][]int, s shape) (*tensor, error) {
	im.focus(t)
	if err := im.spend(int64(len(groups)) * im.width); err != nil {
		return nil, err
	}
	sums := network.NewDense(int(im.width), len(groups), network.Identity)
	for i, group := range groups {
		for _, place := range group {
			sums.Row(i)[place] = 1
		}
	}
	if operator == "ReduceL2" {
		sums.Activation = "sqrt(x)"
	}
	result, err := im.push(sums, s, false)
	if operator != "ReduceMean" || err != nil {
		return result, err
	}
	means := im.elementwise(network.Divide)
	means.Weights = slices.Repeat([]float64{float64(len(groups[0]))}, len(groups))
	return im.push(means, s, false)
}

// tournament finds each group's extreme by halving it. The middle number of an odd group is in both halves.
func (im *importer) tournament(operation network.Operation, from []pick, groups [][]int, s shape) (*tensor, error) {
	row, size := picked(from, slices.Concat(groups...)), len(groups[0])
	for ; size > 1; size = (size + 1) / 2 {
		var first, second []pick
		for group := range slices.Chunk(row, size) {
			first, second = append(first, group[:(size+1)/2]...), append(second, group[size/2:]...)
		}
		im.node(&network.Combine{Operation: operation, Width: len(first)}, im.gathered(first), im.gathered(second))
		row = im.picksOf(im.atHand(nil))
	}
	return im.view(row, s)
}

func (im *importer) normalized(t *tensor, axes []bool, epsilon float64, rms bool) (*tensor, error) {
	return im.eachGroup(t, axes, func(width int) network.Operator {
		return &network.LayerNorm{Width: width, Epsilon: epsilon, RMS: rms}
	})
}

// layerNorm reads LayerNormalization and RMSNormalization. ONNX Runtime works in the data's own type, whatever
// stash_type says.
func (im *importer) layerNorm(n *node) (*tensor, error) {
	if _, err := im.operands(n, 1); err != nil {
		return nil, err
	}
	if stash := element(n.integer("stash_type", 1)); stash != float32Element && stash != float64Element {
		return nil, fmt.Errorf("it works in %v, and a network has one precision", stash)
	}
	axes, s := n.fromAxis(-1), n.inputs[0].shape
	result, err := im.normalized(n.inputs[0], axes, n.float("epsilon", 1e-5), n.operator == "RMSNormalization")
	if err != nil || n.err != nil {
		return nil, err
	}
	im.focus(result)
	l := im.elementwise(network.Scale)
	for i, field := range []*[]float64{&l.Weights, &l.Bias} {
		if i+1 == len(n.inputs) || n.inputs[i+1] == nil {
			break
		}
		// SkipLayerNormFusion takes the last axis, whatever the node says, if the scale has only that.
		c := n.inputs[i+1]
		if !slices.Equal(c.shape, s[slices.Index(axes, true):]) {
			return nil, fmt.Errorf("its parameter of shape %v is not of the shape that it normalises in %v", c.shape, s)
		}
		if *field, _, err = im.spread(c, s); err != nil {
			return nil, err
		}
	}
	return im.push(l, s, false)
}
