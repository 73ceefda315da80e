package lp

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/prove/ranges"
)

// A solver takes a binary within its tolerance t of 0 or 1 for whole, and so accepts a mix of a point of the network
// with a share t of any other. No scaling mends that. The drift of a value estimates how far this, and the same
// tolerance on rows and bounds, can move it. It is no proof: the drifts of different nodes are added in squares,
// since a solution seldom leans on more than a few of them.

// DefaultTolerance is that of HiGHS on the rows and the whole numbers of a mixed-integer program.
const DefaultTolerance = 1e-6

const (
	largeNumber = 1e8  // past this, HiGHS was seen to fail on rows that a user might add
	defaultGap  = 1e-4 // the share of the objective within which HiGHS stops

	// The share of its range by which an output may drift, if nothing is claimed of it, or if the network is
	// its formula but for rounding, so that the tolerance played no part in it.
	unclaimedShare, exactShare = 1e-3, 1e-4
)

// ErrBeyondSolver is the refusal of a program that a solver would get wrong.
var ErrBeyondSolver = errors.New("a solver cannot be trusted with this as an LP file")

// gap is the solver's relative gap, which is taken to be tightened with its tolerance.
func (o Options) gap() float64 { return defaultGap * o.Tolerance / DefaultTolerance }

// drift is how far a solver may move a value, and the input that it owes most to.
type drift struct {
	size, largest float64
	input         int
}

// result is an output's proven range, the spread of its samples, and its drift.
type result struct {
	span   interval.Interval
	spread float64
	drift  drift
}

func (d *drift) add(size float64, input int) {
	if d.size = math.Hypot(d.size, size); size > d.largest {
		d.largest, d.input = size, input
	}
}

// inputDrift is that of an input's own column.
func (p *program) inputDrift(input int) float64 {
	span := p.columns[input].span
	return max(min(span.Width(), max(p.Tolerance, span.Mag()/headroom)), p.switchDrift(span))
}

// switchDrift is how far a switch that is not quite whole moves a value.
func (p *program) switchDrift(span interval.Interval) float64 {
	if p.Switch == "" {
		return 0
	}
	return p.Tolerance * span.Mag()
}

// lineDrift is that of terms in one node: the most that they change within its drift, and their share of the mix.
func (e *encoder) lineDrift(a *axis, terms []ranges.Term) float64 {
	type piece struct{ end, slope, climbed float64 } // climbed counts rises and falls alike, up to the end
	line, from, last := e.graph.Line(terms), a.points[0], a.points[len(a.points)-1]
	pieces := []piece{{end: from}}
	value, lowest, highest, climbed := 0.0, 0.0, 0.0, 0.0
	for from < last {
		end := min(line.MoveTo(from), last)
		slope := line.Slope().Mid()
		value, climbed = value+slope*(end-from), climbed+math.Abs(slope)*(end-from)
		lowest, highest, from = min(lowest, value), max(highest, value), end
		pieces = append(pieces, piece{end, math.Abs(slope), climbed})
	}
	climbedAt := func(t float64) float64 {
		i := sort.Search(len(pieces)-1, func(i int) bool { return pieces[i].end >= t })
		return pieces[i].climbed - pieces[i].slope*max(pieces[i].end-t, 0)
	}
	change := 0.0
	for _, p := range pieces {
		change = max(change, climbedAt(p.end+a.drift.size)-p.climbed, p.climbed-climbedAt(p.end-a.drift.size))
	}
	return math.Hypot(min(change, highest-lowest), e.Tolerance*(highest-lowest))
}

// width is that of the range, unless the samples show that to be very loose.
func (r result) width() float64 {
	if r.spread > 0 {
		return min(r.span.Width(), 100*r.spread)
	}
	return r.span.Width()
}

// allowed is how far an output may drift.
func (r result) allowed(claim *model.Claim, output int) float64 {
	if claim == nil || claim.Scope == model.ScopeBits {
		return unclaimedShare * r.width()
	}
	tolerance := claim.Tolerance[output] + claim.Relative*r.span.Mig()
	if claim.Bound <= 4*claim.Rounding || claim.Bound <= 0x1p-40*r.width() {
		return max(tolerance, exactShare*r.width())
	}
	return tolerance
}

