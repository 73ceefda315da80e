// Package claim words what a report says of a network, so that the command, the page and the pictures agree.
package claim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/base/words"
)

// The scopes of a claim.
const (
	OnDomain = "domain"
	OnLine   = "line"
	OnRows   = "rows"
	OnGrid   = "grid"
	OnBits   = "bits"
)

// Scope says where or in what sense the bound holds.
func Scope(r *slant.Report) string {
	if r.Norm != 0 {
		return strings.TrimSuffix(fmt.Sprintf("in the %v-norm weighted by %s", r.Norm, r.Weight), " weighted by ")
	}
	if r.Integers != nil && r.Scope == OnRows {
		return "at the rows only, each at its nearest whole input"
	}
	if r.Integers != nil {
		return "at every whole input" + map[string]string{
			OnLine: ", against the line joining the rows", OnGrid: ", against the map interpolated bilinearly",
		}[r.Scope]
	}
	return map[string]string{
		OnDomain: "everywhere in the domain", OnLine: "at the rows and on the line joining them", OnRows: "at the rows only",
		OnGrid: "on the whole map, interpolated bilinearly",
	}[r.Scope]
}

// Floor gives the error that no network of the kind can beat, or "" if none is known.
func Floor(r *slant.Report) string {
	if r.Floor <= r.Rounding {
		return ""
	}
	return "the activation is a polynomial, so no one hidden layer has an error below " + words.AtLeast(r.Floor, 4)
}

// HasFewestPieces reports whether it is proven that fewer pieces would not do.
func HasFewestPieces(r *slant.Report) bool {
	return r.Verdict == slant.Proved && r.Pieces > 0 && r.Pieces == r.PiecesLowerBound
}

// WorstPoint gives the inputs at the worst error that was found, each to so many digits.
func WorstPoint(r *slant.Report, equals string, digits int) string {
	at := make([]string, len(r.Worst.At))
	for i, x := range r.Worst.At {
		if at[i] = words.About(x, digits); i < len(r.Domain) {
			at[i] = r.Domain[i].Name + equals + at[i]
		}
	}
	return List(at)
}

// List joins names, and cuts a long list short.
func List(names []string) string { return words.Shorten(strings.Join(names, ", ")) }

// Units counts the units by their activation: 9 tanh units.
func Units(r *slant.Report) string {
	return words.Count(r.Units, strings.TrimSpace(string(r.Activation)+" unit"))
}

// DataBytes gives the size of an integer model's tables.
func DataBytes(r *slant.Report) string { return words.Count(r.Integers.DataBytes, "byte") + " of data" }

// Widths joins those of the layers.
func Widths(shape []int, dash string) string {
	widths := make([]string, len(shape))
	for i, width := range shape {
		widths[i] = strconv.Itoa(width)
	}
	return strings.Join(widths, dash)
}

// IsRecurrent reports whether an architecture takes sequences.
func IsRecurrent(a slant.Architecture) bool { return a == slant.LSTM || a == slant.DNC }

// Class picks the highest of a classifier's scores. A lone output is 0 or 1.
func Class(scores []float64) int {
	if len(scores) == 1 && scores[0] > 0.5 {
		return 1
	}
	return max(slices.Index(scores, slices.Max(scores)), 0)
}
