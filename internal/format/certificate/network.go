package certificate

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/formula"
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
		return p.formula(s.knots[output], map[string]string{"x": variables[0]})
	}
	if weights := p.unfolded(s.chain, output); weights > maxUnfolded {
		p.err = cmp.Or(p.err, fmt.Errorf("%s writes a neuron out at each use, which gives this network %.0f weights, "+
			"and the limit is %d", p.name, weights, maxUnfolded))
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

// unfolded counts the weights in an output once no neuron is shared. That grows as a power of the depth.
func (l *language) unfolded(chain *network.Chain, output int) float64 {
	counts := make([]float64, chain.Inputs())
	for _, layer := range chain.Layers {
		next := make([]float64, layer.Outputs)
		if layer.HasNeurons() {
			for i, neuron := range layer.Neurons() {
				for k, weight := range neuron.Weights {
					if weight != 0 {
						next[i] += counts[neuron.Column(k)] + 1
					}
				}
			}
		} else {
			copy(next, counts)
		}
		copies := l.copies(layer.Activation.Formula().Written(), map[string]float64{"x": 1})
		for i := range next {
			next[i] *= copies
		}
		counts = next
	}
	return counts[output]
}

// copies adds up the counts of the names in a term, with its recipes written out.
func (l *language) copies(t *formula.Written, counts map[string]float64) (sum float64) {
	if t.Op == "name" {
		return counts[t.Text]
	}
	arguments := map[string]float64{}
	for i, arg := range t.Args {
		count := l.copies(arg, counts)
		arguments[string(rune('x'+i))], sum = count, sum+count
	}
	if l.functions[t.Op] == "" && recipe(t.Op) != "" {
		f, _ := formula.Parse(recipe(t.Op), "x", "y", "z")
		return l.copies(f.Written(), arguments)
	}
	return sum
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
