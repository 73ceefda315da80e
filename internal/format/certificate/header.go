package certificate

import (
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model"
)

// header says exactly what a certificate proves, and what still rests on Slant. Its lines are safe in any comment.
func (s *statement) header(howToCheck string) (lines []string) {
	add := func(format string, values ...any) { lines = append(lines, harmless(fmt.Sprintf(format, values...))) }
	if s.program != nil {
		add("This file proves that an integer model, exactly as computed, meets its bound at every whole input in the box,")
		add("and that no value overflows, no shift goes too far, and no table is read outside its ends.")
	} else {
		add("This file proves that a network, in real arithmetic, meets its bound at every real point of the box.")
	}
	add("")
	for i, r := range s.spec.Domain {
		add("  %-7s %s, from %s to %s", s.variables()[i], r.Name, s.sides[i].low, s.sides[i].high)
	}
	for _, definition := range s.spec.Definitions {
		add("  let     %s", definition)
	}
	for i, o := range s.outputs {
		if s.spec.OfTable() {
			add("  target  the straight lines between the rows of a table")
		} else {
			add("  target  %s", s.spec.Formulas[i])
		}
		bound := words.Exact(o.tolerance)
		if s.spec.Relative != 0 {
			bound += " + " + words.Exact(s.spec.Relative) + " |target|"
		}
		if s.spec.Side != "" {
			bound += ", and net stays at or " + s.spec.Side + " target"
		}
		add("  bound   |net - target| <= %s", bound)
	}
	add("")
	lines = append(lines, s.aboutRounding()...)
	if s.shaped {
		add("What the model's claim says of its shape is not proven here.")
	}
	return append(lines, "", howToCheck)
}

func (s *statement) aboutRounding() []string {
	var allowances []string
	for _, o := range s.outputs {
		allowances = append(allowances, words.Exact(o.rounding))
	}
	switch first := s.outputs[0]; {
	case s.program != nil:
		return []string{"What rests on Slant is that the C and Verilog it writes carry out the operations in net."}
	case s.waived:
		return []string{"Nothing is said of rounding, here or by Slant, since it was waived."}
	case s.chain == nil || math.IsInf(first.rounding, 0):
		return []string{"That the bound also holds with rounding rests on Slant."}
	case first.room:
		return []string{
			fmt.Sprintf("Rounding %s moves the result by at most the allowance, %s. That rests on Slant.",
				s.arithmetic(), strings.Join(allowances, " and ")),
			"The bound is proven here with that much to spare.",
		}
	}
	return []string{
		fmt.Sprintf("Rounding %s moves the result by at most %s. The bound is not proven with that much to spare,",
			s.arithmetic(), strings.Join(allowances, " and ")),
		"so that it also holds with rounding rests on Slant, which adds the rounding point by point.",
	}
}

func (s *statement) arithmetic() string {
	if s.spec.Evaluation == model.ByLookup {
		return fmt.Sprintf("in a %v table lookup", s.chain.Precision)
	}
	return fmt.Sprintf("in %v", s.chain.Precision)
}

// variables are the file's names for the inputs. Users' own names appear only in comments.
func (s *statement) variables() []string { return words.Numbered("x", len(s.sides)) }

// harmless breaks up what would open or close a comment or a string, or end a line.
func harmless(text string) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == '"' {
			return ' '
		}
		return r
	}, text)
	return strings.ReplaceAll(strings.ReplaceAll(text, "(*", "( *"), "*)", "* )")
}
