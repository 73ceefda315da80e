// Package format is the table of file formats. It reads models, and writes them with what a proof says of them.
package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/format/emit"
	"github.com/slant-nn/slant/internal/format/lp"
	"github.com/slant-nn/slant/internal/format/modelfile"
	"github.com/slant-nn/slant/internal/format/onnx"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/prove"
)

// Format is one kind of file.
type Format struct {
	Extension string // with its dot
	Name      string
	About     string        // a line of help
	Options   []option.Name // those of [Options] that it takes

	Lookup    bool // it holds a piecewise-linear network as a table, so a bound need cover no more
	Sums      bool // it sums the units, so a bound for the table alone does not hold
	Piecewise bool // it holds only ReLU networks
	OneInput  bool // and of those only one input and one hidden layer
	Graphs    bool // it holds branches, and not only a chain
	AnyLayers bool // it may hold convolutions and recurrent layers

	Integers, OnlyIntegers bool // it holds integer models; and no others

	write    func(e *export, ctx context.Context, w io.Writer) error
	read     func(r io.Reader, folder string) (*model.Model, error) // nil unless it is a model file
	maxBytes int64                                                  // that read takes
	// isOurs is set where users keep data in the format. Only Slant's own files are then replaced.
	isOurs func(r io.Reader) bool
}

// All returns the formats.
func All() []Format {
	return []Format{{
		Extension: ".json", Name: "Slant model", About: "Slant's own model file", AnyLayers: true, Integers: true,
		write: func(e *export, _ context.Context, w io.Writer) error { return modelfile.Write(w, e.model) },
		read:  func(r io.Reader, _ string) (*model.Model, error) { return modelfile.Read(r) }, maxBytes: modelfile.MaxBytes,
	}, {
		Extension: ".onnx", Name: "ONNX", About: "a model file for any ONNX runtime", Sums: true, AnyLayers: true,
		write: func(e *export, _ context.Context, w io.Writer) error { return onnx.Write(w, e.model) },
		read:  readONNX, maxBytes: onnx.MaxBytes,
	}, {
		Extension: ".c", Name: "C", About: "a C function that needs no allocation", Lookup: true,
		Graphs:  true,
		Options: []option.Name{option.FunctionName, option.Clamp},
		write:   (*export).c, Integers: true,
	}, {
		Extension: ".h", Name: "C header", About: "the same function as a header, for C, C++ and Arduino", Lookup: true,
		Graphs:  true,
		Options: []option.Name{option.FunctionName, option.Clamp},
		write:   (*export).c, Integers: true,
	}, {
		Extension: ".v", Name: "Verilog", About: "an integer model as a combinational module",
		Options: []option.Name{option.FunctionName}, Integers: true, OnlyIntegers: true,
		write: (*export).verilog,
	}, {
		Extension: ".go", Name: "Go", About: "a Go function that needs no allocation", Lookup: true,
		Graphs:  true,
		Options: []option.Name{option.FunctionName, option.Clamp, option.Package},
		write:   func(e *export, _ context.Context, w io.Writer) error { return e.code(w, emit.Go, "Net") },
	}, {
		Extension: ".lp", Name: "MILP constraints", About: "a mixed-integer program, for HiGHS, Gurobi, CPLEX or SCIP",
		Graphs: true,
		Options: []option.Name{
			option.Domain, option.SolverTolerance, option.DropWhere, option.Formulation, option.Copies, option.Switch,
		},
		Piecewise: true, write: (*export).program,
	}, {
		Extension: ".csv", Name: "Knots", About: "the knots of a piecewise-linear function",
		Options: []option.Name{option.Domain}, Lookup: true, Piecewise: true, OneInput: true,
		write: (*export).knots, isOurs: areKnots, maxBytes: modelfile.MaxBytes,
	}, {
		Extension: ".npz", Name: "NumPy weights", About: "the weights, for NumPy", Sums: true,
		write: func(e *export, _ context.Context, w io.Writer) error { return emit.NumPy(w, e.chain) },
	}}
}

// Of returns the format that an extension names, in any letter case.
func Of(extension string) (Format, error) {
	all := All()
	if i := slices.IndexFunc(all, func(f Format) bool { return strings.EqualFold(f.Extension, extension) }); i >= 0 {
		return all[i], nil
	}
	return Format{}, fmt.Errorf("the name must end in %s", Extensions(func(Format) bool { return true }))
}

// IsModel reports whether [Load] reads the format.
func (f Format) IsModel() bool { return f.read != nil }

// Takes reports whether an option applies to the format.
func (f Format) Takes(name option.Name) bool { return slices.Contains(f.Options, name) }

// ErrBeyondSolver refuses an LP file for its numbers, where another network of the same kind may do.
var ErrBeyondSolver = lp.ErrBeyondSolver

// Dropped warns of each condition that the format leaves out, or refuses it. It passes over one that does not parse.
func (f Format) Dropped(spec model.Spec, dropWhere bool) (warnings []string, err error) {
	if !f.Takes(option.DropWhere) {
		return nil, nil
	}
	spec, _ = prove.Printed(spec)
	if _, warnings, err = (lp.Options{DropWhere: dropWhere}).SortConditions(&spec); errors.Is(err, lp.ErrNonlinear) {
		return nil, err
	}
	return warnings, nil
}

// Extensions lists those of some formats for people: ".c or .go".
func Extensions(chosen func(Format) bool) string {
	var list []string
	for _, f := range All() {
		if chosen(f) {
			list = append(list, f.Extension)
		}
	}
	last := len(list) - 1
	return strings.TrimPrefix(strings.Join(list[:last], ", ")+" or "+list[last], " or ")
}

// readONNX lets a model keep its weights in other files, but only in its own folder.
func readONNX(r io.Reader, folder string) (*model.Model, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return onnx.Read(r, root.FS())
}

func (e *export) code(w io.Writer, write func(io.Writer, *emit.Function) error, name string) (err error) {
	f := &emit.Function{Network: e.model.Network, Name: cmp.Or(e.options.Name, name), Package: cmp.Or(e.options.Package, "main")}
	f.Header = e.format.Extension == ".h"
	if e.options.Clamp {
		if f.Clamp, err = e.box(); err != nil {
			return err
		}
	}
	input := func(i int) string { return fmt.Sprintf("in[%d]", i) }
	f.About = e.about(input, func(i int) string { return fmt.Sprintf("out[%d]", i) })
	return write(w, f)
}

// program writes rows in real arithmetic, which a claim about either way to evaluate covers.
func (e *export) program(ctx context.Context, w io.Writer) error {
	box, err := e.box()
	if err != nil {
		return err
	}
	outputs := words.Numbered("out", e.model.Network.Outputs())
	about := e.about(func(int) string { return "input" }, func(i int) string { return outputs[i] })
	written, err := lp.Write(ctx, w, e.model, box, about, e.options.forProgram())
	if e.Notes = append(e.Notes, written.Notes...); err == nil {
		e.Program = &written
	}
	if c := e.Claim; c != nil && (c.Norm != 0 || c.Scope == model.ScopeRows) {
		e.Notes = append(e.Notes, fault.Textf(
			"the bound is not for each point of the box, so it says nothing of the point that a solver picks"))
	}
	return err
}
