package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model/network"
)

// This file is what the format knows of the rewrites that ONNX Runtime 1.24 makes by default
// (onnxruntime/core/optimizer). A graph is read so that the rounding model covers them, or it is refused.
// docs/bounds.md lists them, and formula/accuracy.go has the numbers.

// constantRank is the rank of an exported activation's constants. The GELU fusions match only ranks 0 and 1.
const constantRank = 2

// lone gives the value of a constant that a fusion would match.
func (im *importer) lone(name string) (float64, bool) {
	value, is := im.scalar(im.tensors[name])
	return value, is && len(im.tensors[name].shape) < constantRank
}

// checkKept refuses a lone constant that is an operation's neutral element only once it is rounded to
// float32. NoopElimination drops such an operation even in float64, which a layer's rounding does not cover.
func checkKept(constant []float64, neutral float32) error {
	if len(constant) == 1 && float32(constant[0]) == neutral && constant[0] != float64(neutral) {
		return fmt.Errorf("ONNX Runtime would take its constant %v for %v: fold it into a dense layer",
			constant[0], neutral)
	}
	return nil
}

// neutralOf is the constant that leaves the other operand of Add, Sum, Sub, Mul or Div as it is.
func neutralOf(operator string) float32 {
	if operator == "Mul" || operator == "Div" {
		return 1
	}
	return 0
}

// checkFactor refuses a scale layer that GeluFusion may take for the last factor of the activation before it.
// Within an activation the rounding model covers such a constant.
func (im *importer) checkFactor(c *tensor) error {
	factor, is := im.scalar(c)
	nearHalf := is && factor != 0.5 && formula.MistakenFor(factor, 0.5)
	if !nearHalf || im.kind != float32Element || len(c.shape) >= constantRank {
		return nil
	}
	for value := im.at; im.graph.LayerOf(value) != nil; value = im.graph.Nodes[value-1].Operands[0] {
		l := im.graph.LayerOf(value)
		if strings.Contains(l.Activation.String(), "erf(") {
			return fmt.Errorf("ONNX Runtime may take its factor %s for the 0.5 of GELU: fold it into a dense layer",
				im.digits(factor))
		}
		if l.Activation != network.Identity || l.HasNeurons() {
			break
		}
	}
	return nil
}

// checkFastGELU refuses an activation that FastGeluFusion may mistake. It takes any operator between x and √(2/π)
// for their product, and DivMulFusion makes such an operator of a product with 1/x.
func (im *importer) checkFastGELU(nodes []message) error {
	type history struct{ cubic, quotient, misfit bool } // what a tensor was computed with
	histories := map[string]history{}
	for _, m := range nodes {
		operator, h, scaled := m.text(nodeOperator), history{}, false
		for _, name := range m.texts(nodeInput) {
			from := histories[name]
			h = history{h.cubic || from.cubic, h.quotient || from.quotient, h.misfit || from.misfit}
			if value, is := im.lone(name); is {
				h.cubic = h.cubic || formula.MistakenFor(value, formula.FastGELUCubic)
				h.quotient = h.quotient || operator == "Div" && value == 1
				scaled = scaled || formula.MistakenFor(value, formula.FastGELUScale)
			}
		}
		h.misfit = h.misfit || scaled && (operator != "Mul" || h.quotient)
		if operator == "Tanh" && h.cubic && h.misfit && im.kind == float32Element {
			return errors.New("it starts an activation that has the constants of GELU's tanh form, but does not " +
				"multiply x by 0.79788: ONNX Runtime may run GELU in its place. " +
				"Give its constants the shape [1, 1], or export Slant's .json file again")
		}
		histories[outputOf(m)] = h
	}
	return nil
}

// checkPermutation refuses a Transpose that leaves a matrix as it is: beside a Gemm, GemmTransposeFusion turns the matrix.
func checkPermutation(order []int64) error {
	if slices.Equal(order, []int64{0, 1}) {
		return errors.New("it changes nothing, but ONNX Runtime may transpose the matrix all the same: remove it")
	}
	return nil
}

// softplusOf spells Softplus as it is run. From opset 18, an operator that has no kernel in float64
// is replaced by its definition, which here overflows. The other definitions keep to the assumed accuracy.
func (im *importer) softplusOf(operand string) string {
	if im.kind == float64Element && im.opset >= 18 {
		return "log(exp(" + operand + ")+1)"
	}
	return "softplus(" + operand + ")"
}

