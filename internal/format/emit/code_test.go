package emit

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula/interval"
	arith "github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
	"github.com/slant-nn/slant/internal/prove/prover"
)

var precisions = []network.Precision{network.Float64, network.Float32}

// randomLine has knots that are even, crowded at one end, or in clumps, at any scale.
func randomLine(r *rand.Rand, p network.Precision, outputs int) *network.Chain {
	units := oracle.Pick(r, 1, 2, 3, 9, 40, 300)
	scale, offset, power := math.Pow(10, oracle.Pick(r, 0., 0, 3, -5, 12, -20)), oracle.Pick(r, 0., 0, -0.5, 1000),
		oracle.Pick(r, 1., 1, 3, 12)
	hidden, last := network.NewDense(1, units, network.ReLU), network.NewDense(units, outputs, network.Identity)
	for i := range units {
		hidden.Weights[i] = p.Round(oracle.Pick(r, 1, -1, 1, r.NormFloat64()))
		share := (float64(i) + r.Float64()/2) / float64(units)
		hidden.Bias[i] = p.Round(-hidden.Weights[i] * scale * (offset + math.Pow(share, power)))
	}
	for i := range last.Weights {
		last.Weights[i] = p.Round(r.NormFloat64())
	}
	return &network.Chain{Precision: p, Layers: []network.Layer{hidden, last}}
}

func neighbours(p network.Precision, x float64) []float64 {
	if p == network.Float32 {
		return []float64{float64(math.Nextafter32(float32(x), -math.MaxFloat32)), p.Round(x),
			float64(math.Nextafter32(float32(x), math.MaxFloat32))}
	}
	return []float64{interval.Prev(x), x, interval.Next(x)}
}

func TestTablesKeepTheirOwnRounding(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var trials []trial
	for i := range oracle.Trials(24) {
		c := trial{Function: Function{Network: randomLine(r, precisions[i%2], 1+i%3/2)}}
		hidden := c.Network.Graph().LayerOf(1)
		for range 20 {
			unit := r.IntN(hidden.Outputs)
			knot := -hidden.Bias[unit] / hidden.Weights[unit]
			c.rows = append(append(c.rows, neighbours(c.Network.Graph().Precision, knot)...), knot*(1+r.NormFloat64()/10),
				knot*10*r.NormFloat64())
		}
		trials = append(trials, c)
	}
	inEachLanguage(t, func(t *testing.T, run runner) {
		for i, got := range run(t, trials) {
			net, _ := trials[i].Network.Chain()
			lines, _ := piecewise.All(net)
			for row, x := range trials[i].rows {
				for output, want := range oracle.Real(net, oracle.Number(x)) {
					y := got[row*len(lines)+output]
					off, allowed := oracle.Distance(y, want), lines[output].In(arith.Lookup).Rounding(interval.Point(x))
					if !(off <= allowed) {
						t.Fatalf("trial %d at %v: %v is off by %v, and %v is allowed", i, x, y, off, allowed)
					}
				}
			}
		}
	})
}

func TestTheGridHoldsEveryPiece(t *testing.T) {
	r, grids := rand.New(rand.NewPCG(3, 4)), 0
	for i := range oracle.Trials(400) {
		p := precisions[i%2]
		line, _ := piecewise.Of(randomLine(r, p, 1), 0)
		var knots []float64
		for _, e := range entriesOf(line, p)[1:] {
			knots = append(knots, e.Start)
		}
		g := gridFor(knots, p)
		if g.first == nil {
			continue
		}
		grids++
		points := append(slices.Clone(knots), -p.Max(), p.Max(), 0)
		for b := range g.first {
			points = append(points, g.low+float64(b)/g.scale)
		}
		for _, point := range points {
			for _, x := range neighbours(p, point) {
				first := g.first[int(min(max(p.Round(p.Round(x-g.low)*g.scale), 0), float64(len(g.first)-1)))]
				piece, on := slices.BinarySearch(knots, x)
				if on {
					piece++
				}
				if piece < first || piece >= first+g.window || first+g.window > len(knots)+1 {
					t.Fatalf("trial %d: %v is in piece %d, and the grid gives %d from %d", i, x, piece, g.window, first)
				}
			}
		}
	}
	if grids < 40 {
		t.Errorf("only %d lines had a grid", grids)
	}
}

func alone(t *testing.T, p network.Precision, text string) *network.Chain {
	t.Helper()
	activation, err := network.ParseActivation(text)
	if err != nil {
		t.Fatal(err)
	}
	layer := network.NewDense(1, 1, activation)
	layer.Weights[0] = 1
	return &network.Chain{Precision: p, Layers: []network.Layer{layer}}
}

