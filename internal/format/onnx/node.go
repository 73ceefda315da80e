package onnx

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
)

// operator is what the importer knows of one of ONNX's operators.
type operator struct {
	fewest, most int // inputs
	read         func(*importer, *node) (*tensor, error)
}

var operators = map[string]operator{
	"Gemm":               {2, 3, (*importer).gemm},
	"MatMul":             {2, 2, (*importer).matMul},
	"Conv":               {2, 3, (*importer).conv},
	"Add":                {2, 2, (*importer).arithmetic},
	"Sum":                {2, 2, (*importer).arithmetic},
	"Sub":                {2, 2, (*importer).arithmetic},
	"Mul":                {2, 2, (*importer).arithmetic},
	"Div":                {2, 2, (*importer).arithmetic},
	"Neg":                {1, 1, (*importer).negate},
	"BatchNormalization": {5, 5, (*importer).normalize},
	"Relu":               {1, 1, (*importer).activation},
	"Tanh":               {1, 1, (*importer).activation},
	"Sigmoid":            {1, 1, (*importer).activation},
	"Greater":            {2, 2, (*importer).greater},
	"Cast":               {1, 1, (*importer).cast},
	"Identity":           {1, 1, func(_ *importer, n *node) (*tensor, error) { return n.inputs[0], nil }},
	"Dropout":            {1, 3, (*importer).dropout},
	"Flatten":            {1, 1, (*importer).flatten},
	"Reshape":            {2, 2, (*importer).reshape},
	"Squeeze":            {1, 2, (*importer).squeeze},
	"Unsqueeze":          {1, 2, (*importer).unsqueeze},
	"Transpose":          {1, 1, (*importer).transpose},
	"Constant":           {0, 0, (*importer).constant},
	"Shape":              {1, 1, (*importer).shapeOf},
	"Gather":             {2, 2, (*importer).gather},
	"Concat":             {1, maxItems, (*importer).concat},
	"GatherND":           {2, 2, (*importer).gatherND},
	"Slice":              {1, 5, (*importer).slice},
	"Split":              {1, 2, nil}, // it has several results
	"Tile":               {2, 2, (*importer).tile},
	"Expand":             {2, 2, (*importer).expand},
	"ConstantOfShape":    {1, 1, (*importer).constantOfShape},
	"Softmax":            {1, 1, (*importer).softmax},
	"LogSoftmax":         {1, 1, (*importer).softmax},
	"LayerNormalization": {2, 3, (*importer).layerNorm},
	"RMSNormalization":   {2, 2, (*importer).layerNorm},
	"ReduceSum":          {1, 2, (*importer).reduce},
	"ReduceMean":         {1, 2, (*importer).reduce},
	"ReduceSumSquare":    {1, 2, (*importer).reduce},
	"ReduceL2":           {1, 2, (*importer).reduce},
	"ReduceMax":          {1, 2, (*importer).reduce},
	"ReduceMin":          {1, 2, (*importer).reduce},
}

// channelOperators are read as a part of an activation where they can be.
var channelOperators = map[string]operator{
	"Min":   {1, maxItems, (*importer).extreme},
	"Max":   {1, maxItems, (*importer).extreme},
	"Clip":  {1, 3, (*importer).clip},
	"PRelu": {2, 2, (*importer).prelu},
}

func operatorOf(m message) (known operator, ok bool) {
	name := m.text(nodeOperator)
	if m.text(nodeDomain) == learningDomain {
		known, ok = learningOperators[name]
	} else if known, ok = operators[name]; !ok {
		known, ok = channelOperators[name]
	}
	return known, ok
}

// node is one use of an operator.
type node struct {
	operator string
	inputs   []*tensor // nil where an optional one is left out
	// attributes holds those not yet read. One that is left over could change the meaning, and is refused.
	attributes map[string]message
	firstError
}

