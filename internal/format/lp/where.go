package lp

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model"
)

// ErrNonlinear is the refusal of a condition.
var ErrNonlinear = errors.New("is not linear, and an LP file cannot hold it")

// addConditions adds a row for each linear condition of a claim. It refuses any other, unless that may be dropped.
func (p *program) addConditions(claim *model.Claim) error {
	if claim == nil {
		return nil
	}
	conditions, dropped, err := p.SortConditions(&claim.Spec)
	if err != nil {
		return err
	}
	for i, condition := range conditions {
		r, bounded := p.conditionRow(label("where", i+1), condition)
		if !bounded {
			return fmt.Errorf("the condition %s: %w", condition, errOverflow)
		}
		if len(r.entries) > 0 {
			p.addScaled(r)
			p.coupled = true
			p.note("The row %s is the condition %s.", r.name, condition)
		} else if r.side < 0 {
			return fmt.Errorf("no point of these ranges meets the condition %s", condition)
		}
	}
	p.told = append(p.told, dropped...)
	return nil
}

// SortConditions returns the conditions that a file can hold, and a warning for each of the others.
// Without DropWhere, it refuses those.
func (o Options) SortConditions(spec *model.Spec) (held []*formula.Formula, warnings []string, err error) {
	if spec.Where == nil {
		return nil, nil, nil
	}
	scope, err := formula.NewScope(spec.Names(), spec.Definitions...)
	if err != nil {
		return nil, nil, fmt.Errorf("the claim's definition: %w", err)
	}
	for _, text := range spec.Where {
		conditions, err := scope.Conditions(text)
		if err != nil {
			return nil, nil, fmt.Errorf("the claim's condition: %w", err)
		}
		for _, condition := range conditions {
			switch {
			case linearize(condition.Steps()) != nil:
				held = append(held, condition)
			case !o.DropWhere:
				return nil, nil, fault.Errorf("the condition %s %w, so a solver would go where nothing is proven. "+
					"Use linear conditions, or add %s and enforce this one yourself",
					condition, ErrNonlinear, option.DropWhere)
			default:
				warnings = append(warnings,
					fmt.Sprintf("the LP file does not enforce %s, and the bound holds only where you do", condition))
			}
		}
	}
	return held, warnings, nil
}

// conditionRow rounds the side outward by whatever the rounded factors miss, so that no point of the set is cut off.
func (p *program) conditionRow(name string, condition *formula.Formula) (r row, bounded bool) {
	factors := linearize(condition.Steps())
	excess, point := condition.Evaluator(taylor.NewSpace(0, 2)), make([]interval.Interval, p.inputs)
	atZero := excess.Enclose(point...)
	sum := linear{constant: interval.Point(atZero.Lo)}
	for _, input := range slices.Sorted(maps.Keys(factors)) {
		_, power := math.Frexp(p.columns[input].span.Mag())
		point[input] = interval.Point(math.Ldexp(1, power)) // past the input's range, and exact in products
		if !(math.Abs(factors[input])*point[input].Hi <= math.MaxFloat64) {
			return r, false
		}
		missed := excess.Enclose(point...).Sub(atZero).Sub(point[input].Scale(factors[input]))
		sum.miss(1, missed.Mag())
		point[input] = interval.Interval{}
		if factors[input] != 0 {
			p.addInput(&sum, input, factors[input])
		}
	}
	r = row{name, sum.entries, "<=", interval.AddUp(-sum.constant.Lo, sum.deviation)}
	r.side = -p.below(-r.side, p.largest(r.entries))
	return r, math.Abs(r.side) <= math.MaxFloat64
}

// linearize gives a formula's factor for each input that it reads, in float64. It gives none unless the formula is linear.
func linearize(steps []formula.Step) map[int]float64 {
	// A step that is linear in its varying operands passes its own factor on to them.
	factors, inputs := make([]float64, len(steps)), map[int]float64{}
	factors[len(steps)-1] = 1
	for i, step := range slices.Backward(steps) {
		factor, of := factors[i], step.Operands
		constant := func(k int) bool { return steps[of[k]].Op == "constant" }
		switch {
		case step.Op == "input":
			inputs[step.Input] += factor
		case factor == 0 || step.Op == "constant":
		case step.Op == "neg":
			factors[of[0]] -= factor
		case step.Op == "add":
			factors[of[0]] += factor
			factors[of[1]] += factor
		case step.Op == "sub":
			factors[of[0]] += factor
			factors[of[1]] -= factor
		case step.Op == "mul" && constant(0):
			factors[of[1]] += float64(factor * steps[of[0]].Value)
		case step.Op == "mul" && constant(1):
			factors[of[0]] += float64(factor * steps[of[1]].Value)
		case step.Op == "div" && constant(1):
			factors[of[0]] += factor / steps[of[1]].Value
		default:
			return nil
		}
	}
	return inputs
}
