package format

import (
	"io"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/format/modelfile"
	"github.com/slant-nn/slant/internal/format/onnx"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove"
)

// Taken for a chain, each of these graphs would give a file, or a proof, of another network.
// Only the second is plain, and the formats that hold branches take it.
func TestOtherWiringIsRefused(t *testing.T) {
	node := func(operand network.Value) network.Node {
		return network.Node{Operator: new(network.NewDense(1, 1, network.ReLU)), Operands: []network.Value{operand}}
	}
	domain := []model.Range{model.Between("x", 0, 1)}
	for want, g := range map[string]*network.Graph{
		"2 separate inputs":          {InputWidths: []int{1, 1}, Nodes: []network.Node{node(1)}},
		"layer 2 does not read just": {InputWidths: []int{1}, Nodes: []network.Node{node(0), node(0)}},
	} {
		if err := g.Validate(); err != nil {
			t.Fatal(err)
		}
		m := &model.Model{Network: g}
		refusals := map[string]error{
			"model": m.Validate(), "json": modelfile.Write(io.Discard, m), "onnx": onnx.Write(io.Discard, m),
		}
		_, refusals["proof"] = prove.Verify(t.Context(), m, prove.Spec{Formulas: []string{"0"}, Domain: domain}, prove.Options{})
		for _, f := range All() {
			_, refusals[f.Extension] = f.Write(t.Context(), io.Discard, m, nil, Options{}, prove.Options{})
		}
		for consumer, err := range refusals {
			needsChain := consumer == ".csv" || consumer == ".npz"
			if consumer == ".v" || g.IsPlain() && !needsChain { // .v holds only integers
				continue
			}
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", consumer, err, want)
			}
		}
	}
}
