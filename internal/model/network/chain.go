package network

import "fmt"

// Chain is the view of a graph of plain layers, each of which reads the one before.
// It is what searches, the special provers and the fast engine work on.
type Chain struct {
	Precision Precision
	Layers    []Layer
}

// Chain returns the whole of a valid graph as a chain that shares its weights, or says why it is not one.
func (g *Graph) Chain() (*Chain, error) {
	path, err := g.Path()
	if err != nil {
		return nil, err
	}
	chain := &Chain{Precision: g.Precision, Layers: make([]Layer, len(path))}
	for i, operator := range path {
		layer, plain := operator.(*Layer)
		if !plain {
			return nil, fmt.Errorf("layer %d is of the kind %s", i+1, operator.Name())
		}
		chain.Layers[i] = *layer
	}
	return chain, nil
}

// Graph returns the chain as a graph that shares its layers.
func (n *Chain) Graph() *Graph {
	operators, inputs := make([]Operator, len(n.Layers)), 0
	for i := range n.Layers {
		operators[i], inputs = &n.Layers[i], n.Inputs()
	}
	return Sequential(n.Precision, inputs, operators...)
}

// Inputs is the length of a row that the network takes.
func (n *Chain) Inputs() int { return n.Layers[0].Inputs }

// Outputs is the length of a row that the network gives.
func (n *Chain) Outputs() int { return n.Layers[len(n.Layers)-1].Outputs }

// Shape is [Graph.Shape].
func (n *Chain) Shape() []int { return n.Graph().Shape() }

// Units is [Graph.Units].
func (n *Chain) Units() int { return n.Graph().Units() }

// Validate is [Graph.Validate].
func (n *Chain) Validate() error { return n.Graph().Validate() }

// Apply evaluates one row in float64, plainly and slowly: it is the reference for the fast paths.
func (n *Chain) Apply(row []float64) []float64 {
	for i := range n.Layers {
		result := make([]float64, n.Layers[i].Outputs)
		n.Layers[i].Apply(result, row)
		row = result
	}
	return row
}
