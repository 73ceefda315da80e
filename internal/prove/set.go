package prove

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/property"
	"github.com/slant-nn/slant/internal/prove/safety"
)

// set is the points of a box that meet some conditions, as the region in which just they meet a case.
type set struct {
	safety.Region
	scope *formula.Scope
	given []formula.Comparison // hold on all of it
}

var errManyComparisons = fmt.Errorf("multiplied out, there are more comparisons than the limit of %d", formula.MaxComparisons)

// readSet reads the domain and conditions of a Spec. They may name the outputs too, if there are assertions.
func (b *Behaviour) readSet(m *model.Model, spec Spec, assertions []string) (_ *set, err error) {
	if b.Spec, err = orOwnDomain(spec, m); err != nil {
		return nil, err
	}
	b.Inputs, b.Outputs = b.Spec.Names(), words.Numbered("out", m.Network.Outputs())
	s := &set{Region: safety.Region{Cases: [][]safety.Condition{nil}}}
	for _, r := range b.Spec.Domain {
		side, err := ReadRange(r)
		if err != nil {
			return nil, fault.Errorf("%w", err).In(option.Domain)
		}
		s.Box = append(s.Box, property.Side(side))
	}
	if s.scope, err = b.scope(m, assertions); err != nil {
		return nil, err
	}
	for _, text := range b.Spec.Where {
		ways, err := s.scope.Ways(text, false, s.given)
		if err == nil {
			s.Cases, err = s.with(ways)
		}
		if err != nil {
			return nil, fault.Errorf("in the condition, %w", err).In(option.Where)
		}
		if len(ways) == 1 {
			s.given = append(s.given, ways[0]...)
		}
	}
	return s, nil
}

// scope names the inputs and, for assertions, the outputs: by number, and as the model does where that is no clash.
func (b *Behaviour) scope(m *model.Model, assertions []string) (*formula.Scope, error) {
	names, aliases, texts := b.Inputs, []string(nil), slices.Concat(assertions, b.Spec.Where, b.Spec.Definitions)
	if err := b.respectNames(m, texts); err != nil {
		return nil, err
	}
	if len(assertions) > 0 {
		if i := slices.IndexFunc(b.Outputs, func(name string) bool { return slices.Contains(names, name) }); i >= 0 {
			return nil, fault.Errorf("%s names an output, so give the input another name", b.Outputs[i]).In(option.Domain)
		}
		names = slices.Concat(b.Inputs, b.Outputs)
		for i := 0; i < len(m.Outputs) && len(m.Outputs) == len(b.Outputs); i++ {
			if !slices.Contains(names, m.Outputs[i]) {
				aliases = append(aliases, m.Outputs[i]+" = "+b.Outputs[i])
			}
		}
	}
	if _, err := formula.NewScope(names); err != nil {
		return nil, fault.Errorf("%w", err).In(option.Domain)
	}
	aliases = formula.Needed(aliases, texts)
	scope, err := formula.NewScope(names, slices.Concat(aliases, b.Spec.Definitions)...)
	if err != nil {
		scope, err = formula.NewScope(names, b.Spec.Definitions...)
	}
	if err != nil {
		return nil, fault.Errorf("in a definition, %w", err).In(option.Formulas)
	}
	return scope, nil
}

// respectNames keeps a name of the model's own from being read as another output, or as a constant.
func (b *Behaviour) respectNames(m *model.Model, texts []string) error {
	for i := 0; i < len(m.Outputs) && len(m.Outputs) == len(b.Outputs); i++ {
		if m.Outputs[i] != b.Outputs[i] && slices.Contains(b.Outputs, m.Outputs[i]) { // as with out0 and out1
			b.Outputs = slices.Clone(m.Outputs)
		}
	}
	given := slices.Concat(b.Inputs, b.Outputs)
	for _, constant := range []string{"e", "pi"} {
		place := slices.Index(m.Inputs, constant)
		if i := slices.Index(m.Outputs, constant); i >= 0 && len(m.Outputs) == len(b.Outputs) {
			place = len(b.Inputs) + i
		}
		if place >= 0 && formula.Needed([]string{constant + " = 0"}, texts) != nil {
			return fmt.Errorf("%s is a constant in formulas, so write %s for what the model calls %[1]s", constant, given[place])
		}
	}
	return nil
}

