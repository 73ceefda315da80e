package prover

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

// form is a value in affine arithmetic: within slack of c[0] + Σ c[k]·ε[k], with each ε in [-1, 1].
// The first ε are the inputs, scaled as in a Taylor model. Each later one is what some ReLU's chord leaves out.
type form struct {
	c           []float64
	size, slack float64 // size is Σ |c[k]|, rounded to nearest
}

// forms follows a deep ReLU network beside its Taylor models. Their remainders only add up, by the
// sizes of the weights in layer after layer, while what forms leave out can cancel.
type forms struct {
	net           *network.Graph
	slots, widths []int // of each value
	restarts      bool  // after an elementwise layer, which suits a chain: it keeps nothing else

	space  *taylor.Space
	inputs int
	width  int       // of the longest c
	values [][]form  // by slot
	blames []float64 // for each later ε, the share of it that is due to each input; it only guides splitting
}

// Past this many terms, what a chord leaves out goes into the slack.
const maxFormWidth = 512

// newForms returns nil unless the network is piecewise linear, with ReLUs in several layers.
func newForms(net network.Net, space *taylor.Space) *forms {
	f, bent := &forms{net: net.Graph(), space: space, inputs: net.Inputs(), widths: []int{net.Inputs()}}, 0
	for i, node := range f.net.Nodes {
		if l, is := node.Operator.(*network.Layer); !isPiecewiseLinearNode(node) || is && l.Activation == network.Step {
			return nil
		} else if is && l.Activation == network.ReLU {
			bent++
		}
		f.widths = append(f.widths, f.net.Width(network.Value(i+1)))
	}
	if bent < 2 {
		return nil
	}
	_, err := net.Chain()
	f.slots, _ = f.net.Slots()
	f.values, f.restarts = make([][]form, slices.Max(f.slots)+1), err == nil
	return f
}

// of returns the forms of a value.
func (f *forms) of(value network.Value) []form {
	return grown(&f.values[f.slots[value]], f.widths[value])
}

// results returns those that a node gives.
func (f *forms) results(depth int) []form { return f.of(network.Value(depth + 1)) }

// restart forgets all forms, and makes those of a value from its models.
func (f *forms) restart(value network.Value, x []signal) {
	f.width, f.blames = 1+f.inputs, f.blames[:0]
	for i := range x {
		f.seed(&f.of(value)[i], &x[i].Model)
	}
}

// seed makes z from a model that is at most linear.
func (f *forms) seed(z *form, m *taylor.Model) {
	z.c, z.slack = append(z.c[:0], m.C[:1+min(m.Deg, 1)*f.inputs]...), 0
	f.widen(z, m.Rem)
}

func (z *form) set(to *form) { z.c, z.size, z.slack = append(z.c[:0], to.c...), to.size, to.slack }

// widen adds an unknown of its own to z, and measures it.
func (f *forms) widen(z *form, radius float64) {
	if radius > 0 && f.width < maxFormWidth {
		f.noteBlame(z)
		z.c = append(append(z.c, make([]float64, f.width-len(z.c))...), radius)
		f.width++
	} else {
		z.slack = interval.AddUp(z.slack, radius)
	}
	z.size = taylor.SumAbs(z.c)
}

// noteBlame shares out a new ε as the width of z is shared out.
func (f *forms) noteBlame(z *form) {
	f.blames = append(f.blames, make([]float64, f.inputs)...)
	shares := f.blames[len(f.blames)-f.inputs:]
	if len(z.c) == 1 {
		return
	}
	f.blame(z, shares)
	total := taylor.SumAbs(z.c[1:]) + 0x1p-1000
	for v := range shares {
		shares[v] = (shares[v] + math.Abs(z.c[1+v])) / total
	}
}

