package table

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
)

// layout is where a table's columns are, and what they are called.
type layout struct {
	separator byte
	width     int      // cells in a row
	header    []string // a name per cell, perhaps empty; nil without a header
	remarked  bool     // the header was a comment, and so may be none
	columns   []int    // the cells that hold data: not a margin, and not row labels
	margins   []int    // the cells that must stay empty
	rows      []sampled
	notes     []string
	first     [][][]byte // the cells of rows
}

// judge finds the header and the first row. A line that may be a row gone wrong is never
// skipped as a title: it is kept, and gives its error later.
func (s *sample) judge() (*layout, error) {
	l := &layout{separator: separators[s.separator]}
	numeric := s.numericColumns()
	l.width = len(numeric)
	start := slices.IndexFunc(s.lines, func(row sampled) bool { return s.isClean(row, numeric) })
	if start < 0 {
		start = len(s.lines)
	}
	header, cells := s.findHeader(start, l.width)
	if i := slices.IndexFunc(s.lines[header+1:start], func(row sampled) bool { return s.mayBeRow(row, header, numeric) }); i >= 0 {
		start = header + 1 + i
	}
	var skipped []int
	for i, above := range s.lines[:start] {
		if above.comment || i == header {
			continue
		}
		skipped = append(skipped, above.number)
		if n := len(above.cells[s.separator]); header < 0 && i == start-1 && n > 1 && s.separator != bySpaces {
			return nil, fmt.Errorf("line %d names %d columns, but the rows have %d cells%s", above.number, n, l.width, l.commaHint())
		}
	}
	l.noteSkipped(skipped)
	if header >= 0 {
		l.header, l.width, l.remarked = namesOf(cells), len(cells), s.lines[header].comment
	}
	if l.width > maxColumns {
		return nil, fmt.Errorf("the table has more than %d columns, which is the limit", maxColumns)
	}
	for _, row := range s.lines[start:] {
		if !row.comment {
			l.rows, l.first = append(l.rows, row), append(l.first, row.cells[s.separator])
		}
	}
	l.keepColumns()
	l.noteNumbering()
	return l, nil
}

// numericColumns has an entry for each cell of the commonest width, and says which mostly hold numbers.
func (s *sample) numericColumns() []bool {
	var rows [][][]byte
	width, times := 0, map[int]int{}
	for _, l := range s.body {
		if cells := l.cells[s.separator]; slices.ContainsFunc(cells, isNumber) {
			rows = append(rows, cells)
			if times[len(cells)]++; times[len(cells)] > times[width] || times[len(cells)] == times[width] && len(cells) > width {
				width = len(cells)
			}
		}
	}
	numeric := make([]bool, width)
	for column := range numeric {
		numeric[column] = 2*countOf(columnOf(rows, column), isNumber) >= len(rows)
	}
	return numeric
}

func columnOf(rows [][][]byte, column int) (cells [][]byte) {
	for _, row := range rows {
		if column < len(row) && len(row[column]) > 0 {
			cells = append(cells, row[column])
		}
	}
	return cells
}

// isClean says that a line has numbers wherever the rows do.
func (s *sample) isClean(l sampled, numeric []bool) bool {
	cells := l.cells[s.separator]
	for column, wanted := range numeric {
		if wanted && (column >= len(cells) || !isNumber(cells[column])) {
			return false
		}
	}
	return !l.comment && slices.ContainsFunc(cells, isNumber)
}

// mayBeRow judges a line between the header, if there is one, and the first clean row.
func (s *sample) mayBeRow(l sampled, header int, numeric []bool) bool {
	cells := l.cells[s.separator]
	switch {
	case l.comment || len(bytes.Trim(l.text, "-=_:+"+separators)) == 0 && bytes.Contains(l.text, []byte("---")):
		return false
	case header >= 0 && !s.lines[header].comment: // only a row of units is let pass
		return len(numeric) < 2 || len(cells) < 2 || !isHeading(cells) && countOf(cells, isNoUnit) < len(cells)
	case s.separator == bySpaces && len(cells) != len(numeric):
		return !isWord(cells[0])
	case len(cells) == 1:
		return !isWord(cells[0]) && (len(numeric) == 1 || isNumber(cells[0]) || isMissing(cells[0]))
	}
	return !isHeading(cells)
}

func isHeading(cells [][]byte) bool {
	return slices.ContainsFunc(cells, isWord) && !slices.ContainsFunc(cells, isNumber)
}

