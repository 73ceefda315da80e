package prover

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
)

// signal is a neuron's output on a box.
type signal struct {
	taylor.Model         // in real arithmetic
	drift        float64 // how far rounding can take the computed value from that
}

// size bounds the computed value.
func (s *signal) size() float64 { return s.Range.Mag() + s.drift }

// pass carries Taylor models, and bounds on rounding, through the nodes of any network.
type pass struct {
	net        *network.Graph
	space      *taylor.Space
	arithmetic *arithmetic.Arithmetic
	layers     []arithmetic.Layer
	slots      []int      // of each value
	widths     []int      // likewise
	signals    [][]signal // by slot
	carried    []float64  // into the layer that gives each value
	neuron     signal     // the one at hand, with room for any degree
	degree     int        // the highest that signals keep
	only       int        // the one output that is wanted, or everyOutput
	brake      *brake
	constant   taylor.Model
	lastSums   []taylor.Model    // if not nil, it gets what the last node but one applies its activation to
	forms      *forms            // if not nil, they narrow the models of a rounded run
	tables     []*piecewise.Line // of a network that is also evaluated by lookup
	straddles  bool              // in the last run, some model held both sides of a jump in place of a drift

	formulas map[network.Activation]formulaActivation
}

const everyOutput = -1

// newPass returns a pass to one output, or to every one. It takes no sparse layers: see network.Densified.
func newPass(net network.Net, output int, space *taylor.Space, options Options) *pass {
	g := net.Graph()
	a := options.Arithmetic.In(g.Precision)
	p := &pass{
		net: g, space: space, only: output, brake: options.brake, arithmetic: a, layers: a.Layers(g),
		neuron: signal{Model: space.New()}, degree: keptDegree(g, space), constant: space.New(),
		carried: make([]float64, 1+len(g.Nodes)), formulas: map[network.Activation]formulaActivation{},
	}
	for value := range network.Value(1 + len(g.Nodes)) {
		if l := g.LayerOf(value); l != nil && l.Kind == network.Sparse {
			panic("prove: a sparse layer must be made dense first")
		}
		p.widths = append(p.widths, g.Width(value))
	}
	p.slots, _ = g.Slots()
	p.signals = make([][]signal, slices.Max(p.slots)+1)
	chain, err := net.Chain()
	if err != nil || !a.LooksUp() {
		return p
	}
	if output == everyOutput {
		p.tables, _ = piecewise.All(chain)
	} else if line, isLine := piecewise.Of(chain, output); isLine {
		p.tables = append(make([]*piecewise.Line, output), line)
	}
	for i := max(output, 0); i < len(p.tables); i++ {
		p.tables[i] = p.tables[i].In(arithmetic.Lookup)
	}
	return p
}

// of returns the signals of a value.
func (p *pass) of(value network.Value) []signal {
	return grown(&p.signals[p.slots[value]], p.widths[value])
}

func grown[T any](list *[]T, count int) []T {
	if len(*list) < count {
		*list = append(*list, make([]T, count-len(*list))...)
	}
	return (*list)[:count]
}

// wanted is the range of a layer's neurons that must be worked out.
func (p *pass) wanted(depth int) (first, end int) {
	if p.only != everyOutput && depth == len(p.net.Nodes)-1 {
		return p.only, p.only + 1
	}
	return 0, p.widths[depth+1]
}

// unknown returns the outputs of a run that was stopped. They, and the last sums, enclose every number.
func (p *pass) unknown() []signal {
	p.neuron.Constant(interval.Entire())
	for i := range p.lastSums {
		p.space.Keep(&p.lastSums[i], &p.neuron.Model, 0)
	}
	outputs := p.of(network.Value(len(p.net.Nodes)))
	for i := range outputs {
		p.space.Keep(&outputs[i].Model, &p.neuron.Model, 0)
		outputs[i].drift = math.Inf(1)
	}
	return outputs
}

// run returns the outputs on a box; they are valid until the next call. With rounded set, a step
// that rounding may flip is enclosed as either value. Without it the drifts are not bounds.
func (p *pass) run(rounded bool, box ...interval.Interval) []signal {
	x, followed := p.of(0), rounded && p.forms != nil
	p.straddles = false
	for i, side := range box {
		p.space.Reserve(&x[i].Model, 1)
		p.space.Variable(&x[i].Model, i, side)
		x[i].drift = p.arithmetic.Input(side.Mag())
	}
	if followed {
		p.forms.restart(0, x)
	}
	for depth := range p.net.Nodes {
		if !p.step(depth, rounded, followed) {
			return p.unknown()
		}
	}
	x = p.of(network.Value(len(p.net.Nodes)))
	for i := max(p.only, 0); rounded && i < len(p.tables); i++ {
		x[i].drift = max(x[i].drift, p.tables[i].Rounding(box[0]))
	}
	return x
}

// step works out a node. It reports false if time is up.
func (p *pass) step(depth int, rounded, followed bool) bool {
	node, y := p.net.Nodes[depth], p.of(network.Value(depth+1))
	if layer, is := node.Operator.(*network.Layer); is {
		return p.layer(y, depth, layer, rounded, followed)
	}
	if p.brake.stops(len(y) * p.neuronWork(1, followed)) {
		return false
	}
	switch o := node.Operator.(type) {
	case *network.Gather:
		p.gather(y, depth, o, followed)
	case *network.Combine:
		p.combine(y, depth, o.Operation, followed)
	case *network.Softmax:
		p.softmax(y, p.of(node.Operands[0]), o)
	case *network.LayerNorm:
		p.layerNorm(y, p.of(node.Operands[0]), o)
	default:
		panic("prove: no prover knows the operator " + o.Name())
	}
	return true
}

