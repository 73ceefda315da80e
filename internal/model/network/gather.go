package network

import (
	"errors"
	"fmt"
	"slices"
)

// Gather lays its operands end to end, with its constants after them, and picks numbers from that row.
// It is every concatenation, slice and broadcast, and does not round.
type Gather struct {
	Operands  []int // their widths
	Constants []float64
	Indices   []int
}

// Name is "gather".
func (*Gather) Name() string { return "gather" }

func (g *Gather) String() string {
	return fmt.Sprintf("gather, %d → %d", sum(g.Operands), len(g.Indices))
}

// Widths is that of an [Operator].
func (g *Gather) Widths() ([]int, int) { return g.Operands, len(g.Indices) }

// Source says where output i comes from. The operand past the last is the constants.
func (g *Gather) Source(i int) (operand, place int) {
	for place = g.Indices[i]; operand < len(g.Operands) && place >= g.Operands[operand]; operand++ {
		place -= g.Operands[operand]
	}
	return operand, place
}

// Apply is that of [Plain].
func (g *Gather) Apply(y []float64, operands ...[]float64) {
	for i := range y {
		if operand, place := g.Source(i); operand < len(operands) {
			y[i] = operands[operand][place]
		} else {
			y[i] = g.Constants[place]
		}
	}
}

func (*Gather) units() int { return 0 }

func (g *Gather) validate(precision Precision) error {
	if len(g.Operands) == 0 {
		return errors.New("it reads no value that comes before it")
	}
	if widest := slices.Max(g.Operands); widest > MaxUnits { // no list in a file has to be as long
		return fmt.Errorf("it reads a value of %d numbers, and the limit is %d", widest, MaxUnits)
	}
	count := sum(g.Operands) + len(g.Constants)
	if i := slices.IndexFunc(g.Indices, func(index int) bool { return index < 0 || index >= count }); i >= 0 {
		return fmt.Errorf("its index %d is not below the %d numbers that it picks from", g.Indices[i], count)
	}
	if err := validateWidth(len(g.Indices)); err != nil {
		return err
	}
	return holds(precision, "constant", g.Constants...)
}

func validateWidth(width int) error {
	if width < 1 || width > MaxUnits {
		return fmt.Errorf("it has %d outputs, and needs from 1 to %d", width, MaxUnits)
	}
	return nil
}
