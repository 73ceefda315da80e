package lp

import (
	"slices"
	"strconv"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
)

// program is the constraints. Its columns are the inputs, the outputs, and then the units' own.
type program struct {
	Options
	inputs, outputs int
	columns         []column
	rows            []row
	suffix          string       // keeps the units' columns apart from the inputs
	twins           map[int]twin // by column
	notes           []string     // for the header
	told            []string     // for the header and the report
	coupled         bool         // the relaxation may be wider than the convex hull, so a solver has a gap to close
	results         []result     // of each output
	deviation       float64      // bounds how far an output is from the network's
	roundoff        float64      // of the network's weights
	bounded         [2][]string  // the outputs that are only at least the network's, and only at most
	switchName      string       // as written
}

type column struct {
	name    string
	span    interval.Interval
	binary  bool
	follows bool // the rows keep it in its span, and make it 0 where a switch does the other columns
}

type row struct {
	name     string
	entries  []entry
	relation string
	side     float64
}

type entry struct {
	column int
	factor float64
}

var unit = interval.Interval{Hi: 1}

func newProgram(m *model.Model, box []interval.Interval, bits bool, options Options) (*program, error) {
	p := &program{Options: options, twins: map[int]twin{}, inputs: len(box), outputs: m.Network.Outputs()}
	outputs := words.Numbered("out", p.outputs)
	given := givenNames(m)
	if p.Switch != "" {
		if slices.Contains(given, p.Switch) || slices.Contains(outputs, p.Switch) {
			return nil, fault.Errorf("%s %q: an input or an output has that name, so choose another",
				option.Switch, words.Shorten(p.Switch))
		}
		given = append(given, p.Switch)
	}
	names := p.nameGiven(given, outputs)
	for i, side := range box {
		p.columns = append(p.columns, column{name: names[i], span: side, binary: bits})
	}
	if p.roundoff = m.Network.Precision.Roundoff(); p.Switch != "" {
		p.switchName = names[p.inputs]
	}
	for _, name := range outputs {
		p.columns = append(p.columns, column{name: name})
	}
	p.noteOutputs(m, outputs)
	return p, nil
}

// binaries counts those of all copies.
func (p *program) binaries() (count int) {
	for _, c := range p.columns {
		if c.binary {
			count += max(p.Copies, 1)
		}
	}
	return count
}

// label joins a word and some numbers, as in fill_3_1.
func label(word string, numbers ...int) string {
	for _, n := range numbers {
		word += "_" + strconv.Itoa(n)
	}
	return word
}

func (p *program) addColumn(word string, span interval.Interval, binary bool, numbers ...int) int {
	p.columns = append(p.columns, column{name: label(word+p.suffix, numbers...), span: span, binary: binary})
	return len(p.columns) - 1
}
