package onnx

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/format/modelfile"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
)

// Runtimes have read these since 2020.
const (
	writtenOpset     = 13
	writtenIRVersion = 7
)

// Write saves a valid model in its own precision. Read gives the same model back,
// but for the rows of a claim about a table.
func Write(w io.Writer, m *model.Model) error {
	if err := m.Validate(); err != nil {
		return err
	}
	graph, err := newBuilder(m).encode(m)
	if err != nil {
		return err
	}
	description, err := modelfile.Describe(m)
	if err != nil {
		return err
	}
	file := encoded{}.integer(modelIRVersion, writtenIRVersion).text(modelProducer, "slant").
		bytes(modelOpset, encoded{}.text(opsetDomain, "").integer(opsetVersion, writtenOpset))
	for _, entry := range append(summary(m.Claim), [2]string{descriptionKey, description}) {
		file = file.bytes(modelMetadata, encoded{}.text(entryKey, entry[0]).text(entryValue, entry[1]))
	}
	// The graph goes last, so that a file cut anywhere is refused, not read without its claim.
	_, err = w.Write(file.bytes(modelGraph, graph))
	return err
}

// encode returns the graph of a valid model.
func (b *builder) encode(m *model.Model) (graph encoded, err error) {
	open, sizes := []string{"n"}, []int{m.Network.Inputs()}
	switch first := m.Network.Nodes[0].Operator.(type) {
	case network.Plain:
		err = b.plain(m.Network)
	case network.OnPictures:
		p, _ := first.Pictures()
		sizes, err = []int{p.Channels, p.Height, p.Width}, cmp.Or(b.needsFloat32("convolution"), b.layers(m.Network))
	case *network.LSTM:
		open, err = append(open, "steps"), cmp.Or(b.needsFloat32("LSTM"), b.lstms(m))
	default:
		err = fmt.Errorf("ONNX has no operator for the memory of a %s, "+
			"whose size also follows each sequence's length: save it as .json", first.Name())
	}
	if err != nil {
		return nil, err
	}
	input := encodeValue("input", b.kind, open, sizes...)
	return b.finish(input, encodeValue("output", b.kind, open, m.Network.Outputs())), nil
}

func (b *builder) needsFloat32(operator string) error {
	if b.precision == network.Float32 {
		return nil
	}
	return fault.Errorf("ONNX Runtime has no %s in float64: fit the network with %s, or save it as .json",
		operator, option.Precision.Set("float32"))
}

// summary is the metadata for people. Read ignores it.
func summary(c *model.Claim) (entries [][2]string) {
	if c == nil {
		return nil
	}
	add := func(key, text string) {
		if text != "" {
			entries = append(entries, [2]string{key, text})
		}
	}
	sides := make([]string, len(c.Domain))
	for i, r := range c.Domain {
		sides[i] = r.Name + "=" + r.Low + ":" + r.High
	}
	add("definitions", strings.Join(c.Definitions, "; "))
	add("formula", strings.Join(c.Formulas, "; "))
	add("where", strings.Join(c.Where, "; "))
	if c.Norm != 0 {
		add("norm", strconv.FormatFloat(c.Norm, 'g', -1, 64))
	}
	add("weight", c.Weight)
	add("domain", strings.Join(sides, " "))
	add("scope", c.Scope)
	add("bound", strconv.FormatFloat(c.Bound, 'g', -1, 64))
	return entries
}

// builder grows a graph that is one chain of operators.
type builder struct {
	graph     encoded
	precision network.Precision
	kind      element
	suffix    string // of the current layer's names
	current   string // the tensor at the chain's end
	steps     []step
	single    []int // the shape of an activation's constants
}

// step is a node that is encoded late, because the last one's output is renamed.
type step struct {
	operator, output string
	inputs           []string
	attributes       []encoded
	doc              string
}

func newBuilder(m *model.Model) *builder {
	name := "slant"
	if !m.Network.IsPlain() {
		name += " " + m.Architecture()
	}
	return &builder{
		graph: encoded{}.text(graphName, name), precision: m.Network.Precision, kind: elementOf(m.Network.Precision),
		current: "input", single: slices.Repeat([]int{1}, constantRank),
	}
}

// layers extends the chain with a network that has no sparse layer.
func (b *builder) layers(g *network.Graph) error {
	path, err := g.Path()
	if err != nil {
		return err
	}
	for i, operator := range path {
		if _, plain := operator.(*network.Layer); plain && i > 0 {
			if _, pictures := path[i-1].(network.OnPictures); pictures {
				b.apply("Flatten", nil)
			}
		}
		b.suffix = strconv.Itoa(i)
		switch o := operator.(type) {
		case *network.Layer:
			err = b.layer(o)
		case *network.Convolution:
			err = b.convolution(o)
		case *network.Pool:
			b.pool(o)
		default:
			err = fmt.Errorf("%s cannot be written here", o.Name())
		}
		if err != nil {
			return fmt.Errorf("layer %d: %w", i+1, err)
		}
	}
	return nil
}

