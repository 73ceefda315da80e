package lp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Each file has two copies with switches. One copy is on or off, and the other is always on.
func TestHiGHSIsRightOnEveryFormInAnyUnits(t *testing.T) {
	python := os.Getenv("SLANT_TEST_PYTHON")
	if python == "" {
		t.Skip("needs SLANT_TEST_PYTHON, a Python with highspy")
	}
	type job struct {
		Path  string
		Fixed map[string]float64
		Cost  map[string]float64

		wanted, allowed float64
		about           string
	}
	var jobs []job
	var input bytes.Buffer
	folder, files := t.TempDir(), 0
	seeds := []int{168, 484, 2269, 2461, 2683, 2726} // presolve is apt to take these switches at 0 for infeasible
	for i := range *campaignCount {
		seeds = append(seeds, *campaignFirst+i)
	}
	for _, seed := range seeds {
		r := rand.New(rand.NewPCG(uint64(seed), 14))
		options, signs := Options{Copies: 2, Switch: "on"}, []float64{1, -1}
		m, steep := randomShape(r, seed/2%4)
		if seed%2 == 1 {
			m, steep, options.Formulation, signs = randomConvex(r, 1+r.IntN(3), 1, 0), false, Epigraph, signs[:1]
		}
		p := inRandomUnits(r, m, steep)
		var text bytes.Buffer
		if _, err := Write(t.Context(), &text, p.Model, p.box, nil, options); errors.Is(err, ErrBeyondSolver) {
			continue
		} else if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		path := filepath.Join(folder, fmt.Sprint(seed, ".lp"))
		if files++; os.WriteFile(path, text.Bytes(), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
		ask := func(fixed map[string]float64, name string, sign, wanted, allowed float64) {
			fixed["on_2"] = 1
			j := job{path, fixed, map[string]float64{name: sign}, wanted, allowed, fmt.Sprintf("seed %d:%s", seed, p.about)}
			if jobs = append(jobs, j); json.NewEncoder(&input).Encode(j) != nil {
				t.Fatal(j)
			}
		}
		for _, sign := range []float64{1, -1} {
			ask(map[string]float64{"on_1": 0}, "out_1", sign, 0, p.allowed)
			ask(map[string]float64{"on_1": 0}, "x_1", sign, 0, max(1e-5*p.box[0].Mag(), DefaultTolerance))
		}
		for _, sign := range signs {
			fixed, point := map[string]float64{"on_1": 1}, []float64(nil)
			for i, side := range p.box {
				point = append(point, side.Along(r.Float64()))
				fixed[p.Inputs[i]+"_1"] = point[i]
			}
			ask(fixed, "out_1", sign, chainOf(p.Model).Apply(point)[0], p.allowed)
		}
	}
	command := exec.CommandContext(t.Context(), python, "testdata/named.py")
	command.Stdin, command.Stderr = &input, os.Stderr
	printed, err := command.Output()
	if err != nil || files < *campaignCount/4 {
		t.Fatalf("%d files: %v", files, err)
	}
	answers, worst := bytes.NewReader(printed), 0.0
	for _, j := range jobs {
		var got float64
		if _, err := fmt.Fscan(answers, &got); err != nil || !(math.Abs(got-j.wanted) <= j.allowed) {
			t.Errorf("%s: %v at %v gave %v, not %v within %v", j.about, j.Cost, j.Fixed, got, j.wanted, j.allowed)
		} else {
			worst = max(worst, math.Abs(got-j.wanted)/j.allowed)
		}
	}
	t.Logf("%d files; the largest miss is %.2g of what is allowed", files, worst)
}
