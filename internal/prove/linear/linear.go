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

// Bounder bounds rows on one box at a time. Use one per goroutine.
type Bounder struct {
	bounder *relax.Bounder
	piece   relax.Piece
}

// Bounder returns a new one.
func (n *Network) Bounder() *Bounder { return &Bounder{bounder: n.relaxed.Bounder()} }

// Enter chooses the box.
func (b *Bounder) Enter(box []interval.Interval) {
	b.piece.Reset(b.bounder.Net, box)
	b.bounder.Enter(context.Background(), &b.piece, relax.Thorough)
}

// Below returns a plane for each row. They are valid until the next call.
func (b *Bounder) Below(rows []Row) []relax.Plane { return b.bounder.Below(rows) }
