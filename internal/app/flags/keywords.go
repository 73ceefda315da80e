package flags

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/slant-nn/slant/internal/base/option"
)

// Keyword returns the Python keyword for a flag without its dashes.
func Keyword(flag string) string {
	if flag == "assert" { // which Python reserves
		return "assert_"
	}
	return strings.ReplaceAll(flag, "-", "_")
}

// Keywords is the [option.Names] of the Python package.
func Keywords(s option.Setting) (words string, offered bool) {
	if s.Name == option.Lookup {
		return `output="FILE.c" or "FILE.go"`, true
	}
	if s.Name == Output {
		return "output=" + literal(s.Value), true
	}
	flag, isFlag := strings.CutPrefix(Of(s.Name), "--")
	if !isFlag {
		return strings.TrimSpace(flag + " " + s.Value), true
	}
	flag, value, fixed := strings.Cut(flag, " ")
	if !fixed {
		value = Value(s)
	}
	return Keyword(flag) + "=" + inPython(s.Name, value), true
}

func inPython(name option.Name, value string) string {
	input, ends, _ := strings.Cut(value, "=")
	if low, high, isRange := strings.Cut(ends, ":"); isRange && Of(name) == Of(option.Domain) {
		return fmt.Sprintf("{%q: (%s, %s)}", input, literal(low), literal(high))
	}
	if name == option.Ignore && strings.Contains(value, ", ") {
		return "[" + strings.ReplaceAll(strconv.Quote(value), ", ", `", "`) + "]"
	}
	return literal(value)
}

func literal(value string) string {
	if _, err := strconv.ParseFloat(value, 64); err == nil || value == "" {
		return value
	}
	return strconv.Quote(value)
}
