package slant

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// Probabilities turns a classifier's outputs, row after row, into a share for each class, in place.
// It refuses any other network, and step neurons, even with no rows.
func (n *Network) Probabilities(outputs []float64) error {
	switch last := n.model.Last(); {
	case len(n.model.Classes) == 0:
		return typed(errors.New("the model gives quantities, and has no classes"))
	case n.Outputs() == 1 || last == nil || n.model.Network.IsPlain() && last.Activation != network.Identity:
		return typed(errors.New("the model gives only a yes or a no for a class, and no probability"))
	case len(outputs)%n.Outputs() != 0:
		return typed(fmt.Errorf("%d outputs do not make rows of %d", len(outputs), n.Outputs()))
	}
	for row := range slices.Chunk(outputs, n.Outputs()) {
		top, sum := slices.Max(row), 0.0
		for i, logit := range row {
			row[i] = math.Exp(logit - top)
			sum += row[i]
		}
		for i := range row {
			row[i] /= sum
		}
	}
	return nil
}
