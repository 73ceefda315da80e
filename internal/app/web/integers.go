package web

import (
	"strings"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/base/words"
)

func (r *request) integers() bool {
	return r.Precision == string(slant.Int32) || r.Precision == string(slant.Int64)
}

// dropHidden forgets the settings whose controls the precision hides.
func (r *request) dropHidden() {
	if r.integers() {
		r.Activation, r.Goal, r.Compare, r.Clamp = string(slant.ReLU), "tol", false, false
	} else {
		r.InputStep, r.OutputStep = "", ""
	}
}

func steps(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, ",")
}

func bytesFact(r *slant.Report) fact {
	return fact{"Bytes of data", number(r.Integers.DataBytes), r.Integers.Form + ", " + string(r.Precision)}
}

func stepsFact(r *slant.Report) fact {
	return fact{
		"Output step", words.Shorten(r.Integers.OutputSteps[0]),
		"inputs in steps of " + words.Shorten(claim.List(r.Integers.InputSteps)),
	}
}
