package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/prove"
)

// about says, for a file's comment, what the inputs and outputs are and what has been proven.
func (e *export) about(input, output func(i int) string) (lines []string) {
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, fmt.Sprintf("  %-7s %s", label, text))
		}
	}
	if p := e.model.Picture; p != nil {
		add("inputs", fmt.Sprintf("%s of %d lines of %d pixels, from 0 for black to 1 for white",
			words.Count(p.Channels, "channel"), p.Height, p.Width))
	}
	ranges := e.ranges()
	for i := range e.model.Network.Inputs() {
		add(input(i), e.aboutInput(i, ranges))
	}
	for _, definition := range cmp.Or(e.Claim, &model.Claim{}).Definitions {
		add("let", definition)
	}
	for _, condition := range cmp.Or(e.Claim, &model.Claim{}).Where {
		add("where", condition)
	}
	for i := range e.model.Network.Outputs() {
		add(output(i), e.aboutOutput(i))
	}
	if lines != nil {
		lines = append(lines, "")
	}
	return append(lines, e.aboutProof()...)
}

func (e *export) aboutInput(i int, ranges []model.Range) string {
	var name string
	if len(e.model.Inputs) > 0 {
		name = e.model.Inputs[i]
	}
	for _, c := range e.model.Categories {
		if at := slices.Index(c.Inputs(), name); at >= 0 {
			return "1 if " + c.Column + " is " + c.Values[at] + ", else 0"
		}
	}
	var parts []string
	switch {
	case ranges == nil:
	case e.Claim == nil:
		parts = append(parts, "learned from "+ranges[i].Low+" to "+ranges[i].High)
	case e.Claim.Scope == model.ScopeBits:
		parts = append(parts, "0 or 1")
	default:
		side := ranges[i]
		name, parts = cmp.Or(name, side.Name), append(parts, "from "+side.Low+" to "+side.High)
		if whole, _ := prove.ReadRange(side); e.Claim.Scope == model.ScopeDomain && whole.Outer != provenPart(side) {
			parts = append(parts, "with an end rounded inward in float64, since the formula is undefined just outside")
		}
	}
	if at := slices.IndexFunc(e.options.Domain, func(given model.Range) bool { return given.Name == name }); at >= 0 {
		parts = append(parts, "held here from "+e.options.Domain[at].Low+" to "+e.options.Domain[at].High)
	}
	return strings.Trim(name+", "+strings.Join(parts, ", "), ", ")
}

func (e *export) aboutOutput(i int) string {
	switch m, outputs := e.model, e.model.Network.Outputs(); {
	case e.Claim != nil && len(e.Claim.Formulas) == outputs:
		return e.Claim.Formulas[i]
	case len(m.Classes) == outputs:
		return "the score of the class " + m.Classes[i]
	case len(m.Classes) > 0:
		return "0 for the class " + m.Classes[0] + ", and 1 for " + m.Classes[1]
	case len(m.Outputs) == outputs:
		return m.Outputs[i]
	}
	return ""
}

// scopeText says where a bound holds: on all that was proven, or with the inputs held in narrower ranges.
func scopeText(scope string) (whole, narrowed string) {
	switch scope {
	case model.ScopeLine:
		return "at the table's rows and on the line that joins them",
			"at the table's rows and on the line that joins them, as far as the held range reaches"
	case model.ScopeGrid:
		return "on the whole map, interpolated bilinearly", "on the map, interpolated bilinearly, as far as the held ranges reach"
	case model.ScopeRows:
		return "at the table's rows, and nowhere else", "at the table's rows within the held ranges, and nowhere else"
	}
	return "everywhere in this domain", "in this domain as far as the held ranges reach"
}

func (e *export) aboutProof() []string {
	c := e.Claim
	switch {
	case c == nil:
		return []string{"Nothing is proven of its error."}
	case c.Scope == model.ScopeBits && c.Formulas == nil:
		return []string{"Proven: on every row of 0s and 1s, every output that is not free is exact."}
	case c.Scope == model.ScopeBits:
		return []string{"Proven: on every row of 0s and 1s, every output is exact."}
	}
	where, narrowed := scopeText(c.Scope)
	if e.Narrowed {
		where = narrowed
	}
	if e.model.Network.Program() != nil {
		where = "at every whole input in this domain" + map[string]string{
			model.ScopeLine: ", against the line that joins the table's rows",
			model.ScopeGrid: ", against the map interpolated bilinearly",
		}[c.Scope]
		if c.Scope == model.ScopeRows {
			where = "at the table's rows, each at its nearest whole input, and nowhere else"
		}
	}
	if c.Norm != 0 {
		weighted := strings.TrimSuffix(", weighted by "+c.Weight, ", weighted by ")
		where = fmt.Sprintf("in the %v-norm on this domain%s, and not at each point", c.Norm, weighted)
	}
	lines := []string{fmt.Sprintf("Proven: error <= %s %s, rounding included.", words.AtMost(c.Bound, 4), where)}
	if c.Relative > 0 || len(slices.Compact(slices.Clone(c.Tolerance))) > 1 {
		limits := make([]string, len(c.Tolerance))
		for i, tolerance := range c.Tolerance {
			if limits[i] = words.Exact(tolerance); c.Relative > 0 {
				limits[i] = strings.TrimPrefix(limits[i]+" + "+words.Exact(c.Relative)+"*|f|", "0 + ")
			}
		}
		lines = append(lines, "Likewise for each output f in turn: error <= "+strings.Join(limits, ", ")+".")
	}
	if c.Side != "" {
		lines = append(lines, "Likewise, each output stays at or "+c.Side+" its formula.")
	}
	for _, promise := range c.Promises(c.ShapeRounding, e.model.Network.Program() != nil) {
		held := map[bool]string{true: "within the held ranges "}[e.Narrowed]
		lines = append(lines, "Likewise, "+held+"each output "+promise+".")
	}
	return lines
}
