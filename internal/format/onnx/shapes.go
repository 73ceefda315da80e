package onnx

import (
	"errors"
	"fmt"
	"slices"
)

// The operators here compute nothing: they give constants, or a new shape to the same elements.

func (im *importer) constant(n *node) (*tensor, error) {
	if len(n.attributes) != 1 {
		return nil, errors.New("it needs exactly one value")
	}
	if m, ok := n.attribute("value", tensorKind); ok {
		return im.readTensor(m.child(tensorKind.field()))
	}
	if m, ok := n.attribute("value_int", intKind); ok {
		return &tensor{kind: int64Element, integers: []int64{m.integer(intKind.field())}}, nil
	}
	if m, ok := n.attribute("value_ints", intsKind); ok {
		return vector(m.axes(intsKind.field())), nil
	}
	t := &tensor{kind: float32Element}
	if m, ok := n.attribute("value_floats", floatsKind); ok {
		t.floats = repeated(m, floatsKind.field(), fixed32Type, maxNumbers, fromFloat32)
		t.shape = shape{int64(len(t.floats))}
	} else {
		t.floats = []float64{n.float("value_float", 0)} // any other attribute is left over, and refused
	}
	return t, errors.Join(t.checkFinite(), im.spend(int64(len(t.floats))))
}

func vector(integers []int64) *tensor {
	return &tensor{kind: int64Element, shape: shape{int64(len(integers))}, integers: integers}
}

// list reads an input that is a constant shape, or constant axes.
func (n *node) list(input int) []int64 {
	t := n.inputs[input]
	if t.kind != int64Element && t.kind != int32Element || len(t.shape) > 1 || len(t.integers) > maxRank {
		n.fail(errors.New("it is read only where it works on a short constant list of integers, such as a shape"))
		return nil
	}
	return t.integers
}

// place turns an index that may count from the end into one below count.
func (n *node) place(index int64, count int) (int, bool) {
	if index < -int64(count) || index >= int64(count) {
		n.fail(fmt.Errorf("its axis or index %d is out of range", index))
		return 0, false
	}
	return (int(index) + count) % count, true
}

// marked flags each of a list of different axes.
func (n *node) marked(axes []int64, rank int) []bool {
	marks := make([]bool, rank)
	for _, axis := range axes {
		if i, ok := n.place(axis, rank); ok && marks[i] {
			n.fail(fmt.Errorf("it names axis %d twice", i))
		} else if ok {
			marks[i] = true
		}
	}
	return marks
}

func (im *importer) flatten(n *node) (*tensor, error) {
	s, split := n.inputs[0].shape, len(n.inputs[0].shape)
	if axis := n.integer("axis", 1); axis != int64(split) {
		split, _ = n.place(axis, len(s))
	}
	return im.withShape(n, shape{s[:split].size(), s[split:].size()})
}

func (im *importer) withShape(n *node, s shape) (*tensor, error) {
	t := n.inputs[0]
	if s.size() != t.shape.size() {
		err := fmt.Errorf("it cannot turn the shape %v into %v", t.shape, s)
		return nil, im.unlessOneRow(err, t.isData() && s.size() == im.widthOf(t))
	}
	return t.reshaped(s), nil
}

func (im *importer) reshape(n *node) (*tensor, error) {
	from, to := n.inputs[0].shape, shape(slices.Clone(n.list(1)))
	zeroCopies := im.opset < 14 || !n.flag("allowzero", 0)
	for i, size := range to {
		if size == 0 && zeroCopies && i < len(from) {
			to[i] = from[i]
		}
	}
	if open := slices.Index(to, -1); open >= 0 {
		to[open] = 1
		if rest := to.size(); rest > 0 && from.size()%rest == 0 {
			to[open] = from.size() / rest
		} else {
			to[open] = -1
		}
	}
	return im.withShape(n, to)
}

