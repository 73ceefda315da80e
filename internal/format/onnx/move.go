package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// The operators here move the numbers of a constant, or those within each row of data.

var errAcrossRows = errors.New("it works across the rows, which Slant keeps apart")

// checkAxis refuses an axis of data that does not lie within a row.
func (im *importer) checkAxis(s shape, axis int) error {
	if im.rows > 1 && (axis <= rowAxis(s) || s[rowAxis(s)] != im.rows) {
		return errAcrossRows
	}
	return nil
}

// take picks some places along an axis, and puts other sizes in the place of that axis.
func (im *importer) take(t *tensor, axis int, places []int, sizes ...int64) (*tensor, error) {
	outer, size, inner := t.shape[:axis].size(), t.shape[axis], t.shape[axis+1:].size()
	if t.isData() {
		if err := im.checkAxis(t.shape, axis); err != nil {
			return nil, err
		}
		outer /= im.rows
	}
	if err := im.spend(shape{outer, int64(len(places)), inner}.size()); err != nil {
		return nil, err
	}
	var indices []int
	for o := range outer * min(int64(len(places)), inner, 1) {
		for _, place := range places {
			for i := range inner {
				indices = append(indices, int((o*size+int64(place))*inner+i))
			}
		}
	}
	return im.moved(t, indices, slices.Concat(t.shape[:axis], sizes, t.shape[axis+1:]))
}

// moved picks from a constant, or from each row of data.
func (im *importer) moved(t *tensor, indices []int, s shape) (*tensor, error) {
	switch {
	case t.isData():
		return im.view(picked(im.picksOf(t), indices), s)
	case t.kind.isFloat():
		return &tensor{kind: t.kind, shape: s, floats: picked(t.floats, indices)}, nil
	}
	return &tensor{kind: t.kind, shape: s, integers: picked(t.integers, indices)}, nil
}

// places reads an input that is constant indices into an axis of some size.
func (n *node) places(input int, size int64) (places []int) {
	t := n.inputs[input]
	if t.kind != int64Element && t.kind != int32Element {
		n.fail(errors.New("its indices are not constant integers"))
	}
	for _, index := range t.integers {
		place, _ := n.place(index, int(size))
		places = append(places, place)
	}
	return places
}

func (im *importer) gather(n *node) (*tensor, error) {
	t := n.inputs[0]
	axis, ok := n.place(n.integer("axis", 0), len(t.shape))
	if !ok {
		return nil, n.err
	}
	places := n.places(1, t.shape[axis])
	if n.err != nil {
		return nil, n.err
	}
	return im.take(t, axis, places, n.inputs[1].shape...)
}

// gatherND reads x[:, [2, 0]] as PyTorch writes it: it picks lines of the transposed matrix.
func (im *importer) gatherND(n *node) (*tensor, error) {
	t, axis, indices := n.inputs[0], 0, n.inputs[1].shape
	if t.turned != nil {
		t, axis = t.turned, 1
	}
	if n.integer("batch_dims", 0) != 0 || len(t.shape) == 0 || len(indices) != 2 || indices[1] != 1 {
		return nil, errors.New("it is read only where it picks along the first axis")
	}
	places := n.places(1, t.shape[axis])
	if n.err != nil {
		return nil, n.err
	}
	result, err := im.take(t, axis, places, indices[0])
	if axis == 1 {
		result = &tensor{role: hiddenRole, turned: result}
	}
	return result, err
}

func (im *importer) slice(n *node) (t *tensor, err error) {
	lists := [4][]int64{} // starts, ends, axes and steps
	for i, name := range []string{"starts", "ends", "axes", ""} {
		if n.inputs[i+1] != nil {
			lists[i] = n.list(i + 1)
		} else if im.opset < 10 && name != "" {
			lists[i] = n.integers(name, nil)
		}
	}
	t, count := n.inputs[0], len(lists[0])
	if lists[2] == nil {
		lists[2] = []int64{0, 1, 2, 3, 4, 5, 6, 7}[:count]
	}
	if lists[3] == nil {
		lists[3] = shape{}.padded(count)
	}
	n.marked(lists[2], len(t.shape))
	if count == 0 || slices.Contains(lists[3], 0) ||
		slices.ContainsFunc(lists[:], func(l []int64) bool { return len(l) != count }) {
		n.fail(errors.New("its starts, ends, axes and steps do not fit one another"))
	}
	for i := 0; i < count && err == nil && n.err == nil; i++ {
		axis, _ := n.place(lists[2][i], len(t.shape))
		t, err = im.sliceAxis(t, axis, lists[0][i], lists[1][i], lists[3][i])
	}
	return t, err
}

