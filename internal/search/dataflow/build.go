package dataflow

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula"
)

const (
	// mostSteps limits a formula, counted as if nothing in it were shared.
	mostSteps = 2000
	// mostArithmetic is how many operations on one number take about the bytes of a small curve.
	mostArithmetic = 6
)

// term is a step of a formula. All that is equal in the formulas is one term.
type term struct {
	op       string
	operands [3]*term
	number   float64 // of a constant, or the place of an input
}

// analysis says of a term that it is a function of one node, or a constant.
type analysis struct {
	affine     *Operand // if it is known as one
	base       int      // -1 for a constant
	at         func(float64) float64
	rescales   bool // it is affine in its one operand that is not a constant
	arithmetic int  // the operations that would work it out from the base; over mostArithmetic if none would
}

type builder struct {
	Graph
	terms    map[term]*term
	analysed map[*term]*analysis

	signed                       []bool
	byLogarithms, tookLogarithms bool
}

// Of returns the graph of formulas, or nil if they are too long or solve equations.
// By logarithms, products and quotients become sums, which keep the digits of factors of any size. Only what comes
// from inputs that are marked as signed may be a negative factor. Without a product there is then no graph.
func Of(formulas []*formula.Formula, signed []bool, byLogarithms bool) *Graph {
	b := &builder{Graph{Nodes: make([]Node, len(signed))}, map[term]*term{}, map[*term]*analysis{}, signed, byLogarithms, false}
	for _, f := range formulas {
		if f.Solves() {
			return nil
		}
		steps := f.Steps()
		terms, sizes := make([]*term, len(steps)), make([]int, len(steps))
		for i, step := range steps {
			t := term{op: step.Op, number: step.Value + float64(step.Input)}
			for k, operand := range step.Operands {
				t.operands[k], sizes[i] = terms[operand], sizes[i]+sizes[operand]
			}
			if sizes[i]++; sizes[i] > mostSteps {
				return nil
			}
			terms[i] = b.intern(t)
		}
		b.Outputs = append(b.Outputs, b.operand(terms[len(terms)-1]))
	}
	if byLogarithms && !b.tookLogarithms {
		return nil
	}
	return &b.Graph
}

func (b *builder) intern(t term) *term {
	if t.op == "ifnegative" {
		t = b.sharingBranches(t)
	}
	if t.op == "mul" && t.operands[0] == t.operands[1] && t.operands[0].op == "sqrt" { // as in hypot(x, y, z)
		return t.operands[0].operands[0]
	}
	if b.terms[t] == nil {
		b.terms[t] = &t
	}
	return b.terms[t]
}

func (b *builder) apply(op string, operands ...*term) *term {
	t := term{op: op}
	copy(t.operands[:], operands)
	return b.intern(t)
}

// sharingBranches moves a choice inside a function or a division that both of its branches have, as those of atan2 do.
func (b *builder) sharingBranches(choice term) term {
	test := choice.operands[0]
	for _, p := range addends(choice.operands[1]) {
		for _, q := range addends(choice.operands[2]) {
			if p == q || p.op != q.op || isArithmetic(p) || isArithmetic(q) {
				continue
			}
			shared := *p
			for k, operand := range p.operands {
				if operand != q.operands[k] {
					shared.operands[k] = b.apply("ifnegative", test, operand, q.operands[k])
				}
			}
			if p == choice.operands[1] && q == choice.operands[2] {
				return shared
			}
			one := b.intern(shared)
			choice.operands[1] = b.replaced(choice.operands[1], p, one)
			choice.operands[2] = b.replaced(choice.operands[2], q, one)
			return choice
		}
	}
	return choice
}

func isSum(t *term) bool { return t.op == "add" || t.op == "sub" || t.op == "neg" }

func addends(t *term) []*term {
	switch {
	case t == nil:
		return nil
	case isSum(t):
		return append(addends(t.operands[0]), addends(t.operands[1])...)
	}
	return []*term{t}
}

func (b *builder) replaced(sum, old, replacement *term) *term {
	switch {
	case sum == old:
		return replacement
	case sum == nil || !isSum(sum):
		return sum
	}
	return b.apply(sum.op, b.replaced(sum.operands[0], old, replacement), b.replaced(sum.operands[1], old, replacement))
}

