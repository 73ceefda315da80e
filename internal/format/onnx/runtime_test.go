package onnx

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// allowance bounds how far two evaluations of a row may differ, by what Network.Roundings promises.
func allowance(n *network.Chain, x []float64) []float64 {
	errs := make([]float64, len(x))
	for i, l := range n.Layers {
		next := make([]float64, l.Outputs)
		for j := range next {
			terms, carried := math.Abs(l.Bias[j]), 0.0
			if l.Kind == network.Dense {
				for k, w := range l.Row(j) {
					terms, carried = terms+math.Abs(w*x[k]), carried+math.Abs(w)*errs[k]
				}
			} else {
				slope, offset := l.Line(j)
				terms, carried = math.Abs(slope*x[j])+math.Abs(offset), math.Abs(slope)*errs[j]
				if l.Kind == network.Normalize {
					terms = math.Abs(slope*x[j]) + math.Abs(slope*l.Mean[j]) + math.Abs(l.Bias[j])
				}
			}
			roundings := arithmetic.Floating.In(n.Precision).Layers(n)[i].Roundings
			next[j] = carried + float64(roundings)*(n.Precision.Roundoff()+0x1p-53)*terms
			if l.Activation == network.Tanh || l.Activation == network.Sigmoid {
				next[j] += network.ActivationRoundoffs * n.Precision.Roundoff()
			}
		}
		x, errs = (&network.Chain{Layers: n.Layers[i : i+1]}).Apply(x), next
	}
	return errs
}

func testPython(t *testing.T) string {
	t.Helper()
	python := os.Getenv("SLANT_TEST_PYTHON")
	if python == "" {
		t.Skip("needs SLANT_TEST_PYTHON, a Python with numpy, onnx and onnxruntime")
	}
	return python
}

type runtimeRows struct{ Inputs, Outputs []float64 }

// runInRuntime runs each file on random rows in ONNX Runtime, all of whose optimisations are on.
func runInRuntime(t *testing.T, files map[string][]byte) map[string]runtimeRows {
	t.Helper()
	python := testPython(t)
	folder, names := t.TempDir(), map[string]string{}
	for name, data := range files {
		path := filepath.Join(folder, fmt.Sprint(len(names), ".onnx"))
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		names[path] = name
	}
	arguments := slices.AppendSeq([]string{"testdata/run.py"}, maps.Keys(names))
	command := exec.CommandContext(t.Context(), python, arguments...) //nolint:gosec // the tester's own Python
	command.Stderr = t.Output()
	printed, err := command.Output()
	var results map[string]runtimeRows
	if err != nil || json.Unmarshal(printed, &results) != nil || len(results) != len(files) {
		t.Fatalf("ONNX Runtime failed: %v", err)
	}
	named := map[string]runtimeRows{}
	for path, result := range results {
		named[names[path]] = result
	}
	return named
}

// agreeWithRuntime imports each file and compares it with ONNX Runtime.
func agreeWithRuntime(t *testing.T, files map[string][]byte) {
	t.Helper()
	for name, result := range runInRuntime(t, files) {
		m, err := readBytes(files[name])
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var got, allowed []float64
		for x := range slices.Chunk(result.Inputs, m.Network.Inputs()) {
			if chain := chainOf(m); chain != nil {
				got, allowed = append(got, chain.Apply(x)...), append(allowed, allowance(chain, x)...)
				continue
			}
			encloser := prover.NewEncloser(t.Context(), m.Network, taylor.NewSpace(0, 2), arithmetic.Floating)
			for _, y := range encloser.Over(interval.AppendPoints(nil, x)...) {
				got, allowed = append(got, y.C[0]), append(allowed, min(y.Rem+y.Drift, 1))
			}
		}
		if len(got) != len(result.Outputs) {
			t.Fatalf("%s: %d outputs, want %d", name, len(got), len(result.Outputs))
		}
		for i, want := range result.Outputs {
			if !(math.Abs(got[i]-want) <= allowed[i]) {
				t.Errorf("%s: output %d is %v, want %v ± %.1g", name, i, got[i], want, allowed[i])
				break
			}
		}
	}
}

func TestExportsInRuntime(t *testing.T) {
	files := map[string][]byte{"claimed": written(t, claimed())}
	for name, m := range everyLayer() {
		files[name] = written(t, m)
	}
	r := rand.New(rand.NewPCG(1, 4))
	for i := range oracle.Trials(40) {
		g := oracle.RandomGraph(r, oracle.Pick(r, network.Float32, network.Float64), 2, true, network.Identity, network.Tanh)
		if !slices.ContainsFunc(g.Nodes, func(n network.Node) bool { return n.Operator.Name() == string(network.Quotient) }) {
			name := fmt.Sprint("graph ", i)
			files[name] = written(t, &model.Model{Network: g})
			again, err := readBytes(files[name])
			row, near := []float64{0.3, -0.7}, func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }
			if err != nil || !slices.EqualFunc(again.Network.Apply(row), g.Apply(row), near) {
				t.Errorf("%s does not come back: %v", name, err)
			}
		}
	}
	agreeWithRuntime(t, files)
}

