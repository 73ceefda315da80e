package slant

import (
	"context"
	"io"

	"github.com/slant-nn/slant/internal/format"
)

// Formulation is a way to write a network as the constraints of a linear program.
type Formulation string

// The formulations. Where one is asked for, "" means Incremental.
const (
	Incremental Formulation = "incremental" // the outputs equal the network's, with a binary at each knot
	Epigraph    Formulation = "epigraph"    // no binaries: each is at least a convex output, or at most a concave one
)

// Constraints is one copy of what an .lp file holds, for a solver's own interface. It counts its Inputs and Outputs,
// which are the first of its Variables; a switch is the last. Each has a Name, Low, High and Binary.
// Each of its Rows has a Name, and compares the sum of its Variables times their Factors, by a Relation, with a Side.
type Constraints = format.Rows

// Constraints returns as data what [Network.Export] writes to an .lp file.
func (n *Network) Constraints(ctx context.Context, options ExportOptions) (*Constraints, Report, error) {
	written, report, err := n.export(ctx, io.Discard, ".lp", options)
	if err != nil {
		return nil, report, err
	}
	return written.Program.Data(), report, nil
}