// squeezeAxes reads what was an attribute until opset 13, and is an input since.
func (im *importer) squeezeAxes(n *node) (axes []int64, given bool) {
	if im.opset >= 13 && n.inputs[1] != nil {
		axes, given = n.list(1), true
	} else if _, ok := n.attributes["axes"]; im.opset < 13 && ok {
		axes, given = n.integers("axes", nil), true
	}
	// Runtimes disagree on whether an empty list means no axes or all.
	if given && len(axes) == 0 || im.opset < 13 && n.inputs[1] != nil {
		n.fail(errors.New("its axes are empty, or not given as its opset requires"))
	}
	return axes, given
}

func (im *importer) squeeze(n *node) (*tensor, error) {
	from := n.inputs[0].shape
	axes, given := im.squeezeAxes(n)
	if !given && slices.Contains(from, anyRows) {
		return nil, errors.New("it names no axes, so its result depends on the number of rows")
	}
	var to shape
	for i, named := range n.marked(axes, len(from)) {
		if !named && (given || from[i] != 1) {
			to = append(to, from[i])
		}
	}
	return im.withShape(n, to)
}

func (im *importer) unsqueeze(n *node) (*tensor, error) {
	axes, given := im.squeezeAxes(n)
	rest := n.inputs[0].shape
	marks := n.marked(axes, len(rest)+len(axes))
	if !given || n.err != nil {
		return nil, errors.New("it names no axes")
	}
	to := shape{}.padded(len(marks))
	for i, added := range marks {
		if !added {
			to[i], rest = rest[0], rest[1:]
		}
	}
	return im.withShape(n, to)
}

func (im *importer) transpose(n *node) (*tensor, error) {
	t := n.inputs[0]
	if t.turned != nil {
		if !slices.Equal(n.integers("perm", []int64{1, 0}), []int64{1, 0}) {
			return nil, errors.New("it reorders the data")
		}
		return t.turned, nil
	}
	reversed := make([]int64, len(t.shape))
	for i := range reversed {
		reversed[i] = int64(len(reversed) - 1 - i)
	}
	order := n.integers("perm", reversed)
	n.marked(order, len(t.shape))
	if n.err != nil || len(order) != len(t.shape) || len(order) > 0 && slices.Min(order) < 0 {
		return nil, fmt.Errorf("%v is not an order of %d axes", order, len(t.shape))
	}
	if err := checkPermutation(order); err != nil {
		return nil, err
	}
	var to shape
	var long []int64 // axes that have more than one element
	for _, axis := range order {
		if to = append(to, t.shape[axis]); t.shape[axis] != 1 {
			long = append(long, axis)
		}
	}
	result := t.reshaped(to)
	if slices.IsSorted(long) {
		return result, nil
	}
	if t.isData() && len(t.shape) == 2 && im.gathersND {
		im.picksOf(t) // it will be read unseen
		return &tensor{role: hiddenRole, turned: t}, nil
	}
	if t.isData() || len(long) != 2 || !t.kind.isFloat() {
		return nil, errors.New("it reorders the data, or a constant that is not a matrix")
	}
	result.floats = transposed(t.floats, int(t.shape[long[1]]))
	return result, im.spend(int64(len(t.floats)))
}

// shapeOf, with Gather and Concat, is how PyTorch works out the target of x.view(x.size(0), -1).
func (im *importer) shapeOf(n *node) (*tensor, error) {
	s := n.inputs[0].shape
	if n.inputs[0].role == hiddenRole && s == nil {
		return nil, errors.New("it uses a Dropout's mask, or data that is transposed")
	}
	im.countsRows = im.countsRows || im.rows == anyRows
	clamped := func(name string, otherwise int) int64 {
		if im.opset < 15 {
			return int64(otherwise)
		}
		i := n.integer(name, int64(otherwise))
		if i < 0 {
			i += int64(len(s))
		}
		return min(max(i, 0), int64(len(s)))
	}
	start := clamped("start", 0)
	return vector(s[start:max(start, clamped("end", len(s)))]), nil
}
