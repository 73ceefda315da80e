package lp

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/taylor"
)

// addConditions adds a row for each linear condition of a claim, and names the others in the header.
func (p *program) addConditions(claim *model.Claim) error {
	if claim == nil {
		return nil
	}
	var names []string
	for _, side := range claim.Domain {
		names = append(names, side.Name)
	}
	count := 0
	for _, text := range claim.Where {
		conditions, err := formula.ParseConditions(text, names...)
		if err != nil {
			return fmt.Errorf("the claim's condition: %w", err)
		}
		for _, condition := range conditions {
			count++
			if r, linear := p.conditionRow(label("where", count), condition); linear {
				p.addScaled(r)
				p.note("The row %s is the condition %s.", r.name, condition)
			} else {
				p.note("Warning: the bound holds only where %s. That is not linear in the inputs, and is NOT enforced here.", condition)
			}
		}
	}
	return nil
}

// conditionRow rounds the side outward by whatever the rounded factors miss, so that no point of the set is cut off.
func (p *program) conditionRow(name string, condition *formula.Formula) (r row, linear bool) {
	factors := linearize(condition.Steps())
	excess, point := condition.Evaluator(taylor.NewSpace(0, 2)), make([]interval.Interval, p.inputs)
	atZero := excess.Enclose(point...)
	r = row{name: name, relation: "<=", side: -atZero.Lo}
	for _, input := range slices.Sorted(maps.Keys(factors)) {
		_, power := math.Frexp(p.columns[input].span.Mag())
		point[input] = interval.Point(math.Ldexp(1, power)) // past the input's range, and exact in products
		if !(math.Abs(factors[input])*point[input].Hi <= math.MaxFloat64) {
			return r, false
		}
		missed := excess.Enclose(point...).Sub(atZero).Sub(point[input].Scale(factors[input]))
		r.side, point[input] = interval.AddUp(r.side, missed.Mag()), interval.Interval{}
		if factors[input] != 0 {
			r.entries = append(r.entries, entry{input, factors[input]})
		}
	}
	return r, len(r.entries) > 0 && math.Abs(r.side) <= math.MaxFloat64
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
