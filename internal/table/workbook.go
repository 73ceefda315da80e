package table

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// The parts of a workbook are those of ECMA-376. They are read here because the Go library
// for it, excelize, adds milliseconds to the start of every command.
const (
	maxWorkbook  = 256 << 20 // bytes of the file
	maxSheet     = 1 << 30   // bytes of the sheet's XML, and of the text that it becomes
	maxSmallPart = 256 << 20 // bytes of any other part
)

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// openWorkbook finds the worksheet that holds the table.
func openWorkbook(r io.Reader) (*sheet, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxWorkbook+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxWorkbook {
		return nil, fmt.Errorf("it is larger than %d MiB, which is the limit: save it as CSV", maxWorkbook>>20)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	var book struct {
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var links struct {
		List []relationship `xml:"Relationship"`
	}
	if err := decodePart(archive, "workbook.xml", &book); err != nil {
		return nil, err
	}
	if err := decodePart(archive, "_rels/workbook.xml.rels", &links); err != nil {
		return nil, err
	}
	var shared []string
	parts := map[string]string{}
	for _, link := range links.List {
		if strings.HasSuffix(link.Type, "/worksheet") {
			parts[link.ID] = link.Target
		}
	}
	if i := slices.IndexFunc(links.List, func(link relationship) bool { return strings.HasSuffix(link.Type, "/sharedStrings") }); i >= 0 {
		if shared, err = readSharedStrings(archive, links.List[i].Target); err != nil {
			return nil, err
		}
	}
	var visible []worksheet
	for _, entry := range book.Sheets {
		if part, ok := parts[entry.ID]; ok && (entry.State == "" || entry.State == "visible") {
			visible = append(visible, worksheet{entry.Name, part})
		}
	}
	return chooseSheet(archive, shared, visible)
}

type worksheet struct{ name, part string }

// chooseSheet passes over a cover or a page of notes, which has at most one row with a number.
func chooseSheet(archive *zip.Reader, shared []string, visible []worksheet) (*sheet, error) {
	const mostTried = 10
	if len(visible) == 0 {
		return nil, errors.New("it has no visible worksheet")
	}
	chosen, most := visible[0], 0
	for i := 0; i < min(len(visible), mostTried) && most < 2; i++ {
		decoder, err := openPart(archive, visible[i].part, maxSheet)
		if err != nil {
			return nil, err
		}
		first, err := takeSample(sheetLines(&sheet{decoder: decoder, shared: shared}), nil, 0)
		if err != nil {
			return nil, err
		}
		rows := slices.DeleteFunc(first.body, func(l sampled) bool { return !slices.ContainsFunc(l.cells[byTab], isNumber) })
		if len(rows) > most {
			chosen, most = visible[i], len(rows)
		}
	}
	decoder, err := openPart(archive, chosen.part, maxSheet)
	s := &sheet{decoder: decoder, shared: shared}
	if len(visible) > 1 {
		s.notes = []string{fmt.Sprintf("of the workbook's %d sheets, only %.40q is read", len(visible), chosen.name)}
	}
	return s, err
}

// openPart takes a name as the workbook gives it: from its own folder, or from the root.
func openPart(archive *zip.Reader, name string, limit uint64) (*xml.Decoder, error) {
	if !path.IsAbs(name) {
		name = path.Join("/xl", name)
	}
	i := slices.IndexFunc(archive.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, name[1:]) })
	if i < 0 {
		return nil, fmt.Errorf("it lacks the part %.60q: save it as xlsx or CSV", name)
	}
	if archive.File[i].UncompressedSize64 > limit { // zip refuses a part that outgrows this figure
		return nil, fmt.Errorf("its part %.60q is larger than %d MiB, which is the limit: save it as CSV", name, limit>>20)
	}
	part, err := archive.File[i].Open() // it is in memory, and needs no closing
	return xml.NewDecoder(part), err
}

func decodePart[T any](archive *zip.Reader, name string, into *T) error {
	decoder, err := openPart(archive, name, maxSmallPart)
	if err != nil {
		return err
	}
	return decoder.Decode(into)
}

func readSharedStrings(archive *zip.Reader, name string) (shared []string, err error) {
	decoder, err := openPart(archive, name, maxSmallPart)
	for err == nil {
		var token xml.Token
		token, err = decoder.RawToken()
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
			var text []byte
			text, err = readValue(decoder, "si", nil)
			shared = append(shared, string(text))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return shared, err
}

// readValue appends the value or the runs of text up to an element's end, without phonetic guides.
func readValue(decoder *xml.Decoder, element string, text []byte) ([]byte, error) {
	for inValue, phonetic := false, false; ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			inValue, phonetic = t.Name.Local == "v" || t.Name.Local == "t", phonetic || t.Name.Local == "rPh"
		case xml.EndElement:
			if inValue, phonetic = false, phonetic && t.Name.Local != "rPh"; t.Name.Local == element {
				return text, nil
			}
		case xml.CharData:
			if inValue && !phonetic {
				text = append(text, t...)
			}
		}
	}
}
