package modelfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/model/network"
)

// saved holds what the files in testdata mean. The files are of version 1 and never change.
func saved() map[string]*model.Model {
	return map[string]*model.Model{
		"v1-formula.json": {
			Network: (&network.Chain{Layers: []network.Layer{
				{Inputs: 1, Outputs: 2, Weights: []float64{1, -1}, Bias: []float64{0, 0.1}, Activation: network.ReLU},
				{Inputs: 2, Outputs: 1, Weights: []float64{1, 1.0 / 3}, Bias: []float64{5e-324}},
			}}).Graph(),
			Inputs: []string{"x"}, Outputs: []string{"y \"°\" \\"},
			Claim: &model.Claim{
				Spec: model.Spec{
					Scope:     model.ScopeDomain,
					Formulas:  []string{"if(x < 0, -x/3, x)"},
					Domain:    []model.Range{{Name: "x", Low: "-pi", High: "1", Proven: [2]float64{-3.1415926535897936, 1}}},
					Tolerance: []float64{0.05},
					Relative:  1e-3,
					Side:      "above",
				},
				Bound:            0.034,
				Rounding:         1e-15,
				Pieces:           3,
				PiecesLowerBound: 2,
			},
		},
		"v1-graph.json": {Network: &network.Graph{InputWidths: []int{2}, Nodes: []network.Node{
			{Operator: &network.LayerNorm{Width: 2, Epsilon: 0.25, RMS: true}, Operands: []network.Value{0}},
			{Operator: &network.Softmax{Width: 2, Log: true}, Operands: []network.Value{0}},
			{Operator: &network.Combine{Operation: network.Maximum, Width: 2}, Operands: []network.Value{2, 1}},
			{
				Operator: &network.Gather{Operands: []int{2, 2}, Constants: []float64{0.5}, Indices: []int{4, 1, 2}},
				Operands: []network.Value{3, 0},
			},
		}}},
		"v1-definitions.json": {
			Network: (&network.Chain{Layers: []network.Layer{
				{Inputs: 1, Outputs: 1, Weights: []float64{2}, Bias: []float64{0}},
			}}).Graph(),
			Claim: &model.Claim{Spec: model.Spec{
				Scope:       model.ScopeDomain,
				Definitions: []string{"k = 2", "y = k*x"},
				Formulas:    []string{"y"},
				Domain:      []model.Range{{Name: "x", Low: "0", High: "1", Proven: [2]float64{0, 1}}},
				Tolerance:   []float64{0.25},
			}, Bound: 1e-15, Rounding: 1e-15},
		},
		"v1-integer.json": {Network: network.OfProgram(network.Int64, &integer.Program{
			Form:   "by hand",
			Inputs: []integer.Input{{Range: integer.Range{Low: -5, High: 300}, Step: "0.01"}},
			Tables: []integer.Table{{-5, 0, 70000}},
			Ops: []integer.Op{
				{Code: integer.Load}, {Code: integer.Find}, {Code: integer.Read, A: 1},
				{Code: integer.Constant, N: 1 << 40, Wide: true},
				{Code: integer.Multiply, A: 2, B: 3, Wide: true}, {Code: integer.Constant, N: 41},
				{Code: integer.Right, A: 4, B: 5}, {Code: integer.Select, B: 5, C: 6},
			},
			Outputs: []integer.Output{{Value: 7, Step: "1/3"}},
		})},
		"v1-norm.json": {
			Network: (&network.Chain{Layers: []network.Layer{
				{Inputs: 1, Outputs: 1, Weights: []float64{2}, Bias: []float64{0}, Activation: "x/(1 + abs(x))"},
				{Inputs: 1, Outputs: 1, Weights: []float64{1}, Bias: []float64{0}, Activation: network.GELU},
			}}).Graph(),
			Claim: &model.Claim{
				Spec: model.Spec{
					Scope:     model.ScopeDomain,
					Formulas:  []string{"x/2"},
					Domain:    []model.Range{{Name: "x", Low: "0", High: "1", Proven: [2]float64{0, 1}}},
					Where:     []string{"x^2 <= 0.5", "x >= 0.1"},
					Norm:      1.5,
					Weight:    "exp(-x)",
					Tolerance: []float64{0.25},
				},
				Bound:    0.2,
				Rounding: 1e-14,
			},
		},
		"v1-parts.json": { // its figures fill every field, and prove nothing
			Network: (&network.Chain{Layers: []network.Layer{
				{
					Kind: network.Sparse, Inputs: 1, Outputs: 3, Counts: []int{1, 0, 1}, Columns: []int{0, 0},
					Weights: []float64{1, -2}, Bias: []float64{0, 1, 0.5}, Activation: network.ReLU,
				},
				{Inputs: 3, Outputs: 1, Weights: []float64{1, 2, 3}, Bias: []float64{0}},
			}}).Graph(),
			Claim: &model.Claim{
				Spec: model.Spec{
					Scope:     model.ScopeDomain,
					Formulas:  []string{"sin(x^2)"},
					Tolerance: []float64{9},
					Domain:    []model.Range{{Name: "x", Low: "0", High: "1", Proven: [2]float64{0, 1}}},
				},
				Parts: &model.Parts{Fine: true, Splits: []int{0, 0, 1, 0}, List: []model.Part{
					{Of: "x^2", Error: 0.125, Arguments: []float64{0, 1, 0}, First: []int{0}},
					{
						Of: "sin(x^2)", Error: 0.03, Arguments: []float64{0, 1, 0.2}, Layer: 1, First: []int{2},
						Slopes: []float64{1}, Biases: []float64{0}, Weights: []float64{0.84}, Constant: 0.03,
					},
				}},
			},
		},
		"v1-balanced.json": {
			Network: network.Sequential(network.Float64, 1, &network.Layer{
				Inputs: 1, Outputs: 1, Weights: []float64{1}, Bias: []float64{0},
			}),
			Claim: &model.Claim{
				Spec: model.Spec{
					Scope:     model.ScopeDomain,
					Formulas:  []string{"x"},
					Tolerance: []float64{1},
					Domain:    []model.Range{{Name: "x", Low: "0", High: "1", Proven: [2]float64{0, 1}}},
				},
				Parts: &model.Parts{Balanced: true},
			},
		},
		"v1-lstm.json": {Network: network.Sequential(network.Float32, 2,
			&network.LSTM{Peepholes: []float64{0.25, -0.5, 0.75}, Gates: network.Gates{
				Inputs: 2, Offset: []float64{0, 20.1}, Scale: []float64{1, 0.3},
				Weights: []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, Bias: []float64{-1, 0, 2, 0.5},
			}},
			&network.LSTM{Gates: network.Gates{
				Inputs: 1, Weights: []float64{1, 2, 3, 4, 5, 6, 7, 8}, Bias: []float64{0, 0, 1, 0},
			}},
			&network.Layer{Inputs: 1, Outputs: 2, Weights: []float64{3, -3}, Bias: []float64{0, 1}, Activation: network.Sigmoid},
		)},
		"v1-dnc.json": {Network: network.Sequential(network.Float32, 1,
			&network.DNC{
				Gates: network.Gates{
					Inputs: 1, Bias: []float64{-0.75, 0.5, -1.5, -0.25},
					Weights: []float64{-1.5, -0.25, 1, -1, 0.25, 1.5, -0.5, 0.75, -1.25, 0, 1.25, -0.75, 0.5, -1.5, -0.25, 1},
				},
				Memory: network.Memory{
					Slots: 3, Steps: 4, Width: 2, Reads: 1,
					Weights: []float64{-1.25, 0, 1.25, -0.75, 0.5, -1.5, -0.25, 1, -1, 0.25, 1.5, -0.5, 0.75, -1.25, 0, 1.25},
					Bias:    []float64{0.25, 1.5, -0.5, 0.75, -1.25, 0, 1.25, -0.75, 0.5, -1.5, -0.25, 1, -1, 0.25, 1.5, -0.5},
				},
			},
			&network.Layer{Inputs: 3, Outputs: 1, Weights: []float64{1, -2, 3}, Bias: []float64{0.5}},
		)},
		"v1-cnn.json": {Network: network.Sequential(network.Float32, 3,
			&network.Convolution{
				Picture: model.Picture{Channels: 1, Height: 1, Width: 3}, Window: network.Window{Height: 1, Width: 3},
				Weights: []float64{1, 2, -1}, Bias: []float64{0.25}, Mean: []float64{0.5}, Activation: network.ReLU,
			},
			&network.Pool{Picture: model.Picture{Channels: 1, Height: 1, Width: 3}, Window: network.Window{Height: 1, Width: 2}},
			&network.Layer{Inputs: 2, Outputs: 1, Weights: []float64{1, -1}, Bias: []float64{0}},
		)},
		"v1-bits.json": {
			Network: network.Sequential(network.Float64, 1, &network.Layer{
				Inputs: 1, Outputs: 1, Weights: []float64{1}, Bias: []float64{-0.5}, Activation: network.Step,
			}),
			Inputs: []string{"a"}, Outputs: []string{"out"},
			Claim: &model.Claim{
				Spec: model.Spec{
					Scope:     model.ScopeBits,
					Cubes:     []string{"1 1"},
					Unlisted:  model.UnlistedZero,
					Tolerance: []float64{0},
					Domain:    []model.Range{{Name: "a", Low: "0", High: "1", Proven: [2]float64{0, 1}}},
				},
			},
		},
		"v1-shape.json": {
			Network: (&network.Chain{Layers: []network.Layer{
				{
					Inputs: 1, Outputs: 3, Weights: []float64{-1, 1, 1}, Activation: network.ReLU,
					Bias: []float64{0.34795120386000594, -0.34795120386000594, -0.707754724865113},
				},
				{
					Inputs: 3, Outputs: 1, Bias: []float64{0.0792543258959808},
					Weights: []float64{-0.2277742540240394, 1.0267645073412879, 0.8597063307760684},
				},
			}}).Graph(),
			Inputs: []string{"x"}, Outputs: []string{"out"},
			Claim: &model.Claim{
				Spec: model.Spec{
					Scope: model.ScopeDomain, Formulas: []string{"x^2.2"}, Domain: []model.Range{model.Between("x", 0, 1)},
					Tolerance: []float64{0.02},
					Shape:     model.Shape{Through: []string{"x=0", "x=1"}, Within: []string{"0", "1"}, Monotone: "increasing"},
				},
				Bound: 0.01877157566853018, Rounding: 1.4224732503009818e-16, ShapeRounding: 3.859026503820012e-15,
				Pieces: 3, PiecesLowerBound: 3,
			},
		},
		"v1-span.json": {
			Network: network.Sequential(network.Float64, 2, &network.Layer{
				Inputs: 2, Outputs: 1, Weights: []float64{1, -1}, Bias: []float64{0},
			}),
			Least: []float64{-1, 0}, Greatest: []float64{1, 0.5},
		},
		"v1-categories.json": {
			Network: network.Sequential(network.Float64, 2, &network.Layer{
				Inputs: 2, Outputs: 1, Weights: []float64{1, -1}, Bias: []float64{0},
			}),
			Inputs:     []string{"metal=brass", "metal=zinc"},
			Categories: []model.Category{{Column: "metal", Values: []string{"brass", "zinc"}}},
		},
		"v1-lookup.json": {
			Network: (&network.Chain{Precision: network.Float32, Layers: []network.Layer{
				{Inputs: 1, Outputs: 1, Weights: []float64{1}, Bias: []float64{0}, Activation: network.ReLU},
				{Inputs: 1, Outputs: 1, Weights: []float64{1}, Bias: []float64{0}},
			}}).Graph(),
			Claim: &model.Claim{
				Spec: model.Spec{
					Scope:      model.ScopeDomain,
					Formulas:   []string{"relu(x)"},
					Tolerance:  []float64{1e-6},
					Evaluation: model.ByLookup,
					Domain:     []model.Range{{Name: "x", Low: "-1", High: "1", Proven: [2]float64{-1, 1}}},
				},
				Bound:    4e-7,
				Rounding: 4e-7,
			},
		},
		"v1-picture.json": {
			Network: network.Sequential(network.Float64, 2, &network.Layer{
				Inputs: 2, Outputs: 1, Weights: []float64{1, -1}, Bias: []float64{0}, Activation: network.Step,
			}),
			Classes: []string{"right", "left"}, Picture: &model.Picture{Channels: 1, Height: 1, Width: 2},
		},
		"v1-kinds.json": {
			Network: (&network.Chain{Precision: network.Float32, Layers: []network.Layer{
				{Kind: network.Scale, Inputs: 2, Outputs: 2, Weights: []float64{1, 2}, Bias: []float64{3, 4}, Beta: 0.5},
				{
					Kind: network.Divide, Inputs: 2, Outputs: 2, Weights: []float64{5, 6}, Bias: []float64{7, 8},
					Activation: network.Tanh,
				},
				{
					Kind: network.Normalize, Inputs: 2, Outputs: 2, Weights: []float64{9, 10}, Bias: []float64{11, 12},
					Mean: []float64{13, 14}, Variance: []float64{15, 16}, Epsilon: float64(float32(1e-5)),
					Activation: network.Sigmoid,
				},
				{Inputs: 2, Outputs: 1, Weights: []float64{1, -1}, Bias: []float64{0}, Activation: network.Step},
			}}).Graph(),
			Inputs: []string{"a", "b"}, Outputs: []string{"label"}, Classes: []string{"no", "yes"},
			Claim: &model.Claim{
				Spec: model.Spec{
					Scope:     model.ScopeRows,
					Rows:      []float64{0, 0.1, 0, 1, 2, 0},
					Tolerance: []float64{0},
					Domain: []model.Range{
						{Name: "a", Low: "0", High: "1", Proven: [2]float64{0, 1}},
						{Name: "b", Low: "0.1", High: "2", Proven: [2]float64{0.1, 2}},
					},
				},
			},
		},
	}
}

