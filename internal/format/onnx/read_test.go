package onnx

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
)

// importable maps graphs to the layers that they must become. ONNX Runtime checks their values.
func importable() map[string]string {
	const dense, norm = "x:n,3 w:3,3 b:3 ", "g:3 m:3 v:3 "
	return map[string]string{
		dense + "z=MatMul(x,w) a=Add(b,z) y=Relu(a)":                         "dense/relu",
		dense + "z=MatMul(x,w) y=Sub(z,b)":                                   "dense",
		dense + "z=MatMul(x,w) y=Sub(b,z)":                                   "dense scale",
		dense + "z=MatMul(x,w) a=Add(z,b) y=Add(a,b)":                        "dense scale",
		dense + "z=MatMul(x,w) a=Tanh(z) y=Add(a,b)":                         "dense/tanh scale",
		dense + "z=Gemm(x,w,b) a=Identity(z) y=Sum(a,b)":                     "dense scale",
		dense + "z=Gemm(x,w;transB=1) y=Add(z,b)":                            "dense",
		dense + "y=Gemm(x,w,b;alpha=0.6;beta=0.4)":                           "dense scale",
		dense + "y=Gemm(x,w,b;beta=0.0)":                                     "dense",
		dense + "y=Gemm(x,w,b;alpha=0.0;beta=-2.0)":                          "dense scale",
		dense + "c#0.1 y=Gemm(x,w,c)":                                        "dense",
		dense + "c#0.1 a=Div(x,c) z=MatMul(a,w) s=Mul(c,z) y=Div(s,c)":       "divide dense scale divide",
		dense + "a=Sub(x,b) d=Div(a,b) e=Add(d,b) f=Neg(e) y=Add(f,b)":       "scale divide scale",
		dense + "a=Relu(x) y=Sigmoid(a)":                                     "scale/relu scale/sigmoid",
		dense + "t=Transpose(w) z=MatMul(x,t) y=Dropout(z)":                  "dense",
		dense + norm + "z=MatMul(x,w) y=BatchNormalization(z,g,b,m,v)":       "dense normalize",
		dense + norm + "opset/15 y=BatchNormalization(x,g,b,m,v;epsilon=.5)": "normalize",
		"x:n,3,2 b:3 " + norm + "y=BatchNormalization(x,g,b,m,v)":            "normalize",
		dense + "z=MatMul(x,w) unread=Abs(z) y=Add(z,b)":                     "dense scale",
		"x:n,3 y=Identity(x)":                                                "scale",
		"x:3,3 b:1,3 y=Mul(x,b)":                                             "scale",
		"x:3 w:3,2 y=MatMul(x,w)":                                            "dense",
		"x:3 w:2,3 y=MatMul(w,x)":                                            "dense",
		"x:n,3 w:3 c#2 z=MatMul(x,w) y=Add(z,c)":                             "dense",
		"x:n a@1 w:1,2 u=Unsqueeze(x,a) y=MatMul(u,w)":                       "dense",
		"x:1,3 w:3,3 b:3,1 t=Transpose(x) y=Gemm(w,t,b)":                     "dense",
		"x:1,3 w:3,2 y=Gemm(w,x;transA=1;transB=1)":                          "dense",
		"x:1,3 w:3,2 t=Transpose(x) y=Gemm(t,w;transA=1)":                    "dense",
		"x:n,2,3 b:2,1 w:6,2 a=Mul(x,b) f=Flatten(a) y=MatMul(f,w)":          "scale dense",
		dense + "s@-1 y=Reshape(x,s)":                                        "scale",
		"x:n,1,3 w:3,2 z=MatMul(x,w) opset/11 y=Squeeze(z;axes=[-2])":        "dense",
		"x:n,2,3 s@0,-1 w:6,1 r=Reshape(x,s) y=MatMul(r,w)":                  "dense",
		"x:n,2,3 i@@0 a@0 m@-1 w:6,1 s=Shape(x) g=Gather(s,i) " +
			"u=Unsqueeze(g,a) c=Concat(u,m;axis=0) r=Reshape(x,c) y=MatMul(r,w)": "dense",
		"x:n,2,1,3 w:4,2,1,3 b:4 c:4,1,1 z=Conv(x,w,b;kernel_shape=[1,3]) s=Mul(z,c) y=Add(s,c)": "dense scale",
	}
}

