package certificate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/prove"
)

// language is how a checker writes real terms.
type language struct {
	name      string
	functions map[string]string // its own, as patterns for their arguments; and pi
	weight    func(x float64) string
	call      func(name string, args []string) string // of a function that the file defines
	// power writes base^exponent, given the exponent's text and its value, which is nil unless it is constant.
	power func(p *printer, base, exponent string, value *formula.Real) string
}

// recipe gives a function that a checker may lack by those that it may have, in the arguments x, y and z.
// Each equals the function wherever it has a value.
func recipe(name string) string {
	return map[string]string{
		"ln": "log(x)", "log2": "log(x)/log(2)", "log10": "log(x)/log(10)", "log1p": "log(1 + x)", "logbase": "log(x)/log(y)",
		"exp2": "exp(x*log(2))", "expm1": "exp(x) - 1", "hypot": "sqrt(x^2 + y^2)", "cbrt": "(2*step(x) - 1)*abs(x)^(1/3)",
		"asin": "2*atan(x/(1 + sqrt(1 - x^2)))", "acos": "pi/2 - asin(x)", "atan2": "2*atan(x/(hypot(x, y) + y))",
		"sinh": "(exp(x) - exp(-x))/2", "cosh": "(exp(x) + exp(-x))/2", "tanh": "1 - 2/(exp(2*x) + 1)",
		"asinh": "log(x + sqrt(x^2 + 1))", "acosh": "log(x + sqrt(x^2 - 1))", "atanh": "log((1 + x)/(1 - x))/2",
		"sigmoid": "1/(1 + exp(-x))", "softplus": "log(1 + exp(x))", "silu": "x*sigmoid(x)", "gelu": "x*erfc(-x/sqrt(2))/2",
		"abs": "sqrt(x^2)", "relu": "(x + abs(x))/2", "min": "(x + y - abs(x - y))/2", "max": "(x + y + abs(x - y))/2",
		"clamp": "min(max(x, y), z)", "step": "ceil(x/(1 + abs(x)))", "sign": "step(x) - step(-x)",
		"round": "sign(x)*floor(abs(x) + 1/2)", "mod": "x - y*floor(x/y)", "ifpositive": "z + step(x)*(y - z)",
	}[name]
}

// binding is a name that a term needs: of a function, or of a value if it has no parameters.
type binding struct {
	name       string
	parameters []string
	body       string
}

// printer writes terms in a language. After an error its text means nothing.
type printer struct {
	*language
	bindings []binding // each needs only earlier ones
	defined  map[*formula.Written]string
	sizes    map[*formula.Written]int
	whole    []string // the branches of each if, which a checker works out on both sides of the condition
	calling  string   // the user's function whose recipe is being written
	err      error
}

func (l *language) printer() *printer {
	return &printer{language: l, defined: map[*formula.Written]string{}, sizes: map[*formula.Written]int{}}
}

// formula writes a whole formula, given the text of each name in it.
func (p *printer) formula(f *formula.Formula, names map[string]string) string {
	root := f.Written()
	if p.size(root) > maxTerms {
		p.err = cmp.Or(p.err, fmt.Errorf("written out, the formula has more terms than the limit of %d", maxTerms))
		return ""
	}
	return p.term(root, names)
}

func (p *printer) constant(text string) string {
	f, err := formula.Parse(text)
	if err != nil {
		p.err = cmp.Or(p.err, err)
		return ""
	}
	return p.formula(f, nil)
}

// size counts a term's nodes as a checker unfolds it, up to just past the limit.
func (p *printer) size(t *formula.Written) int {
	if p.sizes[t] == 0 {
		size, uses := 1, 1
		if recipe(t.Op) != "" || t.Op == "if" {
			uses = 2
		}
		for _, arg := range t.Args {
			size += uses * p.size(arg)
		}
		p.sizes[t] = min(size, maxTerms+1)
	}
	return p.sizes[t]
}

