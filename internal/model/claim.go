package model

import (
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/words"
)

// The scopes of a problem.
const (
	ScopeDomain = "domain" // every real point of the box, against the formulas
	ScopeLine   = "line"   // the rows of a table of one input, and the line that joins them
	ScopeRows   = "rows"   // the rows of a table alone
	ScopeGrid   = "grid"   // the rows of a two-way map, and the surface that bilinear interpolation gives them
	ScopeBits   = "bits"   // every row of 0s and 1s, exactly, against a Boolean function
)

// What outputs are on the rows where no cube sets them.
const (
	UnlistedZero = "0"
	UnlistedFree = "free"
)

// ByLookup is the Evaluation that covers a piecewise-linear network's table, and not the sum of its units.
const ByLookup = "lookup"

// Spec states a problem: what a network is to follow, where, and how closely. The same value goes
// from the options to the provers, into the file and out again.
type Spec struct {
	Scope    string
	Formulas []string // one per output
	Domain   []Range  // one per input

	// Definitions are NAME = FORMULA, for the formulas, the conditions and the weight of ScopeDomain to use.
	Definitions []string

	// Rows is the table of ScopeLine, ScopeRows and ScopeGrid: each row's inputs, then its targets, row after row.
	// An ONNX file leaves it out. The claim then cannot be checked: no rows is not a proof.
	Rows []float64

	// ScopeBits has Boolean expressions for Formulas, or else these: cubes such as "01- 1~",
	// and what an output is where none sets it.
	Cubes    []string
	Unlisted string

	// The error of output i is at most Tolerance[i] + Relative·|f|. One tolerance may stand for all.
	// With neither, the error is only to be bounded.
	Tolerance []float64
	Relative  float64
	Side      string // "above", "below" or empty

	Shape

	Evaluation string // ByLookup, or empty for any way

	// These apply to ScopeDomain alone.
	Where  []string // inequalities that cut the box down
	Norm   float64  // the p of the norm that errors are in, at least 1; 0 or +Inf is the max norm
	Weight string   // a formula for the density of that norm's measure; empty is 1
}

// Shape is what every output must do besides keeping the tolerance. It applies to ScopeDomain alone.
type Shape struct {
	Through  []string // points such as "x=0,y=pi", where it meets its formula but for Claim.ShapeRounding
	Within   []string // none, or the ends that it stays between, rounding included: constant formulas, or "" if open
	Monotone string   // "increasing" or "decreasing": it never goes the other way by more than Claim.ShapeRounding
}

// HasShape reports whether there is a shape to keep.
func (s *Shape) HasShape() bool { return len(s.Through)+len(s.Within) > 0 || s.Monotone != "" }

// Promises words what a proven shape says of an output, given its claim's ShapeRounding.
func (s *Shape) Promises(rounding float64, integers bool) (promises []string) {
	butFor := ", but for rounding of at most " + words.AtMost(rounding, 2)
	var ends []string
	for i, end := range s.Within {
		if end != "" {
			ends = append(ends, [2]string{"at or above ", "at or below "}[i%2]+end)
		}
	}
	if ends != nil {
		promises = append(promises, "stays "+strings.Join(ends, " and ")+", rounding included")
	}
	if integers && rounding == 0 {
		butFor = ""
	}
	if len(s.Through) > 0 {
		promises = append(promises, "meets its formula at "+strings.Join(s.Through, " and ")+butFor)
	}
	if integers {
		butFor = ""
	}
	if s.Monotone != "" {
		promises = append(promises, "is "+s.Monotone+butFor)
	}
	return promises
}

// HasTolerance reports whether there is an error to keep within.
func (s *Spec) HasTolerance() bool { return len(s.Tolerance) > 0 || s.Relative != 0 }

// OfTable reports whether the problem is about a table's rows.
func (s *Spec) OfTable() bool {
	return s.Scope == ScopeLine || s.Scope == ScopeRows || s.Scope == ScopeGrid
}

// Names lists the inputs.
func (s *Spec) Names() []string {
	names := make([]string, len(s.Domain))
	for i, side := range s.Domain {
		names[i] = side.Name
	}
	return names
}

// OutputNames names each formula that is a definition after it, and numbers the others.
func (s *Spec) OutputNames() []string {
	names := words.Numbered("out", len(s.Formulas))
	for _, definition := range s.Definitions {
		name, _, _ := strings.Cut(definition, " = ")
		if i := slices.Index(s.Formulas, name); i >= 0 && !slices.Contains(names, name) {
			names[i] = name
		}
	}
	return names
}

// Clone returns a copy that shares only the rows and the cubes, which may be many.
func (s Spec) Clone() Spec {
	s.Formulas, s.Domain = slices.Clone(s.Formulas), slices.Clone(s.Domain)
	s.Tolerance, s.Where = slices.Clone(s.Tolerance), slices.Clone(s.Where)
	s.Definitions = slices.Clone(s.Definitions)
	s.Through, s.Within = slices.Clone(s.Through), slices.Clone(s.Within)
	return s
}

// Range is one side of the box.
type Range struct {
	Name      string
	Low, High string     // constant formulas
	Proven    [2]float64 // the ends as a proof rounded them; no proof reads these
}

// Between returns the range between two numbers.
func Between(name string, low, high float64) Range {
	return Range{name, words.Exact(low), words.Exact(high), [2]float64{low, high}}
}

// Claim says that a network meets a Spec, with what the proof found. Nothing in it is trusted,
// and a file is only ever given the claim of a prove.Proof.
type Claim struct {
	Spec
	Parts *Parts // how to prove it, for a deep network

	Bound, Rounding          float64
	ShapeRounding            float64
	Pieces, PiecesLowerBound int
}
