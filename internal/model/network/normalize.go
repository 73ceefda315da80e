package network

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Softmax is exp(x[i]) / Σ exp(x[j]), or its logarithm.
type Softmax struct {
	Width int
	Log   bool
}

// Name is "softmax" or "log_softmax".
func (s *Softmax) Name() string {
	if s.Log {
		return "log_softmax"
	}
	return "softmax"
}

func (s *Softmax) String() string { return fmt.Sprintf("%s, %d → %[2]d", s.Name(), s.Width) }

// Widths is that of an [Operator].
func (s *Softmax) Widths() ([]int, int) { return []int{s.Width}, s.Width }

// Apply is that of [Plain].
func (s *Softmax) Apply(y []float64, operands ...[]float64) {
	top, total := slices.Max(operands[0]), 0.0
	for i, x := range operands[0] {
		y[i] = math.Exp(x - top)
		total += y[i]
	}
	for i, x := range operands[0] {
		if y[i] /= total; s.Log {
			y[i] = x - top - math.Log(total)
		}
	}
}

func (*Softmax) units() int { return 0 }

func (s *Softmax) validate(Precision) error { return validateWidth(s.Width) }

// LayerNorm is d[i] / √(mean(d²) + Epsilon), where d is x less its mean or, with RMS, x itself.
// A trained scale and bias are a [Scale] layer after it.
type LayerNorm struct {
	Width   int
	Epsilon float64
	RMS     bool
}

// Name is "layer_norm" or "rms_norm".
func (n *LayerNorm) Name() string {
	if n.RMS {
		return "rms_norm"
	}
	return "layer_norm"
}

func (n *LayerNorm) String() string { return fmt.Sprintf("%s, %d → %[2]d", n.Name(), n.Width) }

// Widths is that of an [Operator].
func (n *LayerNorm) Widths() ([]int, int) { return []int{n.Width}, n.Width }

// Apply is that of [Plain].
func (n *LayerNorm) Apply(y []float64, operands ...[]float64) {
	var total, squares float64
	for _, x := range operands[0] {
		if !n.RMS {
			total += x
		}
	}
	for i, x := range operands[0] {
		y[i] = x - total/float64(n.Width)
		squares += y[i] * y[i]
	}
	spread := math.Sqrt(squares/float64(n.Width) + n.Epsilon)
	for i := range y {
		y[i] /= spread
	}
}

func (*LayerNorm) units() int { return 0 }

func (n *LayerNorm) validate(precision Precision) error {
	if !(n.Epsilon >= Float32.Underflow() && n.Epsilon <= Float32.Max()) { // ONNX holds it so at any precision
		return fmt.Errorf("its epsilon is %v, and must be above 0 and in the range of float32", n.Epsilon)
	}
	return cmp.Or(validateWidth(n.Width), holds(precision, "constant", n.Epsilon))
}
