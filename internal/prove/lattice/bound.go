package lattice

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/slant-nn/slant/internal/base/parallel"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/prove/prover"
)

const (
	// MostTried is the size of a box up to which every point is tried, so that the bound is the worst error itself.
	MostTried = 1 << 22
	// longestRun limits the points that are tried between two looks at the context.
	longestRun = 1 << 14
	// A box is first cut into 2^cuts parts, whatever the threads.
	cuts = 6
)

// Result is what a proof found of one output.
type Result struct {
	prover.Result
	Failures [][]int64 // some points at which the tolerance is not proven
	Met      bool      // some point may meet the conditions
}

func (r *Result) merge(other Result) {
	output := r.Output
	r.Result = prover.Join([]prover.Result{r.Result, other.Result})
	r.Output, r.Rounding, r.Failures, r.Met = output, 0, append(r.Failures, other.Failures...), r.Met || other.Met
}

// parts cuts a box into the shares of the work.
func (b Box) parts() []Box {
	parts := []Box{b}
	for i := 0; i < cuts && parts[0].Points() > longestRun; i++ {
		var finer []Box
		for _, part := range parts {
			low, high := part.halves(b, 0)
			finer = append(finer, low, high)
		}
		parts = finer
	}
	return parts
}

// Bound bounds the error of each output of a program that is [Safe], and has the problem's steps.
func (p *Problem) Bound(ctx context.Context, program *integer.Program, options prover.Options) []Result {
	parts := p.Box.parts()
	threads, outputs := parallel.Threads(options.Threads), len(p.Targets)
	workers, found := make([]*worker, threads), make([]Result, outputs*len(parts))
	var exclusive sync.Mutex
	done := 0
	parallel.For(threads, len(found), func(thread, task int) {
		if workers[thread] == nil {
			workers[thread] = p.newWorker(program)
		}
		found[task] = workers[thread].bound(ctx, task%outputs, parts[task/outputs])
		exclusive.Lock()
		defer exclusive.Unlock()
		if done++; options.Progress != nil {
			options.Progress(float64(done) / float64(len(found)))
		}
	})
	for task := outputs; task < len(found); task++ {
		found[task%outputs].merge(found[task])
	}
	return found[:outputs]
}

type worker struct {
	*Judge            // whose models are along the first input
	across  *Judge    // whose models are in all inputs
	program *modeller // in the same space
	values  []int64
	miss    taylor.Model
	negated taylor.Model
	peak    []float64
	tryAll  bool
	tried   float64 // points, so far
	Result          // so far, of one output
}

func (p *Problem) newWorker(program *integer.Program) *worker {
	inputs := len(p.Box)
	space := taylor.NewSpace(inputs, max(2, min(taylor.Order, 2+8/inputs)))
	return &worker{
		Judge: p.Judge(), across: p.judgeIn(space), program: newModeller(program, space),
		miss: space.New(), negated: space.New(),
		values: make([]int64, len(program.Ops)), peak: make([]float64, inputs), tryAll: p.Box.Points() <= MostTried,
	}
}

func (w *worker) bound(ctx context.Context, output int, part Box) Result {
	middle := prover.Witness{At: w.Floats(part.middle())}
	w.tried, w.Result = 0, Result{Result: prover.Result{Output: output, Worst: middle, Trouble: middle}}
	if !walk(ctx, w.Box, part, w.settle) {
		if w.Result.Bound = math.Inf(1); w.Verdict == prover.Proved {
			w.Verdict = prover.OutOfTime
		}
	}
	return w.Result
}

func (w *worker) realBox(cell Box) []interval.Interval {
	box := make([]interval.Interval, len(cell))
	for i, side := range cell {
		box[i] = w.InputSteps[i].Over(side)
	}
	return box
}

func (w *worker) settle(cell Box) outcome {
	box := w.realBox(cell)
	switch points := cell.Points(); {
	case slices.ContainsFunc(w.across.where, func(g Surface) bool { return g.Expand(box...).Range.Lo > 0 }):
		return outcome{settled: true}
	case points <= fewPoints || w.tryAll && points <= longestRun:
		return outcome{settled: true, failed: !w.tryEach(cell)}
	case w.tryAll:
		return outcome{blame: ^inputSet(1)} // long runs of the first input share a model
	case !w.try(cell.middle(), interval.Entire()):
		return outcome{failed: true}
	}
	var f *taylor.Model
	settled := w.program.inCases(cell, func() bool {
		if f == nil {
			f = w.across.targets[w.Output].Expand(box...)
		}
		return w.program.expand(cell, box, w.InputSteps) && w.follows(f)
	})
	return outcome{settled: settled, blame: w.program.breaks}
}