func (p *pass) layer(y []signal, depth int, layer *network.Layer, rounded, followed bool) bool {
	from := p.net.Nodes[depth].Operands[0]
	z, x, carried := &p.neuron, p.of(from), p.layers[depth].Carried(p.carried[from])
	for i := range x {
		carried += x[i].size()
	}
	p.carried[depth+1] = carried
	if followed && p.forms.restarts && layer.Kind == network.Dense && from > 0 && p.net.LayerOf(from).Kind != network.Dense {
		p.forms.restart(from, x)
	}
	work := p.neuronWork(len(layer.Weights)/layer.Outputs, followed)
	for i, end := p.wanted(depth); i < end; i++ {
		if p.brake.stops(work) {
			return false
		}
		if layer.Kind == network.Dense {
			p.dense(z, x, layer, depth, i, followed)
		} else {
			p.elementwise(z, &x[i], layer, depth, i, followed && !p.forms.restarts)
		}
		if p.lastSums != nil && depth == len(p.net.Nodes)-2 {
			p.space.Keep(&p.lastSums[i], &z.Model, p.degree)
		}
		p.activate(z, layer.Activation, rounded)
		p.keep(&y[i], &z.Model, z.drift)
	}
	return true
}

// neuronWork is about how many operations on coefficients a neuron takes, its activation included.
func (p *pass) neuronWork(weights int, followed bool) int {
	const activationProducts, productOverhead = 16, 16
	terms := p.space.Terms(p.degree)
	if followed {
		terms = p.forms.width
	}
	return (weights + activationProducts) * (terms + productOverhead)
}

func (p *pass) dense(z *signal, x []signal, layer *network.Layer, depth, i int, followed bool) {
	z.Constant(interval.Point(layer.Bias[i]))
	inherited, terms, zeros := 0.0, math.Abs(layer.Bias[i]), 0
	for j, w := range layer.Row(i) {
		if w == 0 && x[j].drift <= math.MaxFloat64 || x[j].size() == 0 {
			zeros++
			continue
		}
		if !followed {
			p.space.Accumulate(&z.Model, w, &x[j].Model)
		}
		inherited += math.Abs(w) * x[j].drift
		terms += math.Abs(w) * x[j].size()
	}
	if followed {
		p.forms.dense(&z.Model, x, layer, depth, i)
	} else {
		p.space.Confine(&z.Model, z.Range)
	}
	z.drift = p.layers[depth].Neuron(inherited, terms, zeros, p.carried[depth+1])
}

func (p *pass) elementwise(z, x *signal, layer *network.Layer, depth, i int, followed bool) {
	slope, mean, bias := layer.Terms(i)
	offset := bias.Sub(slope.Scale(mean))
	if followed {
		p.forms.line(&z.Model, x, slope, offset, layer.Activation, depth, i)
	} else {
		p.constant.Constant(slope)
		p.space.Mul(&z.Model, &x.Model, &p.constant)
		p.constant.Constant(offset)
		p.space.Add(&z.Model, &z.Model, &p.constant)
	}
	z.drift = p.layers[depth].Elementwise(i, x.size(), x.drift, p.carried[depth+1])
}

// formulaActivation is an activation that is proven from its tape.
type formulaActivation struct {
	*formula.Evaluator
	computed arithmetic.Activation
}

// activate applies an activation to z. With rounded set, the drift that it leaves is infinite
// wherever the real value or a computed one may be undefined or overflow.
func (p *pass) activate(z *signal, activation network.Activation, rounded bool) {
	if !rounded {
		z.drift = 0
	}
	computed, overflows := z.Range.Add(interval.Around(0, z.drift)), z.drift > math.MaxFloat64
	switch activation {
	case network.Identity:
	case network.ReLU:
		p.space.ReLU(&z.Model, &z.Model)
		if computed.Hi <= 0 {
			z.drift = 0
		}
	case network.Step:
		z.Constant(interval.Interval{Lo: activation.Apply(computed.Lo), Hi: activation.Apply(computed.Hi)})
		z.drift, p.straddles = 0, true
	case network.Tanh:
		p.smooth(z, taylor.Tanh, 0, 1)
	case network.Sigmoid:
		p.smooth(z, taylor.Sigmoid, 0.5, 0.25)
	default:
		p.activateFormula(z, activation, rounded)
	}
	if overflows {
		z.drift = math.Inf(1)
	}
}

// smooth applies tanh or sigmoid. The slope of either is steepest - (y - middle)² at the value y,
// and changes more slowly than the argument.
func (p *pass) smooth(z *signal, g taylor.Function, middle, steepest float64) {
	p.space.Compose(&z.Model, g, &z.Model)
	slope := interval.AddUp(steepest, -z.Range.Shift(-middle).Sqr().Lo)
	slope = min(steepest, interval.AddUp(max(slope, 0), z.drift))
	z.drift = p.arithmetic.Drift(slope*z.drift+p.arithmetic.Saturating(), 1)
}

func (p *pass) activateFormula(z *signal, activation network.Activation, rounded bool) {
	f, made := p.formulas[activation]
	if !made {
		f = formulaActivation{activation.Formula().Evaluator(p.space), p.arithmetic.Activation(activation)}
		p.formulas[activation] = f
	}
	if rounded {
		result := f.computed(z.Range, z.drift)
		// A model that holds both sides of a jump, and a drift as large as the jump, would count it twice.
		if result.Jumps && result.Drift > result.Range.Width()/2 {
			z.Constant(result.Range)
			z.drift, p.straddles = 0, true
			return
		}
		z.drift = result.Drift
	}
	f.Compose(&z.Model, &z.Model)
}
