package emit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model/network"
)

// layers writes a network node by node, and says so.
func (c *code) layers() (method string, err error) {
	g := c.Network.Graph()
	if err := cmp.Or(checkSize(g), checkWritten(g)); err != nil {
		return "", err
	}
	for i := range g.Nodes {
		if layer := g.LayerOf(network.Value(i + 1)); layer != nil {
			c.layerTables(i, written(layer, g.Precision))
		}
	}
	calls, err := c.functions(g)
	if err != nil {
		return "", err
	}

	c.function(c)
	names := c.buffers(g)
	names[0] = c.inputs()
	for i, node := range g.Nodes {
		switch from, to := network.Read(node, names), names[i+1]; o := node.Operator.(type) {
		case *network.Layer:
			c.layer(i, o, from[0], to, calls[o.Activation])
		case *network.Gather:
			c.gather(o, from, to)
		case *network.Combine:
			c.combine(o, from, to)
		case *network.Softmax:
			c.softmax(o, from[0], to, calls)
		case *network.LayerNorm:
			c.layerNorm(o, from[0], to, calls[squareRoot])
		}
	}
	c.end("")
	return "evaluates a network of " + words.Count(g.Units(), "hidden unit"), nil
}

// functions writes those that the nodes call, and returns their names.
func (c *code) functions(g *network.Graph) (calls map[network.Activation]string, err error) {
	calls = map[network.Activation]string{}
	for i, node := range g.Nodes {
		for k, a := range functionsOf(node.Operator) {
			if calls[a] != "" {
				continue
			}
			name := a.String()
			if !a.Named() {
				name = fmt.Sprint("activation", i, strings.Repeat("b", k))
			}
			if calls[a], err = c.activation(c, c.global(name), a); err != nil {
				return nil, err
			}
		}
	}
	return calls, nil
}

// buffers declares arrays for the values between the first and the last, and returns where each value is.
// A chain writes to a and b in turn.
func (c *code) buffers(g *network.Graph) (names []string) {
	slots, _ := g.Slots()
	var order []string
	widths, sums := map[string]int{}, false
	for value, slot := range slots {
		name := cmp.Or(map[int]string{1: "a", 0: "b"}[slot], fmt.Sprint("v", slot))
		if names = append(names, name); value == 0 {
			continue
		}
		sums = sums || g.LayerOf(network.Value(value)) == nil && functionsOf(g.Nodes[value-1].Operator) != nil
		if value == len(g.Nodes) {
			names[value] = "out"
			continue
		}
		if widths[name] == 0 {
			order = append(order, name)
		}
		widths[name] = max(widths[name], g.Width(network.Value(value)))
	}
	for _, name := range order {
		c.linef(c.scratch, name, widths[name])
	}
	if sums {
		c.linef(c.scratch, "s", 2)
	}
	return names
}

// inputs returns where the nodes find them.
func (c *code) inputs() string {
	if c.Clamp == nil {
		return "in"
	}
	c.linef(c.scratch, "x", len(c.Clamp))
	for i := range c.Clamp {
		c.statementf("x[%d] = in[%[1]d]", i)
		c.clamp(fmt.Sprintf("x[%d]", i), i)
	}
	return "x"
}

func (c *code) ofLayer(table string, layer int) string { return c.global(table + strconv.Itoa(layer)) }

func (c *code) layerTables(i int, layer *network.Layer) {
	switch layer.Kind {
	case network.Dense:
		c.openf(c.table, c.ofLayer("weights", i), fmt.Sprintf("[%d][%d]", layer.Outputs, layer.Inputs), c.float)
		for neuron := range layer.Outputs {
			c.row(layer.Row(neuron))
		}
		c.endTable()
	case network.Sparse:
		starts := make([]int, layer.Outputs+1)
		for neuron, count := range layer.Counts {
			starts[neuron+1] = starts[neuron] + count
		}
		c.linef(c.note, "Neuron i has the weights from starts[i] up to starts[i+1], each for the input in columns.")
		c.indexTable(c.ofLayer("starts", i), starts)
		c.indexTable(c.ofLayer("columns", i), layer.Columns)
		c.numberTable(c.ofLayer("weights", i), layer.Weights)
	default:
		c.numberTable(c.ofLayer("weights", i), layer.Weights)
	}
	c.numberTable(c.ofLayer("bias", i), layer.Bias)
}

func (c *code) row(weights []float64) {
	const onOneLine = 4
	if len(weights) > onOneLine {
		c.openf("")
		c.list(len(weights), func(j int) string { return c.number(weights[j]) })
		c.end(",")
		return
	}
	texts := make([]string, len(weights))
	for j, weight := range weights {
		texts[j] = c.number(weight)
	}
	c.linef("{%s},", strings.Join(texts, ", "))
}

// written returns a layer that is dense, sparse with some weight (C has no empty arrays), or a plain product and sum.
func written(layer *network.Layer, precision network.Precision) *network.Layer {
	if layer.Kind == network.Sparse && len(layer.Weights) == 0 {
		padded := network.NewSparse(layer.Inputs, layer.Activation)
		for _, bias := range layer.Bias {
			padded.AddNeuron([]int{0}, []float64{0}, bias)
		}
		return &padded
	}
	if layer.HasNeurons() {
		return layer
	}
	scale := network.NewElementwise(network.Scale, layer.Outputs)
	scale.Activation = layer.Activation
	for i := range scale.Bias {
		slope, offset := layer.Line(i)
		scale.Weights[i], scale.Bias[i] = precision.Round(slope), precision.Round(offset)
	}
	return &scale
}

// checkWritten refuses an elementwise layer whose constants overflow once they are multiplied out.
func checkWritten(net *network.Graph) error {
	overflows := func(x float64) bool { return !(math.Abs(x) <= net.Precision.Max()) }
	for i, node := range net.Nodes {
		layer, is := node.Operator.(*network.Layer)
		if !is {
			continue
		}
		layer = written(layer, net.Precision)
		if slices.ContainsFunc(layer.Weights, overflows) || slices.ContainsFunc(layer.Bias, overflows) {
			return fmt.Errorf("layer %d scales or shifts by more than %v can hold", i+1, net.Precision)
		}
	}
	return nil
}

func (c *code) layer(i int, layer *network.Layer, from, to, activation string) {
	weights := c.ofLayer("weights", i)
	c.openf(c.loop, "i", "0", strconv.Itoa(layer.Outputs))
	c.linef(c.declare, "sum", c.ofLayer("bias", i)+"[i]")
	switch layer.Kind {
	case network.Dense:
		c.openf(c.loop, "j", "0", strconv.Itoa(layer.Inputs))
		c.statementf("sum += %s[i][j] * %s[j]", weights, from)
		c.end("")
	case network.Sparse:
		starts := c.ofLayer("starts", i)
		c.openf(c.loop, "j", starts+"[i]", starts+"[i+1]")
		c.statementf("sum += %s[j] * %s[%s[j]]", weights, from, c.ofLayer("columns", i))
		c.end("")
	default:
		c.statementf("sum += %s[i] * %s[i]", weights, from)
	}
	result := "sum"
	if activation != "" {
		result = activation + "(sum)"
	}
	c.statementf("%s[i] = %s", to, result)
	c.end("")
}