// findHeader looks upward from the first clean row. Of the lines that could be the header it takes
// one with the wanted names, else the nearest that is not of units, else a comment just above the rows.
func (s *sample) findHeader(start, width int) (index int, cells [][]byte) {
	index = -1
	for i := start - 1; i >= 0; i-- {
		l := s.lines[i]
		candidate := s.headerCells(l, width)
		switch {
		case candidate == nil:
		case holdsNames(candidate, s.wanted) && (!l.comment || index < 0):
			return i, candidate
		case !isHeading(candidate) || l.comment && i < start-1:
		case index < 0 || s.lines[index].comment || index == i+1 && areUnits(cells):
			index, cells = i, candidate
		}
	}
	return index, cells
}

// headerCells splits a line into a name for each column, or returns nil.
func (s *sample) headerCells(l sampled, width int) [][]byte {
	cells := l.cells[s.separator]
	switch {
	case len(cells) == width || width == 0 && !l.comment:
		return cells
	case !l.comment && s.separator != bySpaces:
		if len(cells) > width { // the last columns may be mostly empty
			return cells
		}
		return nil
	}
	// numpy.savetxt writes the header as given, whatever the rows' separator.
	for _, other := range l.cells[:bySpaces] {
		if len(other) == width && width > 1 {
			return other
		}
	}
	if l.comment && holdsNames(l.cells[bySpaces], s.wanted) && len(l.cells[bySpaces]) == width {
		return l.cells[bySpaces]
	}
	// Aligned names may have single spaces inside.
	aligned := slices.DeleteFunc(bytes.Split(l.text, []byte("  ")), func(name []byte) bool { return len(bytes.TrimSpace(name)) == 0 })
	if len(aligned) == width && !l.comment {
		return aligned
	}
	return nil
}

func isNoUnit(cell []byte) bool { return string(cell) == "-" || string(cell) == "[-]" }

// areUnits recognises a row such as "(s), (m)" or ", [kg]".
func areUnits(cells [][]byte) bool {
	return countOf(cells, func(cell []byte) bool { return len(cell) > 0 && cell[0] != '(' && cell[0] != '[' }) == 0
}

func (l *layout) noteSkipped(lines []int) {
	if len(lines) == 1 {
		l.notes = append(l.notes, fmt.Sprintf("skipped line %d, which is neither the header nor a row", lines[0]))
	} else if len(lines) > 1 {
		l.notes = append(l.notes, fmt.Sprintf("skipped %d lines from line %d to line %d, which are neither the header nor rows",
			len(lines), lines[0], lines[len(lines)-1]))
	}
}

// noteNumbering warns of the header that pandas gives to columns without names.
func (l *layout) noteNumbering() {
	if l.header != nil || len(l.first) == 0 || len(l.first[0]) < 3 {
		return
	}
	for i, cell := range l.first[0] {
		if string(cell) != strconv.Itoa(i) {
			return
		}
	}
	l.notes = append(l.notes, fmt.Sprintf("line %d counts 0, 1, 2 and is read as a row: if it is a header, remove it", l.rows[0].number))
}

// keepColumns leaves out what has neither a name nor values at the left, or under a header,
// and the unnamed row labels that pandas and R write first.
func (l *layout) keepColumns() {
	for column := range l.width {
		unnamed := l.header == nil && len(l.columns) == 0 || l.header != nil && l.header[column] == ""
		switch {
		case unnamed && len(columnOf(l.first, column)) == 0:
			l.margins = append(l.margins, column)
		case unnamed && l.header != nil && column == 0 && !slices.Contains(l.header[1:], ""):
			l.notes = append(l.notes, "column 1 has no name, so it is taken for row labels and left out")
		default:
			l.columns = append(l.columns, column)
		}
	}
}

// names has a name for each of columns. One that the header does not name is called after its number.
func (l *layout) names() []string {
	names := make([]string, len(l.columns))
	for i, column := range l.columns {
		if names[i] = l.headed(column); names[i] == "" {
			names[i] = "column" + strconv.Itoa(i+1)
		}
	}
	return names
}

func (l *layout) headed(column int) string {
	if column >= len(l.header) {
		return ""
	}
	return l.header[column]
}

func (l *layout) commaHint() string {
	if l.separator != ',' {
		return ""
	}
	return "; if a number has a comma in it, put it in quotes or part the cells with semicolons"
}
