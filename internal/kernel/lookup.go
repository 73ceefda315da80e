package kernel

import "slices"

// Piece is the part of a broken line from Start up to the next piece's Start.
// There the line is Value + Slope·(x - Anchor).
type Piece[T Float] struct{ Start, Anchor, Value, Slope T }

// Lookup evaluates a broken line. It is safe for concurrent use.
type Lookup[T Float] struct{ pieces []Piece[T] }

// NewLookup copies and indexes pieces, whose Starts must increase strictly from -Inf.
func NewLookup[T Float](pieces []Piece[T]) *Lookup[T] { return &Lookup[T]{slices.Clone(pieces)} }

// Eval sets dst[i] to Value + Slope·(x - Anchor), fused or not, where x is src[i] and the
// piece is the last one with Start <= x. NaN gives NaN. dst may be src.
func (l *Lookup[T]) Eval(dst, src []T) {
	for i, x := range src {
		low, high := 0, len(l.pieces)
		for high-low > 1 {
			if middle := (low + high) / 2; l.pieces[middle].Start <= x {
				low = middle
			} else {
				high = middle
			}
		}
		p := &l.pieces[low]
		dst[i] = p.Value + p.Slope*(x-p.Anchor)
	}
}
