package network

import (
	"errors"
	"fmt"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model/integer"
)

// Integer is a program on whole numbers. It is the only node of its graph, whose precision is Int32 or Int64.
type Integer struct{ integer.Program }

// OfProgram returns the graph of a program.
func OfProgram(precision Precision, program *integer.Program) *Graph {
	return Sequential(precision, len(program.Inputs), &Integer{*program})
}

// Program returns that of a valid integer graph, and nil for any other.
func (g *Graph) Program() *integer.Program {
	if o, is := g.Nodes[0].Operator.(*Integer); is {
		return &o.Program
	}
	return nil
}

// Name is "integer".
func (*Integer) Name() string { return "integer" }

func (o *Integer) String() string {
	return fmt.Sprintf("integer, %s, %s", words.Count(len(o.Ops), "operation"), words.Count(len(o.Tables), "table"))
}

// Widths is that of an [Operator].
func (o *Integer) Widths() ([]int, int) { return []int{len(o.Inputs)}, len(o.Outputs) }

func (*Integer) units() int { return 0 }

func (o *Integer) validate(precision Precision) error {
	if o.Wide() && precision != Int64 {
		return fmt.Errorf("it has values of 64 bits, which %v does not hold", precision)
	}
	return o.Validate()
}

func (g *Graph) validateIntegers() error {
	for _, node := range g.Nodes {
		if _, is := node.Operator.(*Integer); is != g.Precision.Integer() || is && len(g.Nodes) > 1 {
			return errors.New("the precisions int32 and int64 go with one layer of the kind integer, and no other")
		}
	}
	return nil
}
