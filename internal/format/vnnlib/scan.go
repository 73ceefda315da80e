package vnnlib

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/slant-nn/slant/internal/base/words"
)

// expression is an S-expression: a word, or a list if the word is empty.
type expression struct {
	word  string
	items []expression
	line  int
}

func (e *expression) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", e.line, fmt.Sprintf(format, args...))
}

// head is the first word of a list in lower case, or "".
func (e *expression) head() string {
	if len(e.items) == 0 {
		return ""
	}
	return strings.ToLower(e.items[0].word)
}

func (e *expression) String() string {
	switch {
	case e.word != "":
		return fmt.Sprintf("%q", words.Shorten(e.word))
	case e.head() != "":
		return fmt.Sprintf("%q", "("+words.Shorten(e.items[0].word)+" ...)")
	}
	return "a list that starts with no name"
}

// scanner reads one command at a time.
type scanner struct {
	text  string
	line  int
	items int // in the command at hand
}

// more passes over spaces and comments, and reports whether anything follows.
func (s *scanner) more() bool {
	for s.text != "" {
		r, size := utf8.DecodeRuneInString(s.text)
		switch {
		case r == ';':
			size = s.until(func(r rune) bool { return r == '\n' || r == '\r' })
		case r == '\n', r == '\r' && !strings.HasPrefix(s.text, "\r\n"):
			s.line++
		case !unicode.IsSpace(r):
			return true
		}
		s.text = s.text[size:]
	}
	return false
}

func (s *scanner) until(ends func(rune) bool) int {
	if at := strings.IndexFunc(s.text, ends); at >= 0 {
		return at
	}
	return len(s.text)
}

// next reads the expression that more has found.
func (s *scanner) next(depth int) (expression, error) {
	e := expression{line: s.line}
	switch s.items++; {
	case s.items > maxItems:
		return e, e.errorf("one command has more than %d parts, which is the limit", maxItems)
	case s.text[0] == ')':
		return e, e.errorf("this ) closes nothing")
	case s.text[0] != '(':
		size := s.until(func(r rune) bool { return r == '(' || r == ')' || r == ';' || unicode.IsSpace(r) })
		e.word, s.text = s.text[:size], s.text[size:]
		return e, nil
	case depth == maxDepth:
		return e, e.errorf("brackets are nested more than %d deep, which is the limit", maxDepth)
	}
	for s.text = s.text[1:]; s.more(); {
		if s.text[0] == ')' {
			s.text = s.text[1:]
			return e, nil
		}
		item, err := s.next(depth + 1)
		if err != nil {
			return e, err
		}
		if item.head() == "assert" {
			break
		}
		e.items = append(e.items, item)
	}
	return e, e.errorf("a ( on this line is never closed")
}
