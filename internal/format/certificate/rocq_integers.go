package certificate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model/integer"
)

// rocqOperations is what integer.Program.Run does, for a reader to check. None stands for a fault.
const rocqOperations = `
(* Each operation is exact in the integers. It gives None if its result does not fit so many bits. *)
Definition fits (size : Z) (v : Z) : option Z :=
  if (Z.shiftl (-1) (size - 1) <=? v)%Z && (v <? Z.shiftl 1 (size - 1))%Z then Some v else None.
Definition count (most n : Z) : option Z := if (0 <=? n)%Z && (n <=? most)%Z then Some n else None.
Definition entry (table : list Z) (i : Z) : option Z := if (i <? 0)%Z then None else nth_error table (Z.to_nat i).
(* The last place in a rising table whose entry is at most v, or 0 if there is none. *)
Definition place (table : list Z) (v : Z) : Z := Z.of_nat (length (filter (fun e => e <=? v)%Z (tl table))).
Notation "v <- step ;; rest" := (match step with Some v => rest | None => None end)
  (at level 61, step at next level, right associativity).

`

// integers states and proves the bound of one output of an integer model.
func (f *rocqFile) integers(output int) {
	program, points, entries := f.program, float64(len(f.outputs)), len(f.program.Ops)
	inputs := words.Numbered("i", len(program.Inputs))
	var ranges, box, reals, steps []string
	for k, input := range program.Inputs {
		side := f.whole[k]
		points *= float64(side.High - side.Low + 1)
		step := "input_step" + inputs[k][1:]
		f.define(step, nil, func(p *printer) string { return p.constant(input.Step) })
		ranges = append(ranges, fmt.Sprintf("(%d <= %s <= %d)%%Z", side.Low, inputs[k], side.High))
		box, steps = append(box, fmt.Sprintf("(%d, %d)", side.Low, side.High)), append(steps, step)
		reals = append(reals, fmt.Sprintf("(IZR %s * %s)", inputs[k], step))
	}
	for _, table := range program.Tables {
		entries += len(table)
	}
	if points > maxPoints || entries > maxEntries {
		f.err = cmp.Or(f.err, fmt.Errorf("every whole input is run, and the limits are %d results "+
			"and %d operations and entries: this model has %.0f and %d", maxPoints, maxEntries, points, entries))
		return
	}
	f.define("output_step", nil, func(p *printer) string { return p.constant(program.Outputs[output].Step) })
	f.WriteString(rocqOperations)
	f.defineProgram(inputs, program.Outputs[output].Value)

	all, point := strings.Join(inputs, " "), strings.Join(inputs, "; ")
	bound := f.bound("IZR o * output_step", "target "+strings.Join(reals, " "), "")
	theorem := fmt.Sprintf("forall %s, %s ->\n       exists o, net %[1]s = Some o /\\ %[3]s",
		all, strings.Join(ranges, " -> "), bound)
	f.beginProof(theorem)
	f.line("Definition run point := match point with [%s] => net %s | _ => None end.", point, all)
	f.line("Ltac unfolded := cbv beta zeta delta [target tolerance output_step %s].\n",
		strings.Join(append(steps, f.optional("")...), " "))
	f.line("Theorem net_bound : %s.\nProof.\n  intros %s; intros.", theorem, all)
	f.line("  assert (inside : Forall2 between [%s]%%Z [%s]) by (repeat (apply Forall2_cons; [easy |]); apply Forall2_nil).",
		strings.Join(box, "; "), point)
	f.line("  change (net %s) with (run [%s]). unfolded. every_point run inside.\nQed.", all, point)
}

func (f *rocqFile) defineProgram(inputs []string, result integer.Value) {
	program := f.program
	for i, table := range program.Tables {
		var entries strings.Builder
		for k, entry := range table {
			fmt.Fprintf(&entries, "%s%d;", map[bool]string{true: "\n  ", false: " "}[k%12 == 0], entry)
		}
		f.line("Definition table%d : list Z := [%s]%%Z.", i, strings.TrimSuffix(entries.String(), ";"))
	}
	f.line("\nDefinition net (%s : Z) : option Z := (", strings.Join(inputs, " "))
	for i, op := range program.Ops {
		var value string
		a, b, c := fmt.Sprintf("v%d", op.A), fmt.Sprintf("v%d", op.B), fmt.Sprintf("v%d", op.C)
		switch op.Code {
		case integer.Load:
			value = fmt.Sprintf("Z.min (Z.max %s (%d)) (%d)", inputs[op.N], program.Inputs[op.N].Low, program.Inputs[op.N].High)
		case integer.Constant:
			value = fmt.Sprint(op.N)
		case integer.Select:
			value = fmt.Sprintf("if %s <? 0 then %s else %s", a, b, c)
		case integer.Find:
			value = fmt.Sprintf("place table%d %s", op.N, a)
		case integer.Read:
			f.line("  v%d <- entry table%d %s;;", i, op.N, a)
			continue
		case integer.Right, integer.Left, integer.LowBits:
			f.line("  n <- count %d %s;;", program.MostBits(op), b)
			fallthrough
		default:
			value = strings.NewReplacer("A", a, "B", b).Replace(map[integer.Code]string{
				integer.Add: "A + B", integer.Subtract: "A - B", integer.Multiply: "A * B", integer.Abs: "Z.abs A",
				integer.Min: "Z.min A B", integer.Max: "Z.max A B",
				integer.Right: "Z.shiftr A n", integer.Left: "Z.shiftl A n", integer.LowBits: "Z.land A (Z.ones n)",
			}[op.Code])
		}
		f.line("  v%d <- fits %d (%s);;", i, map[bool]int{false: 32, true: 64}[op.Wide], value)
	}
	f.line("  Some v%d)%%Z.", result)
}
