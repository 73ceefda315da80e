// Package property is a linear safety property: the inputs and outputs that a network must never have together.
package property

import (
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

// Property holds if no region has an unsafe point.
type Property struct {
	Inputs, Outputs int
	Regions         []Region
}

// Region is a box of inputs, and what is unsafe in it.
type Region struct {
	Box []Side

	// A point is unsafe if it meets every constraint of any one case. A case may have none.
	Cases [][]Constraint
}

// Side is the range of one input. A proof must hold on Outer. Inner is the floats that lie in the range or,
// if none does, the nearest one, which then stands for all of Outer.
type Side struct{ Outer, Inner interval.Interval }

// Nearest returns a number of Inner that is near x, and that a precision holds if it holds any there.
func (s Side) Nearest(x float64, precision network.Precision) float64 {
	x = min(max(x, s.Inner.Lo), s.Inner.Hi)
	rounded := precision.Round(x)
	if !s.Inner.Contains(rounded) {
		rounded = float64(math.Nextafter32(float32(rounded), float32(math.Copysign(math.Inf(1), x-rounded))))
	}
	if s.Inner.Contains(rounded) {
		return rounded
	}
	return x
}

// Constraint says that Constant plus the terms is at most 0 or, if it is Strict, below 0.
// Each interval encloses one exact number.
type Constraint struct {
	Inputs, Outputs []Term
	Constant        interval.Interval
	Strict          bool
}

// Term is a multiple of one input or output.
type Term struct {
	Index  int
	Factor interval.Interval
}

// Sum encloses the constant plus the terms.
func (c *Constraint) Sum(inputs, outputs []interval.Interval) interval.Interval {
	sum := c.Constant
	for _, term := range c.Inputs {
		sum = sum.Add(term.Factor.Mul(inputs[term.Index]))
	}
	for _, term := range c.Outputs {
		sum = sum.Add(term.Factor.Mul(outputs[term.Index]))
	}
	return sum
}