// term writes what can stand as an argument without more brackets.
func (p *printer) term(t *formula.Written, names map[string]string) string {
	switch t.Op {
	case "number":
		value, _ := new(big.Rat).SetString(t.Text)
		return fraction(value)
	case "name":
		return cmp.Or(names[t.Text], map[string]string{"pi": p.functions["pi"], "e": p.apply("exp", "1")}[t.Text])
	case "defined":
		if p.defined[t] == "" {
			body := p.term(t.Args[0], names)
			p.defined[t] = fmt.Sprintf("d%d", len(p.defined)+1)
			p.bindings = append(p.bindings, binding{p.defined[t], nil, body})
		}
		return p.defined[t]
	case "if":
		return p.conditional(t, names)
	}
	var args []string
	for _, arg := range t.Args {
		args = append(args, p.term(arg, names))
	}
	switch operator := map[string]string{"add": " + ", "sub": " - ", "mul": " * ", "div": " / "}[t.Op]; {
	case operator != "":
		if left := t.Args[0].Op; (t.Op == "add" || t.Op == "sub") && (left == "add" || left == "sub") {
			args[0] = bare(args[0])
		}
		return "(" + args[0] + operator + args[1] + ")"
	case t.Op == "neg":
		return "(- " + args[0] + ")"
	case t.Op == "pow":
		return p.power(p, args[0], args[1], t.Exponent)
	case t.Op == "log" && len(args) == 2:
		return p.apply("logbase", args...)
	}
	return p.apply(t.Op, args...)
}

func (p *printer) conditional(t *formula.Written, names map[string]string) string {
	test := t.Args[0]
	p.whole = append(p.whole, t.Args[1].String(), t.Args[2].String())
	less, more := p.term(test.Args[0], names), p.term(test.Args[1], names)
	then, otherwise := p.term(t.Args[1], names), p.term(t.Args[2], names)
	if test.Op == ">" || test.Op == "<=" {
		less, more = more, less
	}
	if test.Op == ">=" || test.Op == "<=" || test.Op == "==" {
		then, otherwise = otherwise, then
	}
	gap := "(" + more + " - " + less + ")"
	if test.Op == "==" || test.Op == "!=" {
		gap = p.apply("abs", gap)
	}
	return p.apply("ifpositive", gap, then, otherwise)
}

// apply writes a call, and defines the function if the checker has not got it.
func (p *printer) apply(function string, args ...string) string {
	if pattern, own := p.functions[function]; own {
		return strings.ReplaceAll(pattern, "_", args[0])
	}
	name, parameters := "f_"+function, []string{"t", "u", "v"}[:len(args)]
	if recipe(function) == "" {
		lacking := strings.TrimSuffix(cmp.Or(p.calling, function), "positive")
		p.err = cmp.Or(p.err, fmt.Errorf("%s cannot bound %s", p.name, lacking))
	} else if !p.binds(name) {
		f, _ := formula.Parse(recipe(function), "x", "y", "z")
		outer := p.calling
		p.calling = cmp.Or(outer, function)
		body := p.term(f.Written(), map[string]string{"x": "t", "y": "u", "z": "v"})
		p.calling = outer
		p.bindings = append(p.bindings, binding{name, parameters, body})
	}
	return p.call(name, args)
}

func (p *printer) binds(name string) bool {
	return slices.ContainsFunc(p.bindings, func(b binding) bool { return b.name == name })
}

// target writes an output's formula. A checker needs every part of it to have a value on the whole box.
func (p *printer) target(ctx context.Context, s *statement, o *output, variables []string) string {
	names := map[string]string{}
	for i, name := range s.spec.Names() {
		if s.spec.OfTable() {
			name = "x"
		}
		names[name] = variables[i]
	}
	text := p.formula(o.target, names)
	for _, branch := range p.whole {
		part := prove.Spec{Formulas: []string{branch}, Definitions: s.spec.Definitions, Domain: s.spec.Domain}
		if _, err := prove.Read(ctx, part); err != nil && p.err == nil {
			p.err = fmt.Errorf("a checker works out both branches of an if everywhere, and %s is not defined on the whole box",
				words.Shorten(branch))
		}
	}
	return text
}

// wholePart splits a positive exponent that is not whole into n and the rest, which lies between 0 and 1.
func wholePart(exponent *formula.Real) (n int, ok bool) {
	if exponent == nil || !(exponent.Lo > 0 && exponent.Hi < 1000) {
		return 0, false
	}
	whole := math.Floor(exponent.Lo)
	return int(whole), whole < exponent.Lo && exponent.Hi < whole+1
}

func fraction(r *big.Rat) string {
	if r.IsInt() && r.Sign() >= 0 {
		return r.Num().String()
	}
	return "(" + strings.Replace(r.RatString(), "/", " / ", 1) + ")"
}

// bare drops the brackets around a whole term.
func bare(term string) string {
	if strings.HasPrefix(term, "(") {
		return term[1 : len(term)-1]
	}
	return term
}
