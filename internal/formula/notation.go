package formula

import (
	"math/big"
	"slices"
	"strings"
	"unicode"

	"github.com/slant-nn/slant/internal/base/words"
)

// This file reads what people paste from NumPy, MATLAB, C and spreadsheets. None of it is printed back.

// dialect is what a formula shows of the tool that it came from.
type dialect struct {
	sheet     bool  // it starts with =
	matlab    bool  // its text has .^
	c         bool  // it has expf, 1.0f or their like
	lastPower int   // where the last power that was read began, with any signs before it, from 1
	fraction  *node // the first quotient of whole numbers, which C would round down
	slash     int   // where that is
}

// otherNames has pairs of another tool's name for a function and Slant's.
var otherNames = [][2]string{
	{"arcsin", "asin"}, {"arccos", "acos"}, {"arctan", "atan"}, {"arctan2", "atan2"},
	{"arcsinh", "asinh"}, {"arccosh", "acosh"}, {"arctanh", "atanh"},
	{"fabs", "abs"}, {"absolute", "abs"}, {"fmin", "min"}, {"minimum", "min"}, {"fmax", "max"}, {"maximum", "max"},
	{"power", "pow"}, {"clip", "clamp"}, {"where", "if"}, {"expit", "sigmoid"}, {"tgamma", "gamma"}, {"gammaln", "lgamma"},
}

var modules = []string{"np.", "numpy.", "math.", "Math.", "scipy.", "special.", "torch.", "std::"}

// reserved has the functions whose names no input or definition may take. Those of all others are free.
const reserved = " sin cos tan asin acos atan sinh cosh tanh exp expm1 log ln log1p log2 log10 sqrt cbrt pow hypot abs " +
	"min max floor sign erf sigmoid relu softplus gelu silu step if pi e "

func startsWith(text []rune, at int, prefix string) bool {
	return at+len(prefix) <= len(text) && string(text[at:at+len(prefix)]) == prefix
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }
func isHexDigit(r rune) bool {
	return isDigit(r) || 'a' <= unicode.ToLower(r) && unicode.ToLower(r) <= 'f'
}

// skipBlank passes over spaces, comments, byte-order marks, and the marks by which Python and MATLAB join lines.
func skipBlank(text []rune, at int) (next int, newLine bool) {
	for joined := false; at < len(text); {
		switch r := text[at]; {
		case r == '#':
			at = skip(text, at, func(r rune) bool { return !isLineEnd(r) })
		case unicode.IsSpace(r) || r == '\ufeff':
			at, newLine = at+1, newLine || isLineEnd(r) && !joined
		case r == '\\' || startsWith(text, at, "..."):
			end := skip(text, skip(text, at+1, func(r rune) bool { return r == '.' }), func(r rune) bool { return r == ' ' })
			if end == len(text) || !isLineEnd(text[end]) {
				return at, newLine
			}
			at, joined = end, true
		default:
			return at, newLine
		}
	}
	return at, newLine
}

// scanName leaves out a module's prefix, and the $ signs of a spreadsheet's cell.
func scanName(text []rune, start int) token {
	at := start
	for {
		i := slices.IndexFunc(modules, func(module string) bool { return startsWith(text, at, module) })
		if i < 0 || skip(text, at+len(modules[i]), startsName) == at+len(modules[i]) {
			break
		}
		at += len(modules[i])
	}
	end := skip(text, at, func(r rune) bool { return continuesName(r) || r == '$' })
	return token{tokenName, strings.ReplaceAll(string(text[at:end]), "$", ""), start, end}
}

// pastedNumberEnd is numberEnd for 0x3FF, 1.0f and 5% too.
func pastedNumberEnd(text []rune, at int) int {
	if startsWith(text, at, "0x") || startsWith(text, at, "0X") {
		if end := skip(text, at+2, isHexDigit); end > at+2 && skip(text, end, continuesName) == end {
			return end
		}
	}
	end := numberEnd(text, at)
	if suffix := string(text[end:skip(text, end, continuesName)]); suffix == "f" || suffix == "F" {
		if skip(text, at, isDigit) < end {
			return end + 1
		}
	}
	if startsWith(text, end, "%") { // unless an operand follows, as in Python's 7 % x
		next, newLine := skipBlank(text, end+1)
		if newLine || next == len(text) || strings.ContainsRune("+-*/^),;<>=", text[next]) {
			return end + 1
		}
	}
	return end
}

func (p *parser) isValue(name string) bool {
	_, isInput := p.known[name]
	return isInput || p.defined[name] != nil || slices.Contains(p.unknowns, name)
}

func (p *parser) twoWays(at int, why, one, other string) *node {
	return p.fail(at, "%s: write %s or %s", why, words.Shorten(one), words.Shorten(other))
}

func (p *parser) pastedNumber(t token) *node {
	isHex, last := strings.ContainsAny(t.text, "xX"), len(t.text)-1
	switch digits, suffix := t.text[:last], t.text[last:]; {
	case isHex && len(t.text) > maxDigits:
		return p.fail(t.start, "a number may have up to %d digits", maxDigits)
	case isHex:
		whole, _ := new(big.Int).SetString(t.text, 0)
		if p.isValue(t.text[1:]) {
			return p.twoWays(t.start, "this can be read two ways", "0*"+t.text[1:], whole.String())
		}
		t.text = whole.String()
	case suffix == "%":
		t.text = digits
		return p.pool.make(nodeBinary, "/", p.number(t), p.pool.make(nodeNumber, "100"))
	case suffix == "f" || suffix == "F":
		if p.isValue(suffix) {
			return p.twoWays(t.start, "this can be read two ways", digits+"*"+suffix, digits)
		}
		t.text, p.c, p.suffix = digits, true, suffix
	}
	return p.number(t)
}

