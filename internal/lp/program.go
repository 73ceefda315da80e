package lp

import (
	"math"
	"strconv"

	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/words"
)

// HiGHS drops a coefficient at or below the first of these sizes, and refuses one at or above the second.
const tinyNumber, hugeNumber = 1e-9, 1e15

// narrowRange is a hundred times the usual tolerance of feasibility.
const narrowRange = 1e-4

// program is the constraints. Its columns are the inputs, the outputs, and then the units' own.
type program struct {
	inputs, outputs int
	columns         []column
	rows            []row
	suffix          string   // keeps the units' columns apart from the inputs
	notes           []string // for the header
	deviation       float64  // bounds how far an output is from the network's
}

type column struct {
	name   string
	span   interval.Interval
	binary bool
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

func newProgram(m *model.Model, box []interval.Interval, bits bool) *program {
	p := &program{inputs: len(box), outputs: m.Network.Outputs()}
	outputs := words.Numbered("out", p.outputs)
	inputs := p.nameInputs(givenNames(m), outputs)
	for i, name := range inputs {
		p.columns = append(p.columns, column{name, box[i], bits})
	}
	for _, name := range outputs {
		p.columns = append(p.columns, column{name: name})
	}
	p.noteOutputs(m, outputs)
	return p
}

// label joins a word and some numbers, as in fill_3_1.
func label(word string, numbers ...int) string {
	for _, n := range numbers {
		word += "_" + strconv.Itoa(n)
	}
	return word
}

func (p *program) addColumn(word string, span interval.Interval, binary bool, numbers ...int) int {
	p.columns = append(p.columns, column{label(word+p.suffix, numbers...), span, binary})
	return len(p.columns) - 1
}

// size is the most that an entry adds to its row.
func (p *program) size(e entry) float64 {
	return interval.MulUp(math.Abs(e.factor), p.columns[e.column].span.Mag())
}

// addScaled adds a row times a power of 2, which is exact. A solver's tolerances are absolute, so a row of small terms
// is raised to about 1, and further if that saves a coefficient from being dropped. No term grows past about a million.
func (p *program) addScaled(r row) {
	largest, smallest := math.Abs(r.side), math.Inf(1)
	for _, e := range r.entries {
		largest, smallest = max(largest, p.size(e)), min(smallest, math.Abs(e.factor))
	}
	if largest > 0 && largest <= math.MaxFloat64 {
		power := min(max(0, -math.Ilogb(largest), math.Ilogb(8*tinyNumber)-math.Ilogb(smallest)), 20-math.Ilogb(largest))
		if scaled, exact := r.scaled(power); exact {
			r = scaled
		}
	}
	p.rows = append(p.rows, r)
}

func (r row) scaled(power int) (scaled row, exact bool) {
	if power == 0 {
		return r, true
	}
	exact = true
	scale := func(x float64) float64 {
		y := math.Ldexp(x, power)
		exact = exact && math.Ldexp(y, -power) == x
		return y
	}
	scaled = row{r.name, make([]entry, len(r.entries)), r.relation, scale(r.side)}
	for i, e := range r.entries {
		scaled.entries[i] = entry{e.column, scale(e.factor)}
	}
	return scaled, exact
}