func TestActivationsAreAsAccurateAsProofsAssume(t *testing.T) {
	texts := []string{
		"x^7", "x^-3", "x^0", "x^1.5", "x^100", "2^x", "x/(1+abs(x))", "if(x<0.3, x^2, -1)",
		"if(x==1, 0, 2)", "hypot(x, 2)", "3",
		"min(x, -0.1)", "max(0.01*x, x)", "if(x>0, x, x/0)", "1-(-x)", "x*1e-60", "sin(x)^0", "asin(x/2)+acos(-x)",
	}
	texts = append(texts, oracle.Calls()...)
	r := rand.New(rand.NewPCG(5, 6))
	var trials []trial
	for _, p := range precisions {
		for _, text := range texts {
			c := trial{Function: Function{Network: alone(t, p, text)}}
			for range oracle.Trials(300) {
				x := oracle.Pick(r, r.NormFloat64(), 30*r.NormFloat64(), 1+r.NormFloat64()*1e-6,
					math.Exp(40*r.NormFloat64()), -math.Exp(5*r.NormFloat64()))
				c.rows = append(c.rows, p.Round(min(x, 1e30)))
			}
			trials = append(trials, c)
		}
	}
	inEachLanguage(t, func(t *testing.T, run runner) {
		for i, got := range run(t, trials) {
			net, _ := trials[i].Network.Chain()
			judged := 0
			a := net.Layers[0].Activation
			drifter := a.Formula().Drifter(net.Precision)
			for row, x := range trials[i].rows {
				allowed := drifter.Over(interval.Point(x), 0)
				if math.IsInf(allowed.Drift, 1) {
					continue
				}
				if judged++; !allowed.Range.Contains(got[row]) {
					t.Fatalf("%v in %v at %v gives %v, outside %v", a, net.Precision, x, got[row], allowed.Range)
				}
			}
			if judged < 20 {
				t.Errorf("%v in %v had a bound at only %d points", a, net.Precision, judged)
			}
		}
	})
}

func randomLayers(r *rand.Rand, p network.Precision) *network.Chain {
	net, width := &network.Chain{Precision: p}, 2+r.IntN(6)
	for range 1 + r.IntN(4) {
		activation := oracle.Pick(r, network.Identity, network.ReLU, network.Tanh, network.Sigmoid, network.SiLU)
		kind := oracle.Pick(r, network.Dense, network.Dense, network.Scale, network.Divide, network.Normalize)
		outputs := width
		if kind == network.Dense {
			outputs = 1 + r.IntN(7)
		}
		layer := oracle.RandomLayer(r, p, kind, width, outputs, 2)
		layer.Activation = activation
		if kind == network.Dense && r.IntN(2) == 0 {
			sparse, share := network.NewSparse(width, activation), oracle.Pick(r, 0, 0.5, 0.5)
			for i, bias := range layer.Bias {
				var columns []int
				for j := range width {
					if r.Float64() < share {
						columns = append(columns, j)
					}
				}
				sparse.AddNeuron(columns, layer.Row(i)[:len(columns)], bias)
			}
			layer = sparse
		}
		net.Layers, width = append(net.Layers, layer), outputs
	}
	return net
}

// The generated outputs stand as a table's targets: in real arithmetic the network must be within its allowance of them.
func TestLayersKeepTheirRounding(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	var trials []trial
	for i := range oracle.Trials(70) {
		c := trial{Function: Function{Network: randomLayers(r, precisions[i%2])}}
		if i%7 >= 3 {
			c.Network = oracle.RandomGraph(r, precisions[i%2], 1+i%3, true, network.Identity, network.ReLU, network.Tanh).Pruned()
		}
		for range c.Network.Inputs() {
			c.rows = append(c.rows, r.NormFloat64())
		}
		trials = append(trials, c)
	}
	inEachLanguage(t, func(t *testing.T, run runner) {
		for i, got := range run(t, trials) {
			dense, _ := trials[i].Network.Graph().Densified()
			if slices.ContainsFunc(dense.Apply(trials[i].rows), func(y float64) bool { return !(math.Abs(y) < 1e30) }) {
				continue // it divides by zero
			}
			proof := prover.Rows(t.Context(), dense, slices.Concat(trials[i].rows, got),
				make([]prover.Tolerance, len(got)), prover.Options{})
			if !(proof.Worst.Error <= proof.Rounding) {
				t.Errorf("trial %d: %v is off by %v, and %v is allowed", i, got, proof.Worst.Error, proof.Rounding)
			}
		}
	})
}

