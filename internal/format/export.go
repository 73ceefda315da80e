package format

import (
	"context"
	"io"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/format/emit"
	"github.com/slant-nn/slant/internal/format/lp"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove"
)

// Options shape an export. They are the library's ExportOptions.
type Options struct {
	Name, Package   string
	Clamp           bool
	Domain          []model.Range
	SolverTolerance float64
	DropWhere       bool

	Formulation, Switch string
	Copies              int
}

// given lists the options that are set. Clamping takes ranges with it.
func (o *Options) given() (names []option.Name) {
	for _, o := range []struct {
		name option.Name
		set  bool
	}{
		{option.FunctionName, o.Name != ""}, {option.Package, o.Package != ""}, {option.Clamp, o.Clamp},
		{option.Domain, o.Domain != nil && !o.Clamp},
		{option.SolverTolerance, o.SolverTolerance != 0}, {option.DropWhere, o.DropWhere},
		{option.Formulation, o.Formulation != ""}, {option.Copies, o.Copies != 0}, {option.Switch, o.Switch != ""},
	} {
		if o.set {
			names = append(names, o.name)
		}
	}
	return names
}

// Check refuses the options that do not apply to the format.
func (f Format) Check(o Options) error {
	for _, name := range o.given() {
		takers := Extensions(func(f Format) bool { return f.Takes(name) })
		switch {
		case f.Takes(name):
		case name == option.Domain:
			return fault.Errorf("an export uses ranges only with %s, or for a file that ends in %s",
				option.Clamp, takers).In(name)
		default:
			return fault.Errorf("%s is for a file that ends in %s", name, takers)
		}
	}
	if f.OnlyIntegers && o.Name != "" { // which lets a floating-point trial find it
		return emit.CheckModuleName(o.Name)
	}
	if tolerance := o.SolverTolerance; tolerance != 0 && !(1e-12 <= tolerance && tolerance <= 1e-3) {
		return fault.Errorf("%s %v: write a number from 1e-12 to 0.001, such as 1e-9", option.SolverTolerance, tolerance)
	}
	return o.forProgram().Check()
}

// checkHolds refuses a model that the format cannot hold, where that is quick to see.
// It returns the network as a chain, if it is one and the format does not take any layers.
func (f Format) checkHolds(m *model.Model) (*network.Chain, error) {
	integers := m.Network.Program() != nil
	if err := f.CheckPrecision(integers); err != nil || integers {
		return nil, err
	}
	if f.Sums && m.Claim != nil && m.Claim.Evaluation == model.ByLookup {
		return nil, fault.Errorf("the bound is for a table lookup, and %s holds a sum of units, which rounds more: "+
			"compile it again for that format", f.Extension)
	}
	if f.AnyLayers {
		return nil, nil
	}
	chain, err := m.ChainFor("a " + f.Extension + " file")
	if f.Graphs && m.Network.IsPlain() {
		return chain, nil
	}
	if err == nil && f.OneInput && !hasKnots(chain) {
		return nil, errNoKnots
	}
	return chain, err
}

// Written says what holds of an export.
type Written struct {
	// Finding is of the proof that the export rests on. It has results only if that was made afresh.
	prove.Finding
	Claim    *model.Claim // the proof's, as it holds for what was written; or nil
	Narrowed bool         // the export covers less than the proof
	Program  *lp.Written  // of an LP file
}

// export is a model on its way to a file.
type export struct {
	Written
	format  Format
	model   *model.Model   // signed
	chain   *network.Chain // its network, if that is a chain and the format takes no convolutions
	options Options
}

// Write writes a valid model with the claim of a proof. Without a proof, any claim that the model has is proven first.
// After an error, discard whatever w has received.
func (f Format) Write(
	ctx context.Context, w io.Writer, m *model.Model, proof *prove.Proof, options Options, limits prove.Options,
) (written Written, err error) {
	if err := f.Check(options); err != nil {
		return written, err
	}
	chain, err := f.checkHolds(m)
	if err != nil {
		return written, err
	}
	e := &export{format: f, chain: chain, options: options}
	switch claim := m.Claim; {
	case proof != nil || claim == nil:
		e.Proof = proof
	case claim.OfTable() && len(claim.Rows) == 0:
		m, e.Notes = withSpanOnly(m), fault.Plain(
			"no bound is stated, since this model does not hold the rows that its claim is about: export the .json file")
	default:
		evaluation := claim.Evaluation
		if f.Lookup && chain != nil {
			evaluation = model.ByLookup
		}
		if e.Finding, err = prove.Confirm(ctx, m, evaluation, limits); err != nil {
			return e.Written, fault.Errorf("the model's claim could not be confirmed: %w", err)
		}
	}
	if e.model, err = e.Proof.Sign(m); err != nil {
		return written, err
	}
	e.Claim = e.Proof.Claim()
	if err = f.write(e, ctx, w); err != nil && ctx.Err() != nil {
		err = prove.Stopped(ctx, "writing the file", "")
	}
	return e.Written, err
}

// withSpanOnly keeps, of a claim about a table, where its inputs lay.
func withSpanOnly(m *model.Model) *model.Model {
	spanned := *m
	spanned.Least, spanned.Greatest = nil, nil
	for _, side := range m.Claim.Domain {
		spanned.Least, spanned.Greatest = append(spanned.Least, side.Proven[0]), append(spanned.Greatest, side.Proven[1])
	}
	return &spanned
}