func TestImportsInRuntime(t *testing.T) {
	files := map[string][]byte{}
	for text := range importable() {
		files["float32 "+text] = sketch(float32Element, text)
		if !strings.Contains(text, "Conv") { // ONNX Runtime has none in float64
			files["float64 "+text] = sketch(float64Element, text)
		}
	}
	agreeWithRuntime(t, files)
}

func TestGraphsInRuntime(t *testing.T) {
	files := map[string][]byte{}
	for _, text := range []string{
		"y=Softmax(x;axis=1)", "y=Softmax(x;axis=2)", "opset/11 y=Softmax(x)", "y=LogSoftmax(x)",
		"opset/17 g:2,3 b:2,3 y=LayerNormalization(x,g,b;axis=1)", "opset/17 g:3 y=LayerNormalization(x,g;epsilon=0.1)",
		"y=ReduceMax(x;axes=[2];keepdims=0)", "y=ReduceMin(x;axes=[1,2])", "m=ReduceMean(x;axes=[1]) y=Sub(x,m)",
		"y=ReduceSumSquare(x;axes=[-1])", "opset/18 a@1 y=ReduceMean(x,a;keepdims=0)",
		"s@-1 e@-9 a@2 d@-2 y=Slice(x,s,e,a,d)", "s@1,0 e@9,2 a@-1,1 y=Slice(x,s,e,a)",
		"opset/9 y=Slice(x;starts=[0,1];ends=[2147483647,2];axes=[0,2])",
		"i@2,-3,2 y=Gather(x,i;axis=2)", "i@@1 y=Gather(x,i;axis=1)",
		"r@1,2,3 y=Tile(x,r)", "t=Tanh(x) y=Concat(x,t,x;axis=1)", "i@1 g=Gather(x,i;axis=2) y=Concat(g,x;axis=-1)",
		"i@1 g=Gather(x,i;axis=1) j@0 h=Gather(x,j;axis=2) y=Mul(g,h)",
		"i@1 g=Gather(x,i;axis=2) b:2,4 y=Add(g,b)", "i@1 g=Gather(x,i;axis=2) s=Shape(x) e=Expand(g,s) y=Max(e,x)",
		"b:3 s=Shape(x) e=Expand(b,s) y=Concat(e,x;axis=2)", "b:2,1 c:3 d=Neg(c) y=Min(b,x,d)",
		"b:3 a=Exp(x) y=Div(b,a)", "b:2,1 y=PRelu(x,b)", "v:3 y=PRelu(x,v)",
		"i@2 o@1 t@2 s=Shape(x) n=Gather(s,i) m=Add(n,o) h=Div(m,t) y=Slice(x,h,n,i)",
		"w:6,6 b:6 f=Flatten(x) z=MatMul(f,w) a=Add(z,b) r=Relu(z) y=Sub(a,r)",
		"w:6,6 f=Flatten(x) z=MatMul(f,w) i=Identity(z) r=Relu(z) y=Mul(i,r)",
		"w:6,6 f=Flatten(x) y=MatMul(f,w) unused=Relu(y)",
		"i@4,0 c@2,1 f=Flatten(x) j=Reshape(i,c) t=Transpose(f) g=GatherND(t,j) y=Transpose(g;perm=[1,0])",
	} {
		for _, rows := range []string{"n", "1", "2"} {
			files["float32 "+rows+" "+text] = sketch(float32Element, "x:"+rows+",2,3 "+text)
		}
		if !strings.Contains(text, "PRelu") { // ONNX Runtime has none in float64
			files["float64 "+text] = sketch(float64Element, "x:n,2,3 "+text)
		}
	}
	for _, file := range files {
		checkImport(t, file)
	}
	agreeWithRuntime(t, files)
}

func TestOtherToolsFiles(t *testing.T) {
	paths, _ := filepath.Glob("../../../../shared/data/onnx/*.onnx")
	if len(paths) == 0 {
		t.Skip("needs the published networks in ../shared/data/onnx")
	}
	refused := map[string]string{
		"fc_matMul.onnx": `operator "Add" at node 1`,
	}
	files := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path) //nolint:gosec // test data
		if err != nil {
			t.Fatal(err)
		}
		if want, ok := refused[filepath.Base(path)]; !ok {
			files[path] = data
			checkImport(t, data)
		} else if _, err := readBytes(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
	agreeWithRuntime(t, files)
}
