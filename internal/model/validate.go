package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// Validate checks the network, and that the names and the claim fit it.
// It does not read the formulas, and says nothing of whether the claim is true.
func (m *Model) Validate() error {
	if m.Network == nil {
		return errors.New("the model has no network")
	}
	if err := m.Network.Validate(); err != nil {
		return err
	}
	if err := m.validateArchitecture(); err != nil {
		return err
	}
	if err := errors.Join(m.validateNames(), m.validateSpan()); err != nil {
		return err
	}
	if p, n := m.Picture, m.Network.Inputs(); p != nil && (p.Channels != 1 && p.Channels != 3 || !p.Has(n)) {
		return fmt.Errorf("the picture has %d channels of %d×%d pixels, and needs 1 or 3 that make %d inputs",
			p.Channels, p.Width, p.Height, n)
	}
	if m.Picture != nil && !m.takes(*m.Picture) {
		return fmt.Errorf("the picture is %v, which the first layer does not take", m.Picture)
	}
	if m.Picture != nil && len(m.Classes) == 0 {
		return errors.New("a model of pictures needs classes")
	}
	if m.Claim == nil {
		return nil
	}
	if _, err := m.GraphFor("a claim"); err != nil && m.Network.Program() == nil {
		return err
	}
	if err := errors.Join(m.validateScope(), m.validateDomain(), m.Claim.validateFigures(m.Network.Outputs())); err != nil {
		return fmt.Errorf("the claim: %w", err)
	}
	return nil
}

func (m *Model) validateNames() error {
	inputs, outputs := m.Network.Inputs(), m.Network.Outputs()
	namesLabel := len(m.Classes) > 0 && len(m.Outputs) == 1
	switch {
	case len(m.Inputs) > 0 && len(m.Inputs) != inputs:
		return fmt.Errorf("there are %d input names for %d inputs", len(m.Inputs), inputs)
	case len(m.Outputs) > 0 && len(m.Outputs) != outputs && !namesLabel:
		return fmt.Errorf("there are %d output names for %d outputs", len(m.Outputs), outputs)
	case len(m.Classes) > 0 && len(m.Classes) != max(outputs, 2):
		return fmt.Errorf("there are %d classes for %d outputs", len(m.Classes), outputs)
	}
	_, _, err := Columns(m.Inputs, m.Categories)
	return errors.Join(err, distinct("input", m.Inputs), distinct("class", m.Classes), isText(m.Inputs, m.Outputs, m.Classes))
}

func (m *Model) validateSpan() error {
	if len(m.Least) != len(m.Greatest) || len(m.Least) > 0 && len(m.Least) != m.Network.Inputs() {
		return fmt.Errorf("there are %d least and %d greatest values for %d inputs",
			len(m.Least), len(m.Greatest), m.Network.Inputs())
	}
	for i, least := range m.Least {
		if notFinite(least) || notFinite(m.Greatest[i]) || least > m.Greatest[i] {
			return fmt.Errorf("the span of input %d, from %v to %v, is empty or unbounded", i+1, least, m.Greatest[i])
		}
	}
	return nil
}

func (m *Model) validateScope() error {
	c, inputs, outputs := m.Claim, m.Network.Inputs(), m.Network.Outputs()
	switch {
	case c.Scope != ScopeDomain && len(c.Definitions) > 0:
		return errors.New("only the scope domain takes definitions")
	case c.Scope != ScopeDomain && c.HasShape():
		return errors.New("only the scope domain takes through, within or monotone")
	case c.Scope == ScopeBits:
		return m.validateBits()
	case len(c.Cubes) > 0 || c.Unlisted != "":
		return errors.New("only the scope bits takes cubes")
	case c.Scope != ScopeDomain && !c.OfTable():
		return fmt.Errorf("unknown scope %q: use %s, %s, %s, %s or %s",
			c.Scope, ScopeDomain, ScopeLine, ScopeRows, ScopeGrid, ScopeBits)
	case c.Scope == ScopeDomain && len(c.Formulas) != outputs:
		return fmt.Errorf("there are %d formulas for %d outputs", len(c.Formulas), outputs)
	case c.Scope == ScopeDomain && len(c.Rows) > 0:
		return errors.New("the scope domain takes formulas, not rows")
	case c.Scope != ScopeDomain && len(c.Formulas) > 0:
		return fmt.Errorf("the scope %s takes rows, not formulas", c.Scope)
	case c.Scope != ScopeDomain && (len(c.Where) > 0 || c.Norm != 0 || c.Weight != ""):
		return fmt.Errorf("the scope %s takes no where, norm or weight", c.Scope)
	case c.Scope == ScopeLine && inputs != 1:
		return fmt.Errorf("the scope line needs one input, and there are %d", inputs)
	case c.Scope == ScopeGrid && (inputs != 2 || outputs != 1):
		return fmt.Errorf("the scope grid needs two inputs and one output, and there are %d and %d", inputs, outputs)
	case len(c.Rows)%(inputs+outputs) != 0:
		return fmt.Errorf("%d numbers do not make rows of %d", len(c.Rows), inputs+outputs)
	}
	if i := slices.IndexFunc(c.Rows, notFinite); i >= 0 {
		return fmt.Errorf("row %d holds %v", i/(inputs+outputs)+1, c.Rows[i])
	}
	return isText(c.Definitions, c.Formulas, c.Where, c.Through, c.Within, []string{c.Weight, c.Monotone})
}

