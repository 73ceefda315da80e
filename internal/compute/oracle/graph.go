package oracle

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// RandomGraph returns a plain graph whose layers have the given activations. Unless it is curved, its other nodes are
// piecewise linear.
func RandomGraph(r *rand.Rand, p network.Precision, inputs int, curved bool, activations ...network.Activation) *network.Graph {
	g := &network.Graph{Precision: p, InputWidths: []int{inputs}}
	add := func(operator network.Operator, operands ...network.Value) network.Value {
		g.Nodes = append(g.Nodes, network.Node{Operator: operator, Operands: operands})
		return network.Value(len(g.Nodes))
	}
	earlier := func() network.Value { return network.Value(r.IntN(len(g.Nodes) + 1)) }
	layer := func(from network.Value, kind network.Kind, width int) network.Value {
		l := RandomLayer(r, p, kind, g.Width(from), width, 1)
		l.Activation, l.Epsilon = Pick(r, activations...), network.Float32.Round(l.Epsilon) // as ONNX holds it
		return add(&l, from)
	}
	gather := func(width int, from ...network.Value) network.Value {
		o, count := &network.Gather{Constants: []float64{p.Round(r.NormFloat64())}}, 1
		for _, value := range from {
			o.Operands, count = append(o.Operands, g.Width(value)), count+g.Width(value)
		}
		for index := r.IntN(count); len(o.Indices) < width; index = Pick(r, index, index+1, index+1, r.IntN(count)) % count {
			o.Indices = append(o.Indices, index)
		}
		return add(o, from...)
	}
	last, operations := network.Value(0), []network.Operation{
		network.Add, network.Add, network.Subtract, network.Minimum, network.Maximum, network.Multiply, network.Quotient,
	}
	kinds := 9
	if !curved {
		kinds, operations = 7, operations[:5]
	}
	for range 2 + r.IntN(6) {
		switch width, kind := g.Width(last), r.IntN(kinds); kind {
		case 0, 1:
			last = layer(last, network.Dense, 1+r.IntN(5))
		case 2:
			last = layer(last, Pick(r, network.Scale, network.Divide, network.Normalize), 0)
		case 3:
			last = gather(1+r.IntN(5), last, earlier())
		case 7:
			last = add(&network.Softmax{Width: width, Log: r.IntN(3) == 0}, last)
		case 8:
			last = add(&network.LayerNorm{Width: width, Epsilon: p.Round(Pick(r, 1e-5, 0.1)), RMS: r.IntN(3) == 0}, last)
		default:
			other := earlier()
			if kind == 4 {
				other = gather(width, other)
			} else if g.Width(other) != width || kind == 5 {
				other = layer(other, network.Dense, width)
			}
			last = add(&network.Combine{Operation: Pick(r, operations...), Width: width},
				Pick(r, []network.Value{last, other}, []network.Value{other, last})...)
		}
	}
	return g
}

// RealGraph is Real for a plain graph. It returns nil where that divides by zero, or an exponential is out of reach.
func RealGraph(g *network.Graph, point ...*big.Float) []*big.Float {
	values := [][]*big.Float{point}
	for _, node := range g.Nodes {
		operands := network.Read(node, values)
		switch o := node.Operator.(type) {
		case *network.Layer:
			point = Real(&network.Chain{Layers: []network.Layer{*o}}, operands[0]...)
		case *network.Gather:
			point = gathered(o, operands, Number)
		case *network.Combine:
			point = realCombined(o.Operation, operands[0], operands[1])
		case *network.Softmax:
			point = realSoftmax(operands[0], o.Log)
		case *network.LayerNorm:
			point = realLayerNorm(operands[0], o)
		}
		if point == nil {
			return nil
		}
		values = append(values, point)
	}
	return point
}

func gathered[T any](g *network.Gather, operands [][]T, number func(float64) T) (y []T) {
	row := slices.Concat(operands...)
	for _, c := range g.Constants {
		row = append(row, number(c))
	}
	for _, index := range g.Indices {
		y = append(y, row[index])
	}
	return y
}

func realCombined(operation network.Operation, first, second []*big.Float) (y []*big.Float) {
	for i, a := range first {
		b, result := second[i], new(big.Float).SetPrec(exactBits)
		switch {
		case operation == network.Add:
			result.Add(a, b)
		case operation == network.Subtract:
			result.Sub(a, b)
		case operation == network.Multiply:
			result.Mul(a, b)
		case operation == network.Quotient && b.Sign() == 0:
			return nil
		case operation == network.Quotient:
			result = quo(a, b)
		case (a.Cmp(b) > 0) == (operation == network.Maximum):
			result.Set(a)
		default:
			result.Set(b)
		}
		y = append(y, result)
	}
	return y
}