// follows takes in the error of the program's models against the target's, if it is allowed.
func (w *worker) follows(f *taylor.Model) bool {
	s, step, tolerance := w.program.space, &w.OutputSteps[w.Output], w.Tolerances[w.Output]
	w.program.scale(&w.miss, &w.program.models[w.program.Outputs[w.Output].Value], step.Interval)
	s.Sub(&w.miss, &w.miss, f)
	s.Neg(&w.negated, &w.miss)
	miss := interval.Interval{Lo: -w.program.peak(&w.negated, w.peak), Hi: w.program.peak(&w.miss, w.peak)}
	// With no tolerance to keep, a bound must come near the worst error: the less so, the more points that has taken.
	near := 1.01*w.Worst.Error + step.Hi*(1.0/32+w.tried/longestRun)
	if !admits(tolerance, miss, f.Range) || !tolerance.Given() && miss.Mag() > near {
		return false
	}
	w.Result.Bound, w.Met = max(w.Result.Bound, miss.Mag()), true
	return true
}

// tryEach tries a cell's points in runs along the first input.
func (w *worker) tryEach(cell Box) bool {
	starts := slices.Clone(cell)
	starts[0].High = starts[0].Low
	for start := range starts.All {
		if !w.tryRun(slices.Clone(start), cell[0]) {
			return false
		}
	}
	return true
}

// tryRun shares one polynomial among as many points as it serves, since that is far quicker than the target itself.
func (w *worker) tryRun(at []int64, run integer.Range) bool {
	const shortestRun = 24
	var poly *taylor.Poly
	if run.High-run.Low >= shortestRun {
		box := w.around(at)
		box[0] = w.InputSteps[0].Over(run)
		if poly = new(w.targets[w.Output].Expand(box...).Poly(box[0])); !(poly.Rem <= negligible*w.OutputSteps[w.Output].Lo) {
			middle := (run.Low + run.High) >> 1
			return w.tryRun(at, integer.Range{Low: run.Low, High: middle}) &&
				w.tryRun(at, integer.Range{Low: middle + 1, High: run.High})
		}
	}
	// The polynomial is read at a float beside each input. Its slope is at most Order·Σ|C[k]| over the radius.
	var beside float64
	if poly != nil {
		beside = interval.Pad(taylor.Order * taylor.SumAbs(poly.C[1:]) * interval.Point(poly.Radius).Inverse().Hi)
	}
	for at[0] = run.Low; at[0] <= run.High; at[0]++ {
		f := interval.Entire()
		if poly != nil {
			x := w.InputSteps[0].Scale(float64(at[0])).Meet(poly.Cell)
			if f = poly.At(x.Lo); !x.IsPoint() {
				f = f.Add(interval.Around(0, interval.MulUp(beside, x.Width())))
			}
		}
		if !w.try(at, f) {
			return false
		}
	}
	return true
}

// try takes in the error at a point, given an enclosure of the target, and reports whether it is allowed.
func (w *worker) try(at []int64, f interval.Interval) bool {
	may, surely := w.Meets(at)
	if w.tried++; !may {
		return true
	}
	tolerance, admitted := w.Tolerances[w.Output], w.program.Run(w.values, at) < 0
	y := w.values[w.program.Outputs[w.Output].Value]
	miss := w.OutputSteps[w.Output].Scale(float64(y)).Sub(f)
	if admitted && !admits(tolerance, miss, f) {
		admitted, miss, f = w.Admits(w.Output, at, y)
	}
	w.Result.Bound, w.Met = max(w.Result.Bound, miss.Mag()), true
	if surely && miss.Mig() > w.Worst.Error {
		w.Worst = prover.Witness{At: w.Floats(at), Error: miss.Mig()}
	}
	if !admitted {
		w.Verdict, w.Trouble = prover.Unresolved, prover.Witness{At: w.Floats(at), Error: miss.Mig()}
		if w.Failures = [][]int64{slices.Clone(at)}; surely && refutes(tolerance, miss, f) {
			w.Verdict = prover.Refuted
		}
	}
	return admitted
}