// pastedName reads a definition's name, or passes a name on in Slant's spelling.
func (p *parser) pastedName(t token) *node {
	typed := string(p.text[t.start:t.end])
	switch value := p.isValue(t.text) && !strings.ContainsAny(typed, ".:"); {
	case p.seesSolve(t):
		return p.solve(t)
	case p.recipe || value && p.defined[t.text] == nil:
		return p.name(t)
	case value && p.sees("(") && callable(t.text) != nil:
		return p.fail(t.start, "%s is both a definition and a function: write %[1]s*(...), or rename the definition", t.text)
	case value:
		p.used[t.text] = true
		return p.defined[t.text]
	case t.text == "M_E" || typed == "Math.E":
		return p.pool.make(nodeName, "e")
	case t.text == "M_PI" || t.text == "PI" || t.text == "pi" || p.sheet && t.text == "Pi":
		if p.sees("(") && scan(p.text, p.next.end).text == ")" {
			p.advance()
			p.advance()
		}
		return p.pool.make(nodeName, "pi")
	}
	capitals := p.sheet || t.text == strings.ToUpper(t.text)
	if own := p.ownName(t.text, capitals); own != "" && p.sees("(") {
		t.text = own
	}
	if p.isValue(t.text) { // the printed form would be a product
		return p.fail(t.start, "%s cannot be used while an input or a definition is named %s", typed, t.text)
	}
	called := p.name(t)
	if called.kind != nodeCall {
		return called
	}
	p.used[t.text] = true
	switch args := called.arguments(); {
	case capitals && called.text == "log" && len(args) == 1:
		return p.twoWays(t.start, "LOG has the base 10 in a spreadsheet, and e elsewhere",
			"log10("+args[0].String()+")", "ln("+args[0].String()+")")
	case capitals && called.text == "atan2":
		return p.twoWays(t.start, "ATAN2 takes x first in a spreadsheet, and y first elsewhere",
			p.pool.make(nodeCall, "atan2", args[1], args[0]).String(), called.String())
	case called.text == "round" && strings.Contains(typed, "."):
		return p.twoWays(t.start, "halves go to the even number in NumPy and PyTorch, up in JavaScript, and away from 0 here",
			"round(x)", "if(mod(x, 2) == 0.5, floor(x), floor(x + 0.5))")
	}
	return called
}

// ownName returns Slant's name for a function, or "".
func (p *parser) ownName(name string, anyCase bool) string {
	if anyCase {
		name = strings.ToLower(name)
	}
	for _, stem := range []string{name, strings.TrimSuffix(name, "f")} {
		own := stem
		if i := slices.IndexFunc(otherNames, func(pair [2]string) bool { return pair[0] == stem }); i >= 0 {
			own = otherNames[i][1]
		}
		if callable(own) != nil {
			p.c = p.c || stem != name
			return own
		}
	}
	return ""
}

// negated refuses a spreadsheet's -A1^2. The offsets are those of the sign and of the operand.
func (p *parser) negated(sign, start int, operand *node) *node {
	negated := p.pool.make(nodeNegate, "", operand)
	if p.lastPower != start+1 {
		return negated
	}
	if p.lastPower = sign + 1; p.sheet && operand.binding() == bindsPower {
		first := p.pool.make(nodeBinary, "^", p.pool.make(nodeNegate, "", operand.args[0]), operand.args[1])
		return p.twoWays(sign, "a spreadsheet takes the minus before the power, and mathematics after",
			first.String(), negated.String())
	}
	return negated
}

// raised refuses a^b^c from the tools that work it out from the left. The offsets are those of the base and the exponent.
func (p *parser) raised(start, exponentStart int, base, exponent *node) *node {
	power := p.pool.make(nodeBinary, "^", base, exponent)
	if (p.sheet || p.matlab) && p.lastPower == exponentStart+1 {
		return p.twoWays(exponentStart, "MATLAB and spreadsheets take powers from the left, and mathematics from the right",
			"(a^b)^c", "a^(b^c)")
	}
	p.lastPower = start + 1
	return power
}

// noteFraction remembers the first quotient such as 1/2.
func (p *parser) noteFraction(slash int, quotient *node) {
	whole := func(n *node) bool {
		if n.kind == nodeNegate {
			n = n.args[0]
		}
		return n.kind == nodeNumber && !strings.ContainsAny(n.text, ".e")
	}
	if p.fraction == nil && quotient.text == "/" && whole(quotient.args[0]) && whole(quotient.args[1]) {
		p.fraction, p.slash = quotient, slash
	}
}

// beginFormula takes a spreadsheet's leading =.
func (p *parser) beginFormula() {
	if p.dialect = (dialect{matlab: p.matlab}); p.sees("=") {
		p.sheet = true
		p.advance()
	}
}

func (p *parser) endFormula() {
	if p.c && p.fraction != nil {
		p.twoWays(p.slash, "C drops the remainder of "+words.Shorten(p.fraction.String())+", and mathematics keeps it",
			p.fraction.args[0].String()+".0/"+p.fraction.args[1].String(), "the whole number")
	}
}
