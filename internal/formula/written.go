package formula

// Written is a formula as it was written, with nothing folded or rewritten. Equal subexpressions are one Written.
type Written struct {
	// Op is number, name (of an input, pi or e), defined (a definition's name, whose argument is its formula), solve,
	// neg, add, sub, mul, div, pow, a comparison such as <=, or a function's name.
	Op       string
	Text     string // the digits or the name
	Args     []*Written
	Exponent *Real // of a power, if it is constant

	source *node
}

// String reads back as the term, in its formula's scope.
func (t *Written) String() string { return t.source.String() }

// Written returns the formula as it was written.
func (f *Formula) Written() *Written {
	terms, l := map[*node]*Written{}, (&parser{pool: nodePool{}, known: f.inputs}).lowering()
	var term func(n *node) *Written
	term = func(n *node) *Written {
		if terms[n] != nil {
			return terms[n]
		}
		t := &Written{Op: n.text, Text: n.text, source: n}
		switch terms[n] = t; {
		case n.kind == nodeSolve:
			t.Op = "solve"
			return t
		case n.kind == nodeNumber:
			t.Op = "number"
		case n.kind == nodeName:
			t.Op = "name"
		case n.kind == nodeDefined:
			t.Op = "defined"
		case n.binding() != bindsComparison:
			t.Op = n.operation()
		}
		for _, arg := range n.arguments() {
			t.Args = append(t.Args, term(arg))
		}
		if t.Op == "pow" {
			if place := l.expression(n.args[1]); l.tape[place].op == opConstant {
				t.Exponent = &Real{l.tape[place].value, l.tape[place].exact}
			}
		}
		return t
	}
	return term(f.root)
}
