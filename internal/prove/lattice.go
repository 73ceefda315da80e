package prove

import (
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/prove/lattice"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// Lattice is a Problem at its whole inputs.
type Lattice struct {
	*Problem
	whole   lattice.Problem
	through [][]int64
	within  []integer.Range // for each output

	// The rows that no target covers: all that are scattered, or those of a line that repeat a whole input.
	rows     []WholeRow
	repeated map[int64][]interval.Interval // the latter, by their input
}

// WholeRow is a whole input, and the span of each output's targets there.
type WholeRow struct {
	At      []int64
	Targets []interval.Interval
}

// OnLattice returns the problem at the multiples of a step for each input, with one for each output.
func (p *Problem) OnLattice(inputs, outputs []integer.Step) (*Lattice, error) {
	switch s := &p.spec; {
	case len(inputs) != len(s.Domain):
		return nil, wrongSteps(len(inputs), len(s.Domain), "input").In(option.InputStep)
	case len(outputs) != len(p.tolerances):
		return nil, wrongSteps(len(outputs), len(p.tolerances), "output").In(option.OutputStep)
	case len(inputs) > lattice.MaxInputs:
		return nil, fault.Errorf("there are %d inputs, and an integer model takes at most %d", len(inputs), lattice.MaxInputs)
	case s.Norm != 0:
		return nil, fault.Errorf("an integer model is proven in the max norm alone").In(option.Norm)
	}
	own := *p
	own.spec, own.integers = p.Spec(), true
	l := &Lattice{Problem: &own}
	l.whole = lattice.Problem{InputSteps: slices.Clone(inputs), OutputSteps: slices.Clone(outputs), Tolerances: p.Tolerances()}
	for _, step := range []func() error{l.readBox, l.readTargets, l.readIntegerShape} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func wrongSteps(steps, wanted int, noun string) *fault.Error {
	return fault.Errorf("there are %d steps for %s: give one, or one for each, with a point in decimals",
		steps, words.Count(wanted, noun))
}

// MeetsWhole is [Meets] for an integer model, at the whole inputs nearest a row.
func MeetsWhole(spec *Spec, steps []integer.Step) func(row []float64) bool {
	_, where, err := readConditions(spec)
	whole := lattice.Problem{Box: make(lattice.Box, len(steps)), InputSteps: steps}
	for _, condition := range where {
		whole.Where = append(whole.Where, condition.AsTyped())
	}
	var exclusive sync.Mutex
	judge, at := whole.Judge(), make([]int64, len(steps))
	return func(row []float64) bool {
		exclusive.Lock()
		defer exclusive.Unlock()
		for i, x := range row {
			at[i] = steps[i].Nearest(x)
		}
		may, _ := judge.Meets(at) // a proof covers every point that may
		return err == nil && may
	}
}

// Judge returns one for the problem, whose fields are not to be changed.
func (l *Lattice) Judge() *lattice.Judge { return l.whole.Judge() }

// Box returns the whole inputs.
func (l *Lattice) Box() []integer.Range { return slices.Clone(l.whole.Box) }

// Steps returns those of the inputs and the outputs.
func (l *Lattice) Steps() (inputs, outputs []integer.Step) {
	return slices.Clone(l.whole.InputSteps), slices.Clone(l.whole.OutputSteps)
}

// Through returns the points of the shape.
func (l *Lattice) Through() (points [][]int64) {
	for _, at := range l.through {
		points = append(points, slices.Clone(at))
	}
	return points
}

// Within returns the whole numbers that an output may be.
func (l *Lattice) Within(output int) integer.Range { return l.within[output] }

// Rows returns those of the scope rows, each at its nearest whole input.
func (l *Lattice) Rows() (rows []WholeRow) {
	for _, row := range l.rows {
		rows = append(rows, WholeRow{slices.Clone(row.At), slices.Clone(row.Targets)})
	}
	return rows
}

// RowsAt returns the span of an output's targets, at a whole input that a table repeats.
func (l *Lattice) RowsAt(output int, at []int64) (span interval.Interval, repeated bool) {
	if spans := l.repeated[at[0]]; spans != nil {
		return spans[output], true
	}
	return span, false
}

// ceiling encloses the least whole number of steps that reaches sign times a constant.
func ceiling(text string, sign int64, step *integer.Step) (interval.Interval, error) {
	x, err := formula.RealConstant(text)
	if x.Exact == nil || step.Exact == nil {
		return interval.Floor(x.Scale(float64(-sign)).Div(step.Interval)).Neg(), err
	}
	ratio := new(big.Rat).Quo(x.Exact, step.Exact)
	floor := new(big.Int).Mul(ratio.Num(), big.NewInt(-sign))
	return interval.FromRat(ratio.SetInt(floor.Div(floor, ratio.Denom()))).Neg(), err // Euclidean, so it rounds down
}

// readBox keeps a whole input that is too near an end to tell which side it is on.
func (l *Lattice) readBox() error {
	for i, r := range l.spec.Domain {
		step := &l.whole.InputSteps[i]
		low, err := ceiling(r.Low, 1, step)
		if err != nil {
			return err
		}
		high, err := ceiling(r.High, -1, step)
		switch first, last := low.Lo, -high.Lo; {
		case err != nil:
			return err
		case first < math.MinInt32 || last > math.MaxInt32:
			return fault.Errorf("the range of %s, from %s to %s, does not fit 32 bits in steps of %s",
				r.Name, r.Low, r.High, step.Text).In(option.Domain).Tryf("a larger %s", option.InputStep).Tryf("a narrower range")
		case first > last:
			return fault.Errorf("the range of %s, from %s to %s, holds no multiple of the input step, %s",
				r.Name, r.Low, r.High, step.Text).In(option.Domain).Tryf("a smaller %s", option.InputStep)
		default:
			l.whole.Box = append(l.whole.Box, integer.Range{Low: int64(first), High: int64(last)})
		}
	}
	return nil
}

func (l *Lattice) readTargets() error {
	for i, condition := range l.geometry.Where {
		l.whole.Where = append(l.whole.Where, condition.AsTyped())
		l.spec.Where[i] = l.whole.Where[i].String()
	}
	for _, f := range l.geometry.Formulas {
		l.whole.Targets = append(l.whole.Targets, lattice.OfFormula(f))
	}
	if grid := l.geometry.Grid; grid != nil {
		l.whole.Targets = append(l.whole.Targets, lattice.OfTable(grid.Table()))
	}
	if l.spec.Scope == model.ScopeRows {
		l.readRows()
	}
	if l.spec.Scope != model.ScopeLine {
		return nil
	}
	l.repeated = map[int64][]interval.Interval{}
	step, lines := &l.whole.InputSteps[0], make([]*prover.Joined, len(l.tolerances))
	for output := range lines {
		lines[output] = prover.JoinRows(l.spec.Rows, 1+len(lines), output)
		if len(lines[output].X) < 2 {
			return fault.Errorf("the table has just one value of its input")
		}
		l.whole.Targets = append(l.whole.Targets, lattice.OfTable(lines[output].Table()))
	}
	for row, x := range lines[0].X {
		repeats := func(line *prover.Joined) bool { return !line.Targets[row].IsPoint() }
		if i, whole := step.Whole(x); whole && l.repeated[i] == nil && slices.ContainsFunc(lines, repeats) {
			for _, line := range lines {
				l.repeated[i] = append(l.repeated[i], line.Targets[row])
			}
			l.rows = append(l.rows, WholeRow{[]int64{i}, l.repeated[i]})
		}
	}
	return nil
}

// readRows takes each row to its nearest whole input, as evaluating it does, and widens the box to hold that.
func (l *Lattice) readRows() {
	box := l.whole.Box
	for numbers := range slices.Chunk(l.spec.Rows, len(box)+len(l.tolerances)) {
		var row WholeRow
		for i, x := range numbers[:len(box)] {
			whole := l.whole.InputSteps[i].Nearest(x)
			row.At, box[i] = append(row.At, whole), integer.Range{Low: min(box[i].Low, whole), High: max(box[i].High, whole)}
		}
		for _, y := range numbers[len(box):] {
			row.Targets = append(row.Targets, interval.Point(y))
		}
		l.rows = append(l.rows, row)
	}
}

func (l *Lattice) readIntegerShape() error {
	for k, point := range l.shape.Through {
		at := make([]int64, len(point))
		for i, x := range point {
			step, side := &l.whole.InputSteps[i], l.whole.Box[i]
			at[i] = min(max(step.Nearest(x.Mid()), side.Low), side.High)
			if !step.Times(at[i]).Sub(x).Contains(0) {
				return fault.Errorf("%s is not a whole input: the nearest %s is %s", option.Through.Set(l.spec.Through[k]),
					l.spec.Domain[i].Name, words.Exact(step.Float(at[i]))).In(option.Through)
			}
		}
		l.through = append(l.through, at)
	}
	for output := range l.whole.OutputSteps {
		step, ends := &l.whole.OutputSteps[output], [2]float64{math.MinInt32, -math.MaxInt32} // the high one negated
		for i, text := range l.spec.Within {
			if text != "" {
				end, err := ceiling(text, int64(1-2*i), step)
				if ends[i] = max(ends[i], end.Hi); err != nil {
					return err
				}
			}
		}
		if ends[0] > -ends[1] {
			return fault.Errorf("the range of %s holds no 32-bit multiple of the output step, %s", option.Within, step.Text).
				In(option.Within)
		}
		l.within = append(l.within, integer.Range{Low: int64(ends[0]), High: int64(-ends[1])})
	}
	return nil
}

// WholeBox returns the whole inputs of a program that lie in a domain.
func WholeBox(domain []model.Range, program *integer.Program) ([]integer.Range, error) {
	l := &Lattice{Problem: &Problem{spec: Spec{Domain: domain}}}
	steps, _, err := program.Steps()
	if l.whole.InputSteps = steps; err == nil {
		err = l.readBox()
	}
	return l.Box(), err
}
