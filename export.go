package slant

import (
	"context"
	"io"
	"path/filepath"
	"time"

	"github.com/slant-nn/slant/internal/format"
)

// ExportOptions shape an export. A format refuses those that do not apply to it.
type ExportOptions struct {
	Name    string // of the function; "" means net in C and Net in Go
	Package string // of a Go file; "" means main
	Clamp   bool   // C and Go first move each input into its range

	// Domain gives each input's range, for Clamp, .lp and .csv. By default it is that of
	// the claim, which it must not exceed, or else of the table that the network learned.
	Domain []Range

	// SolverTolerance is the one that the solver of an .lp file will be given, on rows and on whole numbers; 0 means 1e-6.
	// A file that the solver would get wrong is refused.
	SolverTolerance float64
	DropWhere       bool // an .lp file leaves out the conditions that are not linear, where it would be refused

	Threads int // of the proof; 0 uses every core
}

// Save writes the network as [Network.Export] does with zero options, in the format that the path's extension names.
// If it fails, a file that was at the path stays as it was.
func (n *Network) Save(path string) error {
	return typed(format.Replace(path, func(w io.Writer) error {
		_, err := n.Export(context.Background(), w, filepath.Ext(path), ExportOptions{})
		return err
	}))
}

// Export writes the network in the format that an extension names:
//
//	.json, .onnx  a model file, which [Load] reads
//	.c, .h, .go   a function; a piecewise-linear one becomes a table lookup
//	.lp           a mixed-integer program, in CPLEX LP format
//	.csv          the knots of a piecewise-linear function
//	.npz          the weights, for NumPy
//
// A claim that was loaded is first proven afresh, so that no file repeats a false one.
// The report gives the bound that holds for what was written. After an error, discard whatever w has received.
func (n *Network) Export(ctx context.Context, w io.Writer, extension string, options ExportOptions) (report Report, err error) {
	defer report.finish(&err, time.Now())
	f, err := format.Of(extension)
	if err != nil {
		return report, err
	}
	written, err := f.Write(ctx, w, n.model, n.proof, format.Options{
		Name: options.Name, Package: options.Package, Clamp: options.Clamp, Domain: Target{Domain: options.Domain}.spec().Domain,
		SolverTolerance: options.SolverTolerance, DropWhere: options.DropWhere,
	}, proofOptions(options.Threads, nil))
	signed := *n.model
	signed.Claim = written.Claim
	report = describe(&signed)
	report.setResults(written.Results)
	report.addNotes(written.Notes...)
	if written.Claim != nil {
		report.setProof(written.Proof)
		// The least count of pieces may be about the bound, and this report would pair it with the tolerance.
		report.Bound, report.Rounding, report.PiecesLowerBound = written.Claim.Bound, written.Claim.Rounding, 0
	} else {
		report.setSpec(written.Spec)
	}
	if written.Narrowed {
		report.Worst = nil
	}
	return report, err
}
