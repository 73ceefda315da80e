package slant

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search"
)

// Verdict says what a report promises.
type Verdict string

// The verdicts. The report that comes with an error has one of the last three, or none if the input was bad.
const (
	Proved     Verdict = "proved"
	Fitted     Verdict = "fitted"     // nothing is promised
	Refuted    Verdict = "refuted"    // see Report.Worst or, for a property, Report.Counterexample
	Impossible Verdict = "impossible" // no network of the kind asked for keeps the tolerance
	Unknown    Verdict = "unknown"    // out of time, over a size limit, or beyond the precision
)

// Report says what was found. Its JSON form is what the command prints with --json.
type Report struct {
	Verdict Verdict `json:"verdict,omitzero"`

	// Scope is where Bound holds: "domain", every real point of the box; "line", the rows of
	// a table and the line that joins them; "rows"; "grid", a map interpolated bilinearly;
	// or "bits", every row of 0s and 1s, where the error is 0.
	Scope    string   `json:"scope,omitzero"`
	Formulas []string `json:"formulas,omitzero"` // as parsed
	Domain   []Range  `json:"domain,omitzero"`
	Where    []string `json:"where,omitzero"` // conditions that cut the box down

	Definitions []string `json:"definitions,omitzero"` // of the names in Formulas, Where and Weight, as parsed

	// Norm is 0 if the figures are of the worst error. Otherwise they are of the error in this p-norm,
	// under the probability measure whose density is proportional to Weight, or uniform without one.
	Norm   float64 `json:"norm,omitzero"`
	Weight string  `json:"weight,omitzero"`

	// The error that was to be proven: Tolerance[output] + Relative·|f|, on one Side or both.
	Tolerance []float64 `json:"tolerance,omitzero"`
	Relative  float64   `json:"relative,omitzero"`
	Side      Side      `json:"side,omitzero"`

	// The shape of every output. As computed it stays Within two ends, of which "" is open. It is at most
	// ShapeRounding from its formula at the points it goes Through, and never goes further than that against Monotone.
	Through       []string  `json:"through,omitzero"`
	Within        []string  `json:"within,omitzero"`
	Monotone      Direction `json:"monotone,omitzero"`
	ShapeRounding float64   `json:"shape_rounding,omitzero"`

	// Evaluation is "lookup" if the figures cover only a piecewise-linear function's table, not the sum of its units.
	Evaluation string `json:"evaluation,omitzero"`

	// Bound is proven to be at least the absolute error. It is 0 if none was reached.
	// Rounding is the part of it that is due to rounding.
	Bound    float64 `json:"bound,omitzero"`
	Rounding float64 `json:"rounding,omitzero"`
	Worst    *Point  `json:"worst,omitzero"`

	// Arithmetic is [Real] if the figures and the verdict leave out the network's rounding.
	Arithmetic Arithmetic `json:"arithmetic,omitzero"`

	// From VerifyProperty. With the verdict [Unknown], the property is proven on ProvenShare of the box, from 0 to 1.
	Assertions     []string        `json:"assertions,omitzero"`
	Counterexample *Counterexample `json:"counterexample,omitzero"`
	ProvenShare    *float64        `json:"proven_share,omitzero"`

	// From Ranges, for each output. Slopes has the ends of its derivative by each input, and Directions what follows
	// from those, or "". It changes by at most Lipschitz times the Euclidean distance between two inputs.
	Ranges     []OutputRange  `json:"ranges,omitzero"`
	Slopes     [][][2]float64 `json:"slopes,omitzero"`
	Directions [][]Direction  `json:"directions,omitzero"`
	Lipschitz  []float64      `json:"lipschitz,omitzero"`

	Architecture Architecture `json:"architecture,omitzero"` // none for a network of dense layers

	Units      int        `json:"units"`               // the neurons of all hidden layers
	Shape      []int      `json:"shape,omitzero"`      // the inputs, the hidden widths and the outputs
	Activation Activation `json:"activation,omitzero"` // of the first hidden layer
	Precision  Precision  `json:"precision,omitzero"`

	Integers *Integers `json:"integers,omitzero"` // of an integer model

	// Pieces counts those of a piecewise-linear function. It is proven that no continuous one of
	// fewer than PiecesLowerBound keeps the tolerance or, where none was given, each output's own bound.
	Pieces           int `json:"pieces,omitzero"`
	PiecesLowerBound int `json:"pieces_lower_bound,omitzero"`

	// Binaries counts those of an .lp file that was written, in all its copies.
	Binaries *int `json:"binaries,omitzero"`

	// Floor, for a polynomial activation, is proven to be at most the worst error of any one hidden layer.
	Floor        float64       `json:"floor,omitzero"`
	Construction *Construction `json:"construction,omitzero"` // from the Theorem method

	Parts []Part `json:"parts,omitzero"` // of a deep network, the dearest first

	// The names of the inputs and outputs, and a classifier's labels in output order, where known.
	Inputs  []string `json:"inputs,omitzero"`
	Outputs []string `json:"outputs,omitzero"`
	Classes []string `json:"classes,omitzero"`

	Categories []Category `json:"categories,omitzero"` // the columns of text behind some of the inputs

	Span    []Range       `json:"span,omitzero"`    // from Describe, without a claim: the inputs' ends in the table learned
	Picture *PictureShape `json:"picture,omitzero"` // of a network that takes pictures

	EndsHeld bool `json:"ends_held,omitzero"` // it is a table of knots, and so is level beyond its Span

	// From Fit: the rows of the table, and what was measured on each set of rows.
	Rows       int       `json:"rows,omitzero"`
	Training   *Training `json:"training,omitzero"`
	Train      *Figures  `json:"train,omitzero"`
	Validation *Figures  `json:"validation,omitzero"`
	Test       *Figures  `json:"test,omitzero"`

	Inseparable *Inseparable `json:"inseparable,omitzero"` // why Rosenblatt's rule cannot succeed

	Notes   []string `json:"notes,omitzero"` // for people: what was done that they may not expect
	Seconds float64  `json:"seconds"`

	notes []fault.Text
}

