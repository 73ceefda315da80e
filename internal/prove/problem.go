// Package prove turns a [Spec] and a network into a [Proof], which nothing else can make.
// Its provers are in the packages below it, and know nothing of how a network was found.
package prove

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// Spec is the one statement of a problem. It is declared with the model, whose claim holds one.
type Spec = model.Spec

// Problem is a Spec that has been read, and proven to be defined on its domain.
type Problem struct {
	spec       Spec           // as a claim will have it
	geometry   prover.Problem // a table has only its Box, and a map its Grid too
	tolerances []prover.Tolerance
	shape      Shape
	notes      []fault.Text
	waived     bool           // the network's rounding is left out
	integers   bool           // it is that of a Lattice
	scope      *formula.Scope // while it is being read
	sharing    *sharing       // nil without an executor
}

// Spec returns the problem as it was parsed, with a tolerance for each output or for none.
func (p *Problem) Spec() Spec { return p.spec.Clone() }

// Geometry returns a copy of the formulas and the set, for a search to study.
func (p *Problem) Geometry() *prover.Problem {
	g := p.geometry
	g.Formulas, g.Box, g.Where = slices.Clone(g.Formulas), slices.Clone(g.Box), slices.Clone(g.Where)
	return &g
}

// Tolerances returns one for each output. Where none was asked for, each has only the side.
func (p *Problem) Tolerances() []prover.Tolerance { return slices.Clone(p.tolerances) }

