package onnx

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

var perturbedGraphs = flag.Int("graphs", 400, "perturbed patterns to run in ONNX Runtime")

const (
	erfGELU         = "r#1.4142135623730951 o#1 d=Div(x,r) e=Erf(d) s=Add(e,o) p=Mul(x,s) "
	spelledNormText = "t#2 e#0.01 G:2 B:2 m=ReduceMean(x;axes=[-1]) d=Sub(x,m) p=Pow(d,t) u=ReduceMean(p;axes=[-1]) " +
		"s=Add(u,e) r=Sqrt(s) n=Div(d,r) g=Mul(n,G) y=Add(g,B)"
	tanhGELU = "h#0.5 k#0.7978846 c#0.044715 o#1 a=Mul(x,h) %s " +
		"d=Mul(x,c) e=Mul(d,x) f=Add(e,o) g=Mul(b,f) t=Tanh(g) u=Add(t,o) y=Mul(a,u)"
)

func layersOf(m *model.Model) string {
	var layers []string
	for _, l := range chainOf(m).Layers {
		layers = append(layers, strings.TrimSuffix(fmt.Sprintf("%v/%v", l.Kind, l.Activation), "/identity"))
	}
	return strings.Join(layers, " ")
}

func TestGraphsThatTheOptimiserMistakesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		fmt.Sprintf(tanhGELU, "b=Div(x,k)"):                                         "may run GELU in its place",
		fmt.Sprintf(tanhGELU, "b=Max(k,x)"):                                         "may run GELU in its place",
		fmt.Sprintf(tanhGELU, "i=Div(o,x) b=Mul(i,k)"):                              "may run GELU in its place",
		erfGELU + "h#0.500004 q=Dropout(p) y=Mul(q,h)":                              "for the 0.5 of GELU",
		erfGELU + "h#0.499996 q=Cast(p;to=1) n=Mul(q,o) y=Mul(h,n)":                 "for the 0.5 of GELU",
		"w:2,2 t=Transpose(w;perm=[0,1]) y=Gemm(x,t)":                               "all the same",
		"r#1.41421 o#1 d=Div(x,r) k=Dropout(d) e=Erf(k) s=Add(e,o) y=Mul(x,s)":      "apart from the rest",
		fmt.Sprintf(tanhGELU, "i=Mul(x,k) b=Dropout(i)"):                            "apart from the rest",
		strings.Replace(spelledNormText, "t#2", "t#4", 1):                           "like a layer norm",
		strings.Replace(spelledNormText, "Sub(x,m)", "Sub(m,x)", 1):                 "like a layer norm",
		strings.Replace(spelledNormText, "Add(u,e)", "Add(e,u)", 1):                 "like a layer norm",
		strings.Replace(spelledNormText, "Div(d,r)", "Div(r,d)", 1):                 "like a layer norm",
		strings.Replace(spelledNormText, "r=Sqrt(s)", "q=Sqrt(s) r=Identity(q)", 1): "like a layer norm",
	} {
		_, err := readBytes(sketch(float32Element, "x:n,2 "+text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestGraphsAreReadAsTheOptimiserRunsThem(t *testing.T) {
	for text, want := range map[string]string{
		"c#1e-30 a=Exp(x) m=Mul(a,c) y=MatMul(m,w)":                "scale/exp(x) scale dense",
		"c#1e-30 z#0 a=Exp(x) m=Div(a,c) n=Add(m,z) y=MatMul(n,w)": "scale/exp(x) divide dense",
		"c#2 a=Exp(x) m=Mul(a,c) y=Gemm(m,w)":                      "scale/exp(x)*2 dense",
		erfGELU + "h#0.5 m=Mul(p,h) y=MatMul(m,w)":                 "scale/gelu dense",
		"z=MatMul(x,w) s=Sigmoid(z) m=Mul(z,s) y=MatMul(m,w)":      "dense/silu dense",
		"opset/18 y=Softplus(x)":                                   "scale/log(exp(x) + 1)",
		"opset/18 y=Mish(x)":                                       "scale/x*tanh(log(exp(x) + 1))",
	} {
		m, err := readBytes(sketch(float64Element, "x:n,2 w:2,2 "+text))
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := layersOf(m); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

// Earlier releases gave an activation's constants no axes.
func TestExportsWithBareConstants(t *testing.T) {
	reread := func(m *model.Model) (*model.Model, error) {
		b := newBuilder(m)
		b.single = nil
		graph, err := b.encode(m)
		if err != nil {
			t.Fatal(err)
		}
		return readBytes(encoded{}.integer(modelIRVersion, writtenIRVersion).
			bytes(modelOpset, encoded{}.integer(opsetVersion, writtenOpset)).bytes(modelGraph, graph))
	}
	for text, opens := range map[string]bool{
		"gelu": true, "x*(erf(x/1.41421)+1)*0.500004": true, "0.5*x*(1+tanh(x*0.7978846*(1+0.044715*x*x)))": true,
		"0.5*x*(1+tanh(x/0.7978846*(1+0.044715*x*x)))": false,
	} {
		want := activating(t, text, network.Float32)
		got, err := reread(want)
		if (err == nil) != opens || opens && !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	want := convolutional(network.GELU)
	if got, err := reread(want); err != nil || !reflect.DeepEqual(got.Network, want.Network) {
		t.Errorf("a convolutional network: %v", err)
	}
}

// patterns are what the optimiser looks for, each from x to y on rows of two. W is a matrix, and V a vector.
func patterns() []string {
	return []string{
		erfGELU + "h#0.5 y=Mul(p,h)",
		erfGELU + "h#0.500004 q=Dropout(p) y=Mul(q,h)",
		"r#1.41421 o#1 h#0.5 d=Div(x,r) e=Erf(d) s=Add(e,o) p=Mul(x,h) y=Mul(p,s)",
		fmt.Sprintf(tanhGELU, "b=Mul(x,k)"),
		fmt.Sprintf(tanhGELU, "i=Div(o,x) b=Mul(i,k)"),
		"t#3 c#0.044715 k#0.7978846 o#1 h#0.5 p=Pow(x,t) q=Mul(p,c) s=Add(x,q) " +
			"u=Mul(s,k) v=Tanh(u) w=Add(v,o) z=Mul(x,h) y=Mul(z,w)",
		"k#1.702 a=Mul(x,k) s=Sigmoid(a) y=Mul(x,s)",
		"o#1 a=Exp(x) i=Div(o,a) y=Mul(i,x)",
		"l#-1 h#0.5 a=Relu(x) y=Clip(a,l,h)",
		"c#1e-30 W:2,2 k#1e20 a=Exp(x) m=Mul(a,c) z=MatMul(m,W) y=Mul(z,k)",
		"c#1e30 W:2,2 k#1e-37 s=Mul(x,k) a=Abs(s) m=Mul(a,c) y=MatMul(m,W)",
		"c#1e-30 W:2,2 k#1e-20 b#1e35 s=Mul(x,b) a=Abs(s) m=Mul(a,c) z=MatMul(m,W) p=Mul(z,k) y=Div(p,k)",
		"W:2,2 V:2 z=MatMul(x,W) y=Add(z,V)",
		"W:2,2 V:2 z=Gemm(x,W;alpha=0.3;beta=2.0) y=Sum(z,V)",
		"W:2,2 V:2 v:2 z=MatMul(x,W) y=BatchNormalization(z,V,V,V,v;epsilon=0.01)",
		"W:2,2 t=Transpose(W;perm=[1,0]) y=Gemm(x,t)",
		"W:2,2 t=Transpose(x;perm=[1,0]) z=Gemm(W,t) y=Transpose(z;perm=[1,0])",
		"W:2,2 i@1 j@0 u=Unsqueeze(x,i) t=Transpose(u;perm=[1,0,2]) s=Squeeze(t,j) y=Gemm(s,W)",
		"W:2,2,1,1 V:2,1,1 s@-1,2,1,1 l#0 h#6 r=Reshape(x,s) z=Conv(r,W) m=Mul(z,V) a=Add(m,V) c=Clip(a,l,h) y=Flatten(c)",
		"c#400 m=Mul(x,c) y=Softplus(m)", "y=Mish(x)", "y=Elu(x;alpha=0.7)", "y=Selu(x)",
		"y=Softsign(x)", "y=HardSigmoid(x)",
		"y=HardSwish(x)", "y=LeakyRelu(x;alpha=0.2)", "y=Gelu(x)",
	}
}

// branchingPatterns are those that only a graph can hold.
func branchingPatterns() []string {
	wide := func(pattern string) string { // it runs on rows of five, whose mean is far from 0
		pattern = strings.NewReplacer("(x", "(wide", "y=", "narrow=", ":2", ":5").Replace(pattern)
		return "Wide:2,5 Narrow:5,2 v:5 far#30 near=Gemm(x,Wide) off=Add(near,v) wide=Add(off,far) " + pattern +
			" y=Gemm(narrow,Narrow)"
	}
	modern := "a@-1 " + strings.ReplaceAll(spelledNormText, ";axes=[-1]", ",a")
	rms := "a@1 t#2 o#1 e#1e-5 G:2 p=Pow(x,t) u=ReduceMean(p,a) s=Add(u,e) r=Sqrt(s) "
	return []string{
		spelledNormText, wide(spelledNormText), wide(modern), wide(strings.Replace(modern, "0.01", "1e-5", 1)),
		wide(rms + "n=Div(x,r) y=Mul(n,G)"), rms + "i=Div(o,r) n=Mul(i,x) y=Mul(n,G)",
		wide("G:2 B:2 y=LayerNormalization(x,G,B)"),
		"i@1 G:2 B:2 W:2,2 u=Unsqueeze(x,i) z=MatMul(u,W) b=Add(z,B) s=Add(b,u) n=LayerNormalization(s,G,B) y=Flatten(n)",
		"W:2,2 z=MatMul(x,W) y=Add(z,x)", "W:2,2 k#1e6 s=Mul(x,k) z=Gemm(x,W;alpha=0.3) y=Sum(z,s)",
		"W:2,2 k#1.702 z=MatMul(x,W) a=Mul(x,k) s=Sigmoid(a) d=Dropout(s) m=Mul(x,d) y=Mul(m,z)",
		"W:2,2 o#1 z=Gemm(x,W) a=Exp(z) i=Div(o,a) y=Mul(i,x)",
		"W:2,2 B:2 r#1.4142135623730951 o#1 h#0.5 z=MatMul(x,W) b=Add(z,B) d=Div(b,r) e=Erf(d) s=Add(e,o) p=Mul(b,s) " +
			"g=Mul(p,h) y=Add(g,z)",
		"L:2 H:2 r=Relu(x) a=Max(r,L) y=Min(a,H)", "L:2 y=PRelu(x,L)", "v:2 y=PRelu(x,v)",
		"y=Softmax(x)", wide("y=Softmax(x)"), wide("y=LogSoftmax(x)"),
		"a@1 m=ReduceSum(x,a) y=Sub(x,m)", wide("a@1 m=ReduceMax(x,a) y=Sub(x,m)"), wide("a@1 m=ReduceL2(x,a) y=Div(x,m)"),
		"i@@1 j@@0 a@1 p=Gather(x,i;axis=1) q=Gather(x,j;axis=1) u=Unsqueeze(p,a) w=Unsqueeze(q,a) y=Concat(u,w;axis=1)",
		"i@0 j@1 k@2 p=Slice(x,i,j,j) q=Slice(x,j,k,j) m=Mul(p,q) y=Concat(m,p;axis=1)",
	}
}

// perturber writes sketches of patterns whose constants, operators and wiring are a little off.
type perturber struct {
	*rand.Rand
	kind             element
	constants, nodes []string
}

func anyOf[T string | float64 | element](random *rand.Rand, choices ...T) T {
	return choices[random.IntN(len(choices))]
}

// add appends a pattern, whose names get a prefix, and returns its result.
func (p *perturber) add(pattern, prefix, argument string) string {
	names := map[string]string{"x": argument}
	for word := range strings.FieldsSeq(pattern) {
		cut := strings.IndexAny(word, ":#@=")
		name, rest := prefix+word[:cut], word[cut:]
		if word[:cut] == "v" { // a variance
			name = "v" + name
		}
		names[word[:cut]] = name
		if value := 0.0; rest[0] == '#' && p.IntN(3) == 0 {
			_, _ = fmt.Sscan(rest[1:], &value)
			rest = fmt.Sprint("#", value*(1+anyOf(p.Rand, 1e-8, 1e-5, 1e-5, 2e-5)*(2*p.Float64()-1)))
		}
		if rest[0] != '=' {
			p.constants = append(p.constants, name+rest)
			continue
		}
		operator, list, _ := strings.Cut(strings.TrimSuffix(rest[1:], ")"), "(")
		list, attributes, _ := strings.Cut(list, ";")
		inputs := strings.Split(list, ",")
		for i := range inputs {
			inputs[i] = names[inputs[i]]
		}
		p.node(name, operator, inputs, attributes)
	}
	return names["y"]
}

func (p *perturber) node(name, operator string, inputs []string, attributes string) {
	if slices.Contains([]string{"Add", "Sub", "Mul", "Div"}, operator) {
		switch p.IntN(12) {
		case 0:
			operator = anyOf(p.Rand, "Add", "Sum", "Sub", "Mul", "Div", "Max", "PRelu")
		case 1, 2:
			slices.Reverse(inputs)
		}
	}
	if p.IntN(4) == 0 {
		attributes = strings.Replace(attributes, "[1,0]", "[0,1]", 1)
	}
	call := strings.TrimSuffix(operator+"("+strings.Join(inputs, ",")+";"+attributes, ";") + ")"
	if p.IntN(6) == 0 {
		p.nodes = append(p.nodes, name+"_="+call)
		call = fmt.Sprintf(anyOf(p.Rand, "Identity(%s)",
			"Dropout(%s)", fmt.Sprintf("Cast(%%s;to=%d)", p.kind), "Add(%s,zero)", "Mul(one,%s)"), name+"_")
	}
	p.nodes = append(p.nodes, name+"="+call)
}

func perturbed(random *rand.Rand) (element, string) {
	p := perturber{Rand: random, kind: anyOf(random, float32Element, float32Element, float32Element, float64Element)}
	products := []string{"y=Gemm(x,W)", "y=MatMul(x,W)"}
	end := p.add("W:1,2 "+anyOf(random, products...), "first", "x")
	for i := range 1 + random.IntN(2) {
		end = p.add(anyOf(random, slices.Concat(patterns(), branchingPatterns())...), fmt.Sprint("p", i), end)
	}
	end = p.add("W:2,1 "+anyOf(random, products...), "last", end)
	return p.kind, fmt.Sprintf("x:%s,1 opset/%s zero#0 one#1 %s y=Identity(%s)",
		anyOf(random, "n", "1"), anyOf(random, "14", "18", "18", "20"),
		strings.Join(slices.Concat(p.constants, p.nodes), " "), end)
}

// holdToProver checks that the prover's allowance for rounding covers what a runtime computed. It counts the bounds.
func holdToProver(t *testing.T, name string, net network.Net, x, computed []float64) (bounded int) {
	t.Helper()
	for i, y := range computed {
		finite := math.Abs(y) <= math.MaxFloat64
		row := []float64{x[i], 0}
		if finite {
			row[1] = y
		}
		result := prover.Rows(t.Context(), net, row, make([]prover.Tolerance, 1), prover.Options{Threads: 1})
		if math.IsInf(result.Bound, 1) {
			continue
		}
		if bounded++; !finite || result.Worst.Error > result.Rounding {
			t.Errorf("%s in %v: at %v, %v is off by %g, and the prover allows %g",
				name, net.Graph().Precision, x[i], y, result.Worst.Error, result.Rounding)
			break
		}
	}
	return bounded
}

// Whatever Slant reads must keep to its bound in ONNX Runtime, and so must its export.
func TestPerturbedPatternsInRuntime(t *testing.T) {
	random, x := rand.New(rand.NewPCG(7, 8)), []float64{-90, -3, -1.5, -0.75, -0.125, 0.25, 1, 2, 3.5, 20, 90}
	var cases []runtimeCase
	for range *perturbedGraphs {
		kind, text := perturbed(random)
		file := sketch(kind, text)
		if m, err := readBytes(file); err == nil {
			checkImport(t, file)
			cases = append(cases, runtimeCase{text, file, m.Network, x},
				runtimeCase{"the export of " + text, written(t, m), m.Network, x})
		}
	}
	bounded := 0
	for i, computed := range applyInRuntime(t, cases) {
		if c := cases[i]; computed == nil && i%2 == 1 {
			t.Errorf("%s does not run", c.name)
		} else {
			bounded += holdToProver(t, c.name, c.net, x, computed)
		}
	}
	t.Logf("%d of %d graphs were read, and %d values have a bound", len(cases)/2, *perturbedGraphs, bounded)
	if bounded < *perturbedGraphs*len(x)/2 {
		t.Errorf("only %d values have a bound", bounded)
	}
}
