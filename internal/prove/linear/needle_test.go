package linear

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear/relax"
)

// needle is one run of a network, inside a box or on its faces.
type needle struct {
	net  *Network
	box  []interval.Interval
	x    []float64
	y    []*big.Float
	sums map[int]*big.Float // by unit; known for an exact run of a dense chain
}

// illScaled returns a dense chain whose units differ in scale, and come in pairs that nearly cancel.
func illScaled(r *rand.Rand, p network.Precision, activation network.Activation) *network.Graph {
	shape := oracle.Pick(r, []int{1, 8, 2}, []int{2, 6, 6, 2}, []int{5, 30, 30, 1}, []int{14, 10, 10, 2}, []int{16, 64, 1})
	g, reach := randomChain(r, activation, shape...), oracle.Pick(r, 0, 0, 10, 30)
	if g.Precision = p; p == network.Float64 {
		reach *= 6
	}
	for i := 1; i < len(g.Nodes); i++ {
		l, next := g.LayerOf(network.Value(i)), g.LayerOf(network.Value(i+1))
		for j := 0; j < l.Outputs; j += 2 {
			scale, cancelled := math.Ldexp(1, r.IntN(2*reach+1)-reach), math.Ldexp(1, r.IntN(reach/4+1))
			for k := range l.Row(j) {
				l.Row(j)[k] *= scale
			}
			l.Bias[j] *= scale
			twins := r.IntN(4) == 0
			if twins {
				copy(l.Row(j+1), l.Row(j))
				l.Bias[j+1] = p.Round(l.Bias[j] * (1 + 1/cancelled))
			}
			for k := range next.Outputs {
				if next.Row(k)[j] /= scale; twins {
					next.Row(k)[j] *= cancelled
					next.Row(k)[j+1] = -next.Row(k)[j]
				}
			}
		}
	}
	return g
}

func randomNeedle(t *testing.T, r *rand.Rand) (n needle) {
	p := oracle.Pick(r, network.Float32, network.Float64)
	kind := oracle.Pick(r, arithmetic.Real, arithmetic.Real, arithmetic.Floating)
	const leaky, clipped = "if(x < 0, 0.1*x, x)", "max(0, min(1, x/6 + 0.5))" // as the oracle knows them
	other := oracle.Pick(r, network.Tanh, network.Sigmoid, network.Step, leaky, clipped)
	g := illScaled(r, p, oracle.Pick(r, network.ReLU, other))
	chain := r.IntN(3) > 0
	if !chain {
		g = oracle.RandomGraph(r, p, 1+r.IntN(3), false, network.ReLU, network.Identity, other)
	}
	n.net, n.sums = prepared(t, g, kind), map[int]*big.Float{}
	var point []*big.Float
	scale, radius := oracle.Pick(r, 1, 1, 1, 1e6, 1e-40, 1e-310), oracle.Pick(r, 1, 1, 0.1, 1e-9)
	for range g.Inputs() {
		x, reach := scale*r.NormFloat64(), func() float64 { return scale * radius * oracle.Pick(r, 0, 1, r.Float64()) }
		n.x, point = append(n.x, x), append(point, oracle.Number(x))
		n.box = append(n.box, interval.Interval{Lo: x - reach(), Hi: x + reach()})
	}
	if n.y = oracle.RealGraph(g, point...); kind != arithmetic.Real {
		for j, y := range oracle.Pick(r, oracle.Runtimes()...).EvaluateGraph(g, point...) {
			if math.Abs(y) <= math.MaxFloat64 {
				n.y[j] = oracle.Number(y)
			}
		}
		return n
	}
	for i := 0; chain && i < len(g.Nodes); i++ {
		l := *g.LayerOf(network.Value(i + 1))
		values := oracle.Real(&network.Chain{Layers: []network.Layer{l}}, point...)
		l.Activation = network.Identity
		for j, sum := range oracle.Real(&network.Chain{Layers: []network.Layer{l}}, point...) {
			n.sums[n.net.relaxed.Stages[n.net.relaxed.Layers[i]].First+j] = sum
		}
		point = values
	}
	return n
}

// rows are met by the run with less than a unit in the last place to spare.
func (n *needle) rows(r *rand.Rand) []Row {
	rows := make([]Row, oracle.Pick(r, 1, 1, 2, 3, 10))
	for i := range rows {
		row, sum := &rows[i], new(big.Float).SetPrec(4000)
		scale := oracle.Pick(r, 1, 1, 1, 1e100, 1e-300)
		factor := func(value *big.Float) float64 {
			c := scale * oracle.Pick(r, 1, -1, r.NormFloat64())
			sum.Sub(sum, new(big.Float).SetPrec(4000).Mul(value, oracle.Number(c)))
			return c
		}
		for _, y := range n.y {
			row.Outputs = append(row.Outputs, factor(y))
		}
		if r.IntN(2) == 0 {
			for _, x := range n.x {
				row.Inputs = append(row.Inputs, factor(oracle.Number(x)))
			}
		}
		exact, _ := sum.Rat(nil)
		constant := interval.FromRat(exact)
		row.Constant, row.Strict = constant.Lo, !constant.IsPoint() && r.IntN(2) == 0
	}
	return rows
}