func TestImportKeepsEachRounding(t *testing.T) {
	for text, want := range importable() {
		m, err := readBytes(sketch(float32Element, text))
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		if got := layersOf(m); got != want || m.Network.Precision != network.Float32 {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	const dense = "x:n,3 w:3,3 b:3 "
	for text, want := range map[string]string{

		dense + "y=Celu(x)": `operator "Celu" at node 1 ("y"): it is not supported`,

		dense + "c=Sin(b) y=Add(x,c)":                                      "only in an activation",
		dense + "y=Elu(x;beta=0.1)":                                        `attribute "beta"`,
		dense + "g=Less(x,x) y=Add(g,x)":                                   "comparison in place of a number",
		dense + "y=Less(x,x)":                                              "does not end",
		dense + "y=other.Relu(x)":                                          `domain "other"`,
		dense + "y=Relu(x;alpha=0.1)":                                      `attribute "alpha" is not supported`,
		dense + "y=Gemm(x,w;alpha=2)":                                      "wrong type",
		dense + "y=Gemm(x,w;transB=2)":                                     "not 0 or 1",
		dense + "y=Gemm(x,w;transB=1;transB=0)":                            "given twice",
		dense + "y=Gemm(x,w,x)":                                            "only with constant weights",
		dense + "y=Relu(x) y=Relu(y)":                                      "two tensors",
		dense + "w:3,3 y=MatMul(x,w)":                                      "two tensors",
		dense + "y=Relu(a) a=Relu(x)":                                      `gives its input "a"`,
		dense + "c#0 y=Div(x,c)":                                           "divides by 0",
		dense + "c#NaN y=Add(x,c)":                                         "holds NaN",
		dense + "c=Add(b,b) y=Add(x,c)":                                    "computes with constants",
		dense + "c#3 d=Mul(b,c) y=Mul(x,d)":                                "product of constants",
		dense + "i@1,2,3 y=Add(x,i)":                                       "mixes int64",
		dense + "y=Cast(x;to=11)":                                          "one precision",
		dense + "c=Cast(b;to=11) y=Add(x,c)":                               "mixes float64",
		dense + "g=Greater(x,b) y=Cast(g;to=1)":                            "other than 0",
		dense + "c#0 y=Greater(x,c)":                                       "not of the input's type",
		dense + "c#0.5 on@@1 y=Dropout(x,c,on)":                            "training mode",
		dense + "opset/6 y=Relu(x)":                                        "opset 6",
		dense + "opset/99 y=Relu(x)":                                       "opset 99",
		dense + "opset/15 y=BatchNormalization(x,b,b,b,b;training_mode=1)": "training mode",
		dense + "s@-1,2 y=Reshape(x,s)":                                    "the shape [n 3] into [-1 2]",
		"x:n,2,3 y=Flatten(x;axis=2)":                                      "the shape [2n 3]",
		"x:n,2,3 w:3,2 f=Flatten(x;axis=0) y=Gemm(f,w)":                    "shapes [1 6n] and [3 2]",
		dense + "s@3,-1 y=Reshape(x,s)":                                    "rows apart",
		dense + "y=Squeeze(x)":                                             "number of rows",
		"x:n,3,1 y=Squeeze(x;axes=[2])":                                    "names no axes",
		"x:3,3 y=Transpose(x)":                                             "reorders",
		"x:3,3 w:3,3 y=Gemm(x,w;transA=1)":                                 "not a dense layer",
		"x:3,3 w:3,3 y=MatMul(w,x)":                                        "not a dense layer",
		"x:3,3 w:3,3 y=Gemm(w,x;transB=1)":                                 "on the left",
		"x:3,3 b:3,1 y=Add(x,b)":                                           "alike to each row",
		"x:3,3 b:3 w:3 z=MatMul(x,w) y=Add(z,b)":                           "alike to each row",
		"x:1,2,3 w:3,3 y=MatMul(x,w)":                                      "not a dense layer",
		"x:n,3 w:3,0 y=MatMul(x,w)":                                        "no weights",
		"x:n,1,3 w:1,1,2 y=Conv(x,w)":                                      "whole input",
		"x:n,1,3 w:1,1,3 y=Conv(x,w;pads=[1,1])":                           "padding",
		dense + "y=Max(x,,x)":                                              `gives its input ""`,
		dense + "y=Softmax(x;axis=0)":                                      "across the rows",
		dense + "y=ReduceSum(x)":                                           "across the rows",
		dense + "y=Concat(x,x;axis=0)":                                     "across the rows",
		dense + "i@1 j@2 y=Slice(x,i,j)":                                   "across the rows",
		dense + "i@0 j@1 s=Shape(x) n=Gather(s,i) y=Slice(x,i,n,j)":        "number of rows",
		dense + "i@3 y=Gather(x,i;axis=1)":                                 "out of range",
		dense + "i@1 y=Slice(x,i,i,i)":                                     "0 numbers",
		dense + "z=MatMul(x,w) g=Less(z,x) y=Where(g,z,x)":                 `operator "Less"`,
		dense + "y=ai.Scaler(x)":                                           `domain "ai"`,
		dense + "y=Identity(b)":                                            "not worked out from its inputs",
		"x:3,3 w:3 z=MatMul(x,w) y=Add(z,x)":                               "across the rows",
		"x:3,3 b:3,3 y=Max(x,b)":                                           "alike to each row",
		"x:n,2,3 g:3 opset/17 y=LayerNormalization(x,g;axis=1)":            "not of the shape",
		"x:n,n y=Relu(x)":                                                  "fixed sizes",
	} {
		if _, err := readBytes(sketch(float32Element, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// A graph that leaves its rows open, but runs only on one, is the same network as if it said so.
func TestGraphOfOneRow(t *testing.T) {
	for _, text := range []string{
		"f=Flatten(x;axis=0) y=Gemm(f,w)", "s@1,6 f=Reshape(x,s) y=Gemm(f,w)", "s@1,-1 f=Reshape(x,s) a=Relu(f) y=MatMul(a,w)",
		"s@-1 f=Reshape(x,s) y=MatMul(f,w)", "b:6 f=Flatten(x;axis=0) y=Add(f,b)", "i@0 y=Squeeze(x,i)",
		"s@-1,1 v:2,6 f=Reshape(x,s) y=Gemm(v,f)",
	} {
		got, err := readBytes(sketch(float32Element, "x:n,2,3 w:6,2 "+text))
		want, _ := readBytes(sketch(float32Element, "x:1,2,3 w:6,2 "+text))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestLayersDoNotShareWeights(t *testing.T) {
	m, err := readBytes(sketch(float32Element, "x:n,2 w:2,2 z=Gemm(x,w;transB=1) y=Gemm(z,w;transB=1)"))
	if err != nil {
		t.Fatal(err)
	}
	first, second := chainOf(m).Layers[0].Weights, chainOf(m).Layers[1].Weights
	if &first[0] == &second[0] || !slices.Equal(first, second) {
		t.Errorf("got %v and %v, which must be equal and apart", first, second)
	}
}

// withTensor is the graph y = x·w, with w of shape [2] stored as the given fields say.
func withTensor(fields encoded) encoded {
	file := message{sketch(float32Element, "x:n,2 y=MatMul(x,w)"), new(firstError)}
	tensor := fields.text(tensorName, "w").integer(tensorType, int64(float32Element)).integer(tensorDims, 2)
	return encoded{}.integer(modelIRVersion, 8).bytes(modelOpset, file.bytes(modelOpset)).
		bytes(modelGraph, encoded(slices.Clone(file.bytes(modelGraph))).bytes(graphInitializer, tensor))
}

func TestStorage(t *testing.T) {
	raw, _ := binary.Append(nil, binary.LittleEndian, []float32{1.5, -2})
	external := func(location, offset string) encoded {
		return encoded{}.integer(tensorLocation, 1).
			bytes(tensorExternal, encoded{}.text(entryKey, "location").text(entryValue, location)).
			bytes(tensorExternal, encoded{}.text(entryKey, "offset").text(entryValue, offset))
	}
	folder := fstest.MapFS{"w.data": {Data: append([]byte("abc"), raw...)}}
	for name, c := range map[string]struct {
		fields encoded
		want   string
	}{
		"raw":      {encoded{}.bytes(tensorRaw, raw), ""},
		"packed":   {encoded{}.bytes(tensorFloats, raw[:4]).bytes(tensorFloats, raw[4:]), ""},
		"external": {external("w.data", "3"), ""},
		"short":    {encoded{}.bytes(tensorRaw, raw[:4]), "do not fill"},
		"long":     {encoded{}.bytes(tensorFloats, raw).bytes(tensorFloats, raw), "more than the 2"},
		"both":     {encoded{}.bytes(tensorRaw, raw).bytes(tensorFloats, raw), "one place"},
		"twice":    {encoded{}.bytes(tensorRaw, raw).bytes(tensorRaw, raw), "damaged"},
		"past end": {external("w.data", "4"), "cut short"},
		"outside":  {external("../w.data", "3"), "beside the model"},
	} {
		m, err := Read(bytes.NewReader(withTensor(c.fields)), folder)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		} else if err == nil && !slices.Equal(chainOf(m).Layers[0].Weights, []float64{1.5, -2}) {
			t.Errorf("%s: got %v", name, chainOf(m).Layers[0].Weights)
		}
	}
	if _, err := readBytes(withTensor(external("w.data", "3"))); err == nil ||
		!strings.Contains(err.Error(), "external data") {
		t.Errorf("got %v", err)
	}
}

// Whatever is accepted is valid, and is the same network once it is saved and read again.
func checkImport(t *testing.T, data []byte) {
	t.Helper()
	m, err := readBytes(data)
	if err != nil {
		return
	}
	again, err := readBytes(written(t, m))
	if err != nil || m.Architecture() != model.Graph && !reflect.DeepEqual(again, m) {
		t.Fatalf("saving changed the model: %v", err)
	}
	if m.Architecture() == model.Graph { // its nodes may come back as one activation
		row := slices.Repeat([]float64{0.3}, m.Network.Inputs())
		want, got := m.Network.Apply(row), again.Network.Apply(row)
		for i, y := range want {
			if math.Abs(got[i]-y) > 1e-4*(1+math.Abs(y)) {
				t.Errorf("saving changed output %d from %v to %v", i, y, got[i])
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(written(f, claimed()))
	f.Add(written(f, convolutional(network.SiLU)))
	f.Add(written(f, lstms()["peepholes"]))
	f.Add(written(f, everyLayer()["float32-scale-step"]))
	for text := range importable() {
		f.Add([]byte(sketch(float32Element, text)))
	}
	f.Add(written(f, activating(f, "if(x < 0, silu(x), x^2)", network.Float64)))
	for text := range foreignActivations() {
		f.Add([]byte(sketch(float32Element, "x:n,1 "+text)))
	}
	for _, text := range branchingPatterns() {
		f.Add([]byte(sketch(float32Element, "x:n,2 "+text)))
	}
	f.Fuzz(checkImport)
}

// The damage is met only after the nodes before it have been taken for an activation.
func TestDamageAfterAnActivationIsRefused(t *testing.T) {
	file := sketch(float32Element, "x:n,2 s=Sin(x) y=Elu(s;alpha=1.5)")
	name := encoded{}.text(attributeName, "alpha")
	damaged := bytes.Replace(file, name, append(name[:1:1], "\x7falpha"...), 1) // its length runs past the end
	if _, err := readBytes(damaged); !errors.Is(err, errDamaged) {
		t.Errorf("got %v", err)
	}
}
