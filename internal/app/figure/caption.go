package figure

import (
	"fmt"
	"strings"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/base/words"
)

// minus sets a number's hyphens as minus signs.
func minus(number string) string { return strings.ReplaceAll(number, "-", "−") }

func (d *drawing) title() string {
	var titles []string
	for _, s := range d.subjects {
		titles = append(titles, s.title())
	}
	if titles = words.Distinct(titles); titles == nil && len(d.subjects) > 1 {
		return words.Count(len(d.subjects), "network")
	} else if titles == nil {
		return "A network of " + words.Count(d.first().net.Inputs(), "input") +
			" and " + words.Count(d.first().net.Outputs(), "output")
	}
	return strings.Join(titles, " and ")
}

func (s *subject) title() string {
	from := strings.Join(s.Inputs, ", ")
	switch {
	case s.formulas != nil:
		return strings.Join(s.texts, "; ")
	case s.Formulas != nil:
		return strings.Join(s.Formulas, "; ")
	case s.Outputs == nil:
		return ""
	case s.Picture != nil:
		from = fmt.Sprintf("pictures of %d×%d pixels", s.Picture.Width, s.Picture.Height)
	case len(s.Inputs) > 4 || s.Inputs == nil:
		from = words.Count(s.net.Inputs(), "input")
	}
	return strings.Join(s.Outputs, ", ") + " from " + from
}

func (d *drawing) caption() string {
	var parts []string
	if s := d.first(); len(d.subjects) == 1 {
		if parts = []string{s.size(), shapeText(s.Shape)}; s.Architecture != "" {
			name := string(s.Architecture)
			if s.Architecture != slant.Graph {
				name = strings.ToUpper(name)
			}
			parts = []string{name, words.Count(s.Units, "unit")}
		}
		if s.Integers != nil {
			parts = []string{s.size(), words.Shorten(s.Integers.Form)}
		}
		if s.Pieces > 0 {
			parts = append(parts, words.Count(s.Pieces, "piece"))
		}
		if s.Pieces > 1 && claim.HasFewestPieces(&s.Report) {
			parts[len(parts)-1] += ", proven fewest"
		}
		parts = append(parts, string(s.Precision))
		if s.Scope == claim.OnBits {
			parts = append(parts, s.standing()+" exact on rows of 0s and 1s")
		}
	}
	if where := d.first().Where; where != nil {
		parts = append(parts, "where "+strings.Join(where, " and "))
	}
	return strings.Join(words.Distinct(append(parts, d.notes...)), " · ")
}

func (s *subject) size() string {
	switch {
	case s.Integers != nil:
		return claim.DataBytes(&s.Report)
	case s.Activation == slant.ReLU:
		return words.Count(s.Units, "ReLU unit")
	case strings.Contains(string(s.Activation), "x"):
		return words.Count(s.Units, "unit") + " of " + words.Shorten(string(s.Activation))
	}
	return claim.Units(&s.Report)
}

func shapeText(shape []int) string {
	const mostShown = 7
	if len(shape) > mostShown {
		return words.Count(len(shape)-2, "hidden layer")
	}
	return "shape " + claim.Widths(shape, "–")
}

// label is the network's name in a legend.
func (s *subject) label() string {
	if s.name == "" {
		return "network"
	}
	return s.name + " (" + s.size() + ")"
}

// about puts the model's name, if it needs one, before a text.
func (s *subject) about(text string) string {
	if s.name == "" {
		return text
	}
	return s.name + ": " + text
}

func (s *subject) standing() string {
	if s.Verdict == slant.Proved {
		return "proven"
	}
	return "claimed"
}

// boundText words the band of an output.
func (s *subject) boundText(output int) string {
	width := words.AtMost(s.allowed(output, 0), 3)
	if s.Relative > 0 {
		if width = words.AtMost(s.Relative, 3) + "·|f|"; s.tolerance(output) > 0 {
			width = "(" + words.AtMost(s.tolerance(output), 3) + " + " + width + ")"
		}
	}
	format := map[slant.Side]string{"": "±%s", slant.Above: "0 to %s", slant.Below: "−%s to 0"}[s.Side]
	text := s.standing() + " bound " + fmt.Sprintf(format, minus(width))
	if s.Scope == claim.OnRows || s.Integers != nil {
		text += ", " + claim.Scope(&s.Report)
	}
	if s.Evaluation != "" {
		text += ", by " + s.Evaluation
	}
	return text
}

// sampledText words an error that has no band. It gives the largest if the errors are all that the legend speaks for.
func (s *subject) sampledText(errors []float64, all bool) string {
	text := "sampled"
	if all {
		text = "largest sampled " + minus(words.About(largest(errors), 3))
	}
	if s.Verdict == slant.Refuted {
		text += "; the claim is refuted"
	}
	if s.hasBound() && s.Norm != 0 {
		norm := fmt.Sprintf("%v-norm", s.Norm)
		if s.Weight != "" {
			norm = "weighted " + norm
		}
		text += fmt.Sprintf("; %s %s ≤ %s", s.standing(), norm, minus(words.AtMost(s.Bound, 3)))
	}
	return text
}
