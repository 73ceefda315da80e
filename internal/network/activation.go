package network

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Activation is the function that a neuron applies to its weighted sum.
type Activation uint8

// The activations. The zero value is the identity.
const (
	Identity Activation = iota
	Step                // 1 above 0, and 0 at 0 and below
	Sigmoid
	Tanh
	ReLU
)

var activationNames = []string{"identity", "step", "sigmoid", "tanh", "relu"}

// ActivationRoundoffs is the accuracy that proofs assume of a runtime's tanh and sigmoid:
// their absolute error is at most this many times the precision's roundoff.
// ONNX Runtime's worst, its float32 Tanh, is 5.5 roundoffs off.
const ActivationRoundoffs = 16

// ParseActivation reads an activation's name.
func ParseActivation(name string) (Activation, error) {
	if i := slices.Index(activationNames, strings.ToLower(name)); i >= 0 {
		return Activation(i), nil
	}
	return 0, fmt.Errorf("unknown activation %q: use %s", name, strings.Join(activationNames, ", "))
}

func (a Activation) String() string { return activationNames[a] }

// Apply evaluates the activation in float64.
func (a Activation) Apply(z float64) float64 {
	switch a {
	case Step:
		if z > 0 {
			return 1
		}
		return 0
	case Sigmoid:
		return 1 / (1 + math.Exp(-z))
	case Tanh:
		return math.Tanh(z)
	case ReLU:
		return max(z, 0)
	default:
		return z
	}
}