// validateBits leaves the expressions and the cubes to the proof, which reads them.
func (m *Model) validateBits() error {
	c := m.Claim
	switch expressions := len(c.Formulas) > 0; {
	case len(m.Inputs) == 0 || len(m.Outputs) == 0 || len(m.Classes) > 0:
		return errors.New("the scope bits needs names for the inputs and the outputs, and no classes")
	case len(c.Rows)+len(c.Where) > 0 || c.Norm != 0 || c.Weight != "" || c.Side != "",
		c.Relative != 0 || c.Bound != 0 || c.Rounding != 0:
		return errors.New("the scope bits is exact, so it takes no rows, where, norm, weight, side, relative error or bound")
	case c.Pieces != 0 || c.PiecesLowerBound != 0 || c.Parts != nil:
		return errors.New("the scope bits takes no pieces or parts")
	case expressions && (len(c.Cubes) > 0 || c.Unlisted != ""):
		return errors.New("the scope bits takes formulas or cubes, not both")
	case expressions && len(c.Formulas) != len(m.Outputs):
		return fmt.Errorf("there are %d formulas for %d outputs", len(c.Formulas), len(m.Outputs))
	case !expressions && c.Unlisted != UnlistedZero && c.Unlisted != UnlistedFree:
		return fmt.Errorf("the scope bits needs formulas, or cubes with unlisted set to %q or %q", UnlistedZero, UnlistedFree)
	}
	for i, r := range c.Domain {
		if r.Low != "0" || r.High != "1" || r.Proven != [2]float64{0, 1} {
			return fmt.Errorf("range %d is not from 0 to 1, as the scope bits needs", i+1)
		}
	}
	return isText(c.Formulas, c.Cubes)
}

func (m *Model) validateDomain() error {
	if len(m.Claim.Domain) != m.Network.Inputs() {
		return fmt.Errorf("the domain has %d ranges for %d inputs", len(m.Claim.Domain), m.Network.Inputs())
	}
	var names, ends []string
	for i, r := range m.Claim.Domain {
		if len(m.Inputs) > 0 && r.Name != m.Inputs[i] {
			return fmt.Errorf("range %d is of %q, but input %d is %q", i+1, r.Name, i+1, m.Inputs[i])
		}
		if notFinite(r.Proven[0]) || notFinite(r.Proven[1]) || r.Proven[0] > r.Proven[1] {
			return fmt.Errorf("range %d, from %v to %v, is empty or unbounded", i+1, r.Proven[0], r.Proven[1])
		}
		if r.Name != "" {
			names = append(names, r.Name)
		}
		ends = append(ends, r.Low, r.High)
	}
	return errors.Join(distinct("range", names), isText(names, ends))
}

func (c *Claim) validateFigures(outputs int) error {
	switch {
	case len(c.Tolerance) != outputs:
		return fmt.Errorf("there are %d tolerances for %d outputs", len(c.Tolerance), outputs)
	case c.Side != "" && c.Side != "above" && c.Side != "below":
		return fmt.Errorf("unknown side %q: use above or below", c.Side)
	case c.Evaluation != "" && c.Evaluation != ByLookup:
		return fmt.Errorf("unknown evaluation %q: use %s, or leave it out", c.Evaluation, ByLookup)
	case notFinite(c.Norm) || c.Norm != 0 && c.Norm < 1:
		return fmt.Errorf("the norm is %v, and must be at least 1, or absent for the max norm", c.Norm)
	case c.Weight != "" && c.Norm == 0:
		return errors.New("a weight needs a norm other than the max norm")
	}
	figures := []float64{c.Relative, c.Bound, c.Rounding, c.ShapeRounding, float64(c.Pieces), float64(c.PiecesLowerBound)}
	for _, x := range append(figures, c.Tolerance...) {
		if notFinite(x) || x < 0 {
			return fmt.Errorf("a tolerance, bound or count is %v, and must be finite and not negative", x)
		}
	}
	return nil
}

func notFinite(x float64) bool { return math.IsInf(x, 0) || math.IsNaN(x) }

func distinct(what string, names []string) error {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[name] {
			return fmt.Errorf("the %s name %q is used twice", what, name)
		}
		seen[name] = true
	}
	return nil
}

// isText refuses what a saved file could not give back.
func isText(lists ...[]string) error {
	for _, text := range slices.Concat(lists...) {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%q is not UTF-8 text", text)
		}
	}
	return nil
}
