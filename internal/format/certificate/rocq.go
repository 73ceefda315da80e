package certificate

import (
	"cmp"
	"context"
	_ "embed" // for the lemmas that every file of a kind shares
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/slant-nn/slant/internal/formula"
)

var (
	//go:embed rocq/enclose.v
	rocqEnclose string
	//go:embed rocq/pieces.v
	rocqPieces string
	//go:embed rocq/lattice.v
	rocqLattice string
)

func isRocqFile(name string) bool {
	return regexp.MustCompile(`^[\pL_][\pL\d_']*\.v$`).MatchString(name)
}

func rocq() *language {
	return &language{
		name: "Rocq's Interval library",
		functions: map[string]string{
			"pi": "PI", "sin": "(sin _)", "cos": "(cos _)", "tan": "(tan _)", "atan": "(atan _)", "exp": "(exp _)",
			"log": "(ln _)", "sqrt": "(sqrt _)", "abs": "(Rabs _)",
			"floor": "(IZR (Flocq.Core.Raux.Zfloor _))", "ceil": "(IZR (Flocq.Core.Raux.Zceil _))",
		},
		// Always with a denominator, since Q2R unfolds to that.
		weight: func(x float64) string { return "(" + strings.Replace(exactly(x).String(), "/", " / ", 1) + ")" },
		call:   func(name string, args []string) string { return "(" + name + " " + strings.Join(args, " ") + ")" },
		power:  rocqPower,
	}
}

func rocqPower(p *printer, base, exponent string, value *formula.Real) string {
	if value != nil && value.Exact != nil {
		switch n := value.Exact; {
		case n.IsInt() && value.Lo >= 0 && value.Hi <= 1000:
			return fmt.Sprintf("(%s ^ %s)", base, n.Num())
		case n.IsInt():
			return fmt.Sprintf("(powerRZ %s (%s))", base, n.Num())
		case n.Cmp(big.NewRat(1, 2)) == 0:
			return p.apply("sqrt", base)
		}
	}
	n, positive := wholePart(value)
	if !positive {
		return fmt.Sprintf("(Rpower %s %s)", base, exponent)
	}
	if !p.binds("f_power") { // Rpower is 1 at 0
		p.bindings = append(p.bindings, binding{"f_power", []string{"t", "u"}, "(Rabs t * Rpower (Rabs t) (u - 1))"})
	}
	if n == 0 {
		return p.call("f_power", []string{base, exponent})
	}
	return fmt.Sprintf("(%s ^ %d * f_power %[1]s (%[3]s - %[2]d))", base, n, exponent)
}

// rocqFile is a certificate as it is written.
type rocqFile struct {
	*statement
	strings.Builder
	err error
}

func (f *rocqFile) line(format string, values ...any) { fmt.Fprintf(f, format+"\n", values...) }

// define writes a real function that unfolds to a plain term.
func (f *rocqFile) define(name string, parameters []string, write func(p *printer) string) {
	p := rocq().printer()
	body := bare(write(p))
	if f.err = cmp.Or(f.err, p.err); parameters != nil {
		name += " (" + strings.Join(parameters, " ") + " : R)"
	}
	fmt.Fprintf(f, "Definition %s : R :=", name)
	for _, b := range p.bindings {
		fmt.Fprintf(f, "\n  let %s := %s in", strings.Join(append([]string{b.name}, b.parameters...), " "), bare(b.body))
	}
	if len(p.bindings) > 0 || len(body) > 80 {
		f.WriteString("\n ")
	}
	f.line(" %s.", body)
}

func (f *rocqFile) defineNumber(name string, x float64) {
	f.define(name, nil, func(*printer) string { return fraction(decimal(x)) })
}

func writeRocq(ctx context.Context, s *statement) (string, error) {
	f := &rocqFile{statement: s}
	header := s.header("The theorem is net_bound. Check it with coqc, and the Interval library.")
	f.line("(* %s *)\n", strings.ReplaceAll(strings.Join(header, "\n   "), "\n   \n", "\n\n"))
	f.line("From Coq Require Import Bool List Lia Lra QArith Qabs Qminmax Qreals Reals.")
	f.line("From Interval Require Import Tactic.\nImport ListNotations.\nOpen Scope R_scope.\n")
	if len(s.outputs) > 1 {
		f.WriteString(f.lemmas())
	}
	for i := range s.outputs {
		if len(s.outputs) > 1 {
			f.line("Module out%d.\n", i+1)
		}
		f.output(ctx, i)
		if len(s.outputs) > 1 {
			f.line("\nEnd out%d.\n", i+1)
		}
	}
	return f.String(), f.err
}

func (f *rocqFile) lemmas() string {
	switch {
	case f.program != nil:
		return rocqEnclose + rocqLattice
	case f.isPiecewise():
		return rocqEnclose + rocqPieces
	}
	return rocqEnclose
}

// beginProof follows what a reader must check: the definitions, and the theorem's statement.
func (f *rocqFile) beginProof(theorem string) {
	f.line("\n(* The theorem, at the end:\n     %s\n   The rest is its proof, which Rocq checks. *)\n", theorem)
	if len(f.outputs) == 1 {
		f.WriteString(f.lemmas())
	}
}

