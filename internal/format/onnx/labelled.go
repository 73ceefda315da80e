package onnx

import (
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/model/network"
)

// activationLabel starts the doc string of an exported activation's first node. The activation follows.
const activationLabel = "activation: "

// readLabelled reads an activation as Write leaves one, and returns how many nodes that took.
// The label only suggests what to compare with: unless the nodes are, operator for operator and constant
// for constant, what Write makes of that activation, it takes none, and they are read as any others.
func (im *importer) readLabelled(nodes []message) (int, error) {
	text, labelled := strings.CutPrefix(nodes[0].text(nodeDoc), activationLabel)
	if !labelled {
		return 0, nil
	}
	activation, err := network.ParseActivation(text)
	if spelt := err == nil && needsProgram(activation); !spelt {
		return 0, nil
	}
	p, _ := newProgram(activation, im.graph.Precision)
	if p == nil || len(p.calls) > len(nodes) {
		return 0, nil
	}
	nodes = nodes[:len(p.calls)]
	m := matcher{importer: im, results: map[string]int{}}
	if !slices.EqualFunc(nodes, p.calls, m.matches) {
		return 0, nil
	}
	if m.argument == nil || m.rank > len(m.argument.shape) ||
		im.mayLoseLast(nodes[len(nodes)-1]) || im.mayLoseFirst(nodes, m.argument) {
		return 0, nil
	}
	return len(nodes), im.closeActivation(nodes, activation, m.argument)
}

// closeActivation applies the activation that some nodes compute. Nothing may use their inner results.
func (im *importer) closeActivation(nodes []message, activation network.Activation, argument *tensor) error {
	if err := im.checkFastGELU(nodes); err != nil {
		return err
	}
	last := len(nodes) - 1
	im.noteGELU(nodes, true)
	for _, m := range nodes[:last] {
		im.consume(m)
		if err := im.define(outputOf(m), &tensor{role: hiddenRole, shape: argument.shape}); err != nil {
			return err
		}
	}
	im.consume(nodes[last])
	im.focus(argument)
	result, err := im.activate(activation, argument.shape)
	if err != nil {
		return err
	}
	return im.define(outputOf(nodes[last]), result)
}

// matcher compares nodes with a program.
type matcher struct {
	*importer
	argument *tensor
	rank     int            // the largest of the constants'
	results  map[string]int // the source that each node's output stands for
}

func (m *matcher) matches(node message, c call) bool {
	inputs, outputs := node.texts(nodeInput), node.texts(nodeOutput)
	if node.text(nodeOperator) != c.operator || !isStandard(node.text(nodeDomain)) || node.has(nodeAttribute) ||
		len(outputs) != 1 || m.results[outputs[0]] != 0 || !slices.EqualFunc(inputs, c.operands, m.holds) {
		return false
	}
	m.results[outputs[0]] = len(m.results) + 1
	return true
}

func (m *matcher) holds(name string, want term) bool {
	t := m.tensors[name]
	switch {
	case t == nil:
		return want.source > 0 && m.results[name] == want.source
	case want.source == argumentSource:
		if m.argument == nil {
			m.argument = t
		}
		return t == m.argument && m.isNumbers(t)
	}
	value, is := m.scalar(t)
	m.rank = max(m.rank, len(t.shape))
	return is && want == term{constant: value}
}

// isNumbers reports whether a tensor is data, and no comparison.
func (im *importer) isNumbers(t *tensor) bool {
	return t.isData() && t.kind == im.kind
}

// scalar gives the value of a constant that is one number of the network's type.
func (im *importer) scalar(t *tensor) (float64, bool) {
	if t == nil || t.role != constantRole || t.kind != im.kind || t.factor != 0 || len(t.floats) != 1 {
		return 0, false
	}
	return t.floats[0], true
}
