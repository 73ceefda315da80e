package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/flags"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
)

// command is the words of a command line. Each is made from the very options that the library is given.
type command []string

// String quotes the words for a POSIX shell.
func (c command) String() string {
	special := func(r rune) bool {
		return !('a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("+,-./:=_", r))
	}
	quoted := make([]string, len(c))
	for i, word := range c {
		// zsh expands a word that starts with =.
		if quoted[i] = word; word == "" || word[0] == '=' || strings.ContainsFunc(word, special) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// with adds words, and leaves c as it is: requests share it.
func (c command) with(more ...string) command { return slices.Concat(c, more) }

func (c command) saving(file string) command { return c.with("-o", file) }

// flag adds an option's flag if it is wanted.
func (c command) flag(wanted bool, name option.Name, value ...string) command {
	if !wanted {
		return c
	}
	return c.with(strings.Fields(flags.Of(name))...).with(value...)
}

// set adds an option's flag for each of its values, but for an empty one.
func (c command) set(name option.Name, values ...string) command {
	for _, value := range values {
		c = c.flag(value != "", name, value)
	}
	return c
}

func (c command) count(name option.Name, n int) command { return c.flag(n > 0, name, strconv.Itoa(n)) }

func (c command) precision(p slant.Precision, inputStep, outputStep []string) command {
	return c.flag(cmp.Or(p, slant.Float64) != slant.Float64, option.Precision, string(p)).
		set(option.InputStep, strings.Join(inputStep, ",")).set(option.OutputStep, strings.Join(outputStep, ","))
}

func (c command) withTarget(target slant.Target) command {
	text := target.Formulas[0]
	if strings.HasPrefix(text, "--") || text == "-h" || text == "-o" {
		text = " " + text // or it would be read as a flag
	}
	c = c.with(text)
	for _, side := range target.Domain {
		c = c.set(option.Domain, side.Name+"="+side.Low+":"+side.High)
	}
	return c
}

func compileCommand(target slant.Target, o *slant.CompileOptions) command {
	return command{"slant", "compile"}.withTarget(target).
		flag(o.Tolerance > 0, option.Tolerance, words.Exact(o.Tolerance)).
		count(option.Units, o.Units).
		set(option.Method, string(o.Method)).
		flag(cmp.Or(o.Activation, slant.ReLU) != slant.ReLU, option.Activation, string(o.Activation)).
		precision(o.Precision, o.InputStep, o.OutputStep)
}

func fitCommand(file string, reading *slant.TableOptions, o *slant.FitOptions) command {
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	return command{"slant", "fit", file}.
		set(option.Targets, reading.Targets...).
		set(option.Ignore, reading.Ignore...).
		flag(reading.Classify, option.Classify).
		set(option.Sheet, reading.Sheet).
		count(option.Skip, reading.Skip).
		set(option.Encoding, reading.Encoding).
		flag(reading.DropBadRows, option.DropBadRows).
		set(option.DecimalMark, flags.Value(option.DecimalMark.Set(string(reading.DecimalMark)))).
		flag(o.Tolerance > 0, option.Tolerance, words.Exact(o.Tolerance)).
		count(option.Pieces, o.Pieces).
		set(option.Hidden, strings.Trim(fmt.Sprint(o.Hidden), "[]")).
		set(option.Activation, string(o.Activation)).
		precision(o.Precision, o.InputStep, o.OutputStep).
		flag(o.RandomStart, option.RandomStart).
		set(option.Optimizer, string(o.Optimizer)).
		count(option.Epochs, o.Epochs).
		flag(o.Validation == slant.NoValidation, option.Validation, "0").
		flag(o.Seed != 0, option.Seed, fmt.Sprint(o.Seed))
}