func TestClampAndOddInputs(t *testing.T) {
	r, nan, inf := rand.New(rand.NewPCG(9, 9)), math.NaN(), math.Inf(1)
	hostile := []string{
		"*/ #error out", "a\nb */", `trailing \`, "??/", "/* open", "a\u202e\ufeff\x00",
		strings.Repeat("x", 300) + " y", "", "  " + strings.Repeat("long*/ ", 60),
	}
	var trials []trial
	for _, net := range []*network.Chain{
		alone(t, network.Float32, "x^3"), randomLine(r, network.Float32, 1), randomLine(r, network.Float64, 1),
	} {
		trials = append(trials, trial{Function{Network: net, Clamp: []interval.Interval{{Lo: 0.1, Hi: 0.7}},
			About: hostile}, []float64{0.1, -inf, 0.7, 1e30, nan}})
	}
	for _, text := range []string{
		"step", "max(x,0)+0.01*min(x,0)", "if(x<0, 1, 2)", "if(x==1, 0, 2)", "x^0", "1^x", "sign", "softplus", "3",
	} {
		trials = append(trials, trial{Function{Network: alone(t, network.Float32, text)}, []float64{0, 0, 0, 0, nan}})
	}
	for range 6 {
		trials = append(trials, trial{Function{Network: randomLine(r, network.Float64, 1)},
			[]float64{-inf, inf, 1e308, -1e308, nan}})
	}
	inEachLanguage(t, func(t *testing.T, run runner) {
		for i, y := range run(t, trials) {
			if !math.IsNaN(y[4]) || trials[i].Clamp != nil && (y[0] != y[1] || y[2] != y[3]) {
				t.Errorf("trial %d gives %v", i, y)
			}
		}
	})
}

func TestNamesAreChecked(t *testing.T) {
	net := alone(t, network.Float64, "tanh")
	for _, name := range []string{
		"", "a b", "1a", "f(){}", "é", "_x", "int", "main", "exp", "sqrtf", "size_t", "a\n", "qsort", "isalpha",
	} {
		if C(io.Discard, &Function{Network: net, Name: name}) == nil {
			t.Errorf("C took the name %q", name)
		}
	}
	for _, names := range [][2]string{
		{"", "p"}, {"a b", "p"}, {"func", "p"}, {"math", "p"}, {"bool", "p"}, {"init", "p"}, {"F", "a;b"},
		{"F", "_"}, {"F", "go"},
	} {
		if Go(io.Discard, &Function{Network: net, Name: names[0], Package: names[1]}) == nil {
			t.Errorf("Go took the name and package %q", names)
		}
	}
}

func FuzzComment(f *testing.F) {
	for _, text := range []string{
		"*/", "*\x00/", "???/", "a\\", "a\\ ", " " + strings.Repeat("é ", 200), strings.Repeat(" ", 300) + "a",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, line := range commentLines([]string{text}) {
			if strings.Contains(line, "*/") || strings.Contains(line, "/*") || strings.Contains(line, "??") ||
				strings.ContainsAny(line, "\r\n\x00\ufeff") || strings.HasSuffix(line, `\`) {
				t.Errorf("%q gives the line %q", text, line)
			}
		}
	})
}

func TestCRefusesOptionsThatVoidABound(t *testing.T) {
	compiler, folder := needCompiler(t), t.TempDir()
	var source bytes.Buffer
	if err := C(&source, &Function{Network: alone(t, network.Float64, "x/10"), Name: "net"}); err != nil {
		t.Fatal(err)
	}
	writeFile(t, folder, "net.c", source.Bytes())
	for option, compiles := range map[string]bool{"-O3": true, "-ffast-math": false, "-fsingle-precision-constant": false} {
		// A compiler that ignores an option warns of it.
		complaints, err := exec.Command(compiler, "-Werror", "-fsyntax-only", option,
			filepath.Join(folder, "net.c")).CombinedOutput()
		if (err == nil) != compiles {
			t.Errorf("with %s: %v\n%s", option, err, complaints)
		}
	}
}

func TestAScaleThatOverflowsIsRefused(t *testing.T) {
	layer := network.NewElementwise(network.Normalize, 1)
	layer.Weights[0], layer.Variance[0] = 0x1p100, 0x1p-100
	net := &network.Chain{Precision: network.Float32, Layers: []network.Layer{layer}}
	if C(io.Discard, &Function{Network: net, Name: "net"}) == nil || NumPy(io.Discard, net) == nil {
		t.Error("a slope of 2^150 was written in float32")
	}
}
