// Package linear decides whether a network can meet linear constraints on its inputs and outputs, by branch and bound.
//
// Package relax bounds a piece, and package guess advises. What is trusted here is that every run that may be unsafe
// stays in some open piece.
package linear

import (
	"context"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear/guess"
	"github.com/slant-nn/slant/internal/prove/linear/lanes"
	"github.com/slant-nn/slant/internal/prove/linear/relax"
)

// Network is a network that is ready for bounds. It is immutable.
type Network struct{ relaxed *relax.Network }

// New takes a valid graph. Unless the kind is arithmetic.Real, every bound holds for any outputs that a runtime can
// compute from a real input.
func New(net *network.Graph, kind arithmetic.Kind) (*Network, error) {
	relaxed, err := relax.New(net, kind)
	if err != nil {
		return nil, err
	}
	return &Network{relaxed}, nil
}

// Row is a linear function of the inputs and outputs.
type Row = relax.Row

// Plane is Constant + Σ Slopes[i]·x[i], which is at most a row on a box. The row is at least Least there.
// Where nothing is known, both are -Inf.
type Plane struct {
	Slopes          []float64
	Constant, Least float64
	Blame           []float64 // about how much of the gap to the row is due to each input's width
}

// Bounder bounds rows on one box at a time. Use one per goroutine.
type Bounder struct {
	bounder *relax.Bounder
	piece   relax.Piece
	planes  []Plane
}

// Bounder returns a new one.
func (n *Network) Bounder() *Bounder { return &Bounder{bounder: n.relaxed.Bounder()} }

// Enter chooses the box.
func (b *Bounder) Enter(box []interval.Interval) {
	b.piece.Reset(b.bounder.Net, box)
	b.bounder.Enter(context.Background(), &b.piece, relax.Thorough)
}

// Below returns a plane for each row. They are valid until the next call.
func (b *Bounder) Below(rows []Row) []Plane {
	for inputs := b.bounder.Net.Inputs(); len(b.planes) < len(rows); {
		b.planes = append(b.planes, Plane{Slopes: make([]float64, inputs), Blame: make([]float64, inputs)})
	}
	for first := 0; first < len(rows); first += lanes.Count {
		for lane, plane := range b.bounder.Below(rows[first:min(first+lanes.Count, len(rows))]) {
			p := &b.planes[first+lane]
			p.Constant, p.Least = plane.Constant, plane.Least
			copy(p.Slopes, plane.Slopes)
			if clear(p.Blame); b.bounder.Piece != nil {
				guess.Blame(b.bounder, lane, p.Blame)
			}
		}
	}
	return b.planes[:len(rows)]
}

// Sums encloses what a layer applies its activation to. It is valid until the next box.
func (b *Bounder) Sums(layer int) []interval.Interval {
	stage := &b.bounder.Net.Stages[b.bounder.Net.Layers[layer]]
	return b.piece.Ranges[stage.First:][:stage.Width]
}
