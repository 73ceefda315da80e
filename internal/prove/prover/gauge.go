package prover

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

// gauge evaluates one output's error afresh, on boxes and at points. Use one per goroutine.
type gauge struct {
	problem *Problem
	output  int
	space   *taylor.Space
	f       *formula.KinkFinder
	set     *set
	pass    *pass
	last    *network.Layer // the output layer, if it sums ReLUs
	one     taylor.Model
	point   []interval.Interval

	targetRem float64 // of the last box
}

// OrderFor trades the count of boxes against that of coefficients, which is 45 for two inputs and 84 for three.
// Where the network is piecewise linear its kinks keep the boxes small, and a high order is wasted.
func OrderFor(net network.Net) int {
	orders := []int{9, 8, 6, 4, 4, 3, 3, 3, 2}
	order := orders[min(net.Inputs(), len(orders))-1]
	if isPiecewiseLinear(net) {
		return min(order, 4)
	}
	return order
}

func isPiecewiseLinear(net network.Net) bool {
	return !slices.ContainsFunc(net.Graph().Nodes, func(node network.Node) bool { return !isPiecewiseLinearNode(node) })
}

func isPiecewiseLinearNode(node network.Node) bool {
	switch o := node.Operator.(type) {
	case *network.Layer:
		return o.Activation == network.Identity || o.Activation == network.ReLU || o.Activation == network.Step
	case *network.Combine:
		return o.Operation.Sign() != 0 || o.Operation.Chooses()
	case *network.Gather:
		return true
	}
	return false
}

func newGauge(problem *Problem, net network.Net, output int, options Options) *gauge {
	space := problem.space(OrderFor(net))
	g := &gauge{
		problem: problem, output: output, space: space,
		f: problem.Formulas[output].KinkFinder(space), set: newSet(problem.Where, space),
		pass: newPass(net, output, space, options), one: space.New(),
	}
	if formsFit(net) {
		g.pass.forms = newForms(net, space)
	}
	g.one.Constant(interval.Point(1))
	graph := g.pass.net
	end := network.Value(len(graph.Nodes))
	if hidden, last := graph.LayerOf(end-1), graph.LayerOf(end); hidden != nil && last != nil &&
		graph.Nodes[end-1].Operands[0] == end-1 &&
		hidden.Activation == network.ReLU && last.Kind == network.Dense && last.Activation == network.Identity {
		g.last, g.pass.lastSums = last, make([]taylor.Model, hidden.Outputs)
	}
	return g
}

// expand fills in the error on a box. It reports false if the box misses the set.
func (g *gauge) expand(l *local, box []interval.Interval) bool {
	if !g.expandTarget(l, box) {
		return false
	}
	g.addNetwork(l, box)
	g.space.Confine(&l.smooth, l.smooth.Range)
	return true
}

// expandTarget is expand for a network that is 0.
func (g *gauge) expandTarget(l *local, box []interval.Interval) bool {
	l.terms, l.sketched = l.terms[:0], false
	l.spread.Constant(interval.Interval{})
	for _, condition := range g.set.conditions {
		if !l.add(g.space, condition.Expand(box...), 0) {
			return false
		}
	}
	g.space.Copy(&l.target, g.f.Expand(box...))
	smooth, kinks := g.f.Split()
	g.space.Neg(&l.smooth, smooth)
	for i := range kinks {
		l.add(g.space, &kinks[i].Model, -kinks[i].Weight)
	}
	g.targetRem, l.kinkedTarget = l.blur(), len(kinks) > 0
	return true
}

func (g *gauge) addNetwork(l *local, box []interval.Interval) {
	result := &g.pass.run(true, box...)[g.output]
	l.rounding = result.drift
	if g.last == nil || g.pass.brake.stopped() || g.pass.forms != nil && result.Rem < g.blurOfLastSums() {
		g.space.Accumulate(&l.smooth, 1, &result.Model)
		return
	}
	g.space.Accumulate(&l.smooth, g.last.Bias[g.output], &g.one)
	for unit, weight := range g.last.Row(g.output) {
		if weight != 0 {
			l.add(g.space, &g.pass.lastSums[unit], weight)
		}
	}
}

// blurOfLastSums is the remainder of the output if it is put together from the last hidden layer's models.
func (g *gauge) blurOfLastSums() (blur float64) {
	for unit, weight := range g.last.Row(g.output) {
		if sum := &g.pass.lastSums[unit]; weight != 0 && sum.Range.Hi > 0 {
			blur += math.Abs(weight) * sum.Rem
		}
	}
	return blur
}

// around is valid until the next call.
func (g *gauge) around(x []float64) []interval.Interval {
	g.point = g.problem.around(g.point[:0], x)
	return g.point
}

// at encloses the error and the target at a point of the set, in real arithmetic.
func (g *gauge) at(x []float64) (difference, f interval.Interval) {
	box := g.around(x)
	f = g.f.Enclose(box...)
	return g.pass.run(false, box...)[g.output].Range.Sub(f), f
}

func (g *gauge) roundingAt(x []float64) float64 {
	return g.pass.run(true, g.around(x)...)[g.output].drift
}

// noise estimates the width below which splitting cannot narrow an enclosure, as Noise does.
func (g *gauge) noise(box []interval.Interval) float64 {
	least, x := math.Inf(1), make([]float64, len(box))
	for _, share := range irregularShares {
		for i, side := range box {
			x[i], share = side.Along(share), 1-share*share
		}
		difference, f := g.at(x)
		least = min(least, difference.Width()+2*interval.Roundoff*f.Mig())
	}
	return least + 0x1p-1000
}