// absorbs reports whether a node may take in the constant factors and terms beside it. MatMulScaleFusion and the
// fusions of Conv do so. The rounding model covers that for layers, so such a node is not read into an activation.
func absorbs(m message) bool {
	return m.text(nodeOperator) == "MatMul" || m.text(nodeOperator) == "Conv"
}

// affineStep is a node that passes on a tensor, but for a constant factor or term.
type affineStep struct {
	operator, from string
	constant       float64
}

func (s affineStep) isIdle() bool { return float32(s.constant) == neutralOf(s.operator) }

func (im *importer) affineStepOf(m message) (affineStep, bool) {
	operator, inputs := m.text(nodeOperator), m.texts(nodeInput)
	if operator == "Identity" && len(inputs) == 1 {
		return affineStep{operator, inputs[0], 0}, true
	}
	if len(inputs) != 2 || !slices.Contains([]string{"Add", "Sum", "Sub", "Mul", "Div"}, operator) {
		return affineStep{}, false
	}
	if value, is := im.scalar(im.tensors[inputs[1]]); is {
		return affineStep{operator, inputs[0], value}, true
	}
	value, is := im.scalar(im.tensors[inputs[0]])
	return affineStep{operator, inputs[1], value}, is && operator != "Div" && operator != "Sub"
}

// mayLoseLast reports whether a product may take in an activation's last node.
func (im *importer) mayLoseLast(last message) bool {
	_, affine := im.affineStepOf(last)
	return affine && im.absorbing
}

// mayLoseFirst reports whether the product before an activation may take in its first step.
// It may if every use of the argument is that one step, since CommonSubexpressionElimination merges repeats.
func (im *importer) mayLoseFirst(nodes []message, argument *tensor) bool {
	at := im.focus(argument)
	if im.last() == nil || im.last().Activation != network.Identity || !im.absorbing && !im.usages[at].unbiased {
		return false
	}
	aliases, steps := map[string]bool{}, map[affineStep]bool{}
	isArgument := func(name string) bool { return aliases[name] || im.tensors[name] == argument }
	for _, m := range nodes {
		switch step, affine := im.affineStepOf(m); {
		case !slices.ContainsFunc(m.texts(nodeInput), isArgument):
		case !affine:
			return false
		case step.isIdle():
			aliases[outputOf(m)] = true
		default:
			steps[affineStep{operator: step.operator, constant: step.constant}] = true
		}
	}
	return len(steps) == 1
}

// geluSigns are the signs, in float32, of a GELU that is spread over several nodes of a graph, where the rounding
// model of one activation cannot cover the fusions.
type geluSigns struct {
	erf, tanh, cubic bool   // some node has it
	apart, nearMiss  string // a node with a constant of the tanh form apart from the rest; one with a constant slightly off
}

// noteGELU looks at the nodes of an activation, or at one other node.
func (im *importer) noteGELU(nodes []message, isActivation bool) {
	var tanh, cubic, scale bool
	signs := &im.gelu
	for _, m := range nodes {
		tanh, signs.erf = tanh || m.text(nodeOperator) == "Tanh", signs.erf || m.text(nodeOperator) == "Erf"
		for _, name := range m.texts(nodeInput) {
			x, _ := im.lone(name)
			cubic = cubic || formula.MistakenFor(x, formula.FastGELUCubic)
			scale = scale || formula.MistakenFor(x, formula.FastGELUScale)
			for _, usual := range []float64{1, 0.5, math.Sqrt2} {
				if !isActivation && formula.MistakenFor(x, usual) && float32(x) != float32(usual) {
					signs.nearMiss = outputOf(m)
				}
			}
		}
	}
	if signs.tanh, signs.cubic = signs.tanh || tanh, signs.cubic || cubic; (cubic || scale) && !(tanh && cubic && scale) {
		signs.apart = outputOf(nodes[0])
	}
}

// checkSpreadGELU takes the whole graph. Such a GELU has a product of branches.
func (im *importer) checkSpreadGELU() error {
	multiplies := slices.ContainsFunc(im.graph.Nodes, func(node network.Node) bool {
		return node.Operator.Name() == string(network.Multiply)
	})
	signs, name := im.gelu, ""
	if signs.tanh && signs.cubic {
		name = cmp.Or(signs.apart, signs.nearMiss)
	} else if signs.erf {
		name = signs.nearMiss
	}
	if name != "" && multiplies && im.kind == float32Element {
		return fmt.Errorf("the node that gives %.80q has a constant like one of GELU's, apart from the rest: "+
			"ONNX Runtime may run GELU in its place. Give the constant the shape [1, 1]", name)
	}
	return nil
}
