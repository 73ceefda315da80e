package safety

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

// tape is a network in real arithmetic, one number at a time. Its values are the inputs, and then the steps.
type tape struct {
	inputs  int
	steps   []step
	outputs []int
	weights int

	functions map[network.Activation]*formula.Formula
	kinks     map[string]kink
}

// step is a continuous function of one form or, with two, their product. Without a function it is the form.
type step struct {
	function  *formula.Formula
	relu      bool
	arguments []formula.Form
	block     *block // if it is one of a block
}

// block is a run of steps whose forms are a matrix times the same values, plus their constants.
type block struct {
	first             int
	reads             []int
	forward, backward *matrix
}

func tapeOf(net *network.Graph) (*tape, error) {
	t := &tape{inputs: net.Inputs(), functions: map[network.Activation]*formula.Formula{}, kinks: map[string]kink{}}
	values := [][]int{make([]int, t.inputs)}
	for i := range values[0] {
		values[0][i] = i
	}
	for _, node := range net.Nodes {
		x := network.Read(node, values)
		switch t.outputs = nil; o := node.Operator.(type) {
		case *network.Layer:
			if o.Activation.Formula().Seamless() == nil {
				return nil, fmt.Errorf("the activation %s may jump, so its slope has no bound",
					words.Shorten(o.Activation.String()))
			}
			t.layer(o, x[0])
		case *network.Gather:
			for i := range o.Indices {
				if operand, place := o.Source(i); operand < len(x) {
					t.outputs = append(t.outputs, x[operand][place])
				} else {
					t.outputs = append(t.outputs, t.apply("", formula.Form{Constant: interval.Point(o.Constants[place])}))
				}
			}
		case *network.Combine:
			for i := range o.Width {
				t.outputs = append(t.outputs, t.combine(o.Operation, x[0][i], x[1][i]))
			}
		case *network.Softmax:
			t.softmax(o, x[0])
		case *network.LayerNorm:
			t.layerNorm(o, x[0])
		default:
			return nil, fmt.Errorf("the slopes of %s are not known", o.Name())
		}
		values = append(values, t.outputs)
	}
	return t, nil
}

func (t *tape) add(s step) int {
	for _, form := range s.arguments {
		t.weights += len(form.Terms)
	}
	t.steps = append(t.steps, s)
	return t.inputs + len(t.steps) - 1
}

func (t *tape) apply(a network.Activation, form formula.Form) int {
	if a == network.ReLU {
		return t.relu(form)
	}
	if a != network.Identity && t.functions[a] == nil {
		t.functions[a] = a.Formula().Seamless()
	}
	return t.add(step{function: t.functions[a], arguments: []formula.Form{form}})
}

// kink is the first ReLU of some multiple of a form, and that multiple.
type kink struct {
	value int
	scale float64
}

// relu reuses one whose kink lies in the same place, since the two would seem to switch apart however small the box.
func (t *tape) relu(form formula.Form) int {
	key, scale := "", 0.0
	if len(form.Terms) > 0 {
		scale = form.Terms[0].Factor.Lo
		if key = keyOf(form, scale); key == "" {
			scale = math.Copysign(1, scale)
			key = keyOf(form, scale)
		}
	}
	first, known := t.kinks[key]
	if !known || key == "" {
		t.kinks[key] = kink{t.add(step{relu: true, arguments: []formula.Form{form}}), scale}
		return t.kinks[key].value
	}
	same := multiple(interval.Point(scale).Over(first.scale).Abs(), first.value)
	if scale < 0 != (first.scale < 0) { // relu(z) = z + relu(-z)
		same.Constant, same.Terms = form.Constant, append(same.Terms, form.Terms...)
	}
	return t.apply(network.Identity, same)
}

// keyOf identifies a form divided by a number, or is "" unless that is exact.
func keyOf(form formula.Form, scale float64) string {
	var key []byte
	for _, term := range append(slices.Clip(form.Terms), formula.Term{Factor: form.Constant}) {
		factor := term.Factor.Div(interval.Point(scale))
		if scale == 0 || !factor.IsPoint() {
			return ""
		}
		key = binary.LittleEndian.AppendUint64(binary.AppendUvarint(key, uint64(term.Value)), math.Float64bits(factor.Lo+0))
	}
	return string(key)
}

