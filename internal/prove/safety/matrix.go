package safety

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear/lanes"
)

// matrix is a view of moderate weights, with the sizes of the positive ones and of the negative ones apart.
type matrix struct {
	weights, positive, negative []float64
	rows, cols                  []int32 // each counts from 0
	rowStride, colStride        int
}

// moderate numbers have products that neither overflow nor underflow.
func moderate(x float64) bool { return x == 0 || math.Abs(x) >= 0x1p-400 && math.Abs(x) <= 0x1p400 }

// matrixOf takes weights row by row. It returns nil unless they are moderate.
func matrixOf(weights []float64, rows int) *matrix {
	cols := len(weights) / rows
	m, counts := &matrix{weights: weights, rowStride: cols, colStride: 1}, make([]int32, max(rows, cols))
	for i := range counts {
		counts[i] = int32(i)
	}
	for _, w := range weights {
		if m.positive, m.negative = append(m.positive, max(w, 0)), append(m.negative, max(-w, 0)); !moderate(w) {
			return nil
		}
	}
	m.rows, m.cols = counts[:rows], counts[:cols]
	return m
}

func (m *matrix) transposed() *matrix {
	return &matrix{m.weights, m.positive, m.negative, m.cols, m.rows, m.colStride, m.rowStride}
}

// multiplier does the work of many calls of affine.add on the vector kernels.
type multiplier struct {
	in, flipped, out []lanes.Vector
	live             []int32
}

// add adds a matrix times some closed values to some sums.
func (p *multiplier) add(sums []*affine, m *matrix, values []*affine) {
	longest := 0
	p.live, p.in, p.flipped = p.live[:0], p.in[:0], p.flipped[:0]
	for col, b := range values {
		if lo, hi := b.span.Lo, b.span.Hi; !moderate(lo) || !moderate(hi) {
			for row, a := range sums {
				a.add(interval.Point(m.weights[row*m.rowStride+col*m.colStride]), b)
			}
		} else if !b.isZero() {
			p.live, longest = append(p.live, int32(col)), max(longest, len(b.c))
			p.in = append(p.in, lanes.Vector{lo, hi, math.Abs(lo), math.Abs(hi), b.slack, b.size})
			p.flipped = append(p.flipped, lanes.Vector{-hi, -lo, math.Abs(hi), math.Abs(lo), b.slack, b.size})
		}
	}
	p.out = slices.Grow(p.out[:0], len(sums))[:len(sums)]
	clear(p.out)
	lanes.Product(p.out, p.in, m.positive, m.rows, p.live, m.rowStride, m.colStride)
	lanes.Product(p.out, p.flipped, m.negative, m.rows, p.live, m.rowStride, m.colStride)
	// Each end errs by a share of its own terms' sizes, so a sum of one sign keeps it. Half of the share is spare.
	terms := float64(len(p.live) + 1)
	share := network.Float64.Gamma(4 * terms)
	for row, a := range sums {
		total := &p.out[row]
		a.span = a.span.Add(interval.Interval{Lo: total[0] - share*total[2], Hi: total[1] + share*total[3]})
		a.slack, a.size, a.terms = a.slack+total[4], a.size+total[5], a.terms+terms
		a.lengthen(longest)
	}
	for first := 0; first < longest; first += lanes.Count {
		clear(p.in)
		for k, col := range p.live {
			if c := values[col].c; first < len(c) {
				copy(p.in[k][:], c[first:])
			}
		}
		clear(p.out)
		lanes.Product(p.out, p.in, m.weights, m.rows, p.live, m.rowStride, m.colStride)
		for row, a := range sums {
			into, from := a.c[first:min(first+lanes.Count, longest)], &p.out[row]
			for k := range into {
				into[k] += from[k]
			}
		}
	}
}
