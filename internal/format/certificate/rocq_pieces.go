package certificate

import (
	"fmt"
	"math"
	"math/big"
	"strings"
)

func rocqQ(r *big.Rat) string { return "(" + strings.Replace(r.String(), "/", " # ", 1) + ")" }

// sumOfUnits writes a piecewise-linear network in the very form that the lemmas unfold to.
func (f *rocqFile) sumOfUnits(p *printer, output int) string {
	bias, units := f.units(output)
	terms := []string{p.weight(bias)}
	for _, u := range units {
		terms = append(terms, fmt.Sprintf("%s * activation (%s * x + %s)", p.weight(u.out), p.weight(u.in), p.weight(u.bias)))
	}
	return "(" + strings.Join(terms, "\n  + ") + ")"
}

// pieces proves a piecewise-linear network a piece at a time, so that the work grows in step with them.
func (f *rocqFile) pieces(output int) {
	bias, units := f.units(output)
	first, last := f.sides[0].first, f.sides[0].last
	intercept, slope := exactly(bias), new(big.Rat) // left of every knot
	for _, u := range units {
		if u.in < 0 || u.in == 0 && u.bias > 0 {
			intercept.Add(intercept, product(exactly(u.out), exactly(u.bias)))
			slope.Add(slope, product(exactly(u.out), exactly(u.in)))
		}
	}
	f.line("Ltac piece := intros x Hx; cbv beta iota delta [on fst snd Q2R Qnum Qden] in *;")
	f.line("  first [exfalso; lra | clear - Hx; unfolded; one_side; straight x].\n")
	var names, weights, lemmas []string
	worst := f.outputs[output].worst
	for i, from := 0, first; i <= len(units); i++ {
		to := last
		if i < len(units) && units[i].knot.Cmp(last) < 0 {
			to = units[i].knot
		}
		names = append(names, fmt.Sprintf("Build_piece _ _ _ _ piece_%d", i+1))
		lemmas = append(lemmas, fmt.Sprintf(
			"Lemma piece_%d : forall x, Q2R %s <= x <= Q2R %s ->\n  fine x (on (%s, %s) x).\nProof. piece. Qed.",
			i+1, rocqQ(from), rocqQ(to), rocqQ(intercept), rocqQ(slope)))
		if len(worst) == 1 && from.Cmp(exactly(worst[0])) <= 0 && exactly(worst[0]).Cmp(to) <= 0 {
			f.atWorst(exactly(worst[0]), fmt.Sprintf("(fun x => %s + %s * x)", fraction(intercept), fraction(slope)))
			worst = nil
		}
		if i == len(units) {
			break
		}
		u := units[i]
		if u.knot.Cmp(from) > 0 {
			from = u.knot
		}
		bend := product(exactly(u.out), exactly(math.Abs(u.in)))
		intercept.Sub(intercept, product(bend, u.knot))
		slope.Add(slope, bend)
		weights = append(weights,
			fmt.Sprintf("(%s, %s, %s)", rocqQ(exactly(u.out)), rocqQ(exactly(u.in)), rocqQ(exactly(u.bias))))
	}
	f.line("%s", strings.Join(lemmas, "\n"))
	f.line("\nDefinition units : list (Q * Q * Q) := [\n  %s].", strings.Join(weights, ";\n  "))
	f.line("Definition pieces : list (piece fine) := [\n  %s].\n", strings.Join(names, ";\n  "))
	f.line("Lemma all_fine : forall x, low <= x <= high -> fine x (net x).\nProof.")
	f.line("  intros x Hx. change (net x) with (fold_left (add_unit x) units (Q2R %s)).", rocqQ(exactly(bias)))
	f.line("  apply (by_pieces %s %s fine _ units pieces); [vm_cast_no_check (eq_refl true) |].", rocqQ(first), rocqQ(last))
	f.line("  split; [apply Rle_trans with low | apply Rle_trans with high]; try apply Hx;")
	f.line("    cbv beta iota zeta delta [low high Q2R Qnum Qden]; constants.\nQed.")
}

func product(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