func file(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func written(t testing.TB, m *model.Model) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, m); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestSavedFiles(t *testing.T) {
	for name, want := range saved() {
		text := file(t, name)
		if got := written(t, want); got != text {
			t.Errorf("%s is now written as\n%s", name, got)
		}
		var tree map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &tree); err != nil {
			t.Fatal(err)
		}
		sorted, _ := json.Marshal(tree)
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, form := range []string{text, string(sorted), utf16, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			got, err := Read(iotest.OneByteReader(strings.NewReader(form)))
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, %v from\n%s", name, got, err, form)
			}
		}
	}
}

// A field added to one of these types would otherwise be lost without a word.
func TestSavedFilesUseEveryField(t *testing.T) {
	used := map[string]bool{"Model.Knots": true} // only a .csv file has them
	var visit func(reflect.Value)
	visit = func(v reflect.Value) {
		switch v = reflect.Indirect(v); v.Kind() {
		case reflect.Interface:
			visit(v.Elem())
		case reflect.Slice:
			for i := range v.Len() {
				visit(v.Index(i))
			}
		case reflect.Struct:
			for i := range v.NumField() {
				name := v.Type().Name() + "." + v.Type().Field(i).Name
				used[name] = used[name] || !v.Field(i).IsZero()
				visit(v.Field(i))
			}
		default:
		}
	}
	for _, m := range saved() {
		visit(reflect.ValueOf(m))
	}
	for name, isUsed := range used {
		if !isUsed {
			t.Errorf("no saved file holds %s: add it to schema.go and to a new file in testdata", name)
		}
	}
}

