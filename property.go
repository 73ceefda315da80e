package slant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/format/vnnlib"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/property"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/prove/safety"
	"github.com/slant-nn/slant/internal/search/ascent"
)

// Arithmetic says whether a proof covers the network's own rounding. The prover's arithmetic is rigorous either way.
type Arithmetic string

// The arithmetics. Where one is asked for, "" means Rounded.
const (
	Rounded Arithmetic = "rounded" // the network's precision, on any runtime
	Real    Arithmetic = "real"    // no rounding, as most other verifiers assume
)

// kind reads the option, and has a report say so if it waives rounding.
func (a Arithmetic) kind(report *Report) (arithmetic.Kind, error) {
	switch a {
	case "", Rounded:
		return arithmetic.Floating, nil
	case Real:
		report.Arithmetic = Real
		return arithmetic.Real, nil
	}
	return 0, fault.Errorf("unknown arithmetic %q: use rounded or real", string(a)).In(option.Arithmetic)
}

// Property is what a network's outputs must do. It comes from a VNN-LIB file, or has assertions.
type Property struct {
	// Assertions compare formulas in the inputs and the outputs, which are out, or out1, out2 and so on:
	// "out*x <= 0", "abs(out1) < 1 or out2 >= out3".
	Assertions []string

	// These are as in a [Target], and Where may name outputs too. An input without a range
	// takes that of the network's claim, or of the table that it learned.
	Domain      []Range
	Where       []string
	Definitions []string

	unsafe *property.Property
}

// LoadProperty reads a VNN-LIB file, which says what is unsafe. Its name may end in .gz.
func LoadProperty(path string) (Property, error) {
	unsafe, err := vnnlib.Load(path)
	return Property{unsafe: unsafe}, typed(err)
}

// ReadProperty is LoadProperty for the text of a file.
func ReadProperty(text io.Reader) (Property, error) {
	unsafe, err := vnnlib.Read(text)
	return Property{unsafe: unsafe}, typed(err)
}

// PropertyOptions say how to prove a property.
type PropertyOptions struct {
	Arithmetic Arithmetic
	Threads    int            // 0 uses every core; the result does not depend on it
	Progress   func(Progress) // may be nil
}

// Counterexample is an input that breaks a property, with the outputs there. Its numbers are
// of the network's precision, wherever their ranges hold one.
type Counterexample struct {
	At      []float64 `json:"at"`
	Outputs []float64 `json:"outputs"`
}

// VerifyProperty proves a property, or finds a counterexample and replays it. The error is nil only if the verdict is [Proved].
func VerifyProperty(ctx context.Context, net *Network, p Property, options PropertyOptions) (report Report, err error) {
	defer report.finish(&err, time.Now())
	work, err := net.safetyOptions(&report, options)
	var found prove.Behaviour
	switch {
	case err != nil:
	case p.unsafe != nil && len(p.Assertions)+len(p.Domain)+len(p.Where)+len(p.Definitions) > 0:
		err = fault.Errorf("a VNN-LIB file holds the whole property, so it does not go with %s, %s, %s or definitions",
			option.Assertions, option.Domain, option.Where)
	case p.unsafe != nil:
		found, err = prove.Exclude(ctx, net.model, p.unsafe, work)
	case len(p.Assertions) == 0:
		err = fault.Errorf("there is nothing to prove: give %s", option.Assertions)
	default:
		report.Assertions = slices.Clone(p.Assertions)
		spec := Target{Domain: p.Domain, Where: p.Where, Definitions: p.Definitions}.spec()
		found, err = prove.Assert(ctx, net.model, spec, p.Assertions, work)
	}
	report.setBehaviour(&found)
	return report, err
}

// safetyOptions also begins the report.
func (n *Network) safetyOptions(report *Report, options PropertyOptions) (safety.Options, error) {
	saved, precision := n.Describe(), n.model.Network.Precision
	*report = Report{Units: saved.Units, Shape: saved.Shape, Activation: saved.Activation, Precision: saved.Precision}
	kind, err := options.Arithmetic.kind(report)
	tell := stageReporter(options.Progress)
	return safety.Options{
		Threads: options.Threads, Arithmetic: kind, Progress: tell, Run: n.run,
		Climb: ascent.Network{Eval: n.EvalBatch, Outputs: n.outputs, Precision: precision}.Climb,
	}, err
}

// run evaluates one row in the network's own precision.
func (n *Network) run(row []float64) []float64 {
	outputs := make([]float64, n.outputs)
	if n.model.Network.Precision.Bits() == 64 {
		n.EvalBatch(outputs, row)
		return outputs
	}
	x, y := make([]float32, n.inputs), make([]float32, n.outputs)
	for i := range x {
		x[i] = float32(row[i])
	}
	n.EvalBatch32(y, x)
	for i := range y {
		outputs[i] = float64(y[i])
	}
	return outputs
}

func (r *Report) setBehaviour(found *prove.Behaviour) {
	r.setSpec(found.Spec)
	r.setProof(found.Proof)
	r.addNotes(found.Notes...)
	r.Inputs, r.Outputs, r.ProvenShare = found.Inputs, found.Outputs, found.Share
	if point := found.Counterexample; point != nil {
		r.Counterexample = &Counterexample{point.At, point.Outputs}
	}
}

// WriteResult writes what [VerifyProperty] returned as the result file of the verification competition, VNN-COMP:
// unsat for a proof, sat with a counterexample, or else timeout, unknown or error.
func WriteResult(w io.Writer, report *Report, failure error) error {
	word := map[Verdict]string{Proved: "unsat", Refuted: "sat", Unknown: "unknown"}[report.Verdict]
	if errors.Is(failure, context.DeadlineExceeded) {
		word = "timeout"
	}
	text := cmp.Or(word, "error") + "\n"
	if point := report.Counterexample; point != nil {
		var pairs []string
		for kind, values := range [][]float64{point.At, point.Outputs} {
			for i, x := range values {
				pairs = append(pairs, fmt.Sprintf("(%c_%d %s)", "XY"[kind], i, strconv.FormatFloat(x, 'f', -1, 64)))
			}
		}
		text += "(" + strings.Join(pairs, "\n ") + ")\n"
	}
	_, err := io.WriteString(w, text)
	return typed(err)
}
