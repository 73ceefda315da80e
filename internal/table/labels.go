package table

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// labels numbers the classes of a target column.
type labels struct {
	index   map[string]int
	names   []string
	numeric bool // 1 and 1.0 are one class
	asked   bool // the user said that these are labels
	closed  bool // no new class may appear
	scratch []byte
}

// isLabel tells text from a number that is missing or dressed up, such as NaN, 7..1, 5% or $3.
func isLabel(cell []byte) bool {
	if isNumber(cell) || isMissing(cell) && len(bytes.Trim(cell, "+-")) > 0 {
		return false
	}
	return bytes.IndexFunc(cell, unicode.IsLetter) >= 0 || bytes.IndexFunc(cell, unicode.IsDigit) < 0
}

func (l *labels) read(r *reader, column int) (float64, error) {
	label := r.cells[column]
	if l.numeric && !isLabel(label) {
		x, err := r.number(column)
		if err != nil {
			return 0, err
		}
		l.scratch = strconv.AppendFloat(l.scratch[:0], x+0, 'f', -1, 64)
		label = l.scratch
	}
	if i, known := l.index[string(label)]; known {
		return float64(i), nil
	}
	switch {
	case len(label) == 0:
		return 0, r.bad(column, "the cell is empty")
	case !l.asked && !isLabel(label) && isMissing(label):
		return 0, r.bad(column, "%.40q marks a missing label; if it is a class, ask to classify", label)
	case !utf8.Valid(label):
		return 0, fmt.Errorf("%s: %.40q is not UTF-8: save the file as CSV UTF-8", r.bad(column, "").place(), label)
	case l.closed:
		return 0, r.bad(column, "%.40q is not among the classes %s", label, listed(l.names))
	case len(l.names) == maxClasses:
		return 0, fmt.Errorf("%s: the target has more than %d different labels, which is the limit", r.bad(column, "").place(), maxClasses)
	}
	l.index[string(label)], l.names = len(l.names), append(l.names, string(label))
	return float64(len(l.names) - 1), nil
}

// finish sorts the classes, so that they do not depend on the order of the rows.
func (l *labels) finish(t *Table, r *reader) error {
	if t.Classes = l.names; l.closed {
		return nil
	}
	if len(l.names) == 1 {
		return fmt.Errorf("the target %.40q is %.40q in every row, and a classifier needs two classes", t.TargetNames[0], l.names[0])
	}
	// Text that hardly repeats is notes, or numbers with units.
	const fewClasses = 10
	if !l.asked && len(l.names) > max(fewClasses, t.Rows/2) {
		return fmt.Errorf("the target %.40q is text, such as %.40q, with %d different values in %d rows: choose another target, "+
			"write its numbers without units, or ask to classify", t.TargetNames[0], l.names[0], len(l.names), t.Rows)
	}
	t.Classes = slices.SortedFunc(slices.Values(l.names), CompareLabels)
	sorted, spellings := make([]float64, len(l.names)), map[string]string{}
	for i, name := range t.Classes {
		sorted[l.index[name]] = float64(i)
		key := strings.TrimRight(strings.ToLower(norm.NFKC.String(nameOf([]byte(name)))), ".")
		if other, seen := spellings[key]; seen && utf8.RuneCountInString(name) > 1 {
			r.notef("the labels %.40q and %.40q look alike, but are two classes", other, name)
		}
		spellings[key] = name
	}
	for i, class := range t.Targets {
		t.Targets[i] = sorted[int(class)]
	}
	return nil
}

// CompareLabels puts numbers first, by value.
func CompareLabels(a, b string) int {
	x, aIsNumber := readNumeral([]byte(a))
	y, bIsNumber := readNumeral([]byte(b))
	switch {
	case aIsNumber && bIsNumber:
		return cmp.Or(cmp.Compare(x.value, y.value), cmp.Compare(a, b))
	case aIsNumber:
		return -1
	case bIsNumber:
		return 1
	}
	return cmp.Compare(a, b)
}
