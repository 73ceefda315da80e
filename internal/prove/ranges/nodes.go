package ranges

import (
	"context"
	"errors"
	"fmt"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

// readShape notes the activation that an operator needs, or refuses it.
func (b *builder) readShape(operator network.Operator) (err error) {
	var needed []network.Activation
	switch o := operator.(type) {
	case *network.Layer:
		needed = append(needed, o.Activation)
	case *network.Gather:
	default:
		c, is := o.(*network.Combine)
		if !is || c.Operation.Sign() == 0 && !c.Operation.Chooses() {
			return fmt.Errorf("it is of the kind %s, which is not piecewise linear, so linear rows cannot hold it", o.Name())
		}
		needed = append(needed, network.Identity, network.ReLU)
	}
	for _, a := range needed {
		if b.shapes[a] == nil && err == nil {
			b.shapes[a], err = newShape(a)
		}
	}
	return err
}

// weighed marks the values that neurons read, at once or once they have been gathered. Any other sum needs no node.
func weighed(g *network.Graph) []bool {
	marks := make([]bool, 1+len(g.Nodes))
	for i := len(g.Nodes); i > 0; i-- {
		l := g.LayerOf(network.Value(i))
		_, gathers := g.Nodes[i-1].Operator.(*network.Gather)
		for _, operand := range g.Nodes[i-1].Operands {
			marks[operand] = marks[operand] || l != nil && l.HasNeurons() || gathers && marks[i]
		}
	}
	return marks
}

// node takes an operator that readShape has accepted.
func (b *builder) node(ctx context.Context, operator network.Operator, operands [][]form, readOnce bool) ([]form, error) {
	if l, is := operator.(*network.Layer); is {
		return b.layer(ctx, l, operands[0], readOnce)
	}
	_, width := operator.Widths()
	outputs := make([]form, width)
	for i := range outputs {
		var err error
		switch o := operator.(type) {
		case *network.Gather:
			if operand, place := o.Source(i); operand < len(operands) {
				outputs[i] = operands[operand][place]
			} else {
				outputs[i].constant = o.Constants[place]
			}
		case *network.Combine:
			outputs[i], err = b.combine(o.Operation, operands[0][i], operands[1][i])
			if err == nil && !readOnce && len(outputs[i].terms) > 1 {
				outputs[i], err = b.activate(outputs[i], b.shapes[network.Identity])
			}
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

// combine writes max(x, y) as y + relu(x - y), and min(x, y) as x - relu(x - y).
func (b *builder) combine(operation network.Operation, x, y form) (form, error) {
	if !operation.Chooses() {
		return b.plus(x, operation.Sign(), y)
	}
	excess, err := b.plus(x, -1, y)
	if err == nil {
		excess, err = b.activate(excess, b.shapes[network.ReLU])
	}
	switch {
	case err != nil:
		return form{}, err
	case operation == network.Maximum:
		return b.plus(y, 1, excess)
	}
	return b.plus(x, -1, excess)
}

func (b *builder) plus(x form, sign float64, y form) (form, error) {
	b.addForm(x, interval.Point(1))
	b.addForm(y, interval.Point(sign))
	return b.collect()
}
