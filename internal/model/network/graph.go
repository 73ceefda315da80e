// Package network says what a network is: a [Graph] of operators. The provers trust it.
package network

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	// MaxUnits limits the hidden neurons of a network's plain layers. Past it the rounding of a
	// sum outweighs what more units gain.
	MaxUnits = 1_000_000
	// MaxLayers limits the nodes of a network, of all kinds.
	MaxLayers = 10_000
)

// Graph is a network, whose last node gives its outputs. It is not changed once it is validated.
// Messages call a node a layer, as files do.
type Graph struct {
	Precision   Precision
	InputWidths []int  // the numbers in each input, for one row or one step of a sequence
	Nodes       []Node // each reads only inputs and earlier nodes
}

// Value numbers a graph's inputs, and then the results of its nodes.
type Value int

// Node is an operator with the values that it reads.
type Node struct {
	Operator Operator
	Operands []Value
}

// Operator is [Plain], or a *[Convolution], *[Pool], *[LSTM], *[DNC] or *[Integer].
// Only a valid one can be asked for more than its Name.
type Operator interface {
	// Name is its kind, as a file spells it.
	Name() string
	// String describes it for people.
	String() string
	// Widths counts the numbers in each operand and in the result.
	Widths() (operands []int, result int)

	units() int
	validate(Precision) error
}

// Sequential returns the graph of one input in which each operator reads the one before.
func Sequential(precision Precision, inputs int, operators ...Operator) *Graph {
	g := &Graph{Precision: precision, InputWidths: []int{inputs}, Nodes: make([]Node, len(operators))}
	for i, operator := range operators {
		g.Nodes[i] = Node{operator, []Value{Value(i)}}
	}
	return g
}

// Path returns the operators of a graph that is wired as [Sequential] does it, or says where it is not.
func (g *Graph) Path() ([]Operator, error) {
	if len(g.InputWidths) != 1 {
		return nil, fmt.Errorf("the network has %d separate inputs", len(g.InputWidths))
	}
	path := make([]Operator, len(g.Nodes))
	for i, node := range g.Nodes {
		if !slices.Equal(node.Operands, []Value{Value(i)}) {
			return nil, fmt.Errorf("layer %d does not read just what comes before it", i+1)
		}
		path[i] = node.Operator
	}
	return path, nil
}

// Inputs is the length of a row that the network takes: all its inputs, side by side.
func (g *Graph) Inputs() int { return sum(g.InputWidths) }

// Outputs is the length of a row that the network gives.
func (g *Graph) Outputs() int {
	_, width := g.Nodes[len(g.Nodes)-1].Operator.Widths()
	return width
}

// Shape lists the inputs, the neurons of each hidden layer, and the outputs.
// Pools and elementwise layers have no neurons of their own, and are left out.
func (g *Graph) Shape() []int {
	shape := []int{g.Inputs()}
	for _, node := range g.Nodes {
		if units := node.Operator.units(); units > 0 {
			shape = append(shape, units)
		}
	}
	if len(shape) == 1 {
		shape = append(shape, g.Outputs())
	}
	return shape
}

// Units counts the neurons of all hidden layers.
func (g *Graph) Units() int {
	shape := g.Shape()
	return sum(shape[1 : len(shape)-1])
}

// Validate checks that the nodes fit together and that the precision holds every weight exactly.
func (g *Graph) Validate() error {
	if len(g.Nodes) == 0 {
		return errors.New("a network needs at least one layer")
	}
	if len(g.Nodes) > MaxLayers {
		return fmt.Errorf("the network has %d layers, and the limit is %d", len(g.Nodes), MaxLayers)
	}
	if err := g.validateIntegers(); err != nil {
		return err
	}
	widths := slices.Clone(g.InputWidths)
	others := 0 // the units that MaxUnits leaves out
	for i, node := range g.Nodes {
		if err := node.Operator.validate(g.Precision); err != nil {
			return fmt.Errorf("layer %d: %w", i+1, err)
		}
		if err := g.validateOperands(node, widths); err != nil {
			return fmt.Errorf("layer %d %w", i+1, err)
		}
		if _, plain := node.Operator.(*Layer); !plain {
			others += node.Operator.units()
		}
		_, result := node.Operator.Widths()
		widths = append(widths, result)
	}
	if i := slices.IndexFunc(g.InputWidths, func(width int) bool { return width < 1 }); i >= 0 {
		return fmt.Errorf("input %d has no numbers", i+1)
	}
	if units := g.Units() - others; units > MaxUnits {
		return fmt.Errorf("the network has %d units, and the limit is %d", units, MaxUnits)
	}
	return nil
}

// validateOperands is given the widths of the values that come before the node.
func (g *Graph) validateOperands(node Node, widths []int) error {
	wanted, _ := node.Operator.Widths()
	if len(node.Operands) != len(wanted) {
		return fmt.Errorf("reads %d values, and needs %d", len(node.Operands), len(wanted))
	}
	for k, value := range node.Operands {
		if value < 0 || int(value) >= len(widths) {
			return errors.New("reads a value that does not come before it")
		}
		if widths[value] != wanted[k] {
			return fmt.Errorf("takes %d inputs, but %s gives %d", wanted[k], g.source(value), widths[value])
		}
	}
	return nil
}

func (g *Graph) source(value Value) string {
	if node := int(value) - len(g.InputWidths); node >= 0 {
		return fmt.Sprintf("layer %d", node+1)
	}
	return fmt.Sprintf("input %d", value+1)
}

func sum(counts []int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

// holds checks that the precision holds every number exactly.
func holds(precision Precision, what string, numbers ...float64) error {
	for i, x := range numbers {
		if math.IsInf(x, 0) || precision.Round(x) != x {
			return fmt.Errorf("%s %d: %v is not a finite %v", what, i+1, x, precision)
		}
	}
	return nil
}

// validateMatrix checks rows of weights, with a bias for each.
func validateMatrix(precision Precision, weights, bias []float64, rows, cols int) error {
	if rows < 1 || len(bias) != rows || len(weights)%rows != 0 || len(weights)/rows != cols {
		return fmt.Errorf("it has %d weights and %d biases, and needs %d rows of %d weights with a bias for each",
			len(weights), len(bias), rows, cols)
	}
	return errors.Join(holds(precision, "weight", weights...), holds(precision, "bias", bias...))
}
