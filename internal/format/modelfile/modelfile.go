// Package modelfile reads and writes Slant's own JSON file, which docs/model-format.md describes.
// The prover trusts it, so it refuses whatever two readers could take in different ways.
package modelfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/slant-nn/slant/internal/model"
)

const (
	formatName = "slant"
	version    = 1

	// A network of the most units and one input has 3 million numbers.
	maxNumbers = 50_000_000
	// MaxBytes is more than maxNumbers can fill as Write lays them out.
	MaxBytes = 2 << 30
	// maxItems limits the other lists: layers, names and ranges.
	maxItems = 1_000_000
	// maxText limits one string, in bytes as written.
	maxText = 16 << 20

	bufferSize = 64 << 10
)

// Write saves a valid model. Every number reads back exactly.
func Write(w io.Writer, m *model.Model) error {
	if err := m.Validate(); err != nil {
		return err
	}
	d := document{Model: *m, precision: m.Network.Precision, stated: layersOf(m.Network)}
	if m.Claim != nil {
		d.rows = matrix{m.Claim.Rows, m.Network.Inputs() + m.Network.Outputs()}
	}
	return write(w, d.fields())
}

// Read loads a model and validates it. An error names the line and column, or the layer.
func Read(r io.Reader) (*model.Model, error) {
	var d document
	if err := read(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), d.fields()); err != nil {
		return nil, err
	}
	var err error
	if d.Network, err = d.graph(); err != nil {
		return nil, err
	}
	return d.finish()
}

// Describe gives a valid model's names, classes and claim, without the claim's rows, as JSON
// for files of other formats to carry.
func Describe(m *model.Model) (string, error) {
	var text strings.Builder
	d := document{Model: *m}
	err := write(&text, d.description())
	return text.String(), err
}

// Described returns a valid m with the names, classes and claim of a text from Describe, validated.
func Described(m *model.Model, description string) (*model.Model, error) {
	d := document{Model: model.Model{Network: m.Network}}
	if err := read(strings.NewReader(description), d.description()); err != nil {
		return nil, err
	}
	return d.finish()
}

// finish takes a document whose network is valid.
func (d *document) finish() (*model.Model, error) {
	if len(d.rows.numbers) > 0 {
		if width := d.Network.Inputs() + d.Network.Outputs(); d.rows.width != width {
			return nil, fmt.Errorf("the claim: its rows have %d numbers, and the inputs and outputs need %d",
				d.rows.width, width)
		}
		d.Claim.Rows = d.rows.numbers
	}
	if err := d.Validate(); err != nil {
		return nil, err
	}
	return &d.Model, nil
}

func write(w io.Writer, fields []field) error {
	p := printer{Writer: bufio.NewWriterSize(w, bufferSize)}
	p.object(fields)
	p.newline()
	if p.err != nil {
		return p.err
	}
	return p.Flush()
}

func read(r io.Reader, fields []field) error {
	s := scanner{source: r, buffer: make([]byte, 0, bufferSize), line: 1}
	if s.peek(); s.atEnd() && s.err == nil {
		return errors.New("the file is empty")
	}
	s.object(fields)
	if s.peek(); !s.atEnd() {
		s.failf("there is more text after the model's end")
	}
	return s.err
}