// blame adds to each input's score its share of what is not linear in z.
func (f *forms) blame(z *form, scores []float64) {
	for k := 1 + f.inputs; k < len(z.c); k++ {
		for v, share := range f.blames[(k-1-f.inputs)*f.inputs:][:f.inputs] {
			scores[v] += share * math.Abs(z.c[k])
		}
	}
}

// weightedForms is a sum of multiples of forms, on its way to z.
type weightedForms struct {
	z                       *form
	span                    interval.Interval
	inherited, terms, count float64
}

// start begins output i of a node with a constant.
func (f *forms) start(depth, i int, constant float64) weightedForms {
	z := &f.results(depth)[i]
	z.c = append(append(z.c[:0], constant), make([]float64, f.inputs)...)
	return weightedForms{z, interval.Point(constant), 0, math.Abs(constant), 1}
}

// add takes a form whose value lies in span.
func (s *weightedForms) add(w float64, x *form, span interval.Interval) {
	if w == 0 || span == (interval.Interval{}) {
		return
	}
	s.z.c = append(s.z.c, make([]float64, max(len(x.c)-len(s.z.c), 0))...)
	into := s.z.c[:len(x.c)]
	for k, c := range x.c {
		into[k] += w * c
	}
	s.span, s.count = s.span.Add(span.Scale(w)), s.count+1
	s.inherited, s.terms = s.inherited+math.Abs(w)*x.slack, s.terms+math.Abs(w)*x.size
}

// finish applies an activation to the form, and makes sum the model of what that is applied to.
func (f *forms) finish(s *weightedForms, sum *taylor.Model, activation network.Activation) {
	z := s.z
	z.size, z.slack = taylor.SumAbs(z.c), interval.Pad(s.inherited+network.Float64.Gamma(s.count)*s.terms)
	copy(sum.C, z.c[:1+f.inputs])
	sum.Deg, sum.Rem = 1, interval.Pad(z.slack+taylor.SumAbs(z.c[1+f.inputs:]))
	if f.space.Confine(sum, s.span); activation == network.ReLU {
		f.relu(z, sum.Range)
	}
}

// dense works out neuron i of a dense layer on the inputs x.
func (f *forms) dense(sum *taylor.Model, x []signal, layer *network.Layer, depth, i int) {
	from, s := f.of(f.net.Nodes[depth].Operands[0]), f.start(depth, i, layer.Bias[i])
	for j, w := range layer.Row(i) {
		s.add(w, &from[j], x[j].Range)
	}
	f.finish(&s, sum, layer.Activation)
}

// line works out output i of an elementwise layer, which is slope·x + offset.
func (f *forms) line(sum *taylor.Model, x *signal, slope, offset interval.Interval, a network.Activation, depth, i int) {
	w, wRadius := slope.Ball()
	constant, radius := offset.Ball()
	s, rest := f.start(depth, i, constant), interval.AddUp(radius, interval.MulUp(wRadius, x.Range.Mag()))
	s.add(w, &f.of(f.net.Nodes[depth].Operands[0])[i], x.Range)
	s.inherited, s.span = s.inherited+rest, s.span.Add(interval.Around(0, rest))
	f.finish(&s, sum, a)
}

// relu is as for Taylor models: across zero it is a slope times z, plus whatever that leaves.
func (f *forms) relu(z *form, span interval.Interval) {
	switch {
	case span.Lo >= 0:
	case span.Hi <= 0:
		z.c, z.size, z.slack = z.c[:0], 0, 0
	case span.Width() > math.MaxFloat64:
		z.slack = math.Inf(1)
	default:
		slope := span.Hi / (span.Hi - span.Lo)
		left := max(interval.MulUp(slope, -span.Lo), interval.MulUp(interval.AddUp(1, -slope), span.Hi))
		half := interval.MulUp(left, 0.5)
		for k := range z.c {
			z.c[k] *= slope
		}
		z.c[0] += half
		z.slack = interval.Pad(slope*z.slack + 2*interval.Roundoff*(slope*z.size+half))
		f.widen(z, half)
	}
}
