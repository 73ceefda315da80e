package onnx

import (
	"errors"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/model/network"
)

// This file finds layer norms that are spelled out, as d/√(mean(d²) + ε) with d = x - mean(x) or d = x.
// ONNX Runtime puts its own operator in their place, which rounds otherwise, so each is read as one node. It does not
// look at the exponent or at the order of operands, so whatever else it may take for one is refused.

// spelledNorm is one that was found.
type spelledNorm struct {
	x       string
	axes    []int64
	epsilon float64
	rms     bool
}

// defaultEpsilon is what the fusions use, unless the sum's second operand is a float32 constant.
const defaultEpsilon float32 = 1e-5

// normFinder looks back from a node to those that give its inputs.
type normFinder struct {
	*importer
	producers map[string]message
	traits    map[string]traits
	varies    map[string]bool // with the input
}

// traits say what a tensor may be, once the runtime has dropped the nodes that do nothing.
type traits uint8

const (
	isMean traits = 1 << iota
	isCentred
	isPower
	isMeanPower
	isShiftedMeanPower
	isRoot      // of that
	isIrregular // on the way was something that a fusion would change
)

// foldNorms replaces the last node of each norm, and drops the others unless something else reads them.
// It returns the places of the nodes that are left or, with an error, that of the node at fault.
func (im *importer) foldNorms(nodes, outputs []message) (kept []int, err error) {
	f := normFinder{im, map[string]message{}, map[string]traits{}, map[string]bool{}}
	for name, t := range im.tensors {
		f.varies[name] = t.isData()
	}
	before := countUses(nodes, outputs)
	for i, m := range nodes {
		varies := slices.ContainsFunc(numbersRead(m), func(name string) bool { return f.varies[name] })
		for _, name := range m.texts(nodeOutput) {
			f.varies[name] = varies
		}
		if !isStandard(m.text(nodeDomain)) {
			continue
		}
		name := outputOf(m)
		if norm, found := f.norm(m); found {
			operator := map[bool]string{false: "LayerNormalization", true: "RMSNormalization"}[norm.rms]
			nodes[i].data = encoded{}.text(nodeOperator, operator).text(nodeInput, norm.x).text(nodeOutput, name)
			im.norms[name] = norm
		} else if f.isMistakable(m) {
			return []int{i}, errors.New("it ends something like a layer norm, and ONNX Runtime may run its own in its " +
				"place, with an epsilon of 1e-5: use LayerNormalization, or square with a product in place of Pow")
		}
		if name != "" {
			f.producers[name] = nodes[i]
			f.traits[name] = f.traitsOf(nodes[i])
		}
	}
	uses := countUses(nodes, outputs)
	for i, m := range slices.Backward(nodes) {
		if name := outputOf(m); uses[name] > 0 || before[name] == 0 || len(m.texts(nodeOutput)) != 1 {
			kept = append(kept, i)
			continue
		}
		for _, name := range m.texts(nodeInput) {
			uses[name]--
		}
	}
	slices.Reverse(kept)
	return kept, nil
}

func countUses(nodes, outputs []message) map[string]int {
	uses := map[string]int{}
	for _, m := range nodes {
		for _, name := range m.texts(nodeInput) {
			uses[name]++
		}
	}
	for _, output := range outputs {
		uses[output.text(valueName)]++
	}
	return uses
}

// operandsOf returns the inputs of a node that is of an operator, and has so many and no attributes.
func operandsOf(m message, operator string, count int) ([]string, bool) {
	inputs := m.texts(nodeInput)
	if m.text(nodeOperator) != operator || m.has(nodeAttribute) || len(m.texts(nodeOutput)) != 1 || len(inputs) != count {
		return make([]string, count), false
	}
	return inputs, true
}

func (f *normFinder) from(name, operator string, count int) ([]string, bool) {
	return operandsOf(f.producers[name], operator, count)
}

func (f *normFinder) isNumber(name string, x float64) bool {
	t := f.tensors[name]
	return t != nil && len(t.shape) <= 1 && t.role == constantRole && t.factor == 0 &&
		(slices.Equal(t.floats, []float64{x}) || slices.Equal(t.integers, []int64{int64(x)}))
}

func (f *normFinder) norm(m message) (spelledNorm, bool) {
	if in, is := operandsOf(m, "Div", 2); is {
		return f.quotient(in[0], in[1])
	}
	if in, is := operandsOf(m, "Mul", 2); is {
		for i, factor := range in {
			if inverse, is := f.from(factor, "Reciprocal", 1); is {
				return f.quotient(in[1-i], inverse[0])
			}
			if inverse, is := f.from(factor, "Div", 2); is && f.isNumber(inverse[0], 1) {
				return f.quotient(in[1-i], inverse[1])
			}
		}
	}
	return spelledNorm{}, false
}

