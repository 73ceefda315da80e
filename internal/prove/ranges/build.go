package ranges

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

// Two rows count as multiples of each other, and a knot as lying at the end of a range,
// within this relative distance. What is left over goes into the slack.
const roundingNoise = 16 * interval.Roundoff

var errOverflow = errors.New("its values are too large to bound on these ranges: narrow them")

// form stands for one real number, which is within slack of the constant plus the terms.
type form struct {
	terms           []Term
	constant, slack float64
}

// gatherer adds up a form from enclosures of its weights.
type gatherer struct {
	weights  []interval.Interval // by feature
	listed   []bool
	features []int
	constant interval.Sum
	slack    float64
}

type builder struct {
	*bounder
	gatherer
	featureIDs map[Feature]int
	directions map[uint64]int // a node for the hash of its terms' ratios
	shapes     map[network.Activation]*shape
}

// Prove rewrites a network on a box as a graph, and proves its ranges.
// It refuses an activation or a node that is not continuous and piecewise linear.
func Prove(ctx context.Context, net network.Net, box []interval.Interval) (*Graph, error) {
	if err := CheckBox(box, net.Inputs()); err != nil {
		return nil, err
	}
	b := &builder{featureIDs: map[Feature]int{}, directions: map[uint64]int{}, shapes: map[network.Activation]*shape{}}
	g := net.Graph()
	for i, node := range g.Nodes {
		if err := errors.Join(ctx.Err(), b.readShape(node.Operator)); err != nil {
			return nil, fmt.Errorf("layer %d: %w", i+1, err)
		}
	}
	b.bounder = newBounder(g, box)
	values := make([]form, len(box))
	for i := range values {
		values[i].terms = []Term{{b.feature(Feature{Node: i}), 1}}
	}
	slots, widths := g.Slots()
	kept, reread := append([][]form{values}, make([][]form, len(widths)-1)...), weighed(g)
	for i, node := range g.Nodes {
		var operands [][]form
		for _, slot := range network.Read(node, slots) {
			operands = append(operands, kept[slot])
		}
		var err error
		if values, err = b.node(ctx, node.Operator, operands, !reread[i+1]); err != nil {
			return nil, fmt.Errorf("layer %d: %w", i+1, err)
		}
		kept[slots[i+1]] = values
	}
	for i, value := range values {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		span := b.boundOutput(value.terms).Shift(value.constant).Add(interval.Around(0, value.slack))
		if !span.Bounded() {
			return nil, fmt.Errorf("output %d: %w", i+1, errOverflow)
		}
		samples := b.sample(value.terms)
		spread := slices.Max(samples[:]) - slices.Min(samples[:])
		b.Outputs = append(b.Outputs, Output{value.terms, value.constant, value.slack, span, spread})
	}
	return b.Graph, nil
}

// CheckBox checks that there is a finite range for each input.
func CheckBox(box []interval.Interval, inputs int) error {
	if len(box) != inputs {
		return fmt.Errorf("there are %d ranges for %d inputs", len(box), inputs)
	}
	for i, side := range box {
		if !side.Bounded() || side.Lo > side.Hi {
			return fmt.Errorf("the range of input %d, from %v to %v, is empty or unbounded", i+1, side.Lo, side.Hi)
		}
	}
	return nil
}

