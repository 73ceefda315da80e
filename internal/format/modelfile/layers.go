package modelfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/model/network"
)

// layer is an operator as the file lays it out.
type layer struct {
	network.Operator
	inputs, outputs int   // as the file states them
	from            []int // the values that it reads, or nil for just the one before
}

func layersOf(g *network.Graph) []layer {
	layers := make([]layer, len(g.Nodes))
	for i, node := range g.Nodes {
		operands, outputs := node.Operator.Widths()
		l := layer{Operator: node.Operator, outputs: outputs}
		for k, value := range node.Operands {
			l.inputs, l.from = l.inputs+operands[k], append(l.from, int(value))
		}
		if slices.Equal(l.from, []int{i}) {
			l.from = nil
		}
		layers[i] = l
	}
	return layers
}

// graph joins the layers that were read, and checks the widths that they state.
func (d *document) graph() (*network.Graph, error) {
	g := wire(d.precision, d.stated)
	if err := g.Validate(); err != nil {
		return nil, err
	}
	for i, l := range layersOf(g) {
		if stated := d.stated[i]; l.inputs != stated.inputs || l.outputs != stated.outputs {
			return nil, fmt.Errorf("layer %d: it has %d inputs and %d outputs, and its other fields make %d and %d",
				i+1, stated.inputs, stated.outputs, l.inputs, l.outputs)
		}
	}
	return g, nil
}

// record has the fields of every kind of layer, since the kind may be the last to be read.
type record struct {
	kind string
	network.Layer
	weights matrix
	program integer.Program
	picture network.Picture
	window  network.Window
	memory  network.Memory

	peepholes, offset, scale, constants []float64
	from, indices                       []int
}

func (r *record) fields() []field {
	return []field{
		optional("kind", bind(&r.kind, false, readKind, (*printer).text)),
		optional("activation", named(&r.Activation, network.ParseActivation)),
		optional("from", list(&r.from, count, false)),
		optional("inputs", count(&r.Inputs)),
		optional("outputs", count(&r.Outputs)),
		optional("picture", object(picture(&r.picture))),
		optional("window", object(sides(&r.window.Height, &r.window.Width))),
		optional("offset", numbers(&r.offset)),
		optional("scale", numbers(&r.scale)),
		optional("weights", rows(&r.weights)),
		optional("bias", numbers(&r.Bias)),
		optional("beta", number(&r.Beta)),
		optional("mean", numbers(&r.Mean)),
		optional("variance", numbers(&r.Variance)),
		optional("epsilon", number(&r.Epsilon)),
		optional("indices", list(&r.indices, count, false)),
		optional("constants", numbers(&r.constants)),
		optional("peepholes", numbers(&r.peepholes)),
		optional("memory", memory(&r.memory)),
		optional("program", object(program(&r.program))),
	}
}

// form is the fields that a kind must have besides "kind", "inputs" and "outputs", and those that it may.
type form struct{ must, may string }

var (
	plainForm  = form{"activation weights bias", "beta mean variance epsilon"}
	otherForms = map[string]form{
		"convolution": {"activation picture window weights bias", "mean"},
		"integer":     {"program", ""},
		"pool":        {"picture window", ""},
		"lstm":        {"weights bias", "peepholes offset scale"},
		"dnc":         {"weights bias memory", "offset scale"},
	}
)

func (r *record) fieldNames() (must, may []string) {
	form, ofGraph := graphForm(r.kind)
	if !ofGraph {
		form = cmp.Or(otherForms[r.kind], plainForm)
	}
	return strings.Fields("kind inputs outputs " + form.must), strings.Fields("from " + form.may)
}

func readKind(s *scanner) string {
	name := s.text()
	_, ofGraph := graphForm(name)
	if _, err := network.ParseKind(name); err != nil && !ofGraph && otherForms[name] == (form{}) {
		s.failf("%.200v", err)
	}
	return name
}

func (l *layer) write(p *printer) {
	r := recordOf(l.Operator)
	r.kind, r.Inputs, r.Outputs, r.from = l.Name(), l.inputs, l.outputs, l.from
	must, may := r.fieldNames()
	fields := r.fields()
	for i := range fields {
		fields[i].optional = !slices.Contains(must, fields[i].name)
	}
	p.object(slices.DeleteFunc(fields, func(f field) bool { return f.optional && !slices.Contains(may, f.name) }))
}

