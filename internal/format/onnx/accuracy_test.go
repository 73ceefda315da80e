package onnx

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/slant-nn/slant/internal/compute/engine"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

var accuracyPoints = flag.Int("points", 600, "arguments at which each activation's accuracy is measured")

// wideArguments covers every magnitude, and the places where elementary functions tend to lose digits.
func wideArguments(precision network.Precision) []float64 {
	random, x := rand.New(rand.NewPCG(3, 4)), []float64{0, 1, -1, 0.1, 2, 20}
	for len(x) < *accuracyPoints {
		signed := func(size float64) float64 { return size * (2*random.Float64() - 1) }
		near := signed(math.Pow(10, -16*random.Float64()))
		x = append(x, signed(1), signed(4), signed(20), signed(750), signed(1e9), near, 1+near, near-1,
			math.Round(signed(100))*math.Pi/2+near, signed(math.Pow(precision.Max()/8, signed(1))))
	}
	for i := range x {
		if x[i] = precision.Round(x[i]); math.Abs(x[i]) < precision.Underflow() {
			x[i] = 0
		}
	}
	return x
}

func engineValues[T float32 | float64](net *network.Chain, x []float64) []float64 {
	rows, results, y := make([]T, len(x)), make([]T, len(x)), make([]float64, len(x))
	for i := range x {
		rows[i] = T(x[i])
	}
	engine.New[T](net).Eval(results, rows)
	for i := range y {
		y[i] = float64(results[i])
	}
	return y
}

// checkDrift holds computed values against the rounding model. With -v it prints the share of the bound that they use.
func checkDrift(t *testing.T, name string, net *network.Chain, x, computed []float64) (bounded int) {
	t.Helper()
	f := net.Layers[0].Activation.Formula()
	drifter, exact, used := f.Drifter(net.Precision), f.Evaluator(taylor.NewSpace(1, 2)), 0.0
	for i, y := range computed {
		bound := drifter.Over(interval.Point(x[i]), 0)
		if math.IsInf(bound.Drift, 1) {
			continue
		}
		bounded++
		off := exact.Enclose(interval.Point(x[i])).Shift(-y).Mig()
		if !(off <= bound.Drift) || !bound.Range.Contains(y) {
			t.Errorf("%s in %v at %v: %v is off by %g, and the model says %+v", name, net.Precision, x[i], y, off, bound)
			break
		}
		if off > 0 {
			used = max(used, off/bound.Drift)
		}
	}
	t.Logf("%.2f of the bound: %s in %v", used, name, net.Precision)
	return bounded
}

func TestEngineKeepsToTheRoundingModel(t *testing.T) {
	for precision, values := range map[network.Precision]func(*network.Chain, []float64) []float64{
		network.Float32: engineValues[float32], network.Float64: engineValues[float64],
	} {
		x, texts, bounded := wideArguments(precision), sampleActivations(60), 0
		for _, text := range texts {
			net := chainOf(activating(t, text, precision))
			bounded += checkDrift(t, text, net, x, values(net, x))
		}
		if bounded < len(x)*len(texts)*2/3 {
			t.Errorf("%v: only %d of %d values have a bound", precision, bounded, len(x)*len(texts))
		}
	}
}

// The real argument lies anywhere in a cell, and the engine is given another within the drift.
func TestRoundingModelCarriesTheArgumentsDrift(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, text := range sampleActivations(300) {
		for _, precision := range []network.Precision{network.Float64, network.Float32} {
			activation := chainOf(activating(t, text, precision)).Layers[0].Activation
			drifter, exact := activation.Formula().Drifter(precision), activation.Formula().Evaluator(taylor.NewSpace(1, 2))
			for range *accuracyPoints / 10 {
				size := func(digits float64) float64 {
					return random.NormFloat64() * math.Pow(10, -digits*random.Float64())
				}
				given := precision.Round(float64(random.IntN(5)-2) + size(8))
				meant := interval.Point(given + size(10))
				cell := meant.Hull(meant.Shift(size(6)))
				bound, y := drifter.Over(cell, meant.Shift(-given).Mag()), precision.Round(activation.Apply(given))
				off := exact.Enclose(meant).Shift(-y).Mig()
				if !math.IsInf(bound.Drift, 1) && (!(off <= bound.Drift) || !bound.Range.Contains(y)) {
					t.Fatalf("%s in %v at %v for %v in %v: %v is off by %g, and the model says %+v",
						text, precision, given, meant.Lo, cell, y, off, bound)
				}
			}
		}
	}
}

// runtimeCase is a file of one input and one output, as Slant reads it, and the arguments to run it on.
type runtimeCase struct {
	name string
	file []byte
	net  network.Net
	x    []float64
}

// applyInRuntime runs files with ONNX Runtime's default optimiser. One that it cannot load gives nil.
func applyInRuntime(t *testing.T, cases []runtimeCase) [][]float64 {
	t.Helper()
	python, folder, paths := testPython(t), t.TempDir(), make([]string, len(cases))
	for i, c := range cases {
		paths[i] = filepath.Join(folder, fmt.Sprint(i, ".onnx"))
		arguments, _ := binary.Append(nil, binary.LittleEndian, c.x)
		if os.WriteFile(paths[i], c.file, 0o600) != nil || os.WriteFile(paths[i]+".in", arguments, 0o600) != nil {
			t.Fatal("cannot write ", paths[i])
		}
	}
	command := exec.CommandContext(t.Context(), python, append([]string{"testdata/apply.py"}, paths...)...)
	if printed, err := command.CombinedOutput(); err != nil {
		t.Fatalf("ONNX Runtime failed: %v\n%s", err, printed)
	}
	results := make([][]float64, len(cases))
	for i, c := range cases {
		if raw, err := os.ReadFile(paths[i] + ".out"); err == nil {
			results[i] = make([]float64, len(c.x))
			if _, err := binary.Decode(raw, binary.LittleEndian, results[i]); err != nil {
				t.Fatalf("%s: %v", c.name, err)
			}
		}
	}
	return results
}

func TestRuntimeKeepsToTheRoundingModel(t *testing.T) {
	var cases []runtimeCase
	add := func(name string, file []byte) {
		m, err := readBytes(file)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		cases = append(cases, runtimeCase{name, file, chainOf(m), wideArguments(m.Network.Precision)})
	}
	for _, text := range sampleActivations(60) {
		add(text, written(t, activating(t, text, network.Float64)))
		add(text, written(t, activating(t, text, network.Float32)))
	}
	for text := range foreignActivations() {
		add(text, sketch(float32Element, "x:n,1 "+text))
	}
	for _, operator := range []string{"Softplus", "Mish", "Elu", "Selu", "Softsign", "HardSigmoid", "LeakyRelu"} {
		add(operator+" by its definition", sketch(float64Element, "x:n,1 opset/18 y="+operator+"(x)"))
	}
	for i, computed := range applyInRuntime(t, cases) {
		c := cases[i]
		if computed == nil {
			t.Errorf("%s does not run in %v", c.name, c.net.Graph().Precision)
		}
		chain, _ := c.net.Chain()
		checkDrift(t, c.name, chain, c.x, computed)
	}
}
