package certificate

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// statement is what a certificate is to prove.
type statement struct {
	spec    prove.Spec
	sides   []side
	outputs []output
	waived  bool // Slant's own proof left out rounding

	// One of these three is the network.
	chain   *network.Chain
	program *integer.Program
	knots   []*formula.Formula

	whole []integer.Range // the inputs of a program that lie in the box, which need not be the one it was built for

	shaped bool // the claim has a shape, which is left out
}

// side is the range of an input.
type side struct {
	low, high   string   // constant formulas
	first, last *big.Rat // fractions that hold them between
}

type output struct {
	target    *formula.Formula
	tolerance float64
	rounding  float64   // bounds what rounding moves it by, anywhere in the box
	worst     []float64 // where its error was seen to be greatest; may be nil
	room      bool      // the bound in the reals leaves room for that
}

func state(ctx context.Context, m *model.Model, found *prove.Finding, limits prove.Options) (s *statement, err error) {
	if found.Proof.Verdict() == "" {
		return nil, errors.New("a fault in Slant: nothing is proven")
	}
	s = &statement{spec: found.Spec, waived: found.Proof.Claim() == nil, program: m.Network.Program()}
	if !s.waived {
		s.spec = found.Proof.Claim().Spec
	}
	s.shaped, s.spec.Shape = s.spec.HasShape(), model.Shape{}
	if err := s.checkKind(); err != nil {
		return nil, err
	}
	for _, step := range []func(*model.Model) error{s.readNetwork, s.readSides, s.readTargets} {
		if err := step(m); err != nil {
			return nil, err
		}
	}
	for i := range s.outputs {
		s.outputs[i].worst = found.Results[min(i, len(found.Results)-1)].Worst.At
	}
	switch {
	case s.program != nil:
		s.whole, err = prove.WholeBox(s.spec.Domain, s.program)
	case s.chain != nil && !s.waived:
		s.findRoom(ctx, m, limits)
	}
	return s, err
}

func (s *statement) checkKind() error {
	switch spec := &s.spec; {
	case spec.Scope != model.ScopeDomain && spec.Scope != model.ScopeLine:
		return errors.New("a certificate is about formulas, or about the line through a table of one input")
	case spec.Norm != 0:
		return errors.New("a certificate is about the worst error, and this bound is in another norm")
	case len(spec.Where) > 0:
		return fault.Errorf("a certificate is about a whole box, and this bound has conditions (%s)", option.Where)
	case !spec.HasTolerance():
		return fault.Errorf("with rounding waived, a certificate needs %s", option.Tolerance)
	}
	return nil
}

func (s *statement) readNetwork(m *model.Model) (err error) {
	switch {
	case s.program != nil:
		return nil
	case m.Knots != nil:
		s.knots, err = joined(m.Knots, m.Network.Outputs())
		return err
	}
	if s.chain, err = m.ChainFor("a certificate"); err != nil {
		return err
	}
	weights := 0
	for _, layer := range s.chain.Layers {
		weights += len(layer.Weights)
	}
	switch units := s.chain.Units(); {
	case s.isPiecewise() && units > maxPieces:
		return fmt.Errorf("the network has %d units, and the limit is %d", units, maxPieces)
	case !s.isPiecewise() && weights > maxWeights:
		return fmt.Errorf("the network has %d weights, and the limit is %d", weights, maxWeights)
	}
	return nil
}

func (s *statement) readSides(*model.Model) error {
	for _, r := range s.spec.Domain {
		whole, err := prove.ReadRange(r)
		if err != nil {
			return err
		}
		one := side{r.Low, r.High, exactly(r.Proven[0]), exactly(r.Proven[1])}
		if r.Proven[0] > whole.Outer.Lo && !s.spec.OfTable() { // an end that the proof rounded inward stays so
			one.low = one.first.String()
		}
		if r.Proven[1] < whole.Outer.Hi && !s.spec.OfTable() {
			one.high = one.last.String()
		}
		if low, _ := formula.RealConstant(one.low); low.Exact != nil {
			one.first = low.Exact
		}
		if high, _ := formula.RealConstant(one.high); high.Exact != nil {
			one.last = high.Exact
		}
		s.sides = append(s.sides, one)
	}
	return nil
}

func (s *statement) box() (box []interval.Interval) {
	for _, r := range s.spec.Domain {
		box = append(box, interval.Interval{Lo: r.Proven[0], Hi: r.Proven[1]})
	}
	return box
}

func (s *statement) readTargets(m *model.Model) (err error) {
	var targets []*formula.Formula
	if s.spec.OfTable() {
		targets, err = joined(s.spec.Rows, m.Network.Outputs())
	} else {
		targets, err = s.readFormulas()
	}
	for i, target := range targets {
		s.outputs = append(s.outputs, output{target: target, tolerance: s.spec.Tolerance[min(i, len(s.spec.Tolerance)-1)]})
	}
	return err
}

func (s *statement) readFormulas() (targets []*formula.Formula, err error) {
	scope, err := formula.NewScope(s.spec.Names(), s.spec.Definitions...)
	if err != nil {
		return nil, err
	}
	for _, text := range s.spec.Formulas {
		target, err := scope.Target(text, nil)
		if err != nil {
			return nil, err
		}
		if limits := target.Limits(s.box()...); limits != nil {
			return nil, fmt.Errorf("%s stands for its limit where it has no value, and a checker takes no limits",
				words.Shorten(limits[0]))
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// joined returns the line in x through each output of a table's rows, held beyond its ends.
func joined(rows []float64, outputs int) (lines []*formula.Formula, err error) {
	for output := range outputs {
		table := prover.JoinRows(rows, 1+outputs, output)
		if len(table.X) > maxRows {
			return nil, fmt.Errorf("the table has %d rows, and the limit is %d", len(table.X), maxRows)
		}
		if i := slices.IndexFunc(table.Targets, func(y interval.Interval) bool { return !y.IsPoint() }); i >= 0 {
			return nil, fmt.Errorf("the table has several values at %s, so no one line joins its rows", words.Exact(table.X[i]))
		}
		number := func(x float64) string { return "(" + words.Exact(x) + ")" }
		ramps := []string{number(table.Targets[0].Lo)}
		for i := 1; i < len(table.X); i++ {
			ramps = append(ramps, fmt.Sprintf("(%s - %s)*clamp((x - %s)/(%s - %[3]s), 0, 1)",
				number(table.Targets[i].Lo), number(table.Targets[i-1].Lo), number(table.X[i-1]), number(table.X[i])))
		}
		line, err := formula.Parse(strings.Join(ramps, " + "), "x")
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// exactly is the value of a float64.
func exactly(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// decimal is the shortest decimal that reads as a float64: what its user wrote.
func decimal(x float64) *big.Rat {
	r, _ := new(big.Rat).SetString(words.Exact(x))
	return r
}
