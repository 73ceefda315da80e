package prove

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/lattice"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// verifyIntegers is verify for an integer model.
func verifyIntegers(ctx context.Context, m *model.Model, spec Spec, options Options) (Finding, error) {
	net := m.Network
	p, err := readFor(ctx, net, spec)
	if err != nil {
		return Unread(err), err
	}
	p.noteOrder(m.Inputs)
	inputs, outputs, err := net.Program().Steps()
	if err != nil {
		return p.Unproven(), err
	}
	l, err := p.OnLattice(inputs, outputs)
	if err != nil {
		return p.Unproven(), err
	}
	found, _, err := l.TryProgram(ctx, net, options.Options)
	return found, err
}

// TryProgram proves an integer network. The error is nil just if there is a Proof.
// For each output, it lists some points at which the tolerance is not proven.
func (l *Lattice) TryProgram(
	ctx context.Context, net *network.Graph, options prover.Options,
) (found Finding, failures [][][]int64, err error) {
	found, program := l.Unproven(), net.Program()
	found.Spec.Evaluation = ""
	if err := cmp.Or(net.Validate(), l.checkSteps(program)); err != nil {
		return found, nil, err
	}
	if proven, breach := lattice.Safe(ctx, program); !proven {
		return found, nil, l.explainBreach(ctx, program, breach)
	}
	results, met := make([]lattice.Result, len(l.tolerances)), len(l.rows) > 0
	if l.spec.Scope != model.ScopeRows {
		results = l.whole.Bound(ctx, program, options)
	}
	for output, result := range results {
		result = l.withRows(program, output, result)
		// A report takes a bound of 0 for none.
		least := min(0x1p-60*l.whole.OutputSteps[output].Lo, cmp.Or(l.tolerances[output].Absolute, 1))
		result.Bound = max(result.Bound, least)
		found.Results, failures, met = append(found.Results, result.Result), append(failures, result.Failures), met || result.Met
	}
	all := prover.Join(found.Results)
	switch {
	case all.Verdict != prover.Proved:
		return found, failures, l.explain(ctx, all, net.Precision)
	case !met:
		return found, nil, fault.Errorf("no whole input meets the conditions").In(option.Where).
			Tryf("a smaller %s", option.InputStep)
	}
	claim := model.Claim{Spec: found.Spec.Clone(), Bound: all.Bound}
	if claim.ShapeRounding, err = l.proveIntegerShape(ctx, program); err != nil {
		return found, nil, err
	}
	if !claim.HasTolerance() {
		for i, result := range found.Results {
			claim.Tolerance = append(claim.Tolerance, claimable(result.Bound, 0x1p-16*l.whole.OutputSteps[i].Hi))
		}
	}
	found.Proof = &Proof{net: net, claim: claim, problem: l.Problem, within: l.Tolerances()}
	return found, failures, nil
}

func (l *Lattice) checkSteps(program *integer.Program) error {
	sameInput := func(input integer.Input, step integer.Step) bool { return step.Is(input.Step) }
	sameOutput := func(output integer.Output, step integer.Step) bool { return step.Is(output.Step) }
	if program == nil || !slices.EqualFunc(program.Inputs, l.whole.InputSteps, sameInput) ||
		!slices.EqualFunc(program.Outputs, l.whole.OutputSteps, sameOutput) {
		return errors.New("a fault in Slant: the program has other steps than its problem")
	}
	return nil
}

