// Package flags says the library's options as the command's flags.
package flags

import (
	"strings"
	"unicode"

	"github.com/slant-nn/slant/internal/base/option"
)

// Output is where a command saves its network.
const Output option.Name = "Output"

// irregular has the flags that are not their option's name in lower case, with hyphens between its words.
var irregular = map[option.Name]string{
	option.Architecture: "--arch", option.Deadline: "--timeout", option.DecimalMark: "--decimal", option.Domain: "--on",
	option.Formulas: "formulas", option.Lookup: "-o FILE.c or FILE.go", option.RandomStart: "--init random",
	option.Targets: "--target", option.Tolerance: "--tol", option.Assertions: "--assert", Output: "-o",
}

// Of returns an option's flag.
func Of(name option.Name) string {
	if flag, is := irregular[name]; is {
		return flag
	}
	var flag strings.Builder
	for _, letter := range name {
		if unicode.IsUpper(letter) {
			flag.WriteByte('-')
		}
		flag.WriteRune(unicode.ToLower(letter))
	}
	return "-" + flag.String()
}

// Named returns the option of a flag, given without its dashes, that has no constant.
func Named(flag string) option.Name { return option.Name(strings.ToUpper(flag[:1]) + flag[1:]) }

// Value returns a setting's value as the command takes it.
func Value(s option.Setting) string {
	if s.Name == option.DecimalMark {
		return map[string]string{".": "point", ",": "comma"}[s.Value]
	}
	return s.Value
}

// Names is the [option.Names] of a command that has every flag.
func Names(s option.Setting) (words string, offered bool) {
	flag, value := Of(s.Name), Value(s)
	if s.Name == option.Ignore { // a list, for which the flag is repeated
		value = strings.ReplaceAll(value, ", ", " "+flag+" ")
	}
	return strings.TrimSpace(flag + " " + value), true
}
