package deep

import (
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/prove/prover"
)

func (s *step) gain(values []interval.Interval, off [2]float64, argument int) float64 {
	var spans [2]interval.Interval
	for i, form := range s.Arguments {
		spans[i] = prover.RangeOf(form, values).Add(interval.Around(0, off[i]))
	}
	return prover.Gain(s.blueprint, s.line, spans, argument)
}

// sensitivities returns how much of an allowance a unit of error in each step can take.
func (p *Planner) sensitivities(allowed []float64) []float64 {
	worst := make([]float64, len(p.steps))
	for _, values := range p.values {
		weights := make([]float64, len(values))
		for i, output := range p.graph.Outputs {
			for _, term := range output.Terms {
				weights[term.Value] = max(weights[term.Value], term.Factor.Mag()/allowed[i])
			}
		}
		for k := len(p.steps) - 1; k >= 0; k-- {
			weight := weights[p.graph.Inputs+k]
			worst[k] = max(worst[k], weight)
			for i, argument := range p.steps[k].Arguments {
				passed := weight * p.steps[k].gain(values, [2]float64{}, i)
				for _, term := range argument.Terms {
					weights[term.Value] += passed * term.Factor.Mag()
				}
			}
		}
	}
	return worst
}

// forward carries the errors to the outputs as the prover will, gives each part room
// for its arguments' errors, and returns the worst share of an allowance that is used.
func (p *Planner) forward(allowed []float64, stray float64) (ratio float64, err error) {
	errors := make([][]float64, len(p.values))
	for cell := range errors {
		errors[cell] = make([]float64, len(p.values[cell]))
	}
	for k := range p.steps {
		s, slack := &p.steps[k], []float64{0, 0}
		offs := make([][2]float64, len(errors))
		for i, argument := range s.Arguments {
			for cell := range errors {
				offs[cell][i] = prover.ErrorOf(argument, errors[cell])
				slack[i] = max(slack[i], 1.02*offs[cell][i])
			}
			if terms := argument.Terms; len(terms) > 0 && terms[len(terms)-1].Value >= p.graph.Inputs {
				slack[i] += stray * s.ranges[i].Mag()
			}
		}
		if s.setSlack(slack) != nil {
			return 0, &Stuck{Of: s.Of}
		}
		for cell, values := range p.values {
			total := s.error
			for i := range s.Arguments {
				total += interval.MulUp(offs[cell][i], s.gain(values, offs[cell], i))
			}
			errors[cell][p.graph.Inputs+k] = total
		}
	}
	for cell := range errors {
		for i, output := range p.graph.Outputs {
			ratio = max(ratio, prover.ErrorOf(output, errors[cell])/allowed[i])
		}
	}
	return ratio, nil
}

// choice is a design for a step: a sawtooth of so many layers, or else a line.
type choice struct {
	layers       int
	units, error float64
}

// choose returns the design of least units + price·error.
func (s *step) choose(price float64) choice {
	const (
		maxLayers = 28  // 4^-28 is below the roundoff of float64
		carried   = 0.5 // units a layer, on average, that carry values past a sawtooth
	)
	best := choice{units: math.Inf(1)}
	if s.toothError > 0 {
		width := float64(2*len(s.Arguments)) + carried
		if s.binaries {
			width = float64(len(s.Arguments))
		}
		layers := int(min(max(math.Ceil(math.Log2(0.75*price*s.toothError/width)/2), 1), maxLayers))
		best = choice{layers, width * float64(layers), math.Ldexp(s.toothError, -2*layers)}
	}
	if s.lineError > 0 {
		pieces := max(math.Round(math.Cbrt(2*price*s.lineError)), 1)
		line := choice{0, pieces, s.lineError / pieces / pieces}
		if s.binaries {
			line.units--
		}
		if line.units+price*line.error < best.units+price*best.error {
			best = line
		}
	} else if s.toothError == 0 {
		best = choice{error: s.error}
	}
	return best
}

// share finds the designs of fewest units whose errors, times their sensitivities, stay within a budget:
// at the optimum a unit buys the same fall of the outputs' error wherever it is spent.
func share(steps []step, sensitivities []float64, budget float64) []choice {
	at := func(price float64) (choices []choice, spent float64) {
		for k := range steps {
			choices = append(choices, steps[k].choose(min(price*sensitivities[k], 1e300)))
			spent += sensitivities[k] * choices[k].error
		}
		return choices, spent
	}
	cheap, dear := 1e-6/budget, 1e9/budget
	for dear > 1.001*cheap {
		middle := math.Sqrt(cheap) * math.Sqrt(dear)
		if _, spent := at(middle); spent > budget {
			cheap = middle
		} else {
			dear = middle
		}
	}
	choices, spent := at(dear)
	smaller, _ := at(cheap)
	inLines := 0.0
	for k := range choices { // equal steps change design at the same price, and some of them can
		if extra := sensitivities[k] * (smaller[k].error - choices[k].error); spent+extra <= budget {
			choices[k], spent = smaller[k], spent+extra
		}
		if choices[k].layers == 0 && steps[k].lineError > 0 {
			inLines += sensitivities[k] * choices[k].error
		}
	}
	for k := range choices { // the lines take what is left
		if choices[k].layers == 0 && steps[k].lineError > 0 && inLines > 0 {
			choices[k].error *= 1 + min(max(budget-spent, 0)/inLines, 1e6)
		}
	}
	return choices
}
