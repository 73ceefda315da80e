package lp

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
)

var (
	campaignFirst = flag.Int("campaign.first", 0, "the first seed of the campaign against HiGHS")
	campaignCount = flag.Int("campaign.count", 24, "its number of networks")
)

// joinedAt joins the values of f at some knots.
func joinedAt(f func(float64) float64, knots ...float64) *model.Model {
	n := len(knots) - 1
	hinges, sum, before := network.NewDense(1, n, network.ReLU), network.NewDense(n, 1, network.Identity), 0.0
	for i, knot := range knots[:n] {
		slope := (f(knots[i+1]) - f(knot)) / (knots[i+1] - knot)
		hinges.Weights[i], hinges.Bias[i], sum.Weights[i], before = 1, -knot, slope-before, slope
	}
	sum.Bias[0] = f(knots[0])
	return modelOf(hinges, sum)
}

// randomShape is a network on the unit box whose output varies by about 1. It is steep if its pieces are very unequal.
func randomShape(r *rand.Rand, kind int) (m *model.Model, steep bool) {
	knots := make([]float64, 4+r.IntN(12))
	switch kind {
	case 0:
		for i := range knots[1:] {
			knots[i+1] = min((float64(i+1)+r.Float64()/2)/float64(len(knots)-1), 1)
		}
		rate, phase := 2+8*r.Float64(), 6*r.Float64()
		return joinedAt(func(x float64) float64 { return math.Sin(rate*x + phase) }, knots...), false
	case 1:
		decades := 1 + 6*r.Float64()
		for i := range knots[1:] {
			knots[i+1] = math.Pow(10, decades*(float64(i)/float64(len(knots)-2)-1))
		}
		return joinedAt(func(x float64) float64 { return math.Log10(x+knots[1]) / decades }, knots...), true
	}
	m = modelOf()
	widths := [][]int{{2 + r.IntN(2), 6, 1}, {1 + r.IntN(2), 3, 3, 3, 1}}[kind-2]
	for i, width := range widths[1:] {
		l := network.NewDense(widths[i], width, "abs(x)")
		if i == 0 {
			l.Activation = network.ReLU
		} else if width == 1 {
			l.Activation = network.Identity
		}
		for k := range l.Weights {
			l.Weights[k] = r.NormFloat64()
			l.Bias[k/widths[i]] -= l.Weights[k] * r.Float64()
		}
		extend(m, l)
	}
	return m, false
}

// problem is a shape in random units, and the error that a solver may add.
type problem struct {
	*model.Model
	box             []interval.Interval
	allowed, height float64
	ordinary        bool // it must not be refused
	about           string
}

func randomProblem(r *rand.Rand, kind int) problem {
	m, steep := randomShape(r, kind)
	return inRandomUnits(r, m, steep)
}

func inRandomUnits(r *rand.Rand, m *model.Model, steep bool) problem {
	p := problem{Model: m, ordinary: !steep}
	units := func(farthest float64) (width, start float64) {
		if width = math.Pow(10, -2+12*r.Float64()); r.IntN(6) == 0 {
			width = math.Pow(10, -9+7*r.Float64())
		}
		start = width * []float64{0, 0, -r.Float64(), math.Pow(farthest, r.Float64())}[r.IntN(4)]
		p.ordinary = p.ordinary && width >= 0.1 && start+width < 1e11
		p.about += fmt.Sprintf(" %.2g+%.2g", start, width)
		return width, start
	}
	first, last := model.Operators[*network.Layer](m)[0], m.Last()
	for i := range first.Inputs {
		width, start := units(1e7)
		p.box = append(p.box, interval.Interval{Lo: start, Hi: start + width})
		for k := range first.Outputs {
			first.Weights[k*first.Inputs+i] /= width
			first.Bias[k] -= first.Weights[k*first.Inputs+i] * start
		}
	}
	height, level := units(1e5)
	for k := range last.Weights {
		last.Weights[k] *= height
	}
	last.Bias[0] = last.Bias[0]*height + level
	share := math.Pow(10, -2-4*r.Float64())
	p.allowed, p.height, p.ordinary = share*height, height, p.ordinary && share >= 2e-4 && level < 2*height
	claimed(m, model.ScopeDomain, []string{"x", "y", "z"}[:len(p.box)]...)
	m.Claim.Tolerance[0], m.Claim.Bound = p.allowed, p.allowed
	p.about += fmt.Sprintf(" within %.2g", share)
	return p
}

