package relax

import (
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
	"github.com/slant-nn/slant/internal/prove/ranges"
)

// maxUnits keeps a piece within 4 MB, and every sum short enough for interval.Pad.
const maxUnits = 1 << 18

// New lays out a valid graph as stages.
func New(g *network.Graph, kind arithmetic.Kind) (*Network, error) {
	if len(g.InputWidths) != 1 {
		return nil, fault.Unknown.Errorf("linear bounds take one input, and the network has %d", len(g.InputWidths))
	}
	n := &Network{Precision: g.Precision, arithmetic: kind.In(g.Precision), Rounds: kind != arithmetic.Real}
	values := []int{n.add(Stage{Width: g.Inputs()})} // the stage of each
	if n.Rounds {
		values[0] = n.read()
	}
	runs := n.arithmetic.Layers(g)
	for i, node := range g.Nodes {
		var from []int
		for _, operand := range node.Operands {
			from = append(from, values[operand])
		}
		n.Layers = append(n.Layers, len(n.Stages))
		value := -1
		switch operator := node.Operator.(type) {
		case *network.Layer:
			value = n.layer(operator, &runs[i], from[0])
		case *network.Gather:
			value = n.gather(operator, from)
		case *network.Combine:
			value = n.combine(operator, &runs[i], from[0], from[1])
		}
		if value < 0 {
			return nil, fault.Unknown.Errorf("linear bounds cannot take layer %d, of the kind %s", i+1, node.Operator.Name())
		}
		if values = append(values, value); n.Units > maxUnits {
			return nil, fault.Unknown.Errorf("linear bounds take at most %d units, and this network needs more", maxUnits)
		}
	}
	if chain, err := g.Chain(); err == nil && n.arithmetic.LooksUp() {
		n.tables, _ = piecewise.All(chain)
	}
	// A factor has a term for each unit and link that reads it, and a bound one for each unit.
	longest := 16 + n.Inputs()
	for _, stage := range n.Stages {
		longest += stage.Width * len(stage.links)
	}
	n.own = 4 * float64(longest) * interval.Roundoff
	return n, nil
}

func (n *Network) add(stage Stage) int {
	if stage.Bias == nil {
		stage.Bias = make([]float64, stage.Width)
	}
	stage.First, n.Units = n.Units, n.Units+stage.Width
	n.Stages = append(n.Stages, stage)
	return len(n.Stages) - 1
}

// setBias gives a stage biases that need not be floats.
func (s *Stage) setBias(bias func(unit int) interval.Interval) {
	s.Bias, s.biasDoubt = make([]float64, s.Width), make([]float64, s.Width)
	for j := range s.Bias {
		s.Bias[j], s.biasDoubt[j] = bias(j).Ball()
	}
}

// connect gives a stage a sparse link. No unit may read a source twice.
func (s *Stage) connect(from int, terms func(unit int, add func(source int, weight interval.Interval))) {
	l := link{from: from, terms: make([][]term, s.Width)}
	for j := range l.terms {
		terms(j, func(source int, weight interval.Interval) {
			centre, radius := weight.Ball()
			l.terms[j] = append(l.terms[j], term{int32(source), centre, radius})
		})
	}
	s.links = append(s.links, l)
}

// follow has each unit read its like in another stage.
func (s *Stage) follow(from int, weight interval.Interval) {
	s.connect(from, func(j int, add func(int, interval.Interval)) { add(j, weight) })
}

// read adds the inputs as they are once rounded.
func (n *Network) read() int {
	stage := Stage{Width: n.Inputs()}
	stage.rounding = func(_ *Bounder, _ int, in inflow) float64 { return n.arithmetic.Input(in.terms) }
	stage.follow(0, interval.Point(1))
	return n.add(stage)
}

// layer adds the stages of a layer, and returns that of its values.
func (n *Network) layer(l *network.Layer, run *arithmetic.Layer, from int) int {
	stage := Stage{Width: l.Outputs, Bias: l.Bias, Activation: l.Activation, run: run}
	stage.rounding = func(_ *Bounder, _ int, in inflow) float64 { return run.Neuron(0, in.terms, in.zeros, in.carried) }
	switch l.Kind {
	case network.Dense:
		stage.links = []link{{from: from, dense: l.Weights}}
	case network.Sparse:
		next := 0
		stage.connect(from, func(j int, add func(int, interval.Interval)) {
			for end := next + l.Counts[j]; next < end; next++ {
				add(l.Columns[next], interval.Point(l.Weights[next]))
			}
		})
	default:
		stage.connect(from, func(j int, add func(int, interval.Interval)) {
			slope, _, _ := l.Terms(j)
			add(j, slope)
		})
		stage.setBias(func(j int) interval.Interval {
			slope, mean, bias := l.Terms(j)
			return bias.Sub(slope.Scale(mean))
		})
		stage.rounding = func(b *Bounder, j int, in inflow) float64 { return run.Elementwise(j, b.size(from, j), 0, in.carried) }
	}
	if line, is := ranges.Hinges(l.Activation); is {
		stage.Activation = network.Identity
		return n.hinged(n.add(stage), l.Activation, line)
	}
	return n.add(stage)
}

func (n *Network) gather(g *network.Gather, from []int) int {
	stage := Stage{Width: len(g.Indices), Bias: make([]float64, len(g.Indices))}
	for _, source := range from {
		stage.links = append(stage.links, link{from: source, terms: make([][]term, stage.Width)})
	}
	for j := range stage.Width {
		if operand, place := g.Source(j); operand < len(from) {
			stage.links[operand].terms[j] = []term{{source: int32(place), weight: 1}}
		} else {
			stage.Bias[j] = g.Constants[place]
		}
	}
	return n.add(stage)
}

// combine returns -1 for a product or a quotient.
func (n *Network) combine(c *network.Combine, run *arithmetic.Layer, first, second int) int {
	stage := Stage{Width: c.Width}
	stage.follow(first, interval.Point(1))
	switch sign := c.Operation.Sign(); {
	case sign != 0:
		stage.follow(second, interval.Point(sign))
		stage.rounding = func(b *Bounder, j int, _ inflow) float64 {
			x, y := interval.Point(b.size(first, j)), interval.Point(b.size(second, j))
			return run.Combined(c.Operation, arithmetic.Operand{Range: x}, arithmetic.Operand{Range: y})
		}
	case c.Operation.Chooses(): // x + relu(y - x), or x - relu(x - y)
		if sign = 1; c.Operation == network.Minimum {
			sign = -1
		}
		excess := Stage{Width: c.Width, Activation: network.ReLU}
		excess.follow(first, interval.Point(-sign))
		excess.follow(second, interval.Point(sign))
		stage.follow(n.add(excess), interval.Point(sign))
	default:
		return -1
	}
	return n.add(stage)
}

// hinged writes a piecewise-linear activation of some sums with ReLUs, which do not round.
func (n *Network) hinged(sums int, activation network.Activation, line ranges.Hinged) int {
	width := n.Stages[sums].Width
	values := Stage{Width: width, stands: activation}
	values.setBias(func(int) interval.Interval { return line.Constant })
	values.follow(sums, line.Slope)
	for k, knot := range line.Knots {
		if n.Units > maxUnits {
			break // New refuses the network
		}
		hinges := Stage{Width: width, Activation: network.ReLU}
		hinges.setBias(func(int) interval.Interval { return knot.Neg() })
		hinges.follow(sums, interval.Point(1))
		values.follow(n.add(hinges), line.Bends[k])
	}
	return n.add(values)
}
