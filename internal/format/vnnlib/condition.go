package vnnlib

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/property"
)

// condition is an atom, or else holds where all of its parts do, or any one.
type condition struct {
	atom  *atom
	any   bool
	parts []condition
}

// atom is one comparison: a bound on an input if it has an end, and otherwise a constraint.
type atom struct {
	property.Constraint
	id, line int

	input int
	upper bool
	end   *big.Rat
}

// condition reads a condition, or its opposite.
func (r *reader) condition(e *expression, negated bool) (c condition, err error) {
	if r.conditions += max(len(e.items)-2, 1); r.conditions > maxConditions {
		return c, e.errorf("there are more than %d conditions, which is the limit", maxConditions)
	}
	if e.word == "true" || e.word == "false" {
		return condition{any: e.word == "false" != negated}, nil
	}
	switch name := e.head(); name {
	case "<=", "<", ">=", ">", "=":
		return r.comparison(e, negated)
	case "not":
		if len(e.items) != 2 {
			return c, e.errorf("not takes one condition")
		}
		return r.condition(&e.items[1], !negated)
	case "and", "or", "=>":
		if len(e.items) < 2 || name == "=>" && len(e.items) < 3 {
			return c, e.errorf("%s lacks a condition", e)
		}
		c = condition{any: name != "and" != negated, parts: make([]condition, len(e.items)-1)}
		for i := 0; i < len(c.parts) && err == nil; i++ {
			premise := name == "=>" && i < len(c.parts)-1
			c.parts[i], err = r.condition(&e.items[1+i], negated != premise)
		}
		return c, err
	}
	return c, e.errorf("%s is no condition: use <=, <, >=, >, =, and, or, not or =>", e)
}

// comparison reads a relation between each term and the next.
func (r *reader) comparison(e *expression, negated bool) (condition, error) {
	c, relation := condition{any: negated}, e.head()
	if len(e.items) < 3 {
		return c, e.errorf("%s needs two terms to compare", e)
	}
	signs := map[byte][]int64{'<': {1}, '>': {-1}, '=': {1, -1}}[relation[0]]
	var left sum
	for i := range e.items[1:] {
		right, err := r.term(&e.items[1+i])
		for k := 0; k < len(signs) && i > 0 && err == nil; k++ {
			sign, difference := big.NewRat(signs[k], 1), sum{}
			if negated {
				sign.Neg(sign)
			}
			err = cmp.Or(r.add(difference, sign, left, e), r.add(difference, new(big.Rat).Neg(sign), right, e))
			if err == nil {
				var part condition
				part, err = r.atom(difference, (relation == "<" || relation == ">") != negated, e)
				c.parts = append(c.parts, part)
			}
		}
		if left = right; err != nil {
			return c, err
		}
	}
	return c, nil
}

// atom returns the condition that a sum is at most 0, or below 0.
func (r *reader) atom(s sum, strict bool, e *expression) (condition, error) {
	constant, only := s.constant()
	if only {
		return condition{any: constant.Sign() > 0 || strict && constant.Sign() == 0}, nil
	}
	delete(s, one)
	variables := slices.SortedFunc(maps.Keys(s), func(a, b variable) int { return cmp.Compare(a.String(), b.String()) })
	key := fmt.Append(nil, strict, constant)
	for _, v := range variables {
		key = fmt.Append(key, " ", v, "*", s[v])
	}
	if known := r.known[string(key)]; known != nil {
		return condition{atom: known}, nil
	}
	a, finite := &atom{id: len(r.known), line: e.line}, true
	enclose := func(x *big.Rat) interval.Interval {
		enclosure := interval.FromRat(x)
		finite = finite && enclosure.Bounded()
		return enclosure
	}
	if v := variables[0]; len(s) == 1 && !v.output {
		a.input, a.upper, a.end = v.index, s[v].Sign() > 0, new(big.Rat).Quo(constant, s[v])
		enclose(a.end.Neg(a.end))
	} else {
		a.Constant = enclose(constant)
		for _, v := range variables {
			if term := (property.Term{Index: v.index, Factor: enclose(s[v])}); v.output {
				a.Outputs = append(a.Outputs, term)
			} else {
				a.Inputs = append(a.Inputs, term)
			}
		}
	}
	if a.Strict, r.known[string(key)] = strict, a; !finite {
		return condition{}, e.errorf("a number here is too large for float64")
	}
	return condition{atom: a}, nil
}
