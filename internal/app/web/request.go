package web

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/format"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/prove"
)

const (
	maxInputs = 12
	// maxUnits is for a size that is asked for. A tolerance may take as many as the command allows.
	maxUnits = 10_000
)

// request is the state of the page, as typed, and the room that it has for pictures. page/state.js has its twin.
type request struct {
	Source  string        `json:"source"` // "formula" or "table"
	Formula string        `json:"formula"`
	Ranges  []slant.Range `json:"ranges"`

	Table    string `json:"table"` // the key that its upload was given
	File     string `json:"file"`
	Target   string `json:"target"`
	Ignore   string `json:"ignore"` // columns, parted by commas
	Decimal  string `json:"decimal"`
	DropBad  bool   `json:"dropBad"`
	Classify bool   `json:"classify"`
	Sheet    string `json:"sheet"`
	Skip     string `json:"skip"`
	Encoding string `json:"encoding"`

	Goal       string `json:"goal"` // "tol" or "units"
	Tolerance  string `json:"tol"`
	Units      string `json:"units"`
	Activation string `json:"activation"`
	Precision  string `json:"precision"`
	InputStep  string `json:"inputStep"` // one for all inputs, or one for each, parted by commas
	OutputStep string `json:"outputStep"`

	Format string `json:"format"`
	Clamp  bool   `json:"clamp"`
	Mark   string `json:"mark"` // of the network on show, with a download

	Compare   bool            `json:"compare"`
	Optimizer slant.Optimizer `json:"optimizer"` // of the network that is trained for comparison
	Seed      uint64          `json:"seed"`

	View view `json:"view"`

	// check sets one of these.
	tolerance float64
	units     int

	skip   int // and these
	format format.Format
}

func (r *request) fromTable() bool { return r.Source == "table" }

func (r *request) target() slant.Target { return slant.Formula(r.Formula, r.Ranges...) }

// printed returns the target with its definitions apart from its outputs, were there some more inputs.
func (r *request) printed(more ...slant.Range) (slant.Target, error) {
	spec := prove.Spec{Formulas: []string{r.Formula}}
	for _, side := range slices.Concat(r.Ranges, more) {
		spec.Domain = append(spec.Domain, model.Range{Name: side.Name})
	}
	spec, err := prove.Printed(spec)
	return slant.Target{Definitions: spec.Definitions, Formulas: spec.Formulas, Domain: r.Ranges}, err
}

func (r *request) names() []string {
	names := make([]string, len(r.Ranges))
	for i, side := range r.Ranges {
		names[i] = side.Name
	}
	return names
}

// check tidies the text as the command does, and refuses what is beyond the page. The library judges the rest.
func (r *request) check() (err error) {
	r.dropHidden()
	if err := r.tidy(); err != nil {
		return err
	}
	r.format, _ = format.Of("." + r.Format)
	r.skip, err = strconv.Atoi(cmp.Or(r.Skip, "0"))
	switch {
	case r.fromTable() && (err != nil || r.skip < 0):
		return at(fieldSkip, errors.New("write a whole number of lines, or nothing"))
	case !r.fromTable() && r.Formula == "":
		return at(fieldFormula, errors.New("type a formula, such as sin(x)"))
	case !r.fromTable() && len(r.Ranges) > maxInputs:
		return at(fieldFormula,
			fmt.Errorf("there are %d inputs, and the page takes %d; slant compile takes more", len(r.Ranges), maxInputs))
	case r.Activation == "":
		return at(fieldActivation, errors.New("type a formula in x, such as x/(1+abs(x))"))
	case r.format.Extension == "":
		return at(fieldFormat, errors.New("choose a format"))
	}
	if printed, _ := r.printed(); !r.fromTable() && len(printed.Formulas) > 1 {
		return at(fieldFormula, fmt.Errorf("the page shows one output, and this has %d (%s): end with one alone on its line",
			len(printed.Formulas), words.Shorten(strings.Join(printed.Formulas, ", "))))
	}
	return r.readSize()
}

func (r *request) tidy() error {
	type text struct {
		field string
		value *string
	}
	texts := []text{
		{fieldFormula, &r.Formula}, {fieldTable, &r.File}, {fieldTarget, &r.Target}, {fieldIgnore, &r.Ignore},
		{fieldSize, &r.Tolerance}, {fieldSize, &r.Units}, {fieldActivation, &r.Activation},
		{fieldSheet, &r.Sheet}, {fieldSkip, &r.Skip}, {fieldEncoding, &r.Encoding},
		{fieldInputStep, &r.InputStep}, {fieldOutputStep, &r.OutputStep},
	}
	for i := range r.Ranges {
		side := &r.Ranges[i]
		texts = append(texts, text{rangeField("name", i), &side.Name},
			text{rangeField("low", i), &side.Low}, text{rangeField("high", i), &side.High})
	}
	for _, t := range texts {
		// The text ends up in a command for pasting into a terminal, and a link can hold any.
		*t.value = strings.TrimSpace(strings.ReplaceAll(*t.value, "\t", " "))
		refused := func(c rune) bool { return unicode.IsControl(c) && (c != '\n' || t.field != fieldFormula) }
		if strings.ContainsFunc(*t.value, refused) {
			return at(t.field, errors.New("this holds a control character: type it afresh"))
		}
	}
	return nil
}

func (r *request) readSize() (err error) {
	if r.Goal == "units" {
		if r.units, err = strconv.Atoi(r.Units); err != nil || r.units < 1 || r.units > maxUnits {
			return at(fieldSize, fmt.Errorf("write a whole number from 1 to %d", maxUnits))
		}
		return nil
	}
	r.tolerance, err = formula.Number(r.Tolerance)
	if err != nil || !(r.tolerance > 0 && r.tolerance <= math.MaxFloat64/16) {
		return at(fieldSize, errors.New("write a number above 0, such as 0.01 or 1e-4"))
	}
	return nil
}