// orOwnDomain gives each input that has no range the one of the model's claim, or of the table that it learned.
// Ranges that are named as the model's inputs go to those, and any others go in order.
func orOwnDomain(spec Spec, m *model.Model) (Spec, error) {
	spec = Spec{Scope: model.ScopeDomain, Domain: spec.Domain, Where: spec.Where, Definitions: spec.Definitions}
	inputs, own, names := m.Network.Inputs(), m.Span(), m.Inputs
	if m.Claim != nil && m.Claim.Scope != model.ScopeBits {
		own, names = m.Claim.Domain, m.Claim.Names()
	}
	if len(names) != inputs {
		names = words.Numbered("x", inputs)
	}
	domain, placed := make([]model.Range, inputs), 0
	for _, r := range spec.Domain {
		if i := slices.Index(names, r.Name); i >= 0 && domain[i].Name == "" {
			domain[i], placed = r, placed+1
		}
	}
	switch given := len(spec.Domain); {
	case given == inputs && (placed < inputs || len(m.Inputs) == 0 && m.Claim == nil):
		return spec, nil
	case placed < given || placed < inputs && len(own) != inputs:
		err := fault.Errorf("the model has %s, so it needs a range (%s) for each: it has %d",
			words.Count(inputs, "input"), option.Domain, given)
		if len(own) == inputs {
			err = err.Advisef("to change only some, name them as it does: %s", words.Shorten(strings.Join(names, ", ")))
		}
		return spec, err
	}
	for i := range domain {
		if domain[i].Name == "" {
			domain[i] = own[i]
			if _, err := formula.NewScope(names[i : i+1]); err != nil { // a table's column may have any name
				domain[i].Name = fmt.Sprint("x", i+1)
			} else {
				domain[i].Name = names[i]
			}
		}
	}
	if spec.Domain = domain; m.Claim != nil && placed == 0 {
		spec.Definitions = slices.Concat(formula.Needed(m.Claim.Definitions, m.Claim.Where), spec.Definitions)
		spec.Where = slices.Concat(m.Claim.Where, spec.Where)
	}
	return spec, nil
}

// breaking returns the cases of the points of the set at which an assertion is false.
func (s *set) breaking(assertion string) ([][]safety.Condition, error) {
	ways, err := s.scope.Ways(assertion, true, s.given)
	if err != nil {
		return nil, err
	}
	return s.with(ways)
}

// with returns the cases of the points of the set that also meet all comparisons of some way.
func (s *set) with(ways [][]formula.Comparison) (cases [][]safety.Condition, err error) {
	size := 0
	for _, way := range ways {
		own, within := s.Cases, true
		for i := 0; i < len(way) && within; i++ {
			own, within = formula.Both(own, s.casesOf(way[i]))
		}
		for _, all := range own {
			size += len(all)
		}
		if cases = append(cases, own...); !within || size > formula.MaxComparisons {
			return nil, errManyComparisons
		}
	}
	return cases, nil
}

// casesOf writes a comparison as linear constraints if it can, since the fastest prover takes only those.
func (s *set) casesOf(c formula.Comparison) (cases [][]safety.Condition) {
	pieces, inputs := c.Pieces(), len(s.Box)
	if pieces == nil {
		return [][]safety.Condition{{{Constraint: property.Constraint{Strict: c.Strict}, Formula: c.Formula}}}
	}
	for _, forms := range pieces {
		all := make([]safety.Condition, len(forms))
		for i, form := range forms {
			all[i].Constraint = safety.ConstraintOf(form, inputs)
			all[i].Strict = c.Strict
		}
		cases = append(cases, all)
	}
	return cases
}