func multiple(factor interval.Interval, values ...int) (form formula.Form) {
	for _, value := range values {
		form.Terms = append(form.Terms, formula.Term{Value: value, Factor: factor})
	}
	return form
}

func just(value int) formula.Form { return multiple(interval.Point(1), value) }

// plus is a + sign·b.
func plus(a int, sign float64, b int) formula.Form {
	return formula.Form{Terms: append(just(a).Terms, formula.Term{Value: b, Factor: interval.Point(sign)})}
}

func (t *tape) product(a, b int) int { return t.add(step{arguments: []formula.Form{just(a), just(b)}}) }

func (t *tape) layer(l *network.Layer, x []int) {
	for i := 0; i < l.Outputs && !l.HasNeurons(); i++ {
		slope, mean, bias := l.Terms(i)
		form := multiple(slope, x[i])
		form.Constant = bias.Sub(slope.Scale(mean))
		t.outputs = append(t.outputs, t.apply(l.Activation, form))
	}
	if !l.HasNeurons() {
		return
	}
	first, forms := len(t.steps), 0
	for i, neuron := range l.Neurons() {
		form := formula.Form{Constant: interval.Point(l.Bias[i])}
		for k, weight := range neuron.Weights {
			if weight != 0 {
				form.Terms = append(form.Terms, formula.Term{Value: x[neuron.Column(k)], Factor: interval.Point(weight)})
			}
		}
		t.outputs = append(t.outputs, t.apply(l.Activation, form))
		if own := t.steps[len(t.steps)-1].arguments[0]; own.Constant == form.Constant && slices.Equal(own.Terms, form.Terms) {
			forms++
		}
	}
	// Small layers gain nothing from a block, and are often exact without. A reused kink has another form.
	const minBlock = 8
	if l.Kind != network.Dense || forms < max(l.Outputs, minBlock) {
		return
	}
	if m := matrixOf(l.Weights, l.Outputs); m != nil {
		b := &block{first, x, m, m.transposed()}
		for i := range forms {
			t.steps[first+i].block = b
		}
	}
}

func (t *tape) combine(operation network.Operation, a, b int) int {
	switch operation {
	case network.Multiply:
		return t.product(a, b)
	case network.Quotient:
		return t.product(a, t.apply("1/x", just(b)))
	case network.Maximum:
		return t.apply("", plus(b, 1, t.apply(network.ReLU, plus(a, -1, b))))
	case network.Minimum:
		return t.apply("", plus(a, -1, t.apply(network.ReLU, plus(a, -1, b))))
	default:
		return t.apply("", plus(a, operation.Sign(), b))
	}
}

// softmax is exp(x - log Σ exp x), where log(exp a + exp b) = a + softplus(b - a) cannot overflow.
func (t *tape) softmax(s *network.Softmax, x []int) {
	total, last := x[0], network.Activation("exp(x)")
	for _, next := range x[1:] {
		total = t.apply("", plus(total, 1, t.apply(network.Softplus, plus(next, -1, total))))
	}
	if s.Log {
		last = network.Identity
	}
	for _, value := range x {
		t.outputs = append(t.outputs, t.apply(last, plus(value, -1, total)))
	}
}

func (t *tape) layerNorm(n *network.LayerNorm, x []int) {
	share, centred, squares := interval.Point(float64(n.Width)).Inverse(), x, make([]int, len(x))
	if !n.RMS {
		mean := t.apply("", multiple(share, x...))
		centred = nil
		for _, value := range x {
			centred = append(centred, t.apply("", plus(value, -1, mean)))
		}
	}
	for i, value := range centred {
		squares[i] = t.apply("x^2", just(value))
	}
	variance := multiple(share, squares...)
	variance.Constant = interval.Point(n.Epsilon)
	scale := t.apply("x^-0.5", variance)
	for _, value := range centred {
		t.outputs = append(t.outputs, t.product(value, scale))
	}
}