func TestWiringIsChecked(t *testing.T) {
	for edit, want := range map[[2]string]string{
		{"[2, 1]", "[3, 1]"}:         "does not come before",
		{"[2, 1]", "[2]"}:            "reads 1 values",
		{"[2, 1]", "[]"}:             "empty",
		{"[3, 0]", "[4, 0]"}:         "reads no value",
		{"[4, 1, 2]", "[5, 1, 2]"}:   "index 5",
		{"[4, 1, 2]", "[4, 1]"}:      "make 4 and 2",
		{"0.25", "0"}:                "epsilon",
		{`"maximum"`, `"quotients"`}: "unknown",
	} {
		_, err := Read(strings.NewReader(strings.Replace(file(t, "v1-graph.json"), edit[0], edit[1], 1)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", edit, err, want)
		}
	}
}

func TestASmallFileCannotAskForAHugeGraph(t *testing.T) {
	const wide = `{"kind": "softmax", "inputs": 1000000, "outputs": 1000000},`
	gather := func(operands, inputs, outputs int) string {
		return fmt.Sprintf(`{"kind": "gather", "from": [0%s], "inputs": %d, "outputs": %d, "indices": [0%s]}`,
			strings.Repeat(",0", operands-1), inputs, outputs, strings.Repeat(",0", outputs-1))
	}
	for i, layers := range []string{
		gather(1, 50_000_000, 1), gather(10_000, 10_000, 10_000), strings.Repeat(wide, 100) + gather(1, 1_000_000, 1),
	} {
		_, err := Read(strings.NewReader(`{"format": "slant", "version": 1, "precision": "float32", "layers": [` + layers + "]}"))
		if err == nil || !strings.Contains(err.Error(), "the limit") {
			t.Errorf("file %d: got %v", i+1, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ file, from, to, want string }{
		{"formula", `"version": 1`, `"version": 2`, "line 3, column 14: the file is of version 2"},
		{"formula", `"slant"`, `"keras"`, `the format is "keras"`},
		{"formula", `"bias"`, `"Bias"`, `unknown field "Bias"`},
		{"formula", `"bias"`, `"bias": [9, 9], "bi\u0061s"`, `"bias" is given twice`},
		{"formula", `"precision": "float64",`, ``, `lacks the field "precision"`},
		{"formula", `"activation": "relu",`, ``, `lacks the field "activation"`},
		{"formula", `"dense"`, `"radial"`, `unknown layer kind "radial"`},
		{"parts", `[2, 0, -2]`, `[2, 1, -2]`, `rows of [neuron, input, weight]`},
		{"cnn", `"precision"`, `"claim": {"scope": "domain", "formulas": ["0"], "domain": [],
			"tolerance": [1], "bound": 0, "rounding": 0}, "precision"`, `a claim needs a network of dense layers`},
		{"cnn", `"layers": [`, `"layers": [{"kind": "dense", "activation": "relu", "inputs": 1, "outputs": 3,
			"weights": [[1], [1], [1]], "bias": [0, 0, 0]},`, `must come before the dense layers`},
		{"cnn", `"kind": "pool",`, `"kind": "pool", "bias": [],`, `the pool layer that ends here takes no field "bias"`},
		{"cnn", `"kind": "dense",`, `"kind": "dense", "window": {"height": 1, "width": 1},`, `takes no field "window"`},
		{"cnn", `"kind": "pool",`, `"kind": "convolution",`, `lacks the field "activation"`},
		{"cnn", `[1, 2, -1]`, `[1], [2], [-1]`, `3 rows of weights and 1 biases`},
		{"cnn", `[1, 2, -1]`, `[1, 2]`, `layer 1: it has 2 weights`},
		{"cnn", `[0.25]`, `[0.1]`, `layer 1: bias 1: 0.1 is not a finite float32`},
		{"cnn", `[0.5]`, `[0.5, 1]`, `2 means for 1 channels`},
		{"cnn", `"channels": 1`, `"channels": 50000000`, `layer 1: it has pictures of 50000000×1×3`},
		{"cnn", `"width": 2`, `"width": 0`, `layer 2: the window is 1×0`},
		{"cnn", `"width": 2`, `"width": 3`, `layer 3 takes 2 inputs, but layer 2 gives 1`},
		{"cnn", `"outputs": 3`, `"outputs": 50000000`, `50000000 outputs, and its other fields make 3 and 3`},
		{"cnn", `"inputs": 3`, `"inputs": 4`, `layer 1 takes 3 inputs, but input 1 gives 4`},
		{"lstm", `"outputs": 1`, `"outputs": 2`, `its other fields make 2 and 1`},
		{"dnc", `"outputs": 3`, `"outputs": 4`, `its other fields make 1 and 3`},
		{"parts", `"fine"`, `"coarse"`, `unknown steps "coarse"`},
		{"formula", `"relu"`, `"sin(y)"`, `unknown activation "sin(y)"`},
		{"formula", `[-1]`, `[null]`, `expected a number, found "null"`},
		{"formula", `[-1]`, `null`, `expected '[', found "null"`},
		{"formula", `[-1]`, `["-1"]`, `expected a number`},
		{"formula", `[-1]`, `[NaN]`, `found "NaN"`},
		{"formula", `[-1]`, `[0x10]`, `found "0x10"`},
		{"formula", `[-1]`, `[1_0]`, `found "1_0"`},
		{"formula", `[-1]`, `[01]`, `found "01"`},
		{"formula", `[-1]`, `[1.]`, `found "1."`},
		{"formula", `[-1]`, `[1,]`, `expected a number`},
		{"formula", `[-1]`, `[1 2]`, `expected ',' or ']'`},
		{"formula", `[-1]`, `[1e999]`, `1e999 is too large`},
		{"formula", `[-1]`, `[1` + strings.Repeat("0", 2000) + `e-2000]`, `expected a number`},
		{"formula", `[-1]`, `[-1, 2]`, `the row has 2 numbers`},
		{"formula", `[-1]`, `[-1], [2]`, `layer 1: 3 weights`},
		{"formula", `[1, 0.3333333333333333]`, `[1], [2]`, `rows of 1 weights, and needs rows of 2`},
		{"formula", `[0, 0.1]`, `[0]`, `layer 1: 2 weights and 1 biases`},
		{"formula", `"inputs": 1`, `"inputs": 1.5`, `whole number`},
		{"formula", `"float64"`, `"float32"`, `layer 1: bias 2: 0.1 is not a finite float32`},
		{"formula", `"bias"`, `"beta": 2, "bias"`, `has a beta`},
		{"formula", `36, 1]`, `36]`, `needs the range's 2 ends`},
		{"formula", `["x"]`, `["t"]`, `range 1 is of "x", but input 1 is "t"`},
		{"formula", `°`, "\xb0", `not UTF-8`},
		{"formula", "\n}\n", "\n}{}", `more text after`},
		{"formula", "\n}\n", "\n}\x00", `more text after`},
		{"kinds", "[0, 0.1, 0],\n      [1, 2, 0]", "[0, 0.1], [0, 1], [2, 0]", `its rows have 2 numbers`},
		{"kinds", `"beta": 0.5`, `"beta": 0`, `has a beta`},
	} {
		text := file(t, "v1-"+c.file+".json")
		_, err := Read(strings.NewReader(strings.Replace(text, c.from, c.to, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s → %.40s: got %v, want %s", c.from, c.to, err, c.want)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	text := strings.TrimSpace(file(t, "v1-kinds.json"))
	for n := range len(text) {
		if _, err := Read(strings.NewReader(text[:n])); err == nil {
			t.Fatalf("the first %d bytes were accepted", n)
		}
	}
}

func TestReadErrorIsKept(t *testing.T) {
	source := io.MultiReader(strings.NewReader(file(t, "v1-kinds.json")), iotest.ErrReader(os.ErrClosed))
	if _, err := Read(source); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func wide(units int, draw func() float64) *model.Model {
	layers := []network.Layer{network.NewDense(1, units, network.ReLU), network.NewDense(units, 1, network.Identity)}
	for _, xs := range [][]float64{layers[0].Weights, layers[0].Bias, layers[1].Weights} {
		for i := range xs {
			xs[i] = draw()
		}
	}
	return &model.Model{Network: (&network.Chain{Layers: layers}).Graph()}
}

func TestAnyBitsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := wide(20_000, func() float64 { return math.Float64frombits(random.Uint64() &^ (1 << (52 + random.IntN(11)))) })
	want.Last().Bias[0] = math.Copysign(0, -1)
	got, err := Read(strings.NewReader(written(t, want)))
	if err != nil || !reflect.DeepEqual(got, want) || !math.Signbit(got.Last().Bias[0]) {
		t.Errorf("the model changed: %v", err)
	}
}

func TestDescriptionKeepsAllButRows(t *testing.T) {
	for name, want := range saved() {
		description, err := Describe(want)
		if err != nil {
			t.Fatal(err)
		}
		if want.Claim != nil {
			want.Claim.Rows = nil
		}
		if got, err := Described(&model.Model{Network: want.Network}, description); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

// Whatever is accepted is JSON, holds the weights that encoding/json sees, and survives saving.
func FuzzRead(f *testing.F) {
	for name := range saved() {
		f.Add([]byte(file(f, name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Read(bytes.NewReader(data))
		if err != nil || data[0] >= 0x80 {
			return
		}
		var other struct{ Layers []struct{ Bias []float64 } }
		if err := json.Unmarshal(data, &other); err != nil {
			t.Fatal(err)
		}
		for i, l := range other.Layers {
			if plain, is := m.Network.Nodes[i].Operator.(*network.Layer); is && !reflect.DeepEqual(l.Bias, plain.Bias) {
				t.Errorf("layer %d differs", i+1)
			}
		}
		if again, err := Read(strings.NewReader(written(t, m))); err != nil || !reflect.DeepEqual(again, m) {
			t.Errorf("saving changed the model: %v", err)
		}
	})
}

func BenchmarkMillionUnits(b *testing.B) {
	m := wide(network.MaxUnits, rand.New(rand.NewPCG(1, 2)).NormFloat64)
	text := written(b, m)
	for name, run := range map[string]func() error{
		"write": func() error { return Write(io.Discard, m) },
		"read":  func() error { _, err := Read(strings.NewReader(text)); return err },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if err := run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