// question is one for testdata/probe.py.
type question struct {
	Kind  string
	Point []float64
	Sign  float64
}

func (p *problem) questions(r *rand.Rand) (questions []question) {
	for _, kind := range []string{"free", "at", "at", "below"} {
		var point []float64
		for _, side := range p.box {
			point = append(point, side.Along([]float64{r.Float64(), math.Pow(10, -8*r.Float64())}[r.IntN(2)]))
		}
		questions = append(questions, question{kind, point, 1}, question{kind, point, -1})
	}
	return questions
}

// miss is how far an answer is from the network, or short of the best of some samples, as a share of what is allowed.
func (p *problem) miss(r *rand.Rand, q question, answer []float64) float64 {
	if answer == nil {
		return math.Inf(1)
	}
	at, out := answer[:len(p.box)], answer[len(p.box)]
	if q.Kind == "at" {
		return math.Abs(out-chainOf(p.Model).Apply(q.Point)[0]) / p.allowed
	}
	miss := math.Abs(out - chainOf(p.Model).Apply(at)[0])
	gap := defaultGap * math.Abs(out)
	if q.Kind == "free" { // the file alone is to blame, so a constant in the output is no excuse
		gap = min(gap, defaultGap*20*p.height)
	}
	for range 500 {
		point := slices.Clone(q.Point)
		for i, side := range p.box {
			if q.Kind == "below" {
				side.Hi = point[i]
			}
			point[i] = side.Along(min(max(1.4*r.Float64()-0.2, 0), 1))
		}
		miss = max(miss, q.Sign*(out-chainOf(p.Model).Apply(point)[0])-gap)
	}
	return miss / p.allowed
}

func TestHiGHSIsRightInAnyUnitsOrTheFileIsRefused(t *testing.T) {
	python := os.Getenv("SLANT_TEST_PYTHON")
	if python == "" {
		t.Skip("needs SLANT_TEST_PYTHON, a Python with highspy")
	}
	type job struct {
		Path      string
		Inputs    int
		Tolerance float64
		Questions []question
		problem   problem
	}
	var jobs []job
	var input bytes.Buffer
	folder := t.TempDir()
	for seed := *campaignFirst; seed < *campaignFirst+*campaignCount; seed++ {
		r := rand.New(rand.NewPCG(uint64(seed), 5))
		p, options := randomProblem(r, seed%4), Options{}
		p.about = fmt.Sprintf("seed %d:%s", seed, p.about)
		if err := refusal(t, p.Model, p.box); err != nil {
			if p.ordinary || !errors.Is(err, ErrBeyondSolver) {
				t.Errorf("%s: %v", p.about, err)
			}
			options.Tolerance, p.about = 1e-8, p.about+", tightened"
		}
		var text bytes.Buffer
		if _, err := Write(t.Context(), &text, p.Model, p.box, nil, options); err != nil {
			continue
		}
		j := job{filepath.Join(folder, fmt.Sprint(seed, ".lp")), len(p.box), options.Tolerance, p.questions(r), p}
		if err := errors.Join(os.WriteFile(j.Path, text.Bytes(), 0o600), json.NewEncoder(&input).Encode(j)); err != nil {
			t.Fatal(err)
		}
		jobs = append(jobs, j)
	}
	command := exec.CommandContext(t.Context(), python, "testdata/probe.py")
	command.Stdin, command.Stderr = &input, os.Stderr
	printed, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	answers, r := json.NewDecoder(bytes.NewReader(printed)), rand.New(rand.NewPCG(6, 6))
	worst, tightened := 0.0, 0
	for _, j := range jobs {
		for _, q := range j.Questions {
			var answer []float64
			if err := answers.Decode(&answer); err != nil {
				t.Fatal(err)
			}
			if miss := j.problem.miss(r, q, answer); miss > 1 {
				t.Errorf("%s: %v gave %.6g, which misses by %.2g times what is allowed", j.problem.about, q, answer, miss)
			} else {
				worst = max(worst, miss)
			}
		}
		if j.Tolerance > 0 {
			tightened++
		}
	}
	t.Logf("%d files, %d of them for a tightened solver; the largest miss is %.2g of what is allowed",
		len(jobs), tightened, worst)
}