func (b *builder) layer(l *network.Layer) error {
	if network.Float32.Round(l.Epsilon) != l.Epsilon {
		return fmt.Errorf("ONNX holds epsilon in float32, which cannot hold %v", l.Epsilon)
	}
	if l.Kind == network.Scale || l.Kind == network.Divide {
		if err := cmp.Or(checkKept(l.Weights, 1), checkKept(l.Bias, 0)); err != nil {
			return err
		}
	}
	b.sum(l)
	return b.activate(l.Activation)
}

// finish returns the graph, given the declarations of its input and its output.
func (b *builder) finish(input, output encoded) encoded {
	b.steps[len(b.steps)-1].output = "output"
	for _, s := range b.steps {
		node := encoded{}.text(nodeName, s.output).text(nodeOperator, s.operator).text(nodeOutput, s.output)
		for _, input := range s.inputs {
			node = node.text(nodeInput, input)
		}
		for _, attribute := range s.attributes {
			node = node.bytes(nodeAttribute, attribute)
		}
		if s.doc != "" {
			node = node.text(nodeDoc, s.doc)
		}
		b.graph = b.graph.bytes(graphNode, node)
	}
	return b.graph.bytes(graphInput, input).bytes(graphOutput, output)
}

func (b *builder) sum(l *network.Layer) {
	vector := func(name string, values []float64) string { return b.constant(name, values, l.Outputs) }
	bias := vector("b", l.Bias)
	switch l.Kind {
	case network.Dense:
		b.apply("Gemm", []string{b.constant("W", l.Weights, l.Outputs, l.Inputs), bias}, intAttribute("transB", 1))
	case network.Scale:
		if l.Beta != 1 {
			beta := b.constant("beta", []float64{l.Beta})
			product := step{operator: "Mul", output: "beta_b" + b.suffix, inputs: []string{bias, beta}}
			b.steps, bias = append(b.steps, product), product.output
		}
		b.apply("Mul", []string{b.constant("W", l.Weights, 1, l.Outputs)}) // see constantRank
		b.apply("Add", []string{bias})
	case network.Divide:
		b.apply("Div", []string{vector("W", l.Weights)})
		b.apply("Add", []string{bias})
	case network.Normalize:
		operands := []string{vector("W", l.Weights), bias, vector("mean", l.Mean), vector("variance", l.Variance)}
		b.apply("BatchNormalization", operands, floatAttribute("epsilon", float32(l.Epsilon)))
	}
}

func (b *builder) convolution(c *network.Convolution) error {
	channels, w := c.Picture.Channels, c.Window
	if len(c.Mean) > 0 {
		b.apply("Sub", []string{b.constant("mean", c.Mean, channels, 1, 1)})
	}
	filters := b.constant("W", c.Weights, len(c.Bias), channels, w.Height, w.Width)
	b.apply("Conv", []string{filters, b.constant("b", c.Bias, len(c.Bias))},
		intsAttribute("kernel_shape", w.Height, w.Width), intsAttribute("pads", w.Height/2, w.Width/2, w.Height/2, w.Width/2))
	return b.activate(c.Activation)
}

// pool pads the picture to complete the last windows. The operator ignores its padding.
func (b *builder) pool(p *network.Pool) {
	w, from, to := p.Window, p.Picture, p.Result()
	b.apply("MaxPool", nil, intsAttribute("kernel_shape", w.Height, w.Width), intsAttribute("strides", w.Height, w.Width),
		intsAttribute("pads", 0, 0, to.Height*w.Height-from.Height, to.Width*w.Width-from.Width))
}

func needsProgram(a network.Activation) bool {
	return a != network.Identity && a != network.Step && activationOperators[a] == ""
}

func (b *builder) activate(a network.Activation) error {
	switch {
	case needsProgram(a):
		p, err := newProgram(a, b.precision)
		if err != nil {
			return err
		}
		b.run(p, activationLabel+a.String())
	case a == network.Step:
		b.apply("Greater", []string{b.constant("zero", []float64{0})})
		b.apply("Cast", nil, intAttribute("to", int64(b.kind)))
	case a != network.Identity:
		b.apply(activationOperators[a], nil)
	}
	return nil
}

// run extends the chain with a program, whose first node it labels.
func (b *builder) run(p *program, label string) {
	names := map[term]string{{source: argumentSource}: b.current}
	for i, c := range p.calls {
		s := step{operator: c.operator, output: fmt.Sprintf("activation%s_%d", b.suffix, i), doc: label}
		for _, operand := range c.operands {
			if names[operand] == "" {
				names[operand] = b.constant(fmt.Sprintf("constant%d_", len(names)), []float64{operand.constant}, b.single...)
			}
			s.inputs = append(s.inputs, names[operand])
		}
		names[term{source: i + 1}], b.current, label = s.output, s.output, ""
		b.steps = append(b.steps, s)
	}
}

func (b *builder) constant(name string, values []float64, dims ...int) string {
	name += b.suffix
	b.graph = b.graph.bytes(graphInitializer, encodeTensor(name, b.kind, values, dims...))
	return name
}

// apply extends the chain with an operator whose other operands are constants.
func (b *builder) apply(operator string, constants []string, attributes ...encoded) {
	output, inputs := strings.ToLower(operator)+b.suffix, append([]string{b.current}, constants...)
	b.steps = append(b.steps, step{operator: operator, output: output, inputs: inputs, attributes: attributes})
	b.current = output
}
