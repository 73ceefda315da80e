package lattice

import (
	"math/big"
	"strconv"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// Problem is some targets, at the whole inputs of a box that meet every condition.
type Problem struct {
	Box                     Box
	InputSteps, OutputSteps []integer.Step
	Targets                 []Target
	Where                   []formula.Comparison
	Tolerances              []prover.Tolerance // one for each output
}

// Judge weighs outputs at single points. Use one per goroutine.
type Judge struct {
	*Problem
	targets, where []Surface
	box            []interval.Interval
}

// Judge returns one.
func (p *Problem) Judge() *Judge { return p.judgeIn(taylor.NewSpace(1, taylor.Order)) }

func (p *Problem) judgeIn(space *taylor.Space) *Judge {
	j := &Judge{Problem: p, box: make([]interval.Interval, len(p.Box))}
	for _, target := range p.Targets {
		j.targets = append(j.targets, target(space))
	}
	for _, condition := range p.Where {
		j.where = append(j.where, OfFormula(condition.Formula)(space))
	}
	return j
}

// around encloses a point. It is valid until the next call.
func (j *Judge) around(at []int64) []interval.Interval {
	for i, x := range at {
		j.box[i] = j.InputSteps[i].Scale(float64(x))
	}
	return j.box
}

func (p *Problem) exactly(at []int64) []formula.Real {
	point := make([]formula.Real, len(at))
	for i, x := range at {
		point[i] = p.InputSteps[i].Times(x)
	}
	return point
}

// Floats gives about what a point stands for.
func (p *Problem) Floats(at []int64) []float64 {
	point := make([]float64, len(at))
	for i, x := range at {
		point[i] = p.InputSteps[i].Float(x)
	}
	return point
}

// Meets reports whether a point may meet the conditions, and whether it surely does.
func (j *Judge) Meets(at []int64) (may, surely bool) {
	surely = true
	for i, condition := range j.where {
		fails := func(x float64) bool { return x > 0 || x == 0 && j.Where[i].Strict }
		value := condition.Enclose(j.around(at)...)
		if fails(value.Lo) != fails(value.Hi) {
			value = condition.At(j.exactly(at)).Interval
		}
		if fails(value.Lo) {
			return false, false
		}
		surely = surely && value.Hi <= 0 && !fails(value.Hi)
	}
	return true, surely
}

// negligible is the share of an output step that an enclosure may be wide, before a better one is sought.
const negligible = 0x1p-20

// Value encloses a target at a point.
func (j *Judge) Value(output int, at []int64) interval.Interval {
	if value := j.targets[output].Enclose(j.around(at)...); value.Width() <= negligible*j.OutputSteps[output].Lo {
		return value
	}
	return j.targets[output].At(j.exactly(at)).Interval
}

// Admits reports whether an output of 32 bits is proven to keep the tolerance at a point, and encloses its error there
// and the target.
func (j *Judge) Admits(output int, at []int64, y int64) (admitted bool, miss, f interval.Interval) {
	tolerance, step := j.Tolerances[output], &j.OutputSteps[output]
	f = j.Value(output, at)
	if miss = step.Scale(float64(y)).Sub(f); admits(tolerance, miss, f) {
		return true, miss, f
	}
	// Rationals settle a tie, which whole numbers make common.
	value, given := j.targets[output].At(j.exactly(at)), step.Times(y)
	if f = value.Interval; value.Exact == nil || given.Exact == nil {
		miss = given.Sub(f)
		return admits(tolerance, miss, f), miss, f
	}
	exact := new(big.Rat).Sub(given.Exact, value.Exact)
	miss = interval.FromRat(exact)
	typed, _ := new(big.Rat).SetString(strconv.FormatFloat(tolerance.Absolute, 'e', -1, 64))
	ties := exact.Sign()*int(tolerance.Side) >= 0 && miss.Mag() <= tolerance.Absolute && exact.Abs(exact).Cmp(typed) <= 0
	return ties || admits(tolerance, miss, f), miss, f
}

// admits reports whether every error in an enclosure is allowed, where the target lies in f.
func admits(t prover.Tolerance, miss, f interval.Interval) bool {
	if !t.Given() {
		return miss.Bounded() && (t.Side != prover.Above || miss.Lo >= 0) && (t.Side != prover.Below || miss.Hi <= 0)
	}
	return miss.Bounded() && miss.Hi <= t.Allowed(1, f.Abs()).Lo && -miss.Lo <= t.Allowed(-1, f.Abs()).Lo
}

// refutes reports whether none is.
func refutes(t prover.Tolerance, miss, f interval.Interval) bool {
	return t.Given() && (miss.Lo > t.Allowed(1, f.Abs()).Hi || -miss.Hi > t.Allowed(-1, f.Abs()).Hi)
}

// Refutes reports whether an output is proven to break the tolerance at a point.
func (j *Judge) Refutes(output int, at []int64, y int64) bool {
	admitted, miss, f := j.Admits(output, at, y)
	return !admitted && refutes(j.Tolerances[output], miss, f)
}
