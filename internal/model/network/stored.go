package network

import "slices"

// AsStored returns a plain graph whose activations have the constants that a runtime holds: in float32, 0.7 stands for
// 0.699999988... Real arithmetic is about this graph. In float64 a constant's enclosure holds the stored number already.
func (g *Graph) AsStored() (*Graph, error) {
	if g.Precision != Float32 {
		return g, nil
	}
	stored := &Graph{Precision: g.Precision, InputWidths: g.InputWidths, Nodes: slices.Clone(g.Nodes)}
	for i, node := range g.Nodes {
		if l, is := node.Operator.(*Layer); is && !l.Activation.Named() {
			activation, err := ParseActivation(l.Activation.Formula().WithConstantsRounded(g.Precision.Round))
			if err != nil {
				return nil, err
			}
			same := *l
			same.Activation, stored.Nodes[i].Operator = activation, &same
		}
	}
	return stored, nil
}