func realSoftmax(x []*big.Float, logarithm bool) (y []*big.Float) {
	for _, own := range x {
		total := Number(0)
		for _, other := range x {
			if gap := sub(other, own); math.Abs(nearest(gap)) < 1e4 {
				total = add(total, exp(gap))
			} else {
				return nil
			}
		}
		if y = append(y, quo(Number(1), total)); logarithm {
			y[len(y)-1] = neg(log(total))
		}
	}
	return y
}

func realLayerNorm(x []*big.Float, n *network.LayerNorm) (y []*big.Float) {
	total, squares, count := Number(0), Number(0), Number(float64(len(x)))
	for _, v := range x {
		if !n.RMS {
			total = add(total, v)
		}
	}
	for _, v := range x {
		y = append(y, sub(v, quo(total, count)))
		squares = add(squares, mul(y[len(y)-1], y[len(y)-1]))
	}
	for i := range y {
		y[i] = quo(y[i], sqrt(shift(quo(squares, count), n.Epsilon)))
	}
	return y
}

// EvaluateGraph is Evaluate for a plain graph. A fused runtime takes a variance in one pass, and adds a branch in
// among the products of the dense layer that it is added to.
func (rt Runtime) EvaluateGraph(g *network.Graph, point ...*big.Float) (y []float64) {
	p, values := g.Precision, [][]float64{nil}
	for _, x := range point {
		values[0] = append(values[0], Round(p, x))
	}
	for _, node := range g.Nodes {
		operands := network.Read(node, values)
		_, width := node.Operator.Widths()
		y = make([]float64, width)
		for i := range y {
			switch o := node.Operator.(type) {
			case *network.Layer:
				y[i] = o.Activation.Apply(rt.sum(p, rt.terms(p, o, i, operands[0])))
			case *network.Gather:
				y[i] = gathered(o, operands, func(c float64) float64 { return c })[i]
			case *network.Combine:
				y[i] = rt.combined(p, o.Operation, operands[0][i], operands[1][i])
				if l := g.LayerOf(node.Operands[0]); rt.Fused && o.Operation == network.Add && l != nil && l.Activation == "" {
					x := values[g.Nodes[node.Operands[0]-1].Operands[0]]
					y[i] = rt.sum(p, append(rt.terms(p, l, i, x), product{operands[1][i], 1}))
				}
			case *network.Softmax:
				y[i] = rt.softmax(p, operands[0], i, o.Log)
			case *network.LayerNorm:
				y[i] = rt.layerNorm(p, operands[0], i, o)
			}
			y[i] = p.Round(y[i])
		}
		values = append(values, y)
	}
	return y
}

func (rt Runtime) combined(p network.Precision, operation network.Operation, a, b float64) float64 {
	if operation == network.Quotient && rt.Fused {
		return a * p.Round(1/b)
	}
	return map[network.Operation]float64{
		network.Add: a + b, network.Subtract: a - b, network.Multiply: a * b, network.Quotient: a / b,
		network.Minimum: min(a, b), network.Maximum: max(a, b),
	}[operation]
}

func (rt Runtime) softmax(p network.Precision, x []float64, i int, logarithm bool) float64 {
	var terms []product
	for _, v := range x {
		terms = append(terms, product{p.Round(math.Exp(p.Round(v - slices.Max(x)))), 1})
	}
	own := terms[i].a
	if logarithm {
		return p.Round(x[i]-slices.Max(x)) - p.Round(math.Log(rt.sum(p, terms)))
	}
	return rt.combined(p, network.Quotient, own, rt.sum(p, terms))
}

func (rt Runtime) layerNorm(p network.Precision, x []float64, i int, n *network.LayerNorm) float64 {
	mean := func(term func(v float64) product) float64 {
		var terms []product
		for _, v := range x {
			terms = append(terms, term(v))
		}
		return p.Round(rt.combined(p, network.Quotient, rt.sum(p, terms), float64(len(x))))
	}
	centre := 0.0
	if !n.RMS {
		centre = mean(func(v float64) product { return product{v, 1} })
	}
	variance := mean(func(v float64) product { return product{p.Round(v - centre), p.Round(v - centre)} })
	if rt.Fused {
		variance = p.Round(mean(func(v float64) product { return product{v, v} }) - p.Round(float64(centre*centre)))
	}
	if rt.Order == Backward && !n.RMS { // Welford's recurrence
		centre, variance = 0, 0
		for k, v := range x {
			step := p.Round(v - centre)
			centre = p.Round(centre + p.Round(step/float64(k+1)))
			variance = p.Round(variance + p.Round(float64(step*p.Round(v-centre))))
		}
		variance = p.Round(variance / float64(len(x)))
	}
	return rt.combined(p, network.Quotient, p.Round(x[i]-centre), p.Round(math.Sqrt(p.Round(variance+n.Epsilon))))
}