func recordOf(operator network.Operator) (r record) {
	switch o := operator.(type) {
	case *network.Layer:
		r.Layer, r.weights = *o, matrix{o.Weights, rowLength(o)}
		if o.Kind == network.Sparse {
			r.weights.numbers = entriesOf(o)
		}
	case *network.Gather:
		r.indices, r.constants = o.Indices, o.Constants
	case *network.LayerNorm:
		r.Epsilon = o.Epsilon
	case *network.Convolution:
		r.picture, r.window, r.Mean, r.Activation = o.Picture, o.Window, o.Mean, o.Activation
		r.weights, r.Bias = rowPerBias(o.Weights, o.Bias), o.Bias
	case *network.Pool:
		r.picture, r.window = o.Picture, o.Window
	case *network.Integer:
		r.program = o.Program
	case *network.LSTM:
		r.peepholes = o.Peepholes
	case *network.DNC:
		r.memory = o.Memory
	}
	if o, is := operator.(network.Recurrent); is {
		g := o.Gating()
		r.weights, r.Bias, r.offset, r.scale = rowPerBias(g.Weights, g.Bias), g.Bias, g.Offset, g.Scale
	}
	return r
}

func (l *layer) read(s *scanner) {
	var r record
	fields := r.fields()
	given := s.object(fields)
	must, may := r.fieldNames()
	for i, f := range fields {
		if needed := slices.Contains(must, f.name); needed && !given[i] {
			s.lacks(f.name)
		} else if given[i] && !needed && !slices.Contains(may, f.name) {
			s.failf("the %s layer that ends here takes no field %q", r.kind, f.name)
		}
	}
	if from := slices.IndexFunc(fields, func(f field) bool { return f.name == "from" }); given[from] && r.from == nil {
		s.failf(`the layer that ends here has an empty "from"`)
	}
	r.Weights = r.weights.numbers
	*l = layer{r.operator(s), r.Inputs, r.Outputs, r.from}
}

func (r *record) operator(s *scanner) network.Operator {
	if kind, err := network.ParseKind(r.kind); err == nil {
		return r.plain(s, kind)
	}
	if _, is := graphForm(r.kind); is {
		return r.graphOperator()
	}
	checkRows(s, r.weights, r.Bias)
	gates := network.Gates{Inputs: r.Inputs, Weights: r.Weights, Bias: r.Bias, Offset: r.offset, Scale: r.scale}
	switch r.kind {
	case "convolution":
		return &network.Convolution{
			Picture: r.picture, Window: r.window, Weights: r.Weights, Bias: r.Bias, Mean: r.Mean, Activation: r.Activation,
		}
	case "pool":
		return &network.Pool{Picture: r.picture, Window: r.window}
	case "integer":
		return &network.Integer{Program: r.program}
	case "lstm":
		return &network.LSTM{Gates: gates, Peepholes: r.peepholes}
	case "dnc":
		return &network.DNC{Gates: gates, Memory: r.memory}
	}
	return nil // the scanner has failed
}

func (r *record) plain(s *scanner, kind network.Kind) *network.Layer {
	l := r.Layer
	switch l.Kind = kind; {
	case r.weights.width != rowLength(&l) && (kind != network.Sparse || l.Weights != nil):
		s.failf("the layer that ends here has rows of %d weights, and needs rows of %d", r.weights.width, rowLength(&l))
	case kind == network.Sparse && !setEntries(&l, l.Weights):
		s.failf("the sparse layer that ends here needs a bias for each neuron, " +
			"and rows of [neuron, input, weight] by rising neuron")
	}
	return &l
}

func rowPerBias(weights, bias []float64) matrix {
	return matrix{weights, len(weights) / max(1, len(bias))}
}

func checkRows(s *scanner, weights matrix, bias []float64) {
	if rows := len(weights.numbers) / max(1, weights.width); rows != len(bias) {
		s.failf("the object that ends here has %d rows of weights and %d biases, and needs a bias for each row",
			rows, len(bias))
	}
}

func rowLength(l *network.Layer) int {
	switch l.Kind {
	case network.Dense:
		return l.Inputs
	case network.Sparse:
		return entryLength
	default:
		return 1
	}
}

func memory(m *network.Memory) value {
	weights := rowPerBias(m.Weights, m.Bias)
	fields := []field{
		required("slots", count(&m.Slots)),
		required("steps", count(&m.Steps)),
		required("width", count(&m.Width)),
		required("reads", count(&m.Reads)),
		required("weights", rows(&weights)),
		required("bias", numbers(&m.Bias)),
	}
	return checked(object(fields), func(s *scanner) {
		checkRows(s, weights, m.Bias)
		m.Weights = weights.numbers
	})
}
