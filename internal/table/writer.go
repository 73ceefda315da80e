package table

import (
	"bufio"
	"io"
	"strconv"
	"strings"
)

// Writer writes CSV cell by cell. A failed write is kept, and Flush reports it.
type Writer struct {
	out     *bufio.Writer
	midLine bool
}

// NewWriter buffers its output until Flush.
func NewWriter(w io.Writer) *Writer { return &Writer{out: bufio.NewWriterSize(w, bufferSize)} }

// cell returns room for the next cell, with the comma before it.
func (w *Writer) cell() []byte {
	const longestNumber = 32
	if w.out.Available() < longestNumber {
		_ = w.out.Flush()
	}
	room := w.out.AvailableBuffer()
	if w.midLine {
		room = append(room, ',')
	}
	w.midLine = true
	return room
}

// Numbers writes cells in the fewest digits that read back exactly.
func (w *Writer) Numbers(xs ...float64) {
	for _, x := range xs {
		_, _ = w.out.Write(strconv.AppendFloat(w.cell(), x, 'g', -1, 64))
	}
}

// Texts writes names or labels. One that a spreadsheet would run as a formula gets an apostrophe in front.
func (w *Writer) Texts(texts ...string) {
	for _, text := range texts {
		_, _ = w.out.Write(w.cell())
		if start := strings.TrimSpace(text); start != "" && strings.IndexByte("=+-@", start[0]) >= 0 && !isNumber([]byte(start)) {
			text = "'" + text
		}
		if text == "" || strings.ContainsAny(text, ",;\t\"\r\n#") {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		_, _ = w.out.WriteString(text)
	}
}

// EndRow ends the line.
func (w *Writer) EndRow() {
	_ = w.out.WriteByte('\n')
	w.midLine = false
}

// Flush writes what is buffered, and returns the first error.
func (w *Writer) Flush() error { return w.out.Flush() }