// Point is the input with the largest error found, and that error in real arithmetic.
// In a p-norm, Error is a proven lower bound on the norm, and At is where most of it arises.
type Point struct {
	At    []float64 `json:"at"`
	Error float64   `json:"error"`
}

// Part is the units of a deep network that approximate one subexpression. The other units carry values between parts.
type Part struct {
	Of     string  `json:"of"`
	Method string  `json:"method"` // "broken line" or "sawtooth"
	Units  int     `json:"units"`
	Error  float64 `json:"error"` // about the most that it adds to the error of an output
}

func partsOf(saved *model.Parts) (parts []Part) {
	if saved == nil {
		return nil
	}
	for _, part := range saved.List {
		method := "sawtooth"
		if len(part.Weights) > 0 {
			method = "broken line"
		}
		parts = append(parts, Part{part.Of, method, part.Units(), part.Error})
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return b.Units - a.Units })
	return parts
}

// Progress tells of long work.
type Progress struct {
	Stage string  // such as "proving"
	Done  float64 // the share of the stage that is done, or below 0 if that is unknown
	Loss  float64 // while training; otherwise 0
}

// Construction tells how the Theorem method built a network.
type Construction struct {
	Degree     int     `json:"degree"`     // of the polynomial that approximates the target
	Directions int     `json:"directions"` // of the ridge functions that sum to it
	Step       float64 `json:"step"`       // of the finite differences that give their powers
	Smoothed   bool    `json:"smoothed"`   // whether the activation was first smoothed

	Steps []string `json:"steps"` // the same for people, with an estimate of each step's error
}

// setSpec records a problem.
func (r *Report) setSpec(spec prove.Spec) {
	spec = spec.Clone()
	if r.Scope, r.Formulas = spec.Scope, spec.Formulas; spec.Scope == model.ScopeBits {
		return
	}
	r.Domain, r.Where, r.Norm, r.Weight = rangesOf(spec.Domain), spec.Where, spec.Norm, spec.Weight
	r.Definitions = spec.Definitions
	r.Tolerance, r.Relative, r.Side, r.Evaluation = spec.Tolerance, spec.Relative, Side(spec.Side), spec.Evaluation
	r.Through, r.Within, r.Monotone = spec.Through, spec.Within, Direction(spec.Monotone)
}

// setResults records the provers' figures, if there are any.
func (r *Report) setResults(results []prover.Result) {
	if len(results) == 0 {
		return
	}
	all := prover.Join(results)
	if r.Bound, r.Rounding = 0, 0; all.Bound <= math.MaxFloat64 {
		r.Bound, r.Rounding = all.Bound, all.Rounding
	}
	if all.Verdict == prover.Refuted {
		all.Worst = all.Trouble
	}
	r.Worst = &Point{all.Worst.At, all.Worst.Error}
}

// setProof is the one way to the verdict [Proved].
func (r *Report) setProof(proof *prove.Proof) {
	r.Verdict = cmp.Or(Verdict(proof.Verdict()), r.Verdict)
	if claim := proof.Claim(); claim != nil {
		r.ShapeRounding = claim.ShapeRounding
	}
}

func (r *Report) setFinding(found *prove.Finding) {
	r.setSpec(found.Spec)
	r.setResults(found.Results)
	r.setProof(found.Proof)
	r.addNotes(found.Notes...)
}

// setFound records the end of a search, which gave a network or nil.
func (r *Report) setFound(found *search.Found, net *Network) {
	if net != nil {
		*r = net.Describe()
		found.Spec.Evaluation, r.Pieces = r.Evaluation, cmp.Or(r.Pieces, found.Pieces)
	} else if found.Spec.Scope != "" {
		r.Precision = Precision(found.Precision.String())
	}
	if closest := found.Network; net == nil && closest != nil {
		r.Units, r.Shape = closest.Units(), closest.Shape()
	}
	r.setFinding(&found.Finding)
	if r.Floor = found.Floor; found.Construction != nil {
		built := found.Construction
		steps := search.Narrate(built, found.Network.Layers[0].Activation)
		r.Construction = &Construction{built.Degree, built.Directions, built.Step, built.Smoothed, steps}
	}
}

// finish is deferred by every function that reports. A failure's verdict is its error's kind.
func (r *Report) finish(err *error, began time.Time) {
	r.Seconds = time.Since(began).Seconds()
	if failure, is := errors.AsType[*Error](typed(*err)); is {
		*err, r.Verdict = failure, failure.Kind
	}
}

// stageReporter adapts a caller's callback, which may be nil.
func stageReporter(progress func(Progress)) func(stage string, share float64) {
	return func(stage string, share float64) {
		if progress != nil {
			progress(Progress{Stage: stage, Done: share})
		}
	}
}
