// Package formula turns text into a tape of operations, and evaluates the tape rigorously:
// on intervals, on Taylor models, and to decide where it is defined. The prover trusts it.
package formula

import (
	"fmt"
	"strings"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula/interval"
)

// Formula is a real function of named inputs. It is immutable; each evaluator has its own scratch memory.
type Formula struct {
	root   *node
	tape   []instruction  // operands come first, and the result last
	inputs map[string]int // the place of each, for a formula that was parsed whole
	where  []*Formula     // the conditions of a target
	typed  *node          // of a condition: the root, with the < or > that it may have had
	closed bool           // it comes from WithGapsClosed
}

// Parse reads a formula of the given inputs. An error in the text is a *SyntaxError.
func Parse(text string, inputs ...string) (*Formula, error) {
	p, err := newParser(inputs)
	if err != nil {
		return nil, err
	}
	return p.lower(text, nil, false)
}

// Target reads a function to approximate on the set where some of the scope's Conditions hold.
// Outside that set its values mean nothing. A removable 0/0, as in sin(x)/x, stands for its limit.
func (s *Scope) Target(text string, where []*Formula) (*Formula, error) {
	return s.p.lower(text, where, true)
}

func (p *parser) lower(text string, where []*Formula, takesLimits bool) (*Formula, error) {
	root := p.parse(text)
	if p.err != nil {
		return nil, p.err
	}
	l := p.lowering()
	var conditions []int
	for _, condition := range where {
		conditions = append(conditions, l.expression(excessOf(condition.root, l.pool)))
	}
	l.conditions, l.takesLimits = conditions, takesLimits
	clear(l.shared)
	tape, err := l.finish(root)
	if err != nil {
		return nil, err
	}
	return &Formula{root: root, tape: tape, inputs: p.known, where: where}, nil
}

func newParser(inputs []string) (*parser, error) {
	p := &parser{
		inputs: inputs, known: map[string]int{}, pool: nodePool{}, defined: map[string]*node{}, used: map[string]bool{},
	}
	for i, name := range inputs {
		if err := checkName(name, "an input"); err != nil {
			return nil, err
		}
		if _, repeated := p.known[name]; repeated {
			return nil, fmt.Errorf("the input %s is given twice", name)
		}
		p.known[name] = i
	}
	return p, nil
}

func checkName(name, what string) error {
	runes := []rune(name)
	if len(runes) == 0 || !startsName(runes[0]) || skip(runes, 0, continuesName) < len(runes) {
		return fmt.Errorf("%q cannot name %s: use a letter, then letters, digits or _", words.Shorten(name), what)
	}
	if strings.Contains(reserved, " "+name+" ") {
		return fmt.Errorf("%q cannot name %s, since it has a meaning in formulas", name, what)
	}
	return nil
}

// Constant encloses the value of a formula without inputs.
func Constant(text string) (interval.Interval, error) {
	f, err := Parse(text)
	if err != nil {
		return interval.Interval{}, err
	}
	value, fault := f.Inspector().At(0)
	switch {
	case fault != nil:
		return value, fmt.Errorf("%s is undefined: %s", fault.Part, fault.Reason)
	case !value.Bounded():
		return value, fmt.Errorf("%s is too large for float64", words.Shorten(text))
	}
	return value, nil
}

// Number returns the float64 nearest to a rational constant formula, or one next to any other.
func Number(text string) (float64, error) {
	value, err := Constant(text)
	if err != nil {
		return 0, err
	}
	if f, _ := Parse(text); f.tape[len(f.tape)-1].exact != nil {
		nearest, _ := f.tape[len(f.tape)-1].exact.Float64()
		return nearest, nil
	}
	if value.Width() > 0x1p-40*value.Mag() {
		return 0, fmt.Errorf("%s loses its digits when worked out in float64", words.Shorten(text))
	}
	return value.Mid(), nil
}

// String is the formula as parsed. In its scope, it reads back as the same formula.
func (f *Formula) String() string { return f.root.String() }
