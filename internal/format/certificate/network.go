package certificate

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
)

// unit is out·relu(in·x + bias), and bends at its knot.
type unit struct {
	out, in, bias float64
	knot          *big.Rat
}

func (s *statement) isPiecewise() bool {
	if s.chain == nil {
		return false
	}
	_, _, is := piecewise.Shallow(s.chain, network.ReLU)
	return is
}

// units returns an output of a piecewise-linear network, in the order of its knots. A flat unit has its knot at 0.
func (s *statement) units(output int) (bias float64, units []unit) {
	hidden, last, _ := piecewise.Shallow(s.chain, network.ReLU)
	for i, out := range last.Row(output) {
		u := unit{out, hidden.Weights[i], hidden.Bias[i], new(big.Rat)}
		if u.in != 0 {
			u.knot.Quo(exactly(-u.bias), exactly(u.in))
		}
		if out != 0 {
			units = append(units, u)
		}
	}
	slices.SortStableFunc(units, func(a, b unit) int { return a.knot.Cmp(b.knot) })
	return last.Bias[output], units
}

// activation is the first one in the network. The file has a definition of that name.
func (s *statement) activation() (first network.Activation) {
	for _, layer := range cmp.Or(s.chain, &network.Chain{}).Layers {
		first = cmp.Or(first, layer.Activation)
	}
	return first
}

// net writes an output of the network, with a binding for each neuron before the last hidden layer.
func (p *printer) net(s *statement, output int, variables []string) string {
	if s.knots != nil {
		return p.formula(s.knots[output], map[string]string{s.spec.Domain[0].Name: variables[0]})
	}
	values, layers := variables, s.chain.Layers
	for depth := range layers {
		next := p.sums(&layers[depth], values, depth == len(layers)-1)
		for i := range next {
			switch a := layers[depth].Activation; a {
			case network.Identity:
			case s.activation():
				next[i] = p.call("activation", next[i:i+1])
			default:
				next[i] = p.formula(a.Formula(), map[string]string{"x": p.bind(next[i])})
			}
			if depth < len(layers)-2 {
				next[i] = p.bind(next[i])
			}
		}
		values = next
	}
	return values[output]
}

func (p *printer) bind(body string) string {
	name := fmt.Sprintf("h%d", len(p.bindings)+1)
	p.bindings = append(p.bindings, binding{name, nil, body})
	return name
}

// sums writes what a layer applies its activation to.
func (p *printer) sums(l *network.Layer, inputs []string, long bool) (sums []string) {
	w, plus := p.weight, " + "
	if long {
		plus = "\n  + "
	}
	if l.HasNeurons() {
		for i, neuron := range l.Neurons() {
			terms := []string{w(l.Bias[i])}
			for k, weight := range neuron.Weights {
				if weight != 0 {
					terms = append(terms, w(weight)+" * "+inputs[neuron.Column(k)])
				}
			}
			sums = append(sums, "("+strings.Join(terms, plus)+")")
		}
		return sums
	}
	for i, x := range inputs {
		switch weight, bias := w(l.Weights[i]), w(l.Bias[i]); l.Kind {
		case network.Divide:
			sums = append(sums, fmt.Sprintf("(%s / %s + %s)", x, weight, bias))
		case network.Normalize:
			spread := p.apply("sqrt", "("+w(l.Variance[i])+" + "+w(l.Epsilon)+")")
			sums = append(sums, fmt.Sprintf("((%s - %s) * %s / %s + %s)", x, w(l.Mean[i]), weight, spread, bias))
		default:
			sums = append(sums, fmt.Sprintf("(%s * %s + %s * %s)", weight, x, w(l.Beta), bias))
		}
	}
	return sums
}