// Read reads a problem of formulas.
func Read(ctx context.Context, spec Spec) (*Problem, error) {
	p := &Problem{spec: spec.Clone()}
	p.spec.Scope = model.ScopeDomain
	steps := []func() error{
		p.readDomain, p.readFormulas, func() error { return p.readTolerances(len(p.spec.Formulas)) },
		p.readNorm, func() error { return p.define(ctx) }, p.readShape,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// ReadTable reads a problem of whole, finite rows. Of the domain it takes only the names.
func ReadTable(spec Spec, targets int) (*Problem, error) {
	p := &Problem{spec: spec.Clone()}
	if len(spec.Rows) == 0 {
		return nil, fault.Errorf("the model's claim is about a table whose rows this file does not hold").
			Advisef("verify the .json file")
	}
	for i, side := range spec.Domain {
		span := interval.Point(spec.Rows[i])
		for row := range slices.Chunk(spec.Rows, len(spec.Domain)+targets) {
			span = span.Hull(interval.Point(row[i]))
		}
		p.spec.Domain[i] = model.Between(side.Name, span.Lo, span.Hi)
		p.geometry.Box = append(p.geometry.Box, prover.Domain{Outer: span, Inner: span})
	}
	err := p.readTolerances(targets)
	if err == nil && spec.Scope == model.ScopeGrid {
		err = p.readGrid(targets)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Problem) readGrid(targets int) (err error) {
	if inputs := len(p.spec.Domain); inputs != 2 || targets != 1 {
		return fmt.Errorf("a map has two inputs and one target, not %d and %d", inputs, targets)
	}
	p.geometry.Grid, err = prover.NewGrid(p.spec.Rows)
	return err
}

func (p *Problem) readTolerances(outputs int) error {
	s := &p.spec
	side, known := map[string]prover.Side{"": prover.Either, "above": prover.Above, "below": prover.Below}[s.Side]
	if !known {
		return fault.Errorf("unknown side %q: use above or below", s.Side).In(option.Side)
	}
	if p.tolerances = slices.Repeat([]prover.Tolerance{{Side: side}}, outputs); !s.HasTolerance() {
		return nil
	}
	if len(s.Tolerance) <= 1 {
		s.Tolerance = slices.Repeat(append(s.Tolerance, 0)[:1], outputs)
	}
	if len(s.Tolerance) != outputs {
		return fault.Errorf("there are %d tolerances for %s: give one, or one for each, with a point in decimals",
			len(s.Tolerance), words.Count(outputs, "output")).In(option.Tolerance)
	}
	if !(s.Relative >= 0 && s.Relative < 1) {
		return fault.Errorf("the relative tolerance is %v, and must be at least 0 and below 1", s.Relative).
			In(option.Relative)
	}
	for i, absolute := range s.Tolerance {
		p.tolerances[i].Absolute, p.tolerances[i].Relative = absolute, s.Relative
		if !(absolute >= 0 && absolute <= math.MaxFloat64/16) || !p.tolerances[i].Given() {
			return fault.Errorf("the tolerance is %v, and must be a finite number above 0", absolute).In(option.Tolerance)
		}
	}
	return nil
}

func (p *Problem) readDomain() error {
	switch inputs := len(p.spec.Domain); {
	case inputs == 0:
		return fault.Errorf("each input needs a range, such as %s", option.Domain.Set("x=0:1"))
	case inputs > prover.MaxInputs:
		return fault.Errorf("there are %d inputs, and the limit is %d", inputs, prover.MaxInputs).In(option.Domain)
	}
	if _, err := formula.Parse("0", p.spec.Names()...); err != nil {
		return fault.Errorf("%w", err).In(option.Domain)
	}
	for _, r := range p.spec.Domain {
		side, err := ReadRange(r)
		if err != nil {
			return fault.Errorf("%w", err).In(option.Domain)
		}
		p.geometry.Box = append(p.geometry.Box, side)
	}
	if !slices.ContainsFunc(p.geometry.Box, func(side prover.Domain) bool { return !side.Held() }) {
		return fault.Errorf("every input is held at one value, so the domain has no width: " +
			"give one a range, or use eval for a single point").In(option.Domain)
	}
	return nil
}

// ReadRange encloses the ends of a range.
func ReadRange(r model.Range) (prover.Domain, error) {
	var ends [2]interval.Interval
	for i, text := range []string{r.Low, r.High} {
		var err error
		if ends[i], err = formula.Constant(text); err != nil {
			return prover.Domain{}, fmt.Errorf("the %s end of %s: %w", [2]string{"low", "high"}[i], r.Name, err)
		}
	}
	domain := prover.Between(ends[0], ends[1])
	switch {
	case ends[0].Lo > ends[1].Hi:
		return domain, fmt.Errorf("the range of %s runs backwards, from %s down to %s: write %[1]s=%[3]s:%[2]s",
			r.Name, r.Low, r.High)
	case max(ends[0].Width(), ends[1].Width()) > 0x1p-40*domain.Outer.Mag():
		return domain, fmt.Errorf("the ends of %s lose their digits when worked out in float64: give them as numbers",
			r.Name)
	case ends[0] == ends[1]:
		nearest, err := strconv.ParseFloat(r.Low, 64)
		if err != nil || !ends[0].Contains(nearest) {
			nearest = ends[0].Mid()
		}
		return prover.HeldAt(ends[0], nearest), nil
	case domain.Inner.Lo >= domain.Inner.Hi:
		return domain, fmt.Errorf("the range of %s, from %s to %s, has no width in float64: "+
			"widen it, or give the same value twice to hold the input there", r.Name, r.Low, r.High)
	}
	return domain, nil
}

// Printed returns a problem with its definitions and outputs sorted out of its texts, one to a string, as parsed.
func Printed(spec Spec) (Spec, error) {
	if _, err := formula.NewScope(spec.Names()); err != nil {
		return spec, fault.Errorf("%w", err).In(option.Domain)
	}
	scope, err := formula.NewScope(spec.Names(), spec.Definitions...)
	if err != nil {
		return spec, fault.Errorf("in a definition, %w", err).In(option.Formulas)
	}
	if len(spec.Formulas) == 0 {
		return spec, fault.Errorf("there is no formula").In(option.Formulas)
	}
	for i, text := range spec.Formulas {
		err := scope.Read(text)
		if err != nil && len(spec.Formulas) > 1 {
			err = fmt.Errorf("formula %d, %w", i+1, err)
		}
		if err != nil {
			return spec, fault.Errorf("%w", err).In(option.Formulas)
		}
	}
	outputs, err := scope.Outputs()
	if err != nil {
		return spec, fault.Errorf("%w", err).In(option.Formulas)
	}
	spec.Definitions, spec.Formulas = scope.Definitions(), outputs
	return spec, nil
}

// readConditions returns a printed problem's scope, and functions that are at most 0 just where its conditions hold.
func readConditions(spec *Spec) (scope *formula.Scope, all []*formula.Formula, err error) {
	if scope, err = formula.NewScope(spec.Names(), spec.Definitions...); err != nil {
		return nil, nil, fault.Errorf("in a definition, %w", err).In(option.Formulas)
	}
	for _, text := range spec.Where {
		conditions, err := scope.Conditions(text)
		if err != nil {
			return nil, nil, fault.Errorf("in the condition, %w", err).In(option.Where)
		}
		all = append(all, conditions...)
	}
	return scope, all, nil
}

// readFormulas reads the printed forms, since those are what a claim saves.
func (p *Problem) readFormulas() (err error) {
	s, g := &p.spec, &p.geometry
	if *s, err = Printed(*s); err != nil {
		return err
	}
	if p.scope, g.Where, err = readConditions(s); err != nil {
		return err
	}
	s.Where = nil
	for _, condition := range g.Where {
		s.Where = append(s.Where, condition.String())
	}
	for _, text := range s.Formulas {
		f, err := p.scope.Target(text, g.Where)
		if err != nil {
			return fault.Errorf("%w", err).In(option.Formulas)
		}
		g.Formulas = append(g.Formulas, f)
	}
	return nil
}

// readFormula returns the formula that its own printed form gives.
func (p *Problem) readFormula(text string) (*formula.Formula, error) {
	f, err := p.scope.Target(text, nil)
	if err != nil {
		return nil, err
	}
	return p.scope.Target(f.String(), p.geometry.Where)
}

func (p *Problem) readNorm() (err error) {
	const maxNorm = 1000 // powers beyond this leave float64, and say what the max norm says
	s, g := &p.spec, &p.geometry
	if math.IsInf(s.Norm, 1) {
		s.Norm = 0
	}
	switch g.Norm = s.Norm; {
	case s.Norm == 0 && s.Weight != "":
		return fault.Errorf("a weight needs a norm other than max, such as %s", option.Norm.Set("2"))
	case s.Norm != 0 && !(s.Norm >= 1 && s.Norm <= maxNorm):
		return fault.Errorf("the norm is %v, and must be max or a number from 1 to %d", s.Norm, maxNorm).In(option.Norm)
	case s.Norm != 0 && (s.Relative > 0 || s.Side != ""):
		return fault.Errorf("a relative or one-sided tolerance holds point by point, so it needs the max norm").
			In(option.Norm)
	case s.Weight == "":
		return nil
	}
	if g.Weight, err = p.readFormula(s.Weight); err != nil {
		return fault.Errorf("in the weight, %w", err).In(option.Weight)
	}
	s.Weight = g.Weight.String()
	return nil
}

// define proves the formulas defined, and notes what that took.
func (p *Problem) define(ctx context.Context) error {
	defined, err := prover.DefineProblem(ctx, p.geometry)
	if err == nil && defined.Weight != nil {
		err = prover.CheckWeight(ctx, defined)
	}
	if err != nil {
		return &undefined{p.explainUndefined(err), p.Spec()}
	}
	for i, side := range defined.Box {
		r := &p.spec.Domain[i]
		if r.Proven = [2]float64{side.Outer.Lo, side.Outer.Hi}; side != p.geometry.Box[i] {
			p.notes = append(p.notes, fault.Textf(
				"the range of %s was rounded inward, to %s:%s, since the formula is undefined just outside",
				r.Name, words.Exact(side.Outer.Lo), words.Exact(side.Outer.Hi)))
		}
	}
	p.geometry = *defined
	for _, f := range append(slices.Clone(defined.Formulas), defined.Weight) {
		if f == nil {
			continue
		}
		for _, quotient := range f.Limits(defined.Outer()...) {
			p.notes = append(p.notes, fault.Textf("where %s has no value, its limit was taken", words.Shorten(quotient)))
		}
	}
	return nil
}

// Meets returns a test, safe for concurrent use, of whether a row meets a problem's conditions.
func Meets(spec *Spec) func(row []float64) bool {
	_, where, err := readConditions(spec)
	var exclusive sync.Mutex
	meets := (&prover.Problem{Where: where}).Sampler()
	return func(row []float64) bool {
		exclusive.Lock()
		defer exclusive.Unlock()
		return err == nil && meets(row, nil)
	}
}