// isArithmetic reports whether a term's own operation needs no curve.
func isArithmetic(t *term) bool {
	switch t.op {
	case "constant", "input", "add", "sub", "neg", "mul", "abs", "min", "max", "ifnegative":
		return true
	case "div":
		return t.operands[1].op == "constant"
	case "pow":
		return t.operands[1].op == "constant" && slices.Contains([]float64{2, 3, 4}, t.operands[1].number)
	}
	return false
}

func known(o Operand) *analysis {
	a := &analysis{affine: &o, base: o.Node, at: func(x float64) float64 { return o.Scale*x + o.Offset }}
	if o.Scale == 0 {
		a.base, a.at = -1, func(float64) float64 { return o.Offset }
	}
	return a
}

func (b *builder) analyse(t *term) *analysis {
	if b.analysed[t] == nil {
		b.analysed[t] = b.analyseAfresh(t)
	}
	return b.analysed[t]
}

func (b *builder) analyseAfresh(t *term) *analysis {
	switch t.op {
	case "constant":
		return known(Operand{Offset: t.number})
	case "input":
		return known(Operand{Node: int(t.number), Scale: 1})
	}
	a, parts := &analysis{base: -1, arithmetic: 1}, []*analysis{}
	for _, operand := range t.operands {
		if operand == nil {
			break
		}
		part := b.analyse(operand)
		if a.base >= 0 && part.base >= 0 && part.base != a.base {
			return b.join(t)
		}
		a.base, a.arithmetic, parts = max(a.base, part.base), a.arithmetic+part.arithmetic, append(parts, part)
	}
	a.at = composed(t.op, parts)
	if a.base < 0 {
		return known(Operand{Offset: a.at(0)})
	}
	if isAffine(t.op, parts) && !slices.ContainsFunc(parts, func(p *analysis) bool { return p.arithmetic > 0 }) {
		return known(b.work(t))
	}
	a.rescales = isAffine(t.op, parts) && (len(parts) == 1 || min(parts[0].base, parts[1].base) < 0)
	if !isArithmetic(t) {
		a.arithmetic += mostArithmetic
	}
	return a
}

// isAffine reports whether an operation on parts that are not all constants is affine in them.
func isAffine(op string, parts []*analysis) bool {
	return op == "add" || op == "sub" || op == "neg" ||
		(op == "mul" || op == "div") && parts[1].base < 0 || op == "mul" && parts[0].base < 0
}

// join analyses a term whose operands depend on different nodes.
func (b *builder) join(t *term) *analysis {
	x, y := t.operands[0], t.operands[1]
	if b.byLogarithms && (t.op == "mul" || t.op == "div") {
		b.tookLogarithms = true
		var signs []*term
		product := b.apply("exp", b.logarithm(t, &signs))
		for _, sign := range signs {
			product = b.apply("ifnegative", sign, b.apply("neg", product), product)
		}
		return b.analyse(product)
	}
	switch t.op {
	case "div":
		return b.analyse(b.apply("mul", x, b.apply("div", b.intern(term{op: "constant", number: 1}), y)))
	case "pow":
		product := b.apply("mul", y, b.apply("log", x))
		if b.analysed[product] == nil {
			b.analysed[product] = known(b.work(product)) // even by logarithms, since it has either sign
		}
		return b.analyse(b.apply("exp", product))
	case "ifzero":
		return b.analyse(t.operands[2]) // the check of the result tells whether that will do
	}
	return known(b.work(t))
}

// logarithm is that of a product's size. It lists the factors that may change its sign.
func (b *builder) logarithm(t *term, signs *[]*term) *term {
	if op, splits := map[string]string{"mul": "add", "div": "sub"}[t.op]; splits {
		return b.apply(op, b.logarithm(t.operands[0], signs), b.logarithm(t.operands[1], signs))
	}
	if b.isSigned(t) {
		t, *signs = b.apply("abs", t), append(*signs, t)
	}
	const nearZero = 0x1p-36 // stands in for 0, which has no logarithm
	return b.apply("log", b.apply("ifzero", t, b.intern(term{op: "constant", number: nearZero}), t))
}

// isSigned reports whether a term is a signed input, or a sum or a choice of them.
func (b *builder) isSigned(t *term) bool {
	return t != nil && (t.op == "input" && b.signed[int(t.number)] ||
		isSum(t) && !slices.ContainsFunc(t.operands[:], isConstant) && slices.ContainsFunc(t.operands[:], b.isSigned) ||
		t.op == "ifnegative" && slices.ContainsFunc(t.operands[1:], b.isSigned))
}

func isConstant(t *term) bool { return t != nil && t.op == "constant" }

