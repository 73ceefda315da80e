package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model"
)

// lines is a report for people: a label and a text on each line.
type lines [][2]string

func (l *lines) add(label, format string, args ...any) {
	*l = append(*l, [2]string{label, fmt.Sprintf(format, args...)})
}

// print writes the lines, and the paths that are not empty as saved, unless JSON was asked for.
func (a *app) print(report lines, saved ...string) error {
	if a.json {
		return nil
	}
	for _, path := range saved {
		if path != "" {
			report.add("saved", "%s", path)
		}
	}
	var text strings.Builder
	for _, line := range report {
		fmt.Fprintf(&text, "%-11s%s\n", line[0], strings.ReplaceAll(printable(line[1]), "\n", " "))
	}
	if a.host != nil {
		a.host.send(event{Text: text.String()})
		return nil
	}
	_, err := fmt.Fprint(a.stdout, text.String())
	return err
}

// printable keeps text from a file from driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, text)
}

func (a *app) printJSON(failure error) error {
	out := struct {
		*slant.Report
		Units *int   `json:"units,omitzero"` // 0 units is a size, and no network has none
		Error string `json:"error,omitzero"`
	}{Report: a.report}
	if a.report != nil && a.report.Shape != nil {
		out.Units = &a.report.Units
	}
	if failure != nil {
		out.Error = fault.Word(failure, a.names)
		if kind := fault.KindOf(failure); kind != fault.BadInput && !isInterruption(failure) {
			out.Report = cmp.Or(out.Report, new(slant.Report))
			out.Verdict = slant.Verdict(kind)
		}
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(out)
}

// headLines states the problem and the network.
func headLines(r *slant.Report) (out lines) {
	const mostDefinitions = 50
	for i, definition := range r.Definitions {
		if i == mostDefinitions {
			out.add("let", "… and %d more", len(r.Definitions)-i)
			break
		}
		out.add("let", "%s", definition)
	}
	for _, formula := range r.Formulas {
		out.add("formula", "%s", formula)
	}
	for rest := r.Domain; len(rest) > 0; {
		side, names := rest[0], []string(nil)
		for ; len(rest) > 0 && rest[0].Low == side.Low && rest[0].High == side.High; rest = rest[1:] {
			names = append(names, rest[0].Name)
		}
		out.add("on", "%s from %s to %s", claim.List(names), side.Low, side.High)
	}
	for _, condition := range r.Where {
		out.add("where", "%s", condition)
	}
	if len(r.Domain) == 0 && len(r.Inputs) > 0 {
		out.add("inputs", "%s", claim.List(r.Inputs))
	}
	if r.Scope == claim.OnBits {
		out.add("outputs", "%s", claim.List(r.Outputs))
	}
	if p := r.Picture; p != nil {
		out.add("inputs", "pictures of %d×%d pixels, in %s",
			p.Width, p.Height, map[int]string{1: "grey", 3: "colour"}[p.Channels])
	}
	if len(r.Classes) > 0 {
		out.add("classes", "%s", claim.List(r.Classes))
	}
	if r.Integers != nil {
		out = append(out, integerLines(r)...)
	} else {
		out.add("network", "%s, %s, %s", shapeText(r.Shape), claim.Units(r), r.Precision)
	}
	return out
}

func reportLines(r *slant.Report) lines {
	out := headLines(r)
	if r.Pieces > 0 {
		out.add("pieces", "%s", piecesText(r))
	} else if r.Verdict == slant.Proved && r.Inputs != nil && r.Tolerance != nil && r.Units > 0 && r.Construction == nil &&
		r.Binaries == nil {
		out[len(out)-1][1] += ": the smallest found"
	}
	if r.Binaries != nil {
		out.add("binaries", "%d", *r.Binaries)
	}
	if r.Construction != nil {
		for i, step := range r.Construction.Steps {
			out.add(fmt.Sprint("step ", i+1), "%s", step)
		}
	}
	out = append(out, claimLines(r)...)
	if floor := claim.Floor(r); floor != "" {
		out.add("floor", "%s", floor)
	}
	return append(out, tailLines(r)...)
}

func tailLines(r *slant.Report) (out lines) {
	for _, note := range r.Notes {
		out.add("note", "%s", note)
	}
	if r.Seconds > 0 {
		out.add("time", "%s", durationText(r.Seconds))
	}
	return out
}

func shapeText(shape []int) string {
	const maxShownLayers = 8
	if hidden := shape[1 : len(shape)-1]; len(hidden) > maxShownLayers {
		return fmt.Sprintf("%d-…-%d, %d hidden layers up to %d wide",
			shape[0], shape[len(shape)-1], len(hidden), slices.Max(hidden))
	}
	return claim.Widths(shape, "-")
}

func piecesText(r *slant.Report) string {
	goal := "keeps the tolerance"
	if r.Tolerance == nil {
		if goal = "reaches this bound"; len(r.Formulas) > 1 {
			goal = "reaches each output's own bound"
		}
	}
	switch {
	case r.Verdict != slant.Proved || r.PiecesLowerBound <= 1:
		return strconv.Itoa(r.Pieces)
	case claim.HasFewestPieces(r):
		return fmt.Sprintf("%d, proven fewest: no piecewise-linear function with fewer %s", r.Pieces, goal)
	}
	return fmt.Sprintf("%d; it is proven that no piecewise-linear function with fewer than %d %s",
		r.Pieces, r.PiecesLowerBound, goal)
}

func claimLines(r *slant.Report) (out lines) {
	label, exact := "proved", r.Scope == claim.OnBits
	if r.Verdict != slant.Proved {
		label = "claims"
	}
	switch {
	case exact && r.Formulas == nil:
		out.add(label, "every output is exact on every row of 0s and 1s, unless it is free there")
	case exact:
		out.add(label, "every output is exact on every row of 0s and 1s")
	case r.Bound > 0 && r.Integers != nil:
		out.add(label, "error ≤ %s %s, with no overflow", words.AtMost(r.Bound, 4), claim.Scope(r))
	case r.Arithmetic == slant.Real:
		out.add(label, "error ≤ %s %s", words.AtMost(r.Bound, 4), claim.Scope(r))
		out = append(out, roundingLine(r))
	case r.Bound > 0:
		out.add(label, "error ≤ %s %s, of which rounding %s",
			words.AtMost(r.Bound, 4), claim.Scope(r), words.About(r.Rounding, 2))
		if r.Evaluation != "" {
			out.add("", "for the lookup table: a sum of the units may round more")
		}
	}
	if r.Relative > 0 || r.Side != "" || len(slices.Compact(slices.Clone(r.Tolerance))) > 1 {
		out.add("", "%s", toleranceText(r))
	}
	shape := model.Shape{Through: r.Through, Within: r.Within, Monotone: string(r.Monotone)}
	if r.Verdict == slant.Proved || r.Verdict == "" {
		for _, promise := range shape.Promises(r.ShapeRounding, r.Integers != nil) {
			out.add("", "each output %s", promise)
		}
	}
	if (exact || r.Bound > 0) && r.Verdict == "" {
		out.add("", "not checked here: 'slant verify' proves it afresh")
	}
	if r.Worst != nil && r.Norm != 0 {
		out.add("at least", "%s", words.AtLeast(r.Worst.Error, 4))
	} else if r.Worst != nil && !exact {
		digits := 7
		if r.Integers != nil {
			digits = 11 // which name any whole input
		}
		out.add("worst", "%s at %s", words.AtLeast(r.Worst.Error, 4), claim.WorstPoint(r, " = ", digits))
	}
	return out
}

func toleranceText(r *slant.Report) string {
	var limits, parts []string
	for _, tolerance := range r.Tolerance {
		limit := words.Exact(tolerance)
		if r.Relative > 0 {
			limit = strings.TrimPrefix(limit+" + "+words.Exact(r.Relative)+"·|f|", "0 + ")
		}
		limits = append(limits, limit)
	}
	if limits != nil {
		parts = append(parts, "error ≤ "+strings.Join(limits, ", "))
	}
	if r.Side != "" {
		parts = append(parts, "the network stays "+string(r.Side)+" the formula")
	}
	return strings.Join(parts, ", and ")
}

func durationText(seconds float64) string {
	switch {
	case seconds < 1:
		return words.About(seconds*1000, 2) + " ms"
	case seconds < 60:
		return words.About(seconds, 2) + " s"
	}
	return (time.Duration(seconds) * time.Second).String()
}