func newNode(m message) (*node, error) {
	if domain := m.text(nodeDomain); !isStandard(domain) && domain != learningDomain {
		return nil, fmt.Errorf("it is of the domain %.60q, and Slant reads only the standard operators", domain)
	}
	n := &node{operator: m.text(nodeOperator), attributes: map[string]message{}}
	for _, attribute := range m.children(nodeAttribute) {
		name := attribute.text(attributeName)
		if _, seen := n.attributes[name]; seen || attribute.has(attributeReference) {
			return nil, fmt.Errorf("its attribute %.40q is given twice, or by reference", name)
		}
		n.attributes[name] = attribute
	}
	return n, nil
}

// outputOf names a node's first output. Once the file has proved damaged, even a node that was checked has none.
func outputOf(node message) string {
	if outputs := node.texts(nodeOutput); len(outputs) > 0 {
		return outputs[0]
	}
	return ""
}

// finish gives the first error met in reading the node, or refuses an attribute that was not read.
func (n *node) finish() error {
	if n.err == nil && len(n.attributes) > 0 {
		return fmt.Errorf("its attribute %.40q is not supported", slices.Min(slices.Collect(maps.Keys(n.attributes))))
	}
	return n.err
}

func (im *importer) readNode(m message) error {
	n, err := newNode(m)
	if err != nil {
		return err
	}
	known, err := im.readerOf(m)
	if err != nil {
		return err
	}
	if err := im.gatherInputs(n, known, m.texts(nodeInput)); err != nil {
		return err
	}
	im.consume(m)
	im.noteGELU([]message{m}, false)
	outputs := m.texts(nodeOutput)
	results, err := im.results(n, known, len(outputs))
	n.fail(err)
	if err := n.finish(); err != nil {
		return err
	}
	for i, result := range results {
		if len(result.shape) > maxRank || result.isData() && !im.holdsRows(result) {
			return fmt.Errorf("it gives the shape %v, which has too many axes or does not keep the rows apart", result.shape)
		}
		if result.role == hiddenRole && i > 0 && outputs[i] == "" {
			continue
		}
		if err := im.define(outputs[i], result); err != nil {
			return err
		}
	}
	if len(im.graph.Nodes) > network.MaxLayers {
		return fmt.Errorf("it takes the network past %d layers, which is the limit", network.MaxLayers)
	}
	return nil
}

func (im *importer) readerOf(m message) (operator, error) {
	known, ok := operatorOf(m)
	_, elementwise := formOf(m.text(nodeOperator))
	switch norm, spelled := im.norms[outputOf(m)]; {
	case spelled:
		return operator{1, 1, func(im *importer, n *node) (*tensor, error) { return im.spelledNorm(n, norm) }}, nil
	case isStandard(m.text(nodeDomain)) && im.worksOnIntegers(m):
		return operator{2, 3, (*importer).integerArithmetic}, nil
	case !ok && elementwise:
		return known, errors.New("it is read only in an activation, which is a function of one value that depends on the input")
	case !ok:
		return known, errors.New("it is not supported: Slant reads dense layers, activations, softmax and layer norms, " +
			"and the sums, products, joins and slices between them")
	}
	return known, nil
}

// results returns a tensor for each of a node's outputs.
func (im *importer) results(n *node, known operator, count int) ([]*tensor, error) {
	if n.operator == "Split" {
		return im.split(n, count)
	}
	if count != 1 && (n.operator != "Dropout" || count != 2) {
		return nil, fmt.Errorf("it has %d outputs, and Slant reads it with one, as in inference", count)
	}
	result, err := known.read(im, n)
	return []*tensor{result, {role: hiddenRole}}[:count], err // the second is Dropout's mask
}

