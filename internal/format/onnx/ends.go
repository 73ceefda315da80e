package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// readInputs lays the rows of the file's inputs end to end, as the graph's one input.
// The first of several axes is the rows, and all the others are one row.
func (im *importer) readInputs(declared []message) error {
	var names []string
	var shapes []shape
	for _, input := range declared {
		name := input.text(valueName)
		if im.tensors[name] != nil { // older files list their weights as inputs too
			im.overridable[name] = true
			continue
		}
		s, err := im.readInput(input.child(valueType).child(typeTensor))
		if err != nil {
			return fmt.Errorf("input %.80q: %w", name, err)
		}
		if im.rows == 0 && (len(s) > 1 || len(s) == 1 && s[0] == anyRows) {
			im.rows = s[0]
		}
		names, shapes = append(names, name), append(shapes, s)
	}
	if names == nil {
		return errors.New("it has 0 input tensors")
	}
	fileRows, total := max(im.rows, 1), 0
	if im.rows = fileRows; fileRows == anyRows {
		im.rows = im.openRows
	}
	for i, s := range shapes {
		t, err := im.inputTensor(s, fileRows, total)
		if err == nil {
			total += len(t.picks)
			err = im.define(names[i], t)
		}
		if err != nil {
			return fmt.Errorf("input %.80q: %w", names[i], err)
		}
	}
	im.graph.InputWidths = []int{total}
	return nil
}

func (im *importer) readInput(declared message) (shape, error) {
	kind := element(declared.integer(typeElement))
	if !kind.isFloat() {
		return nil, fmt.Errorf("it is of type %v, and Slant reads float32 and float64 networks", kind)
	}
	if im.kind != 0 && kind != im.kind {
		return nil, fmt.Errorf("it is of type %v and the one before of %v, and a network has one precision", kind, im.kind)
	}
	if im.kind = kind; kind == float32Element {
		im.graph.Precision = network.Float32
	}
	dims := declared.child(typeShape).children(shapeDim)
	if !declared.has(typeShape) || len(dims) > maxRank {
		return nil, fmt.Errorf("it needs a stated shape of at most %d axes", maxRank)
	}
	sizes := make(shape, len(dims))
	for i, dim := range dims {
		if sizes[i] = dim.integer(dimSize); sizes[i] < 1 || dim.has(dimName) {
			sizes[i] = anyRows
		}
	}
	return sizes, nil
}

// inputTensor returns the part of the graph's input that starts at a place.
func (im *importer) inputTensor(s shape, fileRows int64, start int) (*tensor, error) {
	width := s.size()
	if fileRows > 1 || len(s) > 1 {
		if len(s) == 0 || s[0] != fileRows {
			return nil, fmt.Errorf("its shape is %v, and the first axis of each input must be the same rows, %v",
				s, shape{fileRows})
		}
		width = s[1:].size()
		s = slices.Concat(shape{im.rows}, s[1:])
	}
	if width < 1 || width > int64(network.MaxUnits-start) || fileRows > anyRows {
		return nil, fmt.Errorf("its shape is %v, and all axes but the first need fixed sizes, of at most %d numbers together",
			s, network.MaxUnits)
	}
	picks := make([]pick, width)
	for i := range picks {
		picks[i].place = start + i
	}
	return im.view(picks, s)
}

// readOutputs lays the rows of the file's outputs end to end, in the graph's last node.
func (im *importer) readOutputs(outputs []message) error {
	var picks []pick
	for _, output := range outputs {
		name, declared := output.text(valueName), element(output.child(valueType).child(typeTensor).integer(typeElement))
		t := im.tensors[name]
		if !t.isData() {
			return fmt.Errorf("its output %.80q is not worked out from its inputs", name)
		}
		if t.kind != im.kind || declared != im.kind {
			return fmt.Errorf("its output %.80q is not of the input's type, %v", name, im.kind)
		}
		if picks = append(picks, im.picksOf(t)...); len(picks) > network.MaxUnits {
			return fmt.Errorf("its outputs have more than %d numbers, which is the limit", network.MaxUnits)
		}
	}
	if picks == nil {
		return errors.New("it has 0 output tensors")
	}
	value := im.gathered(picks)
	if im.graph.Nodes = im.graph.Nodes[:value]; value == 0 {
		im.node(new(network.NewElementwise(network.Scale, len(picks))), 0)
	}
	return nil
}
