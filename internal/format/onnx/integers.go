package onnx

import (
	"errors"
	"slices"
)

// This file is the sums by which PyTorch works out the ends of a slice, or the shape to expand to.

var errRowCount = errors.New("it computes with the number of rows, which the file leaves open")

// mayCountRows reports whether an integer may stand for a multiple of the open number of rows.
func (im *importer) mayCountRows(x int64) bool { return im.countsRows && x != 0 && x%anyRows == 0 }

// worksOnIntegers reports whether a node is one of those sums.
func (im *importer) worksOnIntegers(m message) bool {
	isOther := func(name string) bool {
		t := im.tensors[name]
		return t == nil || t.role != constantRole || t.kind.isFloat()
	}
	return slices.Contains([]string{"Add", "Sub", "Mul", "Div", "Equal", "Where"}, m.text(nodeOperator)) &&
		!slices.ContainsFunc(m.texts(nodeInput), isOther)
}

func (im *importer) integerArithmetic(n *node) (result *tensor, err error) {
	if (n.operator == "Where") != (n.inputs[2] != nil) {
		return nil, errors.New("it has the wrong number of inputs")
	}
	result = &tensor{kind: n.inputs[1].kind}
	operands := slices.DeleteFunc(slices.Clone(n.inputs), func(t *tensor) bool { return t == nil })
	for _, t := range operands {
		if result.shape, err = joint(result.shape, t.shape); err != nil || len(t.shape) > 1 || len(t.integers) > maxRank {
			return nil, errConstants
		}
	}
	for i := range int(result.shape.size()) {
		at := func(k int) int64 { return operands[k].integers[i%len(operands[k].integers)] }
		x, y := at(0), at(1)
		switch large := min(x, y) <= -anyRows || max(x, y) >= anyRows; {
		case n.operator == "Where" && x == 0:
			x = at(2)
		case n.operator == "Where":
			x = y
		case n.operator == "Equal" && (!large || min(x, y) < 0): // no count is negative
			result.kind, x = boolElement, map[bool]int64{true: 1}[x == y]
		case large:
			return nil, errRowCount
		case n.operator == "Div" && y == 0:
			return nil, errors.New("it divides by zero")
		case n.operator == "Div":
			x /= y
		default:
			if x = map[string]int64{"Add": x + y, "Sub": x - y, "Mul": x * y}[n.operator]; max(x, -x) >= anyRows {
				return nil, errors.New("its result is too large for a shape")
			}
		}
		result.integers = append(result.integers, x)
	}
	return result, nil
}
