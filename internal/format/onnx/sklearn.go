package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// The operators here are those of the domain that scikit-learn's exporter uses.

const learningDomain = "ai.onnx.ml"

var learningOperators = map[string]operator{
	"ArrayFeatureExtractor": {2, 2, (*importer).extractFeatures},
	"Scaler":                {1, 1, (*importer).scaler},
	"LinearRegressor":       {1, 1, (*importer).linearRegressor},
}

// features checks that a node's input is a matrix of float32 data, as these operators give no other type.
func (im *importer) features(n *node) error {
	if _, err := im.operands(n, 1); err != nil {
		return err
	}
	if s := n.inputs[0].shape; im.kind != float32Element || !slices.Equal(s, shape{im.rows, im.width}) {
		return fmt.Errorf("it takes %v of the shape %v, and Slant reads it on rows of float32", im.kind, s)
	}
	return nil
}

func (n *node) floats(name string) []float64 {
	m, ok := n.attribute(name, floatsKind)
	if !ok {
		return nil
	}
	t := tensor{floats: repeated(m, floatsKind.field(), fixed32Type, maxNumbers, fromFloat32)}
	n.fail(t.checkFinite())
	return t.floats
}

// extractFeatures picks columns, as a ColumnTransformer does.
func (im *importer) extractFeatures(n *node) (*tensor, error) {
	t := n.inputs[0]
	if len(t.shape) != 2 || slices.ContainsFunc(n.inputs[1].integers, func(i int64) bool { return i < 0 }) {
		return nil, errors.New("it is read only on a matrix, with columns counted from 0")
	}
	places := n.places(1, t.shape[1])
	if n.err != nil {
		return nil, n.err
	}
	return im.take(t, 1, places, int64(len(places)))
}

// scaler is (x - offset)·scale.
func (im *importer) scaler(n *node) (*tensor, error) {
	offset, scale := n.floats("offset"), n.floats("scale")
	if err := im.features(n); err != nil {
		return nil, err
	}
	if len(offset) != len(scale) || len(scale) != 1 && len(scale) != int(im.width) {
		return nil, fmt.Errorf("it has %d offsets and %d scales for %d features", len(offset), len(scale), im.width)
	}
	l, s := im.elementwise(network.Scale), n.inputs[0].shape
	l.Weights = slices.Repeat(scale, int(im.width)/len(scale))
	if _, err := im.add(negated(slices.Repeat(offset, int(im.width)/len(offset))), 0, s); err != nil {
		return nil, err
	}
	return im.push(l, s, true)
}

func (im *importer) linearRegressor(n *node) (*tensor, error) {
	weights, bias, targets := n.floats("coefficients"), n.floats("intercepts"), n.integer("targets", 1)
	if err := im.features(n); err != nil {
		return nil, err
	}
	if n.text("post_transform", "NONE") != "NONE" {
		return nil, errors.New(`its attribute "post_transform" is not supported`)
	}
	if (shape{targets, im.width}).size() != int64(len(weights)) || len(bias) > 0 && int64(len(bias)) != targets {
		return nil, fmt.Errorf("%d coefficients and %d intercepts do not fit %d features and %d targets",
			len(weights), len(bias), im.width, targets)
	}
	result, err := im.dense(weights, shape{im.rows, targets})
	if err == nil && len(bias) > 0 {
		im.complete(bias)
	}
	return result, err
}
