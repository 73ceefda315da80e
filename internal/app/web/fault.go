package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"unicode"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/flags"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/format"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/prove"
)

// The fields of the page that an error can belong to. Each is the id of an element, as is that of rangeField.
const (
	fieldFormula    = "formula"
	fieldTable      = "table"
	fieldTarget     = "target"
	fieldIgnore     = "ignore"
	fieldSheet      = "sheet"
	fieldSkip       = "skip"
	fieldEncoding   = "encoding"
	fieldSize       = "size"
	fieldActivation = "activation"
	fieldPrecision  = "precision"
	fieldInputStep  = "input-step"
	fieldOutputStep = "output-step"
	fieldFormat     = "format"
)

func rangeField(part string, input int) string { return fmt.Sprint(part, "-", input) }

// complaint is an error as the page shows it.
type complaint struct {
	// status is 0 for a fault in what the user gave. That is a normal answer: half of a formula is one.
	status int

	Message string        `json:"message"`
	Field   string        `json:"field,omitzero"`
	Verdict slant.Verdict `json:"verdict,omitzero"`
	Input   string        `json:"input,omitzero"` // a name in the formula that lacks a range
	Spread  float64       `json:"spread,omitzero"`
	Gone    bool          `json:"gone,omitzero"` // the server is stopping
}

func (f *complaint) Error() string { return f.Message }

func at(field string, err error) *complaint { return &complaint{Field: field, Message: worded(err)} }

func complaintOf(err error) *complaint {
	if f, is := errors.AsType[*complaint](err); is {
		return f
	}
	if errors.Is(err, context.Canceled) { // a page that left will not read this
		return &complaint{status: http.StatusServiceUnavailable, Gone: true}
	}
	if errors.Is(err, errBusy) {
		return &complaint{status: http.StatusServiceUnavailable, Message: err.Error()}
	}
	return &complaint{status: http.StatusBadRequest, Message: err.Error()}
}

func (f *complaint) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	if f.status != 0 {
		w.WriteHeader(f.status)
	}
	_ = send(w, answer{Fault: f}) // fails only if the page has gone
}

// blame puts an error of the library at the field of its option. What cannot be reached goes with the size that was asked.
func (r *request) blame(err error, spread float64) *complaint {
	name := fault.OptionOf(err)
	f := at(controls[name].field, err)
	switch kind := fault.KindOf(err); {
	case kind != fault.BadInput:
		f.Field, f.Verdict, f.Spread = fieldSize, slant.Verdict(kind), spread
	case f.Field != "":
	case r.fromTable():
		f.Field = fieldTable
	case name == option.Domain:
		f.Field = r.badRange()
	default:
		f.Field, f.Input = fieldFormula, r.missingInput(err)
	}
	return f
}

// badRange finds the box of the first range that cannot be read. Without one, the fault is in them all.
func (r *request) badRange() (field string) {
	for i, side := range r.Ranges {
		if _, err := formula.Parse("0", r.names()[:i+1]...); err != nil {
			return rangeField("name", i)
		}
		if _, err := formula.Constant(side.Low); err != nil {
			return rangeField("low", i)
		}
		if _, err := prove.ReadRange(model.Range{Low: side.Low, High: side.High}); err != nil {
			return rangeField("high", i)
		}
	}
	if len(r.Ranges) == 0 {
		return fieldFormula
	}
	return rangeField("high", 0)
}

// missingInput returns the word at a syntax error, if the formula reads further with an input of that name.
func (r *request) missingInput(err error) string {
	syntax, is := errors.AsType[*formula.SyntaxError](err)
	if !is || len(r.Ranges) >= maxInputs {
		return ""
	}
	text := []rune(syntax.Text)
	word := text[min(max(syntax.Column-1, 0), len(text)):]
	endsName := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' }
	if end := slices.IndexFunc(word, endsName); end >= 0 {
		if word[end] == '(' { // a slip for a function
			return ""
		}
		word = word[:end]
	}
	_, err = r.printed(slant.Range{Name: string(word)})
	if later, is := errors.AsType[*formula.SyntaxError](err); err == nil || is && later.Column > syntax.Column+len(word) {
		return string(word)
	}
	return ""
}

// control is where an option is set on the page.
type control struct {
	label string
	field string // that shows the option's errors, unless the formula or the table does
}

var controls = map[option.Name]control{
	option.Activation:  {"Activation", fieldActivation},
	option.Precision:   {"Precision", fieldPrecision},
	option.InputStep:   {"Input step", fieldInputStep},
	option.OutputStep:  {"Output step", fieldOutputStep},
	option.Tolerance:   {"Tolerance", fieldSize},
	option.Units:       {"Units", fieldSize},
	option.Pieces:      {"Units", fieldSize},
	option.Hidden:      {"Units", fieldSize},
	option.Targets:     {"Column to learn", fieldTarget},
	option.Ignore:      {"Columns to ignore", fieldIgnore},
	option.Sheet:       {"Sheet", fieldSheet},
	option.Encoding:    {"Encoding", fieldEncoding},
	option.Skip:        {label: "Lines to skip"},
	option.Domain:      {label: "Inputs"},
	option.DecimalMark: {label: "Decimal mark"},
	option.DropBadRows: {label: "Drop bad rows"},
	option.Classify:    {label: "The column to learn holds labels"},
	option.Lookup:      {label: "Export"},
	option.Clamp:       {label: "Clamp inputs to the domain"},
}

// onPage is the page's [option.Names]. What has no control can still be set in the command that the page gives.
func onPage(s option.Setting) (words string, offered bool) {
	flag, _ := flags.Names(s)
	value := flags.Value(s)
	if s.Name == option.Lookup {
		value = format.Extensions(func(f format.Format) bool { return f.Lookup && !f.OneInput })
	}
	switch c, has := controls[s.Name]; {
	case s.Name == option.Deadline:
		return flag + " on slant serve", true
	case !has:
		return "the command's " + flag, s.Name != option.Data
	case value == "":
		return "“" + c.label + "”", true
	default:
		return value + " under “" + c.label + "”", true
	}
}

// inNotes is onPage as the library's NotesIn takes it.
func inNotes(name, value string) string {
	words, _ := onPage(option.Name(name).Set(value))
	return words
}

func worded(err error) string { return fault.Word(err, onPage) }
