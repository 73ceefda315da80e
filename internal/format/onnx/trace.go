package onnx

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/slant-nn/slant/internal/model/network"
)

// maxTraced limits the nodes that are read as one activation.
const maxTraced = 500

// expression is a tensor as a formula in x, the data that an activation starts from.
type expression struct {
	text   string // bracketed, so that it can be an operand
	varies bool
	isTest bool // a comparison, which only Where and Cast take
}

// tracer reads elementwise operators as one formula. It keeps each operation as it is,
// so that the formula's rounding model is that of the graph.
type tracer struct {
	*importer
	argument *tensor
	results  map[string]expression
	open     map[string]bool // the results that nodes still to come will use
}

// startsFormula reports whether a node needs more than a layer can hold: it is no step of a plain chain,
// or its input is used again.
func (im *importer) startsFormula(place int, m message) bool {
	operator, inputs := m.text(nodeOperator), m.texts(nodeInput)
	if _, known := formOf(operator); !known || !isStandard(m.text(nodeDomain)) || operator == "Identity" || operator == "Cast" {
		return false
	}
	data := slices.IndexFunc(inputs, func(name string) bool { return im.isNumbers(im.tensors[name]) })
	if data < 0 {
		return false
	}
	if _, chains := operators[operator]; !chains || im.lastUse[inputs[data]] > place {
		return true
	}
	if len(inputs) != 2 {
		return false
	}
	other := im.tensors[inputs[1-data]]
	value, isScalar := im.scalar(other)
	return other == im.tensors[inputs[data]] ||
		isScalar && (operator == "Div" && data == 1 || operator == "Greater" && (data == 1 || value != 0))
}

// readFormula reads the longest run of nodes from a place that leaves one tensor of numbers, as an activation.
// It returns how many it took or, with an error, how many come before the one at fault.
// It takes none if the first is better read on its own, as a node of a graph.
func (im *importer) readFormula(nodes []message, place int) (int, error) {
	t := tracer{importer: im, results: map[string]expression{}, open: map[string]bool{}}
	for _, name := range nodes[place].texts(nodeInput) {
		if data := im.tensors[name]; im.isNumbers(data) {
			t.argument = data
		}
	}
	taken, text := 0, ""
	_, hasNode := operatorOf(nodes[place])
	for i, m := range nodes[place:min(len(nodes), place+maxTraced)] {
		if taken > 0 && strings.HasPrefix(m.text(nodeDoc), activationLabel) {
			break
		}
		result, err := t.trace(m, place+i)
		if err != nil && taken == 0 && !hasNode {
			return i, err
		} else if err != nil {
			break
		}
		unread := i == 0 && len(t.open) == 0 // as in a file that has had an output taken away
		complete := (unread || len(t.open) == 1 && t.open[outputOf(m)]) && !result.isTest
		// Should GELU lose its last 0.5 to a product, the room that is kept for overflow covers that.
		if complete && (!im.mayLoseLast(m) || im.isGELU(result.text)) {
			taken, text = i+1, result.text
		}
	}
	if taken == 0 && !hasNode {
		return 0, fmt.Errorf("it starts an activation that does not end within %d nodes", maxTraced)
	}
	// A layer covers what a product may do with a constant step.
	if _, affine := im.affineStepOf(nodes[place]); taken == 0 || affine && taken == 1 ||
		im.mayLoseFirst(nodes[place:place+taken], t.argument) {
		return 0, nil
	}
	if im.isGELU(text) {
		text = network.GELU.String()
	}
	activation, err := network.ParseActivation(text)
	if err == nil {
		err = im.closeActivation(nodes[place:place+taken], activation, t.argument)
	}
	if err != nil {
		return 0, err
	}
	return taken, nil
}

// isGELU knows GELU as PyTorch and TensorFlow spell it. The accuracy assumed of erfc has room for their 1 + erf.
func (im *importer) isGELU(text string) bool {
	const longest = 100
	if len(text) > longest || !strings.Contains(text, "erf(") {
		return false
	}
	activation, _ := network.ParseActivation(text)
	root, inverse := im.digits(im.graph.Precision.Round(math.Sqrt2)), im.digits(im.graph.Precision.Round(1/math.Sqrt2))
	for _, scaled := range []string{"x/" + root, "x*" + inverse} {
		for _, sum := range []string{"(erf(" + scaled + ") + 1)", "(1 + erf(" + scaled + "))"} {
			for _, form := range []string{"x*%s*0.5", "0.5*(x*%s)", "x*0.5*%s", "0.5*x*%s", "x*(0.5*%s)", "x*(%s*0.5)"} {
				if activation.String() == fmt.Sprintf(form, sum) {
					return true
				}
			}
		}
	}
	return false
}

