package formula

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/slant-nn/slant/internal/base/words"
)

// Limits on a formula's text, far above what people and generators write.
const (
	maxLength   = 500_000 // characters
	maxNesting  = 1000
	maxDigits   = 1000 // of a number
	maxExponent = 1000 // of a number, either way
)

// parser reads by recursive descent. It keeps its first error and then sees only the end of the text.
type parser struct {
	text   []rune
	inputs []string
	known  map[string]int // the place of each input
	pool   nodePool
	next   token
	last   token
	depth  int
	err    *SyntaxError
	recipe bool // any name is a value or a function
	logic  bool // and, or and not join comparisons

	defined    map[string]*node
	used       map[string]bool // the definitions and functions that have been named
	statements bool            // a line break may stand for a semicolon
	brackets   int             // that are open
	defining   bool            // the statement is a definition
	margin     int             // the indent of its first line
	dialect
	solveScope
}

// begin starts on a text.
func (p *parser) begin(text string, statements bool) {
	p.text, p.statements, p.next, p.solves = []rune(text), statements, token{}, 0
	if p.dialect = (dialect{matlab: strings.Contains(text, ".^")}); len(p.text) > maxLength {
		p.fail(maxLength, "the formula is longer than the limit of %d characters", maxLength)
	}
	p.advance()
}

// parse reads a text that is one formula.
func (p *parser) parse(text string) *node {
	p.begin(text, false)
	root := p.formula()
	if p.next.kind != tokenEnd {
		p.unexpected("an operator")
	}
	return root
}

func (p *parser) formula() *node {
	p.beginFormula()
	defer p.endFormula()
	return p.sum()
}

func (p *parser) failure() error {
	if p.err == nil {
		return nil
	}
	return p.err
}

func (p *parser) fail(at int, format string, args ...any) *node {
	if p.err == nil {
		p.err = &SyntaxError{string(p.text), at + 1, fmt.Sprintf(format, args...)}
	}
	p.next = token{}
	return p.pool.make(nodeNumber, "0")
}

func (p *parser) advance() token {
	if p.last = p.next; p.err != nil {
		return p.last
	}
	if p.sees("(") {
		p.brackets++
	} else if p.sees(")") {
		p.brackets--
	}
	switch p.next = scan(p.text, p.last.end); {
	case p.next.kind == tokenEnd:
		p.next.start, p.next.end = p.last.end, p.last.end
	case p.statements && p.endsStatement():
		p.next = token{tokenSymbol, ";", p.last.end, p.last.end}
	case p.sheet && p.brackets > 0 && p.sees("="):
		p.next.text = "=="
	case p.logic:
		p.next = p.connective(p.next)
	}
	return p.last
}

func (p *parser) sees(symbols ...string) bool {
	return p.next.kind == tokenSymbol && slices.Contains(symbols, p.next.text)
}

var comparisons = []string{"<", "<=", ">", ">=", "==", "!="}

// unexpected reports the next token, with advice for the common slips.
func (p *parser) unexpected(wanted string) *node {
	at, found, advice := p.next.start, strconv.Quote(string(p.text[p.next.start:p.next.end])), ""
	switch {
	case p.next.kind == tokenEnd:
		found = "the end of the formula"
	case p.next.start == p.next.end:
		found = "the end of the line"
	case p.next.text == "%":
		advice = "; write mod(x, m) for a remainder, and # before a comment"
	case p.sees(comparisons...):
		advice = "; a comparison belongs in if(a < b, then, else), one to each if"
	case p.sees(",") && p.last.kind == tokenNumber:
		advice = "; write decimals with a point"
	case p.next.text == "|":
		advice = "; write abs(x)"
	case p.next.text == "=":
		advice = "; a definition is NAME = FORMULA, and a comparison has =="
	case strings.ContainsAny(p.next.text, "[]{}"):
		advice = "; use round brackets"
	}
	return p.fail(at, "expected %s, found %s%s", wanted, found, advice)
}

func (p *parser) expect(symbol string) {
	if !p.sees(symbol) {
		p.unexpected(strconv.Quote(symbol))
	}
	p.advance()
}

