package multivariate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/compute/vector"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// onSquare returns a search for a formula of x and y on [-1, 1]², within a tolerance.
func onSquare(t testing.TB, text string, tolerance float64, activation network.Activation) *Search {
	t.Helper()
	f, err := formula.Parse(text, "x", "y")
	if err != nil {
		t.Fatal(err)
	}
	side := prover.Between(interval.Point(-1), interval.Point(1))
	problem := &prover.Problem{Formulas: []*formula.Formula{f}, Box: []prover.Domain{side, side}}
	return New(problem, []prover.Tolerance{{Absolute: tolerance}}, nil, Settings{Activation: activation})
}

// gridError is a fit's worst error on a grid, as a share of the tolerance.
func gridError(s *Search, fit *Fit) (worst float64) {
	const steps = 150
	net, sample, value := s.Network(fit), s.Sampler(), []float64{0}
	for i := range (steps + 1) * (steps + 1) {
		x := []float64{2*float64(i/(steps+1))/steps - 1, 2*float64(i%(steps+1))/steps - 1}
		sample(x, value)
		worst = max(worst, math.Abs(net.Apply(x)[0]-value[0])/s.tolerances[0].Absolute)
	}
	return worst
}

func TestNormalEquationsHoldTheGradient(t *testing.T) {
	for _, activation := range []network.Activation{network.Tanh, network.Sigmoid, network.ReLU, network.GELU} {
		s, random := onSquare(t, "exp(x*y)", 1, activation), rand.New(rand.NewPCG(1, 1))
		l := s.blank().with(make([]float64, 4*3))
		for _, weights := range [][]float64{l.hidden, l.out} {
			for i := range weights {
				weights[i] = random.NormFloat64()
			}
		}
		s.each(1, l, l.units(), func(w *worker, _ int) *Fit {
			for _, power := range []float64{2, 4} {
				w.start(l, power)
				w.Linearise(t.Context())
				for i, slope := range w.normal.Gradient {
					cost := func(delta float64) float64 {
						moved := l.clone()
						if i < len(l.hidden) {
							moved.hidden[i] += delta
						} else {
							moved.out[i-len(l.hidden)] += delta
						}
						return w.cost(moved, w.mean(w.errors(nil, moved, &w.at), power)) / 2
					}
					// Above the power 2, samples of little weight are left out.
					want := (cost(1e-7) - cost(-1e-7)) / 2e-7
					if math.Abs(slope-want) > (1e-5+1e-3*(power-2))*vector.Norm(w.normal.Gradient) {
						t.Errorf("%s, power %g, weight %d: slope %g, want %g", activation, power, i, slope, want)
					}
				}
			}
			return nil
		})
	}
}

func TestErrorIsTheWorstBetweenSamplesToo(t *testing.T) {
	for _, activation := range []network.Activation{network.ReLU, network.Tanh} {
		s := onSquare(t, "sin(2*x)*exp(y)", 0.1, activation)
		fit := s.Grow(t.Context(), s.Affine(t.Context(), 1), 1)
		if seen := gridError(s, fit); fit.Error > 1 || seen > 1.005*fit.Error || seen < 0.9*fit.Error {
			t.Errorf("%s: Error is %g, and a grid shows %g", activation, fit.Error, seen)
		}
	}
}

func TestAffineFitIsTheMinimaxOne(t *testing.T) {
	s := onSquare(t, "x^2+3*y", 1, network.ReLU)
	if fit := s.Affine(t.Context(), 0); fit.Units() != 0 || math.Abs(gridError(s, fit)-0.5) > 0.01 {
		t.Errorf("%d units and an error of %g, want 0 and 0.5", fit.Units(), gridError(s, fit))
	}
}

func TestRidges(t *testing.T) {
	// A parabola c·t² takes pieces of width √(8·tolerance/c).
	for text, most := range map[string]int{
		"x^2-y^2": 63, "x*y": 65, "x^2+x*y+y^2": 86, "sin(2*x-y)+3*x": 60, "max(x,y)": 2, "abs(x+y)+abs(x-2*y)": 3,
		"exp(x*y)": 0, "sin(x)+sin(y)+sin(x+y)": 0,
	} {
		s := onSquare(t, text, 1e-3, network.ReLU)
		fit := s.Ridges(t.Context(), 1)
		if (fit == nil) != (most == 0) {
			t.Errorf("%s: got %v, want at most %d units", text, fit, most)
		} else if fit != nil && (fit.Units() > most || gridError(s, fit) > 1.001) {
			t.Errorf("%s: %d units use %g of the tolerance, want at most %d", text, fit.Units(), gridError(s, fit), most)
		}
	}
}

func TestTurningUnitsSavesTheStraightOne(t *testing.T) {
	s := onSquare(t, "relu(x+y)+relu(0.3-2*x+y)+relu(x-0.5)", 1e-9, network.ReLU)
	turned := s.blank().with([]float64{-1, -1, 0, -2, 1, 0.3, -1, 0, 0.5})
	s.each(1, turned, 3, func(w *worker, _ int) *Fit {
		w.free()
		if w.bind(0); w.layer.units() != 3 || largest(w.residuals) > 1 {
			t.Errorf("%d units use %g of the tolerance", w.layer.units(), largest(w.residuals))
		}
		return nil
	})
}

func TestInputsThatDoNotMatterGetNoWeight(t *testing.T) {
	s := onSquare(t, "sin(2*y)", 1, network.Tanh)
	hidden := s.Network(s.Least(t.Context(), 3, true)).Layers[0]
	if !slices.Equal(s.varied, []int{1}) || hidden.Row(0)[0] != 0 || hidden.Row(0)[1] == 0 {
		t.Errorf("inputs %v vary, with weights %v", s.varied, hidden.Weights)
	}
}

func BenchmarkLeast(b *testing.B) {
	for b.Loop() {
		onSquare(b, "sin(3*x)*cos(3*y)", 1, network.Tanh).Least(b.Context(), 32, false)
	}
}

func TestGlancesEndOnceTheyCancel(t *testing.T) {
	p := onSquare(t, "x^2+y", 1e-3, network.Tanh).probe()
	seen, u := p.noSamples(), []float64{0.5, 0.25}
	p.glance(u)
	if seen.add(p, u, 1); p.misled(&seen, 0, 1) || p.values[0] != 0.5 {
		t.Errorf("a right glance of %v is doubted", p.values)
	}
	if seen.centres[0] += 1e-4; !p.misled(&seen, 0, 1) || p.plain != nil {
		t.Error("a wrong glance is believed")
	}
}

func TestShrinkKeepsTheAim(t *testing.T) {
	s := onSquare(t, "exp(-2*x^2-2*y^2)", 0.015, network.ReLU)
	grown := s.Grow(t.Context(), s.Affine(t.Context(), 1), 1)
	fewer := s.Shrink(t.Context(), grown, 1)
	if fewer == nil || fewer.Units() >= grown.Units() || fewer.Error > 1 || gridError(s, fewer) > 1.01 {
		t.Errorf("%d units shrank to %+v", grown.Units(), fewer)
	}
}