// digits is a short number that rounds to x in the network's precision. The rounding model covers the difference.
func (im *importer) digits(x float64) string {
	text := strconv.FormatFloat(x, 'g', -1, 32)
	if read, _ := strconv.ParseFloat(text, 64); im.graph.Precision.Round(read) != x {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return text
}

func (t *tracer) trace(m message, place int) (expression, error) {
	n, err := newNode(m)
	if err != nil {
		return expression{}, err
	}
	inputs, outputs := m.texts(nodeInput), m.texts(nodeOutput)
	f, known := formOf(n.operator)
	if !known || !isStandard(m.text(nodeDomain)) {
		return expression{}, errors.New("it comes within an activation, before the comparison there has been used")
	}
	if len(outputs) != 1 || len(inputs) > f.operands || len(inputs) < f.operands && n.operator != "Clip" || len(inputs) == 0 {
		return expression{}, fmt.Errorf("it has %d inputs and %d outputs, and Slant reads it with %d and 1",
			len(inputs), len(outputs), f.operands)
	}
	operands, varies := make([]string, f.operands), false
	for i, name := range inputs {
		if name == "" && i > 0 && n.operator == "Clip" {
			continue
		}
		operand, err := t.operand(name)
		if c := t.tensors[name]; n.operator == "Pow" && i == 1 && err != nil && c != nil && len(c.shape) == 0 {
			operand, err = t.exponent(c, err)
		}
		if err != nil {
			return expression{}, err
		}
		if operand.isTest != (i == 0 && f.takesTest) {
			return expression{}, fmt.Errorf("its input %.80q is a comparison in place of a number, or the reverse", name)
		}
		operands[i], varies = operand.text, varies || operand.varies
	}
	result := expression{t.spell(n, f, operands), varies, f.givesTest}
	switch err := n.finish(); {
	case err != nil:
		return result, err
	case !varies:
		return result, errConstants
	case len(result.text) > network.MaxActivationLength:
		return result, fmt.Errorf("it makes an activation of more than %d characters, which is the limit",
			network.MaxActivationLength)
	}
	t.results[outputs[0]], t.open[outputs[0]] = result, true
	maps.DeleteFunc(t.open, func(name string, _ bool) bool { return t.lastUse[name] <= place })
	return result, nil
}

func (t *tracer) operand(name string) (expression, error) {
	if result, traced := t.results[name]; traced {
		return result, nil
	}
	known := t.tensors[name]
	if known.isData() && known != t.argument {
		return expression{}, fmt.Errorf("its input %.80q is a second branch, "+
			"and Slant reads this operator only in an activation, which is a function of one value", name)
	}
	if known == t.argument {
		return expression{text: "x", varies: true}, nil
	}
	if value, is := t.scalar(known); is && len(known.shape) <= len(t.argument.shape) { // a constant must not raise the rank
		return expression{text: "(" + t.digits(value) + ")"}, nil
	}
	return expression{}, fmt.Errorf("its input %.80q is not one %v for all neurons, "+
		"and Slant reads this operator only in an activation, which is a function of one value", name, t.kind)
}

// exponent reads a small whole number of any type.
func (t *tracer) exponent(c *tensor, otherwise error) (expression, error) {
	for x := range int64(65) {
		if c.factor == 0 && (slices.Equal(c.integers, []int64{x}) || slices.Equal(c.floats, []float64{float64(x)})) {
			return expression{text: "(" + t.digits(float64(x)) + ")"}, nil
		}
	}
	return expression{}, otherwise
}

// form is an elementwise operator as a formula, with $1, $2 and $3 for its operands.
type form struct {
	operands             int
	text                 string
	takesTest, givesTest bool
}

func formOf(operator string) (form, bool) {
	switch operator {
	case "Elu", "Selu", "LeakyRelu", "HardSigmoid", "Gelu", "Softplus", "Mish": // spell has their text
		return form{operands: 1}, true
	case "Clip":
		return form{operands: 3}, true
	case "Where":
		return form{operands: 3, text: "if($1, $2, $3)", takesTest: true}, true
	case "Cast":
		return form{operands: 1, text: "if($1, 1, 0)", takesTest: true}, true
	}
	if name := functionOf(operator); name != "" {
		return form{operands: 1, text: name + "($1)"}, true
	}
	signs := map[string]string{"Less": "<", "LessOrEqual": "<=", "Greater": ">", "GreaterOrEqual": ">=", "Equal": "=="}
	if sign, is := signs[operator]; is {
		return form{operands: 2, text: "$1" + sign + "$2", givesTest: true}, true
	}
	text, known := map[string]string{
		"Identity": "$1", "Neg": "(-$1)", "Reciprocal": "(1/$1)", "Softsign": "($1/(1+abs($1)))",
		"HardSwish": "($1*max(0, min(1, $1*(1/6)+0.5)))",
		"Add":       "($1+$2)", "Sum": "($1+$2)", "Sub": "($1-$2)", "Mul": "($1*$2)", "Div": "($1/$2)", "Pow": "($1^$2)",
		"Min": "min($1, $2)", "Max": "max($1, $2)", "PRelu": "(max($1, 0)+$2*min($1, 0))",
	}[operator]
	return form{operands: 1 + min(strings.Count(text, "$2"), 1), text: text}, known
}

// spell prefers min and max to conditions, since the prover knows them to be continuous.
func (t *tracer) spell(n *node, f form, operands []string) string {
	attribute := func(name string, otherwise float32) string {
		x := n.float(name, otherwise)
		if math.IsNaN(x) || math.IsInf(x, 0) {
			n.fail(fmt.Errorf("its attribute %q is %v", name, x))
		}
		return "(" + t.digits(x) + ")"
	}
	if _, approximate := n.attributes["approximate"]; t.kind == float64Element && (n.operator == "HardSwish" || approximate) {
		n.fail(errors.New("ONNX defines it with float32 constants, so Slant reads it in float32 only"))
	}
	switch n.operator {
	case "Elu":
		f.text = "(max($1, 0)+" + attribute("alpha", 1) + "*expm1(min($1, 0)))"
	case "Selu":
		gamma, alpha := attribute("gamma", 1.05070102214813232421875), attribute("alpha", 1.67326319217681884765625)
		f.text = "(" + gamma + "*(max($1, 0)+" + alpha + "*expm1(min($1, 0))))"
	case "LeakyRelu":
		f.text = "(max($1, 0)+" + attribute("alpha", 0.01) + "*min($1, 0))"
	case "HardSigmoid":
		f.text = "max(0, min(1, " + attribute("alpha", 0.2) + "*$1+" + attribute("beta", 0.5) + "))"
	case "Softplus":
		f.text = t.softplusOf("$1")
	case "Mish":
		f.text = "($1*tanh(" + t.softplusOf("$1") + "))"
	case "Gelu":
		f.text = map[string]string{
			"none": "gelu($1)", "tanh": "(0.5*$1*(1+tanh(sqrt(2/pi)*($1+0.044715*$1^3))))",
		}[n.text("approximate", "none")]
		if f.text == "" {
			n.fail(errors.New(`its attribute "approximate" is neither none nor tanh`))
		}
	case "Clip":
		f.text = "$1"
		for i, side := range [][2]string{{"min", "max"}, {"max", "min"}} {
			if _, given := n.attributes[side[0]]; given && t.opset < 11 {
				operands[i+1] = attribute(side[0], 0)
			}
			if operands[i+1] != "" {
				f.text = side[1] + "(" + f.text + ", " + operands[i+1] + ")"
			}
		}
	case "Cast":
		if n.flag("saturate", 1); element(n.integer("to", 0)) != t.kind {
			n.fail(fmt.Errorf("it casts a comparison to another type than %v", t.kind))
		}
	}
	operands = append(operands, "", "")
	return strings.NewReplacer("$1", operands[0], "$2", operands[1], "$3", operands[2]).Replace(f.text)
}