func (f *rocqFile) output(ctx context.Context, i int) {
	o, x := &f.outputs[i], f.variables()
	f.define("target", x, func(p *printer) string { return p.target(ctx, f.statement, o, x) })
	if f.defineNumber("tolerance", o.tolerance); f.spec.Relative != 0 {
		f.defineNumber("relative", f.spec.Relative)
	}
	if f.program != nil {
		f.integers(i)
		return
	}
	var ranges, ends []string
	for k, side := range f.sides {
		low, high := "low"+x[k][1:], "high"+x[k][1:]
		f.define(low, nil, func(p *printer) string { return p.constant(side.low) })
		f.define(high, nil, func(p *printer) string { return p.constant(side.high) })
		ranges, ends = append(ranges, fmt.Sprintf("%s <= %s <= %s", low, x[k], high)), append(ends, low, high)
	}
	f.define("activation", []string{"z"}, func(p *printer) string {
		return p.formula(f.activation().Formula(), map[string]string{"x": "z"})
	})
	f.define("net", x, func(p *printer) string {
		if f.isPiecewise() {
			return f.sumOfUnits(p, i)
		}
		return p.net(f.statement, i, x)
	})
	all := strings.Join(x, " ")
	claim := func(spare string) string {
		return fmt.Sprintf("forall %s, %s -> %s", all, strings.Join(ranges, " -> "), f.bound("net "+all, "target "+all, spare))
	}
	spare := ""
	if o.room {
		spare = "allowance"
		f.defineNumber(spare, o.rounding)
	}
	f.beginProof(claim(""))
	f.line("Definition fine (%s y : R) := %s.", all, f.bound("y", "target "+all, spare))
	f.line("Ltac unfolded := cbv beta zeta delta [fine net activation target tolerance %s] in *; move_off_zero.\n",
		strings.Join(append(ends, f.optional(spare)...), " "))
	if f.isPiecewise() {
		f.pieces(i)
	} else {
		f.cells(ctx, i, ranges)
	}
	if o.room {
		f.line("\nTheorem net_bound_with_room : %s.\nProof. exact all_fine. Qed.", claim(spare))
	}
	f.line("\nTheorem net_bound : %s.", claim(""))
	f.line("Proof.\n  intros %s. generalize (all_fine %[1]s). unfold fine.", all)
	f.line("  %sintuition lra.\nQed.", map[bool]string{true: "assert (0 <= allowance) by (unfold allowance; lra). "}[o.room])
}

// optional lists the definitions that only some files have.
func (f *rocqFile) optional(spare string) (names []string) {
	if spare != "" {
		names = append(names, spare)
	}
	if f.spec.Relative != 0 {
		names = append(names, "relative")
	}
	return names
}

// bound states that a value meets its target, with something to spare if that is named.
func (f *rocqFile) bound(value, target, spare string) string {
	text := fmt.Sprintf("Rabs (%s - %s) <= tolerance", value, target)
	if f.spec.Relative != 0 {
		text += " + relative * Rabs (" + target + ")"
	}
	if spare != "" {
		text, spare = text+" - "+spare, " - "+spare
	}
	switch f.spec.Side {
	case "above":
		text += fmt.Sprintf(` /\ %s <= %s%s`, target, value, spare)
	case "below":
		text += fmt.Sprintf(` /\ %s <= %s%s`, value, target, spare)
	}
	return text
}

// atWorst tries a function at one point.
func (f *rocqFile) atWorst(x *big.Rat, function string) {
	f.line("(* Bisection takes long to give up, so a false bound is to fail here, where the error is greatest. *)")
	f.line("Lemma at_worst : fine %s (%s %[1]s).", fraction(x), function)
	f.line("Proof. unfolded. one_side; interval with (i_prec 120). Qed.\n")
}

// cells proves a network by Interval's own bisection.
func (f *rocqFile) cells(ctx context.Context, output int, ranges []string) {
	x := f.variables()
	all := strings.Join(x, " ")
	if worst := f.outputs[output].worst; len(worst) == 1 {
		f.atWorst(exactly(worst[0]), "net")
	}
	f.line("Lemma all_fine : forall %s, %s -> fine %[1]s (net %[1]s).", all, strings.Join(ranges, " -> "))
	if len(x) == 1 {
		// Near an end the formula may have no Taylor series, as sqrt has none at 0.
		margin := new(big.Rat).Sub(f.sides[0].last, f.sides[0].first)
		margin.Quo(margin, big.NewRat(1<<20, 1))
		f.line("Proof. intros x Hx. unfolded. one_side; smoothly x %s %s. Qed.",
			fraction(new(big.Rat).Add(f.sides[0].first, margin)), fraction(new(big.Rat).Sub(f.sides[0].last, margin)))
		return
	}
	if f.err == nil && !f.intervalsSuffice(ctx, output) {
		f.err = errors.New("in several inputs Rocq has only plain intervals, which would take too long this close to " +
			"the worst error: give a looser tolerance")
	}
	f.line("Proof. intros. unfolded. one_side; interval with (i_bisect %s, i_depth 60). Qed.",
		strings.Join(x, ", i_bisect "))
}
