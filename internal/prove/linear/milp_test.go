package linear

import (
	"bytes"
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear/guess"
	"github.com/slant-nn/slant/internal/prove/linear/relax"
)

func TestVerdictsTurnAtTheMaximumOfAMILP(t *testing.T) {
	python := os.Getenv("SLANT_TEST_PYTHON")
	if python == "" {
		t.Skip("needs SLANT_TEST_PYTHON, a Python with highspy")
	}
	r := rand.New(rand.NewPCG(5, 5))
	var graphs []*network.Graph
	var layers [][]network.Operator
	for trial := range oracle.Trials(3) {
		g := randomChain(r, network.ReLU, [][]int{{4, 8, 8, 8, 1}, {14, 9, 9, 1}, {13, 20, 1}}[trial%3]...)
		path, _ := g.Path()
		graphs, layers = append(graphs, g), append(layers, path)
	}
	text, err := json.Marshal(layers)
	if err != nil {
		t.Fatal(err)
	}
	solver := exec.Command(python, "testdata/greatest.py")
	solver.Stdin, solver.Stderr = bytes.NewReader(text), os.Stderr
	var maxima []float64
	if text, err = solver.Output(); err != nil || json.Unmarshal(text, &maxima) != nil {
		t.Fatal(err, string(text))
	}
	for i, g := range graphs {
		for _, kind := range []arithmetic.Kind{arithmetic.Real, arithmetic.Floating} {
			n := prepared(t, g, kind)
			above, below := reaches(n, g, maxima[i]+1e-3, 1), reaches(n, g, maxima[i]-1e-4, 1)
			if !above.Excluded || below.At == nil || !reflect.DeepEqual(above, reaches(n, g, maxima[i]+1e-3, 0)) {
				t.Errorf("network %d: %+v above the maximum, and %+v below", i, above, below)
			}
		}
	}
}

// Tightening removes runs, so it is held to a known one that barely meets the row.
func TestTighteningKeepsEveryUnsafeRun(t *testing.T) {
	r, shaved := rand.New(rand.NewPCG(6, 6)), 0
	for trial := range oracle.Trials(60) {
		g := randomChain(r, network.ReLU, [][]int{{4, 10, 1}, {3, 8, 6, 1}}[trial%2]...)
		x := make([]float64, g.Inputs())
		for draw := range 200 {
			other := []float64{2*r.Float64() - 1, 2*r.Float64() - 1, float64(r.IntN(2)*2 - 1), 1}[:len(x)]
			if draw == 0 || g.Apply(other)[0] > g.Apply(x)[0] {
				x = other
			}
		}
		n, rows := prepared(t, g, arithmetic.Real).relaxed, []Row{{Outputs: []float64{-1}, Constant: g.Apply(x)[0] - 1e-13}}
		var piece relax.Piece
		var program guess.Program
		b, first := n.Bounder(), *g.Nodes[0].Operator.(*network.Layer)
		piece.Reset(n, cube(len(x)))
		for range 4 {
			if b.Enter(context.Background(), &piece, relax.Brisk) != relax.Relaxed {
				t.Fatalf("trial %d: nothing is left", trial)
			}
			program.Build(b, n.Frame(), rows, b.Below(rows)[0].Least)
			program.Tighten(context.Background(), b, func(s relax.Shaving) { b.Shave(rows, s) })
		}
		shaved += len(piece.Cuts)
		for j, z := range piece.Ranges[len(x):][:first.Outputs] {
			if sum := first.Bias[j] + dot(first.Row(j), x); !z.Contains(sum) {
				t.Fatalf("trial %d: unit %d has the sum %v, outside %v", trial, j, sum, z)
			}
		}
	}
	if shaved == 0 {
		t.Error("no unit was fixed")
	}
}