// withRows adds the error at the rows of a table that no target covers.
func (l *Lattice) withRows(program *integer.Program, output int, result lattice.Result) lattice.Result {
	values := make([]int64, len(program.Ops))
	for _, row := range l.rows {
		program.Run(values, row.At)
		y, rows := l.whole.OutputSteps[output].Times(values[program.Outputs[output].Value]), row.Targets[output]
		here := prover.Result{Bound: y.Sub(rows).Mag()}
		least := max(y.Shift(-rows.Lo).Mig(), y.Shift(-rows.Hi).Mig())
		here.Worst = prover.Witness{At: l.whole.Floats(row.At), Error: least}
		t := l.tolerances[output]
		allowed := t.Allowed(1, rows.Abs()).Max(t.Allowed(-1, rows.Abs()))
		if t.Side != prover.Either || t.Given() && !(here.Bound <= allowed.Lo) {
			here.Verdict, here.Trouble = prover.Unresolved, here.Worst
			result.Failures = append(result.Failures, slices.Clone(row.At))
			if t.Given() && least > allowed.Hi {
				here.Verdict = prover.Refuted
			}
		}
		result.Result = prover.Join([]prover.Result{result.Result, here})
	}
	result.Output = output // which Join has set to a place in its list
	return result
}

// proveIntegerShape returns the most by which an output misses a point, or why the shape is not proven.
func (l *Lattice) proveIntegerShape(ctx context.Context, program *integer.Program) (missed float64, err error) {
	judge, values := l.Judge(), make([]int64, len(program.Ops))
	// At a point, an output is the nearest whole one, or the nearest that its side and its range allow.
	mostSteps := 0.5 + 0x1p-16
	if l.spec.Side != "" || l.spec.Within != nil {
		mostSteps += 0.5
	}
	for i, at := range l.through {
		program.Run(values, at)
		for k, output := range program.Outputs {
			step := &l.whole.OutputSteps[k]
			miss := step.Times(values[output.Value]).Sub(judge.Value(k, at))
			switch most := mostSteps * step.Hi; {
			case miss.Mig() > most:
				return 0, fault.Refuted.Errorf("%s must meet the formula at %s, and misses it by %s",
					l.outputName(k), l.spec.Through[i], words.AtLeast(miss.Mig(), 4))
			case !(miss.Mag() <= most):
				return 0, fault.Unknown.Errorf("float64 cannot tell whether %s meets the formula at %s",
					l.outputName(k), l.spec.Through[i])
			}
			missed = max(missed, miss.Mag())
		}
	}
	if l.spec.Within == nil && l.shape.Sign == 0 { // every output of a safe program fits 32 bits
		return shapeMargin * missed, nil
	}
	conduct := lattice.Conduct{Within: l.within, Sign: int64(l.shape.Sign)}
	if proven, breach := conduct.Prove(ctx, program, l.whole.Box); !proven {
		return 0, l.explainBreach(ctx, program, breach)
	}
	return shapeMargin * missed, nil
}

func (l *Lattice) explainBreach(ctx context.Context, program *integer.Program, breach *lattice.Breach) error {
	if breach == nil {
		return Stopped(ctx, "proving the ranges of the values", "")
	}
	place := l.Place(l.whole.Floats(breach.At)...)
	switch {
	case breach.Op >= 0:
		return fault.Refuted.Errorf("at %s operation %d, %v, overflows or is given a number out of its range",
			place, breach.Op, program.Ops[breach.Op].Code)
	case breach.Turns:
		return fault.Refuted.Errorf("%s must be %s, and %s at %s",
			l.outputName(breach.Output), l.spec.Monotone, l.wrongWay(), place)
	}
	return fault.Refuted.Errorf("%s must stay within %s:%s, and does not at %s",
		l.outputName(breach.Output), l.spec.Within[0], l.spec.Within[1], place)
}

// RulesOut reports whether it is proven that no whole output in its range keeps the tolerance at a point.
func (l *Lattice) RulesOut(output int, at []int64) bool {
	judge, within := l.Judge(), l.Within(output)
	if _, surely := judge.Meets(at); !surely {
		return false
	}
	// What is allowed is a range around the target, so it is enough to try the outputs beside that.
	f := judge.Value(output, at).Div(l.whole.OutputSteps[output].Interval)
	held := func(y float64) int64 { return int64(min(max(y, float64(within.Low)), float64(within.High))) }
	first, last := held(math.Floor(f.Lo)), held(math.Ceil(f.Hi))
	for y := first; y <= last; y++ {
		if y > first+2 || !judge.Refutes(output, at, y) {
			return false
		}
	}
	return true
}
