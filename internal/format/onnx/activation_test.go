package onnx

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
)

// activating is the model that only applies an activation.
func activating(t testing.TB, text string, precision network.Precision) *model.Model {
	t.Helper()
	activation, err := network.ParseActivation(text)
	if err != nil {
		t.Fatal(err)
	}
	l := network.NewDense(1, 1, activation)
	l.Weights[0] = 1
	return &model.Model{Network: (&network.Chain{Precision: precision, Layers: []network.Layer{l}}).Graph()}
}

// sampleActivations has every function, the forms that ONNX Runtime rewrites, and seeded random formulas.
func sampleActivations(random int) []string {
	functions := oracle.Calls()
	texts := append(strings.Fields(`sigmoid(-x) exp(-x^2) x/(1+abs(x)) max(x,0)^2 x^-3 x^7 x^100 abs(x)^1.3 abs(x)^x 2^x
		x^1 x^0 3 step(1) sin(x)^0+1 if(x<0.1,x/10,x) if(x==1,2,x) if(x>0,sqrt(x),0) hypot(x,1) 1/x*sin(x)
		x*sigmoid(1.702*x)
		sin(x)*1.00000001 sin(sin(x)*1.00000001) (abs(x)+1e-50)*1e30 x*tanh(softplus(x)) x*(erf(x/1.41421)+1)*0.5
		0.5*x*(1+tanh(0.79788*(x+0.044715*x^3))) 0.5*x*(1+tanh(0.79788*x*(1+0.044715*x*x))) min(relu(x),6)
		0.5*x*(1+tanh(x/0.7978846*(1+0.044715*x*x)))+x 0.5*x*(1+tanh((x-0.7978846)*(1+0.044715*x*x)))+x
		sin(sin(x)*(step(1)+1e-8)) sin(sin(x)/(x^0+1e-8)) (abs(x)+step(1)*1e-50)*1e30`), functions...)
	source := rand.New(rand.NewPCG(1, 2))
	var grow func(depth int) string
	grow = func(depth int) string {
		switch choice := source.IntN(10); {
		case depth == 0 && choice < 7:
			return "x"
		case depth == 0:
			return fmt.Sprintf("%.3g", 3*source.Float64())
		case choice < 4:
			name, args, _ := strings.Cut(functions[source.IntN(len(functions))], "(")
			return name + "(" + strings.Replace(args, "x", grow(depth-1), 1)
		}
		forms := []string{
			"(%s+%s)", "(%s-%s)", "(%s*%s)", "(%s/%s)", "max(%s,%s)", "min(%s,%s)", "(abs(%s)^%s)", "if(%s<1,%s,x)",
		}
		return fmt.Sprintf(forms[source.IntN(len(forms))], grow(depth-1), grow(source.IntN(depth)))
	}
	for range random {
		texts = append(texts, grow(3))
	}
	return texts
}

// foreignActivations maps what other tools write, from x to y, to the activation that it is in float32.
func foreignActivations() map[string]string {
	const erfForm = "o#1 h#0.5 d=Div(x,r) e=Erf(d) s=Add(e,o) p=Mul(x,s) y=Mul(p,h)"
	const tanhForm = "t#3 k#0.044715 r#0.79788 o#1 h#0.5 p=Pow(x,t) q=Mul(p,k) s=Add(x,q) " +
		"u=Mul(s,r) v=Tanh(u) w=Add(v,o) z=Mul(x,h) y=Mul(z,w)"
	const gelu = "r#1.4142135623730951 o#1 h#0.5 d=Div(x,r) e=Erf(d) s=Add(e,o) "
	return map[string]string{
		"y=Softplus(x)":                                    "softplus",
		"s=Sigmoid(x) y=Mul(x,s)":                          "silu",
		gelu + "p=Mul(x,s) y=Mul(p,h)":                     "gelu",
		gelu + "p=Mul(h,s) y=Mul(x,p)":                     "gelu",
		"opset/20 y=Gelu(x)":                               "gelu",
		"y=Elu(x;alpha=0.7)":                               "max(x, 0) + 0.7*expm1(min(x, 0))",
		"y=Selu(x)":                                        "1.050701*(max(x, 0) + 1.6732632*expm1(min(x, 0)))",
		"y=LeakyRelu(x)":                                   "max(x, 0) + 0.01*min(x, 0)",
		"c#-0.25 y=PRelu(x,c)":                             "max(x, 0) + -0.25*min(x, 0)",
		"y=Softsign(x)":                                    "x/(1 + abs(x))",
		"y=HardSigmoid(x)":                                 "max(0, min(1, 0.2*x + 0.5))",
		"opset/14 y=HardSwish(x)":                          "x*max(0, min(1, x*(1/6) + 0.5))",
		"opset/18 y=Mish(x)":                               "x*tanh(softplus(x))",
		"l#0 h#6 y=Clip(x,l,h)":                            "min(max(x, 0), 6)",
		"h#6 y=Clip(x,,h)":                                 "min(x, 6)",
		"opset/9 y=Clip(x;min=-1.0;max=1.0)":               "min(max(x, -1), 1)",
		"a=Relu(x) y=Add(a,x)":                             "relu(x) + x",
		"y=Mul(x,x)":                                       "x*x",
		"c#3 y=Div(c,x)":                                   "3/x",
		"c#0.1 g=Greater(x,c) y=Cast(g;to=1)":              "if(x > 0.1, 1, 0)",
		"c#20 s=Softplus(x) g=Greater(x,c) y=Where(g,x,s)": "if(x > 20, x, softplus(x))",

		"r#1.414197 " + erfForm: "x*(erf(x/1.414197) + 1)*0.5",
		"r#1.41421 " + erfForm:  "x*(erf(x/1.41421) + 1)*0.5",
		tanhForm:                "x*0.5*(tanh((x + x^3*0.044715)*0.79788) + 1)",
	}
}

