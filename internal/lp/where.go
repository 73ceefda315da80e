package lp

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model"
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
			r := row{name: label("where", count), relation: "<="}
			if r.entries, r.side = linearize(condition.Steps()); len(r.entries) > 0 {
				p.addScaled(r)
				p.note("The row %s is the condition %s.", r.name, condition)
			} else {
				p.note("Warning: the bound holds only where %s. That is not linear in the inputs, and is NOT enforced here.", condition)
			}
		}
	}
	return nil
}

// linearize writes a formula as entries less a side, in float64. It has no entries unless it is linear.
func linearize(steps []formula.Step) (entries []entry, side float64) {
	// A step that is linear in its varying operands passes its own factor on to them.
	factors, inputs := make([]float64, len(steps)), map[int]float64{}
	factors[len(steps)-1] = 1
	for i, step := range slices.Backward(steps) {
		factor, of := factors[i], step.Operands
		constant := func(k int) bool { return steps[of[k]].Op == "constant" }
		switch {
		case factor == 0:
		case step.Op == "constant":
			side -= float64(factor * step.Value)
		case step.Op == "input":
			inputs[step.Input] += factor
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
			return nil, 0
		}
	}
	size := math.Abs(side)
	for _, input := range slices.Sorted(maps.Keys(inputs)) {
		if size += math.Abs(inputs[input]); inputs[input] != 0 {
			entries = append(entries, entry{input, inputs[input]})
		}
	}
	if size <= math.MaxFloat64 {
		return entries, side
	}
	return nil, 0
}