func (b *builder) layer(ctx context.Context, l *network.Layer, inputs []form, readOnce bool) ([]form, error) {
	outputs := make([]form, l.Outputs)
	finish := func(i int) (err error) {
		if outputs[i], err = b.collect(); err != nil {
			return err
		}
		if l.Activation != network.Identity || !readOnce && len(outputs[i].terms) > 1 {
			outputs[i], err = b.activate(outputs[i], b.shapes[l.Activation])
		}
		return errors.Join(err, ctx.Err())
	}
	if !l.HasNeurons() {
		for i := range outputs {
			slope, mean, bias := l.Terms(i)
			b.addForm(inputs[i], slope)
			b.addConstant(bias.Sub(slope.Scale(mean)))
			if err := finish(i); err != nil {
				return nil, err
			}
		}
		return outputs, nil
	}
	for i, neuron := range l.Neurons() {
		b.constant.Add(l.Bias[i])
		for k, weight := range neuron.Weights {
			if weight != 0 {
				b.addForm(inputs[neuron.Column(k)], interval.Point(weight))
			}
		}
		if err := finish(i); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

// activate applies an activation to a sum.
func (b *builder) activate(sum form, s *shape) (form, error) {
	of, factor, slack := b.scalar(sum)
	t := b.Nodes[of].Range
	if !t.Bounded() {
		return form{}, errOverflow
	}
	// The sum is within slack of z = factor·t + constant. Each hinge is written in z, and has slope 1 at most.
	z := t.Scale(factor).Shift(sum.constant)
	b.addConstant(s.constant)
	b.addSlack(1, s.drift(z.Add(interval.Around(0, slack))))
	for _, h := range s.hinges {
		sign := float64(h.side)
		if h.side == Straight {
			sign = 1
		}
		slope, offset := sign*factor, h.knot.Neg().Shift(sum.constant).Scale(sign)
		span, size := t.Scale(slope).Add(offset), h.weight.Mag()
		noise := float64(roundingNoise*offset.Mag()) + 2*slack
		switch {
		case h.side != Straight && span.Hi <= noise && span.Hi <= -span.Lo:
			b.addSlack(size, max(interval.AddUp(span.Hi, slack), 0))
		case h.side == Straight || span.Lo >= -noise || slope == 0:
			b.addTerm(b.feature(Feature{Node: of}), h.weight.Scale(slope))
			b.addConstant(h.weight.Mul(offset))
			b.addSlack(size, slack)
			if h.side != Straight {
				b.addSlack(size, max(-span.Lo, 0))
			}
		default:
			knot, radius := offset.Over(-slope).Ball()
			side := Side(math.Copysign(1, slope))
			b.addTerm(b.feature(Feature{of, side, knot + 0}), h.weight.Scale(math.Abs(slope)))
			b.addSlack(size, interval.AddUp(slack, interval.MulUp(math.Abs(slope), radius)))
		}
	}
	return b.collect()
}

// scalar finds or makes a node such that a sum is within slack of factor·node plus its constant.
func (b *builder) scalar(sum form) (node int, factor, slack float64) {
	if len(sum.terms) == 0 {
		return 0, 0, sum.slack
	}
	first := sum.terms[0]
	if f := b.Features[first.Feature]; len(sum.terms) == 1 && f.Side == Straight {
		return f.Node, first.Weight, sum.slack
	}
	var hash uint64
	for _, term := range sum.terms {
		const prime, noiseBits = 0x100000001b3, 12
		ratio := (math.Float64bits(term.Weight/first.Weight) + 1<<(noiseBits-1)) >> noiseBits
		hash = ((hash^uint64(term.Feature))*prime ^ ratio ^ hash>>32) * prime
	}
	if node, known := b.directions[hash]; known {
		if factor, rest, ok := b.multiple(sum.terms, b.Nodes[node].Terms); ok {
			return node, factor, interval.AddUp(sum.slack, rest)
		}
	}
	b.directions[hash] = len(b.Nodes)
	b.addNode(sum.terms)
	return len(b.Nodes) - 1, 1, sum.slack
}

// multiple reports whether some terms are nearly a factor times others, and bounds the rest.
func (b *builder) multiple(terms, others []Term) (factor, rest float64, ok bool) {
	factor = terms[0].Weight / others[0].Weight
	if len(terms) != len(others) || math.IsInf(factor, 0) {
		return 0, 0, false
	}
	for i, term := range terms {
		gap := interval.Point(others[i].Weight).Scale(factor).Shift(-term.Weight).Mag()
		if term.Feature != others[i].Feature || gap > roundingNoise*math.Abs(term.Weight) {
			return 0, 0, false
		}
		rest = interval.AddUp(rest, interval.MulUp(gap, b.sizes[term.Feature]))
	}
	return factor, rest, true
}

func (b *builder) feature(f Feature) int {
	id, known := b.featureIDs[f]
	if !known {
		id = b.addFeature(f)
		b.featureIDs[f] = id
		b.weights, b.listed = append(b.weights, interval.Interval{}), append(b.listed, false)
	}
	return id
}

func (g *gatherer) addForm(f form, factor interval.Interval) {
	for _, term := range f.terms {
		g.addTerm(term.Feature, factor.Scale(term.Weight))
	}
	if f.constant != 0 {
		g.addConstant(factor.Scale(f.constant))
	}
	g.addSlack(factor.Mag(), f.slack)
}

func (g *gatherer) addTerm(feature int, weight interval.Interval) {
	if g.listed[feature] {
		weight = weight.Add(g.weights[feature])
	} else {
		g.features = append(g.features, feature)
	}
	g.weights[feature], g.listed[feature] = weight, true
}

func (g *gatherer) addConstant(c interval.Interval) {
	centre, radius := c.Ball()
	g.constant.Add(centre)
	g.addSlack(1, radius)
}

func (g *gatherer) addSlack(factor, slack float64) {
	if slack != 0 {
		g.slack = interval.AddUp(g.slack, interval.MulUp(factor, slack))
	}
}

// collect rounds what was gathered to a form, and starts afresh.
func (b *builder) collect() (form, error) {
	terms := make([]Term, 0, len(b.features))
	for _, feature := range b.features {
		weight, radius := b.weights[feature].Ball()
		if b.addSlack(b.sizes[feature], radius); weight != 0 && b.sizes[feature] != 0 {
			terms = append(terms, Term{feature, weight})
		}
		b.listed[feature] = false
	}
	b.sort(terms)
	constant, radius := b.constant.Ball()
	f := form{slices.Clip(terms), constant, interval.AddUp(b.slack, radius)}
	b.features, b.constant, b.slack = b.features[:0], interval.Sum{}, 0
	if !(f.slack <= math.MaxFloat64) {
		return form{}, errOverflow
	}
	return f, nil
}