func (n *needle) lostBy(piece *node) bool {
	for i, x := range n.x {
		if !piece.Ranges[i].Contains(x) {
			return true
		}
	}
	for unit, sum := range n.sums {
		if z := piece.Ranges[unit]; sum.Cmp(big.NewFloat(z.Lo)) < 0 || sum.Cmp(big.NewFloat(z.Hi)) > 0 {
			return true
		}
	}
	return !slices.Contains(piece.open, 1)
}

// Following only the pieces that hold the run goes as deep as rounding allows, with no search for counterexamples.
func TestAnUnsafeRunStaysInAnOpenPiece(t *testing.T) {
	for trial := range oracle.Trials(200) {
		r := rand.New(rand.NewPCG(7, uint64(trial)))
		n := randomNeedle(t, r)
		unsafe := Case{n.box, [][]Row{append(n.rows(r), Row{Constant: oracle.Pick(r, 1.0, -1)}), n.rows(r)}}
		w := newWorker(n.net.relaxed)
		w.task = &task{stack: []*node{newRoot(w.Net, &unsafe)}}
		w.seeker.Begin(unsafe.Box, unsafe.Clauses)
		for visit := 0; visit < 150 && !w.task.stuck; visit++ {
			open := slices.DeleteFunc(w.task.stack, n.lostBy)
			if len(open) == 0 {
				t.Fatalf("trial %d: visit %d lost the run from %v", trial, visit, n.x)
			}
			w.task.stack = open[:len(open)-1]
			w.visit(context.Background(), open[len(open)-1])
		}
	}
}

func TestNoAdviceExcludesAnUnsafeRun(t *testing.T) {
	for trial := range oracle.Trials(200) {
		r := rand.New(rand.NewPCG(8, uint64(trial)))
		n := randomNeedle(t, r)
		var piece relax.Piece
		rows, b := n.rows(r), n.net.relaxed.Bounder()
		piece.Reset(b.Net, oracle.Pick(r, n.box, interval.AppendPoints(nil, n.x)))
		b.Enter(context.Background(), &piece, relax.Thorough)
		for range 20 {
			scale := oracle.Pick(r, 1, 1, 1e15, 1e200, 1e308, 1e-320, math.Inf(1), math.NaN())
			advice := func() float64 { return oracle.Pick(r, 0, 1, r.NormFloat64(), scale*r.NormFloat64()) }
			var weights []float64
			var guides []relax.Guide
			for range rows {
				weights = append(weights, advice())
			}
			for s, live := range b.Live {
				for range r.IntN(2) * r.IntN(len(live)+1) {
					place := int32(r.IntN(len(live)))
					guides = append(guides, relax.Guide{Stage: int32(s), Place: place, Slope: advice(), Extra: advice()})
				}
			}
			if least := b.Mixed(rows, weights, guides).Least; !(least <= 0) {
				t.Fatalf("trial %d: the weights %v and the guides %v give %v", trial, weights, guides, least)
			}
		}
	}
}

// The sizes of these rows underflow, which a great weight must not turn into a bound.
func TestAGreatWeightDoesNotMagnifyUnderflow(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 9))
	var piece relax.Piece
	b := prepared(t, randomChain(r, network.ReLU, 2, 1), arithmetic.Real).relaxed.Bounder()
	piece.Reset(b.Net, interval.AppendPoints(nil, []float64{0x1p-100, 0x3p-100}))
	b.Enter(context.Background(), &piece, relax.Thorough)
	rows := []Row{{Inputs: []float64{0x3p-1000, -0x1p-1000}}, {Inputs: []float64{-0x3p-1000, 0x1p-1000}}}
	for range 100 {
		weight := math.Ldexp(1+r.Float64(), 1000)
		if least := b.Mixed(rows, []float64{weight, interval.Next(weight)}, nil).Least; least > 0 {
			t.Fatalf("rows that are 0 add up to at least %v", least)
		}
	}
}

func TestClausesStayOpenOnceTimeIsUp(t *testing.T) {
	net := prepared(t, randomChain(rand.New(rand.NewPCG(10, 10)), network.ReLU, 2, 1), arithmetic.Real).relaxed
	never, w := []Row{{Constant: 1}}, newWorker(net)
	root := newRoot(net, &Case{cube(2), [][]Row{never, never, never}})
	ctx, cancel := context.WithCancel(context.Background())
	w.task = &task{}
	w.Enter(ctx, &root.Piece, relax.Thorough)
	cancel()
	if w.examine(ctx, root, relax.Thorough); len(w.task.stack) != 1 || !slices.Equal(root.open, []int32{1, 2}) {
		t.Errorf("%d pieces are open, with the clauses %v", len(w.task.stack), root.open)
	}
}

func TestAGuidedUnitKeepsItsSlack(t *testing.T) {
	rounds := &network.Layer{Inputs: 1, Outputs: 1, Weights: []float64{1}, Bias: []float64{0x1p24}, Activation: network.ReLU}
	var piece relax.Piece
	b := prepared(t, network.Sequential(network.Float32, 1, rounds), arithmetic.Floating).relaxed.Bounder()
	piece.Reset(b.Net, []interval.Interval{interval.Point(1)}) // 2^24 + 1 rounds to 2^24
	b.Enter(context.Background(), &piece, relax.Thorough)
	rows, guides := []Row{{Outputs: []float64{1}, Constant: -0x1p24}}, []relax.Guide{{Stage: int32(b.Net.Layers[0]), Slope: 1}}
	if least := b.Mixed(rows, []float64{1}, guides).Least; least > 0 || least < -4 {
		t.Errorf("a row that is 0 is at least %v", least)
	}
}
