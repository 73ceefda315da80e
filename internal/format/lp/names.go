package lp

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model"
)

// CBC's limit; the other readers take 255.
const maxNameLength = 100

// Words that some reader takes for a section or a bound, in any letter case.
const keywords = " min minimize minimise minimum max maximize maximise maximum st st. s.t. subject subjectto such that to" +
	" bound bounds free bin binary binaries gen general generals int integer integers semi semis sos end" +
	" lazy user pwl pwlobj "

// givenNames is the model's name for each input, or else x or x1, x2, ...
func givenNames(m *model.Model) []string {
	names := make([]string, m.Network.Inputs())
	copy(names, m.Inputs)
	for i, numbered := range words.Numbered("x", len(names)) {
		if m.Claim != nil {
			names[i] = cmp.Or(names[i], m.Claim.Domain[i].Name)
		}
		names[i] = cmp.Or(names[i], numbered)
	}
	return names
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '_' }
func isDigit(r rune) bool  { return '0' <= r && r <= '9' }

// legalize returns a name that every reader takes for one variable: the same, if it is one.
// With copies that is so once it has a number, which keeps names apart that were so before.
func (p *program) legalize(name string) string {
	numbered, longest := "", maxNameLength
	if p.Copies > 0 {
		numbered, longest = "_1", maxNameLength-len(label("", p.Copies))
	}
	name = strings.Map(func(r rune) rune {
		if isLetter(r) || isDigit(r) || strings.ContainsRune(".()#$%&,?@!{}~'", r) {
			return r
		}
		return '_'
	}, name)
	lower := strings.ToLower(name) + numbered
	exponent := lower[0] == 'e' && (len(lower) == 1 || lower[1] == 'e' || isDigit(rune(lower[1])))
	number := strings.HasPrefix(lower, "inf") || strings.HasPrefix(lower, "nan") // as C's strtod reads them
	if !isLetter(rune(name[0])) || exponent || number || strings.Contains(keywords, " "+lower+" ") {
		name = "_" + name
	}
	return name[:min(len(name), longest)]
}

// nameGiven names the inputs and any switch. It keeps every name that it can,
// notes the others, and chooses the suffix of the units' columns.
func (p *program) nameGiven(given, outputs []string) []string {
	names, taken := make([]string, len(given)), map[string]bool{}
	for _, name := range outputs {
		taken[name] = true
	}
	for i, name := range given {
		if p.legalize(name) == name && !taken[name] {
			names[i], taken[name] = name, true
		}
	}
	var changes []string
	for i, name := range given {
		if names[i] != "" {
			continue
		}
		names[i] = p.legalize(name)
		stem := names[i][:min(len(names[i]), maxNameLength-20)]
		for number := i + 1; taken[names[i]]; number += len(given) {
			names[i] = label(stem, number)
		}
		taken[names[i]] = true
		if i == p.inputs {
			p.tell("in the LP file, the switch %q is called %s", words.Shorten(name), names[i])
			continue
		}
		p.note("The input %q is called %s here.", name, names[i])
		changes = append(changes, fmt.Sprintf("%q is called %s", words.Shorten(name), names[i]))
	}
	if most := 5; len(changes) > most {
		changes = append(changes[:most], fmt.Sprintf("and the header names %d more", len(changes)-most))
	}
	if changes != nil {
		p.tell("in the LP file, the input %s", strings.Join(changes, ", "))
	}
	stems := map[string]bool{}
	for _, name := range names {
		if stem, _, cut := strings.Cut(name, "_"); cut {
			stems[stem] = true
		}
	}
	clashes := func(word string) bool { return stems[word+p.suffix] }
	for number := 2; slices.ContainsFunc([]string{"fill", "past", "total", "fires", "scaled"}, clashes); number++ {
		p.suffix = strconv.Itoa(number)
	}
	return names
}

func (p *program) noteOutputs(m *model.Model, names []string) {
	for i, name := range names {
		if len(m.Classes) == len(names) {
			p.note("%s is the score of the class %q.", name, m.Classes[i])
		} else if len(m.Outputs) == len(names) && m.Outputs[i] != name {
			p.note("%s is the output %q.", name, m.Outputs[i])
		}
	}
}
