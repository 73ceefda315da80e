package formula

import (
	"math"

	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/taylor"
)

// EncloseAs encloses on a box the continuous function that the formula is at
// a point: each floor and each condition is held at what it is there.
func (e *Evaluator) EncloseAs(point, box []interval.Interval) interval.Interval {
	e.Enclose(point...)
	there := append([]interval.Interval(nil), e.spans...)
	for i := range e.tape {
		switch in := &e.tape[i]; {
		case in.op == opInput:
			e.spans[i] = box[in.a]
		case in.selects():
			e.spans[i] = in.enclose(there[in.a], e.spans[in.b], e.spans[in.c])
		case in.op != opConstant && in.op != opFloor:
			e.spans[i] = in.enclose(e.spans[in.a], e.spans[in.b], e.spans[in.c])
		}
	}
	return e.spans[len(e.tape)-1]
}

// SwitchesOnce reports whether all the floors and conditions that may change on a box do so together, and once.
func (e *Evaluator) SwitchesOnce(box ...interval.Interval) bool {
	e.Enclose(box...)
	type crossing struct {
		tested int     // whatever its sign
		level  float64 // likewise
	}
	switches := map[crossing]bool{}
	for _, in := range e.tape {
		if in.op <= opInput {
			continue
		}
		argument := e.spans[in.a]
		if in.op == opFloor && interval.Floor(argument).Width() > 1 {
			return false
		}
		if in.op == opFloor && !interval.Floor(argument).IsPoint() || in.selects() && in.chooses(operand{Interval: argument}) == doubtful {
			if e.tape[in.a].op == opNeg {
				in.a = e.tape[in.a].a
			}
			at := crossing{tested: in.a}
			if in.op == opFloor {
				at.level = math.Abs(math.Floor(argument.Hi))
			}
			switches[at] = true
		}
	}
	return len(switches) == 1
}

// byCases narrows the last model where a floor or a condition goes two ways on the box, by following each to the end.
// Otherwise the two would be mixed, and a triangle wave such as abs(x - floor(x + 0.5)) would seem to jump.
func (e *Evaluator) byCases() {
	last := len(e.tape) - 1
	for place := range last {
		cases, split := e.cases(place)
		if !split {
			continue
		}
		if e.kept == nil {
			e.kept = []taylor.Model{e.space.New(), e.space.New()}
		}
		result, mixed, first := &e.models[last], &e.kept[0], &e.kept[1]
		e.space.Copy(mixed, result)
		for i, value := range cases {
			e.space.Copy(&e.models[place], value)
			if e.expandFrom(place + 1); i == 0 {
				e.space.Copy(first, result)
			}
		}
		if e.space.Either(result, first, result, first.Range.Hull(result.Range)); !(result.Rem < mixed.Rem) {
			e.space.Copy(result, mixed)
		}
		return
	}
}

// cases returns two models, one of which holds at each point, for an instruction that goes two ways.
func (e *Evaluator) cases(place int) (cases [2]*taylor.Model, split bool) {
	in := &e.tape[place]
	if in.selects() {
		return [2]*taylor.Model{&e.models[in.b], &e.models[in.c]}, in.chooses(operand{Interval: e.models[in.a].Range}) == doubtful
	}
	if in.op != opFloor {
		return cases, false
	}
	span := interval.Floor(e.models[in.a].Range)
	if span.Width() != 1 {
		return cases, false
	}
	for i, value := range []float64{span.Lo, span.Hi} {
		cases[i] = &taylor.Model{C: []float64{value}, Range: interval.Point(value)}
	}
	return cases, true
}
