package lp

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/slant-nn/slant/internal/base/words"
)

// A line is broken past this many bytes, so that with the longest name it stays within 255, the least limit of a reader.
const lineWidth = 100

func (p *program) note(format string, values ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, values...))
}

// tell notes what a user must know without reading the file.
func (p *program) tell(format string, values ...any) {
	p.told = append(p.told, fmt.Sprintf(format, values...))
}

// header says what the rows mean.
func (p *program) header() []string {
	copies := max(p.Copies, 1)
	closeness := "equal to the network's"
	if p.deviation > 0 {
		closeness = "within " + words.AtMost(p.deviation, 2) + " of the network's"
	}
	var told []string
	if p.Formulation == Epigraph {
		closeness += ", or past that as the notes say"
	}
	if p.Copies > 0 {
		told = append(told, fmt.Sprintf("Every name ends in the number of its copy, from _1 to _%d.", p.Copies))
	}
	for _, text := range p.told {
		told = append(told, "Note: "+text+".")
	}
	return slices.Concat([]string{
		fmt.Sprintf("%s (%d binary) and %s. The objective is 0: replace it with your own.",
			words.Count(copies*len(p.columns), "variable"), p.binaries(), words.Count(copies*len(p.rows), "row")),
		"In exact arithmetic, the rows make each output " + closeness + ".",
	}, p.notes, told)
}

// printer writes lines of limited length. Its writer keeps the first error until it is flushed.
type printer struct {
	*bufio.Writer
	line []byte
}

func (p *program) write(ctx context.Context, w io.Writer, about []string) error {
	out := &printer{Writer: bufio.NewWriter(w)}
	for _, text := range slices.Concat(about, []string{""}, p.header()) {
		out.comment(text)
	}
	// Naming every input and output here puts them first, in order, and declares an input that no row uses.
	out.section("Minimize")
	out.word("obj:")
	copies := []string{""}
	if p.Copies > 0 {
		copies = make([]string, p.Copies)
		for i := range copies {
			copies[i] = label("", i+1)
		}
	}
	for _, ending := range copies {
		for _, c := range p.columns[:p.inputs+p.outputs] {
			out.term(0, c.name+ending)
		}
	}
	out.section("Subject To")
	for _, ending := range copies {
		for _, r := range p.rows {
			if err := ctx.Err(); err != nil {
				return err
			}
			out.word(r.name + ending + ":")
			for _, e := range r.entries {
				out.term(e.factor, p.columns[e.column].name+ending)
			}
			out.word(r.relation + " " + number(r.side))
			out.endLine()
		}
	}
	if p.binaries() < len(copies)*len(p.columns) {
		out.section("Bounds")
	}
	for _, ending := range copies {
		for _, c := range p.columns {
			if !c.binary { // the next section bounds those, and GLPK warns of bounds given twice
				out.word(number(c.span.Lo) + " <= " + c.name + ending + " <= " + number(c.span.Hi))
				out.endLine()
			}
		}
	}
	if p.binaries() > 0 {
		out.section("Binaries")
	}
	for _, ending := range copies {
		for _, c := range p.columns {
			if c.binary {
				out.word(c.name + ending)
			}
		}
	}
	out.section("End")
	return out.Flush()
}

// number has the fewest digits that read back exactly.
func number(x float64) string { return strconv.FormatFloat(x+0, 'g', -1, 64) }

func (p *printer) endLine() {
	if len(p.line) > 0 {
		p.line = append(p.line, '\n')
		_, _ = p.Write(p.line)
		p.line = p.line[:0]
	}
}

func (p *printer) section(name string) {
	p.endLine()
	p.line = append(p.line, name...)
	p.endLine()
}

// breakLine starts a continuation line if there is no room for so many more bytes.
func (p *printer) breakLine(more int) {
	if len(p.line) > 0 && len(p.line)+more >= lineWidth {
		p.endLine()
		p.line = append(p.line, "  "...)
	}
}

func (p *printer) word(text string) {
	p.breakLine(len(text))
	p.line = append(append(p.line, ' '), text...)
}

func (p *printer) term(factor float64, name string) {
	var buffer [64]byte
	text := append(buffer[:0], " + "...)
	if factor < 0 {
		text[1] = '-'
	}
	if math.Abs(factor) != 1 {
		text = append(strconv.AppendFloat(text, math.Abs(factor), 'g', -1, 64), ' ')
	}
	p.breakLine(len(text) + len(name))
	p.line = append(append(p.line, text...), name...)
}

// comment writes any text as comment lines. Whatever could end a line becomes a space.
func (p *printer) comment(text string) {
	text = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
	for indent := `\ `; ; indent = `\   ` {
		end := len(text)
		if end > lineWidth {
			if end = strings.LastIndexByte(text[:lineWidth], ' '); end < lineWidth/2 {
				for end = lineWidth; !utf8.RuneStart(text[end]); {
					end--
				}
			}
		}
		p.section(strings.TrimRight(indent+text[:end], " "))
		if text = strings.TrimLeft(text[end:], " "); text == "" {
			return
		}
	}
}
