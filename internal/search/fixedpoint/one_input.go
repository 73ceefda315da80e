package fixedpoint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/integer"
)

// lane is one output of one input.
type lane struct {
	*Job
	output int
	curve  *Curve
	held   bool           // the curve is clamped to the range of the outputs, and so need not keep to it
	marks  []int64        // rising
	failed map[int64]bool // the points at which plain floats may have misled
	empty  []int64        // a point without a whole output, if one was met
}

// oneInput fits a curve to each output, and mends them where the prover finds fault.
func oneInput(ctx context.Context, job *Job) error {
	const mostRounds = 24
	lanes := make([]*lane, len(job.plain))
	for output := range lanes {
		if err := job.turnsBack(output); err != nil {
			return err
		}
		l := &lane{Job: job, output: output, marks: job.landmarks(output), failed: map[int64]bool{}}
		l.curve, lanes[output] = FitCurve(ctx, l.tube(false, 0)), l
		if l.empty == nil && job.Problem.Within(output) != integer.Int32() {
			const clamping = 16
			if free := FitCurve(ctx, l.tube(true, 0)); free != nil && (l.curve == nil || free.price+clamping < l.curve.price) {
				l.curve, l.held = free, true
			}
		}
	}
	for round := 1; round <= mostRounds; round++ {
		if i := slices.IndexFunc(lanes, func(l *lane) bool { return l.curve == nil }); i >= 0 {
			return lanes[i].explain()
		}
		if proven, counterexample := job.Try(program(job, lanes)); proven || counterexample == nil {
			slices.MaxFunc(lanes, func(a, b *lane) int { return byPrice(a.curve, b.curve) }).weighWide(ctx)
			return nil
		}
		for output, points := range job.failures {
			l := lanes[output]
			for _, at := range points {
				l.marks, l.failed[at[0]] = append(l.marks, at[0]), true
			}
			if slices.Sort(l.marks); len(points) > 0 {
				l.curve = l.curve.again(ctx, l.tube(l.held, round))
			}
		}
	}
	return nil
}

// weighWide notes it if products of 64 bits would save most of a large curve.
func (l *lane) weighWide(ctx context.Context) {
	const large = 1024
	if l.Wide || min(l.price, l.curve.price) < large {
		return
	}
	t := l.tube(l.held, 0)
	t.Wide, t.Hasty = true, true
	if wide := FitCurve(ctx, t); wide != nil && wide.price < l.curve.price/2 {
		l.notes = append(l.notes, fault.Textf("%s would take under half the bytes, and runs on the same processors",
			option.Precision.Set("int64")))
	}
}

func (l *lane) tube(held bool, round int) Tube {
	at := make([]int64, 1)
	t := Tube{Range: l.Inputs[0].Range, Marks: l.marks, Sign: l.sign, Wide: l.Wide, caution: 0.002 * float64(round)}
	t.At = func(x int64) (low, high float64) {
		const trustedRounds = 2
		at[0] = x
		low, high = l.tolerated(l.output, at, round > 0 && l.failed[x] || round > trustedRounds && t.High-t.Low < mostListed)
		if low, high = l.shaped(l.output, at, low, high, !held); !isEmpty(low, high) {
			return low, high
		}
		low, high = l.tolerated(l.output, at, true)
		if low, high = l.shaped(l.output, at, low, high, !held); isEmpty(low, high) && l.empty == nil {
			l.empty = []int64{x}
		}
		return low, high
	}
	return t
}

func program(job *Job, lanes []*lane) *integer.Program {
	b := NewBuilder(job.Inputs...)
	var values []integer.Value
	var forms []string
	for _, l := range lanes {
		y, within := l.curve.Emit(b, b.Load(0)), job.Problem.Within(l.output)
		if l.held && within.Low > integer.Int32().Low {
			y = b.With(integer.Max, y, within.Low)
		}
		if l.held && within.High < integer.Int32().High {
			y = b.With(integer.Min, y, within.High)
		}
		values, forms = append(values, y), append(forms, l.curve.String())
	}
	return b.Program(strings.Join(forms, "; "), job.Outputs(values...)...)
}

// landmarks returns the points to pass through and, in a range that is only sampled, points at each spike and jump.
func (j *Job) landmarks(output int) (marks []int64) {
	const mostCells = 1 << 14
	for _, p := range j.pins {
		marks = append(marks, p.at[0])
	}
	whole, step := j.Inputs[0].Range, &j.judge.InputSteps[0]
	target, tolerance := j.judge.Targets[output](taylor.NewSpace(1, taylor.Order)), j.judge.Tolerances[output]
	cells := []integer.Range{whole}
	for i := 0; i < min(len(cells), mostCells) && whole.High-whole.Low >= mostListed; i++ {
		cell := cells[i]
		model, middle := target.Expand(step.Over(cell)), (cell.Low+cell.High)>>1
		if cell.Low < cell.High && !(model.Rem <= (tolerance.Absolute+tolerance.Relative*model.Range.Mig())/8) {
			marks = append(marks, middle, middle+1)
			cells = append(cells, integer.Range{Low: cell.Low, High: middle}, integer.Range{Low: middle + 1, High: cell.High})
		}
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}

// explain says why there is no curve.
func (l *lane) explain() error {
	if l.empty != nil {
		return l.obstacle(l.output, l.empty)
	}
	return l.noModel(fmt.Sprintf("no integer model of at most %d MB was found within the tolerance", mostBytes>>20))
}