func (im *importer) sliceAxis(t *tensor, axis int, start, end, step int64) (*tensor, error) {
	size := t.shape[axis]
	if size != anyRows && (im.mayCountRows(start) || im.mayCountRows(end) || im.mayCountRows(step)) {
		return nil, errRowCount
	}
	if start == 0 && step == 1 && end >= size {
		return t, nil
	}
	if t.isData() && im.checkAxis(t.shape, axis) != nil || size > maxNumbers {
		return nil, errAcrossRows
	}
	if step < 0 && end >= anyRows {
		return nil, errors.New("it runs backward to an end that runtimes read in different ways")
	}
	clamped := func(i, low, high int64) int64 {
		if i < 0 {
			i += size
		}
		return min(max(i, low), high)
	}
	first, last := clamped(start, 0, size), clamped(end, 0, size)
	if step = min(max(step, -size-1), size+1); step < 0 {
		first, last = clamped(start, 0, size-1), clamped(end, -1, size-1)
	}
	var places []int
	for i := first; (last-i)*step > 0; i += step {
		places = append(places, int(i))
	}
	return im.take(t, axis, places, int64(len(places)))
}

// split returns as many parts as the node has outputs.
func (im *importer) split(n *node, count int) (parts []*tensor, err error) {
	t := n.inputs[0]
	axis, ok := n.place(n.integer("axis", 0), len(t.shape))
	if !ok {
		return nil, n.err
	}
	size, sizes := t.shape[axis], []int64(nil)
	if m, given := n.attribute("split", intsKind); given {
		sizes = repeated(m, intsKind.field(), varintType, count, signed)
	} else if n.inputs[1] != nil {
		sizes = n.inputs[1].integers
	} else if n.integer("num_outputs", int64(count)) == int64(count) && count > 0 {
		each := (size + int64(count) - 1) / int64(count) // the last may be shorter
		sizes = append(slices.Repeat([]int64{each}, count-1), size-each*int64(count-1))
	}
	left := size
	for _, length := range sizes {
		if length < 1 || length > left {
			break
		}
		part, err := im.sliceAxis(t, axis, size-left, size-left+length, 1)
		if err != nil {
			return nil, err
		}
		parts, left = append(parts, part), left-length
	}
	if left != 0 || len(parts) != count || len(sizes) != count {
		return nil, fmt.Errorf("it cannot cut %v into its %d outputs", shape{size}, count)
	}
	return parts, nil
}

func (im *importer) concat(n *node) (*tensor, error) {
	parts := slices.DeleteFunc(slices.Clone(n.inputs), func(t *tensor) bool { return t == nil })
	s := slices.Clone(parts[0].shape)
	axis, ok := n.place(n.integer("axis", 0), len(s))
	if !ok {
		return nil, n.err
	}
	s[axis] = 0
	for _, t := range parts {
		if len(t.shape) != len(s) || !slices.Equal(t.shape[:axis], s[:axis]) || !slices.Equal(t.shape[axis+1:], s[axis+1:]) {
			return nil, fmt.Errorf("it cannot join the shapes %v and %v", parts[0].shape, t.shape)
		}
		if t.kind != parts[0].kind {
			return nil, fmt.Errorf("it mixes %v with %v", t.kind, parts[0].kind)
		}
		if t.isData() && im.checkAxis(t.shape, axis) != nil {
			return nil, errAcrossRows
		}
		s[axis] += t.shape[axis]
	}
	if !slices.ContainsFunc(parts, (*tensor).isData) {
		if err := im.spend(s.size()); err != nil || s.size() == 0 {
			return &tensor{kind: parts[0].kind, shape: s}, err
		}
		return &tensor{
			kind: parts[0].kind, shape: s,
			floats:   interleaved(parts, s[:axis].size(), func(t *tensor) []float64 { return t.floats }),
			integers: interleaved(parts, s[:axis].size(), func(t *tensor) []int64 { return t.integers }),
		}, nil
	}
	parts = slices.DeleteFunc(parts, func(t *tensor) bool { return t.shape[axis] == 0 })
	for i, t := range parts {
		var err error
		if parts[i], err = im.broadcast(t, t.shape); err != nil {
			return nil, err
		}
	}
	return im.view(interleaved(parts, s[:axis].size()/im.rows, im.picksOf), s)
}

// interleaved cuts each part's numbers into so many runs, and joins the first runs, then the second, and so on.
func interleaved[T any](parts []*tensor, runs int64, numbers func(*tensor) []T) (joined []T) {
	lists := make([][]T, len(parts))
	for i, t := range parts {
		lists[i] = numbers(t)
	}
	for run := range int(runs) {
		for _, list := range lists {
			length := len(list) / int(runs)
			joined = append(joined, list[run*length:][:length]...)
		}
	}
	return joined
}

