package fixedpoint

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// probes returns some points of the box, many of them on its faces.
func (j *Job) probes() (points [][]int64) {
	const count = 2000
	for _, p := range j.pins {
		points = append(points, p.at)
	}
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // a fixed sample
	for k := range count {
		at := make([]int64, len(j.Inputs))
		for i, side := range j.Inputs {
			anywhere := side.Low + random.Int64N(side.High-side.Low+1)
			choices := [4]int64{side.Low, side.High, min(max(0, side.Low), side.High), anywhere}
			if at[i] = anywhere; k < count/8 {
				at[i] = choices[random.IntN(len(choices))]
			}
		}
		points = append(points, at)
	}
	return points
}

// ruleOut looks at a sample for a point at which no whole output will do.
func (j *Job) ruleOut() error {
	for _, at := range j.probes() {
		for output := range j.plain {
			low, high := j.Exactly(output, at)
			if low, high = j.shaped(output, at, low, high, true); low > high {
				return j.obstacle(output, at)
			}
		}
	}
	return nil
}

// obstacle words a point at which no whole output will do. It is impossible only if the prover refutes the nearest ones.
func (j *Job) obstacle(output int, at []int64) error {
	t, step, within := j.judge.Tolerances[output], &j.judge.OutputSteps[output], j.Problem.Within(output)
	f, kind := j.judge.Value(output, at).Mid(), fault.Unknown
	if j.Problem.RulesOut(output, at) {
		kind = fault.Impossible
	}
	name := "the formula"
	if spec := j.Problem.Spec(); spec.OfTable() {
		name = "the table"
	} else if len(j.plain) > 1 {
		name = words.Shorten(spec.Formulas[output])
	}
	place := j.place(at)
	if span := j.judge.Value(output, at); kind == fault.Unknown && span.Width() > max(t.Absolute, 0x1p-20*span.Mag()) {
		return kind.Errorf("float64 cannot tell what %s is at %s, as at a jump: it may be from %s to %s",
			name, place, words.About(span.Lo, 9), words.About(span.Hi, 9)).
			Tryf("writing it in whole inputs, with a step of 1").Tryf("leaving the point out with %s", option.Where)
	}
	value := fault.Textf("%s is %s at %s", name, words.About(f, 9), place)
	finest, coarsest := j.stepsThatDo(output)
	low, high := j.tolerated(output, at, true)
	switch whole, _ := j.Exactly(output, at); {
	case low > math.MaxInt32 || high < math.MinInt32:
		err := kind.Errorf("%s, which is out of the range of a 32-bit output in steps of %s", value, step.Text)
		if finest <= coarsest {
			return j.tryStep(err, finest, coarsest).Tryf("a narrower range")
		}
		return err.Tryf("%s with a tolerance of at least that", option.OutputStep.Set(roundStep(finest, 2*finest))).
			Tryf("a narrower range")
	case isEmpty(low, high):
		err := kind.Errorf("%s, and no multiple of the output step, %s, is proven to be within the tolerance of that",
			value, step.Text)
		if finest <= coarsest {
			err = j.tryStep(err, finest, coarsest)
		}
		if t.Side != prover.Either {
			return err.Tryf("a tolerance above the step, as one side needs")
		}
		return err.Tryf("a tolerance above half the step")
	case high < float64(within.Low) || low > float64(within.High) || whole > float64(within.High):
		return kind.Errorf("%s, and no whole output within the tolerance of that lies in the range of %s", value, option.Within).
			Tryf("a wider range for %s", option.Within).Tryf("a smaller domain")
	}
	return fault.Unknown.Errorf("%s, which a monotone output cannot follow on its way through the points given", value).
		Tryf("leaving out %s", option.Monotone)
}

func (j *Job) place(at []int64) string { return j.Problem.Place(j.judge.Floats(at)...) }

// noModel is the end of a search that met no obstacle.
func (j *Job) noModel(text string) *fault.Error {
	err := fault.Unknown.Errorf("%s", text).Tryf("a larger tolerance").Tryf("a smaller %s", option.OutputStep)
	if !j.Wide {
		return err.Tryf("%s", option.Precision.Set("int64"))
	}
	return err
}

// stepsThatDo estimates the least output step at which the values fit 32 bits, and the most that suits the tolerance.
func (j *Job) stepsThatDo(output int) (finest, coarsest float64) {
	t := j.judge.Tolerances[output]
	coarsest = math.Inf(1)
	for _, at := range j.probes() {
		if may, _ := j.judge.Meets(at); may {
			if f := math.Abs(j.judge.Value(output, at).Mid()); f > 0 || t.Absolute > 0 {
				finest, coarsest = max(finest, 1.01*f/math.MaxInt32), min(coarsest, t.Absolute+t.Relative*f)
			}
		}
	}
	if t.Side != prover.Either {
		coarsest /= 2
	}
	return finest, coarsest
}

// tryStep advises a step, and wide products too where the tolerance asks for more than 22 bits.
func (j *Job) tryStep(err *fault.Error, finest, coarsest float64) *fault.Error {
	step := option.OutputStep.Set(roundStep(finest, coarsest))
	if !j.Wide && coarsest < 0x1p9*finest && j.judge.Tolerances[0].Relative == 0 {
		return err.Tryf("%s with %s", step, option.Precision.Set("int64"))
	}
	return err.Tryf("%s", step)
}

// roundStep words a step between two others, and well below the upper if it can, since that makes for fewer pieces.
func roundStep(finest, coarsest float64) string {
	power := int(math.Floor(math.Log10(coarsest/2) + 1e-9))
	if ten := math.Pow10(power); ten >= finest {
		return words.Exact(ten)
	}
	if two := math.Ilogb(coarsest); math.Ldexp(1, two) >= finest {
		return "2^" + strconv.Itoa(two)
	}
	return words.AtLeast(finest, 3)
}

// turnsBack looks for two points between which a monotone output cannot keep the tolerance.
func (j *Job) turnsBack(output int) error {
	if j.sign == 0 {
		return nil
	}
	side := j.Inputs[0]
	points := [][]int64{{side.High}}
	for x := side.Low; x < side.High; x += 1 + (side.High-side.Low)/quickToList {
		points = append(points, []int64{x})
	}
	slices.SortFunc(points, func(a, b []int64) int { return int(j.sign) * slices.Compare(a, b) })
	var pair [][]float64
	peak, floor, deepest := points[0], math.Inf(-1), 0.0
	for _, at := range points {
		low, high := j.Allowed(output, at)
		if isEmpty(low, high) { // for another reason
			continue
		}
		if math.Ceil(low) > floor {
			peak, floor = at, math.Ceil(low)
		}
		if floor-high > deepest {
			pair, deepest = [][]float64{j.judge.Floats(peak), j.judge.Floats(at)}, floor-high
		}
	}
	if pair == nil {
		return nil
	}
	if err := j.Problem.RuleOut(output, pair); err != nil {
		return err
	}
	return fault.Unknown.Errorf("the formula turns back between %s and %s, by more than whole outputs within "+
		"the tolerance can hide", j.Problem.Place(pair[0]...), j.Problem.Place(pair[1]...)).
		Tryf("a smaller %s", option.OutputStep).Tryf("leaving out %s", option.Monotone)
}
