package table

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// The size of a worksheet in Excel.
const sheetRows, sheetColumns = 1 << 20, 1 << 14

// sheet gives a worksheet as text with tabs, a line for each row, so that one set of rules reads every table.
type sheet struct {
	decoder *xml.Decoder
	shared  []string
	notes   []string

	text        bytes.Buffer
	given       int // bytes
	row, column int // of the latest element, from 1
	tabs        int // written in this row
	value       []byte
	err         error
}

func (s *sheet) Read(p []byte) (int, error) {
	for s.err == nil && s.text.Len() < len(p) {
		if s.err = s.step(); s.err != nil && !errors.Is(s.err, io.EOF) {
			s.err = fmt.Errorf("the worksheet is damaged at row %d: %w", s.row, s.err)
		}
	}
	if s.text.Len() == 0 {
		return 0, s.err
	}
	if s.given += min(len(p), s.text.Len()); s.given > maxSheet {
		return 0, fmt.Errorf("the worksheet holds more than %d MiB, which is the limit", maxSheet>>20)
	}
	return s.text.Read(p)
}

func (s *sheet) step() error {
	token, err := s.decoder.RawToken()
	if start, ok := token.(xml.StartElement); ok && start.Name.Local == "row" {
		return s.startRow(attribute(start, "r"))
	} else if ok && start.Name.Local == "c" {
		return s.cell(attribute(start, "r"), attribute(start, "t"))
	}
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (s *sheet) startRow(reference string) error {
	row := s.row + 1
	if reference != "" {
		row, _ = strconv.Atoi(reference)
	}
	if row <= s.row || row > sheetRows {
		return fmt.Errorf("the row number %.20q is out of order", reference)
	}
	s.text.WriteString(strings.Repeat("\n", row-max(s.row, 1)))
	s.row, s.column, s.tabs = row, 0, 0
	return nil
}

func (s *sheet) cell(reference, kind string) (err error) {
	column := 0
	for _, letter := range strings.TrimRight(reference, "0123456789") {
		if column = 26*column + int(letter-'A') + 1; letter < 'A' || letter > 'Z' || column > sheetColumns {
			return fmt.Errorf("%.20q is not a cell", reference)
		}
	}
	if reference == "" {
		column = s.column + 1
	}
	if column <= s.column || column > sheetColumns || s.row == 0 {
		return fmt.Errorf("the cell %.20q is out of order", reference)
	}
	s.column = column
	if s.value, err = readValue(s.decoder, "c", s.value[:0]); err != nil || len(s.value) == 0 {
		return err
	}
	text := string(s.value)
	switch kind {
	case "s":
		i, err := strconv.Atoi(text)
		if err != nil || i < 0 || i >= len(s.shared) {
			return fmt.Errorf("the cell %.20q refers to text that is not there", reference)
		}
		text = s.shared[i]
	case "b":
		text = strings.ToUpper(strconv.FormatBool(text != "0"))
	}
	if strings.ContainsAny(text, "\"\t\r\n") || column > 1 && strings.HasPrefix(text, "#") {
		text = `"` + strings.ReplaceAll(nameOf([]byte(text)), `"`, `""`) + `"`
	}
	s.text.WriteString(strings.Repeat("\t", column-1-s.tabs))
	s.text.WriteString(text)
	s.tabs = column - 1
	return nil
}
