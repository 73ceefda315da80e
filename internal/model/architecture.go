package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/model/network"
)

// The architectures: the forms of graph that Slant can evaluate and save. In all but Graph, a node reads just the one before.
const (
	MLP   = "mlp"   // plain layers
	Graph = "graph" // any other plain operators, wired in any way
	CNN   = "cnn"   // convolutions and pools, then dense layers
	LSTM  = "lstm"  // LSTMs, then one dense layer
	DNC   = "dnc"   // a DNC, then one dense layer
)

const (
	// maxFront limits the layers that come before the dense ones.
	maxFront = 100
	// maxFrontWidth limits all their outputs, which evaluation holds together. Few weights can ask for many.
	maxFrontWidth = 4 * network.MaxWidth
)

// Architecture is that of a valid model.
func (m *Model) Architecture() string {
	switch first := m.Network.Nodes[0].Operator; first.(type) {
	case network.OnPictures:
		return CNN
	case network.Recurrent:
		return first.Name()
	}
	if _, err := m.Network.Chain(); err != nil && m.Network.IsPlain() {
		return Graph
	}
	return MLP
}

// Recurrent reports whether the model takes sequences.
func (m *Model) Recurrent() bool { return m.Architecture() == LSTM || m.Architecture() == DNC }

// ChainFor returns the whole network as a chain, or an error that says that what, such as "a proof", cannot be had.
func (m *Model) ChainFor(what string) (*network.Chain, error) {
	chain, err := m.Network.Chain()
	if err == nil {
		return chain, nil
	}
	if m.Network.Program() != nil {
		return nil, fault.Errorf("%s needs a network of dense layers, and this is an integer model", what).
			Advisef("build it again with %s", option.Precision.Set("float32"))
	}
	if architecture := m.Architecture(); architecture != MLP && architecture != Graph {
		return nil, fault.Errorf("%s needs a network of dense layers, and this one was fitted with %s",
			what, option.Architecture.Set(architecture))
	}
	return nil, fmt.Errorf("%s needs a chain of dense layers, and %w", what, err)
}

// GraphFor is ChainFor for what can be had of any plain graph.
func (m *Model) GraphFor(what string) (*network.Graph, error) {
	if m.Network.IsPlain() {
		return m.Network, nil
	}
	_, err := m.ChainFor(what)
	return nil, err
}

// Path returns the operators of a valid model, each of which reads the one before. It panics on any other wiring.
func (m *Model) Path() []network.Operator {
	path, err := m.Network.Path()
	if err != nil {
		panic(err)
	}
	return path
}

// Operators returns those of one type along [Model.Path].
func Operators[T network.Operator](m *Model) (found []T) {
	for _, operator := range m.Path() {
		if o, is := operator.(T); is {
			found = append(found, o)
		}
	}
	return found
}

// Last returns the layer that a valid model ends in.
func (m *Model) Last() *network.Layer {
	last, _ := m.Network.Nodes[len(m.Network.Nodes)-1].Operator.(*network.Layer)
	return last
}

// validateGraphSize limits what a plain graph asks for beyond its weights, which may be few.
func validateGraphSize(g *network.Graph) error {
	if _, widths := g.Slots(); len(widths) > 2 && len(widths)*slices.Max(widths) > maxFrontWidth {
		return fmt.Errorf("the graph keeps %d values of up to %d numbers at once, and the limit is %d numbers",
			len(widths), slices.Max(widths), maxFrontWidth)
	}
	work := 0
	for i, node := range g.Nodes {
		if value := network.Value(i + 1); g.LayerOf(value) == nil {
			work += len(node.Operands) * g.Width(value)
		}
		if work > maxFrontWidth {
			return fmt.Errorf("layer %d: the layers without weights have more than %d outputs together, "+
				"counted once for each value that they read, which is the limit", i+1, maxFrontWidth)
		}
	}
	return nil
}

// validateArchitecture takes a valid graph.
func (m *Model) validateArchitecture() error {
	if m.Network.Program() != nil {
		c := cmp.Or(m.Claim, &Claim{})
		if len(m.Classes)+len(m.Categories) > 0 || c.Scope == ScopeBits || c.Parts != nil ||
			c.Pieces != 0 || c.PiecesLowerBound != 0 {
			return errors.New("an integer model takes no classes, categories, parts, pieces or scope of bits")
		}
		return nil
	}
	if m.Network.IsPlain() {
		return validateGraphSize(m.Network)
	}
	path, err := m.Network.Path()
	if err != nil {
		return fmt.Errorf("a model's layers must follow one another, and %w", err)
	}
	front, width := 0, 0
	for i, operator := range path {
		if layer, plain := operator.(*network.Layer); plain {
			if front > 0 && layer.Kind != network.Dense {
				return fmt.Errorf("only dense layers may follow a %s layer", path[front-1].Name())
			}
			continue
		}
		if _, plain := operator.(network.Plain); plain {
			return fmt.Errorf("layer %d: %s cannot be in a model of pictures or sequences", i+1, operator.Name())
		}
		if i > 0 {
			if err := follows(operator, path[i-1]); err != nil {
				return fmt.Errorf("layer %d: %w", i+1, err)
			}
		}
		_, outputs := operator.Widths()
		if front, width = front+1, width+outputs; width > maxFrontWidth {
			return fmt.Errorf("layers 1 to %d have %d outputs together, and the limit is %d", front, width, maxFrontWidth)
		}
	}
	switch last := m.Last(); {
	case last == nil:
		return errors.New("a model must end in a dense layer")
	case front > maxFront:
		return fmt.Errorf("the model has %d layers before its dense ones, and the limit is %d", front, maxFront)
	case !m.Recurrent():
	case len(path) > front+1 || last.Activation != network.Identity && last.Activation != network.Sigmoid:
		return errors.New("a model of sequences must end in one dense layer, whose activation is identity or sigmoid")
	case len(m.Classes) > 0:
		return errors.New("a model of sequences takes no classes")
	}
	return nil
}

// follows checks what comes before an operator that is not a plain layer.
func follows(operator, before network.Operator) error {
	switch before := before.(type) {
	case *network.Layer:
		return fmt.Errorf("it is of the kind %s, which must come before the dense layers", operator.Name())
	case network.OnPictures:
		if next, is := operator.(network.OnPictures); is {
			_, given := before.Pictures()
			if taken, _ := next.Pictures(); taken != given {
				return fmt.Errorf("it takes pictures of %v, but the layer before gives %v", taken, given)
			}
			return nil
		}
	case *network.LSTM:
		if next, is := operator.(*network.LSTM); is {
			if len(next.Scale) > 0 {
				return errors.New("only the first layer of a model of sequences takes an offset and a scale")
			}
			return nil
		}
	}
	return fmt.Errorf("%s cannot follow %s", operator.Name(), before.Name())
}

// takes reports whether the first operator can take pictures of this shape, given that they have the right size.
func (m *Model) takes(picture Picture) bool {
	if first, is := m.Network.Nodes[0].Operator.(network.OnPictures); is {
		taken, _ := first.Pictures()
		return taken == picture
	}
	return !m.Recurrent()
}
