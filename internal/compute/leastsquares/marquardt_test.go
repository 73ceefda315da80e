package leastsquares

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// rosenbrock has the residuals 1 - x and 10·(y - x²).
type rosenbrock struct{ x, y float64 }

func (r *rosenbrock) cost() float64 { return math.Pow(1-r.x, 2) + 100*math.Pow(r.y-r.x*r.x, 2) }

func (r *rosenbrock) Linearise(context.Context) Equations {
	valley, d := r.y-r.x*r.x, &Dense{}
	d.Reset(2)
	copy(d.Gram, []float64{1 + 400*r.x*r.x, -200 * r.x, 0, 100})
	copy(d.Gradient, []float64{r.x - 1 - 200*r.x*valley, 100 * valley})
	copy(d.Scales, []float64{1, 1})
	return d
}

func (r *rosenbrock) Try(step []float64, _ int) float64 {
	moved := rosenbrock{r.x - step[0], r.y - step[1]}
	gain := r.cost() - moved.cost()
	if gain > 0 {
		*r = moved
	}
	return gain
}

func TestMarquardtSolvesRosenbrockAndThenStops(t *testing.T) {
	r, m := &rosenbrock{-1.2, 1}, Marquardt{Least: 1e-12, First: 1e-3, Most: 1e6}
	for range 40 {
		m.Step(t.Context(), r)
	}
	if gain, trials := m.Step(t.Context(), r); math.Hypot(r.x-1, r.y-1) > 1e-12 || gain != 0 || trials > 12 {
		t.Errorf("ended at %v, and then gained %v in %d trials", *r, gain, trials)
	}
}

func TestACancelledStepDoesNotMove(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r, m := &rosenbrock{}, Marquardt{First: 1, Most: 1e6}
	if gain, _ := m.Step(ctx, r); gain != 0 || *r != (rosenbrock{}) {
		t.Errorf("gained %v, and moved to %v", gain, *r)
	}
}

func TestEquationsOfALinearProblem(t *testing.T) {
	const size, rows, damping = 13, 40, 0.3
	random, jacobian, residuals := rand.New(rand.NewPCG(1, 1)), mat.NewDense(rows, size, nil), mat.NewVecDense(rows, nil)
	for i := range rows {
		residuals.SetVec(i, random.NormFloat64())
		for j := range Band {
			jacobian.Set(i, i%(size-Band+1)+j, random.NormFloat64())
		}
	}
	dense, banded := &Dense{}, &Banded{Gram: make([][Band]float64, size)}
	dense.Reset(size)
	var gram, inverse mat.Dense
	gram.Mul(jacobian.T(), jacobian)
	copy(dense.Gram, gram.RawMatrix().Data)
	mat.NewVecDense(size, dense.Gradient).MulVec(jacobian.T(), residuals)
	banded.Gradient = dense.Gradient
	for i := range size {
		copy(banded.Gram[i][:], gram.RawRowView(i)[i:])
		dense.Scales[i] = gram.At(i, i)
		gram.Set(i, i, (1+damping)*gram.At(i, i))
	}
	if err := inverse.Inverse(&gram); err != nil {
		t.Fatal(err)
	}
	var want, left mat.VecDense
	want.MulVec(&inverse, mat.NewVecDense(size, dense.Gradient))
	left.MulVec(jacobian, &want)
	left.SubVec(residuals, &left)
	gain := mat.Dot(residuals, residuals) - mat.Dot(&left, &left)
	for _, equations := range []Equations{dense, banded} {
		step, promised := equations.Solve(damping)
		if !floats.EqualApprox(step, want.RawVector().Data, 1e-12) || math.Abs(promised-gain) > 1e-12 {
			t.Errorf("%T: the step %v promises %v, want %v and %v", equations, step, promised, want.RawVector().Data, gain)
		}
	}
	again := slices.Clone(dense.Gradient)
	if dense.SolveAgain(again); !floats.EqualApprox(again, want.RawVector().Data, 1e-12) {
		t.Errorf("solving again gives %v, want %v", again, want.RawVector().Data)
	}
	for i, got := range dense.Variances(damping) {
		if math.Abs(got-inverse.At(i, i)) > 1e-12 {
			t.Errorf("variance %d is %v, want %v", i, got, inverse.At(i, i))
		}
	}
}
