package formula

import (
	"slices"
	"strings"
)

// MaxComparisons limits those of a condition, once every "or" is multiplied out.
const MaxComparisons = 1 << 16

// Comparison holds where its formula is at most 0 or, if it is Strict, below 0. It prints as the comparison.
type Comparison struct {
	*Formula
	Strict bool
}

// Both returns the ways to meet two conditions, each of which holds where all of any one way does.
// It reports false past the limit.
func Both[T any](a, b [][]T) (ways [][]T, within bool) {
	size := 0
	for _, first := range a {
		for _, second := range b {
			if size += 1 + len(first) + len(second); size > MaxComparisons {
				return nil, false
			}
			ways = append(ways, slices.Concat(first, second))
		}
	}
	return ways, true
}

// Ways reads comparisons joined by and, or, not and brackets. The text is true, or else false if it is negated,
// just where all comparisons of any one way hold. They mean nothing where one of the given ones fails.
func (s *Scope) Ways(text string, negated bool, given []Comparison) ([][]Comparison, error) {
	p := s.p
	p.logic = true
	p.begin(text, false)
	roots := p.joined("or", negated)
	if p.next.kind != tokenEnd {
		p.unexpected("an operator")
	}
	p.logic = false
	if p.endFormula(); p.err != nil {
		return nil, p.err
	}
	ways, lowered := make([][]Comparison, len(roots)), map[*node]*Formula{}
	for i, way := range roots {
		for _, root := range way {
			if lowered[root] == nil {
				l := p.lowering()
				var conditions []int
				for _, condition := range given {
					conditions = append(conditions, l.expression(excessOf(condition.root, l.pool)))
				}
				l.conditions = conditions
				clear(l.shared)
				tape, err := l.finish(excessOf(root, p.pool))
				if err != nil {
					return nil, err
				}
				lowered[root] = &Formula{root: root, tape: tape}
			}
			ways[i] = append(ways[i], Comparison{lowered[root], root.text == "<"})
		}
	}
	return ways, nil
}

// connective makes a symbol of a token that spells and, or or not.
func (p *parser) connective(t token) token {
	if word := strings.ToLower(t.text); (word == "and" || word == "or" || word == "not") && !p.isValue(t.text) {
		return token{tokenSymbol, word, t.start, t.end}
	}
	if word := map[string]string{"&": "and", "|": "or"}[t.text]; word != "" && startsWith(p.text, t.end, t.text) {
		return token{tokenSymbol, word, t.start, t.end + 1}
	}
	return t
}

// joined reads what "or" joins, or what "and" does, which binds tighter.
func (p *parser) joined(word string, negated bool) [][]*node {
	part := p.literal
	if word == "or" {
		part = func(negated bool) [][]*node { return p.joined("and", negated) }
	}
	ways := part(negated)
	for p.sees(word) {
		p.advance()
		ways = p.join(ways, part(negated), word == "and" != negated)
	}
	return ways
}

func (p *parser) join(a, b [][]*node, both bool) [][]*node {
	ways, within := append(a, b...), len(a)+len(b) <= MaxComparisons //nolint:gocritic // a is not used again
	if both {
		ways, within = Both(a, b)
	}
	if !within {
		p.fail(p.last.start, "multiplied out, this has more comparisons than the limit of %d", MaxComparisons)
	}
	return ways
}

func (p *parser) literal(negated bool) [][]*node {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > maxNesting:
		p.fail(p.next.start, "the condition is nested deeper than the limit of %d levels", maxNesting)
		return nil
	case p.sees("not"):
		p.advance()
		return p.literal(!negated)
	case p.seesGroup():
		p.advance()
		defer p.expect(")")
		return p.joined("or", negated)
	}
	left := p.sum()
	if !p.sees(comparisons...) {
		p.fail(p.next.start, "a condition compares, as in out <= 1")
	}
	var ways [][]*node
	for first := true; p.sees(comparisons...); first = false {
		relation, right := p.advance().text, p.sum()
		if link := p.compare(relation, left, right, negated); first {
			ways = link
		} else {
			ways = p.join(ways, link, !negated)
		}
		left = right
	}
	return ways
}

// compare writes a relation, or its opposite, with < and <= alone.
func (p *parser) compare(relation string, a, b *node, negated bool) [][]*node {
	if negated {
		relation = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}[relation]
	}
	switch relation {
	case "==":
		return [][]*node{{p.pool.make(nodeBinary, "<=", a, b), p.pool.make(nodeBinary, "<=", b, a)}}
	case "!=":
		return [][]*node{{p.pool.make(nodeBinary, "<", a, b)}, {p.pool.make(nodeBinary, "<", b, a)}}
	case ">", ">=":
		return [][]*node{{p.pool.make(nodeBinary, "<"+relation[1:], b, a)}}
	}
	return [][]*node{{p.pool.make(nodeBinary, relation, a, b)}}
}

// seesGroup reports whether a bracket opens that holds a condition. Any other is followed by more of a comparison.
func (p *parser) seesGroup() bool {
	if !p.sees("(") {
		return false
	}
	var inCall []bool
	for before, t := (token{}), p.next; t.kind != tokenEnd; before, t = t, p.connective(scan(p.text, t.end)) {
		switch last := len(inCall) - 1; {
		case t.text == "(":
			inCall = append(inCall, before.kind == tokenName || last >= 0 && inCall[last])
		case t.text == ")" && last == 0:
			return false
		case t.text == ")":
			inCall = inCall[:last]
		case slices.Contains(comparisons, t.text) && !inCall[last]:
			return true
		}
	}
	return false
}
