package figure

import (
	"fmt"
	"math"
	"slices"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
)

// target is the formulas of a report, which may be none, and where they apply.
type target struct {
	texts      []string
	formulas   []*formula.Formula
	conditions []*formula.Formula
	whole      bool // the inputs are whole, so that < leaves out the edge
	box        window
}

func targetOf(report *slant.Report, inputs, outputs int) (*target, error) {
	t := &target{whole: report.Integers != nil}
	var names []string
	for _, r := range report.Domain {
		side, err := sideOf(r)
		if err != nil {
			return nil, err
		}
		t.box, names = append(t.box, side), append(names, r.Name)
	}
	if report.Scope == claim.OnBits || len(report.Formulas) == 0 {
		return t, nil
	}
	if len(report.Formulas) != outputs || len(names) != inputs {
		return nil, fmt.Errorf("the formulas and their ranges do not fit a network of %d inputs and %d outputs",
			inputs, outputs)
	}
	scope, err := formula.NewScope(names, report.Definitions...)
	if err != nil {
		return nil, err
	}
	for _, text := range report.Where {
		conditions, err := scope.Conditions(text)
		if err != nil {
			return nil, err
		}
		t.conditions = append(t.conditions, conditions...)
	}
	for _, text := range report.Formulas {
		f, err := scope.Target(text, t.conditions)
		if err != nil {
			return nil, err
		}
		t.texts, t.formulas = append(t.texts, text), append(t.formulas, f)
	}
	return t, nil
}

// Sample tabulates one formula at rows of shares of its ranges, but for the rows where it has no finite value.
func Sample(printed slant.Target, shares []float64) (*slant.Table, error) {
	domain := printed.Domain
	report := slant.Report{Definitions: printed.Definitions, Formulas: printed.Formulas, Domain: domain}
	t, err := targetOf(&report, len(domain), 1)
	data := &slant.Table{TargetNames: []string{"out"}}
	if err != nil || len(domain) == 0 {
		return data, err
	}
	for _, side := range domain {
		data.InputNames = append(data.InputNames, side.Name)
	}
	rows, values := make([]float64, len(shares)), make([]float64, len(shares)/len(domain))
	for i, share := range shares {
		rows[i] = t.box[i%len(domain)].along(share)
	}
	t.formulas[0].Plain().Rows(values, rows)
	careful := t.formulas[0].Evaluator(taylor.NewSpace(0, 2))
	for i, y := range values {
		row := rows[i*len(domain):][:len(domain)]
		if math.IsNaN(y) {
			y = nearest(careful, row, 0)
		}
		if math.Abs(y) <= math.MaxFloat64 {
			data.Inputs, data.Targets = append(data.Inputs, row...), append(data.Targets, y)
		}
	}
	return data, nil
}

// excluded marks the rows of some number of inputs that break a condition.
func (t *target) excluded(rows []float64, inputs int) []bool {
	out := make([]bool, len(rows)/inputs)
	for _, condition := range t.conditions {
		values := make([]float64, len(out))
		condition.Plain().Rows(values, rows)
		strict := t.whole && condition.AsTyped().Strict
		for i, v := range values {
			out[i] = out[i] || !(v <= 0) || strict && v == 0
		}
	}
	return out
}

// comparison is one output of a network and its formula, at some rows. All is NaN where a condition is broken.
type comparison struct {
	network []float64
	wanted  []float64 // nil without a formula
	errors  []float64
	allowed []float64 // nil without a band, and NaN outside the claim's box
}

// compare evaluates each output that is drawn.
func (s *subject) compare(rows []float64) (outputs []comparison) {
	inputs := s.net.Inputs()
	if s.Integers != nil { // it is compared where its claim is: at the nearest whole inputs
		rows = slices.Clone(rows)
		s.net.Round(rows)
	}
	excluded := s.excluded(rows, inputs)
	for output, values := range s.eval(rows) {
		c := comparison{network: values}
		if s.formulas != nil {
			c.wanted, c.errors = make([]float64, len(values)), make([]float64, len(values))
			s.formulas[output].Plain().Rows(c.wanted, rows)
		}
		if s.formulas != nil && s.hasBand(claim.OnDomain) {
			c.allowed = make([]float64, len(values))
		}
		var careful *formula.Evaluator
		for i := range c.wanted {
			row := rows[i*inputs : (i+1)*inputs]
			if excluded[i] {
				c.network[i], c.wanted[i] = math.NaN(), math.NaN()
			}
			// Plain arithmetic fails at a removable 0/0, and its own rounding must not seem to break a bound.
			claimed := !excluded[i] && s.box.contains(row)
			if claimed && (math.IsNaN(c.wanted[i]) ||
				c.allowed != nil && math.Abs(values[i]-c.wanted[i]) > s.allowed(output, c.wanted[i])) {
				if careful == nil {
					careful = s.formulas[output].Evaluator(taylor.NewSpace(0, 2))
				}
				c.wanted[i] = nearest(careful, row, values[i])
			}
			if c.errors[i] = c.network[i] - c.wanted[i]; c.allowed != nil && claimed {
				c.allowed[i] = s.allowed(output, c.wanted[i])
			} else if c.allowed != nil {
				c.allowed[i] = math.NaN()
			}
		}
		outputs = append(outputs, c)
	}
	return outputs
}

// nearest is the value nearest to a guess that interval arithmetic leaves possible for a formula at a row.
func nearest(f *formula.Evaluator, row []float64, guess float64) float64 {
	box := make([]interval.Interval, len(row))
	for i, x := range row {
		box[i] = interval.Point(x)
	}
	possible := f.Enclose(box...)
	if !(possible.Width() <= math.MaxFloat64) {
		return math.NaN()
	}
	return min(max(guess, possible.Lo), possible.Hi)
}

// largest is the greatest size among some values, NaNs apart.
func largest(values []float64) (most float64) {
	for _, v := range values {
		if math.Abs(v) > most {
			most = math.Abs(v)
		}
	}
	return most
}

// least is the lowest of some values, NaNs apart.
func least(values []float64) float64 {
	lowest := math.Inf(1)
	for _, v := range values {
		if v < lowest {
			lowest = v
		}
	}
	return lowest
}

// evenOut divides the errors by a relative band that varies too much to be seen, or by any if always.
// It returns what they then are.
func (s *subject) evenOut(c *comparison, output int, always bool) (label string) {
	const mostVariation = 30
	if s.Relative == 0 || c.allowed == nil || !always && largest(c.allowed) <= mostVariation*least(c.allowed) {
		return "error"
	}
	width, label := 1.0, "error ÷ bound"
	if s.tolerance(output) == 0 {
		width, label = s.Relative, "relative error"
	}
	for i := range c.errors {
		c.errors[i] = c.errors[i] / s.allowed(output, c.wanted[i]) * width
		c.allowed[i] = 0*c.allowed[i] + width
	}
	return label
}