// joint returns the shape that two others broadcast to.
func joint(a, b shape) (shape, error) {
	rank := max(len(a), len(b))
	s := a.padded(rank)
	for axis, size := range b.padded(rank) {
		if s[axis] == 1 {
			s[axis] = size
		}
		if size != 1 && size != s[axis] || s[axis] < 1 {
			return nil, fmt.Errorf("the shapes %v and %v do not fit one another", a, b)
		}
	}
	return s, nil
}

// sources gives, for each of the first numbers of a shape, its place in one of the same rank that is broadcast to it.
func sources(from, to shape, count int64) []int {
	indices := make([]int, count)
	for i := range indices {
		rest, index, stride := int64(i), int64(0), int64(1)
		for axis := len(to) - 1; axis >= 0 && rest > 0; axis-- {
			index += rest % from[axis] * stride
			rest /= to[axis]
			stride *= from[axis]
		}
		indices[i] = int(index)
	}
	return indices
}

// broadcast returns data, or a constant that is alike in each row, as data of a shape that it broadcasts to.
func (im *importer) broadcast(t *tensor, to shape) (*tensor, error) {
	if t.kind != im.kind {
		return nil, fmt.Errorf("it mixes %v with %v", t.kind, im.kind)
	}
	from := t.shape.padded(len(to))
	if im.rows > 1 && !(t.isData() && slices.Equal(from, to)) {
		if axis := rowAxis(to); axis < 0 || to[axis] != im.rows || t.isData() && from[axis] != im.rows {
			return nil, errAcrossRows
		} else if !t.isData() && from[axis] > 1 && !alike(t.floats, int(im.rows)) {
			return nil, fmt.Errorf("its constant of shape %v does not apply alike to each row", t.shape)
		}
	}
	width := to.size() / im.rows
	if to.size() < 0 {
		width = -1
	}
	if err := im.spend(width); err != nil {
		return nil, err
	}
	if t.isData() && slices.Equal(from, to) {
		return t.reshaped(to), nil
	}
	if t.isData() {
		return im.moved(t, sources(from, to, width), to)
	}
	var picks []pick
	for _, x := range picked(t.floats, sources(from, to, min(width, network.MaxUnits+1))) {
		picks = append(picks, pick{value: noValue, constant: x})
	}
	return im.view(picks, to)
}

// alike reports whether some numbers are one row over and over.
func alike(numbers []float64, rows int) bool {
	width := len(numbers) / rows
	return slices.Equal(numbers[width:], numbers[:len(numbers)-width])
}

func (im *importer) tile(n *node) (t *tensor, err error) {
	t, repeats := n.inputs[0], n.list(1)
	if len(repeats) != len(t.shape) {
		return nil, fmt.Errorf("it has %d counts for the shape %v", len(repeats), t.shape)
	}
	for axis, count := range repeats {
		if count == 1 || err != nil {
			continue
		}
		length := shape{count, t.shape[axis]}.size()
		if length < 1 || length > network.MaxUnits {
			return nil, fmt.Errorf("it cannot make %v copies of %v", shape{count}, t.shape[axis:axis+1])
		}
		t, err = im.take(t, axis, sources(shape{1, t.shape[axis]}, shape{count, t.shape[axis]}, length), length)
	}
	return t, err
}

func (im *importer) expand(n *node) (*tensor, error) { return im.expanded(n.inputs[0], n.list(1)) }

// expanded makes data of a constant that is given an open number of rows.
func (im *importer) expanded(t *tensor, sizes shape) (*tensor, error) {
	to, err := joint(t.shape, sizes)
	if err != nil {
		return nil, err
	}
	if t.isData() || slices.Contains(to, anyRows) {
		return im.broadcast(t, to)
	}
	if err := im.spend(to.size()); err != nil {
		return nil, err
	}
	return im.moved(t, sources(t.shape.padded(len(to)), to, to.size()), to)
}

func (im *importer) constantOfShape(n *node) (t *tensor, err error) {
	t = &tensor{kind: float32Element, floats: []float64{0}}
	if m, given := n.attribute("value", tensorKind); given {
		if t, err = im.readTensor(m.child(tensorKind.field())); err != nil {
			return nil, err
		}
	}
	if len(t.floats)+len(t.integers) != 1 {
		return nil, errors.New("it needs exactly one value")
	}
	return im.expanded(t.reshaped(nil), n.list(0))
}
