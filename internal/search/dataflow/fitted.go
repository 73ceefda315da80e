package dataflow

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/compute/leastsquares"
	"github.com/slant-nn/slant/internal/model/network"
)

// OfNetwork returns the graph of dense layers, whose activations are ReLU or none.
func OfNetwork(net *network.Chain) *Graph {
	b := &builder{Graph: Graph{Nodes: make([]Node, net.Inputs())}}
	for i := range b.Nodes {
		b.Outputs = append(b.Outputs, Operand{Node: i, Scale: 1})
	}
	for _, layer := range net.Layers {
		var units []Operand
		for i, bias := range layer.Bias {
			z := Operand{Offset: bias}
			for k, x := range b.Outputs {
				z = b.sum(z, x.Times(layer.Weights[i*layer.Inputs+k], 0))
			}
			if layer.Activation == network.ReLU {
				z = b.add(Node{Kind: Max, Operands: []Operand{z, {}}})
			}
			units = append(units, z)
		}
		b.Outputs = units
	}
	return &b.Graph
}

// monomial lists its factors, by their inputs in rising order.
type monomial []int

// Polynomial returns the graph of polynomials that keep a tolerance for each target at some rows, and their degree,
// or nil. They have far fewer terms than there are rows, since one that can pass through all swings between them.
func Polynomial(ctx context.Context, x, y, tolerances []float64, inputs int) (graph *Graph, degree int) {
	const mostDegree, mostTerms, mostPruned = 7, 56, 1 << 23
	b, rows := &builder{Graph: Graph{Nodes: make([]Node, inputs)}}, len(x)/inputs
	// Each input is taken to [-1, 1]. One with n values tells nothing of its power n.
	scaled, levels := make([]Operand, inputs), make([]int, inputs)
	for i := range scaled {
		values := slices.Compact(slices.Sorted(slices.Values(column(x, inputs, i))))
		if low, high := values[0], values[len(values)-1]; low < high {
			scaled[i], levels[i] = Operand{i, 2 / (high - low), (low + high) / (low - high)}, len(values)
		}
	}
	for output, tolerance := range tolerances {
		terms, targets := []monomial{{}}, column(y, len(tolerances), output)
		var weights []float64
		fits := func(terms []monomial) bool {
			found := nearest(ctx, terms, func(row, i int) float64 { return scaled[i].Of(x[row*inputs:]) }, targets, tolerance)
			if found != nil {
				weights = found
			}
			return found != nil
		}
		for power := 1; !fits(terms); power++ {
			for _, term := range terms {
				for i := range inputs {
					if next := append(slices.Clip(term), i); len(next) == power && slices.IsSorted(next) &&
						len(next)-slices.Index(next, i) < levels[i] {
						terms = append(terms, next)
					}
				}
			}
			if power > mostDegree || len(terms) > min(max(rows/2, inputs+1), mostTerms, rows) {
				return nil, 0
			}
		}
		for k := len(terms) - 1; k > 0 && rows*len(terms)*len(terms) < mostPruned; k-- {
			if fewer := slices.Delete(slices.Clone(terms), k, k+1); fits(fewer) {
				terms = fewer
			}
		}
		b.Outputs, degree = append(b.Outputs, b.horner(terms, weights, scaled)), max(degree, len(terms[len(terms)-1]))
	}
	return &b.Graph, degree
}

func column(table []float64, width, place int) (values []float64) {
	for row := range slices.Chunk(table, width) {
		values = append(values, row[place])
	}
	return values
}

// nearest returns weights for some terms that keep a tolerance, or nil. By Lawson's method, least squares
// weigh the worst rows ever more. Their root mean square is never above the least worst error.
func nearest(ctx context.Context, terms []monomial, x func(row, input int) float64, y []float64, tolerance float64) []float64 {
	const rounds = 30
	var qr leastsquares.QR
	basis, shares := make([][]float64, len(terms)), slices.Repeat([]float64{1}, len(y))
	for k, term := range terms {
		basis[k] = slices.Clone(shares)
		for row := range y {
			for _, input := range term {
				basis[k][row] *= x(row, input)
			}
		}
	}
	for range rounds {
		qr.Reset(len(y), len(terms))
		weighed := make([]float64, len(y))
		for row, share := range shares {
			root := math.Sqrt(share)
			for k := range terms {
				qr.Column(k)[row] = root * basis[k][row]
			}
			weighed[row] = root * y[row]
		}
		if !qr.Factor(ctx) {
			return nil
		}
		weights, worst, squares, total := qr.Solve(weighed), 0.0, 0.0, 0.0
		for row, miss := range y {
			for k, weight := range weights {
				miss -= weight * basis[k][row]
			}
			miss = math.Abs(miss) / tolerance
			worst, squares, total = max(worst, miss), squares+shares[row]*miss*miss, total+shares[row]
			shares[row] *= miss + 0.01
		}
		if worst <= 1 {
			return weights
		} else if !(squares <= total) {
			break
		}
	}
	return nil
}

// horner takes each input out of the terms that start with it.
func (b *builder) horner(terms []monomial, weights []float64, inputs []Operand) (sum Operand) {
	if k := slices.IndexFunc(terms, func(term monomial) bool { return len(term) == 0 }); k >= 0 {
		sum.Offset = weights[k]
	}
	for i, x := range inputs {
		var rests []monomial
		var theirs []float64
		for k, term := range terms {
			if len(term) > 0 && term[0] == i {
				rests, theirs = append(rests, term[1:]), append(theirs, weights[k])
			}
		}
		if rests != nil {
			sum = b.sum(sum, b.product(x, b.horner(rests, theirs, inputs)))
		}
	}
	return sum
}
