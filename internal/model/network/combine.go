package network

import (
	"errors"
	"fmt"
)

// Operation is what a [Combine] does, as a file spells it.
type Operation string

// The operations.
const (
	Add      Operation = "add"
	Subtract Operation = "subtract"
	Multiply Operation = "multiply"
	Quotient Operation = "quotient"
	Minimum  Operation = "minimum"
	Maximum  Operation = "maximum"
)

// Known reports whether the operation is one of the constants.
func (o Operation) Known() bool {
	return o.Sign() != 0 || o.Chooses() || o == Multiply || o == Quotient
}

// Sign is that of the second term of a sum or a difference, and 0 for any other operation.
func (o Operation) Sign() float64 {
	switch o {
	case Add:
		return 1
	case Subtract:
		return -1
	default:
		return 0
	}
}

// Chooses reports whether the result is one of the operands.
func (o Operation) Chooses() bool { return o == Minimum || o == Maximum }

// Combine joins two values of one width, number by number.
type Combine struct {
	Operation Operation
	Width     int
}

// Name is that of the operation.
func (c *Combine) Name() string { return string(c.Operation) }

func (c *Combine) String() string { return fmt.Sprintf("%s, 2×%d → %[2]d", c.Operation, c.Width) }

// Widths is that of an [Operator].
func (c *Combine) Widths() ([]int, int) { return []int{c.Width, c.Width}, c.Width }

// Apply is that of [Plain].
func (c *Combine) Apply(y []float64, operands ...[]float64) {
	for i, a := range operands[0] {
		switch b := operands[1][i]; c.Operation {
		case Add:
			y[i] = a + b
		case Subtract:
			y[i] = a - b
		case Multiply:
			y[i] = a * b
		case Quotient:
			y[i] = a / b
		case Minimum:
			y[i] = min(a, b)
		case Maximum:
			y[i] = max(a, b)
		}
	}
}

func (*Combine) units() int { return 0 }

func (c *Combine) validate(Precision) error {
	if !c.Operation.Known() {
		return errors.New("its operation is unknown")
	}
	return validateWidth(c.Width)
}
