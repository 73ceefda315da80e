package formula

import (
	"fmt"
	"strings"
	"unicode"
)

// SyntaxError is a formula that cannot be read.
type SyntaxError struct {
	Text    string
	Column  int // in characters, from 1
	Problem string
}

// Error names the problem and points at it under the text around it.
func (e *SyntaxError) Error() string {
	const context = 40
	text := []rune(e.Text)
	start, end := max(e.Column-1-context, 0), min(e.Column-1+context, len(text))
	shown := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, string(text[start:end]))
	return fmt.Sprintf("column %d: %s\n  %s\n  %s^", e.Column, e.Problem, shown, strings.Repeat(" ", e.Column-1-start))
}

// nearest returns the candidate that name is most likely a slip for, or "".
func nearest(name string, candidates []string) string {
	best, least := "", 1+min(len(name)/3, 2)
	for _, candidate := range candidates {
		if len(name) <= 2*len(candidate)+2 {
			if d := editDistance(strings.ToLower(name), strings.ToLower(candidate)); d < least {
				best, least = candidate, d
			}
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