func (p *parser) sum() *node {
	left := p.product()
	for p.sees("+", "-") {
		operator := p.advance().text
		left = p.pool.make(nodeBinary, operator, left, p.product())
	}
	return left
}

// seesFactor reports whether an unwritten multiplication comes next, as in 2x or (x+1)(x-1).
func (p *parser) seesFactor() bool { return p.next.kind == tokenName || p.sees("(") }

func (p *parser) product() *node {
	left, divided := p.signed(), false
	for {
		switch at := p.next.start; {
		case p.sees("*", "/"):
			operator := p.advance().text
			left, divided = p.pool.make(nodeBinary, operator, left, p.signed()), operator == "/"
			p.noteFraction(at, left)
		case p.seesFactor() && divided:
			return p.ambiguous(at, left, p.signed())
		case p.seesFactor():
			left = p.pool.make(nodeBinary, "*", left, p.signed())
		default:
			return left
		}
	}
}

// ambiguous refuses a factor that follows a quotient or a power without a sign, as in 1/2x and e^2x.
func (p *parser) ambiguous(at int, before, factor *node) *node {
	inside := p.pool.make(nodeBinary, before.text, before.args[0], p.pool.make(nodeBinary, "*", before.args[1], factor))
	outside := "(" + before.String() + ")*" + factor.bracketed(bindsSign)
	return p.fail(at, "this can be read two ways: write %s or %s", words.Shorten(outside), words.Shorten(inside.String()))
}

func (p *parser) signed() *node {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > maxNesting:
		return p.fail(p.next.start, "the formula is nested deeper than the limit of %d levels", maxNesting)
	case !p.sees("+", "-"):
		return p.power()
	case p.advance().text == "+":
		return p.signed()
	}
	sign, start := p.last.start, p.next.start
	return p.negated(sign, start, p.signed())
}

func (p *parser) power() *node {
	start := p.next.start
	base := p.atom()
	switch {
	case p.next.kind == tokenSuperscript:
		return p.pool.make(nodeBinary, "^", base, p.superscript())
	case !p.sees("^"):
		return base
	}
	p.advance()
	exponentStart := p.next.start
	power := p.raised(start, exponentStart, base, p.signed())
	if at := p.next.start; p.seesFactor() {
		return p.ambiguous(at, power, p.signed())
	}
	return power
}

func (p *parser) superscript() *node {
	raised := p.advance()
	digits, negative := strings.CutPrefix(raised.text, "-")
	if digits == "" || strings.Contains(digits, "-") {
		return p.fail(raised.start, "a raised exponent must be a whole number")
	}
	raised.text = digits
	if negative {
		return p.pool.make(nodeNegate, "", p.number(raised))
	}
	return p.number(raised)
}

func (p *parser) atom() *node {
	switch {
	case p.next.kind == tokenNumber:
		return p.pastedNumber(p.advance())
	case p.next.kind == tokenName:
		return p.pastedName(p.advance())
	case p.sees("("):
		p.advance()
		inside := p.sum()
		p.expect(")")
		return inside
	}
	return p.unexpected("a number, a name or a bracket")
}

func (p *parser) number(t token) *node {
	text := strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(t.text, "−", "-"), "–", "-"))
	digits, exponent, _ := strings.Cut(text, "e")
	if rest := t.text[len(digits):]; rest != "" && p.isValue(rest) {
		return p.fail(t.start, "this can be read two ways, since %s is a name: "+
			"write %s*%[1]s, or a + in the exponent", rest, words.Shorten(digits))
	}
	power, _ := strconv.Atoi(exponent) // an absent exponent gives 0, and a huge one the largest int
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		return p.fail(t.start, "%s is too large for float64", words.Shorten(text))
	}
	if len(digits) > maxDigits || power > maxExponent || power < -maxExponent {
		return p.fail(t.start, "a number may have up to %d digits and an exponent up to ±%d", maxDigits, maxExponent)
	}
	return p.pool.make(nodeNumber, text)
}

