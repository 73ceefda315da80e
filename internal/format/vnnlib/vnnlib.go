// Package vnnlib reads properties in VNN-LIB 1.0, the part of SMT-LIB that the verification competition uses.
// The inputs are X_0, X_1, ..., the outputs are Y_0, Y_1, ..., and the assertions together say what is unsafe.
package vnnlib

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/slant-nn/slant/internal/base/files"
	"github.com/slant-nn/slant/internal/model/property"
)

// The limits on a file.
const (
	maxBytes      = 32 << 20
	maxDepth      = 200
	maxItems      = 1 << 20 // words and lists in one command
	maxVariables  = 1 << 18
	maxDigits     = 1100 // any float64 can be written out in full
	maxBits       = 1 << 14
	maxWork       = 1 << 22 // operations on exact numbers
	maxConditions = 300_000
	maxExpansion  = 1 << 20 // comparisons and sides of boxes, once every "or" is multiplied out
)

// IsPath reports whether a file is named as a property.
func IsPath(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".vnnlib")
}

// Load reads a file, through gzip if its name ends in .gz. An error names the file.
func Load(path string) (*property.Property, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, files.Named(path, err)
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return nil, files.Named(path, err)
		}
	}
	p, err := Read(text)
	return p, files.Named(path, err)
}

// Read reads a property. Its numbers are taken exactly, and rounded once, at the end.
func Read(text io.Reader) (*property.Property, error) {
	var all strings.Builder
	decoded := transform.NewReader(text, unicode.BOMOverride(transform.Nop))
	if size, err := io.Copy(&all, io.LimitReader(decoded, maxBytes+1)); err != nil {
		return nil, err
	} else if size > maxBytes {
		return nil, fmt.Errorf("the property is larger than %d MiB, which is the limit", maxBytes>>20)
	}
	r := &reader{declared: map[variable]bool{}, known: map[string]*atom{}}
	for s := (scanner{text: all.String(), line: 1}); s.more(); s.items = 0 {
		command, err := s.next(0)
		if err == nil {
			err = r.command(&command)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := r.checkDeclared(); err != nil {
		return nil, err
	}
	return r.regions()
}

type reader struct {
	declared         map[variable]bool
	inputs, outputs  int
	known            map[string]*atom // equal comparisons are one atom
	asserted         []condition
	work, conditions int
	checked          bool // (check-sat) has been seen
}

func (r *reader) command(e *expression) error {
	switch name := e.head(); {
	case name == "declare-const" && len(e.items) == 3,
		name == "declare-fun" && len(e.items) == 4 && e.items[2].word == "" && len(e.items[2].items) == 0:
		return r.declare(&e.items[1], &e.items[len(e.items)-1])
	case name == "declare-const", name == "declare-fun":
		return e.errorf("write a declaration as (declare-const X_0 Real)")
	case name == "assert" && len(e.items) != 2:
		return e.errorf("assert takes one condition, not %d", len(e.items)-1)
	case name == "assert" && r.checked:
		return e.errorf("this assertion comes after check-sat or exit, and a file holds one property")
	case name == "assert":
		c, err := r.condition(&e.items[1], false)
		r.asserted = append(r.asserted, c)
		return err
	case name == "check-sat", name == "exit":
		r.checked = true
		return nil
	case name == "set-logic", name == "get-model":
		return nil
	case name == "vnnlib-version", name == "declare-network":
		return e.errorf("%s belongs to VNN-LIB 2, and Slant reads version 1, with (declare-const X_0 Real)", e)
	}
	return e.errorf("expected (declare-const ...) or (assert ...), and found %s", e)
}

func (r *reader) declare(name, sort *expression) error {
	v, is := variableOf(name.word)
	switch {
	case !is:
		return name.errorf("%s must be named as an input, such as X_0, or as an output, such as Y_0", name)
	case !strings.EqualFold(sort.word, "Real"):
		return sort.errorf("%s must be Real, not %s", v, sort)
	case r.declared[v]:
		return name.errorf("%s is declared twice", v)
	case v.index >= maxVariables:
		return name.errorf("%s is past the limit of %d inputs or outputs", v, maxVariables)
	case v.output:
		r.outputs = max(r.outputs, v.index+1)
	default:
		r.inputs = max(r.inputs, v.index+1)
	}
	r.declared[v] = true
	return nil
}

func (r *reader) checkDeclared() error {
	if len(r.declared) == 0 {
		return errors.New("the property is empty: it declares no variable")
	}
	for kind, count := range []int{r.inputs, r.outputs} {
		for index := range max(count, 1) {
			if v := (variable{kind == 1, index}); !r.declared[v] {
				return fmt.Errorf("%s is not declared", v)
			}
		}
	}
	return nil
}