// judge refuses a program that a solver would get wrong, and notes what a solver adds to the error of any other.
func (p *program) judge(claim *model.Claim) error {
	worst, gap, absoluteGap := 0.0, math.Inf(1), math.Inf(1)
	mixed := p.binaries() > 0
	for i, r := range p.results {
		if r.drift.size == 0 {
			continue
		}
		name, most := p.columns[p.inputs+i].name, r.allowed(claim, i)
		// Tighter tolerances on rows do not help here: a solver's tests of optimality are absolute too.
		if most < DefaultTolerance && r.span.Width() < 2000*DefaultTolerance {
			return fmt.Errorf("%w: %s varies by only %s, and solvers work to about %s. "+
				"Measure it in a smaller unit, so that its numbers are larger",
				ErrBeyondSolver, name, words.About(r.span.Width(), 2), words.Exact(DefaultTolerance))
		}
		if r.drift.size > most {
			return fmt.Errorf("%w: with tolerances of %s it may move %s by about %s, where %s is allowed. %s",
				ErrBeyondSolver, words.Exact(p.Tolerance), name, words.AtMost(r.drift.size, 2),
				words.AtLeast(most, 2), p.advice(r, most))
		}
		// The gap is a share of the objective, so a constant in the output widens it.
		if short := p.gap() * r.span.Mig(); mixed && p.coupled && short > most && r.span.Mig() > 10*r.span.Width() {
			return fmt.Errorf("%w: %s is near %s, so with a relative gap of %s it may stop %s short of the optimum, "+
				"where %s is allowed. Subtract a constant from it, so that it is near 0", ErrBeyondSolver,
				name, words.About(r.span.Mid(), 3), words.About(p.gap(), 2), words.About(short, 2), words.AtLeast(most, 2))
		}
		if r.span.Width() < 0.01 {
			p.tell("%s varies by only %s, and a solver's tests of optimality are absolute: "+
				"in an objective, multiply it by about %s", name,
				words.About(r.span.Width(), 2), words.About(1/r.span.Width(), 1))
		}
		worst, gap, absoluteGap = max(worst, r.drift.size), min(gap, most/r.span.Mag()), min(absoluteGap, most)
	}
	if err := p.checkNumbers(); err != nil {
		return err
	}
	large := func(c column) bool { return c.span.Mag() > largeNumber }
	if i := slices.IndexFunc(p.columns[:p.inputs+p.outputs], large); i >= 0 {
		p.tell("%s reaches %s: rows that you add in such numbers can mislead a solver, so prefer a larger unit",
			p.columns[i].name, words.About(p.columns[i].span.Mag(), 2))
	}
	if worst > 0 {
		p.tell("a solver with tolerances of %s may add about %s to the error",
			words.Exact(p.Tolerance), words.AtMost(worst+p.deviation, 1))
	}
	if mixed && (gap < defaultGap || absoluteGap < DefaultTolerance) {
		p.tell("for an optimum as close as the tolerance, set the solver's relative gap to %s or less",
			words.AtLeast(min(gap, defaultGap), 1))
		if absoluteGap < DefaultTolerance {
			p.told[len(p.told)-1] += ", and its absolute gap to " + words.AtLeast(absoluteGap, 1)
		}
	}
	return nil
}

// advice says how to bring an output's drift down to what is allowed.
func (p *program) advice(r result, allowed float64) string {
	if allowed < 3*p.Tolerance && r.span.Width() < 0.1 {
		return "Measure it in a smaller unit, so that its numbers are larger"
	}
	if p.switchDrift(r.span) > allowed/2 && r.span.Mig() > r.span.Width() {
		return "Subtract a constant from it, and add that times the switch yourself"
	}
	if r.drift.input < 0 || allowed < 10*p.Tolerance*r.spread {
		return "Allow a larger error, or narrow the ranges"
	}
	in := p.columns[r.drift.input]
	switch coarse := p.inputDrift(r.drift.input) > 2*p.Tolerance*in.span.Width(); {
	case coarse && (in.span.Mag() > p.Tolerance*headroom || p.Switch != "" && in.span.Mag() > 1):
		return "Measure " + in.name + " from the start of its range"
	case coarse:
		return "Measure " + in.name + " in a smaller unit, so that its numbers are larger"
	}
	var logarithms []string
	for _, c := range p.columns[:p.inputs] {
		if c.span.Lo > 0 && c.span.Hi >= 100*c.span.Lo && len(logarithms) < 3 {
			logarithms = append(logarithms, fmt.Sprintf("10^log_%s for %[1]s, with log_%[1]s from %s to %s",
				c.name, words.About(math.Log10(c.span.Lo), 4), words.About(math.Log10(c.span.Hi), 4)))
		}
	}
	if logarithms != nil {
		return "Use a logarithmic input: write " + strings.Join(logarithms, "; and ")
	}
	return "The network is steep for so wide a range of " + in.name +
		": narrow that, use a logarithmic input, or allow a larger error"
}

// checkNumbers refuses those that a solver would drop, or take for infinite.
func (p *program) checkNumbers() error {
	for _, c := range p.columns {
		if c.span.Mag() >= hugeNumber {
			return fmt.Errorf("%w: %s reaches %s, and solvers take numbers below %s. Measure it in a larger unit",
				ErrBeyondSolver, c.name, words.About(c.span.Mag(), 2), words.Exact(hugeNumber))
		}
	}
	for _, r := range p.rows {
		for _, e := range r.entries {
			if size := math.Abs(e.factor); size <= tinyNumber || size >= hugeNumber {
				return fmt.Errorf("%w: the row %s needs a coefficient of %s for %s, and solvers take those from %s to %s. "+
					"Change the units, so that the inputs and outputs are nearer to 1",
					ErrBeyondSolver, r.name, words.About(size, 2), p.columns[e.column].name,
					words.Exact(tinyNumber), words.Exact(hugeNumber))
			}
		}
	}
	return nil
}