func (p *parser) name(t token) *node {
	if slices.Contains(p.unknowns, t.text) {
		return p.pool.make(nodeUnknown, t.text)
	}
	if _, isInput := p.known[t.text]; isInput || isConstant(t.text) || p.recipe && !p.sees("(") {
		return p.pool.make(nodeName, t.text)
	}
	// Without a bracket, a name such as gamma is more likely an input that has no range yet.
	if p.recipe || callable(t.text) != nil && (p.sees("(") || strings.Contains(reserved, " "+t.text+" ")) {
		return p.call(t)
	}
	if p.takesAsUnknown(t, func() string { return p.unknownName(t) }) {
		return p.pool.make(nodeUnknown, t.text)
	}
	return p.fail(t.start, "%s", p.unknownName(t))
}

// unknownName words the problem of a name without a meaning.
func (p *parser) unknownName(t token) string {
	kind, candidates, advice := "name", append([]string{"pi", "e"}, p.inputs...), "a constant is needed here"
	candidates = append(candidates, slices.Sorted(maps.Keys(p.defined))...)
	if p.sees("(") {
		kind, candidates = "function", FunctionNames()
		advice = "the functions are " + strings.Join(candidates, " ")
	} else if p.logic {
		advice = "the names are " + words.Shorten(strings.Join(candidates[2:], ", "))
	} else if len(p.inputs) > 0 {
		advice = "the inputs are " + words.Shorten(strings.Join(p.inputs, ", ")) + ", each with a range"
	}
	if meant := words.Closest(t.text, candidates); meant != "" {
		advice = "did you mean " + meant + "?"
	}
	if p.definesLater(t) {
		advice = "its definition must come before any use"
	}
	return fmt.Sprintf("unknown %s %q; %s", kind, words.Shorten(t.text), advice)
}

func (p *parser) call(name token) *node {
	if !p.sees("(") {
		return p.fail(name.end, "%s is a function: write %[1]s(...), with any power after the bracket", name.text)
	}
	p.advance()
	args := []*node{p.sum()}
	if name.text == "if" {
		if !p.sees(comparisons...) {
			return p.unexpected("a comparison, as in if(x < 0, then, else)")
		}
		operator := p.advance().text
		args[0] = p.pool.make(nodeBinary, operator, args[0], p.sum())
	}
	for p.sees(",") {
		p.advance()
		args = append(args, p.sum())
	}
	p.expect(")")
	switch g := callable(name.text); {
	case p.recipe, g.takesBase && len(args) == 2:
	case g.folds && len(args) > 2:
		return p.fold(name.text, args)
	case len(args) != g.Arity:
		wanted := [...]string{1: "one argument", "two arguments", "three arguments"}[g.Arity]
		if g.takesBase {
			wanted += ", or a base too"
		}
		return p.fail(name.start, "%s takes %s, and has %d", name.text, wanted, len(args))
	}
	return p.pool.make(nodeCall, name.text, args...)
}

// fold turns a call with many arguments into a shallow tree of calls with two.
func (p *parser) fold(name string, args []*node) *node {
	if len(args) == 1 {
		return args[0]
	}
	half := (len(args) + 1) / 2
	return p.pool.make(nodeCall, name, p.fold(name, args[:half]), p.fold(name, args[half:]))
}

// SyntaxError is a formula that cannot be read.
type SyntaxError struct {
	Text    string
	Column  int // in characters, from 1 at the start of the text
	Problem string
}

// Error names the problem and points at it under the text around it.
func (e *SyntaxError) Error() string {
	const context = 40
	text := []rune(e.Text)
	at := e.Column - 1
	lineStart := at - column(text, at)
	place := fmt.Sprintf("column %d", at-lineStart+1)
	if before := string(text[:at]); strings.ContainsFunc(e.Text, isLineEnd) {
		breaks := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
		place = fmt.Sprintf("line %d, %s", breaks+1, place)
	}
	start, end := max(at-context, lineStart), min(at+context, skip(text, at, func(r rune) bool { return !isLineEnd(r) }))
	shown := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, string(text[start:end]))
	return fmt.Sprintf("%s: %s\n  %s\n  %s^", place, e.Problem, shown, strings.Repeat(" ", at-start))
}
