package lattice

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/prove/prover"
)

func randomCase(t *testing.T, r *rand.Rand) (*integer.Program, Box) {
	t.Helper()
	inputs := make([]integer.Input, 1+r.IntN(2))
	var box Box
	for i := range inputs {
		length := r.Int64N([]int64{500, 24}[len(inputs)-1])
		low := oracle.Pick(r, 0, -length/2, r.Int64N(2000)-1000, math.MinInt32, math.MaxInt32-length, 46340-length/2)
		inputs[i].Low, inputs[i].High, inputs[i].Step = low, low+length, oracle.Pick(r, "1", "0.01", "1/3", "2^-7")
		box = append(box, inputs[i].Range)
	}
	p := oracle.RandomProgram(r, inputs, oracle.Pick(r, "1", "0.1", "3"))
	if err := p.Validate(); err != nil {
		t.Fatal(err)
	}
	return p, box
}

func TestPartsHoldEachPointOnce(t *testing.T) {
	for _, box := range []Box{{{Low: -5, High: 1 << 20}}, {{High: 2}, {High: 99999}}, {integer.Int32()}} {
		parts, points := box.parts(), 0.0
		for _, part := range parts {
			points += part.Points()
		}
		if len(parts) < 2 || points != box.Points() {
			t.Errorf("%v: %d parts hold %v points of %v", box, len(parts), points, box.Points())
		}
	}
}

// A program's values, its safety and its conduct are all as unbounded arithmetic finds them, point by point.
func TestConductIsProvenJustWhereItHolds(t *testing.T) {
	r, safeOnes, monotoneOnes := rand.New(rand.NewPCG(1, 1)), 0, 0
	for range oracle.Trials(1000) {
		p, box := randomCase(t, r)
		s, values, safe := newSpanner(p), make([]int64, len(p.Ops)), true
		spanned := s.over(box)
		var outputs []int64
		for at := range box.All {
			want, ok := oracle.RunProgram(p, at)
			if ran := p.Run(values, at) < 0; ran != ok || ok && !slices.Equal(values, want) || spanned && !ok {
				t.Fatalf("%+v at %v: ran %v to %v, spanned %v; want %v to %v", p, at, ran, values, spanned, ok, want)
			}
			for i, value := range want {
				if spanned && !s.spans[i].Holds(integer.Range{Low: value, High: value}) {
					t.Fatalf("%+v at %v: value %d is %d, outside %v", p, at, i, value, s.spans[i])
				}
			}
			outputs, safe = append(outputs, values[p.Outputs[0].Value]), safe && ok
		}
		if proven, breach := Safe(t.Context(), p); proven != safe || proven != (breach == nil) {
			t.Fatalf("%+v: proven %v, and safe %v", p, proven, safe)
		}
		if !safe {
			continue
		}
		safeOnes++
		low, high := slices.Min(outputs), slices.Max(outputs)
		for within, holds := range map[integer.Range]bool{
			{Low: low, High: high}: true, {Low: low + 1, High: high}: false, {Low: low, High: high - 1}: false,
		} {
			if proven, _ := (Conduct{Within: []integer.Range{within}}).Prove(t.Context(), p, box); proven != holds {
				t.Fatalf("%+v within %v: proven %v", p, within, proven)
			}
		}
		for _, sign := range []int64{1, -1}[:4-2*len(box)] {
			if proven, _ := (Conduct{Sign: sign}).Prove(t.Context(), p, box); proven != slices.IsSorted(outputs) {
				t.Fatalf("%+v of sign %d: proven %v", p, sign, proven)
			} else if proven && low < high {
				monotoneOnes++
			}
			slices.Reverse(outputs)
		}
	}
	if safeOnes < 300 || monotoneOnes < 60 {
		t.Errorf("only %d were safe, and %d monotone", safeOnes, monotoneOnes)
	}
}

func exactly(step *integer.Step, i int64) *big.Float {
	return oracle.Number(0).SetRat(new(big.Rat).Mul(step.Exact, big.NewRat(i, 1)))
}

