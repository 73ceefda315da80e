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
	Name    string // of the function or module; "" means net in C and Verilog, and Net in Go
	Package string // of a Go file; "" means main
	Clamp   bool   // C and Go first move each input into its range

	// Domain gives each input's range, for Clamp, .lp and .csv. By default it is that of
	// the claim, which it must not exceed, or else of the table that the network learned.
	Domain []Range

	// SolverTolerance is the one that the solver of an .lp file will be given, on rows and on whole numbers; 0 means 1e-6.
	// A file that the solver would get wrong is refused.
	SolverTolerance float64
	DropWhere       bool // an .lp file leaves out the conditions that are not linear, where it would be refused

	Formulation Formulation // of an .lp file
	Copies      int         // of the network in it, up to 100,000, whose variables are x_1, out_1, x_2, ...; 0 means one, x
	Switch      string      // names a binary in each: at 0 the inputs and outputs are 0, and at 1 the network holds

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
//	.v            an integer model as a Verilog module; .json, .c and .h hold one too
//	.lp           a mixed-integer program, in CPLEX LP format
//	.csv          the knots of a piecewise-linear function
//	.npz          the weights, for NumPy
//
// A claim that was loaded is first proven afresh, so that no file repeats a false one.
// The report gives the bound that holds for what was written. After an error, discard whatever w has received.
func (n *Network) Export(ctx context.Context, w io.Writer, extension string, options ExportOptions) (Report, error) {
	_, report, err := n.export(ctx, w, extension, options)
	return report, err
}

func (o *ExportOptions) forFormat() *format.Options {
	if o == nil {
		return nil
	}
	return &format.Options{
		Name: o.Name, Package: o.Package, Clamp: o.Clamp, Domain: Target{Domain: o.Domain}.spec().Domain,
		SolverTolerance: o.SolverTolerance, DropWhere: o.DropWhere,
		Formulation: string(o.Formulation), Copies: o.Copies, Switch: o.Switch,
	}
}

func (n *Network) export(
	ctx context.Context, w io.Writer, extension string, options ExportOptions,
) (written format.Written, report Report, err error) {
	defer report.finish(&err, time.Now())
	f, err := format.Of(extension)
	if err != nil {
		return written, report, err
	}
	written, err = f.Write(ctx, w, n.model, n.proof, *options.forFormat(), proofOptions(options.Threads, nil))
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
	if written.Program != nil {
		report.Binaries = &written.Program.Binaries
	}
	return written, report, err
}