func TestActivationsReadBack(t *testing.T) {
	for _, text := range sampleActivations(200) {
		for _, precision := range []network.Precision{network.Float64, network.Float32} {
			want := activating(t, text, precision)
			if got, err := readBytes(written(t, want)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s in %v: got %+v, %v", text, precision, got, err)
			}
		}
	}
}

func TestEachFunctionsOperatorIsReadAsIt(t *testing.T) {
	read := 0
	for _, g := range formula.Functions() {
		if operator, alone := strings.CutSuffix(g.ONNX, "(x)"); alone && !strings.ContainsAny(operator, " (") {
			m, err := readBytes(sketch(float32Element, "x:n,2 y="+operator+"(x)"))
			want, _ := network.ParseActivation(g.Name)
			if read++; err != nil || chainOf(m).Layers[0].Activation != want {
				t.Errorf("%s: got %+v, %v", operator, m, err)
			}
		}
	}
	if read < 19 {
		t.Errorf("only %d functions have an operator", read)
	}
}

// A labelled activation is read back only if its nodes are just those that Write makes, so released files pin them.
func TestReleasedActivationsKeepTheirOperators(t *testing.T) {
	const released = "sin cos tan asin acos atan sinh cosh tanh exp expm1 log ln log1p log2 log10 sqrt cbrt " +
		"erf sigmoid softplus gelu silu abs floor sign relu step"
	digest := crc32.NewIEEE()
	for name := range strings.FieldsSeq(released) {
		for _, precision := range []network.Precision{network.Float64, network.Float32} {
			p, err := newProgram(network.Activation("hypot("+name+"(x), x)^-5 + log(x)"), precision)
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range p.calls {
				fmt.Fprintln(digest, c.operator, c.operands)
			}
		}
	}
	if got := digest.Sum32(); got != 0x6d5aef12 {
		t.Errorf("the operators have changed: their checksum is %#x", got)
	}
}

func TestForeignActivations(t *testing.T) {
	for text, want := range foreignActivations() {
		m, err := readBytes(sketch(float32Element, "x:n,2 "+text))
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if layers := chainOf(m).Layers; len(layers) != 1 || layers[0].Activation.String() != want {
			t.Errorf("%s: got %+v, want %s", text, layers, want)
		}
	}
}

func TestEditedActivationIsReadAsWhatItIs(t *testing.T) {
	number := func(x float64) string { return string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(x))) }
	for _, c := range []struct{ activation, old, edited, is string }{
		{"x*sin(x)", "Sin", "Exp", "x*exp(x)"},
		{"x*sin(x)", "x*sin(x)", "x*exp(x)", "x*sin(x)"},
		{"x*sin(x)", "activation: ", "activation; ", "x*sin(x)"},
		{"x/(2+abs(x))", number(2), number(3), "x/(3+abs(x))"},
		{"softplus", "Relu", "Tanh", "tanh(x)+log(1+exp(-abs(x)))"},
		{"gelu", number(0.5), number(0.75), "1.5*gelu(x)"},
		{"cos(x)", "activation: cos", "activation: sin", "cos(x)"},
		{"sin(x)+x", "sin(x) + x", "sin(x)    ", "sin(x)+x"},
	} {
		file := written(t, activating(t, c.activation, network.Float64))
		edited := bytes.Replace(file, []byte(c.old), []byte(c.edited), 1)
		m, err := readBytes(edited)
		if bytes.Equal(file, edited) {
			t.Fatalf("%+v: nothing was edited", c)
		}
		if err != nil {
			t.Errorf("%+v: %v", c, err)
			continue
		}
		for _, x := range [][]float64{{-1.5}, {0.3}, {2}} {
			got, want := m.Network.Apply(x)[0], chainOf(activating(t, c.is, network.Float64)).Apply(x)[0]
			if !(math.Abs(got-want) < 1e-14) {
				t.Errorf("%+v: got %v at %v, want %v", c, got, x, want)
			}
		}
	}
}

func TestConstantTooLargeIsRefused(t *testing.T) {
	err := Write(new(bytes.Buffer), activating(t, "tanh(1e60*x)", network.Float32))
	if err == nil || !strings.Contains(err.Error(), "too large for float32") {
		t.Errorf("got %v", err)
	}
}