func TestModelsHoldEveryValue(t *testing.T) {
	r, curved := rand.New(rand.NewPCG(2, 2)), 0
	for range oracle.Trials(1500) {
		p, cell := randomCase(t, r)
		steps, _, _ := p.Steps()
		m, box := newModeller(p, taylor.NewSpace(len(cell), 3)), make([]interval.Interval, len(cell))
		for i := range cell {
			cell[i].High = min(cell[i].High+oracle.Pick[int64](r, 0, 0, 3), math.MaxInt32) // past where it is held
			box[i] = steps[i].Over(cell[i])
		}
		if !m.expand(cell, box, steps) {
			continue
		}
		for range 8 {
			at, point := make([]int64, len(cell)), make([]*big.Float, len(cell))
			for i, side := range cell {
				at[i] = oracle.Pick(r, side.Low, side.High, side.Low+r.Int64N(side.High-side.Low+1))
				point[i] = exactly(&steps[i], at[i])
			}
			values, _ := oracle.RunProgram(p, at)
			for i, value := range values {
				model := &m.models[i]
				rest := oracle.LessPolynomial(oracle.Number(0).SetInt64(value), model.C, model.Deg, box, point)
				if curved += model.Deg / 2; !oracle.Holds(interval.Around(0, model.Rem), rest) {
					t.Fatalf("%+v at %v: value %d is %v from %+v", p, at, i, rest, model)
				}
			}
		}
	}
	if curved < 100 {
		t.Errorf("only %d models were curved", curved)
	}
}

// By points and by cells alike, a bound is above the worst error, and a tolerance below that is not proven.
func TestBoundsHoldAtEveryPoint(t *testing.T) {
	r, tried := rand.New(rand.NewPCG(3, 3)), 0
	for range oracle.Trials(120) {
		p, box := randomCase(t, r)
		random := oracle.RandomFormula(r, len(box), 2)
		f, err := formula.Parse(random.String(), oracle.Inputs[:len(box)]...)
		problem := &Problem{Box: box, Targets: []Target{OfFormula(f)}}
		problem.InputSteps, problem.OutputSteps, _ = p.Steps()
		worst := worstError(p, problem, random)
		if err != nil || !(worst > 1e-6 && worst < 1e30) {
			continue
		}
		tried++
		for _, byCells := range []bool{false, true} {
			for _, tolerance := range []float64{0, worst * 0.999, worst * 1.5} {
				problem.Tolerances = []prover.Tolerance{{Absolute: tolerance}}
				w := problem.newWorker(p)
				w.tryAll = !byCells
				got := w.bound(t.Context(), 0, box)
				wrong := map[bool]prover.Verdict{true: prover.Proved, false: prover.Refuted}[tolerance < worst]
				if got.Bound < worst*(1-1e-15) || got.Worst.Error > worst*(1+1e-15) ||
					tolerance > 0 && got.Verdict == wrong {
					t.Fatalf("%+v against %v within %v: %+v, and the worst error is %v", p, random, tolerance, got, worst)
				}
			}
		}
	}
	if tried < 25 {
		t.Errorf("only %d were tried", tried)
	}
}

// worstError is NaN if the program or the formula fails somewhere.
func worstError(p *integer.Program, problem *Problem, f *oracle.Formula) (worst float64) {
	for at := range problem.Box.All {
		point := make([]*big.Float, len(at))
		for i, x := range at {
			point[i] = exactly(&problem.InputSteps[i], x)
		}
		values, ok := oracle.RunProgram(p, at)
		wanted, status := f.At(point...)
		if !ok || status != oracle.Defined {
			return math.NaN()
		}
		got := exactly(&problem.OutputSteps[0], values[p.Outputs[0].Value])
		worst = max(worst, oracle.Distance(0, got.Sub(got, wanted)))
	}
	return worst
}

func TestATableIsInterpolatedAlongEachAxis(t *testing.T) {
	r, axes := rand.New(rand.NewPCG(4, 4)), [][]float64{{0, 1, 3}, {-1, 0.5, 2, 8}}
	f := func(x, y float64) float64 { return math.Abs(x-1)*(y+2) - 3*math.Abs(y-0.5) } // bilinear in each cell
	var values []interval.Interval
	for _, x := range axes[0] {
		for _, y := range axes[1] {
			values = append(values, interval.Point(f(x, y)))
		}
	}
	space := taylor.NewSpace(2, 4)
	surface := OfTable(axes, values)(space)
	for range 500 {
		x, y, reach := float64(r.IntN(25))/8, float64(r.IntN(73))/8-1, oracle.Pick(r, 0, 0.125, 2)
		box := []interval.Interval{{Lo: x, Hi: min(x+reach, 3)}, {Lo: max(y-reach, -1), Hi: y}}
		plain, model := surface.Enclose(box...), surface.Expand(box...)
		point := []*big.Float{oracle.Number(x), oracle.Number(y)}
		rest := oracle.LessPolynomial(oracle.Number(f(x, y)), model.C, model.Deg, box, point)
		if !plain.Contains(f(x, y)) || reach == 0 && plain.Width() > 1e-13 || !oracle.Holds(interval.Around(0, model.Rem), rest) {
			t.Fatalf("on %v: %v and %+v miss %v", box, plain, model, f(x, y))
		}
	}
}