func (f *normFinder) quotient(top, bottom string) (norm spelledNorm, found bool) {
	root, _ := f.from(bottom, "Sqrt", 1)
	sum, isSum := f.from(root[0], "Add", 2)
	if !isSum {
		return norm, false
	}
	variance, epsilon, kept := f.shifted(sum)
	squares, axes, averaged := f.mean(variance)
	power, raised := f.from(squares, "Pow", 2)
	product, isProduct := f.from(squares, "Mul", 2)
	base := product[0]
	if raised {
		base = power[0]
	}
	if !averaged || !(epsilon >= network.Float32.Underflow() && epsilon <= network.Float32.Max()) ||
		!(raised && kept && f.isNumber(power[1], 2) || isProduct && product[1] == base) {
		return norm, false
	}
	x, centred := f.centred(top, axes)
	if same, is := f.centred(base, axes); centred && is && same == x {
		return spelledNorm{x, axes, epsilon, false}, true
	}
	return spelledNorm{top, axes, epsilon, true}, top == base && f.traits[top]&isCentred == 0
}

// shifted parts the operands of a sum into a tensor and a constant, or 0. It reports whether a fusion keeps that.
func (f *normFinder) shifted(sum []string) (name string, epsilon float64, kept bool) {
	for i, term := range sum {
		if value, is := f.lone(term); is {
			read := i == 1 && f.kind == float32Element && !f.overridable[term]
			return sum[1-i], value, read || float32(value) == defaultEpsilon
		}
	}
	return "", 0, false
}

// mean returns the operand of a mean that keeps its axes, and those.
func (f *normFinder) mean(name string) (of string, axes []int64, is bool) {
	m := f.producers[name]
	if m.text(nodeOperator) != "ReduceMean" {
		return "", nil, false
	}
	n, err := newNode(m)
	inputs := append(m.texts(nodeInput), "", "")
	if err != nil || len(inputs) > 4 || inputs[1] != "" && f.tensors[inputs[1]] == nil {
		return "", nil, false
	}
	n.inputs = []*tensor{nil, f.tensors[inputs[1]]}
	axes, keeps := n.reducedAxes()
	return inputs[0], axes, keeps && len(axes) > 0 && n.finish() == nil
}

func (f *normFinder) centred(name string, axes []int64) (x string, is bool) {
	difference, isDifference := f.from(name, "Sub", 2)
	x, along, averaged := f.mean(difference[1])
	return x, isDifference && averaged && x == difference[0] && slices.Equal(along, axes)
}

func (f *normFinder) traitsOf(m message) (own traits) {
	operator, inputs := m.text(nodeOperator), m.texts(nodeInput)
	var given traits
	for _, name := range inputs {
		given |= f.traits[name]
	}
	next := func(from, to traits, regular bool) {
		if given&from != 0 {
			own |= to | given&isIrregular | map[bool]traits{false: isIrregular}[regular]
		}
	}
	switch operator {
	case "Pow":
		if own = isPower; len(inputs) != 2 || !f.isNumber(inputs[1], 2) {
			own |= isIrregular
		}
	case "ReduceMean":
		_, _, regular := f.mean(outputOf(m))
		own = isMean
		next(isPower, isMeanPower, regular)
	case "Sub":
		next(isMean, isCentred, true)
	case "Add":
		_, _, kept := f.shifted(append(inputs, "", "")[:2])
		next(isMeanPower, isShiftedMeanPower, kept && f.kind == float32Element)
	case "Sqrt":
		next(isShiftedMeanPower, isRoot, true)
	case "Reciprocal", "Div":
		next(isRoot, isRoot, true)
	}
	if f.mayVanish(operator, inputs) {
		own |= given
	}
	return own
}

// mayVanish reports whether a node may turn out to change nothing.
func (f *normFinder) mayVanish(operator string, inputs []string) bool {
	if _, joins := operations[operator]; !joins {
		return slices.Contains(strings.Fields(
			"Identity Cast Dropout Reshape Flatten Squeeze Unsqueeze Transpose Expand Slice Split Concat Gather Tile"), operator)
	}
	return slices.ContainsFunc(inputs, func(name string) bool {
		t := f.tensors[name]
		return t == nil && !f.varies[name] || t != nil && t.role == constantRole &&
			!slices.ContainsFunc(t.floats, func(x float64) bool { return float32(x) != neutralOf(operator) })
	})
}

// isMistakable reports whether a node that ends no norm may end what a fusion takes for one, to another effect.
func (f *normFinder) isMistakable(m message) bool {
	operator, inputs := m.text(nodeOperator), m.texts(nodeInput)
	if operator != "Div" && operator != "Mul" || len(inputs) != 2 {
		return false
	}
	for i, name := range inputs {
		own, other := f.traits[name], inputs[1-i]
		if own&isRoot != 0 && f.varies[other] && (own&isIrregular != 0 || f.traits[other]&isCentred != 0) {
			return true
		}
	}
	return false
}

func (im *importer) spelledNorm(n *node, norm spelledNorm) (*tensor, error) {
	return im.normalized(n.inputs[0], n.marked(norm.axes, len(n.inputs[0].shape)), norm.epsilon, norm.rms)
}
