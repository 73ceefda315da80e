// Package certificate writes a proven bound for a checker that shares no code with Slant: Rocq or Sollya.
//
// A fault here cannot make a checker accept a false theorem, but it could state another theorem than the user's.
// So a file defines the network and the formula plainly, from the saved weights and the text as it was written.
package certificate

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/files"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/prove"
)

// The limits of a certificate, within which a checker takes minutes at most.
const (
	maxPieces   = 5000    // units of a piecewise-linear network, of all outputs
	maxWeights  = 1000    // of any other network
	maxUnfolded = 5000    // and of each output, with every neuron written out at each use
	maxRows     = 200     // of a table
	maxPoints   = 1 << 21 // whole inputs of an integer model, of all outputs
	maxEntries  = 5000    // and its operations, with the entries of its tables
	maxTerms    = 20_000  // of a formula that is written out
)

// checker is a program that confirms a certificate.
type checker struct {
	name, extension string
	command         string // that runs it on a file
	write           func(ctx context.Context, s *statement) (string, error)
}

func checkers() [2]checker {
	return [2]checker{{"Rocq", ".v", "coqc", writeRocq}, {"Sollya", ".sollya", "sollya", writeSollya}}
}

// choose returns the checker that a file's name asks for, and the other.
func choose(path string) (asked, other checker, err error) {
	all := checkers()
	for i, c := range all {
		if strings.EqualFold(filepath.Ext(path), c.extension) {
			return c, all[1-i], nil
		}
	}
	return asked, other, fault.Errorf("%s: the name of a certificate must end in .v, for Rocq, or in .sollya", path).
		In(option.Certificate)
}

// CheckPlace finds what is wrong with a file's name, before a long proof.
func CheckPlace(path string) error {
	asked, _, err := choose(path)
	if err != nil {
		return err
	}
	if name := filepath.Base(path); asked.name == "Rocq" && !isRocqFile(name) {
		return fault.Errorf("Rocq takes a file's name for that of a module, so it cannot read %q: "+
			"use a letter, then letters, digits or _, and end in .v", name).In(option.Certificate)
	}
	return files.CheckPlace(path)
}

// Save writes what has been proven of a model, whole or not at all. The note says how to check it.
func Save(ctx context.Context, path string, m *model.Model, found *prove.Finding, limits prove.Options) (fault.Text, error) {
	asked, other, err := choose(path)
	if err != nil {
		return fault.Text{}, err
	}
	s, err := state(ctx, m, found, limits)
	text := ""
	if err == nil {
		if text, err = asked.write(ctx, s); err != nil {
			if _, lacking := other.write(ctx, s); lacking == nil {
				err = fault.Errorf("%w", err).Advisef("%s can check it: write a %s file", other.name, other.extension)
			}
		}
	}
	switch {
	case ctx.Err() != nil:
		return fault.Text{}, prove.Stopped(ctx, "writing the certificate", "")
	case err != nil:
		return fault.Text{}, fault.Errorf("the bound is proved, but it has no certificate: %w", err).In(option.Certificate)
	}
	err = files.Replace(path, func(w io.Writer) error {
		_, err := fmt.Fprint(w, text)
		return err
	})
	return fault.Textf("wrote a certificate for %s; check it with: %s %s", asked.name, asked.command, path),
		files.Named(path, err)
}
