package certificate

import (
	"cmp"
	"context"
	_ "embed" // for the procedures that every script shares
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/slant-nn/slant/internal/formula"
)

//go:embed sollya/check.sollya
var sollyaCheck string

func sollya() *language {
	functions := map[string]string{"pi": "pi"}
	for name := range strings.FieldsSeq("sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp expm1 " +
		"log log2 log10 log1p sqrt erf erfc") { // not abs, of which it has no Taylor forms
		functions[name] = name + "(_)"
	}
	return &language{
		name: "Sollya", functions: functions,
		weight: func(x float64) string { return fmt.Sprintf("(%x)", x) },
		call:   func(name string, args []string) string { return name + "(" + strings.Join(args, ", ") + ")" },
		power: func(p *printer, base, exponent string, value *formula.Real) string {
			// Rounding may take a base of 0 below it, and Sollya may merge a power of a power, whatever its sign.
			if value != nil && math.Ceil(value.Lo) > value.Hi {
				base = p.apply("abs", base)
			}
			return "(" + base + "^" + exponent + ")"
		},
	}
}

// script is a certificate for Sollya as it is written.
type script struct {
	*statement
	strings.Builder
	err error
}

func (f *script) line(format string, values ...any) { fmt.Fprintf(f, format+"\n", values...) }

// define writes a statement, after what its term needs.
func (f *script) define(pattern string, write func(p *printer) string) {
	p := sollya().printer()
	body := bare(write(p))
	f.err = cmp.Or(f.err, p.err)
	for _, b := range p.bindings {
		if b.parameters == nil {
			f.line("%s = %s;", b.name, bare(b.body))
		} else {
			f.line("%s = proc(%s) { return %s; };", b.name, strings.Join(b.parameters, ", "), bare(b.body))
		}
	}
	f.line(pattern, body)
}

func writeSollya(ctx context.Context, s *statement) (string, error) {
	switch {
	case s.program != nil:
		return "", errors.New("for Sollya, a network must be of real numbers, and this one is of integers")
	case len(s.sides) > 1:
		return "", fmt.Errorf("for Sollya, a network must have one input, and this one has %d", len(s.sides))
	}
	f := &script{statement: s}
	for _, line := range s.header("Check it with sollya. The last word that it prints is confirmed, or else unconfirmed.") {
		f.line("%s", strings.TrimSpace("// "+line))
	}
	f.line("\nverbosity = 0!;\nautosimplify = off!; // it would make x of (x^2)^0.5")
	f.line("prec = 4000!; // so that every number is read exactly")
	f.define("low = %s;", func(p *printer) string { return p.constant(s.sides[0].low) })
	f.define("high = %s;", func(p *printer) string { return p.constant(s.sides[0].high) })
	f.line("box = [inf(evaluate(low, [0])); sup(evaluate(high, [0]))];\nproven = 0;")
	for i := range s.outputs {
		f.output(ctx, i)
	}
	f.line("\nif (proven == %d) then print(\"confirmed\") else print(\"unconfirmed\");\nquit;", len(s.outputs))
	return f.String(), f.err
}

func (f *script) output(ctx context.Context, i int) {
	o, x := &f.outputs[i], []string{"_x_"}
	if i > 0 {
		f.line("\nprec = 4000!;")
	}
	f.define("target = %s;", func(p *printer) string { return p.target(ctx, f.statement, o, x) })
	f.line("tolerance = %s;", bare(fraction(decimal(o.tolerance))))
	allowance, allowed := 0.0, "tolerance"
	if o.room {
		allowance = o.rounding
	}
	if f.line("allowance = %s;", bare(fraction(decimal(allowance)))); f.spec.Relative != 0 {
		f.line("share = %s;", bare(fraction(decimal(f.spec.Relative))))
		allowed += " + share * sqrt(target^2)"
	}
	above, below := allowed, allowed
	switch f.spec.Side {
	case "above":
		below = "0"
	case "below":
		above = "0"
	}
	f.line("over = %s - allowance + target;\nunder = %s - allowance - target;", above, below)
	f.line("slacks = proc(y) { return [|over - y, under + y|]; };")
	check := "meets(net, box, 0)"
	if f.isPiecewise() {
		bias, units := f.units(i)
		var rows []string
		for _, u := range units {
			rows = append(rows, fmt.Sprintf("[|%x, %x, %x|]", u.out, u.in, u.bias))
		}
		f.line("// The network is bias, plus c * max(w * x + b, 0) for each unit [|c, w, b|].\nbias = %x;", bias)
		f.line("units = [|\n  %s|];", strings.Join(rows, ",\n  "))
		check = "meetsByPieces(bias, units)"
	} else {
		f.define("activation = proc(z) { return %s; };", func(p *printer) string {
			return p.formula(f.activation().Formula(), map[string]string{"x": "z"})
		})
		f.define("net = %s;", func(p *printer) string { return p.net(f.statement, i, x) })
	}
	if i == 0 {
		f.line("\n%s", strings.TrimSpace(sollyaCheck))
	}
	f.line("\nprec = 300!;\nif (%s) then proven = proven + 1;", check)
}