func (im *importer) gatherInputs(n *node, known operator, names []string) error {
	if len(names) < known.fewest || len(names) > known.most {
		return fmt.Errorf("it has %d inputs, and Slant reads it with %d to %d", len(names), known.fewest, known.most)
	}
	n.inputs = make([]*tensor, max(len(names), min(known.most, maxRank)))
	for i, name := range names {
		t := im.tensors[name]
		switch {
		case name == "" && i >= known.fewest && known.most < maxItems: // a list of any length has no gaps
			continue
		case t == nil:
			return fmt.Errorf("no weight or earlier node gives its input %.80q", name)
		case t.turned != nil && (i > 0 || n.operator != "GatherND" && n.operator != "Transpose"):
			return fmt.Errorf("its input %.80q is data that has been transposed", name)
		case t.role == hiddenRole && t.turned == nil && n.operator != "Shape":
			return fmt.Errorf("its input %.80q is a Dropout's mask, or lies within an activation", name)
		case t.factor != 0 && n.operator != "Add":
			return fmt.Errorf("its input %.80q is a product of constants, which Slant reads only as a bias", name)
		case t.isData() && t.kind != im.kind && n.operator != "Cast":
			return fmt.Errorf("its input %.80q is a comparison that has not been cast to %v", name, im.kind)
		}
		n.inputs[i] = t
	}
	return nil
}

// holdsRows says whether some data has the rows on an axis of their own, before the rest.
// An open number of rows may also lie end to end on one axis, which no constant can then match.
func (im *importer) holdsRows(t *tensor) bool {
	s := t.shape
	return s.size() == im.rows*im.widthOf(t) &&
		(im.rows == 1 || s[rowAxis(s)] == im.rows || im.rows == anyRows && s[rowAxis(s)] == s.size())
}

// errOneRow says that the graph leaves its rows open, but cannot run on more than one.
var errOneRow = errors.New("the graph takes one row")

// unlessOneRow replaces an error in shapes that would fit if there were one row, and only then.
func (im *importer) unlessOneRow(err error, fitsOne bool) error {
	if im.rows == anyRows && fitsOne {
		return errOneRow
	}
	return err
}

// rowAxis finds the rows of data that has more than one.
func rowAxis(s shape) int { return slices.IndexFunc(s, func(size int64) bool { return size != 1 }) }

// attribute takes an attribute of the given kind, if the node has it.
func (n *node) attribute(name string, kind attributeKind) (message, bool) {
	m, ok := n.attributes[name]
	delete(n.attributes, name)
	if ok && attributeKind(m.integer(attributeType)) != kind {
		n.fail(fmt.Errorf("its attribute %q is of the wrong type", name))
	}
	return m, ok
}

func (n *node) integer(name string, otherwise int64) int64 {
	if m, ok := n.attribute(name, intKind); ok {
		return m.integer(intKind.field())
	}
	return otherwise
}

func (n *node) flag(name string, otherwise int64) bool {
	v := n.integer(name, otherwise)
	if v != 0 && v != 1 {
		n.fail(fmt.Errorf("its attribute %q is %d, not 0 or 1", name, v))
	}
	return v == 1
}

func (n *node) float(name string, otherwise float32) float64 {
	if m, ok := n.attribute(name, floatKind); ok {
		return m.float(floatKind.field())
	}
	return float64(otherwise)
}

func (n *node) text(name, otherwise string) string {
	if m, ok := n.attribute(name, stringKind); ok {
		return m.text(stringKind.field())
	}
	return otherwise
}

func (n *node) integers(name string, otherwise []int64) []int64 {
	if m, ok := n.attribute(name, intsKind); ok {
		return m.axes(intsKind.field())
	}
	return otherwise
}

var errConstants = errors.New("it computes with constants, not with the network's input: fold the constants when exporting")

// operands finds the one input that is data, which must be among the first few, and makes it the data at hand.
// It checks that all the others are constants of the network's type.
func (im *importer) operands(n *node, among int) (data int, err error) {
	data = slices.IndexFunc(n.inputs[:among], (*tensor).isData)
	if data < 0 {
		return 0, errConstants
	}
	for i, t := range n.inputs {
		if t != nil && i != data && t.isData() {
			return 0, errors.New("two of its inputs depend on the network's, and Slant reads it only with constant weights")
		}
		if t != nil && t.kind != im.kind {
			return 0, fmt.Errorf("it mixes %v with %v", t.kind, im.kind)
		}
	}
	im.focus(n.inputs[data])
	return data, nil
}