// operand adds the nodes that a term needs.
func (b *builder) operand(t *term) Operand {
	a := b.analyse(t)
	if a.affine != nil {
		return *a.affine
	}
	if a.arithmetic <= mostArithmetic || a.rescales {
		a.affine = new(b.work(t))
	} else {
		a.affine = new(b.add(Node{Kind: Curve, Operands: []Operand{{Node: a.base, Scale: 1}}, At: a.at}))
	}
	return *a.affine
}

func (b *builder) add(node Node) Operand {
	place := slices.IndexFunc(b.Nodes, func(other Node) bool {
		return node.Kind != Curve && other.Kind == node.Kind && slices.Equal(other.Operands, node.Operands)
	})
	if place < 0 {
		place, b.Nodes = len(b.Nodes), append(b.Nodes, node)
	}
	return Operand{Node: place, Scale: 1}
}

// work adds the node of an arithmetic operation.
func (b *builder) work(t *term) Operand {
	var o []Operand
	for _, operand := range t.operands {
		if operand != nil {
			o = append(o, b.operand(operand))
		}
	}
	switch t.op {
	case "neg":
		return o[0].Times(-1, 0)
	case "add":
		return b.sum(o[0], o[1])
	case "sub":
		return b.sum(o[0], o[1].Times(-1, 0))
	case "mul":
		return b.product(o[0], o[1])
	case "div":
		return o[0].Times(1/o[1].Offset, 0)
	case "pow":
		power := o[0]
		for range int(o[1].Offset) - 1 {
			power = b.product(power, o[0])
		}
		return power
	}
	return b.add(Node{Kind: map[string]Kind{"abs": Abs, "min": Min, "max": Max, "ifnegative": Select}[t.op], Operands: o})
}

func (b *builder) product(x, y Operand) Operand {
	switch {
	case x.Scale == 0:
		return y.Times(x.Offset, 0)
	case y.Scale == 0:
		return x.Times(y.Offset, 0)
	}
	unscaled := []Operand{{x.Node, 1, x.Offset / x.Scale}, {y.Node, 1, y.Offset / y.Scale}}
	return b.add(Node{Kind: Product, Operands: unscaled}).Times(x.Scale*y.Scale, 0)
}

// sum takes the addends of a sum as its own, so that they are rounded once.
func (b *builder) sum(x, y Operand) Operand {
	offset := x.Offset + y.Offset
	switch {
	case x.Scale == 0:
		return Operand{y.Node, y.Scale, offset}
	case y.Scale == 0 || x.Node == y.Node:
		return Operand{x.Node, x.Scale + y.Scale, offset}
	}
	var parts []Operand
	for _, o := range []Operand{x, y} {
		inner := []Operand{{Node: o.Node, Scale: 1}}
		if b.Nodes[o.Node].Kind == Sum {
			inner = b.Nodes[o.Node].Operands
		}
		for _, part := range inner {
			parts = append(parts, part.Times(o.Scale, 0))
		}
	}
	return b.add(Node{Kind: Sum, Operands: parts}).Times(1, offset)
}

// composed applies an operation to functions of one number.
func composed(op string, parts []*analysis) func(float64) float64 {
	f, g := parts[0].at, parts[min(1, len(parts)-1)].at
	if op == "ifnegative" || op == "ifzero" {
		return func(x float64) float64 {
			if test := f(x); op == "ifzero" && test == 0 || op != "ifzero" && test < 0 {
				return g(x)
			}
			return parts[2].at(x)
		}
	}
	if do := binary(op); do != nil {
		return func(x float64) float64 { return do(f(x), g(x)) }
	}
	text, special := map[string]string{"neg": "-x", "xlogx": "x*log(x)", "selfpower": "x^x"}[op]
	if !special {
		text = op + "(x)"
	}
	call, err := formula.Parse(text, "x")
	if err != nil {
		return func(float64) float64 { return math.NaN() }
	}
	plain := call.Plain()
	return func(x float64) float64 { return plain.At(f(x)) }
}

func binary(op string) func(x, y float64) float64 {
	return map[string]func(x, y float64) float64{
		"add": func(x, y float64) float64 { return x + y }, "sub": func(x, y float64) float64 { return x - y },
		"mul": func(x, y float64) float64 { return x * y }, "div": func(x, y float64) float64 { return x / y },
		"pow": math.Pow, "min": math.Min, "max": math.Max,
	}[op]
}
